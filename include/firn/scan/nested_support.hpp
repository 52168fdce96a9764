#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <firn/core/schema.hpp>
#include <firn/io/bytes.hpp>
#include <firn/lattice/column_state.hpp>

namespace firn::detail {

/// Finds the members of one column's nested values, for `INFER_NESTED_TYPES`.
class shape_tally : public interface {
 public:
  virtual void observe(std::string_view bytes) = 0;
  virtual void merge(const shape_tally& other) = 0;
  [[nodiscard]] virtual std::vector<field> children() const = 0;
};

/// The code for nested values. A pipeline whose readers give none does not refer to it, and so does not compile it.
struct nested_support {
  /// `start` is a lattice's state before any value.
  std::unique_ptr<shape_tally> (*new_shape)(const state_ptr& start);
  /// Widens `children` by each of `more`. Returns the index of the last that changed it, or their count.
  std::size_t (*join_children)(std::vector<field>& children, std::span<const std::vector<field>* const> more,
                               bool mixed_as_text);
  /// The first state of a column that takes JSON text, which `parse` reads.
  state_ptr (*json_text)(const type& declared, value (*parse)(std::string_view));
};

}  // namespace firn::detail
