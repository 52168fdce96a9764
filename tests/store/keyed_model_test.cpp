#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "drops.hpp"

namespace keyed_model_test {

using namespace store_support;
using firn::database;
using firn::detail::transaction;

struct row {
  std::string shop;
  int half_size;
  std::string note;
  std::string file;
};

struct model {
  std::vector<row> rows;
  lines files;
  std::size_t columns = 3;
};

/// Loads by key, removes rows, forgets loads and undoes, in a table and in a list of its versions.
class random_user {
 public:
  explicit random_user(unsigned seed) : random_(seed), on_disk_(seed % 3 != 0), db_(open()) {
    db_.create("t", {}, {.undo_commits = kept});
    load();
    earlier_.clear();
    table().compact();
  }

  void act() {
    const unsigned choice = below(40);
    if (choice < 17) return load();
    if (choice < 21) return remove_rows();
    if (choice < 23) return forget_load();
    if (choice < 25) return add_column();
    if (choice < 33) return undo();
    if (choice == 33) return compact();
    if (choice == 34) return truncate();
    if (choice < 38) return checkpoint();
    if (on_disk_) db_ = open();
  }

  void check() const {
    const firn::snapshot found = table().snapshot();
    lines notes;
    for (const auto& note : found.column<std::string>("note")) notes.push_back(note.value());
    lines expected;
    for (const row& each : now_.rows) expected.push_back(each.note);
    REQUIRE(notes == expected);
    CHECK(found.size() == expected.size());
    CHECK(found.schema().size() == now_.columns);
    REQUIRE(found.loads().size() == now_.files.size());
    const std::vector<std::uint64_t> by_load = firn::detail::rows_by_load(found);
    for (std::size_t i = 0; i < now_.files.size(); ++i) {
      CHECK(found.loads()[i].file == now_.files[i]);
      const auto is_its = [&](const row& each) { return each.file == now_.files[i]; };
      CHECK(by_load[i + 1] == static_cast<std::uint64_t>(std::count_if(now_.rows.begin(), now_.rows.end(), is_its)));
    }
  }

  [[nodiscard]] bool is_sound() const { return db_.check().empty(); }

 private:
  static constexpr std::uint32_t kept = 4;

  [[nodiscard]] database open() const { return on_disk_ ? open_unsynced(folder_ / "db") : database::in_memory(); }
  [[nodiscard]] firn::table table() const { return db_.table("t"); }
  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }

  void keep_version() {
    earlier_.push_back(now_);
    if (earlier_.size() > kept) earlier_.erase(earlier_.begin());
  }

  /// Sizes are written as 7, 7.0 or 7.5, and the notes are so long that files are worth rewriting.
  void load() {
    keep_version();
    const std::string path = folder_ / fmt::format("{}.csv", ++count_);
    const std::size_t rows_before = now_.rows.size();
    std::set<std::pair<std::string, int>> keys;
    std::string text = "shop,size,note\n";
    const bool has_halves = below(3) == 0;
    for (unsigned left = 1 + below(20); left > 0; --left) {
      row added{below(2) == 0 ? "north" : "NA", static_cast<int>(has_halves ? below(24) : 2 * below(12)), "n", path};
      for (int i = 0; i < 100; ++i) added.note += fmt::format("{:x}", random_());
      const char* const end = added.half_size % 2 != 0 ? ".5" : has_halves ? ".0" : "";
      text += fmt::format("{},{}{},{}\n", added.shop, added.half_size / 2, end, added.note);
      std::erase_if(now_.rows, [&](const row& r) { return r.shop == added.shop && r.half_size == added.half_size; });
      keys.emplace(added.shop, added.half_size);
      now_.rows.push_back(std::move(added));
    }
    write_file(path, text);
    now_.files.push_back(path);
    for (const bool dry_run : {true, false}) {
      const auto done =
          firn::load(db_, "t", path, {.dry_run = dry_run, .key = {"shop", "size"}}, {.threads = 2, .block_size = 6000});
      CHECK(done.rows_inserted == now_.rows.size() - rows_before);
      CHECK(done.rows_replaced == keys.size() - done.rows_inserted);
    }
  }

