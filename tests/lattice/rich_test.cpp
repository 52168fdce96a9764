#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "support/loaded.hpp"

namespace rich_test {

using namespace firn;
using namespace firn::testing;

static_assert(type_of<lattice::rich>({"$1.50", "$1,200"}) == type::number(6, 2).named("MONEY($)"));
static_assert(type_of<lattice::of<rule::uuid>>({"0b8f6c1e-52a4-4c53-9d1b-7e3a90c4f2d6"}) == rule::uuid::type);

inline std::string of(std::initializer_list<std::string_view> cells, char delimiter = ',') {
  std::string text = fmt::format("v{}k\n", delimiter);
  for (const std::string_view cell : cells) text += fmt::format("\"{}\"{}x\n", cell, delimiter);
  const dataset rows = pipeline{lattice::rich{}}.read(bytes(text));
  std::string found = to_string(rows.schema()[0].type) + ":";
  for (const auto& item : rows.column<value>("v")) found += ' ' + to_string(item.value_or(value()));
  return found;
}

TEST_CASE("one pair of words is a boolean") {
  CHECK(of({"yes", "NO", "Yes", "NA"}) == "BOOLEAN: true false true NULL");
  CHECK(of({"no"}) == "BOOLEAN: false");
  CHECK(of({"Y", "n"}) == "BOOLEAN: true false");
  CHECK(of({"off", "ON"}) == "BOOLEAN: false true");
  CHECK(of({"F", "F"}) == "TEXT: F F");
  CHECK(of({"N", "T"}) == "TEXT: N T");
  CHECK(of({"yes", "maybe"}) == "TEXT: yes maybe");
}

TEST_CASE("percentages and money keep their digits") {
  CHECK(of({"12.5%", "7 %", "-100%", "3.5%"}) == "PERCENT: 12.5 7.0 -100.0 3.5");
  CHECK(of({"12,5%", "1,5%"}, ';') == "PERCENT: 12.5 1.5");
  CHECK(of({"$1.50", "$1,200.00", "-$3", "($4.25)", "$1,300.25"}) == "MONEY($): 1.50 1200.00 -3.00 -4.25 1300.25");
  CHECK(of({"12,50 €", "1.200,00 €"}, ';') == "MONEY(€): 12.50 1200.00");
  CHECK(of({"R$ 5"}) == "MONEY(R$): 5");
}

TEST_CASE("amounts that are not of one kind, or read in two ways, stay text") {
  CHECK(of({"$1.50", "€2.00"}).starts_with("TEXT"));
  CHECK(of({"$1.50", "2.00"}).starts_with("TEXT"));
  CHECK(of({"12,5%", "1.5%"}).starts_with("TEXT"));
  CHECK(of({"12,50 €", "1.200 €"}).starts_with("TEXT"));
  CHECK(of({"1.200 €"}, ';').starts_with("TEXT"));
  CHECK(of({"$007"}).starts_with("TEXT"));
  CHECK(of({"%"}).starts_with("TEXT"));

  const auto db = database::in_memory();
  constexpr pipeline rich{lattice::rich{}};
  rich.load(db, "t", bytes("price\n$1.50\n"));
  CHECK(rich.load(db, "t", bytes("price\n$1200.125\n")).changes.size() == 1);
  CHECK(thrown_by([&] { return rich.load(db, "t", bytes("price\n€2.00\n")); }).column == "price");
  CHECK(rich.infer({bytes("price\n$1\n", "a"), bytes("price\n£1\n", "b")}).schema()[0].type == type::text());
}

TEST_CASE("addresses and identifiers are stored as they are written") {
  CHECK(of({"10.0.0.1", "192.168.100.200", "::1", "2001:DB8::8a2e:370:7334", "::ffff:1.2.3.4", "1:2:3:4:5:6:7:8"}) ==
        "IP: 10.0.0.1 192.168.100.200 ::1 2001:DB8::8a2e:370:7334 ::ffff:1.2.3.4 1:2:3:4:5:6:7:8");
  for (const std::string_view text :
       {"10.0.0.256", "10.0.0.01", "10.0.0", "1::2::3", "1:2:3:4:5:6:7", "a::b:", "std::map"}) {
    CHECK(of({text}).starts_with("TEXT"));
  }
  CHECK(of({"0B8F6C1E-52a4-4c53-9d1b-7e3a90c4f2d6"}) == "UUID: 0B8F6C1E-52a4-4c53-9d1b-7e3a90c4f2d6");
  CHECK(of({"0b8f6c1e-52a4-4c53-9d1b-7e3a90c4f2dg"}).starts_with("TEXT"));
}

TEST_CASE("eight digits are a date only if all are days, and codes stay text") {
  CHECK(of({"20240331", "19991231", "20240229"}) == "DATE: 2024-03-31 1999-12-31 2024-02-29");
  CHECK(of({"20240331", "20240331", "20230229"}) == "NUMBER(8,0): 20240331 20240331 20230229");
  CHECK(of({"12340101"}) == "NUMBER(8,0): 12340101");
  CHECK(of({"00501", "02134"}) == "TEXT: 00501 02134");
}

}  // namespace rich_test
