#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <firn/expr/convert.hpp>
#include <firn/expr/node.hpp>
#include <firn/expr/parameters.hpp>
#include <firn/expr/vectors.hpp>

// What a row of the table of functions holds.
namespace firn::detail {

/// One row of a function's arguments.
struct call_row {
  std::span<const column> columns;
  const expr_node& call;
  std::size_t row = 0;
  mutable std::shared_ptr<void> kept{};  ///< What the function keeps from one row to the next.

  [[nodiscard]] std::size_t size() const { return columns.size(); }
  [[nodiscard]] kind kind_of(std::size_t i) const { return columns[i].type().kind; }
  [[nodiscard]] std::size_t row_in(std::size_t i) const { return row * step_of(columns[i]); }
  [[nodiscard]] bool is_null(std::size_t i) const { return columns[i].is_null(row_in(i)); }
  [[nodiscard]] value at(std::size_t i) const { return columns[i].at(row_in(i)); }
  [[nodiscard]] double real(std::size_t i) const { return columns[i].get<double>(row_in(i)); }
  [[nodiscard]] decimal number(std::size_t i) const {
    return {whole_at(columns[i], row_in(i)), columns[i].type().scale};
  }
  [[nodiscard]] nested_view view(std::size_t i) const { return nested_view(text(i)); }
  [[nodiscard]] std::string_view text(std::size_t i, std::string_view if_left_out = {}) const {
    return i < size() ? columns[i].get<std::string_view>(row_in(i)) : if_left_out;
  }
  [[nodiscard]] std::int64_t whole(std::size_t i, std::int64_t if_left_out = 0) const {
    return i < size() ? columns[i].get<std::int64_t>(row_in(i)) : if_left_out;
  }
};

struct builtin {
  std::string_view name;
  parameter_list parameters;
  type (*result)(const terms& arguments);
  /// A number that it returns is rounded to the result type.
  value (*for_row)(const call_row& arguments);
  /// With `{0}` for the first argument and `{*}` for all. `=` is the same name; empty if DuckDB has nothing like it.
  std::string_view duckdb = {};
  /// Otherwise a NULL argument makes the result NULL.
  bool sees_nulls = false;
  /// In place of `for_row`.
  column (*for_columns)(std::span<const column> arguments, const expr_node& call, std::size_t rows) = nullptr;
};

template <kind Kind>
type gives(const terms& /*arguments*/) {
  return Kind == kind::number ? type::number(max_narrow_precision) : type{Kind};
}
inline type gives_first(const terms& arguments) { return arguments.front()->type.physical(); }

[[noreturn]] inline void throw_overflow(const expr_node& call) {
  throw_at(call.place, fmt::format("the result of {} does not fit {}", call.name, call.type),
           "cast to REAL first, or to fewer decimals", fault::data);
}

/// For arguments on which the result type depends.
inline value constant_argument(const terms& arguments, std::size_t index, std::string_view what) {
  const auto& folded = arguments[index]->folded;
  if (!folded || folded->is_null(0)) throw_usage(fmt::format("{} must be a constant", what));
  return folded->at(0);
}

inline column apply_by_row(const builtin& function, call_row in, std::size_t rows) {
  const type& result = in.call.type;
  column_builder out(result);
  for (; in.row < rows; ++in.row) {
    bool skipped = false;
    for (std::size_t i = 0; i < in.size() && !function.sees_nulls; ++i) skipped = skipped || in.is_null(i);
    value item = skipped ? value() : function.for_row(in);
    if (const auto number = is_exact_number(result.kind) ? exact_of(item) : std::nullopt) {
      item = rounded_to(*number, result);
      if (is_null(item)) throw_overflow(in.call);
    }
    out.append(item);
  }
  return out.finish();
}

}  // namespace firn::detail
