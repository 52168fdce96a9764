#pragma once

#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/lattice/rules/moment_kernel.hpp>

namespace firn::rule {

/// TIME: `23:59`, `23:59:59.123456789`, `1:05 PM`, or as `TIME_FORMAT` says.
struct time {
  struct state {
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& opts) {
    return detail::read_time(text, opts).has_value();
  }
  static constexpr candidate_list candidates(const state& /*seen*/) { return {{type::time()}}; }

  using kernel = detail::moment_kernel;
  static std::optional<kernel> fast(const rule_options& opts) { return kernel({.times_of_day = true}, opts); }
};

}  // namespace firn::rule
