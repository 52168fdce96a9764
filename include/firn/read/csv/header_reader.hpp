#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/csv/excerpt.hpp>
#include <firn/read/csv/header.hpp>
#include <firn/read/csv/parser.hpp>
#include <firn/read/csv/plan.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/read/csv/second_header.hpp>
#include <firn/read/csv/spaced.hpp>
#include <firn/read/left_out.hpp>

namespace firn::detail {

/// Finds the header, the width and the names of a table. The sample and the excerpt begin with the table.
class header_reader {
 public:
  header_reader(const csv_sample& sample, const options& opts, file_excerpt& excerpt, csv_plan& plan)
      : sample_(sample), opts_(opts), excerpt_(excerpt), plan_(plan) {}

  /// Leaves the excerpt at the first row of data. `line_above` is the last that `SKIP_HEADER` dropped, if any.
  [[FIRN_SMALL]] void read(std::string_view line_above) {
    const bool row_names = !opts_.parse_header && !plan_.shape.printed && has_row_names(sample_);
    second_ = plan_.shape.printed && sample_.rows.size() > 1 ? second_row::rule : second_row_below(sample_, opts_, 0);
    body_ = second_ == second_row::data ? 1 : 2;
    plan_.unusual_header = row_names || second_ != second_row::data || plan_.dialect.words.width != 0;
    bool sure = plan_.unusual_header;
    plan_.has_header = opts_.parse_header ? *opts_.parse_header : sure || is_header(line_above, sure);
    if (!plan_.has_header) body_ = 0;
    if (sure) skip_repeats();
    row_names ? take_row_names() : find_width();
    if (plan_.has_header && !opts_.error_on_column_count_mismatch && !opts_.parse_header) keep_unnamed_columns();
    if (opts_.column_count) take_column_count(*opts_.column_count);
    find_comments();
    if (!opts_.skip_footer) expect_footer();
    // Without a header, blank lines at the top are rows like any others if they are not to be skipped.
    if (plan_.has_header || opts_.skip_blank_lines) skip_to(sample_.rows.front().text);
    if (plan_.has_header) take_names(row_names);
    plan_.layout.names.resize(names_kept());
  }

 private:
  void note(std::string_view cause, std::string_view remedy) {
    add_note(plan_.layout.notes, cause, "PARSE_HEADER", remedy);
  }
  [[FIRN_SMALL]] void skip_to(std::string_view part) {
    excerpt_.skip(static_cast<std::size_t>(part.data() - excerpt_.text().data()), plan_.layout.line_end);
  }

  /// Sets `sure` if the row could not be data.
  [[nodiscard, FIRN_SMALL]] bool is_header(std::string_view line_above, bool& sure) {
    const row_role role = header_judge(sample_, opts_, 0).role();
    sure = role >= row_role::numbered;
    if (role == row_role::numbered) {
      note("the first row is taken as the header, as its numbers count up", "set PARSE_HEADER=false if it is data");
    }
    if (role != row_role::text || line_above.empty() || !sample_.rows.front().usual) return role != row_role::data;
    // `SKIP_HEADER` may have dropped the header itself.
    const csv_sample skipped(sample_.dialect, line_above, true);
    return skipped.rows.empty() || skipped.rows.front().filled != sample_.rows.front().width;
  }

