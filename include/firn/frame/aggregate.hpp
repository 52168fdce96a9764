#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/expr/functions/nested.hpp>
#include <firn/expr/functions/text.hpp>
#include <firn/frame/key_table.hpp>
#include <firn/frame/sort.hpp>

namespace firn::detail {

/// One aggregate's state for all groups.
class accumulator {
 public:
  /// If it `merges`, its one argument is the results of other accumulators.
  accumulator(const expr_node& call, bool merges)
      : call_(call), counts_rows_(call.name == "COUNT" && !merges), sums_(call.name == "SUM" || call.name == "COUNT") {}

  /// Whether the results for parts of a group give the result for all of it.
  static bool can_merge(const expr_node& call) {
    return !call.distinct && call.name != "ARRAY_AGG" && call.name != "LISTAGG";
  }

  [[nodiscard]] std::size_t bytes() const { return (counts_.size() * 32) + seen_.bytes() + held_bytes_; }

  void add(const row_list& groups, std::size_t group_count, std::span<const column> arguments) {
    resize(group_count);
    if (!call_.distinct) return add_all(groups, arguments);
    column_builder numbers(type::bigint());
    for (const std::uint32_t group : groups) numbers.append(std::int64_t{group});
    const std::size_t before = seen_.size();
    const row_list pairs = seen_.add(std::array{numbers.finish(), arguments.front()}, groups.size());
    row_list rows = first_rows_of(pairs, before, seen_.size());
    const batch fresh = gather(batch{groups.size(), {arguments.begin(), arguments.end()}}, rows);
    for (std::uint32_t& row : rows) row = groups[row];
    add_all(rows, fresh.columns);
  }

  [[nodiscard]] column finish(std::size_t group_count) {
    resize(group_count);
    if (lists()) return finish_lists();
    if (!sums_) return best_.empty() ? typed_nulls(call_.type, 0) : finish_best();
    column_builder out(call_.type);
    for (std::size_t group = 0; group < group_count; ++group) {
      if (counts_[group] == 0 && call_.name == "SUM") {
        out.append_null();
      } else if (call_.type.kind == kind::real) {
        out.append(reals_[group]);
      } else {
        if (magnitude_of(wholes_[group]) >= magnitude_of(power_of_ten(call_.type.precision))) throw_overflow(call_);
        out.append(decimal{counts_rows_ ? counts_[group] : wholes_[group], call_.type.scale});
      }
    }
    return out.finish();
  }

 private:
  [[nodiscard]] bool lists() const { return call_.name == "ARRAY_AGG" || call_.name == "LISTAGG"; }

  void resize(std::size_t groups) {
    counts_.resize(groups);
    if (sums_) call_.type.kind == kind::real ? reals_.resize(groups) : wholes_.resize(groups);
    if (!sums_ && !lists()) best_.resize(groups, no_row);
  }

  template <class Take>
  void for_values(const row_list& groups, const column& values, Take take) {
    std::int64_t* counts = counts_.data();
    const bool has_nulls = values.null_count() != 0;
    for (std::size_t row = 0, rows = groups.size(); row < rows; ++row) {
      if (has_nulls && values.is_null(row)) continue;
      ++counts[groups[row]];
      take(groups[row], row);
    }
  }

