#include "../load.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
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

std::string result_text(const session& job, const firn::load_report& done) {
  const bool previews = job.options.validation_mode.returns == firn::validation_mode::result::rows;
  const report files = report_of(done.files);
  if (job.wants_json()) {
    return fmt::format("{{\"files\": {}, \"changes\": {}, \"errors\": {}{}{}}}\n", files.json(),
                       report_of(done.changes).json(), report_of(done.errors).json(),
                       done.rows_removed != 0 ? fmt::format(", \"rows_removed\": {}", done.rows_removed) : "",
                       previews ? ", \"rows\": " + preview_of(done).json() : "");
  }
  if (previews) return preview_of(done).table();
  std::string text = files.table("file status rows_parsed rows_loaded errors_seen");
  for (const firn::schema_change& change : done.changes) text += to_string(change) + '\n';
  return text;
}

void report_losses(console& out, const firn::load_report& done) {
  std::uint64_t rows = 0;
  std::uint64_t files = 0;
  for (const firn::load_record& file : done.files) {
    if (file.status == firn::load_status::failed) ++files;
    if (file.status == firn::load_status::partially_loaded) rows += file.errors_seen;
  }
  out.errors(done.errors);
  if (rows != 0) out.warn(counted(rows, "row") + " rejected");
  if (files != 0) out.warn(counted(files, "file") + " skipped whole");
}

}  // namespace

void print_load(session& job, const firn::load_report& done) {
  job.out.notes(done.notes);
  report_losses(job.out, done);
  if (stores_nothing(job.options)) job.out.remark("nothing was stored");
  const auto print = [&] { job.out.print(result_text(job, done)); };
  stores_nothing(job.options) ? print() : print_after("the load is stored", print);
}

int run_load(session& job) {
  const std::vector<std::string>& operands = job.given.operands;
  job.options.dry_run = job.options.dry_run || job.given.has("dry-run");
  job.options.rejects = job.given.value("rejects").value_or(job.options.rejects);
  if (!job.options.rejects.empty()) job.stop_on_signals();
  const auto open = [&](const std::string& place) { return database_for(place, job.options); };
  // Never freed: the process is about to end, and that is quicker.
  static const auto* const to = new table_place(table_place_of(job, true, open));
  const std::vector<std::string> paths(operands.begin() + 2, operands.end());
  const firn::load_report done = job.lattice().load(to->db, to->table, paths, job.options, job.ctx);
  print_load(job, done);
  return exit_done;
}

}  // namespace cli
