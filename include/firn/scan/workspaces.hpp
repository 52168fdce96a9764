#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/small.hpp>
#include <firn/read/chunks.hpp>

namespace firn::detail {

/// The memory of a call's threads, as many as `MEMORY_LIMIT` affords.
class workspaces {
 public:
  [[FIRN_SMALL]] workspaces(std::uint64_t memory_limit, const context& ctx)
      : memory_limit_(memory_limit),
        block_size_(ctx.block_size),
        spaces_(std::clamp<std::uint64_t>(memory_limit / (memory_per_chunk_byte * default_chunk_size), 1,
                                          thread_count(ctx)) +
                1) {}

  [[nodiscard]] std::size_t threads() const { return spaces_.size() - 1; }
  [[nodiscard]] std::uint64_t memory_per_thread() const { return memory_limit_ / threads(); }
  /// For all threads together, as `chunk_run` takes them.
  [[nodiscard]] std::span<workspace> all() { return std::span(spaces_).first(threads() == 1 ? 1 : spaces_.size()); }
  [[nodiscard]] std::span<workspace> of(std::size_t worker) { return std::span(spaces_).subspan(worker, 1); }

  /// A chunk becomes a batch, whose columns should not be tiny; but one that is only checked should stay in the cache.
  [[nodiscard]] std::size_t chunk_size(std::size_t width, bool converts) const {
    if (block_size_ != 0) return block_size_;
    const std::size_t wanted =
        converts ? std::max(default_chunk_size, width * 4096) : std::max(default_chunk_size / 4, width * 2048);
    const std::uint64_t affordable = memory_limit_ / (memory_per_chunk_byte * threads());
    return std::min<std::uint64_t>(wanted, std::clamp<std::uint64_t>(affordable, 1U << 16U, 1U << 25U));
  }

 private:
  static constexpr std::size_t default_chunk_size = std::size_t{1} << 20U;
  /// The text, its separators, and the columns made from it.
  static constexpr std::size_t memory_per_chunk_byte = 12;

  std::uint64_t memory_limit_;
  std::size_t block_size_;
  std::vector<workspace> spaces_;
};

}  // namespace firn::detail
