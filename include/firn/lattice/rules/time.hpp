#pragma once

#include <string_view>

#include <firn/lattice/rule.hpp>

namespace firn::rule {

/// TIME: `23:59`, `23:59:59.123456789`, `1:05 PM`, or as `TIME_FORMAT` says.
struct time : detail::stateless_rule {
  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& opts) {
    return detail::read_time(text, opts).has_value();
  }
  static constexpr candidate_list candidates(const state& /*seen*/) { return {{type::time()}}; }
};

}  // namespace firn::rule
