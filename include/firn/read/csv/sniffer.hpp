#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/read/csv/score.hpp>
#include <firn/read/csv/spaced.hpp>

namespace firn::detail {

[[FIRN_SMALL]] inline bool has_lone_return(std::string_view text) {
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (!text.substr(at).starts_with("\r\n") && !text.substr(at).starts_with("\r\r\n")) return true;
  }
  return false;
}

/// What may be a separator such as `~|~`, `::` or `¦`: the line's first run of signs, if it is symmetric or made of
/// signs that values seldom begin or end with.
[[FIRN_SMALL]] inline std::string_view long_separator_in(std::string_view line) {
  for (std::string_view list = wide_separators; !list.empty();) {
    if (const std::string_view sign = take_word(list); has_part(line, sign)) return sign;
  }
  for (std::size_t at = 1, end = 0; at < line.size(); at = end + 1) {
    for (end = at; end < line.size() && has_byte(separator_signs, line[end]);) ++end;
    const std::string_view run = line.substr(at, end - at);
    if (run.size() < 2) continue;
    const bool symmetric = run.front() == run.back() && run.find_first_not_of(';') != std::string_view::npos;
    const bool fits = symmetric || run.find_first_not_of("|~^<>") == std::string_view::npos;
    return fits && line.front() != run.front() ? run : std::string_view{};
  }
  return {};
}

/// Chooses what the options leave open of a dialect, by reading the top of a file in each likely way.
class csv_sniffer {
 public:
  csv_sniffer(const options& opts, std::string_view text, bool at_end, bool quote_known)
      : opts_(opts), text_(text), at_end_(at_end), quote_known_(quote_known) {}

  /// The best reading. The delimiter is detected unless `delimiter_known`.
  [[nodiscard, FIRN_SMALL]] csv_sample best(const csv_dialect& dialect, bool delimiter_known) const {
    csv_sample leader;
    delimiter_known ? read_best(leader, dialect) : find_delimiter(leader, dialect);
    if (!opts_.field_delimiter && !quote_known_ && !leader.dialect.trim_space && has_space_after_delimiters(leader)) {
      csv_dialect trimming = leader.dialect;
      trimming.trim_space = true;
      read(leader, trimming);
    }
    return leader;
  }

  /// For the text below a title, in the dialect that was found with it. A column of words goes by the header's width,
  /// so it is looked for again.
  [[nodiscard, FIRN_SMALL]] csv_sample below_title(csv_dialect dialect) const {
    dialect.words = {};
    csv_sample sample;
    read(sample, dialect);
    if (sample.regularity != 1) try_column_of_words(sample);
    return sample;
  }

 private:
  [[nodiscard, FIRN_SMALL]] bool has(std::string_view part) const { return has_part(text_, part); }
  /// The search goes by `second`, which is rare, so that a file without it pays little.
  [[nodiscard, FIRN_SMALL]] bool has_pair(std::string_view first, char second) const {
    for (std::size_t at = text_.find(second); at != std::string_view::npos; at = text_.find(second, at + 1)) {
      if (text_.substr(0, at).ends_with(first)) return true;
    }
    return false;
  }

  [[FIRN_SMALL, gnu::noinline]] void read(csv_sample& into, const csv_dialect& dialect) const {
    csv_sample sample(dialect, text_, at_end_);
    take(into, sample);
  }
  [[FIRN_SMALL, gnu::noinline]] static void take(csv_sample& leader, csv_sample& rival) { leader = std::move(rival); }

  /// A leader with no rows is none yet.
  [[FIRN_SMALL]] void find_delimiter(csv_sample& leader, csv_dialect dialect) const {
    const std::string_view first_line = text_.substr(0, text_.find('\n'));
    for (const bool in_first_line : {true, false}) {
      // A delimiter that would make a title of the first line does not beat one that splits every line alike.
      if (leader.top == 0 && leader.regularity == 1) break;
      for (const char& delimiter : common_delimiters) {
        if (has_byte(first_line, delimiter) == in_first_line)
          challenge(leader, dialect, {&delimiter, 1}, splits_into_columns);
      }
    }
    const bool doubtful = leader.regularity < 0.9 || cuts_through_quotes(leader);
    if (doubtful) {
      for (const char& delimiter : rare_delimiters) challenge(leader, dialect, {&delimiter, 1}, splits_into_values);
    }
    if ((doubtful || leader.first_usual != leader.top) && (has("  ") || text_.starts_with(' '))) {
      csv_dialect aligned = dialect;
      aligned.aligned = aligned.trim_space = true;
      challenge(leader, aligned, " ", splits_into_values);
      challenge(leader, aligned, "  ", splits_into_values);
    }
    const bool has_table = leader.first_usual < leader.rows.size();
    try_long_separator(leader, dialect, has_table ? leader.rows[leader.first_usual].text : first_line);
    if (leader.rows.empty()) read_one_column(leader, dialect);
  }

