#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/io/bytes.hpp>
#include <firn/io/not_data.hpp>

// Tables behind a `file_system`, where there are no folders to look into.
namespace firn::detail {

/// Takes out the files of the tables that show in a listing of URLs, and returns those tables. One that
/// `wanted` is or lies in stays.
[[FIRN_SMALL]] inline std::vector<found_table> take_out_tables(std::vector<input>& files,
                                                               const std::string& wanted = {}) {
  std::vector<found_table> tables;
  const auto is_in_table = [&](const input& file) {
    return std::any_of(tables.rbegin(), tables.rend(),
                       [&](const found_table& table) { return lies_in(file.name, table.folder); });
  };
  for (const input& file : files) {
    auto table = table_shown_by(file.name);
    if (table && !lies_in(wanted, table->folder) && !is_in_table(file)) tables.push_back(std::move(*table));
  }
  if (!tables.empty()) std::erase_if(files, is_in_table);
  return tables;
}

/// The table that an object lies in. It takes some requests for each folder on the way, and one that may not be listed
/// is none.
inline std::optional<found_table> remote_table_around(const file_system& remote, const std::string& url) {
  if (auto table = table_shown_by(url)) return table;
  for (std::size_t slash = url.find('/', url.find("://") + 3); slash != std::string::npos;
       slash = url.find('/', slash + 1)) {
    for (const auto& sign : table_signs) {
      try {
        for (const input& file : remote.list_prefix(url.substr(0, slash + 1).append(sign[0]))) {
          if (auto table = table_shown_by(file.name); table && lies_in(url, table->folder)) return table;
        }
      } catch (const error&) {
        break;
      }
    }
  }
  return std::nullopt;
}

}  // namespace firn::detail
