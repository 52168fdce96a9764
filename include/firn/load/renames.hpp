#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/nearest_name.hpp>
#include <firn/lattice/order.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/scan/scanned_file.hpp>
#include <firn/scan/target.hpp>
#include <firn/store/lookups.hpp>

// Fields that go to a column of another name: what a table remembers of them, and the hint that one may have come.
namespace firn::detail {

/// Followed by the field's name in folded case. The value is the column's name.
inline constexpr std::string_view rename_key_prefix = "rename/";

/// The name that a column has now, if it has been renamed.
inline std::string current_name(const snapshot& table, std::string name) {
  if (table.schema().find(name)) return name;
  for (const schema_change& change : table.changes()) {
    if (change.kind == change_kind::rename_column && case_folded(change.before.name) == case_folded(name))
      name = change.after.name;
  }
  return name;
}

inline void recall_renames(target& into, const snapshot& table) {
  const property_map& known = properties_of(table);
  for (auto at = known.lower_bound(rename_key_prefix); at != known.end() && at->first.starts_with(rename_key_prefix);
       ++at) {
    into.renames.emplace(at->first.substr(rename_key_prefix.size()), current_name(table, at->second));
  }
}

[[noreturn]] inline void refuse_rename(const column_options& own, const std::set<std::string_view>& fields) {
  refuse_option("RENAME", fmt::format("there is no field \"{}\" to rename to \"{}\"", own.name, own.rename_to),
                fmt::format("did you mean \"{}\"?", nearest_name(own.name, {fields.begin(), fields.end()})));
}

/// The edits that make a table remember a load's new renames. With `must_match`, one that no file has a field for
/// throws, unless a file failed, which may have been the one.
inline std::vector<property_edit> new_renames(const options& opts, const target& table,
                                              std::span<const scanned_file> files, bool must_match) {
  std::vector<property_edit> edits;
  for (const column_options& own : opts.columns) {
    if (own.rename_to.empty()) continue;
    const std::string folded = case_folded(own.name);
    const auto known = table.renames.find(folded);
    if (known != table.renames.end() && known->second == own.rename_to) continue;
    std::set<std::string_view> fields;
    for (const scanned_file& file : files) {
      must_match = must_match && !file.profile.failed;
      for (const field_profile& each : file.profile.fields) fields.insert(each.own_name);
    }
    if (std::any_of(fields.begin(), fields.end(), [&](std::string_view name) { return folds_to(name, folded); })) {
      edits.push_back({std::string(rename_key_prefix) + folded,
                       own.name == own.rename_to ? std::nullopt : std::optional(own.rename_to)});
    } else if (must_match && !fields.empty()) {
      refuse_rename(own, fields);
    }
  }
  return edits;
}

/// The table's one column of a like type that the load lacks, and in whose place the added column's first file has it.
inline std::optional<std::size_t> column_in_place_of(const joined_column& added, const table_plan& plan,
                                                     std::size_t old_width) {
  const member_field first = added.members.front();
  const std::vector<placed_field>& fields = plan.files[first.file].fields;
  std::size_t from = 0;
  std::size_t to = old_width;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t column = fields[i].column.value_or(old_width);
    if (column >= old_width) continue;
    if (i > first.field) {
      to = column;
      break;
    }
    from = column + 1;
  }
  std::optional<std::size_t> found;
  for (std::size_t i = from; i < to; ++i) {
    const joined_column& old = plan.columns[i];
    const bool is_alike = same_kind(old.field.type, added.field.type) ||
                          (is_numeric(old.field.type.kind) && is_numeric(added.field.type.kind));
    const bool has_vanished = old.members.empty() || old.members.back().file < first.file;
    if (!has_vanished || !is_alike || i == plan.rescued) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

/// `column` is the field, and `value` the column that it may stand for. The remedy is for `reload_advice` to give.
inline void add_rename_hints(const table_plan& plan, std::size_t old_width, std::span<const scanned_file> files,
                             std::vector<diagnostic>& notes) {
  constexpr std::size_t most_compared = 100;  // Where more columns come at once, names are data.
  if (old_width == 0 || plan.columns.size() - old_width > most_compared) return;
  std::set<std::size_t> taken;
  for (const joined_column& added : std::span(plan.columns).subspan(old_width)) {
    const auto old = added.members.empty() ? std::nullopt : column_in_place_of(added, plan, old_width);
    if (!old || !taken.insert(*old).second) continue;
    const file_profile& file = files[added.members.front().file].profile;
    const std::string& name = plan.columns[*old].field.name;
    notes.push_back({.cause = fmt::format("it is new, and stands where \"{}\" stood", shortened(name)),
                     .file = file.name,
                     .column = file.fields[added.members.front().field].own_name,
                     .value = name,
                     .option = "RENAME"});
  }
}

}  // namespace firn::detail