  void remove_rows() {
    if (now_.rows.empty()) return;
    keep_version();
    transaction change(table());
    const std::size_t segment = below(firn::detail::segment_count(*change.base()));
    const firn::batch rows = firn::detail::open_segment(*change.base(), segment).read();
    const std::uint32_t gone = below(rows.rows);
    std::erase_if(now_.rows, [&](const row& r) { return r.note == rows.columns[2].get<std::string>(gone); });
    change.commit({.removed = {{segment, {gone}}}});
  }

  void forget_load() {
    if (now_.files.empty()) return;
    keep_version();
    const unsigned position = below(now_.files.size());
    std::erase_if(now_.rows, [&](const row& r) { return r.file == now_.files[position]; });
    now_.files.erase(now_.files.begin() + position);
    transaction(table()).commit({.forgotten_loads = {position}});
  }

  void add_column() {
    keep_version();
    ++now_.columns;
    table().add_column({fmt::format("c{}", ++count_), firn::type::text()});
  }

  void undo() {
    if (earlier_.empty()) {
      CHECK(mentions(refusal([&] { firn::undo(table()); }), "no commit left"));
      return;
    }
    const firn::undo_report done = firn::undo(table());
    CHECK(done.rows_before == now_.rows.size());
    now_ = earlier_.back();
    earlier_.pop_back();
    CHECK(done.rows_after == now_.rows.size());
  }

  void compact() {
    earlier_.clear();
    table().compact();
  }

  void truncate() {
    keep_version();
    now_ = {{}, {}, now_.columns};
    table().truncate();
  }

  /// Compacting another table writes one.
  void checkpoint() { db_.create(std::to_string(++count_), one_number()).compact(); }

  std::mt19937 random_;
  bool on_disk_;
  scratch_folder folder_;
  database db_;
  model now_;
  std::vector<model> earlier_;
  int count_ = 0;
};

TEST_CASE("loads by key, removals and undo agree with a list of the table's versions") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    random_user user(seed);
    for (int step = 0; step < 120; ++step) {
      INFO("seed ", seed, ", step ", step);
      user.act();
      user.check();
    }
    CHECK(user.is_sound());
  }
}

TEST_CASE("after any loads, unloads, reloads and undos, a table is what one load of its files gives") {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const scratch_folder folder;
    const auto db = open_unsynced(folder / "db");
    const firn::options opts{.key = seed % 2 == 0 ? lines{"id"} : lines{}};
    std::mt19937 random(seed);
    std::vector<lines> versions{{}};
    for (std::size_t step = 0, can_undo = 0; step < 40; ++step) {
      INFO("seed ", seed, ", step ", step);
      lines files = versions.back();
      const auto choice = files.size() < 2 ? 0 : random() % 8;
      if (choice < 4) {
        files.push_back(folder / fmt::format("{:02}.csv", step));
        std::string text = "id,note\n";
        for (int i = 0; i < 5; ++i) text += fmt::format("{},row {} of {}\n", random() % 20, i, step);
        write_file(files.back(), text);
        choice == 3 ? firn::reload(db.table("t"), files.back()) : firn::load(db, "t", files.back(), opts);
      } else if (choice < 6 || can_undo == 0) {
        const auto gone = files.begin() + static_cast<std::ptrdiff_t>(random() % files.size());
        firn::unload(db.table("t"), *gone);
        files.erase(gone);
      } else {
        firn::undo(db.table("t"));
        files.clear();
      }
      files.empty() ? versions.pop_back() : versions.push_back(files);
      can_undo = files.empty() ? can_undo - 1 : std::min<std::size_t>(can_undo + 1, 10);
      const auto whole = database::in_memory();
      firn::load(whole, "t", versions.back(), opts);
      REQUIRE(rows_of(db.table("t")) == rows_of(whole.table("t")));
      CHECK(db.table("t").snapshot().loads().size() == versions.back().size());
    }
  }
}

