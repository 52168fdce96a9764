#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <firn/frame.hpp>
#include <firn/store/shred/census.hpp>

#include "store/shred/nested_data.hpp"
#include "store/support.hpp"

namespace frame_shredded_test {

using namespace store_support;
using namespace nested_data;
using firn::col;
using firn::frame;
using firn::type;

/// The rows as text, or that the query failed.
lines outcome(const frame& query) {
  lines rows;
  const auto run = [&] {
    for (const frame::row& row : query.collect()) rows.push_back(firn::to_string(row.front()));
  };
  return refusal(run).empty() ? rows : lines{"failed"};
}

TEST_CASE("path queries give the same rows shredded and not") {
  const firn::schema columns{{{"v", type::variant()}}};
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    const firn::column values = random_values(seed).take(72);
    const frame whole(columns, {{values.size(), {values}}});
    in_both_stores([&](const firn::database& db) {
      append(db.create("t", columns), {values});
      const frame shredded(db.table("t"));
      for (const auto& keys : firn::detail::frequent_paths(values)) {
        firn::expr path = col("v");
        for (const std::string& key : keys) path = path[key];
        for (const type& to : {type::text(), type::number(9, 1), type::number(38, 12), type::bigint(), type::real(),
                               type::boolean(), type::timestamp_ntz()}) {
          CAPTURE(fmt::format("{} as {}", fmt::join(keys, "."), to));
          CHECK(outcome(shredded.select({path.try_cast(to)})) == outcome(whole.select({path.try_cast(to)})));
        }
        for (const firn::expr& test : {path.cast(type::real()) > 0, path > 3, firn::lit(decimal{-15, 1}) <= path}) {
          CHECK(outcome(shredded.filter(test).select({path})) == outcome(whole.filter(test).select({path})));
        }
      }
    });
  }
}

TEST_CASE("a path's bounds skip segments, and its cast sees only the rows that are left") {
  in_both_stores([](const firn::database& db) {
    const firn::table table = db.create("t", {{{"v", type::object()}}});
    for (const std::int64_t first : {0, 100, 200}) {
      append(table, {objects(100, [&](variant_builder& to, std::int64_t i) { member(to, "n", decimal{first + i}); })});
    }
    const firn::expr n = col("v")["n"];
    const frame few = frame(table).filter(n.cast(type::number(9, 1)) < 2).select({n.cast(type::number(1))});
    CHECK(mentions(few.explain(), "1 of 3 segments"));
    CHECK(outcome(few) == lines{"0", "1"});
    CHECK(mentions(frame(table).filter(n >= 100).explain(), "2 of 3 segments"));
  });
}

}  // namespace frame_shredded_test
