#pragma once

#include <cstdint>

#include <firn/core/schema.hpp>
#include <firn/text/moment.hpp>

namespace firn::detail {

/// The dates and times that would leave a column's state as it is.
struct moment_forms {
  bool dates = false;
  bool local_times = false;
  bool zoned_times = false;
  bool times_of_day = false;  ///< In place of all the others.
  std::uint16_t layouts = 0;  ///< A `bit_of` each.
  /// How `01/02/2024` is read, or `none` if such layouts are not among them.
  spelling order = spelling::none;
  bool either_order = false;  ///< Whether such a value must read the other way too.
  bool doubtful_century = false;
  bool comma_fractions = true;  ///< Whether `05:06:07,123` is among them.

  static constexpr std::uint16_t bit_of(date_layout layout) {
    return static_cast<std::uint16_t>(1U << static_cast<unsigned>(layout));
  }
  [[nodiscard]] constexpr bool has(date_layout layout) const { return (layouts & bit_of(layout)) != 0; }
};

}  // namespace firn::detail
