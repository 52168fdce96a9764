#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/footer.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/mixed_rows.hpp>
#include <firn/read/csv/plain_rows.hpp>
#include <firn/read/csv/record_start.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/read/field_block.hpp>
#include <firn/read/left_out.hpp>
#include <firn/read/reader.hpp>
#include <firn/simd/count.hpp>
#include <firn/simd/dispatch.hpp>

namespace firn::detail {

inline constexpr omission empty_rows{"row", "of nothing but delimiters", "SKIP_BLANK_LINES",
                                     "set SKIP_BLANK_LINES=false to keep such rows as NULLs"};
inline constexpr omission repeated_header{"line", "in which the header is repeated", "PARSE_HEADER",
                                          "set PARSE_HEADER=true to read such lines as rows"};

[[FIRN_SMALL]] inline diagnostic quote_problem(const csv_record& record) {
  std::string_view cause = "a quoted field is never closed";
  std::string_view option = "FIELD_OPTIONALLY_ENCLOSED_BY";
  std::string_view remedy =
      "close the quote, or set FIELD_OPTIONALLY_ENCLOSED_BY=NONE if quotes are ordinary characters";
  if (record.fault == quote_fault::stray) {
    cause = "a quoted field goes on after its closing quote";
    option = "ALLOW_STRAY_QUOTES";
    remedy =
        "set ALLOW_STRAY_QUOTES=true to keep such quotes, ESCAPE if a character escapes them, or "
        "FIELD_OPTIONALLY_ENCLOSED_BY=NONE if no field is quoted";
  } else if (record.fault == quote_fault::line_break) {
    cause = "a quoted field is not closed on its line";
    option = "MULTI_LINE";
    remedy = "set MULTI_LINE=true if fields may hold line breaks";
  }
  diagnostic problem = advice(cause, option, remedy);
  problem.record_offset = record.fault_at - record.begin;
  return problem;
}

/// The dialect for the SIMD splitter, if it can read it.
[[FIRN_SMALL]] inline std::optional<plain_dialect> as_plain(const csv_dialect& dialect, const csv_shape& shape) {
  const bool two_escapes =
      dialect.escape != '\0' && dialect.unquoted_escape != '\0' && dialect.escape != dialect.unquoted_escape;
  // The splitter does not look for a lone CR inside quotes.
  const bool returns_break_lines = !dialect.multi_line && dialect.ends == line_ends::any && dialect.quote != '\0';
  if (!has_simd() || shape.width == 0 || dialect.delimiter.starts_with('\0')) return std::nullopt;
  if (returns_break_lines || dialect.delimiter.size() != 1 || dialect.ends == line_ends::literal || dialect.aligned ||
      dialect.framed || dialect.words.width != 0 || two_escapes || dialect.comment.starts_with('\0')) {
    return std::nullopt;
  }
  return plain_dialect{.delimiter = dialect.delimiter.front(),
                       .quote = dialect.quote,
                       .width = shape.width,
                       .trailing_delimiter = shape.trailing_delimiter,
                       .escape = dialect.escape != '\0' ? dialect.escape : dialect.unquoted_escape,
                       .comment = dialect.comment.empty() ? '\0' : dialect.comment.front(),
                       .multi_line = dialect.multi_line,
                       .trim_space = dialect.trim_space,
                       .escape_letters = dialect.escape_letters,
                       .header = shape.header};
}

/// Splits blocks of a file whose dialect is known.
class csv_parser : public record_parser {
 public:
  [[FIRN_SMALL]] csv_parser(record_layout layout, csv_dialect dialect, csv_shape shape, bool simd)
      : record_parser(std::move(layout)),
        dialect_(std::move(dialect)),
        shape_(std::move(shape)),
        plain_(simd ? as_plain(dialect_, shape_) : std::nullopt) {}
  [[FIRN_SMALL]] ~csv_parser() override = default;

  [[FIRN_SMALL]] std::size_t parse(field_block& block, bool at_end) const override {
    block_state& state = block_state::of(block);
    if (plain_ && block.text().size() <= largest_split_block &&
        (shape_.second_header.empty() || !has_part(block.text(), shape_.second_header))) {
      const auto consumed = split_plain_rows(state, *plain_, at_end);
      if (consumed && !may_end_in_footer(state)) return *consumed;
      forget_plain_rows(state);
    }
    if (!can_mix(block.text())) return parse_records({state, nullptr}, at_end);
    mixed_rows grid(state, *plain_, shape_);
    const std::size_t consumed = parse_records({state, &grid}, at_end);
    grid.finish();
    return consumed;
  }

  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    if (dialect_.ends == line_ends::literal && dialect_.record_delimiter.empty()) return std::string_view::npos;
    if (layout().line_end != '\n') return record_parser::guess_record_start(bytes);
    return guess_csv_record_start(bytes, dialect_.delimiter.empty() ? '\n' : dialect_.delimiter.front(),
                                  dialect_.quote);
  }

