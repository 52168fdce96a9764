#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/sql/catalog/change.hpp>
#include <firn/sql/catalog/clauses.hpp>
#include <firn/sql/catalog/result.hpp>

// CREATE and DROP, for every kind of object.
namespace firn::detail::sql {

/// Null if no kind's name, with `ending`, follows.
inline const object_kind* take_kind(const session_state& session, cursor& in, std::string_view ending = {}) {
  for (const object_kind& kind : session.kinds) {
    if (in.take(std::string(kind.name).append(ending))) return &kind;
    for (const std::string other : {"INTEGRATION", "NOTIFICATION INTEGRATION"}) {
      if (kind.name == "STORAGE INTEGRATION" && in.take(other + std::string(ending))) return &kind;
    }
  }
  return nullptr;
}

inline const object_kind& read_kind(const session_state& session, cursor& in, std::string_view verb,
                                    std::string_view ending = {}) {
  if (const object_kind* found = take_kind(session, in, ending)) return *found;
  if (!in.at(token_kind::word)) in.throw_expected("a kind of object such as TABLE" + std::string(ending));
  std::vector<std::string> kinds;
  for (const object_kind& kind : session.kinds) kinds.push_back(std::string(kind.name).append(ending));
  throw_unsupported(in.here(), fmt::format("{} {}", verb, upper_case(in.peek().text)),
                    "firn has " + joined(kinds, ", "));
}

/// An object as a statement names it.
struct named_object {
  place at;
  std::string_view kind;
  object_name name;
  std::string signature;
  std::optional<catalog_object> found{};

