#pragma once

/// An attribute for functions that run once for a call, a file or a column: compile them for size rather than speed.
/// `gnu::cold` is only for rare branches, as it also slows whatever follows a call, the caller's own loops included.
#if !defined(__OPTIMIZE__)
#define FIRN_SMALL
#elif defined(__clang__)
#define FIRN_SMALL clang::minsize
#else
#define FIRN_SMALL gnu::optimize("Os")
#endif
