#pragma once

#include <ctime>

#include <firn/core/value.hpp>

namespace firn::detail {

/// In UTC, to the microsecond.
inline timestamp now() {
  std::timespec clock{};
  static_cast<void>(std::timespec_get(&clock, TIME_UTC));
  return {(clock.tv_sec * micros_per_second) + (clock.tv_nsec / 1000)};
}

}  // namespace firn::detail
