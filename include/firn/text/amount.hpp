#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/calendar.hpp>
#include <firn/text/number.hpp>
#include <firn/text/rule_options.hpp>

// Spellings that count only where a user has said what the column is: amounts of money, and counts from 1970.
namespace firn::detail {

inline constexpr std::array<std::string_view, 16> currency_signs{"$", "€", "£", "¥", "₹", "₩", "₽", "₺",
                                                                 "₪", "₫", "₴", "₦", "₱", "฿", "₡", "￥"};

/// Takes a currency sign, and the space beside it, off either end. Returns its index plus 1, or 0 if there is none.
constexpr std::uint8_t take_currency(std::string_view& text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  if (text.empty() || (is_digit(text.front()) && is_digit(text.back()))) return 0;
  for (std::size_t i = 0; i < currency_signs.size(); ++i) {
    const std::string_view sign = currency_signs[i];
    if (text.starts_with(sign)) {
      text.remove_prefix(sign.size());
      text.remove_prefix(text.starts_with(no_break_space) ? 2 : 0);
    } else if (text.ends_with(sign)) {
      text.remove_suffix(sign.size());
      text.remove_suffix(text.ends_with(no_break_space) ? 2 : 0);
    } else {
      continue;
    }
    text = trimmed(text);
    return static_cast<std::uint8_t>(i + 1);
  }
  return 0;
}

/// Takes parentheses or a minus at either end off `text`, and returns whether it did.
constexpr bool take_negation(std::string_view& text) {
  if (text.size() > 2 && text.front() == '(' && text.back() == ')') {
    text = trimmed(text.substr(1, text.size() - 2));
  } else if (text.ends_with('-')) {
    text.remove_suffix(1);
  } else if (text.starts_with('+') || take_sign(text) == '\0') {
    return false;
  }
  return true;
}

struct written_amount {
  written_number number;
  std::uint8_t currency = 0;  ///< As `take_currency` gives it.
};

/// A number as ledgers write it: `$1,840.00`, `-$20`, `($12.50)`, `$(12.50)`, `12,50 €`, `12.50-`.
constexpr std::optional<written_amount> split_amount(std::string_view text, char mark) {
  bool negative = take_negation(text);
  const std::uint8_t currency = take_currency(text);
  if (!negative && currency != 0) negative = take_negation(text);
  auto number = split_number(text, mark);
  if (!number || (negative && number->sign != '\0')) return std::nullopt;
  if (negative) number->sign = '-';
  return written_amount{*number, currency};
}

/// What a column of a declared numeric type takes.
constexpr std::optional<written_amount> read_amount(std::string_view text, char mark, const rule_options& opts) {
  if (opts.amounts) return split_amount(text, mark);
  const auto number = split_number(text, mark);
  return number && (opts.groups || number->group == group_none) ? std::optional(written_amount{*number}) : std::nullopt;
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, by the count of digits. Other counts are not taken:
/// `20240331` is no day of 1970.
constexpr std::optional<timestamp> read_epoch(std::string_view text) {
  const std::size_t size = text.size();
  if (size < 10 || size > 19 || (size - 10) % 3 != 0 || count_digits(text) != size || text.front() == '0') {
    return std::nullopt;
  }
  std::int64_t micros = 0;
  int nanos = 0;
  for (std::size_t i = 0; i < 16; ++i) micros = (micros * 10) + (i < size ? text[i] - '0' : 0);
  for (std::size_t i = 16; i < size; ++i) nanos = (nanos * 10) + (text[i] - '0');
  return timestamp{micros, static_cast<std::uint16_t>(nanos)};
}

}  // namespace firn::detail
