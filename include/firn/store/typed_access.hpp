#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <firn/column/column.hpp>
#include <firn/core/calendar.hpp>
#include <firn/core/error.hpp>
#include <firn/core/schema.hpp>

// Reading a column's values as a C++ type, where that changes none of them.
namespace firn::detail {

template <class T>
concept whole_number = (std::is_integral_v<T> && !std::is_same_v<T, bool>) || std::is_same_v<T, int128>;

template <class T>
struct without_optional {
  using type = T;
};
template <class T>
struct without_optional<std::optional<T>> {
  using type = T;
};

template <class T, class... Among>
inline constexpr bool is_one_of = (std::is_same_v<T, Among> || ...);

template <class T>
constexpr bool can_hold(const type& t) {
  static_assert(whole_number<T> || is_one_of<T, bool, decimal, double, date, time_of_day, timestamp, zoned_timestamp,
                                             std::string, binary, nested, value>,
                "firn: read a column as an integer, as firn::value, or as one of the types that firn::value holds");
  constexpr int exact_digits_of_double = 15;
  const bool whole = t.kind == kind::bigint || (t.kind == kind::number && t.scale == 0);
  if (std::is_same_v<T, value> || (whole_number<T> && whole)) return true;
  switch (t.kind) {
    case kind::unknown: return true;
    case kind::boolean: return std::is_same_v<T, bool>;
    case kind::number:
      return std::is_same_v<T, decimal> ||
             (std::is_same_v<T, double> && whole && t.precision <= exact_digits_of_double);
    case kind::bigint: return std::is_same_v<T, decimal>;
    case kind::real: return std::is_same_v<T, double>;
    case kind::date: return is_one_of<T, date, timestamp>;
    case kind::time: return std::is_same_v<T, time_of_day>;
    case kind::timestamp_ntz: return std::is_same_v<T, timestamp>;
    case kind::timestamp_tz: return std::is_same_v<T, zoned_timestamp>;
    case kind::text: return std::is_same_v<T, std::string>;
    case kind::binary: return std::is_same_v<T, binary>;
    default: return std::is_same_v<T, nested>;
  }
}

[[noreturn]] inline void throw_wrong_cpp_type(const field& f) {
  throw error({.fault = fault::usage,
               .cause = fmt::format("the C++ type cannot hold every {} unchanged", f.type),
               .column = f.name,
               .remedy = fmt::format("read it as {}", cpp_type_of(f.type.kind))});
}

/// `T` may be a `std::optional`.
template <class T>
void require_holds(const field& f) {
  if (!can_hold<typename without_optional<T>::type>(f.type)) throw_wrong_cpp_type(f);
}

/// A value of a batch, with its place for errors.
struct cell {
  const column& values;
  std::size_t row;
  const field& of;
  std::uint64_t table_row;  ///< From 0.

  [[noreturn]] void refuse(std::string cause, std::string remedy) const {
    throw error(
        {.cause = fmt::format("{} in row {}", cause, table_row + 1), .column = of.name, .remedy = std::move(remedy)});
  }

  [[nodiscard]] decimal number() const {
    return values.type().kind == kind::bigint ? decimal{values.get<std::int64_t>(row)} : values.get<decimal>(row);
  }

  /// For a `T` that passed `require_holds`.
  template <class T>
  [[nodiscard]] T as() const {
    using held = typename without_optional<T>::type;
    if constexpr (!std::is_same_v<T, held>) {
      return values.is_null(row) ? T() : T(as<held>());
    } else if constexpr (std::is_same_v<T, value>) {
      return values.at(row);
    } else {
      if (values.is_null(row)) refuse("there is a NULL", "read it as a std::optional");
      return present<T>();
    }
  }

  template <class T>
  [[nodiscard]] T present() const {
    if constexpr (whole_number<T>) {
      const int128 whole = number().unscaled;
      if (static_cast<T>(whole) != whole) refuse(fmt::format("{} is out of range", whole), "use a wider integer");
      return static_cast<T>(whole);
    } else if constexpr (std::is_same_v<T, decimal>) {
      return number();
    } else if constexpr (std::is_same_v<T, double>) {
      return values.type().kind == kind::real ? values.get<double>(row) : static_cast<double>(number().unscaled);
    } else if constexpr (std::is_same_v<T, timestamp>) {
      return values.type().kind == kind::date ? to_timestamp(values.get<date>(row)) : values.get<timestamp>(row);
    } else {
      return values.get<T>(row);
    }
  }
};

}  // namespace firn::detail
