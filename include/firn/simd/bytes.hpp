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

// The compiler's vector types and builtins stand in for <immintrin.h>, which takes a second to parse.
using char_lanes = char __attribute__((vector_size(32)));
using byte_lanes = unsigned char __attribute__((vector_size(32)));

class bytes32 {
 public:
  FIRN_KERNEL_STEP explicit bytes32(const char* at) { std::memcpy(&v_, at, sizeof v_); }

  [[nodiscard]] FIRN_KERNEL_STEP std::uint32_t equal(char c) const { return mask(char_lanes(v_ == c)); }
  /// The sum moves the digits to the ten highest signed values.
  [[nodiscard]] FIRN_KERNEL_STEP std::uint32_t non_digits() const {
    using signed_lanes = signed char __attribute__((vector_size(32)));
    return mask(char_lanes(signed_lanes(byte_lanes(v_) + 70) < 118));
  }
  [[nodiscard]] FIRN_KERNEL_STEP std::uint32_t non_ascii() const { return mask(v_); }

 private:
  FIRN_KERNEL_STEP static std::uint32_t mask(char_lanes v) {
    return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb256(v));
  }

  char_lanes v_;
};

/// Bit i is the parity of bits 0 to i: set from an opening quote up to its closing one.
FIRN_KERNEL_STEP inline std::uint64_t prefix_parity(std::uint64_t bits) {
  using words = long long __attribute__((vector_size(16)));
  const words product = __builtin_ia32_pclmulqdq128(words{static_cast<long long>(bits), 0}, words{-1, -1}, 0);
  return static_cast<std::uint64_t>(product[0]);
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
