#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/excerpt.hpp>
#include <firn/read/csv/header_reader.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/plan.hpp>
#include <firn/read/csv/printed.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/read/csv/sniffer.hpp>
#include <firn/read/csv/spaced.hpp>
#include <firn/read/csv/titles.hpp>
#include <firn/read/left_out.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

inline constexpr omission title_rows{"title row", "above the table", "SKIP_HEADER",
                                     "set SKIP_HEADER to the number of lines to skip if that is wrong"};

/// Reads a file from its first byte to its first row.
class csv_top {
 public:
  /// `plan` has the dialect that the options give, and nothing else yet.
  [[FIRN_SMALL]] csv_top(const opened_file& file, const options& opts, csv_plan& plan)
      : file_(file), opts_(opts), excerpt_(file, opts.max_record_size), plan_(plan) {
    plan_.shape.skip_blank_lines = opts.skip_blank_lines;
    plan_.shape.exact_width = opts.error_on_column_count_mismatch;
    plan_.shape.empty_is_null = opts.empty_field_as_null;
    plan_.layout.line_end = counted_line_end();
  }

  [[FIRN_SMALL]] void read() {
    if (opts_.skip_byte_order_mark && excerpt_.text().starts_with(utf8_byte_order_mark))
      skip(utf8_byte_order_mark.size());
    if (opts_.skip_footer.value_or(0) != 0) {
      plan_.layout.end_byte = footer_start(file_, *opts_.skip_footer, plan_.dialect);
      excerpt_.stop_at(*plan_.layout.end_byte);
    }
    const bool announced = take_sep_line();
    skip_given_lines();
    if (!announced && !opts_.parse_header && plan_.layout.line_end == '\n') take_printed_table();
    const csv_sample sample = sniff(announced || opts_.field_delimiter || plan_.shape.printed);
    plan_.dialect = sample.dialect;
    plan_.lone_column = sample.width == 1;
    plan_.lone_returns = has_lone_return(whole_lines(file_.head)) || has_lone_return(whole_lines(excerpt_.text()));
    plan_.looks_like_dump = looks_like_dump(sample);
    if (!sample.rows.empty()) {
      read_table(sample);
    } else {
      skip(excerpt_.text().size());
      add_note(plan_.layout.notes, "the file has no rows, so it adds nothing", "", "");
    }
    plan_.layout.first_byte = excerpt_.offset();
    plan_.layout.first_line = excerpt_.line();
    if (plan_.layout.end_byte) plan_.layout.end_byte = std::max(*plan_.layout.end_byte, excerpt_.offset());
  }

 private:
  [[nodiscard, FIRN_SMALL]] char counted_line_end() const {
    if (plan_.dialect.ends != line_ends::any) return plan_.dialect.counted_line_end();
    const std::string_view text = excerpt_.text();
    const std::size_t first = text.find_first_of("\r\n");
    if (first == std::string_view::npos || text[first] == '\n') return '\n';
    const std::string_view top = text.substr(first, 4096);
    return count_parts(top, "\r") > 2 * count_parts(top, "\n") ? '\r' : '\n';
  }

  /// Without a CR whose LF may be cut off.
  [[nodiscard, FIRN_SMALL]] std::string_view whole_lines(std::string_view text) const {
    return excerpt_.at_end() ? text : text.substr(0, text.find_last_not_of('\r') + 1);
  }

  void skip(std::size_t size) { excerpt_.skip(size, plan_.layout.line_end); }
  [[FIRN_SMALL]] void skip_lines(std::uint64_t count) {
    csv_dialect lines = plan_.dialect;
    if (opts_.skip_header_by_lines && lines.ends == line_ends::literal) lines.ends = line_ends::any;
    excerpt_.skip_lines(count, lines, plan_.layout.line_end);
    plan_.skipped_lines += count;
  }

  /// Excel's way to name the delimiter: a first line of `sep=;`.
  [[FIRN_SMALL]] bool take_sep_line() {
    csv_record line;
    if (!csv_scanner(plan_.dialect, excerpt_.text().substr(0, 16), false).read_line(0, line)) return false;
    std::string_view text = excerpt_.text().substr(0, line.end);
    if (text.size() == 7 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, 5);
    if (text.size() != 5 || !equals_ignoring_case(text.substr(0, 4), "sep=") || opts_.skip_header == 0U) return false;
    if (!opts_.field_delimiter) {
      plan_.dialect.delimiter = text.substr(4);
      if (!delimiter_stands_apart(plan_.dialect)) return false;
    }
    if (!opts_.skip_header) skip_lines(1);
    return true;
  }

