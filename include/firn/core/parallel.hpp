#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace firn::detail {

/// Runs in order and alone, after its task. Returns false to end the run.
using ordered_step = std::function<bool()>;
/// Runs on any thread, beside other tasks. `worker` is below the thread count, for reusing scratch memory.
using parallel_task = std::function<ordered_step(std::size_t worker)>;

/// Hands out tasks in order, runs them on threads, and runs the step that each returns in the same order.
/// No thread waits for its turn: whoever completes the oldest task runs all the steps that are ready.
class ordered_run {
 public:
  /// `next` is called by one thread at a time, and returns an empty task at the end.
  ordered_run(std::size_t threads, std::function<parallel_task()> next) : threads_(threads), next_(std::move(next)) {}

  /// Throws what the earliest failing task or step threw, as a single thread would.
  void run() {
    work(0);
    std::vector<std::thread> started;
    {
      const std::scoped_lock handing_out(next_mutex_);
      started.swap(helpers_);
    }
    for (std::thread& helper : started) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work(std::size_t worker) noexcept {
    for (;;) {
      auto [task, slot] = take();
      if (slot == nullptr) return;
      ordered_step step;
      try {
        step = task(worker);
      } catch (...) {
        step = failing_step();
      }
      complete(*slot, std::move(step));
    }
  }

  static ordered_step failing_step() {
    return [thrown = std::current_exception()]() -> bool { std::rethrow_exception(thrown); };
  }

  std::pair<parallel_task, ordered_step*> take() {
    const std::scoped_lock handing_out(next_mutex_);
    std::unique_lock lock(mutex_);
    room_.wait(lock, [&] { return ended_ || pending_.size() < 4 * threads_; });
    if (ended_ || exhausted_) return {};
    lock.unlock();
    parallel_task task;
    try {
      task = next_();
    } catch (...) {
      task = [step = failing_step()](std::size_t) { return step; };
      exhausted_ = true;
    }
    if (!task) {
      exhausted_ = true;
      return {};
    }
    start_helper();
    lock.lock();
    return {std::move(task), &pending_.emplace_back()};
  }

  /// One thread for each task handed out, so that a small job starts few.
  void start_helper() {
    if (helpers_.size() + 1 >= threads_) return;
    try {
      helpers_.emplace_back([this, worker = helpers_.size() + 1] { work(worker); });
    } catch (const std::system_error&) {
      threads_ = helpers_.size() + 1;  // The threads that there are do the same work.
    }
  }

  void complete(ordered_step& slot, ordered_step step) {
    std::unique_lock lock(mutex_);
    slot = step ? std::move(step) : [] { return true; };
    if (draining_) return;
    draining_ = true;
    while (!ended_ && !pending_.empty() && pending_.front()) {
      ordered_step ready = std::move(pending_.front());
      lock.unlock();
      bool goes_on = false;
      try {
        goes_on = ready();
      } catch (...) {
        failure_ = std::current_exception();
      }
      ready = nullptr;
      lock.lock();
      pending_.pop_front();
      ended_ = !goes_on;
      room_.notify_all();
    }
    draining_ = false;
  }

  std::mutex next_mutex_;  // Guards the four members below.
  std::size_t threads_;
  std::function<parallel_task()> next_;
  std::vector<std::thread> helpers_;
  bool exhausted_ = false;

  std::mutex mutex_;
  std::condition_variable room_;
  std::deque<ordered_step> pending_;
  bool draining_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
};

/// Runs `task(index, worker)` for each index below `count` on threads, and the steps that they return in order.
inline void for_each_ordered(std::size_t count, std::size_t threads,
                             const std::function<ordered_step(std::size_t index, std::size_t worker)>& task) {
  std::size_t next = 0;
  ordered_run(count < threads ? count + (count == 0 ? 1 : 0) : threads, [&]() -> parallel_task {
    if (next == count) return {};
    return [&task, index = next++](std::size_t worker) { return task(index, worker); };
  }).run();
}

}  // namespace firn::detail
