#include <doctest/doctest.h>

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <string>

#include <firn/store/disk/disk_store.hpp>

#include <firn/store/database.hpp>

#include "files.hpp"
#include "sample.hpp"
#include "support.hpp"

namespace disk_test {

using namespace store_support;
using firn::database;
using firn::type;
using firn::detail::log_header;
using firn::detail::transaction;

/// A store whose table `t` has the rows 0 and 1, from two commits.
struct small_store {
  scratch_folder folder;
  std::string log = folder / "firn.log";
  std::string segments = folder / "0000000002.segments";
  std::string log_after_one_row;

  small_store() {
    const auto table = open().create("t", one_number());
    append(table, {counting(0, 1)}, "a");
    log_after_one_row = content_of(log);
    append(table, {counting(1, 1)}, "b");
  }
  [[nodiscard]] database open() const { return database::open(folder.path()); }
  [[nodiscard]] lines rows() const { return rows_of(open().table("t")); }
};

firn::column noise(std::size_t rows) {
  firn::column_builder builder(type::number(18));
  for (std::size_t i = 0; i < rows; ++i) builder.append(firn::decimal{store_sample::scattered(i)});
  return builder.finish();
}

void check_same(const database& found, const database& expected) {
  REQUIRE(found.tables().size() == 1);
  const auto ours = found.table("sample").snapshot();
  const auto theirs = expected.table("sample").snapshot();
  CHECK(ours.schema() == theirs.schema());
  CHECK(ours.settings() == theirs.settings());
  CHECK(rows_of(ours) == rows_of(theirs));
  REQUIRE(ours.changes().size() == 3);
  CHECK(ours.changes()[1].after == theirs.changes()[1].after);
  REQUIRE(ours.loads().size() == 2);
  firn::load_record load = ours.loads().front();
  CHECK(load.time.micros > 0);
  load.time = theirs.loads().front().time;
  CHECK(load == theirs.loads().front());
  CHECK(firn::detail::properties_of(ours).at("offset") == "b.csv");
  CHECK(firn::detail::properties_of(found).at("stage") == "/in");
  CHECK(found.check().empty());
}

TEST_CASE("a new store and the kept one open with all that was put in them") {
  const auto expected = database::in_memory();
  store_sample::fill(expected, 130);
  const scratch_folder folder;
  store_sample::fill(database::open(folder / "new/store"), 130);
  check_same(database::open_existing(folder / "new/store/"), expected);

  std::filesystem::copy("tests/store/kept_store_v1", folder / "kept");
  const auto kept = database::open(folder / "kept");
  check_same(kept, expected);
  const auto sample = kept.table("sample").snapshot();
  CHECK(firn::detail::open_segment(sample, 0).shredded(sample.schema().index_of("extra"), lines{"n"}, type::text()));
  kept.table("sample").compact();
  check_same(kept, expected);
}

TEST_CASE("a folder that is no store is refused and left alone") {
  const scratch_folder folder;
  write_file(folder / "notes.txt", "mine");
  CHECK(mentions(refusal([&] { database::open(folder.path()); }), "not a firn store"));
  CHECK(mentions(refusal([&] { database::open(folder / "notes.txt"); }), "it is a file"));
  CHECK(mentions(refusal([&] { database::open_existing(folder / "missing"); }), "no such folder"));
  CHECK(names_in(folder.path()) == lines{"notes.txt"});
}

TEST_CASE("a newer format is refused by its number") {
  const small_store store;
  std::string log = content_of(store.log);
  log[log_header::magic.size()] = 7;
  write_file(store.log, log);
  CHECK(mentions(refusal([&] { return store.open(); }), "format version 7, and this firn reads up to version 2"));
}

TEST_CASE("names never become paths") {
  const scratch_folder folder;
  const lines names{"", "..", "../out", "firn.log", std::string("nul\0byte", 8), std::string(5000, 'x'), "\xFF/\n"};
  for (const std::string& name : names) {
    append(database::open(folder / "db").create(name, {{{name, type::number(18)}}}), {counting(7, 1)});
  }
  for (const std::string& name : names) CHECK(rows_of(database::open(folder / "db").table(name)) == lines{"7"});
  CHECK(names_in(folder.path()) == lines{"db"});
  for (const std::string& name : names_in(folder / "db")) {
    CHECK((name == "firn.log" || firn::detail::store_folder::number_in(name)));
  }
}

TEST_CASE("any changed or missing byte is reported by its file, and never read as data") {
  const small_store store;
  for (const std::string& path : {store.log, store.segments}) {
    const auto opened_before = store.open();
    const std::string sound = content_of(path);
    for (std::size_t i = 0; i < sound.size(); ++i) {
      std::string flipped = sound;
      flipped[i] = static_cast<char>(flipped[i] ^ (1 << (i % 8)));
      for (const std::string& damaged : {flipped, sound.substr(0, i)}) {
        write_file(path, damaged);
        INFO(path, ", byte ", i);
        CHECK(mentions(refusal([&] { return store.rows(); }), path));
        const auto found = opened_before.check();
        CHECK((found.size() == 1 && found.front().file == path));
      }
    }
    write_file(path, sound);
  }
  CHECK(store.rows() == lines{"0", "1"});
}

TEST_CASE("a damaged log stops writers before they remove anything") {
  const small_store store;
  const auto opened_before = store.open();
  const std::string segments = content_of(store.segments);
  write_file(store.log, content_of(store.log).substr(0, store.log_after_one_row.size()));
  CHECK(mentions(refusal([&] { opened_before.table("t").compact(); }), "damaged"));
  CHECK(content_of(store.segments) == segments);
}

TEST_CASE("a table whose file is missing is reported and can be dropped") {
  const small_store store;
  std::filesystem::remove(store.segments);
  CHECK(mentions(refusal([&] { return store.rows(); }), store.segments));
  CHECK(store.open().check().size() == 1);
  store.open().drop("t");
  CHECK(store.open().check().empty());
}

TEST_CASE("a commit that was cut off is no damage, and one that lacks only its seal counts") {
  const small_store store;
  const std::string record = content_of(store.log).substr(store.log_after_one_row.size());
  const std::string segments = content_of(store.segments);
  for (std::size_t written = 0; written <= record.size(); ++written) {
    for (const std::size_t zeros : {std::size_t{0}, record.size() - written}) {
      const std::string tail = record.substr(0, written) + std::string(zeros, '\0');
      write_file(store.log, store.log_after_one_row + tail);
      write_file(store.segments, segments);
      lines expected = tail == record ? lines{"0", "1"} : lines{"0"};
      CAPTURE(written);
      CHECK(store.rows() == expected);
      append(store.open().table("t"), {counting(9, 1)});
      expected.emplace_back("9");
      CHECK(store.rows() == expected);
    }
  }
}

TEST_CASE("a reader neither waits for a commit that is being made nor sees it") {
  const small_store store;
  write_file(store.log, store.log_after_one_row + content_of(store.log).substr(store.log_after_one_row.size()));
  firn::detail::disk io;
  const firn::detail::file log(store.log, O_RDONLY);
  const firn::detail::file_lock as_a_writer(io, log, LOCK_EX);
  CHECK(store.rows() == lines{"0"});
}

TEST_CASE("what no commit refers to is removed, and nothing else") {
  const small_store store;
  const std::string segments = content_of(store.segments);
  for (const char* name : {"0000000077.segments", "firn.log.new", "77.segments", "notes.txt"}) {
    write_file(store.folder / name, "x");
  }
  write_file(store.segments, segments + "left by a crash");
  for (const char* table : {"t", "new"}) CHECK(transaction(store.open(), table).stage({9, {noise(9)}}).rows() == 9);
  CHECK(names_in(store.folder.path()) == lines{"0000000002.segments", "77.segments", "firn.log", "notes.txt"});
  CHECK(content_of(store.segments) == segments);
  store.open().table("t").truncate();
  CHECK(content_of(store.segments) == segments);
  store.open().table("t").configure({.undo_commits = 0});
  CHECK_FALSE(std::filesystem::exists(store.segments));
}

TEST_CASE("replaced rows give their room back, while snapshots of other handles stay readable") {
  const scratch_folder folder;
  const auto table = database::open(folder.path()).create("t", one_number());
  append(table, {counting(0, 2)}, "small");
  append(table, {noise(20'000)}, "large");
  const auto reader = database::open(folder.path());
  const auto before = reader.table("t").snapshot();
  append(table, {counting(2, 1)}, "large", true);
  for (int i = 0; i < 10; ++i) {
    CHECK(size_of_folder(folder.path()) > 20'000);
    append(table, {counting(2, 1)}, "large", true);
  }
  CHECK(size_of_folder(folder.path()) < 4000);
  table.compact();
  CHECK(rows_of(reader.table("t")) == lines{"0", "1", "2"});
  CHECK(rows_of(before).size() == 20'002);
}

TEST_CASE("compacting removes a dropped column's values") {
  const scratch_folder folder;
  const auto table = database::open(folder.path()).create("t", {{{"n", type::number(18)}, {"x", type::number(18)}}});
  append(table, {counting(0, 5000), noise(5000)});
  table.drop_column("x");
  table.compact();
  CHECK(size_of_folder(folder.path()) < 2000);
  CHECK(rows_of(table).back() == "4999");
}

TEST_CASE("checkpoints keep the log from growing with the number of commits") {
  const scratch_folder folder;
  const auto db = database::open(folder.path());
  const auto reader = database::open(folder.path());
  for (int i = 0; i < 300; ++i) {
    const std::string token = std::string(1000, 'x') + std::to_string(i);
    transaction(db, "").commit_properties({{"token", token}});
    REQUIRE(firn::detail::properties_of(reader).at("token") == token);
  }
  CHECK(size_of_folder(folder.path()) < 150'000);
}

TEST_CASE("a new column costs the log its own size, however many the table has") {
  const scratch_folder folder;
  firn::schema columns;
  for (int i = 0; i < 500; ++i) columns.fields.push_back({"column" + std::to_string(i), type::text()});
  const auto table = database::open(folder.path()).create("t", columns);
  const auto before = size_of_folder(folder.path());
  table.add_column({"last", type::date()});
  CHECK(size_of_folder(folder.path()) - before < 200);
  table.rename_column("column498", "renamed");
  table.drop_column("last");
  table.drop_column("column0");
  const firn::schema read = database::open(folder.path()).table("t").snapshot().schema();
  REQUIRE(read.size() == 499);
  CHECK((read[0].name == "column1" && read[497].name == "renamed" && read[498].id == 500));
}

}  // namespace disk_test
