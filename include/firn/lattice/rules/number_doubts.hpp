#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/text/number.hpp>
#include <firn/text/rule_options.hpp>

// Values that have the form of a number, and may yet be something else.
namespace firn::detail {

/// Whether a number is a code whatever its column holds: `007`, `+14155550123`, `2310009E13`.
constexpr bool is_identifier(const written_number& n) {
  if (n.whole_digits > 1 && n.whole.front() == '0') return true;
  if (n.has_mark) return false;
  if (n.has_exponent) return n.whole_digits >= 4 && n.sign == '\0' && !n.exponent_signed;
  return n.sign == '+' && n.whole_digits >= 8;
}

/// Of a column whose values all read with either decimal mark, such as `1.234`: whether neither is likely enough.
/// Commas between fields leave the point for decimals, and semicolons the comma. Other files show no preference, so
/// there a comma in every row may be decimals, and a point beside bare values such as `870` may group thousands.
constexpr bool is_mark_doubtful(char delimiter, bool has_points, bool has_commas, bool has_bare) {
  if (delimiter == ',') return false;
  if (delimiter == ';') return !has_commas;
  return has_commas != has_bare || (has_commas && has_points);
}

/// What all values of a column could be besides numbers. Each value can only clear a doubt, so their order is no
/// matter.
struct number_doubts {
  static constexpr std::uint8_t any_shape = 0xFF;

  bool dialling_codes = true;  ///< `+47`
  bool exponent_codes = true;  ///< `12E4`
  bool addresses = true;       ///< `192.168.100.200`
  std::uint8_t shape =
      any_shape;             ///< `555 123 456`: the digits that each has, or 0 if they differ or are no such codes.
  bool lists = true;         ///< `"1,2"` in a file of commas.
  bool two_decimals = true;  ///< Then `"1,25"` is no list, but a price.

  static constexpr number_doubts none() { return {false, false, false, 0, false, false}; }

  /// `n` is the value as it reads with a decimal comma, if it does, and else with a point.
  constexpr void observe(const written_number& n, const rule_options& opts) {
    const bool whole = !n.has_mark && !n.has_exponent;
    dialling_codes = dialling_codes && whole && n.sign == '+' && n.group == group_none;
    exponent_codes = exponent_codes && n.has_exponent && !n.has_mark && n.sign == '\0' && !n.exponent_signed;

    const bool open = opts.decimal_mark != spelling::decimal_point && opts.decimal_mark != spelling::decimal_comma;
    const bool by_points = n.group == group_by_other_mark && n.whole.find('.') != std::string_view::npos;
    const bool groups = open && whole && n.sign == '\0' && (by_points || n.group == group_by_space);
    const bool same = shape == any_shape || shape == n.whole_digits;
    shape = groups && same && n.whole_digits > 6 && n.whole_digits < any_shape
                ? static_cast<std::uint8_t>(n.whole_digits)
                : 0;
    addresses = addresses && groups && by_points && is_address(n.whole);

    const bool leading_zero = n.has_mark && (n.whole == "0" || (n.fraction.size() > 1 && n.fraction.front() == '0'));
    lists = lists && open && opts.delimiter == ',' && n.sign == '\0' && n.group == group_none && !n.has_exponent &&
            !leading_zero;
    two_decimals = two_decimals && lists && n.fraction.size() == 2;
  }

  /// Whether the values may be codes. A plain number clears all of these at once.
  [[nodiscard]] constexpr bool codes() const { return dialling_codes || exponent_codes || addresses || shape != 0; }

  friend constexpr bool operator==(const number_doubts&, const number_doubts&) = default;

 private:
  /// Of digits that are grouped by points.
  static constexpr bool is_address(std::string_view text) {
    if (text.size() < 13 || text.size() > 15) return false;
    for (std::size_t end = text.size(); end >= 3; end -= end == 3 ? 3 : 4) {
      if (text.substr(end - 3, 3) > "255") return false;
    }
    return true;
  }
};

}  // namespace firn::detail
