#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>

namespace firn::detail {

/// An open file descriptor. Its calls complete or throw, naming the file.
class file {
 public:
  file(std::string path, int flags) : path_(std::move(path)), fd_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    if (fd_ < 0) throw_system((flags & O_CREAT) != 0 ? "cannot create" : "cannot open", path_, errno);
  }
  /// Takes over `fd`, which is the result of a call that sets `errno`.
  file(int fd, std::string name) : path_(std::move(name)), fd_(fd) {
    if (fd_ < 0) throw_system("cannot open", path_, errno);
  }
  file(const file&) = delete;
  file(file&& other) noexcept : path_(std::move(other.path_)), fd_(std::exchange(other.fd_, -1)) {}
  file& operator=(const file&) = delete;
  file& operator=(file&& other) noexcept {
    std::swap(path_, other.path_);
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~file() {
    if (fd_ >= 0) ::close(fd_);
  }

  [[nodiscard]] int descriptor() const { return fd_; }
  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] struct stat status() const {
    struct stat result{};
    if (::fstat(fd_, &result) != 0) throw_system("cannot read", path_, errno);
    return result;
  }

  /// Fills `out` unless the file ends first.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> out) const {
    std::size_t done = 0;
    while (done < out.size()) {
      const std::size_t count = retried("cannot read", [&] {
        return ::pread(fd_, out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
      });
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  [[nodiscard]] std::size_t read_some(std::span<char> out) const {
    return retried("cannot read", [&] { return ::read(fd_, out.data(), out.size()); });
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      bytes.remove_prefix(retried("cannot write", [&] { return ::write(fd_, bytes.data(), bytes.size()); }));
    }
  }

 private:
  template <class Call>
  std::size_t retried(std::string_view action, const Call& call) const {
    for (;;) {
      const ssize_t count = call();
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) throw_system(action, path_, errno);
    }
  }

  std::string path_;
  int fd_;
};

inline timestamp modification_time(const struct stat& status) {
  return {(status.st_mtim.tv_sec * micros_per_second) + (status.st_mtim.tv_nsec / 1000),
          static_cast<std::uint16_t>(status.st_mtim.tv_nsec % 1000)};
}

/// A regular file, as long as it was when it was opened. It is read rather than mapped, so that a file that shrinks
/// is an error and not a signal, and so that its pages do not count as the program's memory.
class file_source final : public byte_source {
 public:
  explicit file_source(file opened)
      : file_(std::move(opened)), size_(static_cast<std::uint64_t>(file_.status().st_size)) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    if (offset >= size_) return 0;
    if (out.size() > size_ - offset) out = out.first(size_ - offset);
    if (file_.read_at(offset, out) != out.size()) throw changed(file_.path());
    return out.size();
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

  static error changed(std::string path) {
    return error({.cause = "the file changed while it was being read",
                  .file = std::move(path),
                  .remedy = "run again when it is complete"});
  }

 private:
  file file_;
  std::uint64_t size_;
};

/// A pipe or a terminal.
class file_stream final : public byte_stream {
 public:
  explicit file_stream(file opened) : file_(std::move(opened)) {}
  std::size_t read(std::span<char> out) override { return file_.read_some(out); }

 private:
  file file_;
};

}  // namespace firn::detail
