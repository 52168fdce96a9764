#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/syntax/keywords.hpp>
#include <firn/sql/syntax/operand_parser.hpp>

namespace firn::detail::sql {

/// Reads operators, by precedence.
class expression_parser : public operand_parser {
 public:
  using operand_parser::operand_parser;

  expression_ptr whole_expression() final { return operators_from(level::any); }

 private:
  enum class level : std::uint8_t { any, disjunction, conjunction, negation, comparison, sum, product, sign };

  [[nodiscard]] level next_operator() const {
    const token& next = in.peek(in.peek().is("NOT") ? 1 : 0);
    const auto is_one_of = [&](std::string_view words) { return next.is(next.text) && is_among(next.text, words); };
    if (is_one_of(" IN BETWEEN LIKE ILIKE RLIKE REGEXP ")) return level::comparison;
    if (in.at("NOT")) return level::any;
    if (is_one_of(" = <> != < <= > >= IS ")) return level::comparison;
    if (is_one_of(" + - || ")) return level::sum;
    if (is_one_of(" * / % ")) return level::product;
    return next.is("AND") ? level::conjunction : (next.is("OR") ? level::disjunction : level::any);
  }

  /// Takes the operators that bind more tightly than `outer`.
  expression_ptr operators_from(level outer) {
    const nesting deeper(depth, in.here());
    expression_ptr left = prefixed();
    for (level found = next_operator(); found > outer; found = next_operator())
      left = found == level::comparison ? comparison(left) : chain(left, found);
    return left;
  }

  expression_ptr sought() final { return operators_from(level::comparison); }

  expression_ptr prefixed() {
    const place at = in.here();
    if (in.take("NOT")) return operation("NOT", at, {operators_from(level::negation)});
    if (in.take("-")) return operation("NEGATE", at, {operators_from(level::sign)});
    if (in.take("+")) return operation("+", at, {leaf(expression_form::number, at, "0"), operators_from(level::sign)});
    return operand();
  }

  /// A run of AND, of OR or of `||` is one level deep, however long it is.
  expression_ptr chain(const expression_ptr& first, level of) {
    const token& sign = in.next();
    std::vector operands{first, operators_from(of)};
    while ((of < level::negation || sign.is("||")) && in.take(sign.text)) operands.push_back(operators_from(of));
    return operation(sign.is("||") ? "CONCAT" : upper_case(sign.text), sign.at, std::move(operands));
  }

  expression_ptr compared() {
    if (in.at("ANY (") || in.at("ALL (") || in.at("SOME ("))
      throw_unsupported(in.here(), "a comparison with " + upper_case(in.peek().text), "use IN, or OR and AND");
    return operators_from(level::comparison);
  }

  expression_ptr comparison(const expression_ptr& left) {
    const place at = in.here();
    if (in.take("IS NOT DISTINCT FROM")) return operation("IS NOT DISTINCT FROM", at, {left, compared()});
    const bool is_test = in.take("IS");
    const bool negated = in.take("NOT");
    expression_ptr test = is_test ? identity_test(left, at) : relation_test(left, at);
    return negated ? operation("NOT", at, {std::move(test)}) : test;
  }

  expression_ptr identity_test(const expression_ptr& left, const place& at) {
    if (in.take("NULL")) return operation("IS NULL", at, {left});
    if (in.take("DISTINCT FROM")) return operation("IS DISTINCT FROM", at, {left, compared()});
    if (!in.at("TRUE") && !in.at("FALSE")) in.throw_expected("NULL, TRUE, FALSE or DISTINCT FROM");
    return operation("IS NOT DISTINCT FROM", at, {left, operand()});
  }

  expression_ptr relation_test(const expression_ptr& left, const place& at) {
    const std::string name = upper_case(in.next().text);
    if (name == "IN") return membership(left, at);
    std::vector operands{left, compared()};
    if (name == "BETWEEN") in.expect("AND");
    if (name == "BETWEEN" || (name.ends_with("LIKE") && name != "RLIKE" && in.take("ESCAPE")))
      operands.push_back(compared());
    return operation(name, at, std::move(operands));
  }

  expression_ptr membership(const expression_ptr& left, const place& at) {
    in.expect("(");
    std::vector operands{left, bracket_content()};
    while (in.take(",")) operands.push_back(whole_expression());
    in.expect(")");
    if (operands.size() > 2 || operands[1]->form != expression_form::subquery)
      return operation("IN", at, std::move(operands));
    return node({.form = expression_form::in_subquery, .at = at, .arguments = {left}, .rows = operands[1]->rows});
  }
};

}  // namespace firn::detail::sql
