#pragma once

#include <cstdint>
#include <optional>

namespace firn {

/// The rows that an aggregate over a window takes, counted from the current one: `{-2, 0}` is that row and the two
/// before it. An end that is `std::nullopt` is the partition's.
struct window_bounds {
  std::optional<std::int64_t> first{};
  std::optional<std::int64_t> last{};
  /// Whether rows with equal keys all count as the current one, as with SQL's RANGE. An end must then be 0, if it is
  /// set.
  bool with_ties = false;
};

}  // namespace firn
