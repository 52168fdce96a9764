#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store/catalog.hpp>
#include <firn/store/segment_view.hpp>
#include <firn/store/snapshot.hpp>

// What firn's own code asks of a snapshot, beyond its public members.
namespace firn::detail {

inline std::size_t segment_count(const snapshot& s) { return pinned(s).state->segments.size(); }
/// For pruning by statistics and for reading on threads.
inline segment_view open_segment(const snapshot& s, std::size_t index) { return {pinned(s), index}; }

inline const property_map& properties_of(const snapshot& s) { return *pinned(s).state->properties; }

inline bool has_properties_under(const snapshot& s, std::string_view prefix) {
  const auto first = properties_of(s).lower_bound(prefix);
  return first != properties_of(s).end() && first->first.starts_with(prefix);
}

/// The rows that the table has from no file, and then from each of its load records.
inline std::vector<std::uint64_t> rows_by_load(const snapshot& s) {
  const table_state& table = *pinned(s).state;
  std::vector<std::uint64_t> rows(table.loads.size() + 1);
  for (const segment_ptr& each : table.segments) {
    for (const origin& from : origins_of(*each)) rows[from.load < rows.size() ? from.load : 0] += from.rows;
  }
  return rows;
}

inline constexpr std::string_view edited_property = "edited";

/// Whether a statement has removed or changed rows, so that the table is no longer what its files give.
inline bool was_edited(const snapshot& s) { return properties_of(s).contains(edited_property); }

/// The newest record of a file whose rows were loaded, in whole or in part, or null. With `or_failed`, the newest of
/// any status. It lives as long as the snapshot.
inline const load_record* last_load(const snapshot& s, const std::string& identity, bool or_failed = false) {
  const table_state& table = *pinned(s).state;
  return table.loads_by_identity->with_positions(table.loads, identity,
                                                 [&](std::span<const std::size_t> positions) -> const load_record* {
                                                   for (std::size_t i = positions.size(); i-- > 0;) {
                                                     const load_record& load = table.loads[positions[i]];
                                                     if (or_failed || load.status <= load_status::partially_loaded)
                                                       return &load;
                                                   }
                                                   return nullptr;
                                                 });
}

}  // namespace firn::detail
