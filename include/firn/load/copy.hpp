#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/io/listing.hpp>
#include <firn/load/copy_extras.hpp>
#include <firn/load/report.hpp>
#include <firn/scan/policies.hpp>
#include <firn/store/transaction.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/load/copy_run.hpp>
#endif

namespace firn::detail {

/// Loads into the table of this name, which is made if it is missing and `creates` is set.
FIRN_ENTRY_POINT load_report copy_files(const policies& rules, const std::shared_ptr<store>& database,
                                        const std::string& table, bool creates, const source& from, const options& opts,
                                        const context& ctx, const copy_extras& extras);

#ifdef FIRN_DEFINES_ENGINE

load_report copy_files(const policies& rules, const std::shared_ptr<store>& database, const std::string& table,
                       bool creates, const source& from, const options& opts, const context& ctx,
                       const copy_extras& extras) {
  constexpr int max_attempts = 50;
  const commit_settings how = commit_settings_of(opts, extras.keeps_history);
  std::optional<file_listing> found;
  for (int attempt = 1;; ++attempt) {
    std::optional<transaction> turn;
    std::optional<snapshot> base;
    if (how.stores) {
      base = turn.emplace(database, table).base();
    } else if (auto pinned_now = database->pin(table)) {
      base.emplace(std::move(*pinned_now));
    }
    if (!base && !creates) throw_no_table(*database, table);
    if (!found) found = list_source(from, opts, ctx);
    if (!how.rejects.empty()) require_place_for_rejects(how.rejects, found->files, ctx);
    try {
      load_report done = copy_run(rules, base, turn ? &*turn : nullptr, found->files, opts, how, ctx, extras).run();
      done.notes.insert(done.notes.begin(), found->notes.begin(), found->notes.end());
      return done;
    } catch (const commit_conflict&) {
      if (attempt == max_attempts) throw;
    }
  }
}

#endif

}  // namespace firn::detail
