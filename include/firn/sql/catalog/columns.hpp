#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/sql/catalog/assignment.hpp>
#include <firn/sql/catalog/session_environment.hpp>
#include <firn/store/column_rules.hpp>

// A table's columns, from a list or from a template.
namespace firn::detail::sql {

struct column_definition {
  firn::field field{};  ///< Its type is unknown if none was written.
  column_rule rule{};
  std::string expression{};  ///< Of `AS (...)`, or a template's EXPRESSION.
  place at{};
};

using table_definition = std::vector<column_definition>;

inline firn::schema schema_of(const table_definition& columns) {
  firn::schema all;
  all.fields.reserve(columns.size());
  for (const column_definition& column : columns) all.fields.push_back(column.field);
  return all;
}

/// Sets the type and the length, and leaves the rest.
inline void read_column_type(session_state& session, cursor& in, column_definition& column) {
  const place at = in.here();
  const bool is_one_character = (in.at("CHAR") || in.at("CHARACTER") || in.at("NCHAR")) && !in.peek(1).is("VARYING");
  const std::size_t open = in.peek(1).is("VARYING") ? 2 : 1;
  std::optional<std::uint64_t> size;
  if (in.peek(open).is("(")) size = parse_unsigned(in.peek(open + 1).text);
  field typed = parse_type(in);
  const kind of = typed.type.kind;
  column.field.type = typed.type;
  column.field.children = std::move(typed.children);
  column.rule.length = 0;
  if (of == kind::text || of == kind::binary) {
    if (size == 0) throw_at(at, "a length is at least 1");
    column.rule.length = size.value_or(is_one_character ? 1 : 0);
  } else if (has_clock(of) && size.value_or(9) < 9) {
    session.notes.push_back({.cause = fmt::format("it keeps all decimals of a second rather than {}", *size),
                             .column = column.field.name,
                             .reason = "firn rounds no value"});
  }
}

/// Snowflake enforces no key, so one only shows in DESCRIBE, and a primary one is NOT NULL.
inline void set_key(column_definition& column, bool is_primary) {
  (is_primary ? column.rule.primary_key : column.rule.unique_key) = true;
  if (is_primary) column.field.nullable = false;
}

inline void skip_references(cursor& in) {
  in.expect("REFERENCES");
  in.full_name();
  if (in.at("(")) in.name_list();
}

inline bool take_constraint_hint(cursor& in) { return in.take("NOT ENFORCED") || in.take("RELY") || in.take("NORELY"); }

inline void read_default(session_state& session, cursor& in, column_definition& column) {
  const std::size_t start = in.mark();
  const expression_ptr tree = parse_expression(in);
  column.rule.default_value = in.text_to_store(start);
  const session_environment names(session, {.name = {session.database, session.schema}, .owner = session.role});
  at_place(tree->at, [&] {
    field any_value = column.field;
    any_value.nullable = true;
    assigned(constant_value(*tree, names), any_value, column.rule);
  });
}

inline void require_countable(const column_definition& column) {
  if (!column.rule.counter) return;
  if (!is_numeric(column.field.type.kind)) throw_at(column.at, "AUTOINCREMENT needs a column of numbers");
  if (!column.rule.default_value.empty()) throw_at(column.at, "a column cannot have both AUTOINCREMENT and DEFAULT");
}

/// What follows AUTOINCREMENT or IDENTITY. The numbers are always in order.
inline column_counter read_counter(cursor& in) {
  const place at = in.here();
  const auto number = [&] {
    const bool is_negative = in.take("-");
    const std::uint64_t size = in.whole_number();
    if (size > INT64_MAX) throw_at(at, "the numbers of AUTOINCREMENT have at most 64 bits");
    return is_negative ? -static_cast<std::int64_t>(size) : static_cast<std::int64_t>(size);
  };
  column_counter counter;
  if (in.take("(")) {
    counter.start = number();
    in.expect(",");
    counter.step = number();
    in.expect(")");
  }
  while (in.at("START") || in.at("INCREMENT")) {
    const bool is_start = in.next().is("START");
    in.take(is_start ? "WITH" : "BY");
    in.take("=");
    (is_start ? counter.start : counter.step) = number();
  }
  if (counter.step == 0) throw_at(at, "the step of AUTOINCREMENT cannot be 0");
  if (!in.take("ORDER")) in.take("NOORDER");
  counter.next = counter.start;
  return counter;
}

inline bool take_column_clause(session_state& session, cursor& in, column_definition& column) {
  if (in.take("NOT NULL")) {
    column.field.nullable = false;
  } else if (in.take("DEFAULT")) {
    read_default(session, in, column);
  } else if (in.take("AUTOINCREMENT") || in.take("IDENTITY")) {
    column.rule.counter = read_counter(in);
  } else if (in.take("COMMENT")) {
    column.rule.comment = in.string("a comment");
  } else if (in.take("AS")) {
    column.expression = read_expression_text(in);
  } else if (in.take("CONSTRAINT")) {
    in.name();
  } else if (const bool is_primary = in.take("PRIMARY KEY"); is_primary || in.take("UNIQUE")) {
    set_key(column, is_primary);
  } else if (in.take("FOREIGN KEY") || in.at("REFERENCES")) {
    skip_references(in);
  } else {
    return in.take("NULL") || take_constraint_hint(in);
  }
  return true;
}

inline column_definition read_column(session_state& session, cursor& in) {
  const identifier name = in.name("a column's name");
  if (name.text.empty()) throw_at(name.at, "a name cannot be empty");
  column_definition column{.field = {name.text}, .at = name.at};
  if (in.at(",") || in.at(")")) return column;
  read_column_type(session, in, column);
  column.field.declared = true;
  while (take_column_clause(session, in, column)) {
  }
  if (in.at(token_kind::word)) throw_unsupported(in.here(), upper_case(in.peek().text) + " on a column");
  require_countable(column);
  return column;
}

inline bool take_table_constraint(cursor& in, table_definition& columns) {
  if (in.take("CONSTRAINT")) in.name();
  if (in.at("CHECK (")) throw_unsupported(in.here(), "a CHECK constraint");
  if (in.take("FOREIGN KEY")) {
    in.name_list();
    skip_references(in);
  } else if (const bool is_primary = in.take("PRIMARY KEY"); is_primary || in.take("UNIQUE")) {
    const firn::schema known = schema_of(columns);
    for (const identifier& name : in.name_list()) {
      set_key(columns[column_index(known, name)], is_primary);
    }
  } else {
    return false;
  }
  while (take_constraint_hint(in)) {
  }
  return true;
}

/// `(a NUMBER NOT NULL, b VARCHAR(10), PRIMARY KEY (a))`
inline table_definition read_columns(session_state& session, cursor& in) {
  table_definition columns;
  in.expect("(");
  do {
    if (!take_table_constraint(in, columns)) columns.push_back(read_column(session, in));
  } while (in.take(","));
  in.expect(")");
  return columns;
}

inline value template_member(const nested_view& item, std::string_view key) {
  if (item.kind() != kind::object) return {};
  std::optional<nested_view> found = item.find(key);
  for (const auto& [name, member] : item.members()) {
    if (!found && equals_ignoring_case(name, key)) found = member;
  }
  return !found || is_nested(found->kind()) ? value() : found->scalar();
}

inline column_definition template_column(session_state& session, const nested_view& item, const place& at) {
  const auto needed = [&](std::string_view key, const type& as) {
    const auto found = cast_value(template_member(item, key), as);
    if (found && !is_null(*found)) return *found;
    throw_at(at, fmt::format("the template's item {} has no {}", shortened(to_string(item)), key),
             "each needs COLUMN_NAME, TYPE and NULLABLE");
  };
  column_definition column{.field = {to_string(needed("COLUMN_NAME", type::text()))}, .at = at};
  std::string type_text = to_string(needed("TYPE", type::text()));
  if (equals_ignoring_case(type_text, "LONG")) type_text = "BIGINT";  // Iceberg's name.
  parse_structured_type(type_text);                                   // Its errors name no place in this text.
  cursor in = cursor_over(type_text);
  read_column_type(session, in, column);
  for (const field& found : session.inferred) {
    if (found.type.kind == column.field.type.kind && equals_ignoring_case(found.name, column.field.name))
      column.field.spelling = found.spelling;
  }
  column.field.nullable = std::get<bool>(needed("NULLABLE", type::boolean()));
  if (const value written = template_member(item, "EXPRESSION"); !is_null(written))
    column.expression = to_string(written);
  return column;
}

/// The query after USING TEMPLATE. Its columns count as inferred.
inline table_definition read_template(session_state& session, cursor& in) {
  const place at = in.here();
  const query_ptr tree = parse_query(in);
  return at_place(at, [&] {
    session.inferred.clear();
    const auto rows = query_frame(*tree, session_environment(session)).with_context(session.ctx).take(2);
    const auto* const array = rows.size() == 1 && rows[0].size() == 1 ? std::get_if<nested>(rows[0].data()) : nullptr;
    if (array == nullptr || nested_view(*array).kind() != kind::array) {
      throw_usage("a template is one array of objects", "select ARRAY_AGG(OBJECT_CONSTRUCT(*)) over INFER_SCHEMA");
    }
    const nested_view items(*array);
    if (items.size() == 0)
      throw_usage("the template has no columns",
                  "check that its location has files with rows, and that the format's RECORD_DELIMITER is theirs");
    table_definition columns;
    for (std::size_t i = 0; i < items.size(); ++i) columns.push_back(template_column(session, *items.element(i), at));
    return columns;
  });
}

}  // namespace firn::detail::sql
