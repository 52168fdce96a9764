#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/lattice/rules/number_doubts.hpp>
#include <firn/lattice/rules/number_kernel.hpp>
#include <firn/text/number.hpp>

namespace firn {
namespace detail {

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
    number_doubts doubts{};
    // While both marks are possible, these two tell whether one is too likely to doubt.
    bool has_bare = false;  ///< A value with neither mark, such as `870`.
    char delimiter = '\0';

    [[nodiscard]] constexpr bool both() const { return point.possible() && comma.possible(); }
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    const bool point = seen.point.possible() && (opts.json || opts.decimal_mark != spelling::decimal_comma);
    const bool comma = seen.comma.possible() && !opts.json && opts.decimal_mark != spelling::decimal_point;
    const auto with_point = point ? split_number(text, '.') : std::nullopt;
    const auto with_comma = comma ? split_number(text, ',') : std::nullopt;
    const number_needs as_point = point ? needs_of(text, with_point, '.', opts) : number_needs::none();
    const number_needs as_comma = comma ? needs_of(text, with_comma, ',', opts) : number_needs::none();
    seen.point = seen.point | as_point;
    seen.comma = seen.comma | as_comma;
    if (!seen.point.possible() && !seen.comma.possible()) return false;
    if (opts.decimal_mark == spelling::undecided && seen.both() && as_point != as_comma) return false;

    const auto& number = seen.comma.possible() ? with_comma : with_point;
    number && !opts.json ? seen.doubts.observe(*number, opts) : void(seen.doubts = number_doubts::none());
    if (!seen.comma.possible()) seen.doubts.lists = seen.doubts.two_decimals = false;
    seen.mark_matters = seen.mark_matters || as_point != as_comma || !seen.both();
    seen.has_bare = seen.has_bare || !seen.both() || as_point == as_comma;
    seen.delimiter = opts.delimiter;
    if (!seen.both()) seen.point.marked = seen.comma.marked = false;
    return true;
  }

  static constexpr candidate_list candidates(const state& seen) {
    candidate_list result;
    const bool doubtful = is_doubtful(seen);
    const auto add = [&](const number_needs& needs, spelling how) {
      const type exact = Exact == kind::number ? type::number(needs.whole + needs.scale, needs.scale) : type::bigint();
      if (needs.exact()) result.push_back({exact, how, false, needs.marked, doubtful});
      if (needs.real) result.push_back({type::real(), how, needs.approximate, needs.marked, doubtful});
    };
    add(seen.point, seen.mark_matters ? spelling::decimal_point : spelling::none);
    if (seen.mark_matters) add(seen.comma, spelling::decimal_comma);
    return result;
  }

  using kernel = number_kernel;

  static std::optional<kernel> fast(const state& seen, const rule_options& /*opts*/, const candidate& as) {
    // The kernel reads plain numbers, which would clear such doubts.
    if (seen.doubts.codes() || (seen.doubts.lists && seen.mark_matters)) return std::nullopt;
    return kernel{limits_of(seen, as.spelling == spelling::decimal_comma), as.type.scale};
  }

 private:
  static constexpr bool is_doubtful(const state& seen) {
    if (seen.both() && seen.mark_matters) {
      return is_mark_doubtful(seen.delimiter, seen.point.marked, seen.comma.marked, seen.has_bare);
    }
    return seen.doubts.codes() || (!seen.point.possible() && seen.doubts.lists && !seen.doubts.two_decimals);
  }

  static constexpr number_needs needs_of(std::string_view text, const std::optional<written_number>& number, char mark,
                                         const rule_options& opts) {
    constexpr std::uint8_t inexact = number_needs::inexact;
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

  /// The plain numbers that would leave the state as it is, as they read with one of the marks.
  static constexpr number_limits limits_of(const state& seen, bool comma) {
    const number_needs& needs = comma ? seen.comma : seen.point;
    const number_needs& other = comma ? seen.point : seen.comma;
    const unsigned unchecked_whole = needs.real ? 15 : (Exact == kind::number ? 31 : 18);
    const unsigned real_digits = needs.approximate ? 17 : 15;
    // A space stands for all kinds of space, of which the kernel reads the plain one.
    const char group = needs.groups == group_by_space ? ' ' : (needs.groups == group_by_apostrophe ? '\'' : '\0');
    number_limits limits{.mark = comma ? ',' : '.',
                         .whole = std::min<unsigned>(needs.whole, unchecked_whole),
                         .marked_whole = needs.whole,
                         .fraction = needs.scale,
                         .significant = needs.real ? real_digits : 31,
                         .exponent = !needs.exact(),
                         .negative = seen.doubts.lists ? 0U : 1U,
                         .grouped_whole = needs.groups != group_any ? needs.whole : 0U,
                         .group = group};
    if (!seen.both()) return limits;
    // While both marks are possible, so must a value with one be: it looks like `12.345` or `12,345`.
    const bool marks = needs.marked && other.groups == group_by_other_mark && other.whole > 3;
    const bool groups = other.marked && needs.groups == group_by_other_mark && other.scale >= 3;
    limits.whole = seen.has_bare ? std::min<unsigned>(limits.whole, other.whole) : 0;
    limits.marked_whole = marks ? std::min<unsigned>({3, needs.whole, other.whole - 3U}) : 0;
    limits.grouped_whole = groups ? std::min<unsigned>({6, needs.whole, other.whole + 3U}) : 0;
    if (group != '\0' && seen.has_bare) limits.grouped_whole = limits.whole;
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
