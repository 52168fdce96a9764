#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include <firn/lattice/column_state.hpp>
#include <firn/text/parse.hpp>

namespace firn::detail {

/// The plain values that a type holds.
inline known_values values_of(const type& t, spelling how, const rule_options& opts) {
  if (t.kind == kind::boolean) return {.booleans = opts.true_values.empty() && opts.false_values.empty()};
  if (is_numeric(t.kind)) {
    const unsigned whole = t.kind == kind::number ? t.precision - t.scale : (t.kind == kind::bigint ? 18 : 15);
    return {number_limits{.mark = how == spelling::decimal_comma ? ',' : '.',
                          .whole = whole,
                          .marked_whole = whole,
                          .fraction = t.kind == kind::real ? 31U : t.scale,
                          .significant = t.kind == kind::real ? 17U : 31U,
                          .exponent = t.kind == kind::real}};
  }
  if ((t.kind != kind::date && !is_timestamp(t.kind)) || !opts.date_format.empty() || !opts.timestamp_format.empty())
    return {};
  return {.moments = kind_bit(t.kind) | (t.kind == kind::timestamp_ntz ? kind_bit(kind::date) : 0)};
}

/// The state of a column whose type a user declared. It takes what a cast takes, and only its spelling is open.
/// Values strike a spelling out by how they are written, never by not fitting: `1.234` must not become 1234 because
/// the column has no decimals. A spelling under which a value does not fit stays, as a candidate of type TEXT.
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
    cell_kinds kinds = 0;
    friend bool operator==(const facts&, const facts&) = default;
  };

  declared_state(const type& declared, const facts& seen)
      : column_state(listed(declared, seen), seen.kinds, {}), type_(declared), seen_(seen) {}
  explicit declared_state(const type& declared) : declared_state(declared, facts{}) {}

  [[nodiscard]] state_ptr after(std::string_view text, cell_kind kind, const rule_options& opts) const override {
    facts next = seen_;
    next.kinds |= bit_of(kind);
    const std::array<spelling, 2> both = spellings_of(type_.kind);
    std::array<value, 2> values;
    for (std::size_t i = 0; i < 2; ++i) {
      reading& own = next.readings[i];
      own.written = own.written && is_written(trimmed(text), kind, both[i], opts);
      if (own.written && own.fits && !is_nested(type_.kind)) {
        values[i] = parse_as(text, type_, both[i], opts);
        own.fits = !is_null(values[i]);
      }
      own.marked = own.marked || (is_numeric(type_.kind) && text.find(i == 0 ? '.' : ',') != std::string_view::npos);
      next.spelling_matters = next.spelling_matters || !own.written || own.marked;
    }
    if (!next.readings[0].written || !next.readings[1].written)
      next.readings[0].marked = next.readings[1].marked = true;
    next.spelling_matters = next.spelling_matters || (values[0] != values[1] && !is_non_finite(trimmed(text)));
    return next == seen_ ? nullptr : std::make_shared<const declared_state>(type_, next);
  }

  [[nodiscard]] known_values known(const rule_options& opts) const override {
    known_values result = values_of(type_, candidates().front().spelling, opts);
    if (result.numbers && seen_.readings[0].written && seen_.readings[1].written) result.numbers->marked_whole = 0;
    return result;
  }

 private:
  static std::array<spelling, 2> spellings_of(kind k) {
    if (is_numeric(k)) return {spelling::decimal_point, spelling::decimal_comma};
    return {spelling::day_first, spelling::month_first};
  }

  static std::vector<candidate> listed(const type& declared, const facts& seen) {
    std::vector<candidate> result;
    for (std::size_t i = 0; i < (seen.spelling_matters ? 2U : 1U) && seen.kinds != 0; ++i) {
      if (!seen.readings[i].written) continue;
      result.push_back({seen.readings[i].fits ? declared : type::text(),
                        seen.spelling_matters ? spellings_of(declared.kind)[i] : spelling::none, false,
                        seen.readings[i].marked});
    }
    return result;
  }

  [[nodiscard]] bool is_written(std::string_view text, cell_kind cell, spelling how, const rule_options& opts) const {
    if (type_.kind == kind::object) return cell == cell_kind::object;
    if (type_.kind == kind::array) return cell == cell_kind::array;
    if (cell == cell_kind::object || cell == cell_kind::array) return false;
    if (is_numeric(type_.kind)) {
      const spelling given = cell == cell_kind::number ? spelling::decimal_point : opts.decimal_mark;
      if (given != spelling::none && given != how) return false;
      return is_non_finite(text) || split_number(text, how == spelling::decimal_comma ? ',' : '.');
    }
    if (type_.kind != kind::date && !is_timestamp(type_.kind)) return true;
    const auto moment = read_moment(text, opts);
    return moment && (how == spelling::day_first ? moment->day_first : moment->month_first);
  }

  type type_;
  facts seen_;
};

}  // namespace firn::detail