  /// Has the parser skip the lines that repeat a sure header, as joined files have them.
  [[FIRN_SMALL]] void skip_repeats() {
    const auto& rows = sample_.rows;
    plan_.shape.header = rows[0].text;
    if (body_ == 2) plan_.shape.second_header = rows[1].text;
    for (std::size_t row = body_; row < rows.size(); ++row) {
      plan_.unusual_header = plan_.unusual_header || without_byte_order_mark(rows[row].text) == rows[0].text;
    }
    // Right below the header, other quotes may stand around the names of text columns.
    const header_judge judge(sample_, opts_, 0, body_);
    std::size_t row = body_;
    while (row < rows.size() && rows[row].text == rows[0].text) ++row;
    if (body_ != 1 || row == rows.size() || !judge.is_repeat(row)) return;
    const auto fields = sample_.fields(row);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].quoted && is_typed(judge.column_look(i))) return;
    }
    plan_.shape.second_header = rows[row].text;
    plan_.unusual_header = true;
  }

  [[FIRN_SMALL]] void take_row_names() {
    plan_.shape.width = sample_.width;
    note("the header has no name for the first column, which is taken to name the rows, as in R",
         "set PARSE_HEADER=true if it is the last name that is missing");
  }

  [[FIRN_SMALL]] void find_width() {
    const sample_row& top = sample_.rows.front();
    std::size_t plain = 0;  // Rows as wide as the first without its trailing delimiter.
    std::size_t trailing = 0;
    std::size_t full = 0;
    const std::size_t width = top.width - (top.last_is_empty && top.width > 1 ? 1 : 0);
    for (std::size_t i = 1; i < sample_.rows.size(); ++i) {
      const sample_row& row = sample_.rows[i];
      if (row.broken || row.looks_like_comment()) continue;
      plain += row.width == width && !(row.after_blank && trailing != 0) ? 1 : 0;
      if (row.width == width + 1) ++(row.last_is_empty ? trailing : full);
    }
    const bool seen = width < top.width ? full == 0 : trailing != 0 && plain == 0;
    plan_.shape.trailing_delimiter = opts_.trailing_delimiter.value_or(seen);
    plan_.shape.width = std::max<std::size_t>(1, plan_.shape.trailing_delimiter ? width : top.width);
    plan_.spare_column = plan_.shape.width < top.width;
    if (top.broken && !plan_.has_header) plan_.shape.width = sample_.width;
  }

  /// Where every row is wider than a header that was only detected, it is the header that is short.
  [[FIRN_SMALL]] void keep_unnamed_columns() {
    if (sample_.rows.size() == 1 || plan_.shape.trailing_delimiter || sample_.width <= plan_.shape.width) return;
    for (std::size_t i = 1; i < sample_.rows.size(); ++i) {
      if (sample_.rows[i].width != sample_.width || sample_.rows[i].broken) return;
    }
    note(fmt::format("the header has {} names for rows of {} fields, so the last columns are named by position",
                     plan_.shape.width, sample_.width),
         "check that the names are above their values, or set PARSE_HEADER=true to drop the extra fields");
    plan_.shape.width = sample_.width;
    plan_.unusual_header = true;
  }

  [[FIRN_SMALL]] void take_column_count(std::size_t count) {
    if (plan_.has_header && plan_.shape.exact_width && plan_.shape.width != count) {
      diagnostic problem = advice(fmt::format("the header has {} names, not {}", plan_.shape.width, count),
                                  "ERROR_ON_COLUMN_COUNT_MISMATCH", "set ERROR_ON_COLUMN_COUNT_MISMATCH=false");
      problem.line = excerpt_.line();
      problem.reason = "the table or COLUMN_COUNT sets the number of columns";
      throw error(std::move(problem));
    }
    plan_.shape.width = count;
    plan_.shape.width_is_given = true;
    plan_.spare_column = false;
  }

  /// Lines that begin with `#` are comments if one in the table is not a row.
  [[FIRN_SMALL]] void find_comments() {
    const auto& rows = sample_.rows;
    const auto fits = [&](const sample_row& row) {
      return !row.broken && plan_.shape.fits(row.width, row.last_is_empty);
    };
    for (const sample_row& row : rows) {
      if (!row.looks_like_comment()) continue;
      // A quote in a comment may have swallowed such a row.
      const bool spans_lines = row.text.find_first_of("\r\n") != std::string_view::npos;
      plan_.rows_like_comments = plan_.rows_like_comments || &row == rows.data() || fits(row) || spans_lines;
    }
    for (std::size_t i = 1; i < rows.size() && !opts_.comment && !rows[0].broken; ++i) {
      if (fits(rows[i]) || !is_surely_comment(rows[i].text, plan_.rows_like_comments)) continue;
      plan_.dialect.comment = "#";
      plan_.shape.rows_beat_comments = true;
    }
  }

  [[FIRN_SMALL]] void expect_footer() {
    const auto& rows = sample_.rows;
    const std::size_t next = std::max<std::size_t>(body_, 1);
    const bool double_spaced = next + 1 < rows.size() && rows[next].after_blank && rows[next + 1].after_blank;
    plan_.shape.finds_footer = true;
    plan_.shape.finds_notes = plan_.shape.width > 1 && !double_spaced;
    plan_.shape.first_column_typed = is_typed(header_judge(sample_, opts_, 0, next).column_look(0));
    for (std::size_t i = next; i < rows.size() && !rows[i].after_blank && !plan_.shape.first_column_typed; ++i) {
      if (!rows[i].usual) continue;
      const std::string_view first = sample_.fields(i)[0].text;
      const bool alone = rows[i].filled == 1 && !first.empty();
      plan_.shape.rows_like_notes = plan_.shape.rows_like_notes || alone || is_sentence(first);
    }
  }

  /// One name past `MAX_COLUMNS` is enough to have the file refused.
  [[nodiscard]] std::size_t names_kept() const {
    return std::min<std::uint64_t>(plan_.shape.width - 1, opts_.max_columns) + 1;
  }

  [[FIRN_SMALL]] void take_names(bool row_names) {
    const csv_scanner scanner(plan_.dialect, excerpt_.text(), excerpt_.at_end());
    csv_record header;
    scanner.read_record(0, names_kept(), header);
    excerpt_.check_record_size(header.end);
    if (header.fault != quote_fault::none) {
      diagnostic problem = quote_problem(header);
      problem.line = excerpt_.line();
      problem.byte_offset = excerpt_.offset() + header.fault_at;
      problem.record = scanner.text_of(header);
      throw error(std::move(problem));
    }
    csv_record second;
    if (second_ != second_row::data) scanner.read_record(scanner.offset_of(sample_.rows[1].text), names_kept(), second);
    auto& names = plan_.layout.names;
    names.resize(header.fields.size() + (row_names ? 1 : 0));
    std::string scratch;
    for (std::size_t i = 0; i < header.fields.size(); ++i) {
      const bool joins = second_ == second_row::names && i < second.fields.size();
      std::string& name = names[i + (row_names ? 1 : 0)];
      name = trimmed(scanner.unescape(header.fields[joins ? group_of(header.fields, second.fields, i) : i], scratch));
      const std::string_view lower = joins ? trimmed(scanner.unescape(second.fields[i], scratch)) : "";
      if (!lower.empty() && lower != name) name.append(name.empty() ? "" : " ").append(lower);
    }
    if (second_ != second_row::data) note_second_row();
    excerpt_.skip(std::max(header.next, second.next), plan_.layout.line_end);
  }

  [[FIRN_SMALL]] void note_second_row() {
    const std::string_view what = second_ == second_row::names   ? "joined the second row of the header to the first"
                                  : second_ == second_row::units ? "skipped a row of units below the header"
                                                                 : "skipped the rule below the header";
    note(fmt::format("{}: \"{}\"", what, shortened(sample_.rows[1].text)),
         fmt::format("set PARSE_HEADER=true and SKIP_HEADER={} to read it as a row", plan_.skipped_lines));
    plan_.shape.printed = second_ == second_row::rule;
  }

  const csv_sample& sample_;
  const options& opts_;
  file_excerpt& excerpt_;
  csv_plan& plan_;
  second_row second_ = second_row::data;
  std::size_t body_ = 0;  // The first row of data in the sample.
};

}  // namespace firn::detail
