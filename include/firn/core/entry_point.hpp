#pragma once

// Most of firn is no template, and is reached through a few functions, its entry points. They are inline, unless
// FIRN_COMPILED is defined: then only a source file in firn/compiled sees their bodies and the headers behind them.
// With FIRN_INLINE_QUERIES as well, those of frames, SQL and Iceberg stay inline, and compiled/queries.cpp is not
// needed.

#ifdef FIRN_COMPILED
#define FIRN_ENTRY_POINT
#else
#define FIRN_ENTRY_POINT inline
#endif

#if !defined(FIRN_COMPILED) || defined(FIRN_COMPILING_ENGINE)
#define FIRN_DEFINES_ENGINE
#endif

#if !defined(FIRN_COMPILED) || defined(FIRN_COMPILING_PATTERNS)
#define FIRN_DEFINES_PATTERNS
#endif

#if defined(FIRN_COMPILING_QUERIES)
#define FIRN_QUERY_ENTRY_POINT FIRN_ENTRY_POINT
#define FIRN_DEFINES_QUERIES
#elif defined(FIRN_COMPILED) && !defined(FIRN_INLINE_QUERIES)
#define FIRN_QUERY_ENTRY_POINT
#else
#define FIRN_QUERY_ENTRY_POINT inline
#define FIRN_DEFINES_QUERIES
#endif
