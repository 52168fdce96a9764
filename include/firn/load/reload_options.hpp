#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <firn/load/commit_settings.hpp>
#include <firn/load/history.hpp>
#include <firn/load/loaded_files.hpp>
#include <firn/load/read_options.hpp>
#include <firn/load/target.hpp>
#include <firn/matching/models.hpp>
#include <firn/scan/job.hpp>

// A reload reads each file with the options of its own load.
namespace firn::detail {

/// Finds a field's column as the file's own load did, and gives the key that the reload's policy has for that column.
struct matching_as_loaded {
  matching::dynamic own;
  std::map<std::string, std::string> keys{};

  [[nodiscard]] std::string key(std::string_view name, std::size_t position) const {
    const std::string own_key = own.key(name, position);
    const auto found = keys.find(own_key);
    return found != keys.end() ? found->second : '\0' + own_key;
  }
  [[nodiscard]] std::string renamed(std::string_view name) const { return own.renamed(name); }
};

class reload_options {
 public:
  /// With `for_all`, the call's options are set on top of each file's own. The first four must outlive it.
  reload_options(const policies& rules, const snapshot& table, const options& given, const commit_settings& how,
                 bool for_all)
      : rules_(&rules), table_(&table), given_(&given), how_(&how), for_all_(for_all) {
    for (const schema_change& change : table.changes()) {
      const bool is_by_user = change.kind == change_kind::rename_column || change.kind == change_kind::drop_column;
      if (is_by_user && change.file.empty()) by_user_.push_back(change);
    }
  }

  /// Whether the file's load kept what did not fit.
  [[nodiscard]] bool rescued(const file_to_read& file) { return shared_by(file).opts.rescue; }

  /// Sets what a file is read with. `call` is that of the reload, and must not outlive this.
  void prepare(const file_to_read& from, scanned_file& file, job& call) {
    reading& own = shared_by(from);
    if (!own.call) start(own, call);
    file.own_call = own.call.get();
    file.read_with = own.stored;
  }

 private:
  struct reading {
    options opts{};
    std::string stored{};
    std::unique_ptr<policies> rules{};
    std::unique_ptr<job> call{};
  };

  static bool goes_by_position(const options& opts) {
    return loads_by_position(opts) || opts.matching == "by_position";
  }

  reading& shared_by(const file_to_read& file) {
    const load_record& load = file.load;
    const auto is_earlier = [&](const schema_change& change) {
      return !file.was_loaded || change.time.micros < load.time.micros;
    };
    const auto first_later =
        static_cast<std::size_t>(std::find_if_not(by_user_.begin(), by_user_.end(), is_earlier) - by_user_.begin());
    // Release 1.0.0 recorded neither the options nor the time of a file.
    const bool takes_given = for_all_ || !file.was_loaded || !load.modified;
    const auto [entry, is_new] =
        readings_.try_emplace({load.read_with, first_later, takes_given, load.errors_seen != 0});
    if (!is_new) return entry->second;

    options opts = *given_;
    unset_read_options(opts);
    if (file.was_loaded) apply_read_options(opts, load.read_with);
    for (std::size_t i = first_later; i < by_user_.size(); ++i) follow(by_user_[i], load, opts);
    if (takes_given) apply_read_options(opts, stored_read_options(*given_));
    for (const column_options& own : given_->columns)
      opts.columns.push_back({.name = own.name, .rename_to = takes_given ? "" : own.rename_to, .type = own.type});
    if (load.errors_seen != 0) opts.on_error = on_error::skip_row;
    entry->second.opts = options_for_load(std::move(opts), table_->schema(), *how_);
    return entry->second;
  }

  /// For a column that the user has renamed or dropped since the load.
  static void follow(const schema_change& change, const load_record& load, options& opts) {
    if (change.kind == change_kind::drop_column) {
      if (!goes_by_position(opts) || !opts.column_list.empty()) return;
      throw error({.cause = "the table cannot be reloaded, as this file's fields would go to other columns",
                   .file = load.file,
                   .reason = "it was loaded by position, and the column " + change.before.name + " was dropped since",
                   .remedy = "export the table, and load that into a new one"});
    }
    const std::string old_name = case_folded(change.before.name);
    bool is_renamed = false;
    for (column_options& own : opts.columns) {
      is_renamed = is_renamed || (folds_to(own.name, old_name) && !own.rename_to.empty());
      if (folds_to(own.rename_to, old_name)) own.rename_to = change.after.name;
    }
    if (!is_renamed) opts.columns.push_back({.name = change.before.name, .rename_to = change.after.name});
    for (std::string& listed : opts.column_list) {
      if (folds_to(listed, old_name)) listed = change.after.name;
    }
  }

  void start(reading& own, job& call) const {
    own.rules = std::make_unique<policies>(rules_->under(own.opts));
    const auto matching_of = [](const options& opts) {
      return std::tie(opts.matching, opts.match_by_column_name, opts.column_list);
    };
    if (matching_of(own.opts) != matching_of(call.opts)) own.rules->matching = as_loaded(own, call);
    own.call = std::make_unique<job>(*own.rules, own.opts, call.ctx, call.table);
    own.call->progress.whole = &call.progress;
    own.stored = read_options_of(*own.call);
  }

  static matching::dynamic as_loaded(const reading& own, const job& call) {
    if (!call.opts.column_list.empty()) {
      refuse_option("COLUMN_LIST", "COLUMN_LIST is not that of the table's earlier loads",
                    "reload without it, and then load the new files");
    }
    const schema& columns = call.table->columns;
    const std::vector<std::string>& listed = own.opts.column_list;
    matching_as_loaded policy{own.rules->matching};
    for (std::size_t i = 0; i < (listed.empty() ? columns.size() : listed.size()); ++i) {
      const auto at = listed.empty() ? i : columns.find(listed[i]);
      if (at)
        policy.keys.emplace(policy.own.key(columns[*at].name, i), call.rules.matching.key(columns[*at].name, *at));
    }
    return matching::dynamic(policy);
  }

  const policies* rules_;
  const snapshot* table_;
  const options* given_;
  const commit_settings* how_;
  bool for_all_;
  std::vector<schema_change> by_user_;
  std::map<std::tuple<std::string, std::size_t, bool, bool>, reading> readings_;
};

}  // namespace firn::detail
