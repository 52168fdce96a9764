#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/core/small.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/text/moment_format.hpp>
#include <firn/text/number.hpp>

namespace firn::detail {

/// What a row is, judged by the rows below it.
enum class row_role : std::uint8_t {
  data,      ///< Its values have the types of their columns.
  text,      ///< Text above text: a header, for want of a sign that it is not.
  numbered,  ///< A header such as `country,2019,2020`.
  names,     ///< Text above a column of another type, or quotes above bare numbers: surely a header.
};

/// Judges one row of a sample as the header of the rows from `body` on.
class header_judge {
 public:
  header_judge(const csv_sample& sample, const options& opts, std::size_t header, std::size_t body)
      : sample_(sample), opts_(opts), header_(header), body_(body) {}
  header_judge(const csv_sample& sample, const options& opts, std::size_t header)
      : header_judge(sample, opts, header, header + 1) {}

  [[nodiscard, FIRN_SMALL]] row_role role() const {
    const auto fields = sample_.fields(header_);
    const bool all_quoted = count_quoted(fields) == fields.size();
    bool fits = false;
    for (std::size_t column = 0; column < fields.size(); ++column) {
      const std::string_view text = fields[column].text;
      const look own = value_look(text);
      if (own == look::empty) continue;
      const look below = column_look(column);
      if (is_typed(below) && own != below && !is_code(text)) return row_role::names;
      if (all_quoted && is_typed(own) && !has_part(text, delimiter()) && is_bare(column)) return row_role::names;
      fits = fits || (is_typed(own) && below != look::text);
    }
    if (is_numbered()) return row_role::numbered;
    return fits ? row_role::data : row_role::text;
  }

  /// The look that a column's first values share, or `text`. What may be a footer has no say.
  [[nodiscard, FIRN_SMALL]] look column_look(std::size_t column) const {
    look shared = look::empty;
    std::size_t seen = 0;
    for (std::size_t row = body_; row < sample_.rows.size() && seen < values_judged && shared != look::text; ++row) {
      const auto fields = sample_.fields(row);
      if (column >= fields.size() || !is_body(row)) continue;
      const look next = value_look(fields[column].text);
      if (next == look::text && seen > 1 && (sample_.rows[row].after_blank || is_total_label(fields[column].text)))
        break;
      if (next == look::empty) continue;
      shared = shared == look::empty || shared == next ? next : look::text;
      ++seen;
    }
    return shared;
  }

  /// Whether the row has the header's names, or those of its second row.
  [[nodiscard, FIRN_SMALL]] bool is_repeat(std::size_t row) const {
    const std::string_view text = without_byte_order_mark(sample_.rows[row].text);
    if (text == sample_.rows[header_].text || text == sample_.rows[body_ - 1].text) return true;
    const auto names = sample_.fields(header_);
    const auto fields = sample_.fields(row);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (i == fields.size() || fields[i].text != names[i].text) return false;
    }
    return names.size() == fields.size();
  }

  /// As the options have it: a NULL marker is empty, and a given format is a date or time.
  [[nodiscard, FIRN_SMALL]] look value_look(std::string_view text) const {
    const look kind = look_of(text);
    text = trimmed(text);
    if (kind != look::text) return is_code(text) ? look::text : kind;
    if (has_format(text, opts_.date_format) || has_format(text, opts_.timestamp_format)) return look::moment;
    if (has_format(text, opts_.time_format)) return look::time;
    if (is_one_of(text, opts_.null_markers) || is_one_of(text, opts_.null_if)) return look::empty;
    return is_one_of(text, opts_.true_values) || is_one_of(text, opts_.false_values) ? look::boolean : kind;
  }

 private:
  static constexpr std::size_t values_judged = 24;

  [[nodiscard]] std::string_view delimiter() const {
    return sample_.dialect.delimiter.empty() ? "," : std::string_view(sample_.dialect.delimiter);
  }

  [[nodiscard, FIRN_SMALL]] bool is_body(std::size_t row) const {
    const sample_row& own = sample_.rows[row];
    if (!own.usual || (sample_.width == 1 && own.looks_like_comment())) return false;
    return !is_repeat(row) || has_typed_value(sample_.fields(row));
  }

  /// Whether the column has values, and none of them is quoted.
  [[nodiscard, FIRN_SMALL]] bool is_bare(std::size_t column) const {
    bool some = false;
    for (std::size_t row = body_; row < sample_.rows.size(); ++row) {
      const auto fields = sample_.fields(row);
      if (column >= fields.size() || !sample_.rows[row].usual || fields[column].text.empty()) continue;
      if (fields[column].quoted) return false;
      some = true;
    }
    return some;
  }

  [[FIRN_SMALL]] static bool is_one_of(std::string_view text, const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      if (equals_ignoring_case(text, word)) return true;
    }
    return false;
  }

  /// Digits with a leading zero, which make a column TEXT.
  [[FIRN_SMALL]] static bool is_code(std::string_view text) {
    text = trimmed(text);
    return text.size() > 1 && text.front() == '0' && count_digits(text) == text.size();
  }

  [[FIRN_SMALL]] static bool has_format(std::string_view text, std::string_view format) {
    return !format.empty() && format_reader(text, format).matches();
  }

  [[FIRN_SMALL]] static std::optional<std::uint64_t> whole_number(const csv_field& field) {
    return parse_unsigned(trimmed(field.text));
  }

  [[FIRN_SMALL]] static bool counts_up(std::span<const csv_field> fields) {
    for (std::size_t i = 1; i < fields.size(); ++i) {
      const auto before = whole_number(fields[i - 1]);
      if (!before || whole_number(fields[i]) != *before + 1) return false;
    }
    return fields.size() > 1;
  }

  /// Whether the row is names and one run of consecutive numbers, which the next rows do not repeat.
  [[nodiscard, FIRN_SMALL]] bool is_numbered() const {
    const auto fields = sample_.fields(header_);
    std::size_t first = 0;
    while (first < fields.size() && !whole_number(fields[first])) ++first;
    std::size_t count = 0;
    while (first + count < fields.size() && whole_number(fields[first + count])) ++count;
    if (count == fields.size() || !counts_up(fields.subspan(first, count))) return false;
    if (has_typed_value(fields.first(first)) || has_typed_value(fields.subspan(first + count))) return false;
    for (std::size_t next = body_; next < std::min(sample_.rows.size(), body_ + 3); ++next) {
      const auto below = sample_.fields(next);
      if (below.size() >= first + count && !counts_up(below.subspan(first, count))) return true;
    }
    return false;
  }

  const csv_sample& sample_;
  const options& opts_;
  std::size_t header_;
  std::size_t body_;
};

}  // namespace firn::detail
