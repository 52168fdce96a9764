#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/cast.hpp>
#include <firn/scan/column_demand.hpp>
#include <firn/sql/catalog/column_rules.hpp>

// Puts values into a table's column: unchanged, or not at all.
namespace firn::detail::sql {

inline std::string declared_type(const field& of, const column_rule& rule) {
  if (rule.length == 0) return type_name(of);
  return fmt::format("{}({})", of.type.kind == kind::text ? "VARCHAR" : "BINARY", rule.length);
}

inline bool is_too_long(std::string_view bytes, kind of, const column_rule& rule) {
  return column_demand{.length = rule.length}.is_too_long(bytes, of);
}

inline value assigned(const value& item, const field& to, const column_rule& rule) {
  std::optional<value> held = cast_in_utc(item, to.type);
  const auto* const text = held ? std::get_if<std::string>(&*held) : nullptr;
  const auto* const bytes = held ? std::get_if<binary>(&*held) : nullptr;
  const bool too_long = (text != nullptr && is_too_long(*text, kind::text, rule)) ||
                        (bytes != nullptr && is_too_long(bytes->bytes, kind::binary, rule));
  if (!held || too_long) {
    throw error(
        {.cause = fmt::format("'{}' {} {}", shortened(to_string(item)), too_long ? "is too long for" : "does not fit",
                              declared_type(to, rule)),
         .column = to.name,
         .remedy = too_long ? "shorten it, or give the column more room" : "cast it, or choose a type that holds it"});
  }
  if (!to.nullable && is_null(*held)) {
    throw error({.cause = "it is NOT NULL, but a value is NULL",
                 .column = to.name,
                 .remedy = "give it a value, or drop NOT NULL"});
  }
  return std::move(*held);
}

inline column assigned(const column& values, const field& to, const column_rule& rule) {
  cast_result quick = cast(values, to.type);
  bool stands = quick.failed_rows.empty() && (to.nullable || quick.values.null_count() == 0);
  for (std::size_t row = 0; rule.length != 0 && stands && row < values.size(); ++row) {
    stands = quick.values.is_null(row) || !is_too_long(quick.values.get<std::string_view>(row), to.type.kind, rule);
  }
  if (stands) return std::move(quick.values);
  column_builder builder(to.type);
  for (std::size_t row = 0; row < values.size(); ++row) builder.append(assigned(values.at(row), to, rule));
  return builder.finish();
}

}  // namespace firn::detail::sql
