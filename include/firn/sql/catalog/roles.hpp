#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/catalog/show.hpp>

// USE ROLE, GRANT, REVOKE and SHOW GRANTS.
namespace firn::detail::sql {

inline void define_role(session_state& /*session*/, cursor& in, catalog_object& role) { take_comment(in, role); }

inline frame run_use_role(session_state& session, cursor& in) {
  const catalog_object role = read_object(session, in, "ROLE", lives_in::account);
  in.expect_end();
  session.role = role.name.name;
  return status();
}

/// What ALL stands for.
inline std::vector<std::string> privileges_on(const object_kind& kind) {
  if (is_relation(kind)) return {"SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "EVOLVE SCHEMA"};
  if (kind.name == "STAGE") return {"USAGE", "READ", "WRITE"};
  if (kind.name == "PIPE") return {"OPERATE", "MONITOR"};
  if (kind.name == "DATABASE" || kind.name == "SCHEMA") return {"USAGE", "MONITOR", "MODIFY"};
  return {"USAGE"};
}

/// A GRANT or a REVOKE.
struct grant_statement {
  bool gives = true;
  std::vector<identifier> privileges{};
  const object_kind* kind = nullptr;  ///< Null for a warehouse or the account.
  std::vector<named_object> targets{};
  named_object grantee{};  ///< With no name for a user.
  bool revokes_current = false;
};

inline std::vector<identifier> read_privileges(cursor& in) {
  std::vector<identifier> privileges;
  do {
    privileges.push_back(in.name("a privilege"));
    if (privileges.back().text == "ALL") in.take("PRIVILEGES");
    while (in.at(token_kind::word) && !in.at("ON") && !in.at("TO") && !in.at("FROM")) {
      privileges.back().text += ' ' + in.name().text;
    }
  } while (in.take(","));
  return privileges;
}

inline void read_targets(const session_state& session, cursor& in, grant_statement& statement) {
  if (in.at("FUTURE")) throw_unsupported(in.here(), "a grant on FUTURE objects", "grant ON ALL once they exist");
  if (in.take("ACCOUNT")) return;
  if (in.take("WAREHOUSE")) return static_cast<void>(in.full_name());
  if (in.take("ALL")) {
    const place at = in.here();
    statement.kind = &read_kind(session, in, "a grant on ALL", "S");
    in.expect("IN");
    for (const catalog_object& each :
         objects_in(session, statement.kind->name, read_container(session, in, lives_in::schema))) {
      statement.targets.push_back({at, statement.kind->name, each.name, each.signature});
    }
    return;
  }
  const bool has_no_kind = in.peek(1).is("TO") || in.peek(1).is("FROM") || in.peek(1).is(".");
  statement.kind = has_no_kind ? &kind_named(session, "TABLE") : &read_kind(session, in, "a grant on");
  statement.targets.push_back(read_named(session, in, *statement.kind));
}

inline grant_statement read_grant(const session_state& session, cursor& in, bool gives) {
  const object_kind& roles = kind_named(session, "ROLE");
  grant_statement statement{gives};
  if (in.take("ROLE")) {
    statement.privileges.push_back({"USAGE"});
    statement.kind = &roles;
    do statement.targets.push_back(read_named(session, in, roles));
    while (in.take(","));
  } else {
    statement.privileges = read_privileges(in);
    in.expect("ON");
    read_targets(session, in, statement);
  }
  in.expect(gives ? "TO" : "FROM");
  if (statement.kind == &roles && in.take("USER")) {
    in.full_name();
  } else {
    in.take("ROLE");
    statement.grantee = read_named(session, in, roles);
  }
  statement.revokes_current = gives && !in.take("COPY CURRENT GRANTS") && in.take("REVOKE CURRENT GRANTS");
  if (in.at("WITH GRANT OPTION")) throw_unsupported(in.here(), "WITH GRANT OPTION", "grant as the owner");
  expect_no_clause(in, gives ? "GRANT" : "REVOKE");
  return statement;
}

/// With ALL spelled out. Throws for one that the kind does not have.
inline std::vector<std::string> checked_privileges(const grant_statement& statement) {
  const std::vector<std::string> known = privileges_on(*statement.kind);
  const bool holds_objects = statement.kind->name == "DATABASE" || statement.kind->name == "SCHEMA";
  std::vector<std::string> privileges;
  for (const identifier& given : statement.privileges) {
    if (given.text == "ALL") {
      privileges.insert(privileges.end(), known.begin(), known.end());
      continue;
    }
    if (given.text == "OWNERSHIP" && !statement.gives) {
      throw_at(given.at, "OWNERSHIP cannot be revoked", "grant it to another role");
    }
    if (given.text != "OWNERSHIP" && !(holds_objects && given.text.starts_with("CREATE ")) &&
        std::find(known.begin(), known.end(), given.text) == known.end()) {
      throw_unsupported(given.at, fmt::format("the privilege {} on a {}", shortened(given.text), statement.kind->name),
                        "there are " + joined(known, ", ") + " and OWNERSHIP");
    }
    privileges.push_back(given.text);
  }
  return privileges;
}

inline void apply_grant(const session_state& session, const grant_statement& statement, const grant& given,
                        catalog_object& on) {
  if (given.privilege == "OWNERSHIP") {
    on.owner = given.role;
    if (statement.revokes_current) on.grants.clear();
    return;
  }
  if (on.kind == "ROLE" && statement.gives && on.name.name != "PUBLIC" &&
      holds_role(session.db, on.name.name, given.role)) {
    throw_usage(fmt::format("role {} would inherit from itself", spelled(given.role)),
                "revoke the opposite grant first");
  }
  if (on.kind == "ROLE" && !statement.gives && is_first_object(on) && given.role == first_role) {
    throw_usage(fmt::format("{} cannot be revoked from {}, as that is built in", title_of(on), first_role));
  }
  std::erase(on.grants, given);
  if (statement.gives) on.grants.push_back(given);
}

/// An object's owner may grant on it, and SECURITYADMIN on any.
template <bool Gives>
frame run_grant(session_state& session, cursor& in) {
  grant_statement statement = read_grant(session, in, Gives);
  catalog_change change(session.db);
  for (named_object& target : statement.targets) target.require(session);
  if (statement.grantee.name.name.empty()) return status();
  const std::string role = statement.grantee.require(session).name.name;
  if (statement.kind == nullptr) return status();
  const std::vector<std::string> privileges = checked_privileges(statement);
  const bool manages_grants = holds_role(session.db, session.role, "SECURITYADMIN");
  for (named_object& target : statement.targets) {
    catalog_object& object = target.require(session);
    if (!manages_grants) session.require(object, "OWNERSHIP");
    for (const std::string& privilege : privileges) apply_grant(session, statement, {privilege, role}, object);
    change.put(object);
  }
  change.commit();
  return status();
}

/// `ON kind name`, `OF ROLE r` or `TO ROLE r`; by default those to the current role.
inline frame run_show_grants(session_state& session, cursor& in) {
  std::vector<catalog_object> objects;
  std::string grantee;
  if (in.take("ON") || in.take("OF")) {
    objects.push_back(read_named(session, in, read_kind(session, in, "SHOW GRANTS ON")).require(session));
  } else {
    grantee = in.take("TO ROLE") ? read_object(session, in, "ROLE", lives_in::account).name.name : session.role;
    objects = list_objects(session.db);
  }
  expect_no_clause(in, "SHOW GRANTS");
  std::vector<result_row> rows;
  for (catalog_object& object : objects) {
    object.grants.insert(object.grants.begin(), {"OWNERSHIP", object.owner});
    for (const grant& given : object.grants) {
      if (!grantee.empty() && given.role != grantee) continue;
      rows.push_back(
          {given.privilege, object.kind, spelled(object.name) + object.signature, std::string("ROLE"), given.role});
    }
  }
  return result_of("privilege, granted_on, name, granted_to, grantee_name", rows);
}

}  // namespace firn::detail::sql
