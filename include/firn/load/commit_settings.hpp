#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <firn/core/options.hpp>

namespace firn::detail {

/// What the options mean for which files a load takes and for what it keeps, resolved once.
struct commit_settings {
  bool stores = true;
  /// False for a table that nobody will load files into again: no hashes, and it is made even if it has no columns.
  bool keeps_history = true;
  std::optional<std::uint64_t> preview_rows{};

  bool forces = false;
  bool rechecks_bad_files = false;  ///< Whether a file that was loaded with bad rows is read again.
  bool skips_equal_files = false;
  on_changed_file on_changed = on_changed_file::error;
  std::uint64_t size_limit = UINT64_MAX;

  bool purges = false;
  std::string rejects{};
  bool reports_failed_only = false;
  bool loads_growth = true;  ///< Whether a file that has only grown loads its new records, or counts as changed.
};

inline commit_settings commit_settings_of(const options& opts, bool keeps_history = true) {
  using result = validation_mode::result;
  const result returns = opts.validation_mode.returns;
  const bool only_checks = keeps_history && (opts.dry_run || returns != result::none);
  return {
      .stores = !only_checks,
      .keeps_history = keeps_history,
      .preview_rows = only_checks && returns == result::rows ? std::optional(opts.validation_mode.rows) : std::nullopt,
      .forces = opts.force,
      .rechecks_bad_files = returns == result::all_errors,
      .skips_equal_files = opts.skip_equal_files && !opts.force,
      .on_changed = opts.on_changed_file,
      .size_limit = opts.size_limit.value_or(UINT64_MAX),
      .purges = opts.purge && !only_checks,
      .rejects = opts.rejects,
      .reports_failed_only = opts.return_failed_only};
}

}  // namespace firn::detail
