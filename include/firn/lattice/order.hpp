#pragma once

#include <algorithm>
#include <optional>

#include <firn/core/type.hpp>

// The one order of types, which inference, evolution, conversion and the store all follow.
namespace firn {
namespace detail {

constexpr bool is_exact_number(kind k) { return k == kind::number || k == kind::bigint; }
constexpr bool is_numeric(kind k) { return is_exact_number(k) || k == kind::real; }

/// Whether two types differ only in size. NUMBER and BIGINT count as one kind.
constexpr bool same_kind(const type& a, const type& b) {
  return a.extension() == b.extension() && (a.kind == b.kind || (is_exact_number(a.kind) && is_exact_number(b.kind)));
}

constexpr int whole_digits_of(const type& exact) {
  return exact.kind == kind::bigint ? 19 : exact.precision - exact.scale;
}

/// Whether REAL holds every value that a type can have. For other numbers it depends on the values.
constexpr bool real_holds_all(const type& t) {
  return t.kind == kind::real || (t.kind == kind::number && t.precision <= 15);
}

}  // namespace detail

namespace lattice {

/// Whether a column of type `from` can become `to` and keep its values:
/// - a column with no value yet becomes anything, and anything becomes VARIANT;
/// - an exact number gains digits on either side of its point, or becomes REAL if that holds the values that it has;
/// - DATE becomes TIMESTAMP_NTZ.
/// A user's type only gains digits, and keeps its name.
constexpr bool widens_to(const type& from, const type& to) {
  if (from == to || from.kind == kind::unknown || to == type::variant()) return true;
  if (from == type::markers()) return to.kind != kind::unknown;
  if (!detail::same_kind(from, to)) {
    return (from == type::date() && to == type::timestamp_ntz()) ||
           (detail::is_exact_number(from.kind) && from.extension().empty() && to == type::real());
  }
  if (!detail::is_exact_number(from.kind)) return false;
  const int room = to.kind == kind::bigint ? 18 : detail::whole_digits_of(to);
  return from.scale <= to.scale && detail::whole_digits_of(from) <= room;
}

/// The narrowest type to which both widen, or nothing if that would be VARIANT or, for two exact numbers, REAL.
/// NUMBER(4,2) with NUMBER(5,0) is NUMBER(7,2).
constexpr std::optional<type> join(const type& a, const type& b) {
  if (widens_to(a, b)) return b;
  if (widens_to(b, a)) return a;
  if (!detail::same_kind(a, b)) return std::nullopt;
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(detail::whole_digits_of(a), detail::whole_digits_of(b)) + scale;
  if (precision > type::max_precision) return std::nullopt;
  return type::number(precision, scale).named(a.extension());
}

}  // namespace lattice
}  // namespace firn
