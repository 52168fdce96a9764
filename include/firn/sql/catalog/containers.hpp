#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <firn/expr/expr.hpp>
#include <firn/sql/catalog/objects.hpp>

// Databases and schemas, and which of them is current.
namespace firn::detail::sql {

/// firn keeps no old versions, and no value depends on how long they are kept.
inline void define_container(cursor& in, catalog_object& object) {
  for (;;) {
    if (in.take("DATA_RETENTION_TIME_IN_DAYS =")) {
      in.whole_number();
    } else if (!take_comment(in, object)) {
      return expect_no_clause(in, "CREATE " + object.kind);
    }
  }
}

inline void enter(session_state& session, const catalog_object& container) {
  const bool is_schema = container.kind == "SCHEMA";
  session.database = is_schema ? container.name.database : container.name.name;
  session.schema = is_schema ? container.name.name : std::string(first_schema);
}

/// As in Snowflake, it becomes the current one.
inline frame create_container(session_state& session, cursor& in, creation wanted) {
  catalog_object& object = wanted.object;
  define_container(in, object);
  if (object.name.name == "INFORMATION_SCHEMA") throw_usage("INFORMATION_SCHEMA is built in", "choose another name");
  std::vector<catalog_object> inside;
  if (object.kind == "DATABASE") {
    inside.push_back({"SCHEMA", {object.name.name, "", std::string(first_schema)}, {}, object.owner, object.created});
  }
  frame done = store_created(session, wanted, inside);
  enter(session, object);
  return done;
}

inline frame run_use(session_state& session, cursor& in) {
  if (in.at("SECONDARY ROLES")) throw_unsupported(in.here(), "USE SECONDARY ROLES");
  const auto has_two_parts = [&in] {
    const std::size_t start = in.mark();
    const bool found = in.full_name().parts.size() > 1;
    in.rewind(start);
    return found;
  };
  const bool is_schema = in.take("SCHEMA") || (!in.take("DATABASE") && has_two_parts());
  const catalog_object container = is_schema ? read_object(session, in, "SCHEMA", lives_in::database)
                                             : read_object(session, in, "DATABASE", lives_in::account);
  in.expect_end();
  enter(session, container);
  return status();
}

/// CURRENT_DATABASE and the like.
template <std::string session_state::* Part>
expr current(session_state& session, const std::vector<expr>& arguments) {
  if (!arguments.empty()) throw_usage("this function takes no arguments");
  return lit(session.*Part);
}

/// NULL, as in a session of Snowflake's that has none.
inline expr current_warehouse(session_state& /*session*/, const std::vector<expr>& arguments) {
  if (!arguments.empty()) throw_usage("this function takes no arguments");
  return lit(value());
}

}  // namespace firn::detail::sql
