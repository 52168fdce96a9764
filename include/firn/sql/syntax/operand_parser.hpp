#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/syntax/keywords.hpp>
#include <firn/sql/syntax/limits.hpp>
#include <firn/sql/syntax/tree.hpp>

namespace firn::detail::sql {

/// Reads what stands between operators. It never goes back, so its time is linear.
class operand_parser {
 public:
  explicit operand_parser(cursor& tokens) : in(tokens) {}
  operand_parser(const operand_parser&) = delete;
  operand_parser& operator=(const operand_parser&) = delete;
  virtual ~operand_parser() = default;

  virtual expression_ptr whole_expression() = 0;
  /// If there is a `first`, it is a query in brackets that has been read already.
  virtual query_ptr whole_query(query_ptr first) = 0;

 protected:
  static expression_ptr node(expression made) {
    std::size_t below = made.rows ? made.rows->depth : 0;
    for (const expression_ptr& each : made.arguments) below = std::max(below, each->depth);
    for (const order_item& each : made.order) below = std::max(below, each.key->depth);
    if (made.over) {
      for (const expression_ptr& each : made.over->partition) below = std::max(below, each->depth);
      for (const order_item& each : made.over->order) below = std::max(below, each.key->depth);
    }
    made.depth = level_above(below, made.at);
    return std::make_shared<const expression>(std::move(made));
  }
  static expression_ptr leaf(expression_form form, const place& at, std::string text = {}) {
    return node({.form = form, .at = at, .text = std::move(text)});
  }
  static expression_ptr operation(std::string name, const place& at, std::vector<expression_ptr> operands) {
    return node(
        {.form = expression_form::operation, .at = at, .text = std::move(name), .arguments = std::move(operands)});
  }

  [[nodiscard]] bool at_select() const { return in.at("SELECT") || in.at("WITH"); }
  /// Whether a query in brackets is only the start of a longer one.
  [[nodiscard]] bool query_goes_on() const {
    refuse_clauses(in);
    return in.at("UNION") || in.at("ORDER BY") || in.at("LIMIT");
  }

  /// After an opening bracket: a query or an expression.
  expression_ptr bracket_content() {
    const place at = in.here();
    query_ptr first;
    if (!at_select()) {
      expression_ptr found = whole_expression();
      if (found->form != expression_form::subquery || !query_goes_on()) return found;
      first = found->rows;
    }
    return node({.form = expression_form::subquery, .at = at, .rows = whole_query(first)});
  }

  /// With its casts and paths.
  expression_ptr operand() {
    expression_ptr found = primary();
    for (expression_ptr longer = with_suffix(found); longer; longer = with_suffix(found)) found = std::move(longer);
    refuse_suffixes(in);
    return found;
  }

  /// `*` or `t.*`, if it follows, and otherwise an expression.
  expression_ptr star_or_expression() {
    std::size_t ahead = 0;
    while (in.at_name(ahead) && in.peek(ahead + 1).is(".")) ahead += 2;
    if (!in.peek(ahead).is("*")) return whole_expression();
    expression star{.form = expression_form::star, .at = in.here()};
    for (; !in.take("*"); in.next()) star.name.parts.push_back(in.name());
    if (in.take("EXCLUDE")) star.excluded = in.at("(") ? in.name_list() : std::vector{in.name("a column's name")};
    if (in.at("RENAME") || in.at("REPLACE") || in.at("ILIKE"))
      throw_unsupported(in.here(), "* " + upper_case(in.peek().text), "list the columns");
    return node(std::move(star));
  }

  /// What follows ORDER BY.
  std::vector<order_item> order_list() {
    if (in.at("ALL")) throw_unsupported(in.here(), "ORDER BY ALL", "list the columns");
    std::vector<order_item> items;
    do {
      order_item item{whole_expression()};
      item.descending = !in.take("ASC") && in.take("DESC");
      item.nulls_first = in.take("NULLS FIRST") || (!in.take("NULLS LAST") && item.descending);
      items.push_back(std::move(item));
    } while (in.take(","));
    return items;
  }

  cursor& in;
  std::size_t depth = 0;
  std::size_t last_position = 0;  ///< The highest `$n` of the SELECT that is being read.

 private:
  /// Null if none follows.
  expression_ptr with_suffix(const expression_ptr& from) {
    const place at = in.here();
    if (in.take("::")) return cast_to(from, expression_form::cast, at);
    expression_ptr step;
    if (in.take("[")) {
      step = whole_expression();
      in.expect("]");
    } else if (in.take(":") || (from->form == expression_form::subscript && in.take("."))) {
      if (!in.at_name()) in.throw_expected("a key", "put an unusual key in double quotes, and an index in [ ]");
      step = leaf(expression_form::string, at, in.next().text);
    }
    return step ? node({.form = expression_form::subscript, .at = at, .arguments = {from, step}}) : nullptr;
  }

