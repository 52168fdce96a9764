#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/flatten.hpp>
#include <firn/sql/query/expression_binder.hpp>

namespace firn::detail::sql {

inline bool is_flatten(const table_reference& tree) {
  return tree.form == table_form::function && to_string(tree.name) == "FLATTEN";
}

/// INPUT, PATH, OUTER, RECURSIVE and MODE, or null for one that is left out.
inline std::array<expression_ptr, 5> flatten_arguments(const table_reference& call) {
  const std::vector<std::string_view> names{"INPUT", "PATH", "OUTER", "RECURSIVE", "MODE"};
  std::array<expression_ptr, 5> found;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const argument& each = call.arguments[i];
    const auto index = each.name.empty()
                           ? i
                           : static_cast<std::size_t>(std::find(names.begin(), names.end(), each.name) - names.begin());
    if (index >= names.size()) {
      throw_at(each.at,
               fmt::format("FLATTEN has no argument {}", each.name.empty() ? std::to_string(i + 1) : each.name),
               "it has INPUT, PATH, OUTER, RECURSIVE and MODE");
    }
    if (found[index] || each.values.size() != 1) throw_at(each.at, fmt::format("FLATTEN takes one {}", names[index]));
    found[index] = each.values.front();
  }
  if (!found[0]) throw_at(call.at, "FLATTEN needs an INPUT");
  return found;
}

/// `rows` with the six columns of FLATTEN after its own.
inline plan_ptr flattened(const plan_ptr& rows, const name_table& columns, const table_reference& call,
                          const surroundings& around) {
  const std::array<expression_ptr, 5> given = flatten_arguments(call);
  const auto constant = [&](const expression_ptr& tree, const value& if_left_out) {
    const value found =
        tree
            ? at_place(tree->at,
                       [&] {
                         return value_of(cast_term(bind_constant(*tree, around, "FLATTEN"), type_holding(if_left_out)));
                       })
            : value();
    return !is_null(found) ? found : if_left_out;
  };
  flatten_options how{.path = to_string(constant(given[1], std::string())),
                      .outer = std::get<bool>(constant(given[2], false)),
                      .recursive = std::get<bool>(constant(given[3], false))};
  const std::string mode = upper_case(to_string(constant(given[4], std::string("BOTH"))));
  if (mode != "BOTH" && mode != "OBJECT" && mode != "ARRAY")
    throw_at(given[4]->at, "MODE is 'BOTH', 'OBJECT' or 'ARRAY'");
  if (mode != "BOTH") how.mode = mode == "OBJECT" ? flatten_mode::object : flatten_mode::array;
  return std::make_shared<flatten_plan>(rows, expression_binder(around, columns).scalar(*given[0], "FLATTEN"),
                                        std::move(how));
}

}  // namespace firn::detail::sql
