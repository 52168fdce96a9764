#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/firn.hpp>
#include <firn/frame.hpp>
#include <firn/sql/engine.hpp>
#include <firn/sql/language.hpp>
#include <firn/sql/table_name.hpp>

// Snowflake's loading statements, on a database of firn's. docs/sql.md lists them.
namespace firn {

/// Runs statements, and remembers the database, schema and role that USE chose. One thread at a time may use it.
/// A statement that throws has changed nothing, and its error names the line and the column.
class sql_session {
 public:
  /// Loads use the pipeline's lattice and readers. `javascript` is `js::for_sql()`, for `LANGUAGE JAVASCRIPT`.
  template <class... Policies>
  sql_session(database db, const pipeline<Policies...>& policies, context ctx = {}, sql_language javascript = {})
      : state_(detail::open_sql(std::move(db), policies_of(policies), std::move(ctx), std::move(javascript))) {}
  explicit sql_session(database db, context ctx = {}, sql_language javascript = {})
      : state_(detail::open_sql(std::move(db), detail::default_policies(), std::move(ctx), std::move(javascript))) {}

  sql_session(const sql_session&) = delete;
  sql_session(sql_session&&) = default;
  sql_session& operator=(const sql_session&) = delete;
  sql_session& operator=(sql_session&&) = default;
  ~sql_session() = default;

  /// Runs one statement. Each `?` stands for the next parameter, and `:2` for the second. A query's frame is lazy, and
  /// keeps the tables as they are now.
  frame run(std::string_view statement, std::vector<value> parameters = {}) {
    return detail::run_sql(*state_, statement, std::move(parameters));
  }

  /// Runs statements one by one, and stops at the first that throws. Messages call the script `name`.
  void run_script(std::string_view script, const std::function<void(const frame&)>& on_result = {},
                  const std::string& name = {}) {
    detail::run_sql_script(*state_, script, on_result, name);
  }

  /// Runs the AUTO_INGEST pipes until the context is stopped, and follows other sessions' changes to them. `on_load`
  /// hears of each commit with its pipe's name, and of notes, such as that a pipe cannot run.
  void run_pipes(const std::function<void(const std::string& pipe, const load_report&)>& on_load,
                 double settle_seconds = options{}.settle_seconds) {
    detail::run_sql_pipes(*state_, on_load, settle_seconds);
  }

  /// What the latest statement had to say besides its rows.
  [[nodiscard]] std::vector<diagnostic> notes() const { return detail::sql_notes(*state_); }

  /// The staged files that the latest statement read, for `require_safe_output`.
  [[nodiscard]] std::vector<input> files_read() const { return detail::sql_files_read(*state_); }

  /// For the statements that follow, such as to give each its own stop token.
  void set_context(context ctx) { detail::set_sql_context(*state_, std::move(ctx)); }

  /// For prompts: false if the text has a statement that no semicolon ends yet.
  [[nodiscard]] static bool is_complete(std::string_view text) { return detail::is_complete_sql(text); }

  /// How many results `run_script` gives if no statement throws.
  [[nodiscard]] static std::size_t count_statements(std::string_view script) {
    return detail::count_sql_statements(script);
  }

 private:
  friend detail::sql::session_state& state_of(sql_session& session) { return *session.state_; }

  std::shared_ptr<detail::sql::session_state> state_;
};

}  // namespace firn
