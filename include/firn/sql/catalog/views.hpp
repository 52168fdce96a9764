#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <vector>

#include <firn/sql/catalog/result.hpp>
#include <firn/sql/catalog/session_environment.hpp>

namespace firn::detail::sql {

/// The query is bound now, to find its faults, and again each time that the view is used.
inline void define_view(session_state& session, cursor& in, catalog_object& view) {
  std::vector<field> columns;
  if (in.take("(")) {
    do {
      columns.push_back({in.name("a column's name").text});
      if (in.take("COMMENT")) in.string("a comment");
    } while (in.take(","));
    in.expect(")");
  }
  take_comment(in, view);
  if (!in.at_end() && !in.at("AS")) expect_no_clause(in, "CREATE VIEW");
  in.expect("AS");
  const std::size_t start = in.mark();
  const query_ptr tree = parse_query(in);
  in.expect_end();
  const firn::schema given = query_frame(*tree, session_environment(session, view)).schema();
  if (!columns.empty() && columns.size() != given.size()) {
    throw_usage(fmt::format("the view names {} columns, but its query has {}", columns.size(), given.size()));
  }
  require_well_formed(columns.empty() ? given.fields : columns);
  view.properties["QUERY"] = in.text_to_store(start);
  for (std::size_t i = 0; i < columns.size(); ++i) view.properties[numbered("COLUMN", i)] = columns[i].name;
}

inline std::vector<value> show_view(session_state& /*session*/, const catalog_object& view) {
  return {view.property("QUERY")};
}

}  // namespace firn::detail::sql
