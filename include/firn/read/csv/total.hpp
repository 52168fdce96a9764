#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/footer.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/text/number.hpp>

namespace firn::detail {

/// Checks that a row which is labelled as a total does sum the others. Give it all rows, that one too.
class total_check {
 public:
  [[FIRN_SMALL]] explicit total_check(const csv_record& total)
      : total_(total), label_(static_cast<std::size_t>(&label_of(total) - total.fields.data())) {
    for (std::size_t column = label_ + 1; column < total.fields.size(); ++column) {
      const std::string_view text = trimmed(total.fields[column].text);
      const look kind = look_of(text);
      if (kind == look::number || kind == look::amount) {
        sums_.push_back({.column = column});
      } else if (kind != look::empty && !is_listed(text, "- -- NA N/A NULL \\N ")) {
        has_other_value_ = true;
      }
    }
  }

  /// Whether the row has numbers and nothing else, so that the others are worth reading.
  [[nodiscard]] bool may_hold() const { return !sums_.empty() && !has_other_value_; }

  [[FIRN_SMALL]] void add(const csv_record& row) {
    ++rows_;
    const csv_field& label = row.fields[label_];
    const look kind = look_of(label.text);
    has_bare_label_ = has_bare_label_ || (!label.quoted && kind == look::text);
    has_typed_label_ = has_typed_label_ || is_typed(kind);
    quotes_plain_words_ =
        quotes_plain_words_ || (label.quoted && is_plain_words(label.text) && !is_total_label(label.text));
    for (sum& each : sums_) {
      each.with_point += number_in(row.fields[each.column].text, '.');
      each.with_comma += number_in(row.fields[each.column].text, ',');
    }
  }

  [[nodiscard, FIRN_SMALL]] bool holds() const {
    // A row equals one other easily, so then it takes a label that does not fit its column.
    if (rows_ < (has_typed_label_ ? 2U : 3U)) return false;
    // Quotes that the other labels lack, or have only where they must, say that this one is data.
    if (total_.fields[label_].quoted && (has_bare_label_ || !quotes_plain_words_)) return false;
    bool some = false;
    for (const sum& each : sums_) {
      const std::string_view text = trimmed(total_.fields[each.column].text);
      if (!is_twice(each.with_point, text, '.') && !is_twice(each.with_comma, text, ',')) return false;
      some = some || each.with_point != 0 || each.with_comma != 0;
    }
    return some;
  }

 private:
  /// A column's sum by either decimal mark, as which one it has is not known here.
  struct sum {
    std::size_t column = 0;
    long double with_point = 0;
    long double with_comma = 0;
  };

  /// Or 0 if it is none.
  [[FIRN_SMALL]] static long double number_in(std::string_view text, char mark) {
    const auto figure = split_figure(trimmed(text), mark);
    if (!figure) return 0;
    const written_number& number = figure->number;
    long double digits = 0;
    for (const std::string_view part : {number.whole, number.fraction}) {
      for (const char c : part) digits = is_digit(c) ? (digits * 10) + (c - '0') : digits;
    }
    digits *= __builtin_powil(10, number.exponent - static_cast<int>(number.fraction.size()));
    return number.sign == '-' ? -digits : digits;
  }

  /// A spreadsheet adds in binary and shows 15 digits, so the last of them may differ.
  [[FIRN_SMALL]] static bool is_twice(long double all, std::string_view total, char mark) {
    const long double twice = 2 * number_in(total, mark);
    return split_figure(total, mark) && __builtin_fabsl(all - twice) <= 1e-13L * __builtin_fabsl(twice);
  }

  const csv_record& total_;
  std::size_t label_;
  std::vector<sum> sums_;
  std::uint64_t rows_ = 0;
  bool has_other_value_ = false;
  bool has_bare_label_ = false;
  bool has_typed_label_ = false;
  bool quotes_plain_words_ = false;
};

}  // namespace firn::detail
