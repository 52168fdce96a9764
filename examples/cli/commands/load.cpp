#include "../load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <firn/load/report.hpp>

#include "../report.hpp"
#include "../session.hpp"
#include "../store.hpp"
#include "../text.hpp"

namespace cli {
namespace {

bool stores_nothing(const firn::options& opts) {
  return opts.dry_run || opts.validation_mode != firn::validation_mode{};
}

firn::database database_for(const std::string& place, const firn::options& opts) {
  if (place == ":memory:" && opts.purge)
    refuse_usage("PURGE would remove files whose rows are only in memory", "load into a folder");
  return open_database(place);
}

report preview_of(const firn::load_report& done) {
  report all;
  for (const firn::batch& rows : done.preview) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      named_values& values = all.rows.emplace_back();
      for (std::size_t i = 0; i < rows.columns.size(); ++i)
        values.emplace_back(done.schema[i].name, rows.columns[i].at(row));
    }
  }
  return all;
}

std::size_t count_of(const firn::load_report& done, firn::load_status status) {
  const auto has_status = [&](const firn::load_record& file) { return file.status == status; };
  return static_cast<std::size_t>(std::count_if(done.files.begin(), done.files.end(), has_status));
}

/// A rerun of a folder skips nearly all its files, which would bury the new ones.
std::string file_table(const firn::load_report& done) {
  constexpr std::size_t most_skipped_listed = 5;
  constexpr std::size_t most_on_screen = 20;
  const bool lists_skipped = count_of(done, firn::load_status::skipped) <= most_skipped_listed;
  report files;
  for (const firn::load_record& file : done.files) {
    if (lists_skipped || file.status != firn::load_status::skipped) files.rows.push_back(described(file));
  }
  return files.table("file status rows_parsed rows_loaded errors_seen",
                     terminal_width(STDOUT_FILENO) ? std::optional(most_on_screen) : std::nullopt);
}

std::string totals(const session& job, const firn::load_report& done) {
  const std::size_t skipped = count_of(done, firn::load_status::skipped);
  const std::size_t failed = count_of(done, firn::load_status::failed);
  std::string line =
      counted(done.files.size() - skipped - failed, "file") + (stores_nothing(job.options) ? " to load" : " loaded");
  if (skipped != 0) line += fmt::format(", {} skipped", skipped);
  if (failed != 0) line += fmt::format(", {} failed", failed);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - job.start;
  return fmt::format("{}; {}; {}; {:.2f} s{}", line, counted(done.rows_loaded(), "row"),
                     counted(done.changes.size(), "change"), time.count(),
                     stores_nothing(job.options) ? "; nothing was stored" : "");
}

std::string result_text(const session& job, const firn::load_report& done) {
  const bool previews = job.options.validation_mode.returns == firn::validation_mode::result::rows;
  if (job.wants_json()) {
    return fmt::format("{{\"files\": {}, \"changes\": {}, \"errors\": {}{}{}{}}}\n", report_of(done.files).json(),
                       report_of(done.changes).json(), report_of(done.errors).json(),
                       done.rows_removed != 0 ? fmt::format(", \"rows_removed\": {}", done.rows_removed) : "",
                       done.key.empty() ? ""
                                        : fmt::format(R"(, "rows_inserted": {}, "rows_replaced": {})",
                                                      done.rows_inserted, done.rows_replaced),
                       previews ? ", \"rows\": " + preview_of(done).json() : "");
  }
  if (previews) return preview_of(done).table();
  std::string text = file_table(done);
  for (const firn::schema_change& change : done.changes) text += to_string(change) + '\n';
  if (!done.key.empty()) {
    text += fmt::format("by key {}: {} inserted, {} replaced\n", fmt::join(done.key, ","), done.rows_inserted,
                        done.rows_replaced);
  }
  return text;
}

void report_losses(const session& job, const firn::load_report& done) {
  console& out = job.out;
  std::uint64_t rows = 0;
  std::uint64_t files = 0;
  for (const firn::load_record& file : done.files) {
    if (file.status == firn::load_status::failed) ++files;
    if (file.status == firn::load_status::partially_loaded) rows += file.errors_seen;
  }
  // A dry run lists the bad rows even where the first of them would end the load.
  const bool would_end = stores_nothing(job.options) && job.options.on_error == firn::on_error::abort;
  would_end ? out.errors(done.errors) : out.skipped(done.errors);
  if (rows != 0) out.warn(counted(rows, "row") + " rejected");
  if (files != 0) out.warn(counted(files, "file") + " skipped whole");
}

void apply_load_flags(session& job) {
  job.options.rejects = job.given.value("rejects").value_or(job.options.rejects);
  if (!job.options.rejects.empty()) job.stop_on_signals();
  job.offer_reloads();
}

}  // namespace

void print_load(session& job, const firn::load_report& done) {
  job.out.notes(done.notes);
  report_losses(job, done);
  const auto print = [&] { job.out.print(result_text(job, done)); };
  stores_nothing(job.options) ? print() : print_after("the load is stored", print);
  if (!job.wants_json()) job.out.remark(totals(job, done));
  if (job.wants_json() && stores_nothing(job.options)) job.out.remark("nothing was stored");
}

int run_load(session& job) {
  const std::vector<std::string>& operands = job.given.operands;
  apply_load_flags(job);
  const auto open = [&](const std::string& place) { return database_for(place, job.options); };
  // Never freed: the process is about to end, and that is quicker.
  static const auto* const to = new table_place(table_place_of(job, true, open));
  const std::vector<std::string> paths(operands.begin() + 2, operands.end());
  const firn::load_report done = job.lattice().load(to->db, to->table, paths, job.options, job.ctx);
  print_load(job, done);
  return exit_done;
}

int run_reload(session& job) {
  apply_load_flags(job);
  const table_place to = table_place_of(job, false, existing_database);
  const std::vector<std::string> paths(job.given.operands.begin() + 2, job.given.operands.end());
  print_load(job, job.lattice().reload(to.db.table(to.table), paths, job.options, job.ctx));
  return exit_done;
}

}  // namespace cli
