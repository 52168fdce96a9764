#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/value.hpp>
#include <firn/simd/bytes.hpp>

// Steps through JSON text that is followed by at least 64 zero bytes. A zero ends every token, so nothing here
// needs to know where the text ends.
namespace firn::detail {

// Tokens are short, so 16 bytes at a time do, which every x86-64 and Arm processor can without dispatch.
using signed16 __attribute__((vector_size(16))) = signed char;
using unsigned16 __attribute__((vector_size(16))) = unsigned char;

/// Bit i is set if a comparison set lane i.
[[gnu::always_inline]] inline unsigned lane_mask(signed16 lanes) {
#if defined(__x86_64__)
  using chars __attribute__((vector_size(16))) = char;
  return static_cast<unsigned>(__builtin_ia32_pmovmskb128(chars(lanes)));
#else
  const auto halves = load<uint128>(&lanes);
  const auto gathered = [](std::uint64_t half) {
    return ((half & 0x8080'8080'8080'8080U) * 0x2'0408'1020'4081U) >> 56U;
  };
  return static_cast<unsigned>(gathered(static_cast<std::uint64_t>(halves)) |
                               (gathered(static_cast<std::uint64_t>(halves >> 64U)) << 8U));
#endif
}

/// Lanes of `bytes` whose value is below `bound`. The baseline of x86-64 compares only signed bytes.
[[gnu::always_inline]] inline signed16 lanes_below(unsigned16 bytes, int bound) {
  return std::bit_cast<signed16>(bytes ^ 0x80) < static_cast<signed char>(bound - 0x80);
}

inline std::string_view between(const char* from, const char* to) {
  return {from, static_cast<std::size_t>(to - from)};
}

constexpr char closer_of(char bracket) { return bracket == '{' ? '}' : ']'; }

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

[[gnu::noinline]] inline const char* skip_json_spaces(const char* at) {
  for (;; at += 16) {
    const auto bytes = load<unsigned16>(at);
    const unsigned spaces = lane_mask((bytes == ' ') | (bytes == '\n') | (bytes == '\t') | (bytes == '\r'));
    if (spaces != 0xFFFF) return at + std::countr_one(spaces);
  }
}

[[gnu::always_inline]] inline const char* skip_json_space(const char* at) {
  if (static_cast<unsigned char>(*at) > ' ') [[likely]]
    return at;
  if (is_json_space(*at) && static_cast<unsigned char>(at[1]) > ' ') return at + 1;
  return skip_json_spaces(at);
}

/// The next quote, backslash or control character.
[[gnu::always_inline]] inline const char* skip_plain_characters(const char* at) {
  for (;; at += 16) {
    const auto bytes = load<unsigned16>(at);
    // Flipping that bit swaps the quote with the space, which puts it next to the control characters.
    const unsigned stops = lane_mask(lanes_below(bytes ^ 2, ' ' + 1) | (bytes == '\\'));
    if (stops != 0) return at + std::countr_zero(stops);
  }
}

/// Bit i is set if the byte i is no digit, and from bit 16 on.
[[gnu::always_inline]] inline unsigned non_digits_at(const char* at) {
  return ~lane_mask(lanes_below(load<unsigned16>(at) ^ '0', 10));
}

inline const char* skip_digits(const char* at) {
  for (;; at += 16) {
    if (const int count = std::countr_zero(non_digits_at(at)); count < 16) return at + count;
  }
}

/// Whether the text at `at` begins with `known`, which is part of the same text.
[[gnu::always_inline]] inline bool continues_with(const char* at, std::string_view known) {
  for (std::size_t done = 0;; done += 16) {
    const auto same = static_cast<std::size_t>(
        std::countr_one(lane_mask(load<unsigned16>(at + done) == load<unsigned16>(known.data() + done))));
    if (done + same >= known.size()) [[likely]]
      return true;
    if (same < 16) return false;
  }
}

struct short_decimal {
  std::int64_t unscaled;
  int scale;
};

/// A valid number with no exponent and up to eight bytes after its sign, converted in one word.
[[gnu::always_inline]] inline std::optional<short_decimal> short_decimal_of(std::string_view text) {
  const bool negative = text.front() == '-';
  const std::size_t size = text.size() - (negative ? 1 : 0);
  if (size > 8) return std::nullopt;
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101U;
  std::uint64_t digits = (load<std::uint64_t>(text.data() + (negative ? 1 : 0)) ^ ('0' * each_byte))
                         << (64 - (8 * size));
  if ((digits & (0x40 * each_byte)) != 0) return std::nullopt;
  const std::uint64_t point = (digits & (0x10 * each_byte)) >> 4U;
  if (point != 0) digits = ((digits & (point - 1)) << 8U) | (digits & (-point << 8U));
  digits = ((digits * 10) + (digits >> 8U)) & 0x00FF'00FF'00FF'00FFU;
  digits = ((digits * 100) + (digits >> 16U)) & 0x0000'FFFF'0000'FFFFU;
  const auto whole = static_cast<std::int64_t>(static_cast<std::uint32_t>((digits * 10'000) + (digits >> 32U)));
  return short_decimal{negative ? -whole : whole, point != 0 ? 7 - (std::countr_zero(point) / 8) : 0};
}

/// A quick hash of a key that is followed by padding. It looks at the first and last eight bytes.
inline std::uint64_t key_fingerprint(std::string_view key) {
  const std::size_t size = key.size();
  const std::uint64_t first = load<std::uint64_t>(key.data());
  if (size < 8) return first & low_bits(8 * size);
  return first + (std::rotl(load<std::uint64_t>(key.data() + size - 8), 29) * 31) + size;
}

/// The code unit of a `\uXXXX` at `at`, or -1.
inline int escaped_unit(const char* at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  int unit = 0;
  for (const char c : std::string_view(at + 2, 4)) {
    const char lower = to_lower(c);
    if (!is_digit(c) && (lower < 'a' || lower > 'f')) return -1;
    unit = (unit * 16) + (is_digit(c) ? c - '0' : lower - 'a' + 10);
  }
  return unit;
}

constexpr bool is_high_surrogate(int unit) { return unit >= 0xD800 && unit < 0xDC00; }
constexpr bool is_low_surrogate(int unit) { return unit >= 0xDC00 && unit < 0xE000; }

struct json_escape {
  std::size_t size = 0;  ///< 0 if it is none.
  bool lone_surrogate = false;
};

/// The escape that begins with the backslash at `at`.
inline json_escape escape_at(const char* at) {
  if (at[1] != 'u') return {std::string_view("\"\\/bfnrt").find(at[1]) != std::string_view::npos ? 2U : 0U};
  const int unit = escaped_unit(at);
  if (unit < 0) return {};
  if (is_high_surrogate(unit) && is_low_surrogate(escaped_unit(at + 6))) return {12};
  return {6, is_high_surrogate(unit) || is_low_surrogate(unit)};
}

}  // namespace firn::detail
