#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/store/encoding/integers.hpp>

namespace firn::detail {

/// Which rows of a column are not NULL. Only those are encoded.
struct presence {
  std::size_t rows = 0;
  std::string_view bitmap{};  ///< Empty if all are.

  /// Calls `use(row, rank)` for each, where `rank` counts them from 0, and returns their number.
  template <class Use>
  std::size_t for_each(const Use& use) const {
    if (bitmap.empty()) {
      for (std::size_t row = 0, end = rows; row < end; ++row) use(row, row);
      return rows;
    }
    std::size_t rank = 0;
    for (std::size_t first = 0; first < rows; first += 64) {
      std::uint64_t bits = padded_word(bitmap.substr(first / 8));
      if (rows - first < 64) bits &= (std::uint64_t{1} << (rows - first)) - 1;
      for (; bits != 0; bits &= bits - 1) use(first + static_cast<std::size_t>(std::countr_zero(bits)), rank++);
    }
    return rank;
  }
};

}  // namespace firn::detail
