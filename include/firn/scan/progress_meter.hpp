#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>

#include <firn/core/context.hpp>

namespace firn::detail {

/// Tells a context how far a call has come. It is also where a call notices that it was cancelled.
class progress_meter {
 public:
  explicit progress_meter(const context& ctx) : ctx_(&ctx) {}

  std::uint64_t passes = 1;         ///< How often the bytes will be read.
  progress_meter* whole = nullptr;  ///< Set if it counts for a part of another call.

  void expect(std::uint64_t bytes) { progress_ = {0, bytes * passes}; }

  [[gnu::noinline]] void advance(std::uint64_t bytes) {
    if (whole != nullptr) return whole->advance(bytes);
    throw_if_stopped(*ctx_);
    if (!ctx_->on_progress) return;
    const std::scoped_lock lock(mutex_);
    progress_.bytes_done += bytes;
    if (progress_.bytes_total != 0) progress_.bytes_done = std::min(progress_.bytes_done, progress_.bytes_total);
    ctx_->on_progress(progress_);
  }

 private:
  const context* ctx_;
  std::mutex mutex_;
  progress progress_;
};

}  // namespace firn::detail
