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
  std::optional<std::vector<input>> inputs;
  for (int attempt = 1;; ++attempt) {
    std::optional<transaction> turn;
    std::optional<snapshot> base;
    if (!opts.dry_run && opts.validation_mode.returns == validation_mode::result::none) {
      base = turn.emplace(database, table).base();
    } else if (auto found = database->pin(table)) {
      base.emplace(std::move(*found));
    }
    if (!base && !creates) throw_no_table(*database, table);
    if (!inputs) inputs = list_files(from, opts, ctx);
    try {
      return copy_run(rules, base, turn ? &*turn : nullptr, *inputs, opts, ctx, extras).run();
    } catch (const commit_conflict&) {
      if (attempt == max_attempts) throw;
    }
  }
}

#endif

}  // namespace firn::detail
