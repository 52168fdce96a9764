#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/group.hpp>
#include <firn/sql/query/functions.hpp>
#include <firn/sql/query/membership.hpp>
#include <firn/sql/query/surroundings.hpp>

namespace firn::detail::sql {

inline void refuse_window(const term& item, const place& at, std::string_view clause) {
  if (!item->has_window) return;
  throw_at(at, fmt::format("{} cannot hold a window function", clause),
           clause == "WHERE" || clause == "HAVING" ? "use QUALIFY, in a SELECT" : "compute it in a subquery");
}

/// Turns expressions into bound terms. A name is a column if there is one, and otherwise an alias.
class expression_binder {
 public:
  expression_binder(const surroundings& around, const name_table& columns, const name_table* aliases = nullptr)
      : around_(around), columns_(columns), aliases_(aliases) {}

  term operator()(const expression& tree) const {
    const nesting deeper(around_.statement.depth, tree.at);
    return with_place(at_place(tree.at, [&] { return bind(tree); }), tree.at);
  }

  /// For a clause in which no aggregate or window function may stand.
  [[nodiscard]] term scalar(const expression& tree, std::string_view clause) const {
    term found = (*this)(tree);
    refuse_window(found, tree.at, clause);
    if (!found->has_aggregate) return found;
    throw_at(tree.at, fmt::format("{} cannot hold an aggregate", clause), clause == "WHERE" ? "use HAVING" : "");
  }

  [[nodiscard]] term condition(const expression& tree, std::string_view clause) const {
    return at_place(tree.at, [&] {
      const term found = clause == "HAVING" || clause == "QUALIFY" ? (*this)(tree) : scalar(tree, clause);
      if (clause == "HAVING") refuse_window(found, tree.at, clause);
      return with_place(coerced(found, arg::boolean, clause), tree.at);
    });
  }

  static term bind_body(const expression& tree, const surroundings& inside) {
    return expression_binder(inside, *inside.parameters)(tree);
  }

  /// What a `*` stands for.
  [[nodiscard]] std::vector<const named_term*> star(const expression& tree) const {
    std::vector<const named_term*> found = columns_.star(tree.name.parts);
    for (const identifier& name : tree.excluded) {
      const named_term* dropped = columns_.find(name, tree.name.parts);
      if (dropped == nullptr) columns_.throw_missing(name, tree.name.parts);
      std::erase(found, dropped);
    }
    if (found.empty()) throw_at(tree.at, "* stands for no column here");
    return found;
  }

  /// For an expression of the form `column`.
  [[nodiscard]] const named_term& column(const qualified_name& name) const {
    const bool is_plain = name.parts.size() == 1;
    const named_term* parameter = around_.parameters != nullptr ? around_.parameters->find(name) : nullptr;
    if (parameter != nullptr && around_.parameters != &columns_)
      throw_unsupported(name.at(), "a function's parameter in a query with FROM",
                        "join the table in the calling query");
    const named_term* found = columns_.find(name);
    if (found == nullptr && is_plain && aliases_ != nullptr) found = aliases_->find(name);
    if (found != nullptr) return *found;
    for (const outer_columns* outer = around_.outer; outer != nullptr; outer = outer->outer) {
      if (outer->columns.find(name) != nullptr) throw_correlated(name.at(), to_string(name));
    }
    columns_.throw_missing(name.last(), name_table::table_of(name), aliases_);
  }

 private:
  [[noreturn]] static void throw_correlated(const place& at, const std::string& name) {
    throw_unsupported(at, "a correlated subquery",
                      fmt::format("{} belongs to the query around it, so use a join", name));
  }

  [[nodiscard, gnu::noinline]] term with_place(term item, const place& at) const {
    const statement_binding& statement = around_.statement;
    if (!statement.keeps_places || item->folded || item->place.line != 0 || is_read(item)) return item;
    auto copy = std::make_shared<expr_node>(*item);
    copy->place = statement.open_bodies.empty() ? at : statement.site;
    return copy;
  }

