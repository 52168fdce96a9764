#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/column/variant/view.hpp>
#include <firn/core/error.hpp>
#include <firn/lattice/path_types.hpp>
#include <firn/read/field_block.hpp>

namespace firn::detail {

/// The keys that lead from a nested value to one of its parts.
using key_path = std::vector<std::string>;

/// Counts the rows that have each path. Its size is bounded, whatever the keys.
class path_census {
 public:
  static constexpr std::size_t max_keys = 256;  ///< For one object. Later ones count together, as `other_keys`.

  enum class link : std::uint8_t { key, other_keys, elements };

  struct node {
    std::size_t parent = 0;
    link by = link::key;
    std::string key{};
    std::uint64_t rows = 0;
    std::uint64_t last_row = 0;
    bool has_scalars = false;
    path_types types{};
    string_map<std::size_t> members{};
    std::size_t other_keys = 0;
    std::size_t elements = 0;
  };

  /// With a lattice's first state it also finds the type at each path, and enters arrays.
  explicit path_census(state_ptr lattice = nullptr) : lattice_(std::move(lattice)) {}

  void observe(const nested_view& row) {
    ++row_;
    observe(row, 0, 0);
  }

  /// The whole value, then the paths in order of first appearance.
  [[nodiscard]] const std::vector<node>& nodes() const { return nodes_; }

 private:
  void observe(const nested_view& item, std::size_t at, std::size_t depth) {
    node& here = nodes_[at];
    here.rows += here.last_row == row_ ? 0 : 1;
    here.last_row = row_;
    if (lattice_) here.types.observe(item, lattice_);
    const kind found = item.kind();
    here.has_scalars = here.has_scalars || (found != kind::unknown && !is_nested(found));
    if (depth == path_types::max_depth || here.by == link::other_keys) return;
    for (const auto& [key, part] : item.members()) observe(part, member_of(at, key), depth + 1);
    if (found != kind::array || !lattice_) return;
    for (std::size_t i = 0, size = item.size(); i < size; ++i) {
      observe(*item.element(i), only_child(at, &node::elements, link::elements), depth + 1);
    }
  }

  std::size_t member_of(std::size_t at, std::string_view key) {
    auto& members = nodes_[at].members;
    if (const auto known = members.find(key); known != members.end()) return known->second;
    if (members.size() == max_keys || nodes_.size() > path_types::max_paths) {
      return only_child(at, &node::other_keys, link::other_keys);
    }
    members.emplace(key, nodes_.size());
    nodes_.push_back({at, link::key, std::string(key)});
    return nodes_.size() - 1;
  }

  std::size_t only_child(std::size_t at, std::size_t node::* child, link by) {
    if (nodes_[at].*child == 0) {
      nodes_[at].*child = nodes_.size();
      nodes_.push_back({at, by});
    }
    return nodes_[at].*child;
  }

  state_ptr lattice_;
  std::uint64_t row_ = 0;
  std::vector<node> nodes_ = std::vector<node>(1);
};

/// For one column of one segment.
inline constexpr std::size_t max_shredded_paths = 64;
/// With fewer values, a hidden column's entry in the directory costs more than the column saves.
inline constexpr std::size_t least_shredded_rows = 64;

/// Takes one row from each of `count` equal stretches, at uneven places, as data often repeats with a period.
inline path_census sampled_census(const column& values, std::size_t count) {
  path_census census;
  const std::size_t stretch = (values.size() - values.null_count()) / count;
  const auto rank_of = [stretch](std::uint64_t i) {
    return (i * stretch) + (((i * 0x9E3779B97F4A7C15U) >> 32U) % stretch);
  };
  for (std::size_t row = 0, rank = 0, taken = 0, next = 0; taken < count; ++row) {
    if (values.is_null(row) || rank++ != next) continue;
    next = rank_of(++taken);
    census.observe(nested_view(values.get<std::string_view>(row)));
  }
  return census;
}

inline key_path keys_of(const path_census& census, std::size_t at) {
  key_path keys;
  for (; at != 0; at = census.nodes()[at].parent) keys.insert(keys.begin(), census.nodes()[at].key);
  return keys;
}

/// The object paths that lead to scalars and that an eighth of a sample has, the most frequent first.
inline std::vector<key_path> frequent_paths(const column& values) {
  constexpr std::size_t sample = 32;
  if (!is_nested(values.type().kind) || values.size() - values.null_count() < least_shredded_rows) return {};
  path_census census;
  try {
    census = sampled_census(values, sample);
  } catch (const error&) {
    return {};  // Bytes that are no nested value are stored as they are.
  }
  const auto& nodes = census.nodes();
  std::vector<std::size_t> selected;
  for (std::size_t at = 1; at < nodes.size(); ++at) {
    if (nodes[at].by == path_census::link::key && nodes[at].has_scalars && 8 * nodes[at].rows >= sample) {
      selected.push_back(at);
    }
  }
  std::stable_sort(selected.begin(), selected.end(), [&](auto a, auto b) { return nodes[a].rows > nodes[b].rows; });
  selected.resize(std::min(selected.size(), max_shredded_paths));
  std::vector<key_path> paths;
  for (const std::size_t at : selected) paths.push_back(keys_of(census, at));
  return paths;
}

}  // namespace firn::detail
