#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/read/byte_order_mark.hpp>

namespace firn::detail {

enum class line_ends : std::uint8_t {
  any,        ///< LF, CRLF or CR, mixed at will.
  line_feed,  ///< LF or CRLF. A CR on its own is data.
  literal,    ///< Exactly `record_delimiter`, or nothing if that is empty.
};

/// How a CSV file's text splits into records and fields. An empty text or a zero character is `NONE`.
/// It borrows from the options.
struct csv_dialect {
  std::string delimiter = ",";
  line_ends ends = line_ends::any;
  std::string_view record_delimiter{};
  char quote = '"';
  char escape = '\0';  ///< Inside quotes, where a doubled quote works too.
  char unquoted_escape = '\0';
  bool stray_quotes = false;  ///< Whether a quote that closes nothing is data instead of an error.
  bool trim_space = false;
  bool multi_line = true;
  bool escape_letters = false;  ///< Whether `n`, `r` and `t` after `unquoted_escape` are LF, CR and tab.
  bool aligned = false;         ///< Whether all spaces before a record and after a delimiter are padding.
  bool framed = false;          ///< Whether a delimiter at the start of a record adds no field.
  std::string_view comment{};
  /// The column that takes the fields by which a row is wider than `width`, unless that is 0.
  struct column_of_words {
    std::size_t column = 0;
    std::size_t width = 0;
  } words{};

  /// The byte that line numbers count.
  [[nodiscard]] char counted_line_end() const { return record_delimiter.empty() ? '\n' : record_delimiter.back(); }
};

/// Which records are rows.
struct csv_shape {
  std::size_t width = 0;
  bool trailing_delimiter = false;  ///< Whether a row may have one more field, if that is empty.
  bool skip_blank_lines = true;
  bool exact_width = true;
  bool width_is_given = false;
  bool empty_is_null = true;  ///< Whether an empty field can stand for one that a short row lacks.
  /// Set where comments were only detected and `#12` could be a value: then a line that splits like a row is one.
  bool rows_beat_comments = false;
  bool finds_footer = false;
  bool finds_notes = false;  ///< Below the table, after a blank line. Not where a blank line follows every row.
  bool printed = false;      ///< Whether a rule stood below the header, so that one may close the table.
  bool first_column_typed = false;
  bool rows_like_notes = false;  ///< Whether rows of the table begin with a sentence, or have nothing after a text.
  /// The header as it was written, if lines that repeat it are skipped, and its second row if it had one.
  std::string header{};
  std::string second_header{};

  [[nodiscard]] bool repeats_header(std::string_view line) const {
    line = without_byte_order_mark(line);
    return !line.empty() && (line == header || line == second_header);
  }
  [[nodiscard]] bool fits(std::size_t fields, bool last_is_empty) const {
    return fields == width || (trailing_delimiter && fields == width + 1 && last_is_empty);
  }
};

[[FIRN_SMALL]] inline char single_character(std::string_view option, const std::optional<std::string>& given,
                                            char otherwise = '\0') {
  if (!given) return otherwise;
  const std::string_view text = *given;
  if (text.size() > 1 || text == "\n" || text == "\r") {
    refuse_option(option, fmt::format("{} cannot be \"{}\"", option, text),
                  fmt::format("set {} to one ASCII character that ends no line, or to NONE", option));
  }
  return text.empty() ? '\0' : text.front();
}

/// Whether the delimiter can be told from the line ends, quotes and escapes.
[[FIRN_SMALL]] inline bool delimiter_stands_apart(const csv_dialect& dialect) {
  const std::string_view field = dialect.delimiter;
  const std::string_view record = dialect.record_delimiter;
  if (field.empty()) return true;
  for (const char special : {dialect.quote, dialect.escape, dialect.unquoted_escape}) {
    if (special != '\0' && field.front() == special) return false;
  }
  if (dialect.ends != line_ends::literal) return field.find_first_of("\r\n") == std::string_view::npos;
  return record.empty() ||
         (field.find(record) == std::string_view::npos && record.find(field) == std::string_view::npos);
}

/// The options that were given, and the usual choice for each that was not.
[[FIRN_SMALL]] inline csv_dialect given_dialect(const options& opts) {
  csv_dialect dialect{.delimiter = opts.field_delimiter.value_or(""),
                      .quote = single_character("FIELD_OPTIONALLY_ENCLOSED_BY", opts.field_optionally_enclosed_by, '"'),
                      .escape = single_character("ESCAPE", opts.escape),
                      .unquoted_escape = single_character("ESCAPE_UNENCLOSED_FIELD", opts.escape_unenclosed_field),
                      .stray_quotes = opts.allow_stray_quotes.value_or(false),
                      .trim_space = opts.trim_space || opts.aligned_columns,
                      .multi_line = opts.multi_line,
                      .escape_letters = opts.escape_letters && opts.escape_unenclosed_field == "\\",
                      .aligned = opts.aligned_columns,
                      .comment = opts.comment ? std::string_view(*opts.comment) : ""};
  if (opts.record_delimiter == "\n") {
    dialect.ends = line_ends::line_feed;
  } else if (opts.record_delimiter) {
    dialect.ends = line_ends::literal;
    dialect.record_delimiter = *opts.record_delimiter;
  }
  if (!opts.field_optionally_enclosed_by && dialect.delimiter.starts_with('"')) dialect.quote = '\0';
  if (dialect.escape == dialect.quote) dialect.escape = '\0';
  if (!delimiter_stands_apart(dialect)) {
    refuse_option("FIELD_DELIMITER", "FIELD_DELIMITER overlaps the record delimiter, the quote or an escape",
                  "give FIELD_DELIMITER characters of its own");
  }
  return dialect;
}

}  // namespace firn::detail
