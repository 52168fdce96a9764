#pragma once

#include <algorithm>
#include <any>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/convert/loading_job.hpp>
#include <firn/convert/write_rows.hpp>
#include <firn/load/commit_settings.hpp>
#include <firn/load/copy_extras.hpp>
#include <firn/load/doubts.hpp>
#include <firn/load/headerless.hpp>
#include <firn/load/history.hpp>
#include <firn/load/key/keyed_load.hpp>
#include <firn/load/purge.hpp>
#include <firn/load/rejects.hpp>
#include <firn/load/renames.hpp>
#include <firn/load/report.hpp>
#include <firn/load/target.hpp>
#include <firn/load/whole_file.hpp>
#include <firn/store/transaction.hpp>

namespace firn::detail {

/// One COPY: files are checked and staged in one pass, the plan is settled, what it outdates is staged again, and one
/// commit holds the rows, the schema and the history.
class copy_run {
 public:
  /// `turn` is null for a load that stores nothing. The inputs must outlive it.
  copy_run(const policies& rules, const std::optional<snapshot>& base, transaction* turn,
           const std::vector<input>& inputs, const options& opts, commit_settings how, const context& ctx,
           copy_extras extras)
      : base_(base),
        turn_(turn),
        inputs_(&inputs),
        extras_(std::move(extras)),
        how_(std::move(how)),
        opts_(options_for_load(opts, base ? base->schema() : schema{}, how_)),
        rules_(rules.under(opts_)),
        table_(target_of(base, rules_, opts_)),
        call_(rules_, opts_, ctx, table_.get()),
        run_(call_, inputs) {}

  load_report run() && {
    std::vector<column_constraints>& constraints = table_->constraints;
    if (base_ && extras_.constraints) constraints = extras_.constraints(*base_);
    if (base_) recall_doubts(*table_, call_, *base_);
    if (extras_.prepare) {
      extras_.prepare(call_, *table_, run_.files);
    } else if (how_.keeps_history) {
      history_.sort_out(run_.files);
    }
    const bool waits =
        turn_ == nullptr || !knows_added_columns(opts_, table_->columns) ||
        std::any_of(constraints.begin(), constraints.end(), [](const column_constraints& own) { return own.cuts; });
    call_.progress.passes = waits && turn_ != nullptr ? 2 : 1;
    const loading_job work(
        call_, *table_, waits ? batch_stager() : [&](const batch& rows) { return std::any(turn_->stage(rows)); },
        started_);
    run_.scan({&work});
    if (keyed_load::refuses_markers(run_, *table_)) run_.scan({&work});
    renames_ = new_renames(opts_, *table_, run_.files, checks_renames());
    if (!check_last_rows()) run_.settle();
    if (!check_headers()) run_.settle();
    while (!finish_files()) run_.settle();
    run_.limit_errors();
    if (how_.preview_rows) fill_preview(*how_.preview_rows);
    report_.changes = run_.plan.changes;
    report_.schema = run_.plan.schema();
    list_records();
    if (turn_ != nullptr && (report_.schema.size() != 0 || !how_.keeps_history)) {
      commit();
    } else {
      if (!how_.preview_rows) keys_.try_out(run_, {history_.replaced.begin(), history_.replaced.end()}, report_);
      save_rejects();
    }
    complete_report();
    return std::move(report_);
  }

 private:
  /// A rename must match a field only where the load sees all files that it is meant for.
  [[nodiscard]] bool checks_renames() const {
    return how_.keeps_history && !extras_.is_one_of_many && !(base_ && pinned(*base_).state->limits.is_planned);
  }

  [[nodiscard]] file_view view_of(scanned_file& file) {
    return {&file.call_or(call_), &file, &run_.plan,
            &run_.plan.files[static_cast<std::size_t>(&file - run_.files.data())], started_};
  }

  static bool is_final(const file_view& view, const checked_chunk& part) {
    return part.receipt.has_value() && view.has_right_added_fields(part) &&
           std::all_of(part.columns.begin(), part.columns.end(),
                       [&](const staged_column& kept) { return view.stands(kept); });
  }

  /// Returns false if a file failed, which changes the plan.
  bool check_last_rows() {
    bool all_whole = true;
    for (scanned_file& file : run_.files) {
      if (file.profile.failed || file.typed || !file.profile.fixed_width) continue;
      guard_file(call_, file.profile,
                 [&] { require_whole_last_row(file.source, file.call_or(call_).opts, call_.ctx); });
      all_whole = all_whole && !file.profile.failed;
    }
    return all_whole;
  }

  /// Returns false if a file failed, which changes the plan.
  bool check_headers() {
    if (!table_->is_new || !how_.keeps_history || !call_.opts.require_matching_column) return true;
    std::vector<const file_profile*> profiles;
    for (const scanned_file& file : run_.files) profiles.push_back(&file.profile);
    const std::vector<std::size_t> strays = headerless_strays(profiles);
    for (const std::size_t f : strays) fail_file(call_, run_.files[f].profile, headerless_refusal());
    return strays.empty();
  }

