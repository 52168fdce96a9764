// The matcher of PATTERN. It is a unit of its own, so that only a program that sets a pattern links RE2.

#define FIRN_COMPILING_PATTERNS

#include <firn/core/pattern.hpp>
