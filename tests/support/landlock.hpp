#pragma once

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdint>
#include <string>

// Linux's Landlock, which keeps a thread and those it starts inside one folder. Older system headers lack its names.
namespace firn::testing::landlock {

inline constexpr long create_ruleset = 444;
inline constexpr long add_rule = 445;
inline constexpr long restrict_self = 446;

/// The first version that also governs TCP.
inline bool is_available() { return ::syscall(create_ruleset, nullptr, 0, 1) >= 4; }

/// From now on this thread works in `folder`, and can open, make or remove no file outside it, and reach no TCP port.
[[nodiscard]] inline bool confine_thread(const std::string& folder) {
  constexpr std::uint64_t every_use_of_a_file = (1U << 15U) - 1;
  constexpr std::uint64_t bind_and_connect = 3;
  const struct {
    std::uint64_t files = every_use_of_a_file;
    std::uint64_t network = bind_and_connect;
  } governed;
  const auto rules = static_cast<int>(::syscall(create_ruleset, &governed, sizeof governed, 0));
  const struct [[gnu::packed]] {
    std::uint64_t uses;
    std::int32_t beneath;
  } allowed{every_use_of_a_file, ::open(folder.c_str(), O_PATH | O_CLOEXEC)};
  const bool is_confined = ::syscall(add_rule, rules, 1, &allowed, 0) == 0 && ::unshare(CLONE_FS) == 0 &&
                           ::chdir(folder.c_str()) == 0 && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                           ::syscall(restrict_self, rules, 0) == 0;
  ::close(allowed.beneath);
  ::close(rules);
  return is_confined;
}

}  // namespace firn::testing::landlock
