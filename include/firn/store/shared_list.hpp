#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace firn {
namespace detail {
struct list_writer;
}

/// A read-only list whose copies share their items, so that a commit costs what it adds and not what came before.
/// Items stay where they are for as long as a copy holds them.
template <class T>
class shared_list {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const T* begin() const { return block_ ? block_->first : nullptr; }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  [[nodiscard]] const T& operator[](std::size_t index) const { return begin()[index]; }
  [[nodiscard]] const T& front() const { return *begin(); }
  [[nodiscard]] const T& back() const { return *(end() - 1); }

 private:
  friend struct detail::list_writer;

  /// Other copies do not change, and other threads may read them meanwhile. Only one thread at a time may append to
  /// the copies of one list.
  void push_back(T item) {
    if (!block_ || block_->items.size() != size_ || block_->items.capacity() == size_) {
      auto larger = std::make_shared<block>();
      larger->items.reserve(std::max<std::size_t>(4, 2 * size_));
      larger->items.insert(larger->items.end(), begin(), end());
      larger->first = larger->items.data();
      block_ = std::move(larger);
    }
    block_->items.push_back(std::move(item));
    ++size_;
  }

  struct block {
    std::vector<T> items;      // Never grows past its capacity, so nothing moves.
    const T* first = nullptr;  // Readers must not touch the vector, which the writer changes.
  };

  std::shared_ptr<block> block_;
  std::size_t size_ = 0;
};

struct detail::list_writer {
  template <class T>
  static void append(shared_list<T>& list, T item) {
    list.push_back(std::move(item));
  }
  template <class T>
  static void keep_first(shared_list<T>& list, std::size_t count) {
    list.size_ = std::min(list.size_, count);
  }
};

}  // namespace firn
