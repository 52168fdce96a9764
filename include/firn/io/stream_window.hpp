#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <firn/io/bytes.hpp>

namespace firn::detail {

/// Lets threads read a stream at any offset that has not been released. Whoever asks for new bytes decodes them
/// while the others go on parsing, so decompression needs no thread of its own.
class stream_window final : public byte_source {
 public:
  explicit stream_window(std::unique_ptr<byte_stream> stream) : stream_(std::move(stream)) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    std::size_t done = 0;
    while (done < out.size()) {
      const std::shared_ptr<const std::string> bytes = page((offset + done) / page_size);
      const std::size_t within = (offset + done) % page_size;
      if (!bytes || within >= bytes->size()) break;
      done += bytes->copy(out.data() + done, out.size() - done, within);
    }
    return done;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return std::nullopt; }

  void release(std::uint64_t offset) override {
    const std::scoped_lock lock(pages_mutex_);
    released_ = std::max(released_, offset / page_size);
    drop_released();
  }

 private:
  static constexpr std::size_t page_size = std::size_t{1} << 16U;

  /// Null after the end of the stream.
  std::shared_ptr<const std::string> page(std::uint64_t index) {
    if (auto held = held_page(index)) return held;
    const std::scoped_lock pulling(stream_mutex_);
    for (;;) {
      if (auto held = held_page(index)) return held;
      if (failure_) std::rethrow_exception(failure_);
      if (!stream_) return nullptr;
      try {
        pull();
      } catch (...) {
        failure_ = std::current_exception();  // Every later reader must fail too, not see a short file.
      }
    }
  }

  std::shared_ptr<const std::string> held_page(std::uint64_t index) {
    const std::scoped_lock lock(pages_mutex_);
    if (index < released_) throw std::logic_error("firn: a reader asked for bytes that were released");
    return index - first_ < pages_.size() ? pages_[index - first_] : nullptr;
  }

  void pull() {
    std::string bytes(page_size, '\0');
    std::size_t size = 0;
    while (stream_ && size < page_size) {
      const std::size_t count = stream_->read(std::span(bytes).subspan(size));
      if (count == 0) stream_.reset();
      size += count;
    }
    bytes.resize(size);
    const std::scoped_lock lock(pages_mutex_);
    pages_.push_back(std::make_shared<const std::string>(std::move(bytes)));
    drop_released();
  }

  void drop_released() {
    for (; first_ < released_ && !pages_.empty(); ++first_) pages_.pop_front();
  }

  std::mutex stream_mutex_;
  std::unique_ptr<byte_stream> stream_;
  std::exception_ptr failure_;

  std::mutex pages_mutex_;
  std::deque<std::shared_ptr<const std::string>> pages_;
  std::uint64_t first_ = 0;
  std::uint64_t released_ = 0;
};

}  // namespace firn::detail
