#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/store/table.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/core/options.hpp>
#include <firn/load/key/merge.hpp>
#include <firn/store/table_key.hpp>
#include <firn/store/transaction.hpp>
#endif

namespace firn {

/// Gives a table another key for its loads, or with no columns none. Throws if its rows repeat the key or lack it.
FIRN_ENTRY_POINT void set_key(const table& target, const std::vector<std::string>& columns);

#ifdef FIRN_DEFINES_ENGINE

void set_key(const table& target, const std::vector<std::string>& columns) {
  detail::transaction change(target);
  const schema& all = change.base()->schema();
  std::vector<std::string> key;
  for (const std::size_t index : detail::key_columns(all, columns)) key.push_back(all[index].name);
  if (key == change.base()->key()) return;
  detail::commit_request request{.table_properties = {detail::key_edit(key)}};
  if (!key.empty()) {
    request.displace = [&](const detail::pinned_table& rows, const detail::pinned_table&, std::span<load_record>) {
      return detail::key_merge(rows, {.key = key, .checks_table = true, .memory = options{}.memory_limit}).finish();
    };
  }
  change.commit(std::move(request));
}

#endif

}  // namespace firn
