#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/small.hpp>
#include <firn/infer/profile.hpp>
#include <firn/io/source.hpp>
#include <firn/scan/policies.hpp>
#include <firn/write/fill_sink.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/convert/write_rows.hpp>
#include <firn/io/listing.hpp>
#include <firn/plan/value_survey.hpp>
#include <firn/scan/optional_parts.hpp>
#include <firn/stream/declared_rows.hpp>
#endif

// What a pipeline's calls do, for those that need no table.
namespace firn::detail {

/// Gets the schema and a function that produces the rows.
using sink_filler = std::function<void(const schema&, const std::function<void(const batch_writer&)>&)>;

FIRN_ENTRY_POINT profile infer_files(const policies& given, const source& from, const options& opts,
                                     const context& ctx);
FIRN_ENTRY_POINT std::vector<std::pair<std::string, value>> sniff_file(const policies& rules, const source& from,
                                                                       const options& opts, const context& ctx);
FIRN_ENTRY_POINT profile convert_files(const policies& given, const source& from, const options& opts,
                                       const context& ctx, const sink_filler& fill);

template <class Target>
profile convert_to(const policies& rules, const source& from, Target& target, const options& opts, const context& ctx) {
  if constexpr (sink<Target>) {
    return convert_files(rules, from, opts, ctx, [&](const schema& columns, const auto& produce) {
      fill_sink_under(rules.lattice, target, columns, produce);
    });
  } else {
    static_assert(batch_function<Target>,
                  "firn: convert takes a sink, with `begin`, `write`, `commit` and `abort`, or a function of a "
                  "`const firn::batch&`");
    function_sink<Target> wrapped(target);
    return convert_to(rules, from, wrapped, opts, ctx);
  }
}

#ifdef FIRN_DEFINES_ENGINE

[[FIRN_SMALL]] inline profile to_profile(ingest& run, const file_listing& found) {
  run.limit_errors();
  auto made = std::make_shared<profile_facts>();
  made->files = std::vector<file_profile>(run.files.size());
  for (std::size_t f = 0; f < run.files.size(); ++f) made->files[f] = std::move(run.files[f].profile);
  made->plan = std::move(run.plan);
  for (const diagnostic& note : found.notes) made->plan.notes.push_back(note);
  made->columns = made->plan.schema();
  return profile(std::move(made));
}

[[FIRN_SMALL]] profile infer_files(const policies& given, const source& from, const options& opts, const context& ctx) {
  const policies rules = given.under(opts);
  job call(rules, opts, ctx);
  file_listing found = list_source(from, opts, ctx);
  ingest run(call, std::move(found.files));
  const checking_job work;
  run.scan({&work, rules.sampling.reads_all() ? nullptr : rules.sampler, true});
  return to_profile(run, found);
}

std::vector<std::pair<std::string, value>> sniff_file(const policies& rules, const source& from, const options& opts,
                                                      const context& ctx) {
  const std::vector<input> inputs = list_files(from, opts, ctx);
  if (inputs.empty()) throw error({.cause = "there is no file to look at"});
  try {
    const file_reader reader = open_reader(inputs[0], inputs[0].open(), rules.readers, opts, ctx);
    std::vector<std::pair<std::string, value>> found{{"TYPE", reader.format}};
    if (!reader.compression.empty()) found.emplace_back("COMPRESSION", reader.compression);
    if (reader.parser)
      found.insert(found.end(), reader.parser->layout().detected.begin(), reader.parser->layout().detected.end());
    return found;
  } catch (const error& failure) {
    diagnostic problem = failure.details();
    if (problem.fault != fault::usage) problem.file = inputs[0].name;
    throw error(std::move(problem));
  }
}

profile convert_files(const policies& given, const source& from, const options& opts, const context& ctx,
                      const sink_filler& fill) {
  const policies rules = given.under(opts);
  job call(rules, opts, ctx);
  file_listing found = list_source(from, opts, ctx);
  if (const auto declared = declared_rows::of(call, found.files)) {
    std::vector<file_profile> files;
    fill(facts_from({declared->with_fields({})})->columns,
         [&](const batch_writer& write) { files = declared->write(std::move(found.files), write); });
    auto made = std::make_shared<profile_facts>(*facts_from(std::move(files)));
    made->plan.notes.insert(made->plan.notes.end(), found.notes.begin(), found.notes.end());
    return profile(std::move(made));
  }
  ingest run(call, std::move(found.files));
  call.progress.passes = 2;
  const checking_job work;
  run.scan({&work});
  fill(run.plan.schema(), [&](const batch_writer& write) { write_rows(call, run, write); });
  // Converting a typed file may still find it damaged, and then it is no part of the profile.
  const bool failed = std::any_of(run.files.begin(), run.files.end(),
                                  [](const auto& file) { return file.typed && file.profile.failed; });
  if (failed) run.settle();
  return to_profile(run, found);
}

#endif

}  // namespace firn::detail
