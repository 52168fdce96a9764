#pragma once

#include <fcntl.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <optional>
#include <string>

#include <firn/os/file.hpp>
#include <firn/os/platform.hpp>

#if FIRN_LINUX_CALLS
#include <sys/vfs.h>
#endif

namespace firn::detail {

#if FIRN_LINUX_CALLS

/// Whether any process has the file open for writing. Linux tells by refusing a read lease, but only to the file's
/// owner and the superuser.
inline std::optional<bool> is_open_for_writing(const std::string& path) {
  const int fd = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return std::nullopt;
  const file opened(fd, path);
  // A writer that came during the lease would send SIGIO, which ends a program. This signal is ignored.
  if (::fcntl(fd, F_SETSIG, SIGURG) != 0) return std::nullopt;
  if (::fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
    ::fcntl(fd, F_SETLEASE, F_UNLCK);
    return false;
  }
  struct statfs system{};
  if (errno != EAGAIN || ::fstatfs(fd, &system) != 0) return std::nullopt;
  // These give the same answer whenever their server has granted no lease of its own.
  constexpr std::uint32_t nfs = 0x6969;
  constexpr std::uint32_t cifs = 0xFF53'4D42;
  constexpr std::uint32_t smb2 = 0xFE53'4D42;
  const auto kind = static_cast<std::uint32_t>(system.f_type);
  if (kind == nfs || kind == cifs || kind == smb2) return std::nullopt;
  return true;
}

#else

/// POSIX has no way to tell.
inline std::optional<bool> is_open_for_writing(const std::string& /*path*/) { return std::nullopt; }

#endif

}  // namespace firn::detail
