#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <firn/frame/aggregate.hpp>

// Computes one window function over rows that are in memory.
namespace firn::detail {

/// Rows in the order of a window. A position is an index into `rows`.
struct window_order {
  row_list rows;
  row_list partition_of;  ///< By row.
  row_list starts;        ///< The first position of each partition, and then the number of rows.
  row_list tie_starts;    ///< By position, the first position whose keys are equal,
  row_list tie_ends;      ///< and the one after the last.

  window_order(const window_clause& over, const batch& keys) : rows(keys.rows), tie_starts(rows), tie_ends(rows) {
    key_table partitions(over.partition_keys);
    partition_of = partitions.add(keys.columns, keys.rows);
    starts.resize(partitions.size() + 1);
    for (const std::uint32_t partition : partition_of) ++starts[partition];
    for (std::size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    for (auto row = static_cast<std::uint32_t>(keys.rows); row-- > 0;) rows[--starts[partition_of[row]]] = row;
    const std::span<const column> sorted_by = std::span(keys.columns).subspan(over.partition_keys);
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
      if (starts[i + 1] - starts[i] > 1 && !sorted_by.empty())
        sort_rows(std::span(rows).subspan(starts[i], starts[i + 1] - starts[i]), sorted_by, over.order);
      find_ties(sorted_by, starts[i], starts[i + 1]);
    }
  }

  /// The positions of the partition that a position is in.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> partition_at(std::size_t position) const {
    const std::uint32_t partition = partition_of[rows[position]];
    return {starts[partition], starts[partition + 1]};
  }

  /// The positions that an aggregate takes. Neither end goes back from one position to the next.
  [[nodiscard]] std::pair<std::size_t, std::size_t> taken_at(std::size_t position, const window_bounds& bounds) const {
    const auto [low, high] = partition_at(position);
    const auto moved = [&, from = low, to = high](std::int64_t by, std::int64_t more) {
      return std::clamp(static_cast<std::int64_t>(position) + std::clamp(by, -to, to) + more, from, to);
    };
    std::int64_t first = low;
    std::int64_t end = high;
    if (bounds.first) first = bounds.with_ties ? tie_starts[position] : moved(*bounds.first, 0);
    if (bounds.last) end = bounds.with_ties ? tie_ends[position] : moved(*bounds.last, 1);
    return {static_cast<std::size_t>(first), static_cast<std::size_t>(end)};
  }

 private:
  void find_ties(std::span<const column> keys, std::uint32_t first, std::uint32_t end) {
    while (first < end) {
      std::uint32_t next = first + 1;
      const auto is_tied = [&](const column& key) {
        const std::uint32_t a = rows[first];
        const std::uint32_t b = rows[next];
        return key.is_null(a) == key.is_null(b) && (key.is_null(a) || compare_rows(key, a, key, b) == 0);
      };
      while (next < end && std::all_of(keys.begin(), keys.end(), is_tied)) ++next;
      std::fill(tie_starts.begin() + first, tie_starts.begin() + next, first);
      std::fill(tie_ends.begin() + first, tie_ends.begin() + next, next);
      first = next;
    }
  }
};

/// A function's result for row `r` is row `picks[r]` of `values`, so a value that many rows share is held once.
struct window_values {
  column values;
  row_list picks;
};

/// For values that were computed position by position.
inline window_values in_window_order(column values, const window_order& order) {
  row_list picks(order.rows.size());
  for (std::uint32_t position = 0; position < picks.size(); ++position) picks[order.rows[position]] = position;
  return {std::move(values), std::move(picks)};
}

inline window_values ranks_of(const expr_node& call, const window_order& order) {
  const bool is_dense = call.name == "DENSE_RANK";
  const bool shares = call.name != "ROW_NUMBER";
  column_builder out(call.type);
  std::int64_t rank = 0;
  for (std::uint32_t position = 0; position < order.rows.size(); ++position) {
    const std::int64_t number = position - order.partition_at(position).first + 1;
    if (!shares || order.tie_starts[position] == position) rank = is_dense && number != 1 ? rank + 1 : number;
    out.append(decimal{rank});
  }
  return in_window_order(out.finish(), order);
}

/// LAG and LEAD. The arguments are the value, the offset and the default.
inline window_values shifted_values(const expr_node& call, const window_order& order, const batch& arguments) {
  const auto count = static_cast<std::int64_t>(arguments.rows);
  const std::int64_t offset = std::clamp(std::get<std::int64_t>(call.constant), -count, count);
  const std::int64_t step = call.name == "LAG" ? -offset : offset;
  row_list picks(arguments.rows);
  for (std::uint32_t position = 0; position < picks.size(); ++position) {
    const auto [first, end] = order.partition_at(position);
    const std::int64_t other = position + step;
    const std::uint32_t row = order.rows[position];
    picks[row] = other >= first && other < end ? order.rows[static_cast<std::size_t>(other)]
                                               : static_cast<std::uint32_t>(count + row);
  }
  return {concatenate(call.type, std::array{arguments.columns[0], arguments.columns[2]}), std::move(picks)};
}

