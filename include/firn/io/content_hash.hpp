#pragma once

#include <xxhash.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/value.hpp>
#include <firn/io/bytes.hpp>

namespace firn::detail {

/// Hashes a file while threads read it for other reasons, in any order, so that a load reads it only once.
/// The hash is the sum, modulo 2^128, of each 16 KB page's XXH3-128 seeded with the page's number. Load history
/// stores it, so it never changes.
class hashing_source final : public byte_source {
 public:
  explicit hashing_source(std::shared_ptr<byte_source> bytes) : bytes_(std::move(bytes)) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    const std::size_t count = bytes_->read_at(offset, out);
    const std::uint64_t end = offset + count;
    const bool ends_file = count < out.size() || end == size();
    for (std::uint64_t page = (offset + page_size - 1) / page_size; page * page_size < end; ++page) {
      const std::size_t size = std::min<std::uint64_t>(page_size, end - (page * page_size));
      if ((size < page_size && !ends_file) || !claim(page)) continue;
      const XXH128_hash_t hash = XXH3_128bits_withSeed(out.data() + ((page * page_size) - offset), size, page);
      const std::scoped_lock lock(mutex_);
      sum_ += (uint128{hash.high64} << 64U) | hash.low64;
    }
    return count;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes_->size(); }

  /// Reads the pages that nobody has read whole. Call it when no other thread reads.
  uint128 finish() {
    std::string scratch;
    for (std::uint64_t page = 0; page * page_size < size().value_or(UINT64_MAX); ++page) {
      if (page < hashed_.size() && hashed_[page]) continue;
      scratch.resize(page < hashed_.size() ? page_size : 16 * page_size);
      if (read_at(page * page_size, scratch) < scratch.size()) break;
    }
    return sum_;
  }

 private:
  static constexpr std::size_t page_size = std::size_t{1} << 14U;

  bool claim(std::uint64_t page) {
    const std::scoped_lock lock(mutex_);
    if (page >= hashed_.size()) hashed_.resize(page + 1);
    if (hashed_[page]) return false;
    hashed_[page] = true;
    return true;
  }

  std::shared_ptr<byte_source> bytes_;
  std::mutex mutex_;
  std::vector<bool> hashed_;
  uint128 sum_ = 0;
};

}  // namespace firn::detail
