#pragma once

#include <memory>
#include <utility>

#include <firn/core/entry_point.hpp>
#include <firn/load/calls.hpp>
#include <firn/store/snapshot.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/load/copy.hpp>
#include <firn/store/database.hpp>
#endif

namespace firn {

/// Files read into memory: a snapshot of a table of their own, and the report of that load.
class dataset : public snapshot {
 public:
  dataset(snapshot rows, load_report report) : snapshot(std::move(rows)), report_(std::move(report)) {}

  [[nodiscard]] const load_report& report() const& { return report_; }
  [[nodiscard]] load_report report() const&& { return report_; }

 private:
  load_report report_;
};

namespace detail {

FIRN_ENTRY_POINT dataset read_files(const policies& rules, const source& from, const options& opts, const context& ctx);

#ifdef FIRN_DEFINES_ENGINE

dataset read_files(const policies& rules, const source& from, const options& opts, const context& ctx) {
  if (opts.purge) throw_usage("PURGE would remove files whose rows are only in memory", "load them into a table");
  const database scratch = database::in_memory();
  load_report report = copy_files(rules, store_of(scratch), "rows", true, from, opts, ctx, {.keeps_history = false});
  return {scratch.table("rows").snapshot(), std::move(report)};
}

#endif

}  // namespace detail
}  // namespace firn
