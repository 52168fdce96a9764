#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/expr/bind.hpp>
#include <firn/sql/catalog/result.hpp>
#include <firn/sql/catalog/session_environment.hpp>

// CREATE FUNCTION.
namespace firn::detail::sql {

inline std::string read_signature(cursor& in) {
  std::vector<function_parameter> parameters;
  if (!in.take("(")) in.throw_expected("the types of the function's arguments", "write them as in f(NUMBER, TEXT)");
  while (!in.take(")")) {
    if (!parameters.empty()) in.expect(",");
    parameters.push_back({.type = parse_type(in).type});
  }
  return signature_of(parameters);
}

inline std::vector<function_parameter> read_parameters(cursor& in) {
  std::vector<function_parameter> parameters;
  in.expect("(");
  while (!in.take(")")) {
    if (!parameters.empty()) in.expect(",");
    const identifier name = in.name("an argument's name");
    function_parameter next{name.text, parse_type(in).type};
    if (in.take("DEFAULT")) next.default_text = read_expression_text(in);
    for (const function_parameter& earlier : parameters) {
      if (earlier.name == next.name) throw_at(name.at, fmt::format("two arguments are named {}", to_string(name)));
      if (!earlier.default_text.empty() && next.default_text.empty()) {
        throw_at(name.at, "an argument without a default follows one that has one", "put the optional ones last");
      }
    }
    parameters.push_back(std::move(next));
  }
  return parameters;
}

inline bool take_function_clause(cursor& in, function_definition& function, catalog_object& object) {
  if (in.take("LANGUAGE")) {
    const identifier language = in.name("a language");
    function.javascript = language.text == "JAVASCRIPT";
    if (function.javascript || language.text == "SQL") return true;
    throw_unsupported(language.at, "LANGUAGE " + language.text, "firn has SQL and JAVASCRIPT");
  }
  if (in.take("STRICT") || in.take("RETURNS NULL ON NULL INPUT")) return function.strict = true;
  // As in Snowflake, NOT NULL on a result is not enforced.
  for (const std::string_view hint :
       {"CALLED ON NULL INPUT", "IMMUTABLE", "VOLATILE", "MEMOIZABLE", "NULL", "NOT NULL"}) {
    if (in.take(hint)) return true;
  }
  return take_comment(in, object);
}

inline void define_function(session_state& session, cursor& in, catalog_object& object) {
  function_definition function{object.name.name, read_parameters(in)};
  function.schema = spelled(object.name.database) + '.' + spelled(object.name.schema);
  in.expect("RETURNS");
  if (in.at("TABLE")) throw_unsupported(in.here(), "RETURNS TABLE", "make a view");
  function.result = parse_type(in).type;
  while (take_function_clause(in, function, object)) {
  }
  if (!in.at_end() && !in.at("AS")) expect_no_clause(in, "CREATE FUNCTION");
  in.expect("AS");
  const place at = in.here();
  function.body = in.string("the body, between $$ and $$");
  in.expect_end();
  at_place(at, [&] { check_function(function, session_environment(session, object)); });
  if (is_function_name(function.name)) {
    session.notes.push_back({.cause = function.name + " alone still means the built-in function",
                             .remedy = "call this one as " + spelled(object.name)});
  }
  object.signature = signature_of(function.parameters);
  store_function(function, object);
}

inline std::vector<value> show_function(session_state& /*session*/, const catalog_object& stored) {
  return {fmt::format("{}{} RETURN {}", stored.name.name, stored.signature, stored.property("RETURNS")),
          stored.property("LANGUAGE")};
}

inline frame describe_function(session_state& /*session*/, const catalog_object& stored) {
  std::vector<std::string> parameters;
  const function_definition function = function_in(stored);
  for (const auto& [name, of, default_text] : function.parameters) {
    parameters.push_back(
        fmt::format("{} {}{}{}", spelled(name), of, default_text.empty() ? "" : " DEFAULT ", default_text));
  }
  const auto row = [](std::string property, std::string text) {
    return result_row{std::move(property), std::move(text)};
  };
  return result_of("property, value",
                   {row("signature", '(' + joined(parameters, ", ") + ')'), row("returns", stored.property("RETURNS")),
                    row("language", stored.property("LANGUAGE")),
                    row("null handling", function.strict ? "RETURNS NULL ON NULL INPUT" : "CALLED ON NULL INPUT"),
                    row("body", function.body)});
}

}  // namespace firn::detail::sql
