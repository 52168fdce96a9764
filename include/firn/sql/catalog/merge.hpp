#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/merge_run.hpp>
#include <firn/sql/catalog/insert.hpp>
#include <firn/sql/syntax/merge_parser.hpp>

// MERGE, UPDATE and DELETE.
namespace firn::detail::sql {

/// Finds the columns that a statement names.
class merge_binder {
 public:
  merge_binder(session_state& session, const merge_syntax& tree, const snapshot& table)
      : session_(session), names_(session), columns_(table.schema()), rules_(column_rules(table)) {
    const auto qualifier = tree.alias ? std::vector{tree.alias->text} : texts_of(tree.table.parts);
    of_table_ = name_table::of(scope::of(columns_), qualifier);
    if (tree.source) source_ = table_binder(around_, tree.last_position)(*tree.source, of_table_);
    all_ = side_by_side(of_table_, columns_.size(), source_.columns);
  }

  [[nodiscard]] bound_merge bind(const merge_syntax& tree) const {
    bound_merge change{.source = source_.rows,
                       .condition = test(tree.condition, all_, tree.is_merge ? "ON" : "WHERE"),
                       .is_merge = tree.is_merge,
                       .in_utc = true};
    for (const clause_syntax& clause : tree.clauses) {
      const name_table& seen = clause.action == merge_action::insert ? source_.columns : all_;
      change.clauses.push_back({clause.action, test(clause.condition, seen, "WHEN"), {}, clause.at});
      if (clause.action != merge_action::remove) change.clauses.back().values = values_of(clause, seen);
    }
    return change;
  }

 private:
  [[nodiscard]] term test(const expression_ptr& tree, const name_table& seen, std::string_view clause) const {
    return tree ? expression_binder(around_, seen).condition(*tree, clause) : bound_value(true);
  }

  [[nodiscard]] std::vector<std::size_t> positions_of(const clause_syntax& clause) const {
    std::vector<std::size_t> positions = first_positions(clause.columns.empty() ? columns_.size() : 0);
    std::vector<bool> is_named(columns_.size());
    for (const qualified_name& name : clause.columns) {
      positions.push_back(*expression_binder(around_, of_table_).column(name).value->index);
      if (is_named[positions.back()]) throw_at(name.at(), fmt::format("the column {} is named twice", to_string(name)));
      is_named[positions.back()] = true;
    }
    if (positions.size() == clause.values.size()) return positions;
    throw_at(clause.at, fmt::format("the INSERT must have {} values, not {}", positions.size(), clause.values.size()));
  }

  void assign_by_name(terms& values, const clause_syntax& clause, const name_table& seen) const {
    const named_term* const first = &seen.entries()[seen.entries().size() - source_.columns.entries().size()];
    for (const named_term* each : source_.columns.star({})) {
      const term& item = first[each - source_.columns.entries().data()].value;
      if (std::exchange(values[column_index(columns_, {each->name, false, clause.at})], item))
        throw_at(clause.at, fmt::format("the source has two columns named {}", spelled(each->name)));
    }
  }

  [[nodiscard]] terms values_of(const clause_syntax& clause, const name_table& seen) const {
    const bool inserts = clause.action == merge_action::insert;
    terms values(columns_.size());
    if (clause.values.empty()) assign_by_name(values, clause, seen);
    const std::vector<std::size_t> positions = clause.values.empty() ? first_positions(0) : positions_of(clause);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const column_rule& rule = rules_[positions[i]];
      if (clause.values[i]) {
        values[positions[i]] = expression_binder(around_, seen).scalar(*clause.values[i], inserts ? "VALUES" : "SET");
      } else if (!inserts) {
        if (rule.counter) throw_unsupported(clause.columns[i].at(), "SET of an AUTOINCREMENT column to DEFAULT");
        values[positions[i]] = node_of(default_of(session_, rule));
      }
    }
    for (std::size_t i = 0; inserts && i < values.size(); ++i) {
      if (!values[i] && !rules_[i].counter) values[i] = node_of(default_of(session_, rules_[i]));
    }
    return values;
  }

  session_state& session_;
  session_environment names_;
  statement_binding statement_{plan_query};
  surroundings around_{statement_, names_};
  schema columns_;
  std::vector<column_rule> rules_;
  name_table of_table_;
  row_source source_;
  name_table all_;
};

/// As in Snowflake, there is a count for each kind of clause that the statement has.
inline frame counts_of(const merge_syntax& tree, const changed_rows& done) {
  std::vector<std::string> names;
  result_row counts;
  const auto add = [&](merge_action action, std::string_view what, std::uint64_t count) {
    if (std::ranges::find(tree.clauses, action, &clause_syntax::action) == tree.clauses.end()) return;
    names.push_back(fmt::format("number of {}:N", what));
    counts.push_back(number_value(count));
  };
  add(merge_action::insert, "rows inserted", done.inserted);
  add(merge_action::update, "rows updated", done.updated);
  if (!tree.is_merge) add(merge_action::update, "multi-joined rows updated", done.multi_joined);
  add(merge_action::remove, "rows deleted", done.deleted);
  return result_of(joined(names, ", "), {counts});
}

template <merge_syntax (merge_parser::*Read)()>
frame run_merge(session_state& session, cursor& in) {
  constexpr std::array<std::string_view, 3> privileges{"UPDATE", "DELETE", "INSERT"};
  const merge_syntax tree = (merge_parser(in).*Read)();
  const catalog_object object = require_relation(session, tree.table);
  transaction turn(at_place(tree.table.at(), [&] {
    for (const clause_syntax& clause : tree.clauses)
      session.require(object, privileges.at(static_cast<std::size_t>(clause.action)));
    return open_table(session, object);
  }));
  query_run run(session.ctx);
  return counts_of(tree, merge_run(turn, merge_binder(session, tree, *turn.base()).bind(tree), run).commit());
}

}  // namespace firn::detail::sql
