#pragma once

#include <span>

#include <firn/lattice/candidate.hpp>

// Settles a column whose values read in two ways, by the steps of docs/types.md.
namespace firn::detail {

constexpr bool is_decimal_mark(spelling how) {
  return how == spelling::decimal_point || how == spelling::decimal_comma;
}

/// The one spelling that the candidates have: `none` if it does not matter, `undecided` if two are left.
inline spelling shown_spelling(std::span<const candidate> candidates) {
  spelling shown = spelling::none;
  for (const candidate& item : candidates) {
    if (!reads_with(item, shown)) shown = shown == spelling::none ? item.spelling : spelling::undecided;
  }
  return shown;
}

/// Whether it is the decimal mark, rather than the order of day and month, that the candidates differ in.
inline bool differ_in_mark(std::span<const candidate> candidates) {
  for (const candidate& item : candidates) {
    if (is_decimal_mark(item.spelling)) return true;
  }
  return false;
}

inline bool shows_commas(std::span<const candidate> candidates) {
  for (const candidate& item : candidates) {
    if (item.spelling == spelling::decimal_comma && item.marked) return true;
  }
  return false;
}

/// Whether the candidates that have a spelling are in doubt.
inline bool has_doubtful_spelling(std::span<const candidate> candidates) {
  for (const candidate& item : candidates) {
    if (item.spelling != spelling::none && item.doubtful) return true;
  }
  return false;
}

/// The last step, when nothing else speaks. Dates are never guessed, nor are numbers that their rule doubts.
inline spelling usual_spelling(std::span<const candidate> candidates, bool semicolons) {
  if (!differ_in_mark(candidates) || has_doubtful_spelling(candidates)) return spelling::undecided;
  return semicolons && shows_commas(candidates) ? spelling::decimal_comma : spelling::decimal_point;
}

constexpr bool is_assumed(spelling how) { return how == spelling::assumed_point || how == spelling::assumed_comma; }
constexpr spelling as_assumed(spelling mark) {
  return mark == spelling::decimal_comma ? spelling::assumed_comma : spelling::assumed_point;
}

/// Collects what other columns say, for decimal marks and for dates.
class spelling_vote {
 public:
  void add(spelling how) {
    if (how == spelling::none || is_assumed(how)) return;
    if (how == spelling::undecided || is_decimal_mark(how)) cast(mark_, how);
    if (how == spelling::undecided || !is_decimal_mark(how)) cast(order_, how);
  }

  /// What all agree on; `none` if none spoke, and `undecided` if they differ.
  [[nodiscard]] spelling on(bool decimal_mark) const { return decimal_mark ? mark_ : order_; }

 private:
  static void cast(spelling& so_far, spelling how) {
    so_far = so_far == spelling::none || so_far == how ? how : spelling::undecided;
  }

  spelling mark_ = spelling::none;
  spelling order_ = spelling::none;
};

constexpr bool is_settled(spelling how) {
  return how != spelling::none && how != spelling::undecided && !is_assumed(how);
}

}  // namespace firn::detail
