#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/core/function_ref.hpp>
#include <firn/core/small.hpp>
#include <firn/lattice/declared_state.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/scan/column_goal.hpp>
#include <firn/scan/nested_support.hpp>
#include <firn/scan/policies.hpp>

namespace firn::detail {

/// Makes the goals of a file's fields from a call's options, policies and table. Any thread may ask.
class goal_maker {
 public:
  /// It borrows all three. `table` is null for plain inference.
  [[FIRN_SMALL]] goal_maker(const options& opts, const policies& rules, const target* table, bool simd)
      : opts_(&opts),
        rules_(&rules),
        table_(table),
        simd_(simd),
        usual_{{opts, {}, false, *rules.lattice.start, simd}, {opts, {}, true, *rules.lattice.start, simd}},
        for_text_{{opts, {}, false, *as_written_, simd}, {opts, {}, true, *as_written_, simd}} {}

  /// Calls `take` with the goal of each of `names`, which stand from `first_position` on, that `is_wanted`. They are
  /// matched together, so that an exact name wins its column.
  [[FIRN_SMALL]] void make(std::span<const std::string> names, std::size_t first_position, const record_layout& layout,
                           std::span<const field_override> overrides, function_ref<bool(const std::string&)> is_wanted,
                           function_ref<void(column_goal&&)> take) const {
    std::vector<keyed_name> keyed(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      std::string_view renamed = new_name_of(names[i]);
      if (!renamed.empty() && !layout.self_describing && gives_way(names[i], renamed, names)) renamed = {};
      keyed[i].name = renamed.empty() ? rules_->matching.renamed(names[i]) : std::string(renamed);
      keyed[i].key = rules_->matching.key(keyed[i].name, first_position + i);
    }
    const auto columns = table_ != nullptr ? table_->index.match(keyed) : std::vector<std::optional<std::size_t>>();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!is_wanted(names[i])) continue;
      column_goal goal{{std::move(keyed[i].name), std::move(keyed[i].key), names[i]},
                       rules_->lattice.start,
                       usual_[layout.self_describing ? 1 : 0]};
      goal.place = {table_, table_ != nullptr ? columns[i] : std::nullopt};
      goal.place.rescues = table_ != nullptr && table_->rescues();
      complete(goal, layout, overrides);
      take(std::move(goal));
    }
  }

  /// The options for a field, found by its name in the file or by the one that it is given. Later ones come first.
  [[nodiscard, FIRN_SMALL]] column_overrides options_for(const std::string& own_name, const std::string& name) const {
    column_overrides all;
    for (const bool exactly : {true, false}) {
      for (const column_options& own : opts_->columns) {
        const auto is = [&](const std::string& other) {
          return exactly ? own.name == other : case_folded(own.name) == case_folded(other);
        };
        if (is(own_name) || is(name)) all.add(own);
      }
      if (all.any) break;
    }
    return all;
  }

 private:
  /// By an option or by an earlier load's, or "".
  [[nodiscard, FIRN_SMALL]] std::string_view new_name_of(const std::string& own_name) const {
    const std::string_view given = options_for(own_name, own_name).rename_to;
    if (!given.empty() || table_ == nullptr || table_->renames.empty()) return given;
    const auto known = table_->renames.find(case_folded(own_name));
    return known != table_->renames.end() ? std::string_view(known->second) : given;
  }

  /// A rename that the table remembers does not apply to a file that has the column's own field too.
  [[nodiscard, FIRN_SMALL]] bool gives_way(const std::string& own_name, std::string_view column,
                                           std::span<const std::string> names) const {
    if (!options_for(own_name, own_name).rename_to.empty()) return false;
    const std::string folded = case_folded(column);
    for (const std::string& other : names) {
      if (folds_to(other, folded) && new_name_of(other).empty()) return true;
    }
    return false;
  }

  [[FIRN_SMALL]] void complete(column_goal& goal, const record_layout& layout,
                               std::span<const field_override> overrides) const {
    const std::size_t at = find_override(overrides, goal.own_name);
    const field_override* known =
        at < overrides.size() && overrides[at].own_name == goal.own_name ? &overrides[at] : nullptr;
    const column_overrides own = options_for(goal.own_name, goal.name);
    const bool json = layout.self_describing;

    if (own.type != nullptr) goal.wanted = wanted_type::fixed(*own.type, true);
    if (json && !opts_->record_column.empty()) goal.wanted = wanted_type::fixed(type::variant(), true);
    if (known != nullptr && known->column) goal.place.column = *known->column;
    if (goal.place.column) table_->aim(goal, *goal.place.column);
    const bool is_in_records = json || !layout.names.empty();
    if (goal.place.is_inferred_text && !is_in_records) goal.wanted = wanted_type::fixed(type::text());
    if (table_ != nullptr) table_->aim_at_key(goal);
    const bool widening = goal.wanted.how == wanted_type::mode::widening;
    if (widening && known != nullptr && known->held) goal.wanted.held = *known->held;

    const bool trailing_zeros_count = goal.rules.spelled.trailing_zeros_count;
    const type* const fixed = goal.wanted.fixed_type();
    column_constraints& constraints = goal.place.constraints;
    const bool structured = fixed != nullptr && (fixed->kind == kind::object || fixed->kind == kind::array);
    if (structured && constraints.parse_json == nullptr) constraints.parse_json = rules_->parse_json;
    if (json || fixed == nullptr || rules_->nested == nullptr) constraints.parse_json = nullptr;
    if (fixed != nullptr) goal.start = start_of(*fixed, constraints);
    const bool of_sql = opts_->snowflake_spellings && goal.place.column && table_->columns[*goal.place.column].declared;
    if (of_sql) constraints.in_utc = constraints.doubts_dates = true;
    if (goal.start == as_written_) {
      goal.rules = for_text_[json ? 1 : 0];
    } else if (own.any || fixed != nullptr) {
      goal.rules = cell_rules(*opts_, own, json, *goal.start, simd_ && constraints.parse_json == nullptr,
                              !of_sql || has_own_markers());
    }

    rule_options& spelled = goal.rules.spelled;
    spelled.trailing_zeros_count = trailing_zeros_count;
    spelled.in_utc = constraints.in_utc;
    spelled.epochs = fixed != nullptr;
    spelled.amounts = fixed != nullptr && !of_sql;
    spelled.delimiter = of_sql ? ',' : delimiter_of(layout);
    spelled.snowflake = of_sql;
    spelled.groups = !of_sql || spelled.decimal_mark != spelling::none;
    if (!spelled.groups) spelled.decimal_mark = spelling::decimal_point;
    if (known != nullptr && !(of_sql && is_numeric(goal.wanted.held.type.kind))) goal.rules.settle(known->spelling);
    goal.spelling_imposed = (known != nullptr && known->spelling != spelling::none) || !own.date_format.empty() ||
                            !own.timestamp_format.empty() || !own.decimal_separator.empty() ||
                            (of_sql && is_numeric(goal.wanted.held.type.kind));
  }

  /// A user's type starts from the rule that gives it. Without one it takes what its built-in type takes.
  [[nodiscard]] state_ptr start_of(const type& fixed, const column_constraints& constraints) const {
    if (constraints.parse_json != nullptr) return rules_->nested->json_text(fixed, constraints.parse_json);
    if (takes_anything(fixed)) return as_written_;
    if (state_ptr own = fixed.extension().empty() ? nullptr : rules_->lattice.start->only_for(fixed)) return own;
    return std::make_shared<const declared_state>(fixed);
  }

  [[nodiscard]] bool has_own_markers() const {
    return !std::equal(opts_->null_markers.begin(), opts_->null_markers.end(), default_markers.begin(),
                       default_markers.end());
  }

  static char delimiter_of(const record_layout& layout) {
    if (layout.semicolons) return ';';
    for (const auto& [option, given] : layout.detected) {
      const auto* text = std::get_if<std::string>(&given);
      if (option == "FIELD_DELIMITER" && text != nullptr && !text->starts_with(',')) return '\t';
    }
    return ',';
  }

  const options* opts_;
  const policies* rules_;
  const target* table_;
  bool simd_;
  state_ptr as_written_ = std::make_shared<const state_under<lattice::text>>();
  cell_rules usual_[2];  // For plain text and for JSON.
  cell_rules for_text_[2];
};

}  // namespace firn::detail
