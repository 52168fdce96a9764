#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/sql/catalog/lookup.hpp>
#include <firn/store/commit_request.hpp>

// Who may do what. Roles guard against mistakes: any session may take any role.
namespace firn::detail::sql {

/// The role, PUBLIC, and all that were granted to them, however indirectly.
inline std::vector<std::string> roles_held_by(const database& db, const std::string& role) {
  const std::vector<catalog_object> all = list_objects(db, "ROLE");
  std::vector<std::string> held{role, "PUBLIC"};
  for (std::size_t next = 0; next < held.size(); ++next) {
    const grant inherits{"USAGE", held[next]};
    for (const catalog_object& other : all) {
      const bool granted = std::find(other.grants.begin(), other.grants.end(), inherits) != other.grants.end();
      if (granted && std::find(held.begin(), held.end(), other.name.name) == held.end())
        held.push_back(other.name.name);
    }
  }
  return held;
}

inline bool holds_role(const database& db, const std::string& role, std::string_view wanted) {
  const std::vector<std::string> held = roles_held_by(db, role);
  return std::find(held.begin(), held.end(), wanted) != held.end();
}

/// An owner has every privilege. An empty one stands for any.
inline bool has_privilege(const database& db, const std::string& role, const catalog_object& on,
                          std::string_view privilege) {
  if (on.owner == role) return true;
  const std::vector<std::string> held = roles_held_by(db, role);
  const auto is_held = [&](const std::string& name) { return std::find(held.begin(), held.end(), name) != held.end(); };
  return is_held(on.owner) || std::any_of(on.grants.begin(), on.grants.end(), [&](const grant& given) {
           return (privilege.empty() || given.privilege == privilege) && is_held(given.role);
         });
}

inline void require_privilege(const database& db, const std::string& role, const catalog_object& on,
                              std::string_view privilege, std::string reason = {}) {
  if (has_privilege(db, role, on, privilege)) return;
  throw error({.cause = fmt::format("insufficient privileges: role {} lacks {} on {}", spelled(role),
                                    privilege.empty() ? "any privilege" : privilege, title_of(on)),
               .reason = std::move(reason),
               .remedy = fmt::format("as its owner {}, run GRANT {} ON {} {}{} TO ROLE {}", spelled(on.owner),
                                     privilege.empty() ? "SELECT" : privilege, on.kind, spelled(on.name), on.signature,
                                     spelled(role))});
}

/// For `copy_extras::before_commit`: a load that changes the schema needs EVOLVE SCHEMA. The table's grants are read
/// again, as the load may have waited for a REVOKE.
inline void require_may_commit(const database& db, const std::string& role, const catalog_object& table,
                               const commit_request& load) {
  if (load.changes.empty()) return;
  require_privilege(db, role, require_object(db, table.kind, table.name), "EVOLVE SCHEMA",
                    "the load would " + to_string(load.changes.front()));
}

}  // namespace firn::detail::sql
