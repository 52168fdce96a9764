#pragma once

#include <functional>
#include <memory>

namespace firn::detail {

struct table_state;
struct stored_rows;
class segment_source;

/// A version of a table, with whatever keeps its segments readable.
struct pinned_table {
  std::shared_ptr<const table_state> state{};
  std::function<std::shared_ptr<const segment_source>(const stored_rows&)> open{};
};

}  // namespace firn::detail
