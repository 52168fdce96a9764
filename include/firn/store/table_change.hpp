#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/store/commit_request.hpp>
#include <firn/store/kept_segments.hpp>
#include <firn/store/lookups.hpp>
#include <firn/store/snapshot.hpp>
#include <firn/store/store.hpp>
#include <firn/store/table_key.hpp>

// From a request to the edit that every kind of store commits.
namespace firn::detail {

/// A request, with the table as its turn found it.
struct table_change {
  std::string name;
  std::optional<pinned_table> base;
  commit_request request;
  /// If the table is written again, a segment with the same rows for each of its own.
  std::optional<std::vector<segment_ptr>> rewritten{};
};

struct commit_result {
  std::uint64_t id = 0;  ///< As in `load_record::commit`.
  timestamp time{};
  std::vector<schema_change> changes{};  ///< As they were stored.
  snapshot after;
  std::vector<diagnostic> notes{};  ///< What the store could not hold.
};

/// The positions in the load history of the records of these files.
inline std::vector<std::uint64_t> loads_of(const table_state& table, const std::vector<std::string>& identities) {
  std::vector<std::uint64_t> all;
  for (const std::string& identity : identities) {
    table.loads_by_identity->with_positions(table.loads, identity, [&](std::span<const std::size_t> positions) {
      all.insert(all.end(), positions.begin(), positions.end());
    });
  }
  std::sort(all.begin(), all.end());
  return all;
}

inline std::vector<std::uint64_t> checked_positions(const std::vector<std::size_t>& given, std::size_t loads) {
  std::vector<std::uint64_t> all(given.begin(), given.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  if (!all.empty() && all.back() >= loads) throw_usage("a load record to forget is not there");
  return all;
}

inline pinned_table table_with(const std::vector<segment_ptr>& segments, table_state shape,
                               decltype(pinned_table::open) open) {
  for (const segment_ptr& each : segments) add_segment(shape, each);
  return {std::make_shared<const table_state>(std::move(shape)), std::move(open)};
}

/// Adds to the edit the rows that go and the rows that come. `before` is empty if the table keeps nothing.
inline void edit_rows(table_change& change, const table_state& before, const schema& columns, store_turn& turn,
                      table_edit& edit) {
  commit_request& request = change.request;
  std::vector<segment_ptr> added = segments_of(request, columns, before.loads.size());
  edit.forgotten_loads = checked_positions(request.forgotten_loads, before.loads.size());
  if (change.rewritten || request.displace || !request.removed.empty() || !request.replaced.empty() ||
      !edit.forgotten_loads.empty()) {
    std::vector<segment_ptr> kept(before.segments.begin(), before.segments.end());
    if (change.rewritten && !kept.empty()) kept = std::move(*change.rewritten);
    remove_rows(kept, request.removed);
    remove_loads(kept, edit.forgotten_loads);
    if (request.displace) {
      const table_state shape{.columns = std::make_shared<const schema>(columns), .loads = before.loads};
      const decltype(pinned_table::open) staged = [&](const stored_rows& rows) { return turn.open(rows); };
      const displaced_rows gone =
          request.displace(table_with(kept, shape, change.rewritten || !change.base ? staged : change.base->open),
                           table_with(added, shape, staged), request.loads);
      for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = without_rows(kept[i], gone.earlier.at(i));
      for (std::size_t i = 0; i < added.size(); ++i) added[i] = without_rows(added[i], gone.added.at(i));
      std::erase_if(added, [](const segment_ptr& each) { return each->rows() == 0; });
    }
    remove_loads(kept, loads_of(before, request.replaced));
    record_kept(before.segments, kept, change.rewritten || !turn.marks_removed_rows(), edit);
  }
  if (!added.empty()) edit.splices.push_back({before.segments.size(), 0, std::move(added)});
}

/// Keeps `was_edited` true to the table.
inline void note_edited_rows(const table_state& before, commit_request& request) {
  const bool removes = std::any_of(request.removed.begin(), request.removed.end(),
                                   [](const removed_rows& part) { return !part.rows.empty(); });
  const bool was = before.properties->contains(edited_property);
  if (request.overwrites && was) request.table_properties.push_back({std::string(edited_property)});
  if (removes && !was) request.table_properties.push_back({std::string(edited_property), ""});
}

/// Checks the request, and gives its records the commit's id and time.
inline table_edit edit_for(table_change change, store_turn& turn, std::uint64_t id, timestamp time) {
  commit_request& request = change.request;
  const auto before = change.base ? change.base->state : std::make_shared<const table_state>();
  const bool keeps = change.base && !request.overwrites;
  table_edit edit{.name = change.name, .clears = request.overwrites};
  if (request.columns && (!change.base || *request.columns != *before->columns)) {
    edit.columns = std::move(request.columns);
    edit.last_column_id =
        settle_ids(*edit.columns, *before, keeps && before->rows != 0 && !change.rewritten, request.numbers_checked);
    carry_key(*before, *edit.columns, keeps, request.table_properties);
  }
  if (request.settings) checked_undo_commits(request.settings->undo_commits);
  if (request.settings != before->settings) edit.settings = request.settings;
  const schema& columns = edit.columns ? *edit.columns : *before->columns;
  edit_rows(change, *(keeps ? before : std::make_shared<const table_state>()), columns, turn, edit);
  note_edited_rows(*before, request);
  stamp_changes(request.changes, columns, time);
  for (load_record& load : request.loads) {
    load.time = time;
    load.commit = id;
  }
  edit.changes = std::move(request.changes);
  edit.loads = std::move(request.loads);
  edit.properties = std::move(request.table_properties);
  return edit;
}

inline bool changes_nothing(const table_edit& e) { return !changes_content(e) && !e.settings && e.properties.empty(); }

}  // namespace firn::detail
