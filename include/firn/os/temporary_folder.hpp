#pragma once

#include <ftw.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include <firn/os/file.hpp>
#include <firn/os/paths.hpp>

namespace firn::detail {

/// Removes a folder with all that is in it, as far as that can be done. Links are removed, not followed.
inline void remove_folder(const std::string& path) noexcept {
  constexpr int open_folders = 16;
  const auto remove = [](const char* entry, const struct stat*, int, FTW*) {
    static_cast<void>(std::remove(entry));
    return 0;
  };
  ::nftw(path.c_str(), remove, open_folders, FTW_DEPTH | FTW_PHYS);
}

/// A folder under `TMPDIR` that is made when it is first asked for, and removed with this.
class temporary_folder {
 public:
  temporary_folder() = default;
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder() {
    if (!path_.empty()) remove_folder(path_);
  }

  /// Empty if it has not been made and `makes` is false.
  std::string path(bool makes) {
    const std::scoped_lock lock(mutex_);
    if (!path_.empty() || !makes) return path_;
    std::string made = temporary_name();
    if (::mkdtemp(made.data()) == nullptr) throw_system("cannot create", made, errno);
    return path_ = real_path(made);
  }

 private:
  std::mutex mutex_;
  std::string path_;
};

}  // namespace firn::detail
