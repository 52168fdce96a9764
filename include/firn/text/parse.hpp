#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/text/number.hpp>
#include <firn/text/real.hpp>
#include <firn/text/rule_options.hpp>

// From text to a value of a known type. This is what a cast takes, which is more than inference does (`007`, `yes`),
// but nothing is ever rounded or cut. Each function returns NULL for a text that it cannot take.
namespace firn::detail {

template <class T>
value value_or_null(const std::optional<T>& item) {
  return item ? value(*item) : value();
}

inline value parse_number(std::string_view text, const type& as, spelling how) {
  if (as.kind == kind::real && is_non_finite(text)) return nearest_double(text);
  const auto number = split_number(text, how == spelling::decimal_comma ? ',' : '.');
  if (!number) return {};
  if (as.kind == kind::real) return real_holds(*number) ? value(nearest_double(*number)) : value();
  if (as.kind == kind::bigint) return value_or_null(to_bigint(*number));
  const auto unscaled = to_unscaled(*number, as.precision, as.scale);
  return unscaled ? value(decimal{*unscaled, as.scale}) : value();
}

inline value parse_moment(std::string_view text, kind as, spelling how, const rule_options& opts) {
  auto moment = read_moment(text, opts);
  if (moment && opts.in_utc && moment->offset_minutes.value_or(0) == 0) {
    as == kind::timestamp_tz ? void(moment->offset_minutes = 0) : moment->offset_minutes.reset();
  }
  if (!moment || moment->offset_minutes.has_value() != (as == kind::timestamp_tz)) return {};
  std::optional<date> day = moment->day_first ? moment->day_first : moment->month_first;
  if (moment->day_first && moment->month_first && moment->day_first != moment->month_first) {
    if (how != spelling::day_first && how != spelling::month_first) return {};
    if (how == spelling::month_first) day = moment->month_first;
  }
  const time_of_day time = moment->time.value_or(time_of_day{});
  if (as == kind::date) return time.nanos == 0 ? value_or_null(day) : value();
  const timestamp local = to_timestamp(day.value_or(date{}), time);
  return moment->offset_minutes ? value(to_zoned(local, *moment->offset_minutes)) : value(local);
}

inline value parse_boolean(std::string_view text, const rule_options& opts) {
  if (const auto word = read_boolean(text, opts)) return *word;
  return text == "0" || text == "1" ? value(text == "1") : value_or_null(read_boolean_word(text));
}

/// Hex and Base64 differ only in their digits: each stands for `bits` bits.
inline value parse_digits(std::string_view text, std::string_view digits, unsigned bits) {
  binary result;
  unsigned held = 0;
  unsigned count = 0;
  for (const char c : text) {
    const std::size_t digit = digits.find(bits == 4 ? to_lower(c) : c);
    if (digit == std::string_view::npos) return {};
    held = (held << bits) | static_cast<unsigned>(digit);
    count += bits;
    if (count < 8) continue;
    count -= 8;
    result.bytes += static_cast<char>(held >> count);
    held &= (1U << count) - 1;
  }
  return count < bits && held == 0 ? value(std::move(result)) : value();
}

inline value parse_binary(std::string_view text, binary_format format) {
  if (format == binary_format::utf8) return binary{std::string(text)};
  if (format == binary_format::hex) return parse_digits(trimmed(text), "0123456789abcdef", 4);
  text = trimmed(text);
  for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  return parse_digits(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 6);
}

/// For any type but the nested ones.
inline value parse_as(std::string_view text, const type& as, spelling how = spelling::none,
                      const rule_options& opts = {}) {
  switch (as.kind) {
    case kind::boolean: return parse_boolean(trimmed(text), opts);
    case kind::number:
    case kind::bigint:
    case kind::real: return parse_number(trimmed(text), as, how);
    case kind::date:
    case kind::timestamp_ntz:
    case kind::timestamp_tz: return parse_moment(trimmed(text), as.kind, how, opts);
    case kind::time: return value_or_null(read_time(trimmed(text), opts));
    case kind::text: return std::string(text);
    case kind::binary: return parse_binary(text, opts.binary_format);
    default: return {};
  }
}

}  // namespace firn::detail
