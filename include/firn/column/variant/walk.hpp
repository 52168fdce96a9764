#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <firn/column/variant/scalar.hpp>
#include <firn/column/variant/view.hpp>

namespace firn::detail {

/// Goes through nested values in written order, without recursion. Keep one to save its allocations.
/// Items may not overlap, so damaged bytes cannot make a walk longer than they are.
class variant_walker {
 public:
  /// Calls `begin_object()`, `key(name)`, `end_object()`, `begin_array()`, `end_array()` and `add(variant_scalar)`.
  template <class Visitor>
  void walk(const nested_view& root, Visitor& visitor) {
    open_.clear();
    order_.clear();
    enter(variant_access::encoded(root), visitor);
    while (!open_.empty()) {
      auto& [container, done, order_begin] = open_.back();
      const std::size_t i = done++;
      if (i == container.size()) {
        leave(visitor);
      } else if (container.is_object()) {
        const std::size_t member = order_[order_begin + i];
        visitor.key(variant_access::metadata(root).name(container.id(member)));
        enter(container.item(member, done < container.size() ? order_[order_begin + done] : done), visitor);
      } else {
        enter(container.item(i, done), visitor);
      }
    }
  }

 private:
  struct level {
    variant_container container;
    std::size_t done;
    std::size_t order_begin;
  };

  template <class Visitor>
  void enter(std::string_view encoded, Visitor& visitor) {
    if (!is_container(encoded)) {
      visitor.add(scalar_at(encoded));
      return;
    }
    open_.push_back({variant_container(encoded), 0, order_.size()});
    if (open_.back().container.is_object()) {
      open_.back().container.append_written_order(order_);
      visitor.begin_object();
    } else {
      visitor.begin_array();
    }
  }

  template <class Visitor>
  void leave(Visitor& visitor) {
    if (open_.back().container.is_object()) {
      visitor.end_object();
    } else {
      visitor.end_array();
    }
    order_.resize(open_.back().order_begin);
    open_.pop_back();
  }

  std::vector<level> open_;
  std::vector<std::uint32_t> order_;
};

}  // namespace firn::detail