/// Passes to `take`, position by position, what `combine` makes of the items within the bounds, or nothing if there are
/// none. It never takes an item out of a total, which would cost a sum of REALs its digits. Instead it keeps a total
/// for each tail of the older items and one for all newer ones, so that each item is combined twice at most.
template <class Item, class Combine, class Take>
void slide(const window_order& order, const window_bounds& bounds, std::vector<std::optional<Item>> items,
           const Combine& combine, const Take& take) {
  const auto total_of = [&](const std::optional<Item>& a, const std::optional<Item>& b) {
    return a && b ? std::optional<Item>(combine(*a, *b)) : (a ? a : b);
  };
  std::size_t newer_from = 0;
  std::size_t newer_end = 0;
  std::optional<Item> newer;
  for (std::size_t position = 0; position < items.size(); ++position) {
    const auto [first, end] = order.taken_at(position, bounds);
    if (first > newer_from) {
      for (std::size_t i = end; i > first + 1; --i) items[i - 2] = total_of(items[i - 2], items[i - 1]);
      newer_from = newer_end = end;
      newer.reset();
    }
    for (; newer_end < end; ++newer_end) newer = total_of(newer, items[newer_end]);
    take(first < newer_from ? total_of(items[first], newer) : newer);
  }
}

/// By position, `item(row)` for the rows that are not NULL.
template <class Make>
auto window_items(const window_order& order, const column& values, const Make& item) {
  std::vector<std::optional<decltype(item(0U))>> items(order.rows.size());
  for (std::size_t position = 0; position < items.size(); ++position) {
    if (const std::uint32_t row = order.rows[position]; !values.is_null(row)) items[position] = item(row);
  }
  return items;
}

/// SUM and COUNT.
inline window_values moving_sums(const expr_node& call, const window_order& order, const column& values) {
  const bool counts = call.name == "COUNT";
  column_builder out(call.type);
  if (call.type.kind == kind::real) {
    slide(
        order, call.over->bounds,
        window_items(order, values, [&](std::uint32_t row) { return values.get<double>(row); }),
        [](double a, double b) { return a + b; },
        [&](const std::optional<double>& sum) { sum ? out.append(*sum) : out.append_null(); });
    return in_window_order(out.finish(), order);
  }
  const auto whole = [&](std::uint32_t row) { return counts ? int128{1} : whole_at(values, row); };
  const auto add = [&](int128 a, int128 b) {
    if (__builtin_add_overflow(a, b, &a)) throw_overflow(call);
    return a;
  };
  slide(order, call.over->bounds, window_items(order, values, whole), add, [&](const std::optional<int128>& sum) {
    if (magnitude_of(sum.value_or(0)) >= magnitude_of(power_of_ten(call.type.precision))) throw_overflow(call);
    sum || counts ? out.append(decimal{sum.value_or(0), call.type.scale}) : out.append_null();
  });
  return in_window_order(out.finish(), order);
}

/// MIN, MAX and ANY_VALUE.
inline window_values moving_choices(const expr_node& call, const window_order& order, const column& values) {
  const int better = call.name == "MIN" ? -1 : (call.name == "MAX" ? 1 : 2);
  row_list picks(order.rows.size());
  auto next = order.rows.begin();
  slide(
      order, call.over->bounds, window_items(order, values, [](std::uint32_t row) { return row; }),
      [&](std::uint32_t a, std::uint32_t b) { return compare_rows(values, b, values, a) == better ? b : a; },
      [&](const std::optional<std::uint32_t>& row) { picks[*next++] = row.value_or(no_row); });
  return {values, std::move(picks)};
}

/// For an aggregate that takes all rows of its partition.
inline window_values partition_totals(const expr_node& call, const window_order& order, const batch& arguments) {
  expr_node aggregate = call;
  aggregate.arguments.resize(arguments.columns.size());
  accumulator totals(aggregate, false);
  row_list partitions;
  for (const std::uint32_t row : order.rows) partitions.push_back(order.partition_of[row]);
  totals.add(partitions, order.starts.size() - 1, gather(arguments, order.rows).columns);
  return {totals.finish(order.starts.size() - 1), order.partition_of};
}

/// `arguments` are the function's own, without the keys of its window. There must be rows.
inline window_values window_values_of(const expr_node& call, const window_order& order, const batch& arguments) {
  if (arguments.columns.empty()) return ranks_of(call, order);
  if (!is_aggregate_name(call.name)) return shifted_values(call, order, arguments);
  if (call.over->takes_whole_partition()) return partition_totals(call, order, arguments);
  return call.name == "SUM" || call.name == "COUNT" ? moving_sums(call, order, arguments.columns[0])
                                                    : moving_choices(call, order, arguments.columns[0]);
}

}  // namespace firn::detail
