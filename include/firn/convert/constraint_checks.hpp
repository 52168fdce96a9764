#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/scan/block_check.hpp>
#include <firn/text/parse.hpp>

// The rows of a block that break a table's constraints.
namespace firn::detail {

/// The rows that have no value for a key or a NOT NULL column. `absent` tells of one that the block lacks, if any.
inline std::vector<bad_row> rows_with_refused_nulls(const block_state& block, std::span<const checked_column> columns,
                                                    const std::optional<diagnostic>& absent) {
  std::vector<std::size_t> strict;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].goal->place.rejects_null) strict.push_back(i);
  }
  std::vector<bad_row> bad;
  std::string scratch;
  for (std::uint32_t row = 0; row < block.rows() && !(strict.empty() && !absent); ++row) {
    const auto lacking = std::find_if(strict.begin(), strict.end(), [&](std::size_t i) {
      const cells column = block.column(i);
      const std::size_t at = cell_of_row(column, row);
      if (at == column.size) return !columns[i].goal->place.constraints.has_default();
      const cell_content content = columns[i].goal->rules.content_of(column.value(at, scratch), column.kind(at));
      return content == cell_content::marker ? !columns[i].goal->place.takes_markers : content != cell_content::value;
    });
    if (lacking != strict.end())
      bad.push_back({row, columns[*lacking].goal->place.null_problem(columns[*lacking].goal->name)});
    if (lacking == strict.end() && absent) bad.push_back({row, *absent});
  }
  return bad;
}

/// The rows that have a value which is longer than its column.
inline std::vector<bad_row> rows_with_long_values(const block_state& block, std::span<const checked_column> columns) {
  std::map<std::uint32_t, diagnostic> problems;
  std::string scratch;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const column_goal& goal = *columns[i].goal;
    const type* const fixed = goal.wanted.fixed_type();
    if (!goal.place.constraints.refuses_long() || fixed == nullptr) continue;
    const cells column = block.column(i);
    for (std::size_t at = 0; at < column.size; ++at) {
      if (column.raw(at).size() <= goal.place.constraints.length && column.kind(at) < cell_kind::object) continue;
      const std::string_view text = column.value(at, scratch);
      if (goal.rules.content_of(text, column.kind(at)) == cell_content::null) continue;
      const std::string shown = column.kind(at) < cell_kind::object ? std::string(text) : to_string(nested_view(text));
      const value parsed = parse_as(shown, *fixed, spelling::none, goal.rules.spelled);
      const auto* decoded = std::get_if<binary>(&parsed);
      if (!goal.place.constraints.is_too_long(decoded != nullptr ? decoded->bytes : shown, fixed->kind)) continue;
      diagnostic problem = goal.place.constraints.too_long(goal.name, shown);
      problem.record_offset = offset_in_record(block, column, at);
      problems.try_emplace(static_cast<std::uint32_t>(column.row(at)), std::move(problem));
    }
  }
  std::vector<bad_row> bad;
  for (auto& [row, problem] : problems) bad.push_back({row, std::move(problem)});
  return bad;
}

}  // namespace firn::detail
