#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <firn/store/database.hpp>
#include <firn/store/rows.hpp>

#include "support.hpp"

namespace table_test {

using namespace store_support;
using firn::database;
using firn::decimal;
using firn::type;
using firn::detail::transaction;
using namespace std::string_literals;

firn::table orders(const database& db) {
  auto table = db.create("orders", {{{"id", type::number(3), false}, {"note", type::text()}}});
  append(table, {column_of(type::number(3), {decimal{1}, decimal{300}}), column_of(type::text(), {"7"s, {}})}, "a.csv");
  return table;
}

TEST_CASE("tables are created, listed, found and dropped") {
  in_both_stores([](const database& db) {
    const auto table = orders(db);
    db.create("a", one_number(), {.evolves = false, .max_new_columns = 3, .evolution = "additive"});
    CHECK(db.tables().size() == 2);
    CHECK(db.table("a").snapshot().settings() == firn::table_settings{false, 3, "additive"});
    db.table("a").configure({});
    CHECK(db.table("a").snapshot().settings() == firn::table_settings{});
    CHECK(mentions(refusal([&] { db.create("a", one_number()); }), "already a table"));
    const auto before = table.snapshot();
    db.drop("orders");
    CHECK_FALSE(db.find("orders"));
    CHECK(mentions(refusal([&] { table.truncate(); }), "the tables are a"));
    CHECK(rows_of(before) == lines{"1|7", "300|NULL"});
  });
}

TEST_CASE("a schema that cannot be stored is refused") {
  in_both_stores([](const database& db) {
    CHECK(mentions(refusal([&] { db.create("t", {{{"a", type::number(39)}}}); }), "no such type"));
    CHECK(mentions(refusal([&] { db.create("t", {{{"a", type::text()}, {"a", type::text()}}}); }), "already in use"));
    CHECK(db.tables().empty());
  });
}

TEST_CASE("columns are added, renamed and dropped, and a dropped one never comes back") {
  in_both_stores([](const database& db) {
    const auto table = orders(db);
    table.rename_column("NOTE", "remark");
    CHECK(mentions(refusal([&] { table.rename_column("remark", "id"); }), "already in use"));
    CHECK(rows_of(table) == lines{"1|7", "300|NULL"});
    const firn::field dropped = table.snapshot().schema()[1];
    table.drop_column("remark");
    table.add_column(dropped);
    CHECK(rows_of(table) == lines{"1|NULL", "300|NULL"});
    CHECK(mentions(refusal([&] { table.add_column({"x", type::text(), false}); }), "NOT NULL"));
    table.drop_not_null("id");
    lines changes;
    for (const auto& change : table.snapshot().changes()) changes.push_back(to_string(change));
    CHECK(changes ==
          lines{"rename note to remark", "drop column remark", "add column remark TEXT", "drop NOT NULL from id"});
    CHECK(table.snapshot().changes()[2].after.id == 3);
  });
}

TEST_CASE("retype casts every value or changes nothing") {
  in_both_stores([](const database& db) {
    const auto table = orders(db);
    CHECK(mentions(refusal([&] { table.retype("id", type::number(2)); }), "\"300\" in row 2"));
    CHECK(table.snapshot().changes().empty());
    table.retype("note", type::number(3, 2));
    CHECK(rows_of(table) == lines{"1|7.00", "300|NULL"});
    CHECK(table.snapshot().schema()[1].declared);
    const auto strict = db.create("strict", {{{"m", type::markers(), false}}});
    append(strict, {column_of(type::markers(), {"NA"s})});
    CHECK(mentions(refusal([&] { strict.retype("m", type::date()); }), "is NOT NULL"));
  });
}

TEST_CASE("segments widen when they are read, and so do their bounds") {
  in_both_stores([](const database& db) {
    const auto table = orders(db);
    transaction change(table);
    firn::schema wider = change.base()->schema();
    wider.fields[0].type = type::number(25, 1);
    wider.fields.push_back({"day", type::date()});
    const firn::batch rows{
        1, {column_of(type::date(), {firn::date{1}}), counting(5, 1), column_of(type::number(2, 1), {decimal{15, 1}})}};
    const auto staged = change.stage(rows);
    CHECK(change.read_back(staged).columns[1].at(0) == firn::value(decimal{5}));
    const auto after =
        change.commit({.columns = wider, .rows = {{staged, {2, firn::detail::ignored_column, 0}}}}).after;
    CHECK(rows_of(after) == lines{"1.0|7|NULL", "300.0|NULL|NULL", "1.5|NULL|1970-01-02"});
    const auto first = firn::detail::open_segment(after, 0);
    CHECK(to_string(first.summary(0).bounds.max) == "300.0");
    CHECK(first.summary(1).null_count == 1);
    CHECK(first.summary(2).null_count == 2);
    for (const firn::batch& batch : after.batches({"day"})) CHECK(batch.columns.at(0).type() == type::date());
  });
}

TEST_CASE("NULLs of any type go into any column, and markers are NULL in all but TEXT") {
  in_both_stores([](const database& db) {
    const auto table = db.create("t", {{{"a", type::date()}, {"b", type::text()}}});
    const auto nulls = column_of(type::number(4, 2), {firn::value()});
    const auto markers = column_of(type::markers(), {"NA"s});
    append(table, {nulls, nulls});
    append(table, {markers, markers});
    CHECK(rows_of(table) == lines{"NULL|NULL", "NULL|NA"});
    CHECK(firn::detail::open_segment(table.snapshot(), 1).summary(0).null_count == 1);
  });
}

TEST_CASE("a NaN leaves a segment without bounds") {
  in_both_stores([](const database& db) {
    const auto table = db.create("t", {{{"x", type::real()}}});
    append(table, {column_of(type::real(), {1.0, std::numeric_limits<double>::quiet_NaN()})});
    CHECK(firn::detail::open_segment(table.snapshot(), 0).summary(0).bounds.max == firn::value{});
  });
}

TEST_CASE("a commit that the table could not read back is refused") {
  in_both_stores([](const database& db) {
    const auto table = orders(db);
    CHECK(mentions(refusal([&] { append(table, {counting(0, 1)}); }), "does not widen"));
    CHECK(mentions(refusal([&] { append(table, {firn::column::nulls(1)}); }), "NOT NULL"));
    firn::schema narrower = table.snapshot().schema();
    narrower.fields[0].type = type::number(2);
    CHECK(mentions(refusal([&] { transaction(table).commit({.columns = narrower}); }), "does not widen"));
    CHECK(table.snapshot().size() == 2);
  });
}

TEST_CASE("a transaction without a commit changes nothing, and one thread cannot begin two") {
  in_both_stores([](const database& db) {
    {
      transaction change(db, "t");
      CHECK_FALSE(change.base());
      CHECK(change.stage({3, {counting(0, 3)}}).rows() == 3);
      CHECK(mentions(refusal([&] { db.create("u", one_number()); }), "already changing"));
    }
    CHECK(db.tables().empty());
  });
}

TEST_CASE("load history finds the last load that brought rows, until the table is truncated") {
  in_both_stores([](const database& db) {
    const auto table = orders(db);
    const auto early = table.snapshot();
    transaction(table).commit({.loads = {{.identity = "a.csv", .status = firn::load_status::failed}}});
    CHECK(firn::detail::last_load(table.snapshot(), "a.csv")->rows_loaded == 2);
    CHECK(firn::detail::last_load(table.snapshot(), "a.csv", true)->commit > early.loads().back().commit);
    CHECK(firn::detail::last_load(early, "a.csv", true)->status == firn::load_status::loaded);
    CHECK(firn::detail::last_load(table.snapshot(), "b.csv") == nullptr);
    table.truncate();
    CHECK(firn::detail::last_load(table.snapshot(), "a.csv") == nullptr);
    CHECK(table.snapshot().size() == 0);
  });
}

TEST_CASE("properties commit with the rest, and overwriting takes any schema") {
  in_both_stores([](const database& db) {
    const auto table = orders(db);
    transaction change(table);
    change.commit({.columns = one_number(),
                   .rows = {{change.stage({1, {counting(9, 1)}})}},
                   .overwrites = true,
                   .table_properties = {{"offset", "12"}},
                   .database_properties = {{"stage/a", "x"}, {"stage/b", "y"}, {"user", "z"}}});
    transaction(db, "").commit_properties({{"stage/a", {}}});
    CHECK(rows_of(table) == lines{"9"});
    CHECK(firn::detail::properties_of(table.snapshot()).at("offset") == "12");
    CHECK(firn::detail::properties_of(db, "stage/") == firn::detail::property_map{{"stage/b", "y"}});
  });
}

TEST_CASE("small loads are compacted, and a file's rows can still be replaced") {
  in_both_stores([](const database& db) {
    const auto table = db.create("t", one_number());
    lines expected;
    for (int i = 0; i < 150; ++i) {
      append(table, {counting(2 * i, 2)}, std::to_string(i));
      if (i != 7) expected.insert(expected.end(), {std::to_string(2 * i), std::to_string((2 * i) + 1)});
    }
    CHECK(firn::detail::segment_count(table.snapshot()) < 64);
    append(table, {counting(1000, 1)}, "7", true);
    expected.emplace_back("1000");
    CHECK(rows_of(table) == expected);
    table.compact();
    CHECK(firn::detail::segment_count(table.snapshot()) == 1);
    append(table, {counting(2000, 1)}, "7", true);
    expected.back() = "2000";
    CHECK(rows_of(table) == expected);
  });
}

struct order {
  BOOST_HANA_DEFINE_STRUCT(order, (std::int64_t, id), (std::optional<std::string>, note));
};
struct strict_order {
  BOOST_HANA_DEFINE_STRUCT(strict_order, (std::string, note));
};
struct wrong_order {
  BOOST_HANA_DEFINE_STRUCT(wrong_order, (firn::date, id));
};

template <class Range>
auto collected(const Range& range) {
  return std::vector(range.begin(), range.end());
}

TEST_CASE("typed access refuses what could change a value") {
  const auto table = orders(database::in_memory());
  const auto rows = collected(table.snapshot().rows<order>());
  REQUIRE(rows.size() == 2);
  CHECK((rows[0].id == 1 && rows[0].note == "7" && rows[1].id == 300 && !rows[1].note));
  CHECK(collected(table.snapshot().column<double>("id")) == std::vector<std::optional<double>>{1.0, 300.0});
  CHECK(mentions(refusal([&] { collected(table.snapshot().column<std::int8_t>("id")); }),
                 "300 is out of range in row 2"));
  CHECK(mentions(refusal([&] { collected(table.snapshot().rows<strict_order>()); }), "NULL in row 2"));
  CHECK(mentions(refusal([&] { return table.snapshot().rows<wrong_order>(); }), "firn::decimal"));
  table.retype("id", type::number(4, 1));
  CHECK(mentions(refusal([&] { return table.snapshot().column<int>("id"); }), "NUMBER(4,1)"));
}

}  // namespace table_test
