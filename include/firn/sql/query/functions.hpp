#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/query/constants.hpp>
#include <firn/sql/query/surroundings.hpp>
#include <firn/sql/syntax/parser.hpp>

// Finds the function that a call means: firn's own, the session's, or the user's.
namespace firn::detail::sql {

/// Whether a bare word in this place is a part of a date, as in `DATEADD(day, 1, d)`.
inline bool is_date_part(const std::string& function, std::size_t position, const qualified_name& word) {
  if (word.parts.size() != 1 || word.last().quoted || function.empty()) return false;
  return is_among(own_function_name(function),
                  position == 0 ? " DATEADD DATEDIFF DATE_TRUNC DATE_PART " : " LAST_DAY ");
}

/// Null if the name is not one of firn's or the session's.
inline term system_call(const std::string& name, const terms& arguments, const surroundings& around) {
  if (!is_plain_name(name) && !name.starts_with("SYSTEM$")) return nullptr;
  const std::string own = own_function_name(name);
  if (is_among(own, " CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP SYSDATE ")) {
    term& now = around.statement.now;  // One moment for the whole statement.
    if (!now) now = bound_call("CURRENT_TIMESTAMP", {});
    const bool has_decimals = arguments.size() == 1 && (own == "CURRENT_TIME" || own == "CURRENT_TIMESTAMP");
    term moment = cast_term(now, bound_call(own, has_decimals ? terms() : arguments)->type);
    if (!has_decimals) return moment;
    return bound_call("WITHIN SIZE",
                      {moment, whole_term(std::min(small_constant(arguments, 0, 9), 9)), literal_term(false)});
  }
  if (is_function_name(name) && name != "NEGATE") return bound_call(name, arguments);
  std::vector<expr> given;
  for (const term& each : arguments) given.emplace_back(each);
  const auto found = around.names.session_function(name, given);
  return found ? bound(node_of(*found)) : nullptr;
}

/// What two definitions share if one replaces the other.
inline std::string signature_of(const function_definition& function) {
  return function.name + signature_of(function.parameters);
}

/// How well the arguments suit it: more is better, and less than 0 is not at all.
inline int fitness_of(const function_definition& function, const terms& arguments) {
  const std::vector<function_parameter>& parameters = function.parameters;
  if (arguments.size() > parameters.size()) return -1;
  int points = arguments.size() == parameters.size() ? 1 : 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (i >= arguments.size() && parameters[i].default_text.empty()) return -1;
    if (i >= arguments.size()) continue;
    const kind given = arguments[i]->type.kind;
    const kind wanted = parameters[i].type.kind;
    if (!is_castable(given, wanted)) return -1;
    const bool is_same = given == wanted || (is_exact_number(given) && is_exact_number(wanted));
    points +=
        is_same ? 4 : ((is_numeric(given) && is_numeric(wanted)) || (is_moment(given) && is_moment(wanted)) ? 2 : 0);
  }
  return points;
}

/// Suggests one of the session's or the user's if it is close, and otherwise one of firn's.
[[noreturn]] inline void throw_unknown_function(const std::string& name, const std::vector<std::string>& others) {
  const std::string_view nearest = nearest_name(name, {others.begin(), others.end()});
  if (nearest.empty() || (edit_distance(name, nearest) > 2 && !nearest.ends_with('.' + name))) throw_no_function(name);
  throw_usage(fmt::format("there is no function {}", name), fmt::format("the nearest name is {}", nearest));
}