  [[nodiscard]] term bind(const expression& tree) const {
    switch (tree.form) {
      case expression_form::parameter: return parameter(tree.number);
      case expression_form::column: return column(tree.name).value;
      case expression_form::position: return position(tree);
      case expression_form::star:
        throw_usage("* stands only in a select list, COUNT(*), OBJECT_CONSTRUCT(*) and ARRAY_CONSTRUCT(*)");
      case expression_form::operation: return operation(tree);
      case expression_form::call: return call(tree);
      case expression_form::cast: return sized_cast((*this)(*tree.arguments[0]), tree, expr_form::cast);
      case expression_form::try_cast: return sized_cast((*this)(*tree.arguments[0]), tree, expr_form::try_cast);
      case expression_form::subscript: return subscript(arguments(tree, ""));
      case expression_form::interval: throw_usage("an INTERVAL can only be added to a date or time, or taken from one");
      case expression_form::subquery:
      case expression_form::exists:
      case expression_form::in_subquery: return subquery(tree);
      default: return bound_value(*literal_value(tree));
    }
  }

  [[nodiscard]] term parameter(std::size_t number) const {
    if (!around_.statement.open_bodies.empty()) throw_usage("a bound parameter cannot be stored");
    const auto given = around_.names.parameter(number);
    if (!given) throw_usage(fmt::format("no value was given for parameter {}", number));
    const auto* text = std::get_if<std::string>(&*given);
    if (text != nullptr && !is_utf8(*text))
      throw_usage(fmt::format("parameter {} is not UTF-8", number), "bind it as firn::binary");
    return bound_value(*given);
  }

  [[nodiscard]] term position(const expression& tree) const {
    const std::vector<const named_term*> all = columns_.star(tree.name.parts);
    if (tree.number <= all.size()) return all[tree.number - 1]->value;
    throw_usage(fmt::format("there is no column ${}", tree.number),
                all.empty() ? "" : fmt::format("the last is ${}", all.size()));
  }

  [[nodiscard]] terms arguments(const expression& tree, const std::string& function) const {
    terms found;
    for (const expression_ptr& each : tree.arguments) {
      const bool is_star = each->form == expression_form::star;
      if (each->form == expression_form::column && is_date_part(function, found.size(), each->name)) {
        found.push_back(bound_value(each->name.last().text));
      } else if (is_star && function == "COUNT" && !tree.distinct && each->name.parts.empty() &&
                 each->excluded.empty()) {
        found.push_back(bound_value(true));
      } else if (is_star && (function.starts_with("OBJECT_CONSTRUCT") || function == "ARRAY_CONSTRUCT")) {
        for (const named_term* member : star(*each)) {
          if (function != "ARRAY_CONSTRUCT") found.push_back(bound_value(member->name));
          found.push_back(member->value);
        }
      } else {
        found.push_back((*this)(*each));
      }
    }
    return found;
  }

  static term subscript(const terms& operands) {
    const value key = operands[1]->folded ? operands[1]->folded->at(0) : value();
    const value index = exact_of(key) ? cast_scalar(key, type::bigint()) : value();
    const auto* number = std::get_if<std::int64_t>(&index);
    if (number != nullptr && *number < 0) throw_usage("an index cannot be negative");
    if (number == nullptr && !std::holds_alternative<std::string>(key)) return bound_call("GET", operands);
    const expr_step step =
        number != nullptr ? expr_step(static_cast<std::size_t>(*number)) : std::get<std::string>(key);
    return bound(make_term({.form = expr_form::path, .arguments = {operands[0]}, .path = {step}}));
  }

  [[nodiscard]] term operation(const expression& tree) const {
    const std::string& name = tree.text;
    for (std::size_t side = name == "-" ? 1 : 0; side < 2 && (name == "+" || name == "-"); ++side) {
      if (tree.arguments[side]->form == expression_form::interval)
        return with_interval((*this)(*tree.arguments[1 - side]), tree.arguments[side]->text, name == "-");
    }
    terms operands = arguments(tree, name);
    if (name == "IN") return membership(operands);
    if (name != "CASE OF") return bound_call(name, std::move(operands));
    for (std::size_t i = 1; i + 1 < operands.size(); i += 2) operands[i] = call_term("=", {operands[0], operands[i]});
    return bound_call("CASE", {operands.begin() + 1, operands.end()});
  }

