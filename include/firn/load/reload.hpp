#pragma once

#include <memory>
#include <optional>
#include <string>

#include <firn/core/context.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/options.hpp>
#include <firn/io/source.hpp>
#include <firn/load/report.hpp>
#include <firn/scan/policies.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/io/listing.hpp>
#include <firn/load/commit_settings.hpp>
#include <firn/load/continuous.hpp>
#include <firn/load/copy.hpp>
#include <firn/load/reload_run.hpp>
#include <firn/load/unload_run.hpp>
#endif

// The entry points of `reload` and `unload`.
namespace firn::detail {

class store;

FIRN_ENTRY_POINT load_report reload_files(const policies& rules, const std::shared_ptr<store>& database,
                                          const std::string& table, const source& more, const options& opts,
                                          const context& ctx);
FIRN_ENTRY_POINT load_report unload_files(const policies& rules, const std::shared_ptr<store>& database,
                                          const std::string& table, const source& files, const options& opts,
                                          const context& ctx);

#ifdef FIRN_DEFINES_ENGINE

load_report reload_files(const policies& rules, const std::shared_ptr<store>& database, const std::string& table,
                         const source& more, const options& opts, const context& ctx) {
  const bool has_source = !more.locations().empty() || !more.inputs().empty();
  std::optional<file_listing> found;
  load_report done;
  with_turn(database, table, commit_settings_of(opts).stores,
            [&](const std::optional<snapshot>& base, transaction* turn) {
              if (!base) throw_no_table(*database, table);
              if (!found) found = list_source(more, opts, ctx);
              done = reload_run(rules, base, turn, opts, ctx).with(found->files, has_source);
            });
  done.notes.insert(done.notes.begin(), found->notes.begin(), found->notes.end());
  return done;
}

load_report unload_files(const policies& rules, const std::shared_ptr<store>& database, const std::string& table,
                         const source& files, const options& opts, const context& ctx) {
  // Passed over, each of these would let more rows go than were meant.
  refuse_any({{"FILES", !opts.files.empty()},
              {"PATTERN", !opts.pattern.empty()},
              {"MAX_FILE_COUNT", opts.max_file_count.has_value()},
              {"VALIDATION_MODE", opts.validation_mode != validation_mode{}}},
             "an unload");
  load_report done;
  with_turn(database, table, !opts.dry_run, [&](const std::optional<snapshot>& base, transaction* turn) {
    if (!base) throw_no_table(*database, table);
    done = unload_from(rules, base, turn, files, opts, ctx);
  });
  return done;
}

#endif

}  // namespace firn::detail
