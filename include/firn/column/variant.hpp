#pragma once

#include <string>
#include <type_traits>
#include <variant>

#include <firn/column/variant/view.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/value.hpp>
#include <firn/text/format.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/column/variant/builder.hpp>
#include <firn/column/variant/json_text.hpp>
#endif

// Nested values: OBJECT, ARRAY and VARIANT in the Parquet Variant encoding.
namespace firn {

/// A part of a nested value as a value of its own.
FIRN_ENTRY_POINT nested to_nested(const nested_view& part);
/// JSON on one line, with members in the order in which they were written.
FIRN_ENTRY_POINT std::string to_string(const nested_view& item);
FIRN_ENTRY_POINT std::string to_string(const nested& item);
/// Any value as firn writes it: text as it is, BINARY as hex, nested values as JSON, and NULL as `NULL`.
FIRN_ENTRY_POINT std::string to_string(const value& any);

#ifdef FIRN_DEFINES_ENGINE

nested to_nested(const nested_view& part) {
  detail::variant_builder builder;
  builder.add(part);
  return {std::string(builder.finish())};
}

std::string to_string(const nested_view& item) {
  std::string text;
  detail::append_json(text, item);
  return text;
}
std::string to_string(const nested& item) { return to_string(nested_view(item)); }

std::string to_string(const value& any) {
  return std::visit(
      []<class T>(const T& item) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "NULL";
        } else if constexpr (std::is_same_v<T, std::string>) {
          return item;
        } else if constexpr (std::is_same_v<T, nested>) {
          return to_string(item);
        } else {
          return detail::as_text(item);
        }
      },
      any);
}

#endif

}  // namespace firn

template <>
struct fmt::formatter<firn::value> : firn::detail::string_formatter<firn::value> {};
template <>
struct fmt::formatter<firn::binary> : firn::detail::string_formatter<firn::binary> {};
template <>
struct fmt::formatter<firn::nested> : firn::detail::string_formatter<firn::nested> {};
template <>
struct fmt::formatter<firn::nested_view> : firn::detail::string_formatter<firn::nested_view> {};