  void add_all(const row_list& groups, std::span<const column> arguments) {
    const column& values = arguments.front();
    const char* items = values.buffers().values.data();
    const bool is_narrow = is_exact_number(values.type().kind) && value_width(values.type()) == 8;
    if (lists()) {
      for_values(groups, values, [](std::size_t, std::size_t) {});
      held_.push_back({groups.size(), {arguments.begin(), arguments.end()}});
      held_groups_.insert(held_groups_.end(), groups.begin(), groups.end());
      held_bytes_ += (3 * weight_of(held_.back())) + (8 * groups.size());
    } else if (!sums_) {
      keep_best(groups, values);
    } else if (counts_.size() == 1 && values.null_count() == 0 && (counts_rows_ || is_narrow)) {
      // With one group, each addition would wait for the last to reach memory.
      counts_[0] += static_cast<std::int64_t>(values.size());
      int128 sum = 0;
      for (std::size_t row = 0, end = counts_rows_ ? 0 : values.size(); row < end; ++row)
        sum += item_at<std::int64_t>(items, row);
      wholes_[0] += sum;
    } else if (counts_rows_) {
      for_values(groups, values, [](std::size_t, std::size_t) {});
    } else if (values.type().kind == kind::real) {
      for_values(groups, values,
                 [&](std::size_t group, std::size_t row) { reals_[group] += item_at<double>(items, row); });
    } else if (is_narrow) {
      for_values(groups, values, [items, sums = wholes_.data()](std::size_t group, std::size_t row) {
        sums[group] += item_at<std::int64_t>(items, row);
      });
    } else {
      for_values(groups, values, [&](std::size_t group, std::size_t row) {
        if (__builtin_add_overflow(wholes_[group], item_at<int128>(items, row), &wholes_[group])) throw_overflow(call_);
      });
    }
  }

  /// Finds each group's best row of this batch, and holds that value against the one so far.
  void keep_best(const row_list& groups, const column& values) {
    const int better = call_.name == "MIN" ? -1 : (call_.name == "MAX" ? 1 : 2);
    row_list touched;
    for_values(groups, values, [&](std::uint32_t group, std::size_t row) {
      if (best_[group] == no_row) touched.push_back(group);
      if (best_[group] == no_row || compare_rows(values, row, values, best_[group]) == better)
        best_[group] = static_cast<std::uint32_t>(row);
    });
    kept_.resize(best_.size());
    column_builder so_far(call_.type);
    for (const std::uint32_t group : touched) so_far.append(kept_[group]);
    const column earlier = so_far.finish();
    for (std::size_t i = 0; i < touched.size(); ++i) {
      const std::uint32_t row = std::exchange(best_[touched[i]], no_row);
      if (!earlier.is_null(i) && compare_rows(values, row, earlier, i) != better) continue;
      kept_[touched[i]] = values.at(row);
      const auto size_of = [](const column& c, std::size_t at) {
        return has_offsets(c.type().kind) ? c.get<std::string_view>(at).size() : 0;
      };
      held_bytes_ += size_of(values, row) + (earlier.is_null(i) ? sizeof(value) : 0) - size_of(earlier, i);
    }
  }

  column finish_best() {
    kept_.resize(best_.size());
    column_builder out(call_.type);
    for (const value& item : kept_) out.append(item);
    return out.finish();
  }

  column finish_lists() {
    const batch all = stacked(held_, types_of(call_.arguments));
    const column& values = all.columns.front();
    row_list rows = rows_set_in(valid_bits(values, all.rows), all.rows);
    sort_rows(rows, std::span(all.columns).last(call_.order.size()), call_.order);
    std::stable_sort(rows.begin(), rows.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return held_groups_[a] < held_groups_[b]; });
    const std::string separator = is_null(call_.constant) ? "" : to_string(call_.constant);
    column_builder out(call_.type);
    auto next = rows.begin();
    for (const std::int64_t count : counts_) {
      std::vector<value> items;
      for (std::int64_t i = 0; i < count; ++i) items.push_back(values.at(*next++));
      std::string text;
      for (std::size_t i = 0; i < items.size() && call_.type.kind == kind::text; ++i) {
        check_text_size(text.append(i == 0 ? "" : separator).append(to_string(items[i])).size());
      }
      out.append(call_.type.kind == kind::text ? value(text) : array_of(items));
    }
    return out.finish();
  }

  const expr_node& call_;
  bool counts_rows_;
  bool sums_;
  std::vector<std::int64_t> counts_;  // Of values that are not NULL.
  std::vector<int128> wholes_;
  std::vector<double> reals_;
  row_list best_;
  std::vector<value> kept_;
  key_table seen_{2};
  std::vector<batch> held_;
  row_list held_groups_;
  std::size_t held_bytes_ = 0;
};

}  // namespace firn::detail
