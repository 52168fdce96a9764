#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/file.hpp>
#include <firn/io/source.hpp>

namespace firn::detail {

/// Hidden files, and what other tools leave beside data: `_SUCCESS`, `_temporary`, `_metadata`. `_2024.csv` and the
/// partition `_day=1` are data.
inline bool is_hidden_or_marker(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find_first_of(".=") == std::string_view::npos);
}

inline std::string child_path(std::string_view folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

inline std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(::realpath(path.c_str(), nullptr), std::free);
  if (!resolved) throw_system("cannot open", path, errno);
  return resolved.get();
}

inline input regular_file(const std::string& path, std::string identity, const struct stat& status) {
  const auto size = static_cast<std::uint64_t>(status.st_size);
  const timestamp modified = modification_time(status);
  const auto open = [path, size, modified]() -> std::shared_ptr<byte_source> {
    file opened(path, O_RDONLY);
    const struct stat now = opened.status();
    if (static_cast<std::uint64_t>(now.st_size) != size || modification_time(now) != modified) {
      throw file_source::changed(path);
    }
    return std::make_shared<file_source>(std::move(opened));
  };
  const auto remove = [path] {
    if (::unlink(path.c_str()) != 0) throw_system("cannot remove", path, errno);
  };
  return {.name = path,
          .identity = std::move(identity),
          .size = size,
          .modified = modified,
          .open = open,
          .remove = remove};
}

inline std::vector<std::string> folder_entries(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.empty() ? "." : path.c_str()), ::closedir);
  if (!folder) throw_system("cannot list", path, errno);
  std::vector<std::string> names;
  for (;;) {
    errno = 0;
    const dirent* entry = ::readdir(folder.get());
    if (entry == nullptr && errno != 0) throw_system("cannot list", path, errno);
    if (entry == nullptr) return names;
    names.emplace_back(static_cast<const char*>(entry->d_name));
  }
}

/// The data files in a folder and below. `above` holds the real paths of its parents, as links can form a loop.
inline void list_folder(const std::string& path, std::vector<input>& found, std::vector<std::string> above = {}) {
  std::string real = real_path(path.empty() ? "." : path);
  if (std::find(above.begin(), above.end(), real) != above.end()) return;
  above.push_back(std::move(real));
  for (const std::string& name : folder_entries(path)) {
    if (is_hidden_or_marker(name)) continue;
    const std::string child = child_path(path, name);
    struct stat status{};
    if (::lstat(child.c_str(), &status) != 0) {
      if (errno == ENOENT) continue;  // Removed since it was listed.
      throw_system("cannot open", child, errno);
    }
    const bool linked = S_ISLNK(status.st_mode);
    if (linked && ::stat(child.c_str(), &status) != 0) throw_system("cannot open", child, errno);
    if (S_ISDIR(status.st_mode)) list_folder(child, found, above);
    if (S_ISREG(status.st_mode)) {
      found.push_back(regular_file(child, linked ? real_path(child) : child_path(above.back(), name), status));
    }
  }
}

inline input standard_input() {
  return stream(std::make_unique<file_stream>(file(::dup(STDIN_FILENO), "<stdin>")), "<stdin>");
}

/// A file, a pipe, or the data files in a folder.
inline void list_path(const std::string& path, std::vector<input>& found) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    throw error({.fault = fault::system,
                 .cause = "cannot open: " + std::generic_category().message(errno),
                 .file = path,
                 .remedy = "give a file, a folder or a glob that exists"});
  }
  if (S_ISDIR(status.st_mode)) {
    list_folder(path, found);
  } else if (S_ISREG(status.st_mode)) {
    found.push_back(regular_file(path, real_path(path), status));
  } else {
    found.push_back(stream(std::make_unique<file_stream>(file(path, O_RDONLY)), path));
  }
}

inline void list_glob(const std::string& pattern, std::vector<input>& found) {
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> cleanup(&matches, ::globfree);
  if (::glob(pattern.c_str(), 0, nullptr, &matches) != 0) return;
  for (const std::string_view path : std::span(matches.gl_pathv, matches.gl_pathc)) {
    if (!is_hidden_or_marker(path.substr(path.rfind('/') + 1))) list_path(std::string(path), found);
  }
}

}  // namespace firn::detail
