#include <doctest/doctest.h>

#include <string>

#include <firn/column/assemble.hpp>
#include <firn/column/cast.hpp>
#include <firn/column/range.hpp>

namespace cast_test {

using namespace firn;

inline std::string as(const value& item, const type& to) {
  const auto result = detail::cast_value(item, to);
  return result ? to_string(*result) : "fails";
}

TEST_CASE("a cast keeps the value or fails") {
  CHECK(as(decimal{150, 2}, type::number(2, 1)) == "1.5");
  CHECK(as(decimal{155, 2}, type::number(2, 1)) == "fails");
  CHECK(as(decimal{100, 0}, type::number(38, 37)) == "fails");
  CHECK(as(0.1, type::number(3, 2)) == "0.10");
  CHECK(as(1e300, type::bigint()) == "fails");
  CHECK(as(std::int64_t{9'007'199'254'740'993}, type::real()) == "fails");
  CHECK(as(std::string("01/02/2024"), type::date()) == "fails");
  CHECK(as(std::string("4869"), type::binary()) == "4869");
  CHECK(as(timestamp{1}, type::date()) == "fails");
  CHECK(as(zoned_timestamp{}, type::timestamp_ntz()) == "fails");
  CHECK(as(date{-1}, type::timestamp_ntz()) == "1969-12-31T00:00:00");
  CHECK(as(std::string("x"), type::variant()) == "\"x\"");
}

TEST_CASE("columns are aligned, widen, spread and know their range") {
  column_builder builder(type::number(18, 0));
  for (const value& item : {value(decimal{-999'999'999'999'999'999}), value(), value(decimal{7})}) builder.append(item);
  const column wide = detail::widened(builder.finish(), type::number(21, 2));
  CHECK(reinterpret_cast<std::uintptr_t>(wide.buffers().values.data()) % 64 == 0);
  CHECK(to_string(range_of(wide).min) == "-999999999999999999.00");
  CHECK(to_string(range_of(wide).max) == "7.00");
  const std::vector<std::uint32_t> rows{0, 1, 4};
  const column sparse = detail::spread(wide, rows, 6);
  CHECK(sparse.null_count() == 4);
  CHECK(to_string(sparse.at(4)) == "7.00");
  CHECK_THROWS_AS(detail::widened(wide, type::number(2, 0)), error);
}

}  // namespace cast_test
