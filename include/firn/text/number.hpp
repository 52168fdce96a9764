#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>

// How numbers are written. This file only takes them apart; which of them count as numbers is up to a rule.
namespace firn::detail {

/// What stands between groups of three digits, as bits, so that a set of them is the candidates left.
enum grouping : std::uint8_t {
  group_none = 0,
  group_by_other_mark = 1,  ///< A comma where the decimal mark is a point, and the other way round.
  group_by_space = 2,
  group_by_apostrophe = 4,
  group_any = 7,
};

struct written_number {
  char sign = '\0';
  std::string_view whole{};  ///< With its group separators.
  int whole_digits = 0;
  grouping group = group_none;
  bool has_mark = false;
  std::string_view fraction{};
  bool has_exponent = false;
  bool exponent_signed = false;
  int exponent = 0;  ///< Capped far outside a double's range.
};

/// Longer texts are never numbers. The exact digits of any double fit.
inline constexpr std::size_t max_number_length = 2000;

constexpr std::size_t count_digits(std::string_view text, std::size_t from = 0) {
  std::size_t at = from;
  while (at < text.size() && is_digit(text[at])) ++at;
  return at - from;
}

struct group_separator {
  grouping group = group_none;
  std::size_t size = 0;
};

constexpr group_separator separator_at(std::string_view text, char mark) {
  if (text.empty()) return {};
  if (text.front() == (mark == '.' ? ',' : '.')) return {group_by_other_mark, 1};
  if (text.front() == ' ') return {group_by_space, 1};
  if (text.front() == '\'') return {group_by_apostrophe, 1};
  if (text.starts_with("\xC2\xA0")) return {group_by_space, 2};                                          // No-break.
  if (text.starts_with("\xE2\x80\xAF") || text.starts_with("\xE2\x80\x89")) return {group_by_space, 3};  // Narrow.
  if (text.starts_with("\xE2\x80\x99")) return {group_by_apostrophe, 3};
  return {};
}

/// Takes `+`, `-` or the minus sign U+2212 off `text`, and returns it as `+` or `-`; or 0 if there is none.
constexpr char take_sign(std::string_view& text) {
  if (text.empty() || is_digit(text.front())) return '\0';
  const std::size_t size = text.front() == '-' || text.front() == '+' ? 1 : (text.starts_with("\xE2\x88\x92") ? 3 : 0);
  const char sign = text.front() == '+' ? '+' : '-';
  text.remove_prefix(size);
  return size != 0 ? sign : '\0';
}

/// Takes the digits before the mark off `text`.
constexpr void take_whole_part(std::string_view& text, char mark, written_number& number) {
  std::size_t at = count_digits(text);
  std::size_t digits = at;
  if (digits >= 1 && digits <= 3 && text.front() != '0') {
    for (;;) {
      const group_separator next = separator_at(text.substr(at), mark);
      if (next.size == 0 || count_digits(text, at + next.size) != 3) break;
      if (number.group != group_none && number.group != next.group) break;
      number.group = next.group;
      at += next.size + 3;
      digits += 3;
    }
  }
  number.whole = text.substr(0, at);
  number.whole_digits = static_cast<int>(digits);
  text.remove_prefix(at);
}

constexpr bool take_exponent(std::string_view& text, written_number& number) {
  if (text.empty() || to_lower(text.front()) != 'e') return true;
  text.remove_prefix(1);
  const char sign = take_sign(text);
  number.has_exponent = true;
  number.exponent_signed = sign != '\0';
  const std::size_t digits = count_digits(text);
  for (const char c : text.substr(0, digits)) number.exponent = std::min((number.exponent * 10) + (c - '0'), 99'999);
  if (sign == '-') number.exponent = -number.exponent;
  text.remove_prefix(digits);
  return digits != 0 && number.group == group_none;
}

/// The parts of `text` as a number with the decimal mark `mark`, which is a point or a comma.
constexpr std::optional<written_number> split_number(std::string_view text, char mark) {
  if (text.empty() || text.size() > max_number_length) return std::nullopt;
  written_number number;
  number.sign = take_sign(text);
  take_whole_part(text, mark, number);
  if (text.starts_with(mark)) {
    number.has_mark = true;
    number.fraction = text.substr(1, count_digits(text, 1));
    text.remove_prefix(1 + number.fraction.size());
  }
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (!take_exponent(text, number) || !text.empty()) return std::nullopt;
  return number;
}

/// `NaN`, `inf` or `Infinity`, in any case, with or without a sign.
constexpr bool is_non_finite(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return equals_ignoring_case(text, "nan") || equals_ignoring_case(text, "inf") ||
         equals_ignoring_case(text, "infinity");
}

/// A number without its outer zeros: 0.`digits` times 10^`magnitude`.
struct significand {
  int digits = 0;
  int magnitude = 0;
  uint128 leading = 0;  ///< The first digits, up to 38.
};

constexpr significand significand_of(const written_number& number) {
  significand result{.magnitude = number.whole_digits + number.exponent};
  int zeros = 0;
  for (const std::string_view part : {number.whole, number.fraction}) {
    for (const char c : part) {
      if (!is_digit(c)) continue;
      if (c == '0') {
        result.digits == 0 ? --result.magnitude : ++zeros;
        continue;
      }
      result.digits += zeros + 1;
      if (result.digits <= type::max_precision) {
        result.leading =
            (result.leading * static_cast<uint128>(power_of_ten(zeros + 1))) + static_cast<unsigned>(c - '0');
      }
      zeros = 0;
    }
  }
  return result;
}

/// The first `count` digits (at most 38) as a whole number, filled up with zeros.
constexpr uint128 first_digits(const written_number& number, int count) {
  uint128 result = 0;
  int taken = 0;
  for (const std::string_view part : {number.whole, number.fraction}) {
    for (const char c : part) {
      if (!is_digit(c) || (taken == 0 && c == '0') || taken == count) continue;
      result = (result * 10) + static_cast<unsigned>(c - '0');
      ++taken;
    }
  }
  return result * static_cast<uint128>(power_of_ten(count - taken));
}

/// Whether the nearest double is neither infinite nor, for a number other than 0, zero.
constexpr bool in_double_range(const written_number& number) {
  const significand s = significand_of(number);
  if (s.digits == 0 || (s.magnitude < 309 && s.magnitude > -323)) return true;
  if (s.magnitude == 309) return first_digits(number, 19) <= 1'797'693'134'862'315'806U;
  return s.magnitude == -323 && first_digits(number, 19) > 2'470'328'229'206'232'720U;
}

/// Whether REAL holds it: any exponent in range, a decimal of up to 17 significant digits, a whole number up to 2^53.
constexpr bool real_holds(const written_number& number) {
  if (number.has_exponent) return in_double_range(number);
  const significand s = significand_of(number);
  if (!number.fraction.empty()) return s.digits <= 17 && in_double_range(number);
  return s.magnitude < 16 || (s.magnitude == 16 && first_digits(number, 16) <= std::uint64_t{1} << 53U);
}

/// The number times 10^`scale`, if that is whole and has at most `precision` digits.
constexpr std::optional<int128> to_unscaled(const written_number& number, int precision, int scale) {
  const significand s = significand_of(number);
  if (s.digits == 0) return 0;
  const int length = s.magnitude + scale;
  if (length > precision || length < s.digits) return std::nullopt;
  const int128 magnitude = static_cast<int128>(s.leading) * power_of_ten(length - s.digits);
  return number.sign == '-' ? -magnitude : magnitude;
}

constexpr std::optional<std::int64_t> to_bigint(const written_number& number) {
  const auto whole = to_unscaled(number, 19, 0);
  if (!whole || *whole != static_cast<std::int64_t>(*whole)) return std::nullopt;
  return static_cast<std::int64_t>(*whole);
}

}  // namespace firn::detail
