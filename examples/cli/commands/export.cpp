#include "../output.hpp"
#include "../session.hpp"
#include "../store.hpp"

namespace cli {

int run_export(session& job) {
  const firn::snapshot rows = existing_table(job).snapshot();
  write_table(rows, *open_output(job, job.options), job.ctx);
  return exit_done;
}

}  // namespace cli
