#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include <firn/column/assemble.hpp>
#include <firn/column/cast.hpp>
#include <firn/column/constraints.hpp>
#include <firn/store/column_rules.hpp>

// Puts values into a table's column: unchanged, or not at all.
namespace firn::detail::sql {

inline std::string declared_type(const field& of, const column_rule& rule) {
  if (rule.length == 0) return type_name(of);
  return fmt::format("{}({})", of.type.kind == kind::text ? "VARCHAR" : "BINARY", rule.length);
}

inline column assigned(const column& values, const field& to, const column_rule& rule) {
  return column_constraints{.length = rule.length, .in_utc = true}.admitted(values, to);
}

inline value assigned(const value& item, const field& to, const column_rule& rule) {
  std::optional<value> held = cast_in_utc(item, to.type);
  if (!held) refuse_misfit(item, to);
  if (rule.length != 0 || is_null(*held)) static_cast<void>(assigned(repeated(*held, to.type, 1), to, rule));
  return std::move(*held);
}

}  // namespace firn::detail::sql
