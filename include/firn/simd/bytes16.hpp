#pragma once

#include <cstdint>
#include <cstring>

#include <firn/simd/dispatch.hpp>

// Sixteen bytes at a time, in the compiler's own vector types.
namespace firn::detail {

using bytes16 = std::uint8_t __attribute__((vector_size(16)));
using shorts8 = std::uint16_t __attribute__((vector_size(16)));
using words2 = std::uint64_t __attribute__((vector_size(16)));

[[gnu::always_inline]] inline bytes16 load16(const void* at) {
  bytes16 result;
  std::memcpy(&result, at, sizeof result);
  return result;
}

/// Byte i of the result is the byte of `from` that `indexes[i]` names, or 0 if that index is 128.
FIRN_KERNEL_STEP inline bytes16 pick(bytes16 from, bytes16 indexes) {
#if defined(__x86_64__)
  using chars = char __attribute__((vector_size(16)));
  return bytes16(__builtin_ia32_pshufb128(chars(from), chars(indexes)));
#elif defined(__aarch64__)
  return bytes16(vqtbl1q_u8(uint8x16_t(from), uint8x16_t(indexes)));
#else
  bytes16 result{};
  for (int i = 0; i < 16; ++i) result[i] = indexes[i] < 16 ? from[indexes[i]] : 0;
  return result;
#endif
}

FIRN_KERNEL_STEP inline bool is_zero(bytes16 v) {
#if defined(__x86_64__)
  using signed_words = long long __attribute__((vector_size(16)));
  return __builtin_ia32_ptestz128(signed_words(v), signed_words(v)) != 0;
#else
  return (words2(v)[0] | words2(v)[1]) == 0;
#endif
}

/// Not 0 in each byte that is above its limit.
FIRN_KERNEL_STEP inline bytes16 excess(bytes16 bytes, bytes16 limits) {
#if __has_builtin(__builtin_elementwise_sub_sat)
  return __builtin_elementwise_sub_sat(bytes, limits);
#elif defined(__x86_64__)
  using chars = char __attribute__((vector_size(16)));
  return bytes16(__builtin_ia32_psubusb128(chars(bytes), chars(limits)));
#else
  return bytes16(bytes > limits);
#endif
}

using ints4 = std::uint32_t __attribute__((vector_size(16)));

/// The sum of each two neighbours, after each was multiplied by its weight. All are below 2^15.
FIRN_KERNEL_STEP inline ints4 weighted_pairs(shorts8 numbers, shorts8 weights) {
#if defined(__x86_64__)
  using shorts = short __attribute__((vector_size(16)));
  return ints4(__builtin_ia32_pmaddwd128(shorts(numbers), shorts(weights)));
#else
  return ((ints4(numbers) & 0xFFFFU) * (ints4(weights) & 0xFFFFU)) +
         ((ints4(numbers) >> 16U) * (ints4(weights) >> 16U));
#endif
}

/// Each two digits, which are 0 to 9, as one number.
FIRN_KERNEL_STEP inline shorts8 digit_pairs(bytes16 digits) { return (shorts8(digits) * 0x0A01) >> 8; }

}  // namespace firn::detail
