#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/plan/make_plan.hpp>
#include <firn/scan/scan.hpp>

namespace firn::detail {

/// The files of one call, from their first pass to a plan that all of them fit.
class ingest {
 public:
  [[FIRN_SMALL]] ingest(job& call, std::vector<input> inputs) : files(inputs.size()), call_(&call) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      files[i].source = std::move(inputs[i]);
      files[i].hashes = !call.opts.include_metadata.empty();
    }
  }

  /// Reads each file that has not failed already.
  [[FIRN_SMALL]] void scan(scan_mode mode) {
    mode_ = mode;
    std::vector<scanned_file*> fresh;
    for (scanned_file& file : files) {
      if (!file.profile.failed) fresh.push_back(&file);
    }
    scan_files(*call_, fresh, mode_);
    settle();
    check_declared_names();
  }

  /// Plans until no file is refused or has to be read again. Each round settles at least the first such file.
  [[FIRN_SMALL]] void settle() {
    std::vector<const file_profile*> profiles(files.size());
    for (std::size_t f = 0; f < files.size(); ++f) profiles[f] = &files[f].profile;
    for (std::size_t round = 0; round <= 8 * files.size(); ++round) {
      plan = make_plan(profiles, call_->table, call_->rules.nested);
      if (call_->rules.survey != nullptr && call_->rules.survey(*call_, files, plan)) continue;
      const std::size_t allowed = call_->table != nullptr ? call_->table->columns.size() : 0;
      if (plan.columns.size() - (plan.rescued ? 1 : 0) > std::max<std::uint64_t>(call_->opts.max_columns, allowed)) {
        throw too_many_columns(call_->opts, true);
      }
      std::vector<scanned_file*> again;
      bool refused = false;
      for (std::size_t f = 0; f < files.size(); ++f) {
        if (const auto& refusal = plan.files[f].refusal) {
          fail_file(*call_, files[f].profile, *refusal);
          refused = true;
        } else if (add_overrides(files[f], plan.files[f], allowed)) {
          again.push_back(&files[f]);
        }
      }
      if (!refused && again.empty()) return call_->table != nullptr ? call_->table->check_size(plan) : void();
      if (!refused) scan_files(*call_, again, mode_);
    }
    throw std::logic_error("firn: the files do not settle on a schema");
  }

  void limit_errors() {
    std::uint64_t room = call_->opts.max_errors_kept;
    for (scanned_file& file : files) detail::limit_errors(file.profile, room);
  }

  std::vector<scanned_file> files;
  table_plan plan;

 private:
  /// Returns whether the plan asks something else of the file than it was checked for.
  [[FIRN_SMALL]] static bool add_overrides(scanned_file& file, const placed_file& placed, std::size_t table_width) {
    bool again = !placed.overrides.empty();
    for (const field_override& wanted : placed.overrides) {
      field_override& own = override_for(file, wanted.own_name);
      own.held = wanted.held;
      if (wanted.spelling != spelling::none) own.spelling = wanted.spelling;
    }
    for (std::size_t i = 0; i < placed.fields.size(); ++i) {
      std::optional<std::size_t> column = placed.fields[i].column;
      if (column >= table_width) column.reset();
      if (column == file.goals[i].place.column || file.profile.fields[i].origin == field_origin::metadata) continue;
      override_for(file, file.goals[i].own_name).column.emplace(column);
      again = true;
    }
    return again;
  }

  [[FIRN_SMALL]] static field_override& override_for(scanned_file& file, const std::string& own_name) {
    auto at = find_override(file.overrides, own_name);
    if (at == file.overrides.size() || file.overrides[at].own_name != own_name) {
      file.overrides.insert(file.overrides.begin() + static_cast<std::ptrdiff_t>(at), {own_name});
    }
    return file.overrides[at];
  }

  /// A type for a column that does not exist is a slip of the pen, and the column that was meant would go untyped.
  [[FIRN_SMALL]] void check_declared_names() const {
    if (plan.columns.empty() && std::none_of(files.begin(), files.end(), [](const auto& f) { return f.profile.rows; }))
      return;
    for (const std::string& name : call_->opts.selected_columns) {
      if (!has_field(name) && !plan.schema().find(name)) refuse_selected(name);
    }
    for (const column_options& own : call_->opts.columns) {
      const bool checked = own.type && !plan.columns.empty() && call_->opts.selected_columns.empty();
      if (checked && !has_field(own.name)) static_cast<void>(plan.schema().index_of(own.name));
    }
  }

  [[nodiscard, FIRN_SMALL]] bool has_field(const std::string& name) const {
    const std::string folded = case_folded(name);
    for (const scanned_file& file : files) {
      for (const column_goal& goal : file.goals) {
        if (case_folded(goal.own_name) == folded) return true;
      }
    }
    return false;
  }

  job* call_;
  scan_mode mode_;
};

}  // namespace firn::detail
