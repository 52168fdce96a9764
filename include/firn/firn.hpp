#pragma once

#include <functional>
#include <string>

#include <firn/core/describe.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/pattern.hpp>
#include <firn/io/listing.hpp>
#include <firn/lattice/shipped.hpp>
#include <firn/load/channel.hpp>
#include <firn/load/dataset.hpp>
#include <firn/load/watch.hpp>
#include <firn/pipeline.hpp>
#include <firn/read/json.hpp>
#include <firn/store/database.hpp>
#include <firn/store/rows.hpp>
#include <firn/store/shred/paths.hpp>
#include <firn/stream/read_rows.hpp>
#include <firn/structs/from_rows.hpp>
#include <firn/version.hpp>

// The calls of `pipeline`, with every policy at its default.
namespace firn {
namespace detail {

FIRN_ENTRY_POINT policies default_policies();
/// The same for calls that convert nothing.
FIRN_ENTRY_POINT policies default_checking_policies();

#ifdef FIRN_DEFINES_ENGINE
policies default_policies() { return policies_of(pipeline{}); }
policies default_checking_policies() { return checking_policies_of(pipeline{}); }
#endif

}  // namespace detail

[[nodiscard]] inline profile infer(const source& from, const options& opts = {}, const context& ctx = {}) {
  return detail::infer_files(detail::default_checking_policies(), from, opts, ctx);
}

[[nodiscard]] inline dataset read(const source& from, const options& opts = {}, const context& ctx = {}) {
  return detail::read_files(detail::default_policies(), from, opts, ctx);
}

template <class Struct>
[[nodiscard]] row_reader<Struct> read_rows(const source& from, const options& opts = {}, const context& ctx = {}) {
  return {detail::default_policies(), from, opts, ctx};
}

/// To a sink, or to a function of a `batch`.
template <class Target>
profile convert(const source& from, Target&& target, const options& opts = {}, const context& ctx = {}) {
  return detail::convert_to(detail::default_policies(), from, target, opts, ctx);
}

inline load_report copy_into(const table& target, const source& from, const options& opts = {},
                             const context& ctx = {}) {
  return detail::copy_files(detail::default_policies(), store_of(target), target.name(), false, from, opts, ctx);
}

inline load_report load(const database& target, const std::string& table, const source& from, const options& opts = {},
                        const context& ctx = {}) {
  return detail::copy_files(detail::default_policies(), store_of(target), table, true, from, opts, ctx);
}

inline void watch(const database& target, const std::string& table, const std::string& location,
                  const std::function<void(const load_report&)>& on_load, const options& opts = {},
                  const context& ctx = {}) {
  detail::watch_files(detail::default_policies(), store_of(target), table, location, on_load, opts, ctx);
}

[[nodiscard]] inline channel open_channel(const database& target, const std::string& table, const std::string& name,
                                          const options& opts = {}, const context& ctx = {}) {
  return {detail::default_policies(), store_of(target), table, name, opts, ctx};
}

}  // namespace firn
