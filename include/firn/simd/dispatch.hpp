#pragma once

#include <cstdint>

#if defined(__x86_64__)
/// Compiles one function for AVX2 whatever the build's flags, so that users need no `-march`.
#define FIRN_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,pclmul")))
/// The same for AVX-512. Such a function runs only where `has_avx512()`.
#define FIRN_AVX512 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,pclmul,avx512f,avx512bw,avx512vl,avx512vbmi2")))
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace firn::detail {

/// Whether this processor runs the kernels: AVX2 on x86-64, NEON on 64-bit Arm. Otherwise scalar code does all.
inline bool has_simd() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
#elif defined(__aarch64__)
  return true;
#else
  return false;
#endif
}

/// The processors that have these parts of AVX-512 also run it with no drop in their clock.
inline bool has_avx512() {
#if defined(__x86_64__)
  return has_simd() && __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512vl");
#else
  return false;
#endif
}

}  // namespace firn::detail

/// Marks a function that may use AVX2 or NEON. firn calls kernels only where the processor has them.
#if defined(__x86_64__)
#define FIRN_KERNEL FIRN_AVX2
#else
#define FIRN_KERNEL
#endif
#define FIRN_KERNEL_STEP FIRN_KERNEL __attribute__((always_inline))
