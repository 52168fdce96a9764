#include <doctest/doctest.h>

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <firn/firn.hpp>

#include "support.hpp"

namespace typed_access_test {

using store_support::mentions;
using store_support::refusal;
namespace chrono = std::chrono;
using namespace std::chrono_literals;

firn::dataset table_of(const std::string& text) { return firn::read(firn::bytes(text), {.parse_header = true}); }

template <class T>
T first(const std::string& text) {
  return (*table_of(text).column<T>("x").begin()).value();
}

template <class T>
bool refused(const std::string& text, const char* words) {
  return mentions(refusal([&] { return first<T>(text); }), words);
}

TEST_CASE("a number is a double if REAL holds it") {
  CHECK(first<double>("x\n59.90\n") == 59.9);
  CHECK(first<double>("x\n9007199254740992\n") == 9007199254740992.0);
  CHECK(refused<double>("x\n9007199254740993\n", "would be rounded in row 1"));
  CHECK(refused<double>("x\n0.123456789012345678\n", "would be rounded"));
}

TEST_CASE("std::chrono types take what they hold unchanged") {
  constexpr chrono::year_month_day day = 1969y / 12 / 30;
  CHECK((first<chrono::year_month_day>("x\n1969-12-30\n") == day));
  CHECK((first<chrono::sys_days>("x\n1969-12-30\n") == chrono::sys_days(day)));
  CHECK((first<chrono::minutes>("x\n01:05\n") == 65min));
  CHECK((first<chrono::local_seconds>("x\n1969-12-30 00:00:07\n") == chrono::local_days(day) + 7s));
  CHECK((first<chrono::sys_time<chrono::nanoseconds>>("x\n1969-12-30T03:00:00.000000001+02:00\n") ==
         chrono::sys_days(day) + 1h + 1ns));
  CHECK(refused<chrono::local_seconds>("x\n2024-03-01 00:00:07.5\n", "does not fit"));
  CHECK(refused<chrono::sys_time<chrono::nanoseconds>>("x\n9999-12-31\n", "does not fit"));
  CHECK(refused<chrono::sys_seconds>("x\n2024-03-01 00:00:07\n", "std::chrono::local_time"));
}

struct line {
  BOOST_HANA_DEFINE_STRUCT(line, (int, item_count), (std::optional<double>, price), (firn::value, more));
};

TEST_CASE("nested values are vectors and structs") {
  const auto lines =
      first<std::vector<line>>(R"({"x": [{"itemCount": 2, "price": 0.1}, {"item_count": 3.0, "more": "a"}]})");
  REQUIRE(lines.size() == 2);
  CHECK((lines[0].item_count == 2 && lines[0].price == 0.1 && lines[0].more == firn::value()));
  CHECK((lines[1].item_count == 3 && !lines[1].price && lines[1].more == firn::value(std::string("a"))));
  CHECK(refused<std::vector<line>>(R"({"x": [{"item_count": 1}, {}]})", "NULL at [1].item_count in row 1"));
  CHECK(refused<std::vector<line>>(R"({"x": [{"item_count": 1.5}]})", "1.5 would be rounded"));
  CHECK(refused<std::vector<line>>(R"({"x": [{"item_count": "1"}]})", "read it as std::string"));
  CHECK(refused<std::vector<line>>(R"({"x": [7]})", "cannot hold 7 at [0]"));
  CHECK(refused<line>(R"({"x": [7]})", "std::vector"));
}

TEST_CASE("a float takes what prints the same") {
  CHECK(first<float>("x\n59.90\n") == 59.9F);
  CHECK(first<float>("x\n3.4028235e38\n") == std::numeric_limits<float>::max());
  CHECK(refused<float>("x\n16777217\n", "16777217 would be rounded in row 1"));
  CHECK(refused<float>("x\n1.5e39\n", "would be rounded"));
}

TEST_CASE("integers keep their range and sign") {
  CHECK(first<std::uint64_t>("x\n18446744073709551615\n") == UINT64_MAX);
  CHECK(first<std::int8_t>("x\n-128\n") == -128);
  CHECK(refused<std::int8_t>("x\n128\n", "128 is out of range in row 1"));
  CHECK(refused<std::uint64_t>("x\n-1\n", "out of range"));
}

TEST_CASE("a copy of an iterator keeps its row while the other goes on through the batches") {
  std::string text = "x\n";
  for (int i = 0; i < 300; ++i) text += i % 7 == 3 ? "\\N\n" : std::to_string(i) + ".25\n";
  const auto values = firn::read(firn::bytes(text), {}, {.block_size = 64}).column<double>("x");
  auto at = values.begin();
  const auto kept = at++;
  int row = 1;
  for (; at != values.end(); ++at, ++row) CHECK(*at == (row % 7 == 3 ? std::nullopt : std::optional(row + 0.25)));
  CHECK((row == 300 && *kept == 0.25 && kept == values.begin()));
}

TEST_CASE("a span has the column's own element type, or the error names it") {
  const firn::batch rows = *table_of("a,b,c,d\n1.50,1234567890123456789012,x,2024-03-01\n").batches().begin();
  CHECK(rows.columns[0].values<std::int64_t>()[0] == 150);
  CHECK(rows.columns[1].values<firn::int128>().size() == 1);
  CHECK(rows.columns[3].values<firn::date>()[0] == rows.columns[3].get<firn::date>(0));
  CHECK(mentions(refusal([&] { return rows.columns[0].values<double>(); }), "values<std::int64_t>()"));
  CHECK(mentions(refusal([&] { return rows.columns[1].values<std::int64_t>(); }), "values<firn::int128>()"));
  CHECK(mentions(refusal([&] { return rows.columns[2].values<char>(); }), "no array"));
}

struct keyed {
  BOOST_HANA_DEFINE_STRUCT(keyed, (int, order_id), (int, class_));
};

TEST_CASE("a member finds the one column that is named like it") {
  const auto row_of = [](const std::string& text) { return *table_of(text).rows<keyed>().begin(); };
  CHECK(row_of("class,Order ID\n1,2\n").order_id == 2);
  CHECK(row_of("class,Order ID,order_id\n1,2,3\n").order_id == 3);
  CHECK(mentions(refusal([&] { return row_of("class,Order ID,order-id\n1,2,3\n"); }), "could be"));
  CHECK(mentions(refusal([&] { return row_of("class,id\n1,2\n"); }), "there is no column"));
}

}  // namespace typed_access_test
