#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace firn::detail {

struct keyed_name {
  std::string name;
  std::string key;
};

/// Gives out names that differ: a repeated one gets `_2`, `_3` and so on.
class unique_names {
 public:
  /// Returns false if it was taken.
  bool reserve(const std::string& name) { return taken_.insert(name).second; }

  std::string claim(const std::string& wanted) {
    if (reserve(wanted)) return wanted;
    for (std::size_t& suffix = suffixes_.try_emplace(wanted, 2).first->second;; ++suffix) {
      if (std::string name = wanted + '_' + std::to_string(suffix); reserve(name)) return name;
    }
  }

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, std::size_t> suffixes_;
};

/// A header's names as columns have them: `c1`, `c2`, … for empty ones, and none twice.
inline std::vector<std::string> column_names(std::vector<std::string> header) {
  unique_names names;
  std::vector<bool> settled(header.size());
  for (std::size_t i = 0; i < header.size(); ++i) settled[i] = !header[i].empty() && names.reserve(header[i]);
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (!settled[i]) header[i] = names.claim(header[i].empty() ? 'c' + std::to_string(i + 1) : header[i]);
  }
  return header;
}

/// Finds the columns of a schema by key.
class column_index {
 public:
  void add(keyed_name column, std::size_t index) {
    by_key_[std::move(column.key)].push_back({std::move(column.name), index});
  }

  /// For each field its column, none twice: first those of equal key and name, then those of equal key, in order.
  [[nodiscard]] std::vector<std::optional<std::size_t>> match(std::span<const keyed_name> fields) const {
    std::vector<std::optional<std::size_t>> result(fields.size());
    std::unordered_set<std::size_t> taken;
    for (const bool same_name : {true, false}) {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        const auto columns = result[i] ? by_key_.end() : by_key_.find(fields[i].key);
        if (columns == by_key_.end()) continue;
        for (const auto& [name, index] : columns->second) {
          if ((same_name && name != fields[i].name) || !taken.insert(index).second) continue;
          result[i] = index;
          break;
        }
      }
    }
    return result;
  }

 private:
  std::unordered_map<std::string, std::vector<std::pair<std::string, std::size_t>>> by_key_;
};

}  // namespace firn::detail