  /// Stages what is not yet staged in its final types. Returns false if a file failed, which changes the plan.
  bool finish_files() {
    std::vector<scanned_file*> open;
    for (scanned_file& file : run_.files) {
      if (file.profile.failed) continue;
      const file_view view = view_of(file);
      const bool staged = std::all_of(file.chunks.begin(), file.chunks.end(),
                                      [&](const checked_chunk& part) { return is_final(view, part); });
      const bool unread = file.typed && file.profile.rows == 0;
      if (unread || (!staged && turn_ != nullptr)) open.push_back(&file);
    }
    for_each_file(call_, open, [&](scanned_file& file, std::span<workspace> spaces) -> ordered_step {
      guard_file(file.call_or(call_), file.profile, [&] { finish_file(view_of(file), spaces); });
      return {};
    });
    return std::none_of(open.begin(), open.end(), [](const scanned_file* file) { return file->profile.failed; });
  }

  void finish_file(const file_view& view, std::span<workspace> spaces) {
    const rows_taker stage = [&](checked_chunk& part, placed_rows made) -> ordered_step {
      if (turn_ != nullptr) part.receipt = as_output([&] { return turn_->stage(made.rows); });
      part.columns = std::move(made.columns);
      return {};
    };
    if (view.file->typed) return read_typed_file(view, spaces, stage);
    std::vector<checked_chunk*> stale;
    for (checked_chunk& part : view.file->chunks) {
      if (!is_final(view, part)) stale.push_back(&part);
    }
    read_text_chunks(
        view, stale, spaces, [&](const checked_chunk& part) { return columns_that_stand(view, part); }, stage);
  }

  /// The second pass makes these anew.
  static bool is_added(const file_view& view, const staged_column& own) {
    const std::vector<field_profile>& fields = view.file->profile.fields;
    return is_early_added(own.field) || (own.field < fields.size() && fields[own.field].origin != field_origin::text);
  }

  placed_rows columns_that_stand(const file_view& view, const checked_chunk& part) {
    placed_rows kept;
    if (!part.receipt.has_value() || view.plan->rescued) return kept;
    batch stored = as_output([&] { return turn_->read_back(std::any_cast<const staged_segment&>(part.receipt)); });
    for (std::size_t i = 0; i < part.columns.size(); ++i) {
      const staged_column& own = part.columns[i];
      if (is_added(view, own)) continue;
      if (view.column_of(own.field) && view.stands(own)) kept.add(own.field, own.used, std::move(stored.columns[i]));
    }
    return kept;
  }

  void fill_preview(std::uint64_t left) {
    ingest copy = run_;  // Stopping early must not change the counts.
    write_rows(call_, copy, [&](const batch& rows) {
      std::vector<std::uint32_t> first(std::min<std::uint64_t>(left, rows.rows));
      std::iota(first.begin(), first.end(), 0);
      report_.preview.push_back(take(rows, first));
      return (left -= first.size()) != 0;
    });
  }

  void add_rows(commit_request& request, scanned_file& file) {
    const file_view view = view_of(file);
    for (checked_chunk& part : file.chunks) {
      added_rows rows{std::any_cast<staged_segment>(std::move(part.receipt)), {}, request.loads.size()};
      for (const staged_column& own : part.columns) {
        rows.positions.push_back(static_cast<std::uint32_t>(view.column_of(own.field).value_or(ignored_column)));
      }
      request.rows.push_back(std::move(rows));
    }
  }

  void list_records() {
    for (const scanned_file& file : run_.files) {
      load_record& record = report_.files.emplace_back(record_of(file));
      // A download that failed often leaves an empty file.
      if (!file.profile.failed && file.profile.fields.empty() && history_.replaced.contains(record.identity)) {
        record.status = load_status::skipped;
        report_.notes.push_back({.cause = "the file is empty, so it was skipped and its earlier rows stay",
                                 .file = record.file,
                                 .option = "ON_CHANGED_FILE",
                                 .remedy = "to remove them, deliver the header alone"});
      }
      if (how_.keeps_history) history_.note_if_equal(record);
    }
  }

  void save_rejects() {
    if (how_.rejects.empty()) return;
    rejects_writer rejects(call_.rules.readers, call_.opts, call_.ctx, *inputs_, base_ ? &*base_ : nullptr);
    for (std::size_t f = 0; f < run_.files.size(); ++f) rejects.add(run_.files[f].source, report_.files[f]);
    rejects.save(report_.notes);
  }

  /// Returns whether the file will be gone. `stored` is the record that tells of its rows.
  bool purges(const input& file, const load_record& stored, std::string objection = {}) {
    if (objection.empty() && stored.errors.size() < stored.errors_seen)
      objection = "it has more bad rows than load history keeps";
    return how_.purges && purger_.add(file, std::move(objection));
  }

