#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/plan.hpp>
#include <firn/frame/window.hpp>

// The steps that hold no rows: select, filter and union.
namespace firn::detail {

class select_plan final : public plan {
 public:
  select_plan(plan_ptr source, terms items, scope named) : plan({std::move(source)}), items_(std::move(items)) {
    set_columns(std::move(named));
  }

  std::string sql(sql_steps& steps) const override {
    return sql_select(sql_texts(items_, steps.printer(quoted_columns(input().columns()))), columns()) + " FROM " +
           from(steps);
  }

 private:
  /// Whether it costs nothing to use the items in its columns' place.
  [[nodiscard]] bool passes_down(const term& tree) const {
    return all_parts(tree, [&](const expr_node& part) {
      if (!part.index) return true;
      const term& item = items_[*part.index];
      return is_read(item->is_cast() ? item->arguments[0] : item);
    });
  }

  row_stream start(const row_request& request, query_run& run) const override {
    const auto is_cheap = [this](const term& tree) { return passes_down(tree); };
    const auto in_input = [this](const term& part) { return is_column(part) ? items_[*part->index] : nullptr; };
    const auto kept = std::find_if_not(request.conditions.begin(), request.conditions.end(), is_cheap);
    const terms pushed = rewritten({request.conditions.begin(), kept}, in_input);
    const row_request rest{request.outputs, {kept, request.conditions.end()}};
    if (rest.conditions.empty() && std::all_of(rest.outputs.begin(), rest.outputs.end(), is_cheap)) {
      run.note("select " + listed(rest.outputs));
      return input().open({rewritten(rest.outputs, in_input), pushed}, run);
    }
    return answered(rest, run, is_column, [&](const terms& reads) {
      const terms used = rewritten(reads, in_input);
      run.note("select " + listed(used));
      return input().open({used, pushed}, run);
    });
  }

  terms items_;
};

/// Binds a select list, with each `*` spelled out.
inline std::pair<terms, scope> bind_items(const terms& items, const scope& columns) {
  terms bound;
  scope named;
  for (const term& item : items) {
    const bool is_star = item->form == expr_form::star;
    for (const term& each : is_star ? columns.star(item->qualifier) : terms{bind_term(item, columns)}) {
      bound.push_back(each);
      named.push_back({item->alias.value_or(is_star || is_column(item) ? each->name : plain_text(item)),
                       each->type,
                       {},
                       each->inferred});
    }
  }
  return {std::move(bound), std::move(named)};
}

/// For bound items, which may hold window functions.
inline plan_ptr select_bound(const plan_ptr& source, terms items, scope named) {
  window_builder windows(source);
  for (term& item : items) item = windows.over_windows(item);
  return std::make_shared<select_plan>(windows.rows(), std::move(items), std::move(named));
}

inline plan_ptr selected(const plan_ptr& source, const terms& items) {
  auto [bound, named] = bind_items(items, source->columns());
  return select_bound(source, std::move(bound), std::move(named));
}

inline plan_ptr with_alias(const plan_ptr& source, const std::string& name) {
  scope named = source->columns();
  for (scope_column& c : named) c.qualifier = name;
  return std::make_shared<select_plan>(source, source->columns().star(), std::move(named));
}

inline plan_ptr with_column(const plan_ptr& source, const std::string& name, const term& item) {
  scope named = source->columns();
  terms items = named.star();
  const term bound = bind_scalar(item, named, "with_column", true);
  const expr_node wanted{.name = name};
  const std::size_t index = named.named(wanted).empty() ? named.size() : *named.find(wanted)->index;
  named.resize(std::max(named.size(), index + 1));
  items.resize(named.size());
  named[index] = {name, bound->type, named[index].qualifier};
  items[index] = bound;
  return select_bound(source, std::move(items), std::move(named));
}

class filter_plan final : public plan {
 public:
  filter_plan(const plan_ptr& source, const term& condition)
      : plan({source}), conditions_(bind_conditions(condition, source->columns(), "a filter")) {
    set_columns(source->columns());
  }

  std::string sql(sql_steps& steps) const override {
    const auto tests = sql_texts(conditions_, steps.printer(quoted_columns(columns())));
    return fmt::format("SELECT * FROM {} WHERE {}", from(steps), joined(tests, " AND "));
  }

 private:
  row_stream start(const row_request& request, query_run& run) const override {
    row_request all = request;
    all.conditions.insert(all.conditions.begin(), conditions_.begin(), conditions_.end());
    --run.depth;  // The step that applies the conditions shows them.
    row_stream rows = input().open(all, run);
    ++run.depth;
    return rows;
  }

  terms conditions_;
};

/// Window functions in the condition see all rows of the source, as in QUALIFY.
inline plan_ptr filtered(const plan_ptr& source, const term& condition) {
  if (!condition->has_window) return std::make_shared<filter_plan>(source, condition);
  window_builder windows(source);
  const term test = windows.over_windows(bind_scalar(condition, source->columns(), "a filter", true));
  return std::make_shared<select_plan>(std::make_shared<filter_plan>(windows.rows(), test), source->columns().star(),
                                       source->columns());
}

/// Its inputs have the same types.
class union_plan final : public plan {
 public:
  explicit union_plan(std::vector<plan_ptr> sources) : plan(std::move(sources)) {
    scope all = input().columns();
    for (const plan_ptr& each : inputs()) {
      for (std::size_t i = 0; i < all.size(); ++i) all[i].inferred = all[i].inferred || each->columns()[i].inferred;
    }
    set_columns(std::move(all));
  }

  std::string sql(sql_steps& steps) const override {
    std::vector<std::string> selects;
    for (std::size_t i = 0; i < inputs().size(); ++i) selects.push_back("SELECT * FROM " + from(steps, i));
    return joined(selects, " UNION ALL ");
  }

 private:
  row_stream start(const row_request& request, query_run& run) const override {
    run.note("union all");
    const auto streams = std::make_shared<std::vector<row_stream>>();
    std::vector<std::size_t> starts{0};
    for (const plan_ptr& each : inputs())
      starts.push_back(starts.back() + streams->emplace_back(each->open(request, run)).parts);
    return {starts.back(), [streams, starts](std::size_t part, const batch_taker& take) {
              const auto index =
                  static_cast<std::size_t>(std::upper_bound(starts.begin(), starts.end(), part) - starts.begin() - 1);
              return (*streams)[index].read(part - starts[index], take);
            }};
  }
};

/// Widens the columns of a union so far, so that they hold those of one more input. `what` names it in errors.
inline void widen_union(scope& so_far, const scope& more, std::string_view what) {
  if (so_far.size() != more.size()) {
    throw_usage(fmt::format("{} cannot add {} columns to {}", what, more.size(), so_far.size()),
                "select the same columns");
  }
  for (std::size_t i = 0; i < more.size(); ++i) {
    const auto common = common_type(so_far[i].type, more[i].type);
    if (!common) throw_mismatch(what, so_far.at(i), more.at(i));
    so_far[i] = {so_far[i].name, *common};
  }
}

inline plan_ptr union_of(std::vector<plan_ptr> sources, const scope& named) {
  for (plan_ptr& source : sources) {
    terms items = source->columns().star();
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = cast_term(items[i], named[i].type);
    if (source->columns() != named) source = std::make_shared<select_plan>(source, std::move(items), named);
  }
  return std::make_shared<union_plan>(std::move(sources));
}

inline plan_ptr united(const plan_ptr& first, const plan_ptr& second) {
  scope named = first->columns();
  widen_union(named, second->columns(), "union_all");
  return union_of({first, second}, named);
}

}  // namespace firn::detail
