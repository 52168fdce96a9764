#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdint>
#include <iomanip>
#include <limits>
#include <random>
#include <sstream>
#include <string>

#include <firn/firn.hpp>
#include <firn/infer/diff.hpp>

namespace values_test {

using firn::decimal;

decimal number(const std::string& text) { return firn::parse_decimal(text).value(); }

template <class A, class B>
concept addable = requires(A a, B b) { a + b; };
static_assert(addable<decimal, int> && addable<std::uint64_t, decimal>);
static_assert(!addable<decimal, double> && !addable<decimal, bool>);
static_assert(decimal{15, 1} * 2 == 3 && 2 > decimal{199, 2});

TEST_CASE("arithmetic on decimals is exact and keeps the written scale") {
  CHECK(to_string(number("0.1") + number("0.20")) == "0.30");
  CHECK(to_string(1 - number("1.25")) == "-0.25");
  CHECK(to_string(number("59.90") * number("-0.19")) == "-11.3810");
  CHECK(to_string(decimal{} - std::numeric_limits<std::int64_t>::min()) == "9223372036854775808");
  decimal total;
  total += number("9.75");
  total *= 8;
  total -= 3U;
  CHECK(to_string(total) == "75.00");
  CHECK(to_double(number("59.90")) == 59.9);
  CHECK(to_double(number("0.12345678901234567890123")) == 0.12345678901234567890123);
}

TEST_CASE("arithmetic on decimals agrees with that on their digits") {
  std::mt19937_64 random(1);
  const auto digits = [&] { return static_cast<std::int64_t>(random() % 2'000'001) - 1'000'000; };
  for (int i = 0; i < 200; ++i) {
    const std::int64_t a = digits();
    const std::int64_t b = digits();
    CHECK(decimal{a, 1} + decimal{b, 3} == decimal{(a * 100) + b, 3});
    CHECK(decimal{a, 3} - decimal{b, 1} == decimal{a - (b * 100), 3});
    CHECK(decimal{a, 1} * decimal{b, 3} == decimal{a * b, 4});
    CHECK((decimal{a, 2} < b) == (a < b * 100));
  }
}

TEST_CASE("a result of over 38 digits throws") {
  const decimal most = number(std::string(38, '9'));
  CHECK(most - 1 + 1 == most);
  CHECK_THROWS_WITH_AS(most + 1, doctest::Contains("9 + 1 needs more than the 38 digits"), firn::error);
  CHECK_THROWS_AS(-most - most, firn::error);
  CHECK_THROWS_AS(most + number("0.1"), firn::error);
  CHECK_THROWS_AS(most * most, firn::error);
  CHECK_THROWS_AS((decimal{1, 20} * decimal{1, 19}), firn::error);
}

TEST_CASE("values and schemas go to streams and to fmt") {
  const firn::schema columns = firn::infer(firn::bytes("day,Price\n2024-03-31,1.50\n")).schema();
  std::ostringstream out;
  out << std::setw(6) << number("1.50") << ' ' << firn::date{1} << ' ' << firn::value{} << ' ' << columns["price"].type;
  CHECK(out.str() == "  1.50 1970-01-02 NULL NUMBER(3,2)");
  CHECK(fmt::format("{:>5} {}", firn::value{true}, firn::binary{"A"}) == " true 41");
  CHECK_THROWS_WITH_AS(static_cast<void>(columns["cost"]), doctest::Contains("day, Price"), firn::error);
}

TEST_CASE("a place with no file begins with its line or row") {
  CHECK(to_string(firn::diagnostic{.cause = "bad", .row = 2}) == "row 2: bad");
  CHECK(to_string(firn::diagnostic{.cause = "bad", .line = 3, .row = 2}) == "line 3: bad");
  CHECK(to_string(firn::diagnostic{.cause = "bad", .file = "f", .row = 2}) == "f, row 2: bad");
}

TEST_CASE("a difference prints as one line") {
  const auto before = firn::infer(firn::bytes("a,b,c\n1,2,3\n"));
  const auto after = firn::infer(firn::bytes("a,b,d\n1.5,x,3\n"));
  std::string text;
  for (const auto& found : firn::diff(before, after).differences) text += fmt::format("{}\n", found);
  CHECK(text ==
        "WIDEN a: NUMBER(1,0) to NUMBER(2,1)\n"
        "MISMATCH b: NUMBER(1,0) to TEXT (refused: a load cannot change the type to that)\n"
        "MISSING c: NUMBER(1,0)\n"
        "ADD_COLUMN d: NUMBER(1,0)\n");
}

TEST_CASE("a load without the rule of a column's type says so") {
  const auto db = firn::database::in_memory();
  const firn::pipeline with_rule{firn::lattice::extend<firn::lattice::lossless, firn::rule::percent>{}};
  with_rule.load(db, "t", firn::bytes("share\n5%\n"));
  CHECK_THROWS_WITH(firn::load(db, "t", firn::bytes("share\n6%\n")), doctest::Contains("has no rule for that type"));
  CHECK_THROWS_WITH(with_rule.load(db, "t", firn::bytes("share\nsix\n")), doctest::Contains("comes from '5%'"));
}

}  // namespace values_test
