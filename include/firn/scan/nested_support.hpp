#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <firn/core/schema.hpp>
#include <firn/lattice/column_state.hpp>

namespace firn::detail {

/// The members of one column's nested values, for `INFER_NESTED_TYPES`.
class nested_shape;
using shape_ptr = std::shared_ptr<nested_shape>;

/// The code for nested values. A pipeline whose readers give none does not refer to it, and so does not compile it.
struct nested_support {
  /// These two make the shape if it is null. `start` is a lattice's state before any value.
  void (*observe)(shape_ptr& shape, std::string_view bytes, const state_ptr& start);
  void (*merge)(shape_ptr& shape, const nested_shape& other);
  std::vector<field> (*children)(const nested_shape& shape, bool mixed_as_text);
  /// Widens `children` by each of `more`. Returns the index of the last that changed it, or their count.
  std::size_t (*join_children)(std::vector<field>& children, std::span<const std::vector<field>* const> more,
                               bool mixed_as_text);
  /// The first state of a column that takes JSON text, which `parse` reads.
  state_ptr (*json_text)(const type& declared, value (*parse)(std::string_view));
};

}  // namespace firn::detail
