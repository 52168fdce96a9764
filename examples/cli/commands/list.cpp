#include "../report.hpp"
#include "../session.hpp"

namespace cli {

int run_list(session& job) {
  report files;
  for (const firn::input& file : job.list_inputs(job.given.operands)) {
    files.rows.push_back({{"file", file.name}, {"size", file.size ? count_value(*file.size) : firn::value()}});
  }
  job.out.print(job.wants_json() ? files.json() + '\n' : files.table());
  return exit_done;
}

}  // namespace cli