  expression_ptr cast_to(const expression_ptr& from, expression_form form, const place& at) {
    const std::size_t open = in.peek(1).is("VARYING") ? 2 : 1;
    const bool has_size = in.peek(open).is("(") && in.peek(open + 1).kind == token_kind::number;
    std::string size = has_size ? in.peek(open + 1).text : "";
    return node({.form = form, .at = at, .text = std::move(size), .arguments = {from}, .type = parse_type(in).type});
  }

  expression_ptr primary() {
    const place at = in.here();
    if (expression_ptr found = literal()) return found;
    if (in.take("(")) {
      expression_ptr found = bracket_content();
      if (in.at(",")) throw_unsupported(at, "a row of values such as (a, b)", "compare each column by itself");
      in.expect(")");
      return found;
    }
    if (in.take("[")) return operation("ARRAY_CONSTRUCT", at, list_up_to("]"));
    if (in.take("{")) return object(at);
    if (in.take("CASE")) return choice(at);
    if (in.at("CAST (") || in.at("TRY_CAST (")) return cast_call();
    if (in.take("EXISTS (")) {
      query_ptr rows = whole_query(nullptr);
      in.expect(")");
      return node({.form = expression_form::exists, .at = at, .rows = std::move(rows)});
    }
    return named();
  }

  /// Or a bound parameter. Null if neither follows.
  expression_ptr literal() {
    const place at = in.here();
    if (in.at(token_kind::number)) return leaf(expression_form::number, at, in.next().text);
    if (in.at(token_kind::string)) return leaf(expression_form::string, at, in.next().text);
    if (in.at(token_kind::hex_string)) return leaf(expression_form::hex, at, in.next().text);
    if (in.at("TRUE") || in.at("FALSE")) return leaf(expression_form::boolean, at, upper_case(in.next().text));
    if (in.take("NULL")) return leaf(expression_form::null, at);
    if (in.at(":") && in.at_name(1)) throw_unsupported(at, "a named parameter", "write ? or :1");
    if (in.at(token_kind::variable)) return node({.form = expression_form::variable, .at = at, .held = in.variable()});
    if (in.at(token_kind::parameter) || (in.at(":") && in.peek(1).kind == token_kind::number && in.take(":"))) {
      const auto number = parse_unsigned(in.next().text).value_or(0);
      if (number == 0) throw_at(at, "parameters are counted from 1");
      return node({.form = expression_form::parameter, .at = at, .number = number});
    }
    if (!in.at(token_kind::word) || in.peek(1).kind != token_kind::string) return nullptr;
    if (in.take("INTERVAL")) return interval(at);
    if (!is_among(in.peek().text, " DATE TIME DATETIME TIMESTAMP TIMESTAMP_NTZ TIMESTAMP_TZ TIMESTAMP_LTZ "))
      return nullptr;
    const type of = parse_type(in).type;
    return node({.form = expression_form::cast, .at = at, .arguments = {literal()}, .type = of});
  }

  expression_ptr interval(const place& at) {
    std::string text = in.string();
    if (in.at(token_kind::word) &&
        is_among(in.peek().text,
                 " YEAR YEARS QUARTER QUARTERS MONTH MONTHS WEEK WEEKS DAY DAYS"
                 " HOUR HOURS MINUTE MINUTES SECOND SECONDS ") &&
        std::none_of(text.begin(), text.end(), is_letter)) {
      text += " " + in.next().text;
    }
    return leaf(expression_form::interval, at, std::move(text));
  }

  std::vector<expression_ptr> list_up_to(std::string_view closer) {
    std::vector<expression_ptr> items;
    if (in.take(closer)) return items;
    do items.push_back(at_select() ? bracket_content() : star_or_expression());
    while (in.take(","));
    if (in.at("ORDER BY"))
      throw_unsupported(in.here(), "ORDER BY among arguments", "put WITHIN GROUP (ORDER BY ...) after them");
    if (!in.take(closer)) in.throw_expected(fmt::format("a comma or {}", closer));
    return items;
  }

  expression_ptr object(const place& at) {
    if (in.at("* }") || in.at("}")) return operation("OBJECT_CONSTRUCT", at, list_up_to("}"));
    std::vector<expression_ptr> pairs;
    do {
      const token& key = in.expect(token_kind::string, "a key in single quotes");
      in.expect(":");
      pairs.insert(pairs.end(), {leaf(expression_form::string, key.at, key.text), whole_expression()});
    } while (in.take(","));
    in.expect("}");
    return operation("OBJECT_CONSTRUCT", at, std::move(pairs));
  }

  /// "CASE OF" has the value that is compared as its first operand.
  expression_ptr choice(const place& at) {
    std::vector<expression_ptr> operands;
    const bool compares = !in.at("WHEN");
    if (compares) operands.push_back(whole_expression());
    in.expect("WHEN");
    do {
      operands.push_back(whole_expression());
      in.expect("THEN");
      operands.push_back(whole_expression());
    } while (in.take("WHEN"));
    operands.push_back(in.take("ELSE") ? whole_expression() : leaf(expression_form::null, at));
    in.expect("END");
    return operation(compares ? "CASE OF" : "CASE", at, std::move(operands));
  }

