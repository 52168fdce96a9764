#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <firn/simd/number_lanes.hpp>

#if defined(__x86_64__)
namespace firn::detail {

/// Four cells of up to 16 digits and nothing else, as keys and counts are. Each is read as its first and last 8 bytes.
class whole_numbers : number_lanes {
 public:
  /// `bounds` is as for `short_numbers`.
  FIRN_KERNEL_STEP whole_numbers(const char* text, const std::uint32_t* bounds, std::size_t stride) {
    const std::uint32_t* const second = bounds + stride;
    const std::uint32_t* const third = second + stride;
    const std::uint32_t* const fourth = third + stride;
    const words pairs = four(bounds, second, third, fourth);
    const char* const first = text + 1;
    const char* const last = text - 8;
    const words head = four(first + *bounds, first + *second, first + *third, first + *fourth) ^ each_byte('0');
    const words tail = four(last + bounds[1], last + second[1], last + third[1], last + fourth[1]) ^ each_byte('0');
    size_ = (pairs >> 32) - (pairs & 0xFFFFFFFFU) - 1;
    leading_zero_ = words((head & 0xFF) == 0);
    // A shift by 64 or more, or by a negative count, leaves nothing.
    high_ = shifted_up(head, (16 - size_) << 3);
    low_ = tail & (shifted_up(all(~0ULL), (8 - size_) << 3) | words(signed_words(size_) > 8));
  }

  /// Whether each cell is empty, or has at most so many digits and no leading zero.
  [[nodiscard]] FIRN_KERNEL_STEP bool within(unsigned digits) const {
    const words bad = above_nine(high_) | above_nine(low_) | above(size_, all(digits < 16 ? digits : 16)) |
                      (leading_zero_ & above(size_, all(1)));
    return __builtin_ia32_ptestz256(signed_words(bad), signed_words(bad)) != 0;
  }

  [[nodiscard]] FIRN_KERNEL_STEP unsigned empty() const { return lane_bits(words(size_ == 0)); }

  FIRN_KERNEL_STEP void store(std::int64_t* out) const {
    const words values = times(number_in(high_), all(100'000'000)) + number_in(low_);
    std::memcpy(out, &values, sizeof values);
  }

 private:
  words size_;
  words leading_zero_;
  words high_;
  words low_;
};

}  // namespace firn::detail
#endif
