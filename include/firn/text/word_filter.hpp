#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/text/cell_run.hpp>

namespace firn::detail {

/// Tells quickly that a cell is none of a few words, by its size and first byte.
class word_filter {
 public:
  static constexpr word_filter everything() {
    word_filter all;
    all.sizes_ = all.first_bytes_ = ~std::uint64_t{0};
    return all;
  }
  constexpr void add(std::string_view word) {
    if (word.empty()) return;
    sizes_ |= std::uint64_t{1} << (word.size() % 64);
    first_bytes_ |= std::uint64_t{1} << (static_cast<unsigned char>(word.front()) % 64U);
  }
  [[nodiscard]] constexpr bool empty() const { return sizes_ == 0; }
  [[nodiscard]] constexpr bool may_hold(const char* text, std::size_t size) const {
    return ((sizes_ >> (size % 64)) & (first_bytes_ >> (static_cast<unsigned char>(*text) % 64U)) & 1U) != 0;
  }

  /// Passes over the cells that are none of the words, as a kernel's `check_run` does.
  FIRN_KERNEL std::size_t check_run(const cell_run& cells, std::size_t& nulls) const {
    return check_each(cells, nulls,
                      [words = *this](padded_text text) { return !words.may_hold(text.data(), text.size()); });
  }

 private:
  std::uint64_t sizes_ = 0;
  std::uint64_t first_bytes_ = 0;
};

}  // namespace firn::detail