  /// History must know that a stored file has moved or will be purged, to tell a later move from a new delivery.
  void add_skipped(commit_request& request, skipped_file& file) {
    if (file.loaded == nullptr) return;
    const char* objection = "";
    if (!file.known->modified) {
      objection = "history does not have its modification time, so it may be a second delivery";
    } else if (file.known->modified != file.source.modified) {
      objection = "it has another modification time than the file that was loaded, so it may be a second delivery";
    }
    file.record.purged = purges(file.source, *file.loaded, objection);
    if (!file.record.moved_from.empty() || (file.record.purged && !file.known->purged))
      request.loads.push_back(file.record);
  }

  commit_request request() {
    commit_request result{.columns = report_.schema,
                          .changes = report_.changes,
                          .numbers_checked = true,
                          .opts = &call_.opts,
                          .ctx = &call_.ctx};
    for (skipped_file& file : history_.skipped) add_skipped(result, file);
    for (std::size_t f = 0; f < run_.files.size(); ++f) {
      scanned_file& file = run_.files[f];
      if (report_.files[f].status == load_status::skipped) continue;
      if (!file.profile.failed) add_rows(result, file);
      // A caller may keep every bad row of a load, but the table should not.
      load_record& stored = result.loads.emplace_back(report_.files[f]);
      stored.errors.resize(std::min<std::size_t>(stored.errors.size(), options{}.max_errors_kept));
      if (file.profile.failed) continue;
      if (history_.replaced.contains(stored.identity)) result.replaced.push_back(stored.identity);
      report_.files[f].purged = stored.purged = purges(file.source, stored);
    }
    for (const joined_column& column : run_.plan.columns) {
      if (column.forced_by) result.table_properties.push_back({origin_key(column.field), to_string(*column.forced_by)});
    }
    remember_doubts(run_.plan, *table_, result.table_properties);
    result.table_properties.insert(result.table_properties.end(), renames_.begin(), renames_.end());
    return result;
  }

  void commit() {
    commit_request wanted = request();
    if (extras_.before_commit) extras_.before_commit(wanted);
    keys_.add_to(wanted, report_.schema);
    throw_if_stopped(call_.ctx);
    save_rejects();
    const bool replaces = !wanted.replaced.empty();
    const commit_result done = commit_settled(*turn_, std::move(wanted), run_.plan, call_);
    if (replaces) count_removed_rows(done.after);
    report_.changes = done.changes;
    report_.notes.insert(report_.notes.end(), done.notes.begin(), done.notes.end());
    report_.schema = done.after.schema();
    for (load_record& file : report_.files) {
      file.time = done.time;
      file.commit = done.id;
    }
    purger_.remove_all(report_.notes);
    for (const schema_change& change : report_.changes) {
      if (call_.ctx.on_change) call_.ctx.on_change(change);
    }
  }

  void count_removed_rows(const snapshot& after) {
    const std::uint64_t without_removal = base_->size() + report_.rows_loaded() - keys_.rows_displaced();
    report_.rows_removed = without_removal - std::min(without_removal, after.size());
    if (report_.rows_removed == 0 && !table_->key.empty()) return;
    report_.notes.push_back(
        {.cause = "the replace removed " + counted(report_.rows_removed, "earlier row"), .option = "ON_CHANGED_FILE"});
  }

  void complete_report() {
    keys_.complete(report_);
    for (const scanned_file& file : run_.files) {
      report_.notes.insert(report_.notes.end(), file.profile.notes.begin(), file.profile.notes.end());
      report_.errors.insert(report_.errors.end(), file.profile.errors.begin(), file.profile.errors.end());
    }
    report_.notes.insert(report_.notes.end(), run_.plan.notes.begin(), run_.plan.notes.end());
    if (!extras_.prepare) add_rename_hints(run_.plan, table_->columns.size(), run_.files, report_.notes);
    if (report_.files.empty() && history_.skipped.empty())
      report_.notes.push_back({.cause = "there were no files to load"});
    if (!base_ && report_.schema.size() == 0 && how_.keeps_history) {
      report_.notes.push_back({.cause = "no table was made, as no file gave it a column"});
    }
    history_.add_notes(report_.notes);
    std::vector<load_record> all = std::move(report_.files);
    for (const skipped_file& file : history_.skipped) all.push_back(file.record);
    sort_by_file(all);
    std::erase_if(all, [&](const load_record& file) { return how_.reports_failed_only && file.errors_seen == 0; });
    report_.files = std::move(all);
  }

  std::optional<snapshot> base_;
  transaction* turn_;
  const std::vector<input>* inputs_;
  copy_extras extras_;
  commit_settings how_;
  options opts_;
  policies rules_;
  std::unique_ptr<target_table> table_;
  job call_;
  ingest run_;
  timestamp started_ = now();
  history_check history_{call_, how_, base_};
  purger purger_{call_.ctx, extras_.remote};
  keyed_load keys_{base_, call_};
  std::vector<property_edit> renames_;
  load_report report_;
};

}  // namespace firn::detail
