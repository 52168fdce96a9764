#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// Passes over well-formed UTF-8 with vector code, so that utf8proc has to look only at the place of a fault.
namespace firn::detail::utf8_kernel {

inline constexpr std::size_t step = 128;
inline constexpr std::size_t look_back = 3;

template <class Lanes>
[[gnu::always_inline]] inline bool has_high_bit(const Lanes& lanes) {
  std::array<std::uint64_t, sizeof(Lanes) / 8> words{};
  std::memcpy(words.data(), &lanes, sizeof lanes);
  std::uint64_t all = 0;
  for (const std::uint64_t word : words) all |= word;
  return (all & 0x8080'8080'8080'8080U) != 0;
}

/// Whether each of `step` bytes may follow the three before it. The ranges are those of Unicode's table 3-7.
template <class Lanes>
[[gnu::always_inline]] inline bool is_well_formed(const char* at) {
  Lanes own{};
  Lanes any{};
  std::memcpy(&any, at - look_back, sizeof any);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < step; i += sizeof own) {
    std::memcpy(&own, at + i, sizeof own);
    any |= own;
  }
  if (!has_high_bit(any)) return true;
  Lanes faults{};
  for (std::size_t i = 0; i < step; i += sizeof own) {
    Lanes first{};
    Lanes second{};
    Lanes third{};
    std::memcpy(&own, at + i, sizeof own);
    std::memcpy(&first, at + i - 1, sizeof own);
    std::memcpy(&second, at + i - 2, sizeof own);
    std::memcpy(&third, at + i - 3, sizeof own);
    // Lanes are signed and only their high bit counts, so `x & (x > k)` tests a byte from 0x80 on for being above k.
    // A byte's lane is its value less 0x100: one more byte is due after 0xC0, two after 0xE0, three after 0xF0.
    const Lanes due = (first & (first > -0x41)) | (second & (second > -0x21)) | (third & (third > -0x11));
    faults |= due ^ (own < -0x40);
    faults |= (own & (own > -0x0C)) | ((own & -2) == -0x40);  // 0xF5 and above, 0xC0 and 0xC1.
    // After 0xE0 and 0xF0 a low byte is overlong. After 0xED and 0xF4 a high one is a surrogate or past U+10FFFF.
    const Lanes below_a0 = own < -0x60;
    const Lanes below_90 = own < -0x70;
    faults |= ((first == -0x20) & below_a0) | ((first == -0x13) & ~below_a0);
    faults |= ((first == -0x10) & below_90) | ((first == -0x0C) & ~below_90);
  }
  return !has_high_bit(faults);
}

template <class Lanes>
[[gnu::always_inline]] inline std::size_t first_faulty_step(std::string_view text) {
  std::array<char, look_back + step> edge{};  // For both ends of the text. Its zeros show a character that is cut off.
  for (std::size_t at = 0; at <= text.size(); at += step) {
    const char* bytes = text.data() + at;
    if (at == 0 || text.size() - at < step) [[unlikely]] {
      const std::size_t before = at == 0 ? 0 : look_back;
      edge = {};
      text.copy(edge.data() + look_back - before, before + step, at - before);
      bytes = edge.data() + look_back;
    }
    if (!is_well_formed<Lanes>(bytes)) return at;
  }
  return std::string_view::npos;
}

using narrow_lanes __attribute__((vector_size(16))) = signed char;

#if defined(__x86_64__)
using wide_lanes __attribute__((vector_size(32))) = signed char;

[[gnu::target("avx2")]] inline std::size_t first_faulty_wide_step(std::string_view text) {
  return first_faulty_step<wide_lanes>(text);
}
#endif

/// An offset before which all is UTF-8, and at which a character begins. It is the size if the whole text is UTF-8.
[[gnu::noinline]] inline std::size_t well_formed_prefix(std::string_view text) {
  if (text.size() < step / 4) {
    unsigned all = 0;
    for (const char c : text) all |= static_cast<unsigned char>(c);
    if (all < 0x80) return text.size();
  }
#if defined(__x86_64__)
  std::size_t at =
      __builtin_cpu_supports("avx2") ? first_faulty_wide_step(text) : first_faulty_step<narrow_lanes>(text);
#else
  std::size_t at = first_faulty_step<narrow_lanes>(text);
#endif
  if (at == std::string_view::npos) return text.size();
  while (at != 0 && (static_cast<unsigned char>(text[--at]) & 0xC0U) == 0x80U) {
  }
  return at;
}

}  // namespace firn::detail::utf8_kernel
