#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/expr/evaluate.hpp>
#include <firn/frame/plan.hpp>
#include <firn/frame/save.hpp>
#include <firn/frame/stream.hpp>
#include <firn/sql/catalog/assignment.hpp>
#include <firn/sql/catalog/result.hpp>
#include <firn/sql/catalog/session_environment.hpp>
#include <firn/store/numbering.hpp>

// INSERT and TRUNCATE.
namespace firn::detail::sql {

/// What a column takes if a statement does not name it. It reads no column, and is not yet in the column's type.
inline expr default_of(session_state& session, const column_rule& rule) {
  cursor in = cursor_over(rule.default_value.empty() ? "NULL" : rule.default_value);
  try {
    return expr(
        bind_select_list({select_item{parse_expression(in)}}, {}, "", session_environment(session)).first.at(0));
  } catch (const error& failure) {
    diagnostic details = failure.details();  // Its place is in the stored text, and not in the script.
    details.cause = fmt::format("in the default {}, {}", shortened(rule.default_value), details.cause);
    details.byte_offset.reset();
    throw error(std::move(details));
  }
}

/// Where the columns of some rows go.
struct row_target {
  firn::schema columns;
  std::vector<column_rule> rules;
  std::vector<std::size_t> positions;  ///< For each given column.
};

/// Stages the rows, with defaults in the other columns. The request has the target's columns, and keeps earlier rows.
inline commit_request staged_rows(session_state& session, transaction& turn, const frame& rows, row_target& to) {
  if (rows.schema().size() != to.positions.size()) {
    throw_usage(fmt::format("the query must have {1} columns, not {0}", rows.schema().size(), to.positions.size()));
  }
  std::vector<std::optional<std::size_t>> sources(to.columns.size());
  for (std::size_t i = 0; i < to.positions.size(); ++i) sources[to.positions[i]] = i;
  terms defaults;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    defaults.push_back(sources[i] ? nullptr : node_of(default_of(session, to.rules[i])));
  }
  const auto completed = [&](const batch& given) {
    batch whole{.rows = given.rows};
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (!sources[i] && to.rules[i].counter) {
        whole.columns.push_back(next_numbers(*to.rules[i].counter, to.columns[i], given.rows));
        continue;
      }
      const column values = sources[i] ? given.columns[*sources[i]] : evaluate(defaults[i], {given, nullptr});
      whole.columns.push_back(assigned(values, to.columns[i], to.rules[i]));
    }
    return whole;
  };
  commit_request request = saved_rows(turn, {}, save_mode::overwrite, to.columns, [&](const auto& write) {
    query_run run(session.ctx);
    run_to_end(*plan_of(rows), run, [&](const batch& given) { write(completed(given)); });
  });
  request.overwrites = false;
  throw_if_stopped(session.ctx);
  return request;
}

inline frame rows_of_values(session_state& session, const std::vector<std::vector<expression_ptr>>& rows,
                            row_target& to, const place& at) {
  const session_environment names(session);
  firn::schema given;
  for (const std::size_t position : to.positions) given.fields.push_back(to.columns[position]);
  std::vector<frame::row> values;
  for (const std::vector<expression_ptr>& row : rows) {
    if (row.size() != given.size()) {
      throw_at(!row.empty() && row[0] ? row[0]->at : at,
               fmt::format("this row must have {1} values, not {0}", row.size(), given.size()));
    }
    frame::row& added = values.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      column_rule& rule = to.rules[to.positions[i]];
      added.push_back(at_place(row[i] ? row[i]->at : at, [&] {
        if (!row[i] && rule.counter) return next_numbers(*rule.counter, given[i], 1).at(0);
        return assigned(row[i] ? constant_value(*row[i], names)
                               : evaluate(node_of(default_of(session, rule)), {batch{.rows = 1}, nullptr}).at(0),
                        given[i], rule);
      }));
    }
  }
  return frame::of_rows(given, values);
}

inline row_target target_for_insert(const snapshot& table, const std::vector<identifier>& named) {
  row_target to{with_open_types_as_text(table.schema()), column_rules(table),
                first_positions(named.empty() ? table.schema().size() : 0)};
  for (const identifier& name : named) {
    const std::size_t position = column_index(to.columns, name);
    if (std::find(to.positions.begin(), to.positions.end(), position) != to.positions.end()) {
      throw_at(name.at, fmt::format("the column {} is named twice", to_string(name)));
    }
    to.positions.push_back(position);
  }
  return to;
}

inline frame run_insert(session_state& session, cursor& in) {
  const qualified_name name = in.full_name("a table's name");
  const std::vector<identifier> named = in.at("(") && !at_query(in) ? in.name_list() : std::vector<identifier>();
  const place at = in.here();
  if (!in.at("VALUES") && !at_query(in)) in.throw_expected("VALUES or a query");
  const auto listed = in.take("VALUES") ? parse_rows(in) : std::vector<std::vector<expression_ptr>>();
  const query_ptr tree = listed.empty() ? parse_query(in) : nullptr;
  in.expect_end();
  const catalog_object object = require_relation(session, name);
  at_place(name.at(), [&] { session.require(object, "INSERT"); });
  transaction turn(open_table(session, object));
  row_target to = target_for_insert(*turn.base(), named);
  const frame rows = tree ? query_frame(*tree, session_environment(session)) : rows_of_values(session, listed, to, at);
  commit_request request = at_place(at, [&] { return staged_rows(session, turn, rows, to); });
  keep_open_types(request, turn.base()->schema());
  std::uint64_t count = 0;
  for (const added_rows& added : request.rows) count += added.segment.rows();
  if (count != 0) keep_counters(request, to.columns, to.rules);
  turn.commit(std::move(request));
  return result_of("number of rows inserted:N", {{number_value(count)}});
}

inline frame run_truncate(session_state& session, cursor& in) {
  in.take("TABLE");
  const bool if_exists = in.take("IF EXISTS");
  const qualified_name name = in.full_name("a table's name");
  in.expect_end();
  if (if_exists && !find_relation(session, resolved(session, name))) return status();
  const catalog_object object = require_relation(session, name);
  session.require(object, "TRUNCATE");
  open_table(session, object).truncate();
  return status();
}

}  // namespace firn::detail::sql
