#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <firn/store/shred/paths.hpp>

#include "store/round_trip.hpp"
#include "store/shred/nested_data.hpp"
#include "store/support.hpp"

namespace shred_test {

using namespace store_support;
using namespace nested_data;
using firn::column;
using firn::database;
using firn::type;
using firn::value;
using firn::detail::key_path;
using firn::detail::open_segment;

firn::table table_of(const database& db, const column& values) {
  const firn::table table = db.create("t", {{{"v", values.type()}}});
  append(table, {values});
  return table;
}

void append_values(std::vector<value>& all, const column& values) {
  for (std::size_t row = 0; row < values.size(); ++row) all.push_back(values.at(row));
}

std::vector<value> values_of(const firn::table& table) {
  std::vector<value> all;
  for (const firn::batch& rows : table.snapshot().batches()) append_values(all, rows.columns.front());
  return all;
}

value value_at(const column& values, std::size_t row, const key_path& keys) {
  if (values.is_null(row)) return {};
  std::optional<firn::nested_view> part(values.get<std::string_view>(row));
  for (const std::string& key : keys) part = part ? part->find(key) : std::nullopt;
  return part ? value(to_nested(*part)) : value();
}

TEST_CASE("random nested values keep their bytes through shredding, a reopen and compaction") {
  std::size_t paths = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const scratch_folder folder;
    std::vector<value> expected;
    random_values source(seed);
    {
      const auto table = database::open(folder.path()).create("t", {{{"v", type::variant()}}});
      for (const std::size_t rows : {150U, 20U, 90U}) {
        const column values = source.take(rows);
        paths += firn::detail::shred(values, firn::detail::frequent_paths(values)).paths.size();
        append(table, {values});
        append_values(expected, values);
      }
    }
    const auto db = database::open_existing(folder.path());
    CHECK(values_of(db.table("t")) == expected);
    db.table("t").compact();
    CHECK(firn::detail::segment_count(db.table("t").snapshot()) == 1);
    CHECK(values_of(db.table("t")) == expected);
    CHECK(db.check().empty());
  }
  CHECK(paths > 100);
}

bool agrees(const firn::detail::shredded_path& path, const column& values, const key_path& keys, const type& target) {
  const column typed = path.read();
  const auto& [least, greatest] = path.summary.bounds;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const value item = typed.at(row);
    if (!firn::is_null(item) && !firn::is_null(least) && !(least <= item && item <= greatest)) return false;
    const value whole = value_at(values, row, keys);
    const auto* part = std::get_if<firn::nested>(&whole);
    const value plain = part != nullptr ? firn::nested_view(*part).scalar() : value();
    if (part != nullptr && firn::is_null(plain) && !firn::nested_view(*part).is_null()) return false;
    if (firn::detail::cast_value(item, target) != firn::detail::cast_value(plain, target)) return false;
  }
  return typed.null_count() == path.summary.null_count;
}

TEST_CASE("a shredded path casts to what the nested values cast to") {
  std::size_t compared = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const column values = random_values(seed).take(80);
    in_both_stores([&](const database& db) {
      const auto segment = open_segment(table_of(db, values).snapshot(), 0);
      for (const key_path& keys : firn::detail::frequent_paths(values)) {
        for (const type& target : {type::text(), type::number(38, 12)}) {
          const auto path = segment.shredded(0, keys, target);
          if (!path) continue;
          CHECK(agrees(*path, values, keys, target));
          ++compared;
        }
      }
    });
  }
  CHECK(compared > 100);
}

TEST_CASE("paths get the join of their values, with bounds, unless there is a misfit") {
  const column values = objects(200, [](variant_builder& builder, std::int64_t row) {
    member(builder, "price", row == 77 ? decimal{-12345, 3} : decimal{row});
    member(builder, "mostly", row == 77 ? value(std::string("n/a")) : value(decimal{row}));
    member(builder, "ratio", row == 77 ? value(0.5) : value(decimal{row}));
    if (row % 2 == 0) member(builder, "day", row == 0 ? value() : value(std::string("2024-01-31")));
  });
  in_both_stores([&](const database& db) {
    const auto segment = open_segment(table_of(db, values).snapshot(), 0);
    const auto summary = [&](const char* key, const type& target) {
      const auto path = segment.shredded(0, key_path{key}, target);
      if (!path) return std::string("none");
      const auto& [of, nulls, bounds] = path->summary;
      return fmt::format("{} {} {} {}", of, nulls, firn::to_string(bounds.min), firn::to_string(bounds.max));
    };
    CHECK(summary("price", type::number(9, 3)) == "NUMBER(6,3) 0 -12.345 199.000");
    CHECK(summary("price", type::text()) == "none");
    CHECK(summary("mostly", type::number(9)) == "none");
    CHECK(summary("ratio", type::real()).starts_with("REAL 0 0"));
    CHECK(summary("ratio", type::number(9)) == "none");
    CHECK(summary("day", type::date()) == "TEXT 101 2024-01-31 2024-01-31");
    CHECK(summary("day", type::variant()) == "none");
    CHECK(summary("absent", type::text()) == "none");
  });
}

