#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <firn/column/buffer.hpp>
#include <firn/core/error.hpp>
#include <firn/text/cells.hpp>

namespace firn {
namespace detail {

/// A run of bytes in a block's text.
struct text_span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// A record that a reader refused.
struct bad_record {
  text_span record;
  std::size_t rows_before = 0;          ///< The good rows before it in the block.
  std::unique_ptr<diagnostic> problem;  ///< Null for those past the count that the block describes.
};

/// Rows of equal width as the SIMD splitter leaves them: row after row, with offsets from one byte before the text.
struct field_grid {
  std::size_t rows = 0;  ///< 0 if the block does not use the grid.
  std::size_t stride = 0;
  const std::uint32_t* separators = nullptr;  ///< `separators[row * stride]` is the byte before that row.
  /// If there are quotes: two bounds for each field, which leave them out, and its kind at the index of the first.
  const std::uint32_t* bounds = nullptr;
  const cell_kind* kinds = nullptr;
  /// If there are carriage returns but no quotes: two bounds for the last field of each row.
  const std::uint32_t* last_bounds = nullptr;
  char doubled_quote = '\0';
  /// If set, only the columns whose flag is set have `bounds` and `kinds`. Of the others, none that is wanted has
  /// quotes.
  const char* stripped = nullptr;
};

/// Memory that a block keeps for the SIMD splitter, so that each thread allocates it once.
struct grid_storage {
  buffer separators;
  buffer bounds;
  buffer kinds;
  buffer stripped;
};

struct string_hash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};
template <class T>
using string_map = std::unordered_map<std::string, T, string_hash, std::equal_to<>>;

class block_state;

[[noreturn, gnu::cold]] inline void refuse_reader(const std::string& mistake, const char* remedy) {
  throw_usage("the reader " + mistake, remedy);
}

}  // namespace detail

/// A stretch of a file, and the fields that a reader finds in it. A reader adds a record's fields, then ends or
/// rejects the record. Fields that it does not add are NULL.
class field_block {
 public:
  /// Begins at the start of a record. 64 bytes before and after it may be read.
  [[nodiscard]] std::string_view text() const { return {bytes_.data() + detail::cell_padding, size_}; }

  /// False while firn only needs types, so that a reader can save the work of encoding nested values.
  [[nodiscard]] bool wants_values() const { return wants_values_; }

  /// The index for a name, for formats whose records name their fields. It holds for this block only.
  std::size_t column_named(std::string_view name) {
    if (const auto known = find_column(name)) return *known;
    if (width_ != names_.size()) {
      detail::refuse_reader("names a field, though its layout has names", "set self_describing, and give no names");
    }
    indexes_.emplace(name, names_.size());
    names_.emplace_back(name);
    set_width(names_.size());
    return names_.size() - 1;
  }
  /// The same, for a name that has an index already.
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const {
    const auto known = indexes_.find(name);
    return known != indexes_.end() ? std::optional(known->second) : std::nullopt;
  }
  [[nodiscard]] std::size_t width() const { return width_; }
  /// Whether the current record has that field already.
  [[nodiscard]] bool has(std::size_t column) const { return column < width_ && is_filled(columns_[column]); }

  /// Adds a field, whose text is copied unless it is part of `text()`. A second one for the same column replaces the
  /// first. Throws if there is no such column.
  void add(std::size_t column, std::string_view part, cell_kind kind = cell_kind::bare) {
    if (column >= width_ || !is_in_text(part)) return add_copy(column, part, kind);
    add_span(column, span_of(part), kind);
  }
  /// Adds a field whose text the reader has made, by unescaping for example.
  void add_copy(std::size_t column, std::string_view made, cell_kind kind = cell_kind::bare) {
    if (column >= width_) refuse_column(column);
    const auto begin = static_cast<std::uint32_t>(size_ + copies_.size());
    copies_.append(made);
    add_span(column, {begin, static_cast<std::uint32_t>(begin + made.size())}, kind);
  }

  /// Ends a record: `record` is its part of `text()`, without the line end.
  void end_record(std::string_view record) {
    records_.push_back(record_span(record));
    names_of_rows_ = names_.size();
  }

