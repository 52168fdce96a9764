#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/expr/builtin_tables.hpp>
#include <firn/expr/coerce.hpp>
#include <firn/expr/scope.hpp>
#include <firn/expr/shorthands.hpp>

// Finds an expression's columns and functions, and checks its types.
namespace firn::detail {

inline const builtin* find_builtin(std::string_view name) {
  for (const auto table : builtin_tables()) {
    for (const builtin& function : table) {
      if (function.name == name) return &function;
    }
  }
  return nullptr;
}

/// Whether `bind_term` knows a function or an aggregate by this name.
inline bool is_function_name(const std::string& name) {
  const std::string own = own_function_name(name);
  return is_aggregate_name(own) || find_builtin(own) != nullptr || find_shorthand(own) != nullptr;
}

[[noreturn]] inline void throw_no_function(std::string_view name) {
  if (is_window_name(name)) throw_usage(fmt::format("{} needs a window", name), "follow it with OVER (ORDER BY ...)");
  std::vector<std::string> names(aggregate_names.begin(), aggregate_names.end());
  for (const auto table : builtin_tables()) {
    for (const builtin& function : table) names.emplace_back(function.name);
  }
  for (const shorthand& each : shorthands()) {
    for (std::string& word : split(trimmed(each.names), ' ')) names.push_back(std::move(word));
  }
  std::erase_if(names, [](const std::string& each) { return !is_plain_name(each); });
  const std::string_view nearest = nearest_name(name, {names.begin(), names.end()});
  const bool is_typo = edit_distance(upper_case(name), nearest) <= std::max<std::size_t>(1, name.size() / 3);
  throw_usage(fmt::format("there is no function {}", shortened(name)),
              is_typo ? fmt::format("the nearest name is {}", nearest) : "docs/functions.md lists the functions");
}

inline term bind_term(const term& tree, const scope& columns);

/// See `scope::reads_text`.
inline term text_read_for(const term& argument, arg parameter, const scope& columns) {
  if (!columns.reads_text || argument->type.kind != kind::text || argument->folded) return argument;
  if (parameter == arg::number) return bind_term(call_term("TEXT AS NUMBER", {argument}), columns);
  const bool is_cast =
      parameter == arg::whole || parameter == arg::real || parameter == arg::boolean || parameter == arg::moment;
  return is_cast ? cast_term(argument, type::variant()) : argument;
}

/// A VARIANT is compared with a number exactly, and is cast to any other type.
inline void read_compared_text(term& side, const type& other) {
  if (side->type.kind == kind::text && !side->folded && other.kind != kind::unknown && !has_offsets(other.kind))
    side = cast_term(side, type::variant());
}

inline void unify_choices(expr_node& node) {
  const bool tests = node.name == "CASE";
  if (tests && node.arguments.size() % 2 == 0) node.arguments.push_back(constant_term({}, {}));
  std::vector<term*> results;
  for (std::size_t i = 0; i < node.arguments.size(); ++i) {
    if (tests && i % 2 == 0 && i + 1 < node.arguments.size()) {
      node.arguments[i] = coerced(node.arguments[i], arg::boolean, "a condition");
    } else {
      results.push_back(&node.arguments[i]);
    }
  }
  unify(node.name, results);
}

inline term bind_call(expr_node& node, const scope& columns) {
  node.name = own_function_name(node.name);
  if (const term other = expanded(node.name, node.arguments)) return bind_term(other, columns);
  node.function = find_builtin(node.name);
  if (node.function == nullptr) throw_no_function(node.name);
  const parameter_list& wanted = node.function->parameters;
  check_argument_count(node.name, node.arguments.size(), wanted.required,
                       wanted.repeats_last ? max_expr_size : wanted.size);
  for (std::size_t i = 0; i < node.arguments.size(); ++i)
    node.arguments[i] = coerced(text_read_for(node.arguments[i], wanted[i], columns), wanted[i], node.name);
  if (is_comparison(node)) {
    for (std::size_t i = 0; i < 2 && columns.reads_text; ++i)
      read_compared_text(node.arguments[i], node.arguments[1 - i]->type);
    make_comparable(node.name, node.arguments[0], node.arguments[1]);
  }
  if (node.name == "CASE" || node.name == "COALESCE" || node.name == "LEAST" || node.name == "GREATEST")
    unify_choices(node);
  node.type = node.function->result(node.arguments);
  return finished(std::move(node));
}

inline term bind_user_call(expr_node& node) {
  const user_function& function = *node.user;
  check_argument_count(node.name, node.arguments.size(), function.parameters.size(), function.parameters.size());
  for (std::size_t i = 0; i < node.arguments.size(); ++i) {
    term& argument = node.arguments[i];
    if (function.accepts != nullptr && !function.accepts(i, argument->type)) {
      throw_usage(fmt::format("argument {} of {} cannot be {}, which is {}", i + 1, node.name, brief_text(argument),
                              argument->type),
                  "cast it");
    }
    if (function.parameters[i].kind != kind::unknown) argument = cast_term(argument, function.parameters[i]);
  }
  node.type = function.result;
  return finished(std::move(node));
}

inline term bind_aggregate(expr_node& node, const scope& columns) {
  for (const term& argument : node.arguments) {
    if (argument->has_aggregate) throw_usage(fmt::format("{} cannot hold another aggregate", node.name));
    if (argument->has_window) throw_usage(fmt::format("{} cannot hold a window function", node.name));
  }
  const bool lists = node.name == "ARRAY_AGG" || node.name == "LISTAGG";
  if (!lists && !node.order.empty()) throw_usage(fmt::format("{} takes no WITHIN GROUP", node.name));
  const std::size_t given = node.arguments.size() - node.order.size();
  check_argument_count(node.name, given, 1, node.name == "LISTAGG" ? 2 : 1);
  term& first = node.arguments.front();
  if ((node.name == "SUM" || node.name == "AVG") && columns.reads_text && first->type.kind == kind::text)
    first = cast_term(first, type::real());
  if (node.name == "AVG") {
    node.name = "SUM";
    const term sum = make_term(node);
    node.name = "COUNT";
    if (first->type.kind == kind::variant) first = cast_term(first, type::real());
    return bind_term(call_term("/", {sum, make_term(node)}), columns);
  }
  if (node.name == "COUNT_IF") {
    node.name = "SUM";  // So that it is NULL if no row matches.
    first = bind_term(if_term(first, whole_term(1), literal_term({})), columns);
  }
  if (node.name == "COUNT" && first->type.kind == kind::variant)
    first = bind_term(call_term("STRIP_NULL_VALUE", {first}), columns);
  node.type = first->type;
  if (node.name == "COUNT") node.type = type::number(max_narrow_precision);
  if (node.name == "ARRAY_AGG") node.type = type::array();
  if (node.name == "SUM") {
    first = coerced(first, arg::number, node.name);
    node.type = first->type.kind == kind::real ? type::real() : type::number(type::max_precision, first->type.scale);
  } else if (node.name == "LISTAGG") {
    first = coerced(first, arg::text, node.name);
    node.type = type::text();
    if (given == 2) node.constant = to_string(constant_argument(node.arguments, 1, "the separator of LISTAGG"));
  }
  return finished(std::move(node));
}

/// For a function with OVER, whose keys have been set aside.
inline term bind_window_aggregate(expr_node& node, const terms& keys, const scope& columns) {
  const bool lists = node.name == "ARRAY_AGG" || node.name == "LISTAGG";
  if ((lists || node.distinct) && !node.over->takes_whole_partition()) {
    throw_usage(fmt::format("{} over a part of a partition is not supported", lists ? node.name : "DISTINCT"),
                "leave ORDER BY out of its window");
  }
  // Its arguments may be aggregates of groups, so columns stand in for them. It may become several aggregates, as AVG
  // does.
  const terms given = node.arguments;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i]->folded) node.arguments[i] = column_term(i, plain_text(given[i]), given[i]->type);
  }
  const auto over = std::exchange(node.over, nullptr);
  node.form = expr_form::aggregate;
  return rewritten(bind_aggregate(node, columns), [&](const term& part) -> term {
    if (part->form != expr_form::aggregate) return nullptr;
    expr_node call = *part;
    for (term& argument : call.arguments)
      argument = rewritten(argument, [&](const term& inner) { return inner->index ? given[*inner->index] : nullptr; });
    call.arguments.insert(call.arguments.end(), keys.begin(), keys.end());
    call.form = expr_form::window;
    call.over = over;
    return make_term(std::move(call));
  });
}

