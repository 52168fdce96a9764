// The sql command, and watch for SQL's pipes.

#include <unistd.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/listing.hpp>
#include <firn/sql.hpp>

#ifdef FIRN_COMMAND_HAS_JS
#include <firn/js.hpp>
#endif

#include "../prompt.hpp"
#include "../session.hpp"
#include "../sql_results.hpp"
#include "../store.hpp"
#include "../watch.hpp"

namespace cli {
namespace {

struct script {
  std::string name;
  std::string text{};
};

script read_script(const std::string& path, const firn::context& ctx) {
  const std::vector<firn::input> files = firn::list_files(path, {}, ctx);
  if (files.size() != 1) refuse_usage(fmt::format("\"{}\" is not one file", path), "name a script");
  script whole{files[0].name};
  const auto bytes = files[0].open();
  std::string piece(std::size_t{64} << 10U, '\0');
  while (const std::size_t count = bytes->read_at(whole.text.size(), piece)) whole.text.append(piece, 0, count);
  return whole;
}

void run_and_print(session& job, firn::sql_session& sql, const script& statements) {
  bool is_first = true;
  const auto print = [&](const firn::frame& result) {
    job.out.notes(sql.notes());
    job.out.end_progress();
    print_after("the statement has run, and any change is stored", [&] {
      if (!job.wants_json() && !std::exchange(is_first, false)) job.out.print("\n");
      result.write_to(*open_result(job));
    });
    job.out.allow_progress();
  };
  job.out.allow_progress();
  sql.run_script(statements.text, print, statements.name);
}

void run_typed(session& job, firn::sql_session& sql, const std::string& text) {
  const interruption control_c;
  firn::context ctx = job.ctx;
  ctx.stop = control_c.token();
  sql.set_context(std::move(ctx));
  try {
    run_and_print(job, sql, {"", text});
  } catch (const firn::error& failure) {
    if (reader_has_gone(failure)) throw;
    job.out.errors({failure.details()});
  }
}

void converse(session& job, firn::sql_session& sql) {
  begin_prompt();
  job.out.remark("End a statement with a semicolon. Ctrl-C cancels it, and Ctrl-D leaves.");
  std::string text;
  for (;;) {
    const typed_line line = read_line(text.empty() ? "firn> " : "   -> ");
    if (line.end == typed_line::ending::end_of_input) break;
    text += line.text;
    if (line.end == typed_line::ending::enter) {
      if (!firn::sql_session::is_complete(text)) continue;
      remember(text);
      run_typed(job, sql, text);
    }
    text.clear();
  }
  if (!text.empty()) job.out.remark("The last statement had no semicolon, and was not run.");
}

firn::sql_session open_sql_session(session& job, firn::database db) {
  firn::sql_language javascript;
#ifdef FIRN_COMMAND_HAS_JS
  javascript = firn::js::for_sql();
#endif
  return {std::move(db), job.lattice(), job.ctx, javascript};
}

}  // namespace

int run_sql(session& job) {
  const auto& operands = job.given.operands;
  const auto file = job.given.value("file");
  if (file && operands.size() > 1) refuse_usage("there is both a TEXT and a --file", "give one of them");
  if (job.given.has("set") || job.given.has("type")) {
    refuse_usage("--set and --type do not apply to SQL", "write options and types in the statements");
  }
  if (!file && operands.size() == 1 && ::isatty(STDIN_FILENO) != 0) {
    firn::sql_session sql = open_sql_session(job, open_database(operands[0]));
    converse(job, sql);
    return exit_done;
  }
  const script whole = operands.size() > 1 ? script{"", operands[1]} : read_script(file.value_or("-"), job.ctx);
  job.stop_on_signals();
  firn::sql_session sql = open_sql_session(job, open_database(operands[0]));
  run_and_print(job, sql, whole);
  return exit_done;
}

int run_pipes(session& job) {
  if (job.options != firn::options{.settle_seconds = job.options.settle_seconds}) {
    refuse_usage("of the options, only SETTLE_SECONDS applies to pipes", "write the others in each pipe's COPY");
  }
  prepare_watch(job);
  const auto print = [&](const std::string& pipe, const firn::load_report& done) {
    print_events(job, done, {{"pipe", pipe}});
  };
  open_sql_session(job, existing_database(job.given.operands[0])).run_pipes(print, job.options.settle_seconds);
  return exit_done;
}

}  // namespace cli
