#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/option_value.hpp>
#include <firn/core/schema.hpp>
#include <firn/infer/ddl/cpp.hpp>
#include <firn/infer/ddl/json_schema.hpp>
#include <firn/infer/ddl/sql.hpp>

namespace firn {

/// The first three are Snowflake's column descriptions; the next four a `CREATE TABLE`.
enum class ddl_kind : std::uint8_t {
  table,
  external_table,
  view,
  snowflake,
  postgres,
  duckdb,
  spark,
  cpp,
  json_schema
};

/// The names that `parse_ddl_kind` takes.
inline constexpr std::string_view ddl_kind_names =
    "table, external_table, view, snowflake, postgres, duckdb, spark, cpp, json-schema";

inline ddl_kind parse_ddl_kind(std::string_view name) {
  return detail::option_value{"the kind of DDL", ddl_kind_names, name}.enumerator<ddl_kind>();
}

struct ddl_options {
  /// For `external_table`: each column's expression. Where there is none, the column is taken by its name.
  std::vector<std::string> expressions{};
  /// In a `CREATE TABLE`, rounds the precision of inferred numbers up to 18 or 38.
  bool headroom = true;
  std::string name = "t";  ///< Of the table or struct.
};

namespace detail {

inline std::string column_descriptions(const schema& columns, ddl_kind kind,
                                       const std::vector<std::string>& expressions) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const field& f = columns[i];
    const std::string name = double_quoted(f.name);
    const std::string type = sql_type(f, snowflake_dialect, false);
    if (kind == ddl_kind::table) {
      items.push_back(fmt::format("{} {}{}", name, type, f.nullable ? "" : " NOT NULL"));
    } else if (kind == ddl_kind::view) {
      items.push_back(name);
    } else {
      const std::string by_name = fmt::format("$1:{}::{}", is_plain_name(f.name) ? f.name : name, type);
      items.push_back(fmt::format("{} {} AS ({})", name, type, i < expressions.size() ? expressions[i] : by_name));
    }
  }
  return joined(items, kind == ddl_kind::view ? " ,\n" : ",\n");
}

}  // namespace detail

/// A schema as another system's definition. Names are quoted. One that the system cannot take (too long, empty, or
/// like another) is changed, and the output says what it was.
inline std::string ddl(const schema& columns, ddl_kind kind, const ddl_options& opts = {}) {
  if (columns.size() == 0) throw error({.cause = "there are no columns to define"});
  const auto create = [&](const detail::ddl_dialect& dialect) {
    return detail::create_table(columns, opts.name, dialect, opts.headroom);
  };
  switch (kind) {
    case ddl_kind::snowflake: return create(detail::snowflake_dialect);
    case ddl_kind::postgres: return create(detail::postgres_dialect);
    case ddl_kind::duckdb: return create(detail::duckdb_dialect);
    case ddl_kind::spark: return create(detail::spark_dialect);
    case ddl_kind::cpp: return detail::cpp_struct(columns, opts.name);
    case ddl_kind::json_schema: return detail::json_schema(columns, opts.name);
    default: return detail::column_descriptions(columns, kind, opts.expressions);
  }
}

}  // namespace firn
