#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/parse_unsigned.hpp>
#include <firn/expr/bind.hpp>
#include <firn/sql/syntax/tree.hpp>

// Literals, and calls on bound terms.
namespace firn::detail::sql {

/// Binds a tree whose columns are bound already.
inline term bound(const term& tree) {
  scope no_columns;
  no_columns.reads_text = true;
  return bind_term(tree, no_columns);
}
inline term bound_call(std::string name, terms arguments) {
  return bound(call_term(std::move(name), std::move(arguments)));
}
inline term bound_value(value item) { return bound(literal_term(std::move(item))); }

/// For a term that reads no column.
inline value value_of(const term& item) { return evaluate(item, {batch{.rows = 1}}).at(0); }

/// Exact if 38 digits hold it. Otherwise it needs an exponent, and is a REAL.
inline value number_literal(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  const auto number = split_number(text, '.');
  if (number) {
    const significand found = significand_of(*number);
    const auto scale =
        number->has_exponent ? std::max(found.digits - found.magnitude, 0) : static_cast<int>(number->fraction.size());
    const auto unscaled =
        scale <= type::max_precision ? to_unscaled(*number, type::max_precision, scale) : std::nullopt;
    if (unscaled) return decimal{*unscaled, scale};
    if (number->has_exponent && in_double_range(*number)) return nearest_double(*number);
  }
  throw_usage(fmt::format("the number {} is out of range", shortened(text)),
              "a NUMBER has at most 38 digits, and a REAL is written with an exponent, as in 1e40");
}

/// Nothing if it is no literal.
inline std::optional<value> literal_value(const expression& tree) {
  switch (tree.form) {
    case expression_form::null: return value();
    case expression_form::variable: return tree.held;
    case expression_form::boolean: return value(tree.text == "TRUE");
    case expression_form::string: return value(tree.text);
    case expression_form::number: return number_literal(tree.text);
    case expression_form::hex: {
      value bytes = parse_binary(tree.text, binary_format::hex);
      if (is_null(bytes)) throw_usage("X'...' needs pairs of hexadecimal digits");
      return bytes;
    }
    default: return std::nullopt;
  }
}

/// A cast that minds the `n` of `VARCHAR(n)`, `BINARY(n)`, `TIME(n)` and `TIMESTAMP(n)`.
inline term sized_cast(const term& from, const expression& cast, expr_form form) {
  term plain = written_cast(from, cast.type, form);
  const kind to = cast.type.kind;
  const auto size = parse_unsigned(cast.text);
  const bool limits = size && (has_clock(to) ? *size < 9 : to == kind::text || to == kind::binary);
  return limits ? bound_call("WITHIN SIZE",
                             {plain, literal_term(decimal{*size}), literal_term(form == expr_form::try_cast)})
                : plain;
}

/// `moment + INTERVAL '1 day, 2 hours'`. A length with no unit is in seconds.
inline term with_interval(term moment, std::string_view lengths, bool subtracts) {
  for (const std::string& each : split(lengths, ',')) {
    const std::string_view length = trimmed(each);
    const std::size_t unit_start = std::min(length.find_first_not_of("+-0123456789"), length.size());
    const value count = parse_as(length.substr(0, unit_start), type::bigint());
    const std::string_view unit = unit_start == length.size() ? "SECOND" : trimmed(length.substr(unit_start));
    if (is_null(count))
      throw_usage(fmt::format("'{}' is no interval", shortened(lengths)), "write it as '1 day, 2 hours'");
    const term amount = subtracts ? call_term("NEGATE", {literal_term(count)}) : literal_term(count);
    moment = bound_call("DATEADD", {text_term(unit), amount, moment});
  }
  return moment;
}

}  // namespace firn::detail::sql
