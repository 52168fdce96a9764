#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/options.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/json/array_rows.hpp>
#include <firn/read/json/envelope.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/tokens.hpp>
#include <firn/text/cells.hpp>

// What the top of a file shows about its JSON.
namespace firn::detail {

/// How the records of a file stand in it. The first three members decide what is valid. The next ones help to find
/// a record, from the middle of the file or after a broken one.
struct json_style {
  static constexpr std::size_t max_pattern = 128;

  bool outer_array = false;
  char opener = '{';                    ///< `[` if the records are arrays.
  std::vector<std::string> names{};     ///< Of an array's elements.
  std::size_t first_byte = 0;           ///< Of the first record.
  std::size_t record_size = 0;          ///< Of the first record, or as much of it as was seen.
  std::optional<std::string> indent{};  ///< Set if each record starts a line.
  bool one_line_each = false;           ///< JSON Lines.
  std::string opening{};                ///< The first record up to the end of its first key, or nothing.
  bool has_header = false;
  bool header_is_guess = false;
  std::string envelope{};   ///< The path of the records that the file's only record seems to wrap.
  bool needs_more = false;  ///< Whether the head stops before it has shown the columns of arrays.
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
    const bool by_column = opts.record_column.empty();
    // Channels and SQL turn detection off, and there one stray array must not decide what all records are.
    const bool may_be_row = by_column && starts_with_scalar(begin_) && (!opts.strip_outer_array || opts.parse_header);
    found.outer_array =
        *begin_ == '[' && (!opts.record_path.empty() ||
                           opts.strip_outer_array.value_or((by_column && !may_be_row) || !has_second_value()));
    const char* first = found.outer_array ? skip_json_space(begin_ + 1) : begin_;
    found.needs_more =
        by_column && (first == end_ || ((may_be_row || *first == '[') && stops_soon(may_be_row ? begin_ : first)));
    if (by_column && *first == '[' && (found.outer_array || may_be_row)) first = take_columns(first, opts, found);
    if (by_column && *begin_ == '{' && !has_second_value()) {
      const char* end = scanner_.check(begin_, 0);
      found.envelope = path_of_records(begin_, end_, between(begin_, end != nullptr ? end : end_).size() / 2, scanner_);
    }
    found.first_byte = static_cast<std::size_t>(first - text_.data());
    if (const char* end = key_end(first); end != nullptr && between(first, end).size() <= json_style::max_pattern) {
      found.opening = between(first, end);
    }
    measure_records(first, found);
    return found;
  }

 private:
  static bool starts_with_scalar(const char* at) {
    return *at == '[' && std::string_view("{[]\0", 4).find(*skip_json_space(at + 1)) == std::string_view::npos;
  }

  /// Whether the head stops within the value at `at` or the one behind it.
  bool stops_soon(const char* at) {
    for (int value = 0; value < 2; ++value) {
      at = scanner_.check(at, 0);
      if (at == nullptr) return end_ - scanner_.fault().at < 16;
      at = skip_json_space(at);
      if (*at == ',') at = skip_json_space(at + 1);
    }
    return false;
  }

  /// Returns the first record that is a row.
  const char* take_columns(const char* first, const options& opts, json_style& found) {
    json_array_rows rows(first, scanner_, opts);
    found.opener = '[';
    found.names = std::move(rows.names);
    found.has_header = rows.after_header != nullptr;
    found.header_is_guess = rows.is_guess;
    return found.has_header ? rows.after_header : first;
  }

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
