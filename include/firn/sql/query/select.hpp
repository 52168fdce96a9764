#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/group.hpp>
#include <firn/frame/steps.hpp>
#include <firn/sql/query/tables.hpp>

// Turns a query into a plan.
namespace firn::detail::sql {

/// A select list, with each `*` spelled out.
struct select_list {
  select_list(const std::vector<select_item>& written, const name_table& columns, const surroundings& around) {
    const expression_binder bind(around, columns, &aliases);
    for (const select_item& item : written) {
      const expression& tree = *item.value;
      if (tree.form != expression_form::star) {
        const term found = bind(tree);
        add(name_of(item, bind), found, tree.at);
        if (item.alias) aliases.add({item.alias->text, found});
        continue;
      }
      for (const named_term* each : bind.star(tree)) add(each->name, each->value, tree.at);
    }
  }

  terms items;
  scope named;
  std::vector<place> places;
  name_table aliases;
  name_table results;

 private:
  /// As in Snowflake, an expression is named by its text in upper case.
  static std::string name_of(const select_item& item, const expression_binder& bind) {
    constexpr std::size_t longest = 1000;
    if (item.alias) return item.alias->text;
    if (item.value->form == expression_form::column) return bind.column(item.value->name).name;
    if (item.value->form == expression_form::position) return fmt::format("${}", item.value->number);
    return in_capitals(shortened(item.written, longest));
  }

  void add(const std::string& name, const term& item, const place& at) {
    check_width(items.size() + 1, at);
    items.push_back(item);
    named.push_back({name, item->type, {}, item->inferred});
    places.push_back(at);
    results.add({name, item});
  }
};

/// The steps of one SELECT. The select list comes last, so it is computed only for the rows that LIMIT leaves.
class select_planner {
 public:
  /// `whole` is the query whose ORDER BY and LIMIT belong to this block, if any.
  select_planner(const select_block& block, const query* whole, row_source from, const surroundings& around)
      : block_(block),
        whole_(whole),
        around_(around),
        from_(std::move(from)),
        list_(block.items, from_.columns, around),
        bind_(around, from_.columns, &list_.aliases),
        rows_(from_.rows) {}

  plan_ptr finish() {
    if (block_.where) rows_ = std::make_shared<filter_plan>(rows_, bind_.condition(*block_.where, "WHERE"));
    for (std::size_t i = 0; whole_ != nullptr && i < whole_->order.size(); ++i)
      sort_keys_.push_back(sort_key_of(*whole_->order[i].key));
    if (block_.qualify) qualify_ = bind_.condition(*block_.qualify, "QUALIFY");
    group();
    compute_windows();
    if (block_.distinct) drop_repeats();
    if (whole_ != nullptr) sort_and_limit();
    return std::make_shared<select_plan>(rows_, list_.items, list_.named);
  }

 private:
  /// The item that a bare number stands for, or null.
  [[nodiscard]] term item_at(const expression& key, std::string_view clause) const {
    if (key.form != expression_form::number) return nullptr;
    const std::uint64_t position = parse_unsigned(key.text).value_or(0);
    if (position >= 1 && position <= list_.items.size()) return list_.items[position - 1];
    throw_at(key.at, fmt::format("{} {} is no position in the select list", clause, shortened(key.text)),
             fmt::format("the positions are 1 to {}", list_.items.size()));
  }

  [[nodiscard]] term sort_key_of(const expression& key) const {
    if (term item = item_at(key, "ORDER BY")) return item;
    const named_term* result = key.form == expression_form::column ? list_.results.find(key.name) : nullptr;
    if (result == nullptr) return bind_(key);
    // A column of exactly this name comes before a result that only equals it ignoring case.
    const identifier exactly{key.name.last().text, true, key.at};
    return result->name != exactly.text && from_.columns.find(exactly) != nullptr ? bind_(key) : result->value;
  }

  [[nodiscard]] terms group_keys() const {
    terms keys;
    for (const term& item : list_.items) {
      if (block_.group_by_all && !item->has_aggregate && !item->has_window && !reads_only(item, 0, 0))
        keys.push_back(item);
    }
    for (const expression_ptr& key : block_.group_by) {
      const term item = item_at(*key, "GROUP BY");
      keys.push_back(item ? item : bind_(*key));
      if (keys.back()->has_aggregate) throw_at(key->at, "GROUP BY cannot hold an aggregate");
      refuse_window(keys.back(), key->at, "GROUP BY");
    }
    return keys;
  }

  void group() {
    term having = block_.having ? bind_.condition(*block_.having, "HAVING") : nullptr;
    const auto has_aggregate = [](const terms& some) {
      return std::any_of(some.begin(), some.end(), [](const term& each) { return each->has_aggregate; });
    };
    if (!having && block_.group_by.empty() && !block_.group_by_all && !has_aggregate(list_.items) &&
        !has_aggregate(sort_keys_) && !(qualify_ && qualify_->has_aggregate))
      return;
    group_builder groups(group_keys());
    const auto regroup = [&groups](term& item, const place& at) {
      item = at_place(at, [&] { return groups.over_groups(item); });
    };
    for (std::size_t i = 0; i < list_.items.size(); ++i) regroup(list_.items[i], list_.places[i]);
    if (having) regroup(having, block_.having->at);
    if (qualify_) regroup(qualify_, block_.qualify->at);
    for (std::size_t i = 0; i < sort_keys_.size(); ++i) regroup(sort_keys_[i], whole_->order[i].key->at);
    rows_ = groups.groups_of(rows_);
    if (having) rows_ = std::make_shared<filter_plan>(rows_, having);
  }

