#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/aggregate.hpp>
#include <firn/frame/steps.hpp>

namespace firn::detail {

/// Takes batches of keys followed by each aggregate's arguments, and gives keys followed by the results.
class group_table {
 public:
  group_table(const terms& keys, const terms& aggregates, bool merges, query_run& run)
      : types_(types_of(keys)), numbers_(keys.size()), claim_(std::make_shared<memory_claim>(run, "grouping")) {
    for (const term& call : aggregates)
      accumulators_.emplace_back(accumulator(*call, merges), merges ? 1 : call->arguments.size());
  }

  [[nodiscard]] const std::shared_ptr<memory_claim>& claim() const { return claim_; }

  bool add(const batch& rows) {
    const std::span<const column> keys = std::span(rows.columns).first(types_.size());
    const std::size_t before = numbers_.size();
    const row_list groups = numbers_.add(keys, rows.rows);
    if (numbers_.size() != before) {
      keys_.push_back(
          gather(batch{rows.rows, {keys.begin(), keys.end()}}, first_rows_of(groups, before, numbers_.size())));
      key_bytes_ += 2 * weight_of(keys_.back());
    }
    std::size_t bytes = key_bytes_ + numbers_.bytes();
    std::size_t next = keys.size();
    for (auto& [each, width] : accumulators_) {
      each.add(groups, numbers_.size(), std::span(rows.columns).subspan(next, width));
      next += width;
      bytes += each.bytes();
    }
    claim_->set(bytes);
    return true;
  }

  [[nodiscard]] batch finish() {
    batch result = stacked(keys_, types_);
    result.rows = numbers_.size();
    for (auto& each : accumulators_) result.columns.push_back(each.first.finish(result.rows));
    return result;
  }

 private:
  std::vector<type> types_;
  key_table numbers_;
  std::vector<batch> keys_;
  std::size_t key_bytes_ = 0;
  std::vector<std::pair<accumulator, std::size_t>> accumulators_;
  std::shared_ptr<memory_claim> claim_;
};

/// Its columns are the keys, then the aggregates.
class group_plan final : public plan {
 public:
  group_plan(plan_ptr source, terms keys, terms aggregates)
      : plan({std::move(source)}), keys_(std::move(keys)), aggregates_(std::move(aggregates)) {
    scope named;
    for (const term& item : all_items()) named.push_back({plain_text(item), item->type, {}, item->inferred});
    set_columns(std::move(named));
  }

  std::string sql(sql_steps& steps) const override {
    std::string text = sql_select(sql_texts(all_items(), steps.printer(quoted_columns(input().columns()))), columns()) +
                       " FROM " + from(steps);
    for (std::size_t i = 0; i < keys_.size(); ++i) text += fmt::format("{} {}", i == 0 ? " GROUP BY" : ",", i + 1);
    return text;
  }

 private:
  [[nodiscard]] terms all_items() const {
    terms all = keys_;
    all.insert(all.end(), aggregates_.begin(), aggregates_.end());
    return all;
  }

  row_stream start(const row_request& request, query_run& run) const override {
    return answered(request, run, is_column, [&](const terms& reads) {
      run.note(fmt::format("group by ({}) {}", listed(keys_), listed(aggregates_)));
      terms wanted = keys_;
      for (const term& call : aggregates_) wanted.insert(wanted.end(), call->arguments.begin(), call->arguments.end());
      const row_stream rows = input().open({wanted}, run);
      // Each part is grouped by itself and the results are merged in order, so threads change no sum of REALs.
      const auto group_part = [&](std::size_t part, const batch_taker& take) {
        group_table own(keys_, aggregates_, false, run);
        rows.read(part, [&](const batch& chunk) { return own.add(chunk); });
        return take(own.finish());
      };
      const bool merges = std::all_of(aggregates_.begin(), aggregates_.end(),
                                      [](const term& call) { return accumulator::can_merge(*call); });
      group_table all(keys_, aggregates_, merges, run);
      drain(merges ? row_stream{rows.parts, group_part} : rows, run,
            [&](const batch& chunk) { return all.add(chunk); });
      const batch result = all.finish();
      return stream_of(evaluate(reads, {result}), row_range(0, result.rows), all.claim(), run);
    });
  }

  terms keys_;
  terms aggregates_;
};

/// Gathers the aggregates of bound terms, and gives those terms over the groups.
class group_builder {
 public:
  explicit group_builder(const terms& keys) {
    for (const term& key : keys) slots_.slot(key);
    key_count_ = static_cast<std::ptrdiff_t>(slots_.items().size());
  }

  /// Throws `complaint` of a column that has no one value in a group.
  term over_groups(const term& item, std::string_view complaint = "is neither a key nor in an aggregate",
                   std::string_view remedy = "group by it, or use ANY_VALUE") {
    return rewritten(item, [&](const term& part) -> term {
      if (part->form == expr_form::aggregate || (!part->folded && slots_.has(part))) return slots_.slot(part);
      if (!is_column(part)) return part->folded ? part : nullptr;
      throw_usage(fmt::format("the column \"{}\" {}", shortened(part->name), complaint), std::string(remedy));
    });
  }

  [[nodiscard]] plan_ptr groups_of(const plan_ptr& source) const {
    const terms& all = slots_.items();
    return std::make_shared<group_plan>(source, terms(all.begin(), all.begin() + key_count_),
                                        terms(all.begin() + key_count_, all.end()));
  }

 private:
  term_slots slots_;
  std::ptrdiff_t key_count_ = 0;
};

inline plan_ptr grouped(const plan_ptr& source, const terms& keys, const terms& items) {
  terms bound_keys = bind_items(keys, source->columns()).first;
  for (term& key : bound_keys) key = bind_scalar(key, source->columns(), "a key");
  group_builder groups(bound_keys);
  auto [bound, named] = bind_items(items, source->columns());
  for (term& item : bound) item = groups.over_groups(item);
  return select_bound(groups.groups_of(source), std::move(bound), std::move(named));
}

inline plan_ptr without_repeats(const plan_ptr& source) {
  const auto groups = std::make_shared<group_plan>(source, source->columns().star(), terms{});
  return std::make_shared<select_plan>(groups, groups->columns().star(), source->columns());
}

}  // namespace firn::detail
