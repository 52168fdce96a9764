#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <firn/sql/catalog/result.hpp>
#include <firn/sql/catalog/session_environment.hpp>

// SET, UNSET and SHOW VARIABLES.
namespace firn::detail::sql {

/// `a` or `(a, b)`
inline std::vector<identifier> read_variable_names(cursor& in) {
  return in.at("(") ? in.name_list("a variable's name") : std::vector{in.name("a variable's name")};
}

/// `(1, 'a')`, or a query of one row.
inline std::vector<value> read_value_row(session_state& session, cursor& in) {
  const place at = in.here();
  if (in.peek(1).is("SELECT") || in.peek(1).is("WITH")) {
    const auto rows = query_frame(*parse_query(in), session_environment(session)).take(2);
    if (rows.size() != 1) throw_at(at, "this query must give one row");
    return rows.front();
  }
  std::vector<value> values;
  in.expect("(");
  do values.push_back(constant_value(*parse_expression(in), session_environment(session)));
  while (in.take(","));
  in.expect(")");
  return values;
}

inline frame run_set(session_state& session, cursor& in) {
  const std::vector<identifier> names = read_variable_names(in);
  in.expect("=");
  const place at = in.here();
  std::vector<value> values = names.size() == 1
                                  ? std::vector{constant_value(*parse_expression(in), session_environment(session))}
                                  : read_value_row(session, in);
  in.expect_end();
  if (values.size() != names.size())
    throw_at(at, fmt::format("there are {} values for {} variables", values.size(), names.size()));
  for (std::size_t i = 0; i < names.size(); ++i) session.variables[upper_case(names[i].text)] = std::move(values[i]);
  return status();
}

inline frame run_unset(session_state& session, cursor& in) {
  const std::vector<identifier> names = read_variable_names(in);
  in.expect_end();
  for (const identifier& name : names) {
    if (!session.variables.contains(upper_case(name.text)))
      throw_at(name.at, fmt::format("there is no variable {}", to_string(name)));
  }
  for (const identifier& name : names) session.variables.erase(upper_case(name.text));
  return status();
}

inline frame run_show_variables(session_state& session, cursor& in) {
  const std::string pattern = in.take("LIKE") ? in.string("a pattern") : "%";
  expect_no_clause(in, "SHOW VARIABLES");
  std::vector<result_row> rows;
  for (const auto& [name, held] : session.variables)
    rows.push_back({name, is_null(held) ? held : value(to_string(held)), to_string(type_holding(held))});
  return result_of("name, value, type", rows).filter(col("name").ilike(pattern));
}

}  // namespace firn::detail::sql
