#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/store/catalog.hpp>
#include <firn/store/disk/segment_format.hpp>

// The bytes of the commit log. docs/storage.md has the layout.
namespace firn::detail {

inline constexpr std::uint64_t store_format_version = 2;

struct log_header {
  static constexpr std::string_view magic = "firn log";
  static constexpr std::size_t size = 40;

  std::uint64_t checkpoint_end = size;
  /// All before this offset is durable, so a fault there is damage. After it, a fault is a write that was cut off.
  /// 0 until the log's name is durable too.
  std::uint64_t sealed = 0;

  [[nodiscard]] std::uint64_t trusted_end() const { return std::max(checkpoint_end, sealed); }

  [[nodiscard]] std::string encoded() const {
    binary_writer out;
    out.raw(magic);
    for (const std::uint64_t word : {store_format_version, checkpoint_end, sealed}) out.fixed(word);
    out.fixed(checksum_of(out.bytes()));
    return std::move(out.bytes());
  }

  /// Nothing if the checksum is wrong.
  static std::optional<log_header> decode(std::string_view bytes, const std::string& path) {
    binary_reader in(bytes, path);
    in.require(in.raw(magic.size()) == magic, "it does not begin as a firn log does");
    std::uint64_t version = 0;
    in.fixed(version);
    if (version > store_format_version) {
      throw error({.cause = fmt::format("the store has format version {}, and this firn reads up to version {}",
                                        version, store_format_version),
                   .file = path,
                   .remedy = "use a newer firn"});
    }
    log_header header;
    std::uint64_t checksum = 0;
    for (std::uint64_t* word : {&header.checkpoint_end, &header.sealed, &checksum}) in.fixed(*word);
    return checksum == checksum_of(bytes.substr(0, size - 8)) ? std::optional(header) : std::nullopt;
  }
};

/// A flag of version 1 that also tells, by having 2 added, whether the record goes on with what version 2 adds.
bool transfer_flag(auto& io, auto& flag, bool goes_on) {
  unsigned both = (flag ? 1U : 0U) | (goes_on ? 2U : 0U);
  io(both);
  io.require(both < 4, "a number is out of range");
  if constexpr (requires { flag = true; }) flag = (both & 1U) != 0;
  return both >= 2;
}

void transfer(auto& io, form_of<table_settings> auto& s) {
  const bool goes_on = transfer_flag(io, s.evolves, s.undo_commits != table_settings{}.undo_commits);
  io(s.max_new_columns, s.evolution);
  if (goes_on) io(s.undo_commits);
}

void transfer(auto& io, form_of<property_edit> auto& e) { io(e.key, e.value); }
void transfer(auto& io, form_of<column_slot> auto& s) { io(s.id, s.position); }
void transfer(auto& io, form_of<origin> auto& o) { io(o.load, o.rows); }
void transfer(auto& io, form_of<table_rename> auto& r) { io(r.from, r.to); }
void transfer(auto& io, form_of<file_size> auto& f) { io(f.file, f.size); }

void transfer(auto& io, form_of<load_record> auto& r) {
  io(r.file, r.identity);
  io.fixed(r.hash);
  io(r.size);
  // Version 1 ends after the commit. A later record tells by its status that it goes on, so a log may hold both.
  constexpr unsigned goes_on = 4;
  constexpr unsigned has_replaced = 8;
  constexpr unsigned has_reading = 16;
  unsigned status = static_cast<unsigned>(r.status) | goes_on | (r.rows_replaced != 0 ? has_replaced : 0) |
                    (r.rows_before != 0 || !r.read_with.empty() ? has_reading : 0);
  io(status);
  io.require(status < 2 * has_reading, "a number is out of range");
  if constexpr (requires { r.status = load_status{}; }) r.status = static_cast<load_status>(status % goes_on);
  io(r.rows_parsed, r.rows_loaded, r.errors_seen, r.errors, r.time, r.commit);
  if ((status & goes_on) != 0) io(r.modified, r.purged, r.moved_from);
  if ((status & has_replaced) != 0) io(r.rows_replaced);
  if ((status & has_reading) != 0) io(r.rows_before, r.read_with);
}

/// A mask is stored as the gaps between its rows, or where they are many as a bitmap, which is quicker to read.
constexpr bool is_stored_as_bitmap(std::size_t count, std::size_t size) { return count > (bitmap_size(size) / 4) + 1; }

inline void transfer(binary_writer& out, const row_mask& rows) {
  out(rows.size(), rows.count());
  if (is_stored_as_bitmap(rows.count(), rows.size())) return out.raw(rows.bitmap());
  std::size_t next = 0;
  rows.for_each([&](std::size_t row) { out(row - std::exchange(next, row + 1)); });
}

inline void transfer(binary_reader& in, row_mask& rows) {
  rows = row_mask(in.at_most(max_segment_rows));
  const std::size_t count = in.at_most(rows.size());
  if (is_stored_as_bitmap(count, rows.size())) {
    rows = row_mask::of_bitmap(rows.size(), in.raw(bitmap_size(rows.size())));
    return;
  }
  for (std::size_t next = 0; rows.count() < count; ++next) {
    next += in.at_most(rows.size());
    in.require(next < rows.size(), "a removed row is not there");
    rows.add(next);
  }
}

void transfer(auto& io, form_of<segment_removal> auto& r) { io(r.segment, r.rows); }

void transfer(auto& io, form_of<segment_move> auto& m) {
  io(m.from_file, m.from_offset, m.file, m.offset);
  io.require(m.file != 0 && m.offset < std::uint64_t{1} << 56U, "a segment's place is out of range");
}

void transfer(auto& io, form_of<stored_rows> auto& s) {
  auto& place = s.place;
  io(s.rows, s.weight, place.file, place.offset, place.size, place.directory_size);
  io.fixed(place.directory_checksum);
  io.require(s.rows != 0 && s.rows <= max_segment_rows && place.file != 0 && place.directory_size <= place.size &&
                 std::max({s.weight, place.offset, place.size}) < std::uint64_t{1} << 56U,
             "a segment's size is out of range");
}

inline void transfer(binary_writer& out, const splice& s) {
  out(s.first, s.removed, s.added.size());
  const column_layout* last = nullptr;
  for (const segment_ptr& added : s.added) {
    const bool differs = last == nullptr || (last != added->layout.get() && *last != *added->layout);
    out(added->data, added->origins);
    transfer_flag(out, differs, added->removed != nullptr);
    if (differs) out(*(last = added->layout.get()));
    if (added->removed) out(*added->removed);
  }
}

inline void transfer(binary_reader& in, splice& s) {
  in(s.first, s.removed);
  std::shared_ptr<const column_layout> layout;
  for (std::size_t left = in.count(); left > 0; --left) {
    segment added;
    in(added.data, added.origins);
    bool differs = false;
    const bool has_removed = transfer_flag(in, differs, false);
    if (differs) {
      layout = std::make_shared<const column_layout>(in.read<column_layout>());
      in.require(std::is_sorted(layout->begin(), layout->end()), "a segment's columns are out of order");
    }
    added.layout = layout;
    if (has_removed) {
      added.removed = std::make_shared<const row_mask>(in.read<row_mask>());
      in.require(added.removed->size() == added.data.rows && added.rows() != 0, "a removed row is not there");
    }
    uint128 rows = 0;
    for (const origin& o : added.origins) rows += o.rows;
    in.require(layout && rows == added.data.rows, "a segment's rows do not add up");
    s.added.push_back(std::make_shared<const segment>(std::move(added)));
  }
}

void transfer(auto& io, form_of<stored_step> auto& s) {
  io(s.commit, s.time, s.properties, s.made_table, s.columns, s.splices);
  io(s.shared_changes, s.shared_loads, s.other_loads);
}

void transfer(auto& io, form_of<table_edit> auto& e) {
  io(e.name, e.drops);
  const bool goes_on = transfer_flag(io, e.clears, true);
  // 0 for no schema, or else one more than the columns that stay. Version 1 has only 0 and 1.
  std::uint64_t mark = e.columns ? e.kept_columns + 1 : 0;
  io(mark);
  if constexpr (requires { e.kept_columns = 0; }) {
    if (mark != 0) {
      e.columns.emplace();
      e.kept_columns = mark - 1;
    }
  }
  if (e.columns) io(*e.columns);
  io(e.last_column_id, e.settings, e.splices, e.changes, e.loads, e.properties, e.files);
  if (!goes_on) return;
  io(e.removals, e.forgotten_loads, e.moves, e.steps);
  io.choice(e.undo, undo_action::forgets_steps);
  if (e.undo == undo_action::adds_step) io(e.time);
}

/// Takes out of a record the first columns that its table has already, so that the log grows by the change alone.
inline void leave_out_kept_columns(commit_record& record, const catalog& before) {
  if (!record.table || !record.table->columns || !record.others.empty()) return;
  const auto table = before.find(record.table->name);
  if (!table) return;
  std::vector<field>& fields = record.table->columns->fields;
  const auto changed =
      std::mismatch(fields.begin(), fields.end(), table->columns->begin(), table->columns->end()).first;
  record.table->kept_columns = static_cast<std::uint64_t>(changed - fields.begin());
  fields.erase(fields.begin(), changed);
}

inline void transfer(binary_writer& out, const commit_record& r) {
  out(r.id, r.table, r.properties);
  if (!r.others.empty() || !r.renames.empty()) out(r.others);
  if (!r.renames.empty()) out(r.renames);
}

inline void transfer(binary_reader& in, commit_record& r) {
  in(r.id, r.table, r.properties);
  if (!in.rest().empty()) in(r.others);
  if (!in.rest().empty()) in(r.renames);
}

/// Returns the number of segments after the splices.
inline std::uint64_t check_splices(const binary_reader& in, const std::vector<splice>& splices, std::uint64_t segments,
                                   std::uint64_t commit) {
  std::uint64_t next = 0;
  std::uint64_t after = segments;
  for (const splice& s : splices) {
    in.require(s.first >= next && s.first <= segments && s.removed <= segments - s.first, "a segment is not there");
    next = s.first + s.removed;
    after = after - s.removed + s.added.size();
    for (const segment_ptr& added : s.added) in.require(added->data.place.file <= commit, "a file is too new");
  }
  return after;
}

/// `kept` is what the edit finds of the table.
inline void check_rows(const binary_reader& in, const table_edit& edit, const table_state& kept, std::uint64_t commit) {
  std::uint64_t next = 0;
  for (const segment_removal& part : edit.removals) {
    in.require(part.segment >= next && part.segment < kept.segments.size(), "a segment is not there");
    const segment& from = *kept.segments[part.segment];
    in.require(part.rows.size() == from.data.rows && part.rows.count() < from.rows(), "a removed row is not there");
    next = part.segment + 1;
  }
  std::uint64_t segments = check_splices(in, edit.splices, kept.segments.size(), commit);
  for (const stored_step& step : edit.steps) segments = check_splices(in, step.splices, segments, commit);
  for (const segment_move& move : edit.moves) in.require(move.file <= commit, "a file is too new");
  in.require(std::is_sorted(edit.forgotten_loads.begin(), edit.forgotten_loads.end()), "loads are out of order");
  const bool has_step = !kept.undo_steps.empty() && kept.undo_steps.back()->before;
  in.require(edit.undo != undo_action::undoes || (has_step && !changes_content(edit) && edit.steps.empty()),
             "there is nothing to undo");
}

/// Reads a record, and checks that `catalog::apply` can take it.
inline commit_record decode_record(std::string_view bytes, const std::string& path, const catalog& before) {
  binary_reader in(bytes, path);
  auto record = in.read<commit_record>();
  in.require_end();
  bool starts_empty = record.table && record.table->clears;
  for (const table_edit& other : record.others) {
    in.require(before.find(other.name) && !changes_content(other) && other.moves.empty() && other.steps.empty() &&
                   other.undo == undo_action::none,
               "a table is not there");
    starts_empty = starts_empty || (record.table && record.table->name == other.name);
  }
  for (const table_rename& each : record.renames) {
    const auto is_dropped = [&](const table_edit& other) { return other.drops && other.name == each.from; };
    in.require(before.find(each.from) && !record.table && std::ranges::none_of(record.others, is_dropped) &&
                   std::ranges::count(record.renames, each.from, &table_rename::from) == 1,
               "a table is not there");
  }
  if (!record.table) return record;
  const auto table = before.find(record.table->name);
  in.require(record.table->kept_columns <= (table && record.others.empty() ? table->columns->size() : 0),
             "a column is not there");
  check_rows(in, *record.table, *(table && !starts_empty ? table : std::make_shared<const table_state>()), record.id);
  return record;
}

inline constexpr std::size_t frame_head_size = 16;

/// Appends a record with its size and checksum. The checksum ties it to its place in the log.
inline void append_frame(std::string& log, std::uint64_t offset, std::string_view record) {
  binary_writer head;
  head.fixed(std::uint64_t{record.size()});
  head.fixed(checksum_of(record, offset));
  log.append(head.bytes()).append(record);
}

/// The record that `bytes` begin with, if it is whole.
inline std::optional<std::string_view> first_frame(std::string_view bytes, std::uint64_t offset) {
  if (bytes.size() < frame_head_size) return std::nullopt;
  const auto size = load<std::uint64_t>(bytes.data());
  const std::string_view record = bytes.substr(frame_head_size, size);
  const bool whole = record.size() == size && checksum_of(record, offset) == load<std::uint64_t>(bytes.data() + 8);
  return whole ? std::optional(record) : std::nullopt;
}

inline std::string encode_record(const commit_record& record) {
  binary_writer out;
  out(record);
  return std::move(out.bytes());
}

inline std::vector<property_edit> edits_for(const property_map& properties) {
  std::vector<property_edit> edits;
  for (const auto& [key, text] : properties) edits.push_back({key, text});
  return edits;
}

/// A whole log that gives this catalog: one record for the database, and one for each table.
inline std::string encode_checkpoint(const catalog& state) {
  std::string log(log_header::size, '\0');
  append_frame(log, log.size(), encode_record({state.last_commit, {}, edits_for(state.properties)}));
  for (const auto& [name, table] : state.tables) {
    table_edit edit{.name = name,
                    .columns = *table->columns,
                    .last_column_id = table->last_column_id,
                    .settings = table->settings,
                    .splices = {{0, 0, {table->segments.begin(), table->segments.end()}}},
                    .changes = {table->changes.begin(), table->changes.end()},
                    .loads = {table->loads.begin(), table->loads.end()},
                    .properties = edits_for(*table->properties),
                    .steps = stored_steps_of(*table)};
    for (const auto& [number, use] : table->files) edit.files.push_back({number, use.size});
    append_frame(log, log.size(), encode_record({state.last_commit, std::move(edit)}));
  }
  return log.replace(0, log_header::size, log_header{.checkpoint_end = log.size()}.encoded());
}

}  // namespace firn::detail
