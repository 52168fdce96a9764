#pragma once

#include <memory>
#include <utility>

#include <firn/load/copy.hpp>
#include <firn/store/database.hpp>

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

inline dataset read_files(const policies& rules, const source& from, options opts, const context& ctx) {
  if (opts.purge) throw_usage("PURGE would remove files whose rows are only in memory", "load them into a table");
  opts.dry_run = false;
  opts.validation_mode = {};
  const database scratch = database::in_memory();
  load_report report = copy_files(rules, store_of(scratch), "rows", true, from, opts, ctx, {.keeps_history = false});
  return {scratch.table("rows").snapshot(), std::move(report)};
}

}  // namespace detail
}  // namespace firn
