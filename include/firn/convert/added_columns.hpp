#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include <firn/convert/placed_rows.hpp>
#include <firn/plan/table_rules.hpp>
#include <firn/scan/block_check.hpp>

// Partition and metadata columns in a load's first pass, in the types that the file and the table give them so far.
namespace firn::detail {

/// Whether the first pass can know the values of all such columns. A row's number and the file's hash come too late.
inline bool knows_added_columns(const options& opts, const schema& table) {
  if (loads_by_position(opts) && (opts.partitions != partitions::none || !opts.include_metadata.empty())) return false;
  return std::all_of(opts.include_metadata.begin(), opts.include_metadata.end(), [&](const auto& entry) {
    const auto column = table.find(entry.first);
    return entry.second != metadata::file_row_number && entry.second != metadata::file_content_key &&
           (!column || table[*column].type == type_of_metadata(entry.second));
  });
}

/// Appends them to rows whose own fields are `fields`. Returns false if the rows must wait for the second pass.
inline bool append_early_added_columns(placed_rows& out, const job& call, const table_rules& table,
                                       const scanned_file& file, std::span<const checked_column> fields,
                                       timestamp started) {
  const std::size_t first = out.columns.size();
  const std::size_t rows = out.rows.rows;
  bool known = true;
  const auto with_goal = [&](const std::string& name, function_ref<void(const column_goal&)> use) {
    call.goals.make(
        {&name, 1}, fields.size(), {}, file.overrides, [](const std::string&) { return true; },
        [&](column_goal&& goal) { use(goal); });
  };
  const auto add = [&](const column_goal& goal, const candidate& as, const value& item) {
    const bool withheld = !goal.place.column && !table.adds({.name = goal.name, .type = as.type});
    out.add(0, withheld ? candidate{} : as, repeated(withheld ? value() : item, as.type, rows));
    out.columns.back().withheld = withheld;
  };
  for (auto& partition : partitions_of(file.source.name, call.opts)) {
    const std::string folded = case_folded(partition.first);
    const auto has_name = [&](const checked_column& own) { return case_folded(own.goal->own_name) == folded; };
    if (std::any_of(fields.begin(), fields.end(), has_name)) continue;
    with_goal(partition.first, [&](const column_goal& goal) {
      field_tally tally(goal);
      const std::string text = partition_text(goal, partition.second);
      const auto as = tally.observe(text, cell_kind::bare, 0) ? goal.reading(*tally.state, false) : std::nullopt;
      known = known && as && tally.markers == 0;
      if (known) add(goal, *as, tally.values == 0 ? value() : convert_cell(text, cell_kind::bare, *as, goal.rules));
    });
  }
  for (const auto& entry : call.opts.include_metadata) {
    with_goal(entry.first, [&](const column_goal& goal) {
      add(goal, {type_of_metadata(entry.second)}, constant_metadata(entry.second, file.source, started));
    });
  }
  for (std::size_t i = first; i < out.columns.size(); ++i)
    out.columns[i].field = early_added_field + (out.columns.size() - i);
  return known;
}

}  // namespace firn::detail
