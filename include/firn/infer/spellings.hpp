#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <firn/infer/file_profile.hpp>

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
  return std::any_of(candidates.begin(), candidates.end(),
                     [](const candidate& c) { return is_decimal_mark(c.spelling); });
}

inline bool shows_commas(std::span<const candidate> candidates) {
  return std::any_of(candidates.begin(), candidates.end(),
                     [](const candidate& c) { return c.spelling == spelling::decimal_comma && c.marked; });
}

/// The last step, when nothing else speaks. Dates are never guessed.
inline spelling usual_spelling(std::span<const candidate> candidates, bool semicolons) {
  if (!differ_in_mark(candidates)) return spelling::undecided;
  return semicolons && shows_commas(candidates) ? spelling::decimal_comma : spelling::decimal_point;
}

/// Collects what other columns say, for decimal marks and for dates.
class spelling_vote {
 public:
  void add(spelling how) {
    if (how == spelling::none) return;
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

constexpr bool is_settled(spelling how) { return how != spelling::none && how != spelling::undecided; }

/// `because` is empty for the last step.
inline std::optional<diagnostic> spelling_note(const file_profile& file, const field_profile& field, spelling how,
                                               std::string_view because) {
  diagnostic note{.file = file.name, .column = field.name, .reason = std::string(because)};
  if (!differ_in_mark(field.candidates)) {
    const std::string_view order = how == spelling::day_first ? "day first" : "month first";
    note.cause = is_settled(how) ? fmt::format("its dates read both ways, and were read {}", order)
                                 : "its dates could be day first or month first, so they were not read as dates";
    note.option = "DATE_FORMAT";
    note.remedy = "to choose, set DATE_FORMAT to DD/MM/YYYY or MM/DD/YYYY";
    return note;
  }
  if (how == spelling::decimal_point && !file.semicolons && !shows_commas(field.candidates)) return std::nullopt;
  const bool commas = shows_commas(field.candidates);
  note.cause = fmt::format("numbers such as 1{}234 read both ways, and the {} was taken {}", commas ? ',' : '.',
                           commas ? "comma" : "point",
                           commas == (how == spelling::decimal_comma) ? "as the decimal mark" : "to group thousands");
  note.option = "DECIMAL_SEPARATOR";
  note.remedy = "to choose, set DECIMAL_SEPARATOR to '.' or ','";
  return note;
}

}  // namespace firn::detail
