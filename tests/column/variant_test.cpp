#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>

namespace variant_test {

using namespace std::string_view_literals;
using firn::kind;
using firn::nested;
using firn::nested_view;
using firn::detail::variant_builder;

nested encoded(const firn::value& item) {
  variant_builder builder;
  builder.add(item);
  return {std::string(builder.finish())};
}

nested number(std::string_view text) {
  variant_builder builder;
  builder.add_json_number(text);
  return {std::string(builder.finish())};
}

nested object(variant_builder& builder, const std::vector<std::string>& keys) {
  builder.begin_object();
  for (const std::string& key : keys) {
    builder.key(key);
    builder.add(key);
  }
  builder.end_object();
  return {std::string(builder.finish())};
}

/// `{"b":1,"a":[true,"x"]}`
nested sample() {
  variant_builder builder;
  builder.begin_object();
  builder.key("b");
  builder.add_json_number("1");
  builder.key("a");
  builder.begin_array();
  builder.add(true);
  builder.add("x");
  builder.end_array();
  builder.end_object();
  return {std::string(builder.finish())};
}

TEST_CASE("the bytes are those of the Parquet specification") {
  const auto metadata =
      "\x01\x02\x00\x01\x02"
      "ba"sv;
  const auto tables = "\x02\x02\x01\x00\x02\x00\x0A"sv;  // Two members, sorted by key.
  const auto values =
      "\x0C\x01"
      "\x03\x02\x00\x01\x03\x04\x05x"sv;
  CHECK(sample().bytes == std::string(metadata).append(tables).append(values));
}

TEST_CASE("a view finds members and elements") {
  const nested whole = sample();
  const nested_view view(whole);
  CHECK(view.kind() == kind::object);
  CHECK(view.members().front().first == "b");
  CHECK(view.find("a")->element(1)->text() == "x");
  CHECK(to_string(to_nested(*view.find("a"))) == R"([true,"x"])");
  CHECK(!view.find("A"));
  CHECK(!view.element(0));
  CHECK(!view.find("a")->element(2));
  CHECK(!view.find("b")->find("b"));
}

TEST_CASE("every scalar comes back unchanged") {
  constexpr std::int64_t year_9999 = 253'402'300'799'000'000;
  const std::vector<firn::value> values{{},
                                        true,
                                        false,
                                        std::int64_t{5},
                                        std::numeric_limits<std::int64_t>::min(),
                                        firn::decimal{5},
                                        firn::decimal{-129},
                                        firn::decimal{40'000},
                                        firn::decimal{5'000'000'000},
                                        firn::decimal{150, 2},
                                        firn::decimal{1, 38},
                                        firn::decimal{1 - firn::detail::power_of_ten(38), 3},
                                        0.1,
                                        firn::date{-719'162},
                                        firn::time_of_day{1000},
                                        firn::time_of_day{1},
                                        firn::timestamp{-1},
                                        firn::timestamp{-1, 1},
                                        firn::timestamp{year_9999, 999},
                                        firn::zoned_timestamp{{7}},
                                        firn::zoned_timestamp{{7, 1}},
                                        firn::zoned_timestamp{{year_9999, 1}},
                                        firn::zoned_timestamp{{7}, -330},
                                        std::string(),
                                        std::string(63, 'x'),
                                        std::string(64, 'x'),
                                        firn::binary{std::string("\0\xFF", 2)}};
  for (const firn::value& item : values) {
    const nested bytes = encoded(item);
    CHECK((nested_view(bytes).scalar() == item));
    CHECK(firn::to_string(nested_view(bytes).scalar()) == firn::to_string(item));
  }
}

TEST_CASE("JSON numbers stay exact") {
  const auto check = [](const std::string& text, kind expected) {
    const nested bytes = number(text);
    CHECK(nested_view(bytes).kind() == expected);
    CHECK(to_string(bytes) == text);
  };
  for (const char* text : {"0", "-128", "1.10", "0.000", "999999999999999999", "-18446744073709551616.50"})
    check(text, kind::number);
  check(std::string(38, '9'), kind::number);
  check(std::string(39, '9'), kind::variant);
  check("1e999", kind::variant);
  check("1.5e+300", kind::real);
  check("1.00000000000000000001e5", kind::real);
  check("3e-324", kind::real);
  CHECK(number("1234E5") == encoded(1234E5));
}

TEST_CASE("JSON text has escapes, and strings for what JSON lacks") {
  CHECK(to_string(encoded(std::string("a\"\\\n\x01\0é", 8))) == R"("a\"\\\n\u0001\u0000é")");
  CHECK(to_string(encoded(-std::numeric_limits<double>::infinity())) == R"("-inf")");
  CHECK(to_string(encoded(firn::zoned_timestamp{{0, 250}, 120})) == R"("1970-01-01T02:00:00.00000025+02:00")");
  CHECK(to_string(encoded(firn::binary{"\x1F"})) == R"("1F")");
  CHECK(firn::to_string(firn::value{}) == "NULL");
}

TEST_CASE("the bytes of a value do not depend on the value before") {
  std::vector<std::vector<std::string>> cases{{},         {"a"},          {"a", "b"}, {"b", "a"}, {"a", "c"},
                                              {"a", "a"}, {"", "é", "z"}, {},         {}};
  for (int i = 0; i < 300; ++i) cases[7].push_back(fmt::format("a shared head {}", i * 7 % 300));
  cases[8] = cases[7];
  cases[8][100] = "other";
  variant_builder used;
  for (const auto& before : cases) {
    for (const auto& keys : cases) {
      object(used, before);
      variant_builder fresh;
      const nested bytes = object(used, keys);
      CHECK(bytes == object(fresh, keys));
      for (const std::string& key : keys) CHECK(nested_view(bytes).find(key)->text() == key);
    }
  }
  CHECK(object(used, {"a", "b", "a"}) == object(used, {"b", "a"}));
}

TEST_CASE("offsets widen with the content") {
  for (const std::size_t size : {250U, 251U, 65'531U, 1U << 24U}) {
    variant_builder builder;
    builder.begin_array();
    builder.add(std::string(size, 'x'));
    builder.add_null();
    builder.end_array();
    const nested_view view(builder.finish());
    CHECK(view.element(0)->text()->size() == size);
    CHECK(view.element(1)->is_null());
  }
}

TEST_CASE("damaged bytes throw") {
  const std::string whole = sample().bytes;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(to_string(nested{whole.substr(0, size)}), firn::error);
  }
  std::string overlapping = whole;
  overlapping[11] = '\0';
  CHECK_THROWS_AS(to_string(nested{overlapping}), firn::error);
  CHECK_THROWS_WITH(to_string(nested{"\x02" + whole.substr(1)}), doctest::Contains("version 2"));
}

}  // namespace variant_test
