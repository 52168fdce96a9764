#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <firn/convert/column_converter.hpp>
#include <firn/scan/block_check.hpp>

namespace firn::detail {

/// One column of a block, and how it is to be read.
struct conversion {
  cells from;
  cell_reading how;
  std::unique_ptr<column_converter> done{};  ///< If the check has converted it already.
};

inline std::vector<column> convert_block(std::span<conversion> wanted, std::size_t rows, arena& memory) {
  struct under_way {
    conversion* task;
    std::size_t cursor = 0;
  };
  std::vector<under_way> open;
  for (conversion& own : wanted) {
    if (own.done) continue;
    own.done = std::make_unique<column_converter>(own.from, own.how, memory);
    open.push_back({&own});
  }
  for (std::size_t row = tile_rows; row < rows + tile_rows; row += tile_rows) {
    for (under_way& own : open) {
      const std::size_t from = std::exchange(own.cursor, cells_before_row(own.task->from, own.cursor, row));
      own.task->done->convert({from, own.cursor});
    }
  }
  std::vector<column> columns;
  columns.reserve(wanted.size());
  for (conversion& own : wanted) columns.push_back(std::exchange(own.done, nullptr)->finish(rows));
  return columns;
}

/// Whether values converted as `used` are what `wanted` would have made of them, once they are widened. A VARIANT holds
/// text as it was written, and REAL the sign of a zero, so those are made anew.
inline bool stands_for(const candidate& used, const candidate& wanted) {
  if (used.type.kind == kind::unknown) return true;
  if (wanted.type == type::variant()) return is_nested(used.type.kind);
  if (used.type == type::markers()) return true;
  if (wanted.spelling != spelling::none && !reads_with(used, wanted.spelling)) return false;
  return lattice::widens_to(used.type, wanted.type) &&
         (used.type.kind == wanted.type.kind || !is_numeric(used.type.kind));
}

}  // namespace firn::detail
