#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/plan.hpp>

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
      named.push_back({item->alias.value_or(is_star || is_column(item) ? each->name : plain_text(item)), each->type});
    }
  }
  return {std::move(bound), std::move(named)};
}

inline plan_ptr selected(const plan_ptr& source, const terms& items) {
  auto [bound, named] = bind_items(items, source->columns());
  return std::make_shared<select_plan>(source, std::move(bound), std::move(named));
}

inline plan_ptr with_alias(const plan_ptr& source, const std::string& name) {
  scope named = source->columns();
  for (scope_column& c : named) c.qualifier = name;
  return std::make_shared<select_plan>(source, source->columns().star(), std::move(named));
}

inline plan_ptr with_column(const plan_ptr& source, const std::string& name, const term& item) {
  scope named = source->columns();
  terms items = named.star();
  const term bound = bind_scalar(item, named, "with_column");
  const expr_node wanted{.name = name};
  const std::size_t index = named.named(wanted).empty() ? named.size() : *named.find(wanted)->index;
  named.resize(std::max(named.size(), index + 1));
  items.resize(named.size());
  named[index] = {name, bound->type, named[index].qualifier};
  items[index] = bound;
  return std::make_shared<select_plan>(source, std::move(items), std::move(named));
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

/// Its inputs have the same types.
class union_plan final : public plan {
 public:
  explicit union_plan(std::vector<plan_ptr> sources) : plan(std::move(sources)) { set_columns(input().columns()); }

  std::string sql(sql_steps& steps) const override {
    const std::string first = from(steps, 0);
    return fmt::format("SELECT * FROM {} UNION ALL SELECT * FROM {}", first, from(steps, 1));
  }

 private:
  row_stream start(const row_request& request, query_run& run) const override {
    run.note("union all");
    const auto first = std::make_shared<row_stream>(input(0).open(request, run));
    const auto second = std::make_shared<row_stream>(input(1).open(request, run));
    return {first->parts + second->parts, [first, second](std::size_t part, const batch_taker& take) {
              return part < first->parts ? first->read(part, take) : second->read(part - first->parts, take);
            }};
  }
};

inline plan_ptr united(const plan_ptr& first, const plan_ptr& second) {
  terms left = first->columns().star();
  terms right = second->columns().star();
  if (left.size() != right.size()) {
    throw_usage(fmt::format("union_all cannot add {} columns to {}", right.size(), left.size()),
                "select the same columns");
  }
  scope named;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const auto common = common_type(left[i]->type, right[i]->type);
    if (!common) throw_mismatch("union_all", left[i], right[i]);
    named.push_back({left[i]->name, *common});
    left[i] = cast_term(left[i], *common);
    right[i] = cast_term(right[i], *common);
  }
  const auto as_named = [&](const plan_ptr& source, const terms& items) -> plan_ptr {
    const bool is_union = dynamic_cast<const union_plan*>(source.get()) != nullptr;
    if (is_union && source == first && std::all_of(items.begin(), items.end(), is_column)) return source;
    return std::make_shared<select_plan>(source, items, named);
  };
  return std::make_shared<union_plan>(std::vector{as_named(first, left), as_named(second, right)});
}

}  // namespace firn::detail
