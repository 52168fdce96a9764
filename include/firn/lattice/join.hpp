#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <firn/lattice/rule.hpp>

// Joins of types and of candidates, which need no lattice: they serve across files, formats and loads.
namespace firn::detail {

constexpr bool is_exact_number(kind k) { return k == kind::number || k == kind::bigint; }
constexpr bool is_numeric(kind k) { return is_exact_number(k) || k == kind::real; }

constexpr bool reads_with(const candidate& c, spelling how) {
  return c.spelling == how || c.spelling == spelling::none;
}

/// The first of a spelling's candidates, if it has any; with `only`, the first of that type.
inline std::optional<candidate> first_candidate(std::span<const candidate> candidates, spelling how,
                                                const std::optional<type>& only = std::nullopt) {
  for (const candidate& item : candidates) {
    if (reads_with(item, how) && item.type == only.value_or(item.type)) return item;
  }
  return std::nullopt;
}

/// The narrowest type that holds both, if they are of one kind (NUMBER and BIGINT count as one).
constexpr std::optional<type> joined_type(const type& a, const type& b) {
  if (a == b) return a;
  if (a.extension() != b.extension() || !is_exact_number(a.kind) || !is_exact_number(b.kind)) return std::nullopt;
  const auto whole = [](const type& t) { return t.kind == kind::bigint ? 19 : t.precision - t.scale; };
  const int scale = std::max(a.scale, b.scale);
  if (scale == 0 && std::min(whole(a), whole(b)) < 19 && (a.kind == kind::bigint || b.kind == kind::bigint)) {
    return type::bigint().named(a.extension());
  }
  const int precision = std::max(whole(a), whole(b)) + scale;
  return precision <= type::max_precision ? std::optional(type::number(precision, scale).named(a.extension()))
                                          : std::nullopt;
}

/// The types that hold all values of a type, narrowest first. `real_holds` vouches for numbers of over 15 digits.
inline std::vector<candidate> candidates_of(const type& t, bool real_holds = false) {
  std::vector<candidate> result{{t}};
  if (!t.extension().empty()) return result;
  if (t.kind == kind::date) result.push_back({type::timestamp_ntz()});
  if (is_exact_number(t.kind) && (real_holds || (t.kind == kind::number && t.precision <= 15))) {
    result.push_back({type::real()});
  }
  return result;
}

/// The candidates that hold the values of both lists, in the order of `a`. Spellings are left behind.
inline std::vector<candidate> joined_candidates(std::span<const candidate> a, std::span<const candidate> b) {
  std::vector<candidate> result;
  for (const candidate& left : a) {
    for (const candidate& right : b) {
      if (const auto both = joined_type(left.type, right.type)) {
        result.push_back({.type = *both, .approximate = left.approximate || right.approximate});
        break;
      }
    }
  }
  return result;
}

/// The kinds of cell that a column has shown, as bits. Plain text is the bit of `cell_kind::bare`.
using cell_kinds = std::uint8_t;

constexpr cell_kinds bit_of(cell_kind k) {
  return static_cast<cell_kinds>(1U << static_cast<unsigned>(k == cell_kind::quoted ? cell_kind::bare : k));
}

/// The type of a column for which no candidate is left.
constexpr type last_resort(cell_kinds seen, bool mixed_as_text) {
  const unsigned json = seen & ~unsigned{bit_of(cell_kind::bare)};
  const bool nested = (json & (bit_of(cell_kind::object) | bit_of(cell_kind::array))) != 0;
  const bool mixed = (json & (json - 1)) != 0 || seen == bit_of(cell_kind::number);
  return !mixed_as_text && (nested || mixed) ? type::variant() : type::text();
}

}  // namespace firn::detail
