#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include <firn/lattice/lossless.hpp>
#include <firn/lattice/snowflake.hpp>

namespace types_test {

using namespace firn;

static_assert(type_of<lattice::lossless>({"12.50", "-7"}) == type::number(4, 2));
static_assert(type_of<lattice::lossless>({"2024-03-31", "NA", "2024-04-01 08:00"}) == type::timestamp_ntz());
static_assert(type_of<lattice::machine>({"1", "2"}) == type::bigint());

template <class Lattice = lattice::lossless>
std::string of(std::initializer_list<std::string_view> values) {
  return to_string(type_of<Lattice>(values));
}

TEST_CASE("numbers get exactly the digits that they need") {
  CHECK(of({"0.5", ".5"}) == "NUMBER(2,1)");
  CHECK(of({"5.", "+5", " 7 "}) == "NUMBER(1,0)");
  CHECK(of({std::string(38, '9')}) == "NUMBER(38,0)");
  CHECK(of({"+0.123456789"}) == "NUMBER(10,9)");
  for (const std::string_view text : {"1,234.50", "1.234,50", "1 234,50", "1\u00A0234,50", "1'234.50"}) {
    CHECK(of({text}) == "NUMBER(6,2)");
  }
  CHECK(of({"12,5", "2.400"}) == "NUMBER(5,1)");
  CHECK(of({"12,5", "2.4"}) == "TEXT");
  CHECK(of({"1,234.5", "1 234.5"}) == "TEXT");
}

TEST_CASE("REAL takes what NUMBER cannot, if it holds every value") {
  CHECK(of({"1e5", "2.5"}) == "REAL");
  CHECK(of({"1", "NaN", "-Infinity"}) == "REAL");
  CHECK(of({"1e5", "9007199254740992"}) == "REAL");
  CHECK(of({"1e5", "9007199254740993"}) == "TEXT");
  CHECK(of({"1e5", "0.00012345678901234567"}) == "REAL");
  CHECK(of({"1e5", "0.123456789012345678"}) == "TEXT");
  CHECK(of({"0." + std::string(40, '0') + "1"}) == "REAL");
  CHECK(of({"1.7976931348623157e308", "5e-324"}) == "REAL");
  CHECK(of({"1.8e308"}) == "TEXT");
  CHECK(of({"2e-324"}) == "TEXT");
}

TEST_CASE("codes that look like numbers stay text") {
  for (const std::string_view text : {"00501", "-01", "+14155550123", "2310009E13", "0x1F", "1_000", "1e999", "1e-999",
                                      "$5", "5%", "5,", "1,23,456"}) {
    CHECK_MESSAGE(of({text}) == "TEXT", text);
  }
  CHECK(of({std::string(39, '9')}) == "TEXT");
}

TEST_CASE("dates and times") {
  for (const std::string_view text :
       {"2024-03-31", "2024/03/31", "31.03.2024", "01.02.2024", "31/03/2024", "31-03-2024", "3/31/2024", "31-Mar-2024",
        "31 March 2024", "Mar 31, 2024", "0001-01-01", "2024-02-29", "05/05/2024"}) {
    CHECK_MESSAGE(of({text, "2020-01-02"}) == "DATE", text);
  }
  for (const std::string_view text :
       {"2023-02-29", "0000-01-01", "31/03/24", "01/02/2024", "24:00", "13:05 PM", "2024-03-31 08:05:00.1234567891"}) {
    CHECK_MESSAGE(of({text}) == "TEXT", text);
  }
  CHECK(of({"20240331"}) == "NUMBER(8,0)");
  CHECK(of({"01/02/2024", "13/02/2024"}) == "DATE");
  CHECK(of({"02/13/2024", "13/02/2024"}) == "TEXT");
  CHECK(of({"31.03.2024", "31/03/2024"}) == "TEXT");
  CHECK(of({"23:59", "23:59:59.123456789", "1:05 PM"}) == "TIME");
  CHECK(of({"2024-03-31T08:05Z", "2024-03-31 08:05:00 UTC", "2024-03-31T08:05+0200", "2024-03-31T08:05-02"}) ==
        "TIMESTAMP_TZ");
  CHECK(of({"2024-03-31T08:05Z", "2024-03-31"}) == "TEXT");
}

TEST_CASE("booleans, markers and empty columns") {
  CHECK(of({"true", "FALSE", "n/a"}) == "BOOLEAN");
  CHECK(of({"true", "1"}) == "TEXT");
  CHECK(of({"yes", "no"}) == "TEXT");
  CHECK(type_of<lattice::lossless>({"", "\\N"}) == type::unknown());
  CHECK(type_of<lattice::lossless>({"NA", ""}) == type::markers());
}

TEST_CASE("the machine and text lattices") {
  CHECK(of<lattice::machine>({"-9223372036854775808", "9223372036854775807"}) == "BIGINT");
  CHECK(of<lattice::machine>({"9223372036854775808"}) == "TEXT");
  CHECK(of<lattice::machine>({"1", "2.5", "NA"}) == "REAL");
  CHECK(of<lattice::machine>({"007"}) == "TEXT");
  CHECK(of<lattice::text>({"1", "2"}) == "TEXT");
}

TEST_CASE("the snowflake lattice") {
  const auto as = of<lattice::snowflake>;
  CHECK(as({"true", "yes", "n"}) == "BOOLEAN");
  CHECK(as({"1.5", "22.25", "-3"}) == "NUMBER(4,2)");
  CHECK(as({"-.25"}) == "NUMBER(3,2)");
  CHECK(as({"007", "010", "000"}) == "NUMBER(2,0)");
  CHECK(as({"0.00", "1.", "."}) == "NUMBER(1,0)");
  CHECK(as({"1", "1e2", "NaN", "0x1F"}) == "REAL");
  CHECK(as({"2020-01-31", "31-Jan-2020", "01/31/2020"}) == "DATE");
  CHECK(as({"10:00", "1:5", "10:00 PM", "10:00:00.1+07:00"}) == "TIME");
  CHECK(as({"2020-01-31T10:00:00+02:00", "2020-01-31 10:00:00"}) == "TIMESTAMP_NTZ");
  for (const std::string_view text : {" 5", "1e400", "2020/01/31", "24:00", "10:00:00+07:00", "NA"}) {
    CHECK_MESSAGE(as({text}) == "TEXT", text);
  }
  CHECK(as({"2020-01-31", "2020-01-31 10:00:00"}) == "TEXT");
  CHECK(as({"true", "1"}) == "TEXT");
}

}  // namespace types_test
