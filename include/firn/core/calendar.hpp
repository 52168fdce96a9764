#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <firn/core/value.hpp>

// The Gregorian calendar without <chrono>, which is slow to compile.
namespace firn::detail {

struct civil_day {
  int year = 1970;
  int month = 1;
  int day = 1;
  friend constexpr bool operator==(const civil_day&, const civil_day&) = default;
};

constexpr bool is_leap_year(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int days_in_month(int year, int month) {
  constexpr std::array<std::uint8_t, 13> days{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return days[static_cast<std::size_t>(month)] + (month == 2 && is_leap_year(year) ? 1 : 0);
}

/// Whether this is a real day of the years 1 to 9999.
constexpr bool is_valid(civil_day d) {
  return d.year >= 1 && d.year <= 9999 && d.month >= 1 && d.month <= 12 && d.day >= 1 &&
         d.day <= days_in_month(d.year, d.month);
}

inline constexpr int days_from_march_of_year_0_to_1970 = 719'468;
inline constexpr int days_per_400_years = 146'097;

/// For years from 1. Years are counted from March, which puts the leap day last.
[[gnu::always_inline]] constexpr date to_date(civil_day d) {
  const unsigned early = d.month <= 2 ? 1 : 0;
  const unsigned years = static_cast<unsigned>(d.year) - early;
  const unsigned months = static_cast<unsigned>(d.month) + (12 * early) - 3;
  const unsigned centuries = years / 100;
  const unsigned days = (years * 365) + (years / 4) - centuries + (centuries / 4) + (((months * 153) + 2) / 5);
  return {static_cast<int>(days) + d.day - 1 - days_from_march_of_year_0_to_1970};
}

/// For any date, as typed formats hold years outside 1 to 9999.
constexpr civil_day to_civil(date d) {
  const std::int64_t days = std::int64_t{d.days} + days_from_march_of_year_0_to_1970;
  const std::int64_t cycles = floor_divide(days, days_per_400_years);
  const std::int64_t quarter_days = ((days - (cycles * days_per_400_years)) * 4) + 3;
  const std::int64_t in_century = (quarter_days % days_per_400_years) | 3;
  const auto in_year = static_cast<int>(in_century % 1461 / 4);
  const int months = ((in_year * 5) + 2) / 153;
  const auto years = static_cast<int>((cycles * 400) + (quarter_days / days_per_400_years * 100) + (in_century / 1461));
  return {years + (months >= 10 ? 1 : 0), ((months + 2) % 12) + 1, in_year - (((months * 153) + 2) / 5) + 1};
}

constexpr timestamp to_timestamp(date day, time_of_day time = {}) {
  return {(day.days * micros_per_day) + (time.nanos / 1000), static_cast<std::uint16_t>(time.nanos % 1000)};
}

constexpr date date_of(timestamp t) { return {static_cast<std::int32_t>(floor_divide(t.micros, micros_per_day))}; }

constexpr time_of_day time_of(timestamp t) {
  const std::int64_t rest = t.micros % micros_per_day;
  return {((rest < 0 ? rest + micros_per_day : rest) * 1000) + t.nanos};
}

constexpr zoned_timestamp to_zoned(timestamp local, int offset_minutes) {
  return {{local.micros - (std::int64_t{offset_minutes} * 60 * micros_per_second), local.nanos},
          static_cast<std::int16_t>(offset_minutes)};
}

/// The time on the clocks where `t` was written.
constexpr timestamp local_time(zoned_timestamp t) {
  return {t.utc.micros + (std::int64_t{t.offset_minutes} * 60 * micros_per_second), t.utc.nanos};
}

}  // namespace firn::detail
