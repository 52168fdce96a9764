#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/io/bytes.hpp>
#include <firn/os/file.hpp>

namespace firn::detail {

/// Keeps bytes that cannot be read twice: the first in memory, the rest in a nameless file under `TMPDIR`.
class spool final : public byte_source {
 public:
  static constexpr std::size_t default_memory = std::size_t{16} << 20U;

  /// Pulls from `stream` as far as it is read. Without a stream it holds what is appended.
  explicit spool(std::unique_ptr<byte_stream> stream = nullptr, std::size_t memory = default_memory)
      : stream_(std::move(stream)), memory_limit_(memory) {}

  void append(std::string_view bytes) {
    const std::string_view kept = forgets_ ? bytes : bytes.substr(0, memory_limit_ - memory_.size());
    memory_.append(kept);
    if (kept.size() < bytes.size()) overflow().write(bytes.substr(kept.size()));
    size_ += bytes.size();
  }

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    const std::scoped_lock lock(mutex_);
    pull_until(offset + out.size());
    if (offset < forgotten_) throw_usage("this stream has been read already", "make a new one for each call");
    offset -= forgotten_;
    std::size_t done = offset < memory_.size() ? memory_.copy(out.data(), out.size(), offset) : 0;
    if (overflow_ && done < out.size()) done += overflow_->read_at(offset + done - memory_.size(), out.subspan(done));
    return done;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override {
    const std::scoped_lock lock(mutex_);
    return stream_ ? std::nullopt : std::optional(size_);
  }

  /// Reads the stream to its end, for formats that keep their metadata there.
  void pull_all() {
    const std::scoped_lock lock(mutex_);
    pull_until(UINT64_MAX);
  }

  /// For a caller that reads once: from now on, released bytes are dropped and no file is made.
  void forget_released() {
    const std::scoped_lock lock(mutex_);
    forgets_ = stream_ && !overflow_;
  }

  void release(std::uint64_t offset) override {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t spare = std::min(offset, size_) - std::min(offset, forgotten_);
    if (!forgets_ || spare <= std::max(memory_.size() / 2, least_forgotten)) return;  // So that few bytes are moved.
    memory_.erase(0, spare);
    forgotten_ += spare;
  }

  [[nodiscard]] bool has_forgotten(std::uint64_t offset) const {
    const std::scoped_lock lock(mutex_);
    return offset < forgotten_;
  }

  // These three are for the one thread that pulls.
  [[nodiscard]] std::uint64_t arrived() const { return size_; }
  [[nodiscard]] std::optional<bool> ready_within(int millis) { return stream_ ? stream_->ready_within(millis) : true; }
  /// Reads the stream once. Returns whether it gave all that was asked for.
  bool pull() {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t before = size_;
    pull_until(size_ + 1);
    return size_ - before == piece_size;
  }

 private:
  static constexpr std::size_t least_forgotten = std::size_t{1} << 20U;
  static constexpr std::size_t piece_size = std::size_t{1} << 16U;

  void pull_until(std::uint64_t end) {
    while (stream_ && size_ < end) {
      piece_.resize(piece_size);
      const std::size_t count = stream_->read(piece_);
      if (count == 0) stream_.reset();
      append({piece_.data(), count});
    }
  }

  file& overflow() {
    if (!overflow_) overflow_ = temporary_file();
    return *overflow_;
  }

  mutable std::mutex mutex_;
  std::unique_ptr<byte_stream> stream_;
  std::size_t memory_limit_;
  std::string memory_;
  std::string piece_;
  std::optional<file> overflow_;
  std::uint64_t size_ = 0;
  bool forgets_ = false;
  std::uint64_t forgotten_ = 0;  // Where `memory_` begins.
};

}  // namespace firn::detail
