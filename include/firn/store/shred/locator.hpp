#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/column/variant/scalar.hpp>
#include <firn/column/variant/view.hpp>
#include <firn/core/error.hpp>
#include <firn/store/shred/census.hpp>

namespace firn::detail {

/// Where the content of one row's scalar lies among the bytes of a nested column.
struct scalar_spot {
  /// Stands for all that no typed column holds: containers, and the parts of damaged values.
  static constexpr variant_tag misfit = variant_tag::digits;

  std::uint32_t begin = 0;
  std::uint32_t size = 0;
  variant_tag tag = variant_tag::null;  ///< Also for a missing key.
};

/// Finds some paths in every row of a column. A row mostly has the keys of one shortly before it, so the route to its
/// paths is kept, and following it takes no search.
///
/// What a row gives depends on that row alone, and not on the content of the spots, which overlap neither each other
/// nor anything that was read to find them. So they are found again after their content has been overwritten.
class path_locator {
 public:
  explicit path_locator(std::span<const key_path> paths) : paths_(paths.size()) {
    for (std::size_t path = 0; path < paths.size(); ++path) {
      std::size_t at = 0;
      for (const std::string& key : paths[path]) {
        at = tree_[at].members.emplace(key, tree_.size()).first->second;
        if (at == tree_.size()) tree_.emplace_back();
      }
      tree_[at].path = path;
    }
  }

  /// For each path, a spot for each row.
  std::vector<std::vector<scalar_spot>> locate(const column& values) {
    std::vector<std::vector<scalar_spot>> spots(paths_);
    for (auto& of_path : spots) of_path.resize(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (values.is_null(row)) continue;
      const auto bytes = values.get<std::string_view>(row);
      const route* taken = route_through(bytes);
      if (taken == nullptr) {
        for (auto& of_path : spots) of_path[row].tag = scalar_spot::misfit;
        continue;
      }
      const auto start = static_cast<std::uint32_t>(bytes.data() - values.buffers().values.data());
      for (const step& each : taken->steps) {
        if (each.path != no_path) spots[each.path][row] = {start + each.found.begin, each.found.size, each.found.tag};
      }
    }
    return spots;
  }

 private:
  static constexpr std::size_t no_path = ~std::size_t{0};
  static constexpr std::size_t kept_routes = 8;

  struct branch {
    string_map<std::size_t> members{};
    std::size_t path = no_path;
  };

  /// One value on the way to the paths.
  struct step {
    std::size_t parent = 0;
    std::size_t offset_at = 0;  // Where its offset is, from the start of its parent.
    std::size_t path = no_path;
    bool has_branches = false;
    std::string head{};  // Of an object that is entered: its header, count and ids.
    std::size_t tables_size = 0;
    unsigned offset_width = 0;
    scalar_spot found{};  // In the last row, from its start. For an object, the header's place.
  };

  struct route {
    std::string metadata;
    std::vector<step> steps;  // In the order of their bytes.
  };

  const route* route_through(std::string_view bytes) {
    try {
      for (route& known : routes_) {
        if (follow(known, bytes)) return &known;
      }
      if (routes_.size() < kept_routes) routes_.emplace_back();
      std::rotate(routes_.begin(), routes_.end() - 1, routes_.end());
      learn(routes_.front(), bytes);
      return follow(routes_.front(), bytes) ? routes_.data() : nullptr;
    } catch (const error&) {
      routes_.clear();
      return nullptr;
    }
  }

  bool follow(route& way, std::string_view bytes) {
    if (!bytes.starts_with(way.metadata)) return false;
    std::size_t end = way.metadata.size();
    step* const steps = way.steps.data();
    for (step& next : way.steps) {
      std::size_t at = end;
      if (&next != steps) {
        const step& parent = steps[next.parent];
        at = parent.found.begin + parent.tables_size +
             variant_unsigned(bytes, parent.found.begin + next.offset_at, parent.offset_width);
      }
      if (at < end || at >= bytes.size()) return false;
      end = next.head.empty() ? pass(next, bytes, at) : enter(next, bytes, at);
      if (end == 0) return false;
    }
    return true;
  }

