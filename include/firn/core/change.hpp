#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include <firn/core/entry_point.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/value.hpp>

namespace firn {

/// Stored data holds these numbers. A load makes the first four kinds, and retypes a column that was in doubt.
enum class change_kind : std::uint8_t {
  add_column = 0,
  drop_not_null = 1,
  widen = 2,
  add_field = 3,  ///< A structured column gained a member.
  drop_column = 4,
  rename_column = 5,
  retype = 6,
};

/// One change to a table's schema.
struct schema_change {
  change_kind kind = change_kind::add_column;
  field before{};      ///< Empty for `add_column`.
  field after{};       ///< Empty for `drop_column`.
  std::string file{};  ///< The file that caused it; empty for an explicit call.
  timestamp time{};    ///< When it was committed, in UTC.

  friend bool operator==(const schema_change&, const schema_change&) = default;
};

FIRN_ENTRY_POINT std::string to_string(const schema_change& c);

#ifdef FIRN_DEFINES_ENGINE

std::string to_string(const schema_change& c) {
  const auto what = [&]() -> std::string {
    switch (c.kind) {
      case change_kind::add_column: return fmt::format("add column {} {}", c.after.name, type_name(c.after));
      case change_kind::drop_not_null: return fmt::format("drop NOT NULL from {}", c.after.name);
      case change_kind::drop_column: return fmt::format("drop column {}", c.before.name);
      case change_kind::rename_column: return fmt::format("rename {} to {}", c.before.name, c.after.name);
      default: break;
    }
    // A user's type keeps its name when it widens, so the name alone would not tell what changed.
    const auto shown = [same = type_name(c.before) == type_name(c.after)](const field& f) {
      return same && !f.type.extension().empty() ? fmt::format("{} as {}", f.type, f.type.physical()) : type_name(f);
    };
    return fmt::format("{} {} from {} to {}", c.kind == change_kind::retype ? "retype" : "widen", c.after.name,
                       shown(c.before), shown(c.after));
  }();
  return detail::printable(c.file.empty() ? what : fmt::format("{} ({})", what, c.file));
}

#endif

}  // namespace firn

template <>
struct fmt::formatter<firn::schema_change> : firn::detail::string_formatter<firn::schema_change> {};
