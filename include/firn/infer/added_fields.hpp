#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <firn/infer/field_tally.hpp>
#include <firn/infer/scanned_file.hpp>
#include <firn/io/partitions.hpp>

// Fields that are not in a file's records: hive partitions in its path, and `INCLUDE_METADATA`.
namespace firn::detail {

constexpr type type_of_metadata(metadata what) {
  switch (what) {
    case metadata::file_row_number: return type::number(18);
    case metadata::file_last_modified: return type::timestamp_ntz();
    case metadata::start_scan_time: return type::timestamp_tz();
    default: return type::text();
  }
}

inline bool is_added_column(const job& call, const scanned_file& file, std::size_t column) {
  const auto gives = [&](const auto& entry) { return call.table.columns.find(entry.first) == column; };
  const auto folders = partitions_of(file.source.name, call.opts);
  return std::any_of(folders.begin(), folders.end(), gives) ||
         std::any_of(call.opts.include_metadata.begin(), call.opts.include_metadata.end(), gives);
}

/// The profile of a field whose format declares its type.
inline field_profile typed_field(const column_goal& goal, const field& declared, field_origin origin) {
  field_profile result{.name = goal.name,
                       .key = goal.key,
                       .own_name = goal.own_name,
                       .origin = origin,
                       .declared = goal.declared,
                       .nullable = declared.nullable,
                       .children = declared.children};
  const kind k = declared.type.kind;
  if (k == kind::unknown) return result;
  result.candidates = candidates_of(declared.type);
  if (k == kind::object || k == kind::variant || k == kind::binary) result.kinds |= bit_of(cell_kind::object);
  if (k == kind::array || k == kind::variant || k == kind::binary) result.kinds |= bit_of(cell_kind::array);
  if (result.kinds == 0) result.kinds = bit_of(cell_kind::bare);
  return result;
}

/// Appends the added fields to a file's profile.
inline void add_outer_fields(const job& call, scanned_file& file) {
  const auto goal_for = [&](const std::string& name) -> const column_goal& {
    return file.goals.emplace_back(std::move(call.goals_for({&name, 1}, file.goals.size(), {}, file.pins)[0]));
  };
  for (auto& [name, text] : partitions_of(file.source.name, call.opts)) {
    // Some writers keep a partition's column in the files too.
    const std::string folded = case_folded(name);
    const auto& fields = file.profile.fields;
    if (std::any_of(fields.begin(), fields.end(),
                    [&](const field_profile& f) { return case_folded(f.own_name) == folded; }))
      continue;
    field_tally tally(goal_for(name));
    if (!tally.observe(text, cell_kind::bare, 0)) throw error(tally.goal->misfit(text, cell_kind::bare));
    if (tally.goal->rejects_null && tally.values == 0) throw error(null_refused(name));
    file.profile.fields.push_back(tally.profile(field_origin::partition));
    file.profile.fields.back().values *= file.profile.rows;
    file.partitions.push_back(std::move(text));
  }
  for (const auto& [name, what] : call.opts.include_metadata) {
    file.profile.fields.push_back(
        typed_field(goal_for(name), {.type = type_of_metadata(what)}, field_origin::metadata));
  }
}

}  // namespace firn::detail
