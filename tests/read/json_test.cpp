#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <firn/read/json.hpp>

#include "support/json_records.hpp"

namespace json_test {

static_assert(firn::reader<firn::json>);

/// The records, joined by `|`, after checking that neither the blocks nor `wants_values` change them.
std::string read(std::string_view text, const firn::options& opts = {}) {
  const auto whole = support::json_records(text, opts, text.size() + 1);
  for (const std::size_t step : {1, 7, 150}) CHECK(support::json_records(text, opts, step) == whole);
  CHECK(support::json_records(text, opts, 5, false) == support::json_records(text, opts, 9, true, false));
  return firn::detail::joined(whole, "|");
}

/// As `read`, without the place and cause of rejected records.
std::string framed(std::string_view text, const firn::options& opts = {}) {
  std::vector<std::string> records = firn::detail::split(read(text, opts), '|');
  for (std::string& record : records) record = record.substr(0, record.find('@'));
  return firn::detail::joined(records, "|");
}

bool says(std::string_view text, std::string_view part, const firn::options& opts = {}) {
  const std::string result = read(text, opts);
  if (result.find(part) == std::string::npos) MESSAGE(result);
  return result.find(part) != std::string::npos;
}

TEST_CASE("every form of file gives the same rows") {
  for (const std::string_view text : {
           "{\"a\":1,\"b\":[2]}\n{\"a\":3}\n",
           "{\"a\":1,\"b\":[2]}\r\n\r\n{\"a\":3}",
           "\xEF\xBB\xBF\n {\"a\": 1, \"b\": [2]} {\"a\": 3} ",
           R"({"a":1,"b":[2]}{"a":3})",
           "{\"a\":1,\"b\":[2]},\n{\"a\":3},\n",
           "{\n  \"a\" : 1,\n  \"b\": [\n    2\n  ]\n}\n{\n  \"a\": 3\n}\n",
           R"([{"a":1,"b":[2]},{"a":3}])",
           "[\n  {\"a\":1,\"b\":[2]}\n  ,{\"a\":3}\n]\n\n",
           "[{\"a\":1,\"b\":[2]}]\n[]\n[{\"a\":3}]",
       }) {
    CHECK(read(text) == "a=1 b=[2]|a=3");
  }
  for (const std::string_view text : {"", " \n", "[]", "[ ]\n"}) CHECK(read(text).empty());
  CHECK(read("{}\n{ }\n{\"a\":1}") == "||a=1");
}

TEST_CASE("scalars keep their spelling and strings lose their escapes") {
  CHECK(read(R"({"a":1.10,"b":-0,"c":1E+5,"d":18446744073709551616,"e":true,"f":false,"g":null,"h":"12"})") ==
        "a=1.10 b=-0 c=1E+5 d=18446744073709551616 e=true f=false g=null h='12'");
  CHECK(read(R"({"\u0061":"\"\\\/\u00e9\ud83d\ude00","b":{"\n":"\t"}})") == R"(a='"\/é😀' b={"\n":"\t"})");
  const std::string long_key(100, 'k');
  CHECK(read("{\"" + long_key + "a\":1}\n{\"" + long_key + "b\":2}\n") == long_key + "a=1|" + long_key + "b=2");
}

TEST_CASE("invalid values are refused at any level") {
  for (const std::string value : {"1.2.3",
                                  "012",
                                  "12abc",
                                  "1.",
                                  ".5",
                                  "-",
                                  "+1",
                                  "1e",
                                  "nan",
                                  "tru",
                                  "nulll",
                                  "'a'",
                                  R"("\x")",
                                  R"("\u12")",
                                  R"("\ud800")",
                                  "\"a\tb\"",
                                  "[1,]",
                                  "[,]",
                                  "[1 2]",
                                  R"({"k"})",
                                  R"({"k":1,})",
                                  "{k:1}",
                                  R"({"k":1,"\u006b":2})",
                                  "[}",
                                  ""}) {
    for (const std::string& record : {"{\"a\":" + value + "}", "{\"a\":[0,{\"b\":" + value + "}]}"}) {
      CHECK(framed("{\"z\":1}\n" + record + "\n{\"z\":2}\n") == "z=1|!" + record + "|z=2");
      CHECK(framed("{\"a\":[0,{\"b\":1}]}\n" + record) == "a=[0,{\"b\":1}]|!" + record);
      CHECK(framed("[{\"z\":1}," + record + ",{\"z\":2}]") == "z=1|!" + record + "|z=2");
    }
  }
}

TEST_CASE("what people add to JSON is named") {
  CHECK(says("// mine\n{\"a\":1}", "no comments"));
  CHECK(says("```json\n{\"a\":1}", "Markdown"));
  CHECK(says(R"({"a":1,})", "no comma after"));
}

TEST_CASE("a line that is cut off anywhere costs one record") {
  const std::string record = R"({"a":"x\ny","b":[1.5e3,{"c":true}],"d":{"e":null}})";
  for (std::size_t size = 1; size < record.size(); ++size) {
    const std::string cut = record.substr(0, size);
    CHECK(framed("{\"a\":1}\n" + cut + "\n{\"a\":2}\n{\"a\":3}") == "a=1|!" + cut + "|a=2|a=3");
    CHECK(framed(cut + "\n{\"a\":2}\n{\"a\":3}") == "!" + cut + "|a=2|a=3");
    CHECK(framed("{\"a\":1}\n" + cut) == "a=1|!" + cut);
  }
  CHECK(says("{\"a\":1}\n{\"a\":2,\n{\"a\":3}", "@7: the JSON record is cut off"));
}

TEST_CASE("a run of lines that each break off inside an array costs only those lines") {
  std::string text = "{\"a\":0}\n";
  std::string expected = "a=0";
  for (int i = 0; i < 60; ++i) {
    text += i % 20 == 19 ? "{\"a\":\n [[[[1]]]]}\n" : "{\"a\":[1,\n";
    expected += i % 20 == 19 ? "|a=[[[[1]]]]" : "|!{\"a\":[1,";
  }
  for (const std::uint64_t levels : {6, 1024}) CHECK(framed(text, {.max_nesting = levels}) == expected);
  CHECK(read(text).find("MAX_NESTING") == std::string::npos);
}

TEST_CASE("parsing goes on after a broken record in every form") {
  CHECK(framed("{\"a\":1}\nhello\nworld\n{\"a\":2}}\n{\"a\":3}") == "a=1|!hello|!world|!{\"a\":2}}|a=3");
  CHECK(framed(R"({"a":1}{"a":"cut{"a":2}{"a":x}{"b":3})") == R"(a=1|!{"a":"cut|a=2|!{"a":x}|b=3)");
  CHECK(framed(R"([{"a":1},{"a":2,{"a":3},{"a":4}])") == R"(a=1|!{"a":2|a=3|a=4)");
  CHECK(framed(R"([{"a":1},{"a":x,"b":[{"a":7},{"a":8},{"a":9}]},{"a":4}])") ==
        R"(a=1|!{"a":x,"b":[{"a":7},{"a":8},{"a":9}]}|a=4)");
  CHECK(framed("{\n \"a\": 1\n}\n{\n \"a\": x,\n \"b\": [\n  {\"a\": 7}\n ]\n}\n{\n \"a\": 2\n}") ==
        "a=1|!{\n \"a\": x,\n \"b\": [\n  {\"a\": 7}\n ]\n}|a=2");
  CHECK(says(R"([{"a":1} {"a":2}])", "no `,` or `]` follows"));
}

TEST_CASE("an outer array that is cut off is never taken for a whole one") {
  const std::string text = "[{\"a\":1},\n {\"a\":[2]}\n]";
  for (std::size_t size = 1; size < text.size(); ++size) CHECK(says(text.substr(0, size), "cut off"));
  CHECK(says(text + "x", "after the end of the outer array"));
}

TEST_CASE("options for records") {
  CHECK(says("{\"a\":1}\n[1]\n", "RECORD_COLUMN"));
  CHECK(says(R"([{"a":1}])", "STRIP_OUTER_ARRAY", {.strip_outer_array = false}));
  CHECK(read("{\"a\":1}\n", {.strip_outer_array = true}) == "a=1");
  CHECK(read("[1,2]\n\"x\"\nnull\n12\n{\"a\":1.50}\n34", {.record_column = "v"}) ==
        R"(v=[1,2]|v="x"|v=null|v=12|v={"a":1.50}|v=34)");
  CHECK(read("[1,{}]", {.record_column = "v"}) == "v=1|v={}");
  CHECK(read("[1,{}]", {.record_column = "v", .strip_outer_array = false}) == "v=[1,{}]");
  CHECK(framed("{\"a\":1}\n{\"a\":\n2}\n{\"a\":3}", {.multi_line = false}) == "a=1|!{\"a\":\n2}|a=3");
  CHECK(says("\xEF\xBB\xBF{\"a\":1}", "SKIP_BYTE_ORDER_MARK", {.skip_byte_order_mark = false}));
  CHECK(support::open_json("\n[\n{}]", {})->layout().first_line == 3);
}

TEST_CASE("arrays are rows, wherever blocks are cut") {
  CHECK(read("[[\"a\",\"b\"],[1,[2]],[NaN,\"x\"]]") == "a=1 b=[2]|a=NaN b='x'");
  CHECK(framed("[1,2]\n[3,\n[4]\n[5,6]") == "c1=1 c2=2|![3,|![4]|c1=5 c2=6");
  CHECK(framed("[[1,2],[x,[7],[8]],[5,6]]") == "c1=1 c2=2|![x,[7],[8]]|c1=5 c2=6");
}

TEST_CASE("options for values") {
  const std::string_view repeats = R"({"a":1,"b":{"x":1,"y":2,"x":[3]},"a":"z"})";
  CHECK(says(repeats, "@24: an object has the key \"x\" twice; set ALLOW_DUPLICATE"));
  CHECK(says(R"({"a":1,"a":1})", "@7: an object has the key \"a\" twice"));
  CHECK(read(repeats, {.allow_duplicate = true}) == R"(a='z' b={"y":2,"x":[3]})");
  CHECK(read(R"({"a":null,"b":{"x":null,"y":[null]}} {"a":1} {"a":null})", {.strip_null_values = true}) ==
        R"(b={"y":[null]}|a=1|)");
  CHECK(read(R"({"b":{"x":1,"x":null}})", {.allow_duplicate = true, .strip_null_values = true}) == "b={}");
  CHECK(says(R"({"a":017})", "ENABLE_OCTAL"));
  CHECK(read(R"({"a":017,"b":[-010,0.5]})", {.enable_octal = true}) == "a=15 b=[-8,0.5]");
  CHECK(says(R"({"a":018})", "`018` is not a JSON number", {.enable_octal = true}));
  CHECK(read(R"({"a":"\\ud800\ud800x"})", {.replace_invalid_characters = true}) == "a='\\ud800\xEF\xBF\xBDx'");
  CHECK(read(R"({"a":[[]]})", {.max_nesting = 3}) == "a=[[]]");
  CHECK(says(R"({"a":[[]]})", "MAX_NESTING", {.max_nesting = 2}));
}

TEST_CASE("a repeated key is found among many") {
  std::string members;
  for (int i = 0; i < 100; ++i) members += fmt::format("\"the same head {:03} and the same tail\":0,", i);
  const firn::nested object = firn::parse_json("{" + members + "\"z\":0}");
  CHECK(firn::nested_view(object).size() == 101);
  CHECK_THROWS_WITH(firn::parse_json("{" + members + members.substr(0, members.find(',')) + "}"),
                    doctest::Contains("head 000"));
}

TEST_CASE("parse_json takes exactly one value, at any depth that is allowed") {
  CHECK(to_string(firn::parse_json(" 1.50 ")) == "1.50");
  for (const std::string_view text : {"", "1 2", "{\"a\":", "\"\xFF\""})
    CHECK_THROWS_AS(firn::parse_json(text), firn::error);
  CHECK_THROWS_AS(firn::parse_json(std::string_view("1\0", 2)), firn::error);
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  CHECK_THROWS_WITH(firn::parse_json(deep), doctest::Contains("MAX_NESTING"));
  CHECK(to_string(firn::parse_json(deep, {.max_nesting = 100'000})) == deep);
}

TEST_CASE("JSON is claimed by name and by look, and CSV is left alone") {
  CHECK(firn::json::claims({.name = "a.NDJSON"}) == firn::claim::by_name);
  for (const char* head : {"{\"a\":1}\n{\"a\"", "\xEF\xBB\xBF [\n{\"a\":", "[1,2]\n", "{}", "{\"a\":1}\noops\n"}) {
    CHECK(firn::json::claims({.name = "-", .head = head}) == firn::claim::by_look);
  }
  for (const char* head :
       {"[id],[name]\n1,x\n", "[1],[2]\n", "{a},b\n", "{\"a\":1},2\n", "[1,2];x\n", "[1]\nx\n", "1\n", ""}) {
    CHECK(firn::json::claims({.name = "-", .head = head}) == firn::claim::none);
  }
}

TEST_CASE("guesses fall on records, and a block that ends at one is consumed") {
  struct form {
    std::string_view open, record, separator, close;
  };
  const std::string_view flat = R"({"id":1,"kids":[{"id":2},{"id":3},{"id":4}],"s":"}, { ]"})";
  const std::string_view pretty =
      "{\n    \"id\": [\n      {\n        \"id\": 2\n      },\n      {\"id\": 3}\n    ]\n  }";
  for (const form f : {form{"", flat, "\n", ""}, form{"", flat, "", ""}, form{"[", flat, ",", "]"},
                       form{"[\n", flat, ",\n", "\n]"}, form{"[\n  ", pretty, ",\n  ", "\n]"},
                       form{"[", pretty, ", ", "]"}, form{"[", R"([1,[[2],[3]],"a text of some length"])", ",", "]"},
                       form{"", "[1,[2]]", "\n", ""}, form{"  ", pretty, "\n  ", ""}}) {
    std::string text(f.open);
    std::set<std::size_t> starts;
    for (int i = 0; i < 60; ++i) {
      starts.insert(text.append(i == 0 ? "" : f.separator).size());
      text += f.record;
    }
    text += f.close;
    const firn::options opts;
    const auto parser = support::open_json(text, opts);
    const std::size_t first = parser->layout().first_byte;
    for (std::size_t from = 200; from < 300; ++from) {
      const std::size_t guess = from + parser->guess_record_start(std::string_view(text).substr(from));
      REQUIRE(starts.contains(guess));
      firn::detail::block_state block;
      block.reset(text.substr(first, guess - first), 0);
      CHECK(parser->parse(block, false) == guess - first);
    }
  }
}

TEST_CASE("no guess is made from bytes that could all lie in one record") {
  std::string record = R"({"id":[)";
  for (int i = 0; i < 1000; ++i) record += R"({"id":1},)";
  record += "{}]},";
  std::string text = "[";
  for (int i = 0; i < 8; ++i) text += record;
  const firn::options opts;
  const auto parser = support::open_json(text, opts);
  CHECK(parser->guess_record_start(std::string_view(text).substr(100, 4096)) == std::string_view::npos);
  CHECK(100 + parser->guess_record_start(std::string_view(text).substr(100)) == 1 + record.size());
}

TEST_CASE("keys in changing order reach their columns") {
  std::mt19937 random(1);
  std::vector<std::string> keys{"a", "ab", "b", "a long key that takes over two steps",
                                "a long key that takes over two steps too"};
  std::string text;
  std::vector<std::string> expected;
  for (int row = 0; row < 200; ++row) {
    std::shuffle(keys.begin(), keys.end(), random);
    std::vector<std::string> members;
    std::vector<std::string> cells;
    for (std::size_t i = random() % keys.size(); i < keys.size(); ++i) {
      members.push_back(fmt::format("\"{}\":{}", keys[i], i));
      cells.push_back(fmt::format("{}={}", keys[i], i));
    }
    const std::string object = "{" + firn::detail::joined(members, ",") + "}";
    text += object.substr(0, object.size() - 1) + ",\"z\":" + object + "}\n";
    std::sort(cells.begin(), cells.end());
    expected.push_back(firn::detail::joined(cells, " ") + " z=" + object);
  }
  CHECK(support::json_records(text, {}, 4096) == expected);
}

TEST_CASE("values that are written alike get the bytes that each gets alone") {
  std::mt19937 random(2);
  const std::vector<std::string> scalars{"0",
                                         "-7",
                                         "12345678",
                                         "-1234.567",
                                         "123456789",
                                         "0.05",
                                         "1e3",
                                         "1e999",
                                         "true",
                                         "null",
                                         R"("")",
                                         R"("\n")",
                                         '"' + std::string(70, 'x') + '"',
                                         '"' + std::string(240, 'y') + '"',
                                         "[]",
                                         "[1]",
                                         "{}",
                                         '"' + std::string(70'000, 'z') + '"'};
  const auto any = [&] { return scalars[random() % (random() % 8 == 0 ? scalars.size() : scalars.size() - 4)]; };
  std::vector<std::string> values;
  std::string text;
  for (int row = 0; row < 400; ++row) {
    values.push_back(fmt::format(R"({{"z":{},"m":[{{"b":{},"a":[]}}, {}],"z":{}}})", row % 50 == 0 ? "1" : "{}", any(),
                                 any(), any()));
    text += "{\"v\":" + values.back() + "}\n";
  }
  const firn::options opts{.allow_duplicate = true};
  firn::detail::block_state block;
  block.reset(text, 0);
  support::open_json(text, opts)->parse(block, true);
  block.seal();
  REQUIRE(block.column(0).size == values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    CHECK((block.column(0).raw(row) == firn::parse_json(values[row], opts).bytes));
  }
}

TEST_CASE("nested numbers of every short form keep their digits") {
  const std::string digits = "98765432109876543";
  for (std::size_t whole = 1; whole <= digits.size(); ++whole) {
    for (std::size_t scale = 0; scale <= digits.size(); ++scale) {
      const std::string number =
          digits.substr(0, whole) + (scale == 0 ? "" : ".") + digits.substr(digits.size() - scale);
      const std::string array = fmt::format("[{0},-{0}]", number);
      CHECK(to_string(firn::parse_json(array)) == array);
    }
  }
}

}  // namespace json_test
