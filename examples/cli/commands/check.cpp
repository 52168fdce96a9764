#include <fmt/format.h>

#include <vector>

#include "../report.hpp"
#include "../session.hpp"
#include "../store.hpp"
#include "../text.hpp"

namespace cli {

int run_check(session& job) {
  const firn::database db = database_of(job, existing_database);
  const std::vector<firn::diagnostic> damage = db.check();
  job.out.errors(damage);
  if (job.wants_json()) {
    job.out.print(fmt::format("{{\"ok\": {}, \"errors\": {}}}\n", damage.empty(), report_of(damage).json()));
  } else if (damage.empty()) {
    job.out.print(fmt::format("{}: every checksum holds\n", counted(db.tables().size(), "table")));
  }
  return damage.empty() ? exit_done : exit_refused;
}

}  // namespace cli
