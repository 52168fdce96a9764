#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <firn/load/report.hpp>

#include "../report.hpp"
#include "../session.hpp"
#include "../store.hpp"
#include "../text.hpp"

namespace cli {
namespace {

/// One line for each file, however many loads it had.
report unloaded_files(const firn::load_report& done) {
  report files;
  std::uint64_t rows = 0;
  for (auto file = done.files.begin(); file != done.files.end(); ++file) {
    rows += file->rows_loaded;
    if (file + 1 != done.files.end() && file[1].file == file->file) continue;
    files.rows.push_back({{"file", file->file}, {"rows_removed", count_value(std::exchange(rows, 0))}});
  }
  return files;
}

}  // namespace

int run_unload(session& job) {
  const table_place from = table_place_of(job, false, existing_database);
  const std::vector<std::string> paths(job.given.operands.begin() + 2, job.given.operands.end());
  const firn::load_report done = job.lattice().unload(from.db.table(from.table), paths, job.options, job.ctx);

  const report files = unloaded_files(done);
  const auto print = [&] {
    job.out.print(job.wants_json()
                      ? fmt::format("{{\"files\": {}, \"rows_removed\": {}}}\n", files.json(), done.rows_removed)
                      : files.table());
  };
  job.out.notes(done.notes);
  job.options.dry_run ? print() : print_after("the files are unloaded", print);
  job.out.remark(fmt::format("{} {}; {}{}", counted(files.rows.size(), "file"),
                             job.options.dry_run ? "to unload" : "unloaded", counted(done.rows_removed, "row"),
                             job.options.dry_run ? "; nothing was changed" : ""));
  return exit_done;
}

}  // namespace cli
