#pragma once

#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>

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

  struct kernel {
    using stored = time_of_day;
    bool iso_only;

    bool read(padded_text text, time_of_day& item) const {
      const auto found = detail::parse_time(text, iso_only);
      item = found.value_or(time_of_day{});
      return found.has_value();
    }
  };

  static std::optional<kernel> fast(const rule_options& opts) {
    return opts.time_format.empty() ? std::optional(kernel{opts.json}) : std::nullopt;
  }
};

}  // namespace firn::rule
