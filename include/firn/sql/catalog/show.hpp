#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/expr/expr.hpp>
#include <firn/sql/catalog/objects.hpp>

// SHOW and DESCRIBE, for every kind of object.
namespace firn::detail::sql {

/// What follows IN: a database or a schema, or nothing for the account. A bare name is one of the level `bare`.
inline std::optional<catalog_object> read_container(const session_state& session, cursor& in, lives_in bare) {
  if (in.take("ACCOUNT")) return std::nullopt;
  if (in.take("DATABASE") || (!in.at("SCHEMA") && bare != lives_in::schema)) {
    return in.at_name() && !in.at("TO") && !in.at("FROM")
               ? read_object(session, in, "DATABASE", lives_in::account)
               : require_object(session.db, "DATABASE", {.name = session.database});
  }
  if (in.take("SCHEMA") && in.at_end())
    return require_object(session.db, "SCHEMA", {session.database, "", session.schema});
  return read_object(session, in, "SCHEMA", lives_in::database);
}

inline std::optional<catalog_object> read_shown_scope(const session_state& session, cursor& in, lives_in level) {
  if (level == lives_in::account) return std::nullopt;
  if (in.take("IN")) return read_container(session, in, level);
  if (level == lives_in::database) return catalog_object{"DATABASE", {.name = session.database}};
  return catalog_object{"SCHEMA", {session.database, "", session.schema}};
}

inline frame shown_objects(session_state& session, const object_kind& kind,
                           const std::vector<catalog_object>& objects) {
  std::string columns = "created_on:T, name";
  if (kind.level != lives_in::account) columns += ", database_name";
  if (kind.level == lives_in::schema) columns += ", schema_name";
  if (kind.show != nullptr) columns.append(", ").append(kind.shown_columns);
  std::vector<result_row> rows;
  for (const catalog_object& object : objects) {
    result_row& row = rows.emplace_back(result_row{utc_value(object.created), object.name.name});
    if (kind.level != lives_in::account) row.emplace_back(object.name.database);
    if (kind.level == lives_in::schema) row.emplace_back(object.name.schema);
    if (kind.show != nullptr) {
      for (value& more : kind.show(session, object)) row.push_back(std::move(more));
    }
    row.insert(row.end(), {object.owner, object.comment});
  }
  return result_of(columns + ", owner, comment", rows);
}

inline std::vector<catalog_object> objects_in(const session_state& session, std::string_view kind,
                                              const std::optional<catalog_object>& container) {
  std::vector<catalog_object> objects = list_objects(session.db, kind);
  std::erase_if(objects, [&](const catalog_object& one) { return container && !is_inside(one.name, *container); });
  return objects;
}

inline frame run_show(session_state& session, cursor& in) {
  in.take("TERSE");
  if (in.at("USER FUNCTIONS")) in.next();
  if (in.take("WAREHOUSES")) return shown_objects(session, {"WAREHOUSE", lives_in::account}, {});
  const std::string category = in.peek(1).is("INTEGRATIONS") ? upper_case(in.peek().text) : "";
  const object_kind& kind = read_kind(session, in, "SHOW", "S");
  const std::string pattern = in.take("LIKE") ? in.string("a pattern") : "%";
  const auto container = read_shown_scope(session, in, kind.level);
  expect_no_clause(in, "SHOW");
  const frame named =
      shown_objects(session, kind, objects_in(session, kind.name, container)).filter(col("name").ilike(pattern));
  return category.empty() ? named : named.filter(col("category") == lit(category));
}

/// For a database or a schema.
inline frame describe_contents(session_state& session, const catalog_object& container) {
  std::vector<result_row> rows;
  for (const catalog_object& inner : objects_in(session, "", container)) {
    const bool is_listed =
        container.kind == "DATABASE" ? inner.kind == "SCHEMA" : is_relation(kind_named(session, inner.kind));
    if (is_listed) rows.push_back({utc_value(inner.created), inner.name.name, inner.kind});
  }
  return result_of("created_on:T, name, kind", rows);
}

inline frame describe_properties(const catalog_object& object) {
  std::vector<result_row> rows;
  for (const auto& [key, text] : object.properties) rows.push_back({key, text});
  rows.push_back({std::string("OWNER"), object.owner});
  rows.push_back({std::string("COMMENT"), object.comment});
  return result_of("property, property_value", rows);
}

inline frame run_describe(session_state& session, cursor& in) {
  const bool has_no_kind = in.at_name() && (in.peek(1).kind == token_kind::end || in.peek(1).is("."));
  named_object target =
      read_named(session, in, has_no_kind ? kind_named(session, "TABLE") : read_kind(session, in, "DESCRIBE"));
  in.take("TYPE = COLUMNS");
  expect_no_clause(in, "DESCRIBE");
  const catalog_object& object = target.require(session);
  const object_kind& kind = kind_named(session, object.kind);
  if (kind.describe != nullptr) return kind.describe(session, object);
  return is_relation(kind) ? kind_named(session, "TABLE").describe(session, object) : describe_properties(object);
}

}  // namespace firn::detail::sql
