#pragma once

// Where Linux has a better call than POSIX, firn uses it. Defining FIRN_PLAIN_POSIX, for a whole program, takes the
// path of other systems on Linux too.
#if defined(__linux__) && !defined(FIRN_PLAIN_POSIX)
#define FIRN_LINUX_CALLS 1
#else
#define FIRN_LINUX_CALLS 0
#endif
