#pragma once

#include <cstdio>
#include <cstdlib>

namespace firn::testing {

/// For fuzz targets, which have no test framework: stops the program unless the law holds.
inline void require(bool holds, const char* law) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", law);
  std::abort();
}

}  // namespace firn::testing
