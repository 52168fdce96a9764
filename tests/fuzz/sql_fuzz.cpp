// A script. Each statement is read from its start and after each of its first words, as a query, an expression, rows,
// options and a type. Then it is run on a small database in memory, by a thread that cannot leave a scratch folder.

#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <firn/os/temporary_folder.hpp>
#include <firn/sql.hpp>
#include <firn/sql/syntax/parser.hpp>

#include "support/landlock.hpp"
#include "support/require.hpp"

namespace sql_fuzz {

using firn::testing::require;
using namespace firn::detail::sql;

void check_error(const firn::error& failure, std::string_view script) {
  const firn::diagnostic& details = failure.details();
  require(details.cause.starts_with("line ") && details.byte_offset && *details.byte_offset <= script.size(),
          "an error has a place in the script");
}

void check_query(cursor& in) {
  const std::size_t start = in.mark();
  const query_ptr tree = parse_query(in);
  require(tree->depth <= max_nesting, "a tree is no deeper than the limit");
  try {
    cursor stored = cursor_over(in.text_since(start));
    require(parse_query(stored)->depth == tree->depth && stored.at_end(), "a view's text reads as its query did");
  } catch (const firn::error&) {
    require(false, "a view's text can be read again");
  }
}

void check_statement(cursor& in, std::string_view script) {
  using reader = void (*)(cursor&);
  for (std::size_t start = 0; start < 6 && !in.at_end(); ++start) {
    for (const reader read :
         {reader(check_query), +[](cursor& c) { parse_expression(c); }, +[](cursor& c) { parse_rows(c); },
          +[](cursor& c) { parse_settings(c); }, +[](cursor& c) { parse_type(c); }}) {
      try {
        read(in);
      } catch (const firn::error& failure) {
        check_error(failure, script);
      }
      in.rewind(start);
    }
    in.next();
  }
}

bool names_a_place_outside(cursor& in) {
  for (in.rewind(0); !in.at_end(); in.next()) {
    const std::string& text = in.peek().text;
    if (in.at(token_kind::url) || text.find("://") != std::string::npos) return true;
    if (in.at(token_kind::string) && (text.starts_with('/') || text.find("../") != std::string::npos)) return true;
  }
  return false;
}

/// Returns the statements that are to be run.
std::vector<std::string> check_syntax(std::string_view script) {
  std::vector<std::string> runnable;
  try {
    script_reader statements(script);
    while (auto in = statements.next()) {
      require(script.substr(in->here().offset).starts_with(in->text()), "a statement's text is the script's");
      check_statement(*in, script);
      if (!names_a_place_outside(*in)) runnable.emplace_back(in->text());
    }
    require(is_complete(std::string(script) + "\n;"), "a semicolon completes any script whose tokens are whole");
  } catch (const firn::error& failure) {
    check_error(failure, script);
  }
  return runnable;
}

constexpr std::string_view first_statements = R"(
  CREATE TABLE t (a INT, n NUMBER(6, 2), s TEXT, d DATE, v VARIANT);
  INSERT INTO t SELECT $1, $2, $3, $4, PARSE_JSON($5)
    FROM VALUES (1, 9.5, 'xy z', '2024-01-31', '{"k": [1, 2.5, "x"]}'), (2, NULL, '', '1969-12-31', 'null');
  CREATE TABLE u (a INT, b DOUBLE);
  INSERT INTO u VALUES (1, 0.5), (3, -1e10);
  CREATE STAGE s;
  COPY INTO @s FROM u FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE) HEADER = TRUE;)";

/// Any exception but firn's own ends the program.
void run_statements(const std::vector<std::string>& statements, const std::stop_token& stop) {
  firn::sql_session session(firn::database::in_memory(), {.threads = 1});
  session.run_script(first_statements);
  session.set_context({.threads = 1, .stop = stop, .query_memory = std::size_t{64} << 20U});
  for (const std::string& statement : statements) {
    try {
      const firn::frame result = session.run(statement);
      const std::size_t width = result.schema().size();
      for (const firn::frame::row& row : result.take(100))
        require(row.size() == width, "a row has a value for each column");
      require(!result.show().empty(), "a result can be shown");
    } catch (const firn::error& failure) {
      require(!failure.details().cause.empty(), "an error has a cause");
    }
  }
}

class scratch_folder {
 public:
  scratch_folder() {
    std::filesystem::create_directory(work_);
    ::setenv("TMPDIR", work_.c_str(), 1);  // Internal stages go there.
    fmt::print(stderr, "The input that is being run is kept in {}\n", latest_);
  }

  [[nodiscard]] const std::string& work() const { return work_; }

  /// A confined thread that crashes cannot write libFuzzer's own copy.
  void keep(std::string_view script) const { std::ofstream(latest_, std::ios::binary) << script; }

 private:
  firn::detail::temporary_folder top_;
  std::string work_ = top_.path(true) + "/work";
  std::string latest_ = top_.path(true) + "/latest.sql";
};

bool can_confine() {
  const bool can = firn::testing::landlock::is_available();
  if (!can) fmt::print(stderr, "Statements are only parsed: running them safely needs Landlock, from Linux 6.7.\n");
  return can;
}

void run(std::string_view script) {
  const std::vector<std::string> statements = check_syntax(script);
  static const bool runs = can_confine();
  if (statements.empty() || !runs) return;
  static const scratch_folder scratch;
  scratch.keep(script);
  std::stop_source stop;
  auto done = std::async(std::launch::async, [&]() noexcept {
    require(firn::testing::landlock::confine_thread(scratch.work()), "the thread is confined");
    run_statements(statements, stop.get_token());
  });
  // A short query can ask for more rows than anyone would wait for, and must then heed the stop token.
  if (done.wait_for(std::chrono::seconds(5)) == std::future_status::timeout) stop.request_stop();
  done.get();
}

}  // namespace sql_fuzz
