#pragma once

#include <cstddef>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/text/cell_kernels.hpp>

namespace firn::rule {

/// BOOLEAN: `true` and `false` in any letter case, and the words of `TRUE_VALUES` and `FALSE_VALUES`.
struct boolean : detail::stateless_rule {
  static constexpr cell_kind json_kind = cell_kind::boolean;

  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& chosen) {
    return detail::read_boolean(text, chosen).has_value();
  }
  static constexpr candidate_list candidates(const state& /*seen*/) { return {{type::boolean()}}; }

  static std::size_t skip_known(const state& /*seen*/, const detail::cells& column, detail::cell_range range,
                                const rule_options& /*chosen*/, detail::null_counter& nulls) {
    return detail::check_booleans(column, range, nulls);
  }
};

}  // namespace firn::rule