TEST_CASE("keys that do not fit into memory are matched all the same") {
  const auto rows = [](int count, int step, int keys, const char* note) {
    std::string text = "id,note\n";
    for (int i = 0; i < count; ++i) text += fmt::format("{},{}{}\n", i * step % keys, note, i);
    return text;
  };
  std::vector<lines> tables;
  for (const std::uint64_t memory : {std::uint64_t{1} << 30U, std::uint64_t{1} << 16U}) {
    const auto db = database::in_memory();
    const firn::options opts{.key = {"id"}, .memory_limit = memory};
    const firn::context ctx{.block_size = 8000};
    firn::load(db, "t", firn::bytes(rows(5000, 1, 5000, "a")), {}, ctx);
    firn::load(db, "t", firn::bytes(rows(3000, 2, 6000, "b")), opts, ctx);
    const auto done = firn::load(db, "t", firn::bytes(rows(9000, 11, 7000, "c")), opts, ctx);
    CHECK(done.rows_replaced == 5500);
    CHECK(done.rows_inserted == 1500);
    tables.push_back(rows_of(db.table("t")));
  }
  CHECK(tables[0].size() == 7000);
  CHECK(tables[0] == tables[1]);
}

TEST_CASE("a table whose rows are replaced day after day stops growing") {
  const scratch_folder folder;
  const auto db = open_unsynced(folder.path());
  std::mt19937 random(1);
  std::vector<std::uintmax_t> sizes;
  for (int day = 0; day < 100; ++day) {
    std::string text = "id,note\n";
    for (int id = day == 0 ? 0 : day % 5; id < 200; id += day == 0 ? 1 : 5) {
      text += fmt::format("{},n", id);
      for (int i = 0; i < 60; ++i) text += fmt::format("{:x}", random());
      text += '\n';
    }
    firn::load(db, "t", firn::bytes(text), {.key = {"id"}});
    sizes.push_back(size_of_folder(folder.path()));
  }
  CHECK(db.table("t").snapshot().size() == 200);
  CHECK(*std::max_element(sizes.begin(), sizes.end()) < 12 * sizes.front());  // 21 times as much was loaded.
}

TEST_CASE("a channel follows the key, and an undo takes its token back") {
  in_both_stores([](const database& db) {
    firn::load(db, "t", firn::bytes("id,state\n1,new\n"), {.key = {"id"}});
    auto rows = firn::open_channel(db, "t", "orders");
    rows.append(R"({"id": 1, "state": "packed"})");
    CHECK(rows.commit("1").rows_replaced == 1);
    rows.append(R"({"id": 1, "state": "wrong"})");
    rows.commit("2");
    CHECK(mentions(firn::undo(db.table("t")).notes.back().cause, "offset token \"1\""));
    CHECK(rows_of(db.table("t")) == lines{"1|packed"});
    CHECK(mentions(refusal([&] { rows.commit("3"); }), "open it again"));
    CHECK(firn::open_channel(db, "t", "orders").offset_token() == "1");
  });
}

TEST_CASE("the key follows a rename, keeps its columns, and can be changed") {
  in_both_stores([](const database& db) {
    firn::load(db, "t", firn::bytes("id,shop,n\n1,a,5\n2,a,6\n"), {.key = {"ID"}});
    const auto table = db.table("t");
    table.rename_column("id", "number");
    CHECK(table.snapshot().key() == lines{"number"});
    CHECK(mentions(refusal([&] { table.drop_column("number"); }), "part of the table's key"));
    CHECK(mentions(refusal([&] { firn::set_key(table, {"shop"}); }), "several rows with shop = a"));
    firn::set_key(table, {"shop", "n"});
    CHECK(firn::load(db, "t", firn::bytes("number,shop,n\n9,a,5\n")).rows_replaced == 1);
    firn::set_key(table, {});
    CHECK(firn::load(db, "t", firn::bytes("number,shop,n\n9,a,5\n")).key.empty());
    CHECK(table.snapshot().size() == 3);
  });
}

}  // namespace keyed_model_test
