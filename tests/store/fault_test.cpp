#include <doctest/doctest.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/store/disk/disk_store.hpp>

#include "drops.hpp"

namespace fault_test {

using namespace store_support;
using firn::database;
using firn::detail::file;

/// Calls `before(name)` ahead of each call that changes something, and once more halfway through a write that appends.
class watched_disk : public firn::detail::disk {
 public:
  std::function<void(std::string_view)> before = [](std::string_view) {};

  file open(const std::string& path, int flags) override {
    if ((flags & O_CREAT) != 0) tell("create");
    return disk::open(path, flags);
  }
  void write(const file& to, std::uint64_t offset, std::string_view bytes) override {
    tell("write");
    if (offset >= size_of(to)) {
      disk::write(to, offset, bytes.substr(0, bytes.size() / 2));
      tell("write");
    }
    disk::write(to, offset, bytes);
  }
  // Nothing here outlasts the test, so the syncs need not reach the device.
  void sync(const file& /*of*/) override { tell("sync"); }
  void sync_folder(const std::string& /*path*/) override { tell("sync folder"); }
  void truncate(const file& of, std::uint64_t size) override {
    tell("truncate");
    disk::truncate(of, size);
  }
  void rename(const std::string& from, const std::string& to) override {
    tell("rename");
    disk::rename(from, to);
  }
  void remove(const std::string& path) override {
    tell("remove");
    disk::remove(path);
  }

 private:
  void tell(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    before(name);
  }

  std::mutex mutex_;
};

database open_on(const std::string& path, std::shared_ptr<firn::detail::disk> io = std::make_shared<watched_disk>()) {
  return database(firn::detail::open_disk_store(path, true, std::move(io)));
}

/// A store before a commit, the commit, and what it should lead to.
class scenario {
 public:
  enum kind : std::uint8_t {
    first_load,
    evolving_load,
    load_with_upkeep,
    settling_load,
    keyed_load,
    keyed_load_with_upkeep,
    replaced_row,
    undo,
    undo_of_first_load,
    unload,
    unload_by_key,
    reload,
    kinds
  };

  explicit scenario(int wanted) : kind_(static_cast<kind>(wanted)) {
    for (const char* name : {"before", "in"}) std::filesystem::create_directory(folder_ / name);
    kind_ <= load_with_upkeep ? prepare_load() : prepare_change(open_on(folder_ / "before"));
    const database trial = open_on(fresh_copy());
    before = state_of(trial);
    run(trial);
    after = state_of(trial);
    REQUIRE(before != after);
  }

  [[nodiscard]] std::string fresh_copy() const {
    std::filesystem::remove_all(folder_ / "copy");
    std::filesystem::copy(folder_ / "before", folder_ / "copy");
    return folder_ / "copy";
  }

  void run(const database& db) const {
    switch (kind_) {
      case settling_load:
      case keyed_load:
      case keyed_load_with_upkeep: return load_by_key(db, folder_ / "in");
      case replaced_row: return replace_first_row(db);
      case undo:
      case undo_of_first_load: return void(firn::undo(db.table("t")));
      case unload:
      case unload_by_key: return void(firn::unload(db.table("t"), folder_ / "in/b.csv"));
      case reload: return void(firn::reload(db.table("t"), folder_ / "in"));
      default: return load_files(db, folder_ / "in", true);
    }
  }

  /// Returns whether the commit is in the store. Either way a rerun of a load must end with every row once.
  [[nodiscard]] bool recovers(const std::string& path) const {
    const database db = open_on(path);
    const std::string found = state_of(db);
    CHECK((found == before || found == after));
    if (found == before || kind_ <= keyed_load_with_upkeep) run(db);
    static_cast<void>(firn::detail::transaction(db, "t"));  // A first writer removes what a crash left.
    CHECK(state_of(db) == after);
    CHECK(db.check().empty());
    CHECK(names_in(path).size() == (kind_ == undo_of_first_load ? 1 : 2));
    return found == after;
  }

  std::string before;
  std::string after;

