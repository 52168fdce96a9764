#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/frame/frame.hpp>
#include <firn/io/bytes.hpp>
#include <firn/load/report.hpp>
#include <firn/scan/policies.hpp>
#include <firn/sql/language.hpp>

#ifdef FIRN_DEFINES_QUERIES
#include <firn/sql/catalog/rows.hpp>
#include <firn/sql/loading/pipe_watch.hpp>
#include <firn/sql/loading/rows.hpp>
#include <firn/sql/run.hpp>
#endif

// The entry points behind `sql_session`.
namespace firn::detail {
namespace sql {
struct session_state;
}  // namespace sql

FIRN_QUERY_ENTRY_POINT std::shared_ptr<sql::session_state> open_sql(database db, policies rules, context ctx,
                                                                    sql_language javascript);
FIRN_QUERY_ENTRY_POINT frame run_sql(sql::session_state& session, std::string_view statement,
                                     std::vector<value> parameters);
FIRN_QUERY_ENTRY_POINT void run_sql_script(sql::session_state& session, std::string_view script,
                                           const std::function<void(const frame&)>& on_result, const std::string& name);
FIRN_QUERY_ENTRY_POINT void run_sql_pipes(const sql::session_state& session,
                                          const std::function<void(const std::string&, const load_report&)>& on_load,
                                          double settle_seconds);
FIRN_QUERY_ENTRY_POINT std::vector<diagnostic> sql_notes(const sql::session_state& session);
FIRN_QUERY_ENTRY_POINT std::vector<input> sql_files_read(const sql::session_state& session);
FIRN_QUERY_ENTRY_POINT std::size_t count_sql_statements(std::string_view script);
FIRN_QUERY_ENTRY_POINT void set_sql_context(sql::session_state& session, context ctx);
FIRN_QUERY_ENTRY_POINT bool is_complete_sql(std::string_view text);

#ifdef FIRN_DEFINES_QUERIES
std::shared_ptr<sql::session_state> open_sql(database db, policies rules, context ctx, sql_language javascript) {
  auto session = std::make_shared<sql::session_state>(
      sql::session_state{std::move(db), std::move(rules), std::move(ctx), std::move(javascript)});
  sql::add_catalog(*session);
  sql::add_loading(*session);
  sql::end_abandoned_sessions(session->db);
  return session;
}

frame run_sql(sql::session_state& session, std::string_view statement, std::vector<value> parameters) {
  return sql::run_one(session, statement, std::move(parameters));
}

void run_sql_script(sql::session_state& session, std::string_view script,
                    const std::function<void(const frame&)>& on_result, const std::string& name) {
  sql::run_script(session, script, on_result, name);
}

void run_sql_pipes(const sql::session_state& session,
                   const std::function<void(const std::string&, const load_report&)>& on_load, double settle_seconds) {
  sql::pipe_watch(session, on_load, settle_seconds).run();
}

std::vector<diagnostic> sql_notes(const sql::session_state& session) { return session.notes; }
std::vector<input> sql_files_read(const sql::session_state& session) { return session.files_read; }
std::size_t count_sql_statements(std::string_view script) { return sql::count_statements(script); }
void set_sql_context(sql::session_state& session, context ctx) { session.ctx = std::move(ctx); }
bool is_complete_sql(std::string_view text) { return sql::is_complete(text); }
#endif

}  // namespace firn::detail
