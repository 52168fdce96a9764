#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include <firn/lattice/lossless.hpp>
#include <firn/read/json.hpp>
#include <firn/scan/nested_shape.hpp>

namespace nested_shape_test {

using firn::detail::nested_shape;

nested_shape shape_of(const std::vector<std::string>& texts) {
  nested_shape shape;
  for (const std::string& text : texts) {
    const firn::nested item = firn::parse_json(text);
    shape.observe(item, std::make_shared<firn::detail::state_under<firn::lattice::lossless>>());
  }
  return shape;
}

std::string name(const nested_shape& shape, firn::type type = firn::type::object()) {
  return type_name(firn::field{.type = type, .children = shape.children()});
}

std::string element(const std::string& values) { return name(shape_of({"[" + values + "]"}), firn::type::array()); }

std::string many_keys(int from, int to) {
  std::string text = "{";
  for (int i = from; i < to; ++i) text += fmt::format("\"k{}\":1,", i);
  text.back() = '}';
  return text;
}

TEST_CASE("nested scalars join as JSON columns do") {
  CHECK(element("12.50,-7,null") == "ARRAY(NUMBER(4,2))");
  CHECK(element("0.5") == "ARRAY(NUMBER(2,1))");
  CHECK(element("1,1e3") == "ARRAY(REAL)");
  CHECK(element("9007199254740993,1e3") == "ARRAY(VARIANT)");
  CHECK(element("1e999") == "ARRAY(VARIANT)");
  CHECK(element(R"("2024-03-31","2024-03-31 08:00")") == "ARRAY(TIMESTAMP_NTZ)");
  CHECK(element(R"("2024-03-31T08:00:00Z")") == "ARRAY(TIMESTAMP_TZ)");
  CHECK(element(R"("2024-03-31T08:00:00Z","2024-03-31")") == "ARRAY(TEXT)");
  CHECK(element(R"("12","31.03.2024")") == "ARRAY(TEXT)");
  CHECK(element(R"(1,"1")") == "ARRAY(VARIANT)");
  CHECK(element(R"({"a":1},[1])") == "ARRAY(VARIANT)");
  CHECK(element("") == "ARRAY");
}

TEST_CASE("members are in order of first appearance and survive as fields") {
  const nested_shape shape = shape_of({R"({"z":true,"a":{"b":[]}})", R"({"m":null,"a":{"b":["08:00"],"B":1}})"});
  CHECK(name(shape) == "OBJECT(z BOOLEAN, a OBJECT(b ARRAY(TIME), B NUMBER(1,0)), m TEXT)");
  nested_shape again(shape.children());
  CHECK(again.children() == shape.children());
  again.merge(shape_of({R"({"m":1.5,"a":{"B":10}})"}));
  CHECK(name(again) == "OBJECT(z BOOLEAN, a OBJECT(b ARRAY(TIME), B NUMBER(2,0)), m NUMBER(2,1))");
}

TEST_CASE("keys used as data leave a plain object, in any order and grouping") {
  std::vector<std::string> texts;
  for (int i = 0; i < 3; ++i)
    texts.push_back(fmt::format(R"({{"id":{{"n":{}}},"by_user":{}}})", i * 7, many_keys(i * 400, (i + 1) * 400)));
  std::sort(texts.begin(), texts.end());
  do {
    nested_shape merged = shape_of({texts[0]});
    merged.merge(shape_of({texts[1], texts[2]}));
    merged.merge(nested_shape(merged));
    CHECK(name(merged) == "OBJECT(id OBJECT(n NUMBER(2,0)), by_user OBJECT)");
    CHECK(name(shape_of(texts)) == name(merged));
  } while (std::next_permutation(texts.begin(), texts.end()));
  CHECK(name(shape_of({many_keys(0, 2001)})) == "OBJECT");
}

TEST_CASE("a shape has a bounded depth") {
  const std::string deep = name(shape_of({std::string(1000, '[') + std::string(1000, ']')}), firn::type::array());
  CHECK(std::count(deep.begin(), deep.end(), '(') == nested_shape::max_depth);
}

}  // namespace nested_shape_test