 protected:
  enum class line_kind : std::uint8_t { row, blank, comment, header, cut_off };

  [[gnu::noinline]] line_kind read(const csv_scanner& scanner, std::size_t at, csv_record& record) const {
    const bool comment = scanner.is_comment(at);
    if (!comment || shape_.rows_beat_comments) {
      if (!scanner.read_record(at, shape_.width + 1, record)) return line_kind::cut_off;
      if (shape_.repeats_header(scanner.text_of(record))) return line_kind::header;
      if (!comment) return is_skipped(record) ? line_kind::blank : line_kind::row;
      if (record.fault == quote_fault::none && shape_.fits(record.width, record.last_is_empty)) return line_kind::row;
    }
    return scanner.read_line(at, record) ? line_kind::comment : line_kind::cut_off;
  }

  /// Whether the file's last row, which is labelled as a total, is one. That takes the whole file to tell.
  [[nodiscard]] virtual bool sums_the_rows(const csv_record& /*total*/) const { return false; }

 private:
  /// The splitter's index takes four bytes for each of the text, too much for a block that a huge record has grown.
  static constexpr std::size_t largest_split_block = std::size_t{32} << 20U;

  /// Where rows go: to the block's lists of cells, or to `grid` if the SIMD splitter takes the regular ones.
  struct row_target {
    block_state& block;
    mixed_rows* grid;
  };

  /// A grid has a cell for each field that a short row lacks, so rows must not be far shorter than they should be.
  [[nodiscard]] bool can_mix(std::string_view text) const {
    if (!plain_ || shape_.printed || text.size() > largest_split_block) return false;
    if (shape_.exact_width) return true;
    return shape_.empty_is_null && (count_byte(text, '\n') + count_byte(text, '\r')) * shape_.width <= 2 * text.size();
  }

  [[nodiscard, FIRN_SMALL, gnu::noinline]] bool may_end_in_footer(const block_state& block) const {
    if (!shape_.finds_footer) return false;
    const text_span last = block.record(block.rows() - 1);
    const std::string_view line = block.text().substr(last.begin, last.end - last.begin);
    csv_record record;
    csv_scanner(dialect_, line, true).read_record(0, shape_.width + 1, record);
    const csv_footer footer(dialect_, shape_);
    return footer.may_begin(record) && footer.kind_of(record, line) != footer_line::none;
  }

  /// The lines from `settled` on wait for what follows them: a row shows that they were no footer, and that the blank
  /// lines of a lone column were NULLs.
  [[gnu::noinline]] std::size_t parse_records(const row_target& target, bool at_end) const {
    const block_state& block = target.block;
    const csv_scanner scanner(dialect_, block.text(), at_end);
    csv_footer footer(dialect_, shape_);
    csv_record record;
    std::string scratch;
    std::size_t settled = 0;
    for (std::size_t at = 0; at < block.text().size(); at = record.next) {
      if (target.grid != nullptr && settled == at) settled = at = target.grid->add_regular_rows(at);
      if (at == block.text().size()) break;
      const line_kind kind = read(scanner, at, record);
      if (kind == line_kind::cut_off) break;
      if (kind == line_kind::row && settled == at && !footer.may_begin(record)) {
        add_row(target, scanner, record, scratch);
        settled = record.next;
        continue;
      }
      const std::size_t waiting = first_waiting(footer, kind, record, scanner.text_of(record), settled);
      if (settled != std::min(at, waiting)) add_lines(target, scanner, settled, std::min(at, waiting), false);
      if (waiting > at) add_line(target, scanner, kind, record, scratch);
      settled = waiting;
    }
    if (!at_end) return settled;
    add_lines(target, scanner, settled, block.text().size(), true);
    return block.text().size();
  }

