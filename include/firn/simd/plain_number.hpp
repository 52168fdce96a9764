#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <firn/simd/bytes.hpp>
#include <firn/simd/number_limits.hpp>

// One number at a time, from a mask of its digits. It serves numbers of up to 31 bytes with no `+`.
namespace firn::detail {

/// The shape of `-123.45e-6`. Its other members mean nothing unless `within_limits`.
struct plain_number {
  const char* digits;  ///< After the sign.
  unsigned negative;   ///< 0 or 1.
  unsigned whole;
  unsigned separators;  ///< Between groups.
  unsigned fraction;
  unsigned significant;  ///< From the first digit other than 0 to the last digit.
  unsigned exponent_digits;
  unsigned exponent_negative;  ///< 0 or 1.
  bool within_limits;
};

constexpr std::uint32_t lowest_bit(std::uint32_t bits) { return bits & (0 - bits); }
/// All ones if any bit is set.
constexpr std::uint32_t if_any(std::uint32_t bits) { return 0 - static_cast<std::uint32_t>(bits != 0); }

/// It is all arithmetic on masks: in real data each sign and exponent is a coin toss, which a branch would mispredict.
template <bool Exponent, bool Grouped = false>
FIRN_KERNEL_STEP inline plain_number plain_number_at(const char* text, unsigned size, const number_limits& limits) {
  const auto count = [](std::uint32_t bits) FIRN_KERNEL_STEP { return static_cast<unsigned>(std::popcount(bits)); };
  const bytes32 bytes(text);
  const std::uint32_t stop = 1U << (size & 31U);
  const std::uint32_t inside = stop - 1;
  const std::uint32_t minus = bytes.equal('-');
  const std::uint32_t negative = minus & limits.negative;
  const std::uint32_t first = negative + 1;
  const std::uint32_t end = Exponent ? lowest_bit(bytes.equal_letter('e') | stop) : stop;
  const std::uint32_t mark = lowest_bit(bytes.equal(limits.mark)) & (end - 1);
  const std::uint32_t split = lowest_bit(mark | end);
  const std::uint32_t groups = Grouped ? bytes.equal(limits.group) & inside : 0;
  const std::uint32_t digits = (end - 1) ^ mark ^ negative ^ groups;
  const std::uint32_t zeros = bytes.equal('0');
  const std::uint32_t exponent_marks = Exponent ? (end | ((minus | bytes.equal('+')) & (end << 1U))) & inside : 0;
  const std::uint32_t exponent_digits = Exponent ? inside & (0 - end) & ~exponent_marks : 0;
  const std::uint32_t others = digits & ~zeros;
  const unsigned whole = count(digits & (split - 1));
  const unsigned fraction = count(digits) - whole;
  const unsigned significant = count(digits & (others | (0 - others)));

  const std::uint32_t marked = if_any(mark);
  const std::uint32_t raised = if_any(exponent_marks);
  const std::uint32_t misshapen =
      (size >> 5U) | ((bytes.non_digits() & inside) ^ (negative | mark | exponent_marks | groups)) | (split & first) |
      (zeros & first & ~(split >> 1U)) | (exponent_marks & (stop >> 1U)) | (exponent_digits & (exponent_digits >> 2U)) |
      (zeros & first & (limits.marked_zero ? 0 : marked));
  // Separators stand at every fourth place before the mark, but not first.
  const std::uint32_t grouped = if_any(groups);
  const std::uint32_t fourths =
      (0x11111111U << (static_cast<unsigned>(std::countr_zero(split)) & 3U)) & (split - first);
  const std::uint32_t badly_grouped =
      ((groups ^ fourths) | (groups & first) | ((limits.grouped_whole - whole) >> 31U)) & grouped;
  // Each difference wraps around if its limit is passed. Without a mark, `1234E5` is a code and no number.
  const std::uint32_t as_whole = ((limits.whole - whole) & ~grouped) | ((3 - whole) & raised);
  const std::uint32_t as_marked = (limits.marked_whole - whole) | (limits.fraction - fraction) |
                                  (fraction - limits.least_fraction) |
                                  ((limits.significant - significant) & ~(limits.significant > 15 ? raised : 0));
  return {.digits = text + negative,
          .negative = negative,
          .whole = whole,
          .separators = count(groups),
          .fraction = fraction,
          .significant = significant,
          .exponent_digits = count(exponent_digits),
          .exponent_negative = count(exponent_marks & minus),
          .within_limits = (misshapen | badly_grouped | (((as_marked & marked) | (as_whole & ~marked)) >> 31U)) == 0};
}

inline constexpr std::array<std::uint64_t, 20> small_powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// The last `count` of eight digits, by adding neighbours in three rounds.
__attribute__((always_inline)) inline std::uint64_t last_digits(std::uint64_t word, unsigned count) {
  const unsigned unused = 4 * (8 - count);  // Half of the bits, as a shift by 64 is undefined.
  std::uint64_t lanes = word & (0x0F0F0F0F0F0F0F0FU << unused << unused);
  lanes = ((lanes * ((10U << 8U) + 1)) >> 8U) & 0x00FF00FF00FF00FFU;
  lanes = ((lanes * ((100U << 16U) + 1)) >> 16U) & 0x0000FFFF0000FFFFU;
  return (lanes * ((std::uint64_t{10'000} << 32U) + 1)) >> 32U;
}

/// The `count` digits before `end`, which are at most eight.
__attribute__((always_inline)) inline std::uint64_t eight_digits(const char* end, unsigned count) {
  return last_digits(load<std::uint64_t>(end - 8), count);
}

/// The value of up to 24 digits, modulo 2^64.
__attribute__((always_inline)) inline std::uint64_t digits_value(const char* begin, unsigned count) {
  const char* end = begin + count;
  const unsigned low = std::min(count, 8U);
  const unsigned middle = std::min(count - low, 8U);
  const std::uint64_t high =
      (eight_digits(end - 16, count - low - middle) * 100'000'000) + eight_digits(end - 8, middle);
  return (high * 100'000'000) + eight_digits(end, low);
}

/// All digits as one whole number. There must be at most 19 significant ones, and at most 24 after the mark.
/// `most_fraction` is the same for a whole column, so that the branch on it is predicted.
__attribute__((always_inline)) inline std::uint64_t mantissa_of(const plain_number& number, unsigned most_fraction) {
  const char* mark = number.digits + number.whole;
  const std::uint64_t whole =
      number.whole <= 8 ? eight_digits(mark, number.whole) : digits_value(number.digits, number.whole);
  return (whole * small_powers_of_ten[std::min(number.fraction, 19U)]) +
         (most_fraction <= 8 ? eight_digits(mark + 1 + number.fraction, number.fraction)
                             : digits_value(mark + 1, number.fraction));
}

/// The same for a number of at most 12 digits before its mark and 8 after, which may have groups.
__attribute__((always_inline)) inline std::uint64_t grouped_mantissa_of(const plain_number& number) {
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