 private:
  void prepare_load() const {
    if (kind_ != first_load) {
      write_drop(folder_ / "in/a.csv", 0, 3);
      load_files(open_on(folder_ / "before"), folder_ / "in");
    }
    if (kind_ == load_with_upkeep) make_upkeep_due(open_on(folder_ / "before"));
    write_drop(folder_ / "in/b.csv", 100, 3, "other");
    write_drop(folder_ / "in/c.csv", 1000, 2);
  }

  void prepare_change(const database& db) const {
    const bool has_key = kind_ != unload && kind_ != replaced_row;
    const auto load = [&] { has_key ? load_by_key(db, folder_ / "in") : load_files(db, folder_ / "in"); };
    if (kind_ == settling_load) {
      write_file(folder_ / "in/a.csv", "id,n\n03/01/2024,1\n03/02/2024,2\n03/03/2024,3\n");
      load();
      return write_file(folder_ / "in/b.csv", "id,n\n03/13/2024,4\n3/1/2024,5\n");
    }
    write_drop(folder_ / "in/a.csv", 0, 6);
    load();
    if (kind_ == undo_of_first_load) return;
    if (kind_ == keyed_load_with_upkeep) return make_rewriting_due(db);
    write_drop(folder_ / "in/b.csv", 5, 6, "other");
    if (kind_ != keyed_load) load();
    write_drop(folder_ / "in/c.csv", 1, 1);
  }

  /// So that the load is followed by the rewriting of a segment, and of a file that undo needs a part of.
  void make_rewriting_due(const database& db) const {
    db.table("t").configure({.undo_commits = 1});
    write_heavy_drop(folder_ / "in/b.csv", 100, 100);
    load_by_key(db, folder_ / "in");
    write_drop(folder_ / "in/c.csv", 100, 100);
    load_by_key(db, folder_ / "in");
    write_heavy_drop(folder_ / "in/d.csv", 200, 6);
    write_drop(folder_ / "in/e.csv", 203, 3);
  }

  /// So that the load is followed by a compaction, the rewriting of a file and a checkpoint.
  void make_upkeep_due(const database& db) const {
    std::string wasted = "id,note\n7,";
    for (int i = 0; i < 20'000; ++i) wasted += fmt::format("{:x}", firn::detail::checksum_of(std::to_string(i)) >> 24U);
    write_file(folder_ / "in/b.csv", wasted + '\n');
    for (int i = 0; i < 61; ++i) write_drop(folder_ / fmt::format("in/small{}.csv", i), i, 1);
    load_files(db, folder_ / "in");
    db.table("t").configure({.undo_commits = 0});
    for (std::uint64_t commit = 4; commit < 127; ++commit) {
      firn::detail::transaction(db, "").commit_properties({{"filler", std::string(600, 'x')}});
    }
  }

  kind kind_;
  scratch_folder folder_;
};

TEST_CASE("each write, sync and rename of each kind of commit fails in turn") {
  std::set<std::string, std::less<>> failed_calls;
  for (int kind = 0; kind < scenario::kinds; ++kind) {
    const scenario job(kind);
    for (const bool keeps_failing : {false, true}) {
      // It ends with a load that makes too few calls to fail.
      for (int failing = 0, calls = 0; failing <= calls; ++failing) {
        INFO("scenario ", kind, ", call ", failing, keeps_failing ? " and all after it" : "");
        const auto io = std::make_shared<watched_disk>();
        calls = 0;
        io->before = [&](std::string_view name) {
          if (const int call = calls++; call < failing || (call > failing && !keeps_failing)) return;
          failed_calls.emplace(fmt::format("{} {}", kind, name));
          firn::detail::throw_system("cannot write", "somewhere", ENOSPC);
        };
        const std::string path = job.fresh_copy();
        const std::string message = refusal([&] { job.run(open_on(path, io)); });
        CHECK((message.empty() || mentions(message, "No space left")));
        const bool is_in = job.recovers(path);
        // A commit whose sync failed cannot be taken back on a disk that has stopped working.
        if (message.empty() || !keeps_failing) CHECK(is_in == message.empty());
      }
    }
  }
  for (const char* call : {"0 rename", "1 write", "1 sync", "2 create", "2 sync folder", "2 remove", "2 rename",
                           "5 create", "5 remove", "8 remove"}) {
    CHECK_MESSAGE(failed_calls.contains(call), std::string(call));
  }
}

using folder_image = std::map<std::string, std::string>;

std::string restored(const folder_image& image, const std::string& path) {
  std::filesystem::remove_all(path);
  std::filesystem::create_directory(path);
  for (const auto& [name, bytes] : image) write_file(path + '/' + name, bytes);
  return path;
}

/// Knows what has been synced, and so what a loss of power could leave.
class volatile_disk final : public watched_disk {
 public:
  explicit volatile_disk(std::string folder) : folder_(std::move(folder)), durable_names_(names_now()) {
    for (const auto& entry : durable_names_) durable_[inode_of(*entry.second)] = content_of(*entry.second);
  }