inline function_definition choose_function(const qualified_name& name, const terms& arguments,
                                           const surroundings& around) {
  std::vector<function_definition> all = around.names.functions(name);
  std::stable_sort(all.begin(), all.end(), [&](const function_definition& a, const function_definition& b) {
    return fitness_of(a, arguments) > fitness_of(b, arguments);
  });
  const int best = all.empty() ? -1 : fitness_of(all[0], arguments);
  if (best >= 0 && (all.size() == 1 || fitness_of(all[1], arguments) < best)) return std::move(all[0]);
  const std::vector<std::string>& open = around.statement.open_bodies;
  if (all.empty() && around.parameters != nullptr &&
      open.back().find('.' + name.last().text + '(') != std::string::npos)
    throw_unsupported(name.at(), "recursion", fmt::format("the function {} must not use itself", to_string(name)));
  if (all.empty()) throw_unknown_function(to_string(name), around.names.function_names());
  std::vector<std::string> types;
  std::vector<std::string> signatures;
  for (const term& each : arguments) types.push_back(to_string(each->type));
  for (const function_definition& each : all) signatures.push_back(signature_of(each));
  throw_usage(fmt::format("{} function {} takes ({})", best < 0 ? "no" : "more than one", to_string(name),
                          shortened(joined(types, ", "), 200)),
              "there is " + shortened(joined(signatures, " and "), 400));
}

/// `SELECT x` with no clauses is just `x`, and any other query is a subquery.
inline expression_ptr parse_body(const std::string& text) {
  cursor in = cursor_over(text);
  const place at = in.here();
  expression_ptr found = in.at("SELECT") || in.at("WITH")
                             ? std::make_shared<const expression>(
                                   expression{.form = expression_form::subquery, .at = at, .rows = parse_query(in)})
                             : parse_expression(in);
  in.expect_end();
  if (found->form != expression_form::subquery) return found;
  const query& whole = *found->rows;
  const select_block& only = whole.blocks.front();
  const bool has_clauses = !whole.with.empty() || whole.limit || whole.offset || !whole.order.empty() || only.from ||
                           only.where || only.having || only.qualify || !only.group_by.empty();
  return whole.blocks.size() == 1 && only.items.size() == 1 && !has_clauses ? only.items.front().value : found;
}

inline term javascript_call(const function_definition& function, const terms& arguments, const surroundings& around) {
  // Calls of one compiled function are the same to GROUP BY.
  const std::string key = signature_of(function) + function.body;
  auto found = around.statement.compiled.find(key);
  if (found == around.statement.compiled.end()) {
    const javascript_factory compile = around.names.javascript();
    if (!compile)
      throw_usage("this session cannot run JavaScript",
                  "use a build with firn::js (in C++, lend js::for_sql() to the session)");
    found = around.statement.compiled.emplace(key, compile(function)).first;
  }
  return bound(node_of(found->second.call(std::vector<expr>(arguments.begin(), arguments.end()))));
}

using body_binder = term (*)(const expression& body, const surroundings& inside);

/// A SQL body takes the place of its call, with the arguments in the place of its parameters.
inline term user_call(const function_definition& function, terms arguments, const surroundings& around, const place& at,
                      body_binder bind_body) {
  name_table parameters;
  const surroundings inside{around.statement, function.home ? *function.home : around.names, nullptr, nullptr,
                            &parameters};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = cast_term(arguments[i], function.parameters[i].type);
  term result;
  in_body(around.statement, "the function " + function.name, function.schema + '.' + signature_of(function), at, [&] {
    for (std::size_t i = arguments.size(); i < function.parameters.size(); ++i)
      arguments.push_back(
          cast_term(bind_body(*parse_body(function.parameters[i].default_text), inside), function.parameters[i].type));
    if (function.javascript) return void(result = javascript_call(function, arguments, around));
    for (std::size_t i = 0; i < arguments.size(); ++i) parameters.add({function.parameters[i].name, arguments[i]});
    result = cast_term(bind_body(*parse_body(function.body), inside), function.result);
  });
  if (!function.strict || function.javascript) return result;
  terms branches;
  for (const term& each : arguments) branches.insert(branches.end(), {call_term("IS NULL", {each}), literal_term({})});
  branches.push_back(result);
  return arguments.empty() ? result : bound_call("CASE", std::move(branches));
}

}  // namespace firn::detail::sql
