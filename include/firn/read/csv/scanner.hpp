#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/dialect.hpp>

namespace firn::detail {

struct csv_field {
  std::string_view text{};  ///< Without its enclosing quotes.
  bool quoted = false;
  bool escaped = false;  ///< Whether `text` still needs `csv_scanner::unescape`.

  [[nodiscard]] bool is_empty_and_bare() const { return text.empty() && !quoted; }
};

enum class quote_fault : std::uint8_t {
  none,
  stray,       ///< The field goes on after its closing quote.
  unclosed,    ///< No quote that ends a field follows.
  line_break,  ///< Under `MULTI_LINE = FALSE`.
};

struct csv_record {
  std::vector<csv_field> fields{};  ///< The first few: as many as were asked for.
  std::size_t width = 0;
  std::size_t filled = 0;  ///< The fields that are quoted or not empty.
  bool last_is_empty = false;
  bool has_strays = false;  ///< Whether a stray quote was taken as data.
  quote_fault fault = quote_fault::none;
  std::size_t fault_at = 0;
  std::size_t begin = 0;
  std::size_t end = 0;   ///< Before the line end.
  std::size_t next = 0;  ///< After it.

  [[nodiscard]] bool is_blank() const {
    if (fault != quote_fault::none) return false;
    return filled == 0 || (width == 1 && !fields[0].quoted && trimmed(fields[0].text).empty());
  }
};

/// The reference reading of CSV, one record at a time. It calls a record whole only when no later byte could change it.
class csv_scanner {
 public:
  /// `at_end` tells whether the file stops with `text`.
  [[gnu::noinline]] csv_scanner(const csv_dialect& dialect, std::string_view text, bool at_end)
      : dialect_(dialect), text_(text), at_end_(at_end) {
    if (dialect.ends != line_ends::literal) {
      mark('\n', may_end_line);
      mark('\r', may_end_line);
    } else if (!dialect.record_delimiter.empty()) {
      mark(dialect.record_delimiter.front(), may_end_line);
    }
    if (!dialect.delimiter.empty()) mark(dialect.delimiter.front(), may_end_field);
    if (dialect.unquoted_escape != '\0') mark(dialect.unquoted_escape, may_escape);
  }

  /// Reads the record at `at` and keeps up to `keep` (at least 1) of its fields. False if the text stops within it.
  bool read_record(std::size_t at, std::size_t keep, csv_record& record) const {
    return dialect_.words.width == 0 ? split_record(at, keep, record) : read_with_words(at, keep, record);
  }

  /// Reads up to the next line end, whatever quotes there are. False if the text stops before it.
  [[gnu::noinline]] bool read_line(std::size_t at, csv_record& record) const {
    start(at, record);
    return end_at(find_line_end(at), record);
  }

  [[nodiscard]] bool is_comment(std::size_t at) const {
    return !dialect_.comment.empty() && text_.substr(at).starts_with(dialect_.comment);
  }

  /// The size of the line end at `at`, or 0.
  [[nodiscard]] std::size_t line_end_at(std::size_t at) const {
    if (!is(at, may_end_line)) return 0;
    const std::string_view rest = text_.substr(at);
    if (dialect_.ends == line_ends::literal) {
      return rest.starts_with(dialect_.record_delimiter) ? dialect_.record_delimiter.size() : 0;
    }
    if (rest.front() == '\n') return 1;
    if (rest.starts_with("\r\n")) return 2;
    if (rest.starts_with("\r\r\n")) return 3;  // CRLF that was written in text mode on Windows.
    const bool undecided = !at_end_ && (rest == "\r" || rest == "\r\r");
    return dialect_.ends == line_ends::any && !undecided ? 1 : 0;
  }

  /// A field's value, which lies in `scratch` if the field is `escaped`.
  std::string_view unescape(const csv_field& field, std::string& scratch) const {
    if (!field.escaped) return field.text;
    scratch.clear();
    const char escape = field.quoted ? dialect_.escape : dialect_.unquoted_escape;
    const std::size_t end = offset_of(field.text) + field.text.size();
    for (std::size_t at = offset_of(field.text); at < end;) {
      std::size_t size = 0;
      if (at + 1 < end && escape != '\0' && text_[at] == escape) {
        size = escapable_at(at + 1, escape);
        const std::size_t letter = std::string_view("nrt").find(text_[at + 1]);
        if (size == 0 && dialect_.escape_letters && !field.quoted && letter != std::string_view::npos) {
          scratch += "\n\r\t"[letter];
          at += 2;
          continue;
        }
      } else if (at + 1 < end && field.quoted && is_quote(at) && is_quote(at + 1)) {
        size = 1;
      }
      at += size != 0 ? 1 : 0;
      size = std::clamp<std::size_t>(size, 1, end - at);
      scratch.append(text_.substr(at, size));
      at += size;
    }
    return scratch;
  }