  [[FIRN_SMALL]] void skip_given_lines() {
    if (opts_.skip_header.value_or(0) == 0) return;
    skip_lines(*opts_.skip_header - 1);
    last_skipped_ = excerpt_.text().substr(0, excerpt_.text().find(plan_.layout.line_end));
    skip_lines(1);
  }

  /// The cells of such a table are padded and never quoted.
  [[FIRN_SMALL]] void take_printed_table() {
    if (opts_.field_optionally_enclosed_by && plan_.dialect.quote != '\0') return;
    std::string_view text = excerpt_.text();
    const auto table = find_printed_table(text);
    if (!table || (opts_.field_delimiter && *opts_.field_delimiter != table->bar)) return;
    if (table->lines_above != 0) {
      if (opts_.skip_header) return;
      title_rows.note(plan_.layout.notes, table->lines_above, take_line(text));
      skip_lines(table->lines_above);
    }
    csv_dialect& dialect = plan_.dialect;
    dialect.delimiter = table->bar;
    dialect.quote = '\0';
    dialect.trim_space = plan_.shape.printed = true;
    dialect.framed = table->framed;
  }

  /// Reads on until the sample has a few rows to compare, or one if they are huge.
  [[FIRN_SMALL]] csv_sample sniff(bool delimiter_known) {
    constexpr std::size_t enough_rows = 8;
    constexpr std::size_t enough_bytes = 1U << 21U;
    const bool quote_known = opts_.field_optionally_enclosed_by || plan_.shape.printed;
    for (;;) {
      const std::string_view text = excerpt_.text();
      if (excerpt_.at_end() || text.find_first_of("\r\n") != std::string_view::npos ||
          plan_.dialect.ends == line_ends::literal) {
        csv_sample sample =
            csv_sniffer(opts_, text, excerpt_.at_end(), quote_known).best(plan_.dialect, delimiter_known);
        if (excerpt_.at_end() || sample.rows.size() >= (text.size() < enough_bytes ? enough_rows : 1)) return sample;
      }
      text.size() < enough_bytes ? excerpt_.grow() : excerpt_.grow_for_record();
    }
  }

  /// Whether `\N` stands beside a bare `\\`, `\n` or `\t`.
  [[nodiscard, FIRN_SMALL]] bool looks_like_dump(const csv_sample& sample) const {
    if (!has_byte(excerpt_.text(), '\\')) return false;
    bool has_null = false;
    bool has_escape = false;
    for (const sample_row& row : sample.rows) {
      for (const csv_field& field : sample.fields(row)) {
        const std::string_view text = field.quoted ? "" : field.text;
        has_null = has_null || text == "\\N";
        has_escape = has_escape || has_part(text, "\\\\") || has_part(text, "\\n") || has_part(text, "\\t");
      }
    }
    return has_null && has_escape;
  }

  [[FIRN_SMALL]] void read_table(const csv_sample& sample) {
    const bool begins_here = opts_.skip_header || plan_.shape.printed || (!opts_.parse_header && has_row_names(sample));
    const std::size_t titles = begins_here ? 0 : count_title_rows(sample, opts_);
    if (titles == 0) return header_reader(sample, opts_, excerpt_, plan_).read(last_skipped_);
    title_rows.note(plan_.layout.notes, titles, sample.rows.front().text);
    const auto size = static_cast<std::size_t>(sample.rows[titles].text.data() - excerpt_.text().data());
    const csv_scanner scanner(plan_.dialect, excerpt_.text().substr(0, size), true);
    csv_record line;
    for (std::size_t at = 0; at < size && scanner.read_line(at, line); at = line.next) ++plan_.skipped_lines;
    skip(size);
    const csv_sample table = csv_sniffer(opts_, excerpt_.text(), excerpt_.at_end(), true).below_title(plan_.dialect);
    plan_.dialect = table.dialect;
    header_reader(table, opts_, excerpt_, plan_).read({});
  }

  const opened_file& file_;
  const options& opts_;
  file_excerpt excerpt_;
  csv_plan& plan_;
  std::string last_skipped_;
};

}  // namespace firn::detail
