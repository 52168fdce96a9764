#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <firn/simd/number_lanes.hpp>
#include <firn/simd/number_limits.hpp>

// Four numbers of up to eight bytes at a time, one in each 64-bit lane of an AVX2 register. Most numbers in real files
// are that short. Other processors take them one by one.
#if defined(__x86_64__)
namespace firn::detail {

class short_numbers : number_lanes {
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
    const auto lanes = shifted_up(unsigned_digits, unused << 3);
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
  [[nodiscard]] FIRN_KERNEL_STEP unsigned empty() const { return lane_bits(empty_); }

  /// Stores each number times 10^`scale`, which is at most 7 and no less than its decimals.
  FIRN_KERNEL_STEP void store(std::int64_t* out, unsigned scale) const {
    const words values = ~empty_ & ((times(magnitude(), power_of(all(scale) - fraction_)) ^ negative_) - negative_);
    std::memcpy(out, &values, sizeof values);
  }

  /// Both sides of the division are exact, so it gives the nearest double.
  FIRN_KERNEL_STEP void store(double* out) const {
    const auto sizes = words(as_doubles(magnitude()) / as_doubles(power_of(fraction_) & 0xFFFFFFFFU));
    const words values = ~empty_ & (sizes | (negative_ << 63));
    std::memcpy(out, &values, sizeof values);
  }

 private:
  /// All digits as one whole number.
  [[nodiscard]] FIRN_KERNEL_STEP words magnitude() const {
    const words head = ~unmarked_ & digits_ & before_mark_;
    return number_in((digits_ ^ head) | (head << 8));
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
