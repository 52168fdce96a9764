#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <firn/simd/bytes.hpp>
#include <firn/simd/digits.hpp>
#include <firn/simd/number_limits.hpp>

namespace firn::detail {

/// Plain numbers of up to 30 bytes, such as `-123.45e-6`. Each cell is first boiled down to three masks and its first
/// and last bytes; those are then judged eight at a time. Nothing branches on a value: in real data each sign and
/// exponent is a coin toss.
class long_numbers {
 public:
  static constexpr std::size_t most = 32;

  /// `bounds` has, every `stride` items, the offset of the byte before a cell and of the cell's end. With `Converts`,
  /// a number must also have at most 19 significant digits, and 24 in all.
  template <bool Converts>
  FIRN_KERNEL_STEP std::size_t take(const char* text, const std::uint32_t* bounds, std::size_t stride,
                                    std::size_t count, const number_limits& limits) {
    for (std::size_t i = 0; i < count; ++i, bounds += stride) {
      const char* const cell = text + 1 + bounds[0];
      const bytes32 bytes(cell);
      non_digits_[i] = static_cast<int>(bytes.non_digits());
      marks_[i] = static_cast<int>(bytes.equal(limits.mark));
      zeros_[i] = static_cast<int>(bytes.equal('0'));
      first_[i] = *cell;
      last_[i] = load<int>(text + bounds[1] - 4);
      size_[i] = static_cast<int>(bounds[1] - bounds[0] - 1);
    }
    for (std::size_t i = count; i % 8 != 0; ++i) {
      non_digits_[i] = marks_[i] = zeros_[i] = first_[i] = last_[i] = size_[i] = 0;
    }
    for (std::size_t at = 0; at < count; at += 8) {
      if (const unsigned good = judge<Converts>(at, limits); good != 8) return at + good;
    }
    return count;
  }

  // Of a cell that was taken. An empty one is 0.
  [[nodiscard]] bool is_empty(std::size_t i) const { return size_[i] == 0; }
  [[nodiscard]] unsigned negative(std::size_t i) const { return static_cast<unsigned>(negative_[i]); }
  [[nodiscard]] unsigned significant(std::size_t i) const { return static_cast<unsigned>(significant_[i]); }
  /// The value is its digits times ten to this.
  [[nodiscard]] int exponent(std::size_t i) const { return exponent_[i]; }

  /// All its digits as one whole number.
  [[nodiscard]] FIRN_KERNEL_STEP std::uint64_t digits(std::size_t i, const char* cell) const {
    return digits_around_mark(cell + end_[i], static_cast<unsigned>(digits_[i]), static_cast<unsigned>(after_mark_[i]));
  }

 private:
  using lanes = int __attribute__((vector_size(32)));
  using unsigned_lanes = unsigned __attribute__((vector_size(32)));
  using list = std::array<int, most>;

  // By reference, as a processor with narrower registers has no way to pass such a value.
  FIRN_KERNEL_STEP static void get(lanes& to, const list& from, std::size_t at) {
    std::memcpy(&to, &from[at], sizeof to);
  }
  FIRN_KERNEL_STEP static void put(list& to, std::size_t at, const lanes& from) {
    std::memcpy(&to[at], &from, sizeof from);
  }

  /// The place of each lane's lowest bit, which is the exponent of that bit as a float.
  FIRN_KERNEL_STEP static void lowest_place(lanes& place, const lanes& bits) {
    using floats = float __attribute__((vector_size(32)));
    const auto lowest = lanes(unsigned_lanes(bits) & (0U - unsigned_lanes(bits)));
    place = (lanes(__builtin_convertvector(lowest, floats)) >> 23) - 127;
  }

