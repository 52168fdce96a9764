#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <arrow/status.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>

// firn's sources and sinks as Arrow's files, and Arrow's failures as firn's. Needs the target firn::arrow.
namespace firn::detail {

/// Exceptions must not pass through Arrow, so those of firn's callbacks wait here while Arrow returns its failure.
class arrow_errors {
 public:
  /// `about` is the error to throw. Arrow's message is added to its cause.
  explicit arrow_errors(diagnostic about) : about_(std::move(about)) {}

  template <class Call>
  arrow::Status guard(const Call& call) noexcept {
    try {
      call();
      return arrow::Status::OK();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!caught_) caught_ = std::current_exception();
      return arrow::Status::IOError("a callback failed");
    }
  }

  [[noreturn]] void fail(const std::string& message) const {
    if (const std::scoped_lock lock(mutex_); caught_) std::rethrow_exception(caught_);
    diagnostic details = about_;
    const std::string_view line = std::string_view(message).substr(0, message.find('\n'));
    details.cause += fmt::format(": {}", shortened(line.substr(0, line.find_last_not_of(". ") + 1), 400));
    throw error(std::move(details));
  }

  void check(const arrow::Status& status) const {
    if (!status.ok()) fail(status.message());
  }
  template <class T>
  T check(arrow::Result<T> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  /// For a call into Parquet or ORC, which may throw as well as return a failure.
  template <class Call>
  auto run(const Call& call) const {
    try {
      return check(call());
    } catch (const error&) {
      throw;
    } catch (const std::exception& thrown) {
      fail(thrown.what());
    }
  }

 private:
  diagnostic about_;
  mutable std::mutex mutex_;
  std::exception_ptr caught_;
};

class arrow_input final : public arrow::io::RandomAccessFile {
 public:
  arrow_input(std::shared_ptr<byte_source> bytes, std::shared_ptr<arrow_errors> errors)
      : bytes_(std::move(bytes)),
        errors_(std::move(errors)),
        size_(static_cast<std::int64_t>(bytes_->size().value())) {}

  using RandomAccessFile::ReadAt;

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, bool allow_short, void* out) override {
    std::int64_t count = 0;
    const auto wanted = static_cast<std::size_t>(available(offset, size));
    ARROW_RETURN_NOT_OK(errors_->guard([&] {
      count = static_cast<std::int64_t>(
          bytes_->read_at(static_cast<std::uint64_t>(offset), {static_cast<char*>(out), wanted}));
    }));
    if (count != size && !allow_short) return arrow::Status::IOError("the file ends too soon");
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t offset, std::int64_t size,
                                                       bool allow_short) override {
    const arrow::Result<std::shared_ptr<arrow::Buffer>> room = arrow::AllocateBuffer(available(offset, size));
    if (!room.ok()) return room.status();
    const arrow::Result<std::int64_t> count = ReadAt(offset, size, allow_short, (*room)->mutable_data());
    if (!count.ok()) return count.status();
    return arrow::SliceBuffer(*room, 0, *count);
  }
  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    return ReadAt(advance(size), size, true, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    return ReadAt(advance(size), size, true);
  }

  arrow::Result<std::int64_t> GetSize() override { return size_; }
  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  /// A length from the file never asks for more than the file has.
  [[nodiscard]] std::int64_t available(std::int64_t offset, std::int64_t size) const {
    return offset < 0 || offset > size_ ? 0 : std::clamp<std::int64_t>(size, 0, size_ - offset);
  }
  std::int64_t advance(std::int64_t size) { return std::exchange(position_, position_ + available(position_, size)); }

  std::shared_ptr<byte_source> bytes_;
  std::shared_ptr<arrow_errors> errors_;
  std::int64_t size_;
  std::int64_t position_ = 0;
};

/// Gathers Arrow's many small writes. Only `finish` completes the output, whatever Arrow's destructors close.
class arrow_output final : public arrow::io::OutputStream {
 public:
  arrow_output(std::unique_ptr<byte_sink> target, std::shared_ptr<arrow_errors> errors)
      : target_(std::move(target)), errors_(std::move(errors)) {}

  using OutputStream::Write;

  arrow::Status Write(const void* data, std::int64_t size) override {
    position_ += size;
    if (!target_) return arrow::Status::OK();
    return errors_->guard([&] {
      const std::string_view bytes(static_cast<const char*>(data), static_cast<std::size_t>(size));
      if (pending_.size() + bytes.size() > gather_size) send_pending();
      bytes.size() > gather_size ? target_->write(bytes) : void(pending_.append(bytes));
    });
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

  void send_pending() {
    if (!pending_.empty()) target_->write(pending_);
    pending_.clear();
  }
  void finish() {
    send_pending();
    target_->finish();
  }
  /// Later writes go nowhere, so that a destructor cannot add the footer that would make a part look whole.
  void abandon() noexcept { target_.reset(); }

 private:
  static constexpr std::size_t gather_size = std::size_t{256} << 10U;

  std::unique_ptr<byte_sink> target_;
  std::shared_ptr<arrow_errors> errors_;
  std::string pending_;
  std::int64_t position_ = 0;
};

}  // namespace firn::detail
