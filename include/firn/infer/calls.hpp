#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/infer/policies.hpp>
#include <firn/infer/profile.hpp>
#include <firn/io/listing.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/infer/write_rows.hpp>
#endif

// What a pipeline's calls do, for those that need no table.
namespace firn::detail {

/// Gets the schema and a function that produces the rows.
using sink_filler = std::function<void(const schema&, const std::function<void(const batch_writer&)>&)>;

FIRN_ENTRY_POINT profile infer_files(const policies& rules, const source& from, const options& opts,
                                     const context& ctx);
FIRN_ENTRY_POINT std::vector<std::pair<std::string, value>> sniff_file(const policies& rules, const source& from,
                                                                       const options& opts, const context& ctx);
FIRN_ENTRY_POINT profile convert_files(const policies& rules, const source& from, const options& opts,
                                       const context& ctx, const sink_filler& fill);

#ifdef FIRN_DEFINES_ENGINE

profile infer_files(const policies& rules, const source& from, const options& opts, const context& ctx) {
  job call(rules, opts, ctx);
  ingest run(call, list_files(from, opts, ctx));
  run.scan({.sample = call.rules.sampling.reads_all() ? nullptr : scan_sample});
  return std::move(run).to_profile();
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

profile convert_files(const policies& rules, const source& from, const options& opts, const context& ctx,
                      const sink_filler& fill) {
  job call(rules, opts, ctx);
  ingest run(call, list_files(from, opts, ctx));
  call.passes = 2;
  run.scan({});
  fill(run.plan.schema(), [&](const batch_writer& write) { write_rows(call, run, write); });
  return std::move(run).to_profile();
}

#endif

}  // namespace firn::detail
