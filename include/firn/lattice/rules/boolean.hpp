#pragma once

#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/text/cell_kernels.hpp>

namespace firn::rule {

/// BOOLEAN: `true` and `false` in any letter case, and the words of `TRUE_VALUES` and `FALSE_VALUES`.
struct boolean : detail::stateless_rule {
  static constexpr cell_kind json_kind = cell_kind::boolean;

  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& opts) {
    return detail::read_boolean(text, opts).has_value();
  }
  static constexpr candidate_list candidates(const state& /*seen*/) { return {{type::boolean()}}; }

  static detail::known_values known(const state& /*seen*/, const rule_options& opts) {
    return {.booleans = opts.true_values.empty() && opts.false_values.empty()};
  }
};

}  // namespace firn::rule
