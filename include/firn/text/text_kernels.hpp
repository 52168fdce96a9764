#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <firn/text/cell_kernels.hpp>

// The loops of cell_kernels.hpp for columns that stay as they are written.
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
  [[nodiscard]] constexpr bool may_hold(const char* text, unsigned size) const {
    return ((sizes_ >> (size % 64)) & (first_bytes_ >> (static_cast<unsigned char>(*text) % 64U)) & 1U) != 0;
  }

 private:
  std::uint64_t sizes_ = 0;
  std::uint64_t first_bytes_ = 0;
};

FIRN_KERNEL inline std::size_t check_text(const cells& column, cell_range range, const word_filter& null_words,
                                          null_counter& nulls) {
  return take_cells(column, range, nulls, [words = null_words](std::size_t, const char* text, unsigned size) {
    return !words.may_hold(text, size);
  });
}

/// Both copies move 32 bytes at a time, so they may write that many too far.
FIRN_KERNEL_STEP inline char* copy_bytes(const char* text, unsigned size, char* out) {
  std::memcpy(out, text, 32);
  for (unsigned done = 32; done < size; done += 32) std::memcpy(out + done, text + done, 32);
  return out + size;
}

FIRN_KERNEL_STEP inline char* copy_undoubled(const char* text, unsigned size, char quote, char* out) {
  for (const char* const end = text + size; text < end;) {
    const auto left = static_cast<std::size_t>(end - text);
    const std::uint64_t quotes = bytes32(text).equal(quote) | (std::uint64_t{1} << (left < 32 ? left : 32));
    const auto plain = static_cast<std::size_t>(std::countr_zero(quotes));
    const std::size_t found = plain < left && plain < 32 ? 1 : 0;
    std::memcpy(out, text, 32);
    out += plain + found;
    text += plain + (2 * found);
  }
  return out;
}

/// Appends cells to `bytes` at `offsets[range.from]`, and sets the offsets after that one.
FIRN_KERNEL inline std::size_t convert_text(const cells& column, cell_range range, const word_filter& null_words,
                                            std::uint8_t* nulls, char* bytes, std::int32_t* offsets) {
  const cells from = column;
  const word_filter words = null_words;
  char* out = bytes + offsets[range.from];
  for (std::size_t i = range.from; i < range.to; ++i) {
    const std::string_view text = from.raw(i);
    const auto size = static_cast<unsigned>(text.size());
    const cell_kind kind = from.kind(i);
    if (kind == cell_kind::null || words.may_hold(text.data(), size)) return i;
    const bool doubled = kind == cell_kind::quoted && from.doubled_quote != '\0';
    out = doubled ? copy_undoubled(text.data(), size, from.doubled_quote, out) : copy_bytes(text.data(), size, out);
    nulls[i] = size == 0 && kind == cell_kind::bare ? 1 : 0;
    offsets[i + 1] = static_cast<std::int32_t>(out - bytes);
  }
  return range.to;
}

}  // namespace firn::detail
