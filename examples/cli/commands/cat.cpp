#include "../output.hpp"
#include "../profiles.hpp"
#include "../session.hpp"

namespace cli {

int run_cat(session& job) {
  // The other options describe the input.
  const firn::options format{.escape_formulas = job.options.escape_formulas,
                             .headroom = job.options.headroom,
                             .memory_limit = job.options.memory_limit,
                             .nested_export = job.options.nested_export,
                             .timestamp_export = job.options.timestamp_export};
  const auto output = open_output(job, format);
  report_findings(job.out, job.lattice().convert(job.list_inputs(job.given.operands), *output, job.options, job.ctx));
  return exit_done;
}

}  // namespace cli
