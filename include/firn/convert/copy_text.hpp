#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <firn/simd/bytes.hpp>
#include <firn/text/word_filter.hpp>

// The loop for columns that stay as they are written.
namespace firn::detail {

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
FIRN_KERNEL inline std::size_t copy_text(const cells& column, cell_range range, const word_filter& null_words,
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
