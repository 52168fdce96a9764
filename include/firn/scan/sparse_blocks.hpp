#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/read/block_state.hpp>

// A column has a slot for every row of its batch. So a block whose records each have a few of many keys would take rows
// times columns. It is cut into several batches instead, each with only the columns that its rows have.
namespace firn::detail {

/// `memory` is one thread's share of `MEMORY_LIMIT`.
inline bool is_too_sparse(const block_state& block, std::uint64_t memory) {
  if (!block.typed) return false;
  std::uint64_t present = 0;
  for (std::size_t i = 0; i < block.width(); ++i) present += block.column(i).size;
  const std::uint64_t allowed = std::min((64 * present) + (1U << 20U), std::max(memory / 16, 4 * present));
  return block.width() * block.rows() > allowed;
}

/// The rows at which its second and later batches begin.
[[FIRN_SMALL]] inline std::vector<std::uint32_t> sparse_cuts(const block_state& block, std::uint64_t memory) {
  const std::uint64_t most_slots = std::clamp<std::uint64_t>(memory / 64, 1U << 18U, 1U << 21U);
  std::vector<std::uint32_t> cells_in_row(block.rows());
  for (std::size_t i = 0; i < block.width(); ++i) {
    const cells column = block.column(i);
    for (std::size_t cell = 0; cell < column.size; ++cell) ++cells_in_row[column.row(cell)];
  }
  std::vector<std::uint32_t> cuts;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;  // At most.
  for (std::uint32_t row = 0; row < cells_in_row.size(); ++row) {
    columns = std::min<std::uint64_t>(columns + cells_in_row[row], block.width());
    ++rows;
    if (rows * columns <= most_slots || rows == 1) continue;
    cuts.push_back(row);
    rows = 1;
    columns = cells_in_row[row];
  }
  return cuts;
}

}  // namespace firn::detail
