#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/store/rewrite.hpp>
#include <firn/store/table_change.hpp>
#include <firn/store/table_key.hpp>

namespace firn::detail {

/// A turn at a store of firn's own, in memory or on disk, whose state is the sum of its commit records.
class logged_turn : public store_turn {
 public:
  [[nodiscard]] bool marks_removed_rows() const final { return true; }

  commit_result change_table(store& in, table_change change) final {
    const timestamp time = now();
    const std::uint64_t id = next_commit_of(in);
    const std::string name = change.name;
    commit_record record{.id = id, .properties = std::move(change.request.database_properties)};
    if (change.request.replaces && change.base) {
      record.others.push_back({.name = name, .drops = true});
      change.base.reset();
    }
    // Undoing the commit that made a table drops it, which is right only after a load.
    const bool can_undo = change.base || (record.others.empty() && !change.request.loads.empty());
    table_edit& edit = record.table.emplace(edit_for(std::move(change), *this, id, time));
    if (changes_nothing(edit) && record.properties.empty()) return {id - 1, time, {}, snapshot(in.pin(name).value())};
    if (can_undo && (changes_content(edit) || edits_key(edit.properties))) {
      edit.undo = undo_action::adds_step;
      edit.time = time;
    }
    const bool removes = has_removed_rows(edit);
    std::vector<schema_change> changes = edit.changes;
    const std::size_t added = edit.splices.empty() ? 0 : edit.splices.back().added.size();
    commit(std::move(record));
    pinned_table after = in.pin(name).value();
    keep_up([&] {
      if (removes && commit_splices(in, name, segment_rewriter(*this, after).without_much_removed())) {
        after = in.pin(name).value();
      }
      const std::size_t first_new = removes ? 0 : after.state->segments.size() - added;
      if (commit_splices(in, name, segment_rewriter(*this, after).compacted(first_new, routine_compaction))) {
        after = in.pin(name).value();
      }
      reclaim(false);
    });
    return {id, time, std::move(changes), snapshot(std::move(after))};
  }

  void change_catalog(commit_record record) final {
    commit(std::move(record));
    keep_up([&] { reclaim(false); });
  }

  void undo(store& in, const pinned_table& now) final {
    const bool drops = !now.state->undo_steps.back()->before;
    change_catalog(
        {.id = next_commit_of(in),
         .table = table_edit{
             .name = now.state->name, .drops = drops, .undo = drops ? undo_action::none : undo_action::undoes}});
  }

  void compact(store& in, const std::string& table) final {
    commit_splices(in, table, segment_rewriter(*this, in.pin(table).value()).compacted(0, full_compaction));
    commit_splices(in, table, segment_rewriter(*this, in.pin(table).value()).without_any_waste());
    if (!in.pin(table).value().state->undo_steps.empty()) {
      commit({.id = next_commit_of(in), .table = table_edit{.name = table, .undo = undo_action::forgets_steps}});
    }
    reclaim(true);
  }

  /// All or nothing. Rows that were put before cannot go into a later commit.
  virtual void commit(commit_record record) = 0;
  /// Gives back unused room: where that is due, or else wherever there is any.
  virtual void reclaim(bool everything) = 0;

 private:
  static bool has_removed_rows(const table_edit& edit) {
    return !edit.removals.empty() || std::any_of(edit.splices.begin(), edit.splices.end(), [](const splice& s) {
      return std::any_of(s.added.begin(), s.added.end(),
                         [](const segment_ptr& each) { return each->removed != nullptr; });
    });
  }

  bool commit_splices(store& in, const std::string& table, std::vector<splice> splices) {
    if (splices.empty()) return false;
    commit({.id = next_commit_of(in), .table = table_edit{.name = table, .splices = std::move(splices)}});
    return true;
  }

  /// The commit stands whether or not `upkeep` succeeds, so its failure is not the caller's. A later commit tries
  /// again.
  template <class Upkeep>
  static void keep_up(const Upkeep& upkeep) {
    try {
      upkeep();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }
};

}  // namespace firn::detail
