#pragma once

#include <string>
#include <utility>

#include <firn/sql/catalog/objects.hpp>
#include <firn/sql/catalog/stage_folders.hpp>

// ALTER TABLE ... RENAME TO and SWAP WITH. No row is copied, and all that belongs to a table goes with it.
namespace firn::detail::sql {

/// Call it while holding the turn to write.
inline catalog_object table_to_rename(const session_state& session, const qualified_name& name) {
  catalog_object object = require_relation(session, name);
  if (object.kind != "TABLE")
    throw_unsupported(name.at(), "renaming " + title_of(object), "create it again under the new name");
  at_place(name.at(), [&] { session.require(object, "OWNERSHIP"); });
  return object;
}

inline void give_name(catalog_change& change, catalog_object table, std::string stored) {
  if (table.properties.emplace(first_name_key, spelled(table.name)).second) change.put(table);
  change.rename(std::move(table.table), std::move(stored));
}

inline frame rename_table(session_state& session, cursor& in, const qualified_name& name) {
  const bool swaps = in.take("SWAP WITH");
  if (!swaps) in.expect("RENAME TO");
  const qualified_name other_name = in.full_name("a table's name");
  in.expect_end();
  catalog_change change(session.db);
  const catalog_object table = table_to_rename(session, name);
  if (swaps) {
    const catalog_object other = table_to_rename(session, other_name);
    if (other.table == table.table) throw_at(other_name.at(), "a table cannot be swapped with itself");
    require_same_lifetime(session, other, table);
    give_name(change, table, other.table);
    give_name(change, other, table.table);
  } else {
    catalog_object renamed_table = table;
    renamed_table.name = resolved(session, other_name);
    // An unquoted name also finds the table itself, if only the case is to change.
    const auto holder = find_relation(session, renamed_table.name);
    renamed_table.name.quoted = renamed_table.name.quoted || (holder && holder->table == table.table);
    if (const auto taken = find_relation(session, renamed_table.name))
      throw_at(other_name.at(), title_of(*taken) + " already exists", "drop it first, or use SWAP WITH");
    at_place(other_name.at(), [&] { existing_for(session, {renamed_table}); });
    give_name(change, table, new_table_name(renamed_table.name));
  }
  change.commit();
  return status();
}

}  // namespace firn::detail::sql
