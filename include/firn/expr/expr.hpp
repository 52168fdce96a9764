#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/expr/literal.hpp>
#include <firn/expr/node.hpp>

namespace firn {

class expr;
struct sort_key;
struct window_spec;

namespace detail {

template <class T>
concept literal_type = std::is_arithmetic_v<T> || std::is_convertible_v<const T&, std::string_view> ||
                       std::is_constructible_v<value, const T&>;

/// An expression, or a C++ value that stands for a literal.
struct operand {
  operand(const expr& tree);
  template <literal_type T>
  operand(const T& item) : node(literal_term(to_value(item))) {}

  term node;
};

expr operation(std::string name, terms arguments);

}  // namespace detail

/// A value computed from a row. It is immutable and cheap to copy. Names and types are checked by the frame that gets
/// it. Building one that nests more than 250 levels deep throws.
class expr {
  using operand = detail::operand;

 public:
  explicit expr(detail::term node) : node_(std::move(node)) {}

  /// Names the column that this makes.
  [[nodiscard]] expr as(std::string name) const {
    detail::expr_node copy = *node_;
    copy.alias = std::move(name);
    return expr(detail::make_term(std::move(copy)));
  }

  /// Rounds half away from zero. A value that does not fit ends the query.
  [[nodiscard]] expr cast(const type& to) const { return converted(detail::expr_form::cast, to); }
  /// As `cast`, but NULL where that fails.
  [[nodiscard]] expr try_cast(const type& to) const { return converted(detail::expr_form::try_cast, to); }

  /// An object's member or an array's element as VARIANT, or NULL if there is none.
  expr operator[](std::string key) const { return expr(detail::path_term(node_, {std::move(key)})); }
  expr operator[](std::size_t index) const { return expr(detail::path_term(node_, {index})); }

  [[nodiscard]] expr is_null() const { return detail::operation("IS NULL", {node_}); }
  [[nodiscard]] expr between(const operand& low, const operand& high) const {
    return detail::operation("BETWEEN", {node_, low.node, high.node});
  }
  [[nodiscard]] expr in(const std::vector<operand>& candidates) const {
    detail::terms all{node_};
    for (const operand& candidate : candidates) all.push_back(candidate.node);
    return detail::operation("IN", std::move(all));
  }
  [[nodiscard]] expr like(const operand& pattern) const { return detail::operation("LIKE", {node_, pattern.node}); }
  [[nodiscard]] expr ilike(const operand& pattern) const { return detail::operation("ILIKE", {node_, pattern.node}); }

  /// For an aggregate: takes each value once.
  [[nodiscard]] expr distinct() const {
    detail::expr_node copy = aggregate_node("DISTINCT");
    copy.distinct = true;
    return expr(detail::make_term(std::move(copy)));
  }
  /// For `ARRAY_AGG` and `LISTAGG`: the order of the values.
  [[nodiscard]] expr within_group(const std::vector<sort_key>& keys) const;
  /// For an aggregate or a function of `win`: computes it for each row, from the rows of that row's partition.
  [[nodiscard]] expr over(const window_spec& window) const;

  [[nodiscard]] sort_key asc() const;
  [[nodiscard]] sort_key desc() const;

  friend expr operator+(const operand& a, const operand& b) { return detail::operation("+", {a.node, b.node}); }
  friend expr operator-(const operand& a, const operand& b) { return detail::operation("-", {a.node, b.node}); }
  friend expr operator*(const operand& a, const operand& b) { return detail::operation("*", {a.node, b.node}); }
  friend expr operator/(const operand& a, const operand& b) { return detail::operation("/", {a.node, b.node}); }
  friend expr operator%(const operand& a, const operand& b) { return detail::operation("%", {a.node, b.node}); }
  friend expr operator==(const operand& a, const operand& b) { return detail::operation("=", {a.node, b.node}); }
  friend expr operator!=(const operand& a, const operand& b) { return detail::operation("<>", {a.node, b.node}); }
  friend expr operator<(const operand& a, const operand& b) { return detail::operation("<", {a.node, b.node}); }
  friend expr operator<=(const operand& a, const operand& b) { return detail::operation("<=", {a.node, b.node}); }
  friend expr operator>(const operand& a, const operand& b) { return detail::operation(">", {a.node, b.node}); }
  friend expr operator>=(const operand& a, const operand& b) { return detail::operation(">=", {a.node, b.node}); }
  friend expr operator&&(const operand& a, const operand& b) { return detail::operation("AND", {a.node, b.node}); }
  friend expr operator||(const operand& a, const operand& b) { return detail::operation("OR", {a.node, b.node}); }
  expr operator!() const { return detail::operation("NOT", {node_}); }
  expr operator-() const { return detail::operation("NEGATE", {node_}); }

