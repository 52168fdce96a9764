#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/calendar.hpp>
#include <firn/core/value.hpp>

// How dates, times and timestamps are written when no format is given.
namespace firn::detail {

enum class date_layout : std::uint8_t {
  iso,             ///< 2024-03-31
  year_slashes,    ///< 2024/03/31
  year_dots,       ///< 2024.03.31
  dots,            ///< 31.03.2024
  slashes,         ///< 31/03/2024 or 3/31/2024
  dashes,          ///< 31-03-2024 or 03-31-2024
  day_dash_name,   ///< 31-Mar-2024
  day_space_name,  ///< 31 March 2024
  name_day,        ///< Mar 31, 2024
  given,           ///< As `DATE_FORMAT` or `TIMESTAMP_FORMAT` says.
};

/// A date, with or without a time and a zone.
struct written_moment {
  date_layout layout = date_layout::iso;
  /// The two readings. They are equal unless the layout leaves the order open; one of them may not be a real day.
  std::optional<date> day_first{};
  std::optional<date> month_first{};
  std::optional<time_of_day> time{};
  std::optional<int> offset_minutes{};
  bool doubtful_century = false;  ///< A year of two digits that the default hundred years put decades ahead.
};

inline constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                              "May",       "June",     "July",     "August",
                                                              "September", "October",  "November", "December"};

/// Takes the pieces of a date or time off the front of a text. What fails takes nothing.
class text_cursor {
 public:
  constexpr explicit text_cursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] constexpr bool done() const { return rest_.empty(); }
  [[nodiscard]] constexpr std::string_view rest() const { return rest_; }
  [[nodiscard]] constexpr char peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  constexpr bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// In any letter case.
  constexpr bool take(std::string_view word) {
    if (!equals_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  /// Up to `most` digits, or -1 if there are fewer than `least`.
  constexpr int number(std::size_t least, std::size_t most) {
    int result = 0;
    std::size_t count = 0;
    for (; count < most && count < rest_.size() && is_digit(rest_[count]); ++count) {
      result = (result * 10) + (rest_[count] - '0');
    }
    if (count < least) return -1;
    rest_.remove_prefix(count);
    return result;
  }

  /// An English month, in full or short, as 1 to 12, or -1.
  constexpr int month_name() {
    if (!is_letter(peek())) return -1;
    for (std::size_t i = 0; i < month_names.size(); ++i) {
      if (take(month_names[i]) || (i == 8 && take("Sept")) || take(month_names[i].substr(0, 3))) {
        return static_cast<int>(i) + 1;
      }
    }
    return -1;
  }

  /// One to nine digits of a second, as nanoseconds, or -1.
  constexpr int fraction() {
    const std::size_t before = rest_.size();
    const int digits = number(1, 9);
    return digits < 0 ? -1 : digits * static_cast<int>(power_of_ten(9 - static_cast<int>(before - rest_.size())));
  }

  /// `Z`, `UTC`, `+02`, `+0200` or `+02:00`, as minutes.
  constexpr std::optional<int> zone() {
    if (take("Z") || take("UTC")) return 0;
    const bool west = peek() == '-';
    text_cursor in = *this;
    if (!in.take('+') && !in.take('-')) return std::nullopt;
    const int hours = in.number(2, 2);
    const int minutes = in.take(':') || is_digit(in.peek()) ? in.number(2, 2) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
    *this = in;
    return ((hours * 60) + minutes) * (west ? -1 : 1);
  }

 private:
  std::string_view rest_;
};

constexpr std::optional<date> checked_date(int year, int month, int day) {
  const civil_day civil{year, month, day};
  return is_valid(civil) ? std::optional(to_date(civil)) : std::nullopt;
}

/// `afternoon` is set on a twelve-hour clock.
constexpr std::optional<time_of_day> checked_time(int hour, int minute, int second, int nanos,
                                                  std::optional<bool> afternoon = std::nullopt) {
  if (afternoon) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = (hour % 12) + (*afternoon ? 12 : 0);
  }
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59 || nanos < 0) return std::nullopt;
  return time_of_day{(((((hour * 60) + minute) * 60) + second) * nanos_per_second) + nanos};
}

/// `24:00:00`, the midnight that ends a day. No TIME holds it, but a timestamp does: on the next day.
inline constexpr time_of_day end_of_day{seconds_per_day * nanos_per_second};

