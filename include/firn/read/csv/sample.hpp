#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/text/moment.hpp>
#include <firn/text/number.hpp>

namespace firn::detail {

/// What a field looks like, as far as detection cares. It does not depend on the lattice, so neither does the dialect.
enum class look : std::uint8_t { empty, text, boolean, number, moment, time };

inline look look_of(std::string_view text) {
  text = trimmed(text);
  if (text.empty()) return look::empty;
  if (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false")) return look::boolean;
  if (split_number(text, '.') || split_number(text, ',') || is_non_finite(text)) return look::number;
  if (split_moment(text)) return look::moment;
  return parse_time(text) ? look::time : look::text;
}

constexpr bool is_typed(look kind) { return kind != look::empty && kind != look::text; }

struct sample_row {
  std::string_view text{};
  std::size_t first_field = 0;
  std::size_t width = 0;
  std::size_t filled = 0;
  bool ends_void = false;
  bool broken = false;  ///< By a fault in its quotes.
  bool after_blank = false;

  [[nodiscard]] bool looks_like_comment() const { return text.starts_with('#'); }
};

/// The first rows of a text as one dialect splits them, without blank rows and the dialect's comments.
class csv_sample {
 public:
  static constexpr std::size_t max_rows = 256;
  static constexpr std::size_t max_fields = 128;  ///< Kept of each row.

  csv_sample(csv_dialect reading, std::string_view text, bool at_end) : dialect(std::move(reading)) {
    const csv_scanner scanner(dialect, text, at_end);
    csv_record record;
    bool after_blank = false;
    rows.reserve(std::min(max_rows, text.size() / 16));
    fields_.reserve(std::min<std::size_t>(2048, text.size() / 4));
    record.fields.reserve(16);
    for (std::size_t at = 0; at < text.size() && rows.size() < max_rows; at = record.next) {
      const bool comment = scanner.is_comment(at);
      if (!(comment ? scanner.read_line(at, record) : scanner.read_record(at, max_fields, record))) break;
      const bool skipped = comment || record.is_blank();
      if (!skipped) add(record, text.substr(at, record.end - at), after_blank);
      after_blank = skipped;
    }
    find_usual_width();
    for (const sample_row& row : rows) fullest = std::max(fullest, is_usual(row) ? row.filled : 0);
  }

  [[nodiscard]] std::span<const csv_field> fields(const sample_row& row) const {
    return std::span(fields_).subspan(row.first_field, std::min(row.width, max_fields));
  }
  /// Whether the row is as wide as most, give or take a delimiter at its end.
  [[nodiscard]] bool is_usual(const sample_row& row) const {
    return !row.broken && (row.width == width || (row.width == width + 1 && row.ends_void));
  }

  /// The first row that is not taken for a comment. There must be a row.
  [[nodiscard]] std::size_t top() const {
    const auto counts = [&](const sample_row& row) {
      return !row.looks_like_comment() || (width > 1 && is_usual(row));
    };
    return std::min(static_cast<std::size_t>(std::find_if(rows.begin(), rows.end(), counts) - rows.begin()),
                    rows.size() - 1);
  }

  csv_dialect dialect;
  std::vector<sample_row> rows;
  std::size_t width = 1;    ///< The most common one, among the rows that have a delimiter.
  std::size_t fullest = 0;  ///< The most fields that a row of that width fills.
  std::size_t quoted_fields = 0;
  std::size_t stray_rows = 0;  ///< Whether the dialect allows them or not.
  std::size_t broken_rows = 0;

 private:
  void add(const csv_record& record, std::string_view text, bool after_blank) {
    const bool broken = record.fault != quote_fault::none;
    rows.push_back({text, fields_.size(), record.width, record.filled, record.ends_void, broken, after_blank});
    fields_.insert(fields_.end(), record.fields.begin(), record.fields.end());
    for (const csv_field& field : record.fields) quoted_fields += field.quoted ? 1 : 0;
    stray_rows += record.has_strays || record.fault == quote_fault::stray ? 1 : 0;
    broken_rows += broken ? 1 : 0;
  }

  void find_usual_width() {
    std::vector<std::size_t> widths;
    for (const bool with_comments : {false, true}) {
      for (const sample_row& row : rows) {
        if (row.width > 1 && !row.broken && row.looks_like_comment() == with_comments) widths.push_back(row.width);
      }
      if (widths.size() > 1) break;
    }
    std::sort(widths.begin(), widths.end());
    std::ptrdiff_t most = 0;
    for (auto run = widths.begin(); run != widths.end();) {
      const auto end = std::upper_bound(run, widths.end(), *run);
      if (end - run >= most) {
        most = end - run;
        width = *run;
      }
      run = end;
    }
  }

  std::vector<csv_field> fields_;
};

}  // namespace firn::detail
