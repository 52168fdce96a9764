#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/read/csv/spaced.hpp>

// How well a dialect reads a sample.
namespace firn::detail {

/// The share of rows for which `holds`, leaving out those that may well be comments.
[[FIRN_SMALL]] inline double share_of_rows(const csv_sample& sample, bool (*holds)(std::span<const csv_field>)) {
  double passed = 0;
  double total = 0;
  for (const sample_row& row : sample.rows) {
    if (row.looks_like_comment() && !row.usual) continue;
    passed += holds(sample.fields(row)) ? 1 : 0;
    total += 1;
  }
  return total == 0 ? 0 : passed / total;
}

/// Compares two ways to read the quotes around one delimiter.
inline bool reads_better(const csv_sample& a, const csv_sample& b) {
  return a.regularity != b.regularity ? a.regularity > b.regularity : a.broken_rows < b.broken_rows;
}

/// The columns in which every value below the first row is quoted.
[[FIRN_SMALL]] inline std::size_t count_quoted_columns(const csv_sample& sample) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < std::min(sample.width, csv_sample::max_fields); ++column) {
    bool some = false;
    bool all = true;
    for (std::size_t i = sample.rows.size() > 1 ? 1 : 0; i < sample.rows.size() && all; ++i) {
      if (!sample.rows[i].usual) continue;
      const csv_field& field = sample.fields(i)[column];
      some = some || field.quoted;
      all = field.quoted || field.is_empty_and_bare();
    }
    count += some && all ? 1 : 0;
  }
  return count;
}

/// From 0 to 1: how much a field looks like one whole value, and not like a piece of one or several together.
[[FIRN_SMALL]] inline double wholeness(const csv_field& field) {
  if (field.quoted) return 1;
  const std::string_view text = field.text.substr(0, 200);
  const look kind = look_of(text);
  if (kind != look::text) return kind == look::empty ? 0.7 : 1;
  if (has_byte(text, '\t') || text.starts_with('"') || text.ends_with('"')) return 0.1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool in_number = i > 0 && is_digit(text[i - 1]) && count_digits(text, i + 1) != 0;
    const bool separates = (text[i] == ',' && !in_number) || text[i] == ';' || text[i] == '|';
    if (separates && (i + 1 == text.size() || text[i + 1] != ' ')) return 0.3;
  }
  return text.starts_with(' ') ? 0.5 : 0.7;
}

/// The mean of `measure` over some hundred fields of the usual rows.
[[FIRN_SMALL]] inline double mean_of_fields(const csv_sample& sample, double (*measure)(const csv_field&)) {
  double sum = 0;
  double count = 0;
  for (const sample_row& row : sample.rows) {
    if (!row.usual) continue;
    for (const csv_field& field : sample.fields(row)) sum += measure(field);
    count += static_cast<double>(sample.fields(row).size());
    if (count > 400) break;
  }
  return count == 0 ? 0 : sum / count;
}

[[FIRN_SMALL]] inline double share_quoted_or_typed(const csv_sample& sample) {
  return mean_of_fields(sample, [](const csv_field& field) { return is_quoted_or_typed(field) ? 1.0 : 0.0; });
}

/// Whether an unquoted field of the first row has a quote that it does not pair. An apostrophe counts at its end only.
[[FIRN_SMALL]] inline bool cuts_through_quotes(const csv_sample& sample) {
  for (const csv_field& field : sample.fields(sample.top)) {
    if (field.quoted) continue;
    if (count_parts(field.text, "\"") % 2 == 1) return true;
    if (field.text.ends_with('\'') && count_parts(field.text, "'") % 2 == 1) return true;
  }
  return false;
}

/// The top rows count extra, as a header seldom holds a false delimiter and never lacks the true one.
[[FIRN_SMALL]] inline double top_weight(const csv_sample& sample) {
  for (std::size_t i = sample.first_usual; i < std::min(sample.first_usual + 5, sample.rows.size()); ++i) {
    if (sample.rows[i].width == 1 && !sample.rows[i].looks_like_comment()) return 0.35;
  }
  return sample.first_usual == sample.top ? 1 : 0.55;
}

/// Compares delimiters.
[[FIRN_SMALL]] inline double score(const csv_sample& sample) {
  const auto columns = static_cast<double>(sample.fullest);
  // One row has no regularity to show, and of all delimiters the bar is the likeliest to join a list within a field.
  const double doubt = sample.rows.size() == 1 && sample.dialect.delimiter == "|" ? 0.7 : 1;
  return (0.1 + sample.regularity) * mean_of_fields(sample, wholeness) * top_weight(sample) * doubt * columns /
         (columns + 1);
}

