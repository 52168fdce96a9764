#pragma once

#include <mutex>
#include <utility>

#include <firn/store/disk/log_reader.hpp>

namespace firn::detail {

/// One reader of the log for all threads. Nothing that waits for a writer or a sync runs under its mutex.
class shared_log {
 public:
  explicit shared_log(store_folder folder) : reader_(std::move(folder)) {}

  /// Calls `use` with a reader that has caught up.
  template <class Use>
  auto newest(const Use& use) {
    const std::scoped_lock lock(mutex_);
    reader_.catch_up();
    return use(std::as_const(reader_));
  }

 private:
  std::mutex mutex_;
  log_reader reader_;
};

}  // namespace firn::detail
