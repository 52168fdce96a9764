#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/core/calendar.hpp>
#include <firn/text/moment.hpp>
#include <firn/text/moment_format.hpp>
#include <firn/text/number.hpp>

// The spellings that Snowflake reads with no format. SQL's casts and its declared columns take these and no others.
namespace firn::detail {

/// With a point, and with no groups of digits.
constexpr std::optional<written_number> split_plain_number(std::string_view text) {
  const auto number = split_number(text, '.');
  return number && number->group == group_none ? number : std::nullopt;
}

constexpr bool is_snowflake_layout(date_layout layout) {
  return layout == date_layout::iso || layout == date_layout::day_dash_name || layout == date_layout::slashes ||
         layout == date_layout::given;
}

/// Those that `split_moment` lacks: an hour with no minutes, and the forms that start with a weekday.
constexpr std::optional<written_moment> split_rare_moment(std::string_view text) {
  if (text.empty() || is_digit(text.front())) {
    const auto moment = format_reader(text, "YYYY-MM-DD HH24").moment();
    return moment ? moment : format_reader(text, "YYYY-MM-DD\"T\"HH24").moment();
  }
  if (const auto logged = format_reader(text, "DY MON DD HH24:MI:SS TZHTZM YYYY").moment()) return logged;
  constexpr std::string_view weekdays = "Mon, Tue, Wed, Thu, Fri, Sat, Sun, ";
  for (std::size_t at = 0; at < weekdays.size(); at += 5) {
    text_cursor in(text);
    auto moment = in.take(weekdays.substr(at, 5)) ? split_moment(in.rest()) : std::nullopt;
    if (moment && moment->layout == date_layout::day_space_name) return moment;
  }
  return std::nullopt;
}

/// A whole number as a count since 1970. Its unit is the largest of seconds, milliseconds, microseconds and nanoseconds
/// in which it is less than a thousand years.
constexpr std::optional<timestamp> read_epoch_by_size(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.empty() || text.size() > 21 || count_digits(text) != text.size()) return std::nullopt;
  int128 count = 0;
  for (const char c : text) count = (count * 10) + (c - '0');
  int128 unit = nanos_per_second;
  for (int128 limit = 31'536'000'000; unit > 1 && count >= limit; limit *= 1000) unit /= 1000;
  const int128 nanos = count * unit * (negative ? -1 : 1);
  const auto rest = static_cast<std::uint16_t>(((nanos % 1000) + 1000) % 1000);
  const timestamp moment{static_cast<std::int64_t>((nanos - rest) / 1000), rest};
  const bool in_range = moment >= to_timestamp(to_date({1, 1, 1})) && moment < to_timestamp(to_date({10'000, 1, 1}));
  return in_range ? std::optional(moment) : std::nullopt;
}

/// Whether digits are a date too, as `20240331` and `20240331093000` are.
constexpr bool spells_compact_date(std::string_view digits) {
  return (digits.size() == 8 && format_reader(digits, "YYYYMMDD").moment()) ||
         (digits.size() == 14 && format_reader(digits, "YYYYMMDDHH24MISS").moment());
}

}  // namespace firn::detail
