#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/lattice/lattice.hpp>
#include <firn/lattice/rules/number.hpp>
#include <firn/text/parse.hpp>

// The rules of Snowflake's INFER_SCHEMA. Unlike firn's own they drop leading zeros and zones, as Snowflake does.
namespace firn {
namespace detail::snowflake {

struct boolean : stateless_rule {
  static constexpr cell_kind json_kind = cell_kind::boolean;
  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& opts) {
    return read_boolean(text, opts) || read_boolean_word(text);
  }
  static constexpr candidate_list candidates(const state& /*seen*/) { return {{type::boolean()}}; }
};

/// Snowflake reads a lone point as 0.
constexpr std::optional<written_number> split(std::string_view text) {
  const auto number = split_number(text == "." ? "0" : text, '.');
  return number && number->group == group_none ? number : std::nullopt;
}

struct exact_number {
  static constexpr cell_kind json_kind = cell_kind::number;
  struct state {
    int whole = 1;
    int scale = 0;
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    const auto number = split(text);
    if (!number || number->has_exponent) return false;
    const significand digits = significand_of(*number);
    const bool bare_zero = digits.digits == 0 && !opts.json;
    seen = merge(
        seen, {digits.digits == 0 ? 1 : digits.magnitude, bare_zero ? 0 : static_cast<int>(number->fraction.size())});
    return true;
  }
  static constexpr state merge(const state& a, const state& b) {
    return {std::max(a.whole, b.whole), std::max(a.scale, b.scale)};
  }
  static constexpr candidate_list candidates(const state& seen) {
    if (seen.whole + seen.scale > type::max_precision) return {};
    return {{type::number(seen.whole + seen.scale, seen.scale)}};
  }
  static value convert(std::string_view text) {
    const written_number number = split(text).value_or(written_number{});
    const int scale = std::min(static_cast<int>(number.fraction.size()), type::max_precision);
    return decimal{to_unscaled(number, type::max_precision, scale).value_or(0), scale};
  }
};

/// Up to 13 digits after `0x`, which a double holds exactly.
constexpr std::optional<std::int64_t> hex_number(std::string_view text) {
  if (text.size() < 3 || text.size() > 15 || !equals_ignoring_case(text.substr(0, 2), "0x")) return std::nullopt;
  std::int64_t result = 0;
  for (const char c : text.substr(2)) {
    const std::size_t digit = std::string_view("0123456789abcdef").find(to_lower(c));
    if (digit == std::string_view::npos) return std::nullopt;
    result = (result * 16) + static_cast<std::int64_t>(digit);
  }
  return result;
}

struct real {
  static constexpr cell_kind json_kind = cell_kind::number;
  static constexpr firn::type type = firn::type::real();
  static constexpr bool accepts(std::string_view text) {
    const auto number = split(text);
    return number ? real_holds(*number) : is_non_finite(text) || hex_number(text);
  }
  static double convert(std::string_view text) {
    const auto hex = hex_number(text);
    return hex ? static_cast<double>(*hex) : nearest_double(text);
  }
};

struct date {
  static constexpr firn::type type = firn::type::date();
  static constexpr std::optional<firn::date> read(std::string_view text) {
    const auto moment = split_moment(text);
    if (!moment || moment->time) return std::nullopt;
    const date_layout layout = moment->layout;
    const bool known =
        layout == date_layout::iso || layout == date_layout::day_dash_name || layout == date_layout::slashes;
    return known ? moment->month_first : std::nullopt;
  }
  static constexpr bool accepts(std::string_view text) { return read(text).has_value(); }
  static value convert(std::string_view text) { return value_or_null(read(text)); }
};

struct time {
  static constexpr firn::type type = firn::type::time();
  static constexpr std::optional<time_of_day> read(std::string_view text) {
    if (const auto usual = parse_time(text)) return usual;
    text_cursor in(text);
    const int hour = in.number(1, 2);
    const int minute = in.take(':') ? in.number(1, 2) : -1;
    const int second = in.take(':') ? in.number(1, 2) : 0;
    const bool has_fraction = in.take('.');
    const int nanos = has_fraction ? in.fraction() : 0;
    if (has_fraction) in.zone();
    return in.done() ? checked_time(hour, minute, second, nanos) : std::nullopt;
  }
  static constexpr bool accepts(std::string_view text) { return read(text).has_value(); }
  static value convert(std::string_view text) { return value_or_null(read(text)); }
};

struct timestamp {
  static constexpr firn::type type = firn::type::timestamp_ntz();
  static constexpr std::optional<firn::timestamp> read(std::string_view text) {
    const auto moment = split_moment(text, true);
    if (!moment || !moment->time || !moment->day_first) return std::nullopt;
    return to_timestamp(*moment->day_first, *moment->time);
  }
  static constexpr bool accepts(std::string_view text) { return read(text).has_value(); }
  static value convert(std::string_view text) { return value_or_null(read(text)); }
};

}  // namespace detail::snowflake

namespace lattice {

/// The types that Snowflake's INFER_SCHEMA gives. Where its answer depends on row order, the one that loses nothing.
struct snowflake
    : detail::basic_lattice<detail::lattice_habits{.forgiving = false, .mixed_as_text = true},
                            detail::snowflake::boolean, detail::snowflake::exact_number, detail::snowflake::real,
                            detail::snowflake::date, detail::snowflake::time, detail::snowflake::timestamp> {};

}  // namespace lattice
}  // namespace firn