  [[nodiscard]] term call(const expression& tree) const {
    const std::string name = tree.name.parts.size() == 1 ? tree.name.last().text : "";
    terms given = arguments(tree, name);
    if (is_aggregate_name(name)) return aggregate(tree, std::move(given));
    if (tree.over && !is_window_name(name)) {
      throw_unsupported(tree.at, "the window function " + to_string(tree.name),
                        "firn has ROW_NUMBER, RANK, DENSE_RANK, LAG, LEAD and the aggregates");
    }
    if (tree.distinct || !tree.order.empty()) {
      throw_usage(
          fmt::format("there is no aggregate {}", to_string(tree.name)),
          "DISTINCT and WITHIN GROUP are for " + joined({aggregate_names.begin(), aggregate_names.end()}, ", "));
    }
    if (tree.over) return window(tree, call_term(name, std::move(given)));
    if (term found = system_call(name, given, around_)) return found;
    const function_definition function = choose_function(tree.name, given, around_);
    return user_call(function, std::move(given), around_, tree.at, bind_body);
  }

  [[nodiscard, gnu::noinline]] term aggregate(const expression& tree, terms given) const {
    expr_node node{.form = expr_form::aggregate,
                   .name = tree.name.last().text,
                   .arguments = std::move(given),
                   .distinct = tree.distinct};
    for (const order_item& each : tree.order) {
      node.arguments.push_back((*this)(*each.key));
      node.order.push_back({each.descending, each.nulls_first});
    }
    return tree.over ? window(tree, make_term(std::move(node))) : bound(make_term(std::move(node)));
  }

  [[nodiscard, gnu::noinline]] term window(const expression& tree, const term& function) const {
    window_spec over{.rows = tree.over->bounds};
    for (const expression_ptr& key : tree.over->partition) over.partition_by.emplace_back((*this)(*key));
    for (const order_item& each : tree.over->order)
      over.order_by.push_back(sort_key(expr((*this)(*each.key)), each.descending).nulls_first(each.nulls_first));
    return bound(node_of(expr(function).over(over)));
  }

  [[nodiscard, gnu::noinline]] term subquery(const expression& tree) const {
    const plan_ptr rows = around_.plan_of_subquery(*tree.rows, columns_);
    const frame runs = frame(rows).with_context(around_.names.ctx());
    if (tree.form == expression_form::exists) return bound_value(runs.limit(1).count() != 0);
    if (rows->columns().size() != 1)
      throw_usage(fmt::format("this subquery must have one column, not {}", rows->columns().size()));
    const type& of = rows->columns().front().type;
    if (tree.form == expression_form::subquery) {
      const std::vector<frame::row> first = runs.take(2);
      if (first.size() > 1) throw_data("this subquery gives more than one row", "use IN, an aggregate or LIMIT 1");
      return constant_term(first.empty() ? value() : first[0][0], of);
    }
    const term item = (*this)(*tree.arguments[0]);
    std::vector<batch> candidates;
    query_run run(around_.names.ctx());
    run_to_end(*without_repeats(rows), run, [&](const batch& more) { candidates.push_back(more); });
    return membership(item, of, candidates);
  }

  const surroundings& around_;
  const name_table& columns_;
  const name_table* aliases_;
};

/// For an expression that reads no row.
inline term bind_constant(const expression& tree, const surroundings& around, std::string_view clause) {
  return expression_binder(around, name_table()).scalar(tree, clause);
}

inline value constant_in(const expression& tree, const surroundings& around, std::string_view clause) {
  return at_place(tree.at, [&] {
    auto plain = literal_value(tree);
    return plain ? std::move(*plain) : value_of(bind_constant(tree, around, clause));
  });
}

}  // namespace firn::detail::sql