/// Whether each line is a number or date as it stands, like `1,250` or `Mar 31, 2024`.
[[FIRN_SMALL]] inline bool lines_are_values(const csv_sample& sample) {
  for (const sample_row& row : sample.rows) {
    if (row.width > 1 && !is_typed(look_of(row.text))) return false;
  }
  return true;
}

/// Whether a space follows each delimiter in the row, as in prose.
[[FIRN_SMALL]] inline bool reads_as_prose(std::span<const csv_field> fields) {
  for (std::size_t i = 1; i < fields.size(); ++i) {
    if (fields[i].quoted || !fields[i].text.starts_with(' ')) return false;
  }
  return fields.size() > 1;
}

/// Whether there is a table below a first line that is not split: a title, or else the name of the only column.
[[FIRN_SMALL]] inline bool has_table_below_title(const csv_sample& sample) {
  if (lines_are_values(sample) || sample.first_usual == sample.rows.size()) return false;
  const sample_row& top = sample.rows[sample.first_usual];
  const std::size_t below = sample.rows.size() - sample.first_usual;
  std::size_t usual = 0;
  std::size_t split = 0;
  for (std::size_t i = sample.first_usual; i < sample.rows.size(); ++i) {
    usual += sample.rows[i].usual ? 1 : 0;
    split += sample.rows[i].width > 1 ? 1 : 0;
  }
  const bool set_apart = top.after_blank;
  if (reads_as_prose(sample.fields(top)) && !set_apart && sample.width < 4) return false;
  if (usual < 2 && !set_apart) return false;
  const bool one_word = !has_byte(sample.rows[sample.top].text, ' ');
  if (one_word && !set_apart && sample.width == 2 && share_quoted_or_typed(sample) == 0) return false;
  // Notes below the table count no more than titles above it.
  const std::size_t end = sample.first_usual + usual;
  const bool notes_follow = usual > 2 && end < sample.rows.size() && sample.rows[end].after_blank;
  return notes_follow || usual * 10 >= below * 8 || (split * 10 >= below * 8 && (set_apart || sample.width > 3)) ||
         (sample.width > 2 && usual > 1 && below - split <= 2 && split - usual <= 1);
}

/// Whether a common delimiter makes a table of the sample, and is not just part of the values of one column.
/// A ragged table passes, so that its rows are refused and not read as one column.
[[FIRN_SMALL]] inline bool splits_into_columns(const csv_sample& sample) {
  if (sample.rows.empty()) return false;
  const sample_row& first = sample.rows[sample.top];
  if (first.broken && first.width > 0) return true;
  if (sample.width == 1) return first.width > 1;
  if (first.width > 1) {
    if (sample.regularity < 1 && lines_are_values(sample)) return false;
    if (!reads_as_prose(sample.fields(first))) return true;
    return share_of_rows(sample, [](std::span<const csv_field> fields) { return fields.size() > 1; }) > 0.5;
  }
  for (const sample_row& row : sample.rows) {  // Only a table has a rule in pieces, as in `----,--,---`.
    if (row.filled > 2 && is_horizontal_rule(row.text, sample.dialect.delimiter)) return true;
  }
  return has_row_names(sample) || has_table_below_title(sample);
}

/// Whether a blank line sets a title apart from three names or more, and three rows or more that all agree with them.
[[FIRN_SMALL]] inline bool is_regular_below_title(const csv_sample& sample) {
  const std::size_t first = sample.first_usual;
  if (sample.width < 3 || first + 4 > sample.rows.size() || !sample.rows[first].after_blank) return false;
  for (std::size_t i = first; i < sample.rows.size(); ++i) {
    if (!sample.rows[i].usual) return false;
  }
  return !has_typed_value(sample.fields(first));
}

/// Whether a character that is common in text is the delimiter: every row agrees, and numbers or quotes come of it.
[[FIRN_SMALL]] inline bool splits_into_values(const csv_sample& sample) {
  if (sample.fullest < 2 || sample.rows.size() < 2) return false;
  if (has_row_names(sample) || is_aligned_table(sample)) return true;
  const auto top = sample.fields(sample.top);
  const auto has_quoted_field = [](std::span<const csv_field> row) { return row.size() > 2 && count_quoted(row) != 0; };
  if (has_quoted_field(top) && share_of_rows(sample, has_quoted_field) > 0.9) return true;
  if ((sample.regularity < 0.9 || sample.first_usual != sample.top) && !is_regular_below_title(sample)) return false;
  if (is_typed(look_of(sample.rows.back().text))) return false;
  // `Room 12` is one value, unless a header has two names for it.
  const bool named = count_quoted(top) == 0 && !has_typed_value(top);
  return share_quoted_or_typed(sample) > (named || sample.width > 2 ? 0.2 : 0.9);
}

}  // namespace firn::detail
