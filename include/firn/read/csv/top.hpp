#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/unicode.hpp>
#include <firn/core/value.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/excerpt.hpp>
#include <firn/read/csv/header.hpp>
#include <firn/read/csv/parser.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/read/csv/sniffer.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

/// All that is decided about a CSV file before its rows are read.
struct csv_plan {
  csv_dialect dialect{};
  csv_shape shape{};
  record_layout layout{};
  bool has_header = false;
  bool short_header = false;  ///< Whether the rows have more columns than the header has names.
  std::uint64_t skipped_lines = 0;
  bool spare_column = false;  ///< Whether the first row, too, ends in a delimiter that was taken as adding no column.
  bool lone_column = false;   ///< Whether no row of the sample has a delimiter.
  bool lone_returns = false;  ///< Whether a CR stands without an LF.
  bool rows_like_comments = false;  ///< Whether a row of the table begins with `#`.
};

/// Whether a line that is not a row is a comment. Where values begin with `#` too, it could be a damaged row.
inline bool is_surely_comment(std::string_view line, bool rows_like_comments) {
  return line.starts_with(rows_like_comments ? "# " : "#");
}

/// Reads a file from its first byte to its first row.
class csv_top {
 public:
  csv_top(const opened_file& file, const options& opts)
      : file_(file), opts_(opts), excerpt_(file, opts.max_record_size) {
    plan_.dialect = given_dialect(opts);
    plan_.shape.skip_blank_lines = opts.skip_blank_lines;
    plan_.shape.exact_width = opts.error_on_column_count_mismatch;
    plan_.layout.line_end = counted_line_end();
  }

  csv_plan read() && {
    if (opts_.skip_byte_order_mark && excerpt_.text().starts_with(utf8_byte_order_mark))
      skip(utf8_byte_order_mark.size());
    if (opts_.skip_footer.value_or(0) != 0) {
      plan_.layout.end_byte = footer_start(file_, *opts_.skip_footer, plan_.dialect);
      excerpt_.stop_at(*plan_.layout.end_byte);
    }
    const bool announced = take_sep_line();
    skip_given_lines();
    const csv_sample sample = sniff(announced || opts_.field_delimiter);
    plan_.dialect = sample.dialect;
    plan_.lone_column = sample.width == 1;
    plan_.lone_returns = has_lone_return(whole_lines(file_.head, excerpt_.at_end())) ||
                         has_lone_return(whole_lines(excerpt_.text(), excerpt_.at_end()));
    if (!sample.rows.empty()) {
      read_table(sample);
    } else {
      skip(excerpt_.text().size());
      plan_.layout.notes.push_back({.cause = "the file has no rows, so it adds nothing"});
    }
    plan_.layout.first_byte = excerpt_.offset();
    plan_.layout.first_line = excerpt_.line();
    if (plan_.layout.end_byte) plan_.layout.end_byte = std::max(*plan_.layout.end_byte, excerpt_.offset());
    return std::move(plan_);
  }

 private:
  [[nodiscard]] char counted_line_end() const {
    if (plan_.dialect.ends != line_ends::any) return plan_.dialect.counted_line_end();
    const std::string_view text = excerpt_.text();
    const std::size_t first = text.find_first_of("\r\n");
    if (first == std::string_view::npos || text[first] == '\n') return '\n';
    const std::string_view top = text.substr(first, 4096);
    return std::count(top.begin(), top.end(), '\r') > 2 * std::count(top.begin(), top.end(), '\n') ? '\r' : '\n';
  }

  /// Without a CR whose LF may be cut off.
  static std::string_view whole_lines(std::string_view text, bool at_end) {
    return at_end ? text : text.substr(0, text.find_last_not_of('\r') + 1);
  }

  void skip(std::size_t size) { excerpt_.skip(size, plan_.layout.line_end); }
  void skip_lines(std::uint64_t count) {
    excerpt_.skip_lines(count, plan_.dialect, plan_.layout.line_end);
    plan_.skipped_lines += count;
  }

  /// Excel's way to name the delimiter: a first line of `sep=;`.
  bool take_sep_line() {
    csv_record line;
    if (!csv_scanner(plan_.dialect, excerpt_.text().substr(0, 16), false).read_line(0, line)) return false;
    std::string_view text = excerpt_.text().substr(0, line.end);
    if (text.size() == 7 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, 5);
    if (text.size() != 5 || !equals_ignoring_case(text.substr(0, 4), "sep=") || opts_.skip_header == 0U) return false;
    csv_dialect announced = plan_.dialect;
    announced.delimiter = opts_.field_delimiter.value_or(std::string(1, text.back()));
    if (!delimiter_stands_apart(announced)) return false;
    plan_.dialect = announced;
    if (!opts_.skip_header) skip_lines(1);
    return true;
  }

