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
#include <firn/read/csv/sample.hpp>
#include <firn/text/moment_format.hpp>
#include <firn/text/number.hpp>

namespace firn::detail {

/// What a row is, judged by the rows below it.
enum class row_role : std::uint8_t {
  data,      ///< Its values have the types of their columns.
  text,      ///< Text above text: a header, for want of a sign that it is not.
  numbered,  ///< A header such as `country,2019,2020`.
  names,     ///< Text above a column of another type: surely a header.
};

class header_judge {
 public:
  header_judge(const csv_sample& sample, const options& opts) : sample_(sample), opts_(opts) {}

  [[nodiscard]] row_role role_of(std::size_t row) const {
    const auto fields = sample_.fields(sample_.rows[row]);
    bool fits = false;
    for (std::size_t column = 0; column < fields.size(); ++column) {
      const look own = value_look(fields[column].text);
      if (own == look::empty) continue;
      const look below = column_look(column, row + 1);
      if (is_typed(below) && own != below && !is_code(fields[column].text)) return row_role::names;
      fits = fits || (is_typed(own) && below != look::text);
    }
    if (is_numbered(row)) return row_role::numbered;
    return fits ? row_role::data : row_role::text;
  }

  /// The look that a column's values share from row `from` on, or `text`.
  [[nodiscard]] look column_look(std::size_t column, std::size_t from) const {
    look shared = look::empty;
    std::size_t seen = 0;
    for (; from < sample_.rows.size() && seen < values_judged && shared != look::text; ++from) {
      const sample_row& row = sample_.rows[from];
      const auto fields = sample_.fields(row);
      if (column >= fields.size() || !is_body(row)) continue;
      const look next = value_look(fields[column].text);
      if (next == look::empty) continue;
      shared = shared == look::empty || shared == next ? next : look::text;
      ++seen;
    }
    return shared;
  }

 private:
  static constexpr std::size_t values_judged = 24;

  [[nodiscard]] bool is_body(const sample_row& row) const {
    return sample_.is_usual(row) && (sample_.width > 1 || !row.looks_like_comment());
  }

  static bool is_one_of(std::string_view text, const std::vector<std::string>& words) {
    return std::any_of(words.begin(), words.end(), [&](const auto& word) { return equals_ignoring_case(text, word); });
  }

  /// Digits with a leading zero, which make a column TEXT.
  static bool is_code(std::string_view text) {
    text = trimmed(text);
    return text.size() > 1 && text.front() == '0' && count_digits(text) == text.size();
  }

  [[nodiscard]] look given_look(std::string_view text) const {
    const auto matches = [&](const std::string& format) {
      return !format.empty() && format_reader(trimmed(text), format).matches();
    };
    if (matches(opts_.date_format) || matches(opts_.timestamp_format)) return look::moment;
    return matches(opts_.time_format) ? look::time : look::text;
  }

  [[nodiscard]] look value_look(std::string_view text) const {
    const look kind = look_of(text);
    if (const look given = kind == look::text ? given_look(text) : look::text; given != look::text) return given;
    if (kind != look::text) return is_code(text) ? look::text : kind;
    text = trimmed(text);
    if (is_one_of(text, opts_.null_markers) || is_one_of(text, opts_.null_if)) return look::empty;
    return is_one_of(text, opts_.true_values) || is_one_of(text, opts_.false_values) ? look::boolean : kind;
  }

  static std::optional<std::int64_t> whole_number(std::string_view text) {
    text = trimmed(text);
    const auto number = count_digits(text) == text.size() ? split_number(text, '.') : std::nullopt;
    return number ? to_bigint(*number) : std::nullopt;
  }

  static bool counts_up(std::span<const csv_field> fields) {
    for (std::size_t i = 1; i < fields.size(); ++i) {
      const auto before = whole_number(fields[i - 1].text);
      const auto after = whole_number(fields[i].text);
      if (!before || !after || *after - *before != 1) return false;
    }
    return fields.size() > 1;
  }

