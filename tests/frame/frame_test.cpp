#include <doctest/doctest.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <firn/frame.hpp>

#include "store/support.hpp"
#include "support/frame_text.hpp"

namespace frame_test {

using namespace firn;
using frame_text::text_of;
using store_support::lines;
using store_support::mentions;
using store_support::refusal;

frame one(const expr& item) { return frame::of_rows({}, {{}}).select({item}); }
std::string value_of(const expr& item) { return text_of(one(item)).at(0); }
bool refuses(const expr& item, std::string_view cause) {
  return mentions(refusal([&] { value_of(item); }), cause);
}
expr number(const char* digits) { return lit(digits) + 0; }
expr json_value(const char* text) { return call("parse_json", {lit(text)}); }

/// `n` from 0, in segments of 10,000 rows.
table counting_table(const database& db, int segments) {
  const table made = db.create("numbers", store_support::one_number());
  for (int i = 0; i < segments; ++i) store_support::append(made, {store_support::counting(i * 10'000, 10'000)});
  return made;
}

TEST_CASE("NUMBER arithmetic is exact, with Snowflake's scales") {
  CHECK(value_of(number("0.1") + number("0.2")) == "0.3");
  CHECK(value_of(number("1.50") * number("2.5")) == "3.750");
  CHECK(value_of(lit(2) / 3) == "0.666667");
  CHECK(value_of(lit(-7) % 3) == "-1");
  CHECK(value_of(number("1000000000000000000000000000000000000") / number("3000000000000000000000000000000000000")) ==
        "0.333333");
  CHECK(refuses(number("99999999999999999999999999999999999999") + 1, "does not fit NUMBER(38,0)"));
  CHECK(refuses(lit(1.0) / 0, "division by zero"));
}

TEST_CASE("casts round half away from zero, and say what failed") {
  CHECK(value_of(lit("-2.5").cast(type::number(3))) == "-3");
  CHECK(value_of(lit(0.125).cast(type::number(3, 2))) == "0.13");
  CHECK(value_of(lit("2024-03-31 23:00:00+02").cast(type::date())) == "2024-03-31");
  CHECK(value_of(lit("99.5").try_cast(type::number(2))) == "NULL");
  CHECK(refuses(lit("abc").cast(type::real()), "'abc' cannot be cast to REAL"));
}

TEST_CASE("functions give the values that Snowflake documents") {
  const expr day = lit("2024-01-31").cast(type::date());
  const expr doc = json_value(R"({"a": {"B": [10, null]}, "$": [{"@": "x", "$": 1}, {"@": "x", "$": 2}]})");
  CHECK(value_of(call("substr", {lit("größe"), lit(-3), lit(2)})) == "öß");
  CHECK(value_of(call("like", {lit("50%"), lit("_0!%"), lit("!")})) == "true");
  CHECK(value_of(call("round", {number("1250.5"), lit(-2)})) == "1300");
  CHECK(value_of(call("dateadd", {lit("month"), lit(1), day})) == "2024-02-29");
  CHECK(value_of(call("to_char", {day, lit("DY DD MON YYYY")})) == "Wed 31 Jan 2024");
  CHECK(value_of(call("to_date", {lit("01/02/24"), lit("MM/DD/YY")})) == "2024-01-02");
  CHECK(value_of(call("typeof", {doc["a"]["B"][1]})) == "NULL_VALUE");
  CHECK(value_of(call("get_ignore_case", {doc["a"], lit("b")})) == "[10,null]");
  CHECK(value_of(call("xmlget", {doc, lit("x"), lit(1)})["$"]) == "2");
  CHECK(value_of(json_value(R"({"a":1,"b":2.0})") == json_value(R"({"b":2,"a":1})")) == "true");
  CHECK(value_of(json_value("9007199254740993") == 9007199254740992) == "false");
  CHECK(text_of(one(lit(1).as("id")).select({call("object_construct", {all_columns()})})) == lines{R"({"id":1})"});
}

TEST_CASE("dates and times") {
  const expr day = lit("2021-01-03").cast(type::date());
  const expr zoned = lit("2024-12-31 23:30:15.25-05:00").cast(type::timestamp_tz());
  CHECK(value_of(call("week", {day})) == "53");
  CHECK(value_of(call("dayofweek", {day})) == "0");
  CHECK(value_of(call("date_trunc", {lit("week"), day})) == "2020-12-28");
  CHECK(value_of(call("date_trunc", {lit("quarter"), zoned})) == "2024-10-01T00:00:00-05:00");
  CHECK(value_of(call("hour", {zoned})) == "23");
  CHECK(value_of(call("datediff", {lit("year"), lit("2020-12-31"), day})) == "1");
  CHECK(value_of(call("dateadd", {lit("hour"), lit(-1), day})) == "2021-01-02T23:00:00");
  CHECK(value_of(call("add_months", {lit("2024-02-29"), lit(1)})) == "2024-03-31");
  CHECK(value_of(call("date_from_parts", {lit(2024), lit(14), lit(0)})) == "2025-01-31");
  CHECK(value_of(call("to_timestamp", {lit(1'700'000'000'123), lit(3)})) == "2023-11-14T22:13:20.123");
  CHECK(value_of(call("to_char", {zoned, lit("HH12:MI:SS.FF3 AM TZH:TZM")})) == "11:30:15.250 PM -05:00");
  CHECK(value_of(call("monthname", {day})) == "Jan");
  CHECK(value_of(zoned == "2025-01-01 04:30:15.25Z") == "true");
  CHECK(refuses(day + 9'000'000, "outside the years"));
  CHECK(refuses(call("dateadd", {lit("fortnight"), lit(1), day}), "no part of a date"));
}

TEST_CASE("choices, text and arrays") {
  const expr null = lit(value());
  const expr parts = call("split", {lit("a,b"), lit(",")});
  CHECK(value_of(call("greatest", {lit(1), number("2.5"), lit(2)})) == "2.5");
  CHECK(value_of(call("least", {lit(1), null})) == "NULL");
  CHECK(value_of(call("decode", {null, lit(1), lit("one"), null, lit("none")})) == "none");
  CHECK(value_of(case_when({{null, lit(1)}, {lit(true), lit(2)}})) == "2");
  CHECK(value_of(call("to_number", {lit("1.005"), lit(4), lit(2)})) == "1.01");
  CHECK(value_of(call("ceil", {number("-1.5")})) == "-1");
  CHECK(value_of(call("log", {lit(2), lit(8)})) == "3");
  CHECK(value_of(call("split_part", {lit("a.b.c"), lit("."), lit(-1)})) == "c");
  CHECK(value_of(call("position", {lit("ß"), lit("größe")})) == "4");
  CHECK(value_of(lit("ÄB").ilike("ä%")) == "true");
  CHECK(value_of(call("array_to_string", {parts, lit("+")})) == "a+b");
  CHECK(value_of(call("array_contains", {lit("b"), parts})) == "true");
  CHECK(value_of(call("get_path", {json_value(R"({"a b": [1, 2]})"), lit("\"a b\"[1]")})) == "2");
  CHECK(refuses(call("repeat", {lit("ab"), lit(1'000'000'000'000)}), "longer than"));
  CHECK(refuses(call("sqrt", {lit(-1)}), "not defined"));
}

TEST_CASE("aggregates of some rows and of none") {
  const frame rows(counting_table(database::in_memory(), 1));
  const std::vector items{agg::count(), agg::sum(col("n")), agg::array(col("n")), call("count_if", {col("n") > 1}),
                          call("listagg", {col("n") % 2, lit("-")}).distinct().within_group({(col("n") % 2).desc()})};
  CHECK(text_of(rows.limit(3).select(items)) == lines{"3|3|[0,1,2]|1|1-0"});
  CHECK(text_of(rows.limit(0).select(items)) == lines{"0|NULL|[]|NULL|"});
  CHECK(rows.limit(0).group_by({col("n")}).agg(items).count() == 0);
  CHECK(rows.filter(col("n") < 2).sort({col("n").desc()}).limit(1).to_sql() ==
        "WITH step_1 AS (SELECT \"n\" FROM \"numbers\"),\n     step_2 AS (SELECT * FROM step_1 WHERE (\"n\" < 2))\n"
        "SELECT * FROM step_2 ORDER BY \"n\" DESC NULLS FIRST LIMIT 1");
}

TEST_CASE("mistakes show when the frame is built") {
  const frame rows = frame::of_rows({{{"price", type::number(4, 2)}, {"note", type::text()}}}, {});
  CHECK(mentions(refusal([&] { return rows.filter(col("prise") > 1); }), "the nearest name is \"price\""));
  CHECK(mentions(refusal([&] { return rows.filter(col("note") > 1); }), "cannot mix note"));
  CHECK(mentions(refusal([&] { return rows.filter(col("price")); }), "needs a BOOLEAN"));
  CHECK(mentions(refusal([&] { return rows.select({col("note"), agg::count()}); }), "neither a key"));
  CHECK(mentions(refusal([&] { return rows.cross_join(rows).select({col("note")}); }), "ambiguous"));
  CHECK(refuses(call("uper", {lit("a")}), "UPPER"));
}

TEST_CASE("nesting works up to its limit and is refused past it") {
  expr deep = col("n");
  for (int i = 1; i < 250; ++i) deep = -deep;
  frame rows = one(lit(1).as("n"));
  CHECK(text_of(rows.select({deep})) == lines{"-1"});
  CHECK(mentions(refusal([&] { return -deep; }), "250 levels"));
  for (int i = 2; i < 300; ++i) rows = rows.with_column("n", -col("n"));
  CHECK(text_of(rows) == lines{"1"});
  CHECK(mentions(refusal([&] { return rows.distinct(); }), "300 steps"));
}

TEST_CASE("a row that is not asked for raises no error") {
  const frame rows(counting_table(database::in_memory(), 1));
  CHECK(rows.filter(col("n") != 0 && 10 / col("n") >= 1).count() == 10);
  CHECK(rows.filter(col("n") == 0 || 10 / col("n") >= 1).count() == 11);
  CHECK(text_of(rows.select({call("div0", {lit(1), col("n")})}).limit(2)) == lines{"0.000000", "1.000000"});
}

TEST_CASE("a scan reads only what is used, and skips segments") {
  const database db = database::in_memory();
  const table wide = db.create("t", {{{"a", type::number(18)}, {"b", type::number(18)}}});
  for (const int first : {0, 100})
    store_support::append(wide, {store_support::counting(first, 100), store_support::counting(0, 100)});
  const frame late = frame(wide).filter(col("a") >= 100).select({col("a")});
  CHECK(late.explain() == "select a\n  scan t (a) where a >= 100, 1 of 2 segments\n");
  CHECK(late.count() == 100);
  CHECK(frame(wide).filter(99 <= col("a")).count() == 101);
}

TEST_CASE("flatten goes depth first") {
  const frame rows = one(json_value(R"({"b": [7, {"c d": 8}], "e": []})").as("v"));
  const std::vector shown{col("key"), col("path"), col("index"), col("value")};
  CHECK(text_of(rows.flatten(col("v"), {.path = "b", .recursive = true}).select(shown)) ==
        lines{"NULL|b[0]|0|7", R"(NULL|b[1]|1|{"c d":8})", R"(c d|b[1]."c d"|NULL|8)"});
  CHECK(rows.flatten(col("v")["e"]).count() == 0);
  CHECK(text_of(rows.flatten(col("v")["e"], {.outer = true}).select(shown)) == lines{"NULL||NULL|NULL"});
}

TEST_CASE("a C++ callable is a function") {
  const scalar_function label(
      "label", [](std::string_view name, std::optional<int> n) { return fmt::format("{}{}", name, n.value_or(-1)); });
  CHECK(value_of(label("a", 5)) == "a5");
  CHECK(value_of(label("a", value())) == "a-1");
  CHECK(value_of(label(value(), 5)) == "NULL");
  CHECK(refuses(label("a", decimal{15, 1}), "argument 2 of label"));
  CHECK(refuses(label("a", 1LL << 40), "out of its parameter's range"));
}

TEST_CASE("a save is one commit, or nothing") {
  store_support::in_both_stores([](const database& db) {
    const frame rows(counting_table(db, 3));
    const table saved = rows.limit(2).save_as_table(db, "saved");
    const scalar_function fails("fails",
                                [](std::int64_t n) { return n < 25'000 ? n : throw std::runtime_error("too late"); });
    CHECK(mentions(refusal([&] { rows.save_as_table(db, "saved"); }), "already a table"));
    CHECK(mentions(refusal([&] { rows.select({fails(col("n"))}).save_as_table(db, "saved", save_mode::overwrite); }),
                   "fails failed: too late"));
    CHECK(mentions(refusal([&] { rows.with_column("n", col("n") / 2).save_as_table(db, "saved", save_mode::append); }),
                   "does not fit"));
    rows.limit(1, 7).save_as_table(db, "saved", save_mode::append);
    CHECK(store_support::rows_of(saved) == lines{"0", "1", "7"});
    frame(saved).select({agg::sum(col("n")).as("total")}).save_as_table(db, "saved", save_mode::overwrite);
    CHECK(store_support::rows_of(saved) == lines{"8"});
  });
}

TEST_CASE("threads keep the order, and limits hold" * doctest::test_suite("threads")) {
  const frame rows = frame(counting_table(database::in_memory(), 6)).with_context({.threads = 4});
  CHECK(text_of(rows.filter(col("n") % 20'000 == 1)) == lines{"1", "20001", "40001"});
  CHECK(text_of(rows.group_by({(col("n") + 1) % 2}).agg({agg::count(), agg::max(col("n"))})) ==
        lines{"1|30000|59998", "0|30000|59999"});
  CHECK(text_of(rows.cross_join(rows).limit(1, 60'002)) == lines{"1|2"});
  const frame tight = rows.with_context({.threads = 4}, 400'000);
  CHECK(text_of(tight.sort({col("n").desc()}).limit(2)) == lines{"59999", "59998"});
  CHECK(mentions(refusal([&] { return tight.sort({col("n")}).count(); }), "the sort would pass the memory limit"));
  CHECK(mentions(refusal([&] { return tight.distinct().count(); }), "the grouping would pass"));
  CHECK(mentions(refusal([&] { return tight.cross_join(rows).count(); }), "the join would pass"));
}

}  // namespace frame_test