  /// Returns how many of eight cells, from the first, are empty or within the limits. A comparison gives -1 for true.
  template <bool Converts>
  FIRN_KERNEL_STEP unsigned judge(std::size_t at, const number_limits& limits) {
    const auto limit = [](unsigned number) { return static_cast<int>(number); };
    lanes size, non_digits, marks, zeros, first, last;
    get(size, size_, at), get(non_digits, non_digits_, at), get(marks, marks_, at), get(zeros, zeros_, at);
    get(first, first_, at), get(last, last_, at);
    const lanes one = lanes{} + 1;
    const lanes too_long = (size > 30) | (size < 0);
    const lanes filled = size != 0;
    size &= ~too_long;
    const lanes negative = (first == '-') & filled & limit(limits.negative);

    // An exponent is `e5`, `e12`, `e-5` or `e-12`, so it lies in the last four bytes.
    const lanes second = (last >> 16) & 0xFF;
    const lanes third = (last >> 8) & 0xFF;
    const lanes allowed = lanes{} - (limits.exponent ? 1 : 0);
    const lanes of_two = ((second | 0x20) == 'e') & (size > 2) & allowed;
    const lanes of_three = ((third | 0x20) == 'e') & (size > 3) & ~of_two & allowed;
    const lanes of_four = (((last & 0xFF) | 0x20) == 'e') & (size > 4) & ~(of_two | of_three) & allowed;
    const lanes raised = of_two | of_three | of_four;
    const lanes sign = (second & of_three) | (third & of_four);
    const lanes is_signed = (sign == '-') | (sign == '+');
    const lanes end = size - ((of_two & 2) | (of_three & 3) | (of_four & 4));
    const lanes end_bit = one << end;

    const lanes inner_marks = marks & (end_bit - 1);
    const lanes marked = inner_marks != 0;
    lanes split, leading;
    lowest_place(split, inner_marks | end_bit);
    const lanes mark = (one << split) & marked;
    lowest_place(leading, (~(zeros | mark | negative) & (end_bit - 1)) | end_bit);
    const lanes whole = split - negative;
    const lanes fraction = (end - split - 1) & marked;
    const lanes significant = end - leading + (marked & (split > leading));
    const lanes leading_zero = (zeros & (negative + 1)) != 0;

    const lanes expected = negative | mark | (end_bit & raised) | ((end_bit + end_bit) & is_signed);
    const lanes misshapen = ((non_digits & ((one << size) - 1)) != expected) | (whole < 1) |
                            (leading_zero & (whole > 1)) | (of_four & ~is_signed);
    // Without a mark, `1234E5` is a code and no number.
    const lanes bad_whole = (whole > limit(limits.whole)) | (raised & (whole > 3));
    const lanes bad_marked =
        (whole > limit(limits.marked_whole)) | (fraction > limit(limits.fraction)) |
        (fraction < limit(limits.least_fraction)) | (leading_zero & (limits.marked_zero ? 0 : -1)) |
        ((significant > limit(limits.significant)) & ~(raised & (limits.significant > 15 ? -1 : 0)));
    lanes bad = misshapen | (bad_marked & marked) | (bad_whole & ~marked);

    if constexpr (Converts) {
      bad |= (significant > 19) | (whole + fraction > 24);
      const lanes power = (((second & 15) & (of_four | (of_three & ~is_signed))) * 10) + ((last >> 24) & 15 & raised);
      put(exponent_, at, ((power ^ (sign == '-')) - (sign == '-')) - fraction);
      put(negative_, at, negative), put(significant_, at, significant), put(end_, at, end);
      put(digits_, at, whole + fraction), put(after_mark_, at, fraction | (whole & ~marked));
    }
    bad = (bad & filled) | too_long;
    return first_set(bad);
  }

  FIRN_KERNEL_STEP static unsigned first_set(const lanes& masks) {
#if defined(__x86_64__)
    using floats = float __attribute__((vector_size(32)));
    return static_cast<unsigned>(
        __builtin_ctz(static_cast<unsigned>(__builtin_ia32_movmskps256(floats(masks))) | 0x100U));
#else
    unsigned first = 0;
    while (first < 8 && masks[first] == 0) ++first;
    return first;
#endif
  }

  list non_digits_, marks_, zeros_, first_, last_, size_;
  list negative_, significant_, exponent_, end_, digits_, after_mark_;
};

}  // namespace firn::detail
