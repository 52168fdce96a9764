#pragma once

#include <functional>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/snapshot.hpp>

namespace firn::detail {

/// What firn's own front ends add to a load.
struct copy_extras {
  /// False for a table that nobody will load into again: no hashes, and it is made even if it has no columns.
  bool keeps_history = true;
  /// May add to the commit, or throw to refuse it.
  std::function<void(commit_request&)> before_commit{};
  /// In the place of the table's own: one for each column, as the load finds it.
  std::function<std::vector<column_constraints>(const snapshot&)> constraints{};
};

}  // namespace firn::detail
