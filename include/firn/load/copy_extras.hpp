#pragma once

#include <functional>
#include <vector>

#include <firn/scan/column_demand.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/snapshot.hpp>

namespace firn::detail {

/// What firn's own front ends add to a load.
struct copy_extras {
  /// False for a table that nobody will load into again: no hashes, and it is made even if it has no columns.
  bool keeps_history = true;
  /// May add to the commit, or throw to refuse it.
  std::function<void(commit_request&)> before_commit{};
  /// Gives one for each column of the table, as the load finds it.
  std::function<std::vector<column_demand>(const snapshot&)> demands{};
};

}  // namespace firn::detail