  /// Where the lines begin that must still wait after this one.
  [[FIRN_SMALL]] std::size_t first_waiting(csv_footer& footer, line_kind kind, const csv_record& record,
                                           std::string_view line, std::size_t settled) const {
    if (kind == line_kind::blank) {
      const bool begins_run = shape_.width != 1 && footer.is_all_blank();
      if (begins_run && !shape_.finds_notes) return record.next;
      footer.add_blank();
      return begins_run ? record.begin : settled;
    }
    if (kind != line_kind::row) return settled == record.begin ? record.next : settled;
    const footer_line part = footer.kind_of(record, line);
    const bool ends_run = part == footer_line::none || footer.is_ended_by(part);
    if (ends_run) footer.reset();
    if (part == footer_line::none) return record.next;
    footer.add(part);
    return ends_run ? record.begin : settled;
  }

  /// Adds the lines that waited. If the file ends with them, they are its footer.
  [[FIRN_SMALL, gnu::noinline]] void add_lines(const row_target& target, const csv_scanner& scanner, std::size_t from,
                                               std::size_t to, bool ends_file) const {
    csv_record record;
    std::string scratch;
    for (; from < to; from = record.next) {
      const line_kind kind = read(scanner, from, record);
      const std::string_view line = scanner.text_of(record);
      if (const omission* why = ends_file && kind == line_kind::row ? reason_to_skip(record, line) : nullptr) {
        target.block.left_out.add(*why, line);
      } else if (kind != line_kind::blank || shape_.width != 1) {
        add_line(target, scanner, kind, record, scratch);
      } else if (!ends_file) {
        add_fields(target, scanner, record, scratch);
      }
    }
  }

  void add_line(const row_target& target, const csv_scanner& scanner, line_kind kind, const csv_record& record,
                std::string& scratch) const {
    if (kind == line_kind::row) add_row(target, scanner, record, scratch);
    if (kind == line_kind::header) target.block.left_out.add(repeated_header, scanner.text_of(record));
    if (kind == line_kind::blank && record.width > 1) target.block.left_out.add(empty_rows, scanner.text_of(record));
  }

  [[nodiscard, FIRN_SMALL]] const omission* reason_to_skip(const csv_record& record, std::string_view line) const {
    const footer_line part = csv_footer(dialect_, shape_).kind_of(record, line);
    if (part == footer_line::total) return sums_the_rows(record) ? &total_row : nullptr;
    return part == footer_line::end_mark ? &ctrl_z : &notes_below;
  }

  /// In a lone column, a line of spaces is a value.
  [[nodiscard]] bool is_skipped(const csv_record& record) const {
    return shape_.skip_blank_lines && record.is_blank() && (record.filled == 0 || shape_.width != 1);
  }

  void add_row(const row_target& target, const csv_scanner& scanner, const csv_record& record,
               std::string& scratch) const {
    if (record.fault != quote_fault::none || (shape_.exact_width && !shape_.fits(record.width, record.last_is_empty))) {
      return reject(target.block, scanner, record);
    }
    add_fields(target, scanner, record, scratch);
  }

  [[gnu::noinline]] void add_fields(const row_target& target, const csv_scanner& scanner, const csv_record& record,
                                    std::string& scratch) const {
    if (target.grid != nullptr) return target.grid->add(scanner, record, scratch);
    block_state& block = target.block;
    for (std::size_t column = 0; column < std::min(record.width, shape_.width); ++column) {
      const csv_field& field = record.fields[column];
      const cell_kind kind = field.quoted ? cell_kind::quoted : cell_kind::bare;
      if (field.escaped) {
        block.add_copy(column, scanner.unescape(field, scratch), kind);
      } else {
        block.add_unchecked(column, field.text, kind);
      }
    }
    block.end_record(scanner.text_of(record));
  }

  [[FIRN_SMALL]] void reject(block_state& block, const csv_scanner& scanner, const csv_record& record) const {
    block.add_bad_record(scanner.text_of(record), [&] {
      return record.fault != quote_fault::none ? quote_problem(record) : width_problem(scanner, record);
    });
  }

  [[nodiscard, FIRN_SMALL]] diagnostic width_problem(const csv_scanner& scanner, const csv_record& record) const {
    diagnostic problem =
        advice(fmt::format("the row has {}, not {}", counted(record.width, "field"), shape_.width),
               "ERROR_ON_COLUMN_COUNT_MISMATCH",
               "set ERROR_ON_COLUMN_COUNT_MISMATCH=false to pad short rows and cut long ones, "
               "SKIP_HEADER or SKIP_FOOTER to drop lines around the table, or FIELD_DELIMITER if it is wrong");
    problem.record_offset = record.end - record.begin;
    problem.reason = shape_.width_is_given ? "the table or COLUMN_COUNT sets the number of columns"
                                           : "the first row sets the number of columns";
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