TEST_CASE("keys that are data make no columns, and wide objects a bounded number") {
  const column by_user = objects(3000, [](variant_builder& builder, std::int64_t row) {
    member(builder, "total", decimal{row});
    member(builder, fmt::format("user{}", row), true);
  });
  CHECK(firn::detail::frequent_paths(by_user) == std::vector<key_path>{{"total"}});
  const auto listed = firn::paths_of(table_of(database::in_memory(), by_user).snapshot(), "v");
  REQUIRE(listed.size() == 257);
  CHECK(listed.back().path == "*");
  CHECK(listed.back().rows == 3000 - 255);

  const column wide = objects(64, [](variant_builder& builder, std::int64_t row) {
    for (int key = 0; key < 300; ++key) member(builder, std::to_string(key), decimal{row * key});
  });
  CHECK(firn::detail::frequent_paths(wide).size() == firn::detail::max_shredded_paths);
  firn::detail::segment_encoder encoder;
  CHECK(store_round_trip::survives(encoder, wide));
}

TEST_CASE("a column's paths are listed with their types and frequencies") {
  const column values = objects(4, [](variant_builder& builder, std::int64_t row) {
    member(builder, "n", decimal{row * 5, 1});
    if (row == 0) return member(builder, "a b", value());
    builder.key("items");
    builder.begin_array();
    for (std::int64_t i = 1; i < row; ++i) {
      builder.begin_object();
      member(builder, "on", std::string("2024-01-31"));
      builder.end_object();
    }
    builder.end_array();
  });
  const auto db = database::in_memory();
  lines found;
  for (const auto& [path, of, rows, frequency] : firn::paths_of(table_of(db, values).snapshot(), "v")) {
    found.push_back(fmt::format("{} {} {} {}", path, of, rows, frequency));
  }
  CHECK(found == lines{"n NUMBER(2,1) 4 1", fmt::format("\"a b\" {} 1 0.25", type::unknown()), "items ARRAY 3 0.75",
                       "items[] OBJECT 2 0.5", "items[].on DATE 2 0.5"});
  CHECK(mentions(refusal([&] { return firn::paths_of(db.create("plain", one_number()).snapshot(), "n"); }),
                 "has no paths"));
}

TEST_CASE("shredded values take little more room than their scalars") {
  firn::detail::segment_encoder encoder;
  std::size_t size = 0;
  store_round_trip::encoded(encoder, {4000, {users(4000, 1)}}, &size);
  CHECK(size < 4000 * 6);  // The scalars have 38 bits of entropy.
}

TEST_CASE("bytes that are no sound nested value come back as they were") {
  std::mt19937_64 random(1);
  firn::detail::segment_encoder encoder;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const column sound = seed % 2 == 0 ? users(200, seed) : random_values(seed).take(100);
    const std::vector<key_path> paths = firn::detail::frequent_paths(sound);
    const firn::buffer& bytes = sound.buffers().values;
    for (int i = 0; i < 100; ++i) {
      firn::detail::writable<char>(bytes)[random() % bytes.size()] ^= static_cast<char>(1U << (random() % 8));
    }
    const auto [rest, cut] = firn::detail::shred(sound, paths);
    std::vector<key_path> kept;
    std::vector<column> typed;
    for (const auto& path : cut) {
      kept.push_back(path.keys);
      typed.push_back(path.values);
    }
    CHECK(firn::detail::paste(rest, kept, typed));
    CHECK(std::string_view(rest.buffers().values.data(), bytes.size()) == std::string_view(bytes.data(), bytes.size()));
    CHECK(store_round_trip::survives(encoder, sound));
  }
}

TEST_CASE("a hidden column that does not fit its spots is refused") {
  const std::vector<key_path> id{{"id"}};
  const std::vector<key_path> plan{{"plan"}};
  const auto fits = [&](const std::vector<key_path>& paths, const type& of, const value& item) {
    return firn::detail::paste(users(1, 1), paths, std::vector{column_of(of, {item})});
  };
  CHECK(fits(id, type::number(9), decimal{7}));
  CHECK(!fits(id, type::number(18), decimal{1'000'000'000'000}));
  CHECK(!fits(id, type::boolean(), true));
  CHECK(!fits(id, type::date(), firn::date{1}));
  CHECK(!fits(plan, type::text(), std::string("far too long")));
  CHECK(!fits(plan, type::real(), 1.5));
  CHECK(!fits({{"geo"}}, type::text(), std::string()));
  CHECK(!fits({{"absent"}}, type::number(9), decimal{7}));
}

}  // namespace shred_test
