#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <firn/simd/dispatch.hpp>

// The few vector operations that the byte kernels need, once for each instruction set. Bit i of a mask is byte i.
namespace firn::detail {

template <class T>
__attribute__((always_inline)) inline T load(const void* bytes) {
  T result;
  std::memcpy(&result, bytes, sizeof result);
  return result;
}

#if defined(__x86_64__)

class bytes32 {
 public:
  FIRN_KERNEL_STEP explicit bytes32(const char* at) : v_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at))) {}
  [[nodiscard]] FIRN_KERNEL_STEP std::uint32_t equal(char c) const {
    return mask(_mm256_cmpeq_epi8(v_, _mm256_set1_epi8(c)));
  }
  /// `small` is a small letter, and its capital counts too.
  [[nodiscard]] FIRN_KERNEL_STEP std::uint32_t equal_letter(char small) const {
    return mask(_mm256_cmpeq_epi8(_mm256_or_si256(v_, _mm256_set1_epi8(0x20)), _mm256_set1_epi8(small)));
  }
  [[nodiscard]] FIRN_KERNEL_STEP std::uint32_t non_digits() const {
    return mask(_mm256_adds_epu8(_mm256_xor_si256(v_, _mm256_set1_epi8('0')), _mm256_set1_epi8(0x76)));
  }
  [[nodiscard]] FIRN_KERNEL_STEP std::uint32_t non_ascii() const { return mask(v_); }

 private:
  FIRN_KERNEL_STEP static std::uint32_t mask(__m256i v) { return static_cast<std::uint32_t>(_mm256_movemask_epi8(v)); }
  __m256i v_;
};

/// Bit i is the parity of bits 0 to i: set from an opening quote up to its closing one.
FIRN_KERNEL_STEP inline std::uint64_t prefix_parity(std::uint64_t bits) {
  const __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<long long>(bits)), _mm_set1_epi8(-1), 0);
  return static_cast<std::uint64_t>(_mm_cvtsi128_si64(product));
}

#else

#if defined(__aarch64__)
class bytes32 {
 public:
  explicit bytes32(const char* at) : v_(vld1q_u8_x2(reinterpret_cast<const std::uint8_t*>(at))) {}
  [[nodiscard]] std::uint32_t equal(char c) const {
    const uint8x16_t wanted = vdupq_n_u8(static_cast<std::uint8_t>(c));
    return mask(vceqq_u8(v_.val[0], wanted), vceqq_u8(v_.val[1], wanted));
  }
  [[nodiscard]] std::uint32_t equal_letter(char small) const {
    return equal(small) | equal(static_cast<char>(small ^ 0x20));
  }
  [[nodiscard]] std::uint32_t non_digits() const { return mask(above(v_.val[0], '0', 9), above(v_.val[1], '0', 9)); }
  [[nodiscard]] std::uint32_t non_ascii() const { return mask(above(v_.val[0], 0, 127), above(v_.val[1], 0, 127)); }

 private:
  static uint8x16_t above(uint8x16_t v, std::uint8_t base, std::uint8_t limit) {
    return vcgtq_u8(vsubq_u8(v, vdupq_n_u8(base)), vdupq_n_u8(limit));
  }
  /// NEON has no byte mask, so each byte keeps its own bit and neighbours are added up.
  static std::uint32_t mask(uint8x16_t low, uint8x16_t high) {
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    uint8x16_t sums = vpaddq_u8(vandq_u8(low, bits), vandq_u8(high, bits));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
  }
  uint8x16x2_t v_;
};
#else
/// Lets the kernels compile on other processors, where they are never chosen.
class bytes32 {
 public:
  explicit bytes32(const char* at) : at_(at) {}
  [[nodiscard]] std::uint32_t equal(char c) const {
    return mask([c](char byte) { return byte == c; });
  }
  [[nodiscard]] std::uint32_t equal_letter(char small) const {
    return equal(small) | equal(static_cast<char>(small ^ 0x20));
  }
  [[nodiscard]] std::uint32_t non_digits() const {
    return mask([](char byte) { return byte < '0' || byte > '9'; });
  }
  [[nodiscard]] std::uint32_t non_ascii() const {
    return mask([](char byte) { return (byte & 0x80) != 0; });
  }

 private:
  template <class Test>
  [[nodiscard]] std::uint32_t mask(const Test& test) const {
    std::uint32_t bits = 0;
    for (unsigned i = 0; i < 32; ++i) bits |= (test(at_[i]) ? 1U : 0U) << i;
    return bits;
  }
  const char* at_;
};
#endif

inline std::uint64_t prefix_parity(std::uint64_t bits) {
  for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

#endif

class bytes64 {
 public:
  FIRN_KERNEL_STEP explicit bytes64(const char* at) : low_(at), high_(at + 32) {}
  [[nodiscard]] FIRN_KERNEL_STEP std::uint64_t equal(char c) const { return join(low_.equal(c), high_.equal(c)); }
  [[nodiscard]] FIRN_KERNEL_STEP std::uint64_t non_ascii() const { return join(low_.non_ascii(), high_.non_ascii()); }

 private:
  static constexpr std::uint64_t join(std::uint64_t low, std::uint64_t high) { return low | (high << 32U); }
  bytes32 low_;
  bytes32 high_;
};

/// The lowest `count` bits, for counts up to 63.
constexpr std::uint64_t low_bits(std::size_t count) { return (std::uint64_t{1} << count) - 1; }

}  // namespace firn::detail
