#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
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

/// The index of the first lane that a comparison set, or 16.
inline unsigned first_lane(signed16 lanes) {
#if defined(__x86_64__)
  return static_cast<unsigned>(
      std::countr_zero(static_cast<unsigned>(_mm_movemask_epi8(load<__m128i>(&lanes))) | 0x10000U));
#else
  const auto halves = load<uint128>(&lanes);
  const auto low = static_cast<std::uint64_t>(halves);
  const int bits = low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<std::uint64_t>(halves >> 64U));
  return static_cast<unsigned>(bits) / 8;
#endif
}

inline std::string_view between(const char* from, const char* to) {
  return {from, static_cast<std::size_t>(to - from)};
}

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

[[gnu::noinline]] inline const char* skip_json_spaces(const char* at) {
  for (;; at += 16) {
    const auto bytes = load<unsigned16>(at);
    const unsigned count = first_lane((bytes != ' ') & (bytes != '\n') & (bytes != '\t') & (bytes != '\r'));
    if (count < 16) return at + count;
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
    const unsigned count = first_lane((bytes == '"') | (bytes == '\\') | (bytes <= 0x1F));
    if (count < 16) return at + count;
  }
}

[[gnu::always_inline]] inline const char* skip_digits(const char* at) {
  for (;; at += 16) {
    const unsigned count = first_lane(load<unsigned16>(at) - '0' > 9);
    if (count < 16) return at + count;
  }
}

/// Whether the text at `at` begins with `known`, which is part of the same text, ends before `at` and holds no zero.
[[gnu::always_inline]] inline bool continues_with(const char* at, std::string_view known) {
  for (std::size_t done = 0;; done += 16) {
    const unsigned same = first_lane(load<unsigned16>(at + done) != load<unsigned16>(known.data() + done));
    if (done + same >= known.size()) return true;
    if (same < 16) return false;
  }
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
