#include <doctest/doctest.h>

#include <string>

#include <firn/write/csv.hpp>

#include "support/written_text.hpp"

namespace write_csv_test {

using firn::type;
using namespace std::string_literals;

const firn::schema two{{{"n", type::number(4, 2)}, {"a,b", type::text()}}};
const firn::value minus_one = firn::decimal{-100, 2};

std::string csv(const support::value_rows& rows, const firn::options& opts = {}, const firn::schema& columns = two) {
  return support::written_text<firn::csv_writer>(columns, rows, opts);
}
std::string field(const std::string& text, firn::options opts = {}) {
  opts.parse_header = false;
  return csv({{text}}, opts, {{{"a", type::text()}}});
}

TEST_CASE("NULL stays apart from the empty text") {
  CHECK(csv({{minus_one, ""s}, {minus_one, {}}, {{}, "x"s}}) == "n,\"a,b\"\n-1.00,\"\"\n-1.00,\n,x\n");
  CHECK(csv({{{}, ""s}}, {.empty_field_as_null = false, .parse_header = false}) == "\\N,\n");
}

TEST_CASE("a row of NULLs is not a blank row") {
  CHECK(csv({{{}, {}}}, {.parse_header = false}) == "\"\",\n");
  CHECK(csv({{{}}}, {}, {{{"a", type::text()}}}) == "a\n\\N\n");
}

TEST_CASE("text is quoted where a reader could take it for something else") {
  CHECK(field("plain é") == "plain é\n");
  CHECK(field("say \"hi\"") == "\"say \"\"hi\"\"\"\n");
  for (const std::string text : {"a\nb", "a\rb", " a", "a ", "#a", "a;b", "a\tb", "\\N"}) {
    CHECK(field(text) == '"' + text + "\"\n");
  }
}

TEST_CASE("other dialects") {
  CHECK(csv({{minus_one, "it's"s}},
            {.field_delimiter = ".", .field_optionally_enclosed_by = "'", .record_delimiter = "\r\n"}) ==
        "n.'a,b'\r\n'-1.00'.'it''s'\r\n");
  CHECK(field("a\"\\", {.escape = "\\"}) == "\"a\\\"\\\\\"\n");
  CHECK(field("a,\\", {.escape_unenclosed_field = "\\", .field_optionally_enclosed_by = ""}) == "a\\,\\\\\n");
  CHECK_THROWS_AS(field("a,b", {.field_optionally_enclosed_by = ""}), firn::error);
}

TEST_CASE("ESCAPE_FORMULAS keeps formulas as text, and numbers as numbers") {
  const firn::schema columns{{{"n", type::number(4, 2)}, {"=name", type::text()}}};
  CHECK(csv({{minus_one, "=1+1"s}, {minus_one, "@x"s}}, {.escape_formulas = true}, columns) ==
        "n,\"'=name\"\n-1.00,\"'=1+1\"\n-1.00,\"'@x\"\n");
  CHECK(field("=1+1", {.escape_formulas = false}) == "=1+1\n");
}

TEST_CASE("a formula is refused until ESCAPE_FORMULAS is set") {
  for (const std::string text : {"=1+1", "\t=A1", "+SUM(A1:A9)", "-2+LOG10(5)", "@SUM (1)", "-cmd|' /C calc'!A0",
                                 "+Sheet2!$B$4", "@app|topic!item", "-x|B2"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(field(text), doctest::Contains("ESCAPE_FORMULAS=false"));
  }
  CHECK_THROWS_WITH(csv({}, {}, {{{"=name", type::text()}}}), doctest::Contains("ESCAPE_FORMULAS=true"));
  for (const std::string text :
       {"+1(415)555-0123", "- sold out!", "@anna thanks! B2 is free", "- tea (green)", "-", "a=f(x)", "-5 (est.)"}) {
    CHECK(field(text) == text + '\n');
  }
}

}  // namespace write_csv_test
