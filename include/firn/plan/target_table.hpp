#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <firn/plan/table_changes.hpp>
#include <firn/plan/table_rules.hpp>
#include <firn/scan/policies.hpp>

namespace firn::detail {

/// Answers the scan and the plan by a table's rules.
class target_table final : public table_rules {
 public:
  /// Makes the index of the columns. With `COLUMN_LIST`, fields go by position to those columns.
  void match_with(const matching::dynamic& matcher) {
    const std::vector<std::string>& listed = opts->column_list;
    std::vector<bool> taken(columns.size());
    for (std::size_t i = 0; i < (listed.empty() ? columns.size() : listed.size()); ++i) {
      const std::size_t at = listed.empty() ? i : columns.index_of(listed[i]);
      if (taken[at]) {
        refuse_option("COLUMN_LIST", fmt::format("COLUMN_LIST has \"{}\" twice", listed[i]), "list each column once");
      }
      taken[at] = true;
      index.add({columns[at].name, matcher.key(columns[at].name, i)}, at);
    }
  }

  void aim(column_goal& goal, std::size_t at) const override {
    const field& column = columns[at];
    if (loads_by_position(*opts)) goal.name = column.name;
    if (!constraints.empty()) goal.place.constraints = constraints[at];
    goal.place.preferred = column.spelling;
    goal.place.rejects_null = !allows_nulls(at);
    goal.place.rescues = policy.rescues && !goal.place.rejects_null;
    const type* const declared = goal.wanted.fixed_type();
    if (is_unknown(column.type)) {
      if (!policy.widens && declared == nullptr) goal.wanted = wanted_type::fixed(type::text());
    } else if (declared != nullptr && *declared != column.type) {
      throw_usage(fmt::format("column \"{}\" is {} in the table, not {}", column.name, column.type, *declared),
                  fmt::format("leave its type out{}", or_reload));
    } else if (declared == nullptr && !column.declared && column.type == type::text() && column.nullable &&
               !goal.place.constraints.refuses_long()) {
      goal.place.is_inferred_text = true;
    } else if (column.declared || declared != nullptr || takes_anything(column.type)) {
      goal.wanted = wanted_type::fixed(column.type, declared != nullptr);
    } else {
      goal.wanted = {wanted_type::mode::widening, {column.type}};
      goal.rules.spelled.trailing_zeros_count = policy.widens;
    }
  }

  void aim_at_key(column_goal& goal) const override {
    table_place& place = goal.place;
    for (const key_column& own : key) {
      const bool is_its = place.column ? columns[*place.column].name == own.name
                                       : case_folded(goal.name) == own.folded_name || goal.key == own.matching_key;
      if (!is_its) continue;
      place.takes_markers = !place.rejects_null && goal.wanted.how == wanted_type::mode::any && !own.refuses_markers;
      place.key = &own;
      place.rejects_null = true;
      place.rescues = false;
      return;
    }
  }

  [[nodiscard]] std::optional<candidate> admit(std::size_t column, const held_type& held,
                                               std::span<const candidate> candidates, spelling how) const override {
    for (candidate item : candidates) {
      // Values vouch only for the kinds of their own candidates, and a column never widens to VARIANT.
      if (!reads_with(item, how)) continue;
      std::optional<type> both = lattice::join(held.type, item.type);
      if (!both) both = with_more_scale(column, held, item.type);
      if (!both || !same_kind(*both, item.type) || takes_anything(*both)) continue;
      item.type = *both;
      if (item.type == held.type) return item;
      field wider = columns[column];
      wider.type = item.type;
      if (!allows_field(column, wider)) break;
      if (item.type == type::real() && (!held.real_holds || stored_as_real(column) == as_real::refused)) break;
      return item;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool allows_field(std::size_t column, const field& after) const override {
    const field& before = columns[column];
    if (after.type == before.type) return allows(change_kind::add_field, before, after);
    return !before.declared && policy.widens && allows(change_kind::widen, before, after);
  }

  [[nodiscard]] std::string why_refused(std::size_t column) const override {
    if (limits) return limits(columns[column]);
    const std::string value = origin ? origin(column) : "";
    return value.empty() ? "" : "the type comes from " + value;
  }

  void complete(table_plan& plan, std::span<const file_profile* const> files) const override {
    table_changes(plan, files, *this).run();
    if (finish_plan) finish_plan(plan);
  }

  void check_size(const table_plan& plan) const override {
    name_list added;
    std::string file;
    for (const schema_change& change : plan.changes) {
      if (change.kind != change_kind::add_column || change.after.name == rescue_column) continue;
      if (added.size() == policy.max_new_columns) file = change.file;
      added.add(change.after.name);
    }
    if (added.size() <= policy.max_new_columns) return;
    throw error({.fault = fault::limit,
                 .cause = fmt::format("the load would add {} columns: {}", added.size(), added.text()),
                 .file = file,
                 .reason = fmt::format("MAX_NEW_COLUMNS is {}", policy.max_new_columns),
                 .option = "MAX_NEW_COLUMNS",
                 .remedy = fmt::format("if they are meant, set MAX_NEW_COLUMNS={}", added.size())});
  }

 private:
  /// A column with no digit to spare trades some before its point for decimals, if no value uses them.
  [[nodiscard]] std::optional<type> with_more_scale(std::size_t column, const held_type& held, const type& item) const {
    if (!same_kind(held.type, item) || item.kind != kind::number || item.scale <= held.type.scale) return std::nullopt;
    const int room = type::max_precision - item.scale;
    const bool has_numbers = has_rows && is_exact_number(columns[column].type.kind);
    if (held.whole_digits > room || (has_numbers && read_numbers(column).whole_digits > room)) return std::nullopt;
    return type::number(type::max_precision, item.scale).named(item.extension());
  }
};

}  // namespace firn::detail
