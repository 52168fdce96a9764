#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <firn/core/calendar.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/structs/members.hpp>
#include <firn/structs/value_steps.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/column/variant/builder.hpp>
#include <firn/core/unicode.hpp>
#endif

// From a C++ value to the `firn::value` of its column.
namespace firn::detail {

/// An OBJECT, with a name for each part, or an ARRAY.
FIRN_ENTRY_POINT nested nested_of(kind container, std::span<const value> parts,
                                  std::span<const std::string_view> names);
/// A DATE, TIME or TIMESTAMP of `ticks` times `numerator / denominator` seconds, since 1970 or since midnight.
FIRN_ENTRY_POINT value moment_of(kind as, int128 ticks, std::int64_t numerator, std::int64_t denominator);
/// Throws at what a C++ type can hold and a column cannot.
FIRN_ENTRY_POINT void require_valid(const value& item);

template <class T>
value member_value(const T& item) {
  if constexpr (!std::is_same_v<T, typename without_optional<T>::type>) {
    return item ? member_value(*item) : value();
  } else if constexpr (held_by_value<T> || std::is_same_v<T, value>) {
    return item;
  } else if constexpr (type_with_rule<T>) {
    return member_value(item.stored());
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return std::string(item);
  } else if constexpr (std::is_same_v<T, float>) {
    return static_cast<double>(item);
  } else if constexpr (whole_number<T>) {
    return column_type_of<T>() == type::bigint() ? value(static_cast<std::int64_t>(item)) : value(decimal{item});
  } else if constexpr (named_enum<T>) {
    std::string_view text;
    const auto is_it = [&](T each, std::string_view own) {
      text = own;
      return each == item;
    };
    if (find_enumerator<T>(is_it)) return std::string(text);
    throw error({.cause = "the enumerator " + std::to_string(static_cast<std::int64_t>(item)) + " has no text",
                 .remedy = "add it to firn_texts"});
  } else if constexpr (chrono_date<T>) {
    if (!item.ok()) throw error({.cause = "the calendar has no such day"});
    return to_date({static_cast<int>(item.year()), static_cast<int>(static_cast<unsigned>(item.month())),
                    static_cast<int>(static_cast<unsigned>(item.day()))});
  } else if constexpr (chrono_duration<T>) {
    return moment_of(kind::time, item.count(), T::period::num, T::period::den);
  } else if constexpr (chrono_sys_time<T> || chrono_local_time<T>) {
    return moment_of(column_type_of<T>().kind, item.time_since_epoch().count(), T::period::num, T::period::den);
  } else {
    std::vector<value> parts;
    std::vector<std::string_view> names;
    if constexpr (std_vector<T>) {
      for (const typename T::value_type& element : item) parts.push_back(member_value(element));
    } else {
      for_each_member<T>([&]<class Member>(Member /*tag*/) {
        parts.push_back(member_value(Member::of(item)));
        names.push_back(Member::name);
      });
    }
    return nested_of(column_type_of<T>().kind, parts, names);
  }
}

#ifdef FIRN_DEFINES_ENGINE

void require_valid(const value& item) {
  const auto* text = std::get_if<std::string>(&item);
  if (text != nullptr && !is_utf8(*text)) {
    throw error({.cause = "the text is not valid UTF-8", .value = *text, .remedy = "make the member a firn::binary"});
  }
  const auto* time = std::get_if<time_of_day>(&item);
  if (time != nullptr && (time->nanos < 0 || time->nanos >= seconds_per_day * nanos_per_second)) {
    throw error({.cause = "the time is not within a day", .remedy = "store a span of time as a number"});
  }
  const auto* number = std::get_if<decimal>(&item);
  const int128 limit = power_of_ten(type::max_precision);
  if (number != nullptr && (number->scale < 0 || number->scale > type::max_precision || number->unscaled >= limit ||
                            number->unscaled <= -limit)) {
    throw error({.cause = "a NUMBER has at most 38 digits, and a scale from 0 to 38"});
  }
}

nested nested_of(kind container, std::span<const value> parts, std::span<const std::string_view> names) {
  variant_builder builder;
  container == kind::object ? builder.begin_object() : builder.begin_array();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    require_valid(parts[i]);
    if (container == kind::object) builder.key(names[i]);
    builder.add(parts[i]);
  }
  container == kind::object ? void(builder.end_object()) : builder.end_array();
  return {std::string(builder.finish())};
}

value moment_of(kind as, int128 ticks, std::int64_t numerator, std::int64_t denominator) {
  int128 nanos = 0;
  const bool whole =
      !__builtin_mul_overflow(ticks, int128{numerator} * nanos_per_second, &nanos) && nanos % denominator == 0;
  nanos /= denominator;
  const int128 micros = (nanos / 1000) - (nanos % 1000 < 0 ? 1 : 0);
  const int128 count = as == kind::time ? nanos : micros;
  if (!whole || static_cast<std::int64_t>(count) != count) {
    throw error({.cause = "the std::chrono value is finer than a nanosecond or out of range"});
  }
  if (as == kind::time) return time_of_day{static_cast<std::int64_t>(nanos)};
  const timestamp moment{static_cast<std::int64_t>(micros), static_cast<std::uint16_t>(nanos - (micros * 1000))};
  if (as == kind::date) return date_of(moment);
  return as == kind::timestamp_tz ? value(zoned_timestamp{moment}) : value(moment);
}

#endif

}  // namespace firn::detail
