#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/core/value.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/left_out.hpp>
#include <firn/read/reader.hpp>

// What is decided about a CSV file before its rows are read, and how the user is told.
namespace firn::detail {

struct csv_plan {
  csv_dialect dialect{};
  csv_shape shape{};
  record_layout layout{};
  std::uint64_t skipped_lines = 0;
  bool has_header = false;
  /// Whether the header is more than one row with a name for each field, which only `PARSE_HEADER=AUTO` finds again.
  bool unusual_header = false;
  bool spare_column = false;  ///< Whether the first row, too, ends in a delimiter that was taken as adding no column.
  bool lone_column = false;   ///< Whether no row of the sample has a delimiter.
  bool lone_returns = false;  ///< Whether a CR stands without an LF.
  bool rows_like_comments = false;  ///< Whether a row of the table begins with `#`.
  bool looks_like_dump = false;     ///< Whether `\N` stands beside what may be escapes.
};

/// Whether a line that is not a row is a comment. Where values begin with `#` too, it could be a damaged row.
inline bool is_surely_comment(std::string_view line, bool rows_like_comments) {
  return line.starts_with(rows_like_comments ? "# " : "#");
}

/// Lists the plan as options that give the same rows when they are passed back.
class detected_options {
 public:
  explicit detected_options(record_layout& layout) : layout_(layout) {}

  [[FIRN_SMALL]] void list(const csv_plan& plan, const options& opts) {
    const csv_dialect& dialect = plan.dialect;
    add_text("FIELD_DELIMITER", dialect.delimiter);
    const std::string_view line_end = dialect.ends == line_ends::any && plan.lone_returns ? "AUTO" : "\n";
    add_text("RECORD_DELIMITER", dialect.ends == line_ends::literal ? dialect.record_delimiter : line_end);
    add_character("FIELD_OPTIONALLY_ENCLOSED_BY", dialect.quote);
    add_character("ESCAPE", dialect.escape);
    add("ALLOW_STRAY_QUOTES").emplace<bool>(dialect.stray_quotes);
    if (plan.unusual_header) {
      add_text("PARSE_HEADER", "AUTO");
    } else {
      add("PARSE_HEADER").emplace<bool>(plan.has_header);
    }
    add("SKIP_HEADER").emplace<std::int64_t>(static_cast<std::int64_t>(plan.skipped_lines));
    add_text("COMMENT", plan.rows_like_comments && plan.shape.rows_beat_comments ? "AUTO" : dialect.comment);
    add("TRAILING_DELIMITER").emplace<bool>(plan.shape.trailing_delimiter);
    if (dialect.trim_space) add("TRIM_SPACE").emplace<bool>(true);
    if (dialect.aligned) add("ALIGNED_COLUMNS").emplace<bool>(true);
    if (dialect.unquoted_escape == '\0' || opts.escape_unenclosed_field) return;
    add_character("ESCAPE_UNENCLOSED_FIELD", dialect.unquoted_escape);
    add("ESCAPE_LETTERS").emplace<bool>(false);
  }

 private:
  [[FIRN_SMALL, gnu::noinline]] value& add(std::string_view name) {
    auto& option = layout_.detected.emplace_back();
    option.first = name;
    return option.second;
  }
  [[FIRN_SMALL, gnu::noinline]] void add_text(std::string_view name, std::string_view text) {
    value& setting = add(name);
    if (!text.empty()) setting.emplace<std::string>(text);
  }
  void add_character(std::string_view name, char c) { add_text(name, {&c, c == '\0' ? 0U : 1U}); }

  record_layout& layout_;
};

/// Adds a note for each detected choice that drops or reinterprets part of the text.
[[FIRN_SMALL]] inline void note_guesses(const csv_plan& plan, const options& opts, std::vector<diagnostic>& notes) {
  const auto note = [&](bool guessed, const char* cause, const char* option, const char* remedy) {
    if (guessed) add_note(notes, cause, option, remedy);
  };
  const csv_dialect& dialect = plan.dialect;
  const std::string_view delimiter =
      opts.field_delimiter || plan.shape.printed ? "," : std::string_view(dialect.delimiter);
  note(delimiter.empty(), "the file is read as one column, as its commas do not split it evenly", "FIELD_DELIMITER",
       "set FIELD_DELIMITER if it has more");
  const bool is_rare = delimiter.find_first_not_of(rare_delimiters) == std::string_view::npos && !delimiter.empty();
  note(is_rare, "the lines are split at a space or sign that could also be part of a value", "FIELD_DELIMITER",
       "set FIELD_DELIMITER=NONE if the file has one column");
  if (!is_rare && delimiter.size() > 1) {
    add_note(notes, fmt::format("the lines are split at \"{}\"", delimiter), "FIELD_DELIMITER",
             "set FIELD_DELIMITER if part of that belongs to the values");
  }
  note(dialect.words.width != 0, "words by which a row is too wide are kept together, in the one column they can be in",
       "PARSE_HEADER", "set PARSE_HEADER=true to refuse such rows");
  note(dialect.quote == '\'' && !opts.field_optionally_enclosed_by, "apostrophes are read as quotes",
       "FIELD_OPTIONALLY_ENCLOSED_BY", "set FIELD_OPTIONALLY_ENCLOSED_BY=NONE to keep them");
  note(dialect.stray_quotes && !opts.allow_stray_quotes, "quotes that are neither doubled nor escaped are kept as data",
       "ALLOW_STRAY_QUOTES", "set ALLOW_STRAY_QUOTES=false to refuse such rows");
  note(dialect.trim_space && !opts.trim_space && !dialect.aligned && !plan.shape.printed,
       "spaces around fields are dropped, as they follow every delimiter or stand before quotes", "TRIM_SPACE",
       "set FIELD_OPTIONALLY_ENCLOSED_BY to keep them, or TRIM_SPACE=true to agree");
  const bool escape_open = !opts.escape_unenclosed_field;
  note(escape_open && dialect.unquoted_escape != '\0',
       "a backslash outside quotes is read as an escape, as the rows are regular only so", "ESCAPE_UNENCLOSED_FIELD",
       R"(set ESCAPE_UNENCLOSED_FIELD=\ if \n and \t are a line break and a tab, or NONE to refuse such rows)");
  note(escape_open && dialect.unquoted_escape == '\0' && plan.looks_like_dump,
       R"(backslashes are kept as written, although \N suggests a database's dump)", "ESCAPE_UNENCLOSED_FIELD",
       R"(set ESCAPE_UNENCLOSED_FIELD=\ if \\, \n and \t are escapes, or NONE to agree)");
  note(plan.shape.rows_beat_comments, "lines that begin with # and are not rows are skipped as comments", "COMMENT",
       "set COMMENT=NONE to refuse them");
}

[[FIRN_SMALL]] inline record_layout layout_of(const csv_plan& plan, const options& opts) {
  record_layout layout = plan.layout;
  layout.semicolons = plan.dialect.delimiter.starts_with(';');
  detected_options(layout).list(plan, opts);
  note_guesses(plan, opts, layout.notes);
  return layout;
}

}  // namespace firn::detail