  /// TABLE finds a table of any kind, and a view too.
  bool look_up(const session_state& session) {
    found = kind == "TABLE" ? find_relation(session, name) : find_object(session.db, kind, name, signature);
    return found.has_value();
  }
  catalog_object& require(const session_state& session) {
    if (!look_up(session)) at_place(at, [&] { throw_missing(session.db, kind, name, signature); });
    return *found;
  }
};

inline named_object read_named(const session_state& session, cursor& in, const object_kind& kind) {
  return {in.here(), kind.name, read_name(session, in, kind.level), kind.signature ? kind.signature(in) : ""};
}

/// In Snowflake a TEMPORARY object hides another of its name. Here it would replace it, or be taken for it.
inline void require_same_lifetime(const session_state& session, const catalog_object& existing,
                                  const catalog_object& wanted) {
  if (existing.session == wanted.session) return;
  const bool is_own = session.lifetime && existing.session == session.lifetime->name();
  if (!existing.session.empty() && !is_own) {
    throw_usage(title_of(existing) + " is a TEMPORARY object of another session",
                "choose another name, or wait until that session ends");
  }
  throw_usage(fmt::format("{} is {}, and a {} one cannot have its name", title_of(existing),
                          is_own ? "TEMPORARY" : "permanent", is_own ? "permanent" : "TEMPORARY"),
              "choose another name, or drop it first");
}

/// What has the new object's name, or nothing. Throws if that may neither stay nor be replaced, or if the schema is
/// missing. Call it while holding the turn to write.
inline std::optional<catalog_object> existing_for(const session_state& session, const creation& wanted) {
  const catalog_object& object = wanted.object;
  if (!object.name.schema.empty()) require_object(session.db, "SCHEMA", schema_of(object.name));
  if (!object.name.database.empty()) require_object(session.db, "DATABASE", {.name = object.name.database});
  auto existing = is_relation(kind_named(session, object.kind))
                      ? find_relation(session, object.name)
                      : find_object(session.db, object.kind, object.name, object.signature);
  if (!existing) return existing;
  if (existing->kind != object.kind) throw_usage(title_of(*existing) + " already exists", "drop it first");
  require_same_lifetime(session, *existing, object);
  if (wanted.if_not_exists) return existing;
  if (!wanted.or_replace) throw_usage(title_of(*existing) + " already exists", "add OR REPLACE or IF NOT EXISTS");
  session.require(*existing, "OWNERSHIP");
  return existing;
}

inline frame already_there(const catalog_object& object) {
  return status(object.name.name + " already exists, statement succeeded.");
}

inline frame created(const creation& done) {
  const std::string& kind = done.object.kind;
  std::string noun = kind.ends_with("TABLE") ? "TABLE" : kind;
  if (kind == "STAGE") noun = "STAGE AREA";
  if (kind.ends_with("INTEGRATION")) noun = "INTEGRATION";
  std::transform(noun.begin() + 1, noun.end(), noun.begin() + 1, to_lower);
  return status(fmt::format("{} {} successfully created.", noun, done.object.name.name));
}

/// What the role owned passes to the session's, and what was granted to it is forgotten.
inline void forget_role(const session_state& session, catalog_change& change, const catalog_object& role) {
  const std::string& name = role.name.name;
  if (is_first_object(role) || name == session.role) {
    throw_usage(fmt::format("{} cannot be dropped, as it is {}", title_of(role),
                            is_first_object(role) ? "built in" : "the current role"));
  }
  for (catalog_object& other : list_objects(session.db)) {
    const bool was_owned = other.owner == name;
    if (was_owned) other.owner = session.role;
    if (std::erase_if(other.grants, [&](const grant& g) { return g.role == name; }) != 0 || was_owned)
      change.put(other);
  }
}

inline bool is_inside(const object_name& inner, const catalog_object& outer) {
  if (outer.kind == "DATABASE") return inner.database == outer.name.name;
  return outer.kind == "SCHEMA" && inner.database == outer.name.database && inner.schema == outer.name.name;
}

/// With all that is inside it.
inline void drop_whole(const session_state& session, catalog_change& change, const catalog_object& object) {
  if (object.kind == "ROLE") forget_role(session, change, object);
  if (object.kind == "DATABASE" || object.kind == "SCHEMA") {
    for (const catalog_object& inner : list_objects(session.db)) {
      if (is_inside(inner.name, object)) change.drop(inner);
    }
  }
  change.drop(object);
}

/// Commits an object, and `inside` it what it starts with.
inline frame store_created(const session_state& session, const creation& wanted,
                           const std::vector<catalog_object>& inside = {}) {
  catalog_change change(session.db);
  const auto existing = existing_for(session, wanted);
  if (existing && wanted.if_not_exists) return already_there(*existing);
  if (existing) drop_whole(session, change, *existing);
  change.put(wanted.object);
  for (const catalog_object& inner : inside) change.put(inner);
  change.commit();
  return created(wanted);
}

/// Warehouses, which firn has no need of.
inline frame do_nothing(session_state& /*session*/, cursor& in) {
  if (in.at_end()) in.throw_expected("a name");
  return status();
}

inline bool take_temporary(cursor& in) {
  const bool is_scoped = in.take("LOCAL") || in.take("GLOBAL");
  const bool found = in.take("TEMPORARY") || in.take("TEMP") || in.take("VOLATILE");
  if (is_scoped && !found) in.throw_expected("TEMPORARY");
  return found;
}

/// For a new TEMPORARY object.
inline const std::string& lifetime_of(session_state& session) {
  end_abandoned_sessions(session.db);
  if (!session.lifetime) session.lifetime = std::make_shared<const session_lifetime>(session.db);
  return session.lifetime->name();
}

inline frame run_create(session_state& session, cursor& in) {
  const bool or_replace = in.take("OR REPLACE");
  if (in.at("OR ALTER")) throw_unsupported(in.here(), "CREATE OR ALTER", "write CREATE OR REPLACE");
  const bool is_secure = in.take("SECURE");
  const place lifetime_at = in.here();
  const bool is_temporary = take_temporary(in);
  if (!is_temporary) in.take("TRANSIENT");
  if (!is_secure) in.take("SECURE");
  if (in.take("WAREHOUSE")) return do_nothing(session, in);
  const object_kind& kind = read_kind(session, in, "CREATE");
  if (is_temporary && kind.name != "FILE FORMAT" && !is_among(kind.name, " TABLE VIEW STAGE FUNCTION ")) {
    throw_unsupported(lifetime_at, fmt::format("a TEMPORARY {}", kind.name),
                      "leave the word out, and drop it at the end");
  }
  if (or_replace && in.at("IF NOT EXISTS")) throw_at(in.here(), "OR REPLACE and IF NOT EXISTS exclude each other");
  const bool if_not_exists = in.take("IF NOT EXISTS");
  const place at = in.here();
  creation wanted{
      {std::string(kind.name), read_name(session, in, kind.level), {}, session.role, now()}, or_replace, if_not_exists};
  return at_place(at, [&] {
    if (is_temporary) wanted.object.session = lifetime_of(session);
    if (kind.create != nullptr) return kind.create(session, in, std::move(wanted));
    kind.define(session, in, wanted.object);
    expect_no_clause(in, fmt::format("CREATE {}", kind.name));
    return store_created(session, wanted);
  });
}

inline frame run_drop(session_state& session, cursor& in) {
  if (in.take("WAREHOUSE")) return do_nothing(session, in);
  const object_kind& kind = read_kind(session, in, "DROP");
  const bool if_exists = in.take("IF EXISTS");
  named_object target = read_named(session, in, kind);
  in.take("CASCADE");
  expect_no_clause(in, "DROP");
  catalog_change change(session.db);
  if (if_exists && !target.look_up(session)) {
    return status(fmt::format("Drop statement executed successfully ({} already dropped).", target.name.name));
  }
  const catalog_object& object = target.require(session);
  if (object.kind == "VIEW" && kind.name != "VIEW")
    throw_at(target.at, title_of(object) + " is no table", "write DROP VIEW");
  if (is_first_object(object)) throw_at(target.at, title_of(object) + " cannot be dropped, as it is built in");
  session.require(object, "OWNERSHIP");
  drop_whole(session, change, object);
  change.commit();
  return status(object.name.name + " successfully dropped.");
}

}  // namespace firn::detail::sql
