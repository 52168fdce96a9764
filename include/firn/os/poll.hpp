#pragma once

#include <poll.h>

namespace firn::detail {

/// Whether a read would return at once, with bytes, the end or an error. A signal cuts the wait short.
inline bool has_input_within(int descriptor, int millis) {
  pollfd wanted{descriptor, POLLIN, 0};
  return ::poll(&wanted, 1, millis) > 0;
}

}  // namespace firn::detail
