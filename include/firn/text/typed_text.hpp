#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/text/amount.hpp>
#include <firn/text/number.hpp>
#include <firn/text/rule_options.hpp>
#include <firn/text/snowflake_text.hpp>

// Which texts a known type takes. That is more than inference does (`007`, `yes`), but nothing is ever rounded or cut.
namespace firn {
namespace detail {

constexpr char mark_of(spelling how) { return how == spelling::decimal_comma ? ',' : '.'; }

constexpr bool holds_number(const type& as, const written_number& number) {
  if (as.kind == kind::real) return real_holds(number);
  if (as.kind == kind::bigint) return to_bigint(number).has_value();
  return to_unscaled(number, as.precision, as.scale).has_value();
}

/// Only a format makes the day come first. A date that reads both ways keeps both, for its column to settle.
constexpr std::optional<written_moment> read_snowflake_moment(std::string_view text, const rule_options& opts) {
  const auto moment = read_moment(text, opts);
  if (!moment) return split_rare_moment(text);
  const bool is_in_order = moment->month_first || opts.date_order == spelling::day_first;
  return is_in_order && is_snowflake_layout(moment->layout) ? moment : std::nullopt;
}

constexpr std::optional<timestamp> read_epoch_for(std::string_view text, const rule_options& opts) {
  if (!opts.snowflake) return read_epoch(text);
  return spells_compact_date(text) ? std::nullopt : read_epoch_by_size(text);
}

/// As `read_moment`, with the options for declared types.
constexpr std::optional<written_moment> read_moment_for(std::string_view text, kind as, const rule_options& opts) {
  auto moment = opts.snowflake ? read_snowflake_moment(text, opts) : read_moment(text, opts);
  if (const auto epoch = !moment && opts.epochs ? read_epoch_for(text, opts) : std::nullopt) {
    moment = written_moment{date_layout::given, date_of(*epoch), date_of(*epoch), time_of(*epoch)};
    if (as == kind::timestamp_tz) moment->offset_minutes = 0;
  }
  if (moment && opts.in_utc && moment->offset_minutes.value_or(0) == 0) {
    as == kind::timestamp_tz ? void(moment->offset_minutes = 0) : moment->offset_minutes.reset();
  }
  return moment;
}

/// The local time of a moment, if DATE or a timestamp type holds it.
constexpr std::optional<timestamp> local_time_as(const written_moment& moment, kind as, spelling how) {
  if (moment.offset_minutes.has_value() != (as == kind::timestamp_tz)) return std::nullopt;
  std::optional<date> day = moment.day_first ? moment.day_first : moment.month_first;
  if (moment.day_first && moment.month_first && moment.day_first != moment.month_first) {
    if (how != spelling::day_first && how != spelling::month_first) return std::nullopt;
    if (how == spelling::month_first) day = moment.month_first;
  }
  const time_of_day time = moment.time.value_or(time_of_day{});
  if (as == kind::date && time.nanos != 0) return std::nullopt;
  return to_timestamp(day.value_or(date{}), time);
}

constexpr std::optional<bool> read_any_boolean(std::string_view text, const rule_options& opts) {
  if (const auto word = read_boolean(text, opts)) return word;
  return text == "0" || text == "1" ? text == "1" : read_boolean_word(text);
}

/// Passes each byte of a hex, Base64 or UTF-8 text to `take`. Returns false if the text is not in that format.
template <class Take>
constexpr bool read_binary(std::string_view text, binary_format format, const Take& take) {
  if (format == binary_format::utf8) {
    for (const char c : text) take(c);
    return true;
  }
  const bool hex = format == binary_format::hex;
  const std::string_view digits =
      hex ? "0123456789abcdef" : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const unsigned bits = hex ? 4 : 6;
  text = trimmed(text);
  for (int padding = 0; !hex && padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  unsigned held = 0;
  unsigned count = 0;
  for (const char c : text) {
    const std::size_t digit = digits.find(hex ? to_lower(c) : c);
    if (digit == std::string_view::npos) return false;
    held = (held << bits) | static_cast<unsigned>(digit);
    count += bits;
    if (count < 8) continue;
    count -= 8;
    take(static_cast<char>(held >> count));
    held &= (1U << count) - 1;
  }
  return count < bits && held == 0;
}

[[gnu::noinline]] constexpr std::optional<decimal> parse_any_decimal(std::string_view text, char mark) {
  const auto number = split_number(text, mark);
  if (!number || number->has_exponent ||
      static_cast<std::size_t>(number->whole_digits) + number->fraction.size() > type::max_precision) {
    return std::nullopt;
  }
  int128 digits = 0;
  for (const std::string_view part : {number->whole, number->fraction}) {
    for (const char c : part) digits = is_digit(c) ? (digits * 10) + (c - '0') : digits;
  }
  return decimal{number->sign == '-' ? -digits : digits, static_cast<int>(number->fraction.size())};
}

}  // namespace detail

/// For a rule of your own: the number that a text such as `-1,234.50` spells, with the decimals that it is written
/// with. `mark` is a point or a comma. Nothing for an exponent, for over 38 digits, or for any other text.
[[gnu::always_inline]] constexpr std::optional<decimal> parse_decimal(std::string_view text, char mark = '.') {
  // The usual number, which is short and has no sign or groups, is read here, within the loop of the caller's rule.
  std::uint64_t digits = 0;
  std::size_t after_mark = 0;
  bool usual = text.size() - 1 < 18;
  for (std::size_t i = 0; usual && i < text.size(); ++i) {
    if (detail::is_digit(text[i])) {
      digits = (digits * 10) + static_cast<unsigned>(text[i] - '0');
    } else {
      usual = text[i] == mark && after_mark == 0 && i != 0;
      after_mark = i + 1;
    }
  }
  if (!usual) return detail::parse_any_decimal(text, mark);
  return decimal{digits, after_mark == 0 ? 0 : static_cast<int>(text.size() - after_mark)};
}

/// For a rule of your own: a day of the years 1 to 9999, or nothing if there is no such day.
constexpr std::optional<date> make_date(int year, int month, int day) { return detail::checked_date(year, month, day); }

}  // namespace firn
