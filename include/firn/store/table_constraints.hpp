#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/calendar.hpp>
#include <firn/core/clock.hpp>
#include <firn/store/column_rules.hpp>

// The lengths and defaults that SQL gave a table, for the ways in that have no SQL.
namespace firn::detail {

/// The text of a string constant that has no escapes but doubled quotes.
inline std::optional<std::string> plain_string(std::string_view sql) {
  if (sql.size() < 2 || sql.front() != '\'' || sql.back() != '\'') return std::nullopt;
  std::string text;
  for (std::size_t at = 1; at + 1 < sql.size(); ++at) {
    if (sql[at] == '\\' || (sql[at] == '\'' && sql[at + 1] != '\'')) return std::nullopt;
    text += sql[at];
    if (sql[at] == '\'') ++at;
  }
  return text;
}

inline std::optional<value> current_moment(std::string name, timestamp time) {
  if (name.ends_with("()")) name.resize(name.size() - 2);
  if (name == "CURRENT_TIMESTAMP" || name == "LOCALTIMESTAMP") return zoned_timestamp{time};
  if (name == "SYSDATE") return time;
  if (name == "CURRENT_DATE") return date_of(time);
  if (name == "CURRENT_TIME") return time_of(time);
  return std::nullopt;
}

/// A default that is a constant or the current time, as SQL would store it. Nothing for any other.
inline std::optional<value> simple_default(std::string_view sql, const type& to, timestamp time) {
  sql = trimmed(sql);
  const std::string word = upper_case(sql);
  if (word == "NULL") return value();
  if (const std::string own_cast = "::" + to_string(to); word.ends_with(own_cast) && to.kind != kind::number) {
    const auto text = plain_string(sql.substr(0, sql.size() - own_cast.size()));
    return text ? cast_in_utc(*text, to) : std::nullopt;
  }
  std::optional<value> given = current_moment(word, time);
  if (word == "TRUE" || word == "FALSE") given = word == "TRUE";
  if (const auto text = plain_string(sql)) given = *text;
  const bool is_number = word.find_first_not_of("0123456789.", word.starts_with('-') ? 1 : 0) == std::string::npos;
  if (is_number && is_numeric(to.kind)) given = word;
  return given ? cast_in_utc(*given, to) : std::nullopt;
}

/// One for each column, or none if SQL has set nothing.
inline std::vector<column_constraints> constraints_of(const snapshot& table) {
  if (!has_column_rules(table)) return {};
  const timestamp time = now();
  std::vector<column_constraints> all;
  for (const column_rule& rule : column_rules(table)) {
    const field& of = table.schema()[all.size()];
    column_constraints& own = all.emplace_back(column_constraints{.length = rule.length});
    own.is_numbered = own.keeps_not_null = rule.counter.has_value();
    if (rule.default_value.empty()) continue;
    own.default_value = simple_default(rule.default_value, of.type, time);
    if (own.default_value && is_null(*own.default_value)) continue;
    own.default_text = rule.default_value;
    own.keeps_not_null = true;  // Rows that lack the column are no reason to drop it.
  }
  return all;
}

}  // namespace firn::detail
