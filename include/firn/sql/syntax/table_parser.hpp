#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/sql/syntax/expression_parser.hpp>

namespace firn::detail::sql {

/// Reads what follows FROM.
class table_parser : public expression_parser {
 public:
  using expression_parser::expression_parser;

  /// What follows VALUES.
  std::vector<std::vector<expression_ptr>> value_rows(bool takes_default) {
    std::vector<std::vector<expression_ptr>> rows;
    do {
      const place at = in.here();
      std::vector<expression_ptr>& row = rows.emplace_back();
      in.expect("(");
      do row.push_back(takes_default && in.take("DEFAULT") ? nullptr : whole_expression());
      while (in.take(","));
      in.expect(")");
      if (row.size() != rows.front().size())
        throw_at(at, fmt::format("this row has {} values, but the first has {}", row.size(), rows.front().size()));
    } while (in.at(", (") && in.take(","));
    return rows;
  }

 protected:
  std::optional<identifier> alias() {
    if (in.take("AS")) return in.name("an alias");
    refuse_clauses(in);
    return may_be_alias(in.peek()) ? std::optional(in.name()) : std::nullopt;
  }

  /// A comma is a cross join, and all joins go from left to right.
  table_ptr joined_tables() {
    const nesting deeper(depth, in.here());
    table_ptr left = table();
    for (;;) {
      refuse_clauses(in);
      table_reference join{.form = table_form::inner_join, .at = in.here(), .left = left};
      const bool is_cross = in.take(",") || in.take("CROSS JOIN");
      if (!is_cross && (in.take("LEFT JOIN") || in.take("LEFT OUTER JOIN"))) {
        join.form = table_form::left_join;
      } else if (!is_cross && !in.take("JOIN") && !in.take("INNER JOIN")) {
        return left;
      }
      join.right = table();
      if (!is_cross && in.take("ON")) {
        join.condition = whole_expression();
      } else if (!is_cross && in.take("USING")) {
        join.shared = in.name_list();
      }
      left = finished(std::move(join));
    }
  }

 private:
  static table_ptr finished(table_reference made) {
    std::size_t below = 0;
    const auto see = [&below](const auto& part) { below = std::max(below, part ? part->depth : 0); };
    see(made.rows);
    see(made.left);
    see(made.right);
    see(made.condition);
    for (const auto& row : made.values) std::for_each(row.begin(), row.end(), see);
    for (const argument& each : made.arguments) std::for_each(each.values.begin(), each.values.end(), see);
    made.depth = level_above(below, made.at);
    return std::make_shared<const table_reference>(std::move(made));
  }

  table_ptr table() {
    in.take("LATERAL");
    table_reference found = in.at("(") ? bracketed_table() : plain_table();
    stage_settings(found);
    if (auto name = alias()) {
      found.alias = std::move(name);
      stage_settings(found);
      if (in.at("(")) found.column_aliases = in.name_list();
    }
    return finished(std::move(found));
  }

  void stage_settings(table_reference& found) {
    if (found.form == table_form::stage && found.settings.empty() && in.at("(") &&
        (in.peek(2).is("=>") || in.peek(2).is("=")))
      found.settings = parse_setting(in).items;
  }

  table_reference bracketed_table() {
    table_reference found{.form = table_form::subquery, .at = in.next().at};
    if (!at_select()) {
      const table_ptr inner = joined_tables();
      if (inner->form != table_form::subquery || inner->alias || !query_goes_on()) {
        in.expect(")");
        return *inner;
      }
      found.rows = inner->rows;
    }
    found.rows = whole_query(found.rows);
    in.expect(")");
    return found;
  }

  table_reference plain_table() {
    table_reference found{.at = in.here()};
    if (in.take("VALUES")) {
      found.form = table_form::values;
      found.values = value_rows(false);
    } else if (at_stage(in)) {
      found.form = table_form::stage;
      found.stage = parse_stage(in);
    } else if (in.take("TABLE (")) {
      const place at = in.here();
      in.at(token_kind::string) || in.at(token_kind::variable) ? void(found.name = name_in(in.string(), at))
                                                               : name_or_call(found);
      in.expect(")");
    } else {
      name_or_call(found);
    }
    return found;
  }

  void name_or_call(table_reference& found) {
    if (is_reserved(in.peek())) in.throw_expected("a table", "if that is its name, put it in double quotes");
    found.at = in.here();
    found.name = in.full_name("a table");
    if (!in.take("(")) return;
    found.form = table_form::function;
    if (in.take(")")) return;
    do found.arguments.push_back(function_argument());
    while (in.take(","));
    if (!in.take(")")) in.throw_expected("a comma or )");
    refuse_suffixes(in);
  }

  argument function_argument() {
    argument found{.at = in.here()};
    if (in.at_name() && in.peek(1).is("=>")) {
      found.name = upper_case(in.next().text);
      in.next();
    }
    const bool starts_with_constant = in.peek(1).kind == token_kind::string || in.peek(1).kind == token_kind::parameter;
    if (in.at(token_kind::stage)) {
      found.values.push_back(leaf(expression_form::string, found.at, in.next().text));
    } else if (starts_with_constant && (in.peek(2).is(",") || in.peek(2).is(")")) && in.take("(")) {
      do found.values.push_back(whole_expression());
      while (in.take(","));
      in.expect(")");
    } else if (!in.take("( )")) {
      found.values.push_back(whole_expression());
    }
    return found;
  }
};

}  // namespace firn::detail::sql
