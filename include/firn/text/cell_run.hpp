#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/simd/dispatch.hpp>
#include <firn/text/cells.hpp>

// What a kernel reads and writes.
namespace firn {

/// A cell as it stands in the file, with any outer spaces. `padding` bytes before and after it may be read too.
struct padded_text : std::string_view {
  static constexpr std::size_t padding = detail::cell_padding;
};

/// Consecutive cells of one column. An empty one is NULL.
struct cell_run {
  const char* text = nullptr;
  /// Every `stride` items: the offset in `text` of the byte before a cell, and then that of the cell's end.
  const std::uint32_t* bounds = nullptr;
  std::size_t stride = 1;
  std::size_t size = 0;
  char doubled_quote = '\0';  ///< If set, a cell that holds it is not yet its value, and is for the rule itself.

  [[nodiscard]] padded_text operator[](std::size_t i) const {
    const std::uint32_t* own = bounds + (i * stride);
    return {{text + own[0] + 1, own[1] - own[0] - 1}};
  }
  /// The cells from `from` up to `to`.
  [[nodiscard]] cell_run part(std::size_t from, std::size_t to) const {
    return {text, bounds + (from * stride), stride, to - from, doubled_quote};
  }
};

/// Room for a run's values. Three more NULL flags than there are cells may be written.
template <class Stored>
struct cell_output {
  Stored* values;
  std::uint8_t* nulls;  ///< 1 for NULL. Bytes rather than bits, so that no cell waits for the last one.

  [[nodiscard]] cell_output from(std::size_t i) const { return {values + i, nulls + i}; }
};

/// Passes over cells that are empty, which it counts, or for which `test(padded_text)` is true. Returns how many.
template <class Test>
FIRN_KERNEL_STEP inline std::size_t check_each(const cell_run cells, std::size_t& nulls, const Test& test) {
  std::size_t empty = 0;
  std::size_t i = 0;
  for (const std::uint32_t* bounds = cells.bounds; i < cells.size; ++i, bounds += cells.stride) {
    const std::uint32_t size = bounds[1] - bounds[0] - 1;
    if (size != 0 && !test(padded_text{{cells.text + 1 + bounds[0], size}})) break;
    empty += size == 0 ? 1 : 0;
  }
  nulls += empty;
  return i;
}

/// Stores cells for as long as they are empty or `read(padded_text, Stored&)` is true. Returns how many.
template <class Stored, class Read>
FIRN_KERNEL_STEP inline std::size_t read_each(const cell_run cells, const cell_output<Stored> out, const Read& read) {
  std::size_t i = 0;
  for (const std::uint32_t* bounds = cells.bounds; i < cells.size; ++i, bounds += cells.stride) {
    const std::uint32_t size = bounds[1] - bounds[0] - 1;
    if (size != 0 && !read(padded_text{{cells.text + 1 + bounds[0], size}}, out.values[i])) break;
    if (size == 0) out.values[i] = {};
    out.nulls[i] = size == 0 ? 1 : 0;
  }
  return i;
}

namespace detail {

/// Rows are taken this many at a time through all columns, so that their text stays in the first-level cache.
inline constexpr std::size_t tile_rows = 128;

struct cell_range {
  std::size_t from = 0;
  std::size_t to = 0;
};

inline cell_run run_of(const cells& column, cell_range range) {
  return cell_run{column.text, column.bounds, column.stride, column.size, column.doubled_quote}.part(range.from,
                                                                                                     range.to);
}

}  // namespace detail
}  // namespace firn