/// May give `end_of_day`.
constexpr std::optional<time_of_day> take_time(text_cursor& in, bool iso_only) {
  const int hour = in.number(iso_only ? 2 : 1, 2);
  if (hour < 0 || !in.take(':')) return std::nullopt;
  const int minute = in.number(2, 2);
  const bool has_seconds = in.take(':');
  const int second = has_seconds ? in.number(2, 2) : 0;
  const int nanos = has_seconds && (in.take('.') || in.take(',')) ? in.fraction() : 0;
  if (!iso_only && !in.done()) {
    text_cursor ahead = in;
    if (!ahead.take(' ')) ahead.take("\xE2\x80\xAF");  // ICU puts a narrow no-break space here.
    const bool afternoon = ahead.take("PM");
    if (afternoon || ahead.take("AM")) {
      in = ahead;
      return checked_time(hour, minute, second, nanos, afternoon);
    }
  }
  if (hour == 24 && minute == 0 && second == 0 && nanos == 0) return end_of_day;
  return checked_time(hour, minute, second, nanos);
}

constexpr written_moment in_one_order(date_layout layout, int year, int month, int day) {
  const auto reading = checked_date(year, month, day);
  return {layout, reading, reading};
}

constexpr written_moment take_year_first(text_cursor& in, int year, bool iso_only) {
  const char separator = in.peek();
  if ((separator != '-' && (iso_only || (separator != '/' && separator != '.'))) || !in.take(separator)) return {};
  const int month = in.number(iso_only ? 2 : 1, 2);
  if (!in.take(separator)) return {};
  const auto other = separator == '/' ? date_layout::year_slashes : date_layout::year_dots;
  return in_one_order(separator == '-' ? date_layout::iso : other, year, month, in.number(iso_only ? 2 : 1, 2));
}

constexpr written_moment take_name_first(text_cursor& in) {
  const int month = in.month_name();
  in.take('.');
  if (month < 0 || !in.take(' ')) return {};
  const int day = in.number(1, 2);
  in.take(',');
  return in.take(' ') ? in_one_order(date_layout::name_day, in.number(4, 4), month, day) : written_moment{};
}

constexpr written_moment take_year_last(text_cursor& in) {
  const int first = in.number(1, 2);
  const char separator = in.peek();
  if (first < 0 || std::string_view("./- ").find(separator) == std::string_view::npos) return {};
  in.take(separator);
  const int named = separator == '-' || separator == ' ' ? in.month_name() : -1;
  const int second = named > 0 || separator == ' ' ? named : in.number(1, 2);
  if (!in.take(separator)) return {};
  const int year = in.number(4, 4);
  if (named > 0) {
    return in_one_order(separator == '-' ? date_layout::day_dash_name : date_layout::day_space_name, year, named,
                        first);
  }
  if (separator == '.') return in_one_order(date_layout::dots, year, second, first);
  return {separator == '/' ? date_layout::slashes : date_layout::dashes, checked_date(year, second, first),
          checked_date(year, first, second)};
}

/// A date or timestamp. JSON strings count in ISO form only.
constexpr std::optional<written_moment> split_moment(std::string_view text, bool iso_only = false) {
  text_cursor in(text);
  written_moment moment;
  if (const int year = in.number(4, 4); year >= 0) {
    moment = take_year_first(in, year, iso_only);
  } else if (!iso_only) {
    moment = is_digit(in.peek()) ? take_year_last(in) : take_name_first(in);
  }
  if (!moment.day_first && !moment.month_first) return std::nullopt;
  if (in.done()) return moment;
  if (!in.take('T') && !in.take(' ')) return std::nullopt;
  moment.time = take_time(in, iso_only);
  if (!moment.time) return std::nullopt;
  if (in.done()) return moment;
  in.take(' ');
  moment.offset_minutes = in.zone();
  return moment.offset_minutes && in.done() ? std::optional(moment) : std::nullopt;
}

constexpr std::optional<time_of_day> parse_time(std::string_view text, bool iso_only = false) {
  text_cursor in(text);
  const auto time = take_time(in, iso_only);
  return in.done() && time != end_of_day ? time : std::nullopt;
}

}  // namespace firn::detail
