#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/core/error.hpp>
#include <firn/expr/place.hpp>
#include <firn/expr/window_bounds.hpp>

// The one expression tree. Binding makes a copy that knows its types and where its columns lie.
namespace firn::detail {

/// Trees are walked by recursion, and a shared part is walked each time that it is used.
inline constexpr std::size_t max_expr_depth = 250;
inline constexpr std::size_t max_expr_size = 200'000;

enum class expr_form : std::uint8_t { literal, column, star, path, cast, try_cast, call, aggregate, window };

/// A key of an object or an index of an array.
using expr_step = std::variant<std::string, std::size_t>;

struct ordering {
  bool descending = false;
  bool nulls_first = false;
};

/// OVER. The keys of the partitions and then those of the order are the last arguments of its node.
struct window_clause {
  std::size_t partition_keys = 0;
  std::vector<ordering> order{};
  window_bounds bounds{.last = 0, .with_ties = true};
  bool has_own_bounds = false;

  [[nodiscard]] std::size_t key_count() const { return partition_keys + order.size(); }
  [[nodiscard]] bool takes_whole_partition() const {
    return (!bounds.first && !bounds.last) || (bounds.with_ties && order.empty());
  }
};

struct user_function {
  std::string name;
  std::vector<type> parameters;  ///< Unknown takes any type as it is.
  type result;
  std::function<value(std::span<const value>)> body;
  /// If set, says whether a type may be passed for a parameter. Otherwise all that a cast takes may.
  bool (*accepts)(std::size_t parameter, const type& given) = nullptr;
};

struct builtin;
struct expr_node;
using term = std::shared_ptr<const expr_node>;
using terms = std::vector<term>;

struct expr_node {
  expr_form form = expr_form::literal;
  std::string name{};  ///< Of a column or a function.
  terms arguments{};
  firn::type type{};  ///< Before binding, only literals and casts have one.
  std::string qualifier{};
  std::optional<std::string> alias{};
  std::optional<std::size_t> index{};  ///< Of a column, from 0.
  value constant{};
  std::vector<expr_step> path{};
  std::vector<ordering> order{};  ///< WITHIN GROUP. Its keys are the last arguments.
  std::shared_ptr<const user_function> user{};
  bool distinct = false;
  std::shared_ptr<const window_clause> over{};  ///< Set if the form is `window`.
  script_place place{};                         ///< For the errors of computing it, if it came from SQL.

  bool bound = false;
  bool inferred = false;  ///< Whether its type follows from that of a column whose type was inferred.
  const builtin* function = nullptr;
  std::shared_ptr<const column> folded{};  ///< The value, in one row, if no column has a part in it.

  // Set by `make_term`.
  bool has_aggregate = false;
  bool has_window = false;
  std::size_t depth = 1;
  std::size_t size = 1;

  [[nodiscard]] bool is_call(std::string_view of) const { return form == expr_form::call && !user && name == of; }
  [[nodiscard]] bool is_cast() const { return form == expr_form::cast || form == expr_form::try_cast; }
};

inline term make_term(expr_node node) {
  node.has_aggregate = node.form == expr_form::aggregate;
  node.has_window = node.form == expr_form::window;
  node.depth = node.size = 1;
  for (const term& argument : node.arguments) {
    node.has_aggregate = node.has_aggregate || argument->has_aggregate;
    node.has_window = node.has_window || argument->has_window;
    node.inferred = node.inferred || (argument->inferred && !node.is_cast());
    node.depth = std::max(node.depth, argument->depth + 1);
    node.size += argument->size;
  }
  if (node.depth > max_expr_depth || node.size > max_expr_size) {
    throw error({.fault = fault::limit,
                 .cause = node.depth > max_expr_depth
                              ? fmt::format("an expression nests more than {} levels deep", max_expr_depth)
                              : fmt::format("an expression has more than {} parts", max_expr_size),
                 .remedy = "make some of it a column first"});
  }
  return std::make_shared<const expr_node>(std::move(node));
}

/// The functions that need OVER.
inline bool is_window_name(std::string_view name) {
  return name == "ROW_NUMBER" || name == "RANK" || name == "DENSE_RANK" || name == "LAG" || name == "LEAD";
}

inline term call_term(std::string name, terms arguments) {
  return make_term({.form = expr_form::call, .name = std::move(name), .arguments = std::move(arguments)});
}

inline term column_term(std::size_t index, std::string name, const type& of, bool inferred = false) {
  return make_term({.form = expr_form::column,
                    .name = std::move(name),
                    .type = of,
                    .index = index,
                    .bound = true,
                    .inferred = inferred});
}

/// A path into a path is one path.
inline term path_term(const term& from, const std::vector<expr_step>& steps) {
  if (steps.empty()) return from;
  expr_node node{.form = expr_form::path, .arguments = {from}, .type = type::variant(), .bound = from->bound};
  if (from->form == expr_form::path) {
    node.arguments = from->arguments;
    node.path = from->path;
  }
  node.path.insert(node.path.end(), steps.begin(), steps.end());
  return make_term(std::move(node));
}

/// Replaces, from the top down, each part for which `replace` gives a term.
inline term rewritten(const term& tree, const std::function<term(const term&)>& replace) {
  if (term replacement = replace(tree)) return replacement;
  terms arguments;
  for (const term& argument : tree->arguments) arguments.push_back(rewritten(argument, replace));
  if (arguments == tree->arguments) return tree;
  if (tree->form == expr_form::path) return path_term(arguments.front(), tree->path);
  auto copy = std::make_unique<expr_node>(*tree);
  copy->arguments = std::move(arguments);
  return make_term(std::move(*copy));
}

/// Whether `holds` is true of every part of the tree.
inline bool all_parts(const term& tree, const std::function<bool(const expr_node&)>& holds) {
  return holds(*tree) && std::all_of(tree->arguments.begin(), tree->arguments.end(),
                                     [&](const term& argument) { return all_parts(argument, holds); });
}

/// Whether all its columns lie from `first` up to `end`.
inline bool reads_only(const term& tree, std::size_t first, std::size_t end) {
  return all_parts(tree,
                   [&](const expr_node& part) { return !part.index || (*part.index >= first && *part.index < end); });
}

[[noreturn]] inline void throw_data(std::string cause, std::string remedy = {}) {
  throw error({.cause = std::move(cause), .remedy = std::move(remedy)});
}

}  // namespace firn::detail
