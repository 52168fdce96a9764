#pragma once

#include <unistd.h>
#ifdef __APPLE__
#include <sys/random.h>
#endif

#include <cerrno>
#include <cstdint>
#include <ctime>

#include <firn/core/error.hpp>

namespace firn::detail {

inline std::int64_t process_id() { return ::getpid(); }

inline std::uint64_t random_number() {
  std::uint64_t number = 0;
  if (::getentropy(&number, sizeof number) != 0) throw_system("cannot get random numbers", "", errno);
  return number;
}

/// For less than a second.
inline void sleep_micros(std::uint64_t micros) { ::usleep(static_cast<useconds_t>(micros)); }

/// On a clock that nobody can set.
inline double steady_seconds() {
  std::timespec clock{};
  ::clock_gettime(CLOCK_MONOTONIC, &clock);
  return static_cast<double>(clock.tv_sec) + (static_cast<double>(clock.tv_nsec) / 1e9);
}

}  // namespace firn::detail
