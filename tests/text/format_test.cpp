#include <doctest/doctest.h>

#include <cstdint>
#include <limits>

#include <firn/text/format.hpp>

namespace text_format_test {

using firn::decimal;
using firn::detail::as_text;

TEST_CASE("numbers keep every digit") {
  CHECK(as_text(decimal{0}) == "0");
  CHECK(as_text(decimal{-5, 3}) == "-0.005");
  CHECK(as_text(decimal{1250, 2}) == "12.50");
  CHECK(as_text(decimal{1 - firn::detail::power_of_ten(38), 38}) == "-0.99999999999999999999999999999999999999");
  CHECK(as_text(std::numeric_limits<std::int64_t>::min()) == "-9223372036854775808");
  CHECK(as_text(-2.2250738585072014e-308) == "-2.2250738585072014e-308");
  CHECK_THROWS(as_text(decimal{1, 39}));
}

TEST_CASE("dates and times are ISO, with no more fraction than they need") {
  CHECK(as_text(firn::date{-719'162}) == "0001-01-01");
  CHECK(as_text(firn::date{-719'529}) == "-0001-12-31");
  CHECK(as_text(firn::date{2'932'897}) == "10000-01-01");
  CHECK(as_text(firn::time_of_day{86'399'000'000'010}) == "23:59:59.00000001");
  CHECK(as_text(firn::timestamp{-1, 1}) == "1969-12-31T23:59:59.999999001");
  CHECK(as_text(firn::zoned_timestamp{{0}, -210}) == "1969-12-31T20:30:00-03:30");
}

}  // namespace text_format_test
