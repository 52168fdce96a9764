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

#include <firn/core/binary_io.hpp>
#include <firn/core/change.hpp>
#include <firn/core/schema.hpp>
#include <firn/store/load_index.hpp>
#include <firn/store/records.hpp>
#include <firn/store/segment.hpp>
#include <firn/store/shared_list.hpp>

// What a table holds.
namespace firn::detail {

using property_map = std::map<std::string, std::string, std::less<>>;

struct property_edit {
  std::string key{};
  std::optional<std::string> value{};  ///< Nothing erases the key.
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

struct file_use {
  std::uint64_t size = 0;  ///< Up to the end of the last segment that was ever committed.
  std::uint64_t live = 0;  ///< The bytes of the segments that the table has now.
};

/// The changes that a table's format can make without writing its rows again.
struct format_limits {
  std::function<bool(const schema_change&)> allow{};   ///< Empty for all.
  std::function<std::string(const field&)> explain{};  ///< Why this column may refuse a value, or "".
  bool is_planned = false;  ///< Whether this is one share of a load, whose columns were planned from all its files.
};

struct table_state;

/// What it takes to undo one commit.
struct undo_step {
  std::uint64_t commit = 0;
  timestamp time{};
  std::vector<property_edit> properties{};  ///< The earlier values of those that the commit edited.
  /// The columns, rows, changes and loads that it found. Null if it made the table.
  std::shared_ptr<const table_state> before{};
};

/// One version of a table. It never changes once it is in a catalog.
struct table_state {
  std::string name{};
  std::shared_ptr<const schema> columns = std::make_shared<const schema>();
  std::uint32_t last_column_id = 0;
  table_settings settings{};
  std::uint64_t rows = 0;
  shared_list<segment_ptr> segments{};
  std::map<std::uint64_t, file_use> files{};  ///< With those that only undo needs.
  shared_list<schema_change> changes{};
  shared_list<load_record> loads{};
  std::shared_ptr<load_index> loads_by_identity = std::make_shared<load_index>();
  std::shared_ptr<const property_map> properties = std::make_shared<const property_map>();
  format_limits limits{};
  std::vector<std::shared_ptr<const undo_step>> undo_steps{};  ///< Oldest first.
};

inline void edit_properties(table_state& table, std::vector<property_edit> edits) {
  if (edits.empty()) return;
  property_map properties = *table.properties;
  edit_properties(properties, std::move(edits));
  table.properties = std::make_shared<const property_map>(std::move(properties));
}

inline constexpr std::string_view key_property = "key";

/// The columns by which loads replace rows. Empty if the table has none.
inline std::vector<std::string> key_of(const table_state& table) {
  const auto found = table.properties->find(key_property);
  if (found == table.properties->end()) return {};
  return binary_reader(found->second, "the table's key").read<std::vector<std::string>>();
}

inline void add_segment(table_state& table, const segment_ptr& added) {
  list_writer::append(table.segments, added);
  table.rows += added->rows();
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

/// Puts `change(segment, index)` in the place of each segment.
template <class Change>
void change_segments(table_state& table, const Change& change) {
  const shared_list<segment_ptr> before = table.segments;
  forget_segments(table);
  for (std::size_t i = 0; i < before.size(); ++i) add_segment(table, change(before[i], i));
}

/// Puts `added` in the place of `removed` segments from `first` on.
struct splice {
  std::uint64_t first = 0;
  std::uint64_t removed = 0;
  std::vector<segment_ptr> added{};
};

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

}  // namespace firn::detail
