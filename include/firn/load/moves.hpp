#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <firn/io/content_hash.hpp>
#include <firn/io/local_files.hpp>
#include <firn/load/file_hash.hpp>
#include <firn/store/lookups.hpp>

namespace firn::detail {

inline const load_record* current_record(const snapshot& table, const std::string& identity) {
  const table_state& state = *pinned(table).state;
  return state.loads_by_identity->current(state.loads, identity);
}

inline std::vector<const load_record*> records_alike(const snapshot& table, std::uint64_t key, std::size_t most) {
  const table_state& state = *pinned(table).state;
  return state.loads_by_identity->alike(state.loads, key, most);
}

/// A member's identity is its archive's path and then its name, and its time is the archive's.
inline bool is_in_its_archive(const load_record& load) {
  for (std::string path = parent_path(load.identity);; path = parent_path(path)) {
    if (const auto found = status_of(path)) return found->is_file() && found->modified == load.modified;
  }
}

/// Whether a loaded file is no longer at its path, though firn did not purge it. Only of a path on this machine can
/// that be told, and an object in a bucket cannot move without getting a new time.
inline bool has_left(const load_record& load) {
  if (load.purged || !load.identity.starts_with('/')) return false;
  try {
    const auto now = status_of(load.identity);
    if (!now) return !is_in_its_archive(load);
    if (!now->is_file() || now->size != load.size) return true;
    if (!load.modified || now->modified == load.modified) return false;
    return to_content_hash(hashing_source(regular_file(load.identity, {}, *now).open()).finish()) != load.hash;
  } catch (const error&) {
    return false;
  }
}

/// Pairs files with the records of loaded files that have left their paths. Each record goes to one file.
class move_finder {
 public:
  /// The table must outlive it.
  explicit move_finder(const snapshot& table) : table_(&table) {}

  /// Whether the file's size and time make it worth hashing for `take`. Call it for each file first.
  bool may_have_moved(const input& file) {
    bool found = false;
    for (const std::uint64_t key : keys_of(file)) {
      const auto [known, is_new] = has_records_.try_emplace(key, false);
      for (const load_record* load : is_new ? records_alike(*table_, key, SIZE_MAX) : records()) {
        if (!has_left(*load)) continue;
        left_.emplace(std::tuple(key, load->hash.low, last_part(load->identity)), load);
        known->second = true;
      }
      found = found || known->second;
    }
    return found;
  }

  /// The record of what a file with these bytes was before it moved, or null.
  const load_record* take(const input& file, const content_hash& hash, bool only_of_its_name) {
    const std::string name = only_of_its_name ? last_part(file.identity) : "";
    for (const std::uint64_t key : keys_of(file)) {
      for (auto next = left_.lower_bound({key, hash.low, name}); next != left_.end(); ++next) {
        const auto& [own_key, own_hash, own_name] = next->first;
        if (own_key != key || own_hash != hash.low || (only_of_its_name && own_name != name)) break;
        const load_record* load = next->second;
        const bool same_time = load->modified ? load->modified == file.modified : own_name == last_part(file.identity);
        if (load->hash != hash || !same_time || load->identity == file.identity) continue;
        left_.erase(next);
        return load;
      }
    }
    return nullptr;
  }

 private:
  using records = std::vector<const load_record*>;

  static std::vector<std::uint64_t> keys_of(const input& file) {
    if (!file.size || file.identity.empty() || file.identity.starts_with('@')) return {};
    return {move_key(*file.size, file.modified, {}), move_key(*file.size, std::nullopt, file.identity)};
  }

  const snapshot* table_;
  std::map<std::uint64_t, bool> has_records_;
  /// By `move_key`, hash and name.
  std::multimap<std::tuple<std::uint64_t, std::uint64_t, std::string>, const load_record*> left_;
};

}  // namespace firn::detail
