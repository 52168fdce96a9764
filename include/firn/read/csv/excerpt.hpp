#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/io/bytes.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/read/reader.hpp>
#include <firn/read/record_size.hpp>

namespace firn::detail {

/// A stretch of a file that begins with its head, and can move on and grow.
class file_excerpt {
 public:
  [[FIRN_SMALL]] file_excerpt(const opened_file& file, std::uint64_t max_record_size)
      : file_(file), limit_(max_record_size), text_(file.head), at_end_(ends_with_head(file)) {}
  file_excerpt(const file_excerpt&) = delete;
  file_excerpt& operator=(const file_excerpt&) = delete;

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool at_end() const { return at_end_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  /// The number of the line that the text begins on.
  [[nodiscard]] std::uint64_t line() const { return line_; }

  [[FIRN_SMALL]] void skip(std::size_t size, char line_end) {
    line_ += static_cast<std::uint64_t>(std::count(text_.begin(), text_.begin() + size, line_end));
    text_.remove_prefix(size);
    offset_ += size;
  }

  /// Makes the file seem to end at `end`.
  void stop_at(std::uint64_t end) {
    end_ = std::max(end, offset_);
    if (offset_ + text_.size() < *end_) return;
    text_ = text_.substr(0, *end_ - offset_);
    at_end_ = true;
  }

  /// Reads on, to several times the size.
  [[FIRN_SMALL]] void grow() {
    const std::size_t size = std::max<std::size_t>(text_.size() * (text_.size() < (1U << 22U) ? 4 : 2), 1U << 16U);
    storage_ = read_range(*file_.bytes, offset_, size);
    text_ = storage_;
    at_end_ = text_.size() < size;
    if (end_) stop_at(*end_);
  }

  /// Throws if a record of that size, at the start of the text, is too long.
  [[FIRN_SMALL]] void check_record_size(std::size_t size) const {
    if (size > limit_) throw record_too_long(limit_, line_, offset_, text_);
  }

  /// Grows because the text stops within its first record.
  void grow_for_record() {
    check_record_size(text_.size());
    grow();
  }

  /// Drops physical lines, whatever quotes they hold.
  [[FIRN_SMALL]] void skip_lines(std::uint64_t count, const csv_dialect& dialect, char line_end) {
    csv_record line;
    while (count != 0 && !(text_.empty() && at_end_)) {
      if (csv_scanner(dialect, text_, at_end_).read_line(0, line)) {
        skip(line.next, line_end);
        --count;
      } else {
        grow_for_record();
      }
    }
  }

 private:
  static bool ends_with_head(const opened_file& file) {
    if (const auto size = file.bytes->size()) return *size <= file.head.size();
    return read_range(*file.bytes, file.head.size(), 1).empty();
  }

  const opened_file& file_;
  std::uint64_t limit_;
  std::string storage_;
  std::string_view text_;
  bool at_end_;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  std::optional<std::uint64_t> end_;
};

[[FIRN_SMALL]] inline std::uint64_t size_by_reading(const std::shared_ptr<byte_source>& source) {
  if (const auto size = source->size()) return *size;
  source_stream stream(source);
  std::string scratch(1U << 18U, '\0');
  std::uint64_t size = 0;
  while (const std::size_t count = stream.read(scratch)) size += count;
  return size;
}

/// Where the file's last `count` lines begin. Empty lines after them do not count.
[[FIRN_SMALL]] inline std::uint64_t footer_start(const opened_file& file, std::uint64_t count,
                                                 const csv_dialect& dialect) {
  const std::uint64_t size = size_by_reading(file.reopen());
  for (std::uint64_t reach = 1U << 16U;; reach *= 4) {
    const std::uint64_t from = size - std::min(size, reach);
    const auto source = file.reopen();
    source->release(from);
    const std::string tail = read_range(*source, from, size - from);
    const csv_scanner scanner(dialect, tail, true);
    std::size_t lines = 0;
    csv_record line;
    for (std::size_t at = 0, seen = 1; at < tail.size() && scanner.read_line(at, line); at = line.next, ++seen) {
      if (line.end != at) lines = seen;
    }
    if (lines > count) {
      for (line.next = 0; lines > count; --lines) scanner.read_line(line.next, line);
      return from + line.next;
    }
    if (from == 0) return 0;
  }
}

}  // namespace firn::detail
