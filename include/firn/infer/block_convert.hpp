#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <firn/infer/block_check.hpp>
#include <firn/lattice/convert.hpp>

namespace firn::detail {

/// One column of a block, and how it is to be read.
struct conversion {
  cells from;
  candidate as;
  const cell_rules* rules;
  std::optional<column> done{};  ///< If the check has converted it already.
};

inline std::vector<column> convert_block(std::span<conversion> wanted, std::size_t rows, arena& memory) {
  struct under_way {
    conversion* task;
    column_converter converter;
    std::size_t cursor = 0;
  };
  std::vector<under_way> open;
  for (conversion& own : wanted) {
    if (!own.done) open.push_back({&own, {own.from, own.as, *own.rules, memory}});
  }
  for (std::size_t row = tile_rows; row < rows + tile_rows; row += tile_rows) {
    for (under_way& own : open) {
      const std::size_t from = std::exchange(own.cursor, cells_before_row(own.task->from, own.cursor, row));
      own.converter.convert({from, own.cursor});
    }
  }
  for (under_way& own : open) own.task->done = own.converter.finish(rows);
  std::vector<column> columns;
  columns.reserve(wanted.size());
  for (conversion& own : wanted) columns.push_back(std::move(own.done).value_or(column()));
  return columns;
}

/// Whether values converted as `used` are what `wanted` would have made of them, once they are widened.
inline bool stands_for(const candidate& used, const candidate& wanted) {
  if (is_unknown(used.type)) return used.type == type::unknown() || wanted.type.kind != kind::variant;
  if (wanted.spelling != spelling::none && !reads_with(used, wanted.spelling)) return false;
  if (used.type == type::date() && wanted.type == type::timestamp_ntz()) return true;
  if (is_nested(used.type.kind) && wanted.type == type::variant()) return true;
  return used.type.kind == wanted.type.kind && joined_type(used.type, wanted.type) == wanted.type;
}

}  // namespace firn::detail
