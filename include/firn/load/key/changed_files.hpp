#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <firn/load/key/entries.hpp>
#include <firn/scan/target.hpp>
#include <firn/store/table_change.hpp>

namespace firn::detail {

/// `ON_CHANGED_FILE=replace` in a table with a key. Replaced rows are not kept, so the table cannot always become what
/// loading all files in their order would give. This refuses those cases.
class changed_files {
 public:
  /// The table must outlive it.
  changed_files(const table_state& table, const std::vector<std::string>& identities) : table_(&table) {
    for (const std::string& identity : identities) {
      const std::vector<std::uint64_t> positions = loads_of(table, {identity});
      if (positions.empty()) continue;
      first_load_[identity] = positions.front() + 1;
      const auto has_replaced = [&](std::uint64_t position) { return table.loads[position].rows_replaced != 0; };
      const bool any_has = std::any_of(positions.begin(), positions.end(), has_replaced);
      for (const std::uint64_t position : positions) going_[position + 1] = any_has;
    }
  }

  /// Takes a row of the table whose place a row of `file` takes. Returns whether it would have stayed otherwise.
  bool note_replaced(row_place row, const load_record& file) {
    if (going_.empty()) return true;
    const std::uint64_t load = load_of(row);
    if (going_.contains(load)) return going_[load] && table_->loads[load - 1].identity != file.identity;
    const auto own = first_load_.find(file.identity);
    if (own != first_load_.end() && load > own->second && load <= table_->loads.size()) {
      refuse(file, fmt::format("the file has changed, and its rows would replace newer ones from {}",
                               table_->loads[load - 1].file));
    }
    return true;
  }

  /// `replaced` has a mask for each of the table's segments.
  void require_no_loss(const std::vector<row_mask>& replaced) const {
    for (std::size_t i = 0; i < replaced.size() && !going_.empty(); ++i) {
      std::uint64_t row = 0;
      for (const origin& from : origins_of(*table_->segments[i])) {
        const std::uint64_t end = row + from.rows;
        const auto found = going_.find(from.load);
        for (; found != going_.end() && found->second && row < end; ++row) {
          if (replaced[i].has(row)) continue;
          refuse(table_->loads[from.load - 1],
                 "the file has changed and lost keys, and the older rows that it had replaced cannot be brought back");
        }
        row = end;
      }
    }
  }

 private:
  [[noreturn]] static void refuse(const load_record& file, std::string cause) {
    throw error({.cause = std::move(cause),
                 .file = file.file,
                 .option = "ON_CHANGED_FILE",
                 .remedy = std::string("set ON_CHANGED_FILE=append to load it as the newest").append(or_reload)});
  }

  std::uint64_t load_of(row_place row) {
    auto [found, is_new] = loads_by_end_.try_emplace(row.segment);
    if (is_new) {
      std::uint64_t end = 0;
      for (const origin& from : origins_of(*table_->segments[row.segment])) found->second[end += from.rows] = from.load;
    }
    return found->second.upper_bound(row.row)->second;
  }

  const table_state* table_;
  std::map<std::string, std::uint64_t> first_load_;  // Loads count from 1, as in `origin`.
  std::map<std::uint64_t, bool> going_;              // Whether the load's file has replaced rows.
  std::map<std::uint32_t, std::map<std::uint64_t, std::uint64_t>> loads_by_end_;  // For a segment.
};

}  // namespace firn::detail
