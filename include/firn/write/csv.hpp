#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/write/csv_formulas.hpp>
#include <firn/write/csv_quoting.hpp>
#include <firn/write/text_output.hpp>

namespace firn {

class csv_writer;

namespace detail {

/// As Snowflake writes it: NULL is the first text of `NULL_IF`, even though an empty field would be NULL too.
inline void spell_nulls(csv_writer& writer);

}  // namespace detail

/// A sink that writes CSV: by default with a header, commas, `"` and LF. NULL is an empty field, and an empty text is
/// `""`. It obeys `FIELD_DELIMITER`, `RECORD_DELIMITER`, `FIELD_OPTIONALLY_ENCLOSED_BY`, `ESCAPE`,
/// `ESCAPE_UNENCLOSED_FIELD`, `PARSE_HEADER` and `ESCAPE_FORMULAS`. Without `EMPTY_FIELD_AS_NULL`, NULL is the first
/// text of `NULL_IF`. While `ESCAPE_FORMULAS` is unset, a name or text that a spreadsheet would run is an error.
class csv_writer {
 public:
  explicit csv_writer(std::unique_ptr<byte_sink> target, const options& opts = {})
      : out_(std::move(target)),
        quoting_(opts),
        delimiter_(opts.field_delimiter.value_or(",")),
        line_end_(opts.record_delimiter.value_or("\n")),
        quote_(opts.field_optionally_enclosed_by.value_or("\"")),
        null_text_(opts.null_if.empty() ? "" : opts.null_if.front()),
        header_(opts.parse_header.value_or(true)),
        empty_is_null_(opts.empty_field_as_null),
        escape_formulas_(opts.escape_formulas),
        scalars_are_plain_(!quoting_.has_special("0123456789+-.:ABCDEFNTaefilnrstu")) {}

  void begin(const schema& columns) {
    if (columns.size() > 1 && delimiter_.empty()) detail::throw_usage("several columns need a FIELD_DELIMITER");
    for (const field& column : columns) names_.push_back(column.name);
    if (!header_ || columns.size() == 0) return;
    if (columns.size() == 1) quoting_.expect_lone_column(names_.front());
    // Quotes tell a reader that numbers or dates are names.
    bool like_data = false;
    for (const std::string& name : names_) like_data = like_data || detail::is_typed(detail::look_of(name));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (i != 0) out_.text() += delimiter_;
      append_text(names_[i], i, like_data || detail::csv_quoting::misleads_as_name(names_[i]));
    }
    if (!quote_.empty()) header_line_ = out_.text();
    out_.end_line(line_end_);
  }

