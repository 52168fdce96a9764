#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/load/calls.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/load/copy.hpp>
#include <firn/load/watcher.hpp>
#endif

namespace firn::detail {

/// Runs one watcher until the context is stopped.
FIRN_ENTRY_POINT void watch_files(const policies& rules, const std::shared_ptr<store>& database,
                                  const std::string& table, const std::string& location,
                                  const std::function<void(const load_report&)>& on_load, const options& given,
                                  const context& ctx);

#ifdef FIRN_DEFINES_ENGINE

void watch_files(const policies& rules, const std::shared_ptr<store>& database, const std::string& table,
                 const std::string& location, const std::function<void(const load_report&)>& on_load,
                 const options& given, const context& ctx) {
  const options opts = options_for_watch(given);
  const auto load = [&](std::vector<input> files, const copy_extras& extras) {
    return copy_files(rules, database, table, true, std::move(files), opts, ctx, extras);
  };
  const std::string folder = file_system_for(location, ctx) != nullptr ? child_path(location, "") : location;
  require_place_to_watch(folder, opts, ctx);
  watcher files({folder, opts, database, table, load, on_load}, ctx);
  try {
    while (!ctx.stop.stop_requested()) {
      if (!files.load_arrived()) rest(ctx, opts.settle_seconds);
    }
  } catch (const error& failure) {
    if (failure.details().fault != fault::cancelled) throw;
  }
}

#endif

}  // namespace firn::detail
