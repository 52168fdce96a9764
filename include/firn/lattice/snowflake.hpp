#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/lattice/lattice.hpp>
#include <firn/lattice/rules/boolean.hpp>
#include <firn/lattice/rules/moment_kernel.hpp>
#include <firn/lattice/rules/number_kernel.hpp>
#include <firn/text/typed_text.hpp>

// The rules of Snowflake's INFER_SCHEMA. Unlike firn's own they drop leading zeros and zones, as Snowflake does.
namespace firn {
namespace detail::snowflake {

struct boolean : rule::boolean {
  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& opts) {
    return read_boolean(text, opts) || read_boolean_word(text);
  }

  struct kernel {
    using stored = bool;
    static bool read(padded_text text, bool& truth) {
      if (rule::boolean::kernel::read(text, truth)) return true;
      const auto word = read_boolean_word(text);
      truth = word.value_or(false);
      return word.has_value();
    }
  };
  static std::optional<kernel> fast(const rule_options& opts) {
    return rule::boolean::fast(opts) ? std::optional(kernel{}) : std::nullopt;
  }
};

/// Snowflake reads a lone point as 0, and knows no groups and no minus but `-`.
constexpr std::optional<written_number> split(std::string_view text) {
  const auto number = split_number(text == "." ? "0" : text, '.');
  return number && number->group == group_none && text.find('\xE2') == std::string_view::npos ? number : std::nullopt;
}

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

/// NUMBER, and REAL where that cannot hold the values.
struct number {
  static constexpr cell_kind json_kind = cell_kind::number;
  struct state {
    int whole = 1;
    int scale = 0;
    bool exact = true;
    bool real = true;
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    const auto written = split(text);
    seen.real = seen.real && (written ? real_holds(*written) : is_non_finite(text) || hex_number(text));
    seen.exact = seen.exact && written && !written->has_exponent;
    if (seen.exact) {
      const significand digits = significand_of(*written);
      const bool bare_zero = digits.digits == 0 && !opts.json;
      seen.whole = std::max(seen.whole, digits.digits == 0 ? 1 : digits.magnitude);
      seen.scale = std::max(seen.scale, bare_zero ? 0 : static_cast<int>(written->fraction.size()));
    }
    if (!seen.exact || seen.whole + seen.scale > type::max_precision) seen = {0, 0, false, seen.real};
    return seen.exact || seen.real;
  }

  static constexpr candidate_list candidates(const state& seen) {
    candidate_list result;
    if (seen.exact) result.push_back({type::number(seen.whole + seen.scale, seen.scale)});
    if (seen.real) result.push_back({type::real()});
    return result;
  }

  /// The exact digits as text, which each of the two types then reads.
  static std::string convert(std::string_view text) {
    const auto hex = hex_number(text);
    return hex ? std::to_string(*hex) : std::string(text == "." ? "0" : text);
  }

  using kernel = number_kernel;

  static std::optional<kernel> fast(const state& seen, const rule_options& /*opts*/, const candidate& as) {
    const unsigned whole = seen.exact ? static_cast<unsigned>(seen.whole) : 31U;
    return kernel{{.whole = std::min(whole, seen.real ? 15U : 31U),
                   .marked_whole = whole,
                   .fraction = seen.exact ? static_cast<unsigned>(seen.scale) : 31U,
                   .significant = seen.real ? 17U : 31U,
                   .exponent = !seen.exact},
                  as.type.scale};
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
  static firn::date convert(std::string_view text) { return read(text).value_or(firn::date{}); }

  using kernel = moment_kernel;
  static std::optional<kernel> fast(const rule_options& /*opts*/) {
    const unsigned layouts = moment_forms::bit_of(date_layout::iso) | moment_forms::bit_of(date_layout::day_dash_name) |
                             moment_forms::bit_of(date_layout::slashes);
    return kernel({.dates = true, .layouts = static_cast<std::uint16_t>(layouts), .order = spelling::month_first}, {});
  }
};

struct time {
  static constexpr firn::type type = firn::type::time();
  static constexpr std::optional<time_of_day> read(std::string_view text) {
    if (text.find(',') != std::string_view::npos) return std::nullopt;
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
  static time_of_day convert(std::string_view text) { return read(text).value_or(time_of_day{}); }

  using kernel = moment_kernel;
  static std::optional<kernel> fast(const rule_options& /*opts*/) {
    return kernel({.times_of_day = true, .comma_fractions = false}, {});
  }
};

struct timestamp {
  static constexpr firn::type type = firn::type::timestamp_ntz();
  static constexpr std::optional<firn::timestamp> read(std::string_view text) {
    const auto moment = split_moment(text, true);
    if (!moment || !moment->time || moment->time == end_of_day || text.find(',') != std::string_view::npos)
      return std::nullopt;
    return to_timestamp(*moment->day_first, *moment->time);
  }
  static constexpr bool accepts(std::string_view text) { return read(text).has_value(); }
  static firn::timestamp convert(std::string_view text) { return read(text).value_or(firn::timestamp{}); }

  /// The local time is stored, with or without a zone after it.
  using kernel = moment_kernel;
  static std::optional<kernel> fast(const rule_options& /*opts*/) {
    return kernel({.local_times = true,
                   .zoned_times = true,
                   .layouts = moment_forms::bit_of(date_layout::iso),
                   .comma_fractions = false},
                  {.json = true});
  }
};

}  // namespace detail::snowflake

namespace lattice {

/// The types that Snowflake's INFER_SCHEMA gives. Where its answer depends on row order, the one that loses nothing.
struct snowflake : with_traits<lattice_traits{.forgiving = false, .mixed_as_text = true}, detail::snowflake::boolean,
                               detail::snowflake::number, detail::snowflake::date, detail::snowflake::time,
                               detail::snowflake::timestamp> {};

}  // namespace lattice
}  // namespace firn
