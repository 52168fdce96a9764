#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>

namespace firn::detail {

/// The letters to add, drop or replace to turn one name into the other, ignoring case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (to_lower(letter) == to_lower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// The name that was most likely meant, or "" if there are none. One that holds `wrong` whole comes first.
inline std::string_view nearest_name(std::string_view wrong, const std::vector<std::string_view>& names) {
  constexpr std::size_t longest_compared = 100;
  wrong = wrong.substr(0, longest_compared);
  std::string_view nearest;
  std::pair<bool, std::size_t> least{true, std::string_view::npos};
  for (const std::string_view name : names) {
    const std::size_t edits = edit_distance(wrong, name.substr(0, longest_compared));
    const bool close = edits <= 1 || upper_case(name).find(upper_case(wrong)) != std::string_view::npos;
    if (const std::pair distance{!close, edits}; distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

}  // namespace firn::detail
