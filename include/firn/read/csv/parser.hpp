#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/plain_rows.hpp>
#include <firn/read/csv/record_start.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/read/field_block.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

inline diagnostic quote_problem(const csv_record& record) {
  diagnostic problem{.record_offset = record.fault_at - record.begin};
  if (record.fault == quote_fault::stray) {
    problem.cause = "a quoted field goes on after its closing quote";
    problem.option = "ALLOW_STRAY_QUOTES";
    problem.remedy =
        "set ALLOW_STRAY_QUOTES=true to keep such quotes, ESCAPE if a character escapes them, or "
        "FIELD_OPTIONALLY_ENCLOSED_BY=NONE if no field is quoted";
  } else if (record.fault == quote_fault::line_break) {
    problem.cause = "a quoted field is not closed on its line";
    problem.option = "MULTI_LINE";
    problem.remedy = "set MULTI_LINE=true if fields may hold line breaks";
  } else {
    problem.cause = "a quoted field is never closed";
    problem.option = "FIELD_OPTIONALLY_ENCLOSED_BY";
    problem.remedy =
        "close the quote, set FIELD_OPTIONALLY_ENCLOSED_BY=NONE if quotes are ordinary characters, or "
        "ON_ERROR=CONTINUE to skip the line";
  }
  return problem;
}

/// The dialect for the SIMD splitter, if it can read it.
inline std::optional<plain_dialect> as_plain(const csv_dialect& dialect, const csv_shape& shape) {
  const bool two_escapes =
      dialect.escape != '\0' && dialect.unquoted_escape != '\0' && dialect.escape != dialect.unquoted_escape;
  // The splitter does not look for a lone CR inside quotes.
  const bool returns_break_lines = !dialect.multi_line && dialect.ends == line_ends::any && dialect.quote != '\0';
  if (returns_break_lines || dialect.delimiter.size() != 1 || dialect.ends == line_ends::literal ||
      dialect.trim_space || two_escapes || dialect.comment.starts_with('\0')) {
    return std::nullopt;
  }
  return plain_dialect{.delimiter = dialect.delimiter.front(),
                       .quote = dialect.quote,
                       .width = shape.width,
                       .trailing_delimiter = shape.trailing_delimiter,
                       .escape = dialect.escape != '\0' ? dialect.escape : dialect.unquoted_escape,
                       .comment = dialect.comment.empty() ? '\0' : dialect.comment.front(),
                       .multi_line = dialect.multi_line};
}

/// Splits blocks of a file whose dialect is known.
class csv_parser : public record_parser {
 public:
  csv_parser(record_layout layout, csv_dialect dialect, csv_shape shape, bool simd)
      : record_parser(std::move(layout)),
        dialect_(std::move(dialect)),
        shape_(shape),
        plain_(simd ? as_plain(dialect_, shape) : std::nullopt) {}

