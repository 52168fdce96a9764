#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/option_table.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/sql/catalog/columns.hpp>
#include <firn/sql/catalog/insert.hpp>
#include <firn/sql/catalog/objects.hpp>
#include <firn/sql/loading/stage.hpp>
#include <firn/store/table_key.hpp>

// CREATE TABLE.
namespace firn::detail::sql {

/// What one COPY may add to a table that has no MAX_NEW_COLUMNS.
inline constexpr std::uint64_t usual_max_new_columns = 100;

inline table_settings first_table_settings() { return {.evolves = false}; }

/// False if it is no setting of a table.
inline bool apply_table_setting(const setting& given, table_settings& settings) {
  options checked;
  if (given.key == "ENABLE_SCHEMA_EVOLUTION") {
    settings.evolves = flag_in(given);
  } else if (given.key == "MAX_NEW_COLUMNS") {
    at_place(given.value_at, [&] { set_option(checked, given.key, given.text); });
    settings.max_new_columns = checked.max_new_columns;
  } else if (given.key == "EVOLUTION") {
    at_place(given.value_at, [&] { set_option(checked, given.key, given.text); });
    settings.evolution = checked.evolution;
  } else if (given.key == "UNDO_COMMITS") {
    const auto count = parse_unsigned(given.text);
    at_place(given.value_at, [&] { settings.undo_commits = checked_undo_commits(count.value_or(UINT64_MAX)); });
  } else {
    // These only say how Snowflake keeps old versions.
    return is_among(given.key, " DATA_RETENTION_TIME_IN_DAYS MAX_DATA_EXTENSION_TIME_IN_DAYS CHANGE_TRACKING ");
  }
  return true;
}

inline void read_table_clauses(const session_state& session, cursor& in, table_settings& settings,
                               catalog_object& object) {
  for (;; in.take(",")) {
    if (take_comment(in, object)) continue;
    if (in.take("CLUSTER BY")) {
      in.take("LINEAR");
      skip_brackets(in);
      continue;
    }
    if (!at_setting(in)) return;
    const setting given = parse_setting(in);
    if (is_among(given.key, " STAGE_FILE_FORMAT STAGE_COPY_OPTIONS ")) {
      keep_stage_default(session, given, object);
    } else if (!apply_table_setting(given, settings)) {
      throw_unsupported(given.at, given.key + " on a table", "leave it out");
    }
  }
}

inline void require_stored_column(const column_definition& column) {
  if (!column.field.declared)
    throw_at(column.at, fmt::format("the column {} needs a type", spelled(column.field.name)));
  if (!column.expression.empty()) throw_unsupported(column.at, "a virtual column in a stored table", "make a view");
}

/// The query gives what the list leaves out. As in Snowflake, those types never widen, so a NUMBER that is only as
/// wide as the inferred values were gets room.
inline void complete_from_query(table_definition& columns, const frame& rows) {
  const firn::schema given = rows.schema();
  if (columns.empty()) {
    for (const field& f : given) columns.push_back({.field = {f.name}});
  }
  for (std::size_t i = 0; i < columns.size() && i < given.size(); ++i) {
    if (columns[i].field.declared) continue;
    columns[i].field.type = given[i].type;
    if (given[i].type.kind == kind::number && given[i].type.extension().empty() &&
        plan_of(rows)->columns()[i].inferred) {
      columns[i].field.type =
          type::number(given[i].type.precision <= max_narrow_precision ? max_narrow_precision : type::max_precision,
                       given[i].type.scale);
    }
    columns[i].field.children = given[i].children;
    columns[i].field.declared = !is_unknown(given[i].type);
  }
}

inline frame commit_table(session_state& session, const creation& wanted, const table_definition& columns,
                          const table_settings& settings, const std::optional<frame>& rows,
                          const std::vector<std::string>& key = {}) {
  if (!wanted.object.session.empty() && store_of(session.db)->keeps_only_tables()) {
    throw_usage("a folder of Iceberg tables cannot have a TEMPORARY one", "make a view, or use a database of firn's");
  }
  const auto stored_name = [&] {
    const auto known = find_object(session.db, "TABLE", wanted.object.name);
    return known ? known->table : new_table_name(wanted.object.name);
  };
  const std::string stored = stored_name();
  transaction turn(session.db, stored);
  const auto existing = existing_for(session, wanted);
  if (existing && wanted.if_not_exists) return already_there(*existing);
  if (stored != stored_name() || existing.has_value() != turn.base().has_value()) {
    throw_usage("another session has just changed " + title_of(wanted.object), "run the statement again");
  }
  row_target to{schema_of(columns), {}, first_positions(columns.size())};
  for (const column_definition& column : columns) to.rules.push_back(column.rule);
  commit_request request = rows ? staged_rows(session, turn, *rows, to) : commit_request{.columns = to.columns};
  request.replaces = true;
  request.settings = settings;
  if (!key.empty()) request.table_properties.push_back(key_edit(key));
  request.table_properties.push_back({std::string(table_object_key), encoded(wanted.object)});
  for (std::uint32_t i = 0; i < columns.size(); ++i) request.table_properties.push_back(rule_edit(i + 1, to.rules[i]));
  turn.commit(std::move(request));
  return created(wanted);
}

/// LIKE takes a table's columns, settings and key, and CLONE its rows too. Neither takes its grants or its load
/// history.
inline frame copy_table(session_state& session, cursor& in, creation wanted) {
  const bool clones = in.next().is("CLONE");
  const qualified_name name = in.full_name("a table's name");
  const catalog_object original = require_relation(session, name);
  const snapshot now = at_place(name.at(), [&] {
    session.require(original, "SELECT");
    return open_table(session, original).snapshot();
  });
  refuse_clauses(in);
  table_settings settings = now.settings();
  if (clones) wanted.object.comment = original.comment;
  read_table_clauses(session, in, settings, wanted.object);
  expect_no_clause(in, "CREATE TABLE");
  table_definition columns;
  for (column_rule& rule : column_rules(now)) {
    if (rule.counter && !clones) rule.counter->next = rule.counter->start;
    columns.push_back({now.schema()[columns.size()], std::move(rule)});
    columns.back().field.id = 0;
  }
  return commit_table(session, wanted, columns, settings, clones ? std::optional(frame(now)) : std::nullopt, now.key());
}

inline frame create_table(session_state& session, cursor& in, creation wanted) {
  if (in.at("LIKE") || in.at("CLONE")) return copy_table(session, in, std::move(wanted));
  table_settings settings = first_table_settings();
  read_table_clauses(session, in, settings, wanted.object);
  table_definition columns = in.at("(") ? read_columns(session, in) : table_definition();
  read_table_clauses(session, in, settings, wanted.object);
  for (const column_definition& column : columns) {
    if (column.field.declared || !in.at("AS")) require_stored_column(column);
  }
  std::optional<frame> rows;
  if (in.take("AS")) {
    rows = read_query(session, in);
    complete_from_query(columns, *rows);
  } else if (columns.empty() && in.take("USING TEMPLATE")) {
    columns = read_template(session, in);
    read_table_clauses(session, in, settings, wanted.object);
  }
  expect_no_clause(in, "CREATE TABLE");
  if (columns.empty()) in.throw_expected("a column list, USING TEMPLATE or AS");
  return commit_table(session, wanted, columns, settings, rows);
}

inline table open_stored(session_state& session, const catalog_object& object) {
  return {store_of(session.db), object.table};
}

inline frame read_stored(session_state& session, const catalog_object& object) {
  return frame(open_stored(session, object).snapshot(), object.name.name);
}

inline std::vector<value> show_table(session_state& session, const catalog_object& object) {
  const snapshot now = open_stored(session, object).snapshot();
  const table_settings settings = now.settings();
  return {object.session.empty() ? object.kind : "TEMPORARY", number_value(now.size()),
          std::string(settings.evolves ? "Y" : "N"),
          number_value(settings.max_new_columns.value_or(usual_max_new_columns)), text_or_null(settings.evolution)};
}

}  // namespace firn::detail::sql