  [[FIRN_SMALL]] void challenge(csv_sample& leader, csv_dialect& dialect, std::string_view delimiter,
                                bool (*is_plausible)(const csv_sample&)) const {
    dialect.delimiter = delimiter;
    if (!has(delimiter) || !delimiter_stands_apart(dialect)) return;
    csv_sample rival;
    read_best(rival, dialect);
    if (is_plausible(rival) && (leader.rows.empty() || score(rival) > score(leader))) take(leader, rival);
  }

  /// A separator of which the leader's delimiter is a part wins if the rows agree, as the rest would stick to values.
  [[FIRN_SMALL]] void try_long_separator(csv_sample& leader, csv_dialect& dialect, std::string_view line) const {
    const std::string_view separator = long_separator_in(line);
    if (separator.empty()) return;
    const std::string_view part = leader.dialect.delimiter;
    if (leader.rows.empty() || !has_part(separator, part)) {
      if (leader.regularity == 1) return;
      return challenge(leader, dialect, separator, [](const csv_sample& sample) {
        return splits_into_values(sample) || (sample.width > 2 && sample.rows.size() > 1 && sample.regularity == 1);
      });
    }
    dialect.delimiter = separator;
    const std::size_t uses = count_parts(line, separator);
    if (uses * count_parts(separator, part) != count_parts(line, part) || !delimiter_stands_apart(dialect)) return;
    csv_sample rival;
    read_best(rival, dialect);
    if (rival.width != uses + 1 || rival.regularity < leader.regularity || rival.first_usual == rival.rows.size())
      return;
    // `1||2` may as well have an empty field.
    const bool doubled = count_parts(separator, part) == separator.size();
    if (!doubled || uses > 1 || !has_typed_value(rival.fields(rival.first_usual))) take(leader, rival);
  }

  /// A file of one column keeps the comma as its delimiter, unless its values hold commas.
  [[FIRN_SMALL]] void read_one_column(csv_sample& leader, csv_dialect& dialect) const {
    dialect.delimiter = ",";
    if (delimiter_stands_apart(dialect)) {
      read_best(leader, dialect);
      if (leader.width == 1) return;
    }
    dialect.delimiter.clear();
    read_best(leader, dialect);
  }

  /// Starts from RFC 4180 and departs from it only where that reads the text better.
  [[FIRN_SMALL]] void read_best(csv_sample& leader, const csv_dialect& plain) const {
    read(leader, plain);
    if (!quote_known_) try_padded_quotes(leader);
    mend_quotes(leader);
    if (!quote_known_) {
      try_no_quotes(leader, plain);
      try_single_quotes(leader, plain);
    }
    if (leader.regularity == 1) return;
    const bool told = opts_.field_delimiter && opts_.field_optionally_enclosed_by && opts_.escape;
    if (!told && !opts_.escape_unenclosed_field) try_unquoted_escape(leader);
    if (!told && plain.ends == line_ends::any && has("\n") && has_lone_return(text_)) try_line_ends(leader);
    try_column_of_words(leader);
  }

  [[FIRN_SMALL]] void try_column_of_words(csv_sample& leader) const {
    if (leader.dialect.delimiter != " " || opts_.parse_header || has_row_names(leader)) return;
    if (csv_dialect dialect = leader.dialect; find_column_of_words(leader, dialect)) try_change(leader, dialect);
  }

  [[FIRN_SMALL]] void try_change(csv_sample& leader, const csv_dialect& dialect) const {
    if (!delimiter_stands_apart(dialect)) return;
    if (csv_sample rival(dialect, text_, at_end_); reads_better(rival, leader)) take(leader, rival);
  }

  [[FIRN_SMALL]] void try_line_ends(csv_sample& leader) const {
    csv_dialect dialect = leader.dialect;
    dialect.ends = line_ends::line_feed;
    try_change(leader, dialect);
    if (has("\r\n")) return;
    dialect.ends = line_ends::literal;
    dialect.record_delimiter = "\r";
    try_change(leader, dialect);
  }

