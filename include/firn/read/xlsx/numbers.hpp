#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/calendar.hpp>
#include <firn/core/value.hpp>
#include <firn/read/typed_header.hpp>
#include <firn/text/format.hpp>

// A workbook stores dates and times as numbers of days. Only a cell's format tells what its number means.
namespace firn::detail {

struct xlsx_format {
  bool has_date = false;
  bool has_time = false;
  bool elapsed = false;     ///< Hours go on past 24: `[h]:mm`.
  std::uint8_t digits = 0;  ///< For a code that is shown with leading zeros: `00000`.

  /// The formats that have a number and no code, from ECMA-376, part 1, 18.8.30.
  static xlsx_format built_in(std::uint32_t id) {
    const auto in = [id](std::uint32_t first, std::uint32_t last) { return id >= first && id <= last; };
    const bool time = in(18, 22) || in(32, 35) || in(45, 47) || in(55, 56) || in(75, 80);
    const bool day = in(14, 17) || id == 22 || in(27, 31) || id == 36 || in(50, 54) || in(57, 58) || in(71, 74) ||
                     id == 77 || id == 81;
    return {day, time, id == 46 || id == 79};
  }

  static xlsx_format of_code(std::string_view code) {
    xlsx_format result;
    if (code.size() > 1 && code.size() < 40 && code.find_first_not_of('0') == std::string_view::npos) {
      result.digits = static_cast<std::uint8_t>(code.size());
      return result;
    }
    std::string letters;
    for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
      const char c = to_lower(code[at]);
      if (c == '\\' || c == '_' || c == '*') {
        ++at;
      } else if (c == '"' || c == '[') {
        const std::size_t end = std::min(code.find(c == '[' ? ']' : '"', at + 1), code.size());
        const std::string_view inside = code.substr(at + 1, end - at - 1);
        if (c == '[' && !inside.empty() && inside.find_first_not_of("hHmMsS") == std::string_view::npos)
          result.elapsed = true;
        at = end;
      } else {
        letters += c;
      }
    }
    const auto has_any = [&](std::string_view some) { return letters.find_first_of(some) != std::string::npos; };
    // A digit's place makes it a number, whatever unit follows: `0.0 m`. Seconds have theirs behind a point.
    if (const std::size_t place = letters.find_first_of("0#?");
        place < letters.find_first_of("ydhms") && !result.elapsed)
      return result;
    if (letters.find("general") != std::string::npos) return result;
    result.has_time = result.elapsed || has_any("hs");
    result.has_date = has_any("yd") || (has_any("m") && !result.has_time);
    return result;
  }
};

/// A date or time in ISO form, or nothing if the number is none.
inline std::optional<std::string> xlsx_moment(double days, xlsx_format format, bool from_1904) {
  constexpr std::int64_t per_day = seconds_per_day * 1000;
  constexpr std::int64_t year_10000 = 2'958'466;
  if (std::abs(days) >= year_10000) return std::nullopt;
  // A millisecond is the finest step that spreadsheets take, and the digits below it are the noise of a double.
  const std::int64_t millis = std::llround(days * per_day);
  const time_of_day time{(std::abs(millis) % per_day) * 1'000'000};
  if (format.elapsed) {
    return fmt::format("{}{:02}{}", millis < 0 ? "-" : "", std::abs(millis) / 3'600'000, as_text(time).substr(2));
  }
  if (millis < 0) return std::nullopt;
  std::int64_t day = millis / per_day;
  if (day == 0 && format.has_time && (!format.has_date || !from_1904)) return as_text(time);
  // Days count from 1904-01-01 as 0, or from 1900-01-01 as 1 with a 29th of February that 1900 did not have.
  constexpr std::int64_t false_leap_day = 60;
  if (!from_1904 && (day == 0 || day == false_leap_day)) return std::nullopt;
  day += from_1904 ? 1462 : (day < false_leap_day ? 1 : 0);
  if (day >= year_10000) return std::nullopt;
  const date whole{static_cast<std::int32_t>(day + to_date({1899, 12, 30}).days)};
  return format.has_time || time.nanos != 0 ? as_text(to_timestamp(whole, time)) : as_text(whole);
}

/// The shortest JSON number that is the same double: workbooks store 1.1 as `1.1000000000000001`.
inline std::string xlsx_shortest(double number) {
  const bool plain = std::abs(number) < 1e15 && (std::abs(number) >= 1e-15 || number == 0);
  std::array<char, 64> text{};
  const auto form = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number == 0 ? 0 : number, form).ptr};
}

/// Nothing if the text is no number.
inline std::optional<typed_cell> xlsx_number(std::string_view written, xlsx_format format, bool from_1904) {
  written = trimmed(written);
  if (written.starts_with('+')) written.remove_prefix(1);
  double number = 0;
  const auto [end, failure] = std::from_chars(written.data(), written.data() + written.size(), number);
  if (failure != std::errc{} || end != written.data() + written.size()) return std::nullopt;
  if (!std::isfinite(number)) {
    return typed_cell{0, cell_look::number, std::isnan(number) ? "NaN" : (number < 0 ? "-Infinity" : "Infinity")};
  }
  if (format.has_date || format.has_time) {
    if (auto moment = xlsx_moment(number, format, from_1904))
      return typed_cell{0, cell_look::moment, *std::move(moment)};
  }
  const std::string_view digits = written.substr(written.starts_with('-') ? 1 : 0);
  const bool whole = digits.find_first_not_of("0123456789") == std::string_view::npos && !digits.starts_with('0');
  // Some writers store whole numbers that no double holds.
  std::string text = whole ? std::string(written) : xlsx_shortest(number);
  if (format.digits == 0 || text.find_first_not_of("0123456789") != std::string::npos)
    return typed_cell{0, cell_look::number, std::move(text)};
  text.insert(0, format.digits - std::min<std::size_t>(format.digits, text.size()), '0');
  return typed_cell{0, cell_look::digits, std::move(text)};
}

}  // namespace firn::detail
