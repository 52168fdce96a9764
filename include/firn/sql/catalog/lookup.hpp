#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <firn/sql/catalog/object.hpp>
#include <firn/store/database.hpp>
#include <firn/store/database_properties.hpp>
#include <firn/store/lookups.hpp>

// Reads the catalog as it is now. Nothing is cached, so other sessions' commits show at once.
namespace firn::detail::sql {

/// What a new folder has. A stored object of the same name takes the place of one.
inline std::vector<catalog_object> first_objects() {
  const auto role = [](std::string_view name, std::string_view heir) {
    catalog_object made{.kind = "ROLE", .name = {.name = std::string(name)}};
    if (!heir.empty()) made.grants.push_back({"USAGE", std::string(heir)});
    return made;
  };
  return {{.kind = "DATABASE", .name = {.name = std::string(first_database)}},
          {.kind = "SCHEMA", .name = {std::string(first_database), "", std::string(first_schema)}},
          role(first_role, ""),
          role("SECURITYADMIN", first_role),
          role("SYSADMIN", first_role),
          role("PUBLIC", "")};
}

inline bool is_first_object(const catalog_object& object) {
  const std::vector<catalog_object> all = first_objects();
  return std::any_of(all.begin(), all.end(), [&](const auto& one) { return object_key(one) == object_key(object); });
}

inline object_name schema_of(const object_name& inside) { return {inside.database, "", inside.schema}; }

/// A table whose name in the store spells three parts, of a schema that exists, is in that schema. Every other is in
/// FIRN.PUBLIC.
inline object_name name_of_table(const catalog& now, const std::string& stored) {
  auto parsed = name_in_text(stored, "", "");
  if (!parsed || parsed->database.empty() || spelled(*parsed) != stored) return in_first_schema(stored);
  parsed->quoted = true;
  const bool has_schema = parsed->is_beside(in_first_schema("")) ||
                          now.properties.contains(object_key("SCHEMA", spelled(schema_of(*parsed))));
  return has_schema ? *parsed : in_first_schema(stored);
}

/// What the store calls a new table.
inline std::string new_table_name(const object_name& name) {
  const bool plain = name.is_beside(in_first_schema("")) && std::count(name.name.begin(), name.name.end(), '.') < 2;
  return plain ? name.name : spelled(name);
}

inline catalog_object object_of(const table_state& table, object_name name) {
  const auto stored = table.properties->find(table_object_key);
  catalog_object object = stored == table.properties->end() ? catalog_object{"TABLE"} : decoded_object(stored->second);
  object.name = std::move(name);
  object.table = table.name;
  return object;
}

/// Those of a kind, or with no kind all, in the order of their kinds and names.
inline std::vector<catalog_object> list_objects(const database& db, std::string_view kind = {}) {
  std::vector<catalog_object> found;
  store_of(db)->inspect([&](const catalog& now) {
    const std::string prefix = kind.empty() ? "sql/object/" : object_key(kind);
    auto next = now.properties.lower_bound(prefix);
    for (; next != now.properties.end() && next->first.starts_with(prefix); ++next) {
      found.push_back(decoded_object(next->second));
    }
    for (catalog_object& first : first_objects()) {
      const std::string key = object_key(first);
      if (key.starts_with(prefix) && !now.properties.contains(key)) found.push_back(std::move(first));
    }
    if (!kind.empty() && kind != "TABLE") return;
    for (const auto& [stored, table] : now.tables) found.push_back(object_of(*table, name_of_table(now, stored)));
  });
  std::stable_sort(found.begin(), found.end(), [](const catalog_object& a, const catalog_object& b) {
    return std::tie(a.kind, a.name.database, a.name.schema, a.name.name) <
           std::tie(b.kind, b.name.database, b.name.schema, b.name.name);
  });
  return found;
}

inline std::optional<catalog_object> find_table(const catalog& now, const object_name& wanted) {
  const auto if_wanted = [&](const table_state* table, bool any_case) -> std::optional<catalog_object> {
    if (table == nullptr) return std::nullopt;
    object_name own = name_of_table(now, table->name);
    if (!own.is_beside(wanted) || !(any_case ? equals_ignoring_case(own.name, wanted.name) : own.name == wanted.name)) {
      return std::nullopt;
    }
    return object_of(*table, std::move(own));
  };
  for (const std::string& stored : {spelled(wanted), wanted.name}) {
    if (auto exact = if_wanted(now.find(stored).get(), false)) return exact;
  }
  if (wanted.quoted) return std::nullopt;
  std::optional<catalog_object> only;
  for (const auto& entry : now.tables) {
    if (!entry.first.ends_with('"') && !ends_ignoring_case(entry.first, wanted.name)) continue;
    auto alike = if_wanted(entry.second.get(), true);
    if (alike && only) return std::nullopt;
    if (alike) only = std::move(alike);
  }
  return only;
}

inline std::optional<catalog_object> find_object(const database& db, std::string_view kind, const object_name& name,
                                                 const std::string& signature = {}) {
  const std::string key = object_key(kind, spelled(name) + signature);
  std::optional<catalog_object> found;
  store_of(db)->inspect([&](const catalog& now) {
    if (kind == "TABLE") found = find_table(now, name);
    if (const auto stored = now.properties.find(key); stored != now.properties.end()) {
      found = decoded_object(stored->second);
    }
  });
  if (found) return found;
  for (catalog_object& first : first_objects()) {
    if (object_key(first) == key) return std::move(first);
  }
  return std::nullopt;
}

/// Names the outermost part that is missing.
[[noreturn]] inline void throw_missing(const database& db, std::string_view kind, object_name name,
                                       std::string signature = {}) {
  const auto step_out = [&](std::string_view outer_kind, const object_name& outer) {
    if (outer.name.empty() || find_object(db, outer_kind, outer)) return;
    kind = outer_kind;
    name = outer;
    signature.clear();
  };
  step_out("SCHEMA", schema_of(name));
  step_out("DATABASE", {.name = name.database});
  std::vector<std::string> others;
  for (const catalog_object& other : list_objects(db, kind)) {
    if (other.name.is_beside(name)) others.push_back(spelled(other.name.name) + other.signature);
  }
  throw_usage(fmt::format("{}{} does not exist", title_of(kind, name), signature),
              others.empty() ? "create it first" : "beside it there are " + shortened(joined(others, ", "), 200));
}

/// As `find_object`, but throws.
inline catalog_object require_object(const database& db, std::string_view kind, const object_name& name,
                                     const std::string& signature = {}) {
  if (auto found = find_object(db, kind, name, signature)) return std::move(*found);
  throw_missing(db, kind, name, signature);
}

}  // namespace firn::detail::sql
