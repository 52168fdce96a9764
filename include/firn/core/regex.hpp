#pragma once

#include <fmt/format.h>

// RE2's header turns a warning off, which would otherwise stay off in the user's own code.
#pragma GCC diagnostic push
#include <re2/re2.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>

// Snowflake's patterns, matched by RE2 in time that is linear in the text.
namespace firn::detail {

struct regex_style {
  bool over_bytes = false;  ///< Rather than UTF-8's code points.
  bool ignores_case = false;
  bool anchors_at_lines = false;
  bool dot_takes_line_break = false;
};

class regex {
 public:
  /// The whole match and the first nine groups, as parts of the text. A group that took no part has null data.
  using match = std::array<std::string_view, 10>;

  regex(std::string_view pattern, regex_style style) {
    RE2::Options how;
    how.set_log_errors(false);
    how.set_longest_match(true);
    how.set_encoding(style.over_bytes ? RE2::Options::EncodingLatin1 : RE2::Options::EncodingUTF8);
    how.set_case_sensitive(!style.ignores_case);
    how.set_dot_nl(style.dot_takes_line_break);
    compiled_ = std::make_shared<const RE2>((style.anchors_at_lines ? "(?m)" : "") + std::string(pattern), how);
    if (!compiled_->ok()) refuse(pattern, shortened(compiled_->error()));
    if (has_lazy_repeat(pattern)) refuse(pattern, "it has lazy repeats");
  }

  [[nodiscard]] std::size_t groups() const { return static_cast<std::size_t>(compiled_->NumberOfCapturingGroups()); }

  /// The longest of the matches that start first, at or after `from`. Groups are found only if they are wanted.
  [[nodiscard]] std::optional<match> search(const std::string& text, std::size_t from, bool wants_groups) const {
    std::array<re2::StringPiece, std::tuple_size_v<match>> parts;
    const std::size_t count = wants_groups ? std::min(parts.size(), groups() + 1) : 1;
    if (!compiled_->Match(text, from, text.size(), RE2::UNANCHORED, parts.data(), static_cast<int>(count))) {
      return std::nullopt;
    }
    match found;
    for (std::size_t i = 0; i < count; ++i) found[i] = {parts[i].data(), parts[i].size()};
    return found;
  }

  [[nodiscard]] bool matches_all_of(std::string_view text) const {
    return compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_BOTH, nullptr, 0);
  }

 private:
  [[noreturn]] static void refuse(std::string_view pattern, std::string_view reason) {
    throw_usage(
        fmt::format("the pattern '{}' is not a regular expression that firn takes: {}", shortened(pattern), reason),
        "write a POSIX extended one, like '.*[.]csv'");
  }

  /// The longest match wins, so RE2 would take `a*?` for `a*` without a word.
  static bool has_lazy_repeat(std::string_view pattern) {
    bool after_repeat = false;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const char next = pattern[at];
      if (next == '?' && after_repeat) return true;
      after_repeat =
          next == '*' || next == '+' || next == '?' ||
          (next == '}' && at != 0 && std::string_view("0123456789,").find(pattern[at - 1]) != std::string_view::npos);
      if (next == '\\') ++at;
      if (next == '[') at = end_of_set(pattern, at);
    }
    return false;
  }

  static std::size_t end_of_set(std::string_view pattern, std::size_t start) {
    const std::size_t first = start + (pattern.substr(start).starts_with("[^") ? 2 : 1);
    std::size_t at = first;
    for (; at < pattern.size() && (pattern[at] != ']' || at == first); ++at) {
      const std::size_t class_end =
          pattern.substr(at).starts_with("[:") ? pattern.find(":]", at) : std::string_view::npos;
      at = class_end != std::string_view::npos ? class_end + 1 : at + (pattern[at] == '\\' ? 1 : 0);
    }
    return at;
  }

  std::shared_ptr<const RE2> compiled_;
};

}  // namespace firn::detail
