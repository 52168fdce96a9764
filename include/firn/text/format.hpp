#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

#include <firn/core/calendar.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>

// The one way in which firn writes each scalar. Every form reads back as the same value.
namespace firn {
namespace detail {

inline void append_text(std::string& out, bool item) { out += item ? "true" : "false"; }
inline void append_text(std::string& out, std::int64_t item) { out += fmt::format_int(item).c_str(); }

inline void append_text(std::string& out, const decimal& item) {
  if (item.unscaled < 0) out += '-';
  const auto magnitude = item.unscaled < 0 ? -static_cast<uint128>(item.unscaled) : static_cast<uint128>(item.unscaled);
  const std::string digits = magnitude >> 64U == 0 ? fmt::format_int(static_cast<std::uint64_t>(magnitude)).str()
                                                   : fmt::format("{}", magnitude);
  const auto scale = static_cast<std::size_t>(item.scale);
  if (digits.size() <= scale) out.append(scale + 1 - digits.size(), '0');
  out += digits;
  if (scale != 0) out.insert(out.size() - scale, 1, '.');
}

/// The shortest form that reads back, or `NaN`, `inf`, `-inf`.
inline void append_text(std::string& out, double item) {
  if (__builtin_isnan(item)) {
    out += "NaN";
  } else {
    fmt::format_to(std::back_inserter(out), "{}", item);
  }
}

inline void append_two_digits(std::string& out, char before, std::int64_t number) {
  out += before;
  out += static_cast<char>('0' + (number / 10 % 10));
  out += static_cast<char>('0' + (number % 10));
}

inline void append_text(std::string& out, date item) {
  const civil_day day = to_civil(item);
  fmt::format_to(std::back_inserter(out), "{:0{}}", day.year, day.year < 0 ? 5 : 4);
  append_two_digits(out, '-', day.month);
  append_two_digits(out, '-', day.day);
}

inline void append_text(std::string& out, time_of_day item) {
  const std::int64_t seconds = item.nanos / nanos_per_second;
  out += static_cast<char>('0' + (seconds / 36'000 % 10));
  out += static_cast<char>('0' + (seconds / 3600 % 10));
  append_two_digits(out, ':', seconds / 60 % 60);
  append_two_digits(out, ':', seconds % 60);
  if (const std::int64_t fraction = item.nanos % nanos_per_second; fraction != 0) {
    fmt::format_to(std::back_inserter(out), ".{:09}", fraction);
    while (out.back() == '0') out.pop_back();
  }
}

inline void append_text(std::string& out, timestamp item) {
  append_text(out, date_of(item));
  out += 'T';
  append_text(out, time_of(item));
}

inline void append_text(std::string& out, zoned_timestamp item) {
  append_text(out, local_time(item));
  const int minutes = item.offset_minutes < 0 ? -item.offset_minutes : item.offset_minutes;
  append_two_digits(out, item.offset_minutes < 0 ? '-' : '+', minutes / 60);
  append_two_digits(out, ':', minutes % 60);
}

inline void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  for (const char byte : bytes) {
    out += digits[static_cast<unsigned char>(byte) >> 4U];
    out += digits[static_cast<unsigned char>(byte) & 15U];
  }
}

inline void append_text(std::string& out, const binary& item) { append_hex(out, item.bytes); }

template <class T>
std::string as_text(const T& item) {
  std::string text;
  append_text(text, item);
  return text;
}

}  // namespace detail

inline std::string to_string(const decimal& item) { return detail::as_text(item); }
inline std::string to_string(date item) { return detail::as_text(item); }
inline std::string to_string(time_of_day item) { return detail::as_text(item); }
inline std::string to_string(timestamp item) { return detail::as_text(item); }
inline std::string to_string(zoned_timestamp item) { return detail::as_text(item); }

}  // namespace firn

template <>
struct fmt::formatter<firn::decimal> : firn::detail::string_formatter<firn::decimal> {};
template <>
struct fmt::formatter<firn::date> : firn::detail::string_formatter<firn::date> {};
template <>
struct fmt::formatter<firn::time_of_day> : firn::detail::string_formatter<firn::time_of_day> {};
template <>
struct fmt::formatter<firn::timestamp> : firn::detail::string_formatter<firn::timestamp> {};
template <>
struct fmt::formatter<firn::zoned_timestamp> : firn::detail::string_formatter<firn::zoned_timestamp> {};
