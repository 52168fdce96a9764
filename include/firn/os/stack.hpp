#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <new>

#include <firn/os/platform.hpp>

namespace firn::detail {

/// The lowest address of this thread's stack, or 0 if the system does not tell.
inline std::uintptr_t stack_end() {
#if FIRN_LINUX_CALLS
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return 0;
  void* end = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &end, &size);
  ::pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(end);
#else
  return 0;
#endif
}

/// The bytes of stack that are left to the caller. 0 if that is not known, as on a fiber's stack.
inline std::size_t stack_left() {
  constexpr std::uintptr_t largest_stack = std::uintptr_t{1} << 30U;
  thread_local const std::uintptr_t end = stack_end();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return end != 0 && here > end && here - end <= largest_stack ? here - end : 0;
}

/// Runs `work` to its end on a new thread that has a stack of this size, and throws what it throws.
inline void run_with_stack(std::size_t size, const std::function<void()>& work) {
  struct task {
    const std::function<void()>* work;
    std::exception_ptr failure{};
  } own{&work};
  const auto start = [](void* given) -> void* {
    task& running = *static_cast<task*>(given);
    try {
      (*running.work)();
    } catch (...) {
      running.failure = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  ::pthread_attr_init(&attributes);
  const bool started =
      ::pthread_attr_setstacksize(&attributes, size) == 0 && ::pthread_create(&thread, &attributes, start, &own) == 0;
  ::pthread_attr_destroy(&attributes);
  if (!started) throw std::bad_alloc();
  ::pthread_join(thread, nullptr);
  if (own.failure) std::rethrow_exception(own.failure);
}

}  // namespace firn::detail
