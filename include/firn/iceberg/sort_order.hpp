#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <firn/iceberg/json.hpp>
#include <firn/iceberg/types.hpp>

namespace firn::detail::iceberg {

/// Java cannot open a table whose default sort order names a field id that its schema lacks. Such an order is followed
/// by one with the column's new id, or by one that ends before a column that is gone.
inline void carry_sort_order(const node& root, const stored_columns& before, const stored_columns& after,
                             json_object& next) {
  const std::int64_t current = root.number_or("default-sort-order-id", 0);
  if (current == 0) return;
  const columns_by_id earlier(before);
  const columns_by_id later(after);
  json_object order;
  order.json("fields", "[]");
  bool is_outdated = false;
  bool is_empty = true;
  for (const node& part : root.with_id("sort-orders", "order-id", current).list("fields")) {
    auto id = static_cast<std::uint32_t>(part["source-id"].natural(INT32_MAX));
    if (const stored_column* old = earlier[id]; old != nullptr && later[id] == nullptr) {
      is_outdated = true;
      const auto heir = std::find_if(after.begin(), after.end(),
                                     [&](const stored_column& each) { return each.shown.name == old->shown.name; });
      // Only this transform suits every type.
      if (heir == after.end() || part["transform"].text() != "identity") break;
      id = heir->shown.id;
    }
    order.append("fields", json_object(part).number("source-id", id));
    is_empty = false;
  }
  if (!is_outdated) return;
  std::int64_t last = 0;
  bool has_unsorted = false;
  for (const node& each : root.list("sort-orders")) {
    last = std::max(last, each["order-id"].number());
    has_unsorted = has_unsorted || each["order-id"].number() == 0;
  }
  const std::int64_t chosen = is_empty ? 0 : last + 1;  // 0 is kept for no order.
  if (!is_empty || !has_unsorted) next.append("sort-orders", order.number("order-id", chosen));
  next.number("default-sort-order-id", chosen);
}

}  // namespace firn::detail::iceberg
