#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <random>
#include <string>
#include <thread>

#include "drops.hpp"

namespace kill_test {

using namespace store_support;
using firn::database;
using clock = std::chrono::steady_clock;

constexpr int days = 3;

/// Loads day after day, and compacts in between. `loaded(db)` follows each load.
template <class Loaded>
void load_days(const database& db, const scratch_folder& folder, const Loaded& loaded) {
  for (int day = 0; day < days; ++day) {
    load_files(db, folder / std::to_string(day));
    loaded(db);
    if (day == 1) db.table("t").compact();
  }
}

struct outcome {
  bool was_killed;
  std::size_t loads_reported;
};

outcome load_in_child(const scratch_folder& folder, clock::duration patience) {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const firn::detail::file reports(ends[0], "pipe");
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    const firn::detail::file to_parent(ends[1], "pipe");
    const auto work = [&] {
      load_days(database::open(folder / "db"), folder, [&](const database&) { to_parent.write("."); });
    };
    ::_exit(refusal(work).empty() ? 0 : 1);
  }
  ::close(ends[1]);
  std::this_thread::sleep_for(patience);
  ::kill(child, SIGKILL);
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  REQUIRE((WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 0));
  std::array<char, days> dots{};
  return {WIFSIGNALED(status), reports.read_some(dots)};
}

TEST_CASE("a loading process is killed at 200 seeded moments") {
  const scratch_folder folder;
  for (int day = 0; day < days; ++day) {
    write_drop(folder / fmt::format("{}/a.csv", day), 1000 * day, 6);
    write_drop(folder / fmt::format("{}/b.csv", day), (1000 * day) + 500, 2, fmt::format("new_on_day_{}", day));
  }
  lines states{"no table"};
  const auto start = clock::now();
  load_days(database::open(folder / "db"), folder, [&](const database& db) { states.push_back(state_of(db)); });
  auto span = clock::now() - start;

  std::mt19937 random(3);
  int cut_short = 0;
  for (int kills = 0; kills < 200;) {
    std::filesystem::remove_all(folder / "db");
    const auto patience = span * (random() % 1000) / 1000;
    const outcome child = load_in_child(folder, patience);
    // The moments follow the machine's pace, so that they keep falling all over the child's work.
    span += child.was_killed ? span / 100 : -span / 10;
    kills += child.was_killed ? 1 : 0;
    const database db = open_unsynced(folder / "db");
    const std::string found = state_of(db);
    const auto loads_kept = static_cast<std::size_t>(std::find(states.begin(), states.end(), found) - states.begin());
    CHECK((loads_kept >= child.loads_reported && loads_kept <= std::min<std::size_t>(child.loads_reported + 1, days)));
    cut_short += loads_kept > 0 && loads_kept < days ? 1 : 0;
    load_days(db, folder, [](const database&) {});
    CHECK(state_of(db) == states.back());
    CHECK(db.check().empty());
    CHECK(names_in(folder / "db").size() == 2);
  }
  CHECK(cut_short > 0);
}

}  // namespace kill_test
