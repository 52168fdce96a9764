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

#include <firn/sql/catalog/describe_table.hpp>
#include <firn/sql/catalog/show.hpp>
#include <firn/sql/loading/load_errors.hpp>

// The views of INFORMATION_SCHEMA, and SHOW COLUMNS.
namespace firn::detail::sql {

/// The tables and views on which the role has any privilege.
inline std::vector<catalog_object> visible_relations(const session_state& session,
                                                     const std::optional<catalog_object>& container) {
  std::vector<catalog_object> found = objects_in(session, "", container);
  std::erase_if(found, [&](const catalog_object& one) {
    return !is_relation(kind_named(session, one.kind)) || !has_privilege(session.db, session.role, one, "");
  });
  return found;
}

/// One that cannot be read, such as a view of a table that has gone, must not hide the others. It gets a note.
template <class Read>
void unless_unreadable(session_state& session, const catalog_object& object, const Read& read) {
  try {
    read();
  } catch (const error& failure) {
    if (failure.details().fault == fault::cancelled) throw;
    session.notes.push_back({.cause = title_of(object) + " is left out", .reason = failure.details().cause});
  }
}

inline frame information_on_tables(session_state& session, const std::optional<catalog_object>& database) {
  const auto yes_or_no = [](bool holds) { return std::string(holds ? "YES" : "NO"); };
  std::vector<result_row> rows;
  for (const catalog_object& one : visible_relations(session, database)) {
    const bool has_rows = kind_named(session, one.kind).open != nullptr;
    const bool is_temporary = !one.session.empty();
    unless_unreadable(session, one, [&] {
      rows.push_back({one.name.database, one.name.schema, one.name.name, one.owner,
                      has_rows ? std::string(is_temporary ? "TEMPORARY TABLE" : "BASE TABLE") : one.kind,
                      has_rows ? number_value(open_table(session, one).snapshot().size()) : value(),
                      utc_value(one.created), yes_or_no(is_temporary), yes_or_no(one.kind == "ICEBERG TABLE"),
                      text_or_null(one.comment)});
    });
  }
  return result_of(
      "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, TABLE_OWNER, TABLE_TYPE, ROW_COUNT:N, CREATED:T, IS_TEMPORARY, "
      "IS_ICEBERG, COMMENT",
      rows);
}

/// A column's type, in the parts that Snowflake's catalog gives. Those that do not apply are NULL.
struct type_parts {
  type_parts(const field& of, const column_rule& rule) {
    const type held = is_unknown(of.type) ? type::text() : of.type.physical();
    name = held.kind == kind::real ? "FLOAT" : to_string(held);
    if (is_exact_number(held.kind)) {
      name = "NUMBER";
      precision = std::int64_t{whole_digits(held) + held.scale};
      scale = std::int64_t{held.scale};
    } else if (held.kind == kind::text || held.kind == kind::binary) {
      length = number_value(rule.length != 0 ? rule.length : (held.kind == kind::text ? 16'777'216 : 8'388'608));
    } else if (has_clock(held.kind)) {
      second_digits = std::int64_t{9};
    }
  }

  /// As SHOW COLUMNS has it.
  [[nodiscard]] std::string json(bool nullable) const {
    std::string sizes;
    if (!is_null(precision))
      sizes = fmt::format(R"("precision":{},"scale":{},)", to_string(precision), to_string(scale));
    if (!is_null(length)) sizes = fmt::format(R"("length":{},)", to_string(length));
    if (!is_null(second_digits)) sizes = R"("precision":0,"scale":9,)";
    return fmt::format(R"({{"type":"{}",{}"nullable":{}}})",
                       name == "NUMBER" ? "FIXED" : (name == "FLOAT" ? "REAL" : name), sizes, nullable);
  }

