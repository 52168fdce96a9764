#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/core/error.hpp>
#include <firn/core/value.hpp>
#include <firn/sql/catalog/name.hpp>
#include <firn/store/catalog.hpp>
#include <firn/store/column_rules.hpp>

// What the catalog holds, and its stored form. docs/storage.md has the layout.
namespace firn::detail::sql {

inline constexpr std::string_view first_role = "ACCOUNTADMIN";

struct grant {
  std::string privilege{};  ///< `USAGE` of a role makes `role` inherit from it.
  std::string role{};

  friend bool operator==(const grant&, const grant&) = default;
};

struct catalog_object {
  std::string kind{};  ///< As SQL writes it: `FILE FORMAT`.
  object_name name{};
  std::string signature{};  ///< Tells overloads apart: `(NUMBER, TEXT)`.
  std::string owner{first_role};
  timestamp created{};  ///< Zero for what no statement made.
  std::string comment{};
  std::vector<grant> grants{};
  property_map properties{};
  std::string table{};    ///< A TABLE's name in the store. It is not stored.
  std::string session{};  ///< Of a TEMPORARY object, the one with which it ends.

  /// Empty if it is not set.
  [[nodiscard]] std::string property(std::string_view key) const {
    const auto found = properties.find(key);
    return found == properties.end() ? std::string() : found->second;
  }
};

/// For messages: `stage FIRN.PUBLIC.RAW`.
inline std::string title_of(std::string_view kind, const object_name& name) {
  std::string title;
  for (const char c : kind) title += to_lower(c);
  return title + ' ' + shortened(spelled(name), 300);
}
inline std::string title_of(const catalog_object& object) {
  return title_of(object.kind, object.name) + object.signature;
}

/// A table keeps its object in this property of its own, so that it goes with the table.
inline constexpr std::string_view table_object_key = "sql/object";
/// Among the properties of a table or a stage that was renamed.
inline constexpr std::string_view first_name_key = "FIRST_NAME";

inline std::string object_key(std::string_view kind, std::string_view full_name = {}) {
  return fmt::format("sql/object/{}/{}", kind, full_name);
}
inline std::string object_key(const catalog_object& object) {
  return object_key(object.kind, spelled(object.name) + object.signature);
}

/// The database's properties whose keys begin so go when the object is dropped or replaced.
inline std::string belongings_prefix(const catalog_object& object) {
  return fmt::format("sql/of/{}/{}{}/", object.kind, spelled(object.name), object.signature);
}

inline std::string encoded(const catalog_object& o) {
  binary_writer out;
  out(catalog_format_version, o.kind, o.name.database, o.name.schema, o.name.name, o.signature);
  out(o.owner, o.created, o.comment, o.grants.size());
  for (const grant& each : o.grants) out(each.privilege, each.role);
  out(o.properties.size());
  for (const auto& [key, text] : o.properties) out(key, text);
  if (!o.session.empty()) out(o.session);
  return std::move(out.bytes());
}

inline catalog_object decoded_object(std::string_view bytes) {
  binary_reader in = catalog_reader(bytes);
  catalog_object o;
  in(o.kind, o.name.database, o.name.schema, o.name.name, o.signature, o.owner, o.created, o.comment);
  o.grants.resize(in.count());
  for (grant& each : o.grants) in(each.privilege, each.role);
  for (std::size_t left = in.count(); left > 0; --left) {
    auto key = in.read<std::string>();
    in(o.properties[std::move(key)]);
  }
  if (!in.rest().empty()) in(o.session);
  in.require_end();
  return o;
}

}  // namespace firn::detail::sql
