#pragma once

#include <functional>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/snapshot.hpp>

namespace firn::detail {

/// What firn's own front ends add to a load.
struct copy_extras {
  bool keeps_history = true;  ///< See `commit_settings`.
  /// May add to the commit, or throw to refuse it.
  std::function<void(commit_request&)> before_commit{};
  /// In the place of the table's own: one for each column, as the load finds it.
  std::function<std::vector<column_constraints>(const snapshot&)> constraints{};
  /// Where the files lie, if that is not one of the context's file systems.
  const file_system* remote = nullptr;
};

}  // namespace firn::detail
