#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/read/csv/sample.hpp>

// How well a dialect reads a sample.
namespace firn::detail {

/// The share of rows for which `holds`, leaving out those that may well be comments.
template <class Predicate>
double share_of_rows(const csv_sample& sample, Predicate holds) {
  double passed = 0;
  double total = 0;
  for (const sample_row& row : sample.rows) {
    if (row.looks_like_comment() && !sample.is_usual(row)) continue;
    passed += holds(row) ? 1 : 0;
    total += 1;
  }
  return total == 0 ? 0 : passed / total;
}

inline double regularity(const csv_sample& sample) {
  return share_of_rows(sample, [&](const sample_row& row) { return sample.is_usual(row); });
}

/// Compares two ways to read the quotes around one delimiter.
inline bool is_sounder(const csv_sample& a, const csv_sample& b) {
  const double difference = regularity(a) - regularity(b);
  return difference != 0 ? difference > 0 : a.broken_rows < b.broken_rows;
}

/// The columns in which every value below the first row is quoted.
inline std::size_t count_quoted_columns(const csv_sample& sample) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < std::min(sample.width, csv_sample::max_fields); ++column) {
    bool some = false;
    bool all = true;
    for (std::size_t i = sample.rows.size() > 1 ? 1 : 0; i < sample.rows.size() && all; ++i) {
      if (!sample.is_usual(sample.rows[i])) continue;
      const csv_field& field = sample.fields(sample.rows[i])[column];
      some = some || field.quoted;
      all = field.quoted || field.is_void();
    }
    count += some && all ? 1 : 0;
  }
  return count;
}

/// From 0 to 1: how much a field looks like one whole value, and not like a piece of one or several together.
inline double wholeness(const csv_field& field) {
  if (field.quoted) return 1;
  const std::string_view text = field.text.substr(0, 200);
  const look kind = look_of(text);
  if (kind != look::text) return kind == look::empty ? 0.7 : 1;
  if (text.find('\t') != std::string_view::npos || text.starts_with('"') || text.ends_with('"')) return 0.1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool in_number = i > 0 && is_digit(text[i - 1]) && count_digits(text, i + 1) != 0;
    const bool separates = (text[i] == ',' && !in_number) || text[i] == ';' || text[i] == '|';
    if (separates && !text.substr(i + 1).starts_with(' ')) return 0.3;
  }
  return text.starts_with(' ') ? 0.5 : 0.7;
}

/// The mean of `measure` over some hundred fields of the usual rows.
template <class Measure>
double mean_of_fields(const csv_sample& sample, Measure measure) {
  double sum = 0;
  double count = 0;
  for (const sample_row& row : sample.rows) {
    if (!sample.is_usual(row)) continue;
    for (const csv_field& field : sample.fields(row)) sum += measure(field);
    count += static_cast<double>(sample.fields(row).size());
    if (count > 400) break;
  }
  return count == 0 ? 0 : sum / count;
}

/// Whether an unquoted field of the first row has a quote that it does not pair.
inline bool cuts_through_quotes(const csv_sample& sample) {
  const auto fields = sample.fields(sample.rows[sample.top()]);
  return std::any_of(fields.begin(), fields.end(), [](const csv_field& field) {
    return !field.quoted && std::count(field.text.begin(), field.text.end(), '"') % 2 == 1;
  });
}

/// The top rows count extra, as a header seldom holds a false delimiter and never lacks the true one.
inline double top_weight(const csv_sample& sample) {
  const auto is_usual = [&](const sample_row& row) { return sample.is_usual(row); };
  const auto top = sample.rows.begin() + static_cast<std::ptrdiff_t>(sample.top());
  const auto table = std::find_if(top, sample.rows.end(), is_usual);
  const auto end = table + std::min<std::ptrdiff_t>(5, sample.rows.end() - table);
  if (std::any_of(table, end, [](const sample_row& row) { return row.width == 1 && !row.looks_like_comment(); }))
    return 0.35;
  return table == top ? 1 : 0.55;
}

