#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/printed.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/read/left_out.hpp>

// The lines below a table. Only the end of the file shows that they are, so the parser holds them back until then.
namespace firn::detail {

enum class footer_line : std::uint8_t { none, total, note, closing, end_mark };

inline constexpr omission total_row{"row", "that sums the rows above it", "SKIP_FOOTER",
                                    "set SKIP_FOOTER=0 to keep it"};
inline constexpr omission notes_below{"line", "below the table", "SKIP_FOOTER",
                                      "set SKIP_FOOTER=0 to read such lines as rows"};
inline constexpr omission ctrl_z{"line", "of Ctrl-Z, with which DOS ends a file", "SKIP_FOOTER",
                                 "set SKIP_FOOTER=0 to read it as a row"};

/// The first field that is not empty, where a total has its label. The record must have a field.
inline const csv_field& label_of(const csv_record& record) {
  std::size_t column = 0;
  while (column + 1 < record.fields.size() && record.fields[column].text.empty()) ++column;
  return record.fields[column];
}

/// What closes a block of code in Markdown. The line that opens it is skipped as a title.
inline constexpr std::string_view code_fence = "```";

/// A quick look at the label of a record that follows a row.
inline bool may_label_footer(std::string_view label) {
  return label.starts_with(end_of_file_mark) || label.starts_with('(') || label == code_fence || is_total_label(label);
}

/// Follows a run of lines that may be a footer.
class csv_footer {
 public:
  csv_footer(const csv_dialect& dialect, const csv_shape& shape) : dialect_(&dialect), shape_(&shape) {}

  [[nodiscard]] bool may_begin(const csv_record& record) const {
    if (!shape_->finds_footer || record.fault != quote_fault::none) return false;
    return shape_->printed || may_label_footer(label_of(record).text);
  }

  /// What the record would be if the file ended with the run.
  [[nodiscard, FIRN_SMALL]] footer_line kind_of(const csv_record& record, std::string_view line) const {
    if (!shape_->finds_footer || record.fault != quote_fault::none) return footer_line::none;
    if (is_end_mark(line)) return footer_line::end_mark;
    const bool fits = shape_->fits(record.width, record.last_is_empty);
    if (fits && record.filled > 1 && is_total_label(label_of(record).text)) return footer_line::total;
    if (shape_->printed && is_horizontal_rule(line, dialect_->delimiter)) return footer_line::closing;
    if (line == code_fence && !fits) return footer_line::closing;
    if (is_row_count(line) && is_lone_count(line, fits)) return footer_line::closing;
    return after_blank_ && shape_->finds_notes && is_note(record, line, fits) ? footer_line::note : footer_line::none;
  }

  /// Whether the run so far cannot be a footer if this line is part of one: a total comes first.
  [[nodiscard]] bool is_ended_by(footer_line kind) const {
    return kind == footer_line::total && (has_total_ || has_note_);
  }
  [[nodiscard]] bool is_all_blank() const { return !has_line_; }

  void add(footer_line kind) {
    has_total_ = has_total_ || kind == footer_line::total;
    has_note_ = has_note_ || kind == footer_line::note;
    has_line_ = true;
  }
  void add_blank() { after_blank_ = true; }
  void reset() { *this = csv_footer(*dialect_, *shape_); }

 private:
  /// Whether a line that begins like a count of rows is not a row that does.
  [[nodiscard]] bool is_lone_count(std::string_view line, bool fits) const {
    const bool bracketed = line.starts_with('(') && line.ends_with(')');
    if (!shape_->printed) return bracketed && !fits;
    return !fits || (shape_->width == 1 && !line.starts_with(' ') && !line.starts_with(dialect_->delimiter));
  }

  /// Whether the line is one piece of text, although delimiters may be among its punctuation.
  [[nodiscard, FIRN_SMALL]] bool is_one_text(const csv_record& record, std::string_view line, bool fits) const {
    if (record.filled == 1) return true;
    if (record.fields[0].quoted || (fits && dialect_->trim_space && !shape_->first_column_typed)) return false;
    const std::string_view delimiter = dialect_->delimiter;
    if (delimiter.starts_with(' ')) return !has_part(line, "  ") && (!fits || shape_->first_column_typed);
    while (line.ends_with(delimiter)) line.remove_suffix(delimiter.size());
    for (auto at = line.find(delimiter); at != std::string_view::npos; at = line.find(delimiter, at + 1)) {
      if (!line.substr(at + delimiter.size()).starts_with(' ')) return false;
    }
    return true;
  }

  /// The first note must be clearly prose, as a row that was cut off is one piece of text too.
  [[nodiscard, FIRN_SMALL]] bool is_note(const csv_record& record, std::string_view line, bool fits) const {
    const std::string_view first = trimmed(record.fields[0].text);
    if (look_of(first) != look::text || (fits && shape_->rows_like_notes)) return false;
    if (first.ends_with(':') && (!fits || shape_->first_column_typed)) return true;
    if (!is_one_text(record, line, fits)) return false;
    const std::string_view text = record.filled == 1 ? first : trimmed(line);
    if (has_note_ || is_sentence(text) || text.starts_with('*') || text.starts_with('(') || text.starts_with("©"))
      return true;
    if (shape_->first_column_typed && !is_digit(text.front())) return !fits || has_byte(text, ' ');
    return !fits && record.filled == 1 && count_parts(text, " ") >= 2;
  }

  const csv_dialect* dialect_;
  const csv_shape* shape_;
  bool after_blank_ = false;
  bool has_total_ = false;
  bool has_note_ = false;
  bool has_line_ = false;
};

}  // namespace firn::detail
