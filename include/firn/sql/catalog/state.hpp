#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/frame/frame.hpp>
#include <firn/scan/policies.hpp>
#include <firn/sql/catalog/lookup.hpp>
#include <firn/sql/catalog/privileges.hpp>
#include <firn/sql/catalog/temporary.hpp>
#include <firn/sql/language.hpp>
#include <firn/sql/query/environment.hpp>
#include <firn/sql/syntax/cursor.hpp>

// A session's state, and the tables that say which statements, kinds of object and functions there are.
namespace firn::detail::sql {

struct session_state;

/// A statement that begins with `words`. The row with the most words wins.
struct statement_row {
  std::string_view words;
  /// Begins after the words. It must reach the statement's end before it changes anything.
  frame (*run)(session_state&, cursor&);
};

enum class lives_in : std::uint8_t { account, database, schema };

/// What CREATE has read when it comes to a kind's own clauses.
struct creation {
  catalog_object object;  ///< With its kind, name, owner and time.
  bool or_replace = false;
  bool if_not_exists = false;
};

/// A row gives a kind CREATE, DROP, SHOW, DESCRIBE, GRANT and REVOKE.
struct object_kind {
  std::string_view name;  ///< `FILE FORMAT`. SHOW adds an S.
  lives_in level = lives_in::schema;
  /// Reads the clauses after the name into the object, up to the statement's end. CREATE then stores it.
  void (*define)(session_state&, cursor&, catalog_object&) = nullptr;
  /// In the place of `define`, for a kind that commits by itself. See `existing_for` and `created`.
  frame (*create)(session_state&, cursor&, creation) = nullptr;
  /// SHOW's columns after `created_on, name, database_name, schema_name`, as `result_of` takes them, and their values.
  std::string_view shown_columns{};
  std::vector<value> (*show)(session_state&, const catalog_object&) = nullptr;
  /// By default, a row for each property.
  frame (*describe)(session_state&, const catalog_object&) = nullptr;
  /// For what a query can name. Such kinds share their names, and need the privilege SELECT.
  frame (*read)(session_state&, const catalog_object&) = nullptr;
  /// For such a kind whose rows can change: it gets INSERT, TRUNCATE, ALTER TABLE and DESCRIBE TABLE.
  table (*open)(session_state&, const catalog_object&) = nullptr;
  /// For a kind with overloads: reads `catalog_object::signature` after a name.
  std::string (*signature)(cursor&) = nullptr;
};

struct table_function_row {
  std::string_view name;  ///< `VALIDATE`, or `INFORMATION_SCHEMA.COPY_HISTORY`, which a database's name may precede.
  frame (*call)(session_state&, const table_call&);
};

/// A view that the INFORMATION_SCHEMA of each database has. SNOWFLAKE.ACCOUNT_USAGE has it too, for all databases.
struct information_row {
  std::string_view name;
  frame (*read)(session_state&, const std::optional<catalog_object>& database);
};

/// See `environment::session_function`.
struct function_row {
  std::string_view name;
  expr (*call)(session_state&, const std::vector<expr>& arguments);
};

/// What VALIDATE needs of a COPY. One that was aborted has no files.
struct finished_copy {
  catalog_object table;
  std::vector<load_record> files{};
};

struct session_state {
  firn::database db;
  policies rules;
  context ctx{};
  sql_language javascript{};

  std::string database{first_database};
  std::string schema{first_schema};
  std::string role{first_role};
  variable_map variables{};
  bool is_describing = false;  ///< Set while a view is bound only to learn its columns.

  std::vector<object_kind> kinds{};
  std::vector<statement_row> statements{};
  std::vector<table_function_row> table_functions{};
  std::vector<function_row> functions{};
  std::vector<information_row> information{};
  /// See `environment::stage`.
  frame (*read_stage)(session_state&, const stage_path&, const std::vector<setting>&, std::size_t) = nullptr;

  std::vector<value> parameters{};  ///< Those bound to the statement that runs.
  std::vector<diagnostic> notes{};  ///< What it has to say besides its rows.
  std::vector<input> files_read{};  ///< The staged files that it reads, which no output may replace.
  std::shared_ptr<const finished_copy> last_copy{};
  std::vector<field> inferred{};  ///< What INFER_SCHEMA found last. A template takes the spellings from it.
  stage_sweeper stages{};
  std::shared_ptr<const session_lifetime> lifetime{};  ///< Null until it makes a TEMPORARY object.

  void require(const catalog_object& on, std::string_view privilege) const {
    require_privilege(db, role, on, privilege);
  }
};

}  // namespace firn::detail::sql
