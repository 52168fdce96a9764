#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/flatten.hpp>
#include <firn/frame/join.hpp>
#include <firn/frame/scan.hpp>
#include <firn/frame/steps.hpp>
#include <firn/sql/query/expression_binder.hpp>
#include <firn/sql/query/flatten.hpp>

// Turns a FROM clause into a plan.
namespace firn::detail::sql {

struct row_source {
  plan_ptr rows{};
  name_table columns{};
};

/// What a SELECT with no FROM reads.
inline plan_ptr one_empty_row() { return std::make_shared<values_plan>(schema{}, std::vector{batch{.rows = 1}}); }

inline void check_name_count(std::size_t names, std::size_t columns) {
  if (names > columns) throw_usage(fmt::format("there are {} names for {} columns", names, columns));
}

inline plan_ptr renamed(const plan_ptr& rows, const std::vector<std::string>& names) {
  if (names.empty()) return rows;
  scope named = rows->columns();
  check_name_count(names.size(), named.size());
  for (std::size_t i = 0; i < names.size(); ++i) named[i].name = names[i];
  return std::make_shared<select_plan>(rows, rows->columns().star(), std::move(named));
}

inline std::vector<std::string> texts_of(const std::vector<identifier>& names) {
  std::vector<std::string> texts;
  for (const identifier& each : names) texts.push_back(each.text);
  return texts;
}

/// The columns of both sides, over joined rows of which the left side has `width` columns.
inline name_table side_by_side(name_table left, std::size_t width, const name_table& right) {
  for (named_term each : right.entries()) {
    each.value = column_term(width + *each.value->index, each.name, each.value->type, each.value->inferred);
    left.add(std::move(each));
  }
  return left;
}

class table_binder {
 public:
  table_binder(const surroundings& around, std::size_t last_position)
      : around_(around), last_position_(last_position) {}

  /// `before` has the columns to its left, which a subquery must not use.
  row_source operator()(const table_reference& tree, const name_table& before = {}) const {
    const nesting deeper(around_.statement.depth, tree.at);
    return at_place(tree.at, [&] {
      row_source found = tree.left ? join(tree) : single(tree, before);
      check_width(found.rows->columns().size(), tree.at);
      if (tree.alias) found.columns = aliased(found.columns, tree);
      return found;
    });
  }

 private:
  static name_table aliased(const name_table& columns, const table_reference& tree) {
    check_name_count(tree.column_aliases.size(), columns.star({}).size());
    name_table result;
    auto name = tree.column_aliases.begin();
    for (named_term each : columns.entries()) {
      if (each.needs_table) continue;
      each.table = {tree.alias->text};
      if (name != tree.column_aliases.end() && !each.is_metadata) each.name = name++->text;
      result.add(std::move(each));
    }
    return result;
  }

  static row_source source_of(const plan_ptr& rows, const qualified_name& name = {}, bool has_metadata = false) {
    return {rows, name_table::of(rows->columns(), texts_of(name.parts), has_metadata)};
  }

  [[nodiscard, gnu::noinline]] row_source single(const table_reference& tree, const name_table& before) const {
    if (is_flatten(tree)) return source_of(flattened(one_empty_row(), {}, tree, around_), tree.name);
    switch (tree.form) {
      case table_form::subquery: return source_of(around_.plan_of_subquery(*tree.rows, before));
      case table_form::values: return source_of(values(tree.values));
      case table_form::function: return source_of(function(tree), tree.name);
      case table_form::stage:
        return source_of(plan_of(around_.names.stage(tree.stage, tree.settings, last_position_)), {}, true);
      default: return named(tree.name);
    }
  }

  [[nodiscard]] plan_ptr common_table(const identifier& name) const {
    for (const common_tables* with = around_.tables; with != nullptr; with = with->outer) {
      auto found = with->by_name.find(name.text);
      if (found == with->by_name.end()) continue;
      if (found->second.rows) return found->second.rows;
      if (name.at.offset >= found->second.recursive_from) throw_unsupported(name.at, "a recursive WITH");
    }
    return nullptr;
  }

  [[nodiscard]] row_source named(const qualified_name& name) const {
    if (const plan_ptr rows = name.parts.size() == 1 ? common_table(name.last()) : nullptr)
      return source_of(rows, name);
    if (to_string(name) == "DUAL") {
      try {
        return stored(name);
      } catch (const error& failure) {
        if (failure.details().fault != fault::usage) throw;
        return source_of(one_empty_row());
      }
    }
    return stored(name);
  }

