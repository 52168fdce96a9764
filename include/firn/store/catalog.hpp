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
#include <firn/store/load_index.hpp>
#include <firn/store/records.hpp>
#include <firn/store/segment.hpp>
#include <firn/store/shared_list.hpp>

// What a database holds, and how one commit changes it.
namespace firn::detail {

using property_map = std::map<std::string, std::string, std::less<>>;

struct property_edit {
  std::string key{};
  std::optional<std::string> value{};  ///< Nothing erases the key.
};

struct file_use {
  std::uint64_t size = 0;  ///< Up to the end of the last segment that was ever committed.
  std::uint64_t live = 0;  ///< The bytes of the segments that the table has now.
};

/// The changes that a table's format can make without writing its rows again.
struct format_limits {
  std::function<bool(const schema_change&)> allow{};  ///< Empty for all.
  std::string_view explanation{};
};

/// One version of a table. It never changes once it is in a catalog.
struct table_state {
  std::string name{};
  std::shared_ptr<const schema> columns = std::make_shared<const schema>();
  std::uint32_t last_column_id = 0;
  table_settings settings{};
  std::uint64_t rows = 0;
  shared_list<segment_ptr> segments{};
  std::map<std::uint64_t, file_use> files{};
  shared_list<schema_change> changes{};
  shared_list<load_record> loads{};
  std::shared_ptr<load_index> loads_by_identity = std::make_shared<load_index>();
  std::shared_ptr<const property_map> properties = std::make_shared<const property_map>();
  format_limits limits{};
};

/// Puts `added` in the place of `removed` segments from `first` on.
struct splice {
  std::uint64_t first = 0;
  std::uint64_t removed = 0;
  std::vector<segment_ptr> added{};
};

struct file_size {
  std::uint64_t file = 0;
  std::uint64_t size = 0;
};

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
  std::vector<file_size> files{};  ///< Where a file is longer than its segments show.
};

struct commit_record {
  std::uint64_t id = 0;
  std::optional<table_edit> table{};
  std::vector<property_edit> properties{};
  /// Applied before `table`. Each only drops a table or edits its properties.
  std::vector<table_edit> others{};
};

inline void edit_properties(property_map& properties, std::vector<property_edit> edits) {
  for (property_edit& edit : edits) {
    if (edit.value) {
      properties.insert_or_assign(std::move(edit.key), std::move(*edit.value));
    } else {
      properties.erase(edit.key);
    }
  }
}

inline void add_segment(table_state& table, const segment_ptr& added) {
  list_writer::append(table.segments, added);
  table.rows += added->data.rows;
  if (const segment_place& place = added->data.place; place.file != 0) {
    file_use& use = table.files[place.file];
    use = {std::max(use.size, place.offset + place.size), use.live + place.size};
  }
}

inline void forget_segments(table_state& table) {
  table.segments = {};
  table.rows = 0;
  for (auto& [file, use] : table.files) use.live = 0;
}

inline void splice_segments(table_state& table, const std::vector<splice>& splices) {
  const shared_list<segment_ptr> before = table.segments;
  std::size_t next = before.size();
  if (!splices.empty() && splices.front().first < before.size()) {
    forget_segments(table);
    next = 0;
  }
  for (const splice& s : splices) {
    for (; next < s.first; ++next) add_segment(table, before[next]);
    for (const segment_ptr& added : s.added) add_segment(table, added);
    next += s.removed;
  }
  for (; next < before.size(); ++next) add_segment(table, before[next]);
}

inline void edit_table(table_state& table, table_edit edit) {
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
  splice_segments(table, edit.splices);
  for (const auto [file, size] : edit.files) table.files[file].size = std::max(table.files[file].size, size);
  std::erase_if(table.files, [](const auto& file) { return file.second.live == 0; });
  for (schema_change& change : edit.changes) list_writer::append(table.changes, std::move(change));
  for (load_record& load : edit.loads) list_writer::append(table.loads, std::move(load));
  if (edit.properties.empty()) return;
  property_map properties = *table.properties;
  edit_properties(properties, std::move(edit.properties));
  table.properties = std::make_shared<const property_map>(std::move(properties));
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

  void apply(table_edit edit) {
    if (edit.drops) {
      tables.erase(edit.name);
      return;
    }
    const auto before = find(edit.name);
    auto after = std::make_shared<table_state>(before ? *before : table_state{.name = edit.name});
    edit_table(*after, std::move(edit));
    tables[after->name] = after;
  }

  void apply(commit_record record) {
    for (table_edit& other : record.others) apply(std::move(other));
    if (record.table) apply(std::move(*record.table));
    edit_properties(properties, std::move(record.properties));
    last_commit = record.id;
  }
};

}  // namespace firn::detail
