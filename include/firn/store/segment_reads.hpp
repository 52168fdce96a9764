#pragma once

#include <cstddef>
#include <span>

#include <firn/column/column.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/schema.hpp>
#include <firn/store/pinned_table.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/store/segment_view.hpp>
#endif

// All that a snapshot's ranges need of the store.
namespace firn::detail {

FIRN_ENTRY_POINT const schema& columns_of(const pinned_table& table);
FIRN_ENTRY_POINT std::size_t segment_count(const pinned_table& table);
/// Columns are given by their index in the table's schema, and come in its types.
FIRN_ENTRY_POINT batch read_segment(const pinned_table& table, std::size_t index, std::span<const std::size_t> columns);

#ifdef FIRN_DEFINES_ENGINE

const schema& columns_of(const pinned_table& table) { return *table.state->columns; }
std::size_t segment_count(const pinned_table& table) { return table.state->segments.size(); }
batch read_segment(const pinned_table& table, std::size_t index, std::span<const std::size_t> columns) {
  return segment_view(table, index).read(columns);
}

#endif

}  // namespace firn::detail
