#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/os/file.hpp>
#include <firn/os/paths.hpp>
#include <firn/os/platform.hpp>

namespace firn::detail {

/// As `fsync`. On macOS that leaves the bytes in the drive's cache, where a power cut loses them.
inline int sync_descriptor(int descriptor) {
#ifdef F_FULLFSYNC
  if (::fcntl(descriptor, F_FULLFSYNC) == 0) return 0;
  if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return -1;  // These say that the file system lacks it.
#endif
  return ::fsync(descriptor);
}

/// Every call that a store makes to the file system, so that a test can make any of them fail. Each throws if it does.
class disk {
 public:
  disk() = default;
  disk(const disk&) = delete;
  disk& operator=(const disk&) = delete;
  virtual ~disk() = default;

  virtual file open(const std::string& path, int flags) { return {path, flags}; }
  virtual std::size_t read(const file& from, std::uint64_t offset, std::span<char> out) {
    return from.read_at(offset, out);
  }

  virtual void write(const file& to, std::uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
      const auto count = static_cast<std::size_t>(checked("cannot write", to.path(), [&] {
        return ::pwrite(to.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      }));
      bytes.remove_prefix(count);
      offset += count;
    }
  }
  /// A hint, so that a later `sync` finds little to do. That call reports any failure.
  virtual void start_sync([[maybe_unused]] const file& of, [[maybe_unused]] std::uint64_t offset,
                          [[maybe_unused]] std::uint64_t size) {
#if FIRN_LINUX_CALLS
    ::sync_file_range(of.descriptor(), static_cast<off_t>(offset), static_cast<off_t>(size), SYNC_FILE_RANGE_WRITE);
#endif
  }
  virtual void sync(const file& of) {
#if FIRN_LINUX_CALLS
    checked("cannot sync", of.path(), [&] { return ::fdatasync(of.descriptor()); });
#else
    checked("cannot sync", of.path(), [&] { return sync_descriptor(of.descriptor()); });
#endif
  }
  /// Makes the names in a folder durable.
  virtual void sync_folder(const std::string& path) {
    const file folder(path, O_RDONLY | O_DIRECTORY);
    checked("cannot sync", path, [&] { return sync_descriptor(folder.descriptor()); });
  }
  virtual void truncate(const file& of, std::uint64_t size) {
    checked("cannot shorten", of.path(), [&] { return ::ftruncate(of.descriptor(), static_cast<off_t>(size)); });
  }
  virtual void rename(const std::string& from, const std::string& to) {
    checked("cannot replace", to, [&] { return std::rename(from.c_str(), to.c_str()); });
  }
  /// Gives a file a second name. False if the system says that the name is taken.
  virtual bool link(const std::string& from, const std::string& to) {
    if (::link(from.c_str(), to.c_str()) == 0) return true;
    if (errno != EEXIST) throw_system("cannot create", to, errno);
    return false;
  }
  virtual void remove(const std::string& path) { remove_file(path); }
  /// Another process may have made it first.
  virtual void make_folder(const std::string& path) {
    if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) throw_system("cannot create", path, errno);
  }

  /// Nothing if there is no such file.
  virtual std::optional<file_status> status(const std::string& path) { return status_of(path); }
  virtual std::vector<std::string> list(const std::string& path) { return folder_entries(path); }

  /// As `flock`. False if `LOCK_NB` was given and another holds the lock.
  virtual bool lock(const file& of, int how) {
    while (::flock(of.descriptor(), how) != 0) {
      if (errno == EWOULDBLOCK) return false;
      if (errno != EINTR) throw_system("cannot lock", of.path(), errno);
    }
    return true;
  }

  /// Exactly these bytes. The file's length is checked before any memory is taken.
  std::string read_exactly(const file& from, std::uint64_t offset, std::uint64_t size) {
    const std::uint64_t length = size_of(from);
    std::string bytes(offset <= length && size <= length - offset ? size : 0, '\0');
    if (read(from, offset, bytes) != size) throw_damaged(from.path(), "it ends too soon");
    return bytes;
  }

  static std::uint64_t size_of(const file& of) { return of.status().size; }

 private:
  template <class Call>
  static ssize_t checked(std::string_view action, const std::string& path, const Call& call) {
    for (;;) {
      if (const ssize_t result = call(); result >= 0) return result;
      if (errno != EINTR) throw_system(action, path, errno);
    }
  }
};

inline void make_folders(disk& io, const std::string& path) {
  if (io.status(path)) return;
  const std::string parent = parent_path(path);
  if (parent != path) make_folders(io, parent);
  io.make_folder(path);
  io.sync_folder(parent);
}

/// As `disk::sync_folder`, for a folder of the user's: one may be closed to readers, or on a file system with no sync.
inline void sync_folder_if_possible(const std::string& path) {
  const int fd = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0 && errno == EACCES) return;
  const file folder(fd, path);
  if (sync_descriptor(fd) != 0 && errno != EINVAL) throw_system("cannot sync", path, errno);
}

/// Makes processes take turns at a folder of the user's, if it can be locked at all.
class folder_lock {
 public:
  explicit folder_lock(const std::string& path) : fd_(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    while (fd_ >= 0 && ::flock(fd_, LOCK_EX) != 0 && errno == EINTR) continue;
  }
  folder_lock(const folder_lock&) = delete;
  folder_lock& operator=(const folder_lock&) = delete;
  ~folder_lock() {
    if (fd_ < 0) return;
    ::flock(fd_, LOCK_UN);
    ::close(fd_);
  }

 private:
  int fd_;
};

/// Unlocks by itself, as closing would not do so while a forked child has the descriptor.
class file_lock {
 public:
  file_lock(disk& io, const file& of, int how) : file_(of), held_(io.lock(of, how)) {}
  file_lock(const file_lock&) = delete;
  file_lock& operator=(const file_lock&) = delete;
  ~file_lock() {
    if (held_) ::flock(file_.descriptor(), LOCK_UN);
  }

  [[nodiscard]] bool held() const { return held_; }

 private:
  const file& file_;
  bool held_;
};

}  // namespace firn::detail
