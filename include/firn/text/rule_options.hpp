#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/text/moment_format.hpp>

namespace firn {

/// What the options say of how one column's values are written.
struct rule_options {
  std::string_view date_format{};
  std::string_view time_format{};
  std::string_view timestamp_format{};
  firn::spelling decimal_mark = spelling::none;
  firn::spelling date_order = spelling::none;
  std::span<const std::string> true_values{};
  std::span<const std::string> false_values{};
  firn::binary_format binary_format = firn::binary_format::hex;
  int century_start = 0;             ///< `TWO_DIGIT_CENTURY_START`, or 0 if it is not given.
  char delimiter = ',';              ///< Between the file's fields: `,`, `;`, or a tab for any other.
  bool json = false;                 ///< Dates count in ISO form only, and every number is a quantity.
  bool trailing_zeros_count = true;  ///< False where a column cannot widen, so that `1.50` fits one decimal.
  bool in_utc = false;               ///< For a declared type: a time in UTC and one with no zone stand for each other.
  bool epochs = false;               ///< For a declared type: 10, 13, 16 or 19 digits count from 1970.
  bool amounts = false;              ///< For a declared type: `$5`, `(5)` and `5-` are numbers.
  bool snowflake = false;            ///< For a type declared in SQL: dates are spelled as Snowflake reads them.
  bool groups = true;                ///< For a declared type: `1,000` is a number.
};

namespace detail {

template <class Markers>
constexpr bool is_marker(std::string_view text, const Markers& markers) {
  text = trimmed(text);
  return std::any_of(markers.begin(), markers.end(),
                     [&](const auto& marker) { return equals_ignoring_case(text, marker); });
}

/// The order of day and month in a format that has both as numbers, before the year.
constexpr spelling order_of_format(std::string_view format) {
  text_cursor in(format);
  if (in.take("DD") && (in.take(in.peek()) && in.take("MM")) && !in.take("MM")) return spelling::day_first;
  in = text_cursor(format);
  return in.take("MM") && in.take(in.peek()) && in.take("DD") ? spelling::month_first : spelling::none;
}

/// A date or timestamp under the options. A text with the shape of a given format is read in no other way.
constexpr std::optional<written_moment> read_moment(std::string_view text, const rule_options& opts) {
  for (const std::string_view format : {opts.timestamp_format, opts.date_format}) {
    if (format.empty()) continue;
    if (const format_reader given(text, format, opts.century_start); given.matches()) return given.moment();
  }
  auto moment = split_moment(text, opts.json && !opts.snowflake);
  if (!moment || moment->day_first == moment->month_first) return moment;
  if (opts.date_order == spelling::day_first) moment->month_first.reset();
  if (opts.date_order == spelling::month_first) moment->day_first.reset();
  const bool open = moment->day_first && moment->month_first && opts.date_order == spelling::undecided;
  return open || (!moment->day_first && !moment->month_first) ? std::nullopt : moment;
}

constexpr std::optional<time_of_day> read_time(std::string_view text, const rule_options& opts) {
  if (!opts.time_format.empty()) {
    if (const format_reader given(text, opts.time_format); given.matches()) return given.time();
  }
  return parse_time(text, opts.json && !opts.snowflake);
}

constexpr std::optional<bool> read_boolean(std::string_view text, const rule_options& opts) {
  for (const std::string& word : opts.true_values) {
    if (equals_ignoring_case(text, word)) return true;
  }
  for (const std::string& word : opts.false_values) {
    if (equals_ignoring_case(text, word)) return false;
  }
  if (equals_ignoring_case(text, "true")) return true;
  return equals_ignoring_case(text, "false") ? std::optional(false) : std::nullopt;
}

/// The further words that a cast to BOOLEAN takes.
constexpr std::optional<bool> read_boolean_word(std::string_view text) {
  for (const std::string_view word : {"t", "yes", "y", "on"}) {
    if (equals_ignoring_case(text, word)) return true;
  }
  for (const std::string_view word : {"f", "no", "n", "off"}) {
    if (equals_ignoring_case(text, word)) return false;
  }
  return std::nullopt;
}

}  // namespace detail
}  // namespace firn
