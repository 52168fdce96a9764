#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/change.hpp>
#include <firn/core/schema.hpp>
#include <firn/store/records.hpp>
#include <firn/store/row_mask.hpp>
#include <firn/store/segment.hpp>
#include <firn/store/shared_list.hpp>
#include <firn/store/table_state.hpp>
#include <firn/store/undo_steps.hpp>

// What a database holds, and how one commit changes it.
namespace firn::detail {

struct file_size {
  std::uint64_t file = 0;
  std::uint64_t size = 0;
};

/// Rows that go from a segment that stays, numbered as they are stored.
struct segment_removal {
  std::uint64_t segment = 0;
  row_mask rows{};
};

/// A segment's bytes have been copied to another file.
struct segment_move {
  std::uint64_t from_file = 0;
  std::uint64_t from_offset = 0;
  std::uint64_t file = 0;
  std::uint64_t offset = 0;
};

/// Stored data holds these numbers.
enum class undo_action : std::uint8_t { none = 0, adds_step = 1, undoes = 2, forgets_steps = 3 };

/// One commit's change to one table, which it creates if need be.
struct table_edit {
  std::string name{};
  bool drops = false;
  bool clears = false;  ///< The rows and load records go first.
  std::optional<schema> columns{};
  std::uint64_t kept_columns = 0;  ///< The table's first columns that stay, and that `columns` follow.
  std::uint32_t last_column_id = 0;
  std::optional<table_settings> settings{};
  std::vector<splice> splices{};  ///< In order, by the positions before any of them.
  std::vector<schema_change> changes{};
  std::vector<load_record> loads{};
  std::vector<property_edit> properties{};
  std::vector<file_size> files{};           ///< Where a file is longer than its segments show.
  std::vector<segment_removal> removals{};  ///< In order, and applied before the splices.
  /// Positions in the load history, in order. Those records go last, and the others are numbered anew.
  std::vector<std::uint64_t> forgotten_loads{};
  std::vector<segment_move> moves{};
  undo_action undo = undo_action::none;  ///< An edit that undoes has nothing else.
  timestamp time{};                      ///< If it adds a step.
  std::vector<stored_step> steps{};      ///< In a checkpoint.
};

/// Whether it changes the rows, the schema or a history.
inline bool changes_content(const table_edit& e) {
  return e.clears || e.columns || !e.splices.empty() || !e.removals.empty() || !e.changes.empty() || !e.loads.empty() ||
         !e.forgotten_loads.empty();
}

struct table_rename {
  std::string from{};
  std::string to{};
};

struct commit_record {
  std::uint64_t id = 0;
  std::optional<table_edit> table{};
  std::vector<property_edit> properties{};
  /// Applied before `table`. Each only drops a table or edits its properties.
  std::vector<table_edit> others{};
  std::vector<table_rename> renames{};  ///< Applied after `others` and all at once, so that two tables can swap names.
};

inline void apply_removals(table_state& table, const std::vector<segment_removal>& removals) {
  if (removals.empty()) return;
  auto next = removals.begin();
  change_segments(table, [&](const segment_ptr& each, std::size_t index) {
    return next != removals.end() && next->segment == index ? without_stored_rows(*each, (next++)->rows) : each;
  });
}

inline void forget_loads(table_state& table, const std::vector<std::uint64_t>& positions) {
  if (positions.empty()) return;
  const shared_list<load_record> before = std::exchange(table.loads, {});
  table.loads_by_identity = std::make_shared<load_index>();
  std::vector<std::uint64_t> new_number(before.size() + 1);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (std::binary_search(positions.begin(), positions.end(), i)) continue;
    list_writer::append(table.loads, before[i]);
    new_number[i + 1] = table.loads.size();
  }
  change_segments(table, [&](const segment_ptr& each, std::size_t /*index*/) {
    const auto keeps_number = [&](const origin& from) { return from.load <= positions.front(); };
    if (std::all_of(each->origins.begin(), each->origins.end(), keeps_number)) return each;
    segment changed = *each;
    for (origin& from : changed.origins) from.load = from.load < new_number.size() ? new_number[from.load] : 0;
    return std::make_shared<const segment>(std::move(changed));
  });
}

