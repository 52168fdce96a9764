#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/rewrite.hpp>
#include <firn/store/snapshot.hpp>
#include <firn/store/store.hpp>

namespace firn::detail {

struct commit_result {
  std::uint64_t id = 0;  ///< As in `load_record::commit`.
  timestamp time{};
  std::vector<schema_change> changes{};  ///< As they were stored.
  snapshot after;
  std::vector<diagnostic> notes{};
};

/// The one way to change a table. It holds the database's turn to write, across threads and processes, until it has
/// committed or is destroyed. Without a commit nothing changes.
class transaction {
 public:
  /// The table need not exist. Waits for other writers.
  transaction(std::shared_ptr<store> target, std::string table)
      : store_(std::move(target)), name_(std::move(table)), thread_turn_(std::in_place, *store_) {
    turn_ = store_->take_turn(name_);
    if (auto found = store_->pin(name_)) base_.emplace(std::move(*found));
  }
  /// On a `database`.
  transaction(const auto& database, std::string table)
    requires requires { store_of(database); }
      : transaction(store_of(database), std::move(table)) {}
  /// On a `table`, which must still exist.
  explicit transaction(const auto& table)
    requires requires { store_of(table); }
      : transaction(store_of(table), table.name()) {
    if (!base_) throw_no_table(*store_, name_);
  }

  /// The table when the turn began, if it existed.
  [[nodiscard]] const std::optional<snapshot>& base() const { return base_; }

  /// See the function of this name for snapshots.
  [[nodiscard]] const load_record* last_load(const std::string& identity, bool or_failed = false) const {
    return base_ ? detail::last_load(*base_, identity, or_failed) : nullptr;
  }

  /// Encodes and writes the rows at once. Many threads may call this and `read_back` at the same time.
  [[nodiscard]] staged_segment stage(const batch& rows) {
    if (rows.rows > max_segment_rows) {
      throw error({.fault = fault::limit, .cause = fmt::format("one batch has over {} rows", max_segment_rows)});
    }
    staged_segment staged;
    staged.columns.reserve(rows.columns.size());
    for (const column& c : rows.columns) {
      if (c.size() != rows.rows) throw_usage("the columns of a batch differ in length");
      const type held = c.null_count() == c.size() ? type::unknown() : c.type();
      staged.columns.push_back({held.kind, held.precision, held.scale, c.null_count() != 0});
    }
    staged.data = turn().put(rows);
    return staged;
  }

  [[nodiscard]] batch read_back(const staged_segment& staged) {
    return {staged.rows(), turn().open(staged.data)->read_all()};
  }

  /// Makes the whole request durable, or throws. One that changes nothing writes nothing.
  commit_result commit(commit_request request) { return commit(std::move(request), {}); }

  /// Replaces each segment by what `change(rows)` makes of it, under the request's schema.
  template <class Change>
  commit_result commit_rewritten(commit_request request, const Change& change) {
    const pinned_table& table = pinned(*base_);
    schema columns = request.columns.value_or(base_->schema());
    settle_ids(columns, *table.state, false);
    const segment_rewriter reader(turn(), table);
    const table_state shape{.columns = std::make_shared<const schema>(std::move(columns))};
    segment_rewriter writer(turn(), {std::make_shared<const table_state>(shape)});
    splice all{0, table.state->segments.size()};
    for (std::size_t i = 0; i < all.removed; ++i) {
      all.added.push_back(writer.write(change(reader.read(i)), table.state->segments[i]->origins));
    }
    return commit(std::move(request), std::move(all));
  }

  /// Changes the database's properties alone, or drops the table with them. See `commit_record` for `others`.
  void commit_properties(std::vector<property_edit> edits, bool drops_table = false,
                         std::vector<table_edit> others = {}) {
    commit_record record{.id = next_id(), .properties = std::move(edits), .others = std::move(others)};
    if (drops_table) record.table = table_edit{.name = name_, .drops = true};
    turn().commit(std::move(record));
    end([&] { turn().reclaim(false); });
  }

  /// Merges small segments and gives back all unused room. No row changes.
  void compact() {
    commit_splices(rewriter().compacted(0, full_compaction));
    commit_splices(rewriter().without_dropped_columns());
    turn().reclaim(true);
    end([] {});
  }

