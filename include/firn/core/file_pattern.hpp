#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

namespace firn {
namespace detail {

using path_matcher = std::function<bool(std::string_view)>;
using pattern_compiler = path_matcher (*)(const std::string&);

/// Lets a template find `compiler_for` of <firn/core/pattern.hpp>, wherever that is included.
template <class Text>
struct pattern_text {};

class path_pattern;

}  // namespace detail

/// The option `PATTERN`: a regular expression, made from its text. Only that constructor refers to the matcher, so a
/// program that sets no pattern does not contain RE2.
class file_pattern {
 public:
  file_pattern() = default;
  template <class Text>
    requires(std::is_convertible_v<const Text&, std::string_view>)
  file_pattern(const Text& text)  // NOLINT(google-explicit-constructor): it stands for a string.
      : text_(std::string_view(text)) {
    constexpr bool has_matcher = requires { compiler_for(detail::pattern_text<Text>{}); };
    static_assert(has_matcher, "firn: include <firn/firn.hpp> or <firn/core/pattern.hpp> to set a pattern");
    if constexpr (has_matcher) compile_ = compiler_for(detail::pattern_text<Text>{});
  }

  [[nodiscard]] bool empty() const { return text_.empty(); }
  operator const std::string&() const { return text_; }  // NOLINT(google-explicit-constructor)

  friend bool operator==(const file_pattern& a, const file_pattern& b) { return a.text_ == b.text_; }

 private:
  friend class detail::path_pattern;

  std::string text_;
  detail::pattern_compiler compile_ = nullptr;
};

/// Matches whole paths, which need not be UTF-8.
class detail::path_pattern {
 public:
  /// Throws if the pattern, which is not empty, is no regular expression.
  explicit path_pattern(const file_pattern& pattern) : matches_(pattern.compile_(pattern.text_)) {}

  [[nodiscard]] bool matches(std::string_view path) const { return matches_(path); }

 private:
  path_matcher matches_;
};

}  // namespace firn