  [[nodiscard]] row_source stored(const qualified_name& name) const {
    const relation found = around_.names.table(name);
    if (found.rows) return source_of(plan_of(*found.rows), name, found.has_metadata);
    plan_ptr rows;
    in_body(around_.statement, "the view " + to_string(name), to_string(name) + " AS " + found.view_query, name.at(),
            [&] {
              cursor in = cursor_over(found.view_query);
              const query_ptr tree = parse_query(in);
              in.expect_end();
              rows = renamed(
                  around_.statement.plan_query(*tree, {around_.statement, found.home ? *found.home : around_.names}),
                  found.view_columns);
            });
    return source_of(rows, name);
  }

  [[nodiscard]] plan_ptr values(const std::vector<std::vector<expression_ptr>>& rows) const {
    schema columns;
    batch all{.rows = rows.size()};
    for (std::size_t i = 0; i < rows.front().size(); ++i) {
      terms items;
      for (const auto& row : rows) items.push_back(bind_constant(*row[i], around_, "VALUES"));
      std::vector<term*> each;
      for (term& item : items) each.push_back(&item);
      unify("VALUES", each);
      column_builder out(items.front()->type);
      for (const term& item : items) out.append(value_of(item));
      columns.fields.push_back({fmt::format("COLUMN{}", i + 1), items.front()->type});
      all.columns.push_back(out.finish());
    }
    return std::make_shared<values_plan>(columns, std::vector{std::move(all)});
  }

  [[nodiscard]] plan_ptr function(const table_reference& tree) const {
    table_call call{tree.name};
    for (const argument& given : tree.arguments) {
      call.arguments.push_back({given.name, given.at});
      for (const expression_ptr& each : given.values) {
        call.arguments.back().values.push_back(each->form == expression_form::column
                                                   ? value(to_string(each->name))
                                                   : constant_in(*each, around_, "an argument"));
      }
    }
    return plan_of(around_.names.table_function(call));
  }

  /// Puts the columns of USING first, once each, and gives the condition.
  static term share(const std::vector<identifier>& names, const name_table& left, const name_table& right,
                    name_table& both_sides) {
    std::vector<named_term> all = both_sides.entries();
    both_sides = {};
    terms tests{literal_term(true)};
    for (const identifier& name : names) {
      const auto in_side = [&](const name_table& side, std::size_t first) -> named_term& {
        const named_term* found = side.find(name);
        if (found == nullptr) side.throw_missing(name);
        return all[first + static_cast<std::size_t>(found - side.entries().data())];
      };
      named_term& a = in_side(left, 0);
      named_term& b = in_side(right, left.entries().size());
      if (a.needs_table) throw_at(name.at, fmt::format("USING has {} twice", to_string(name)));
      tests.push_back(at_place(name.at, [&] { return bound_call("=", {a.value, b.value}); }));
      both_sides.add({a.name, a.value});
      a.needs_table = b.needs_table = true;
    }
    for (named_term& each : all) both_sides.add(std::move(each));
    return bound_call("AND", std::move(tests));
  }

  [[nodiscard]] row_source join(const table_reference& tree) const {
    const row_source left = (*this)(*tree.left);
    return is_flatten(*tree.right) ? with_flatten(tree, left)
                                   : with_table(tree, left, (*this)(*tree.right, left.columns));
  }

  [[nodiscard, gnu::noinline]] row_source with_table(const table_reference& tree, const row_source& left,
                                                     const row_source& right) const {
    name_table columns = side_by_side(left.columns, left.rows->columns().size(), right.columns);
    term condition = bound_value(true);
    if (tree.condition) condition = expression_binder(around_, columns).condition(*tree.condition, "ON");
    if (!tree.shared.empty()) condition = share(tree.shared, left.columns, right.columns, columns);
    const join_kind kind = tree.form == table_form::left_join ? join_kind::left : join_kind::inner;
    return {std::make_shared<join_plan>(left.rows, right.rows, condition, kind), std::move(columns)};
  }

  [[nodiscard, gnu::noinline]] row_source with_flatten(const table_reference& tree, const row_source& left) const {
    if (tree.form == table_form::left_join)
      throw_unsupported(tree.at, "LEFT JOIN with FLATTEN", "use a comma and OUTER => TRUE");
    if (!tree.shared.empty()) throw_unsupported(tree.at, "USING with FLATTEN", "use WHERE");
    const table_reference& call = *tree.right;
    row_source found = at_place(call.at, [&]() -> row_source {
      const name_table added = name_table::of(flattener::added_columns({}), texts_of(call.name.parts));
      return {flattened(left.rows, left.columns, call, around_),
              side_by_side(left.columns, left.rows->columns().size(), call.alias ? aliased(added, call) : added)};
    });
    if (tree.condition)
      found.rows = std::make_shared<filter_plan>(
          found.rows, expression_binder(around_, found.columns).condition(*tree.condition, "ON"));
    return found;
  }

  const surroundings& around_;
  std::size_t last_position_;
};

}  // namespace firn::detail::sql
