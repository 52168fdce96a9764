#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/store/snapshot.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/column/variant/json_text.hpp>
#include <firn/core/ascii.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/store/shred/census.hpp>
#endif

namespace firn {

/// One path in the values of a nested column.
struct nested_path {
  /// As in `geo.country` or `tags[]`, for an array's elements. A key that is no plain word is a JSON string. `*` stands
  /// for an object's keys after its first 256, or after the column's first 2,000 paths.
  std::string path;
  firn::type type;         ///< Holds all values at the path. Unknown if all are JSON nulls.
  std::uint64_t rows = 0;  ///< That have the path, even with a JSON null.
  double frequency = 0;    ///< Their share of the table's rows.
};

/// The paths of an OBJECT, ARRAY or VARIANT column down to 32 levels, in order of first appearance. Reads every row.
[[nodiscard]] FIRN_ENTRY_POINT std::vector<nested_path> paths_of(const snapshot& table, const std::string& name);

#ifdef FIRN_DEFINES_ENGINE

namespace detail {

inline std::string path_below(std::string path, const path_census::node& last) {
  if (last.by == path_census::link::elements) return path + "[]";
  if (!path.empty()) path += '.';
  if (last.by == path_census::link::other_keys) return path + '*';
  if (is_plain_name(last.key)) return path + last.key;
  append_json_string(path, last.key);
  return path;
}

}  // namespace detail

std::vector<nested_path> paths_of(const snapshot& table, const std::string& name) {
  const type& of = table.schema()[table.schema().index_of(name)].type;
  if (!detail::is_nested(of.kind)) {
    detail::throw_usage(fmt::format("the column '{}' is {} and has no paths", name, of),
                        "name an OBJECT, ARRAY or VARIANT column");
  }
  detail::path_census census(std::make_shared<const detail::state_under<lattice::lossless>>());
  for (const batch& rows : table.batches({name})) {
    const column& values = rows.columns.front();
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (!values.is_null(row)) census.observe(nested_view(values.get<std::string_view>(row)));
    }
  }
  std::vector<nested_path> paths;
  for (std::size_t at = 1; at < census.nodes().size(); ++at) {
    const auto& node = census.nodes()[at];
    paths.push_back({detail::path_below(node.parent == 0 ? "" : paths[node.parent - 1].path, node),
                     node.types.joined(false), node.rows,
                     static_cast<double>(node.rows) / static_cast<double>(table.size())});
  }
  return paths;
}

#endif

}  // namespace firn
