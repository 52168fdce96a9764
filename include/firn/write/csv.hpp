#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/write/csv_formulas.hpp>
#include <firn/write/text_output.hpp>

namespace firn {

class csv_writer;

namespace detail {

/// As Snowflake writes it: NULL is the first text of `NULL_IF`, even though an empty field would be NULL too.
inline void spell_nulls(csv_writer& writer);

/// Writes a text as one field, so that a reader with the same options gets it back.
class csv_quoting {
 public:
  explicit csv_quoting(const options& opts)
      : quote_(opts.field_optionally_enclosed_by.value_or("\"")),
        escape_((quote_.empty() ? opts.escape_unenclosed_field : opts.escape).value_or("")),
        delimiter_(opts.field_delimiter.value_or(",")),
        line_end_(opts.record_delimiter.value_or("\n")),
        protected_{escape_, delimiter_, line_end_},
        null_texts_(opts.null_if) {
    if (line_end_ == "\n") protected_.insert(protected_.end(), {"\r\n", "\r\r\n"});
    if (!opts.record_delimiter) protected_.emplace_back("\r");
    mark(delimiter_ + line_end_ + "\r\n" + quote_ + escape_ + opts.escape_unenclosed_field.value_or(""));
    if (!quote_.empty()) mark(",;|\t");  // What a reader that detects the dialect might take for the delimiter.
  }

  [[nodiscard]] bool has_special(std::string_view text) const {
    bool found = false;
    for (const char c : text) found |= is_special(c);
    return found;
  }

  void append(std::string& out, std::string_view text) const {
    if (quote_.empty()) {
      append_escaped(out, text);
    } else if (needs_quotes(text)) {
      append_quoted(out, text);
    } else {
      out += text;
    }
  }

 private:
  void mark(std::string_view bytes) {
    for (const char c : bytes) special_[static_cast<unsigned char>(c)] = true;
  }
  [[nodiscard]] bool is_special(char c) const { return special_[static_cast<unsigned char>(c)]; }

  [[nodiscard]] bool needs_quotes(std::string_view text) const {
    if (text.empty() || is_blank(text.front()) || is_blank(text.back())) return true;
    const bool misleads = text.front() == '#' || text.front() == '\'' || text.starts_with("\xEF\xBB\xBF");
    return misleads || has_special(text) ||
           std::find(null_texts_.begin(), null_texts_.end(), text) != null_texts_.end();
  }

  void append_quoted(std::string& out, std::string_view text) const {
    const std::string& escape = escape_.empty() ? quote_ : escape_;
    out += quote_;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (is_special(text[at]) && (text.substr(at).starts_with(quote_) || text.substr(at).starts_with(escape))) {
        out += escape;
      }
      out += text[at];
    }
    out += quote_;
  }

  /// The size of the delimiter, line end or escape with which `text` begins, or 0. Before anything else a reader takes
  /// an escape for data.
  [[nodiscard]] std::size_t protected_size(std::string_view text) const {
    for (const std::string& each : protected_) {
      if (!each.empty() && text.starts_with(each)) return each.size();
    }
    return 0;
  }

  /// Whether the end of a field would make one delimiter or line end with what follows it, as `|` does before `||`.
  [[nodiscard]] bool runs_on(std::string_view end) const {
    if (end.size() > delimiter_.size() + line_end_.size() + 1) return false;
    return protected_size(std::string(end) + delimiter_) > end.size() ||
           protected_size(std::string(end) + line_end_) > end.size();
  }

  [[noreturn]] static void throw_needs_quotes(std::string_view text) {
    throw error({.cause = fmt::format("\"{}\" cannot be written without quotes", shortened(text)),
                 .value = std::string(text),
                 .option = "FIELD_OPTIONALLY_ENCLOSED_BY",
                 .remedy = "set FIELD_OPTIONALLY_ENCLOSED_BY"});
  }

  void append_escaped(std::string& out, std::string_view text) const {
    if (text.empty() || (escape_.empty() && has_special(text))) throw_needs_quotes(text);
    for (std::string_view rest = text; !rest.empty();) {
      const bool special = is_special(rest.front());
      if (special && runs_on(rest)) throw_needs_quotes(text);
      const std::size_t size = special ? protected_size(rest) : 0;
      if (size != 0) out += escape_;
      out += rest.substr(0, std::max<std::size_t>(size, 1));
      rest.remove_prefix(std::max<std::size_t>(size, 1));
    }
  }

  std::string quote_;
  std::string escape_;
  std::string delimiter_;
  std::string line_end_;
  std::vector<std::string> protected_;
  std::vector<std::string> null_texts_;
  std::array<bool, 256> special_{};
};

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
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (i != 0) out_.text() += delimiter_;
      append_text(names_[i], i);
    }
    out_.end_line(line_end_);
  }

  void write(const batch& rows) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      ++row_;
      const auto is_null = [row](const column& c) { return c.is_null(row); };
      if (!spells_nulls_ && std::all_of(rows.columns.begin(), rows.columns.end(), is_null)) {
        append_row_of_nulls(rows.columns);
      } else {
        append_row(rows.columns, row);
      }
      out_.end_line(line_end_);
    }
    out_.flush();
  }

  void commit() { out_.finish(); }
  void abort() noexcept { out_.abandon(); }

 private:
  friend void detail::spell_nulls(csv_writer& writer);

  void append_row(const std::vector<column>& columns, std::size_t row) {
    std::string& text = out_.text();
    for (const column& from : columns) {
      if (&from != columns.data()) delimiter_.size() == 1 ? text += delimiter_.front() : text += delimiter_;
      if (from.is_null(row)) {
        if (spells_nulls_) text += null_text_;
      } else if (from.type().kind == kind::text) {
        append_text(from.get<std::string_view>(row), static_cast<std::size_t>(&from - columns.data()));
      } else if (scalars_are_plain_ && !detail::has_offsets(from.type().kind)) {
        detail::append_cell(text, from, row);
      } else {
        scratch_.clear();
        detail::append_cell(scratch_, from, row);
        quoting_.append(text, scratch_);
      }
    }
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

  void append_text(std::string_view text, std::size_t column) {
    if (detail::may_open_formula(text)) {
      if (!escape_formulas_ && detail::would_run(text)) refuse_formula(text, column);
      if (escape_formulas_ == true) text = scratch_.assign("'").append(text);
    }
    if (!text.empty() || empty_is_null_) quoting_.append(out_.text(), text);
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
  std::vector<std::string> names_;
  std::uint64_t row_ = 0;  // From 1; the header is 0.
  std::string scratch_;
};

inline void detail::spell_nulls(csv_writer& writer) { writer.spells_nulls_ = true; }

}  // namespace firn