  void sync(const file& of) override {
    watched_disk::sync(of);
    kept_open_.push_back(std::make_shared<file>(of.path(), O_RDONLY));
    durable_[inode_of(of)] = content_of(*kept_open_.back());
  }
  void sync_folder(const std::string& path) override {
    watched_disk::sync_folder(path);
    for (const auto& entry : std::exchange(durable_names_, names_now())) kept_open_.push_back(entry.second);
  }

  /// The bits of `lost` say which changes that were not synced are gone: the names', the logs', the segments'.
  folder_image after_power_loss(unsigned lost) {
    folder_image left;
    for (const auto& [name, opened] : (lost & 1U) != 0 ? durable_names_ : names_now()) {
      const bool is_lost = (lost & (name.starts_with("firn.log") ? 2U : 4U)) != 0;
      left[name] = is_lost ? durable_[inode_of(*opened)] : content_of(*opened);
    }
    return left;
  }

 private:
  using names = std::map<std::string, std::shared_ptr<file>>;

  static ino_t inode_of(const file& opened) { return opened.status().inode; }
  [[nodiscard]] names names_now() const {
    names found;
    for (const auto& name : names_in(folder_)) found[name] = std::make_shared<file>(folder_ + '/' + name, O_RDONLY);
    return found;
  }

  std::string folder_;
  names durable_names_;
  std::map<ino_t, std::string> durable_;
  std::vector<std::shared_ptr<file>> kept_open_;  // So that no inode is used again.
};

TEST_CASE("a loss of power at any call leaves the store as before or after, and after once the call has returned") {
  const scratch_folder folder;
  for (int kind = 0; kind < scenario::kinds; ++kind) {
    const scenario job(kind);
    const std::string path = job.fresh_copy();
    const auto io = std::make_shared<volatile_disk>(path);
    std::map<folder_image, bool> has_the_commit;
    const auto always_has_the_commit = [&](std::string_view call) {
      bool always = true;
      for (unsigned lost = 0; lost < 8; ++lost) {
        INFO("scenario ", kind, ", before ", call, ", lost ", lost);
        const auto [tried, is_new] = has_the_commit.try_emplace(io->after_power_loss(lost));
        if (is_new) tried->second = job.recovers(restored(tried->first, folder / "left"));
        always = always && tried->second;
      }
      return always;
    };
    io->before = always_has_the_commit;
    job.run(open_on(path, io));
    CHECK(always_has_the_commit("the end"));
  }
}

TEST_CASE("a commit that follows a checkpoint outlasts a loss of power") {
  const scratch_folder folder;
  const scenario job(scenario::evolving_load);
  const std::string path = job.fresh_copy();
  const auto io = std::make_shared<volatile_disk>(path);
  open_on(path, io).table("t").compact();
  job.run(open_on(path, io));
  for (unsigned lost = 0; lost < 8; ++lost) CHECK(job.recovers(restored(io->after_power_loss(lost), folder / "left")));
}

TEST_CASE("a commit to a table that has rows takes two syncs") {
  const scenario job(scenario::evolving_load);
  const auto io = std::make_shared<watched_disk>();
  int syncs = 0;
  io->before = [&](std::string_view name) { syncs += name.starts_with("sync") ? 1 : 0; };
  job.run(open_on(job.fresh_copy(), io));
  CHECK(syncs == 2);
}

}  // namespace fault_test
