#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/read/json/style.hpp>
#include <firn/read/json/tokens.hpp>

// Finds where records begin in text that cannot simply be parsed: the middle of a file, or a broken record.
namespace firn::detail {

/// Follows strings and brackets, byte by byte, and puts up with anything.
class bracket_tracker {
 public:
  [[nodiscard]] bool in_string() const { return in_string_; }
  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] bool in_object() const { return open_.ends_with('{'); }
  /// The last byte outside strings that is not a space.
  [[nodiscard]] char last() const { return last_; }

  void take(char c) {
    if (in_string_) {
      in_string_ = c != '\n' && (c != '"' || escaped_);
      escaped_ = in_string_ && c == '\\' && !escaped_;
      return;
    }
    in_string_ = c == '"';
    if (c == '{' || c == '[') open_ += c;
    if ((c == '}' || c == ']') && !open_.empty()) open_.pop_back();
    if (!is_json_space(c)) last_ = c;
  }

 private:
  std::string open_;
  bool in_string_ = false;
  bool escaped_ = false;
  char last_ = '\0';
};

/// The brackets of a text that begin no good record, in order: those that the file never closes, and those that have
/// over `max_nesting` levels still open where the text stops.
[[gnu::cold]] inline std::vector<const char*> unclosed_brackets(std::string_view text, bool at_end,
                                                                std::uint64_t max_nesting) {
  std::vector<const char*> open;
  bracket_tracker tracker;
  for (const char& c : text) {
    tracker.take(c);
    open.resize(tracker.depth(), &c);
  }
  if (!at_end) open.resize(open.size() - std::min<std::uint64_t>(open.size(), max_nesting));
  return open;
}

/// Where a record begins in a line, if the file's records begin lines as this one begins.
inline std::optional<std::size_t> record_in_line(std::string_view line, const json_style& style) {
  if (!style.indent || line.empty()) return std::nullopt;
  const std::size_t indent = style.indent->size();
  if (line.starts_with(*style.indent) && line.substr(indent).starts_with(style.opener)) return indent;
  const bool continues = is_json_space(line.front()) || line.front() == '}' || line.front() == ']';
  return style.one_line_each && !continues ? std::optional<std::size_t>(0) : std::nullopt;
}

/// Whether a record begins at the start of `rest`, which `before` has led up to within a broken record.
inline bool record_resumes(std::string_view rest, const bracket_tracker& before, const json_style& style) {
  if (rest.front() != style.opener) return false;
  if (before.depth() == 0 && !before.in_string() && before.last() == closer_of(style.opener)) return true;
  const bool could_be_nested =
      !before.in_string() && (before.last() == ':' || (before.depth() != 0 && !before.in_object()));
  return !could_be_nested && !style.opening.empty() && rest.starts_with(style.opening);
}

/// The bytes of the broken record at the start of `text`, up to where parsing goes on, or nothing if more text is
/// needed to tell.
inline std::optional<std::size_t> broken_record_size(std::string_view text, const json_style& style, bool at_end) {
  constexpr std::size_t look_ahead = json_style::max_pattern + 2;
  const std::size_t limit = at_end ? text.size() : text.size() - std::min(text.size(), look_ahead);
  bracket_tracker tracker;
  for (std::size_t at = 0; at < limit; tracker.take(text[at++])) {
    if (text[at] == '\n') {
      if (const auto start = record_in_line(text.substr(at + 1), style)) return at + 1 + *start;
    } else if (style.outer_array && tracker.depth() == 0 && !tracker.in_string() && text[at] == ',') {
      return at + 1;
    } else if (style.outer_array && tracker.depth() == 0 && !tracker.in_string() && text[at] == ']') {
      if (at != 0) return at;
    } else if (at != 0 && record_resumes(text.substr(at), tracker, style)) {
      return at;
    }
  }
  return at_end ? std::optional(text.size()) : std::nullopt;
}

inline std::size_t guess_by_line(std::string_view bytes, const json_style& style) {
  for (std::size_t feed = bytes.find('\n'); feed != std::string_view::npos; feed = bytes.find('\n', feed + 1)) {
    if (const auto start = record_in_line(bytes.substr(feed + 1), style)) return feed + 1 + *start;
  }
  return std::string_view::npos;
}

/// Whether a record that follows another could begin at `at`. `},{"` and `],[` are rare inside strings.
inline bool follows_record(std::string_view bytes, std::size_t at, const json_style& style) {
  constexpr std::string_view spaces = " \t\r\n";
  if (bytes[at] != style.opener || at == 0) return false;
  std::size_t before = bytes.find_last_not_of(spaces, at - 1);
  if (before == std::string_view::npos || before == 0 || (style.outer_array && bytes[before] != ',')) return false;
  if (bytes[before] == ',') before = bytes.find_last_not_of(spaces, before - 1);
  const std::size_t after = bytes.find_first_not_of(spaces, at + 1);
  return before != std::string_view::npos && bytes[before] == closer_of(style.opener) &&
         after != std::string_view::npos && (style.opener == '[' || bytes[after] == '"');
}

/// Arrays inside records hold objects too, so this takes the first at the outermost level that the bytes reach.
/// It gives no guess from fewer bytes than a few records take, as they might all lie in one.
inline std::size_t guess_by_depth(std::string_view bytes, const json_style& style) {
  std::size_t at = bytes.find(style.opener);
  while (at != std::string_view::npos && !follows_record(bytes, at, style)) at = bytes.find(style.opener, at + 1);
  const std::size_t reach = std::max<std::size_t>(1024, 4 * style.record_size);
  if (at == std::string_view::npos || bytes.size() - at < reach) return std::string_view::npos;
  std::size_t best = at;
  bracket_tracker tracker;
  bool left_level = false;
  for (const std::size_t end = at + reach; at < end; tracker.take(bytes[at++])) {
    if (tracker.depth() != 0 || tracker.in_string()) continue;
    left_level = left_level || bytes[at] == ']' || bytes[at] == '}';
    if (left_level && follows_record(bytes, at, style)) {
      best = at;
      left_level = false;
    }
  }
  return best;
}

/// For `record_parser::guess_record_start`.
inline std::size_t guess_json_record_start(std::string_view bytes, const json_style& style) {
  return style.indent ? guess_by_line(bytes, style) : guess_by_depth(bytes, style);
}

}  // namespace firn::detail
