#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/os/status.hpp>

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
  /// Messages call it `name`.
  file(const std::string& path, int flags, std::string name)
      : file(::open(path.c_str(), flags | O_CLOEXEC, 0666), std::move(name)) {}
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

  [[nodiscard]] file_status status() const {
    struct stat raw{};
    if (::fstat(fd_, &raw) != 0) throw_system("cannot read", path_, errno);
    return file_status(raw);
  }

  [[nodiscard]] bool is_terminal() const { return ::isatty(fd_) != 0; }

  /// As far as the file system has rights.
  void take_rights_of(const file_status& other) const { ::fchmod(fd_, static_cast<mode_t>(other.mode & 0777U)); }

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

inline file standard_input_file() { return {::dup(STDIN_FILENO), "<stdin>"}; }
inline file standard_output_file() { return {::dup(STDOUT_FILENO), "<stdout>"}; }

/// For `mkstemp` and `mkdtemp`.
inline std::string temporary_name() {
  const char* folder = std::getenv("TMPDIR");
  return std::string(folder != nullptr && *folder != '\0' ? folder : "/tmp") + "/firn-XXXXXX";
}

/// A file under `TMPDIR` that has no name, and so goes when it is closed.
inline file temporary_file() {
  std::string path = temporary_name();
  const int fd = ::mkostemp(path.data(), O_CLOEXEC);
  file made(fd, path);
  ::unlink(path.c_str());
  return made;
}

}  // namespace firn::detail
