#include <doctest/doctest.h>

#include <ctime>

#include <firn/core/calendar.hpp>

namespace calendar_test {

using namespace firn::detail;

TEST_CASE("days agree with the C library's, before and after the years of DATE") {
  for (int days = -800'000; days < 3'100'000; days += 97) {
    const std::time_t seconds = days * seconds_per_day;
    std::tm expected{};
    gmtime_r(&seconds, &expected);
    const civil_day day = to_civil({days});
    REQUIRE((day == civil_day{expected.tm_year + 1900, expected.tm_mon + 1, expected.tm_mday}));
    REQUIRE((!is_valid(day) || to_date(day).days == days));
  }
}

}  // namespace calendar_test
