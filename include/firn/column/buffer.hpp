#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include <firn/os/memory.hpp>

namespace firn {

/// Shared bytes. Those that firn allocates are 64-byte aligned; borrowed ones are aligned for their values.
class buffer {
 public:
  static constexpr std::size_t alignment = 64;

  buffer() = default;
  /// Borrows `size` bytes, which `owner` keeps alive.
  buffer(const std::shared_ptr<const void>& owner, const void* data, std::size_t size)
      : data_(owner, static_cast<const char*>(data)), size_(size) {}

  [[nodiscard]] const char* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Unchecked, as bytes have no type. `column::values` checks.
  template <class T>
  [[nodiscard]] std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data()), size_ / sizeof(T)};
  }

  [[nodiscard]] buffer first(std::size_t size) const { return {data_, data(), size}; }

 private:
  std::shared_ptr<const char> data_;
  std::size_t size_ = 0;
};

namespace detail {

constexpr std::size_t round_up(std::size_t size, std::size_t step) { return (size + step - 1) / step * step; }

/// For filling a buffer that is not shared yet.
template <class T>
T* writable(const buffer& fresh) {
  return reinterpret_cast<T*>(const_cast<char*>(fresh.data()));
}

/// Aligned bytes with no set content.
inline buffer allocate(std::size_t size) {
  static constexpr std::align_val_t alignment{buffer::alignment};
  void* bytes = ::operator new(round_up(size + 1, buffer::alignment), alignment);
  return {std::shared_ptr<void>(bytes, [](void* p) { ::operator delete(p, alignment); }), bytes, size};
}

inline buffer zeroed(std::size_t size) {
  buffer result = allocate(size);
  std::memset(writable<char>(result), 0, size);
  return result;
}

template <class T>
buffer copy_of(std::span<const T> items) {
  buffer result = allocate(items.size_bytes());
  if (!items.empty()) std::memcpy(writable<char>(result), items.data(), items.size_bytes());
  return result;
}

/// Cuts one thread's buffers out of slabs on huge pages, as page faults would cost more than parsing does.
/// A slab lives as long as any of its buffers, and is used again if the arena is still there by then.
class arena {
 public:
  /// Buffers that are dropped at once come from the heap, which gives the same cached bytes out again.
  enum class from : std::uint8_t { slabs, heap };

  arena() = default;
  explicit arena(from source) : source_(source) {}

  /// Aligned bytes with no set content.
  buffer allocate(std::size_t size) {
    const std::size_t taken = round_up(size + 1, buffer::alignment);
    total_ += taken;
    if (source_ == from::heap || total_ < small_job || taken > slab_size / 4) return detail::allocate(size);
    if (!slab_ || used_ + taken > slab_size) start_slab();
    used_ += taken;
    return {slab_, static_cast<char*>(slab_.get()) + used_ - taken, size};
  }

 private:
  static constexpr std::size_t slab_size = 4 * huge_page;
  static constexpr std::size_t small_job = huge_page / 2;

  struct unmapper {
    void operator()(void* slab) const { unmap_pages(slab, slab_size); }
  };
  using slab = std::unique_ptr<void, unmapper>;
  struct spares {
    std::mutex mutex;
    std::vector<slab> slabs;
  };

  slab spare_or_new() {
    const std::scoped_lock lock(spares_->mutex);
    spares_->slabs.reserve(2);  // Returning a slab must not allocate.
    if (spares_->slabs.empty()) return slab(map_huge_pages(slab_size));
    slab spare = std::move(spares_->slabs.back());
    spares_->slabs.pop_back();
    return spare;
  }

  void start_slab() {
    slab_.reset();
    used_ = 0;
    slab_ = std::shared_ptr<void>(spare_or_new().release(), [home = std::weak_ptr(spares_)](void* bytes) {
      slab returned(bytes);
      if (const auto kept = home.lock()) {
        const std::scoped_lock lock(kept->mutex);
        if (kept->slabs.size() < 2) kept->slabs.push_back(std::move(returned));
      }
    });
  }

  std::shared_ptr<spares> spares_ = std::make_shared<spares>();
  std::shared_ptr<void> slab_;
  from source_ = from::slabs;
  std::size_t used_ = 0;
  std::size_t total_ = 0;
};

constexpr std::size_t bitmap_size(std::size_t bits) { return (bits + 7) / 8; }
inline bool test_bit(const char* bitmap, std::size_t i) {
  return ((static_cast<unsigned char>(bitmap[i / 8]) >> (i % 8)) & 1U) != 0;
}
inline void set_bit(char* bitmap, std::size_t i) { bitmap[i / 8] = static_cast<char>(bitmap[i / 8] | (1 << (i % 8))); }

}  // namespace detail
}  // namespace firn
