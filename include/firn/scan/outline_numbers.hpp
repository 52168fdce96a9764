#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/read/bad_rows.hpp>
#include <firn/scan/column_goal.hpp>

namespace firn::detail {

/// Notices section numbers such as `1.1` and `1.10`, which are two texts but one number, at the top of a file.
class outline_numbers {
 public:
  /// `offset` is the block's, from the file's first record.
  void collect(const block_state& block, std::uint64_t offset) {
    for (std::size_t row = 0; row < block.rows() && offset + block.record(row).begin < top_bytes; ++row) {
      for (std::size_t i = 0; i < block.width() && i < first_columns; ++i) {
        const cells column = block.column(i);
        if (const std::size_t at = cell_of_row(column, row); at < column.size) add(i, column.raw(at));
      }
    }
  }

  void append(const outline_numbers& more) {
    for (const std::uint64_t item : more.seen_) seen_.push_back(item);
  }

  [[FIRN_SMALL]] void add_note(std::size_t column, const column_goal& goal, const column_state& state,
                               std::vector<diagnostic>& notes) const {
    if (column >= first_columns || state.candidates().empty() || goal.wanted.fixed_type() != nullptr ||
        goal.place.is_inferred_text)
      return;
    for (const std::uint64_t longer : seen_) {
      if (longer >> 32U != column || longer % 2 == 0) continue;
      for (const std::uint64_t shorter : seen_) {
        if (shorter != longer - 1) continue;
        const std::uint64_t tenths = (shorter & 0xFFFFFFFFU) / 2;
        notes.push_back(
            {.cause = fmt::format("{0}.{1} and {0}.{1}0 are stored as the same number", tenths / 10, tenths % 10),
             .column = goal.name,
             .remedy = "if they number sections or versions, declare the column's type as TEXT"});
        return;
      }
    }
  }

 private:
  static constexpr std::uint64_t top_bytes = 4096;
  static constexpr std::size_t first_columns = 16;

  /// Keeps `12.3` and `12.30` as their column, their tenths, and whether the zero is there.
  void add(std::uint64_t column, std::string_view text) {
    const bool has_zero = text.size() > 3 && text.ends_with('0') && text[text.size() - 3] == '.';
    text.remove_suffix(has_zero ? 1 : 0);
    if (text.size() < 3 || text.size() > 4 || text[text.size() - 2] != '.' || text.back() == '0') return;
    std::uint64_t tenths = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (i == text.size() - 2) continue;
      if (!is_digit(text[i])) return;
      tenths = (tenths * 10) + static_cast<unsigned>(text[i] - '0');
    }
    seen_.push_back((column << 32U) | (2 * tenths) | (has_zero ? 1U : 0U));
  }

  std::vector<std::uint64_t> seen_;
};

}  // namespace firn::detail
