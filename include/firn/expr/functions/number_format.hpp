#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <firn/expr/builtin.hpp>
#include <firn/text/moment.hpp>
#include <firn/text/snowflake_text.hpp>

// The formats of TO_NUMBER and TO_DOUBLE, such as `$9,999.99`.
namespace firn::detail {

/// What one format allows.
struct number_format {
  std::size_t whole = 0;  ///< Digits before the point.
  std::size_t fraction = 0;
  std::size_t hex = 0;
  bool point = false;
  bool groups = false;
  bool dollar = false;
  bool sign_last = false;
  bool any = false;  ///< Any plain number.

  explicit number_format(std::string_view format) {
    for (text_cursor in(format); !in.done();) {
      if (!take_element(in)) {
        throw_usage(fmt::format("the number format '{}' is not supported", shortened(format)),
                    "it may have 9, 0, X, $, S, MI, B, FM, TM9, TME, commas and a point");
      }
    }
  }

  /// The text as a cast takes it, or nothing if it is not in this format.
  [[nodiscard]] std::optional<std::string> plain(std::string_view text) const {
    char sign = take_sign(text);
    if (dollar && text.starts_with('$')) text.remove_prefix(1);
    if (sign == '\0') sign = take_sign(text);
    if (sign == '\0' && sign_last && (text.ends_with('-') || text.ends_with('+'))) {
      sign = text.back();
      text.remove_suffix(1);
    }
    const auto digits = hex != 0 ? from_hex(trimmed(text)) : from_decimal(trimmed(text));
    return digits && sign == '-' ? '-' + *digits : digits;
  }

 private:
  bool take_element(text_cursor& in) {
    if (in.take("TM9") || in.take("TME") || in.take("TM") || in.take("AUTO")) {
      any = true;
    } else if (in.take('9') || in.take('0')) {
      ++(point ? fraction : whole);
    } else if (in.take("X")) {
      ++hex;
    } else if (in.take('.') || in.take("D")) {
      point = true;
    } else if (in.take(',') || in.take("G")) {
      groups = true;
    } else if (in.take('$')) {
      dollar = true;
    } else if (in.take("MI") || in.take("S")) {
      sign_last = whole + fraction != 0;
    } else {
      return in.take("B") || in.take("FM");
    }
    return true;
  }

  /// Commas must part thousands, so that 1,5 is not read as 15.
  [[nodiscard]] std::optional<std::string> from_decimal(std::string_view text) const {
    const auto number = split_number(text, '.');
    if (!number || number->sign != '\0') return std::nullopt;
    if (number->group != group_none && (!groups || number->group != group_by_other_mark)) return std::nullopt;
    const bool fits = !number->has_exponent && number->fraction.size() <= fraction &&
                      (static_cast<std::size_t>(number->whole_digits) <= whole || number->whole == "0");
    if (!any && !fits) return std::nullopt;
    std::string digits(text);
    std::erase(digits, ',');
    return digits;
  }

  [[nodiscard]] std::optional<std::string> from_hex(std::string_view text) const {
    if (text.empty() || text.size() > std::min<std::size_t>(hex + whole, 32)) return std::nullopt;
    uint128 number = 0;
    for (const char c : text) {
      const std::size_t digit = std::string_view("0123456789abcdef").find(to_lower(c));
      if (digit == std::string_view::npos) return std::nullopt;
      number = (number * 16) + digit;
    }
    return fmt::format("{}", number);
  }
};

/// Of a text, formats with `|` between them, and whether a text that is in none of them gives NULL.
inline value without_number_format(const call_row& in) {
  for (const std::string& format : split(in.text(1), '|')) {
    if (auto plain = number_format(format).plain(trimmed(in.text(0)))) return std::move(*plain);
  }
  if (in.at(2) == value(true)) return {};
  throw_data(fmt::format("'{}' is no number in the format '{}'", shortened(in.text(0)), shortened(in.text(1))),
             "TRY_TO_NUMBER gives NULL for such values");
}

}  // namespace firn::detail