  [[FIRN_SMALL]] void mend_quotes(csv_sample& leader) const {
    const std::array escaped_quote{'\\', leader.dialect.quote};
    if (!opts_.escape && leader.dialect.quote != '\0' && has({escaped_quote.data(), escaped_quote.size()})) {
      csv_dialect dialect = leader.dialect;
      dialect.escape = '\\';
      try_change(leader, dialect);
    }
    if (!opts_.allow_stray_quotes && leader.stray_rows != 0) {
      csv_dialect dialect = leader.dialect;
      dialect.stray_quotes = true;
      try_change(leader, dialect);
    }
  }

  /// A database's dump. Paths have backslashes too, so the escape must leave no row of the table irregular.
  [[FIRN_SMALL]] void try_unquoted_escape(csv_sample& leader) const {
    csv_dialect dialect = leader.dialect;
    dialect.unquoted_escape = '\\';
    if (!has("\\") || leader.width == 1 || !delimiter_stands_apart(dialect)) return;
    csv_sample rival(dialect, text_, at_end_);
    for (std::size_t i = rival.first_usual; i < rival.rows.size() && (i == 0 || !rival.rows[i].after_blank); ++i) {
      if (!rival.rows[i].usual && !is_horizontal_rule(rival.rows[i].text)) return;
    }
    if (rival.width > 1 && reads_better(rival, leader)) take(leader, rival);
  }

  /// `a, "b, c"`: the quotes count only once the spaces before them are dropped.
  [[FIRN_SMALL]] void try_padded_quotes(csv_sample& leader) const {
    if (leader.dialect.trim_space || leader.dialect.delimiter == " ") return;
    if (!has_pair(leader.dialect.delimiter + ' ', leader.dialect.quote)) return;
    csv_dialect dialect = leader.dialect;
    dialect.trim_space = true;
    csv_sample rival(dialect, text_, at_end_);
    if (rival.quoted_fields <= leader.quoted_fields || reads_better(leader, rival)) return;
    if (reads_better(rival, leader) || count_quoted_columns(rival) > count_quoted_columns(leader)) take(leader, rival);
  }

  /// Quotes are data where they go wrong more often than right. An unclosed one stays an error, as the sign of a
  /// damaged file, except between tabs, where few writers quote.
  [[FIRN_SMALL]] void try_no_quotes(csv_sample& leader, const csv_dialect& plain) const {
    const std::size_t wrong = plain.delimiter == "\t" ? std::max(leader.stray_rows, leader.broken_rows) : 0;
    if (wrong == 0 || leader.quoted_fields > wrong) return;
    // One stray quote that is kept as written says nothing of the rows to come.
    if (wrong == 1 && leader.broken_rows == 0 && leader.quoted_fields == 0) return;
    csv_dialect dialect = plain;
    dialect.quote = '\0';
    if (csv_sample rival(dialect, text_, at_end_); rival.regularity >= leader.regularity) take(leader, rival);
  }

  /// An apostrophe is a quote only if that mends rows, or if it encloses a whole column and swallows no row.
  [[FIRN_SMALL]] void try_single_quotes(csv_sample& leader, const csv_dialect& plain) const {
    if (!has("'")) return;
    csv_dialect dialect = plain;
    dialect.quote = '\'';
    const bool opens_field = text_.starts_with('\'') || has_pair("\n", '\'') || has_pair(plain.delimiter, '\'') ||
                             has_pair(plain.delimiter + ' ', '\'');
    if (!opens_field || !delimiter_stands_apart(dialect)) return;
    csv_sample rival(dialect, text_, at_end_);
    try_padded_quotes(rival);
    mend_quotes(rival);
    if (rival.quoted_fields <= leader.quoted_fields || reads_better(leader, rival) || rival.regularity <= 0.8) return;
    if (swallows_a_row(rival, leader)) return;
    if (reads_better(rival, leader) || count_quoted_columns(rival) != 0) take(leader, rival);
  }

  /// Whether a row of `rival` takes in two lines that are whole rows to `leader`.
  [[FIRN_SMALL]] static bool swallows_a_row(const csv_sample& rival, const csv_sample& leader) {
    std::size_t next = 0;
    for (const sample_row& row : rival.rows) {
      std::size_t whole = 0;
      for (; next < leader.rows.size() && leader.rows[next].text.data() < row.text.data() + row.text.size(); ++next) {
        whole += leader.rows[next].usual ? 1 : 0;
      }
      if (whole > 1) return true;
    }
    return false;
  }

  const options& opts_;
  std::string_view text_;
  bool at_end_;
  bool quote_known_;
};

}  // namespace firn::detail
