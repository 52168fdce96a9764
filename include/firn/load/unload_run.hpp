#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <firn/io/listing.hpp>
#include <firn/io/source.hpp>
#include <firn/load/loaded_files.hpp>
#include <firn/load/reload_run.hpp>
#include <firn/load/report.hpp>
#include <firn/os/paths.hpp>
#include <firn/store/lookups.hpp>
#include <firn/store/transaction.hpp>

namespace firn::detail {

/// Finds in load history what paths stand for. The files need not be there any more.
class history_search {
 public:
  explicit history_search(const snapshot& table) : table_(&table), loads_(table.loads()) {
    for (const load_record& load : loads_) known_.insert(load.identity);
  }

  std::set<std::size_t> positions;
  std::set<std::string> identities;

  /// A file, a folder, an archive or a glob; or else the name by which a load knew a file. Throws if it finds none.
  void add(const std::string& location) {
    const std::string path = local_path(location);
    if (path.empty()) throw_usage("a path is empty", "name the files to unload");
    const bool is_local = path.find("://") == std::string::npos && !path.starts_with('@');
    const std::string place = is_local ? resolved_path(path) : path;
    if (add_file(place) || add_below(place) || add_matches(place) || add_named(location)) return;
    throw error({.cause = "the table has loaded no such file",
                 .file = location,
                 .remedy = "give a path from its load history"});
  }

 private:
  bool add_file(const std::string& identity) {
    const std::vector<std::size_t> own = records_of(*table_, identity);
    positions.insert(own.begin(), own.end());
    if (!own.empty()) identities.insert(identity);
    return !own.empty();
  }

  bool add_below(const std::string& folder) {
    const std::string prefix = as_folder(folder);
    bool found = false;
    for (auto at = known_.lower_bound(prefix); at != known_.end() && at->starts_with(prefix); ++at)
      found = add_file(*at) || found;
    return found;
  }

  bool add_matches(const std::string& glob) {
    if (glob.find_first_of("*?[") == std::string::npos) return false;
    bool found = false;
    for (const std::string& identity : known_) found = (matches_glob(glob, identity) && add_file(identity)) || found;
    return found;
  }

  bool add_named(const std::string& name) {
    std::set<std::string> named;
    for (std::size_t i = 0; i < loads_.size(); ++i) {
      const load_record& load = loads_[i];
      if (load.file != name || (!load.identity.empty() && records_of(*table_, load.identity).empty())) continue;
      named.insert(load.identity);
      if (load.identity.empty()) positions.insert(i);
    }
    if (named.size() > 1) {
      throw error({.cause = "the table has loaded several files under this name",
                   .file = name,
                   .remedy = fmt::format("give the whole path, such as {}", *named.rbegin())});
    }
    return !named.empty() && (named.begin()->empty() || add_file(*named.begin()));
  }

  const snapshot* table_;
  shared_list<load_record> loads_;
  std::set<std::string> known_;
};

/// The rows that a file has replaced by key are not kept, so they are read again from the table's other files.
inline load_report unload_by_reload(reload_run others, std::set<std::string> identities, const load_record& replacer) {
  try {
    return std::move(others).without(std::move(identities));
  } catch (const error& failure) {
    const diagnostic& why = failure.details();
    if (why.fault != fault::data) throw;
    throw error(
        {.cause = "the file's rows have replaced others by key, and those cannot be restored",
         .file = replacer.file,
         .reason = to_string(diagnostic{.cause = why.reason.empty() ? why.cause : why.reason, .file = why.file}),
         .remedy = "undo the commits since its load, or load the rows that it replaced again"});
  }
}

/// `turn` is null for a dry run.
inline load_report unload_from(const policies& rules, const std::optional<snapshot>& table, transaction* turn,
                               const source& files, const options& opts, const context& ctx) {
  history_search found(*table);
  for (const std::string& location : files.locations()) found.add(location);
  for (const input& file : files.inputs()) found.add(file.identity.empty() ? file.name : file.identity);

  const shared_list<load_record> loads = table->loads();
  const std::vector<std::uint64_t> rows = rows_by_load(*table);
  load_report done{.schema = table->schema()};
  const load_record* replacer = nullptr;
  for (const std::size_t position : found.positions) {
    done.files.push_back(loads[position]);
    done.files.back().rows_loaded = rows[position + 1];
    done.rows_removed += rows[position + 1];
    if (loads[position].rows_replaced != 0) replacer = &loads[position];
  }
  sort_by_file(done.files);
  if (replacer != nullptr) {
    options plain{.dry_run = turn == nullptr, .memory_limit = opts.memory_limit};
    load_report again = unload_by_reload({rules, table, turn, plain, ctx}, std::move(found.identities), *replacer);
    done.changes = std::move(again.changes);
    done.schema = std::move(again.schema);
    done.notes.push_back({.cause = "its rows had replaced others by key, so the table's other files were read again",
                          .file = replacer->file});
  } else if (turn != nullptr) {
    commit_request request{.opts = &opts, .ctx = &ctx};
    request.forgotten_loads.assign(found.positions.begin(), found.positions.end());
    throw_if_stopped(ctx);
    turn->commit(std::move(request));
  }
  return done;
}

}  // namespace firn::detail