 private:
  friend const detail::term& node_of(const expr& e) { return e.node_; }

  [[nodiscard]] expr converted(detail::expr_form form, const type& to) const {
    return expr(detail::make_term({.form = form, .arguments = {node_}, .type = to}));
  }
  [[nodiscard]] detail::expr_node aggregate_node(std::string_view clause) const {
    if (node_->form != detail::expr_form::aggregate) detail::throw_usage(fmt::format("{} needs an aggregate", clause));
    return *node_;
  }

  detail::term node_;
};

/// Unless it is told otherwise, NULL sorts as the greatest value.
struct sort_key {
  sort_key(expr by, bool is_descending = false) : key(std::move(by)), order{is_descending, is_descending} {}

  [[nodiscard]] sort_key nulls_first(bool first = true) const {
    sort_key copy = *this;
    copy.order.nulls_first = first;
    return copy;
  }
  [[nodiscard]] sort_key nulls_last() const { return nulls_first(false); }

  expr key;
  detail::ordering order;
};

/// SQL's `OVER (PARTITION BY ... ORDER BY ... ROWS ...)`. Rows with equal keys keep their order.
struct window_spec {
  std::vector<expr> partition_by{};
  std::vector<sort_key> order_by{};
  /// For an aggregate. By default it takes the rows up to the current one, and those that tie with it.
  std::optional<window_bounds> rows{};
};

inline expr expr::over(const window_spec& window) const {
  detail::expr_node copy = *node_;
  if (copy.form != detail::expr_form::aggregate && !(copy.is_call(copy.name) && detail::is_window_name(copy.name))) {
    detail::throw_usage("OVER needs an aggregate, ROW_NUMBER, RANK, DENSE_RANK, LAG or LEAD");
  }
  detail::window_clause clause{.partition_keys = window.partition_by.size(), .has_own_bounds = window.rows.has_value()};
  clause.bounds = window.rows.value_or(clause.bounds);
  for (const expr& key : window.partition_by) copy.arguments.push_back(node_of(key));
  for (const sort_key& each : window.order_by) {
    copy.arguments.push_back(node_of(each.key));
    clause.order.push_back(each.order);
  }
  copy.form = detail::expr_form::window;
  copy.over = std::make_shared<const detail::window_clause>(std::move(clause));
  return expr(detail::make_term(std::move(copy)));
}

inline sort_key expr::asc() const { return {*this, false}; }
inline sort_key expr::desc() const { return {*this, true}; }

inline expr expr::within_group(const std::vector<sort_key>& keys) const {
  detail::expr_node copy = aggregate_node("WITHIN GROUP");
  for (const sort_key& each : keys) {
    copy.arguments.push_back(node_of(each.key));
    copy.order.push_back(each.order);
  }
  return expr(detail::make_term(std::move(copy)));
}

namespace detail {

inline operand::operand(const expr& tree) : node(node_of(tree)) {}

inline terms nodes_of(const std::vector<expr>& trees) {
  terms nodes;
  for (const expr& tree : trees) nodes.push_back(node_of(tree));
  return nodes;
}

inline constexpr std::array<std::string_view, 9> aggregate_names{"COUNT", "COUNT_IF",  "SUM",       "AVG",    "MIN",
                                                                 "MAX",   "ANY_VALUE", "ARRAY_AGG", "LISTAGG"};

inline bool is_aggregate_name(std::string_view name) {
  return std::find(aggregate_names.begin(), aggregate_names.end(), name) != aggregate_names.end();
}

inline expr operation(std::string name, terms arguments) {
  if (name == "||") name = "CONCAT";
  // A chain of these is one level deep, however long it is.
  if ((name == "AND" || name == "OR" || name == "CONCAT") && !arguments.empty() && arguments[0]->is_call(name)) {
    const term chain = arguments.front();
    arguments.erase(arguments.begin());
    arguments.insert(arguments.begin(), chain->arguments.begin(), chain->arguments.end());
  }
  const bool aggregate = is_aggregate_name(name);
  return expr(make_term({.form = aggregate ? expr_form::aggregate : expr_form::call,
                         .name = std::move(name),
                         .arguments = std::move(arguments)}));
}

}  // namespace detail

/// The column of exactly this name or, failing that, the only one that equals it ignoring case, in the frame whose
/// alias is `qualifier`.
inline expr col(std::string qualifier, std::string name) {
  return expr(detail::make_term(
      {.form = detail::expr_form::column, .name = std::move(name), .qualifier = std::move(qualifier)}));
}
inline expr col(std::string name) { return col("", std::move(name)); }

/// A column by its position, from 1: SQL's `$1`.
inline expr col_at(std::size_t position, std::string qualifier = {}) {
  if (position == 0) detail::throw_usage("columns are counted from 1");
  return expr(detail::make_term({.form = detail::expr_form::column,
                                 .name = fmt::format("${}", position),
                                 .qualifier = std::move(qualifier),
                                 .index = position - 1}));
}

/// SQL's `*`, for `select`, `COUNT` and `OBJECT_CONSTRUCT`.
inline expr all_columns(std::string qualifier = {}) {
  return expr(detail::make_term({.form = detail::expr_form::star, .qualifier = std::move(qualifier)}));
}

/// A constant. An integer is a NUMBER of its own digits, a `double` is REAL, and `firn::value()` is NULL.
template <detail::literal_type T>
expr lit(const T& item) {
  return expr(detail::operand(item).node);
}

/// A function, aggregate or operator by Snowflake's name, in any case: `call("substr", {col("a"), lit(2)})`.
inline expr call(std::string_view name, const std::vector<expr>& arguments = {}) {
  return detail::operation(detail::upper_case(name), detail::nodes_of(arguments));
}

/// The value of the first branch whose condition is true. The other branches are not computed for that row.
inline expr case_when(const std::vector<std::pair<expr, expr>>& branches, const expr& otherwise = lit(value())) {
  detail::terms arguments;
  for (const auto& [condition, result] : branches)
    arguments.insert(arguments.end(), {node_of(condition), node_of(result)});
  arguments.push_back(node_of(otherwise));
  return detail::operation("CASE", std::move(arguments));
}

/// The aggregates that are used most. `call` has the others.
namespace agg {
inline expr count() { return call("COUNT", {all_columns()}); }
inline expr count(const expr& of) { return call("COUNT", {of}); }
inline expr sum(const expr& of) { return call("SUM", {of}); }
inline expr avg(const expr& of) { return call("AVG", {of}); }
inline expr min(const expr& of) { return call("MIN", {of}); }
inline expr max(const expr& of) { return call("MAX", {of}); }
inline expr array(const expr& of) { return call("ARRAY_AGG", {of}); }
}  // namespace agg

/// The functions that only a window can compute. Follow each with `.over(...)`.
namespace win {
inline expr row_number() { return call("ROW_NUMBER"); }
/// Rows that tie share a rank. `rank` then leaves a gap, and `dense_rank` does not.
inline expr rank() { return call("RANK"); }
inline expr dense_rank() { return call("DENSE_RANK"); }
/// The value in an earlier or a later row of the partition, or `otherwise` if there is no such row.
inline expr lag(const expr& of, std::int64_t offset = 1, const expr& otherwise = lit(value())) {
  return call("LAG", {of, lit(offset), otherwise});
}
inline expr lead(const expr& of, std::int64_t offset = 1, const expr& otherwise = lit(value())) {
  return call("LEAD", {of, lit(offset), otherwise});
}
}  // namespace win

}  // namespace firn