/// Compares delimiters.
inline double score(const csv_sample& sample) {
  const auto columns = static_cast<double>(sample.fullest);
  return (0.1 + regularity(sample)) * mean_of_fields(sample, wholeness) * top_weight(sample) * columns / (columns + 1);
}

/// Whether a field's quotes or type show where it begins and ends.
inline bool is_marked_value(const csv_field& field) { return field.quoted || is_typed(look_of(field.text)); }

/// Whether each line is a number or date as it stands, like `1,250` or `Mar 31, 2024`.
inline bool lines_are_values(const csv_sample& sample) {
  const auto is_value = [](const sample_row& row) { return row.width < 2 || is_typed(look_of(row.text)); };
  return std::all_of(sample.rows.begin(), sample.rows.end(), is_value);
}

/// Whether a space follows each delimiter in the row, as in prose.
inline bool reads_as_prose(const csv_sample& sample, const sample_row& row) {
  const auto fields = sample.fields(row);
  return fields.size() > 1 && std::all_of(fields.begin() + 1, fields.end(), [](const csv_field& field) {
           return !field.quoted && field.text.starts_with(' ');
         });
}

/// Whether a common delimiter makes a table of the sample, and is not just part of the values of one column.
/// A ragged table passes, so that its rows are refused and not read as one column.
inline bool splits_into_columns(const csv_sample& sample) {
  if (sample.rows.empty()) return false;
  const sample_row& first = sample.rows[sample.top()];
  if (first.broken && first.width > 0) return true;
  if (sample.width == 1) return first.width > 1;
  const double regular = regularity(sample);
  if (first.width > 1) {
    if (regular < 1 && lines_are_values(sample)) return false;
    if (!reads_as_prose(sample, first)) return true;
    return share_of_rows(sample, [](const sample_row& row) { return row.width > 1; }) > 0.5;
  }
  // The first line is a title, or else the name of the only column.
  if (lines_are_values(sample)) return false;
  const auto top =
      std::find_if(sample.rows.begin(), sample.rows.end(), [&](auto& row) { return sample.is_usual(row); });
  const auto usual = std::count_if(top, sample.rows.end(), [&](auto& row) { return sample.is_usual(row); });
  const auto split = std::count_if(top, sample.rows.end(), [](auto& row) { return row.width > 1; });
  const auto below = sample.rows.end() - top;
  const bool set_apart = top->after_blank;
  if (reads_as_prose(sample, *top) && !set_apart && sample.width < 4) return false;
  if (usual < 2 && !set_apart) return false;
  const bool one_word = first.text.find(' ') == std::string_view::npos;
  if (one_word && !set_apart && sample.width == 2 && mean_of_fields(sample, is_marked_value) == 0) return false;
  return usual * 10 >= below * 8 || (split * 10 >= below * 8 && (set_apart || sample.width > 3)) ||
         (sample.width > 2 && usual > 1 && below - split <= 2 && split - usual <= 1);
}

/// Whether a character that is common in text is the delimiter: every row agrees, and numbers or quotes come of it.
inline bool splits_into_values(const csv_sample& sample) {
  if (sample.fullest < 2 || sample.rows.size() < 2) return false;
  const auto has_quoted_field = [&](const sample_row& row) {
    const auto fields = sample.fields(row);
    return row.width > 2 && std::any_of(fields.begin(), fields.end(), [](const csv_field& f) { return f.quoted; });
  };
  if (has_quoted_field(sample.rows[sample.top()]) && share_of_rows(sample, has_quoted_field) > 0.9) return true;
  if (regularity(sample) < 0.9 || !sample.is_usual(sample.rows[sample.top()])) return false;
  if (is_typed(look_of(sample.rows.back().text))) return false;
  // `Room 12` is one value, unless a header has two names for it.
  const auto top = sample.fields(sample.rows[sample.top()]);
  const bool named = std::none_of(top.begin(), top.end(), is_marked_value);
  return mean_of_fields(sample, is_marked_value) > (named || sample.width > 2 ? 0.2 : 0.9);
}

}  // namespace firn::detail
