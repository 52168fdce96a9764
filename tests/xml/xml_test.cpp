#include <doctest/doctest.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/io/source.hpp>
#include <firn/read/xml.hpp>

namespace xml_test {

static_assert(firn::reader<firn::xml>);

std::vector<firn::batch> batches(std::string_view text, const firn::options& opts) {
  const firn::context ctx;
  const firn::opened_file file{.head = std::string(text.substr(0, 100)), .bytes = firn::bytes(text).open()};
  std::vector<firn::batch> result;
  firn::xml::open(file, opts, ctx)->read(0, [&](const firn::batch& rows) { result.push_back(rows); });
  return result;
}

/// The rows as JSON, joined by `|`.
std::string records_of(std::string_view text, const firn::options& opts = {}) {
  std::vector<std::string> rows;
  for (const firn::batch& each : batches(text, opts)) {
    for (std::size_t row = 0; row < each.rows; ++row) rows.push_back(firn::to_string(each.columns.at(0).at(row)));
  }
  return firn::detail::joined(rows, "|");
}

std::string content(const std::string& text, const firn::options& opts = {}) {
  const std::string row = records_of("<a>" + text + "</a>", opts);
  const std::string_view before = R"({"@":"a","$":)";
  return row.substr(before.size(), row.size() - before.size() - 1);
}

TEST_CASE("an element is an object with its tag, attributes, content and the positions of its children") {
  CHECK(records_of("<a/>") == R"({"@":"a","$":""})");
  CHECK(records_of("<a x='1' n:y='z'>\n <b>t</b>\n</a>") ==
        R"({"@":"a","@x":1,"@n:y":"z","$":{"@":"b","$":"t"},"b":0})");
  CHECK(records_of("<a>one<c/><b/>two<!-- -->!<c/></a>") ==
        R"({"@":"a","$":["one",{"@":"c","$":""},{"@":"b","$":""},"two!",{"@":"c","$":""}],"b":2,"c":[1,4]})");
  CHECK(content("&lt;&#233;<![CDATA[<&>]]>") == R"("<é<&>")");
}

TEST_CASE("text is converted only if it prints back the same") {
  for (const std::string text : {"12.50", "-7", "0", "true", "false", "18446744073709551616"}) {
    CHECK(content(text) == text);
    CHECK(content(text, {.disable_auto_convert = true}) == '"' + text + '"');
  }
  for (const std::string text : {"007", "+5", "-0", "1e5", ".5", "5.", "1,000", "TRUE", "2024-03-31"})
    CHECK(content(text) == '"' + text + '"');
  CHECK(content(std::string(39, '9')).starts_with('"'));
}

TEST_CASE("outer spaces go unless they are preserved") {
  CHECK(content(" 1\n") == "1");
  CHECK(content(" 1\n", {.preserve_space = true}) == R"(" 1\n")");
}

TEST_CASE("rows are documents, or the children of their roots") {
  const std::string_view two = "<?xml version='1.0'?><r><a>1</a> x </r>\n<?xml version='1.0'?>\n<r> <a>2</a></r>\n";
  CHECK(records_of(two, {.strip_outer_element = true}) == R"({"@":"a","$":1}|"x"|{"@":"a","$":2})");
  CHECK(records_of("<a>1</a><b>2</b>") == R"({"@":"a","$":1}|{"@":"b","$":2})");
  CHECK(records_of("").empty());
  CHECK(firn::xml::open({}, {}, {})->schema()[0].name == "value");
  CHECK(firn::xml::open({}, {.record_column = "doc"}, {})->schema()[0].name == "doc");
}

TEST_CASE("a large root is streamed in batches") {
  std::string text = "<r>";
  for (int i = 0; i < 100; ++i) text += "<a>" + std::string(100'000, 'x') + "</a>";
  text += "</r>";
  const auto parts = batches(text, {.max_record_size = 1 << 20, .strip_outer_element = true});
  REQUIRE(parts.size() == 3);
  CHECK(parts[0].rows + parts[1].rows + parts[2].rows == 100);
  CHECK_THROWS_WITH(records_of(text, {.max_record_size = 1 << 20}), doctest::Contains("STRIP_OUTER_ELEMENT"));
}

TEST_CASE("entities from outside the file are refused, never fetched or left out") {
  CHECK_THROWS_WITH(records_of("<!DOCTYPE a [<!ENTITY e SYSTEM 'absent.txt'>]><a>&e;</a>"),
                    doctest::Contains("external entity"));
  const std::string doctype = "<!DOCTYPE a SYSTEM 'absent.dtd' [<!ENTITY in 'x&amp;'><!ENTITY via '&e;'>]>";
  CHECK_THROWS_WITH(records_of(doctype + "<a>&e;</a>"), doctest::Contains("&e; is not declared"));
  CHECK_THROWS_WITH(records_of(doctype + "<a k='&e;'/>"), doctest::Contains("&e; is not declared"));
  CHECK_THROWS_AS(records_of(doctype + "<a k='&via;'/>"), firn::error);
  CHECK(records_of(doctype + "<a k='&in;&#65;'>&in;</a>") == R"({"@":"a","@k":"x&A","$":"x&"})");
}

TEST_CASE("bad XML names the line and the cause") {
  CHECK_THROWS_WITH(records_of("<a/>\n<a>\n<b></a>"),
                    doctest::Contains("line 3: the XML is not valid: mismatched tag"));
  CHECK_THROWS_WITH(records_of("<r><a/>", {.strip_outer_element = true}), doctest::Contains("cut off"));
  CHECK_THROWS_AS(records_of("<a/>junk"), firn::error);
  CHECK_THROWS_WITH(records_of("<a>\xE9 </a>"), doctest::Contains("ENCODING"));
  CHECK_THROWS_WITH(records_of("\xEF\xBB\xBF<a/>", {.skip_byte_order_mark = false}),
                    doctest::Contains("SKIP_BYTE_ORDER_MARK"));
}

TEST_CASE("nesting has a limit, and any depth below it is safe") {
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += "<a>";
  for (int i = 0; i < 20'000; ++i) text += "</a>";
  CHECK_THROWS_WITH(records_of(text), doctest::Contains("MAX_NESTING"));
  CHECK(records_of(text, {.max_nesting = 20'000}).ends_with(R"("a":0})"));
}

TEST_CASE("XML is claimed by name and by look") {
  CHECK(firn::xml::claims({.name = "a.XML"}) == firn::claim::by_name);
  CHECK(firn::xml::claims({.head = "\n<a>1</a>"}) == firn::claim::by_look);
  CHECK(firn::xml::claims({.head = "<DATE>,<OPEN>\n1,2\n"}) == firn::claim::none);
}

}  // namespace xml_test