/// In the earlier versions too, which go on sharing the segments that they shared.
inline void move_segments(table_state& table, const std::vector<segment_move>& moves) {
  if (moves.empty()) return;
  std::map<std::pair<std::uint64_t, std::uint64_t>, const segment_move*> by_place;
  for (const segment_move& move : moves) by_place[{move.from_file, move.from_offset}] = &move;
  std::map<segment_ptr, segment_ptr> done;
  const auto moved = [&](const segment_ptr& each, std::size_t /*index*/) {
    const auto found = by_place.find({each->data.place.file, each->data.place.offset});
    if (found == by_place.end()) return each;
    if (done.contains(each)) return done[each];
    segment copy = *each;
    segment_place& place = copy.data.place;
    place.file = found->second->file;
    place.offset = found->second->offset;
    table.files[place.file].size = std::max(table.files[place.file].size, place.offset + place.size);
    return done[each] = std::make_shared<const segment>(std::move(copy));
  };
  change_segments(table, moved);
  for (auto& step : table.undo_steps) {
    if (!step->before) continue;
    auto before = std::make_shared<table_state>(*step->before);
    change_segments(*before, moved);
    step = std::make_shared<const undo_step>(undo_step{step->commit, step->time, step->properties, std::move(before)});
  }
}

inline void edit_table(table_state& table, table_edit edit) {
  if (edit.undo == undo_action::undoes) undo_last_step(table);
  if (edit.undo == undo_action::forgets_steps) table.undo_steps.clear();
  if (edit.clears) {
    forget_segments(table);
    table.loads = {};
    table.loads_by_identity = std::make_shared<load_index>();
  }
  if (edit.columns) {
    std::vector<field>& fields = edit.columns->fields;
    fields.insert(fields.begin(), table.columns->begin(),
                  table.columns->begin() + static_cast<std::ptrdiff_t>(edit.kept_columns));
    table.columns = std::make_shared<const schema>(std::move(*edit.columns));
  }
  table.last_column_id = std::max(table.last_column_id, edit.last_column_id);
  if (edit.settings) table.settings = std::move(*edit.settings);
  apply_removals(table, edit.removals);
  splice_segments(table, edit.splices);
  move_segments(table, edit.moves);
  for (const auto [file, size] : edit.files) table.files[file].size = std::max(table.files[file].size, size);
  for (schema_change& change : edit.changes) list_writer::append(table.changes, std::move(change));
  for (load_record& load : edit.loads) list_writer::append(table.loads, std::move(load));
  forget_loads(table, edit.forgotten_loads);
  edit_properties(table, std::move(edit.properties));
  if (!edit.steps.empty()) restore_steps(table, std::move(edit.steps));
  release_unneeded(table);
}

/// The newest state of a database.
struct catalog {
  std::uint64_t last_commit = 0;
  std::map<std::string, std::shared_ptr<const table_state>, std::less<>> tables{};
  property_map properties{};

  [[nodiscard]] std::shared_ptr<const table_state> find(std::string_view name) const {
    const auto found = tables.find(name);
    return found == tables.end() ? nullptr : found->second;
  }

  void apply(table_edit edit, std::uint64_t commit) {
    if (edit.drops) {
      tables.erase(edit.name);
      return;
    }
    const auto before = find(edit.name);
    auto after = std::make_shared<table_state>(before ? *before : table_state{.name = edit.name});
    if (edit.undo == undo_action::adds_step) {
      after->undo_steps.push_back(step_back_to(before.get(), commit, edit.time, edit.properties));
    }
    edit_table(*after, std::move(edit));
    tables[after->name] = after;
  }

  void rename(const std::vector<table_rename>& renames) {
    std::vector<std::shared_ptr<table_state>> moved;
    for (const auto& [from, to] : renames) {
      moved.emplace_back(std::make_shared<table_state>(*tables.at(from)))->name = to;
      tables.erase(from);
    }
    for (const auto& table : moved) tables[table->name] = table;
  }

  void apply(commit_record record) {
    for (table_edit& other : record.others) apply(std::move(other), record.id);
    rename(record.renames);
    if (record.table) apply(std::move(*record.table), record.id);
    edit_properties(properties, std::move(record.properties));
    last_commit = record.id;
  }
};

}  // namespace firn::detail
