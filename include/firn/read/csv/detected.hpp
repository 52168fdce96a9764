#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/value.hpp>
#include <firn/io/bytes.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/parser.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/read/csv/sniffer.hpp>
#include <firn/read/csv/top.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

/// The plan as options that give the same rows when they are passed back.
inline std::vector<std::pair<std::string, value>> as_options(const csv_plan& plan) {
  const csv_dialect& dialect = plan.dialect;
  const auto text = [](const std::string& characters) { return characters.empty() ? value{} : value{characters}; };
  const auto character = [](char c) { return c == '\0' ? value{} : value{std::string(1, c)}; };
  std::vector<std::pair<std::string, value>> found;
  found.reserve(10);
  found.emplace_back("FIELD_DELIMITER", text(dialect.delimiter));
  const std::string any_line_end = plan.lone_returns ? "AUTO" : "\n";
  found.emplace_back("RECORD_DELIMITER", dialect.ends == line_ends::literal ? text(dialect.record_delimiter)
                                         : dialect.ends == line_ends::any   ? any_line_end
                                                                            : std::string("\n"));
  found.emplace_back("FIELD_OPTIONALLY_ENCLOSED_BY", character(dialect.quote));
  found.emplace_back("ESCAPE", character(dialect.escape));
  found.emplace_back("ALLOW_STRAY_QUOTES", dialect.stray_quotes);
  found.emplace_back("PARSE_HEADER", plan.short_header ? value{std::string("AUTO")} : value{plan.has_header});
  found.emplace_back("SKIP_HEADER", static_cast<std::int64_t>(plan.skipped_lines));
  found.emplace_back("COMMENT", plan.rows_like_comments && plan.shape.rows_beat_comments ? std::string("AUTO")
                                                                                         : text(dialect.comment));
  found.emplace_back("TRAILING_DELIMITER", plan.shape.trailing_delimiter);
  if (dialect.trim_space) found.emplace_back("TRIM_SPACE", true);

  return found;
}

/// Adds a note for each detected choice that drops or reinterprets part of the text.
inline void note_guesses(const csv_plan& plan, const options& opts, std::vector<diagnostic>& notes) {
  const auto note = [&](bool guessed, const char* cause, const char* option, const char* remedy) {
    if (guessed) notes.push_back({.cause = cause, .option = option, .remedy = remedy});
  };
  const csv_dialect& dialect = plan.dialect;
  note(dialect.delimiter.empty() && !opts.field_delimiter,
       "the file is read as one column, as its commas do not split it evenly", "FIELD_DELIMITER",
       "set FIELD_DELIMITER if it has more");
  note(!opts.field_delimiter && dialect.delimiter.find_first_of(rare_delimiters) != std::string::npos,
       "the lines are split at a space or sign that could also be part of a value", "FIELD_DELIMITER",
       "set FIELD_DELIMITER=NONE if the file has one column");
  note(dialect.quote == '\'' && !opts.field_optionally_enclosed_by, "apostrophes are read as quotes",
       "FIELD_OPTIONALLY_ENCLOSED_BY", "set FIELD_OPTIONALLY_ENCLOSED_BY=NONE to keep them");
  note(dialect.stray_quotes && !opts.allow_stray_quotes, "quotes that are neither doubled nor escaped are kept as data",
       "ALLOW_STRAY_QUOTES", "set ALLOW_STRAY_QUOTES=false to refuse such rows");
  note(dialect.trim_space && !opts.trim_space, "spaces around fields are dropped, as quotes stand behind them",
       "TRIM_SPACE", "set FIELD_OPTIONALLY_ENCLOSED_BY to keep them, or TRIM_SPACE=true to agree");
  note(plan.shape.rows_beat_comments, "lines that begin with # and are not rows are skipped as comments", "COMMENT",
       "set COMMENT=NONE to refuse them");
}