 private:
  store_turn& turn() {
    if (!turn_) throw_usage("the transaction has ended");
    return *turn_;
  }

  std::uint64_t next_id() {
    std::uint64_t id = 0;
    store_->inspect([&](const catalog& current) { id = current.last_commit + 1; });
    return id;
  }

  pinned_table current() { return store_->pin(name_).value(); }
  segment_rewriter rewriter() { return {turn(), current()}; }

  commit_result commit(commit_request request, std::optional<splice> rewritten) {
    if (!base_ && !request.columns) throw_no_table(*store_, name_);
    if (base_) turn().adapt(request, pinned(*base_).state);
    const timestamp time = now();
    commit_record record{.id = next_id(), .properties = std::move(request.database_properties)};
    if (request.replaces && base_) {
      record.others.push_back({.name = name_, .drops = true});
      base_.reset();
    }
    for (load_record& load : request.loads) {
      load.time = time;
      load.commit = record.id;
    }
    const table_edit& edit = record.table.emplace(edit_for(std::move(request), std::move(rewritten), time));
    if (changes_nothing(edit) && record.properties.empty()) {
      end([] {});
      return {record.id - 1, time, {}, *base_};
    }
    const std::uint64_t id = record.id;
    std::vector<schema_change> changes = edit.changes;
    const std::size_t added = edit.splices.empty() ? 0 : edit.splices.back().added.size();
    turn().commit(std::move(record));
    commit_outcome outcome = turn().outcome();
    pinned_table after = current();
    end([&] {
      if (!turn().merges_segments()) return;
      const std::size_t first_new = after.state->segments.size() - added;
      if (commit_splices(segment_rewriter(turn(), after).compacted(first_new, routine_compaction))) after = current();
      turn().reclaim(false);
    });
    return {outcome.id.value_or(id), time, std::move(changes), snapshot(std::move(after)), std::move(outcome.notes)};
  }

  table_edit edit_for(commit_request request, std::optional<splice> rewritten, timestamp time) {
    const auto before = base_ ? pinned(*base_).state : std::make_shared<const table_state>();
    const bool keeps = base_ && !request.overwrites;
    table_edit edit{.name = name_, .clears = request.overwrites};
    if (request.columns && (!base_ || *request.columns != *before->columns)) {
      edit.columns = std::move(request.columns);
      edit.last_column_id =
          settle_ids(*edit.columns, *before, keeps && before->rows != 0 && !rewritten, request.numbers_checked);
    }
    if (request.settings != before->settings) edit.settings = request.settings;
    const schema& columns = edit.columns ? *edit.columns : *before->columns;
    std::vector<segment_ptr> added = segments_of(request, columns, keeps ? before->loads.size() : 0);
    if (rewritten) {
      edit.splices.push_back(std::move(*rewritten));
    } else if (keeps && !request.replaced.empty()) {
      edit.splices = segment_rewriter(turn(), pinned(*base_)).without(request.replaced);
    }
    if (!added.empty()) edit.splices.push_back({keeps ? before->segments.size() : 0, 0, std::move(added)});
    stamp_changes(request.changes, columns, time);
    edit.changes = std::move(request.changes);
    edit.loads = std::move(request.loads);
    edit.properties = std::move(request.table_properties);
    return edit;
  }

  static bool changes_nothing(const table_edit& e) {
    return !e.clears && !e.columns && !e.settings && e.splices.empty() && e.changes.empty() && e.loads.empty() &&
           e.properties.empty();
  }

  bool commit_splices(std::vector<splice> splices) {
    if (splices.empty()) return false;
    turn().commit({.id = next_id(), .table = table_edit{.name = name_, .splices = std::move(splices)}});
    return true;
  }

  /// The commit stands whether or not `upkeep` succeeds, so its failure is not the caller's. A later commit tries
  /// again.
  template <class Upkeep>
  void end(const Upkeep& upkeep) {
    try {
      upkeep();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
    turn_.reset();
    thread_turn_.reset();
  }

  std::shared_ptr<store> store_;
  std::string name_;
  std::optional<store::thread_turn> thread_turn_;
  std::unique_ptr<store_turn> turn_;
  std::optional<snapshot> base_;
};

}  // namespace firn::detail
