#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <firn/core/small.hpp>
#include <firn/lattice/column_state.hpp>
#include <firn/lattice/rules/boolean.hpp>
#include <firn/lattice/rules/moment_kernel.hpp>
#include <firn/lattice/rules/number_doubts.hpp>
#include <firn/lattice/rules/number_kernel.hpp>
#include <firn/text/typed_text.hpp>

namespace firn::detail {

/// The state of a column whose built-in type a user declared. It takes what a cast takes, and only its spelling is
/// open. Values strike a spelling out by how they are written, never by not fitting: `1.234` must not become 1234
/// because the column has no decimals. A spelling under which a value does not fit stays, as a candidate of type TEXT.
class declared_state final : public column_state {
 public:
  struct reading {
    bool written = true;
    bool fits = true;
    bool marked = false;
    friend bool operator==(const reading&, const reading&) = default;
  };
  struct facts {
    std::array<reading, 2> readings{};  ///< Point and comma, or day first and month first.
    bool spelling_matters = false;
    bool has_bare = false;  ///< A number with neither mark.
    bool grouped = false;   ///< One with groups, such as `1,234.5`. Their kernel is slower.
    bool doubtful_century = false;
    std::uint8_t currency = 0;
    cell_kinds kinds = 0;

    [[nodiscard]] bool both() const { return readings[0].written && readings[1].written; }
    friend bool operator==(const facts&, const facts&) = default;
  };

  [[FIRN_SMALL]] declared_state(const type& declared, const facts& seen, const rule_options& opts)
      : column_state(seen.kinds, {}), type_(declared), seen_(seen) {
    const bool doubtful =
        is_numeric(declared.kind) && seen.both() && seen.spelling_matters &&
        is_mark_doubtful(opts.delimiter, seen.readings[0].marked, seen.readings[1].marked, seen.has_bare);
    for (std::size_t i = 0; i < (seen.spelling_matters ? 2U : 1U) && seen.kinds != 0; ++i) {
      if (!seen.readings[i].written) continue;
      add_candidate({seen.readings[i].fits ? declared : type::text(),
                     seen.spelling_matters ? spelling_at(i) : spelling::none, seen.doubtful_century,
                     seen.readings[i].marked, doubtful});
    }
    if (candidates().empty()) return;
    const spelling first = candidates().front().spelling;
    if (is_numeric(declared.kind)) numbers_ = {limits_for(first), declared.scale};
    if (declared.kind == kind::date || declared.kind == kind::time || is_timestamp(declared.kind)) {
      moments_.emplace(forms_for(first, opts), opts);
    }
  }
  explicit declared_state(const type& declared) : declared_state(declared, facts{}, {}) {}

  [[nodiscard]] state_ptr after(std::string_view text, cell_kind kind, const rule_options& opts) const override {
    facts next = seen_;
    next.kinds |= bit_of(kind);
    if (is_nested(type_.kind) || kind >= cell_kind::object) {
      const bool same = kind == (type_.kind == kind::object ? cell_kind::object : cell_kind::array);
      if (!same || !is_nested(type_.kind)) next.readings[0].written = next.readings[1].written = false;
    } else if (is_numeric(type_.kind)) {
      observe_number(next, trimmed(text), kind == cell_kind::number ? spelling::decimal_point : opts.decimal_mark,
                     opts);
    } else if (type_.kind == kind::date || is_timestamp(type_.kind)) {
      observe_moment(next, trimmed(text), opts);
    } else if (!takes_other(text, opts)) {
      next.readings[0].fits = next.readings[1].fits = false;
    }
    if (!next.both()) next.spelling_matters = next.has_bare = next.readings[0].marked = next.readings[1].marked = true;
    return next == seen_ ? nullptr : made(next, opts);
  }

  std::size_t check(const cell_run& cells, const rule_options& opts, std::size_t& nulls) const override {
    if (moments_) return moments_->check_run(cells, nulls);
    if (is_numeric(type_.kind)) return numbers_.check_run(cells, nulls);
    return has_boolean_kernel(opts) ? rule::boolean::kernel::check_run(cells, nulls) : 0;
  }

  /// Calls `use` with the kernel for the values that leave this state as it is, if there is one.
  template <class Use>
  void visit_kernel(spelling how, const rule_options& opts, const Use& use) const {
    if (moments_) use(moment_kernel(forms_for(how, opts), opts));
    if (is_numeric(type_.kind)) use(number_kernel{limits_for(how), type_.scale});
    if (has_boolean_kernel(opts)) use(rule::boolean::kernel{});
  }

 private:
  static constexpr auto snowflake_layouts = static_cast<std::uint16_t>(
      moment_forms::bit_of(date_layout::iso) | moment_forms::bit_of(date_layout::day_dash_name) |
      moment_forms::bit_of(date_layout::slashes) | moment_forms::bit_of(date_layout::given));

  [[nodiscard]] spelling spelling_at(std::size_t i) const {
    if (is_numeric(type_.kind)) return i == 0 ? spelling::decimal_point : spelling::decimal_comma;
    return i == 0 ? spelling::day_first : spelling::month_first;
  }