  void compute_windows() {
    window_builder windows(rows_);
    for (term& item : list_.items) item = windows.over_windows(item);
    for (term& key : sort_keys_) key = windows.over_windows(key);
    const term test = qualify_ ? windows.over_windows(qualify_) : nullptr;
    const plan_ptr before = std::exchange(rows_, windows.rows());
    if (!test) return;
    if (rows_ == before) throw_at(block_.qualify->at, "QUALIFY needs a window function in its query", "use WHERE");
    rows_ = std::make_shared<filter_plan>(rows_, test);
  }

  void drop_repeats() {
    group_builder groups(list_.items);
    for (term& item : list_.items) item = groups.over_groups(item);
    for (std::size_t i = 0; i < sort_keys_.size(); ++i) {
      sort_keys_[i] = at_place(whole_->order[i].key->at, [&] {
        return groups.over_groups(sort_keys_[i], "cannot order the rows of SELECT DISTINCT", "select it too");
      });
    }
    rows_ = groups.groups_of(rows_);
  }

  /// NULL and '' are the same as none.
  [[nodiscard]] std::uint64_t row_count(const expression_ptr& tree, std::string_view clause,
                                        std::uint64_t if_none) const {
    const value given = tree ? constant_in(*tree, around_, clause) : value();
    if (is_null(given) || given == value(std::string())) return if_none;
    const auto whole = exact_of(exact_of(given) ? cast_scalar(given, type::number(type::max_precision)) : value());
    if (!whole || whole->unscaled < 0)
      throw_at(tree->at, fmt::format("{} needs a whole number that is not negative", clause));
    return static_cast<std::uint64_t>(std::min<int128>(whole->unscaled, unlimited_rows));
  }

  void sort_and_limit() {
    terms keys;
    std::vector<ordering> order;
    for (std::size_t i = 0; i < sort_keys_.size(); ++i) {
      if (sort_keys_[i]->folded) continue;
      keys.push_back(sort_keys_[i]);
      order.push_back({whole_->order[i].descending, whole_->order[i].nulls_first});
    }
    if (keys.empty() && !whole_->limit && !whole_->offset) return;
    rows_ = std::make_shared<sort_plan>(rows_, std::move(keys), std::move(order),
                                        row_count(whole_->limit, "LIMIT", unlimited_rows),
                                        row_count(whole_->offset, "OFFSET", 0));
  }

  const select_block& block_;
  const query* whole_;
  const surroundings& around_;
  row_source from_;
  select_list list_;
  expression_binder bind_;
  plan_ptr rows_;
  terms sort_keys_;
  term qualify_;
};

inline plan_ptr plan_block(const select_block& block, const query* whole, const surroundings& around) {
  return at_place(block.at, [&] {
    if (block.nested) return around.statement.plan_query(*block.nested, around);
    row_source from = block.from ? table_binder(around, block.last_position)(*block.from) : row_source{one_empty_row()};
    return std::make_unique<select_planner>(block, whole, std::move(from), around)->finish();
  });
}

/// For a query that is more than one SELECT.
inline plan_ptr plan_union(const query& tree, const surroundings& around) {
  std::vector<plan_ptr> parts;
  scope named;
  for (const select_block& block : tree.blocks) {
    const scope& more = parts.emplace_back(plan_block(block, nullptr, around))->columns();
    at_place(block.at, [&] { parts.size() == 1 ? void(named = more) : widen_union(named, more, "UNION ALL"); });
  }
  plan_ptr rows = parts.size() == 1 ? parts.front() : union_of(std::move(parts), named);
  if (tree.order.empty() && !tree.limit && !tree.offset) return rows;
  const select_block all{
      .items = {{std::make_shared<const expression>(expression{.form = expression_form::star, .at = tree.at})}}};
  return std::make_unique<select_planner>(all, &tree, row_source{rows, name_table::of(named)}, around)->finish();
}

inline plan_ptr plan_query(const query& tree, const surroundings& outside) {
  const nesting deeper(outside.statement.depth, tree.at);
  throw_if_stopped(outside.names.ctx());
  common_tables with{.outer = outside.tables};
  surroundings around = outside;
  around.tables = &with;
  for (const common_table& each : tree.with) {
    const std::vector<select_block>& blocks = each.rows->blocks;
    const std::size_t recursive_from =
        blocks.size() > 1 ? blocks[1].at.offset : std::numeric_limits<std::size_t>::max();
    const auto added = with.by_name.try_emplace(each.name.text, common_tables::entry{nullptr, recursive_from});
    if (!added.second) throw_at(each.name.at, fmt::format("WITH has the name {} twice", to_string(each.name)));
    added.first->second.rows =
        at_place(each.name.at, [&] { return renamed(plan_query(*each.rows, around), texts_of(each.columns)); });
  }
  if (tree.blocks.size() == 1 && !tree.blocks.front().nested) return plan_block(tree.blocks.front(), &tree, around);
  return at_place(tree.at, [&] { return plan_union(tree, around); });
}

}  // namespace firn::detail::sql
