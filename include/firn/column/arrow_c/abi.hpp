#pragma once

#include <cstdint>
#include <utility>

// The structs of Arrow's C data and stream interfaces. Their specification fixes the layout and the guards, so that
// any number of libraries can define them in one program.
extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

#endif
}

namespace firn::detail {

/// Owns one of the three structs, and releases it unless a consumer has taken it.
template <class Struct>
class arrow_handle {
 public:
  arrow_handle() = default;
  /// Takes `from`, and marks it released.
  explicit arrow_handle(Struct* from) : held_(*from) { from->release = nullptr; }
  arrow_handle(arrow_handle&& other) noexcept : arrow_handle(&other.held_) {}
  arrow_handle(const arrow_handle&) = delete;
  arrow_handle& operator=(const arrow_handle&) = delete;
  arrow_handle& operator=(arrow_handle&&) = delete;
  ~arrow_handle() {
    if (held_.release != nullptr) held_.release(&held_);
  }

  [[nodiscard]] Struct* get() { return &held_; }
  [[nodiscard]] const Struct& operator*() const { return held_; }
  [[nodiscard]] Struct* operator->() { return &held_; }
  void move_to(Struct* out) { *out = std::exchange(held_, Struct{}); }

 private:
  Struct held_{};
};

}  // namespace firn::detail