inline record_layout layout_of(const csv_plan& plan, const options& opts) {
  record_layout layout = plan.layout;
  layout.semicolons = plan.dialect.delimiter.starts_with(';');
  layout.detected = as_options(plan);
  note_guesses(plan, opts, layout.notes);
  return layout;
}

/// A parser whose plan comes from the top of its file, and which a record further down may correct.
class detected_csv final : public csv_parser {
 public:
  detected_csv(csv_plan plan, const opened_file& file, const options& opts, bool simd)
      : csv_parser(layout_of(plan, opts), plan.dialect, plan.shape, simd),
        plan_(std::move(plan)),
        file_(file),
        opts_(opts),
        simd_(simd) {}

  /// Each correction turns on what none turns off, so a file is read again a few times at most.
  [[nodiscard]] std::unique_ptr<record_parser> revised(const diagnostic& bad) const override {
    const std::string text = text_from(bad);
    for (const auto correction :
         {&detected_csv::with_escape, &detected_csv::with_last_column, &detected_csv::with_comments,
          &detected_csv::with_stray_quotes, &detected_csv::without_delimiter}) {
      csv_plan plan = plan_;
      if ((this->*correction)(plan, bad) && reads_first_record(plan, text)) {
        return std::make_unique<detected_csv>(std::move(plan), file_, opts_, simd_);
      }
    }
    return nullptr;
  }

 private:
  /// The record and what follows it, as under another dialect it may take more lines.
  [[nodiscard]] std::string text_from(const diagnostic& bad) const {
    if (!bad.byte_offset || *bad.byte_offset < bad.record_offset || !file_.reopen) return bad.record;
    const std::uint64_t start = *bad.byte_offset - bad.record_offset;
    const auto source = file_.reopen();
    source->release(start);
    std::string text = read_range(*source, start, bad.record.size() + (1U << 18U));
    return text.starts_with(bad.record) ? text : bad.record;
  }

  static bool reads_first_record(const csv_plan& plan, std::string_view text) {
    const csv_scanner scanner(plan.dialect, text, true);
    csv_record record;
    scanner.read_record(0, 1, record);
    const bool fits = plan.shape.fits(record.width, record.ends_void) || !plan.shape.exact_width;
    return scanner.is_comment(0) || (record.fault == quote_fault::none && fits);
  }

  bool with_escape(csv_plan& plan, const diagnostic& /*bad*/) const {
    if (opts_.escape || plan.dialect.quote == '\0' || plan.dialect.escape != '\0') return false;
    plan.dialect.escape = '\\';
    return delimiter_stands_apart(plan.dialect);
  }

  /// The last column only seemed to be a trailing delimiter.
  bool with_last_column(csv_plan& plan, const diagnostic& /*bad*/) const {
    if (opts_.trailing_delimiter || !std::exchange(plan.spare_column, false)) return false;
    plan.shape.trailing_delimiter = false;
    plan.layout.names.resize(++plan.shape.width);
    return true;
  }

  bool with_comments(csv_plan& plan, const diagnostic& bad) const {
    if (opts_.comment || !plan.dialect.comment.empty() || !is_surely_comment(bad.record, plan.rows_like_comments)) {
      return false;
    }
    plan.dialect.comment = "#";
    plan.shape.rows_beat_comments = true;
    return true;
  }

  bool with_stray_quotes(csv_plan& plan, const diagnostic& /*bad*/) const {
    return !opts_.allow_stray_quotes && !std::exchange(plan.dialect.stray_quotes, true);
  }

  /// The first comma in a lone column.
  bool without_delimiter(csv_plan& plan, const diagnostic& /*bad*/) const {
    if (opts_.field_delimiter || plan.shape.width != 1 || !plan.lone_column) return false;
    return !std::exchange(plan.dialect.delimiter, {}).empty();
  }

  csv_plan plan_;
  const opened_file& file_;
  const options& opts_;
  bool simd_;
};

}  // namespace firn::detail
