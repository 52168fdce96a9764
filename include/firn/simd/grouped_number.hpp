#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <firn/simd/bytes.hpp>
#include <firn/simd/digits.hpp>
#include <firn/simd/number_limits.hpp>

// One number at a time that may have groups, as `-1,234.50` has, from a mask of its digits.
namespace firn::detail {

/// Its other members mean nothing unless `within_limits`.
struct grouped_number {
  const char* digits;  ///< After the sign.
  unsigned negative;   ///< 0 or 1.
  unsigned whole;
  unsigned separators;  ///< Between groups.
  unsigned fraction;
  bool within_limits;
};

constexpr std::uint32_t lowest_bit(std::uint32_t bits) { return bits & (0 - bits); }
/// All ones if any bit is set.
constexpr std::uint32_t if_any(std::uint32_t bits) { return 0 - static_cast<std::uint32_t>(bits != 0); }

/// It is all arithmetic on masks, as a branch on a value's sign or size would often be mispredicted.
FIRN_KERNEL_STEP inline grouped_number grouped_number_at(const char* text, unsigned size, const number_limits& limits) {
  const auto count = [](std::uint32_t bits) FIRN_KERNEL_STEP { return static_cast<unsigned>(std::popcount(bits)); };
  const bytes32 bytes(text);
  const std::uint32_t end = 1U << (size & 31U);
  const std::uint32_t inside = end - 1;
  const std::uint32_t negative = (*text == '-' ? 1U : 0U) & limits.negative;
  const std::uint32_t first = negative + 1;
  const std::uint32_t mark = lowest_bit(bytes.equal(limits.mark)) & inside;
  const std::uint32_t split = lowest_bit(mark | end);
  const std::uint32_t groups = bytes.equal(limits.group) & inside;
  const std::uint32_t digits = inside ^ mark ^ negative ^ groups;
  const unsigned whole = count(digits & (split - 1));
  const unsigned fraction = count(digits) - whole;
  const std::uint32_t marked = if_any(mark);
  const std::uint32_t grouped = if_any(groups);
  const std::uint32_t leading_zero = text[negative] == '0' ? first : 0;

  // Separators stand at every fourth place before the mark, but not first.
  const std::uint32_t fourths =
      (0x11111111U << (static_cast<unsigned>(std::countr_zero(split)) & 3U)) & (split - first);
  const std::uint32_t misshapen = (size >> 5U) | ((bytes.non_digits() & inside) ^ (negative | mark | groups)) |
                                  ((split | groups) & first) | ((groups ^ fourths) & grouped) |
                                  (leading_zero & ~(split >> 1U)) | (leading_zero & (limits.marked_zero ? 0 : marked));
  // Each difference wraps around if its limit is passed.
  const std::uint32_t as_marked = (limits.marked_whole - whole) | (limits.fraction - fraction) |
                                  (fraction - limits.least_fraction) | (limits.significant - whole - fraction);
  const std::uint32_t passed = (as_marked & marked) | ((limits.grouped_whole - whole) & grouped) |
                               ((limits.whole - whole) & ~(marked | grouped));
  return {text + negative, negative, whole, count(groups), fraction, (misshapen | (passed >> 31U)) == 0};
}

/// All digits as one whole number. There must be at most 12 before the mark, and 7 after it.
__attribute__((always_inline)) inline std::uint64_t digits_of(const grouped_number& number) {
  const char* mark = number.digits + number.whole + number.separators;
  const auto closed_up = [](std::uint64_t two_groups) {
    return (two_groups & 0xFFFFFF0000000000U) | ((two_groups & 0xFFFFFF00U) << 8U);
  };
  // With masks rather than a branch, as smaller and larger values alternate.
  const std::uint64_t grouped = 0 - static_cast<std::uint64_t>(number.separators != 0);
  const auto word_at = [&](const char* at) {
    const auto word = load<std::uint64_t>(at);
    return word ^ ((word ^ closed_up(word)) & grouped);
  };
  const unsigned low = std::min(number.whole, 8U - (2U & static_cast<unsigned>(grouped)));
  const std::uint64_t whole = (last_digits(word_at(mark - 16), number.whole - low) * small_powers_of_ten[low]) +
                              last_digits(word_at(mark - 8), low);
  return (whole * small_powers_of_ten[number.fraction]) + eight_digits(mark + 1 + number.fraction, number.fraction);
}

}  // namespace firn::detail
