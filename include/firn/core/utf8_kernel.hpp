#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace firn::detail {

/// False for the second and later bytes of a code point.
constexpr bool starts_code_point(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// Where the code point that has this byte begins.
constexpr std::size_t code_point_start(std::string_view text, std::size_t at) {
  while (at > 0 && !starts_code_point(text[at])) --at;
  return at;
}

}  // namespace firn::detail

// Passes over well-formed UTF-8 with vector code, so that utf8proc has to look only at the place of a fault.
namespace firn::detail::utf8_kernel {

inline constexpr std::size_t step = 512;
inline constexpr std::size_t look_back = 3;
inline constexpr std::uint64_t high_bits = 0x8080'8080'8080'8080U;

template <class Lanes>
[[gnu::always_inline]] inline bool has_high_bit(const Lanes& lanes) {
  std::array<std::uint64_t, sizeof(Lanes) / 8> words{};
  std::memcpy(words.data(), &lanes, sizeof lanes);
  std::uint64_t all = 0;
#pragma GCC unroll 8
  for (const std::uint64_t word : words) all |= word;
  return (all & high_bits) != 0;
}

/// Whether each of `size` bytes, and of those that fill up the last vector, may follow the three before it. The ranges
/// are those of Unicode's table 3-7. Only the high bit of a lane counts.
template <class Lanes>
[[gnu::always_inline]] inline bool is_well_formed(const char* at, std::size_t size) {
  using signed_lanes = decltype(Lanes{} < Lanes{});
  Lanes own{};
  Lanes first{};
  Lanes largest{};
  std::memcpy(&largest, at - look_back, sizeof largest);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < size; i += sizeof own) {
    std::memcpy(&own, at + i, sizeof own);
    largest = own > largest ? own : largest;
  }
  if (!has_high_bit(largest)) return true;
  Lanes faults = Lanes(largest > 0xF4);
  Lanes from_c0 = ~Lanes{};
  for (std::size_t i = 0; i < size; i += sizeof own) {
    Lanes second{};
    Lanes third{};
    std::memcpy(&own, at + i, sizeof own);
    std::memcpy(&first, at + i - 1, sizeof own);
    std::memcpy(&second, at + i - 2, sizeof own);
    std::memcpy(&third, at + i - 3, sizeof own);
    // One more byte is due from 0xC0 on, two from 0xE0 and three from 0xF0, and those are the bytes from 0x80 to 0xBF.
    const Lanes due =
        (first & (first + first)) | ((second > 0x60 ? second : 0x60) - 0x60) | ((third > 0x70 ? third : 0x70) - 0x70);
    faults |= due ^ (own & ~(own + own));
    // A byte below 0xA0 is overlong after 0xE0, and any other makes a surrogate after 0xED.
    faults |= Lanes(first == (signed_lanes(own) < -0x60 ? Lanes{} + 0xE0 : Lanes{} + 0xED));
    own -= 0xC0;
    from_c0 = own < from_c0 ? own : from_c0;
  }
  faults |= Lanes(from_c0 < 2);
  for (std::size_t i = has_high_bit(Lanes(largest >= 0xF0)) ? 0 : size; i < size; i += sizeof own) {
    std::memcpy(&own, at + i, sizeof own);
    std::memcpy(&first, at + i - 1, sizeof own);
    // A byte below 0x90 is overlong after 0xF0, and any other goes past U+10FFFF after 0xF4.
    faults |= Lanes(first == (signed_lanes(own) < -0x70 ? Lanes{} + 0xF0 : Lanes{} + 0xF4));
  }
  return !has_high_bit(faults);
}

/// Where a stretch with a fault begins, or `npos`.
template <class Lanes>
[[gnu::always_inline]] inline std::size_t first_faulty_step(std::string_view text) {
  constexpr std::size_t width = sizeof(Lanes);
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const std::size_t size = text.size();
  std::size_t at = look_back;
  if (size < look_back + width || (byte(0) | byte(1) | byte(2)) >= 0x80) {
    // Nothing may be read outside the text, so its start is copied between zeros.
    std::array<char, look_back + (2 * width)> start{};
    text.copy(start.data() + look_back, 2 * width);
    if (!is_well_formed<Lanes>(start.data() + look_back, size < width ? width : 2 * width)) return 0;
    if (size < 2 * width) return std::string_view::npos;
    at = 2 * width;
  }
  while (at < size) {
    const std::size_t left = size - at;
    const std::size_t count = left < width ? width : (left < step ? left - (left % width) : step);
    if (!is_well_formed<Lanes>(text.data() + (left < width ? size - width : at), count)) return at;
    at += count;
  }
  const bool cut_off = byte(size - 1) >= 0xC0 || byte(size - 2) >= 0xE0 || byte(size - 3) >= 0xF0;
  return cut_off ? size : std::string_view::npos;
}

using lanes16 __attribute__((vector_size(16))) = unsigned char;

#if defined(__x86_64__)
using lanes32 __attribute__((vector_size(32))) = unsigned char;

[[gnu::target("avx2")]] inline std::size_t with_avx2(std::string_view text) { return first_faulty_step<lanes32>(text); }
#endif

inline std::size_t with_widest_lanes(std::string_view text) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) return with_avx2(text);
#endif
  return first_faulty_step<lanes16>(text);
}

inline bool is_ascii(std::string_view text) {
  std::uint64_t all = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    all |= word;
  }
  for (const char c : text) all |= static_cast<unsigned char>(c);
  return (all & high_bits) == 0;
}

/// An offset before which all is UTF-8, and at which a character begins. It is the size if the whole text is UTF-8.
[[gnu::noinline]] inline std::size_t well_formed_prefix(std::string_view text) {
  if (text.size() < step / 2 && is_ascii(text)) return text.size();
  const std::size_t at = with_widest_lanes(text);
  if (at == std::string_view::npos) return text.size();
  return at == 0 ? 0 : code_point_start(text, at - 1);
}

}  // namespace firn::detail::utf8_kernel
