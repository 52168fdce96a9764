#pragma once

#include <firn/simd/bytes.hpp>

#if defined(__x86_64__)
namespace firn::detail {

/// Steps on the four 64-bit lanes of an AVX2 register, each of which holds up to eight digits.
class number_lanes {
 protected:
  using words = unsigned long long __attribute__((vector_size(32)));
  using signed_words = long long __attribute__((vector_size(32)));
  using doubles = double __attribute__((vector_size(32)));
  using ints = int __attribute__((vector_size(32)));

  FIRN_KERNEL_STEP static words all(unsigned long long lane) { return words{lane, lane, lane, lane}; }
  FIRN_KERNEL_STEP static words each_byte(unsigned char byte) { return all(0x0101010101010101U * byte); }
  FIRN_KERNEL_STEP static words above(words a, words b) { return words(ints(a) > ints(b)); }
  /// The products of the lanes' lower halves.
  FIRN_KERNEL_STEP static words times(words a, words b) { return words(__builtin_ia32_pmuludq256(ints(a), ints(b))); }

  /// Not 0 in each byte that is over 9.
  FIRN_KERNEL_STEP static words above_nine(words bytes) {
#if __has_builtin(__builtin_elementwise_sub_sat)
    return words(__builtin_elementwise_sub_sat(byte_lanes(bytes), byte_lanes(each_byte(9))));
#else
    return words(__builtin_ia32_psubusb256(char_lanes(bytes), char_lanes(each_byte(9))));
#endif
  }

  /// Broadcasts and blends, as the gather instruction is slower on most processors.
  FIRN_KERNEL_STEP static words four(const void* a, const void* b, const void* c, const void* d) {
    using word = unsigned long long;
    const ints low = __builtin_ia32_pblendd256(ints(all(load<word>(a))), ints(all(load<word>(b))), 0x0C);
    const ints high = __builtin_ia32_pblendd256(ints(all(load<word>(c))), ints(all(load<word>(d))), 0xC0);
    return words(__builtin_ia32_pblendd256(low, high, 0xF0));
  }

  FIRN_KERNEL_STEP static words shifted_up(words lanes, words bits) {
    return words(__builtin_ia32_psllv4di(signed_words(lanes), signed_words(bits)));
  }
  /// A bit for each lane that is all ones.
  FIRN_KERNEL_STEP static unsigned lane_bits(words masks) {
    return static_cast<unsigned>(__builtin_ia32_movmskpd256(doubles(masks)));
  }

  /// The value of each lane's digits, the first in its lowest byte.
  FIRN_KERNEL_STEP static words number_in(words digits) {
    using shorts = short __attribute__((vector_size(32)));
    const shorts twos = __builtin_ia32_pmaddubsw256(char_lanes(digits), char_lanes(shorts{} + 0x010A));
    const auto fours = words(__builtin_ia32_pmaddwd256(twos, shorts(ints{} + 0x00010064)));
    return times(fours, all(10'000)) + (fours >> 32);
  }
  /// In each lane's lower half, for exponents up to 7.
  FIRN_KERNEL_STEP static words power_of(words exponents) {
    const ints powers{1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};
    return words(__builtin_ia32_permvarsi256(powers, ints(exponents)));
  }
  /// A number below 2^52 is the mantissa of 2^52 plus itself.
  FIRN_KERNEL_STEP static doubles as_doubles(words numbers) { return doubles(numbers | 0x4330000000000000U) - 0x1p52; }
};

}  // namespace firn::detail
#endif
