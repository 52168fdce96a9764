#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/io/partitions.hpp>
#include <firn/scan/field_tally.hpp>
#include <firn/scan/scanned_file.hpp>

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

/// The profile of a field whose format declares its type.
[[FIRN_SMALL]] inline field_profile typed_field(const column_goal& goal, const field& declared, field_origin origin) {
  field_profile result{.name = goal.name,
                       .key = goal.key,
                       .own_name = goal.own_name,
                       .origin = origin,
                       .declared = declared_type(goal),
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

/// For fields that have a type already, or one value for the whole file.
[[FIRN_SMALL]] inline void add_goals(const job& call, scanned_file& file, std::span<const std::string> names) {
  call.goals.make(
      names, file.goals.size(), {}, file.overrides, [](const std::string&) { return true; },
      [&](column_goal&& goal) { file.goals.push_back(std::move(goal)); });
}

/// What a partition's column reads, of the text in its folder's name.
inline std::string partition_text(const column_goal& goal, const std::string& text) {
  const type* const fixed = goal.wanted.fixed_type();
  return fixed != nullptr && takes_anything(*fixed) ? text : std::string(without_padding(goal.own_name, text));
}

/// Appends the added fields to a file's profile.
[[FIRN_SMALL]] inline void append_added_fields(const job& call, scanned_file& file) {
  const auto goal_for = [&](const std::string& name) -> const column_goal& {
    add_goals(call, file, {&name, 1});
    return file.goals.back();
  };
  for (auto& [name, text] : partitions_of(file.source.name, call.opts)) {
    // Some writers keep a partition's column in the files too.
    const std::string folded = case_folded(name);
    bool in_file = false;
    for (const field_profile& own : file.profile.fields) in_file = in_file || case_folded(own.own_name) == folded;
    if (in_file) continue;
    field_tally tally(goal_for(name));
    text = partition_text(*tally.goal, text);
    if (!tally.observe(text, cell_kind::bare, 0)) throw error(tally.goal->misfit(text, cell_kind::bare));
    const table_place& place = tally.goal->place;
    if (place.rejects_null && tally.values + (place.takes_markers ? tally.markers : 0) == 0)
      throw error(place.null_problem(name));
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
