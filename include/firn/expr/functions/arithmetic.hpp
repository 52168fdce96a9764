#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <firn/expr/builtin.hpp>

// The five operators on numbers: exact on NUMBER, with the result types that Snowflake gives.
namespace firn::detail {

/// The digits before the point.
inline int whole_digits(const type& t) { return t.kind == kind::bigint ? 19 : t.precision - t.scale; }
inline type capped_number(int whole, int scale) { return type::number(std::clamp(whole + scale, 1, 38), scale); }

inline type arithmetic_type(char operation, const type& a, const type& b) {
  if (a.kind == kind::real || b.kind == kind::real) return type::real();
  const int scale = std::max(a.scale, b.scale);
  const int whole = std::max(whole_digits(a), whole_digits(b));
  if (operation == '*') {
    const int kept = std::min(a.scale + b.scale, std::max(scale, 12));
    return capped_number(whole_digits(a) + whole_digits(b) + (kept < a.scale + b.scale ? 1 : 0), kept);
  }
  if (operation == '/')
    return capped_number(whole_digits(a) + b.scale, std::max<int>(a.scale, std::min(a.scale + 6, 12)));
  return capped_number(whole + (operation == '%' ? 0 : 1), scale);
}

template <char Operation>
type gives_arithmetic(const terms& arguments) {
  return arithmetic_type(Operation, arguments[0]->type, arguments[1]->type);
}

[[noreturn]] inline void throw_division_by_zero() { throw_data("division by zero", "DIV0 and NULLIF avoid it"); }

/// `a` times 10^`shift` over `b`, rounded, by long division where the product is too wide. False if it overflows.
inline bool divide_shifted(int128 a, int128 b, int shift, int128& quotient) {
  if (shift <= type::max_precision && !__builtin_mul_overflow(a, power_of_ten(shift), &quotient)) {
    quotient = divide_rounding(quotient, b);
    return true;
  }
  const uint128 divisor = magnitude_of(b);
  uint128 whole = magnitude_of(a) / divisor;
  uint128 rest = magnitude_of(a) % divisor;
  for (; shift > 0; --shift) {
    if (whole >= magnitude_of(power_of_ten(type::max_precision - 1))) return false;
    whole *= 10;
    const uint128 step = std::exchange(rest, 0);
    for (int i = 0; i < 10; ++i) {
      rest += step;
      whole += rest / divisor;
      rest %= divisor;
    }
  }
  quotient = static_cast<int128>(whole + (rest >= (divisor + 1) / 2 ? 1 : 0)) * ((a < 0) == (b < 0) ? 1 : -1);
  return true;
}

/// False if it overflows.
inline bool compute_exact(char operation, decimal a, decimal b, int scale, int128& result) {
  if ((operation == '/' || operation == '%') && b.unscaled == 0) throw_division_by_zero();
  if (operation == '/') return divide_shifted(a.unscaled, b.unscaled, scale + b.scale - a.scale, result);
  if (operation == '*') {
    if (__builtin_mul_overflow(a.unscaled, b.unscaled, &result)) return false;
    if (a.scale + b.scale > scale) result = divide_rounding(result, power_of_ten(a.scale + b.scale - scale));
    return true;
  }
  for (decimal* side : {&a, &b}) {
    if (side->scale == scale) continue;
    if (__builtin_mul_overflow(side->unscaled, power_of_ten(scale - side->scale), &side->unscaled)) return false;
  }
  if (operation == '+') return !__builtin_add_overflow(a.unscaled, b.unscaled, &result);
  if (operation == '-') return !__builtin_sub_overflow(a.unscaled, b.unscaled, &result);
  result = a.unscaled % b.unscaled;
  return true;
}

/// `compute` of each pair of items, NULLs too.
template <class In, class Out, class Compute>
buffer pairwise(const column& a, const column& b, std::size_t rows, Compute compute) {
  buffer items = allocate(rows * sizeof(Out));
  Out* out = writable<Out>(items);
  const char* x = a.buffers().values.data();
  const char* y = b.buffers().values.data();
  for (std::size_t row = 0, i = 0, j = 0, di = step_of(a), dj = step_of(b); row < rows; ++row, i += di, j += dj) {
    out[row] = compute(item_at<In>(x, i), item_at<In>(y, j));
  }
  return items;
}

inline buffer real_arithmetic(char operation, const column& a, const column& b, std::size_t rows) {
  for (std::size_t row = 0; row < rows && (operation == '/' || operation == '%'); ++row) {
    const std::size_t j = row * step_of(b);
    if (b.get<double>(j) == 0 && !b.is_null(j) && !a.is_null(row * step_of(a))) throw_division_by_zero();
  }
  return pairwise<double, double>(a, b, rows, [operation](double x, double y) {
    if (operation == '*') return x * y;
    if (operation == '+' || operation == '-') return operation == '+' ? x + y : x - y;
    return y == 0 ? 0 : (operation == '/' ? x / y : std::fmod(x, y));
  });
}

/// For 64-bit operands whose result always fits. Unsigned, as what a NULL holds may overflow.
template <class Out>
buffer safe_arithmetic(char operation, const column& a, const column& b, int scale, std::size_t rows) {
  if (operation == '*') {
    return pairwise<std::int64_t, Out>(a, b, rows, [](std::int64_t x, std::int64_t y) { return Out(x) * Out(y); });
  }
  const auto left = static_cast<Out>(power_of_ten(scale - a.type().scale));
  const auto right = static_cast<Out>(power_of_ten(scale - b.type().scale) * (operation == '+' ? 1 : -1));
  return pairwise<std::int64_t, Out>(
      a, b, rows, [=](std::int64_t x, std::int64_t y) { return (Out(x) * left) + (Out(y) * right); });
}

inline buffer checked_arithmetic(const column& a, const column& b, const expr_node& call, std::size_t rows) {
  const std::size_t width = value_width(call.type);
  buffer items = zeroed(rows * width);
  for (std::size_t row = 0, i = 0, j = 0; row < rows; ++row, i += step_of(a), j += step_of(b)) {
    if (a.is_null(i) || b.is_null(j)) continue;
    int128 result = 0;
    const bool fits = compute_exact(call.name.front(), {whole_at(a, i), a.type().scale},
                                    {whole_at(b, j), b.type().scale}, call.type.scale, result);
    if (!fits || magnitude_of(result) >= magnitude_of(power_of_ten(call.type.precision))) throw_overflow(call);
    if (width == 16) {
      writable<int128>(items)[row] = result;
    } else {
      writable<std::int64_t>(items)[row] = static_cast<std::int64_t>(result);
    }
  }
  return items;
}

inline column arithmetic(std::span<const column> in, const expr_node& call, std::size_t rows) {
  const char operation = call.name.front();
  const type& to = call.type;
  const column& a = in[0];
  const column& b = in[1];
  const bool rounds = operation == '/' || (operation == '*' && a.type().scale + b.type().scale != to.scale);
  column_buffers out{.validity = valid_in_both(a, b, rows)};
  if (to.kind == kind::real) {
    out.values = real_arithmetic(operation, convert(a, to), convert(b, to), rows);
  } else if (rounds || operation == '%' || to.precision == type::max_precision || value_width(a.type()) == 16 ||
             value_width(b.type()) == 16) {
    out.values = checked_arithmetic(a, b, call, rows);
  } else {
    out.values = value_width(to) == 16 ? safe_arithmetic<uint128>(operation, a, b, to.scale, rows)
                                       : safe_arithmetic<std::uint64_t>(operation, a, b, to.scale, rows);
  }
  return column_from(to, rows, std::move(out));
}

}  // namespace firn::detail
