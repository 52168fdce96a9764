#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <firn/column/cast.hpp>
#include <firn/expr/literal.hpp>
#include <firn/expr/order.hpp>
#include <firn/expr/path.hpp>
#include <firn/text/snowflake_text.hpp>

// A query's CAST. Unlike a load's, it rounds numbers and drops the parts of a timestamp that the new type lacks.
namespace firn::detail {

inline bool is_moment(kind k) { return k == kind::date || is_timestamp(k); }

/// Whether any value of the one kind can be cast to the other.
inline bool is_castable(kind from, kind to) {
  if (from == to || from == kind::unknown || from == kind::variant || to == kind::text || to == kind::variant)
    return true;
  if (from == kind::text) return !is_nested(to);
  if (is_numeric(from) || from == kind::boolean) {
    return is_numeric(to) || to == kind::boolean || (is_exact_number(from) && is_timestamp(to));
  }
  return is_moment(from) && (is_moment(to) || (is_timestamp(from) && to == kind::time));
}

/// Half away from zero.
inline int128 divide_rounding(int128 number, int128 divisor) {
  const bool up = magnitude_of(number % divisor) >= (magnitude_of(divisor) + 1) / 2;
  return (number / divisor) + (up ? ((number < 0) == (divisor < 0) ? 1 : -1) : 0);
}

inline value rounded_to(decimal number, const type& to) {
  if (number.scale > to.scale)
    number = {divide_rounding(number.unscaled, power_of_ten(number.scale - to.scale)), to.scale};
  if (to.kind == kind::number) return value_or_null(rescaled(number, to.precision, to.scale));
  const auto whole = static_cast<std::int64_t>(number.unscaled);
  return whole == number.unscaled ? value(whole) : value();
}

inline value number_from_text(std::string_view text, const type& to) {
  const auto number = split_plain_number(text);
  if (to.kind == kind::real && is_non_finite(text)) return nearest_double(text);
  if (!number) return {};
  if (to.kind == kind::real) return in_double_range(*number) ? value(nearest_double(*number)) : value();
  const significand found = significand_of(*number);
  const int length = found.digits == 0 ? -1 : found.magnitude + to.scale;
  if (length > type::max_precision) return {};
  int128 kept = 0;
  if (length >= 0) {
    std::string digits = std::string(number->whole).append(number->fraction);
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    const std::size_t next = digits.find_first_not_of('0') + static_cast<std::size_t>(length);
    kept = static_cast<int128>(first_digits(*number, length)) + (next < digits.size() && digits[next] >= '5' ? 1 : 0);
  }
  return rounded_to({number->sign == '-' ? -kept : kept, to.scale}, to);
}

/// The years 1 to 9999.
inline bool is_plain_year(int128 micros) {
  return micros >= to_timestamp(to_date({1, 1, 1})).micros && micros < to_timestamp(to_date({10'000, 1, 1})).micros;
}

inline timestamp timestamp_at(int128 nanos) {
  const auto rest = static_cast<std::uint16_t>(((nanos % 1000) + 1000) % 1000);
  return {static_cast<std::int64_t>((nanos - rest) / 1000), rest};
}

/// A moment without a zone is taken to be in UTC.
inline value moment_as(const zoned_timestamp& moment, kind to) {
  const timestamp local = local_time(moment);
  if (to == kind::date) return date_of(local);
  if (to == kind::time) return time_of(local);
  return to == kind::timestamp_ntz ? value(local) : value(moment);
}

/// With no format the month comes first, and digits alone count from 1970.
inline std::optional<zoned_timestamp> moment_from_text(std::string_view text) {
  if (const auto epoch = read_epoch_by_size(text)) return zoned_timestamp{*epoch};
  const auto moment = read_snowflake_moment(text, {.snowflake = true});
  if (!moment) return std::nullopt;
  return to_zoned(to_timestamp(*moment->month_first, moment->time.value_or(time_of_day{})),
                  moment->offset_minutes.value_or(0));
}

/// A zone is dropped, and so are the decimals of a count from 1970.
inline value time_from_text(std::string_view text) {
  if (const auto epoch = read_epoch_by_size(text))
    return time_of_day{time_of(*epoch).nanos / nanos_per_second * nanos_per_second};
  text_cursor in(text);
  const auto time = take_time(in, false);
  if (time && time != end_of_day && (in.done() || (in.zone() && in.done()))) return *time;
  const auto moment = moment_from_text(text);
  return moment ? moment_as(*moment, kind::time) : value();
}

inline std::optional<zoned_timestamp> moment_of(const value& item) {
  if (const auto* zoned = std::get_if<zoned_timestamp>(&item)) return *zoned;
  if (const auto* local = std::get_if<timestamp>(&item)) return zoned_timestamp{*local};
  if (const auto* text = std::get_if<std::string>(&item)) return moment_from_text(trimmed(*text));
  if (const auto seconds = exact_of(item)) {
    const auto nanos = exact_of(rounded_to(*seconds, type::number(30, 9)));
    if (!nanos || !is_plain_year(nanos->unscaled / 1000)) return std::nullopt;
    return zoned_timestamp{timestamp_at(nanos->unscaled)};
  }
  return std::holds_alternative<date>(item) ? moment_of(cast_scalar(item, type::timestamp_ntz())) : std::nullopt;
}

/// NULL if it fails.
inline value convert_scalar(const value& item, const type& to) {
  const auto* text = std::get_if<std::string>(&item);
  if (is_numeric(to.kind)) {
    if (text != nullptr) return number_from_text(trimmed(*text), to);
    if (to.kind == kind::real && !std::holds_alternative<bool>(item)) return value_or_null(real_of(item));
    if (const auto exact = exact_of(item)) return rounded_to(*exact, to);
    if (const auto* real = std::get_if<double>(&item)) return number_from_text(as_text(*real), to);
  } else if (to.kind == kind::boolean) {
    if (const auto number = real_of(item)) return std::isfinite(*number) ? value(*number != 0) : value();
  } else if (is_moment(to.kind) || to.kind == kind::time) {
    if (text != nullptr && to.kind == kind::time) return time_from_text(trimmed(*text));
    const bool may_be_moment = !exact_of(item) || is_timestamp(to.kind);
    if (const auto moment = may_be_moment ? moment_of(item) : std::nullopt) return moment_as(*moment, to.kind);
    if (text != nullptr) return {};
  }
  return cast_scalar(item, to);
}

/// How to read a text that has digits as a date or a time, when a plain cast cannot. Empty for any other.
inline std::string way_to_moment(std::string_view text, kind to) {
  if ((!is_moment(to) && to != kind::time) || std::none_of(text.begin(), text.end(), is_digit)) return {};
  if (to == kind::time) return "give its format, as in TO_TIME(x, 'HH24.MI')";
  return to == kind::date ? "give its format, as in TO_DATE(x, 'DD/MM/YYYY')"
                          : "give its format, as in TO_TIMESTAMP(x, 'DD/MM/YYYY HH24:MI')";
}

[[noreturn]] inline void throw_not_castable(const std::string& text, const type& to) {
  const std::string way = way_to_moment(text, to.kind);
  throw error({.cause = fmt::format("'{}' cannot be cast to {}", shortened(text), to),
               .value = text,
               .remedy = way + (way.empty() ? "" : "; ") + "TRY_CAST gives NULL for such values"});
}

/// Fills a column with values cast to its type.
class converter {
 public:
  converter(const type& to, bool nulls_failures) : out_(to), nulls_failures_(nulls_failures) {}

  void add(const value& item) {
    if (is_null(item)) return out_.append_null();
    if (const auto* held = std::get_if<nested>(&item)) return add(nested_view(*held));
    if (out_.type().kind == kind::variant) return encode(item);
    const value result = convert_scalar(item, out_.type());
    if (is_null(result) && !nulls_failures_) throw_not_castable(to_string(item), out_.type());
    out_.append(result);
  }

  void add(const nested_view& item) {
    const kind to = out_.type().kind;
    if (to == kind::variant || (is_nested(to) && item.kind() == to)) return encode(item);
    if (item.is_null()) return out_.append_null();
    if (const auto text = to == kind::text ? item.text() : std::nullopt) return out_.append(*text);
    if (to == kind::array) return encode_alone(item);
    const value scalar = item.scalar();
    const auto count = is_timestamp(to) ? exact_of(scalar) : std::nullopt;
    if (count && count->scale == 0) return add(value(to_string(scalar)));  // Its size tells its unit.
    if (!is_null(scalar)) return add(scalar);
    if (to == kind::text) return out_.append(to_string(item));
    if (!nulls_failures_) throw_not_castable(to_string(item), out_.type());
    out_.append_null();
  }

  [[nodiscard]] column finish() const { return out_.finish(); }

 private:
  template <class T>
  void encode(const T& item) {
    encoder_.add(item);
    out_.append(encoder_.finish());
  }

  void encode_alone(const nested_view& item) {
    encoder_.begin_array();
    encoder_.add(item);
    encoder_.end_array();
    out_.append(encoder_.finish());
  }

  column_builder out_;
  variant_builder encoder_;
  bool nulls_failures_;
};

/// Casts each row, or of a nested column what lies at `path`.
inline column convert(const column& from, const type& to, bool nulls_failures = false,
                      std::span<const expr_step> path = {}) {
  if (from.type().kind == kind::number && to.kind == kind::real) return widened(from, to);
  if (from.type().kind == kind::number && to.kind == kind::bigint && from.type().scale == 0 &&
      from.type().precision <= max_narrow_precision) {
    return {to, from.size(), from.null_count(), from.buffers()};
  }
  if (auto wider = path.empty() ? widened_quickly(from, to) : std::nullopt) return std::move(*wider);
  converter out(to, nulls_failures);
  for (std::size_t row = 0; row < from.size(); ++row) {
    if (from.is_null(row) || !is_nested(from.type().kind)) {
      out.add(from.at(row));
    } else {
      const auto found = follow(nested_view(from.get<std::string_view>(row)), path);
      found ? out.add(*found) : out.add(value());
    }
  }
  return out.finish();
}

}  // namespace firn::detail
