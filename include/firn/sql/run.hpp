#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/catalog/session_environment.hpp>
#include <firn/sql/catalog/state.hpp>
#include <firn/sql/syntax/parser.hpp>

// Finds what runs a statement, and gives each error its place in the script.
namespace firn::detail::sql {

[[noreturn]] inline void throw_unknown_statement(const session_state& session, const cursor& in) {
  if (!in.at(token_kind::word)) in.throw_expected("a statement");
  std::string construct = upper_case(in.peek().text);
  std::vector<std::string> begin_alike;
  for (const statement_row& row : session.statements) {
    if (row.words.starts_with(construct + ' ')) begin_alike.emplace_back(row.words);
  }
  if (!begin_alike.empty() && in.peek(1).kind == token_kind::word) construct += ' ' + upper_case(in.peek(1).text);
  throw_unsupported(in.here(), "the statement " + construct,
                    begin_alike.empty() ? "docs/sql.md lists the statements" : "firn has " + joined(begin_alike, ", "));
}

inline frame run_statement(session_state& session, cursor& in) {
  throw_if_stopped(session.ctx);
  session.files_read.clear();
  in.use(session.variables, session.parameters);
  if (at_query(in)) return read_query(session, in).with_context(session.ctx);
  const statement_row* longest = nullptr;
  for (const statement_row& row : session.statements) {
    if (in.at(row.words) && (longest == nullptr || row.words.size() > longest->words.size())) longest = &row;
  }
  if (longest == nullptr) throw_unknown_statement(session, in);
  const bool may_drop = in.at("DROP") || in.at("CREATE OR REPLACE");
  in.expect(longest->words);
  frame result = longest->run(session, in);
  if (may_drop) session.stages.sweep(session.db);
  return result;
}

/// With the script's line, if the fault is in the script. One in a file of data keeps its own, and names the statement.
inline error shown_in_script(const diagnostic& failure, std::string_view script, const place& statement,
                             const std::string& name) {
  diagnostic d = placed(failure, statement).details();
  if (!d.file.empty() && statement.line != 0) {
    d.cause += fmt::format(", in the statement at line {}, column {}", statement.line, statement.column);
  }
  if (!d.file.empty() || !d.byte_offset || *d.byte_offset > script.size()) return error(std::move(d));
  const std::size_t at = *d.byte_offset;
  const std::size_t begin = script.substr(0, at).rfind('\n') + 1;
  d.record = script.substr(begin, script.find_first_of("\r\n", at) - begin);
  std::replace(d.record.begin(), d.record.end(), '\t', ' ');
  d.record_offset = at - begin;
  d.file = name;
  return error(std::move(d));
}

inline frame run_one(session_state& session, std::string_view statement, std::vector<value> parameters) {
  session.notes.clear();
  session.parameters = std::move(parameters);
  place start;
  try {
    cursor in = cursor_over(statement);
    start = in.here();
    return run_statement(session, in);
  } catch (const error& failure) {
    throw shown_in_script(failure.details(), statement, start, {});
  }
}

/// A query's rows are computed when `on_result` asks for them, so its errors are the statement's too.
inline void run_script(session_state& session, std::string_view script,
                       const std::function<void(const frame&)>& on_result, const std::string& name) {
  script_reader reader(script);
  place start;
  try {
    while (std::optional<cursor> in = reader.next()) {
      start = in->here();
      session.notes.clear();
      session.parameters.clear();
      const frame result = run_statement(session, *in);
      if (on_result) on_result(result);
    }
  } catch (const error& failure) {
    throw shown_in_script(failure.details(), script, start, name);
  }
}

}  // namespace firn::detail::sql
