#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/merge_clause.hpp>
#include <firn/sql/syntax/query_parser.hpp>

// MERGE, and UPDATE and DELETE as a merge of one clause.
namespace firn::detail::sql {

struct clause_syntax {
  merge_action action = merge_action::update;
  place at{};
  expression_ptr condition{};
  std::vector<qualified_name> columns{};  ///< An INSERT with none fills all, in order.
  std::vector<expression_ptr> values{};   ///< Null for DEFAULT. None for ALL BY NAME.
};

struct merge_syntax {
  qualified_name table{};
  std::optional<identifier> alias{};
  table_ptr source{};
  expression_ptr condition{};
  std::vector<clause_syntax> clauses{};
  std::size_t last_position = 0;  ///< The highest `$n` in it.
  bool is_merge = false;
};

/// Each call begins after the statement's first words, and reads to its end.
class merge_parser final : public query_parser {
 public:
  using query_parser::query_parser;

  merge_syntax update() {
    merge_syntax found = target();
    found.clauses.push_back({merge_action::update, in.here()});
    assignments(found.clauses.back());
    return with_rows(std::move(found), "FROM");
  }

  merge_syntax remove() {
    merge_syntax found = target();
    found.clauses.push_back({merge_action::remove, in.here()});
    return with_rows(std::move(found), "USING");
  }

  merge_syntax merge() {
    merge_syntax found = target();
    found.is_merge = true;
    in.expect("USING");
    found.source = joined_tables();
    in.expect("ON");
    found.condition = whole_expression();
    do found.clauses.push_back(clause());
    while (!in.at_end());
    found.last_position = last_position;
    return found;
  }

 private:
  merge_syntax target() {
    if (is_reserved(in.peek())) in.throw_expected("a table", "if that is its name, put it in double quotes");
    return {.table = in.full_name("a table's name"), .alias = alias()};
  }

  merge_syntax with_rows(merge_syntax found, std::string_view before_source) {
    if (in.take(before_source)) found.source = joined_tables();
    if (in.take("WHERE")) found.condition = whole_expression();
    in.expect_end();
    found.last_position = last_position;
    return found;
  }

  void assignments(clause_syntax& into) {
    in.expect("SET");
    do {
      into.columns.push_back(in.full_name("a column's name"));
      in.expect("=");
      into.values.push_back(in.take("DEFAULT") ? nullptr : whole_expression());
    } while (in.take(","));
  }

  void insertion(clause_syntax& into) {
    if (in.take("(")) {
      do into.columns.push_back(in.full_name("a column's name"));
      while (in.take(","));
      in.expect(")");
    }
    in.expect("VALUES");
    const place at = in.here();
    std::vector<std::vector<expression_ptr>> rows = value_rows(true);
    if (rows.size() != 1) throw_at(at, "the INSERT of a MERGE takes one row of values");
    into.values = std::move(rows.front());
  }

  clause_syntax clause() {
    clause_syntax found{merge_action::insert, in.here()};
    const bool matches = in.take("WHEN MATCHED");
    if (!matches && !in.take("WHEN NOT MATCHED")) in.throw_expected("WHEN MATCHED or WHEN NOT MATCHED");
    if (in.at("BY SOURCE")) throw_unsupported(in.here(), "BY SOURCE", "follow the MERGE with a DELETE or an UPDATE");
    if (in.take("AND")) found.condition = whole_expression();
    in.expect("THEN");
    if (!matches) {
      in.expect("INSERT");
      if (!in.take("ALL BY NAME")) insertion(found);
    } else if (in.take("DELETE")) {
      found.action = merge_action::remove;
    } else {
      found.action = merge_action::update;
      if (!in.take("UPDATE")) in.throw_expected("UPDATE or DELETE");
      if (!in.take("ALL BY NAME")) assignments(found);
    }
    return found;
  }
};

}  // namespace firn::detail::sql
