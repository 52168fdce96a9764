#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/text/moment.hpp>

namespace firn::detail {

/// Where the numbers of one date or time stand in its text. A part that it lacks, or names, has the size 0.
struct moment_places {
  enum part : std::uint8_t { year, month, day, hour, minute, second, fraction, zone, parts };
  struct place {
    std::uint8_t at = 0;
    std::uint8_t size = 0;
  };

  std::array<place, parts> of{};
  bool twelve_hours = false;
  bool has_weekday = false;

  constexpr void set(part which, std::size_t at, std::size_t size) {
    of[which] = {static_cast<std::uint8_t>(at), static_cast<std::uint8_t>(size)};
  }
};

/// For a text that was read with no format. `date` has a letter for each number of its date: `ymd`, `dy`, or none.
constexpr moment_places places_in(std::string_view text, std::string_view date) {
  moment_places found;
  std::size_t at = 0;
  const auto take = [&](moment_places::part which) {
    while (at < text.size() && !is_digit(text[at])) ++at;
    const std::size_t begin = at;
    while (at < text.size() && is_digit(text[at])) ++at;
    found.set(which, begin, at - begin);
  };
  for (const char c : date)
    take(c == 'y' ? moment_places::year : (c == 'm' ? moment_places::month : moment_places::day));
  if (at == text.size()) return found;
  take(moment_places::hour);
  take(moment_places::minute);
  if (at < text.size() && text[at] == ':') take(moment_places::second);
  if (at < text.size() && (text[at] == '.' || text[at] == ',')) take(moment_places::fraction);
  found.twelve_hours = text.find_first_of("mM", at) != std::string_view::npos;
  if (const std::size_t sign = text.find_first_of("+-", at); sign != std::string_view::npos) {
    found.set(moment_places::zone, sign, text.size() - sign);
  }
  return found;
}

/// The letters for `places_in`.
constexpr std::string_view numbers_of(date_layout layout, bool month_first) {
  switch (layout) {
    case date_layout::slashes:
    case date_layout::dashes: return month_first ? "mdy" : "dmy";
    case date_layout::dots: return "dmy";
    case date_layout::day_dash_name:
    case date_layout::day_space_name:
    case date_layout::name_day: return "dy";
    default: return "ymd";
  }
}

}  // namespace firn::detail
