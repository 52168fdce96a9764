#pragma once

#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/os/status.hpp>

// Paths, and the names in folders.
namespace firn::detail {

inline std::string child_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !path.ends_with('/')) path += '/';
  return path.append(name);
}

inline std::string as_folder(std::string path) { return path.ends_with('/') ? std::move(path) : path + '/'; }
inline std::string last_part(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }
inline std::string parent_path(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}
/// Whether `path` is `folder` or lies below it.
inline bool lies_in(const std::string& path, const std::string& folder) {
  return as_folder(path).starts_with(as_folder(folder));
}

/// Absolute, and with no link in it.
inline std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(::realpath(path.c_str(), nullptr), std::free);
  if (!resolved) throw_system("cannot open", path, errno);
  return resolved.get();
}

/// As `real_path`, but the end of the path need not exist.
inline std::string resolved_path(const std::string& path) {
  std::string real = path.starts_with('/') ? "/" : real_path(".");
  for (const std::string& part : split(path, '/')) {
    if (part == "..") real = parent_path(real);
    if (part.empty() || part == "." || part == "..") continue;
    real = child_path(real, part);
    if (exists(real)) real = real_path(real);
  }
  return real;
}

/// Without `.` and `..`, in any order.
inline std::vector<std::string> folder_entries(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.empty() ? "." : path.c_str()), ::closedir);
  if (!folder) throw_system("cannot list", path, errno);
  std::vector<std::string> names;
  for (;;) {
    errno = 0;
    const dirent* entry = ::readdir(folder.get());
    if (entry == nullptr && errno != 0) throw_system("cannot list", path, errno);
    if (entry == nullptr) return names;
    const std::string_view name = static_cast<const char*>(entry->d_name);
    if (name != "." && name != "..") names.emplace_back(name);
  }
}

/// The paths that exist and match a glob.
inline std::vector<std::string> paths_matching(const std::string& glob) {
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> cleanup(&matches, ::globfree);
  std::vector<std::string> paths;
  if (::glob(glob.c_str(), 0, nullptr, &matches) != 0) return paths;
  for (std::size_t i = 0; i < matches.gl_pathc; ++i) paths.emplace_back(std::string_view(matches.gl_pathv[i]));
  return paths;
}

/// No wildcard stands for a slash.
inline bool matches_wildcards(const std::string& glob, const std::string& path) {
  return ::fnmatch(glob.c_str(), path.c_str(), FNM_PATHNAME) == 0;
}

/// False leaves `errno` set.
inline bool may_write(const std::string& path) { return ::access(path.c_str(), W_OK) == 0; }

inline void remove_file(const std::string& path) {
  if (::unlink(path.c_str()) != 0) throw_system("cannot remove", path, errno);
}

/// For a file that does no harm if it stays.
inline void discard_file(const std::string& path) noexcept { ::unlink(path.c_str()); }

}  // namespace firn::detail
