#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <firn/load/commit_settings.hpp>
#include <firn/load/copy_extras.hpp>
#include <firn/load/copy_run.hpp>
#include <firn/load/growth.hpp>
#include <firn/load/loaded_files.hpp>
#include <firn/load/read_options.hpp>
#include <firn/load/rejects.hpp>
#include <firn/load/reload_advice.hpp>
#include <firn/load/reload_columns.hpp>
#include <firn/load/reload_options.hpp>
#include <firn/store/transaction.hpp>

namespace firn::detail {

/// One load of all a table's files, whose commit takes the place of its rows and its load history.
class reload_run {
 public:
  /// `turn` is null for one that stores nothing. All arguments must outlive it.
  reload_run(const policies& rules, const std::optional<snapshot>& table, transaction* turn, const options& opts,
             const context& ctx)
      : rules_(&rules), table_(&table), turn_(turn), given_(&opts), ctx_(&ctx), how_(commit_settings_of(opts)) {}

  /// Infers the types anew, from the table's files and from these. With no source, the options are for the former.
  load_report with(const std::vector<input>& more, bool has_source) && {
    list(more, {});
    return run(true, !has_source);
  }

  /// Keeps the columns as they are, and leaves out the files of these identities.
  load_report without(std::set<std::string> identities) && {
    list({}, std::move(identities));
    return run(false, false);
  }

 private:
  void list(const std::vector<input>& more, std::set<std::string> left_out) {
    options opts = *given_;
    opts.on_error = on_error::abort;
    const policies rules = rules_->under(opts);
    job call(rules, opts, *ctx_);
    files_ = files_to_read(call, *table_).list(more, std::move(left_out), notes_);
  }

  load_report run(bool infers, bool options_are_for_all) {
    const snapshot& table = **table_;
    reload_columns columns(table, *rules_, *given_, infers);
    reload_options readings(*rules_, table, *given_, how_, options_are_for_all);
    options opts = *given_;
    std::vector<input> inputs;
    for (const file_to_read& each : files_) {
      inputs.push_back(each.file);
      opts.rescue = readings.rescued(each) || opts.rescue;
    }
    if (!how_.rejects.empty()) require_place_for_rejects(how_.rejects, inputs, *ctx_);

    copy_extras extras;
    extras.prepare = [&](job& call, table_rules& target, std::vector<scanned_file>& files) {
      columns.prepare(target);
      for (std::size_t i = 0; i < files.size(); ++i) {
        readings.prepare(files_[i], files[i], call);
        prepare(files_[i], files[i]);
        if (files_[i].was_loaded) target.accepted_files.insert(i);
      }
    };
    extras.before_commit = [&](commit_request& request) {
      for (std::size_t i = 0; i < files_.size(); ++i) compare(files_[i], request.loads.at(i));
      columns.complete(request);
    };
    reload_advice advice(*table_, extras, *ctx_);
    load_report done;
    try {
      done = copy_run(*rules_, columns.empty_table(), turn_, inputs, opts, how_, *ctx_, extras).run();
    } catch (const error& failure) {
      advice.rethrow(failure);
    }
    advice.complete(done, inputs, false);
    if (turn_ == nullptr && done.preview.empty()) columns.drop_unused(done.schema);
    done.notes.insert(done.notes.begin(), notes_.begin(), notes_.end());
    differing_.append_to(done.notes, "files give another number of rows than before");
    return done;
  }

  static void prepare(const file_to_read& from, scanned_file& file) {
    file.hashes = true;
    file.profile.name = file.source.name;
    if (from.load.rows_before == 0) return;
    file.tail = tail_after(*file.own_call, file.source, from.bytes_before, from.load.rows_before);
    if (file.tail) return;
    throw error({.cause = "the file was loaded in parts as it grew, and these options do not find the same parts",
                 .file = file.source.name,
                 .remedy = "name it with FORCE=true and ON_CHANGED_FILE=replace, to read it whole"});
  }

  /// Rows that the table has must not go unasked.
  void compare(const file_to_read& before, const load_record& after) {
    if (!before.was_loaded) return;
    const bool loses_rows = after.errors_seen > before.load.errors_seen && given_->on_error != on_error::skip_row;
    if (after.status == load_status::failed || loses_rows) {
      diagnostic problem{.cause = "the table was not reloaded, as it would lose rows of this file",
                         .file = after.file,
                         .reason = after.errors.empty() ? "" : after.errors.front().cause,
                         .option = "DRY_RUN",
                         .remedy = "a dry run lists them"};
      if (after.status != load_status::failed) problem.remedy += "; to leave them out, set ON_ERROR=CONTINUE";
      throw error(std::move(problem));
    }
    if (after.errors_seen < before.load.errors_seen) require_no_mended_rejects(before.load);
    if (after.rows_loaded == before.load.rows_loaded || before.has_new_records) return;
    differing_.add(
        {.cause = fmt::format("the file now gives {} rows, and gave {}", after.rows_loaded, before.load.rows_loaded),
         .file = after.file,
         .remedy = after.errors_seen < before.load.errors_seen
                       ? "if you have mended and loaded its rejects, unload those"
                       : ""});
  }

  /// Rows that were bad and fit now would be there twice, unless a key keeps one of them.
  void require_no_mended_rejects(const load_record& load) const {
    options own;
    apply_read_options(own, load.read_with);
    if (own.rejects.empty() || !(*table_)->key().empty()) return;
    // Rejects of another layout go to a file beside the named one: `bad.csv`, `bad.2.csv`.
    const std::string stem = own.rejects.substr(0, own.rejects.find('.', own.rejects.rfind('/') + 1)) + '.';
    for (const file_to_read& other : files_) {
      const std::string& path = other.load.identity;
      if (path == load.identity || (path != own.rejects && !path.starts_with(stem))) continue;
      throw error({.cause = "the table was not reloaded, as the mended rows of this file would be there twice",
                   .file = path,
                   .reason = fmt::format("the rows that were rejected from {} fit now", load.file),
                   .remedy = "unload it first, or declare the column's type"});
    }
  }

  const policies* rules_;
  const std::optional<snapshot>* table_;
  transaction* turn_;
  const options* given_;
  const context* ctx_;
  commit_settings how_;
  std::vector<file_to_read> files_;
  std::vector<diagnostic> notes_;
  few_notes differing_;
};

}  // namespace firn::detail