/// Gives LAG or LEAD all three arguments, and the offset as its constant.
inline void bind_shift(expr_node& node) {
  terms& given = node.arguments;
  check_argument_count(node.name, given.size(), 1, 3);
  if (given.size() == 1) given.push_back(constant_term(std::int64_t{1}, type::bigint()));
  if (given.size() == 2) given.push_back(constant_term({}, {}));
  const value offset = constant_argument(given, 1, "the offset of " + node.name);
  node.constant = cast_value(offset, type::bigint()).value_or(value());
  if (is_null(node.constant)) throw_usage(fmt::format("the offset of {} must be a whole number", node.name));
  unify(node.name, {&given.front(), &given.back()});
  node.type = given.front()->type;
}

inline term bind_window(expr_node& node, const scope& columns) {
  for (const term& argument : node.arguments) {
    if (argument->has_window)
      throw_usage(fmt::format("{} cannot hold another window function", node.name), "make that a column first");
  }
  const auto& [first, last, with_ties] = node.over->bounds;
  if (first && last && *first > *last) throw_usage("the window's rows end before they begin");
  if (with_ties && (first.value_or(0) != 0 || last.value_or(0) != 0))
    throw_usage("RANGE with a distance is not supported", "count ROWS instead");
  const auto own_end = node.arguments.end() - static_cast<std::ptrdiff_t>(node.over->key_count());
  const terms keys(own_end, node.arguments.end());
  node.arguments.erase(own_end, node.arguments.end());
  if (is_aggregate_name(node.name)) return bind_window_aggregate(node, keys, columns);
  if (node.over->has_own_bounds) throw_usage(fmt::format("{} takes no ROWS or RANGE", node.name));
  if (node.name == "LAG" || node.name == "LEAD") {
    bind_shift(node);
  } else {
    check_argument_count(node.name, node.arguments.size(), 0, 0);
    node.type = type::number(max_narrow_precision);
  }
  node.arguments.insert(node.arguments.end(), keys.begin(), keys.end());
  return finished(std::move(node));
}

