#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/constraints.hpp>
#include <firn/store/column_rules.hpp>
#include <firn/store/commit_request.hpp>

// The numbers of AUTOINCREMENT columns. A counter is committed with its rows, so a failure leaves no gap.
namespace firn::detail {

inline column next_numbers(column_counter& counter, const field& of, std::size_t rows) {
  column_builder numbers(type::bigint());
  for (std::size_t row = 0; row < rows; ++row) {
    numbers.append(counter.next);
    if (!__builtin_add_overflow(counter.next, counter.step, &counter.next)) continue;
    throw error({.fault = fault::limit, .cause = "its AUTOINCREMENT numbers pass 64 bits", .column = of.name});
  }
  return column_constraints{}.admitted(numbers.finish(), of);
}

/// `rules` has one for each of the table's columns.
inline void keep_counters(commit_request& request, const schema& columns, const std::vector<column_rule>& rules) {
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (rules[i].counter) request.table_properties.push_back(rule_edit(columns[i].id, rules[i]));
  }
}

/// Stages again, with numbers, the rows that lack such a column. Only now is their order known, as threads staged them.
template <class Transaction>
void number_rows(commit_request& request, const snapshot& table, Transaction& turn) {
  if (request.rows.empty() || request.replaces || !has_column_rules(table)) return;
  const schema& columns = request.columns ? *request.columns : table.schema();
  std::vector<column_rule> rules = column_rules(table);
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (!rules[i].counter) continue;
    const auto found = std::ranges::find(columns.fields, table.schema()[i].id, &field::id);
    if (found == columns.end()) continue;
    const auto index = static_cast<std::uint32_t>(found - columns.begin());
    const column_counter before = *rules[i].counter;
    for (added_rows& added : request.rows) {
      std::vector<std::uint32_t>& positions = added.positions;
      if (positions.empty()) {
        positions.resize(added.segment.columns.size());
        std::iota(positions.begin(), positions.end(), 0U);
      }
      if (added.segment.rows() == 0 || std::ranges::find(positions, index) != positions.end()) continue;
      batch rows = turn.read_back(added.segment);
      rows.columns.push_back(next_numbers(*rules[i].counter, *found, rows.rows));
      added.segment = turn.stage(rows);
      positions.push_back(index);
    }
    if (*rules[i].counter != before) request.table_properties.push_back(rule_edit(found->id, rules[i]));
  }
}

}  // namespace firn::detail
