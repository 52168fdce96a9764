#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/store/table_change.hpp>

namespace firn::detail {

/// A turn at a store of firn's own, in memory or on disk, whose state is the sum of its commit records.
class logged_turn : public store_turn {
 public:
  commit_result change_table(store& in, table_change change) final {
    const timestamp time = now();
    const std::uint64_t id = next_commit_of(in);
    const std::string name = change.name;
    commit_record record{.id = id, .properties = std::move(change.request.database_properties)};
    if (change.request.replaces && change.base) {
      record.others.push_back({.name = name, .drops = true});
      change.base.reset();
    }
    const table_edit& edit = record.table.emplace(edit_for(std::move(change), *this, id, time));
    if (changes_nothing(edit) && record.properties.empty()) return {id - 1, time, {}, snapshot(in.pin(name).value())};
    std::vector<schema_change> changes = edit.changes;
    const std::size_t added = edit.splices.empty() ? 0 : edit.splices.back().added.size();
    commit(std::move(record));
    pinned_table after = in.pin(name).value();
    keep_up([&] {
      const std::size_t first_new = after.state->segments.size() - added;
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

  void compact(store& in, const std::string& table) final {
    commit_splices(in, table, segment_rewriter(*this, in.pin(table).value()).compacted(0, full_compaction));
    commit_splices(in, table, segment_rewriter(*this, in.pin(table).value()).without_dropped_columns());
    reclaim(true);
  }

  /// All or nothing. Rows that were put before cannot go into a later commit.
  virtual void commit(commit_record record) = 0;
  /// Gives back unused room: where that is due, or else wherever there is any.
  virtual void reclaim(bool everything) = 0;

 private:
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
