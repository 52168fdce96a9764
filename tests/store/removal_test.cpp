#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <firn/store/lookups.hpp>

#include "files.hpp"
#include "sample.hpp"
#include "support.hpp"

namespace removal_test {

using namespace store_support;
using firn::database;
using firn::type;
using firn::detail::transaction;

std::uint64_t nulls_in(const firn::snapshot& rows, std::size_t column) {
  std::uint64_t nulls = 0;
  for (std::size_t i = 0; i < firn::detail::segment_count(rows); ++i) {
    nulls += firn::detail::open_segment(rows, i).summary(column).null_count;
  }
  return nulls;
}

TEST_CASE("rows of every type are removed round after round, and the others stay as they were") {
  in_both_stores([](const database& db) {
    store_sample::fill(db, 130);
    const auto table = db.table("sample");
    lines expected = rows_of(table);
    std::mt19937 random(5);
    while (!expected.empty()) {
      transaction change(table);
      firn::detail::commit_request request;
      lines left;
      std::size_t next = 0;
      for (std::size_t i = 0; i < firn::detail::segment_count(*change.base()); ++i) {
        request.removed.push_back({i});
        const std::size_t rows = firn::detail::open_segment(*change.base(), i).rows();
        for (std::uint32_t row = 0; row < rows; ++row, ++next) {
          random() % 7 == 0 ? request.removed.back().rows.push_back(row) : left.push_back(expected[next]);
        }
      }
      const firn::snapshot after = change.commit(std::move(request)).after;
      expected = std::move(left);
      REQUIRE(rows_of(after) == expected);
      CHECK(after.size() == expected.size());
      for (std::size_t c = 0; c < after.schema().size(); ++c) {
        std::uint64_t nulls = 0;
        for (const firn::batch& rows : after.batches({after.schema()[c].name})) nulls += rows.columns[0].null_count();
        CHECK(nulls_in(after, c) == nulls);
      }
    }
    CHECK(db.check().empty());
  });
}

TEST_CASE("removing a few rows writes no segment, and a new handle sees them gone") {
  const scratch_folder folder;
  const auto table = database::open(folder.path()).create("t", one_number());
  append(table, {counting(0, 9)}, "a");
  const std::string stored = content_of(folder / "0000000002.segments");
  transaction(table).commit({.removed = {{0, {1, 8}}}});
  transaction(table).commit({.removed = {{0, {1}}}});
  CHECK(content_of(folder / "0000000002.segments") == stored);
  const firn::snapshot read = database::open(folder.path()).table("t").snapshot();
  CHECK(rows_of(read) == lines{"0", "3", "4", "5", "6", "7"});
  CHECK(firn::detail::rows_by_load(read) == std::vector<std::uint64_t>{0, 6});
  CHECK(firn::detail::was_edited(read));
  CHECK(mentions(refusal([&] { transaction(table).commit({.removed = {{0, {6}}}}); }), "not there"));
  table.truncate();
  CHECK_FALSE(firn::detail::was_edited(table.snapshot()));
}

TEST_CASE("a forgotten load takes its rows along, and the others keep their files") {
  in_both_stores([](const database& db) {
    const auto table = db.create("t", one_number());
    for (int i = 0; i < 4; ++i) append(table, {counting(10 * i, 2)}, std::to_string(i));
    table.compact();
    transaction(table).commit({.forgotten_loads = {1}});
    CHECK(firn::detail::rows_by_load(table.snapshot()) == std::vector<std::uint64_t>{0, 2, 2, 2});
    CHECK(firn::detail::last_load(table.snapshot(), "1") == nullptr);
    append(table, {counting(7, 1)}, "2", true);
    CHECK(rows_of(table) == lines{"0", "1", "30", "31", "7"});
  });
}

TEST_CASE("a removed number need not fit the column's later type") {
  in_both_stores([](const database& db) {
    const auto table = db.create("t", {{{"n", type::number(38)}}});
    const firn::decimal huge{firn::detail::power_of_ten(37)};
    append(table, {column_of(type::number(38), {huge, firn::decimal{1}, firn::decimal{2}, firn::decimal{3}})});
    firn::schema finer = table.snapshot().schema();
    finer.fields[0].type = type::number(38, 2);
    transaction(table).commit({.columns = finer, .removed = {{0, {0}}}, .numbers_checked = true});
    CHECK(rows_of(table) == lines{"1.00", "2.00", "3.00"});
    CHECK(nulls_in(table.snapshot(), 0) == 0);
  });
}

}  // namespace removal_test