  void write(const batch& rows) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      ++row_;
      const auto is_null = [row](const column& c) { return c.is_null(row); };
      if (!spells_nulls_ && std::all_of(rows.columns.begin(), rows.columns.end(), is_null)) {
        append_row_of_nulls(rows.columns);
      } else {
        append_row_apart_from_header(rows.columns, row);
      }
      if (first_row_.waits) judge_first_row(rows.columns, row);
      out_.end_line(line_end_);
    }
    if (!first_row_.waits) out_.flush();
  }

  static constexpr bool is_text() { return true; }
  void commit() { out_.finish(); }
  void abort() noexcept { out_.abandon(); }

 private:
  friend void detail::spell_nulls(csv_writer& writer);

  /// A first row of nothing but text reads as units, or as more names, if numbers or dates follow below it. It waits
  /// in the output until the rows that a reader samples have shown whether it needs quotes.
  struct waiting_row {
    bool waits = false;
    std::size_t begin = 0;
    std::size_t size = 0;
    std::string quoted{};
    std::vector<std::size_t> texts{};  ///< The columns that it fills.
  };

  void append_row_apart_from_header(const std::vector<column>& columns, std::size_t row) {
    std::string& text = out_.text();
    const std::size_t begin = text.size();
    append_row(columns, row, false);
    if (header_line_.empty()) return;
    const std::string_view line = std::string_view(text).substr(begin);
    if (line == header_line_ || (row_ == 1 && detail::is_horizontal_rule(line, delimiter_))) [[unlikely]] {
      text.resize(begin);
      append_row(columns, row, true);
    } else if (row_ == 1 && columns.size() > 1) {
      hold_first_row(columns, row, begin);
    }
  }

  [[FIRN_SMALL]] void hold_first_row(const std::vector<column>& columns, std::size_t row, std::size_t begin) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].is_null(row)) continue;
      if (looks_typed(columns[i], row)) return;
      if (columns[i].type().kind == kind::text) first_row_.texts.push_back(i);
    }
    std::string& text = out_.text();
    const std::size_t end = text.size();
    append_row(columns, row, true);
    first_row_.waits = true;
    first_row_.begin = begin;
    first_row_.size = end - begin;
    first_row_.quoted = text.substr(end);
    text.resize(end);
  }

  [[FIRN_SMALL]] void judge_first_row(const std::vector<column>& columns, std::size_t row) {
    constexpr std::uint64_t rows_sampled = 256;
    bool needs_quotes = out_.is_nearly_full();
    for (const std::size_t i : first_row_.texts) {
      needs_quotes = needs_quotes || (!columns[i].is_null(row) && looks_typed(columns[i], row));
    }
    if (needs_quotes) out_.text().replace(first_row_.begin, first_row_.size, first_row_.quoted);
    first_row_.waits = !needs_quotes && row_ < rows_sampled;
  }

  [[FIRN_SMALL]] bool looks_typed(const column& from, std::size_t row) {
    scratch_.clear();
    detail::append_cell(scratch_, from, row);
    return detail::is_typed(detail::look_of(scratch_));
  }

  /// If `marked`, all its texts get quotes, which tell a reader that the row is data.
  void append_row(const std::vector<column>& columns, std::size_t row, bool marked) {
    std::string& text = out_.text();
    for (const column& from : columns) {
      if (&from != columns.data()) delimiter_.size() == 1 ? text += delimiter_.front() : text += delimiter_;
      if (from.is_null(row)) {
        if (spells_nulls_) text += null_text_;
      } else if (from.type().kind == kind::text) {
        const auto cell = from.get<std::string_view>(row);
        append_text(cell, static_cast<std::size_t>(&from - columns.data()), marked || quoting_.misleads_as_value(cell));
      } else if (from.type().kind == kind::real) {
        append_real(from, row);
      } else if (scalars_are_plain_ && !detail::has_offsets(from.type().kind)) {
        detail::append_cell(text, from, row);
      } else {
        scratch_.clear();
        detail::append_cell(scratch_, from, row);
        quoting_.append(text, scratch_);
      }
    }
  }

  void append_real(const column& from, std::size_t row) {
    if (detail::is_negative_zero(from, row)) return quoting_.append(out_.text(), detail::negative_zero);
    if (scalars_are_plain_ && !pads_reals_) return detail::append_cell(out_.text(), from, row);
    scratch_.clear();
    detail::append_cell(scratch_, from, row);
    const std::size_t point = scratch_.find('.');
    const bool three_decimals = point != std::string::npos && point + 4 == scratch_.size();
    if (pads_reals_ && three_decimals && std::abs(from.get<double>(row)) >= 1) scratch_ += '0';
    quoting_.append(out_.text(), scratch_);
  }

  /// Readers skip a row of nothing but delimiters, so one field spells its NULL. `""` in a typed column is NULL to
  /// most readers; a table of text has only `NULL_IF`.
  void append_row_of_nulls(const std::vector<column>& columns) {
    const auto typed = std::find_if(columns.begin(), columns.end(), [&](const column& c) {
      return !quote_.empty() && c.type().kind != kind::unknown && !detail::has_offsets(c.type().kind);
    });
    for (auto at = columns.begin(); at != columns.end(); ++at) {
      if (at != columns.begin()) out_.text() += delimiter_;
      if (at == typed) out_.text() += quote_ + quote_;
      if (typed == columns.end() && at == columns.begin()) out_.text() += null_text_;
    }
  }

  [[noreturn, gnu::cold]] void refuse_formula(std::string_view text, std::size_t column) const {
    throw error({.cause = fmt::format("a spreadsheet would run \"{}\" as a formula", detail::shortened(text)),
                 .row = row_,
                 .column = names_[column],
                 .value = std::string(text),
                 .option = "ESCAPE_FORMULAS",
                 .remedy = "set ESCAPE_FORMULAS=true to put ' before such text, or ESCAPE_FORMULAS=false to write it "
                           "as it is"});
  }

  void append_text(std::string_view text, std::size_t column, bool marked) {
    if (detail::may_open_formula(text)) {
      if (!escape_formulas_ && detail::would_run(text)) refuse_formula(text, column);
      if (escape_formulas_ == true) text = scratch_.assign("'").append(text);
    }
    if (!text.empty() || empty_is_null_) quoting_.append(out_.text(), text, marked);
  }

  detail::text_output out_;
  detail::csv_quoting quoting_;
  std::string delimiter_;
  std::string line_end_;
  std::string quote_;
  std::string null_text_;
  bool header_;
  bool empty_is_null_;
  bool spells_nulls_ = !empty_is_null_;
  std::optional<bool> escape_formulas_;
  bool scalars_are_plain_;
  /// Unless commas separate the fields, a reader cannot tell 3.456 beside 870 from 3456, but it can tell 3.4560.
  bool pads_reals_ = delimiter_ != "," && header_ && !quote_.empty();
  std::vector<std::string> names_;
  std::string header_line_;  // Empty if there is no header, or no quote to tell a row from it.
  waiting_row first_row_;
  std::uint64_t row_ = 0;  // From 1; the header is 0.
  std::string scratch_;
};

inline void detail::spell_nulls(csv_writer& writer) { writer.spells_nulls_ = true; }

}  // namespace firn
