#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <firn/expr/coerce.hpp>
#include <firn/expr/convert.hpp>
#include <firn/frame/plan.hpp>
#include <firn/store/segment_view.hpp>

// How a scan answers a cast of a path from a segment's hidden column.
namespace firn::detail {

/// The hidden column that can stand for the path, if `item` is a cast of one.
inline std::optional<shredded_path> shredded_for(const segment_view& segment, const term& item) {
  if (!item->is_cast() || is_column(item->arguments[0]) || !is_read(item->arguments[0])) return std::nullopt;
  std::vector<std::string> keys;
  for (const expr_step& step : item->arguments[0]->path) {
    if (!std::holds_alternative<std::string>(step)) return std::nullopt;
    keys.push_back(std::get<std::string>(step));
  }
  auto found = segment.shredded(column_read_by(item->arguments[0]), keys, item->type);
  // These casts treat a value in a VARIANT otherwise than a plain one.
  const bool needs_variant = found && (item->type.kind == kind::array ||
                                       (is_timestamp(item->type.kind) && is_numeric(found->summary.type.kind)));
  return needs_variant ? std::nullopt : found;
}

/// A comparison of a bare path with an exact number, with the path cast to the type of its hidden column, if that
/// holds exact numbers too. Null for anything else.
inline term typed_comparison(const segment_view& segment, const term& item) {
  if (!is_comparison(*item)) return nullptr;
  const std::size_t side = is_exact_number(item->arguments[0]->type.kind) ? 1 : 0;
  const term& bare = item->arguments[side];
  const type& other = item->arguments[1 - side]->type;
  if (bare->form != expr_form::path || !is_exact_number(other.kind)) return nullptr;
  const auto path = shredded_for(segment, cast_term(bare, other));
  if (!path || !is_exact_number(path->summary.type.kind)) return nullptr;
  expr_node typed = *item;
  typed.arguments[side] = cast_term(bare, path->summary.type);
  return make_term(std::move(typed));
}

/// What is known of a cast of a path, if the cast keeps the order and cannot fail.
inline std::optional<column_summary> shredded_summary(const segment_view& segment, const term& item) {
  const auto path = shredded_for(segment, item);
  if (!path || !reads_as(path->summary.type, item->type)) return std::nullopt;
  const auto cast_of = [&](const value& bound) {
    return is_null(bound) ? bound : convert(one_row(path->summary.type, bound), item->type).at(0);
  };
  const value_range& bounds = path->summary.bounds;
  return column_summary{item->type, path->summary.null_count, {cast_of(bounds.min), cast_of(bounds.max)}};
}

/// Reads the columns and hidden columns that a request uses, and gives the request over them. A cast stays in the
/// request, as it must not fail on rows that a condition takes out.
inline std::pair<batch, row_request> read_for(const segment_view& segment, const row_request& whole) {
  term_slots reads;
  const std::function<term(const term&)> replace = [&](const term& part) -> term {
    if (is_column(part)) return reads.slot(part);
    if (const term typed = typed_comparison(segment, part)) return rewritten(typed, replace);
    const auto path = shredded_for(segment, part);
    if (!path) return nullptr;
    expr_node cast = *part;
    cast.arguments = {column_term(*reads.slot(part)->index, {}, path->summary.type)};
    return make_term(std::move(cast));
  };
  row_request rest{rewritten(whole.outputs, replace), rewritten(whole.conditions, replace)};
  std::vector<std::size_t> indexes;
  for (const term& item : reads.items()) {
    if (is_column(item)) indexes.push_back(*item->index);
  }
  const batch plain = segment.read(indexes);
  batch rows{plain.rows};
  auto next = plain.columns.begin();
  for (const term& item : reads.items()) {
    rows.columns.push_back(is_column(item) ? *next++ : shredded_for(segment, item)->read());
  }
  return {std::move(rows), std::move(rest)};
}

}  // namespace firn::detail
