#pragma once

#include <functional>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/snapshot.hpp>

namespace firn::detail {

struct job;
struct scanned_file;
class table_rules;

/// What firn's own front ends add to a load.
struct copy_extras {
  bool keeps_history = true;  ///< See `commit_settings`.
  /// May add to the commit, or throw to refuse it.
  std::function<void(commit_request&)> before_commit{};
  /// In the place of the table's own: one for each column, as the load finds it.
  std::function<std::vector<column_constraints>(const snapshot&)> constraints{};
  /// Where the files lie, if that is not one of the context's file systems.
  const file_system* remote = nullptr;
  /// As in Snowflake, a file that has grown then loads whole. Errors give statements in the place of a reload.
  bool is_sql = false;
  /// Whether later loads will have the same options, so that a rename need not match a field of this one.
  bool is_one_of_many = false;
  /// For a reload: readies the table and the files, in the place of the look at load history.
  std::function<void(job&, table_rules&, std::vector<scanned_file>&)> prepare{};
};

}  // namespace firn::detail