  void skip_given_lines() {
    if (opts_.skip_header.value_or(0) == 0) return;
    skip_lines(*opts_.skip_header - 1);
    last_skipped_ = excerpt_.text().substr(0, excerpt_.text().find(plan_.layout.line_end));
    skip_lines(1);
  }

  /// Reads on until the sample has a few rows to compare, or one if they are huge.
  csv_sample sniff(bool delimiter_known) {
    constexpr std::size_t enough_rows = 8;
    constexpr std::size_t enough_bytes = 1U << 21U;
    for (;;) {
      const std::string_view text = excerpt_.text();
      if (excerpt_.at_end() || text.find_first_of("\r\n") != std::string_view::npos ||
          plan_.dialect.ends == line_ends::literal) {
        csv_sample sample = csv_sniffer(opts_, text, excerpt_.at_end()).best(plan_.dialect, delimiter_known);
        if (excerpt_.at_end() || sample.rows.size() >= (text.size() < enough_bytes ? enough_rows : 1)) return sample;
      }
      text.size() < enough_bytes ? excerpt_.grow() : excerpt_.grow_for_record();
    }
  }

  void read_table(const csv_sample& sample) {
    const std::size_t titles = opts_.skip_header ? 0 : count_title_rows(sample, opts_);
    if (titles == 0) return read_first_row(sample);
    note_titles(sample, titles);
    skip_to(sample.rows[titles], true);
    read_first_row(csv_sample(plan_.dialect, excerpt_.text(), excerpt_.at_end()));
  }

  void read_first_row(const csv_sample& sample) {
    plan_.has_header = opts_.parse_header ? *opts_.parse_header : is_header(sample);
    find_width(sample);
    if (plan_.has_header && !opts_.error_on_column_count_mismatch && !opts_.parse_header) {
      keep_unnamed_columns(sample);
    }
    if (opts_.column_count) take_column_count(*opts_.column_count);
    find_comments(sample);
    // Without a header, blank lines at the top are rows like any others if they are not to be skipped.
    if (plan_.has_header || opts_.skip_blank_lines) skip_to(sample.rows.front(), false);
    if (plan_.has_header) take_names();
    plan_.layout.names.resize(names_kept());
  }

  void note_titles(const csv_sample& sample, std::size_t count) {
    plan_.layout.notes.push_back({.cause = fmt::format("skipped {} title row{} above the table, from \"{}\"", count,
                                                       count == 1 ? "" : "s", shortened(sample.rows.front().text)),
                                  .option = "SKIP_HEADER",
                                  .remedy = "set SKIP_HEADER to the number of lines to skip if that is wrong"});
  }

  /// Lines that begin with `#` are comments if one in the table is not a row.
  void find_comments(const csv_sample& sample) {
    const auto fits = [&](const sample_row& row) { return !row.broken && plan_.shape.fits(row.width, row.ends_void); };
    const auto table = std::span(sample.rows);
    plan_.rows_like_comments =
        table.front().looks_like_comment() ||
        std::any_of(table.begin(), table.end(), [&](auto& row) {  // A quote in a comment may have swallowed such a row.
          return row.looks_like_comment() && (fits(row) || row.text.find_first_of("\r\n") != std::string_view::npos);
        });
    const auto is_comment = [&](const sample_row& row) {
      return !fits(row) && is_surely_comment(row.text, plan_.rows_like_comments);
    };
    if (opts_.comment || table.front().broken || std::none_of(table.begin() + 1, table.end(), is_comment)) return;
    plan_.dialect.comment = "#";
    plan_.shape.rows_beat_comments = true;
  }

  [[nodiscard]] bool is_header(const csv_sample& sample) {
    const row_role role = header_judge(sample, opts_).role_of(0);
    if (role == row_role::numbered) {
      plan_.layout.notes.push_back({.cause = "the first row is taken as the header, as its numbers count up",
                                    .option = "PARSE_HEADER",
                                    .remedy = "set PARSE_HEADER=false if it is data"});
    }
    if (role != row_role::text || last_skipped_.empty() || !sample.is_usual(sample.rows.front()))
      return role != row_role::data;
    // `SKIP_HEADER` may have dropped the header itself.
    const csv_sample skipped(sample.dialect, last_skipped_, true);
    return skipped.rows.empty() || skipped.rows.front().filled != sample.rows.front().width;
  }

