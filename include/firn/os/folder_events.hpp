#pragma once

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/os/file.hpp>
#include <firn/os/platform.hpp>
#include <firn/os/status.hpp>

#if FIRN_LINUX_CALLS
#include <sys/inotify.h>
#endif

namespace firn::detail {

struct folder_event {
  int folder = 0;
  std::string name{};    ///< Empty if it concerns the folder itself.
  bool written = false;  ///< The file's bytes changed.
  bool closed = false;   ///< A writer closed the file, or the name went to another file.
  bool ended = false;    ///< The folder is no longer watched.
};

#if FIRN_LINUX_CALLS

/// Tells what happens in some folders, through inotify.
class folder_events {
 public:
  static constexpr bool gives_notice = true;

  /// The same number for the same folder, by whatever path. Negative, with `errno` set, if it cannot be read.
  int watch(const std::string& folder) {
    constexpr std::uint32_t wanted = IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVED_TO | IN_ONLYDIR;
    const int id = ::inotify_add_watch(events_.descriptor(), folder.c_str(), wanted);
    if (id >= 0 || errno != ENOSPC) return id;
    throw error({.fault = fault::limit,
                 .cause = "there are too many folders to watch",
                 .file = folder,
                 .remedy = "raise the system's fs.inotify.max_user_watches"});
  }

  void forget(int folder) { ::inotify_rm_watch(events_.descriptor(), folder); }

  /// Appends what has happened since the last call, without waiting. Returns false if events were lost.
  bool read(std::vector<folder_event>& out) {
    bool complete = true;
    std::array<char, std::size_t{1} << 14U> buffer{};
    for (bool more = true; more;) {
      const ssize_t count = ::read(events_.descriptor(), buffer.data(), buffer.size());
      if (count < 0 && errno != EAGAIN && errno != EINTR) throw_system("cannot watch", events_.path(), errno);
      more = std::cmp_greater(count, buffer.size() / 2);  // Busy writers must not keep it here.
      for (std::size_t at = 0; std::cmp_less(at, count);) {
        inotify_event event{};
        std::memcpy(&event, &buffer[at], sizeof event);
        complete = complete && (event.mask & IN_Q_OVERFLOW) == 0;
        out.push_back({.folder = event.wd,
                       .name = event.len != 0 ? &buffer[at + sizeof event] : "",
                       .written = (event.mask & IN_MODIFY) != 0,
                       .closed = (event.mask & (IN_CLOSE_WRITE | IN_CREATE | IN_MOVED_TO)) != 0,
                       .ended = (event.mask & IN_IGNORED) != 0});
        at += sizeof event + event.len;
      }
    }
    return complete;
  }

 private:
  file events_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "<inotify>"};
};

#else

/// POSIX gives no notice of changes, so this only numbers the folders, and the caller has to list them.
class folder_events {
 public:
  static constexpr bool gives_notice = false;

  int watch(const std::string& folder) {
    const std::string itself = folder + "/.";  // Which only a folder has.
    const auto status = ::access(itself.c_str(), R_OK) == 0 ? try_status(itself) : std::nullopt;
    if (!status) return -1;
    const identity found{status->device, status->inode};
    const auto [known, is_new] = numbers_.try_emplace(found, next_number_);
    if (is_new) folders_.emplace(next_number_++, found);
    return known->second;
  }

  void forget(int folder) {
    if (const auto entry = folders_.extract(folder)) numbers_.erase(entry.mapped());
  }

  static bool read(std::vector<folder_event>& /*out*/) { return true; }

 private:
  using identity = std::pair<std::uint64_t, std::uint64_t>;

  std::map<identity, int> numbers_;
  std::map<int, identity> folders_;
  int next_number_ = 0;
};

#endif

}  // namespace firn::detail