  /// Whether the row is names and one run of consecutive numbers, which the next rows do not repeat.
  [[nodiscard]] bool is_numbered(std::size_t row) const {
    const auto fields = sample_.fields(sample_.rows[row]);
    const auto is_name = [](const csv_field& field) { return !whole_number(field.text); };
    const auto begin = std::find_if_not(fields.begin(), fields.end(), is_name);
    const auto end = std::find_if(begin, fields.end(), is_name);
    const auto first = static_cast<std::size_t>(begin - fields.begin());
    const auto count = static_cast<std::size_t>(end - begin);
    const auto typed = std::count_if(fields.begin(), fields.end(), [](auto& f) { return is_typed(look_of(f.text)); });
    if (count == fields.size() || typed != end - begin || !counts_up(fields.subspan(first, count))) return false;
    const std::size_t last = std::min(sample_.rows.size(), row + 4);
    for (std::size_t next = row + 1; next < last; ++next) {
      const auto below = sample_.fields(sample_.rows[next]);
      if (below.size() >= first + count && !counts_up(below.subspan(first, count))) return true;
    }
    return false;
  }

  const csv_sample& sample_;
  const options& opts_;
};

/// Whether the rows before `end` hold a table of their own, which must not be dropped as titles.
inline bool holds_table(const csv_sample& sample, std::size_t end) {
  std::size_t run = 0;
  for (std::size_t i = 0; i < end; ++i) {
    const sample_row& row = sample.rows[i];
    const bool continues = i > 0 && row.width == sample.rows[i - 1].width;
    const bool full = row.filled > 2 || (row.filled == 2 && sample.rows[end].filled < 4);
    run = full && !row.looks_like_comment() ? (continues ? run : 0) + 1 : 0;
    if (run == 2) return true;
  }
  return false;
}

/// The number of lines at the top that begin with `#` and are surely not the header or values, whatever their width.
inline std::size_t count_top_comments(const csv_sample& sample, const header_judge& judge) {
  std::size_t count = 0;
  std::size_t sure = 0;
  for (; count < sample.rows.size() && sample.rows[count].looks_like_comment(); ++count) {
    if (!sample.is_usual(sample.rows[count])) sure = count + 1;
  }
  if (count == sample.rows.size()) return 0;
  const bool remark = count != 0 && sample.rows[count - 1].text.starts_with("# ");
  return remark && (sample.width == 1 || judge.role_of(count) == row_role::names) ? count : sure;
}

/// The number of title rows above the table.
inline std::size_t count_title_rows(const csv_sample& sample, const options& opts) {
  const std::vector<sample_row>& rows = sample.rows;
  const header_judge judge(sample, opts);
  const std::size_t comments = opts.comment ? 0 : count_top_comments(sample, judge);
  if (sample.width == 1) return comments;
  const auto is_full = [&](const sample_row& row) {
    const bool wide_enough = sample.is_usual(row) || (row.width + 1 == sample.width && rows.back().ends_void);
    return wide_enough && row.filled > 1 && row.filled * 2 > sample.fullest;
  };
  std::size_t first = comments;
  while (first < rows.size() && !is_full(rows[first])) ++first;
  // Above a sure header, all that is narrower or emptier is a title.
  const bool may_have_header = opts.parse_header.value_or(true);
  if (may_have_header && first != 0 && first < rows.size() && !holds_table(sample, first) &&
      judge.role_of(first) >= row_role::numbered) {
    return first;
  }
  // Otherwise only lines of one piece of text are.
  std::size_t lone = comments;
  bool padded = false;
  for (; lone < rows.size(); ++lone) {
    const sample_row& row = rows[lone];
    if (row.looks_like_comment() && !sample.is_usual(row) && !opts.comment) continue;
    if (row.broken || row.filled > 1 || look_of(sample.fields(row)[0].text) != look::text) break;
    padded = padded || row.width > 1;
  }
  if (lone == rows.size()) return comments;
  // With its delimiters a title looks like a row of NULLs, so it takes a header to tell.
  const bool told = rows[lone].after_blank || (sample.fullest > 2 && rows[lone].filled >= sample.fullest);
  return !padded || (told && may_have_header && judge.role_of(lone) != row_role::data) ? lone : comments;
}

}  // namespace firn::detail
