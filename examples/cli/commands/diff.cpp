#include <fmt/format.h>

#include <optional>

#include <firn/infer/diff.hpp>

#include "../profiles.hpp"
#include "../report.hpp"
#include "../session.hpp"

namespace cli {

int run_diff(session& job) {
  const firn::profile before = profile_of(job, {job.given.operands[0]});
  const firn::schema_diff found = firn::diff(before, profile_of(job, {job.given.operands[1]}), job.options);
  const auto type_of = [](const std::optional<firn::field>& f) { return f ? type_name(*f) : firn::value{}; };
  report rows;
  for (const auto& [drift, old, changed, refused] : found.differences) {
    rows.rows.push_back({{"drift", to_string(drift)},
                         {"column_name", (old ? old : changed)->name},
                         {"old_type", type_of(old)},
                         {"new_type", type_of(changed)},
                         {"refused", unless_empty(refused)}});
  }
  job.out.print(job.wants_json() ? fmt::format("{{\"fits\": {}, \"differences\": {}}}\n", found.fits(), rows.json())
                                 : rows.table());
  if (!found.fits()) job.out.warn(fmt::format("{} does not fit {}", job.given.operands[1], job.given.operands[0]));
  if (found.differences.empty()) job.out.remark("no drift");
  return found.fits() ? exit_done : exit_refused;
}

}  // namespace cli
