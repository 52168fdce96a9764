#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <firn/simd/plain_number.hpp>

// Four numbers of up to eight bytes at a time, one in each 64-bit lane of an AVX2 register. Most numbers in real files
// are that short. Other processors take them one by one.
#if defined(__x86_64__)
namespace firn::detail {

class short_numbers {
 public:
  /// `bounds` has, every `stride` items, the offset of the byte before a cell and of the cell's end.
  FIRN_KERNEL_STEP short_numbers(const char* text, const std::uint32_t* bounds, std::size_t stride,
                                 const number_limits& limits) {
    const words pairs = four(bounds, bounds + stride, bounds + (2 * stride), bounds + (3 * stride));
    const char* first = text + 1;
    const words bytes =
        four(first + bounds[0], first + bounds[stride], first + bounds[2 * stride], first + bounds[3 * stride]);
    size_ = (pairs >> 32) - (pairs & 0xFFFFFFFFU) - 1;
    empty_ = words(size_ == 0);
    negative_ = words((bytes & 0xFF) == all(limits.negative != 0 ? '-' : 0x100));
    const words unsigned_digits = (bytes ^ each_byte('0')) >> (negative_ & 8);
    leading_zero_ = words((unsigned_digits & 0xFF) == 0);

    // Shifting the cell to the top of its lane drops what follows it, and fills in zeros, which are harmless digits.
    const words unused = 8 - size_ - negative_;
    const auto lanes = words(__builtin_ia32_psllv4di(signed_words(unsigned_digits), signed_words(unused << 3)));
    const auto marks = words(char_lanes(lanes) == static_cast<char>(limits.mark ^ '0'));
    digits_ = ~marks & lanes;
    mark_ = marks & each_byte(1);
    before_mark_ = mark_ - 1;
    unmarked_ = words(mark_ == 0);
    const auto position = words(__builtin_ia32_psadbw256(char_lanes(before_mark_ & each_byte(1)), char_lanes{}));
    whole_ = position - unused;
    fraction_ = 7 - position - unmarked_;
  }

  /// Whether each cell is empty or a number within the limits. Counts are small, so 32-bit comparisons do.
  [[nodiscard]] FIRN_KERNEL_STEP bool within(const number_limits& limits) const {
    const words most_whole = all(limits.marked_whole) ^ (unmarked_ & all(limits.marked_whole ^ limits.whole));
    const words bad_mark = above(all(limits.least_fraction), fraction_) | above(fraction_, all(limits.fraction)) |
                           (leading_zero_ & all(limits.marked_zero ? 0 : 1));
    const words bad = above_nine(digits_) | (mark_ & before_mark_) | above(size_, all(8)) | above(all(1), whole_) |
                      above(whole_, most_whole) | (leading_zero_ & above(whole_, all(1))) | (~unmarked_ & bad_mark);
    return __builtin_ia32_ptestc256(signed_words(empty_), signed_words(bad)) != 0;
  }

  /// A bit for each empty cell.
  [[nodiscard]] FIRN_KERNEL_STEP unsigned empty() const {
    using doubles = double __attribute__((vector_size(32)));
    return static_cast<unsigned>(__builtin_ia32_movmskpd256(doubles(empty_)));
  }

  /// Stores each number times 10^`scale`, which is at most 7 and no less than its decimals.
  FIRN_KERNEL_STEP void store(std::int64_t* out, unsigned scale) const {
    using shorts = short __attribute__((vector_size(32)));
    const words head = ~unmarked_ & digits_ & before_mark_;
    const words closed_up = (digits_ ^ head) | (head << 8);
    const shorts twos = __builtin_ia32_pmaddubsw256(char_lanes(closed_up), char_lanes(shorts{} + 0x010A));
    const auto fours = words(__builtin_ia32_pmaddwd256(twos, shorts(ints{} + 0x00010064)));
    const words number = times(fours, all(10'000)) + (fours >> 32);
    const ints powers{1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};
    const words scaled = times(number, words(__builtin_ia32_permvarsi256(powers, ints(all(scale) - fraction_))));
    const words values = ~empty_ & ((scaled ^ negative_) - negative_);
    std::memcpy(out, &values, sizeof values);
  }

 private:
  using words = unsigned long long __attribute__((vector_size(32)));
  using signed_words = long long __attribute__((vector_size(32)));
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

  words size_;
  words empty_;
  words negative_;
  words leading_zero_;
  words digits_;
  words mark_;
  words before_mark_;
  words unmarked_;
  words whole_;
  words fraction_;
};

}  // namespace firn::detail
#endif