  [[nodiscard, FIRN_SMALL, gnu::noinline]] state_ptr made(const facts& next, const rule_options& opts) const {
    return std::make_shared<const declared_state>(type_, next, opts);
  }

  void observe_number(facts& next, std::string_view text, spelling given, const rule_options& opts) const {
    const bool non_finite = is_non_finite(text);
    bool has_mark = false;
    for (std::size_t i = 0; i < 2; ++i) {
      reading& own = next.readings[i];
      const char mark = mark_of(spelling_at(i));
      const auto amount = own.written && given != spelling_at(1 - i) ? read_amount(text, mark, opts) : std::nullopt;
      const std::uint8_t currency = amount ? amount->currency : std::uint8_t{0};
      const bool same_currency = currency == 0 || seen_.currency == 0 || currency == seen_.currency;
      own.written = own.written && given != spelling_at(1 - i) && (non_finite || amount) && same_currency;
      if (!own.written) continue;
      own.fits = own.fits && (non_finite ? type_.kind == kind::real : holds_number(type_, amount->number));
      if (currency != 0) next.currency = currency;
      next.grouped = next.grouped || (amount && amount->number.group == group_by_other_mark &&
                                      (amount->number.has_mark || amount->number.whole_digits > 6 || !seen_.both()));
      if (text.find(mark) != std::string_view::npos) has_mark = own.marked = next.spelling_matters = true;
    }
    next.has_bare = next.has_bare || !has_mark;
    if (has_mark && given == spelling::undecided && next.both())
      next.readings[0].written = next.readings[1].written = false;
  }

  void observe_moment(facts& next, std::string_view text, const rule_options& opts) const {
    const auto moment = read_moment_for(text, type_.kind, opts);
    for (std::size_t i = 0; i < 2; ++i) {
      reading& own = next.readings[i];
      own.written = own.written && moment && (i == 0 ? moment->day_first : moment->month_first);
      if (own.written) own.fits = own.fits && local_time_as(*moment, type_.kind, spelling_at(i));
    }
    if (!moment) return;
    next.spelling_matters = next.spelling_matters || moment->day_first != moment->month_first;
    next.doubtful_century = next.doubtful_century || moment->doubtful_century;
  }

  [[nodiscard]] bool takes_other(std::string_view text, const rule_options& opts) const {
    if (type_.kind == kind::boolean) return read_any_boolean(trimmed(text), opts).has_value();
    if (type_.kind == kind::time) return read_time(trimmed(text), opts).has_value();
    return type_.kind == kind::text ||
           (type_.kind == kind::binary && read_binary(text, opts.binary_format, [](char) {}));
  }

  [[nodiscard]] bool has_boolean_kernel(const rule_options& opts) const {
    return type_.kind == kind::boolean && rule::boolean::fast(opts);
  }

  [[nodiscard]] moment_forms forms_for(spelling how, const rule_options& opts) const {
    return {.dates = type_.kind != kind::timestamp_tz,
            .local_times = type_.kind == kind::timestamp_ntz,
            .zoned_times = type_.kind == kind::timestamp_tz,
            .times_of_day = type_.kind == kind::time,
            .layouts = opts.snowflake ? snowflake_layouts : std::uint16_t{0xFFFF},
            .order = opts.date_order != spelling::undecided && type_.kind != kind::time ? how : spelling::none,
            .either_order = seen_.both(),
            .doubtful_century = seen_.doubtful_century};
  }

  [[nodiscard]] number_limits limits_for(spelling how) const {
    const bool real = type_.kind == kind::real;
    const unsigned whole =
        real ? 15U : (type_.kind == kind::bigint ? 18U : static_cast<unsigned>(whole_digits_of(type_)));
    number_limits limits{.mark = mark_of(how),
                         .whole = seen_.has_bare ? whole : 0,
                         .marked_whole = whole,
                         .fraction = real ? 31U : type_.scale,
                         .significant = real ? 17U : 31U,
                         .exponent = real,
                         .grouped_whole = seen_.grouped ? whole : 0};
    if (!seen_.both()) return limits;
    // While both marks are possible, a value with one must look like `12.345`, and fit the other way if all did.
    const std::size_t own = how == spelling::decimal_comma ? 1 : 0;
    const reading& other = seen_.readings[1 - own];
    const unsigned room = other.fits ? whole - std::min(whole, 3U) : whole;
    limits.marked_whole = seen_.readings[own].marked ? std::min(room, 3U) : 0;
    limits.grouped_whole = other.marked && (!other.fits || limits.fraction >= 3) ? std::min(whole, 6U) : 0;
    limits.least_fraction = 3;
    limits.fraction = std::min(limits.fraction, 3U);
    limits.marked_zero = limits.exponent = false;
    return limits;
  }

  type type_;
  facts seen_;
  number_kernel numbers_;
  std::optional<moment_kernel> moments_;
};

}  // namespace firn::detail
