#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>

// Whether a row is a header, in formats that tell strings from numbers: JSON arrays and a workbook's sheets.
namespace firn::detail {

enum class cell_look : std::uint8_t {
  missing,
  words,
  digits,  ///< A string such as `2019` or `2024-03-31T08:00`.
  number,
  moment,
  other,
};

/// A cell that is not empty.
struct typed_cell {
  std::size_t column = 0;
  cell_look look = cell_look::other;
  std::string text{};
};

/// In the order of their columns.
using typed_row = std::vector<typed_cell>;

inline cell_look look_of_string(std::string_view text, const options& opts) {
  for (const auto* words : {&opts.null_markers, &opts.null_if}) {
    for (const std::string& word : *words) {
      if (word == text) return cell_look::missing;
    }
  }
  const bool digits = text.find_first_not_of("0123456789+-.,:/ TZ") == std::string_view::npos &&
                      text.find_first_of("0123456789") < text.find_first_of("TZ");
  return digits ? cell_look::digits : cell_look::words;
}

enum class header_verdict : std::uint8_t {
  data,
  likely,  ///< Text above text, with no sign that it is data.
  sure,
};

/// Judges the first of some rows by those below it.
class typed_header_judge {
 public:
  explicit typed_header_judge(std::span<const typed_row> rows) : own_(rows.front()), below_(rows.subspan(1)) {}

  [[nodiscard]] header_verdict verdict() const {
    bool differs = false;
    bool fits = false;
    bool only_words = !own_.empty();
    for (const typed_cell& cell : own_) {
      const cell_look below = look_below(cell.column);
      only_words = only_words && cell.look == cell_look::words && !recurs(cell);
      if (cell.look == cell_look::missing || below == cell_look::words || below == cell_look::missing) continue;
      fits = fits || cell.look == below;
      differs = differs || (cell.look != below && cell.look != cell_look::number && cell.look != cell_look::other);
    }
    if (fits ? is_numbered() : differs) return header_verdict::sure;
    return only_words ? header_verdict::likely : header_verdict::data;
  }

 private:
  static const typed_cell* cell_at(const typed_row& row, std::size_t column) {
    std::size_t low = 0;
    for (std::size_t high = row.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      row[middle].column < column ? low = middle + 1 : high = middle;
    }
    return low < row.size() && row[low].column == column ? &row[low] : nullptr;
  }

  /// The look of most of a column's values, if there is such a one; `words` if there is not.
  [[nodiscard]] cell_look look_below(std::size_t column) const {
    cell_look first = cell_look::missing;
    int lead = 0;
    for (const typed_row& row : below_) {
      const typed_cell* cell = cell_at(row, column);
      if (cell == nullptr || cell->look == cell_look::missing) continue;
      if (first == cell_look::missing) first = cell->look;
      lead += cell->look == first ? 1 : -1;
    }
    return first == cell_look::missing || lead > 0 ? first : cell_look::words;
  }

  [[nodiscard]] bool recurs(const typed_cell& name) const {
    bool found = false;
    for (const typed_row& row : below_) {
      const typed_cell* cell = cell_at(row, name.column);
      found = found || (cell != nullptr && cell->text == name.text);
    }
    return found;
  }

  /// 0 for a cell that is no year.
  static int year_in(const typed_cell* cell) {
    if (cell == nullptr || cell->text.size() != 4) return 0;
    int year = 0;
    for (const char c : cell->text) year = is_digit(c) && year >= 0 ? (year * 10) + (c - '0') : -1;
    return year >= 1800 && year <= 2200 ? year : 0;
  }

  /// Whether the row is names and years that follow each other, as in `country, 2019, 2020`, and the next is not.
  [[nodiscard]] bool is_numbered() const {
    int last = 0;
    std::size_t years = 0;
    bool years_below = true;
    for (const typed_cell& cell : own_) {
      if (cell.look == cell_look::words) continue;
      const int year = year_in(&cell);
      if (year == 0 || (last != 0 && year != last + 1 && year != last - 1)) return false;
      years_below = years_below && year_in(cell_at(below_.front(), cell.column)) != 0;
      last = year;
      ++years;
    }
    return years > 1 && !years_below;
  }

  const typed_row& own_;
  std::span<const typed_row> below_;
};

}  // namespace firn::detail
