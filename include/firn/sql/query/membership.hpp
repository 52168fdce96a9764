#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <firn/sql/query/constants.hpp>

// IN with a subquery or a long list.
namespace firn::detail::sql {

/// Values of the one side of a comparison, among which those of the other are looked up.
class value_set {
 public:
  /// `is_loose` is for a VARIANT against a number.
  value_set(const term& candidate, std::span<const batch> rows, bool is_loose) : is_loose_(is_loose) {
    for (const batch& some : rows) {
      const column values = evaluate(candidate, {some});
      for (std::size_t row = 0; row < some.rows; ++row) {
        value key = key_of(values.at(row));
        has_null_ = has_null_ || is_null(key);
        if (!is_null(key)) (std::holds_alternative<double>(key) ? reals_ : others_).push_back(std::move(key));
      }
    }
    std::sort(reals_.begin(), reals_.end(), is_before);
    std::sort(others_.begin(), others_.end(), is_before);
  }

  [[nodiscard]] bool empty() const { return reals_.empty() && others_.empty() && !has_null_; }

  /// TRUE, FALSE or NULL.
  [[nodiscard]] value holds(const value& item) const {
    const value key = key_of(item);
    if (is_null(key)) return {};
    const bool found = std::binary_search(reals_.begin(), reals_.end(), key, is_before) ||
                       std::binary_search(others_.begin(), others_.end(), key, is_before);
    return found || !has_null_ ? value(found) : value();
  }

 private:
  [[nodiscard]] value key_of(const value& item) const {
    if (const auto* zoned = std::get_if<zoned_timestamp>(&item)) return zoned->utc;
    const auto* held = std::get_if<nested>(&item);
    if (held == nullptr) return item;
    return is_loose_ ? loose_number(nested_view(*held)) : canonical_form(nested_view(*held));
  }

  static bool is_before(const value& a, const value& b) {
    return std::holds_alternative<double>(a) || exact_of(a) ? compare_numbers(a, b) < 0 : a < b;
  }

  bool is_loose_;
  bool has_null_ = false;
  std::vector<value> reals_;  // Apart, as several exact numbers can equal one REAL.
  std::vector<value> others_;
};

/// `item IN (candidates)`, where the batches have one column of the type `of`.
inline term membership(const term& item, const type& of, std::span<const batch> candidates) {
  // The comparison says how both sides must be cast.
  const terms sides = bound_call("=", {item, column_term(0, "the list", of)})->arguments;
  const auto set = std::make_shared<const value_set>(sides[1], candidates,
                                                     is_nested(sides[0]->type.kind) != is_nested(sides[1]->type.kind));
  if (set->empty()) return bound_value(false);
  const auto holds = [set](std::span<const value> arguments) { return set->holds(arguments[0]); };
  return bound(make_term(
      {.form = expr_form::call,
       .name = "IN",
       .arguments = {sides[0]},
       .user = std::make_shared<const user_function>(user_function{"IN", {type()}, type::boolean(), holds})}));
}

/// The first term, and then the list. A short list stays comparisons, by which a scan can skip segments.
inline term membership(const terms& operands) {
  constexpr std::size_t longest_compared = 32;
  const term& item = operands.front();
  terms list(operands.begin() + 1, operands.end());
  const auto is_constant = [](const term& each) { return each->folded != nullptr; };
  if (list.size() <= longest_compared || !std::all_of(list.begin(), list.end(), is_constant))
    return bound_call("IN", operands);
  type common;
  for (term& each : list) {
    each = bound_call("=", {item, each})->arguments[1];
    const auto both_types = common_type(common, each->type);
    if (!both_types ||
        (common.kind != kind::unknown && each->type.kind != kind::unknown && common.kind != each->type.kind))
      return bound_call("IN", operands);
    common = *both_types;
  }
  converter values(common, false);
  for (const term& each : list) values.add(value_of(each));
  const batch candidates{list.size(), {values.finish()}};
  return membership(item, common, {&candidates, 1});
}

}  // namespace firn::detail::sql
