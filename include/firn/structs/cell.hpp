#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <firn/column/column.hpp>
#include <firn/column/variant.hpp>
#include <firn/core/calendar.hpp>
#include <firn/core/one_of.hpp>
#include <firn/structs/members.hpp>
#include <firn/structs/value_steps.hpp>

// Reading any value of a column as a C++ type, where that does not change it.
namespace firn::detail {

/// Of a DATE, TIME or TIMESTAMP: since 1970, or since midnight.
inline int128 nanos_of(const value& moment) {
  const auto since_1970 = [](timestamp t) { return (int128{t.micros} * 1000) + t.nanos; };
  if (const auto* time = std::get_if<time_of_day>(&moment)) return time->nanos;
  if (const auto* day = std::get_if<date>(&moment)) return int128{day->days} * seconds_per_day * nanos_per_second;
  if (const auto* zoned = std::get_if<zoned_timestamp>(&moment)) return since_1970(zoned->utc);
  return since_1970(std::get<timestamp>(moment));
}

/// One value, or a part of a nested one. What it cannot read throws.
struct cell : value_place {
  /// For a `T` that `suits` the column.
  template <class T>
  [[nodiscard]] T as() const {
    using held = typename without_optional<T>::type;
    const column& values = source->values;
    if (values.is_null(row)) return null<T>();
    if constexpr (std_vector<held> || row_struct<held>) {
      return part_as<T>(nested_view(values.get<std::string_view>(row)));
    } else if constexpr (is_one_of<held, std::string, std::string_view, binary, nested>) {
      return values.get<held>(row);  // Saves a copy.
    } else if constexpr (named_enum<held>) {
      return enumerator<held>(values.get<std::string_view>(row));
    } else {
      return T(scalar_as<held>(values.at(row)));
    }
  }

 private:
  template <class T>
  [[nodiscard]] T null() const {
    if constexpr (takes_null<T>) {
      return T();
    } else {
      refuse("there is a NULL", "read it as a std::optional");
    }
  }

  template <class T>
  [[nodiscard]] T enumerator(std::string_view text) const {
    T found{};
    const auto is_it = [&](T item, std::string_view own) {
      found = item;
      return own == text;
    };
    if (find_enumerator<T>(is_it)) return found;
    std::string known;
    find_enumerator<T>([&](T /*item*/, std::string_view own) {
      known.append(known.empty() ? "" : ", ").append(own);
      return false;
    });
    refuse_value(std::string(text), "is not one of the enum's texts", "add it to firn_texts, which has " + known);
  }

  /// Plain text goes through the rule, as it would in a file.
  template <class T>
  [[nodiscard]] T by_rule(const value& found) const {
    using rule = typename T::rule;
    const auto* text = std::get_if<std::string>(&found);
    if (text == nullptr || !source->values.type().extension().empty()) return T{scalar_as<stored_of<T>>(found)};
    if (!rule::accepts(*text)) refuse_value(found, "is no " + to_string(rule::type), "read it as std::string");
    if constexpr (requires { value(rule::convert(*text)); }) {
      return T{scalar_as<stored_of<T>>(exactly(value(rule::convert(*text)), rule::type))};
    } else if constexpr (requires { rule::convert(*text); }) {
      return T{scalar_as<stored_of<T>>(exactly(std::string(rule::convert(*text)), rule::type))};
    } else {
      return T{scalar_as<stored_of<T>>(exactly(found, rule::type))};
    }
  }

  template <class T>
  [[nodiscard]] T scalar_as(const value& found) const {
    if constexpr (std::is_same_v<T, value>) {
      return found;
    } else if constexpr (type_with_rule<T>) {
      return by_rule<T>(found);
    } else if constexpr (named_enum<T>) {
      return enumerator<T>(std::get<std::string>(found));
    } else if constexpr (whole_number<T>) {
      auto number = scalar_as<decimal>(found);
      if (number.scale != 0) number = std::get<decimal>(exactly(found, type::number(type::max_precision)));
      const int128 whole = number.unscaled;
      if (static_cast<T>(whole) != whole) refuse_value(found, "is out of range", "use a wider integer");
      return static_cast<T>(whole);
    } else if constexpr (std::is_same_v<T, decimal>) {
      return decimal_in(found);
    } else if constexpr (std::is_same_v<T, double>) {
      return std::get<double>(std::holds_alternative<double>(found) ? found : exactly(found, type::real()));
    } else if constexpr (std::is_same_v<T, float>) {
      if (const auto narrow = exact_float(scalar_as<double>(found))) return *narrow;
      refuse_value(found, "would be rounded", "read it as double");
    } else if constexpr (std::is_same_v<T, timestamp>) {
      const auto* day = std::get_if<date>(&found);
      return day != nullptr ? to_timestamp(*day) : std::get<timestamp>(found);
    } else if constexpr (chrono_date<T>) {
      const civil_day civil = to_civil(std::get<date>(found));
      const T day(decltype(T().year())(civil.year), decltype(T().month())(static_cast<unsigned>(civil.month)),
                  decltype(T().day())(static_cast<unsigned>(civil.day)));
      if (static_cast<int>(day.year()) != civil.year) refuse("the year is out of range", "read it as firn::date");
      return day;
    } else if constexpr (chrono_sys_time<T> || chrono_local_time<T>) {
      return T(scalar_as<typename T::duration>(found));
    } else if constexpr (chrono_duration<T>) {
      if (const auto span = exact_duration<T>(nanos_of(found))) return *span;
      refuse_value(found, "does not fit the std::chrono type", "use a finer unit or a wider range");
    } else {
      return std::get<T>(found);
    }
  }

  template <class T>
  [[nodiscard]] T part_as(const std::optional<nested_view>& part) const {
    using held = typename without_optional<T>::type;
    if (!part || part->is_null()) return null<T>();
    const kind found = part->kind();
    if constexpr (std::is_same_v<held, nested>) {
      return to_nested(*part);
    } else if constexpr (std::is_same_v<held, value>) {
      return is_nested(found) ? value(to_nested(*part)) : part->scalar();
    } else {
      if (found == kind::variant || !can_hold<held>(found)) refuse_part(*part);
      return content_as<held>(*part);
    }
  }

  template <class T>
  [[nodiscard]] T content_as(const nested_view& part) const {
    if constexpr (std_vector<T> || row_struct<T>) {
      step down{path, {}, 0};
      const cell inner{{source, row, &down}};
      T result{};
      if constexpr (std_vector<T>) {
        for (; down.index < part.size(); ++down.index) {
          result.push_back(inner.part_as<typename T::value_type>(part.element(down.index)));
        }
      } else {
        for_each_member<T>([&]<class Member>(Member /*tag*/) {
          down.name = Member::name;
          Member::of(result) = inner.part_as<typename Member::type>(member_of(part, Member::name));
        });
      }
      return result;
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      return part.text().value_or("");
    } else {
      return scalar_as<T>(part.scalar());
    }
  }
};

}  // namespace firn::detail
