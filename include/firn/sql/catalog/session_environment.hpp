#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/sql/catalog/clauses.hpp>
#include <firn/sql/catalog/definitions.hpp>
#include <firn/sql/query/query.hpp>
#include <firn/sql/syntax/parser.hpp>

namespace firn::detail::sql {

/// The catalog as a query sees it. The session must outlive it.
class session_environment final : public environment {
 public:
  explicit session_environment(session_state& session) : session_(session) {}
  /// For text that is stored in `object`: it sees the object's schema, with its owner's privileges and no parameters.
  session_environment(const session_state& session, const catalog_object& object)
      : own_(std::make_unique<session_state>(session)), session_(*own_) {
    session_.database = object.name.database;
    session_.schema = object.name.schema;
    session_.role = object.owner;
    session_.parameters.clear();
  }

  [[nodiscard]] relation table(const qualified_name& name) const override {
    const object_name wanted = resolved(session_, name);
    for (const information_row& row : session_.information) {
      if (wanted.name != row.name) continue;
      if (wanted.is_beside({"SNOWFLAKE", "ACCOUNT_USAGE"}) && !find_relation(session_, wanted))
        return {.rows = row.read(session_, std::nullopt)};
      if (wanted.schema == "INFORMATION_SCHEMA")
        return {.rows = row.read(session_, require_object(session_.db, "DATABASE", {.name = wanted.database}))};
    }
    const catalog_object found = require_relation(session_, name);
    session_.require(found, "SELECT");
    if (found.kind != "VIEW")
      return {.rows = kind_named(session_, found.kind).read(session_, found),
              .has_metadata = found.kind == "EXTERNAL TABLE"};
    return {std::nullopt, found.property("QUERY"), view_columns(found), home_of(found)};
  }

  [[nodiscard]] frame table_function(const table_call& call) const override {
    const std::vector<identifier>& parts = call.name.parts;
    const std::string name = (parts.size() > 1 ? parts[parts.size() - 2].text + '.' : "") + parts.back().text;
    std::vector<std::string> names{"FLATTEN"};
    for (const table_function_row& row : session_.table_functions) {
      if (row.name == name) return row.call(session_, call);
      names.emplace_back(row.name);
    }
    throw_unsupported(call.name.at(), "the table function " + name, "firn has " + joined(names, ", "));
  }

  [[nodiscard]] frame stage(const stage_path& files, const std::vector<setting>& settings,
                            std::size_t last_position) const override {
    if (session_.read_stage == nullptr) throw_unsupported(files.at, "a stage in a query");
    return session_.read_stage(session_, files, settings, last_position);
  }

  [[nodiscard]] std::vector<function_definition> functions(const qualified_name& name) const override {
    const object_name wanted = resolved(session_, name);
    std::vector<function_definition> overloads;
    for (const catalog_object& each : list_objects(session_.db, "FUNCTION")) {
      if (!each.name.is_beside(wanted) || each.name.name != wanted.name) continue;
      overloads.push_back(function_in(each));
      overloads.back().home = home_of(each);
    }
    return overloads;
  }

  [[nodiscard]] std::vector<std::string> function_names() const override {
    std::vector<std::string> names;
    for (const function_row& row : session_.functions) names.emplace_back(row.name);
    for (const catalog_object& each : list_objects(session_.db, "FUNCTION")) {
      const bool is_here = each.name.is_beside({session_.database, session_.schema});
      names.push_back(is_here ? spelled(each.name.name) : spelled(each.name));
    }
    return names;
  }

  [[nodiscard]] std::optional<expr> session_function(const std::string& name,
                                                     const std::vector<expr>& arguments) const override {
    for (const function_row& row : session_.functions) {
      if (row.name == name) return row.call(session_, arguments);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<value> parameter(std::size_t number) const override {
    if (number == 0 || number > session_.parameters.size()) return std::nullopt;
    return session_.parameters[number - 1];
  }

  [[nodiscard]] javascript_factory javascript() const override {
    if (!session_.javascript) return {};
    return [make = session_.javascript](const function_definition& function) {
      std::vector<std::pair<std::string, type>> parameters;
      for (const function_parameter& each : function.parameters) parameters.emplace_back(each.name, each.type);
      return make(function.name, parameters, function.result, function.body, function.strict);
    };
  }

  [[nodiscard]] const context& ctx() const override { return session_.ctx; }

 private:
  [[nodiscard]] std::shared_ptr<const environment> home_of(const catalog_object& object) const {
    return std::make_shared<session_environment>(session_, object);
  }

  std::unique_ptr<session_state> own_;
  session_state& session_;
};

/// A query that ends the statement.
inline frame read_query(session_state& session, cursor& in) {
  const query_ptr tree = parse_query(in);
  in.expect_end();
  return query_frame(*tree, session_environment(session));
}

}  // namespace firn::detail::sql
