#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <firn/infer/profile.hpp>
#include <firn/infer/scan.hpp>

namespace firn::detail {

/// The files of one call, from their first pass to a plan that all of them fit.
class ingest {
 public:
  ingest(job& call, std::vector<input> inputs) : call_(&call) {
    for (input& one : inputs)
      files.push_back({.source = std::move(one), .hashes = !call.opts.include_metadata.empty()});
  }

  /// Reads each file that has not failed already.
  void scan(scan_mode mode) {
    mode_ = std::move(mode);
    std::vector<scanned_file*> fresh = pointers_to(files);
    std::erase_if(fresh, [](const scanned_file* file) { return file->profile.failed; });
    scan_files(*call_, fresh, mode_);
    settle();
    check_declared_names();
  }

  /// Plans until no file is refused or has to be read again. Each round settles at least the first such file.
  void settle() {
    for (std::size_t round = 0; round <= 8 * files.size(); ++round) {
      std::vector<const file_profile*> profiles;
      for (const scanned_file& file : files) profiles.push_back(&file.profile);
      plan = planner(profiles, call_->table, call_->opts).run();
      std::vector<scanned_file*> again;
      bool refused = false;
      for (std::size_t f = 0; f < files.size(); ++f) {
        if (const auto& refusal = plan.files[f].refusal) {
          fail_file(*call_, files[f].profile, *refusal);
          refused = true;
        } else if (repin(files[f], plan.files[f])) {
          again.push_back(&files[f]);
        }
      }
      if (!refused && again.empty()) return check_new_columns(plan, call_->table);
      if (!refused) scan_files(*call_, again, mode_);
    }
    throw std::logic_error("firn: the files do not settle on a schema");
  }

  void limit_errors() {
    std::uint64_t room = call_->opts.max_errors_kept;
    for (scanned_file& file : files) detail::limit_errors(file.profile, room);
  }

  [[nodiscard]] profile to_profile() && {
    limit_errors();
    std::vector<file_profile> profiles;
    for (scanned_file& file : files) profiles.push_back(std::move(file.profile));
    return profile(std::move(profiles));
  }

  std::vector<scanned_file> files;
  table_plan plan;

 private:
  /// Returns whether the plan asks something else of the file than it was checked for.
  bool repin(scanned_file& file, const placed_file& placed) const {
    bool again = !placed.pins.empty();
    for (const auto& [name, pin] : placed.pins) {
      file.pins[name].held = pin.held;
      if (pin.spelling != spelling::none) file.pins[name].spelling = pin.spelling;
    }
    for (std::size_t i = 0; i < placed.fields.size(); ++i) {
      std::optional<std::size_t> column = placed.fields[i].column;
      if (column >= call_->table.columns.size()) column.reset();
      if (column == file.goals[i].column || file.profile.fields[i].origin == field_origin::metadata) continue;
      file.pins[file.goals[i].own_name].column.emplace(column);
      again = true;
    }
    return again;
  }

  /// A type for a column that does not exist is a slip of the pen, and the column that was meant would go untyped.
  void check_declared_names() const {
    for (const column_options& own : call_->opts.columns) {
      if (!own.type || plan.columns.empty()) continue;
      const std::string folded = case_folded(own.name);
      const auto has_it = [&](const scanned_file& file) {
        return std::any_of(file.goals.begin(), file.goals.end(),
                           [&](const column_goal& goal) { return case_folded(goal.own_name) == folded; });
      };
      if (std::none_of(files.begin(), files.end(), has_it)) static_cast<void>(plan.schema().index_of(own.name));
    }
  }

  job* call_;
  scan_mode mode_;
};

}  // namespace firn::detail
