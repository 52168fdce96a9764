#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/schema.hpp>
#include <firn/infer/ddl/names.hpp>

namespace firn::detail {

struct ddl_dialect {
  char quote;
  name_rules names;
  /// By kind. NUMBER's gets its precision and scale.
  std::array<std::string_view, 14> types;
  /// Formats for structured types, or empty if there are none.
  std::string_view object{};
  std::string_view member{};
  std::string_view array{};
};

inline constexpr ddl_dialect snowflake_dialect{'"', {.max_bytes = 255}, kind_names, "OBJECT({})", "{} {}", "ARRAY({})"};
/// Every table has these, and quotes do not free their names.
inline constexpr std::array<std::string_view, 6> postgres_system_columns{"tableoid", "xmin", "cmin",
                                                                         "xmax",     "cmax", "ctid"};
inline constexpr ddl_dialect postgres_dialect{
    '"',
    {.max_bytes = 63, .taken = postgres_system_columns},
    {"TEXT", "BOOLEAN", "NUMERIC", "BIGINT", "DOUBLE PRECISION", "DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "TEXT",
     "BYTEA", "JSONB", "JSONB", "JSONB"}};
inline constexpr ddl_dialect duckdb_dialect{'"',
                                            {.ignores_case = true},
                                            {"VARCHAR", "BOOLEAN", "DECIMAL", "BIGINT", "DOUBLE", "DATE", "TIME",
                                             "TIMESTAMP", "TIMESTAMPTZ", "VARCHAR", "BLOB", "JSON", "JSON", "JSON"},
                                            "STRUCT({})",
                                            "{} {}",
                                            "{}[]"};
inline constexpr ddl_dialect spark_dialect{
    '`',
    {.ignores_case = true},
    {"STRING", "BOOLEAN", "DECIMAL", "BIGINT", "DOUBLE", "DATE", "STRING", "TIMESTAMP_NTZ", "TIMESTAMP", "STRING",
     "BINARY", "VARIANT", "VARIANT", "VARIANT"},
    "STRUCT<{}>",
    "{}: {}",
    "ARRAY<{}>"};

inline std::string quoted_name(std::string_view name, const ddl_dialect& dialect) {
  std::string result(1, dialect.quote);
  for (const char c : name) result.append(c == dialect.quote ? 2 : 1, c);
  return result + dialect.quote;
}

inline std::vector<std::string> sql_names(const std::vector<field>& fields, const ddl_dialect& dialect) {
  std::vector<std::string> names;
  for (const field& f : fields) names.push_back(f.name);
  return distinct_names(std::move(names), dialect.names);
}

/// A user's type is written as the type that it is stored as.
inline std::string sql_type(const field& f, const ddl_dialect& dialect, bool headroom) {
  const std::string_view name = dialect.types.at(static_cast<std::size_t>(f.type.kind));
  if (f.type.kind == kind::number) {
    const int roomy = f.type.precision <= 18 ? 18 : type::max_precision;
    return fmt::format("{}({},{})", name, headroom && !f.declared ? roomy : f.type.precision, f.type.scale);
  }
  if (f.children.empty() || dialect.object.empty()) return std::string(name);
  if (f.type.kind == kind::array) {
    return fmt::format(fmt::runtime(dialect.array), sql_type(f.children.front(), dialect, headroom));
  }
  std::vector<std::string> members = sql_names(f.children, dialect);
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i] = fmt::format(fmt::runtime(dialect.member), quoted_name(members[i], dialect),
                             sql_type(f.children[i], dialect, headroom));
  }
  return fmt::format(fmt::runtime(dialect.object), joined(members, ", "));
}

inline std::string create_table(const schema& columns, std::string_view table, const ddl_dialect& dialect,
                                bool headroom) {
  const std::vector<std::string> names = sql_names(columns.fields, dialect);
  const std::string table_name = distinct_names({std::string(table)}, {.max_bytes = dialect.names.max_bytes}).front();
  std::string text = fmt::format("CREATE TABLE {} (\n", quoted_name(table_name, dialect));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const field& f = columns[i];
    std::vector<std::string> remarks;
    if (names[i] != f.name) remarks.push_back("in the data: " + double_quoted(f.name));
    if (!f.type.extension().empty()) remarks.push_back(fmt::format("firn's type: {}.", f.type.extension()));
    text += fmt::format("  {} {}{}{}{}{}\n", quoted_name(names[i], dialect), sql_type(f, dialect, headroom),
                        f.nullable ? "" : " NOT NULL", i + 1 < columns.size() ? "," : "",
                        remarks.empty() ? "" : "  -- ", printable(joined(remarks, "; ")));
  }
  return text + ");\n";
}

}  // namespace firn::detail
