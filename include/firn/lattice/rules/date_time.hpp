#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/text/cell_kernels.hpp>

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
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    const auto moment = detail::read_moment(text, opts);
    if (!moment) return false;
    const bool given = moment->layout == detail::date_layout::given;
    const bool anywhere = given || moment->layout == detail::date_layout::iso;
    const spelling order = given ? opts.date_order : spelling::none;
    seen =
        merge(seen, {.layouts = static_cast<std::uint16_t>(anywhere ? 0 : 1U << static_cast<unsigned>(moment->layout)),
                     .day_first = moment->day_first && order != spelling::month_first,
                     .month_first = moment->month_first && order != spelling::day_first,
                     .order_matters = moment->day_first != moment->month_first,
                     .has_time = moment->time.has_value(),
                     .has_zone = moment->offset_minutes.has_value(),
                     .lacks_zone = !moment->offset_minutes});
    return true;
  }

  static constexpr state merge(const state& a, const state& b) {
    return {.layouts = static_cast<std::uint16_t>(a.layouts | b.layouts),
            .day_first = a.day_first && b.day_first,
            .month_first = a.month_first && b.month_first,
            .order_matters = a.order_matters || b.order_matters,
            .has_time = a.has_time || b.has_time,
            .has_zone = a.has_zone || b.has_zone,
            .lacks_zone = a.lacks_zone || b.lacks_zone};
  }

  static constexpr candidate_list candidates(const state& seen) {
    candidate_list result;
    if ((seen.layouts & (seen.layouts - 1)) != 0 || (seen.has_zone && seen.lacks_zone)) return result;
    const auto add = [&](const type& as) {
      if (seen.day_first && seen.month_first && !seen.order_matters) return result.push_back({as});
      if (seen.day_first) result.push_back({as, spelling::day_first});
      if (seen.month_first) result.push_back({as, spelling::month_first});
    };
    if (!seen.has_time) add(type::date());
    add(seen.has_zone ? type::timestamp_tz() : type::timestamp_ntz());
    return result;
  }

  static detail::known_values known(const state& seen, const rule_options& opts) {
    if (seen.layouts != 0 || !opts.date_format.empty() || !opts.timestamp_format.empty()) return {};
    if (seen.has_zone) return {.moments = detail::kind_bit(kind::timestamp_tz)};
    return {.moments = detail::kind_bit(kind::date) | (seen.has_time ? detail::kind_bit(kind::timestamp_ntz) : 0)};
  }
};

}  // namespace firn::rule
