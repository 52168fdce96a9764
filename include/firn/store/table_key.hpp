#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/table_state.hpp>

// The columns by which loads replace a table's rows. Their names are a property of the table.
namespace firn::detail {

inline property_edit key_edit(const std::vector<std::string>& names) {
  if (names.empty()) return {std::string(key_property)};
  binary_writer out;
  out(names);
  return {std::string(key_property), std::move(out.bytes())};
}

inline bool edits_key(const std::vector<property_edit>& edits) {
  return std::any_of(edits.begin(), edits.end(), [](const property_edit& edit) { return edit.key == key_property; });
}

/// Lets the key follow renamed columns. Only a table whose rows all go may lose one, and then has no key.
inline void carry_key(const table_state& before, const schema& after, bool keeps_rows,
                      std::vector<property_edit>& edits) {
  const std::vector<std::string> key = edits_key(edits) ? std::vector<std::string>() : key_of(before);
  std::vector<std::string> carried;
  for (const std::string& name : key) {
    const field& old = (*before.columns)[before.columns->index_of(name)];
    const auto found = std::find_if(after.begin(), after.end(),
                                    [&](const field& f) { return keeps_rows ? f.id == old.id : f.name == name; });
    if (found == after.end()) {
      if (keeps_rows) throw_bad_column(old, "it is part of the table's key", "give the table another key first");
      carried.clear();
      break;
    }
    carried.push_back(found->name);
  }
  if (carried != key) edits.push_back(key_edit(carried));
}

}  // namespace firn::detail