  /// Like `pass`, it returns the end of what it has read, or 0 if the row goes another way.
  static std::size_t enter(step& object, std::string_view bytes, std::size_t at) {
    if (!bytes.substr(at).starts_with(object.head)) return 0;
    const std::size_t end = at + object.tables_size;
    variant_part(bytes, end, variant_unsigned(bytes, end - object.offset_width, object.offset_width));
    object.found = {static_cast<std::uint32_t>(at), 0, scalar_spot::misfit};
    return end;
  }

  std::size_t pass(step& leaf, std::string_view bytes, std::size_t at) {
    const scalar_spot known = by_header_[static_cast<unsigned char>(bytes[at])];
    if (known.begin == 0 || known.size >= bytes.size() - at) return pass_slowly(leaf, bytes, at);
    leaf.found = {static_cast<std::uint32_t>(at + 1), known.size, known.tag};
    return at + 1 + known.size;
  }

  [[gnu::noinline]] std::size_t pass_slowly(step& leaf, std::string_view bytes, std::size_t at) {
    const std::string_view encoded = bytes.substr(at);
    if (is_container(encoded)) {
      leaf.found = {0, 0, scalar_spot::misfit};
      return leaf.has_branches && basic_of(encoded) == variant_basic::object ? 0 : at + 1;
    }
    const variant_scalar scalar = scalar_at(encoded);
    const std::size_t end = at + scalar.encoded.size();
    const auto size = static_cast<std::uint32_t>(scalar.content.size());
    leaf.found = {static_cast<std::uint32_t>(end - size), size, scalar.tag};
    if (scalar.encoded.size() == 1 + size) by_header_[static_cast<unsigned char>(encoded[0])] = {1, size, scalar.tag};
    return end;
  }

  void learn(route& way, std::string_view bytes) const {
    const variant_metadata keys(bytes);
    way.metadata = keys.bytes();
    way.steps.assign(1, {});
    learn_last_step(way.steps, keys, bytes.substr(way.metadata.size()), tree_.front());
  }

  void learn_last_step(std::vector<step>& steps, const variant_metadata& keys, std::string_view encoded,
                       const branch& wanted) const {
    const std::size_t own = steps.size() - 1;
    steps[own].path = wanted.path;
    steps[own].has_branches = !wanted.members.empty();
    if (wanted.members.empty() || basic_of(encoded) != variant_basic::object) return;
    const variant_container object(encoded);
    const std::size_t ids_end = object.tables_size() - ((object.size() + 1) * object.offset_width());
    steps[own].head = encoded.substr(0, ids_end);
    steps[own].tables_size = object.tables_size();
    steps[own].offset_width = object.offset_width();
    for (const auto& [member, below] : wanted_members(object, keys, wanted)) {
      steps.push_back({own, ids_end + (member * object.offset_width())});
      const std::size_t at = std::min(object.tables_size() + object.offset(member), encoded.size());
      learn_last_step(steps, keys, encoded.substr(at), tree_[below]);
    }
  }

  /// Each one's index and branch, in the order of their values.
  static std::vector<std::pair<std::size_t, std::size_t>> wanted_members(const variant_container& object,
                                                                         const variant_metadata& keys,
                                                                         const branch& wanted) {
    std::vector<std::pair<std::size_t, std::size_t>> found;
    std::string_view last;
    for (std::size_t i = 0; i < object.size(); ++i) {
      const std::string_view key = keys.name(object.id(i));
      if (i != 0 && key <= last) throw_damaged_variant("an object's keys are out of order");
      last = key;
      if (const auto below = wanted.members.find(key); below != wanted.members.end()) {
        found.emplace_back(i, below->second);
      }
    }
    std::sort(found.begin(), found.end(),
              [&](const auto& a, const auto& b) { return object.offset(a.first) < object.offset(b.first); });
    return found;
  }

  std::size_t paths_;
  std::vector<branch> tree_ = std::vector<branch>(1);
  std::vector<route> routes_;
  std::array<scalar_spot, 256> by_header_{};  // The scalars seen so far whose first byte tells their size.
};

}  // namespace firn::detail