  /// The record as it was written, without its line end.
  [[nodiscard]] std::string_view text_of(const csv_record& record) const {
    return {text_.data() + record.begin, record.end - record.begin};
  }

  [[nodiscard]] std::size_t offset_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }

 private:
  enum role : std::uint8_t { may_end_line = 1, may_end_field = 2, may_escape = 4, any_role = 7 };
  static constexpr std::size_t cut_off = std::string_view::npos;

  void mark(char c, role r) { roles_[static_cast<unsigned char>(c)] |= r; }
  [[nodiscard]] bool is(std::size_t at, role r) const {
    return at < text_.size() && (roles_[static_cast<unsigned char>(text_[at])] & r) != 0;
  }
  [[nodiscard]] std::size_t find(std::size_t at, role r) const {
    while (at < text_.size() && (roles_[static_cast<unsigned char>(text_[at])] & r) == 0) ++at;
    return at;
  }
  [[nodiscard]] bool is_quote(std::size_t at) const {
    return at < text_.size() && text_[at] == dialect_.quote && dialect_.quote != '\0';
  }

  [[nodiscard]] std::size_t delimiter_at(std::size_t at) const {
    if (!is(at, may_end_field)) return 0;
    const std::size_t size = dialect_.delimiter.size();
    return size == 1 || text_.substr(at).starts_with(dialect_.delimiter) ? size : 0;
  }
  [[nodiscard]] bool ends_field(std::size_t at) const {
    return at == text_.size() || delimiter_at(at) != 0 || line_end_at(at) != 0;
  }
  /// The size of what an escape before `at` protects. Before anything else the escape is data, as in `\N`.
  [[nodiscard]] std::size_t escapable_at(std::size_t at, char escape) const {
    if (at < text_.size() && (text_[at] == escape || is_quote(at))) return 1;
    return std::max(delimiter_at(at), line_end_at(at));
  }

  [[nodiscard]] std::size_t find_line_end(std::size_t at) const {
    at = find(at, may_end_line);
    while (at < text_.size() && line_end_at(at) == 0) at = find(at + 1, may_end_line);
    return at;
  }
  [[nodiscard]] bool has_line_end(std::size_t from, std::size_t to) const {
    while (from < to && line_end_at(from) == 0) ++from;
    return from < to;
  }
  [[nodiscard]] std::size_t after_blanks(std::size_t at) const {
    while (at < text_.size() && is_blank(text_[at]) && !ends_field(at)) ++at;
    return at;
  }

  static void start(std::size_t at, csv_record& record) {
    record.fields.clear();
    record = {.fields = std::move(record.fields), .begin = at};
  }
  bool end_at(std::size_t at, csv_record& record) const {
    record.end = at;
    record.next = at + line_end_at(at);
    return at < text_.size() || at_end_;
  }

  [[nodiscard]] std::size_t after_spaces(std::size_t at) const {
    while (at < text_.size() && text_[at] == ' ') ++at;
    return at;
  }

  [[gnu::noinline]] bool split_record(std::size_t at, std::size_t keep, csv_record& record) const {
    start(at, record);
    if (dialect_.aligned || dialect_.framed) at = after_spaces(at);
    if (dialect_.framed) at += delimiter_at(at);
    for (;;) {
      csv_field field;
      at = read_field(at, field, record);
      if (at == cut_off) return false;
      // Ending a broken record with the line on which its field began saves the rows that a lost quote would swallow.
      if (record.fault != quote_fault::none) return end_at(find_line_end(at), record);
      if (record.width++ < keep) record.fields.push_back(field);
      record.last_is_empty = field.is_empty_and_bare();
      record.filled += record.last_is_empty ? 0 : 1;
      const std::size_t delimiter = delimiter_at(at);
      if (delimiter == 0) return end_at(at, record);
      at += delimiter;
      if (!dialect_.aligned) continue;
      at = after_spaces(at);
      if (at == text_.size() || line_end_at(at) != 0) return end_at(at, record);
    }
  }