  std::string name;
  value length;
  value precision;
  value scale;
  value second_digits;
};

/// `row(object, position, field, rule)` for each column.
template <class Row>
std::vector<result_row> rows_for_columns(session_state& session, const std::vector<catalog_object>& objects,
                                         const Row& row) {
  std::vector<result_row> rows;
  // A view of INFORMATION_SCHEMA.COLUMNS is being bound only for its own columns.
  if (session.is_describing) return rows;
  for (const catalog_object& object : objects) {
    unless_unreadable(session, object, [&] {
      const auto [columns, rules] = columns_with_rules(session, object);
      for (std::size_t i = 0; i < columns.size(); ++i) rows.push_back(row(object, i + 1, columns[i], rules[i]));
    });
  }
  return rows;
}

inline frame information_on_columns(session_state& session, const std::optional<catalog_object>& database) {
  const auto row = [](const catalog_object& object, std::size_t position, const field& of, const column_rule& rule) {
    const type_parts parts(of, rule);
    const auto& counter = rule.counter;
    return result_row{object.name.database,
                      object.name.schema,
                      object.name.name,
                      of.name,
                      number_value(position),
                      text_or_null(rule.default_value),
                      std::string(of.nullable ? "YES" : "NO"),
                      parts.name,
                      parts.length,
                      parts.precision,
                      parts.scale,
                      parts.second_digits,
                      std::string(counter ? "YES" : "NO"),
                      counter ? value(counter->start) : value(),
                      counter ? value(counter->step) : value(),
                      text_or_null(rule.comment)};
  };
  return result_of(
      "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, ORDINAL_POSITION:N, COLUMN_DEFAULT, IS_NULLABLE, "
      "DATA_TYPE, CHARACTER_MAXIMUM_LENGTH:N, NUMERIC_PRECISION:N, NUMERIC_SCALE:N, DATETIME_PRECISION:N, IS_IDENTITY, "
      "IDENTITY_START, IDENTITY_INCREMENT, COMMENT",
      rows_for_columns(session, visible_relations(session, database), row));
}

/// As in Snowflake, without what pipes loaded.
inline frame information_on_loads(session_state& session, const std::optional<catalog_object>& database) {
  const std::vector<catalog_object> pipes = list_objects(session.db, "PIPE");
  std::vector<result_row> rows;
  const auto add_loads = [&](const catalog_object& object) {
    const snapshot now = open_table(session, object).snapshot();
    for (const load_record& load : now.loads()) {
      if (load.status == load_status::skipped || pipe_of(session.db, pipes, load) != nullptr) continue;
      std::string outcome = to_string(load.status);
      std::replace(outcome.begin(), outcome.end(), '_', ' ');
      result_row& row = rows.emplace_back(result_row{object.name.schema, path_value(load.file), object.name.name,
                                                     utc_value(load.time), outcome, number_value(load.rows_loaded),
                                                     number_value(load.rows_parsed)});
      for (value& part : first_error_of(load, object, now.schema())) row.push_back(std::move(part));
      row.insert(row.end(), {number_value(load.errors_seen), value()});
      if (!database) row.emplace_back(object.name.database);
    }
  };
  for (const catalog_object& object : visible_relations(session, database)) {
    if (kind_named(session, object.kind).open != nullptr)
      unless_unreadable(session, object, [&] { add_loads(object); });
  }
  const std::string names =
      "SCHEMA_NAME, FILE_NAME, TABLE_NAME, LAST_LOAD_TIME:T, STATUS, ROW_COUNT:N, ROW_PARSED:N, FIRST_ERROR_MESSAGE, "
      "FIRST_ERROR_LINE_NUMBER:N, FIRST_ERROR_CHARACTER_POSITION:N, FIRST_ERROR_COL_NAME, ERROR_COUNT:N, ERROR_LIMIT:N";
  return result_of(database ? names : names + ", CATALOG_NAME", rows);
}

inline frame run_show_columns(session_state& session, cursor& in) {
  const std::string pattern = in.take("LIKE") ? in.string("a pattern") : "%";
  std::vector<catalog_object> objects;
  if (in.at("IN") && !in.at("IN ACCOUNT") && !in.at("IN DATABASE") && !in.at("IN SCHEMA")) {
    in.next();
    if (!in.take("TABLE")) in.take("VIEW");
    objects.push_back(require_relation(session, in.full_name("a table's name")));
    session.require(objects.back(), "");
  } else {
    objects = visible_relations(session, read_shown_scope(session, in, lives_in::schema));
  }
  expect_no_clause(in, "SHOW COLUMNS");
  const auto row = [](const catalog_object& object, std::size_t /*position*/, const field& of,
                      const column_rule& rule) {
    return result_row{object.name.name,
                      object.name.schema,
                      of.name,
                      type_parts(of, rule).json(of.nullable),
                      fmt::format("{}", of.nullable),
                      rule.default_value,
                      std::string("COLUMN"),
                      std::string(),
                      rule.comment,
                      object.name.database,
                      counter_text(rule)};
  };
  return result_of(
             "table_name, schema_name, column_name, data_type, null?, default, kind, expression, comment, "
             "database_name, autoincrement",
             rows_for_columns(session, objects, row))
      .filter(col("column_name").ilike(pattern));
}

}  // namespace firn::detail::sql
