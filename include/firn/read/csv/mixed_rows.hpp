#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/buffer.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/footer.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/plain_rows.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/simd/separators.hpp>

// A block with some irregular records. The SIMD splitter takes the runs of rows between them, the scalar parser takes
// those records alone, and both fill one grid.
namespace firn::detail {

class mixed_rows {
 public:
  mixed_rows(block_state& block, const plain_dialect& dialect, const csv_shape& shape)
      : block_(block), text_(block.text()), dialect_(dialect), shape_(shape), escape_(find_escape(text_, 0, dialect)) {}

  /// Adds the regular rows from the record at `at` on, and returns where they end.
  [[gnu::noinline]] std::size_t add_regular_rows(std::size_t at) {
    for (;;) {
      if (!is_row_start(at)) {
        if (pause_ != 0) {
          --pause_;
          return at;
        }
        scan_from(at);
      }
      const std::size_t before = at;
      at = add_scanned_rows(at);
      // Unless the stretch is used up, an irregular record has stopped the run.
      if (at == before || next_ + stride() <= count_) return at;
    }
  }

  /// Adds a record of the scalar parser's. Fields that it lacks are empty.
  void add(const csv_scanner& scanner, const csv_record& record, std::string& scratch) {
    make_room(1);
    const std::size_t first = 2 * rows_ * shape_.width;
    for (std::size_t column = 0; column < shape_.width; ++column) {
      const csv_field field = column < record.width ? record.fields[column] : csv_field{text_.substr(record.end, 0)};
      const auto begin = static_cast<std::uint32_t>(scanner.offset_of(field.text));
      const text_span span = field.escaped ? copy_of(scanner.unescape(field, scratch), field.quoted)
                                           : text_span{begin, static_cast<std::uint32_t>(begin + field.text.size())};
      bounds_[first + (2 * column)] = span.begin;
      bounds_[first + (2 * column) + 1] = span.end + 1;
      kinds_[first + (2 * column)] = field.quoted ? cell_kind::quoted : cell_kind::bare;
    }
    block_.end_record(scanner.text_of(record));
    ++rows_;
  }

  void finish() {
    block_.grid.rows = rows_;
    block_.grid.stride = shape_.width;
    block_.grid.separators = block_.grid.bounds = bounds_;
    block_.grid.kinds = kinds_;
    block_.grid.doubled_quote = dialect_.quote;
  }

 private:
  /// A stray quote spoils what was scanned after it, so the text is scanned in stretches. Each is a multiple of 64.
  static constexpr std::size_t shortest_stretch = 256;
  static constexpr std::size_t longest_stretch = 4096;

  [[nodiscard]] std::size_t stride() const { return shape_.width + (shape_.trailing_delimiter ? 1 : 0); }

  /// Whether the stretch that was scanned agrees that a record starts at `at`, and holds more separators.
  bool is_row_start(std::size_t at) {
    while (next_ <= count_ && start_ + separators_[next_] < at) ++next_;
    return next_ + stride() <= count_ && start_ + separators_[next_] == at;
  }

  [[FIRN_SMALL]] void scan_from(std::size_t at) {
    // Where nearly every record is irregular, scanning is wasted, so it is tried less and less often.
    const bool wasted = separators_ != nullptr && rows_since_scan_ < 2;
    pause_ = wasted ? next_pause_ : 0;
    next_pause_ = wasted ? std::min<std::size_t>(2 * next_pause_, 64) : 1;
    rows_since_scan_ = 0;
    // The size follows the way from one scan to the next, so it grows while rows are regular or long.
    const std::size_t longest = std::max(longest_stretch, 64 * stride());
    const std::size_t size = std::clamp(((at - start_) / 32) * 64, shortest_stretch, longest);
    const std::string_view stretch = text_.substr(at, size);
    separators_ = room_for<std::uint32_t>(block_.storage.separators, longest + 128);
    separators_[0] = 0;
    const separator_scan scan = scan_separators(stretch, dialect_.delimiter, dialect_.quote, separators_ + 1);
    start_ = at;
    next_ = 0;
    count_ = scan.separators;
    doubtful_ = scan.irregular || (!dialect_.multi_line && scan.line_feeds != scan.row_ends);
  }

  std::size_t add_scanned_rows(std::size_t at) {
    const std::size_t step = stride();
    make_room((count_ - next_) / step);
    for (; next_ + step <= count_; next_ += step) {
      const std::size_t feed = start_ + separators_[next_ + step] - 1;
      if (text_[feed] != '\n') break;
      const std::string_view line(text_.data() + at, feed - at - (feed > at && text_[feed - 1] == '\r' ? 1 : 0));
      if (!is_regular(line, at) || !split(line, separators_ + next_)) break;
      block_.end_record(line);
      ++rows_;
      ++rows_since_scan_;
      at = feed + 1;
    }
    return at;
  }

