#pragma once

#include <memory>
#include <string>

#include <firn/core/context.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/options.hpp>
#include <firn/io/source.hpp>
#include <firn/load/report.hpp>
#include <firn/scan/policies.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/load/copy.hpp>
#endif

// A load as a program's own files see it, with nothing of the store.
namespace firn::detail {

class store;

/// Loads into the table of this name, which is made if it is missing and `creates` is set.
FIRN_ENTRY_POINT load_report copy_files(const policies& rules, const std::shared_ptr<store>& database,
                                        const std::string& table, bool creates, const source& from, const options& opts,
                                        const context& ctx);

#ifdef FIRN_DEFINES_ENGINE

load_report copy_files(const policies& rules, const std::shared_ptr<store>& database, const std::string& table,
                       bool creates, const source& from, const options& opts, const context& ctx) {
  return copy_files(rules, database, table, creates, from, opts, ctx, {});
}

#endif

}  // namespace firn::detail
