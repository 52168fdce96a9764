#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/iceberg/shapes.hpp>
#include <firn/iceberg/version.hpp>
#include <firn/store/lookups.hpp>

namespace firn::detail::iceberg {

struct new_file {
  data_file file{};
  /// Loads count from 1, first those of the draft's base and then its own.
  std::vector<origin> origins{};
};

/// A change whose data files are written, and that one commit can publish.
struct draft {
  static constexpr std::string_view signature = "firn Iceberg plan or part\n";

  std::string location{};
  std::string uuid{};      ///< Of the table, if it exists.
  std::uint64_t base = 0;  ///< The version that it was planned on.
  stored_columns columns{};
  std::uint32_t last_column_id = 0;
  std::vector<schema_change> changes{};
  std::vector<load_record> loads{};
  std::vector<new_file> added{};

  // A saved draft has none of these.
  std::vector<std::string> removed{};
  std::optional<table_settings> settings{};
  std::vector<property_edit> properties{};
  std::vector<std::uint64_t> forgotten_loads{};  ///< Positions in the load history, in order.
  bool depends_on_rows = false;                  ///< As a load by key does, even if it replaces none.
  bool clears = false;                           ///< The load history goes.
  bool replaces = false;                         ///< So do the settings, the properties and the schema changes.

  [[nodiscard]] bool has_snapshot() const {
    return clears || !loads.empty() || !added.empty() || !removed.empty() || !forgotten_loads.empty();
  }
};

void transfer(auto& io, form_of<new_file> auto& f) { io(f.file, f.origins); }
void transfer(auto& io, form_of<draft> auto& d) {
  io(d.location, d.uuid, d.base, d.columns, d.last_column_id, d.changes, d.loads, d.added);
  for (const stored_column& column : d.columns) io.require(written_field(column).has_value(), "a type is not known");
}

/// Renumbers the loads after the first `from` as coming after the first `to`.
inline void move_origins(std::vector<origin>& origins, std::uint64_t from, std::uint64_t to) {
  for (origin& each : origins) {
    if (each.load > from) each.load = each.load - from + to;
  }
}

/// The record of a file that a commit after version `base` has loaded, or null.
inline const load_record* loaded_since(const version_ptr& table, std::uint64_t base, const load_record& file) {
  const load_record* found = file.identity.empty() ? nullptr : last_load(snapshot({table}), file.identity);
  return found != nullptr && found->commit > base ? found : nullptr;
}

/// Whether rows that were written under `before` are rows of `after`.
inline bool keeps_values(const stored_columns& before, const stored_columns& after) {
  const columns_by_id earlier(before);
  const columns_by_id later(after);
  const auto is_kept = [&](const stored_column& old) {
    const stored_column* now = later[old.shown.id];
    return is_unknown(old.shown.type) || (now != nullptr && reads_as(old.shown.type, now->shown.type));
  };
  const auto can_be_absent = [&](const stored_column& now) {
    return now.shown.nullable || earlier[now.shown.id] != nullptr;
  };
  return std::all_of(before.begin(), before.end(), is_kept) && std::all_of(after.begin(), after.end(), can_be_absent);
}

/// Whether a draft for `base` is also right after the commits that made `newest`, so that it needs no new plan.
inline bool follows(const draft& change, const table_version& base, const version_ptr& newest) {
  if (newest->number == base.number) return newest->uuid == base.uuid;
  const bool only_adds = change.has_snapshot() && !change.clears && change.removed.empty() &&
                         change.forgotten_loads.empty() && !change.depends_on_rows;
  const bool same_table = base.number == 0 || base.uuid == newest->uuid;
  const bool untouched = *newest->stored == *base.stored && newest->last_column_id == base.last_column_id;
  const bool fits = *newest->stored == change.columns || (untouched && keeps_values(*base.stored, change.columns));
  return only_adds && same_table && fits && newest->settings == base.settings &&
         *newest->properties == *base.properties &&
         std::none_of(change.loads.begin(), change.loads.end(),
                      [&](const load_record& file) { return loaded_since(newest, base.number, file) != nullptr; });
}

}  // namespace firn::detail::iceberg