  std::size_t parse(field_block& block, bool at_end) const override {
    // The splitter's index takes four bytes for each of the text, too much for a block that a huge record has grown.
    if (plain_ && block.text().size() <= (std::size_t{32} << 20U)) {
      if (const auto consumed = split_plain_rows(block_state::of(block), *plain_, at_end)) return *consumed;
    }
    return parse_records(block, at_end);
  }

  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    if (dialect_.ends == line_ends::literal && dialect_.record_delimiter.empty()) return std::string_view::npos;
    if (layout().line_end != '\n') return record_parser::guess_record_start(bytes);
    return guess_csv_record_start(bytes, dialect_.delimiter.empty() ? '\n' : dialect_.delimiter.front(),
                                  dialect_.quote);
  }

 private:
  std::size_t parse_records(field_block& block, bool at_end) const {
    const std::string_view text = block.text();
    const csv_scanner scanner(dialect_, text, at_end);
    csv_record record;
    std::string scratch;
    std::size_t at = 0;
    std::size_t settled = 0;  // Blank lines of a lone column lie between this and `at` until a value follows them.
    for (; at < text.size(); at = record.next) {
      const line_kind kind = read(scanner, at, record);
      if (kind == line_kind::cut_off) break;
      if (kind == line_kind::row) {
        if (settled != at) add_blank_rows(block, scanner, settled, at);
        add_row(block, scanner, record, scratch);
      }
      if (kind == line_kind::row || (settled == at && (kind == line_kind::comment || shape_.width != 1))) {
        settled = record.next;
      }
    }
    return at_end ? text.size() : settled;
  }

  enum class line_kind : std::uint8_t { row, blank, comment, cut_off };

  line_kind read(const csv_scanner& scanner, std::size_t at, csv_record& record) const {
    const bool comment = scanner.is_comment(at);
    if (!comment || shape_.rows_beat_comments) {
      if (!scanner.read_record(at, shape_.width + 1, record)) return line_kind::cut_off;
      if (!comment) return is_skipped(record) ? line_kind::blank : line_kind::row;
      if (record.fault == quote_fault::none && shape_.fits(record.width, record.ends_void)) return line_kind::row;
    }
    return scanner.read_line(at, record) ? line_kind::comment : line_kind::cut_off;
  }

  /// In a lone column, a line of spaces is a value.
  [[nodiscard]] bool is_skipped(const csv_record& record) const {
    return shape_.skip_blank_lines && record.is_blank() && (record.filled == 0 || shape_.width != 1);
  }

  void add_blank_rows(field_block& block, const csv_scanner& scanner, std::size_t from, std::size_t to) const {
    csv_record record;
    for (; from < to; from = record.next) {
      if (read(scanner, from, record) != line_kind::blank) continue;
      block.add(0, record.fields[0].text);
      block.end_record(block.text().substr(record.begin, record.end - record.begin));
    }
  }

  void add_row(field_block& block, const csv_scanner& scanner, const csv_record& record, std::string& scratch) const {
    const std::string_view written = block.text().substr(record.begin, record.end - record.begin);
    if (record.fault != quote_fault::none)
      return block_state::of(block).add_bad_record(written, [&] { return quote_problem(record); });
    if (shape_.exact_width && !shape_.fits(record.width, record.ends_void)) {
      return block_state::of(block).add_bad_record(written, [&] { return width_problem(scanner, record); });
    }
    for (std::size_t column = 0; column < std::min(record.width, shape_.width); ++column) {
      const csv_field& field = record.fields[column];
      const cell_kind kind = field.quoted ? cell_kind::quoted : cell_kind::bare;
      if (field.escaped) {
        block.add_copy(column, scanner.unescape(field, scratch), kind);
      } else {
        add_unchecked(block, column, field.text, kind);
      }
    }
    block.end_record(written);
  }

  [[nodiscard]] diagnostic width_problem(const csv_scanner& scanner, const csv_record& record) const {
    diagnostic problem{
        .cause =
            fmt::format("the row has {} field{}, not {}", record.width, record.width == 1 ? "" : "s", shape_.width),
        .record_offset = record.end - record.begin,
        .reason = fmt::format("{} sets the number of columns",
                              shape_.width_is_given ? "the table or COLUMN_COUNT" : "the first row"),
        .option = "ERROR_ON_COLUMN_COUNT_MISMATCH",
        .remedy =
            "set ERROR_ON_COLUMN_COUNT_MISMATCH=false to pad short rows and cut long ones, ON_ERROR=CONTINUE to skip "
            "them, SKIP_HEADER or SKIP_FOOTER to drop lines around the table, or FIELD_DELIMITER if it is wrong"};
    if (record.end == record.begin) problem.remedy = "the line is blank, so set SKIP_BLANK_LINES=true";
    if (record.width > shape_.width) {
      const csv_field& extra = record.fields[shape_.width];
      problem.value = extra.text;
      problem.record_offset = scanner.offset_of(extra.text) - record.begin - (extra.quoted ? 1 : 0);
    }
    return problem;
  }

  csv_dialect dialect_;
  csv_shape shape_;
  std::optional<plain_dialect> plain_;
};

}  // namespace firn::detail
