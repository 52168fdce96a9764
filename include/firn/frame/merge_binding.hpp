#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/merge_run.hpp>
#include <firn/store/table.hpp>
#include <firn/store/table_constraints.hpp>

// Finds the columns that the C++ calls to update, delete and merge name.
namespace firn::detail {

/// One for each column of the table, or null. The source's columns are those of `seen` from `source_first` on.
inline terms bind_assignments(const std::vector<assignment>& given, const schema& columns, const scope& seen,
                              std::size_t source_first) {
  terms values(columns.size());
  const auto assign = [&](const std::string& name, term item) {
    if (std::exchange(values[columns.index_of(name)], std::move(item)))
      throw_usage(fmt::format("the column \"{}\" is given two values", shortened(name)));
  };
  for (const auto& [name, item] : given) assign(name, bind_scalar(node_of(item), seen, "a new value"));
  if (!given.empty()) return values;
  if (source_first == seen.size()) throw_usage("no column is given a value");
  for (std::size_t i = source_first; i < seen.size(); ++i) assign(seen[i].name, seen.at(i));
  return values;
}

inline void add_default_values(terms& values, const snapshot& table) {
  std::vector<column_constraints> constraints = constraints_of(table);
  constraints.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const column_constraints& own = constraints[i];
    const field& of = table.schema()[i];
    if (values[i] || own.is_numbered) continue;
    values[i] = own.has_default() ? constant_term(own.default_for(of), of.type) : constant_term({}, {});
  }
}

/// `source` may be null.
inline changed_rows change_rows(const table& target, const plan_ptr& source, const expr& condition,
                                const std::vector<merge_clause>& clauses, bool is_merge, const context& ctx) {
  transaction turn(target);
  const schema& columns = turn.base()->schema();
  const scope of_source = source ? source->columns() : scope();
  scope all = scope::of(columns, target.name());
  all.insert(all.end(), of_source.begin(), of_source.end());
  const auto test = [](const expr& tree, const scope& seen) {
    return coerced(bind_scalar(node_of(tree), seen, "a condition"), arg::boolean, "a condition");
  };
  bound_merge change{.source = source, .condition = test(condition, all), .is_merge = is_merge};
  for (const merge_clause& clause : clauses) {
    const bool inserts = clause.action == merge_action::insert;
    const scope& seen = inserts ? of_source : all;
    bound_clause& own = change.clauses.emplace_back(bound_clause{clause.action, test(clause.condition, seen)});
    if (clause.action != merge_action::remove)
      own.values = bind_assignments(clause.values, columns, seen, inserts ? 0 : columns.size());
    if (inserts) add_default_values(own.values, *turn.base());
  }
  query_run run(ctx);
  return merge_run(turn, std::move(change), run).commit();
}

}  // namespace firn::detail
