#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/store/segment_view.hpp>
#include <firn/store/store.hpp>

namespace firn::detail {

/// Segments lighter than `small` are merged when `run` or more of them follow one another.
struct compaction_rule {
  std::uint64_t small;
  std::size_t run;
};
inline constexpr compaction_rule routine_compaction{std::uint64_t{64} << 10U, 64};
inline constexpr compaction_rule full_compaction{std::uint64_t{1} << 20U, 2};

/// Writes new segments for some of a table's old ones, and says how to splice them in.
class segment_rewriter {
 public:
  segment_rewriter(store_turn& turn, pinned_table table) : turn_(turn), table_(std::move(table)) {}

  /// Merges the runs of small segments that reach `from` or lie after it.
  std::vector<splice> compacted(std::size_t from, compaction_rule rule) {
    const auto is_small = [&](std::size_t i) { return weight(i) < rule.small; };
    while (from > 0 && is_small(from - 1)) --from;
    std::vector<splice> splices;
    for (std::size_t first = from, end = from; first < state().segments.size(); first = ++end) {
      while (end < state().segments.size() && is_small(end)) ++end;
      if (end - first >= rule.run) merge_run(rule.run > 2 ? skip_settled(first, end) : first, end, splices);
    }
    return splices;
  }

  /// Rewrites the segments that have lost over a third of their rows, unless they are too small to be worth a commit.
  std::vector<splice> without_much_removed() {
    return rewritten_where(
        [](const segment& each) { return 3 * each.rows() < 2 * each.data.rows && each.data.weight >= 4096; });
  }

  /// Rewrites the segments that hold a dropped column or a removed row.
  std::vector<splice> without_any_waste() {
    const auto is_dropped = [&](const column_slot& slot) { return !position_of(*layout(), slot.id); };
    return rewritten_where([&](const segment& each) {
      return each.removed || std::any_of(each.layout->begin(), each.layout->end(), is_dropped);
    });
  }

  [[nodiscard]] batch read(std::size_t index) const { return segment_view(table_, index).read(); }

  /// `rows` has the schema's columns.
  segment_ptr write(const batch& rows, std::vector<origin> origins) {
    return std::make_shared<const segment>(segment{turn_.put(rows), layout(), std::move(origins)});
  }

 private:
  static constexpr std::uint64_t merged_weight = std::uint64_t{4} << 20U;
  static constexpr std::uint64_t tolerated_sparseness = 32;  ///< Cells of a merged segment for each of its parts'.
  static constexpr std::uint64_t merged_values = std::uint64_t{1} << 20U;

  [[nodiscard]] const table_state& state() const { return *table_.state; }
  [[nodiscard]] std::uint64_t weight(std::size_t index) const { return state().segments[index]->data.weight; }

  const std::shared_ptr<const column_layout>& layout() {
    if (!layout_) layout_ = whole_layout(*state().columns);
    return layout_;
  }

  template <class IsDue>
  std::vector<splice> rewritten_where(const IsDue& is_due) {
    std::vector<splice> splices;
    for (std::size_t i = 0; i < state().segments.size(); ++i) {
      if (is_due(*state().segments[i])) splices.push_back({i, 1, {merged(i, i + 1)}});
    }
    return splices;
  }

  /// Passes over the results of earlier merges while they outweigh the rest, so that a row is rewritten few times.
  [[nodiscard]] std::size_t skip_settled(std::size_t first, std::size_t end) const {
    std::uint64_t rest = 0;
    for (std::size_t i = first; i < end; ++i) rest += weight(i);
    for (; first + 2 < end && 8 * weight(first) > rest; ++first) rest -= weight(first);
    return first;
  }

  void merge_run(std::size_t first, std::size_t end, std::vector<splice>& splices) {
    while (first < end) {
      std::size_t last = first;
      // A column that only other segments have takes room once it is filled with NULLs, so sparse ones stay apart.
      std::set<std::uint32_t> ids;
      for (std::uint64_t bytes = 0, rows = 0, present = 0; last < end && bytes < merged_weight; ++last) {
        if (rows * ids.size() >= std::min(merged_values, (tolerated_sparseness * present) + 1)) break;
        const segment& next = *state().segments[last];
        for (const column_slot& slot : *next.layout) ids.insert(slot.id);
        bytes += weight(last);
        rows += next.rows();
        present += next.rows() * next.layout->size();
      }
      if (last - first > 1) splices.push_back({first, last - first, {merged(first, last)}});
      first = last;
    }
  }

  /// The indexes in the schema of the columns that any of these segments has.
  std::vector<std::size_t> columns_held(std::size_t first, std::size_t end) {
    std::set<std::size_t> held;
    for (std::size_t i = first; i < end; ++i) {
      for (const column_slot& slot : *state().segments[i]->layout) {
        if (const auto index = position_of(*layout(), slot.id)) held.insert(*index);
      }
    }
    return {held.begin(), held.end()};
  }

  segment_ptr merged(std::size_t first, std::size_t end) {
    const std::vector<std::size_t> held = columns_held(first, end);
    std::vector<column_builder> builders;
    column_layout places;
    for (const std::size_t index : held) {
      const field& f = (*state().columns)[index];
      places.push_back({f.id, static_cast<std::uint32_t>(builders.size())});
      builders.emplace_back(f.type);
    }
    std::sort(places.begin(), places.end());
    batch whole;
    std::vector<origin> origins;
    for (std::size_t i = first; i < end; ++i) {
      const batch part = segment_view(table_, i).read(held);
      whole.rows += part.rows;
      if (end - first == 1) whole.columns = part.columns;
      for (std::size_t c = 0; end - first > 1 && c < builders.size(); ++c) {
        for (std::size_t row = 0; row < part.rows; ++row) builders[c].append_row(part.columns[c], row);
      }
      for (const origin& o : origins_of(*state().segments[i])) {
        if (origins.empty() || origins.back().load != o.load) origins.push_back({o.load, 0});
        origins.back().rows += o.rows;
      }
    }
    for (std::size_t c = whole.columns.size(); c < builders.size(); ++c) whole.columns.push_back(builders[c].finish());
    const auto shape =
        held.size() == layout()->size() ? layout() : std::make_shared<const column_layout>(std::move(places));
    return std::make_shared<const segment>(segment{turn_.put(whole), shape, std::move(origins)});
  }

  store_turn& turn_;
  pinned_table table_;
  std::shared_ptr<const column_layout> layout_;
};

}  // namespace firn::detail
