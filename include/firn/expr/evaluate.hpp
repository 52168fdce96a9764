#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <utility>
#include <vector>

#include <firn/expr/builtin.hpp>
#include <firn/expr/functions/comparison.hpp>

// Computes bound expressions, a column at a time.
namespace firn::detail {

/// All rows of a batch, or some. A column is cut down to them only when it is used.
struct row_set {
  const batch& rows;
  const row_list* selected = nullptr;

  [[nodiscard]] std::size_t size() const { return selected != nullptr ? selected->size() : rows.rows; }
  /// The batch's rows at these positions of the set.
  [[nodiscard]] row_list rows_at(row_list positions) const {
    if (selected == nullptr) return positions;
    for (std::uint32_t& position : positions) position = (*selected)[position];
    return positions;
  }
};

/// False only if no row can make it throw, so that it may be computed for more rows than were asked for.
inline bool can_fail(const term& tree) {
  return !all_parts(tree, [](const expr_node& part) {
    if (part.folded || part.form == expr_form::column || part.form == expr_form::path) return true;
    if (part.is_cast()) return part.form == expr_form::try_cast || part.type.kind == kind::text;
    if (is_comparison(part)) return is_nested(part.arguments[0]->type.kind) == is_nested(part.arguments[1]->type.kind);
    return part.is_call("AND") || part.is_call("OR") || part.is_call("NOT") || part.is_call("IS NULL");
  });
}

/// A result of one row stands for the same value in all rows.
inline column evaluate_lazily(const expr_node& node, const row_set& in);

inline column evaluate(const term& tree, const row_set& in) { return broadcast(evaluate_lazily(*tree, in), in.size()); }

inline batch evaluate(const terms& trees, const row_set& in) {
  batch result{.rows = in.size()};
  for (const term& tree : trees) result.columns.push_back(evaluate(tree, in));
  return result;
}

inline column evaluate_at(const term& tree, const row_set& in, const row_list& positions) {
  if (positions.size() == in.size()) return evaluate(tree, in);
  const row_list rows = in.rows_at(positions);
  return evaluate(tree, {in.rows, &rows});
}

/// AND and OR. An operand that can fail is computed only for the rows that those before it left open.
inline column evaluate_logic(const expr_node& node, const row_set& in) {
  const bool decisive = node.name == "OR";
  const std::size_t rows = in.size();
  buffer decided = all_bits(rows, false);
  buffer all_known = all_bits(rows, true);
  for (const term& operand : node.arguments) {
    column truth;
    if (operand != node.arguments.front() && can_fail(operand)) {
      const row_list open = rows_set_in(inverted(decided, rows), rows);
      row_list places(rows, no_row);
      for (std::uint32_t i = 0; i < open.size(); ++i) places[open[i]] = i;
      truth = gather_or_null(evaluate_at(operand, in, open), places);
    } else {
      truth = evaluate_lazily(*operand, in);
    }
    decided = either(decided, bits_where(truth, decisive, rows), rows);
    if (truth.null_count() != 0) all_known = both(all_known, valid_bits(truth, rows), rows);
  }
  return column_from(
      node.type, rows,
      {.validity = either(decided, all_known, rows), .values = decisive ? decided : inverted(decided, rows)});
}

/// CASE and COALESCE. Each argument is computed only for the rows that come to it.
inline column evaluate_choice(const expr_node& node, const row_set& in) {
  const terms& arguments = node.arguments;
  row_list open = row_range(0, in.size());
  row_list places(in.size());
  std::vector<column> pieces;
  std::uint32_t filled = 0;
  for (std::size_t i = 0; !open.empty(); ++i) {
    const bool last = i + 1 == arguments.size();
    const bool tests = !last && node.name == "CASE";
    const column found = evaluate_at(arguments[i], in, open);
    row_list taken;
    row_list rest;
    for (std::uint32_t row = 0; row < open.size(); ++row) {
      const bool takes = last || (!found.is_null(row) && (!tests || found.get<bool>(row)));
      if (takes) places[open[row]] = filled + (tests ? static_cast<std::uint32_t>(taken.size()) : row);
      (takes ? taken : rest).push_back(open[row]);
    }
    pieces.push_back(tests ? evaluate_at(arguments[++i], in, taken) : found);
    filled += static_cast<std::uint32_t>(pieces.back().size());
    open = std::move(rest);
  }
  return pieces.size() == 1 ? pieces.front() : gather(concatenate(node.type, pieces), places);
}

inline column apply_user_function(const user_function& function, call_row in, std::size_t rows) {
  converter out(function.result, false);
  std::vector<value> arguments(in.size());
  try {
    for (; in.row < rows; ++in.row) {
      for (std::size_t i = 0; i < in.size(); ++i) arguments[i] = in.at(i);
      const value result = function.body(arguments);
      const auto* text = std::get_if<std::string>(&result);
      if (text != nullptr && !is_utf8(*text)) throw_data("it returned text that is not UTF-8");
      out.add(result);
    }
  } catch (const error& failure) {
    diagnostic details = failure.details();
    details.cause = fmt::format("the function {} failed: {}", function.name, details.cause);
    throw error(std::move(details));
  } catch (const std::exception& failure) {
    throw_data(fmt::format("the function {} failed: {}", function.name, failure.what()));
  }
  return out.finish();
}

inline column evaluate_call(const expr_node& node, const row_set& in) {
  if (node.is_call("AND") || node.is_call("OR")) return evaluate_logic(node, in);
  if (node.is_call("CASE") || node.is_call("COALESCE")) return evaluate_choice(node, in);
  std::vector<column> arguments;
  std::size_t rows = 1;
  for (const term& argument : node.arguments) {
    rows = std::max(rows, arguments.emplace_back(evaluate_lazily(*argument, in)).size());
  }
  if (node.user) return apply_user_function(*node.user, {arguments, node}, in.size());
  const builtin& function = *node.function;
  if (function.for_columns == nullptr) return apply_by_row(function, {arguments, node}, rows);
  const auto is_all_null = [](const column& c) { return c.null_count() == c.size(); };
  if (!function.sees_nulls && std::any_of(arguments.begin(), arguments.end(), is_all_null))
    return typed_nulls(node.type, 1);
  return function.for_columns(arguments, node, rows);
}

/// A path and a cast of it take one pass.
inline column evaluate_conversion(const expr_node& node, const row_set& in) {
  const expr_node& first = *node.arguments.front();
  const expr_node& inner = first.form == expr_form::path ? first : node;
  return convert(evaluate_lazily(*inner.arguments.front(), in), node.type, node.form == expr_form::try_cast,
                 inner.path);
}

inline column evaluate_lazily(const expr_node& node, const row_set& in) {
  if (in.size() == 0) return typed_nulls(node.type, 0);
  if (node.folded) return *node.folded;
  if (node.form == expr_form::column) {
    const column& whole = in.rows.columns[*node.index];
    return in.selected != nullptr ? gather(whole, *in.selected) : whole;
  }
  const auto compute = [&] {
    return node.form == expr_form::call ? evaluate_call(node, in) : evaluate_conversion(node, in);
  };
  return node.place.line == 0 ? compute() : at_place(node.place, compute);
}

/// The rows for which all conditions are true, or nothing for all rows. Each sees only what those before it left.
inline std::optional<row_list> rows_passing(const terms& conditions, const batch& rows) {
  std::optional<row_list> selected;
  for (const term& condition : conditions) {
    const row_set in{rows, selected ? &*selected : nullptr};
    if (in.size() == 0) break;
    row_list passing = rows_set_in(bits_where(evaluate_lazily(*condition, in), true, in.size()), in.size());
    if (passing.size() != in.size()) selected = in.rows_at(std::move(passing));
  }
  return selected;
}

}  // namespace firn::detail
