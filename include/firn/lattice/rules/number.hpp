#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/text/cell_kernels.hpp>
#include <firn/text/number.hpp>

namespace firn {
namespace detail {

/// Whether a number is really a code: `007`, `+14155550123`, `2310009E13`.
constexpr bool is_identifier(const written_number& n) {
  if (n.whole_digits > 1 && n.whole.front() == '0') return true;
  if (n.has_mark) return false;
  if (n.has_exponent) return n.whole_digits >= 4 && n.sign == '\0' && !n.exponent_signed;
  return n.sign == '+' && n.whole_digits >= 8;
}

/// What a column's values need when they are read with one decimal mark.
struct number_needs {
  static constexpr std::uint8_t inexact = 99;  ///< As `whole` and `scale`: no exact type holds them.

  std::uint8_t groups = group_any;  ///< The separators left. None: the values are no numbers with this mark.
  std::uint8_t whole = 1;
  std::uint8_t scale = 0;
  bool real = true;
  bool approximate = false;
  bool marked = false;

  static constexpr number_needs none() { return {0, inexact, inexact, false, true}; }
  [[nodiscard]] constexpr bool possible() const { return groups != 0; }
  [[nodiscard]] constexpr bool exact() const { return whole != inexact; }

  /// Gives equal needs one form, so that states can be compared.
  [[nodiscard]] constexpr number_needs normalized() const {
    number_needs result = *this;
    if (whole + scale > type::max_precision) result.whole = result.scale = inexact;
    result.approximate = approximate || !real;
    return groups == 0 || (!result.exact() && !real) ? none() : result;
  }

  friend constexpr number_needs operator|(const number_needs& a, const number_needs& b) {
    return number_needs{static_cast<std::uint8_t>(a.groups & b.groups),
                        std::max(a.whole, b.whole),
                        std::max(a.scale, b.scale),
                        a.real && b.real,
                        a.approximate || b.approximate,
                        a.marked || b.marked}
        .normalized();
  }
  friend constexpr bool operator==(const number_needs&, const number_needs&) = default;
};

/// `Exact` is the type for numbers that need no REAL: `kind::number` or `kind::bigint`.
template <kind Exact>
struct number_rule {
  static constexpr cell_kind json_kind = cell_kind::number;

  struct state {
    number_needs point{};
    number_needs comma{};
    bool mark_matters = false;  ///< Whether a value such as `1.234` reads both ways.
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    const bool point = seen.point.possible() && (opts.json || opts.decimal_mark != spelling::decimal_comma);
    const bool comma = seen.comma.possible() && !opts.json && opts.decimal_mark != spelling::decimal_point;
    const number_needs as_point = point ? needs_of(text, '.', opts) : number_needs::none();
    const number_needs as_comma = comma ? needs_of(text, ',', opts) : number_needs::none();
    seen = merge(seen, {as_point, as_comma, as_point != as_comma});
    return seen.point.possible() || seen.comma.possible();
  }

  static constexpr state merge(const state& a, const state& b) {
    state result{a.point | b.point, a.comma | b.comma};
    result.mark_matters = a.mark_matters || b.mark_matters || !result.point.possible() || !result.comma.possible();
    if (!result.point.possible() || !result.comma.possible()) result.point.marked = result.comma.marked = false;
    return result;
  }

  static constexpr candidate_list candidates(const state& seen) {
    candidate_list result;
    const auto add = [&](const number_needs& needs, spelling how) {
      const type exact = Exact == kind::number ? type::number(needs.whole + needs.scale, needs.scale) : type::bigint();
      if (needs.exact()) result.push_back({exact, how, false, needs.marked});
      if (needs.real) result.push_back({type::real(), how, needs.approximate, needs.marked});
    };
    add(seen.point, seen.mark_matters ? spelling::decimal_point : spelling::none);
    if (seen.mark_matters) add(seen.comma, spelling::decimal_comma);
    return result;
  }

  static known_values known(const state& seen, const rule_options& /*chosen*/) { return {.numbers = limits_of(seen)}; }

 private:
  static constexpr number_needs needs_of(std::string_view text, char mark, const rule_options& opts) {
    constexpr std::uint8_t inexact = number_needs::inexact;
    const auto number = split_number(text, mark);
    if (!number) return is_non_finite(text) ? number_needs{group_any, inexact, inexact} : number_needs::none();
    const bool dangling_comma = mark == ',' && number->has_mark && (number->whole.empty() || number->fraction.empty());
    if (dangling_comma || (!opts.json && is_identifier(*number))) return number_needs::none();

    const std::size_t scale =
        opts.trailing_zeros_count ? number->fraction.size() : number->fraction.find_last_not_of('0') + 1;
    const bool exact = !number->has_exponent && (Exact == kind::number || (scale == 0 && to_bigint(*number)));
    const bool is_short = !number->has_exponent && number->whole.size() + number->fraction.size() <= 15;
    return number_needs{
        .groups = number->group == group_none ? group_any : number->group,
        .whole = static_cast<std::uint8_t>(exact ? std::clamp<int>(number->whole_digits, 1, inexact) : inexact),
        .scale = static_cast<std::uint8_t>(std::min<std::size_t>(scale, inexact)),
        .real = is_short || real_holds(*number),
        .approximate = !is_short && significand_of(*number).digits > 15,
        .marked = number->has_mark}
        .normalized();
  }

  /// The plain numbers that would leave the state as it is.
  static constexpr number_limits limits_of(const state& seen) {
    const number_needs& needs = seen.point.possible() ? seen.point : seen.comma;
    const unsigned unchecked_whole = needs.real ? 15 : (Exact == kind::number ? 31 : 18);
    const unsigned real_digits = needs.approximate ? 17 : 15;
    number_limits limits{.mark = seen.point.possible() ? '.' : ',',
                         .whole = std::min<unsigned>(needs.whole, unchecked_whole),
                         .marked_whole = needs.whole,
                         .fraction = needs.scale,
                         .significant = needs.real ? real_digits : 31,
                         .exponent = !needs.exact()};
    if (!seen.point.possible() || !seen.comma.possible()) return limits;
    // While both marks are possible, so must a value with a point be: it looks like `12.345`.
    const bool grouped = seen.comma.groups == group_by_other_mark && seen.comma.whole > 3;
    limits.whole = std::min<unsigned>(limits.whole, seen.comma.whole);
    limits.marked_whole = grouped ? std::min<unsigned>({3, needs.whole, seen.comma.whole - 3U}) : 0;
    limits.least_fraction = 3;
    limits.fraction = std::min<unsigned>(needs.scale, 3);
    limits.marked_zero = limits.exponent = false;
    return limits;
  }
};

}  // namespace detail

namespace rule {

/// Exact NUMBER(p,s), or REAL where that cannot hold the values.
struct number : detail::number_rule<kind::number> {};

/// BIGINT, or REAL where that cannot hold the values.
struct machine_number : detail::number_rule<kind::bigint> {};

}  // namespace rule
}  // namespace firn
