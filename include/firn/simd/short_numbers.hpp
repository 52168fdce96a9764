#pragma once

#include <cstddef>
#include <cstdint>

#include <firn/simd/plain_number.hpp>

// Four numbers of up to eight bytes at a time, one in each 64-bit lane of an AVX2 register. Most numbers in real files
// are that short. Other processors take them one by one.
#if defined(__x86_64__)
namespace firn::detail {

class short_numbers {
 public:
  /// `bounds` has, every `stride` items, the offset of the byte before a cell and of the cell's end.
  FIRN_KERNEL_STEP short_numbers(const char* text, const std::uint32_t* bounds, std::size_t stride, char mark) {
    const __m256i pairs = four(bounds, bounds + stride, bounds + (2 * stride), bounds + (3 * stride));
    const char* first = text + 1;
    const __m256i bytes =
        four(first + bounds[0], first + bounds[stride], first + bounds[2 * stride], first + bounds[3 * stride]);
    size_ = _mm256_srli_epi64(pairs, 32) - (pairs & all(0xFFFFFFFF)) - all(1);
    empty_ = _mm256_cmpeq_epi64(size_, all(0));
    negative_ = _mm256_cmpeq_epi64(bytes & all(0xFF), all('-'));
    const __m256i unsigned_digits = _mm256_srlv_epi64(bytes ^ _mm256_set1_epi8('0'), negative_ & all(8));
    leading_zero_ = _mm256_cmpeq_epi64(unsigned_digits & all(0xFF), all(0));
    // Shifting the cell to the top of its lane drops what follows it, and fills in zeros, which are harmless digits.
    const __m256i unused = all(8) - size_ - negative_;
    const __m256i lanes = _mm256_sllv_epi64(unsigned_digits, _mm256_slli_epi64(unused, 3));
    const __m256i marks = _mm256_cmpeq_epi8(lanes, _mm256_set1_epi8(static_cast<char>(mark ^ '0')));
    digits_ = _mm256_andnot_si256(marks, lanes);
    mark_ = marks & _mm256_set1_epi8(1);
    before_mark_ = mark_ - all(1);
    unmarked_ = _mm256_cmpeq_epi64(mark_, all(0));
    const __m256i position = _mm256_sad_epu8(before_mark_ & _mm256_set1_epi8(1), all(0));
    whole_ = position - unused;
    fraction_ = all(7) - position - unmarked_;
  }

  /// Whether each cell is empty or a number within the limits. Counts are small, so 32-bit comparisons do.
  [[nodiscard]] FIRN_KERNEL_STEP bool within(const number_limits& limits) const {
    const __m256i most_whole = _mm256_blendv_epi8(all(limits.marked_whole), all(limits.whole), unmarked_);
    const __m256i bad_mark = above(all(limits.least_fraction), fraction_) | above(fraction_, all(limits.fraction)) |
                             (leading_zero_ & all(limits.marked_zero ? 0 : 1));
    const __m256i bad = _mm256_subs_epu8(digits_, _mm256_set1_epi8(9)) | (mark_ & before_mark_) | above(size_, all(8)) |
                        above(all(1), whole_) | above(whole_, most_whole) | (leading_zero_ & above(whole_, all(1))) |
                        _mm256_andnot_si256(unmarked_, bad_mark);
    return _mm256_testc_si256(empty_, bad) != 0;
  }

  /// A bit for each empty cell.
  [[nodiscard]] FIRN_KERNEL_STEP unsigned empty() const {
    return static_cast<unsigned>(_mm256_movemask_pd(_mm256_castsi256_pd(empty_)));
  }

  /// Stores each number times 10^`scale`, which is at most 7 and no less than its decimals.
  FIRN_KERNEL_STEP void store(std::int64_t* out, unsigned scale) const {
    const __m256i head = _mm256_andnot_si256(unmarked_, digits_ & before_mark_);
    const __m256i closed_up = (digits_ ^ head) | _mm256_slli_epi64(head, 8);
    const __m256i fours =
        _mm256_madd_epi16(_mm256_maddubs_epi16(closed_up, _mm256_set1_epi16(0x010A)), _mm256_set1_epi32(0x00010064));
    const __m256i number = _mm256_mul_epu32(fours, all(10'000)) + _mm256_srli_epi64(fours, 32);
    const __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000);
    const __m256i scaled = _mm256_mul_epu32(number, _mm256_permutevar8x32_epi32(powers, all(scale) - fraction_));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_andnot_si256(empty_, (scaled ^ negative_) - negative_));
  }

 private:
  FIRN_KERNEL_STEP static __m256i all(long long lane) { return _mm256_set1_epi64x(lane); }
  FIRN_KERNEL_STEP static __m256i above(__m256i a, __m256i b) { return _mm256_cmpgt_epi32(a, b); }
  /// Broadcasts and blends, as the gather instruction is slower on most processors.
  FIRN_KERNEL_STEP static __m256i four(const void* a, const void* b, const void* c, const void* d) {
    const __m256i low = _mm256_blend_epi32(all(load<long long>(a)), all(load<long long>(b)), 0x0C);
    const __m256i high = _mm256_blend_epi32(all(load<long long>(c)), all(load<long long>(d)), 0xC0);
    return _mm256_blend_epi32(low, high, 0xF0);
  }

  __m256i size_;
  __m256i empty_;
  __m256i negative_;
  __m256i leading_zero_;
  __m256i digits_;
  __m256i mark_;
  __m256i before_mark_;
  __m256i unmarked_;
  __m256i whole_;
  __m256i fraction_;
};

}  // namespace firn::detail
#endif