  void find_width(const csv_sample& sample) {
    const sample_row& top = sample.rows.front();
    std::size_t plain = 0;  // Rows as wide as the first without its trailing delimiter.
    std::size_t trailing = 0;
    std::size_t full = 0;
    const std::size_t width = top.width - (top.ends_void && top.width > 1 ? 1 : 0);
    for (std::size_t i = 1; i < sample.rows.size(); ++i) {
      const sample_row& row = sample.rows[i];
      if (row.broken || row.looks_like_comment()) continue;
      plain += row.width == width ? 1 : 0;
      if (row.width == width + 1) ++(row.ends_void ? trailing : full);
    }
    const bool seen = width < top.width ? full == 0 : trailing != 0 && plain == 0;
    plan_.shape.trailing_delimiter = opts_.trailing_delimiter.value_or(seen);
    plan_.shape.width = std::max<std::size_t>(1, plan_.shape.trailing_delimiter ? width : top.width);
    plan_.spare_column = plan_.shape.width < top.width;
    if (top.broken && !plan_.has_header) plan_.shape.width = sample.width;
  }

  void take_column_count(std::size_t count) {
    if (plan_.has_header && plan_.shape.exact_width && plan_.shape.width != count) {
      throw error({.cause = fmt::format("the header has {} names, not {}", plan_.shape.width, count),
                   .line = excerpt_.line(),
                   .reason = "the table or COLUMN_COUNT sets the number of columns",
                   .option = "ERROR_ON_COLUMN_COUNT_MISMATCH",
                   .remedy = "set ERROR_ON_COLUMN_COUNT_MISMATCH=false"});
    }
    plan_.shape.width = count;
    plan_.shape.width_is_given = true;
    plan_.spare_column = false;
  }

  /// Where every row is wider than a header that was only detected, it is the header that is short.
  void keep_unnamed_columns(const csv_sample& sample) {
    const auto body = std::span(sample.rows).subspan(1);
    const auto is_wider = [&](const sample_row& row) { return row.width == sample.width && !row.broken; };
    if (body.empty() || plan_.shape.trailing_delimiter || sample.width <= plan_.shape.width ||
        !std::all_of(body.begin(), body.end(), is_wider))
      return;
    plan_.layout.notes.push_back(
        {.cause =
             fmt::format("the header has {} names for rows of {} fields, so the last columns are named by position",
                         plan_.shape.width, sample.width),
         .option = "PARSE_HEADER",
         .remedy = "check that the names are above their values, or set PARSE_HEADER=true to drop the extra fields"});
    plan_.shape.width = sample.width;
    plan_.short_header = true;
  }

  void skip_to(const sample_row& row, bool count_lines) {
    const auto size = static_cast<std::size_t>(row.text.data() - excerpt_.text().data());
    const csv_scanner scanner(plan_.dialect, excerpt_.text().substr(0, size), true);
    csv_record line;
    for (std::size_t at = 0; count_lines && at < size && scanner.read_line(at, line); at = line.next) {
      ++plan_.skipped_lines;
    }
    skip(size);
  }

  /// One name past `MAX_COLUMNS` is enough to have the file refused.
  [[nodiscard]] std::size_t names_kept() const {
    return std::min<std::uint64_t>(plan_.shape.width - 1, opts_.max_columns) + 1;
  }

  void take_names() {
    const csv_scanner scanner(plan_.dialect, excerpt_.text(), excerpt_.at_end());
    csv_record header;
    scanner.read_record(0, names_kept(), header);
    excerpt_.check_record_size(header.end);
    if (header.fault != quote_fault::none) {
      diagnostic problem = quote_problem(header);
      problem.line = excerpt_.line();
      problem.byte_offset = excerpt_.offset() + header.fault_at;
      problem.record = excerpt_.text().substr(0, header.end);
      throw error(std::move(problem));
    }
    std::string scratch;
    for (const csv_field& field : header.fields) {
      plan_.layout.names.emplace_back(trimmed(scanner.unescape(field, scratch)));
    }
    skip(header.next);
  }

  const opened_file& file_;
  const options& opts_;
  file_excerpt excerpt_;
  csv_plan plan_;
  std::string last_skipped_;
};

inline csv_plan plan_csv(const opened_file& file, const options& opts) {
  csv_plan plan = csv_top(file, opts).read();
  if (opts.record_delimiter || plan.dialect.ends == line_ends::any) return plan;
  // Only one kind of line end counts, so the lines must be counted again.
  options settled = opts;
  settled.record_delimiter = std::string(1, plan.dialect.counted_line_end());
  return csv_top(file, settled).read();
}

}  // namespace firn::detail
