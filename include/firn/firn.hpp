#pragma once

#include <functional>
#include <string>

#include <firn/core/describe.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/pattern.hpp>
#include <firn/io/list_files.hpp>
#include <firn/lattice/shipped.hpp>
#include <firn/load/channel.hpp>
#include <firn/load/dataset.hpp>
#include <firn/load/reload.hpp>
#include <firn/load/set_key.hpp>
#include <firn/load/undo.hpp>
#include <firn/load/watch.hpp>
#include <firn/pipeline.hpp>
#include <firn/read/json.hpp>
#include <firn/store/database.hpp>
#include <firn/store/rows.hpp>
#include <firn/store/shred/paths.hpp>
#include <firn/stream/read_rows.hpp>
#include <firn/structs/decimal_math.hpp>
#include <firn/structs/from_rows.hpp>
#include <firn/version.hpp>
#include <firn/write/ostream.hpp>

// The calls of `pipeline`, with every policy at its default.
namespace firn {
namespace detail {

FIRN_ENTRY_POINT policies default_policies();
/// The same for calls that convert nothing.
FIRN_ENTRY_POINT policies default_checking_policies();
/// With these, a caller that gives none compiles no code to make and destroy them.
FIRN_ENTRY_POINT const options& default_options();
FIRN_ENTRY_POINT const context& default_context();

#ifdef FIRN_DEFINES_ENGINE
// They are never destroyed, as a call may still run on another thread at exit.
const options& default_options() {
  static const auto* const all_unset = new options{};
  return *all_unset;
}
const context& default_context() {
  static const auto* const nothing_lent = new context{};
  return *nothing_lent;
}
policies default_policies() { return policies_of(pipeline{}); }
policies default_checking_policies() { return checking_policies_of(pipeline{}); }
#endif

}  // namespace detail

[[nodiscard]] FIRN_ENTRY_POINT profile infer(const source& from, const options& opts = detail::default_options(),
                                             const context& ctx = detail::default_context());

[[nodiscard]] FIRN_ENTRY_POINT dataset read(const source& from, const options& opts = detail::default_options(),
                                            const context& ctx = detail::default_context());

template <class Struct>
[[nodiscard]] row_reader<Struct> read_rows(const source& from, const options& opts = {}, const context& ctx = {}) {
  return {detail::default_policies(), from, opts, ctx};
}

/// To a sink, or to a function of a `batch`.
template <class Target>
profile convert(const source& from, Target&& target, const options& opts = {}, const context& ctx = {}) {
  return detail::convert_to(detail::default_policies(), from, target, opts, ctx);
}

FIRN_ENTRY_POINT load_report copy_into(const table& target, const source& from,
                                       const options& opts = detail::default_options(),
                                       const context& ctx = detail::default_context());

FIRN_ENTRY_POINT load_report load(const database& target, const std::string& table, const source& from,
                                  const options& opts = detail::default_options(),
                                  const context& ctx = detail::default_context());

FIRN_ENTRY_POINT load_report reload(const table& target, const source& more = {},
                                    const options& opts = detail::default_options(),
                                    const context& ctx = detail::default_context());

FIRN_ENTRY_POINT load_report unload(const table& target, const source& files,
                                    const options& opts = detail::default_options(),
                                    const context& ctx = detail::default_context());

FIRN_ENTRY_POINT void watch(const database& target, const std::string& table, const std::string& location,
                            const std::function<void(const load_report&)>& on_load,
                            const options& opts = detail::default_options(),
                            const context& ctx = detail::default_context());

[[nodiscard]] FIRN_ENTRY_POINT channel open_channel(const database& target, const std::string& table,
                                                    const std::string& name,
                                                    const options& opts = detail::default_options(),
                                                    const context& ctx = detail::default_context());

#ifdef FIRN_DEFINES_ENGINE

profile infer(const source& from, const options& opts, const context& ctx) {
  return detail::infer_files(detail::default_checking_policies(), from, opts, ctx);
}

dataset read(const source& from, const options& opts, const context& ctx) {
  return detail::read_files(detail::default_policies(), from, opts, ctx);
}

load_report copy_into(const table& target, const source& from, const options& opts, const context& ctx) {
  return detail::copy_files(detail::default_policies(), store_of(target), target.name(), false, from, opts, ctx);
}

load_report load(const database& target, const std::string& table, const source& from, const options& opts,
                 const context& ctx) {
  return detail::copy_files(detail::default_policies(), store_of(target), table, true, from, opts, ctx);
}

load_report reload(const table& target, const source& more, const options& opts, const context& ctx) {
  return detail::reload_files(detail::default_policies(), store_of(target), target.name(), more, opts, ctx);
}

load_report unload(const table& target, const source& files, const options& opts, const context& ctx) {
  return detail::unload_files(detail::default_policies(), store_of(target), target.name(), files, opts, ctx);
}

void watch(const database& target, const std::string& table, const std::string& location,
           const std::function<void(const load_report&)>& on_load, const options& opts, const context& ctx) {
  detail::watch_files(detail::default_policies(), store_of(target), table, location, on_load, opts, ctx);
}

channel open_channel(const database& target, const std::string& table, const std::string& name, const options& opts,
                     const context& ctx) {
  return {detail::default_policies(), store_of(target), table, name, opts, ctx};
}

#endif

}  // namespace firn
