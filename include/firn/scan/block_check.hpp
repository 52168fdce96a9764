#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/lattice/missing_words.hpp>
#include <firn/read/bad_rows.hpp>
#include <firn/scan/column_goal.hpp>

namespace firn::detail {

/// The index of the first cell at or after a row.
inline std::size_t cells_before_row(const cells& column, std::size_t from, std::size_t row) {
  if (column.rows == nullptr) return std::min(row, column.size);
  return static_cast<std::size_t>(std::lower_bound(column.rows + from, column.rows + column.size, row) - column.rows);
}

/// One column of a block, and what it showed.
struct checked_column {
  const column_goal* goal = nullptr;
  state_ptr before{};
  state_ptr after{};  ///< While it equals `before` it owns nothing, as threads would contend for the count.
  std::size_t cells = 0;
  std::size_t first_row = 0;
  std::size_t nulls = 0;
  std::size_t markers = 0;
  std::vector<std::uint32_t> rescued{};  ///< Cells that did not fit.
};

/// A value that changed its column's state. The few of them stand for the whole block.
struct changing_value {
  std::uint32_t column = 0;
  std::uint32_t row = 0;
  cell_kind kind = cell_kind::bare;
  std::string text{};
  std::uint64_t line = 0;  ///< From 0 in the block.
};

/// The job of a scan that only checks.
struct no_conversion {
  static constexpr bool converts = false;
  struct converter {};
};

/// Checks every value of a block. Each column's kernel passes over the values that tell nothing new; the others are
/// then taken row by row, so that a row that is refused leaves no trace.
///
/// If `Job::converts`, columns that have a kernel are converted in the same loop, in the hope that their state stays.
/// `job.start(cells, checked_column)` then gives a pointer to a `column_converter`, or null.
template <class Job>
class block_check {
 public:
  block_check(block_state& block, std::span<checked_column> columns, [[maybe_unused]] const Job& job)
      : block_(&block), columns_(columns), lanes_(columns.size()) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      checked_column& own = columns[i];
      lane& at = lanes_[i];
      at.column = block.column(i);
      own.after = state_ptr(state_ptr(), own.before.get());
      own.cells = at.column.size;
      own.first_row = at.column.size != 0 ? at.column.row(0) : 0;
      own.nulls = own.markers = 0;
      own.rescued.clear();
      choose_kernel(own, at);
      if constexpr (Job::converts) {
        if (at.method == kernel::rules) at.converter = job.start(at.column, own);
      }
    }
  }

  /// After `run`: a column's converter, if the hope held for it.
  [[nodiscard]] typename Job::converter& converter_of(std::size_t index) { return lanes_[index].converter; }

  [[gnu::hot, gnu::noinline]] void run() {
    bool fresh = true;
    for (const checked_column& own : columns_) fresh = fresh && own.before->kinds() == 0;
    // At first every value is news, so the first tiles are small.
    for (std::size_t row = 0, tile = fresh ? 1 : tile_rows; row < block_->rows();
         tile = std::min(4 * tile, tile_rows)) {
      tile_begin_ = std::exchange(row, row + tile);
      for (std::uint32_t i = 0; i < columns_.size(); ++i) sift(i, row);
      if (!open_.empty()) decide_open_cells();
    }
  }

  std::vector<changing_value> changing;
  std::vector<bad_row> bad_rows;

 private:
  enum class kernel : std::uint8_t { none, nulls, text, rules };

  struct lane {
    cells column;
    std::size_t cursor = 0;
    kernel method = kernel::none;
    missing_words missing;
    [[no_unique_address]] typename Job::converter converter{};
  };

  struct open_cell {
    std::uint32_t row;
    std::uint32_t column;
    std::uint32_t index;
  };

  /// Kernels see only the text, so they get only cells of a kind that the state knows, and that are NULL if empty.
  static std::size_t plain_until(const cells& column, cell_range range, cell_kinds known) {
    if (column.kinds == nullptr) return known == 0 || (known & bit_of(cell_kind::bare)) != 0 ? range.to : range.from;
    for (std::size_t i = range.from; i < range.to; ++i) {
      const cell_kind kind = column.kind(i);
      if ((known & bit_of(kind)) == 0 || (kind != cell_kind::bare && column.raw(i).empty())) return i;
    }
    return range.to;
  }

  static void choose_kernel(const checked_column& own, lane& at) {
    const cell_rules& rules = own.goal->rules;
    const column_state& state = *own.after;
    at.method = kernel::none;
    at.converter = {};
    if (state.candidates().empty() || is_nested(state.candidates().front().type.kind)) {
      if (rules.text_kernels()) at.method = state.kinds() == 0 ? kernel::nulls : kernel::text;
    } else if (rules.value_kernels()) {
      at.method = kernel::rules;
    }
  }

  /// Returns the index of the first cell that no kernel vouches for.
  static std::size_t skip_known(checked_column& own, lane& at, cell_range range) {
    const cell_rules& rules = own.goal->rules;
    cell_run run = run_of(at.column, range);
    if (at.method == kernel::none) return range.from;
    if (at.method != kernel::rules) {
      const word_filter stops = at.method == kernel::nulls ? word_filter::everything() : rules.null_words();
      return range.from + stops.check_run(run, own.nulls);
    }
    if (at.missing.empty()) return range.from + skip_values(own, at, run, range.from);
    missing_words::hidden blanked;
    const std::size_t passed = skip_values(own, at, at.missing.hide(run, blanked), range.from);
    const std::size_t markers = blanked.markers_before(passed);
    own.nulls -= markers;
    own.markers += markers;
    return range.from + passed;
  }

  /// Returns how many cells of a run, which begins at the cell `from`, the state's kernels pass over.
  static std::size_t skip_values(checked_column& own, [[maybe_unused]] lane& at, cell_run run,
                                 [[maybe_unused]] std::size_t from) {
    const cell_rules& rules = own.goal->rules;
    run = rules.before_typed_nulls(run);
    if constexpr (Job::converts) {
      if (at.converter) {
        // The converter has the kernel of one rule, so the others must have their say first.
        if (std::size_t empty = 0; own.after->rules_left() > 1) run.size = own.after->check(run, rules.spelled, empty);
        const std::size_t stop = at.converter->read(run, from);
        own.nulls += at.converter->nulls_in({from, stop});
        return stop - from;
      }
    }
    return own.after->check(run, rules.spelled, own.nulls);
  }

  void sift(std::uint32_t index, std::size_t end_row) {
    checked_column& own = columns_[index];
    lane& at = lanes_[index];
    const std::size_t from = at.cursor;
    at.cursor = cells_before_row(at.column, from, end_row);
    for (std::size_t i = from, plain_end = from; i < at.cursor; ++i) {
      if (i >= plain_end) plain_end = plain_until(at.column, {i, at.cursor}, own.after->kinds());
      if (i < plain_end) i = skip_known(own, at, {i, plain_end});
      if (i < at.cursor) look_closer(index, i);
    }
  }

  void look_closer(std::uint32_t index, std::size_t i) {
    checked_column& own = columns_[index];
    lane& at = lanes_[index];
    const std::string_view text = at.column.value(i, scratch_);
    const cell_content found = own.goal->rules.content_of(text, at.column.kind(i));
    own.nulls += found == cell_content::null ? 1 : 0;
    own.markers += found == cell_content::marker ? 1 : 0;
    if (found != cell_content::value && at.method == kernel::rules) at.missing.learn(text, at.column, own.goal->rules);
    if (found == cell_content::value && own.after->after(text, at.column.kind(i), own.goal->rules.spelled)) {
      open_.push_back({static_cast<std::uint32_t>(at.column.row(i)), index, static_cast<std::uint32_t>(i)});
      at.converter = {};
    }
    if constexpr (Job::converts) {
      if (at.converter) at.converter->convert_one(i);
    }
  }

  /// The cells were found column by column, and are taken row by row.
  void decide_open_cells() {
    const auto first_row = static_cast<std::uint32_t>(tile_begin_);
    std::array<std::uint32_t, tile_rows + 1> ends{};
    for (const open_cell& cell : open_) ++ends[cell.row - first_row + 1];
    for (std::size_t i = 0; i < tile_rows; ++i) ends[i + 1] += ends[i];
    std::vector<open_cell> by_row(open_.size());
    for (const open_cell& cell : open_) by_row[ends[cell.row - first_row]++] = cell;
    open_.clear();
    for (std::size_t i = 0, begin = 0; i < tile_rows; begin = ends[i++]) {
      if (ends[i] != begin) decide_row(std::span(by_row).subspan(begin, ends[i] - begin));
    }
  }

  std::string shown(const cells& column, std::size_t index) {
    const std::string_view text = column.value(index, scratch_);
    if (column.kind(index) < cell_kind::object) return std::string(text);
    return column.kind(index) == cell_kind::object ? "{...}" : "[...]";
  }

  [[FIRN_SMALL]] void refuse(const open_cell& cell) {
    const cells& column = lanes_[cell.column].column;
    bad_rows.push_back(
        {cell.row, columns_[cell.column].goal->misfit(shown(column, cell.index), column.kind(cell.index))});
    bad_rows.back().problem.record_offset = offset_in_record(*block_, column, cell.index);
  }

  void decide_row(std::span<const open_cell> row) {
    std::vector<state_ptr> states(row.size());
    const open_cell* misfit = nullptr;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const open_cell& cell = row[i];
      checked_column& own = columns_[cell.column];
      const cells& column = lanes_[cell.column].column;
      states[i] =
          own.after->after(column.value(cell.index, scratch_), column.kind(cell.index), own.goal->rules.spelled);
      if (!states[i] || !own.goal->can_refuse() || own.goal->reading(*states[i], false)) continue;
      states[i].reset();
      if (own.goal->place.rescues) {
        own.rescued.push_back(cell.index);
      } else if (misfit == nullptr || (block_->typed && own.goal->name < columns_[misfit->column].goal->name)) {
        misfit = &cell;  // By name, as the order of a JSON block's columns depends on where the block begins.
      }
    }
    if (misfit != nullptr) return refuse(*misfit);
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!states[i]) continue;
      const open_cell& cell = row[i];
      const cells& column = lanes_[cell.column].column;
      columns_[cell.column].after = std::move(states[i]);
      choose_kernel(columns_[cell.column], lanes_[cell.column]);
      changing.push_back({cell.column, cell.row, column.kind(cell.index), shown(column, cell.index)});
    }
  }

  block_state* block_;
  std::span<checked_column> columns_;
  std::vector<lane> lanes_;
  std::size_t tile_begin_ = 0;
  std::vector<open_cell> open_;
  std::string scratch_;
};

}  // namespace firn::detail
