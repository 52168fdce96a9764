#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <firn/expr/builtin.hpp>
#include <firn/expr/order.hpp>

namespace firn::detail {

inline constexpr std::array<std::string_view, 6> comparison_names{"=", "<>", "<", "<=", ">", ">="};

inline bool is_comparison(const expr_node& node) {
  return std::any_of(comparison_names.begin(), comparison_names.end(), [&](auto name) { return node.is_call(name); });
}

/// Whether the comparison holds of two values in this order.
inline bool satisfies(std::string_view comparison, int order) {
  return comparison.find(order < 0 ? '<' : (order > 0 ? '>' : '=')) != std::string_view::npos;
}

template <class T, class Test>
buffer test_pairs(const column& a, const column& b, std::size_t rows, Test test) {
  const char* x = a.buffers().values.data();
  const char* y = b.buffers().values.data();
  return bitmap_of(rows, [=, di = step_of(a), dj = step_of(b)](std::size_t row) {
    return test(item_at<T>(x, row * di), item_at<T>(y, row * dj));
  });
}

template <class T>
buffer test_plain(const column& a, const column& b, std::size_t rows, bool equality) {
  return equality ? test_pairs<T>(a, b, rows, [](T x, T y) { return x == y; })
                  : test_pairs<T>(a, b, rows, [](T x, T y) { return x < y; });
}

/// The rows in which `a` is less than `b` or, with `equality`, the same.
inline buffer less_or_same(const column& a, const column& b, std::size_t rows, bool equality) {
  const type& of = a.type();
  const std::size_t di = step_of(a);
  const std::size_t dj = step_of(b);
  const bool same_form = value_width(of) == value_width(b.type()) && of.scale == b.type().scale &&
                         a.buffers().nanos.empty() && b.buffers().nanos.empty();
  if (of.kind == kind::real && !equality)
    return test_pairs<double>(a, b, rows, [](double x, double y) { return real_less(x, y); });
  if (same_form && of.kind == kind::date) return test_plain<std::int32_t>(a, b, rows, equality);
  if (same_form && of.kind != kind::real && value_width(of) == 8) return test_plain<std::int64_t>(a, b, rows, equality);
  if (of.kind == kind::text && equality) {
    return bitmap_of(
        rows, [&](std::size_t row) { return a.get<std::string_view>(row * di) == b.get<std::string_view>(row * dj); });
  }
  return bitmap_of(rows, [&](std::size_t row) {
    return !a.is_null(row * di) && !b.is_null(row * dj) &&
           compare_rows(a, row * di, b, row * dj) == (equality ? 0 : -1);
  });
}

/// The number that a VARIANT holds or spells. NULL for a JSON null.
inline value loose_number(const nested_view& item) {
  if (item.is_null()) return {};
  value number = item.scalar();
  if (const auto* text = std::get_if<std::string>(&number)) {
    const value whole = parse_as(*text, type::number(type::max_precision), spelling::none, {.groups = false});
    number = !is_null(whole) ? whole : convert_scalar(number, type::real());
  }
  if (!real_of(number)) throw_not_castable(std::string(item.text().value_or(to_string(item))), type::real());
  return number;
}

/// A VARIANT against a number. No cast would do, as any one type would round some of its numbers.
inline value compare_loosely(const call_row& in) {
  std::array<value, 2> sides;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    sides[i] = is_nested(in.kind_of(i)) ? loose_number(in.view(i)) : in.at(i);
    if (is_null(sides[i])) return {};
  }
  return satisfies(in.call.name, compare_numbers(sides[0], sides[1]));
}

/// Gives a constant the other side's type if that holds it, so that stored integers are compared.
inline void align_constant(column& constant, const type& other) {
  if (constant.size() != 1 || !is_exact_number(other.kind) || constant.type() == other) return;
  if (const auto same = cast_value(constant.at(0), other)) constant = one_row(other, *same);
}

inline column compare_columns(std::span<const column> in, const expr_node& call, std::size_t rows) {
  if (is_nested(in[0].type().kind) != is_nested(in[1].type().kind)) {
    return apply_by_row({.name = {}, .parameters = {}, .result = nullptr, .for_row = compare_loosely}, {in, call},
                        rows);
  }
  column a = in[0];
  column b = in[1];
  align_constant(b, a.type());
  align_constant(a, b.type());
  const std::string_view name = call.name;
  if (name == ">" || name == "<=") std::swap(a, b);
  const buffer bits = less_or_same(a, b, rows, name == "=" || name == "<>");
  return column_from(type::boolean(), rows,
                     {.validity = valid_in_both(a, b, rows), .values = name.size() == 2 ? inverted(bits, rows) : bits});
}

/// The rows of a BOOLEAN column that hold `wanted`.
inline buffer bits_where(const column& truth, bool wanted, std::size_t rows) {
  if (truth.size() == 1) return all_bits(rows, !truth.is_null(0) && truth.get<bool>(0) == wanted);
  const buffer bits = wanted ? truth.buffers().values : inverted(truth.buffers().values, rows);
  return truth.null_count() == 0 ? bits : both(bits, valid_bits(truth, rows), rows);
}

inline column negation(std::span<const column> in, const expr_node& call, std::size_t rows) {
  const column_buffers& truth = in[0].buffers();
  return {call.type, rows, in[0].null_count(), {.validity = truth.validity, .values = inverted(truth.values, rows)}};
}

inline column null_test(std::span<const column> in, const expr_node& call, std::size_t rows) {
  return {call.type, rows, 0, {.values = inverted(valid_bits(in[0], rows), rows)}};
}

}  // namespace firn::detail
