#pragma once

#include <memory>
#include <utility>

#include <firn/load/copy.hpp>
#include <firn/store/memory_store.hpp>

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

inline dataset read_files(const policies& rules, const source& from, options chosen, const context& host) {
  if (chosen.purge) throw_usage("PURGE would remove files whose rows are only in memory", "load them into a table");
  chosen.dry_run = false;
  chosen.validation_mode = {};
  const std::shared_ptr<store> scratch = std::make_shared<memory_store>();
  load_report report = copy_files(rules, scratch, "rows", true, from, chosen, host, {.keeps_history = false});
  return {snapshot(scratch->pin("rows").value()), std::move(report)};
}

}  // namespace detail
}  // namespace firn
