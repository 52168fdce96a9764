#pragma once

#include <string_view>

#include <firn/store/database.hpp>
#include <firn/store/store.hpp>

namespace firn::detail {

/// The database's properties whose keys begin with `prefix`.
inline property_map properties_of(const database& db, std::string_view prefix = {}) {
  property_map found;
  store_of(db)->inspect([&](const catalog& now) {
    auto next = now.properties.lower_bound(prefix);
    for (; next != now.properties.end() && next->first.starts_with(prefix); ++next) found.insert(*next);
  });
  return found;
}

}  // namespace firn::detail
