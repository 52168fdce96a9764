#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/assemble.hpp>
#include <firn/expr/scope.hpp>
#include <firn/expr/vectors.hpp>
#include <firn/frame/choices.hpp>
#include <firn/store/table_constraints.hpp>
#include <firn/store/transaction.hpp>

// Where a frame's rows go.
namespace firn::detail {

/// Stages all that `produce(write)` writes, in segments of a good size.
inline commit_request saved_rows(transaction& change, const std::string& name, save_mode mode, const schema& columns,
                                 const std::function<void(const std::function<void(const batch&)>&)>& produce) {
  constexpr std::uint64_t segment_weight = std::uint64_t{4} << 20U;
  if (change.base() && mode == save_mode::error_if_exists) {
    throw_usage(fmt::format("there is already a table \"{}\"", name), "choose save_mode::append or overwrite");
  }
  const bool appends = change.base() && mode == save_mode::append;
  const schema& target = appends ? change.base()->schema() : columns;
  require_well_formed(columns.fields);
  commit_request request{.overwrites = change.base() && !appends};
  if (!appends) request.columns = columns;
  const scope table_columns = scope::of(target);
  std::vector<std::uint32_t> positions;
  std::vector<type> types;
  for (const field& f : columns) {
    positions.push_back(
        static_cast<std::uint32_t>(appends ? *table_columns.find({.name = f.name})->index : positions.size()));
    types.push_back(f.type);
  }
  std::vector<column_constraints> constraints;
  if (appends) constraints = constraints_of(*change.base());
  constraints.resize(target.size());
  for (std::uint32_t i = 0; appends && i < target.size(); ++i) {
    const bool is_given = std::find(positions.begin(), positions.end(), i) != positions.end();
    if (is_given || constraints[i].is_numbered) continue;
    if (constraints[i].has_default() || !target[i].nullable) positions.push_back(i);
  }
  std::vector<batch> held;
  std::uint64_t weight = 0;
  const auto stage = [&] {
    batch rows = stacked(std::exchange(held, {}), types);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const field& to = target[positions[i]];
      const column_constraints& own = constraints[positions[i]];
      if (i == rows.columns.size())
        rows.columns.push_back(repeated(own.has_default() ? own.default_for(to) : value(), to.type, rows.rows));
      rows.columns[i] = own.admitted(rows.columns[i], to);
    }
    request.rows.push_back({change.stage(rows), positions});
    weight = 0;
  };
  produce([&](const batch& rows) {
    held.push_back(rows);
    weight += weight_of(rows);
    if (weight >= segment_weight) stage();
  });
  if (!held.empty()) stage();
  return request;
}

/// A column that loads have left with no type shows as TEXT, and so takes text.
inline schema with_open_types_as_text(schema columns) {
  for (field& each : columns.fields) {
    if (is_unknown(each.type)) each.type = type::text();
  }
  return columns;
}

/// Such a column that got only NULLs stays open to any type.
inline void keep_open_types(commit_request& request, const schema& before) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto has_value = [&](const added_rows& rows) { return rows.segment.columns[i].kind != kind::unknown; };
    if (std::none_of(request.rows.begin(), request.rows.end(), has_value)) request.columns->fields[i] = before[i];
  }
}

}  // namespace firn::detail
