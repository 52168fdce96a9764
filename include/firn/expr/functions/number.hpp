#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string>
#include <string_view>

#include <firn/expr/functions/arithmetic.hpp>
#include <firn/expr/functions/comparison.hpp>
#include <firn/expr/functions/number_format.hpp>

namespace firn::detail {

enum class round_mode : std::uint8_t { nearest, down, up, to_zero, half_to_even };

inline type gives_rounded(const terms& arguments) {
  const type& of = arguments[0]->type;
  if (of.kind == kind::real && arguments.size() == 3) throw_usage("a rounding mode needs a NUMBER", "cast the value");
  if (of.kind == kind::real) return type::real();
  if (arguments.size() > 1 && (!arguments[1]->folded || arguments[1]->folded->is_null(0)))
    return type::number(type::max_precision, of.scale);
  const std::int64_t scale =
      arguments.size() == 1 ? 0 : std::get<std::int64_t>(constant_argument(arguments, 1, "a scale"));
  return capped_number(whole_digits(of) + static_cast<int>(std::clamp<std::int64_t>(scale, -38, -1) * -1),
                       static_cast<int>(std::clamp<std::int64_t>(scale, 0, of.scale)));
}

inline double round_real(double number, std::int64_t scale, round_mode mode) {
  const double factor = std::pow(10.0, std::abs(static_cast<double>(std::clamp<std::int64_t>(scale, -308, 308))));
  const double shifted = scale < 0 ? number / factor : number * factor;
  const auto unshifted = [&](double whole) { return scale < 0 ? whole * factor : whole / factor; };
  // A number with nothing to drop stays, though shifting is inexact: 1.1 * 100 is above 110.
  const bool is_whole = scale >= 0 && std::abs(shifted) >= 0x1p53;
  if (is_whole || unshifted(std::round(shifted)) == number) return number;
  const std::array whole{std::round(shifted), std::floor(shifted), std::ceil(shifted), std::trunc(shifted)};
  return unshifted(whole[static_cast<std::size_t>(mode)]);
}

inline value round_number(const call_row& in, round_mode mode) {
  if (in.kind_of(0) == kind::real) return round_real(in.real(0), in.whole(1), mode);
  const decimal number = in.number(0);
  const auto scale = static_cast<int>(std::clamp<std::int64_t>(in.whole(1), -38, number.scale));
  const bool drops_all = number.scale - scale > type::max_precision;
  const int128 unit = power_of_ten(drops_all ? type::max_precision : number.scale - scale);
  const int128 rest = number.unscaled % unit;
  const bool stays_even = magnitude_of(rest) * 2 == magnitude_of(unit) && number.unscaled / unit % 2 == 0;
  const bool to_nearest = mode == round_mode::nearest || (mode == round_mode::half_to_even && !stays_even);
  int128 units = to_nearest && !drops_all ? divide_rounding(number.unscaled, unit) : number.unscaled / unit;
  units += (mode == round_mode::up && rest > 0 ? 1 : 0) - (mode == round_mode::down && rest < 0 ? 1 : 0);
  return decimal{units * power_of_ten(std::max(-scale, 0)), std::max(scale, 0)};
}

inline value round_in_mode(const call_row& in) {
  const std::string_view mode = in.text(2, "HALF_AWAY_FROM_ZERO");
  if (equals_ignoring_case(mode, "HALF_AWAY_FROM_ZERO")) return round_number(in, round_mode::nearest);
  if (equals_ignoring_case(mode, "HALF_TO_EVEN")) return round_number(in, round_mode::half_to_even);
  throw_usage(fmt::format("there is no rounding mode '{}'", shortened(mode)),
              "write 'HALF_AWAY_FROM_ZERO' or 'HALF_TO_EVEN'");
}

inline int sign_of(const call_row& in) {
  return in.kind_of(0) == kind::real ? compare_reals(in.real(0), 0) : compare_plain<int128>(in.number(0).unscaled, 0);
}

inline value negated(const call_row& in) {
  return in.kind_of(0) == kind::real ? value(-in.real(0)) : value(decimal{-in.number(0).unscaled, in.number(0).scale});
}

inline value defined_result(const call_row& in, bool defined, double result) {
  if (!defined) throw_data(fmt::format("{} is not defined for {}", in.call.name, in.real(0)));
  return result;
}

inline value extreme_of(const call_row& in, int better) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < in.size(); ++i) {
    if (compare_rows(in.columns[i], in.row_in(i), in.columns[best], in.row_in(best)) == better) best = i;
  }
  return in.at(best);
}

/// What SQL makes of text in a sum: Snowflake's five decimals, but with an error where it would round.
inline constexpr type number_for_text = type::number(type::max_precision, 5);

inline value text_as_number(const call_row& in) {
  const std::string_view text = trimmed(in.text(0));
  const auto number = split_plain_number(text);
  const auto unscaled = number ? to_unscaled(*number, number_for_text.precision, number_for_text.scale) : std::nullopt;
  if (unscaled) return decimal{*unscaled, number_for_text.scale};
  throw_data(fmt::format("'{}' is no {}", shortened(text), number_for_text), "cast the text to the type that you mean");
}