  /// Joins a row's spare fields to the column of words, if they are all bare.
  [[FIRN_SMALL]] bool read_with_words(std::size_t at, std::size_t keep, csv_record& record) const {
    constexpr std::size_t most_fields = 4096;
    if (!split_record(at, most_fields, record)) return false;
    std::vector<csv_field>& fields = record.fields;
    const std::size_t first = dialect_.words.column;
    std::size_t spare = record.width - std::min(record.width, dialect_.words.width);
    if (record.width > most_fields || record.fault != quote_fault::none) spare = 0;
    for (std::size_t i = first; spare != 0 && i <= first + spare; ++i) {
      if (fields[i].quoted || fields[i].escaped || fields[i].text.empty()) spare = 0;
    }
    if (spare != 0) {
      const std::string_view last = fields[first + spare].text;
      const std::size_t begin = offset_of(fields[first].text);
      fields[first].text = text_.substr(begin, offset_of(last) + last.size() - begin);
      for (std::size_t i = first + 1; i + spare < fields.size(); ++i) fields[i] = fields[i + spare];
      record.width -= spare;
      record.filled -= spare;
    }
    while (fields.size() > std::min(keep, record.width)) fields.pop_back();
    return true;
  }

  std::size_t read_field(std::size_t at, csv_field& field, csv_record& record) const {
    if (dialect_.trim_space) at = after_blanks(at);
    return is_quote(at) ? read_quoted(at, field, record) : read_bare(at, field);
  }

  std::size_t read_bare(std::size_t begin, csv_field& field) const {
    std::size_t at = find(begin, any_role);
    for (; !ends_field(at); at = find(at + 1, any_role)) {
      if (!is(at, may_escape)) continue;
      field.escaped = true;
      at += escapable_at(at + 1, dialect_.unquoted_escape);
    }
    field.text = {text_.data() + begin, at - begin};
    if (dialect_.trim_space) field.text = trimmed(field.text);
    return at;
  }

  /// The first quote from `at` on that is neither doubled nor escaped, or the size.
  [[nodiscard]] std::size_t find_lone_quote(std::size_t at, bool& escaped) const {
    for (;; at += 2) {
      if (dialect_.escape == '\0') {
        at = text_.find(dialect_.quote, at);
      } else {
        while (at < text_.size() && text_[at] != dialect_.quote && text_[at] != dialect_.escape) ++at;
      }
      if (at >= text_.size()) return text_.size();
      if (is_quote(at) && !is_quote(at + 1)) return at;
      escaped = true;
    }
  }

  std::size_t read_quoted(std::size_t open, csv_field& field, csv_record& record) const {
    const auto fail = [&](quote_fault fault, std::size_t at) {
      record.fault = fault;
      record.fault_at = at;
      return open;
    };
    const std::size_t close = find_lone_quote(open + 1, field.escaped);
    if (!dialect_.multi_line && has_line_end(open, close)) return fail(quote_fault::line_break, open);
    if (close == text_.size()) return at_end_ ? fail(quote_fault::unclosed, open) : cut_off;
    if (const std::size_t end = after_blanks(close + 1); ends_field(end)) {
      field.text = {text_.data() + open + 1, close - open - 1};
      field.quoted = true;
      return end;
    }
    if (has_line_end(open, close)) {
      // What follows the quote may yet prove to be a delimiter or line end that the text cuts in two.
      return at_end_ || find_line_end(close) < text_.size() ? fail(quote_fault::unclosed, open) : cut_off;
    }
    if (!dialect_.stray_quotes) return fail(quote_fault::stray, close);
    record.has_strays = true;
    return read_with_strays(open, field);
  }

  /// `"5" pipe"` is a quoted field if a quote ends it before the line ends or another quoted field begins. If not,
  /// as in `"Al" Smith`, the field is taken as written.
  [[FIRN_SMALL]] std::size_t read_with_strays(std::size_t open, csv_field& field) const {
    for (std::size_t at = open + 1; at < text_.size() && line_end_at(at) == 0; ++at) {
      if (const std::size_t size = delimiter_at(at); size != 0 && is_quote(after_blanks(at + size))) break;
      if (is_quote(at) && ends_field(at + 1)) {
        field = {.text = text_.substr(open + 1, at - open - 1), .quoted = true, .escaped = true};
        return at + 1;
      }
    }
    field = {};
    return read_bare(open, field);
  }

  const csv_dialect& dialect_;
  std::string_view text_;
  bool at_end_;
  std::array<std::uint8_t, 256> roles_{};
};

}  // namespace firn::detail
