#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <firn/core/schema.hpp>
#include <firn/core/value.hpp>
#include <firn/lattice/order.hpp>
#include <firn/text/cells.hpp>

// The ways to read a column. They are plain data, so they join across files, formats and loads with no lattice.
namespace firn {

/// One way to read every value of a column.
struct candidate {
  firn::type type{};
  firn::spelling spelling = firn::spelling::none;
  /// Whether a value may not be stored as it was meant: REAL drops digits of it, or its century is assumed.
  bool approximate = false;
  /// Whether a value has a decimal mark when it is read so. It matters only while two spellings are left.
  bool marked = false;
  /// Whether the values could as well mean something else. The column is then TEXT, unless the table or another file
  /// has it in this type.
  bool doubtful = false;
  /// The rule's own converter, if it has one. The lattice sets it.
  value (*convert)(std::string_view) = nullptr;

  friend constexpr bool operator==(const candidate& a, const candidate& b) {
    return a.type == b.type && a.spelling == b.spelling && a.approximate == b.approximate && a.marked == b.marked &&
           a.doubtful == b.doubtful;
  }
};

/// Up to four candidates, the best first.
class candidate_list {
 public:
  constexpr candidate_list() = default;
  constexpr candidate_list(std::initializer_list<candidate> items) {
    for (const candidate& item : items) push_back(item);
  }

  constexpr void push_back(const candidate& item) { items_.at(size_++) = item; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr const candidate* begin() const { return items_.data(); }
  [[nodiscard]] constexpr const candidate* end() const { return items_.data() + size_; }

 private:
  std::array<candidate, 4> items_{};
  std::size_t size_ = 0;
};

namespace detail {

constexpr bool reads_with(const candidate& c, spelling how) {
  return c.spelling == how || c.spelling == spelling::none;
}

/// Whether a candidate's values go into a column of a declared type. The digits before the point of a user's type are
/// its rule's upper bound rather than what the values have, so they are left for conversion to check.
constexpr bool suits(const candidate& c, const type& declared) {
  return c.type == declared ||
         (!declared.extension().empty() && same_kind(c.type, declared) && c.type.scale <= declared.scale);
}

/// The first of a spelling's candidates, if it has any; with `only`, the first that suits that type, as that type.
inline std::optional<candidate> first_candidate(std::span<const candidate> candidates, spelling how,
                                                const type* only = nullptr) {
  for (candidate item : candidates) {
    if (!reads_with(item, how) || (only != nullptr && !suits(item, *only))) continue;
    if (only != nullptr) item.type = *only;
    return item;
  }
  return std::nullopt;
}

/// The types that hold all values of a type, narrowest first. `real_holds` vouches for numbers of over 15 digits.
inline std::vector<candidate> candidates_of(const type& t, bool real_holds = false) {
  std::vector<candidate> result{{t}};
  for (const type& wider : {type::timestamp_ntz(), type::real()}) {
    const bool holds = wider != type::real() || real_holds || real_holds_all(t);
    if (wider != t && holds && lattice::widens_to(t, wider)) result.push_back({wider});
  }
  return result;
}

/// The candidates that hold the values of both lists, in the order of `a`. Spellings are left behind. Only candidates
/// of one kind join, as each list has the wider kinds that hold its values.
[[gnu::noinline]] inline std::vector<candidate> joined_candidates(std::span<const candidate> a,
                                                                  std::span<const candidate> b) {
  std::vector<candidate> result;
  for (const candidate& left : a) {
    for (const candidate& right : b) {
      const auto both = same_kind(left.type, right.type) ? lattice::join(left.type, right.type) : std::nullopt;
      if (!both) continue;
      result.push_back({.type = *both,
                        .approximate = left.approximate || right.approximate,
                        .doubtful = left.doubtful && right.doubtful});
      break;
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

/// Whether a column takes every value as it is written, and so needs no check.
constexpr bool takes_anything(const type& t) { return t == type::text() || t == type::variant(); }

}  // namespace detail
}  // namespace firn
