#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/core/function_ref.hpp>
#include <firn/io/listing.hpp>
#include <firn/load/copy_extras.hpp>
#include <firn/load/report.hpp>
#include <firn/scan/policies.hpp>
#include <firn/store/transaction.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/load/copy_run.hpp>
#include <firn/load/reload_advice.hpp>
#endif

namespace firn::detail {

/// Loads into the table of this name, which is made if it is missing and `creates` is set.
FIRN_ENTRY_POINT load_report copy_files(const policies& rules, const std::shared_ptr<store>& database,
                                        const std::string& table, bool creates, const source& from, const options& opts,
                                        const context& ctx, const copy_extras& extras);

#ifdef FIRN_DEFINES_ENGINE

/// Calls `change` with the table, if it exists, and a turn to write, if it `stores`. It is called again if another
/// writer came first.
inline void with_turn(const std::shared_ptr<store>& database, const std::string& table, bool stores,
                      function_ref<void(const std::optional<snapshot>&, transaction*)> change) {
  constexpr int max_attempts = 50;
  for (int attempt = 1;; ++attempt) {
    std::optional<transaction> turn;
    std::optional<snapshot> base;
    if (stores) {
      base = turn.emplace(database, table).base();
    } else if (auto pinned_now = database->pin(table)) {
      base.emplace(std::move(*pinned_now));
    }
    try {
      return change(base, turn ? &*turn : nullptr);
    } catch (const commit_conflict&) {
      if (attempt == max_attempts) throw;
    }
  }
}

load_report copy_files(const policies& rules, const std::shared_ptr<store>& database, const std::string& table,
                       bool creates, const source& from, const options& opts, const context& ctx,
                       const copy_extras& extras) {
  commit_settings how = commit_settings_of(opts, extras.keeps_history);
  how.loads_growth = !extras.is_sql;
  std::optional<file_listing> found;
  load_report done;
  with_turn(database, table, how.stores, [&](const std::optional<snapshot>& base, transaction* turn) {
    if (!base && !creates) throw_no_table(*database, table);
    if (!found) found = list_source(from, opts, ctx);
    if (!how.rejects.empty()) require_place_for_rejects(how.rejects, found->files, ctx);
    reload_advice advice(base, extras, ctx);
    try {
      done = copy_run(rules, base, turn, found->files, opts, how, ctx, extras).run();
    } catch (const error& failure) {
      advice.rethrow(failure);
    }
    advice.complete(done, found->files, how.stores);
  });
  done.notes.insert(done.notes.begin(), found->notes.begin(), found->notes.end());
  return done;
}

#endif

}  // namespace firn::detail
