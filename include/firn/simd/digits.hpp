#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <firn/simd/bytes.hpp>
#include <firn/simd/number_lanes.hpp>

// From digits that have been checked to their value.
namespace firn::detail {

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

#if defined(__x86_64__)

class digit_lanes : number_lanes {
 public:
  FIRN_KERNEL_STEP static std::uint64_t around_mark(const char* end, unsigned count, unsigned after_mark) {
    const words late = at(zeros_then_ones.data() + after_mark);
    const words closed_up = (at(end - 32) & late) | (at(end - 33) & ~late);
    const words eights = number_in(closed_up & at(zeros_then_ones.data() + count) & each_byte(15));
    return (((eights[1] * 100'000'000) + eights[2]) * 100'000'000) + eights[3];
  }

 private:
  static constexpr std::array<std::uint8_t, 64> zeros_then_ones = [] {
    std::array<std::uint8_t, 64> mask{};
    for (std::size_t i = 32; i < mask.size(); ++i) mask[i] = 0xFF;
    return mask;
  }();

  FIRN_KERNEL_STEP static words at(const void* bytes) {
    words result;
    std::memcpy(&result, bytes, sizeof result);
    return result;
  }
};

#else

/// The value of the `count` digits before `end`, which are at most 24, modulo 2^64.
__attribute__((always_inline)) inline std::uint64_t many_digits(const char* end, unsigned count) {
  const unsigned low = std::min(count, 8U);
  const unsigned middle = std::min(count - low, 8U);
  const std::uint64_t high =
      (eight_digits(end - 16, count - low - middle) * 100'000'000) + eight_digits(end - 8, middle);
  return (high * 100'000'000) + eight_digits(end, low);
}

#endif

/// The `count` digits before `end` as one number. A mark stands before the last `after_mark` of them, unless those are
/// all. There must be at most 24 digits, and 19 significant ones.
FIRN_KERNEL_STEP inline std::uint64_t digits_around_mark(const char* end, unsigned count, unsigned after_mark) {
#if defined(__x86_64__)
  return digit_lanes::around_mark(end, count, after_mark);
#else
  return (many_digits(end - after_mark - 1, count - after_mark) * small_powers_of_ten[std::min(after_mark, 19U)]) +
         many_digits(end, after_mark);
#endif
}

}  // namespace firn::detail
