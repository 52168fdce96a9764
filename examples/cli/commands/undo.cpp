#include <fmt/format.h>

#include <cstdint>
#include <set>
#include <string>

#include <firn/load/undo.hpp>

#include "../report.hpp"
#include "../session.hpp"
#include "../store.hpp"
#include "../text.hpp"

namespace cli {
namespace {

std::string undo_json(const firn::undo_report& done) {
  std::string head = json_object({{"commit", count_value(done.commit)},
                                  {"time", firn::zoned_timestamp{done.time}},
                                  {"rows_before", count_value(done.rows_before)},
                                  {"rows_after", count_value(done.rows_after)},
                                  {"drops_table", done.drops_table}});
  head.pop_back();
  return fmt::format("{}, \"files\": {}, \"restored_files\": {}, \"changes\": {}}}\n", head,
                     report_of(done.files).json(), report_of(done.restored_files).json(),
                     report_of(done.changes).json());
}

std::string undo_text(const firn::undo_report& done, bool dry_run) {
  std::string text = fmt::format("{} commit {}, of {}\n", dry_run ? "would undo" : "undid", done.commit,
                                 firn::to_string(firn::value(firn::zoned_timestamp{done.time})));
  std::set<std::string> restored;
  for (const firn::load_record& file : done.restored_files) restored.insert(file.file);
  for (const firn::load_record& file : done.files) {
    text += fmt::format("  {} of {} ({})\n", restored.contains(file.file) ? "reload" : "load", file.file,
                        counted(file.rows_loaded, "row"));
  }
  for (const firn::load_record& file : done.files) restored.erase(file.file);
  for (const std::string& file : restored) text += fmt::format("  removal of {}\n", file);
  if (done.files.empty() && done.restored_files.empty() && done.changes.empty()) {
    text += "  a change that involved no file, as by a statement or a channel\n";
  }
  for (const firn::schema_change& change : done.changes) text += fmt::format("  {}\n", to_string(change));
  if (done.drops_table) return text + "that load made the table, so the table goes with it\n";
  if (done.rows_before == done.rows_after)
    return text + fmt::format("the table has {}, before and after\n", counted(done.rows_after, "row"));
  return text + fmt::format("the table goes from {} back to {}\n", counted(done.rows_before, "row"), done.rows_after);
}

void keep_commits(session& job, const firn::table& table, std::uint64_t count, bool dry_run) {
  firn::table_settings settings = table.snapshot().settings();
  if (count > firn::table_settings::max_undo_commits) {
    refuse_usage(fmt::format("--keep cannot be {}", count),
                 fmt::format("give at most {}", firn::table_settings::max_undo_commits));
  }
  settings.undo_commits = static_cast<std::uint32_t>(count);
  if (!dry_run) table.configure(settings);
  job.out.print(job.wants_json() ? json_object({{"undo_commits", count_value(count)}}) + '\n'
                                 : fmt::format("the table {} its last {} for undo\n", dry_run ? "would keep" : "keeps",
                                               counted(count, "commit")));
}

}  // namespace

int run_undo(session& job) {
  const firn::table table = existing_table(job);
  const firn::undo_options how{.dry_run = job.options.dry_run, .force = job.options.force || job.given.has("force")};
  if (const auto count = job.given.number("keep")) {
    keep_commits(job, table, *count, how.dry_run);
    return exit_done;
  }
  const firn::undo_report done = firn::undo(table, how);
  job.out.notes(done.notes);
  const auto print = [&] { job.out.print(job.wants_json() ? undo_json(done) : undo_text(done, how.dry_run)); };
  how.dry_run ? print() : print_after("the commit is undone", print);
  return exit_done;
}

}  // namespace cli
