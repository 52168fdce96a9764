#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/text/typed_text.hpp>

namespace firn::rule {

/// The digits of numbers that stand beside a unit, for rules such as `percent` and `money`. A rule's `convert` sees one
/// value and not its column, so each value must read in one way: `1,234.50`, `1.234,50`, `12,5`. Alone, a comma before
/// three digits groups thousands, and a point before them is the decimal mark; but where the column, the file's
/// delimiter or `DECIMAL_SEPARATOR` speaks for the other way, the column has no such type.
struct quantity {
  std::uint8_t whole = 1;
  std::uint8_t scale = 0;
  bool points = false;  ///< Whether a value has shown that the decimal mark is a point.
  bool commas = false;
  bool either = false;  ///< Whether a value such as `1.234` could have had either.
  bool unsure = false;  ///< Whether the file's delimiter leaves such a value open.

  static constexpr std::optional<decimal> value_of(std::string_view text) {
    const std::size_t first = std::min(text.find_first_of("0123456789"), text.size());
    const bool padded = text.substr(first).starts_with('0') && text.find_first_of("0123456789", first + 1) == first + 1;
    if (padded || text.ends_with(',') || text.ends_with('.')) return std::nullopt;
    const auto with_point = parse_decimal(text, '.');
    return with_point ? with_point : parse_decimal(text, ',');
  }

  /// Returns false if the text is no number.
  constexpr bool observe(std::string_view text, const rule_options& opts) {
    const auto number = value_of(text);
    if (!number) return false;
    const auto with_point = parse_decimal(text, '.');
    const auto with_comma = parse_decimal(text, ',');
    points = points || !with_comma || opts.decimal_mark == spelling::decimal_point;
    commas = commas || !with_point || opts.decimal_mark == spelling::decimal_comma;
    if (with_point && with_comma && *with_point != *with_comma) {
      either = true;
      unsure = unsure || opts.delimiter == ';' || (opts.delimiter != ',' && number->scale != 0);
    }
    int digits = 0;
    for (int128 rest = number->unscaled; rest != 0; rest /= 10) ++digits;
    whole = static_cast<std::uint8_t>(std::max<int>(whole, digits - number->scale));
    scale = static_cast<std::uint8_t>(std::max<int>(scale, number->scale));
    return true;
  }

  /// The type for these digits, under a name, if all values were read in one way.
  [[nodiscard]] constexpr candidate_list candidates(std::string_view name) const {
    if ((commas && (points || either)) || (unsure && !points) || whole + scale > type::max_precision) return {};
    return {{type::number(whole + scale, scale).named(name)}};
  }

  /// For a kernel: reads an unsigned plain number that this state holds, as its digits at the state's scale.
  constexpr bool read(std::string_view text, std::int64_t& digits) const {
    const char mark = commas ? ',' : '.';
    std::size_t at = 0;
    std::uint64_t sum = 0;
    const auto take_digits = [&] {
      const std::size_t from = at;
      for (; at < text.size() && static_cast<unsigned char>(text[at] - '0') < 10; ++at) {
        sum = (sum * 10) + static_cast<unsigned>(text[at] - '0');
      }
      return at - from;
    };
    std::size_t before = take_digits();
    if (before == 0 || (before > 1 && text.front() == '0')) return false;
    bool grouped = false;
    for (const bool may_group = points && before <= 3 && sum != 0; may_group && at < text.size() && text[at] == ',';) {
      ++at;
      if (take_digits() != 3) return false;
      before += 3;
      grouped = true;
    }
    std::size_t after = 0;
    if (at < text.size() && text[at] == mark && (points || commas)) {
      ++at;
      after = take_digits();
      if (after == 0) return false;
    }
    const bool reads_either_way = grouped ? after == 0 && before <= 6 : after == 3 && before <= 3;
    if (at != text.size() || before > whole || after > scale || reads_either_way) return false;
    for (; after < scale; ++after) sum *= 10;
    digits = static_cast<std::int64_t>(sum);
    return true;
  }

  friend constexpr bool operator==(const quantity&, const quantity&) = default;
};

}  // namespace firn::rule
