#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <firn/store/table_state.hpp>

// The earlier versions that a table keeps for undo. They share their segments and records with it.
namespace firn::detail {

/// Call it before the commit changes the table, which is null if the commit makes it.
inline std::shared_ptr<const undo_step> step_back_to(const table_state* table, std::uint64_t commit, timestamp time,
                                                     const std::vector<property_edit>& edits) {
  undo_step step{commit, time};
  if (table == nullptr) return std::make_shared<const undo_step>(std::move(step));
  for (const property_edit& edit : edits) {
    const auto found = table->properties->find(edit.key);
    step.properties.push_back({edit.key});
    if (found != table->properties->end()) step.properties.back().value = found->second;
  }
  step.before = std::make_shared<const table_state>(table_state{.columns = table->columns,
                                                                .rows = table->rows,
                                                                .segments = table->segments,
                                                                .files = table->files,
                                                                .changes = table->changes,
                                                                .loads = table->loads,
                                                                .loads_by_identity = nullptr,
                                                                .properties = nullptr});
  return std::make_shared<const undo_step>(std::move(step));
}

/// Settings stay, as do the properties that later commits set, and no column id is given twice.
inline void undo_last_step(table_state& table) {
  const std::shared_ptr<const undo_step> step = table.undo_steps.back();
  table.undo_steps.pop_back();
  table.columns = step->before->columns;
  forget_segments(table);
  for (const segment_ptr& each : step->before->segments) add_segment(table, each);
  table.changes = step->before->changes;
  table.loads = step->before->loads;
  table.loads_by_identity = std::make_shared<load_index>();
  edit_properties(table, step->properties);
}

/// Lets go of the steps past the table's setting, and of the files that no version needs.
inline void release_unneeded(table_state& table) {
  auto& steps = table.undo_steps;
  const std::size_t kept = std::min<std::size_t>(steps.size(), table.settings.undo_commits);
  steps.erase(steps.begin(), steps.end() - static_cast<std::ptrdiff_t>(kept));
  std::erase_if(table.files, [&](const auto& file) {
    return file.second.live == 0 && std::none_of(steps.begin(), steps.end(), [&](const auto& step) {
             return step->before && step->before->files.contains(file.first) &&
                    step->before->files.at(file.first).live != 0;
           });
  });
}

/// Calls `use(segment)` for those of the table and of its earlier versions, and so for many of them more than once.
template <class Use>
void for_each_kept_segment(const table_state& table, const Use& use) {
  for (const segment_ptr& each : table.segments) use(*each);
  for (const auto& step : table.undo_steps) {
    if (step->before) for_each_kept_segment(*step->before, use);
  }
}

/// An undo step as a checkpoint holds it: by how its version differs from the next newer one.
struct stored_step {
  std::uint64_t commit = 0;
  timestamp time{};
  std::vector<property_edit> properties{};
  bool made_table = false;
  std::optional<schema> columns{};
  std::vector<splice> splices{};
  std::uint64_t shared_changes = 0;
  std::uint64_t shared_loads = 0;
  std::vector<load_record> other_loads{};
};

inline std::vector<splice> splices_between(const shared_list<segment_ptr>& from, const shared_list<segment_ptr>& to) {
  const auto [first, to_first] = std::mismatch(from.begin(), from.end(), to.begin(), to.end());
  const segment_ptr* end = from.end();
  const segment_ptr* to_end = to.end();
  for (; end != first && to_end != to_first && end[-1] == to_end[-1]; --end) --to_end;
  return {
      {static_cast<std::uint64_t>(first - from.begin()), static_cast<std::uint64_t>(end - first), {to_first, to_end}}};
}

/// Newest first.
inline std::vector<stored_step> stored_steps_of(const table_state& table) {
  std::vector<stored_step> all;
  const table_state* newer = &table;
  for (std::size_t i = table.undo_steps.size(); i-- > 0;) {
    const undo_step& step = *table.undo_steps[i];
    stored_step& stored = all.emplace_back(stored_step{step.commit, step.time, step.properties, !step.before});
    if (!step.before) break;
    const table_state& own = *step.before;
    if (*own.columns != *newer->columns) stored.columns = *own.columns;
    stored.splices = splices_between(newer->segments, own.segments);
    stored.shared_changes = own.changes.size();
    const load_record* other =
        own.loads.begin() == newer->loads.begin() && own.loads.size() <= newer->loads.size()
            ? own.loads.end()
            : std::mismatch(own.loads.begin(), own.loads.end(), newer->loads.begin(), newer->loads.end()).first;
    stored.shared_loads = static_cast<std::uint64_t>(other - own.loads.begin());
    stored.other_loads = {other, own.loads.end()};
    newer = &own;
  }
  return all;
}

inline void restore_steps(table_state& table, std::vector<stored_step> all) {
  table_state version{.columns = table.columns,
                      .rows = table.rows,
                      .segments = table.segments,
                      .files = table.files,
                      .changes = table.changes,
                      .loads = table.loads};
  table.undo_steps.clear();
  for (stored_step& stored : all) {
    if (stored.columns) version.columns = std::make_shared<const schema>(std::move(*stored.columns));
    splice_segments(version, stored.splices);
    list_writer::keep_first(version.changes, stored.shared_changes);
    list_writer::keep_first(version.loads, stored.shared_loads);
    for (load_record& load : stored.other_loads) list_writer::append(version.loads, std::move(load));
    table.undo_steps.push_back(std::make_shared<const undo_step>(
        undo_step{stored.commit, stored.time, std::move(stored.properties),
                  stored.made_table ? nullptr : std::make_shared<const table_state>(version)}));
  }
  std::reverse(table.undo_steps.begin(), table.undo_steps.end());
}

}  // namespace firn::detail
