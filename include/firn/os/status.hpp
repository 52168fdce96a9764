#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>

#include <firn/core/error.hpp>
#include <firn/core/value.hpp>

namespace firn::detail {

/// What the system knows of a file at one moment.
struct file_status {
  explicit file_status(const struct stat& raw)
      : size(static_cast<std::uint64_t>(raw.st_size)),
#ifdef __APPLE__
        modified(moment(raw.st_mtimespec)),
        changed(moment(raw.st_ctimespec)),
#else
        modified(moment(raw.st_mtim)),
        changed(moment(raw.st_ctim)),
#endif
        device(static_cast<std::uint64_t>(raw.st_dev)),
        inode(raw.st_ino),
        links(raw.st_nlink),
        mode(raw.st_mode) {
  }

  std::uint64_t size;
  timestamp modified;
  timestamp changed;  ///< Of the last change to its bytes, names or rights. No writer can set it back.
  std::uint64_t device;
  std::uint64_t inode;
  std::uint64_t links;
  unsigned mode;

  [[nodiscard]] bool is_file() const { return S_ISREG(mode); }
  [[nodiscard]] bool is_folder() const { return S_ISDIR(mode); }
  [[nodiscard]] bool is_link() const { return S_ISLNK(mode); }
  [[nodiscard]] bool is_device() const { return S_ISCHR(mode); }
  /// Whether anybody has.
  [[nodiscard]] bool has_right_to_write() const { return (mode & 0222U) != 0; }
  /// Whether the file was written or swapped for another since `earlier`. A writer may have set its time back, so any
  /// change counts that new rights or links do not explain.
  [[nodiscard]] bool differs_from(const file_status& earlier) const {
    return size != earlier.size || modified != earlier.modified || inode != earlier.inode ||
           (changed != earlier.changed && links == earlier.links && mode == earlier.mode);
  }
  [[nodiscard]] bool is_same_file(const file_status& other) const {
    return device == other.device && inode == other.inode;
  }

 private:
  static timestamp moment(const timespec& time) {
    return {(time.tv_sec * micros_per_second) + (time.tv_nsec / 1000), static_cast<std::uint16_t>(time.tv_nsec % 1000)};
  }
};

/// Of what a path leads to. Nothing, with `errno` set, if that cannot be told.
inline std::optional<file_status> try_status(const std::string& path) {
  struct stat raw{};
  return ::stat(path.c_str(), &raw) == 0 ? std::optional(file_status(raw)) : std::nullopt;
}

/// Nothing if there is no such file.
inline std::optional<file_status> status_of(const std::string& path) {
  const auto found = try_status(path);
  if (!found && errno != ENOENT && errno != ENOTDIR) throw_system("cannot open", path, errno);
  return found;
}

/// The same, but of a link itself.
inline std::optional<file_status> link_status_of(const std::string& path) {
  struct stat raw{};
  if (::lstat(path.c_str(), &raw) == 0) return file_status(raw);
  if (errno != ENOENT && errno != ENOTDIR) throw_system("cannot open", path, errno);
  return std::nullopt;
}

inline bool exists(const std::string& path) { return try_status(path).has_value(); }

}  // namespace firn::detail
