#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <firn/expr/node.hpp>

namespace firn::detail {

template <class T>
value to_value(const T& item) {
  if constexpr (std::is_same_v<T, int128> || (std::is_integral_v<T> && !std::is_same_v<T, bool>)) {
    return decimal{item};
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<double>(item);
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return std::string(std::string_view(item));
  } else {
    return item;
  }
}

constexpr uint128 magnitude_of(int128 number) {
  return number < 0 ? -static_cast<uint128>(number) : static_cast<uint128>(number);
}

/// The narrowest type that holds the value.
inline type type_holding(const value& item) {
  constexpr std::array kinds{kind::unknown,      kind::boolean, kind::number, kind::bigint,
                             kind::real,         kind::date,    kind::time,   kind::timestamp_ntz,
                             kind::timestamp_tz, kind::text,    kind::binary, kind::variant};
  const auto* number = std::get_if<decimal>(&item);
  if (number == nullptr) return {kinds[item.index()]};
  for (int digits = std::max(number->scale, 1); number->scale >= 0 && digits <= type::max_precision; ++digits) {
    if (magnitude_of(number->unscaled) < magnitude_of(power_of_ten(digits))) return type::number(digits, number->scale);
  }
  throw_usage("a NUMBER has at most 38 digits, and a scale from 0 to 38");
}

inline term literal_term(value item) {
  const type of = type_holding(item);
  return make_term({.type = of, .constant = std::move(item)});
}

}  // namespace firn::detail
