#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include <firn/core/entry_point.hpp>
#include <firn/lattice/rule.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/simd/iso_moment.hpp>
#endif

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
    if (!given && moment->layout != detail::date_layout::iso) {
      seen.layouts = static_cast<std::uint16_t>(seen.layouts | (1U << static_cast<unsigned>(moment->layout)));
    }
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

  /// Reads the commonest ISO forms.
  struct kernel {
    using stored = std::tuple<date, std::int64_t, zoned_timestamp>;
    bool dates = false;
    bool local_times = false;
    bool zoned_times = false;

    FIRN_KERNEL FIRN_ENTRY_POINT std::size_t check_run(const cell_run& cells, std::size_t& nulls) const;
    [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells, cell_output<date> out) const;
    [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells,
                                                                    cell_output<std::int64_t> out) const;
    [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells,
                                                                    cell_output<zoned_timestamp> out) const;

   private:
    static constexpr unsigned bit(kind k, bool set = true) { return (set ? 1U : 0U) << static_cast<unsigned>(k); }
    [[nodiscard]] constexpr unsigned kinds() const {
      return bit(kind::date, dates) | bit(kind::timestamp_ntz, local_times) | bit(kind::timestamp_tz, zoned_times);
    }
  };

  static std::optional<kernel> fast(const state& seen, const rule_options& opts, const candidate& /*as*/) {
    if (seen.layouts != 0 || !opts.date_format.empty() || !opts.timestamp_format.empty()) return std::nullopt;
    return kernel{!seen.has_zone, seen.has_time && !seen.has_zone, seen.has_zone};
  }
};

#ifdef FIRN_DEFINES_ENGINE

FIRN_KERNEL std::size_t date_time::kernel::check_run(const cell_run& cells, std::size_t& nulls) const {
  return check_each(cells, nulls, [known = kinds()](padded_text text) FIRN_KERNEL_STEP {
    return (bit(detail::iso_moment_at(text.data(), static_cast<unsigned>(text.size())).kind) & known) != 0;
  });
}

FIRN_KERNEL std::size_t date_time::kernel::read_run(const cell_run& cells, cell_output<date> out) const {
  return read_each(cells, out, [](padded_text text, date& item) FIRN_KERNEL_STEP {
    const detail::iso_moment moment = text.size() == 10 ? detail::iso_moment_at(text.data(), 10) : detail::iso_moment{};
    item = to_date(moment.day);
    return moment.kind == kind::date;
  });
}

FIRN_KERNEL std::size_t date_time::kernel::read_run(const cell_run& cells, cell_output<std::int64_t> out) const {
  return read_each(cells, out, [known = kinds()](padded_text text, std::int64_t& micros) FIRN_KERNEL_STEP {
    const detail::iso_moment moment = detail::iso_moment_at(text.data(), static_cast<unsigned>(text.size()));
    micros = moment.local().micros;
    return (bit(moment.kind) & known) != 0;
  });
}

FIRN_KERNEL std::size_t date_time::kernel::read_run(const cell_run& cells, cell_output<zoned_timestamp> out) const {
  return read_each(cells, out, [](padded_text text, zoned_timestamp& item) FIRN_KERNEL_STEP {
    const detail::iso_moment moment = detail::iso_moment_at(text.data(), static_cast<unsigned>(text.size()));
    item = detail::to_zoned(moment.local(), moment.offset_minutes);
    return moment.kind == kind::timestamp_tz;
  });
}

#endif

}  // namespace firn::rule
