#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <firn/column/column.hpp>

namespace firn {

/// The least and the greatest value. Both are NULL for nested values, and where there is nothing but NULLs and NaNs.
struct value_range {
  value min{};
  value max{};
};

namespace detail {

template <class T, class Held = T>
value_range range_as(const column& c) {
  std::optional<T> least;
  T greatest{};
  for (std::size_t row = 0; row < c.size(); ++row) {
    if (c.is_null(row)) continue;
    const T item = c.get<T>(row);
    if constexpr (std::is_same_v<T, double>) {
      if (__builtin_isnan(item)) continue;
    }
    greatest = least ? std::max(greatest, item) : item;
    least = least ? std::min(*least, item) : item;
  }
  if (!least) return {};
  if constexpr (std::is_same_v<T, Held>) {
    return {*least, greatest};
  } else {
    return {Held{std::string(*least)}, Held{std::string(greatest)}};
  }
}

}  // namespace detail

/// One pass over the column. Text compares byte by byte.
inline value_range range_of(const column& c) {
  switch (c.type().kind) {
    case kind::boolean: return detail::range_as<bool>(c);
    case kind::number: return detail::range_as<decimal>(c);
    case kind::bigint: return detail::range_as<std::int64_t>(c);
    case kind::real: return detail::range_as<double>(c);
    case kind::date: return detail::range_as<date>(c);
    case kind::time: return detail::range_as<time_of_day>(c);
    case kind::timestamp_ntz: return detail::range_as<timestamp>(c);
    case kind::timestamp_tz: return detail::range_as<zoned_timestamp>(c);
    case kind::text: return detail::range_as<std::string_view, std::string>(c);
    case kind::binary: return detail::range_as<std::string_view, binary>(c);
    default: return {};
  }
}

}  // namespace firn