  expression_ptr cast_call() {
    const token& word = in.next();
    in.next();
    const expression_ptr from = whole_expression();
    in.expect("AS");
    expression_ptr found = cast_to(from, word.is("CAST") ? expression_form::cast : expression_form::try_cast, word.at);
    in.expect(")");
    return found;
  }

  /// A column or a call.
  expression_ptr named() {
    if (is_reserved(in.peek()) || (!in.at_name() && !in.at(token_kind::position))) {
      in.throw_expected("an expression", is_reserved(in.peek()) ? "if that is a name, put it in double quotes" : "");
    }
    expression found{.form = expression_form::column, .at = in.here()};
    const bool needs_no_brackets =
        in.at(token_kind::word) &&
        is_among(in.peek().text, " CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER LOCALTIME LOCALTIMESTAMP ");
    if (in.at("IDENTIFIER (")) {
      found.name = in.full_name();
    } else {
      do {
        if (in.at(token_kind::position)) return position(std::move(found));
        if (found.name.parts.size() == 4)
          throw_at(found.at, "a column's name has at most four parts", "a path is written v:a.b");
        found.name.parts.push_back(in.name());
      } while (in.take("."));
    }
    if (!in.at("( + )") && in.take("(")) return call(std::move(found));
    if (needs_no_brackets) found.form = expression_form::call;
    return node(std::move(found));
  }

  expression_ptr position(expression found) {
    found.form = expression_form::position;
    found.number = parse_unsigned(in.next().text).value_or(0);
    if (found.number == 0 || found.number > max_columns)
      throw_at(found.at, fmt::format("a position is from $1 to ${}", max_columns));
    last_position = std::max(last_position, found.number);
    return node(std::move(found));
  }

  expression_ptr call(expression found) {
    found.form = expression_form::call;
    found.distinct = !in.take("ALL") && in.take("DISTINCT");
    const std::string name = to_string(found.name);
    if (name == "EXTRACT" && in.peek(1).is("FROM")) {
      found.arguments.push_back(leaf(expression_form::string, found.at, in.next().text));
      in.next();
    } else if (name == "POSITION") {
      found.arguments.push_back(sought());
      if (!in.take("IN")) in.expect(",");
    }
    for (expression_ptr& each : list_up_to(")")) found.arguments.push_back(std::move(each));
    if (in.take("WITHIN GROUP")) {
      in.expect("( ORDER BY");
      found.order = order_list();
      in.expect(")");
    }
    in.take("RESPECT NULLS");
    if (in.take("OVER")) found.over = window();
    return node(std::move(found));
  }

  /// What follows OVER.
  window_syntax window() {
    if (in.at_name()) throw_unsupported(in.here(), "a named window", "write it out after OVER, in brackets");
    window_syntax found;
    in.expect("(");
    if (in.take("PARTITION BY")) {
      // Scripts often put all the keys in one pair of brackets.
      const bool is_row = at_row() && in.take("(");
      do found.partition.push_back(whole_expression());
      while (in.take(","));
      if (is_row) in.expect(")");
    }
    if (in.take("ORDER BY")) found.order = order_list();
    if (const bool with_ties = in.take("RANGE"); with_ties || in.take("ROWS")) {
      const bool has_both = in.take("BETWEEN");
      found.bounds = {window_bound("PRECEDING"), 0, with_ties};
      if (has_both) in.expect("AND");
      if (has_both) found.bounds->last = window_bound("FOLLOWING");
    }
    in.expect(")");
    return found;
  }

  /// Whether `(a, ` follows.
  [[nodiscard]] bool at_row() const {
    std::size_t ahead = 1;
    while (in.at_name(ahead) && in.peek(ahead + 1).is(".")) ahead += 2;
    return in.at("(") && in.at_name(ahead) && in.peek(ahead + 1).is(",");
  }

  /// UNBOUNDED can only be on the given side.
  std::optional<std::int64_t> window_bound(std::string_view side) {
    if (in.take("CURRENT ROW")) return 0;
    if (in.take("UNBOUNDED")) {
      in.expect(side);
      return std::nullopt;
    }
    if (in.at("INTERVAL")) throw_unsupported(in.here(), "RANGE with a distance", "count ROWS instead");
    const auto rows = static_cast<std::int64_t>(
        std::min<std::uint64_t>(in.whole_number("UNBOUNDED, CURRENT ROW or a number of rows"), INT64_MAX));
    if (in.take("PRECEDING")) return -rows;
    if (!in.take("FOLLOWING")) in.throw_expected("PRECEDING or FOLLOWING");
    return rows;
  }

  /// The first argument of POSITION, which ends before IN.
  virtual expression_ptr sought() = 0;
};

}  // namespace firn::detail::sql
