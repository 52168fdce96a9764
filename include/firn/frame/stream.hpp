#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/parallel.hpp>
#include <firn/expr/vectors.hpp>
#include <firn/frame/choices.hpp>
#include <firn/store/segment.hpp>

// How rows flow through a query: in parts that threads take, and within a part in chunks that fit the cache.
namespace firn::detail {

inline constexpr std::size_t chunk_rows = 4096;

/// Returns false if it wants no more.
using batch_taker = std::function<bool(const batch&)>;

struct row_stream {
  std::size_t parts = 0;
  /// Any thread may call it, once for each part. Returns false if the taker did.
  std::function<bool(std::size_t part, const batch_taker& take)> read{};
};

/// What one action shares. It outlives its streams.
struct query_run {
  explicit query_run(context lent) : ctx(std::move(lent)) {}

  context ctx;
  std::atomic<std::uint64_t> memory_held = 0;
  std::string* explanation = nullptr;  ///< If set, steps describe themselves and read nothing.
  std::size_t depth = 0;

  void note(const std::string& line) const {
    if (explanation != nullptr) explanation->append(2 * (depth - 1), ' ').append(printable(line)).push_back('\n');
  }
};

/// The bytes that one step holds, counted against the query's limit.
class memory_claim {
 public:
  memory_claim(query_run& run, std::string_view step) : run_(run), step_(step) {}
  memory_claim(const memory_claim&) = delete;
  memory_claim& operator=(const memory_claim&) = delete;
  ~memory_claim() { run_.memory_held -= bytes_; }

  void add(std::uint64_t bytes) { set(bytes_ + bytes); }
  void set(std::uint64_t bytes) {
    const std::uint64_t held = run_.memory_held += bytes - std::exchange(bytes_, bytes);
    if (held <= run_.ctx.query_memory) return;
    throw error({.fault = fault::limit,
                 .cause = fmt::format("the {} would pass the memory limit of {} bytes", step_, run_.ctx.query_memory),
                 .option = "MEMORY_LIMIT",
                 .remedy = "filter first, or raise it: --set MEMORY_LIMIT for firn sql, context::query_memory in C++"});
  }

 private:
  query_run& run_;
  std::string_view step_;
  std::uint64_t bytes_ = 0;
};

inline bool in_chunks(const batch& rows, const query_run& run, const batch_taker& take) {
  for (std::size_t first = 0; first < rows.rows; first += chunk_rows) {
    throw_if_stopped(run.ctx);
    if (!take(slice(rows, first, std::min(chunk_rows, rows.rows - first)))) return false;
  }
  return true;
}

/// Rows that are in memory, in the given order. `claim` lasts as long as they do.
inline row_stream stream_of(batch rows, row_list order, std::shared_ptr<memory_claim> claim, const query_run& run) {
  const std::size_t parts = (order.size() + chunk_rows - 1) / chunk_rows;
  const auto held = std::make_shared<const std::pair<batch, row_list>>(std::move(rows), std::move(order));
  return {parts, [held, claim = std::move(claim), &run](std::size_t part, const batch_taker& take) {
            throw_if_stopped(run.ctx);
            const auto rest = std::span(held->second).subspan(part * chunk_rows);
            return take(gather(held->first, rest.first(std::min(chunk_rows, rest.size()))));
          }};
}

/// Reads parts on threads and hands their rows over in order. A part that is far ahead waits for its turn.
class ordered_drain {
 public:
  ordered_drain(const row_stream& from, const batch_taker& take) : from_(from), take_(take) {}

  ordered_step read(std::size_t part) {
    constexpr std::uint64_t most_ahead = std::uint64_t{16} << 20U;
    const auto ahead = std::make_shared<std::vector<batch>>();
    std::uint64_t weight = 0;
    std::exception_ptr failure;
    try {
      from_.read(part, [&](const batch& rows) {
        ahead->push_back(rows);
        weight += weight_of(rows);
        return has_turn(part, weight > most_ahead) ? hand_over(*ahead) : !ended_;
      });
    } catch (...) {
      failure = std::current_exception();
    }
    return [this, ahead, failure] {
      const bool goes_on = hand_over(*ahead);
      pass_turn(!goes_on || failure);
      if (goes_on && failure) std::rethrow_exception(failure);
      if (refusal_) std::rethrow_exception(refusal_);
      return goes_on;
    };
  }

 private:
  bool has_turn(std::size_t part, bool waits) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !waits || ended_ || turn_ == part; });
    return turn_ == part && !ended_;
  }

  void pass_turn(bool ends) {
    const std::scoped_lock lock(mutex_);
    ++turn_;
    ended_ = ends;
    changed_.notify_all();
  }

  bool hand_over(std::vector<batch>& ahead) {
    try {
      for (const batch& rows : ahead) wanted_ = wanted_ && take_(rows);
    } catch (...) {
      refusal_ = std::current_exception();
      wanted_ = false;
    }
    ahead.clear();
    return wanted_;
  }

  const row_stream& from_;
  const batch_taker& take_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  std::atomic<bool> ended_ = false;
  bool wanted_ = true;  // This and the next belong to the part whose turn it is.
  std::exception_ptr refusal_;
};

/// `take` is called by one thread at a time.
inline void drain(const row_stream& from, const query_run& run, const batch_taker& take) {
  if (run.explanation != nullptr) return;
  ordered_drain parts(from, take);
  for_each_ordered(from.parts, thread_count(run.ctx), [&](std::size_t part, std::size_t) { return parts.read(part); });
}

}  // namespace firn::detail