inline std::span<const builtin> number_functions() {
  using in = const call_row&;
  constexpr auto truth = gives<kind::boolean>;
  constexpr auto real = gives<kind::real>;
  static constexpr auto table = std::to_array<builtin>({
      {"+", takes(arg::number, arg::number), gives_arithmetic<'+'>, nullptr, "=", false, arithmetic},
      {"-", takes(arg::number, arg::number), gives_arithmetic<'-'>, nullptr, "=", false, arithmetic},
      {"*", takes(arg::number, arg::number), gives_arithmetic<'*'>, nullptr, "=", false, arithmetic},
      {"/", takes(arg::number, arg::number), gives_arithmetic<'/'>, nullptr, "=", false, arithmetic},
      {"%", takes(arg::number, arg::number), gives_arithmetic<'%'>, nullptr, "=", false, arithmetic},
      {"=", takes(arg::any, arg::any), truth, nullptr, "=", false, compare_columns},
      {"<>", takes(arg::any, arg::any), truth, nullptr, "=", false, compare_columns},
      {"<", takes(arg::any, arg::any), truth, nullptr, "=", false, compare_columns},
      {"<=", takes(arg::any, arg::any), truth, nullptr, "=", false, compare_columns},
      {">", takes(arg::any, arg::any), truth, nullptr, "=", false, compare_columns},
      {">=", takes(arg::any, arg::any), truth, nullptr, "=", false, compare_columns},
      {"NOT", takes(arg::boolean), truth, nullptr, "=", false, negation},
      {"IS NULL", takes(arg::any), truth, nullptr, "=", true, null_test},
      // These four do not compute all their arguments, so `evaluate` runs them itself.
      {"AND", takes(arg::boolean, arg::boolean).and_more(), truth, nullptr, "="},
      {"OR", takes(arg::boolean, arg::boolean).and_more(), truth, nullptr, "="},
      {"CASE", takes(arg::any, arg::any, arg::any).and_more(),
       [](const terms& arguments) { return arguments.back()->type; }, nullptr, "="},
      {"COALESCE", takes(arg::any).and_more(), gives_first, nullptr, "="},
      {"TEXT AS NUMBER", takes(arg::text), [](const terms&) { return number_for_text; }, text_as_number, "{0}"},
      {"NEGATE", takes(arg::number), gives_first, negated, "="},
      {"ABS", takes(arg::number), gives_first, [](in a) { return sign_of(a) < 0 ? negated(a) : a.at(0); }, "="},
      {"SIGN", takes(arg::number), [](const terms&) { return type::number(1); },
       [](in a) { return to_value(sign_of(a)); }, "="},
      {"ROUND", takes(arg::number).and_maybe(arg::whole, arg::text), gives_rounded, round_in_mode, "="},
      {"FLOOR", takes(arg::number).and_maybe(arg::whole), gives_rounded,
       [](in a) { return round_number(a, round_mode::down); }, "="},
      {"CEIL", takes(arg::number).and_maybe(arg::whole), gives_rounded,
       [](in a) { return round_number(a, round_mode::up); }, "="},
      {"TRUNC", takes(arg::number).and_maybe(arg::whole), gives_rounded,
       [](in a) { return round_number(a, round_mode::to_zero); }, "="},
      {"SQRT", takes(arg::real), real, [](in a) { return defined_result(a, !(a.real(0) < 0), std::sqrt(a.real(0))); },
       "="},
      {"LN", takes(arg::real), real, [](in a) { return defined_result(a, !(a.real(0) <= 0), std::log(a.real(0))); },
       "="},
      {"EXP", takes(arg::real), real, [](in a) { return value(std::exp(a.real(0))); }, "="},
      {"CBRT", takes(arg::real), real, [](in a) { return value(std::cbrt(a.real(0))); }, "="},
      {"SIN", takes(arg::real), real, [](in a) { return value(std::sin(a.real(0))); }, "="},
      {"COS", takes(arg::real), real, [](in a) { return value(std::cos(a.real(0))); }, "="},
      {"TAN", takes(arg::real), real, [](in a) { return value(std::tan(a.real(0))); }, "="},
      {"ASIN", takes(arg::real), real,
       [](in a) { return defined_result(a, !(std::abs(a.real(0)) > 1), std::asin(a.real(0))); }, "="},
      {"ACOS", takes(arg::real), real,
       [](in a) { return defined_result(a, !(std::abs(a.real(0)) > 1), std::acos(a.real(0))); }, "="},
      {"ATAN", takes(arg::real), real, [](in a) { return value(std::atan(a.real(0))); }, "="},
      {"ATAN2", takes(arg::real, arg::real), real, [](in a) { return value(std::atan2(a.real(0), a.real(1))); }, "="},
      {"RADIANS", takes(arg::real), real, [](in a) { return value(a.real(0) * (std::numbers::pi / 180)); }, "="},
      {"DEGREES", takes(arg::real), real, [](in a) { return value(a.real(0) * (180 / std::numbers::pi)); }, "="},
      {"BITAND", takes(arg::whole, arg::whole), gives<kind::bigint>,
       [](in a) { return value(a.whole(0) & a.whole(1)); }, "({0} & {1})"},
      {"BITOR", takes(arg::whole, arg::whole), gives<kind::bigint>, [](in a) { return value(a.whole(0) | a.whole(1)); },
       "({0} | {1})"},
      {"BITXOR", takes(arg::whole, arg::whole), gives<kind::bigint>,
       [](in a) { return value(a.whole(0) ^ a.whole(1)); }, "xor({*})"},
      {"LEAST", takes(arg::any).and_more(), gives_first, [](in a) { return extreme_of(a, -1); },
       "CASE WHEN list_count([{*}]) = len([{*}]) THEN least({*}) END"},
      {"GREATEST", takes(arg::any).and_more(), gives_first, [](in a) { return extreme_of(a, 1); },
       "CASE WHEN list_count([{*}]) = len([{*}]) THEN greatest({*}) END"},
      {"WITHOUT FORMAT", takes(arg::text, arg::text, arg::boolean), gives<kind::text>, without_number_format},
      {"POWER", takes(arg::real, arg::real), real, [](in a) { return value(std::pow(a.real(0), a.real(1))); }, "="},
  });
  return table;
}

}  // namespace firn::detail
