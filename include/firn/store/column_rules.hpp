#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/store/lookups.hpp>

// What SQL says of a column beyond its `field`. It is a property of the table, by the column's id.
namespace firn::detail {

inline constexpr std::uint64_t catalog_format_version = 1;

/// Reads and checks the version with which each stored value begins.
inline binary_reader catalog_reader(std::string_view bytes) {
  binary_reader in(bytes, "the SQL catalog");
  if (const auto version = in.read<std::uint64_t>(); version > catalog_format_version) {
    throw error({.cause = fmt::format("the SQL catalog has format version {}, and this firn reads up to version {}",
                                      version, catalog_format_version),
                 .remedy = "use a newer firn"});
  }
  return in;
}

/// Of an AUTOINCREMENT column. Values that rows bring with them do not move it.
struct column_counter {
  std::int64_t start = 1;
  std::int64_t step = 1;
  std::int64_t next = 1;

  friend bool operator==(const column_counter&, const column_counter&) = default;
};

struct column_rule {
  std::uint64_t length = 0;     ///< The most code points of TEXT, or bytes of BINARY. 0 for any number.
  std::string default_value{};  ///< An expression, as it was written.
  std::string comment{};
  bool primary_key = false;
  bool unique_key = false;
  std::optional<column_counter> counter{};

  friend bool operator==(const column_rule&, const column_rule&) = default;
};

/// As Snowflake shows it in the place of a default. Empty if there is no counter.
inline std::string counter_text(const column_rule& rule) {
  if (!rule.counter) return {};
  return fmt::format("IDENTITY START {} INCREMENT {} ORDER", rule.counter->start, rule.counter->step);
}

inline constexpr std::string_view rule_key_prefix = "sql/column/";

inline std::string rule_key(std::uint32_t column_id) { return fmt::format("{}{}", rule_key_prefix, column_id); }

inline property_edit rule_edit(std::uint32_t column_id, const column_rule& rule) {
  if (rule == column_rule{}) return {rule_key(column_id)};
  binary_writer out;
  out(catalog_format_version, rule.length, rule.default_value, rule.comment, rule.primary_key, rule.unique_key);
  if (rule.counter) out(rule.counter->start, rule.counter->step, rule.counter->next);
  return {rule_key(column_id), std::move(out.bytes())};
}

inline bool has_column_rules(const snapshot& table) { return has_properties_under(table, rule_key_prefix); }

/// One for each column.
inline std::vector<column_rule> column_rules(const snapshot& table) {
  if (!has_column_rules(table)) return std::vector<column_rule>(table.schema().size());
  std::vector<column_rule> rules;
  for (const field& column : table.schema()) {
    column_rule& rule = rules.emplace_back();
    const auto stored = properties_of(table).find(rule_key(column.id));
    if (stored == properties_of(table).end()) continue;
    binary_reader in = catalog_reader(stored->second);
    in(rule.length, rule.default_value, rule.comment, rule.primary_key, rule.unique_key);
    if (!in.rest().empty()) {
      rule.counter = column_counter{};
      in(rule.counter->start, rule.counter->step, rule.counter->next);
    }
    in.require_end();
    if (column.type.kind != kind::text && column.type.kind != kind::binary) rule.length = 0;
  }
  return rules;
}

}  // namespace firn::detail
