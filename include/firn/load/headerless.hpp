#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include <firn/scan/file_profile.hpp>

namespace firn::detail {

/// Among the files that make a new table, those with no header that match no column of those that have one. They are
/// refused, as they would be in a later load.
inline std::vector<std::size_t> headerless_strays(std::span<const file_profile* const> files) {
  std::vector<std::size_t> strays;
  for (std::size_t f = 0; f < files.size(); ++f) {
    if (!files[f]->failed && !files[f]->named_fields && !files[f]->fields.empty()) strays.push_back(f);
  }
  if (strays.empty()) return strays;
  std::set<std::string_view> keys;
  for (const file_profile* file : files) {
    if (file->failed || !file->named_fields) continue;
    for (const field_profile& own : file->fields) {
      if (own.origin == field_origin::text || own.origin == field_origin::typed) keys.insert(own.key);
    }
  }
  std::erase_if(strays, [&](std::size_t f) {
    const auto matches = [&](const field_profile& own) { return keys.contains(own.key); };
    return keys.empty() || std::any_of(files[f]->fields.begin(), files[f]->fields.end(), matches);
  });
  return strays;
}

inline diagnostic headerless_refusal() {
  return {.cause = "the file has no header, so its fields match no column of the other files",
          .option = "MATCHING",
          .remedy = "set MATCHING=by_position, or REQUIRE_MATCHING_COLUMN=false to give it columns of its own"};
}

}  // namespace firn::detail