  /// Takes back the fields of the current record, which proved to be cut off or not to be a row, and the names that
  /// it was the first to use. Their indexes are given out again.
  void discard_record() {
    for (std::size_t i = 0; i < width_; ++i) {
      if (has(i)) columns_[i].pop();
    }
    for (; names_.size() > names_of_rows_; names_.pop_back()) {
      indexes_.erase(names_.back());
      width_ = names_.size() - 1;
    }
  }

  /// Refuses the current record as a bad row. firn adds the file, line and record to `problem`; its `record_offset`
  /// tells where in `record` the fault is.
  void reject_record(std::string_view record, diagnostic problem) {
    discard_record();
    add_bad_record(record, [&] { return std::move(problem); });
  }

 private:
  friend class detail::block_state;

  /// The vectors are room for cells, of which `size` are used: one check then serves all three.
  struct cell_list {
    std::vector<std::uint32_t> bounds;  // The byte before, and the end, of each cell.
    std::vector<cell_kind> kinds;       // With the stride of `bounds`.
    std::vector<std::uint32_t> rows;
    std::size_t size = 0;
    std::size_t room = 0;
    std::size_t next_row = 0;

    void push(detail::text_span span, cell_kind kind, std::size_t row) {
      if (size == room) [[unlikely]]
        grow();
      const std::size_t at = size++;
      bounds[2 * at] = span.begin;
      bounds[(2 * at) + 1] = span.end + 1;
      rows[at] = static_cast<std::uint32_t>(row);
      next_row = row + 1;
      kinds[2 * at] = kind;
    }
    void pop() {
      --size;
      next_row = size == 0 ? 0 : rows[size - 1] + 1;
    }
    [[gnu::noinline]] void grow() {
      room = (2 * room) + 2;
      bounds.resize(2 * room);
      kinds.resize(2 * room);
      rows.resize(room);
    }
  };

  [[nodiscard]] detail::text_span span_of(std::string_view part) const {
    const auto begin = static_cast<std::uint32_t>(part.data() == nullptr ? 0 : part.data() - text().data());
    return {begin, static_cast<std::uint32_t>(begin + part.size())};
  }

  [[nodiscard]] bool is_in_text(std::string_view part) const {
    const auto begin = reinterpret_cast<std::uintptr_t>(part.data()) - reinterpret_cast<std::uintptr_t>(text().data());
    return begin <= size_ && part.size() <= size_ - begin;
  }

  [[nodiscard]] detail::text_span record_span(std::string_view record) const {
    if (!is_in_text(record) && record.data() != nullptr) refuse_record();
    return span_of(record);
  }

  [[noreturn, gnu::cold]] static void refuse_record() {
    detail::refuse_reader("gives a record that is no part of the block's text", "take it from text() with substr");
  }
  [[noreturn, gnu::cold]] void refuse_column(std::size_t column) const {
    detail::refuse_reader("adds a field to column " + std::to_string(column) + " of " + std::to_string(width_),
                          "columns count from 0, and come from the layout's names or from column_named");
  }

  [[nodiscard]] bool is_filled(const cell_list& list) const { return list.next_row > records_.size(); }

  void add_span(std::size_t column, detail::text_span span, cell_kind kind) {
    cell_list& list = columns_[column];
    if (is_filled(list)) [[unlikely]]
      list.pop();
    list.push(span, kind, records_.size());
  }

  template <class Describe>
  void add_bad_record(std::string_view record, const Describe& describe) {
    bad_.push_back({record_span(record), records_.size(),
                    bad_.size() <= most_described_ ? std::make_unique<diagnostic>(describe()) : nullptr});
  }

  void set_width(std::size_t width) {
    if (columns_.size() < width) columns_.resize(width);
    width_ = width;
  }

  buffer bytes_;
  std::size_t size_ = 0;
  bool wants_values_ = true;
  std::size_t most_described_ = SIZE_MAX;
  std::string copies_;
  std::size_t width_ = 0;
  std::vector<cell_list> columns_;
  std::vector<std::string> names_;
  std::size_t names_of_rows_ = 0;  // Those that ended records use.
  detail::string_map<std::size_t> indexes_;
  std::vector<detail::text_span> records_;
  std::vector<detail::bad_record> bad_;
};

}  // namespace firn
