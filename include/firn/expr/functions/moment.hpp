#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/calendar.hpp>
#include <firn/expr/builtin.hpp>
#include <firn/text/moment_format.hpp>

// Functions on dates and times. They work on the local time of a value that has a zone.
namespace firn::detail {

/// A unit of time is so many months or so many nanoseconds.
struct time_unit {
  std::string_view names;  ///< Each between spaces; the first is its own.
  int months = 0;
  std::int64_t nanos = 0;

  [[nodiscard]] constexpr std::string_view name() const { return names.substr(1, names.find(' ', 1) - 1); }
};

inline constexpr std::int64_t nanos_per_day = seconds_per_day * nanos_per_second;

inline const time_unit& time_unit_named(std::string_view name) {
  static constexpr auto units = std::to_array<time_unit>({
      {" YEAR YEARS Y YY YYY YYYY YR YRS ", 12},
      {" QUARTER QUARTERS Q QTR QTRS ", 3},
      {" MONTH MONTHS MM MON MONS ", 1},
      {" WEEK WEEKS W WK WEEKOFYEAR WOY WY WEEKISO WEEK_ISO WEEKOFYEARISO WEEKOFYEAR_ISO ", 0, 7 * nanos_per_day},
      {" DAY DAYS D DD DAYOFMONTH ", 0, nanos_per_day},
      {" HOUR HOURS H HH HR HRS ", 0, 3600 * nanos_per_second},
      {" MINUTE MINUTES M MI MIN MINS ", 0, 60 * nanos_per_second},
      {" SECOND SECONDS S SEC SECS ", 0, nanos_per_second},
      {" MILLISECOND MILLISECONDS MS MSEC ", 0, 1'000'000},
      {" MICROSECOND MICROSECONDS US USEC ", 0, 1000},
      {" NANOSECOND NANOSECONDS NS NSEC NANOSEC NSECOND NANOSECS NSECONDS ", 0, 1},
      {" DAYOFWEEK DOW DW WEEKDAY "},
      {" DAYOFWEEKISO DAYOFWEEK_ISO WEEKDAY_ISO DOW_ISO DW_ISO "},
      {" YEAROFWEEK YEAROFWEEKISO "},
      {" DAYOFYEAR DOY DY YEARDAY "},
      {" EPOCH_SECOND EPOCH EPOCH_SECONDS "},
      {" EPOCH_MILLISECOND EPOCH_MILLISECONDS "},
      {" EPOCH_MICROSECOND EPOCH_MICROSECONDS "},
      {" EPOCH_NANOSECOND EPOCH_NANOSECONDS "},
      {" TIMEZONE_HOUR TZH "},
      {" TIMEZONE_MINUTE TZM "},
  });
  const std::string word = " " + upper_case(name) + " ";
  for (const time_unit& unit : units) {
    if (unit.names.find(word) != std::string_view::npos) return unit;
  }
  throw_usage(fmt::format("'{}' is no part of a date or time", shortened(name)), "use one such as YEAR, DAY or SECOND");
}

/// Checks the first argument against the last, and returns it.
inline const time_unit& checked_unit(const terms& arguments, bool is_length) {
  const time_unit& unit = time_unit_named(std::get<std::string>(constant_argument(arguments, 0, "a date part")));
  if (is_length && unit.months == 0 && unit.nanos == 0)
    throw_usage(fmt::format("{} is no length of time", unit.name()));
  if (arguments.back()->type.kind == kind::time && (unit.nanos == 0 || unit.nanos >= nanos_per_day)) {
    throw_usage(fmt::format("a TIME has no {}", unit.name()));
  }
  return unit;
}

inline zoned_timestamp moment_argument(const call_row& in, std::size_t i) {
  const value item = in.at(i);
  if (const auto* time = std::get_if<time_of_day>(&item)) return {to_timestamp({}, *time)};
  const auto moment = moment_of(item);
  if (!moment) throw_not_castable(to_string(item), type::timestamp_ntz());
  return *moment;
}

inline int128 nanos_of(timestamp t) { return (int128{t.micros} * 1000) + t.nanos; }
inline std::int64_t months_of(timestamp t) {
  const civil_day day = to_civil(date_of(t));
  return (std::int64_t{day.year} * 12) + day.month - 1;
}
/// From 0 for Monday.
inline int weekday_of(date day) { return ((day.days % 7) + 10) % 7; }

[[noreturn]] inline void throw_year_out_of_range() { throw_data("a date would lie outside the years 1 to 9999"); }

inline timestamp in_month(int128 months, int day, time_of_day time = {}) {
  if (months < 12 || months >= 120'000) throw_year_out_of_range();
  const auto year = static_cast<int>(months / 12);
  const auto month = static_cast<int>(months % 12) + 1;
  return to_timestamp(to_date({year, month, std::min(day, days_in_month(year, month))}), time);
}

/// Weeks begin on Monday.
inline timestamp truncated(timestamp t, const time_unit& unit) {
  if (unit.months != 0) return in_month(months_of(t) / unit.months * unit.months, 1);
  const date day = date_of(t);
  if (unit.nanos > nanos_per_day) return to_timestamp({day.days - weekday_of(day)});
  return to_timestamp(day, {time_of(t).nanos / unit.nanos * unit.nanos});
}

inline value date_trunc(const call_row& in) {
  const zoned_timestamp moment = moment_argument(in, 1);
  return moment_as(to_zoned(truncated(local_time(moment), time_unit_named(in.text(0))), moment.offset_minutes),
                   in.call.type.kind);
}

inline type gives_date_add(const terms& arguments) {
  const time_unit& unit = checked_unit(arguments, true);
  const type& of = arguments.back()->type;
  return of.kind == kind::date && unit.months == 0 && unit.nanos < nanos_per_day ? type::timestamp_ntz()
                                                                                 : of.physical();
}

inline value date_add(const call_row& in) {
  const time_unit& unit = time_unit_named(in.text(0));
  const zoned_timestamp moment = moment_argument(in, 2);
  timestamp local = local_time(moment);
  if (unit.months != 0) {
    local =
        in_month(months_of(local) + (int128{in.whole(1)} * unit.months), to_civil(date_of(local)).day, time_of(local));
  } else {
    const int128 nanos = nanos_of(local) + (int128{in.whole(1)} * unit.nanos);
    if (!is_plain_year(nanos / 1000)) throw_year_out_of_range();
    local = timestamp_at(nanos);
  }
  return moment_as(to_zoned(local, moment.offset_minutes), in.call.type.kind);
}

/// Counts the boundaries that are crossed.
inline value date_diff(const call_row& in) {
  const time_unit& unit = time_unit_named(in.text(0));
  const auto units = [&](std::size_t i) -> int128 {
    const zoned_timestamp moment = moment_argument(in, i);
    if (unit.months != 0) return months_of(local_time(moment)) / unit.months;
    return nanos_of(truncated(unit.nanos < nanos_per_day ? moment.utc : local_time(moment), unit));
  };
  return decimal{(units(2) - units(1)) / std::max<std::int64_t>(unit.nanos, 1)};
}

inline int days_into_year(date day) { return day.days - to_date({to_civil(day).year, 1, 1}).days; }

inline value date_part(const call_row& in) {
  const time_unit& unit = time_unit_named(in.text(0));
  const std::string_view name = unit.name();
  const zoned_timestamp moment = moment_argument(in, 1);
  const timestamp local = local_time(moment);
  const date day = date_of(local);
  if (name == "YEAR") return decimal{to_civil(day).year};
  if (unit.months != 0) return decimal{((to_civil(day).month - 1) / unit.months) + 1};
  if (name == "WEEK") return decimal{(days_into_year({day.days - weekday_of(day) + 3}) / 7) + 1};
  if (name == "DAY") return decimal{to_civil(day).day};
  if (name == "DAYOFYEAR") return decimal{days_into_year(day) + 1};
  if (name.starts_with("DAYOFWEEK")) return decimal{(weekday_of(day) + 1) % (name == "DAYOFWEEK" ? 7 : 8)};
  if (name == "YEAROFWEEK") return decimal{to_civil({day.days - weekday_of(day) + 3}).year};
  if (name == "TIMEZONE_HOUR") return decimal{moment.offset_minutes / 60};
  if (name == "TIMEZONE_MINUTE") return decimal{moment.offset_minutes % 60};
  if (name == "EPOCH_NANOSECOND") return decimal{nanos_of(moment.utc)};
  if (name == "EPOCH_MICROSECOND") return decimal{moment.utc.micros};
  if (unit.nanos == 0)
    return decimal{floor_divide(moment.utc.micros, name == "EPOCH_SECOND" ? micros_per_second : 1000)};
  const std::int64_t units = time_of(local).nanos / unit.nanos;
  return decimal{units % (unit.nanos >= nanos_per_second ? 60 : nanos_per_second / unit.nanos)};
}

inline std::string_view short_day_name(date day) {
  return std::string_view("MonTueWedThuFriSatSun").substr(3 * static_cast<std::size_t>(weekday_of(day)), 3);
}

/// Takes an element that has no leading zero, such as `MO`, and gives its long form. It must be a word of its own, so
/// that the letters of other words stay as they are.
inline std::string_view take_short_element(text_cursor& format, char before) {
  constexpr auto elements = std::to_array<std::pair<std::string_view, std::string_view>>({{"H24", "HH24"},
                                                                                          {"H12", "HH12"},
                                                                                          {"MO", "MM"},
                                                                                          {"ME", "MI"},
                                                                                          {"Y", "YY"},
                                                                                          {"D", "DD"},
                                                                                          {"H", "HH24"},
                                                                                          {"S", "SS"}});
  for (const auto& [brief, full] : elements) {
    text_cursor ahead = format;
    if (is_letter(before) || !ahead.take(brief) || is_letter(ahead.peek())) continue;
    format = ahead;
    return full;
  }
  return {};
}

/// For reading, where the long elements take one digit too.
inline std::string with_long_elements(std::string_view given) {
  std::string result;
  bool quoted = false;
  for (text_cursor format(given); !format.done();) {
    quoted = quoted != (format.peek() == '"');
    const std::string_view full = quoted ? "" : take_short_element(format, result.empty() ? ' ' : result.back());
    full.empty() ? void(format.take(result.append(1, format.peek()).back())) : void(result += full);
  }
  return result;
}

/// Appends what the next element of a format stands for, if it is one.
inline bool append_element(std::string& out, text_cursor& format, const zoned_timestamp& moment) {
  const date day = date_of(local_time(moment));
  const civil_day civil = to_civil(day);
  const std::int64_t nanos = time_of(local_time(moment)).nanos;
  const std::int64_t minutes = nanos / nanos_per_second / 60;
  const auto name = [&](std::string_view text) { return !out.append(text).empty(); };
  const auto digits = [&](std::int64_t number, int width = 2) { return name(fmt::format("{:0{}}", number, width)); };
  if (format.take("YYYY") || format.take("UUUU")) return digits(civil.year, 4);
  if (format.take("YY")) return digits(civil.year % 100);
  if (format.take("MMMM")) return name(month_names[static_cast<std::size_t>(civil.month - 1)]);
  if (format.take("MON")) return name(month_names[static_cast<std::size_t>(civil.month - 1)].substr(0, 3));
  if (format.take("MM")) return digits(civil.month);
  if (format.take("DD")) return digits(civil.day);
  if (format.take("DY")) return name(short_day_name(day));
  if (format.take("HH12")) return digits((((minutes / 60) + 11) % 12) + 1);
  if (format.take("HH24") || format.take("HH")) return digits(minutes / 60);
  if (format.take("MI")) return digits(minutes % 60);
  if (format.take("SS")) return digits(nanos / nanos_per_second % 60);
  if (format.take("AM") || format.take("PM")) return name(minutes < 720 ? "AM" : "PM");
  if (format.take("TZH"))
    return name(moment.offset_minutes < 0 ? "-" : "+") && digits(std::abs(moment.offset_minutes) / 60);
  if (format.take("TZM")) return digits(std::abs(moment.offset_minutes) % 60);
  if (!format.take("FF")) return false;
  out += fmt::format("{:09}", nanos % nanos_per_second).substr(0, static_cast<std::size_t>(format.number(1, 1)));
  return true;
}

inline value format_moment(const call_row& in) {
  const zoned_timestamp moment = moment_argument(in, 0);
  std::string text;
  bool quoted = false;
  for (text_cursor format(in.text(1)); !format.done();) {
    const std::size_t done = in.text(1).size() - format.rest().size();
    text_cursor full(quoted ? "" : take_short_element(format, done == 0 ? ' ' : in.text(1)[done - 1]));
    if (!full.done()) {
      append_element(text, full, moment);
      if (text[text.size() - 2] == '0') text.erase(text.size() - 2, 1);
    } else if (format.take('"')) {
      quoted = !quoted;
    } else if (quoted || !append_element(text, format, moment)) {
      format.take(text.append(1, format.peek()).back());
    }
  }
  return text;
}

inline value read_in_format(const call_row& in) {
  using spelled_out = std::pair<std::string, std::string>;
  const auto* last = static_cast<const spelled_out*>(in.kept.get());
  if (last == nullptr || last->first != in.text(1))
    in.kept = std::make_shared<spelled_out>(in.text(1), with_long_elements(in.text(1)));
  const format_reader reader(trimmed(in.text(0)), static_cast<const spelled_out*>(in.kept.get())->second, 0, true);
  const kind to = in.call.type.kind;
  value result = to == kind::time ? value_or_null(reader.time()) : value();
  if (const auto found = reader.moment(); found && to != kind::time) {
    const timestamp local = to_timestamp(*found->day_first, found->time.value_or(time_of_day{}));
    result = moment_as(to_zoned(local, found->offset_minutes.value_or(0)), to);
  }
  if (!is_null(result) || in.call.name.starts_with("TRY_")) return result;
  throw_data(fmt::format("'{}' is no {} in the format '{}'", shortened(std::string(in.text(0))), in.call.type,
                         shortened(in.text(1))),
             fmt::format("TRY_{} gives NULL for such values", in.call.name));
}

inline value date_from_parts(const call_row& in) {
  const int128 nanos =
      nanos_of(in_month((int128{in.whole(0)} * 12) + in.whole(1) - 1, 1)) + ((int128{in.whole(2)} - 1) * nanos_per_day);
  if (!is_plain_year(nanos / 1000)) throw_year_out_of_range();
  return date_of(timestamp_at(nanos));
}

/// Parts that are too large carry over, and the time goes round at midnight.
inline value time_from_parts(const call_row& in) {
  const int128 nanos =
      (((((int128{in.whole(0)} * 60) + in.whole(1)) * 60) + in.whole(2)) * nanos_per_second) + in.whole(3);
  return time_of_day{static_cast<std::int64_t>(((nanos % nanos_per_day) + nanos_per_day) % nanos_per_day)};
}

inline std::span<const builtin> moment_functions() {
  using in = const call_row&;
  constexpr auto text = gives<kind::text>;
  static constexpr auto table = std::to_array<builtin>({
      {"DATEADD", takes(arg::text, arg::whole, arg::moment), gives_date_add, date_add,
       "({2} + {1} * CAST('1 ' || {0} AS INTERVAL))"},
      {"DATEDIFF", takes(arg::text, arg::moment, arg::moment),
       [](const terms& a) { return type::number(checked_unit(a, true).nanos == 1 ? 38 : 18); }, date_diff, "="},
      {"DATE_TRUNC", takes(arg::text, arg::moment),
       [](const terms& a) { return checked_unit(a, true), a[1]->type.physical(); }, date_trunc, "="},
      {"DATE_PART", takes(arg::text, arg::moment),
       [](const terms& a) { return type::number(checked_unit(a, false).name() == "EPOCH_NANOSECOND" ? 38 : 18); },
       date_part, "="},
      {"DATE_FROM_PARTS", takes(arg::whole, arg::whole, arg::whole), gives<kind::date>, date_from_parts,
       "make_date({*})"},
      {"TIME_FROM_PARTS", takes(arg::whole, arg::whole, arg::whole).and_maybe(arg::whole), gives<kind::time>,
       time_from_parts},
      {"LAST_DAY", takes(arg::moment), gives<kind::date>,
       [](in a) { return value(date_of(in_month(months_of(local_time(moment_argument(a, 0))), 31))); }, "="},
      {"DAYNAME", takes(arg::moment), text,
       [](in a) { return to_value(short_day_name(date_of(local_time(moment_argument(a, 0))))); },
       "strftime({0}, '%a')"},
      {"TO_CHAR", takes(arg::moment, arg::text), text, format_moment},
      {"TO_DATE", takes(arg::text, arg::text), gives<kind::date>, read_in_format},
      {"TO_TIME", takes(arg::text, arg::text), gives<kind::time>, read_in_format},
      {"TO_TIMESTAMP_NTZ", takes(arg::text, arg::text), gives<kind::timestamp_ntz>, read_in_format},
      {"TO_TIMESTAMP_TZ", takes(arg::text, arg::text), gives<kind::timestamp_tz>, read_in_format},
      {"TRY_TO_DATE", takes(arg::text, arg::text), gives<kind::date>, read_in_format},
      {"TRY_TO_TIME", takes(arg::text, arg::text), gives<kind::time>, read_in_format},
      {"TRY_TO_TIMESTAMP_NTZ", takes(arg::text, arg::text), gives<kind::timestamp_ntz>, read_in_format},
      {"TRY_TO_TIMESTAMP_TZ", takes(arg::text, arg::text), gives<kind::timestamp_tz>, read_in_format},
  });
  return table;
}

}  // namespace firn::detail
