#pragma once

#include <boost/hana/concept/struct.hpp>
#include <boost/version.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/core/one_of.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>

// The C++ types that values can be read as. Those of <chrono> are known by their members, as it is slow to compile.
namespace firn::detail {

template <class T>
struct without_optional {
  using type = T;
};
template <class T>
struct without_optional<std::optional<T>> {
  using type = T;
};

template <class T>
concept whole_number = (std::is_integral_v<T> && !std::is_same_v<T, bool>) || std::is_same_v<T, int128>;

template <class T>
concept chrono_duration = std::integral<typename T::rep> && requires(T span) {
  T::period::den;
  span.count();
};
template <class T>
concept chrono_sys_time = chrono_duration<typename T::duration> && requires { &T::clock::to_time_t; };
template <class T>
concept chrono_local_time =
    chrono_duration<typename T::duration> && requires { typename T::clock; } && !requires { T::clock::now(); };
template <class T>
concept chrono_date = requires(T day) { T(day.year(), day.month(), day.day()).ok(); };

template <class T>
concept std_vector = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
concept held_by_value =
    is_one_of<T, bool, decimal, double, date, time_of_day, timestamp, zoned_timestamp, std::string, binary, nested>;

/// An enum with a function `firn_texts` beside it, which gives the text of each enumerator.
template <class T>
concept named_enum = std::is_enum_v<T> && requires(T item) { firn_texts(item).size(); };

/// A user's type. `T::rule` reads its text, `stored()` gives what a column holds, and `T{stored}` makes it again.
template <class T>
concept type_with_rule = requires(const T& item) {
  { T::rule::type } -> std::convertible_to<type>;
  T{item.stored()};
};
template <type_with_rule T>
using stored_of = std::remove_cvref_t<decltype(std::declval<const T&>().stored())>;

template <class T>
concept hana_struct = boost::hana::Struct<T>::value;

/// Boost.PFR gives the names of its members.
template <class T>
concept plain_struct = BOOST_VERSION >= 108400 && std::is_class_v<T> && std::is_aggregate_v<T> && !held_by_value<T> &&
                       !type_with_rule<T> && !requires(T& items) { items.begin(); };

template <class T>
concept row_struct = std::is_class_v<T> && !type_with_rule<T> && (hana_struct<T> || plain_struct<T>);

template <class T>
concept readable = held_by_value<T> || is_one_of<T, value, float, std::string_view> || whole_number<T> ||
                   chrono_duration<T> || chrono_sys_time<T> || chrono_local_time<T> || chrono_date<T> ||
                   named_enum<T> || type_with_rule<T> || std_vector<T> || row_struct<T>;

/// Also looks into optionals and vectors. A struct's members are checked when they are visited.
template <class T>
constexpr bool is_readable() {
  using held = typename without_optional<T>::type;
  if constexpr (std_vector<held>) {
    return is_readable<typename held::value_type>();
  } else {
    return readable<held> && !std::is_const_v<T>;
  }
}

template <class T>
inline constexpr bool takes_null = !std::is_same_v<T, typename without_optional<T>::type> || std::is_same_v<T, value>;

/// Whether values of a kind can be a `T` at all. Range and digits are checked value by value.
template <class T>
constexpr bool can_hold(kind k) {
  if constexpr (type_with_rule<T>) return k == kind::text || can_hold<stored_of<T>>(k);
  if (std::is_same_v<T, value>) return true;
  switch (k) {
    case kind::unknown: return true;
    case kind::boolean: return std::is_same_v<T, bool>;
    case kind::number:
    case kind::bigint: return is_one_of<T, decimal, double, float> || whole_number<T>;
    case kind::real: return is_one_of<T, double, float>;
    case kind::date:
      return is_one_of<T, date, timestamp> || chrono_date<T> || chrono_sys_time<T> || chrono_local_time<T>;
    case kind::time: return std::is_same_v<T, time_of_day> || chrono_duration<T>;
    case kind::timestamp_ntz: return std::is_same_v<T, timestamp> || chrono_local_time<T>;
    case kind::timestamp_tz: return std::is_same_v<T, zoned_timestamp> || chrono_sys_time<T>;
    case kind::text: return is_one_of<T, std::string, std::string_view> || named_enum<T>;
    case kind::binary: return std::is_same_v<T, binary>;
    case kind::object: return std::is_same_v<T, nested> || row_struct<T>;
    case kind::array: return std::is_same_v<T, nested> || std_vector<T>;
    default: return std::is_same_v<T, nested> || row_struct<T> || std_vector<T>;
  }
}

/// The same for a column's type. `T` may be a `std::optional`.
template <class T>
constexpr bool suits(const type& of) {
  using held = typename without_optional<T>::type;
  if constexpr (type_with_rule<held>) {
    if (!of.extension().empty() && of.extension() != held::rule::type.extension()) return false;
  }
  return can_hold<held>(of.kind) && !(whole_number<held> && of.kind == kind::number && of.scale != 0);
}

/// Each `firn::decimal` has a scale of its own, so its column needs room on both sides of the point.
inline constexpr type any_decimal = type::number(type::max_precision, 18);

/// The type of a column that is made for a `T`.
template <class T>
constexpr type column_type_of() {
  if constexpr (type_with_rule<T>) {
    return T::rule::type;
  } else if constexpr (whole_number<T>) {
    if (sizeof(T) > 8) return type::number(type::max_precision);
    return sizeof(T) == 8 && std::is_unsigned_v<T> ? type::number(20) : type::bigint();
  } else if constexpr (chrono_sys_time<T> || chrono_local_time<T>) {
    if (T::period::num / T::period::den >= seconds_per_day) return type::date();
    return chrono_sys_time<T> ? type::timestamp_tz() : type::timestamp_ntz();
  } else {
    if (is_one_of<T, value, nested>) return type::variant();
    if (std::is_same_v<T, decimal>) return any_decimal;
    if (std::is_same_v<T, timestamp>) return type::timestamp_ntz();
    for (const kind k : {kind::boolean, kind::real, kind::date, kind::time, kind::timestamp_tz, kind::text,
                         kind::binary, kind::object}) {
      if (can_hold<T>(k)) return {k};
    }
    return type::array();
  }
}

/// Calls `visit(enumerator, text)` for each, until it returns true.
template <named_enum T, class Visit>
constexpr bool find_enumerator(const Visit& visit) {
  std::size_t index = 0;
  for (const auto& entry : firn_texts(T{})) {
    if constexpr (requires { entry.first; }) {
      if (visit(entry.first, std::string_view(entry.second))) return true;
    } else {
      if (visit(static_cast<T>(index++), std::string_view(entry))) return true;
    }
  }
  return false;
}

/// What else holds a kind, beside `cpp_type_of`.
constexpr std::string_view other_cpp_types(kind k) {
  switch (k) {
    case kind::number: return " or double";
    case kind::date: return " or std::chrono::sys_days";
    case kind::time: return " or a std::chrono::duration";
    case kind::timestamp_ntz: return " or a std::chrono::local_time";
    case kind::timestamp_tz: return " or a std::chrono::sys_time";
    case kind::object: return " or a struct";
    case kind::array: return " or a std::vector";
    default: return "";
  }
}

/// Nothing if it would be rounded or is out of range.
template <chrono_duration Duration>
constexpr std::optional<Duration> exact_duration(int128 nanos) {
  using rep = typename Duration::rep;
  const int128 tick = int128{Duration::period::num} * nanos_per_second;
  int128 scaled = 0;
  if (__builtin_mul_overflow(nanos, int128{Duration::period::den}, &scaled) || scaled % tick != 0) return std::nullopt;
  const int128 ticks = scaled / tick;
  if (static_cast<rep>(ticks) != ticks) return std::nullopt;
  return Duration(static_cast<rep>(ticks));
}

}  // namespace firn::detail
