#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <firn/simd/bytes.hpp>

// One number at a time, from a mask of its digits. It serves numbers of up to 31 bytes with no groups and no `+`.
namespace firn::detail {

/// The shape of `-123.45e-6`. Its other members mean nothing unless `valid`.
struct plain_number {
  const char* digits;  ///< After the sign.
  unsigned whole;
  unsigned fraction;
  unsigned significant;    ///< From the first digit other than 0 to the last digit.
  unsigned exponent_size;  ///< With its `e`; 0 if there is none.
  bool negative;
  bool valid;  ///< At least one digit on each side of a mark, no leading zero, an exponent of at most two digits.
};

FIRN_KERNEL_STEP inline plain_number plain_number_at(const char* text, unsigned size, char mark) {
  const bool negative = *text == '-';
  const char* digits = text + (negative ? 1 : 0);
  const unsigned length = (size - (negative ? 1 : 0)) & 31U;
  const bytes32 bytes(digits);
  const std::uint32_t stops = bytes.non_digits() | (~std::uint32_t{0} << length);
  const auto whole = static_cast<unsigned>(std::countr_zero(stops));
  const unsigned marked = static_cast<unsigned>(digits[whole] == mark) & static_cast<unsigned>(whole < length);
  const auto end = static_cast<unsigned>(std::countr_zero(stops ^ (marked << whole)));
  const unsigned fraction = end - whole - marked;
  const auto first = static_cast<unsigned>(std::countr_zero(~(stops | bytes.equal('0')) | (1U << end)));

  const unsigned exponent_size = length - end;
  const unsigned exponent_signed =
      static_cast<unsigned>(digits[end + 1] == '-') | static_cast<unsigned>(digits[end + 1] == '+');
  const unsigned exponent_digits = exponent_size - 1 - exponent_signed;
  const auto after_exponent =
      static_cast<unsigned>(std::countr_zero(std::uint64_t{stops} >> (end + 1 + exponent_signed)));
  // Bitwise on purpose: in real data each of these is a coin toss, which a branch would mispredict.
  const unsigned exponent_valid = static_cast<unsigned>((digits[end] | 0x20) == 'e') &
                                  static_cast<unsigned>(exponent_digits - 1 < 2) &
                                  static_cast<unsigned>(after_exponent == exponent_digits);
  const unsigned valid = static_cast<unsigned>(size < 32) & static_cast<unsigned>(whole != 0) &
                         static_cast<unsigned>(fraction >= marked) &
                         (static_cast<unsigned>(*digits != '0') | static_cast<unsigned>(whole == 1)) &
                         (static_cast<unsigned>(exponent_size == 0) | exponent_valid);
  return {.digits = digits,
          .whole = whole,
          .fraction = fraction,
          .significant = end - first - (marked & static_cast<unsigned>(first < whole)),
          .exponent_size = exponent_size,
          .negative = negative,
          .valid = valid != 0};
}

inline constexpr std::array<std::uint64_t, 20> small_powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// The last `count` of the eight digits before `end`, by adding neighbours in three rounds.
__attribute__((always_inline)) inline std::uint64_t eight_digits(const char* end, unsigned count) {
  const unsigned unused = 4 * (8 - count);  // Half of the bits, as a shift by 64 is undefined.
  std::uint64_t lanes = load<std::uint64_t>(end - 8) & (0x0F0F0F0F0F0F0F0FU << unused << unused);
  lanes = ((lanes * ((10U << 8U) + 1)) >> 8U) & 0x00FF00FF00FF00FFU;
  lanes = ((lanes * ((100U << 16U) + 1)) >> 16U) & 0x0000FFFF0000FFFFU;
  return (lanes * ((std::uint64_t{10'000} << 32U) + 1)) >> 32U;
}

/// The value of up to 24 digits, modulo 2^64.
__attribute__((always_inline)) inline std::uint64_t digits_value(const char* begin, unsigned count) {
  const char* end = begin + count;
  if (count <= 8) return eight_digits(end, count);
  const unsigned middle = count < 16 ? count - 8 : 8;
  const std::uint64_t high = (eight_digits(end - 16, count - 8 - middle) * 100'000'000) + eight_digits(end - 8, middle);
  return (high * 100'000'000) + eight_digits(end, 8);
}

/// All digits as one whole number. There must be at most 19 significant ones, and at most 24 after the mark.
__attribute__((always_inline)) inline std::uint64_t mantissa_of(const plain_number& number) {
  const std::uint64_t shift = small_powers_of_ten[number.fraction < 19 ? number.fraction : 19];
  return (digits_value(number.digits, number.whole) * shift) +
         digits_value(number.digits + number.whole + 1, number.fraction);
}

/// The plain numbers that a column has seen the like of, so that they need no closer look.
struct number_limits {
  char mark = '.';
  unsigned whole = 0;         ///< Digits of a number with no mark.
  unsigned marked_whole = 0;  ///< Digits before a mark.
  unsigned least_fraction = 1;
  unsigned fraction = 0;
  bool marked_zero = true;   ///< Whether `0.5` is among them.
  unsigned significant = 0;  ///< Digits of a number with a mark and no exponent.
  bool exponent = false;

  [[nodiscard]] __attribute__((always_inline)) bool hold(const plain_number& n) const {
    const auto is = [](bool condition) { return static_cast<unsigned>(condition); };
    const unsigned has_exponent = is(n.exponent_size != 0);
    // `1234E5` is a code, not a number.
    const unsigned as_whole = is(n.fraction == 0) & is(n.whole <= whole) & (is(n.whole < 4) | (has_exponent ^ 1U));
    const unsigned as_marked = is(n.fraction >= least_fraction) & is(n.fraction <= fraction) &
                               is(n.whole <= marked_whole) & (is(marked_zero) | is(*n.digits != '0')) &
                               (is(n.significant <= significant) | (has_exponent & is(significant > 15)));
    return (is(n.valid) & (as_whole | as_marked) & (is(exponent) | (has_exponent ^ 1U))) != 0;
  }
};

}  // namespace firn::detail
