#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/checksum.hpp>
#include <firn/os/disk.hpp>
#include <firn/os/temporary_folder.hpp>
#include <firn/sql/catalog/lookup.hpp>

// The folders in which internal stages keep their files.
namespace firn::detail::sql {

inline constexpr std::string_view stages_folder = "stages";

/// A renamed stage, or that of a renamed table, goes by the first name, so that its files still count as loaded.
inline object_name first_name_of(const catalog_object& owner) {
  return name_in_text(owner.property(first_name_key), "", "").value_or(owner.name);
}

/// No part of it comes from a name, and an object that is replaced gets another.
inline std::string folder_name_of(const catalog_object& owner) {
  const bool was_made_in_sql = owner.created != timestamp{};
  return was_made_in_sql ? fmt::format("{:016x}", owner.created.micros)
                         : fmt::format("t{:016x}", checksum_of(spelled(first_name_of(owner))));
}

/// Whether `folder_name_of` could have given it.
inline bool is_owned_folder_name(std::string_view name) {
  if (name.starts_with('t')) name.remove_prefix(1);
  return name.size() == 16 && name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// The names in one of the folders that a database makes when it first needs them.
inline std::vector<std::string> names_under(const database& db, std::string_view folder) {
  const std::string top = store_of(db)->folder(false);
  disk io;
  if (top.empty() || !io.status(child_path(top, folder))) return {};
  return io.list(child_path(top, folder));
}

/// Removes the files of internal stages whose stage or table has gone. It remembers whose each folder is, so that a
/// script of many DROPs does not read the whole catalog after each.
class stage_sweeper {
 public:
  /// A folder is made only after its owner, so one that is listed before the catalog is read and has no owner there
  /// never gets one.
  void sweep(const database& db) {
    std::vector<std::string> folders = names_under(db, stages_folder);
    std::erase_if(folders, [&](const std::string& folder) {
      return !is_owned_folder_name(folder) || has_known_owner(db, folder);
    });
    if (folders.empty()) return;
    owners_.clear();
    for (const catalog_object& object : list_objects(db)) owners_[folder_name_of(object)] = {object.kind, object.name};
    const std::string stages = child_path(store_of(db)->folder(false), stages_folder);
    for (const std::string& folder : folders) {
      if (!owners_.contains(folder)) remove_folder(child_path(stages, folder));
    }
  }

 private:
  [[nodiscard]] bool has_known_owner(const database& db, const std::string& folder) const {
    const auto known = owners_.find(folder);
    if (known == owners_.end()) return false;
    const auto owner = find_object(db, known->second.first, known->second.second);
    return owner && folder_name_of(*owner) == folder;
  }

  std::map<std::string, std::pair<std::string, object_name>> owners_;  ///< Kind and name, by folder.
};

}  // namespace firn::detail::sql
