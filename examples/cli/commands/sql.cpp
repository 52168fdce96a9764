// The sql command, and watch for SQL's pipes.

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/option_table.hpp>
#include <firn/io/listing.hpp>
#include <firn/sql.hpp>

#ifdef FIRN_COMMAND_HAS_JS
#include <firn/js.hpp>
#endif

#include "../output.hpp"
#include "../prompt.hpp"
#include "../session.hpp"
#include "../sql_results.hpp"
#include "../store.hpp"
#include "../text.hpp"
#include "../watch.hpp"

namespace cli {
namespace {

struct script {
  std::string name;
  std::string text{};
  std::vector<firn::input> files{};  ///< The one that it was read from, if any.
};

script read_script(const std::string& path, const firn::context& ctx) {
  const std::vector<firn::input> files = firn::list_files(path, {}, ctx);
  if (files.size() != 1) refuse_usage(fmt::format("\"{}\" is not one file", path), "name a script");
  script whole{.name = files[0].name, .files = files};
  const auto bytes = files[0].open();
  std::string piece(std::size_t{64} << 10U, '\0');
  while (const std::size_t count = bytes->read_at(whole.text.size(), piece)) whole.text.append(piece, 0, count);
  return whole;
}

/// Whether `--to` or `-o` asks for the last result alone, as data.
bool wants_data(const session& job) {
  return job.given.has("output") || job.given.value("to").value_or("table") != "table";
}

/// Prints each result of a script, or sends the last one where `--to` and `-o` say.
class result_printer {
 public:
  /// Opens the output, so that one which is refused stops the script before it has changed anything.
  result_printer(session& job, const script& statements) : job_(&job), inputs_(statements.files) {
    if (!wants_data(job)) return;
    left_ = firn::sql_session::count_statements(statements.text);
    if (left_ == 0) refuse_usage("there is no statement whose result could be written", "end the script with a query");
    job_->require_safe_outputs(inputs_);
    data_ = open_output(job, job.options);
  }

  void print(const firn::sql_session& sql, const firn::frame& result) {
    job_->out.notes(sql.notes());
    job_->out.end_progress();
    if (data_) {
      for (firn::input& file : sql.files_read()) inputs_.push_back(std::move(file));
    }
    print_after("the statement has run, and any change is stored", [&] { write(result); });
    job_->out.allow_progress();
  }

 private:
  void write(const firn::frame& result) {
    if (data_ && --left_ == 0) {
      job_->require_safe_outputs(inputs_);
      return result.write_to(*data_);
    }
    const bool aside = data_ && job_->given.value("output").value_or("-") == "-";
    if (!job_->wants_json() && !std::exchange(is_first_, false)) aside ? job_->out.aside("\n") : job_->out.print("\n");
    result.write_to(*open_result(*job_, aside));
  }

  session* job_;
  std::vector<firn::input> inputs_;
  std::unique_ptr<firn::any_sink> data_;
  std::size_t left_ = 0;
  bool is_first_ = true;
};

void run_and_print(session& job, firn::sql_session& sql, const script& statements) {
  result_printer results(job, statements);
  job.out.allow_progress();
  sql.run_script(statements.text, [&](const firn::frame& result) { results.print(sql, result); }, statements.name);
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

constexpr std::string_view prompt_help = R"(A statement may span lines, and runs when a semicolon ends it.

  CREATE STAGE files URL = 'file:///data/';    names a folder of files
  LIST @files;                                 lists them
  CREATE TABLE t (id INT, name TEXT);
  COPY INTO t FROM @files FILE_FORMAT = (SKIP_HEADER = 1);
  SELECT * FROM t LIMIT 10;
  SHOW TABLES;
  DESCRIBE TABLE t;

Ctrl-C cancels a statement. exit, quit or Ctrl-D leaves.
docs/sql.md lists all statements.
)";

/// Whether a line is one of these words, with or without a semicolon.
bool is_one_of(std::string_view line, std::string_view words) {
  const std::size_t end = line.find_last_not_of("; \t\r\n") + 1;
  const std::size_t begin = std::min(line.find_first_not_of(" \t"), end);
  const std::vector<std::string_view> known = words_of(words);
  return std::find(known.begin(), known.end(), lower_case(line.substr(begin, end - begin))) != known.end();
}

void converse(session& job, firn::sql_session& sql) {
  begin_prompt();
  job.out.remark("End a statement with a semicolon. Type help for examples, and exit to leave.");
  std::string text;
  for (;;) {
    const typed_line line = read_line(text.empty() ? "firn> " : "   -> ");
    if (line.end == typed_line::ending::end_of_input) break;
    if (text.empty() && line.end == typed_line::ending::enter) {
      if (is_one_of(line.text, R"(exit quit .exit .quit \q !exit !quit)")) break;
      if (is_one_of(line.text, R"(help ? .help \? \h !help)")) {
        job.out.print(prompt_help);
        continue;
      }
    }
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

/// Statements hold their own options. `--set` is for the memory of queries and the format of the output.
void take_options(session& job) {
  std::vector<std::string_view> of_output = words_of("COMPRESSION FIELD_DELIMITER RECORD_DELIMITER");
  for (const firn::option_info& option : firn::list_options()) {
    if (option.group == "output") of_output.push_back(option.name);
  }
  for (const auto& [used, value] : job.given.flags) {
    if (used->name != "set" && used->name != "type") continue;
    const std::string key = upper_case(value.substr(0, value.find('=')));
    if (used->name == "set" && key == "MEMORY_LIMIT") {
      job.ctx.query_memory = job.options.memory_limit;
    } else if (used->name == "type" || !wants_data(job) ||
               std::find(of_output.begin(), of_output.end(), key) == of_output.end()) {
      refuse_usage("--set and --type do not apply to SQL, but for MEMORY_LIMIT and the format of --to or -o",
                   "write options and types in the statements");
    }
  }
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
  take_options(job);
  if (!file && operands.size() == 1 && ::isatty(STDIN_FILENO) != 0) {
    if (job.given.has("output"))
      refuse_usage("-o does not apply to the prompt", "give the query as TEXT or with --file");
    firn::sql_session sql = open_sql_session(job, database_of(job, open_database));
    converse(job, sql);
    return exit_done;
  }
  const script whole = operands.size() > 1 ? script{"", operands[1]} : read_script(file.value_or("-"), job.ctx);
  job.stop_on_signals();
  firn::sql_session sql = open_sql_session(job, database_of(job, open_database));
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
