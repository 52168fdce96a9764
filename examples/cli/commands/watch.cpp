#include "../watch.hpp"

#include <string>
#include <vector>

#include "../store.hpp"

namespace cli {
namespace {

std::string event_line(const std::string& event, const named_values& more, const named_values& own) {
  named_values all{{"event", event}};
  all.insert(all.end(), more.begin(), more.end());
  all.insert(all.end(), own.begin(), own.end());
  return json_object(all) + '\n';
}

}  // namespace

void prepare_watch(session& job) {
  constexpr int patience_seconds = 30;  // A commit is never cut short, and may have to wait for another writer.
  job.stop_on_signals(patience_seconds);
  job.ctx.on_progress = nullptr;
}

void print_events(session& job, const firn::load_report& done, const named_values& more) {
  job.out.notes(done.notes);
  job.out.skipped(done.errors);
  std::string lines;
  for (const firn::schema_change& change : done.changes) lines += event_line("change", more, described(change));
  for (const firn::load_record& file : done.files) lines += event_line("load", more, described(file));
  if (!done.key.empty()) {
    lines += event_line(
        "key", more,
        {{"rows_inserted", count_value(done.rows_inserted)}, {"rows_replaced", count_value(done.rows_replaced)}});
  }
  print_after("the load is stored", [&] { job.out.print(lines); });
}

int run_watch(session& job) {
  const std::vector<std::string>& operands = job.given.operands;
  if (operands.size() == 1) return run_pipes(job);
  if (operands.size() == 2) refuse_usage("DIR is missing", "write firn watch DB TABLE DIR");
  if (operands[0] == ":memory:" && job.options.purge) {
    refuse_usage("PURGE would remove files whose rows are only in memory", "load into a folder");
  }
  prepare_watch(job);
  job.offer_reloads();
  const auto print = [&](const firn::load_report& done) { print_events(job, done, {{"table", operands[1]}}); };
  const table_place to = table_place_of(job, true, made_database);
  job.lattice().watch(to.db, to.table, operands[2], print, job.options, job.ctx);
  return exit_done;
}

}  // namespace cli
