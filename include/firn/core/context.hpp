#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <firn/core/change.hpp>
#include <firn/core/error.hpp>

namespace firn {

class archive_format;
class codec;
class file_format;
class file_system;
struct column_options;

struct progress {
  std::uint64_t bytes_done = 0;
  std::uint64_t bytes_total = 0;  ///< 0 if it is not known.
};

/// What the program lends to a call. Nothing here changes a result.
struct context {
  std::size_t threads = 0;  ///< 0 is one for each core.
  std::vector<std::shared_ptr<const codec>> codecs{};
  std::vector<std::shared_ptr<const file_system>> file_systems{};
  std::vector<std::shared_ptr<const archive_format>> archives{};
  /// For calls that choose a format themselves: Iceberg tables and SQL's `COPY INTO @stage` need Parquet.
  std::vector<std::shared_ptr<const file_format>> formats{};
  /// Called from any thread, but by one at a time.
  std::function<void(const progress&)> on_progress{};
  /// Hears of each change that a load made, after its commit.
  std::function<void(const schema_change&)> on_change{};
  std::stop_token stop{};
  /// The bytes that the sorts, joins and groupings of one query may hold.
  std::uint64_t query_memory = std::uint64_t{4} << 30U;
  /// For tests and studies: false runs the scalar reference code only.
  bool simd = true;
  /// For tests and studies: the bytes that a thread takes at a time. 0 lets firn choose.
  std::size_t block_size = 0;
  /// For errors whose answer is a reload: the command that the program's users would run. It is to load `file`, or
  /// with "" the whole source of the call, and to apply `change`, unless that has no name.
  std::function<std::string(const std::string& file, const column_options& change)> reload_command{};
};

namespace detail {

inline std::size_t thread_count(const context& ctx) {
  return ctx.threads != 0 ? ctx.threads : std::max<std::size_t>(1, std::thread::hardware_concurrency());
}

inline void throw_if_stopped(const context& ctx) {
  if (ctx.stop.stop_requested()) throw error({.fault = fault::cancelled, .cause = "the call was cancelled"});
}

}  // namespace detail
}  // namespace firn
