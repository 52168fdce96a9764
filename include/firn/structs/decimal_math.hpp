#pragma once

#include <algorithm>
#include <compare>
#include <concepts>

#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/text/format.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/text/real.hpp>
#endif

// Sums, differences and products of decimals and integers. They are exact, or throw if they need over 38 digits.
// There is no division, as it would round.
namespace firn {
namespace detail {

template <class T>
concept integer_operand = std::integral<T> && !std::same_as<T, bool>;
template <class T>
concept exact_operand = std::same_as<T, decimal> || integer_operand<T>;
template <class A, class B>
concept decimal_operands = exact_operand<A> && exact_operand<B> && !(integer_operand<A> && integer_operand<B>);

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_long_result(const decimal& a, char sign, const decimal& b) {
  throw error({.fault = fault::limit,
               .cause = to_string(a) + ' ' + sign + ' ' + to_string(b) + " needs more than the 38 digits of a decimal",
               .remedy = "compute with firn::to_double if the result may be rounded"});
}

constexpr bool has_38_digits_at_most(int128 digits) {
  return digits < power_of_ten(type::max_precision) && digits > -power_of_ten(type::max_precision);
}

constexpr decimal exact_sum(const decimal& a, const decimal& b) {
  decimal sum{0, std::max(a.scale, b.scale)};
  int128 left = 0;
  int128 right = 0;
  if (__builtin_mul_overflow(a.unscaled, power_of_ten(sum.scale - a.scale), &left) ||
      __builtin_mul_overflow(b.unscaled, power_of_ten(sum.scale - b.scale), &right) ||
      __builtin_add_overflow(left, right, &sum.unscaled) || !has_38_digits_at_most(sum.unscaled)) {
    refuse_long_result(a, '+', b);
  }
  return sum;
}

constexpr decimal exact_product(const decimal& a, const decimal& b) {
  decimal product{0, a.scale + b.scale};
  if (product.scale > type::max_precision || __builtin_mul_overflow(a.unscaled, b.unscaled, &product.unscaled) ||
      !has_38_digits_at_most(product.unscaled)) {
    refuse_long_result(a, '*', b);
  }
  return product;
}

}  // namespace detail

constexpr decimal operator-(const decimal& number) { return {-number.unscaled, number.scale}; }

/// The result has the larger of the two scales.
template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr decimal operator+(const A& a, const B& b) {
  return detail::exact_sum(decimal{a}, decimal{b});
}

template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr decimal operator-(const A& a, const B& b) {
  return detail::exact_sum(decimal{a}, -decimal{b});
}

/// The result has the sum of the two scales.
template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr decimal operator*(const A& a, const B& b) {
  return detail::exact_product(decimal{a}, decimal{b});
}

template <detail::exact_operand B>
constexpr decimal& operator+=(decimal& a, const B& b) {
  return a = a + b;
}

template <detail::exact_operand B>
constexpr decimal& operator-=(decimal& a, const B& b) {
  return a = a - b;
}

template <detail::exact_operand B>
constexpr decimal& operator*=(decimal& a, const B& b) {
  return a = a * b;
}

template <detail::integer_operand Integer>
constexpr std::strong_ordering operator<=>(const decimal& a, Integer b) {
  return a <=> decimal{b};
}

template <detail::integer_operand Integer>
constexpr bool operator==(const decimal& a, Integer b) {
  return a == decimal{b};
}

/// The nearest double.
FIRN_ENTRY_POINT double to_double(const decimal& number);

#ifdef FIRN_DEFINES_ENGINE
double to_double(const decimal& number) { return detail::nearest_double(number); }
#endif

}  // namespace firn
