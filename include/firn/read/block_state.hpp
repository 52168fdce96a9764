#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/read/field_block.hpp>
#include <firn/read/left_out.hpp>

namespace firn::detail {

/// firn's side of a `field_block`: it puts the text in and takes the columns out. Every block is one of these.
class block_state : public field_block {
 public:
  static block_state& of(field_block& block) { return static_cast<block_state&>(block); }

  /// Empties the block and returns room for `size` bytes of text. `width` counts the columns known beforehand.
  std::span<char> reset(std::size_t size, std::size_t width) {
    if (bytes_.size() < size + (2 * cell_padding)) bytes_ = padded(size + (size / 8));
    clear_columns();
    set_width(width);
    copies_.clear();
    names_.clear();
    names_of_rows_ = 0;
    indexes_.clear();
    records_.clear();
    bad_.clear();
    left_out.clear();
    grid = {};
    line_count.reset();
    known_utf8 = false;
    set_size(size);
    return {writable<char>(bytes_) + cell_padding, size};
  }

  /// `add` without its checks, for firn's own readers.
  void add_unchecked(std::size_t column, std::string_view part, cell_kind kind) {
    add_span(column, span_of(part), kind);
  }

  void want_values(bool wanted) { wants_values_ = wanted; }
  /// The reader's first reject and `count` more get a diagnostic. Later ones are only counted, to bound the memory.
  void describe_rejects(std::size_t count) { most_described_ = count; }
  /// `reject_record` for a record that added no field, in a time that does not grow with the width.
  using field_block::add_bad_record;
  /// Before parsing.
  using field_block::set_width;

  /// In `keep_columns`, one that has no cells.
  static constexpr std::size_t no_column = SIZE_MAX;

  /// After parsing, and once: from now on the block has only these columns, in this order.
  void keep_columns(std::span<const std::size_t> kept) {
    kept_.assign(kept.begin(), kept.end());
    wanted_columns = {};
    parsed_width_ = width_;
    set_width(kept.size());
    if (!typed) return;
    std::vector<std::string> names(kept.size());
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (kept[i] != no_column) names[i] = names_[kept[i]];
    }
    names_ = std::move(names);
  }

  /// For when less text was read than there is room for.
  void set_size(std::size_t size) {
    size_ = size;
    std::memset(writable<char>(bytes_) + cell_padding + size, 0, cell_padding);
  }

  void reset(std::string_view content, std::size_t width) {
    std::copy(content.begin(), content.end(), reset(content.size(), width).begin());
  }

  /// Where a field that a reader has made will lie, for a grid.
  text_span keep_copy(std::string_view made) {
    const auto begin = static_cast<std::uint32_t>(size_ + copies_.size());
    copies_.append(made);
    return {begin, static_cast<std::uint32_t>(begin + made.size())};
  }

  /// After parsing and before `seal`: takes the spaces off the ends of each cell of the kind `string`.
  void trim_strings() {
    for (std::size_t index = 0; index < width_; ++index) {
      cell_list& list = columns_[index];
      for (std::size_t at = 0; at < 2 * list.size; at += 2) {
        if (list.kinds[at] != cell_kind::string) continue;
        const std::size_t begin = list.bounds[at];
        const std::string_view whole(begin < size_ ? text().data() + begin : copies_.data() + (begin - size_),
                                     list.bounds[at + 1] - 1 - begin);
        const std::string_view kept = trimmed(whole);
        list.bounds[at] += static_cast<std::uint32_t>(kept.data() - whole.data());
        list.bounds[at + 1] = static_cast<std::uint32_t>(list.bounds[at] + kept.size() + 1);
      }
    }
  }

  /// Call after parsing: moves copied fields behind the text, where their offsets point.
  void seal() {
    if (copies_.empty()) return;
    if (bytes_.size() < size_ + copies_.size() + (2 * cell_padding)) {
      const buffer old = std::exchange(bytes_, padded(2 * (size_ + copies_.size())));
      std::memcpy(writable<char>(bytes_) + cell_padding, old.data() + cell_padding, size_);
    }
    copies_.append(cell_padding, '\0');
    std::copy(copies_.begin(), copies_.end(), writable<char>(bytes_) + cell_padding + size_);
    copies_.clear();
  }

  [[nodiscard]] std::size_t rows() const { return grid.rows != 0 ? grid.rows : records_.size(); }
  /// Empty unless the records name their fields.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::vector<bad_record>& bad_records() { return bad_; }

