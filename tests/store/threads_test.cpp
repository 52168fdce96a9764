#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include <firn/core/parallel.hpp>
#include <firn/store/database.hpp>

#include "sample.hpp"
#include "support.hpp"

namespace threads_test {

using namespace store_support;
using firn::database;
using firn::detail::transaction;

constexpr int commits_each = 80;
constexpr std::int64_t rows_each = 4;

/// Each commit goes on counting from the table's last row, so a lost or torn commit leaves a gap.
void keep_counting(const database& db) {
  for (int i = 0; i < commits_each; ++i) {
    transaction change(db, "t");
    const auto next = static_cast<std::int64_t>(change.base()->size());
    const auto half = [&](std::int64_t first) {
      return change.stage({rows_each / 2, {counting(first, rows_each / 2)}});
    };
    change.commit({.rows = {{half(next), {}, 0}, {half(next + (rows_each / 2)), {}, 0}},
                   .loads = {{.identity = std::to_string(next)}}});
    if (i % 25 == 24) db.table("t").compact();
  }
}

bool is_whole(const firn::snapshot& now) {
  std::int64_t expected = 0;
  for (const auto number : now.column<std::int64_t>("n")) {
    if (number != expected++) return false;
  }
  return expected == static_cast<std::int64_t>(now.loads().size()) * rows_each &&
         firn::detail::last_load(now, std::to_string(expected)) == nullptr;
}

void run_together(const database& first_writer, const database& second_writer, const database& reader) {
  first_writer.create("t", one_number());
  std::atomic<int> writing = 2;
  const auto write = [&](const database& db) {
    CHECK(refusal([&] { keep_counting(db); }).empty());
    --writing;
  };
  {
    const std::jthread first(write, first_writer);
    const std::jthread second(write, second_writer);
    for (firn::snapshot earlier = reader.table("t").snapshot(); writing > 0;) {
      const firn::snapshot now = reader.table("t").snapshot();
      REQUIRE((is_whole(now) && is_whole(earlier) && now.size() >= earlier.size()));
      earlier = now;
    }
  }
  CHECK(reader.table("t").snapshot().size() == 2 * commits_each * rows_each);
  CHECK(is_whole(reader.table("t").snapshot()));
  CHECK(reader.check().empty());
}

TEST_SUITE("threads") {
  TEST_CASE("two writers and a reader share one handle") {
    in_both_stores([](const database& db) { run_together(db, db, db); });
  }

  TEST_CASE("two writers and a reader each have their own handle, as processes do") {
    const scratch_folder folder;
    run_together(database::open(folder.path()), database::open(folder.path()), database::open(folder.path()));
  }

  TEST_CASE("threads that open a new folder at once get one store") {
    const scratch_folder folder;
    firn::detail::for_each_ordered(4, 4, [&](std::size_t i, std::size_t) {
      database::open(folder / "a/b").create(std::to_string(i), one_number());
      return nullptr;
    });
    CHECK(database::open(folder / "a/b").tables().size() == 4);
  }

  TEST_CASE("segments are staged and read on threads") {
    in_both_stores([](const database& db) {
      const auto data = store_sample::every_type(200);
      transaction change(db, "t");
      firn::detail::commit_request request{.columns = data.columns, .rows = std::vector<firn::detail::added_rows>(16)};
      firn::detail::for_each_ordered(16, 4, [&](std::size_t i, std::size_t) {
        request.rows[i].segment = change.stage(data.rows);
        CHECK(change.read_back(request.rows[i].segment).columns[12].at(199) == data.rows.columns[12].at(199));
        return nullptr;
      });
      const firn::snapshot after = change.commit(request).after;
      firn::detail::for_each_ordered(32, 4, [&](std::size_t i, std::size_t) {
        const auto view = firn::detail::open_segment(after, i / 2);
        CHECK(view.summary(0).bounds.max == firn::value(firn::decimal{199}));
        CHECK(view.read().columns[12].at(199) == data.rows.columns[12].at(199));
        return nullptr;
      });
    });
  }
}

}  // namespace threads_test
