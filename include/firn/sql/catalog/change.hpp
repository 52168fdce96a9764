#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/sql/catalog/object.hpp>
#include <firn/store/database.hpp>
#include <firn/store/database_properties.hpp>
#include <firn/store/transaction.hpp>

namespace firn::detail::sql {

/// One commit to the catalog. It holds the database's turn to write, so what is looked up after it is made stays true
/// until `commit`. Edits apply in order.
class catalog_change {
 public:
  explicit catalog_change(const database& db) : db_(db), turn_(db, "") {}

  void put(const catalog_object& object) {
    if (object.kind == "TABLE") {
      tables_.push_back({.name = object.table, .properties = {{std::string(table_object_key), encoded(object)}}});
    } else {
      edit({object_key(object), encoded(object)});
    }
  }

  /// With its belongings, but not with the objects inside it.
  void drop(const catalog_object& object) {
    if (object.kind == "TABLE") tables_.push_back({.name = object.table, .drops = true});
    edit({object_key(object)});
    for (const auto& belonging : properties_of(db_, belongings_prefix(object))) edit({belonging.first});
  }

  /// Call it after `drop(from)`, for an object that only gets another name.
  void hand_on_belongings(const catalog_object& from, const catalog_object& to) {
    const std::string prefix = belongings_prefix(from);
    for (const auto& [key, text] : properties_of(db_, prefix))
      edit({belongings_prefix(to) + key.substr(prefix.size()), text});
  }

  /// For tables, by their names in the store. It applies after all other edits.
  void rename(std::string from, std::string to) { renames_.push_back({std::move(from), std::move(to)}); }

  void edit(property_edit property) { properties_.push_back(std::move(property)); }

  void commit() { turn_.commit_properties(std::move(properties_), false, std::move(tables_), std::move(renames_)); }

 private:
  database db_;
  transaction turn_;
  std::vector<property_edit> properties_;
  std::vector<table_edit> tables_;
  std::vector<table_rename> renames_;
};

}  // namespace firn::detail::sql