  bool is_regular(std::string_view line, std::size_t at) {
    if (escape_ < at) escape_ = find_escape(text_, at, dialect_);
    if (line.size() < stride() || escape_ <= at + line.size() || shape_.repeats_header(line)) return false;
    if (dialect_.comment != '\0' && line.front() == dialect_.comment) return false;
    // The scan does not tell where its fault lies.
    return !doubtful_ || !(has_byte(line, '\r') || (dialect_.quote != '\0' && has_byte(line, dialect_.quote)));
  }

  /// Writes the next row of the grid. False if the line is no plain row after all.
  bool split(std::string_view line, const std::uint32_t* separators) {
    const char* text = text_.data();
    const auto start = static_cast<std::uint32_t>(start_);
    const auto line_end = static_cast<std::uint32_t>(line.data() + line.size() - text);
    const std::size_t width = shape_.width;
    const char quote = dialect_.quote;
    const bool trims = dialect_.trim_space;
    std::uint32_t* bounds = bounds_ + (2 * rows_ * width);
    cell_kind* kinds = kinds_ + (2 * rows_ * width);
    bool one_line = true;
    for (std::size_t column = 0; column < width; ++column) {
      std::uint32_t begin = start + separators[column];
      std::uint32_t end = std::min(start + separators[column + 1] - 1, line_end);
      one_line &= column == 0 || text[begin - 1] != '\n';
      const std::uint32_t quoted = text[begin] == quote && quote != '\0' ? 1 : 0;
      if (trims && quoted == 0) {
        while (begin < end && is_blank(text[begin])) ++begin;
        while (begin < end && is_blank(text[end - 1])) --end;
      }
      bounds[2 * column] = begin + quoted;
      bounds[(2 * column) + 1] = end + 1 - quoted;
      kinds[2 * column] = static_cast<cell_kind>(quoted);
    }
    if (shape_.trailing_delimiter) one_line &= start + separators[width] == line_end && text[line_end - 1] != '\n';
    if (!one_line) return false;
    std::size_t label = 0;
    while (label < width && bounds[2 * label] + 1 == bounds[(2 * label) + 1]) ++label;
    if (label == width) return false;
    const std::string_view first(text + bounds[2 * label], bounds[(2 * label) + 1] - bounds[2 * label] - 1);
    return !shape_.finds_footer || !may_label_footer(first);
  }

  /// In the grid, a quote within a quoted field stands doubled.
  [[FIRN_SMALL]] text_span copy_of(std::string_view value, bool quoted) {
    if (!quoted || !has_byte(value, dialect_.quote)) return block_.keep_copy(value);
    doubled_.clear();
    for (const char c : value) doubled_.append(c == dialect_.quote ? 2 : 1, c);
    return block_.keep_copy(doubled_);
  }

  void make_room(std::size_t more_rows) {
    if (rows_ + more_rows <= room_) return;
    room_ = 2 * (rows_ + more_rows);
    bounds_ = grown<std::uint32_t>(block_.storage.bounds);
    kinds_ = grown<cell_kind>(block_.storage.kinds);
  }

  template <class T>
  [[FIRN_SMALL, gnu::noinline]] T* grown(buffer& storage) const {
    const std::size_t row_size = 2 * shape_.width * sizeof(T);
    if (storage.size() < room_ * row_size) {
      const buffer old = std::exchange(storage, allocate(room_ * row_size));
      if (rows_ != 0) std::memcpy(writable<char>(storage), old.data(), rows_ * row_size);
    }
    return writable<T>(storage);
  }

  block_state& block_;
  std::string_view text_;
  const plain_dialect& dialect_;
  const csv_shape& shape_;
  std::size_t escape_;  // The next one that matters.
  std::string doubled_;

  std::uint32_t* bounds_ = nullptr;
  cell_kind* kinds_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t room_ = 0;

  // The stretch that was scanned last. Its separators count from `start_`, and entry 0 stands for its start.
  std::uint32_t* separators_ = nullptr;
  std::size_t start_ = 0;
  std::size_t count_ = 0;
  std::size_t next_ = 1;
  bool doubtful_ = false;
  std::size_t rows_since_scan_ = 0;
  std::size_t pause_ = 0;  // Records that are left to the scalar parser before the next scan.
  std::size_t next_pause_ = 1;
};

}  // namespace firn::detail