  [[nodiscard]] cells column(std::size_t index) const {
    const char* base = text().data() - 1;
    if (!kept_.empty()) index = kept_[index];
    if (index == no_column) return {.text = base};
    if (grid.rows != 0) return grid_column(index);
    const cell_list& list = columns_[index];
    if (list.size == 0) return {.text = base};
    return {.text = base,
            .bounds = list.bounds.data(),
            .kinds = list.kinds.data(),
            .stride = 2,
            .size = list.size,
            .rows = list.size == records_.size() ? nullptr : list.rows.data()};
  }

  /// Where a row's record is in the text.
  [[nodiscard]] text_span record(std::size_t row) const {
    if (!records_.empty()) return records_[row];  // A grid has them only if it leaves lines out.
    text_span span{grid.separators[row * grid.stride], grid.separators[(row + 1) * grid.stride] - 1};
    if (span.end > span.begin && text()[span.end - 1] == '\r') --span.end;
    return span;
  }

  /// Removes the rows for which `dropped` is set. Slow: it is for blocks with bad rows.
  void drop_rows(const std::vector<bool>& dropped) {
    std::vector<std::uint32_t> new_rows(rows());
    std::vector<text_span> kept;
    for (std::size_t row = 0; row < rows(); ++row) {
      new_rows[row] = static_cast<std::uint32_t>(kept.size());
      if (!dropped[row]) kept.push_back(record(row));
    }
    std::vector<cell_list> lists(width_);
    for (std::size_t index = 0; index < width_; ++index) lists[index] = kept_cells(index, dropped, new_rows);
    clear_columns();
    std::move(lists.begin(), lists.end(), columns_.begin());
    records_ = std::move(kept);
    grid = {};
    seal();
  }

  field_grid grid;
  grid_storage storage;
  /// Unless empty, the columns that will be kept, so that a reader may neglect the others. `keep_columns` ends it.
  std::span<const std::size_t> wanted_columns;
  left_out_lines left_out;
  /// Whether the reader tells strings from numbers. It outlasts `reset`.
  bool typed = false;
  /// What a reader may tell if it knows anyway, to save a pass over the bytes that it consumed.
  std::optional<std::uint64_t> line_count;
  bool known_utf8 = false;

 private:
  void clear_columns() {
    for (std::size_t i = 0; i < std::max(width_, parsed_width_); ++i) {
      columns_[i].size = 0;
      columns_[i].next_row = 0;
    }
    kept_.clear();
    parsed_width_ = 0;
  }

  [[nodiscard]] cells grid_column(std::size_t index) const {
    cells result{
        .text = text().data() - 1, .bounds = grid.separators + index, .stride = grid.stride, .size = grid.rows};
    if (grid.bounds != nullptr && (grid.stripped == nullptr || grid.stripped[index] != 0)) {
      result.bounds = grid.bounds + (2 * index);
      result.kinds = grid.kinds + (2 * index);
      result.stride = 2 * grid.stride;
      result.doubled_quote = grid.doubled_quote;
    } else if (grid.last_bounds != nullptr && index + 1 == grid.stride) {
      result.bounds = grid.last_bounds;
      result.stride = 2;
    }
    return result;
  }

  static buffer padded(std::size_t size) {
    buffer result = allocate(size + (2 * cell_padding));
    std::memset(writable<char>(result), 0, cell_padding);
    return result;
  }

  cell_list kept_cells(std::size_t index, const std::vector<bool>& dropped,
                       const std::vector<std::uint32_t>& new_rows) {
    const cells from = column(index);
    cell_list list;
    std::string scratch;
    for (std::size_t i = 0; i < from.size; ++i) {
      if (dropped[from.row(i)]) continue;
      const std::string_view content = from.value(i, scratch);
      const bool copied = content.data() == scratch.data();
      const auto begin = copied ? static_cast<std::uint32_t>(size_ + copies_.size()) : span_of(content).begin;
      if (copied) copies_.append(content);
      list.push({begin, static_cast<std::uint32_t>(begin + content.size())}, from.kind(i), new_rows[from.row(i)]);
    }
    return list;
  }

  std::vector<std::size_t> kept_;
  std::size_t parsed_width_ = 0;  // Before `keep_columns`.
};

}  // namespace firn::detail
