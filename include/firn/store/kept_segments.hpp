#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/store/catalog.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/row_mask.hpp>
#include <firn/store/segment.hpp>

// Takes rows out of a list of segments. A segment keeps its place in the list, even with no rows left.
namespace firn::detail {

inline void remove_rows(std::vector<segment_ptr>& segments, const std::vector<removed_rows>& removed) {
  std::vector<bool> is_done(segments.size());
  for (const removed_rows& part : removed) {
    if (part.segment >= segments.size() || is_done[part.segment]) throw_usage("name each of the table's segments once");
    is_done[part.segment] = true;
    row_mask rows(segments[part.segment]->rows());
    for (const std::uint32_t row : part.rows) {
      if (row >= rows.size()) throw_usage("a row to remove is not there");
      rows.add(row);
    }
    segments[part.segment] = without_rows(segments[part.segment], rows);
  }
}

/// `positions` are in the load history, and in order.
inline void remove_loads(std::vector<segment_ptr>& segments, const std::vector<std::uint64_t>& positions) {
  if (positions.empty()) return;
  for (segment_ptr& each : segments) {
    row_mask rows(each->data.rows);
    std::uint64_t first = 0;
    for (const origin& from : each->origins) {
      if (from.load != 0 && std::binary_search(positions.begin(), positions.end(), from.load - 1)) {
        for (std::uint64_t row = first; row < first + from.rows; ++row) rows.add(row);
      }
      first += from.rows;
    }
    if (rows.count() != 0) each = without_stored_rows(*each, rows);
  }
}

/// Adds to the edit what makes `kept` of `before`. With `only_splices`, a segment that loses rows is given anew.
inline void record_kept(const shared_list<segment_ptr>& before, const std::vector<segment_ptr>& kept, bool only_splices,
                        table_edit& edit) {
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i] == before[i]) continue;
    if (kept[i]->rows() == 0 || only_splices) {
      if (edit.splices.empty() || edit.splices.back().first + edit.splices.back().removed != i) {
        edit.splices.push_back({i});
      }
      ++edit.splices.back().removed;
      if (kept[i]->rows() != 0) edit.splices.back().added.push_back(kept[i]);
      continue;
    }
    row_mask rows(before[i]->data.rows);
    kept[i]->removed->for_each([&](std::size_t row) {
      if (!before[i]->removed || !before[i]->removed->has(row)) rows.add(row);
    });
    edit.removals.push_back({i, std::move(rows)});
  }
}

}  // namespace firn::detail
