#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/plan.hpp>
#include <firn/frame/window_values.hpp>

// The step that computes window functions. It holds its rows, and gives them in the order in which they came.
namespace firn::detail {

/// Its columns are those of its input, then the functions.
class window_plan final : public plan {
 public:
  window_plan(const plan_ptr& source, terms calls)
      : plan({source}), width_(source->columns().size()), calls_(std::move(calls)) {
    scope named = source->columns();
    for (const term& call : calls_) named.push_back({plain_text(call), call->type, {}, call->inferred});
    set_columns(std::move(named));
  }

  std::string sql(sql_steps& steps) const override {
    terms all = input().columns().star();
    all.insert(all.end(), calls_.begin(), calls_.end());
    return sql_select(sql_texts(all, steps.printer(quoted_columns(input().columns()))), columns()) + " FROM " +
           from(steps);
  }

 private:
  /// The columns that are read. Those of the input have no picks.
  struct held_rows {
    explicit held_rows(query_run& run) : claim(run, "window") {}

    memory_claim claim;
    std::size_t rows = 0;
    std::vector<window_values> columns;

    [[nodiscard]] batch chunk(std::size_t first) const {
      batch part{.rows = std::min(chunk_rows, rows - first)};
      for (const auto& [values, picks] : columns) {
        part.columns.push_back(picks.empty() ? slice(values, first, part.rows)
                                             : gather_or_null(values, std::span(picks).subspan(first, part.rows)));
      }
      return part;
    }
  };

  row_stream start(const row_request& request, query_run& run) const override {
    return answered(request, run, is_column, [&](const terms& reads) -> row_stream {
      term_slots wanted;
      terms items;
      terms used;
      for (const term& read : reads) {
        if (*read->index < width_) {
          items.push_back(wanted.slot(read));
          continue;
        }
        expr_node call = *used.emplace_back(calls_[*read->index - width_]);
        for (term& argument : call.arguments) argument = wanted.slot(argument);
        items.push_back(make_term(std::move(call)));
      }
      if (used.empty()) return input().open({reads}, run);
      run.note("window " + listed(used));
      const auto held = std::make_shared<held_rows>(run);
      compute(items, all_rows(wanted.items(), held->claim, run), *held, run);
      return {(held->rows + chunk_rows - 1) / chunk_rows, [held, &run](std::size_t part, const batch_taker& take) {
                throw_if_stopped(run.ctx);
                return take(held->chunk(part * chunk_rows));
              }};
    });
  }

  batch all_rows(const terms& wanted, memory_claim& claim, query_run& run) const {
    constexpr std::uint64_t bytes_for_order = 56;  // Of a row, in `window_order` and `slide`.
    std::vector<batch> parts;
    drain(input().open({wanted}, run), run, [&](const batch& rows) {
      claim.add((2 * weight_of(rows)) + (bytes_for_order * rows.rows));
      parts.push_back(rows);
      return true;
    });
    return stacked(parts, types_of(wanted));
  }

  /// Functions that follow each other with the same keys share their sort.
  static void compute(const terms& items, const batch& rows, held_rows& into, const query_run& run) {
    into.rows = rows.rows;
    std::optional<window_order> order;
    std::string ordered_by;
    for (std::size_t i = 0; i < items.size() && rows.rows != 0; ++i) {
      const expr_node& call = *items[i];
      if (!call.over) {
        into.columns.push_back({rows.columns[*call.index], {}});
        continue;
      }
      throw_if_stopped(run.ctx);
      const auto own_end = call.arguments.end() - static_cast<std::ptrdiff_t>(call.over->key_count());
      const terms keys(own_end, call.arguments.end());
      std::string identity = std::to_string(call.over->partition_keys);
      for (const term& key : keys) identity += ' ' + fingerprint(key);
      for (const ordering& each : call.over->order) identity += sql_printer::ordered(",", each);
      if (std::exchange(ordered_by, identity) != identity) order.emplace(*call.over, evaluate(keys, {rows}));
      const batch arguments = evaluate(terms(call.arguments.begin(), own_end), {rows});
      into.columns.push_back(at_place(call.place, [&] { return window_values_of(call, *order, arguments); }));
      into.claim.add(weight_of({1, {into.columns.back().values}}) + (4 * rows.rows));
    }
  }

  std::size_t width_;  // Of the input.
  terms calls_;
};

/// Gathers the window functions of bound terms, and gives those terms over the step that computes them.
class window_builder {
 public:
  explicit window_builder(plan_ptr source) : source_(std::move(source)) {}

  term over_windows(const term& item) {
    return rewritten(item, [&](const term& part) -> term {
      if (!part->over) return part->has_window ? nullptr : part;
      const term slot = calls_.slot(part);
      return column_term(source_->columns().size() + *slot->index, slot->name, slot->type, slot->inferred);
    });
  }

  /// The source itself if there are none.
  [[nodiscard]] plan_ptr rows() const {
    return calls_.items().empty() ? source_ : std::make_shared<window_plan>(source_, calls_.items());
  }

 private:
  plan_ptr source_;
  term_slots calls_;
};

}  // namespace firn::detail
