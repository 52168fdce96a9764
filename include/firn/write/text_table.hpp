#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/unicode.hpp>
#include <firn/write/text_output.hpp>

namespace firn {

/// A text that is safe for a terminal: control characters and bytes that are not UTF-8 become escapes.
using detail::printable;

namespace detail {

/// A printable text, and the places that it takes on a terminal.
struct shown_text {
  std::string text;
  std::size_t width = 0;
};

/// Ends in `…` if it would be wider than `limit`.
inline shown_text shown(std::string_view raw, std::size_t limit) {
  const bool plain = std::all_of(raw.begin(), raw.end(), [](char c) { return c >= ' ' && c <= '~'; });
  if (plain && raw.size() <= limit) return {std::string(raw), raw.size()};
  shown_text result{printable(raw)};
  std::pair<std::size_t, std::size_t> kept;  // The bytes and places that leave room for the mark.
  for (std::size_t at = 0; at < result.text.size();) {
    const code_point next = first_code_point(std::string_view(result.text).substr(at));
    at += next.size;
    result.width += static_cast<std::size_t>(utf8proc_charwidth(next.value));
    if (result.width < limit) kept = {at, result.width};
    if (result.width > limit) return {result.text.substr(0, kept.first) + "…", kept.second + 1};
  }
  return result;
}

/// A text that reads as `null_text` is quoted.
inline std::string table_cell(const column& from, std::size_t row, const std::string& null_text) {
  if (from.is_null(row)) return null_text;
  std::string text;
  append_cell(text, from, row);
  return text == null_text ? '"' + text + '"' : text;
}

/// Where the columns of a table for people stand.
struct table_layout {
  struct place {
    std::size_t width = 0;
    bool flush_right = false;
  };
  static constexpr std::size_t gap = 2;

  std::vector<place> columns;

  void add(const field& f, std::size_t width = 0) {
    const kind of = f.type.kind;
    columns.push_back({width, of == kind::number || of == kind::bigint || of == kind::real});
  }

  void print(text_output& out, const std::vector<shown_text>& cells) const {
    std::size_t spaces = 0;  // Written only once something follows them.
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t padding = columns[i].width - std::min(columns[i].width, cells[i].width);
      if (columns[i].flush_right) spaces += padding;
      if (!cells[i].text.empty()) out.text().append(std::exchange(spaces, 0), ' ').append(cells[i].text);
      spaces += (columns[i].flush_right ? 0 : padding) + gap;
    }
    out.end_line();
  }

  void print_rule(text_output& out) const {
    std::vector<shown_text> dashes;
    dashes.reserve(columns.size());
    for (const place& c : columns) dashes.push_back({std::string(c.width, '-'), c.width});
    print(out, dashes);
  }
};

}  // namespace detail

struct text_table_style {
  std::size_t max_cell_width = std::string::npos;  ///< A wider cell is cut, and ends in `…`.
  std::string null_text = "NULL";
  bool show_types = true;
};

/// A sink that writes aligned columns for people to read, safe for a terminal. The first rows set the widths, so memory
/// stays bounded; a wider cell pushes the rest of its row to the right.
class text_table_writer {
 public:
  explicit text_table_writer(std::unique_ptr<byte_sink> target, text_table_style style = {})
      : out_(std::move(target)), style_(std::move(style)) {}

  void begin(const schema& columns) {
    line names;
    line types;
    for (const field& f : columns) {
      layout_.add(f);
      names.push_back(detail::shown(f.name, style_.max_cell_width));
      types.push_back(detail::shown(to_string(f.type), style_.max_cell_width));
    }
    hold(std::move(names));
    if (style_.show_types) hold(std::move(types));
  }

  void write(const batch& rows) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      line cells;
      cells.reserve(layout_.columns.size());
      for (const column& from : rows.columns) cells.push_back(cell(from, row));
      held_.empty() ? layout_.print(out_, cells) : hold(std::move(cells));
      if (held_.size() > max_held_rows || held_bytes_ > max_held_bytes) release();
    }
    out_.flush();
  }

  static constexpr bool is_text() { return true; }
  void commit() {
    release();
    out_.finish();
  }
  void abort() noexcept { out_.abandon(); }

 private:
  using line = std::vector<detail::shown_text>;

  static constexpr std::size_t max_held_rows = 1000;
  static constexpr std::size_t max_held_bytes = std::size_t{16} << 20U;
  static constexpr std::size_t max_aligned_width = 100;  // One huge value must not pad every row.

  [[nodiscard]] detail::shown_text cell(const column& from, std::size_t row) const {
    return detail::shown(detail::table_cell(from, row, style_.null_text), style_.max_cell_width);
  }

  void hold(line cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].width <= max_aligned_width)
        layout_.columns[i].width = std::max(layout_.columns[i].width, cells[i].width);
      held_bytes_ += sizeof cells[i] + cells[i].text.size();
    }
    held_.push_back(std::move(cells));
  }

  void release() {
    for (std::size_t i = 0; i < held_.size() && !layout_.columns.empty(); ++i) {
      layout_.print(out_, held_[i]);
      if (i == (style_.show_types ? 1 : 0)) layout_.print_rule(out_);
    }
    held_.clear();
    held_bytes_ = 0;
  }

  detail::text_output out_;
  text_table_style style_;
  detail::table_layout layout_;
  std::vector<line> held_;
  std::size_t held_bytes_ = 0;
};

}  // namespace firn
