#pragma once

#include <absl/time/civil_time.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <firn/core/calendar.hpp>
#include <firn/expr/bind.hpp>
#include <firn/expr/function.hpp>
#include <firn/sql/catalog/state.hpp>

// CONVERT_TIMEZONE, by Abseil from the system's time zone database.
namespace firn::detail::sql {

inline absl::TimeZone zone_named(const std::string& name) {
  // Abseil would open a path too.
  const auto is_of_name = [](char c) {
    return is_letter(c) || is_digit(c) || c == '/' || c == '_' || c == '-' || c == '+';
  };
  const bool is_name = name[0] >= 'A' && name[0] <= 'Z' && std::all_of(name.begin(), name.end(), is_of_name);
  absl::TimeZone zone;
  if (is_name && absl::LoadTimeZone(name, &zone)) return zone;
  throw_data(fmt::format("there is no time zone '{}'", shortened(name)),
             "write its IANA name, such as 'Europe/Berlin', and check that the package tzdata is installed");
}

/// In seconds.
inline int offset_at(const absl::TimeZone& zone, timestamp utc) {
  return zone.At(absl::FromUnixMicros(utc.micros)).offset;
}

inline zoned_timestamp moment_to_convert(const value& item) {
  const auto moment = moment_of(item);
  if (!moment || !is_plain_year(moment->utc.micros)) throw_not_castable(to_string(item), type::timestamp_tz());
  return *moment;
}

/// The same instant with the zone's offset.
inline value instant_in_zone(std::span<const value> given) {
  if (is_null(given[0]) || is_null(given[1])) return {};
  const timestamp utc = moment_to_convert(given[1]).utc;
  return zoned_timestamp{utc, static_cast<std::int16_t>(offset_at(zone_named(to_string(given[0])), utc) / 60)};
}

/// From the clock of one zone to that of another. A time that is skipped or repeated has the offset before the change.
inline value clock_in_zone(std::span<const value> given) {
  if (is_null(given[0]) || is_null(given[1]) || is_null(given[2])) return {};
  timestamp moment = local_time(moment_to_convert(given[2]));
  const std::int64_t seconds = floor_divide(moment.micros, micros_per_second);
  const absl::Time utc = zone_named(to_string(given[0])).At(absl::CivilSecond(1970, 1, 1, 0, 0, seconds)).pre;
  moment.micros += (absl::ToUnixSeconds(utc) - seconds) * micros_per_second;
  moment.micros += offset_at(zone_named(to_string(given[1])), moment) * micros_per_second;
  return moment;
}

inline expr convert_timezone_call(session_state& /*session*/, const std::vector<expr>& arguments) {
  check_argument_count("CONVERT_TIMEZONE", arguments.size(), 2, 3);
  static const scalar_function instant("CONVERT_TIMEZONE", {type::text(), type::timestamp_tz()}, type::timestamp_tz(),
                                       instant_in_zone);
  static const scalar_function wall_clock("CONVERT_TIMEZONE", {type::text(), type::text(), type::timestamp_ntz()},
                                          type::timestamp_ntz(), clock_in_zone);
  return (arguments.size() == 2 ? instant : wall_clock).call(arguments);
}

}  // namespace firn::detail::sql
