#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <variant>

#include <firn/column/variant/view.hpp>
#include <firn/lattice/column_state.hpp>

namespace firn::detail {

/// The state of a nested column whose cells are JSON, written as text. No kernel may pass over them.
class json_text_state final : public column_state {
 public:
  /// `as` is the column's type, with a `convert` that gives NULL for what is no JSON.
  explicit json_text_state(const candidate& as, cell_kinds seen = 0, bool fits = true)
      : column_state(seen, {}), as_(as) {
    if (seen != 0 && fits) add_candidate(as);
  }

  static state_ptr start(const type& declared, value (*parse)(std::string_view)) {
    return std::make_shared<const json_text_state>(candidate{.type = declared, .convert = parse});
  }

  [[nodiscard]] state_ptr after(std::string_view text, cell_kind kind, const rule_options& /*opts*/) const override {
    const value parsed = as_.convert(text);
    const auto* held = std::get_if<nested>(&parsed);
    const bool fits = held != nullptr && (as_.type == type::variant() || nested_view(*held).kind() == as_.type.kind);
    return fits && kinds() != 0 ? nullptr : std::make_shared<const json_text_state>(as_, bit_of(kind), fits);
  }

  std::size_t check(const cell_run& /*cells*/, const rule_options& /*opts*/, std::size_t& /*nulls*/) const override {
    return 0;
  }

 private:
  candidate as_;
};

}  // namespace firn::detail
