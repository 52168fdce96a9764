#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <firn/sql/query/environment.hpp>
#include <firn/sql/query/select.hpp>
#include <firn/sql/syntax/parser.hpp>

// What statements use of the language.
namespace firn::detail::sql {

/// Subqueries in expressions run now, and the rest when the frame does. The frame does not refer to `names`.
inline frame query_frame(const query& tree, const environment& names) {
  statement_binding statement{plan_query};
  return frame(plan_query(tree, {statement, names})).with_context(names.ctx());
}

/// The value of an expression that reads no row.
inline value constant_value(const expression& tree, const environment& names) {
  statement_binding statement{plan_query};
  return constant_in(tree, {statement, names}, "a constant");
}

/// Bound terms over `columns`, for `evaluate` or `select_plan`, with their names and types. Aggregates are refused.
/// `$n` is the nth column, and those named `METADATA$...` are no part of `*`. `alias` may be empty. The errors of
/// computing the terms have no place, which leaves room for that of the row.
inline std::pair<terms, scope> bind_select_list(const std::vector<select_item>& items, const schema& columns,
                                                const std::string& alias, const environment& names) {
  statement_binding statement{.plan_query = plan_query, .keeps_places = false};
  const std::vector<std::string> table(alias.empty() ? 0 : 1, alias);
  select_list list(items, name_table::of(scope::of(columns), table, true), {statement, names});
  for (std::size_t i = 0; i < list.items.size(); ++i) {
    if (list.items[i]->has_aggregate) throw_at(list.places[i], "an aggregate cannot stand here");
    refuse_window(list.items[i], list.places[i], "a load");
  }
  return {std::move(list.items), std::move(list.named)};
}

/// Throws if the body is wrong, calls itself or cannot give the result type.
inline void check_function(const function_definition& function, const environment& names) {
  statement_binding statement{plan_query};
  terms arguments;
  std::size_t needed = 0;
  for (const function_parameter& each : function.parameters) {
    arguments.push_back(column_term(arguments.size(), each.name, each.type));
    if (each.default_text.empty()) needed = arguments.size();
  }
  for (const std::size_t count : {arguments.size(), needed}) {
    arguments.resize(count);
    const term body = user_call(function, arguments, {statement, names}, {}, expression_binder::bind_body);
    if (!body->has_aggregate && !body->has_window) continue;
    throw_usage(fmt::format("the body of {} has {} with no FROM", function.name,
                            body->has_window ? "a window function" : "an aggregate"),
                "a function takes one row at a time");
  }
}

}  // namespace firn::detail::sql
