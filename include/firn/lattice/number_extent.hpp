#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include <firn/column/column.hpp>
#include <firn/text/format.hpp>
#include <firn/text/number.hpp>

namespace firn::detail {

/// What REAL would make of some exact numbers.
enum class as_real : std::uint8_t { exact, rounded, refused };

/// What the values of NUMBER or BIGINT columns take up, whatever their type allows.
struct number_extent {
  int whole_digits = 0;
  as_real in_real = as_real::exact;

  void add(const column& values) {
    int128 largest = 0;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (values.is_null(row)) continue;
      const decimal number =
          values.type().kind == kind::bigint ? decimal{values.get<std::int64_t>(row)} : values.get<decimal>(row);
      const int128 size = number.unscaled < 0 ? -number.unscaled : number.unscaled;
      largest = std::max(largest, size);
      if (size < power_of_ten(15) || in_real == as_real::refused) continue;
      const std::string text = to_string(number);
      const written_number written = split_number(text, '.').value_or(written_number{});
      if (significand_of(written).digits > 15) in_real = as_real::rounded;
      if (!real_holds(written)) in_real = as_real::refused;
    }
    const int scale = values.type().scale;
    while (whole_digits + scale < type::max_precision && largest >= power_of_ten(whole_digits + scale)) ++whole_digits;
  }
};

}  // namespace firn::detail
