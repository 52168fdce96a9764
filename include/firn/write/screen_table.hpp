#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/core/schema.hpp>
#include <firn/write/text_output.hpp>
#include <firn/write/text_table.hpp>

namespace firn {

struct screen_table_style {
  std::size_t width = 80;
  std::size_t rows = 40;  ///< Of more, the first and the last are shown.
  std::string null_text = "NULL";
  bool show_types = true;
  std::string advice{};  ///< A last line, for when something was left out or cut.
};

/// A sink that fits a table of any size on a screen. It cuts long texts, then leaves out the middle columns and rows,
/// and ends with the counts if it did. It holds only the rows that it shows.
class screen_table_writer {
 public:
  explicit screen_table_writer(std::unique_ptr<byte_sink> target, screen_table_style style = {})
      : out_(std::move(target)), style_(std::move(style)) {}

  void begin(const schema& columns) { columns_ = columns; }

  void write(const batch& rows) {
    const std::size_t last_count = style_.rows / 2;
    std::size_t row = 0;
    for (; row < rows.rows && first_.size() < style_.rows - last_count; ++row) first_.push_back(texts_of(rows, row));
    for (row = std::max(row, rows.rows - std::min(rows.rows, last_count)); row < rows.rows; ++row) {
      last_.push_back(texts_of(rows, row));
      if (last_.size() > last_count) last_.pop_front();
    }
    count_ += rows.rows;
  }

  static constexpr bool is_text() { return true; }
  void commit() {
    if (columns_.size() != 0) print();
    out_.finish();
  }
  void abort() noexcept { out_.abandon(); }

 private:
  using texts = std::vector<std::string>;

  static constexpr std::size_t left_out = std::string::npos;  // In place of a column's index.
  static constexpr std::size_t narrowest_text = 20;
  static constexpr std::size_t gap = detail::table_layout::gap;

  [[nodiscard]] texts texts_of(const batch& rows, std::size_t row) const {
    texts cells;
    cells.reserve(rows.columns.size());
    for (const column& from : rows.columns) cells.push_back(detail::table_cell(from, row, style_.null_text));
    return cells;
  }

  [[nodiscard]] std::vector<texts> header() const {
    std::vector<texts> lines(style_.show_types ? 2 : 1);
    for (const field& f : columns_) {
      lines.front().push_back(f.name);
      if (style_.show_types) lines.back().push_back(to_string(f.type));
    }
    return lines;
  }

  /// Each column's width, with texts cut as far as it helps. A number or a time that was cut would mislead.
  [[nodiscard]] std::vector<std::size_t> widths(const std::vector<texts>& head) const {
    std::vector<std::size_t> whole(columns_.size());
    const auto measure = [&](const auto& lines) {
      for (const texts& cells : lines) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
          whole[i] = std::max(whole[i], detail::shown(cells[i], style_.width).width);
        }
      }
    };
    measure(first_);
    measure(last_);
    std::vector<std::size_t> least = whole;
    measure(head);
    for (std::size_t i = 0; i < least.size(); ++i) {
      const kind of = columns_[i].type.kind;
      const bool may_be_cut = of == kind::text || of == kind::binary || detail::is_nested(of);
      least[i] = std::min(whole[i], std::max(may_be_cut ? 0 : least[i], narrowest_text));
    }
    for (std::size_t limit = *std::max_element(whole.begin(), whole.end()); limit > narrowest_text && !fits(whole);) {
      --limit;
      for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = std::max(least[i], std::min(whole[i], limit));
    }
    return whole;
  }

  [[nodiscard]] bool fits(const std::vector<std::size_t>& sizes) const {
    std::size_t total = gap * (sizes.size() - 1);
    for (const std::size_t size : sizes) total += size;
    return total <= style_.width;
  }

  /// The columns that are shown, taken from both ends in turn. The first always is, cut if it must be.
  [[nodiscard]] std::vector<std::size_t> choose(std::vector<std::size_t>& sizes) const {
    std::size_t left = sizes.size();
    std::size_t right = sizes.size();
    if (!fits(sizes)) {
      std::size_t room = std::max(style_.width, gap + 2) - gap - 1;
      sizes[0] = std::min(sizes[0], room);
      room -= sizes[0];
      for (left = 1; left < right;) {
        const bool from_left = left <= sizes.size() - right;
        const std::size_t needed = gap + sizes[from_left ? left : right - 1];
        if (needed > room) break;
        room -= needed;
        from_left ? ++left : --right;
      }
    }
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (i < left || i >= right) chosen.push_back(i);
      if (i == left && left < right) chosen.push_back(left_out);
    }
    return chosen;
  }

  void print() {
    const std::vector<texts> head = header();
    std::vector<std::size_t> sizes = widths(head);
    const std::vector<std::size_t> chosen = choose(sizes);
    detail::table_layout layout;
    for (const std::size_t i : chosen) i == left_out ? layout.add({}, 1) : layout.add(columns_[i], sizes[i]);

    const detail::shown_text dots{"…", 1};
    bool was_cut = false;
    const auto print_lines = [&](const auto& lines) {
      for (const texts& cells : lines) {
        std::vector<detail::shown_text> line;
        for (const std::size_t i : chosen) {
          line.push_back(i == left_out ? dots : detail::shown(cells[i], sizes[i]));
          was_cut = was_cut || i == left_out || line.back().text != printable(cells[i]);
        }
        layout.print(out_, line);
      }
    };
    const std::size_t rows_shown = first_.size() + last_.size();
    print_lines(head);
    layout.print_rule(out_);
    print_lines(first_);
    if (rows_shown < count_) layout.print(out_, std::vector(chosen.size(), dots));
    print_lines(last_);
    if (!was_cut && rows_shown == count_) return;
    const auto columns_shown =
        chosen.size() - static_cast<std::size_t>(std::count(chosen.begin(), chosen.end(), left_out));
    out_.text() += fmt::format("{}, {}", size_text(count_, rows_shown, "row"),
                               size_text(columns_.size(), columns_shown, "column"));
    if (!style_.advice.empty()) out_.text() += '\n' + style_.advice;
    out_.end_line();
  }

  static std::string size_text(std::uint64_t all, std::uint64_t shown, const char* noun) {
    return detail::counted(all, noun) + (shown < all ? fmt::format(" ({} shown)", shown) : "");
  }

  detail::text_output out_;
  screen_table_style style_;
  schema columns_;
  std::vector<texts> first_;
  std::deque<texts> last_;
  std::uint64_t count_ = 0;
};

}  // namespace firn
