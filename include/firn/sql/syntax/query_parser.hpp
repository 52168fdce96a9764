#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/sql/syntax/table_parser.hpp>

namespace firn::detail::sql {

class query_parser : public table_parser {
 public:
  using table_parser::table_parser;

  query_ptr whole_query(query_ptr first) final {
    const nesting deeper(depth, in.here());
    const std::size_t outer_position = last_position;
    const auto found = std::make_shared<query>();
    found->at = first ? first->at : in.here();
    if (!first && in.take("WITH")) common_tables(*found);
    found->blocks.push_back(first ? select_block{.at = found->at, .nested = std::move(first)} : block());
    while (take_union()) found->blocks.push_back(block());
    if (in.take("ORDER BY")) found->order = order_list();
    limits(*found);
    refuse_clauses(in);
    if (in.at("UNION"))
      throw_at(in.here(), "UNION cannot follow ORDER BY or LIMIT", "put the query before it in brackets");
    found->blocks.back().last_position = std::exchange(last_position, outer_position);
    found->depth = level_above(deepest_part(*found), found->at);
    return found;
  }

 private:
  static std::size_t deepest_part(const query& whole) {
    std::size_t most = 0;
    const auto see = [&most](const auto& part) { most = std::max(most, part ? part->depth : 0); };
    for (const common_table& each : whole.with) see(each.rows);
    for (const order_item& each : whole.order) see(each.key);
    for (const select_block& each : whole.blocks) {
      see(each.nested);
      see(each.from);
      for (const select_item& item : each.items) see(item.value);
      for (const expression_ptr& part : each.group_by) see(part);
      for (const expression_ptr& part : {each.where, each.having, each.qualify, whole.limit, whole.offset}) see(part);
    }
    return most;
  }

  query_ptr bracketed_query() {
    in.expect("(");
    query_ptr found = whole_query(nullptr);
    in.expect(")");
    return found;
  }

  void common_tables(query& whole) {
    if (in.at("RECURSIVE") && !in.peek(1).is("AS")) throw_unsupported(in.here(), "WITH RECURSIVE");
    do {
      common_table found{in.name()};
      if (in.at("(")) found.columns = in.name_list();
      in.expect("AS");
      if (in.at("PROCEDURE")) throw_unsupported(in.here(), "WITH ... AS PROCEDURE");
      found.rows = bracketed_query();
      whole.with.push_back(std::move(found));
    } while (in.take(","));
  }

  bool take_union() {
    refuse_clauses(in);
    if (in.take("UNION ALL")) return true;
    if (in.at("UNION")) throw_unsupported(in.here(), "UNION without ALL", "put SELECT DISTINCT around a UNION ALL");
    return false;
  }

  void limits(query& whole) {
    const auto take_rows = [this] { return in.take("ROWS") || in.take("ROW"); };
    if (in.take("LIMIT")) whole.limit = whole_expression();
    if (in.take("OFFSET")) {
      whole.offset = whole_expression();
      take_rows();
    }
    if (whole.limit || !(in.take("FETCH FIRST") || in.take("FETCH NEXT") || in.take("FETCH"))) return;
    whole.limit = whole_expression();
    take_rows();
    if (in.at("WITH TIES")) throw_unsupported(in.here(), "WITH TIES");
    in.take("ONLY");
  }

  select_block block() {
    select_block found{.at = in.here()};
    last_position = 0;
    if (in.at("(")) {
      found.nested = bracketed_query();
      return found;
    }
    in.expect("SELECT");
    if (in.at("DISTINCT ON")) throw_unsupported(in.here(), "DISTINCT ON", "use GROUP BY");
    found.distinct = !in.take("ALL") && in.take("DISTINCT");
    if (in.at("TOP") && in.peek(1).kind == token_kind::number) throw_unsupported(in.here(), "TOP", "use LIMIT");
    do found.items.push_back(item());
    while (in.take(",") && !in.at("FROM"));
    if (in.take("FROM")) found.from = joined_tables();
    if (in.take("WHERE")) found.where = whole_expression();
    if (in.take("GROUP BY")) group_keys(found);
    if (in.take("HAVING")) found.having = whole_expression();
    if (in.take("QUALIFY")) found.qualify = whole_expression();
    found.last_position = last_position;
    return found;
  }

  select_item item() {
    const std::size_t start = in.mark();
    select_item found{star_or_expression()};
    found.written = in.text_since(start);
    if (found.value->form != expression_form::star) found.alias = alias();
    return found;
  }

  void group_keys(select_block& found) {
    found.group_by_all = in.take("ALL");
    if (found.group_by_all) return;
    do {
      if (in.at("ROLLUP (") || in.at("CUBE (") || in.at("GROUPING SETS")) {
        throw_unsupported(in.here(), in.at("GROUPING") ? "GROUPING SETS" : upper_case(in.peek().text),
                          "join the groupings with UNION ALL");
      }
      found.group_by.push_back(whole_expression());
    } while (in.take(","));
  }
};

}  // namespace firn::detail::sql
