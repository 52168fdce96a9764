#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "drops.hpp"

namespace kill_test {

using namespace store_support;
using firn::database;
using clock = std::chrono::steady_clock;

/// Each is one commit, with the upkeep after it.
using steps = std::vector<std::function<void(const database&)>>;

struct outcome {
  bool was_killed;
  std::size_t steps_reported;
};

outcome run_in_child(const scratch_folder& folder, const steps& all, clock::duration patience) {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const firn::detail::file reports(ends[0], "pipe");
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    const firn::detail::file to_parent(ends[1], "pipe");
    const auto work = [&] {
      const auto db = database::open(folder / "db");
      for (const auto& step : all) {
        step(db);
        to_parent.write(".");
      }
    };
    ::_exit(refusal(work).empty() ? 0 : 1);
  }
  ::close(ends[1]);
  std::this_thread::sleep_for(patience);
  ::kill(child, SIGKILL);
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  REQUIRE((WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 0));
  std::array<char, 64> dots{};
  return {WIFSIGNALED(status), reports.read_some(dots)};
}

/// After each kill, the store must be as the last step that was reported left it, or the one after it.
void kill_at_seeded_moments(const scratch_folder& folder, const steps& all, int moments) {
  lines states{"no table"};
  const auto start = clock::now();
  for (const auto& step : all) {
    const auto db = database::open(folder / "db");
    step(db);
    states.push_back(state_of(db));
  }
  auto span = clock::now() - start;

  std::mt19937 random(3);
  int cut_short = 0;
  for (int kills = 0; kills < moments;) {
    std::filesystem::remove_all(folder / "db");
    const auto patience = span * (random() % 1000) / 1000;
    const outcome child = run_in_child(folder, all, patience);
    // The moments follow the machine's pace, so that they keep falling all over the child's work.
    span += child.was_killed ? span / 100 : -span / 10;
    kills += child.was_killed ? 1 : 0;
    const database db = open_unsynced(folder / "db");
    const std::string found = state_of(db);
    const std::size_t done = child.steps_reported + (found == states[child.steps_reported] ? 0 : 1);
    REQUIRE(found == states.at(done));
    cut_short += done > 0 && done < all.size() ? 1 : 0;
    for (std::size_t i = done; i < all.size(); ++i) all[i](db);
    static_cast<void>(firn::detail::transaction(db, "t"));  // A first writer removes what a crash left.
    CHECK(state_of(db) == states.back());
    CHECK(db.check().empty());
    CHECK(names_in(folder / "db").size() == 2);
  }
  CHECK(cut_short > 0);
}

TEST_CASE("a loading process is killed at 200 seeded moments") {
  const scratch_folder folder;
  steps all;
  for (int day = 0; day < 3; ++day) {
    write_drop(folder / fmt::format("{}/a.csv", day), 1000 * day, 6);
    write_drop(folder / fmt::format("{}/b.csv", day), (1000 * day) + 500, 2, fmt::format("new_on_day_{}", day));
    all.emplace_back([&folder, day](const database& db) { load_files(db, folder / std::to_string(day)); });
    if (day == 1) all.emplace_back([](const database& db) { db.table("t").compact(); });
  }
  kill_at_seeded_moments(folder, all, 200);
}

TEST_CASE("a process that replaces, unloads, reloads and undoes is killed at 100 seeded moments") {
  const scratch_folder folder;
  write_heavy_drop(folder / "a.csv", 0, 6);
  write_drop(folder / "b.csv", 3, 8, "other");
  write_drop(folder / "c.csv", 500, 2);
  write_file(folder / "d.csv", "id,sold\n600,03/01/2024\n");
  write_file(folder / "e.csv", "id,sold\n601,03/13/2024\n");
  const auto undo = [](const database& db) { firn::undo(db.table("t")); };
  steps all;
  for (const char* name : {"a.csv", "b.csv", "d.csv", "e.csv"}) {
    all.emplace_back([&folder, name](const database& db) { load_by_key(db, folder / name); });
  }
  all.insert(all.end(), {replace_first_row, undo});
  all.emplace_back([&](const database& db) { firn::reload(db.table("t"), folder / "c.csv"); });
  for (const char* name : {"c.csv", "b.csv"}) {
    all.emplace_back([&folder, name](const database& db) { firn::unload(db.table("t"), folder / name); });
  }
  all.insert(all.end(), {undo, undo});
  kill_at_seeded_moments(folder, all, 100);
}

}  // namespace kill_test
