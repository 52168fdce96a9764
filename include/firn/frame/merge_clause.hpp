#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <firn/expr/expr.hpp>

// What the calls that change a table's rows take and give.
namespace firn {

/// A column of the table, and its new value.
struct assignment {
  std::string column;
  expr value;
};

enum class merge_action : std::uint8_t { update, remove, insert };

/// What a merge does with a row. The first clause whose condition is true is the one that applies.
struct merge_clause {
  merge_action action;
  std::vector<assignment> values;
  expr condition;
};

/// With no values, each column of the source goes into the table's column of that name.
inline merge_clause when_matched_update(std::vector<assignment> values = {}, expr condition = lit(true)) {
  return {merge_action::update, std::move(values), std::move(condition)};
}
inline merge_clause when_matched_delete(expr condition = lit(true)) {
  return {merge_action::remove, {}, std::move(condition)};
}
/// As `when_matched_update`. It sees only the source's columns, and the table's other columns get their defaults.
inline merge_clause when_not_matched_insert(std::vector<assignment> values = {}, expr condition = lit(true)) {
  return {merge_action::insert, std::move(values), std::move(condition)};
}

struct changed_rows {
  std::uint64_t inserted = 0;
  std::uint64_t updated = 0;
  std::uint64_t deleted = 0;
  /// Those that `update_rows` updated from several rows of its source, which all gave the same values.
  std::uint64_t multi_joined = 0;

  friend bool operator==(const changed_rows&, const changed_rows&) = default;
};

}  // namespace firn
