#include "profiles.hpp"

#include <algorithm>
#include <utility>

#include <firn/infer/profile_file.hpp>
#include <firn/io/listing.hpp>

#include "engine.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// Only a file that was named, or that has the ending, is opened to see. One that cannot be is left to `ON_ERROR`.
bool is_profile(const firn::input& file, const std::vector<std::string>& sorted_paths) {
  const bool named = file.identity.empty() || std::binary_search(sorted_paths.begin(), sorted_paths.end(), file.name);
  try {
    return (named || file.name.ends_with(".profile")) && firn::is_saved_profile(file);
  } catch (const firn::error&) {
    return false;
  }
}

}  // namespace

firn::profile profile_of(session& job, std::vector<std::string> paths) {
  std::vector<firn::profile> parts;
  std::vector<firn::input> data;
  std::sort(paths.begin(), paths.end());
  for (firn::input& file : firn::list_files(paths, job.options, job.ctx)) {
    is_profile(file, paths) ? parts.push_back(firn::read_profile(file)) : data.push_back(std::move(file));
  }
  if (parts.empty() || !data.empty()) parts.push_back(job.lattice().infer(std::move(data), job.options, job.ctx));
  firn::profile whole = parts.size() == 1 ? parts.front() : firn::merge(parts);
  report_findings(job.out, whole);
  if (whole.sampled()) {
    const auto total = whole.bytes();
    job.out.notes(
        {{.cause = fmt::format("the types are a guess from a sample of {}", counted(whole.rows(), "row")),
          .reason = fmt::format("{} {}bytes were read", whole.bytes_read(), total ? fmt::format("of {} ", *total) : ""),
          .remedy = "to be sure, set neither SAMPLING nor MAX_RECORDS_PER_FILE"}});
  }
  return whole;
}

void report_findings(console& out, const firn::profile& found) {
  out.notes(found.notes());
  out.errors(found.errors());
  if (found.files_skipped() != 0) {
    out.warn(fmt::format("{}; {} skipped whole", counted(found.errors_seen(), "error"),
                         counted(found.files_skipped(), "file")));
  } else if (found.errors_seen() != 0) {
    out.warn(counted(found.errors_seen(), "row") + " rejected");
  }
}

}  // namespace cli
