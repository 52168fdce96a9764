#pragma once

#include <cstddef>
#include <vector>

#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/header.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/read/csv/second_header.hpp>

// The rows above a table.
namespace firn::detail {

/// Whether the rows before `end` hold a table of their own, which must not be dropped as titles.
[[FIRN_SMALL]] inline bool holds_table(const csv_sample& sample, std::size_t end) {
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
[[FIRN_SMALL]] inline std::size_t count_top_comments(const csv_sample& sample, const options& opts) {
  std::size_t count = 0;
  std::size_t sure = 0;
  for (; count < sample.rows.size() && sample.rows[count].looks_like_comment(); ++count) {
    if (!sample.rows[count].usual) sure = count + 1;
  }
  if (count == sample.rows.size()) return 0;
  const bool remark = count != 0 && sample.rows[count - 1].text.starts_with("# ");
  return remark && (sample.width == 1 || header_judge(sample, opts, count).role() == row_role::names) ? count : sure;
}

/// Where no header is sure, only lines of one piece of text are titles.
[[FIRN_SMALL]] inline std::size_t count_lone_titles(const csv_sample& sample, const options& opts,
                                                    std::size_t comments) {
  const std::vector<sample_row>& rows = sample.rows;
  std::size_t lone = comments;
  bool padded = false;
  for (; lone < rows.size(); ++lone) {
    const sample_row& row = rows[lone];
    if (row.looks_like_comment() && !row.usual && !opts.comment) continue;
    if (row.broken || row.filled > 1 || look_of(sample.fields(row)[0].text) != look::text) break;
    padded = padded || row.width > 1;
  }
  if (lone == rows.size()) return comments;
  if (!padded) return lone;
  // With its delimiters a title looks like a row of NULLs, so it takes a header to tell.
  const bool told = rows[lone].after_blank || (sample.fullest > 2 && rows[lone].filled >= sample.fullest);
  const bool has_header = opts.parse_header != false && header_judge(sample, opts, lone).role() != row_role::data;
  return told && has_header ? lone : comments;
}

/// The number of title rows above the table.
[[FIRN_SMALL]] inline std::size_t count_title_rows(const csv_sample& sample, const options& opts) {
  const std::vector<sample_row>& rows = sample.rows;
  const std::size_t comments = opts.comment ? 0 : count_top_comments(sample, opts);
  if (sample.width == 1) return comments;
  const auto is_full = [&](const sample_row& row) {
    const bool wide_enough = row.usual || (row.width + 1 == sample.width && rows.back().last_is_empty);
    return wide_enough && row.filled > 1 && row.filled * 2 > sample.fullest;
  };
  std::size_t first = comments;
  while (first < rows.size() && !is_full(rows[first])) ++first;
  // Above a sure header, all that is narrower or emptier is a title.
  if (opts.parse_header != false && first != 0 && first < rows.size()) {
    const bool is_lower_row = second_row_below(sample, opts, first - 1) == second_row::names;
    if (is_lower_row && !holds_table(sample, first - 1)) return first - 1;
    if (!holds_table(sample, first) && (header_judge(sample, opts, first).role() >= row_role::numbered ||
                                        second_row_below(sample, opts, first) != second_row::data)) {
      return first;
    }
  }
  return count_lone_titles(sample, opts, comments);
}

}  // namespace firn::detail