/// Apart from `bind_term`, to keep the frames of that recursion small.
[[gnu::noinline]] inline term bind_node(const expr_node& unbound, terms arguments, const scope& columns) {
  expr_node node = unbound;
  node.arguments = std::move(arguments);
  if (node.is_cast()) return written_cast(node.arguments.front(), node.type, node.form);
  if (node.form == expr_form::aggregate) return bind_aggregate(node, columns);
  if (node.over) return bind_window(node, columns);
  if (node.form == expr_form::call) return node.user ? bind_user_call(node) : bind_call(node, columns);
  if (node.form == expr_form::literal) return finished(std::move(node));
  const term& from = node.arguments.front();
  if (!is_nested(from->type.kind) && !is_unknown(from->type)) {
    throw_usage(fmt::format("{} is {}, which has no paths", brief_text(from), from->type),
                "PARSE_JSON makes a VARIANT of text");
  }
  return path_term(is_nested(from->type.kind) ? from : cast_term(from, type::variant()), node.path);
}

/// What `*` stands for among the arguments of `call`.
inline terms star_arguments(const expr_node& call, const expr_node& star, const scope& columns) {
  if (call.name == "COUNT" && !call.distinct) return {constant_term(true, type::boolean())};
  if (!call.name.starts_with("OBJECT_CONSTRUCT"))
    throw_usage("* stands only in a select list, COUNT(*) and OBJECT_CONSTRUCT(*)");
  terms pairs;
  for (const term& each : columns.star(star.qualifier))
    pairs.insert(pairs.end(), {constant_term(each->name, type::text()), each});
  return pairs;
}

inline term bind_term(const term& tree, const scope& columns) {
  if (tree->bound && !tree->alias) return tree;
  if (tree->form == expr_form::column) return columns.find(*tree);
  if (tree->form == expr_form::star) star_arguments(*tree, *tree, columns);
  terms arguments;
  for (const term& argument : tree->arguments) {
    const terms bound = argument->form == expr_form::star ? star_arguments(*tree, *argument, columns)
                                                          : terms{bind_term(argument, columns)};
    arguments.insert(arguments.end(), bound.begin(), bound.end());
  }
  return bind_node(*tree, std::move(arguments), columns);
}

/// For a place in which no aggregate may stand, and no window function unless it `takes_windows`.
inline term bind_scalar(const term& tree, const scope& columns, std::string_view place, bool takes_windows = false) {
  if (tree->has_window && !takes_windows)
    throw_usage(fmt::format("{} cannot hold a window function: {}", place, brief_text(tree)), "make it a column first");
  if (tree->has_aggregate) {
    throw_usage(fmt::format("{} cannot hold an aggregate: {}", place, brief_text(tree)),
                "group first, and name its column");
  }
  return bind_term(tree, columns);
}

/// The conditions that must all be true.
inline terms bind_conditions(const term& tree, const scope& columns, std::string_view place) {
  terms conditions;
  terms pending{coerced(bind_scalar(tree, columns, place), arg::boolean, place)};
  while (!pending.empty()) {
    const term next = pending.back();
    pending.pop_back();
    if (next->is_call("AND")) {
      pending.insert(pending.end(), next->arguments.rbegin(), next->arguments.rend());
    } else {
      conditions.push_back(next);
    }
  }
  return conditions;
}

}  // namespace firn::detail
