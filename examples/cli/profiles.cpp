#include "profiles.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <firn/infer/profile_file.hpp>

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

/// Names `--lattice rich` if it gives the first rows of a file a type that the columns lack.
void suggest_rich(session& job, const firn::input& file, const firn::schema& found) {
  constexpr std::size_t most_named = 3;
  const auto is_plain = [](const firn::field& column) {
    const bool compact_date = column.type == firn::type::number(8);
    return !column.declared && (column.type == firn::type::text() || compact_date);
  };
  if (std::none_of(found.begin(), found.end(), is_plain)) return;
  firn::options top = job.options;
  top.sampling = "head";
  top.max_records_per_file = 100;
  top.columns.clear();
  firn::context quiet = job.ctx;
  quiet.on_progress = nullptr;
  std::vector<std::string> richer;
  try {
    const firn::schema plain = pipeline_for("lossless").infer(file, top, quiet).schema();
    const firn::schema rich = pipeline_for("rich").infer(file, top, quiet).schema();
    for (std::size_t i = 0; i < std::min(rich.size(), plain.size()); ++i) {
      const auto column = rich[i].type != plain[i].type ? found.find(rich[i].name) : std::nullopt;
      if (column && is_plain(found[*column])) richer.push_back(fmt::format("{} as {}", rich[i].name, rich[i].type));
    }
  } catch (const firn::error&) {
    return;  // The file has been read, and whatever was wrong with it has been said.
  }
  if (richer.empty()) return;
  const bool more = richer.size() > most_named;
  richer.resize(std::min(richer.size(), most_named));
  job.out.notes(
      {{.cause = fmt::format("--lattice rich may read {}{}", fmt::join(richer, ", "), more ? " and more" : "")}});
}

}  // namespace

firn::profile profile_of(session& job, std::vector<std::string> paths, bool suggests_rich) {
  std::vector<firn::profile> parts;
  std::vector<firn::input> data;
  std::sort(paths.begin(), paths.end());
  for (firn::input& file : job.list_inputs(paths)) {
    is_profile(file, paths) ? parts.push_back(firn::read_profile(file)) : data.push_back(std::move(file));
  }
  const std::optional<firn::input> first = data.empty() ? std::nullopt : std::optional(data.front());
  if (parts.empty() || !data.empty()) parts.push_back(job.lattice().infer(std::move(data), job.options, job.ctx));
  firn::profile whole = parts.size() == 1 ? parts.front() : firn::merge(parts);
  report_findings(job.out, whole);
  if (suggests_rich && first && whole.rows() != 0) suggest_rich(job, *first, whole.schema());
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
  out.skipped(found.errors());
  if (found.files_skipped() != 0) {
    out.warn(fmt::format("{}; {} skipped whole", counted(found.errors_seen(), "error"),
                         counted(found.files_skipped(), "file")));
  } else if (found.errors_seen() != 0) {
    out.warn(counted(found.errors_seen(), "row") + " rejected");
  }
}

}  // namespace cli
