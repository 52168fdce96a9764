#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/plan.hpp>

// Sorting and limits. A sort under a limit holds only about as many rows as the limit.
namespace firn::detail {

inline constexpr std::uint64_t unlimited_rows = std::numeric_limits<std::int64_t>::max();

/// Keeps equal rows in their order.
inline void sort_rows(std::span<std::uint32_t> rows, std::span<const column> keys, std::span<const ordering> order) {
  std::stable_sort(rows.begin(), rows.end(), [&](std::uint32_t a, std::uint32_t b) {
    for (std::size_t i = 0; i < order.size(); ++i) {
      const column& key = keys[i];
      if (key.is_null(a) != key.is_null(b)) return key.is_null(a) == order[i].nulls_first;
      const int found = key.is_null(a) ? 0 : compare_rows(key, a, key, b);
      if (found != 0) return (found < 0) != order[i].descending;
    }
    return false;
  });
}

/// With no keys it only limits.
class sort_plan final : public plan {
 public:
  sort_plan(const plan_ptr& source, terms keys, std::vector<ordering> order, std::uint64_t rows = unlimited_rows,
            std::uint64_t offset = 0)
      : plan({source}),
        keys_(std::move(keys)),
        order_(std::move(order)),
        rows_(std::min(rows, unlimited_rows)),
        offset_(std::min(offset, unlimited_rows)) {
    set_columns(source->columns());
  }

  [[nodiscard]] plan_ptr cut_to(std::uint64_t rows, std::uint64_t offset) const {
    offset = std::min(offset, rows_);
    return std::make_shared<sort_plan>(inputs().front(), keys_, order_, std::min(rows, rows_ - offset),
                                       offset_ + offset);
  }

  std::string sql(sql_steps& steps) const override {
    return "SELECT * FROM " + from(steps) + clauses(sql_texts(keys_, steps.printer(quoted_columns(columns()))));
  }

 private:
  [[nodiscard]] std::string clauses(std::vector<std::string> keys) const {
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = sql_printer::ordered(keys[i], order_[i]);
    std::string text = keys.empty() ? "" : " ORDER BY " + joined(keys, ", ");
    if (rows_ != unlimited_rows || offset_ != 0)
      text += " LIMIT " + (rows_ == unlimited_rows ? "NULL" : std::to_string(rows_));
    return offset_ == 0 ? text : fmt::format("{} OFFSET {}", text, offset_);
  }

  row_stream start(const row_request& request, query_run& run) const override {
    return answered(request, run, is_read, [&](const terms& reads) {
      std::vector<std::string> keys;
      for (const term& key : keys_) keys.push_back(plain_text(key));
      run.note("rows" + clauses(std::move(keys)));
      return keys_.empty() ? first_rows(reads, run) : sorted_rows(reads, run);
    });
  }

  row_stream first_rows(const terms& reads, query_run& run) const {
    const auto below = std::make_shared<row_stream>(input().open({reads}, run));
    return {rows_ == 0 ? 0U : 1U, [this, below, &run](std::size_t /*part*/, const batch_taker& take) {
              std::uint64_t seen = 0;
              bool wanted = true;
              drain(*below, run, [&](const batch& rows) {
                const std::uint64_t first = std::max(seen, offset_) - seen;
                const std::uint64_t end = std::min<std::uint64_t>(rows.rows, offset_ + rows_ - seen);
                if (first < end) wanted = take(slice(rows, first, end - first));
                seen += rows.rows;
                return wanted && seen < offset_ + rows_;
              });
              return wanted;
            }};
  }

  [[nodiscard]] row_list best_of(const batch& rows, std::size_t reads) const {
    row_list order = row_range(0, rows.rows);
    sort_rows(order, std::span(rows.columns).subspan(reads), order_);
    order.resize(std::min<std::uint64_t>(order.size(), offset_ + rows_));
    return order;
  }

  row_stream sorted_rows(const terms& reads, query_run& run) const {
    terms all = reads;
    all.insert(all.end(), keys_.begin(), keys_.end());
    const std::vector<type> types = types_of(all);
    auto claim = std::make_shared<memory_claim>(run, "sort");
    std::vector<batch> held;
    std::uint64_t count = 0;
    const auto hold = [&](const batch& rows) {
      claim->add((2 * weight_of(rows)) + (8 * rows.rows));
      held.push_back(rows);
      count += rows.rows;
    };
    drain(input().open({all}, run), run, [&](const batch& rows) {
      hold(rows);
      if (count / 2 <= std::max<std::uint64_t>(offset_ + rows_, chunk_rows / 4)) return true;
      const batch so_far = stacked(std::exchange(held, {}), types);
      claim->set(count = 0);
      hold(gather(so_far, best_of(so_far, reads.size())));
      return true;
    });
    batch rows = stacked(std::exchange(held, {}), types);
    row_list order = best_of(rows, reads.size());
    order.erase(order.begin(),
                order.begin() + static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(offset_, order.size())));
    rows.columns.resize(reads.size());
    return stream_of(std::move(rows), std::move(order), std::move(claim), run);
  }

  terms keys_;
  std::vector<ordering> order_;
  std::uint64_t rows_;
  std::uint64_t offset_;
};

inline plan_ptr sorted(const plan_ptr& source, const std::vector<sort_key>& keys) {
  terms bound;
  std::vector<ordering> order;
  for (const sort_key& each : keys) {
    const term key = bind_scalar(node_of(each.key), source->columns(), "a sort");
    if (key->folded) continue;  // It orders nothing, and SQL would read a number as a position.
    bound.push_back(key);
    order.push_back(each.order);
  }
  return std::make_shared<sort_plan>(source, std::move(bound), std::move(order));
}

inline plan_ptr limited(const plan_ptr& source, std::uint64_t rows, std::uint64_t offset) {
  if (const auto* sort = dynamic_cast<const sort_plan*>(source.get())) return sort->cut_to(rows, offset);
  return std::make_shared<sort_plan>(source, terms{}, std::vector<ordering>{}, rows, offset);
}

}  // namespace firn::detail
