#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/sql/catalog/describe_table.hpp>
#include <firn/sql/catalog/tables.hpp>
#include <firn/sql/syntax/keywords.hpp>

// GET_DDL: the statement that makes a table or a view again.
namespace firn::detail::sql {

inline std::string string_constant(std::string_view text) {
  return sql_printer(sql_dialect::snowflake, {}).quoted(text);
}

/// In quotes also if a statement could take it for a keyword.
inline std::string name_in_ddl(const std::string& name) {
  const bool is_keyword = spelled(name) == name && (!may_be_alias({token_kind::word, name}) ||
                                                    is_among(name, " CHECK CONSTRAINT FOREIGN IF PRIMARY UNIQUE "));
  return is_keyword ? double_quoted(name) : spelled(name);
}

inline std::string column_ddl(field of, const column_rule& rule) {
  of.type = of.type.physical();
  std::string text = name_in_ddl(of.name) + ' ' + described_type(of, rule);
  if (!of.nullable) text += " NOT NULL";
  if (!rule.default_value.empty()) text += " DEFAULT " + rule.default_value;
  if (rule.counter)
    text += fmt::format(" autoincrement start {} increment {}", rule.counter->start, rule.counter->step);
  return rule.comment.empty() ? text : text + " COMMENT " + string_constant(rule.comment);
}

/// What follows the name.
inline std::string table_ddl(const snapshot& table) {
  const std::vector<column_rule> rules = column_rules(table);
  std::vector<std::string> lines;
  std::vector<std::string> primary;
  std::vector<std::string> unique;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    lines.push_back(column_ddl(table.schema()[i], rules[i]));
    if (rules[i].primary_key) primary.push_back(name_in_ddl(table.schema()[i].name));
    if (rules[i].unique_key) unique.push_back(name_in_ddl(table.schema()[i].name));
  }
  if (!unique.empty()) lines.push_back(fmt::format("unique ({})", joined(unique, ", ")));
  if (!primary.empty()) lines.push_back(fmt::format("primary key ({})", joined(primary, ", ")));
  std::string text = fmt::format(" (\n  {}\n)", joined(lines, ",\n  "));
  const table_settings settings = table.settings();
  if (settings.evolves) text += " ENABLE_SCHEMA_EVOLUTION=TRUE";
  if (settings.max_new_columns) text += fmt::format(" MAX_NEW_COLUMNS={}", *settings.max_new_columns);
  if (settings.undo_commits != table_settings{}.undo_commits)
    text += fmt::format(" UNDO_COMMITS={}", settings.undo_commits);
  return settings.evolution.empty() ? text : text + " EVOLUTION=" + string_constant(settings.evolution);
}

/// `GET_DDL(kind, name [, with_full_name])`
inline expr get_ddl(session_state& session, const std::vector<expr>& arguments) {
  const terms given = nodes_of(arguments);
  check_argument_count("GET_DDL", given.size(), 2, 3);
  const auto constant = [&](std::size_t i) { return to_string(constant_argument(given, i, "an argument of GET_DDL")); };
  const std::string wanted = upper_case(constant(0));
  if (wanted != "TABLE" && wanted != "VIEW") throw_unsupported({}, "GET_DDL of a " + shortened(wanted), "use DESCRIBE");
  const catalog_object object = require_relation(session, name_in(constant(1), {}));
  session.require(object, "");
  const bool is_view = object.kind == "VIEW";
  if (!is_view && object.kind != "TABLE") throw_unsupported({}, "GET_DDL of " + title_of(object), "use DESCRIBE");
  const bool is_full = given.size() == 3 && equals_ignoring_case(constant(2), "TRUE");
  std::string text =
      fmt::format("create or replace {}{} {}", object.session.empty() ? "" : "TEMPORARY ", is_view ? "view" : "TABLE",
                  is_full ? spelled(object.name) : name_in_ddl(object.name.name));
  if (is_view) {
    std::vector<std::string> names;
    for (const field& each : columns_with_rules(session, object).first) names.push_back(name_in_ddl(each.name));
    text += fmt::format("(\n  {}\n)", joined(names, ",\n  "));
  } else {
    text += table_ddl(open_table(session, object).snapshot());
  }
  if (!object.comment.empty()) text += " COMMENT=" + string_constant(object.comment);
  return lit(text + (is_view ? " as " + object.property("QUERY") : "") + ';');
}

}  // namespace firn::detail::sql
