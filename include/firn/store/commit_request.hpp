#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/core/binary_io.hpp>
#include <firn/core/context.hpp>
#include <firn/core/options.hpp>
#include <firn/store/catalog.hpp>
#include <firn/store/pinned_table.hpp>
#include <firn/store/row_mask.hpp>
#include <firn/store/segment_view.hpp>

// What a transaction is asked to commit, and the checks that keep a wrong request out of the store.
namespace firn::detail {

/// Rows that a transaction has stored. They belong to no table until they are committed.
struct staged_segment {
  struct column_shape {
    firn::kind kind;  ///< Unknown if every row is NULL.
    std::uint8_t precision;
    std::uint8_t scale;
    bool has_nulls;
  };

  stored_rows data{};
  std::vector<column_shape> columns{};

  [[nodiscard]] std::size_t rows() const { return data.rows; }
};

inline constexpr std::uint32_t ignored_column = std::numeric_limits<std::uint32_t>::max();

struct added_rows {
  staged_segment segment{};
  /// For each staged column, its index in the commit's schema or `ignored_column`. Empty: the same index.
  std::vector<std::uint32_t> positions{};
  std::optional<std::size_t> load{};  ///< The index in `commit_request::loads` of the file that they came from.
};

/// Rows of one segment of the table as the transaction found it, numbered as `segment_view::read` gives them.
struct removed_rows {
  std::size_t segment = 0;
  std::vector<std::uint32_t> rows{};
};

/// For each segment of the table and of the new rows, those that give way to a later row.
struct displaced_rows {
  std::vector<row_mask> earlier{};
  std::vector<row_mask> added{};
};

struct commit_request {
  /// The whole new schema. Fields with id 0 are new. Nothing keeps the table's.
  std::optional<schema> columns{};
  std::optional<table_settings> settings{};
  std::vector<added_rows> rows{};        ///< In row order.
  std::vector<schema_change> changes{};  ///< The commit sets their time and new ids.
  std::vector<load_record> loads{};      ///< The commit sets their time and id.
  /// Identities of files whose earlier rows go.
  std::vector<std::string> replaced{};
  std::vector<removed_rows> removed{};  ///< At most one for a segment.
  /// Positions in the table's load history. Those records go, and so do their rows.
  std::vector<std::size_t> forgotten_loads{};
  /// For a load by key. It gets the table's rows, still with those of `replaced`, and the new ones, both in the new
  /// schema, and `loads`.
  std::function<displaced_rows(const pinned_table& earlier, const pinned_table& added, std::span<load_record>)>
      displace{};
  /// All earlier rows and load records go, and any schema may follow.
  bool overwrites = false;
  /// The stored numbers are known to fit the new schema, even where a column has fewer whole digits in it.
  bool numbers_checked = false;
  /// The table is dropped first, with its settings, properties and schema changes too.
  bool replaces = false;
  std::vector<property_edit> table_properties{};
  std::vector<property_edit> database_properties{};
  /// Those of the call, if it has any, for a store that converts the rows.
  const options* opts = nullptr;
  const context* ctx = nullptr;
};

[[noreturn]] inline void throw_bad_column(const field& f, std::string cause, std::string remedy = {}) {
  throw error({.fault = fault::usage, .cause = std::move(cause), .column = f.name, .remedy = std::move(remedy)});
}

inline std::uint32_t checked_undo_commits(std::uint64_t count) {
  if (count <= table_settings::max_undo_commits) return static_cast<std::uint32_t>(count);
  throw_usage("a table cannot keep that many commits for undo",
              fmt::format("give a whole number from 0 to {}", table_settings::max_undo_commits));
}

inline void require_well_formed(const std::vector<field>& fields, int depth = 0) {
  std::unordered_set<std::string_view> names;
  for (const field& f : fields) {
    if (!is_well_formed(f.type)) throw_bad_column(f, "there is no such type", "NUMBER(p,s) needs s <= p <= 38");
    if (!names.insert(f.name).second) throw_bad_column(f, "the name is already in use", "choose another");
    if (depth + 8 > max_binary_depth) throw_bad_column(f, "its type nests too deeply");
    if (!f.children.empty()) require_well_formed(f.children, depth + 1);
  }
}

/// Gives ids to the fields that `before` lacks, and returns the greatest id so far. If the table keeps rows, they must
/// still be readable under the new schema.
inline std::uint32_t settle_ids(schema& after, const table_state& before, bool keeps_rows,
                                bool numbers_checked = false) {
  // Most changes leave the first columns as they were, and those need no second check.
  const std::vector<field>& earlier = before.columns->fields;
  const auto [changed, old_changed] =
      std::mismatch(after.fields.begin(), after.fields.end(), earlier.begin(), earlier.end());
  if (after.fields.end() - changed == 1) {
    require_well_formed({*changed});
    const auto same_name = [name = std::string_view(changed->name)](const field& f) { return f.name == name; };
    if (std::any_of(after.fields.begin(), changed, same_name)) require_well_formed(after.fields);
  } else {
    require_well_formed(after.fields);
  }
  std::unordered_map<std::uint32_t, const field*> unclaimed;
  for (const field& f : std::span(old_changed, earlier.end())) unclaimed.emplace(f.id, &f);
  std::uint32_t last_id = before.last_column_id;
  for (field& f : std::span(changed, after.fields.end())) {
    const auto old = unclaimed.extract(f.id);
    if (old.empty()) f.id = ++last_id;
    if (!keeps_rows) continue;
    if (!f.nullable && (old.empty() || old.mapped()->nullable)) {
      throw_bad_column(f, "it cannot be NOT NULL, as the table already has rows", "make it nullable");
    }
    if (!old.empty() && !(numbers_checked ? checked_values_read_as : reads_as)(old.mapped()->type, f.type)) {
      throw_bad_column(f, fmt::format("{} does not widen to {}", old.mapped()->type, f.type), "retype it");
    }
  }
  return last_id;
}

/// Every way in has refused such rows before, so this is the caller's fault.
[[noreturn]] inline void refuse_null(const field& f) {
  diagnostic refusal = null_refused(f.name);
  refusal.fault = fault::usage;
  throw error(std::move(refusal));
}

inline column_layout layout_of(const added_rows& rows, const schema& columns, std::size_t not_null_columns) {
  const auto& shapes = rows.segment.columns;
  if (!rows.positions.empty() && rows.positions.size() != shapes.size()) throw_usage("give each column a position");
  column_layout layout;
  for (std::uint32_t i = 0; i < shapes.size(); ++i) {
    const std::uint32_t index = rows.positions.empty() ? i : rows.positions[i];
    if (index == ignored_column) continue;
    if (index >= columns.size()) throw_usage("the rows have a column that the table lacks");
    const field& f = columns[index];
    const type stored{shapes[i].kind, shapes[i].precision, shapes[i].scale};
    if (!reads_as(stored, f.type)) throw_bad_column(f, fmt::format("{} does not widen to {}", stored, f.type));
    const bool has_nulls = shapes[i].has_nulls || (stored == type::markers() && f.type.kind != kind::text);
    if (!f.nullable && has_nulls) refuse_null(f);
    if (!f.nullable) --not_null_columns;
    layout.push_back({f.id, i});
  }
  std::sort(layout.begin(), layout.end());
  const auto same_column = [](const column_slot& a, const column_slot& b) { return a.id == b.id; };
  if (std::adjacent_find(layout.begin(), layout.end(), same_column) != layout.end()) {
    throw_usage("the rows have two columns for one of the table's");
  }
  for (std::size_t i = 0; not_null_columns != 0 && i < columns.size(); ++i) {
    if (!columns[i].nullable && !position_of(layout, columns[i].id)) refuse_null(columns[i]);
  }
  return layout;
}

/// `earlier_loads` is the number of load records that the table keeps.
inline std::vector<segment_ptr> segments_of(const commit_request& request, const schema& columns,
                                            std::size_t earlier_loads) {
  if (request.rows.empty()) return {};
  const auto not_null = std::count_if(columns.begin(), columns.end(), [](const field& f) { return !f.nullable; });
  std::vector<segment_ptr> segments;
  std::shared_ptr<const column_layout> shared;
  for (const added_rows& rows : request.rows) {
    if (rows.segment.rows() == 0) continue;
    if (rows.load && *rows.load >= request.loads.size()) throw_usage("the rows name a load record that is not there");
    column_layout layout = layout_of(rows, columns, static_cast<std::size_t>(not_null));
    if (!shared || *shared != layout) shared = std::make_shared<const column_layout>(std::move(layout));
    const origin from{rows.load ? earlier_loads + *rows.load + 1 : 0, rows.segment.rows()};
    segments.push_back(std::make_shared<const segment>(segment{rows.segment.data, shared, {from}}));
  }
  return segments;
}

inline void stamp_changes(std::vector<schema_change>& changes, const schema& columns, timestamp now) {
  if (changes.empty()) return;
  std::unordered_map<std::string_view, std::uint32_t> ids;
  for (const field& f : columns) {
    if (changes.size() > 1 || f.name == changes.front().after.name) ids.emplace(f.name, f.id);
  }
  for (schema_change& change : changes) {
    change.time = now;
    const auto found = ids.find(change.after.name);
    if (change.kind == change_kind::drop_column || found == ids.end()) continue;
    change.after.id = found->second;
    if (change.kind != change_kind::add_column) change.before.id = found->second;
  }
}

}  // namespace firn::detail
