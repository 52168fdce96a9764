#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <firn/core/parse_unsigned.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/sample.hpp>

// Tables as programs print them: with padding, with words between spaces, or with names for their rows.
namespace firn::detail {

/// Whether a space follows every delimiter of the usual rows, unless a quote or the end of the line does.
[[FIRN_SMALL]] inline bool has_space_after_delimiters(const csv_sample& sample) {
  bool some = false;
  for (const sample_row& row : sample.rows) {
    const auto fields = sample.fields(row);
    for (std::size_t i = 1; row.usual && i < fields.size(); ++i) {
      if (fields[i].quoted || (fields[i].is_empty_and_bare() && i + 1 == row.width)) continue;
      if (!fields[i].text.starts_with(' ')) return false;
      some = true;
    }
  }
  return some;
}

/// Whether the rows below the first are numbered from 0 or 1.
[[FIRN_SMALL]] inline bool rows_are_numbered(const csv_sample& sample, std::size_t end) {
  const std::size_t start = sample.fields(1)[0].text == "0" ? 0 : 1;
  for (std::size_t row = 1; row < end; ++row) {
    if (parse_unsigned(sample.fields(row)[0].text) != start + row - 1) return false;
  }
  return true;
}

/// Whether each row begins with a name of its own, above which the header has none. R quotes all of these names, and
/// R and pandas print numbers for them. Any other header that is one short may as well lack its last name.
[[FIRN_SMALL]] inline bool has_row_names(const csv_sample& sample) {
  const auto& rows = sample.rows;
  if (rows.size() < 2 || rows[0].broken || rows[0].width + 1 != sample.width) return false;
  constexpr std::size_t rows_judged = 32;
  std::size_t end = 1;
  bool quoted = count_quoted(sample.fields(0)) == sample.fields(0).size();
  bool has_bare = false;
  bool fills_last = false;
  for (; end < std::min(rows.size(), rows_judged) && (end == 1 || !rows[end].after_blank); ++end) {
    if (!rows[end].usual) return false;
    const auto fields = sample.fields(end);
    quoted = quoted && fields[0].quoted;
    for (std::size_t before = 1; before < end; ++before) quoted &= sample.fields(before)[0].text != fields[0].text;
    has_bare = has_bare || count_quoted(fields) < fields.size();
    fills_last = fills_last || !rows[end].last_is_empty;
  }
  // Texts above bare values are the header, and the row above them a title.
  const bool second_is_header = has_bare && !has_typed_value(sample.fields(1));
  if (!fills_last || rows[1].after_blank || second_is_header) return false;
  const bool numbered = rows_are_numbered(sample, end);
  if (quoted) return numbered || (sample.width > 2 && (has_bare || sample.dialect.delimiter == " "));
  return sample.dialect.aligned && numbered && end > 2 && sample.width > 2 && rows[0].text.starts_with(' ');
}

/// Whether three rows or more stand in columns, with nothing around them but titles and notes.
[[FIRN_SMALL]] inline bool is_aligned_table(const csv_sample& sample) {
  const auto& rows = sample.rows;
  const std::size_t first = sample.first_usual;
  if (!sample.dialect.aligned || sample.width < 2 || first + 3 > rows.size()) return false;
  const auto edge = [&](std::size_t row, bool right) {
    const std::string_view text = sample.fields(row)[1].text;
    return text.data() + (right ? text.size() : 0) - rows[row].text.data();
  };
  std::size_t end = first + 1;
  std::size_t in_line = 1;
  for (; end < rows.size() && rows[end].usual; ++end) {
    in_line += edge(end, false) == edge(first, false) || edge(end, true) == edge(first, true) ? 1 : 0;
  }
  if (end < first + 3 || (end < rows.size() && !rows[end].after_blank) || in_line * 3 < (end - first) * 2) return false;
  if (!has_part(rows[first].text, "  ") && !has_part(rows[first + 1].text, "  ")) return false;
  const bool typed = has_typed_value(sample.fields(end - 1));
  if (first != sample.top) return typed && (rows[first].after_blank || !has_typed_value(sample.fields(first)));
  return typed || sample.dialect.delimiter.size() > 1;
}

/// How many columns, counted from one end of the rows, reach to the last whose values are nearly all quoted, typed or
/// empty.
[[FIRN_SMALL]] inline std::size_t count_anchored_columns(const csv_sample& sample, bool from_right) {
  std::size_t anchored = 0;
  for (std::size_t column = 0; column < sample.rows[0].width; ++column) {
    std::size_t marked = 0;
    for (std::size_t row = 1; row < sample.rows.size(); ++row) {
      const auto fields = sample.fields(row);
      const csv_field& field = fields[from_right ? fields.size() - 1 - column : column];
      marked += field.is_empty_and_bare() || is_quoted_or_typed(field) ? 1 : 0;
    }
    if (marked * 10 >= (sample.rows.size() - 1) * 9) anchored = column + 1;
  }
  return anchored;
}

/// Between spaces, `7 New York 8.3` has a field too many for `id city people`. If numbers, dates or quotes pin down
/// every column but one from the left and from the right, the words belong to that one. Sets it in the dialect.
[[FIRN_SMALL]] inline bool find_column_of_words(const csv_sample& sample, csv_dialect& dialect) {
  if (sample.rows.size() < 3 || sample.broken_rows != 0 || has_typed_value(sample.fields(0))) return false;
  const std::size_t width = sample.rows[0].width;
  std::size_t wider = 0;
  std::size_t like_second = 0;
  for (const sample_row& row : sample.rows) {
    if (row.width < width || row.width > csv_sample::max_fields) return false;
    wider += row.width > width ? 1 : 0;
    like_second += row.width == sample.rows[1].width ? 1 : 0;
  }
  // Rows that are all wider by as much have a column that the header does not name.
  const bool evenly_wider = sample.rows[1].width > width && like_second + 1 == sample.rows.size();
  if (width < 3 || wider == 0 || evenly_wider) return false;
  const std::size_t left = count_anchored_columns(sample, false);
  if (left + 1 + count_anchored_columns(sample, true) != width) return false;
  dialect.words = {.column = left, .width = width};
  return true;
}

}  // namespace firn::detail
