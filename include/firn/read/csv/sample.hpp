#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/scanner.hpp>

namespace firn::detail {

struct sample_row {
  std::string_view text{};
  std::size_t first_field = 0;
  std::size_t width = 0;
  std::size_t filled = 0;
  bool last_is_empty = false;
  bool broken = false;  ///< By a fault in its quotes.
  bool after_blank = false;
  bool usual = false;  ///< Whether it is as wide as most, give or take a delimiter at its end.

  [[nodiscard]] bool looks_like_comment() const { return text.starts_with('#'); }
};

/// The first rows of a text as one dialect splits them, without blank rows and the dialect's comments.
class csv_sample {
 public:
  static constexpr std::size_t max_rows = 256;
  static constexpr std::size_t max_fields = 128;  ///< Kept of each row.

  csv_sample() = default;
  [[FIRN_SMALL, gnu::noinline]] csv_sample(const csv_dialect& reading, std::string_view text, bool at_end) {
    dialect = reading;
    const csv_scanner scanner(dialect, text, at_end);
    csv_record record;
    bool after_blank = false;
    rows.reserve(std::min(max_rows, text.size() / 16));
    fields_.reserve(std::min<std::size_t>(2048, text.size() / 4));
    for (std::size_t at = 0; at < text.size() && rows.size() < max_rows; at = record.next) {
      const bool comment = scanner.is_comment(at);
      if (!(comment ? scanner.read_line(at, record) : scanner.read_record(at, max_fields, record))) break;
      const bool skipped = comment || record.is_blank() || is_end_mark(scanner.text_of(record));
      if (!skipped) add(record, scanner.text_of(record), after_blank);
      after_blank = skipped;
    }
    find_usual_width();
    measure();
  }

  [[nodiscard]] std::span<const csv_field> fields(const sample_row& row) const {
    return {fields_.data() + row.first_field, std::min(row.width, max_fields)};
  }
  [[nodiscard]] std::span<const csv_field> fields(std::size_t row) const { return fields(rows[row]); }

  csv_dialect dialect;
  std::vector<sample_row> rows;
  std::size_t width = 1;        ///< The most common one, among the rows that have a delimiter.
  std::size_t fullest = 0;      ///< The most fields that a row of that width fills.
  std::size_t top = 0;          ///< The first row that is not taken for a comment, or else the last.
  std::size_t first_usual = 0;  ///< From `top` on, or the count of rows.
  double regularity = 0;        ///< The share of usual rows, leaving out those that may well be comments.
  std::size_t quoted_fields = 0;
  std::size_t stray_rows = 0;  ///< Whether the dialect allows them or not.
  std::size_t broken_rows = 0;

 private:
  void add(const csv_record& record, std::string_view text, bool after_blank) {
    const bool broken = record.fault != quote_fault::none;
    rows.push_back({text, fields_.size(), record.width, record.filled, record.last_is_empty, broken, after_blank});
    for (const csv_field& field : record.fields) {
      fields_.push_back(field);
      quoted_fields += field.quoted ? 1 : 0;
    }
    stray_rows += record.has_strays || record.fault == quote_fault::stray ? 1 : 0;
    broken_rows += broken ? 1 : 0;
  }

  /// Lines that may be comments have a say only if there are hardly any others.
  [[FIRN_SMALL]] void find_usual_width() {
    const auto is_split = [](const sample_row& row) { return row.width > 1 && !row.broken; };
    std::size_t others = 0;
    for (const sample_row& row : rows) others += is_split(row) && !row.looks_like_comment() ? 1 : 0;
    const auto counts = [&](const sample_row& row) {
      return is_split(row) && (others < 2 || !row.looks_like_comment());
    };
    std::size_t most = 0;
    for (const sample_row& row : rows) {
      if (!counts(row) || row.width == width) continue;
      std::size_t alike = 0;
      for (const sample_row& other : rows) alike += other.width == row.width && counts(other) ? 1 : 0;
      if (alike < most || (alike == most && row.width < width)) continue;
      most = alike;
      width = row.width;
    }
  }

  [[FIRN_SMALL]] void measure() {
    double usual = 0;
    double counted = 0;
    for (sample_row& row : rows) {
      row.usual = !row.broken && (row.width == width || (row.width == width + 1 && row.last_is_empty));
      if (row.usual) fullest = std::max(fullest, row.filled);
      usual += row.usual ? 1 : 0;
      counted += row.usual || !row.looks_like_comment() ? 1 : 0;
    }
    regularity = counted == 0 ? 0 : usual / counted;
    while (top + 1 < rows.size() && rows[top].looks_like_comment() && (width == 1 || !rows[top].usual)) ++top;
    first_usual = top;
    while (first_usual < rows.size() && !rows[first_usual].usual) ++first_usual;
  }

  std::vector<csv_field> fields_;
};

/// Whether a field's quotes or type show where it begins and ends.
[[FIRN_SMALL]] inline bool is_quoted_or_typed(const csv_field& field) {
  return field.quoted || is_typed(look_of(field.text));
}

[[FIRN_SMALL]] inline bool has_typed_value(std::span<const csv_field> fields) {
  for (const csv_field& field : fields) {
    if (is_typed(look_of(field.text))) return true;
  }
  return false;
}

[[FIRN_SMALL]] inline std::size_t count_quoted(std::span<const csv_field> fields) {
  std::size_t count = 0;
  for (const csv_field& field : fields) count += field.quoted ? 1 : 0;
  return count;
}

}  // namespace firn::detail
