#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/lattice/rules/moment_kernel.hpp>

namespace firn::rule {

/// DATE, TIMESTAMP_NTZ and TIMESTAMP_TZ. A column has one layout, beside which ISO dates may stand.
struct date_time {
  struct state {
    std::uint16_t layouts = 0;  ///< A bit for each layout seen, but for ISO and given ones.
    bool day_first = true;
    bool month_first = true;
    bool order_matters = false;
    bool has_time = false;
    bool has_zone = false;
    bool lacks_zone = false;
    bool doubtful_century = false;
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    const auto moment = detail::read_moment(text, opts);
    if (!moment) return false;
    const bool given = moment->layout == detail::date_layout::given;
    const spelling order = given ? opts.date_order : spelling::none;
    if (!given && moment->layout != detail::date_layout::iso)
      seen.layouts |= detail::moment_forms::bit_of(moment->layout);
    seen.day_first = seen.day_first && moment->day_first && order != spelling::month_first;
    seen.month_first = seen.month_first && moment->month_first && order != spelling::day_first;
    seen.order_matters = seen.order_matters || moment->day_first != moment->month_first;
    seen.has_time = seen.has_time || moment->time;
    (moment->offset_minutes ? seen.has_zone : seen.lacks_zone) = true;
    seen.doubtful_century = seen.doubtful_century || moment->doubtful_century;
    return true;
  }

  static constexpr candidate_list candidates(const state& seen) {
    candidate_list result;
    if ((seen.layouts & (seen.layouts - 1)) != 0 || (seen.has_zone && seen.lacks_zone)) return result;
    const auto add = [&](const type& as) {
      const bool either = seen.day_first && seen.month_first && !seen.order_matters;
      if (seen.day_first) result.push_back({as, either ? spelling::none : spelling::day_first, seen.doubtful_century});
      if (seen.month_first && !either) result.push_back({as, spelling::month_first, seen.doubtful_century});
    };
    if (!seen.has_time) add(type::date());
    add(seen.has_zone ? type::timestamp_tz() : type::timestamp_ntz());
    return result;
  }

  using kernel = detail::moment_kernel;

  static std::optional<kernel> fast(const state& seen, const rule_options& opts, const candidate& as) {
    using detail::date_layout;
    using forms = detail::moment_forms;
    // A value in a given format rules out the other order of day and month.
    const bool given = !(opts.date_order == spelling::day_first && seen.month_first) &&
                       !(opts.date_order == spelling::month_first && seen.day_first);
    const unsigned layouts =
        seen.layouts | forms::bit_of(date_layout::iso) | (given ? forms::bit_of(date_layout::given) : 0U);
    const bool reads_open = seen.order_matters && opts.date_order != spelling::undecided;
    return kernel({.dates = !seen.has_zone,
                   .local_times = seen.has_time && !seen.has_zone,
                   .zoned_times = seen.has_zone,
                   .layouts = static_cast<std::uint16_t>(layouts),
                   .order = reads_open ? as.spelling : spelling::none,
                   .either_order = seen.day_first && seen.month_first,
                   .doubtful_century = seen.doubtful_century},
                  opts);
  }
};

}  // namespace firn::rule
