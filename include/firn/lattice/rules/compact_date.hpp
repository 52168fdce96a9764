#pragma once

#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/text/typed_text.hpp>

namespace firn::rule {

/// DATE from `20240331`, for the years 1900 to 2099. One value that is no such day leaves the column a number.
struct compact_date {
  static constexpr firn::type type = firn::type::date();

  static constexpr std::optional<date> day_of(std::string_view text) {
    if (text.size() != 8) return std::nullopt;
    int digits = 0;
    for (const char c : text) {
      if (c < '0' || c > '9') return std::nullopt;
      digits = (digits * 10) + (c - '0');
    }
    const int year = digits / 10'000;
    return year >= 1900 && year < 2100 ? make_date(year, digits / 100 % 100, digits % 100) : std::nullopt;
  }

  static constexpr bool accepts(std::string_view text) { return day_of(text).has_value(); }
  static constexpr date convert(std::string_view text) { return day_of(text).value_or(date{}); }

  struct kernel {
    using stored = date;

    static constexpr bool read(padded_text text, date& item) {
      const auto day = day_of(text);
      item = day.value_or(date{});
      return day.has_value();
    }
  };
};

}  // namespace firn::rule
