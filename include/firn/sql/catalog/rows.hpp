#pragma once

#include <firn/sql/catalog/alter_table.hpp>
#include <firn/sql/catalog/containers.hpp>
#include <firn/sql/catalog/describe_table.hpp>
#include <firn/sql/catalog/functions.hpp>
#include <firn/sql/catalog/get_ddl.hpp>
#include <firn/sql/catalog/information_schema.hpp>
#include <firn/sql/catalog/merge.hpp>
#include <firn/sql/catalog/roles.hpp>
#include <firn/sql/catalog/variables.hpp>
#include <firn/sql/catalog/views.hpp>

namespace firn::detail::sql {

/// Gives a new session the catalog's kinds, statements and functions.
inline void add_catalog(session_state& session) {
  session.kinds = {
      {.name = "DATABASE", .level = lives_in::account, .create = create_container, .describe = describe_contents},
      {.name = "SCHEMA", .level = lives_in::database, .create = create_container, .describe = describe_contents},
      {.name = "ROLE", .level = lives_in::account, .define = define_role},
      {.name = "TABLE",
       .create = create_table,
       .shown_columns = "kind, rows:N, enable_schema_evolution, max_new_columns:N, evolution",
       .show = show_table,
       .describe = describe_relation,
       .read = read_stored,
       .open = open_stored},
      {.name = "VIEW", .define = define_view, .shown_columns = "text", .show = show_view},
      {.name = "FUNCTION",
       .define = define_function,
       .shown_columns = "arguments, language",
       .show = show_function,
       .describe = describe_function,
       .signature = read_signature},
  };
  session.statements = {
      {"CREATE", run_create},
      {"DROP", run_drop},
      {"SHOW", run_show},
      {"DESC", run_describe},
      {"DESCRIBE", run_describe},
      {"USE", run_use},
      {"USE ROLE", run_use_role},
      {"USE WAREHOUSE", do_nothing},
      {"ALTER WAREHOUSE", do_nothing},
      {"ALTER TABLE", run_alter_table},
      {"INSERT INTO", run_insert},
      {"UPDATE", run_merge<&merge_parser::update>},
      {"DELETE FROM", run_merge<&merge_parser::remove>},
      {"MERGE INTO", run_merge<&merge_parser::merge>},
      {"TRUNCATE", run_truncate},
      {"SET", run_set},
      {"UNSET", run_unset},
      {"SHOW VARIABLES", run_show_variables},
      {"SHOW COLUMNS", run_show_columns},
      {"GRANT", run_grant<true>},
      {"REVOKE", run_grant<false>},
      {"SHOW GRANTS", run_show_grants},
  };
  session.table_functions = {{"INFORMATION_SCHEMA.SCHEMA_CHANGE_HISTORY", schema_change_history}};
  session.information = {
      {"TABLES", information_on_tables}, {"COLUMNS", information_on_columns}, {"LOAD_HISTORY", information_on_loads}};
  session.functions = {{"GET_DDL", get_ddl},
                       {"CURRENT_DATABASE", current<&session_state::database>},
                       {"CURRENT_SCHEMA", current<&session_state::schema>},
                       {"CURRENT_WAREHOUSE", current_warehouse},
                       {"CURRENT_ROLE", current<&session_state::role>}};
}

}  // namespace firn::detail::sql
