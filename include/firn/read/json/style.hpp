#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/options.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/tokens.hpp>
#include <firn/text/cells.hpp>

// What the top of a file shows about its JSON.
namespace firn::detail {

/// How the records of a file stand in it. Only `outer_array` decides what is valid. The rest helps to find the next
/// record, from the middle of the file or after a broken one.
struct json_style {
  static constexpr std::size_t max_pattern = 128;

  bool outer_array = false;
  std::size_t first_byte = 0;           ///< Of the first record.
  std::size_t record_size = 0;          ///< Of the first record, or as much of it as was seen.
  std::optional<std::string> indent{};  ///< Set if each record starts a line.
  bool one_line_each = false;           ///< JSON Lines.
  std::string opening{};                ///< The first record up to the end of its first key, or nothing.
};

/// The first bytes of a file, looked at with no option in the way.
class json_head {
 public:
  json_head(std::string_view head, bool skip_mark)
      : text_(std::string(head).append(cell_padding, '\0')),
        end_(text_.data() + head.size()),
        begin_(skip_json_space(text_.data() + (skip_mark && head.starts_with(utf8_byte_order_mark) ? 3 : 0))) {}
  json_head(const json_head&) = delete;
  json_head& operator=(const json_head&) = delete;

  /// False for a CSV file that merely begins with a bracket.
  [[nodiscard]] bool looks_like_json() {
    if (*begin_ != '{' && *begin_ != '[') return false;
    const char* next = scanner_.check(begin_, 0);
    if (next == nullptr) {
      const bool too_long = end_ - begin_ > 4096 && end_ - scanner_.fault().at < 16;
      return too_long || key_end(*begin_ == '[' ? skip_json_space(begin_ + 1) : begin_) != nullptr;
    }
    next = skip_json_space(next);
    if (*begin_ == '{' && *next == ',') next = skip_json_space(next + 1);
    if (next == end_ || *next == '{' || *next == '[') return true;
    return key_end(begin_) != nullptr && indent_of(next).has_value();  // JSON Lines whose second line is broken.
  }

  [[nodiscard]] json_style style(const options& opts) {
    json_style found;
    found.outer_array = *begin_ == '[' && (opts.strip_outer_array ? *opts.strip_outer_array
                                                                  : opts.record_column.empty() || !has_second_value());
    const char* first = found.outer_array ? skip_json_space(begin_ + 1) : begin_;
    found.first_byte = static_cast<std::size_t>(first - text_.data());
    if (const char* end = key_end(first); end != nullptr && between(first, end).size() <= json_style::max_pattern) {
      found.opening = between(first, end);
    }
    measure_records(first, found);
    return found;
  }

 private:
  bool has_second_value() {
    const char* end = scanner_.check(begin_, 0);
    return end != nullptr && skip_json_space(end) != end_;
  }

  /// The end of the first key, if an object with a member begins at `at`.
  const char* key_end(const char* at) {
    json_scalar name;
    const char* end = *at == '{' ? scanner_.key(skip_json_space(at + 1), name) : nullptr;
    return end != nullptr && scanner_.colon(end) != nullptr ? end : nullptr;
  }

  /// The blanks before `at`, if nothing else stands before it on its line.
  [[nodiscard]] std::optional<std::string> indent_of(const char* at) const {
    const std::string_view before = between(text_.data(), at);
    const std::size_t last = before.find_last_not_of(" \t");
    if (last == std::string_view::npos || before[last] != '\n' || before.size() - last > json_style::max_pattern)
      return {};
    return std::string(before.substr(last + 1));
  }

  void measure_records(const char* first, json_style& found) {
    const char* end = scanner_.check(first, 0);
    const char* second = end != nullptr ? skip_json_space(end) : end_;
    if (*second == ',') second = skip_json_space(second + 1);
    if (second != end_ && *second != ']') {
      found.indent = indent_of(second);
    } else {
      found.indent = found.outer_array ? indent_of(first) : "";
    }
    // Whether a broken record was pretty-printed shows in the line after its first.
    const std::string_view record = between(first, end != nullptr ? end : end_);
    found.record_size = end != nullptr ? record.size() : between(first, scanner_.fault().at).size();
    const std::size_t feed = record.find('\n');
    const bool one_line = feed == std::string_view::npos || (end == nullptr && !is_json_space(first[feed + 1]));
    found.one_line_each = !found.outer_array && found.indent && one_line;
  }

  std::string text_;
  const char* end_;
  const char* begin_;
  json_scanner scanner_{{.max_nesting = ~std::uint64_t{0},
                         .allow_duplicate = true,
                         .enable_octal = true,
                         .replace_invalid_characters = true}};
};

}  // namespace firn::detail
