#pragma once

#include <string>
#include <string_view>

#include <firn/core/entry_point.hpp>
#include <firn/core/file_pattern.hpp>

#ifdef FIRN_DEFINES_PATTERNS
#include <firn/core/error.hpp>
#include <firn/core/regex.hpp>
#endif

// Lets a program set `options::pattern`.
namespace firn::detail {

FIRN_ENTRY_POINT path_matcher compile_pattern(const std::string& pattern);

template <class Text>
constexpr pattern_compiler compiler_for(pattern_text<Text> /*tag*/) {
  return compile_pattern;
}

#ifdef FIRN_DEFINES_PATTERNS

path_matcher compile_pattern(const std::string& pattern) {
  try {
    return [compiled = regex(pattern, {.over_bytes = true, .dot_takes_line_break = true})](std::string_view path) {
      return compiled.matches_all_of(path);
    };
  } catch (const error& refusal) {
    refuse_option("PATTERN", "PATTERN: " + refusal.details().cause, refusal.details().remedy);
  }
}

#endif

}  // namespace firn::detail
