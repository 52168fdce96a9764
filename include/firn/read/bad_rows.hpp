#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/read/block_state.hpp>
#include <firn/simd/count.hpp>

// Rows that prove bad after a reader has accepted them, and the places of all bad rows.
namespace firn::detail {

struct bad_row {
  std::uint32_t row = 0;
  diagnostic problem{};
};

/// Moves rows, given in ascending order and each once, to the block's bad records.
inline void reject_rows(block_state& block, std::vector<bad_row> rows) {
  if (rows.empty()) return;
  std::vector<bad_record> earlier = std::exchange(block.bad_records(), {});
  std::vector<bool> dropped(block.rows());
  auto next = earlier.begin();
  std::size_t gone = 0;
  const auto keep_earlier = [&](std::size_t up_to) {
    for (; next != earlier.end() && next->rows_before <= up_to; ++next) {
      next->rows_before -= gone;
      block.bad_records().push_back(std::move(*next));
    }
  };
  for (bad_row& bad : rows) {
    keep_earlier(bad.row);
    block.bad_records().push_back(
        {block.record(bad.row), bad.row - gone++, std::make_unique<diagnostic>(std::move(bad.problem))});
    dropped[bad.row] = true;
  }
  keep_earlier(dropped.size());
  block.drop_rows(dropped);
}

inline std::string_view record_text(const block_state& block, text_span record) {
  return block.text().substr(record.begin, record.end - record.begin);
}

/// The index of a row's cell, or the column's size if it has none.
inline std::size_t cell_of_row(const cells& column, std::size_t row) {
  if (column.rows == nullptr) return std::min(row, column.size);
  const std::uint32_t* found = std::lower_bound(column.rows, column.rows + column.size, row);
  return found != column.rows + column.size && *found == row ? static_cast<std::size_t>(found - column.rows)
                                                             : column.size;
}

/// Where a cell begins in its record. A cell that the reader made is not in the text, and gives 0.
inline std::size_t offset_in_record(const block_state& block, const cells& column, std::size_t index) {
  const text_span record = block.record(column.row(index));
  const auto at = static_cast<std::size_t>(column.raw(index).data() - block.text().data());
  return at >= record.begin && at <= record.end ? at - record.begin : 0;
}

inline diagnostic not_utf8(std::string_view text) {
  const std::size_t at = first_invalid_byte(text);
  return {.cause = fmt::format("the byte 0x{:02X} is not valid UTF-8", static_cast<unsigned char>(text[at])),
          .record_offset = at,
          .option = "ENCODING",
          .remedy = "set ENCODING to the file's encoding, such as WINDOWS1252, or set REPLACE_INVALID_CHARACTERS=true"};
}

inline void reject_invalid_utf8(block_state& block, const std::vector<std::string>& names) {
  std::vector<bad_row> bad;
  for (std::uint32_t row = 0; row < block.rows(); ++row) {
    const std::string_view record = record_text(block, block.record(row));
    if (is_utf8(record)) continue;
    diagnostic problem = not_utf8(record);
    for (std::size_t i = 0; i < block.width() && problem.value.empty(); ++i) {
      const cells column = block.column(i);
      const std::size_t cell = cell_of_row(column, row);
      if (cell == column.size || column.kind(cell) >= cell_kind::object || is_utf8(column.raw(cell))) continue;
      problem.column = names[i];
      problem.value = column.raw(cell);
    }
    bad.push_back({row, std::move(problem)});
  }
  reject_rows(block, std::move(bad));
}

/// Counts the lines before offsets that mostly ascend.
class line_finder {
 public:
  line_finder(std::string_view text, char line_end) : text_(text), line_end_(line_end) {}

  std::uint64_t lines_before(std::size_t offset) {
    if (offset < offset_) offset_ = lines_ = 0;
    lines_ += count_byte(text_.substr(offset_, offset - offset_), line_end_);
    offset_ = offset;
    return lines_;
  }

 private:
  std::string_view text_;
  char line_end_;
  std::size_t offset_ = 0;
  std::uint64_t lines_ = 0;
};

/// The first `limit` bad records with their text and place. Lines and rows count from the block's start, from 0.
inline std::vector<diagnostic> placed_problems(block_state& block, std::uint64_t block_offset, char line_end,
                                               std::size_t limit) {
  constexpr std::size_t longest_record = std::size_t{1} << 20U;
  std::vector<diagnostic> problems;
  line_finder lines(block.text(), line_end);
  for (bad_record& bad : block.bad_records()) {
    if (problems.size() == limit || !bad.problem) break;
    diagnostic& problem = *bad.problem;
    const std::size_t at = std::min<std::size_t>(bad.record.begin + problem.record_offset, bad.record.end);
    problem.line = lines.lines_before(at);
    problem.row = bad.rows_before + problems.size();
    problem.byte_offset = block_offset + at;
    problem.record = record_text(block, bad.record);
    if (problem.value.size() > longest_record) problem.value = shortened(problem.value, longest_record);
    problems.push_back(std::move(problem));
  }
  return problems;
}

}  // namespace firn::detail
