#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/variant/view.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/small.hpp>
#include <firn/lattice/path_types.hpp>
#include <firn/read/field_block.hpp>
#include <firn/scan/nested_support.hpp>

// The structured types of `INFER_NESTED_TYPES`.
namespace firn::detail {

/// The members or elements of a column's nested values. The types that it gives do not depend on the order of
/// `observe` and `merge`; members are in order of first appearance.
///
/// An object or array with too many paths below it, as when keys are data, stays a plain OBJECT or ARRAY. It then
/// counts against its parent with all that it was allowed, so that the outcome is the same in any order.
class nested_shape {
 public:
  /// For a column. A member gets a half of it, a member of that a third, and so on.
  static constexpr std::size_t max_paths = path_types::max_paths;
  static constexpr std::size_t max_depth = path_types::max_depth;

  nested_shape() = default;
  /// From a column's `field::children`.
  explicit nested_shape(const std::vector<field>& children) { adopt(children, 0); }

  /// `start` is a lattice's state before any value.
  void observe(const nested_view& item, const state_ptr& start) { observe(item, start, 0); }
  void merge(const nested_shape& other) {
    if (this != &other) merge(other, 0);
  }

  /// An OBJECT's members or an ARRAY's one element. Empty if the kinds are mixed or there are too many paths.
  [[nodiscard]] std::vector<field> children(bool mixed_as_text = false) const {
    std::vector<field> result;
    if (types_.is_mixed()) return result;
    for (const nested_shape& member : members_) {
      result.push_back({.name = member.name_,
                        .type = member.types_.joined(mixed_as_text),
                        .children = member.children(mixed_as_text)});
    }
    return result;
  }

 private:
  void observe(const nested_view& item, const state_ptr& start, std::size_t depth) {
    types_.observe(item, start);
    if (plain_ || depth == max_depth) return;
    if (item.kind() == kind::array) {
      for (std::size_t i = 0, size = item.size(); i < size; ++i) {
        change_member({}, depth, [&](nested_shape& member) { member.observe(*item.element(i), start, depth + 1); });
      }
    }
    for (const auto& named : item.members()) {
      change_member(named.first, depth, [&](nested_shape& member) { member.observe(named.second, start, depth + 1); });
    }
  }

  void merge(const nested_shape& other, std::size_t depth) {
    types_.merge(other.types_);
    if (other.plain_) make_plain(std::max(paths_, other.paths_));
    for (const nested_shape& theirs : other.members_) {
      change_member(theirs.name_, depth, [&](nested_shape& member) { member.merge(theirs, depth + 1); });
    }
  }

  void adopt(const std::vector<field>& children, std::size_t depth) {
    if (depth == max_depth) return;
    for (const field& child : children) {
      change_member(child.name, depth, [&](nested_shape& member) {
        member.types_.observe(child.type);
        member.adopt(child.children, depth + 1);
        // Nothing is known of what it holds, so members that come later would not describe it.
        if (is_nested(child.type.kind) && child.children.empty()) member.make_plain(0);
      });
    }
  }

  /// An array's element is the member with no name.
  template <class Change>
  void change_member(std::string_view name, std::size_t depth, const Change& change) {
    if (plain_) return;
    auto known = indexes_.find(name);
    if (known == indexes_.end()) {
      known = indexes_.emplace(name, members_.size()).first;
      members_.emplace_back().name_ = name;
      ++paths_;
    }
    nested_shape& member = members_[known->second];
    paths_ -= member.paths_;
    change(member);
    paths_ += member.paths_;
    if (const std::size_t allowed = max_paths / (depth + 1); paths_ > allowed) make_plain(allowed);
  }

  void make_plain(std::size_t paths) {
    plain_ = true;
    paths_ = paths;
    members_ = std::vector<nested_shape>();
    indexes_ = string_map<std::size_t>();
  }

  std::string name_;
  path_types types_;
  std::vector<nested_shape> members_;
  string_map<std::size_t> indexes_;
  std::size_t paths_ = 0;
  bool plain_ = false;
};

[[FIRN_SMALL]] inline std::size_t join_children(std::vector<field>& children,
                                                std::span<const std::vector<field>* const> more, bool mixed_as_text) {
  nested_shape shape(children);
  std::size_t last_change = more.size();
  for (std::size_t i = 0; i < more.size(); ++i) {
    if (more[i]->empty()) continue;
    shape.merge(nested_shape(*more[i]));
    std::vector<field> joined = shape.children(mixed_as_text);
    if (joined != children) last_change = i;
    children = std::move(joined);
  }
  return last_change;
}

}  // namespace firn::detail
