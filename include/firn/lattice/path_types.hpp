#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/variant/view.hpp>
#include <firn/lattice/column_state.hpp>
#include <firn/text/format.hpp>

namespace firn::detail {

/// The type of the values at one path within nested values. JSON's scalars go through a lattice, as a column's do, and
/// whatever has a type already joins them as another file's column would.
class path_types {
 public:
  /// Bounds on the paths that are followed in one column.
  static constexpr std::size_t max_paths = 2000;
  static constexpr std::size_t max_depth = 32;

  /// `start` is a lattice's state before any value.
  void observe(const nested_view& item, const state_ptr& start) {
    const kind found = item.kind();
    if (const auto text = item.text()) return observe(*text, cell_kind::string, start);
    if (found == kind::object || found == kind::array) {
      return observe({}, found == kind::object ? cell_kind::object : cell_kind::array, start);
    }
    if (found == kind::boolean) return observe("true", cell_kind::boolean, start);
    if (!is_exact_number(found)) return observe(type{found});
    observe(as_text(decimal_in(item.scalar())), cell_kind::number, start);
  }

  void observe(const type& known) {
    if (known.kind == kind::unknown || (kinds_ != 0 && known == last_known_)) return;
    last_known_ = known;
    // TEXT and VARIANT are no candidates, but what is left without any.
    add(kinds_of(known), takes_anything(known) ? std::vector<candidate>() : candidates_of(known));
  }

  void merge(const path_types& other) {
    if (other.state_) add(other.state_->kinds(), other.state_->candidates());
    if (other.kinds_ != 0) add(other.kinds_, other.candidates_);
  }

  /// Whether the values are of several of JSON's kinds.
  [[nodiscard]] bool is_mixed() const {
    const unsigned kinds = kinds_ | (state_ ? state_->kinds() : 0U);
    return (kinds & (kinds - 1)) != 0;
  }

  [[nodiscard]] type joined(bool mixed_as_text) const {
    path_types all;
    all.merge(*this);
    if (all.kinds_ == 0) return type::unknown();
    return all.candidates_.empty() ? last_resort(all.kinds_, mixed_as_text) : all.candidates_.front().type;
  }

 private:
  /// What JSON would write such values as.
  static cell_kinds kinds_of(const type& t) {
    if (t.kind == kind::variant || t.kind == kind::binary) return bit_of(cell_kind::object) | bit_of(cell_kind::array);
    if (is_nested(t.kind)) return bit_of(t.kind == kind::object ? cell_kind::object : cell_kind::array);
    if (!t.extension().empty()) return bit_of(cell_kind::string);
    return bit_of(is_numeric(t.kind) ? cell_kind::number
                                     : (t.kind == kind::boolean ? cell_kind::boolean : cell_kind::string));
  }

  void observe(std::string_view text, cell_kind kind, const state_ptr& start) {
    if (!state_) state_ = start;
    if (state_ptr next = state_->after(text, kind, {.json = true})) state_ = std::move(next);
  }

  void add(cell_kinds kinds, const std::vector<candidate>& more) {
    candidates_ = kinds_ == 0 ? more : joined_candidates(candidates_, more);
    kinds_ |= kinds;
  }

  state_ptr state_;
  cell_kinds kinds_ = 0;  // These three are of what did not go through `state_`.
  std::vector<candidate> candidates_;
  type last_known_;
};

}  // namespace firn::detail
