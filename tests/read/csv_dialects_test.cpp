// Tables as people type them and as programs print them, and the files that only look so.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>

#include "support/csv_text.hpp"

namespace csv_dialects_test {

using firn::testing::noted;
using firn::testing::read_csv;

TEST_CASE("a space after every delimiter is dropped") {
  CHECK(read_csv("a, b, c\n1, x y, \n2, , z\n, , \n") == "a|b|c / 1|x y|~ / 2|~|z");
  CHECK(read_csv("a, b\n1,\"x, y\"\n2, z\n") == "a|b / 1|x, y / 2|z");
  CHECK(read_csv("a | b\n1 | x\n") == "a|b / 1|x");
  CHECK(read_csv("a,b\n1, x\n2, y\n") == "a|b / 1| x / 2| y");
  CHECK(read_csv("a, b\n1, x\n2,y\n") == "a|b / 1| x / 2|y");
  CHECK(read_csv("a, b\n1, x\n", {.field_delimiter = ","}) == "a|b / 1| x");
}

TEST_CASE("separators of several characters") {
  for (const char* separator : {"~|~", "||", "::", "|^|", "^|", "<>", "@@", "¦"}) {
    CAPTURE(separator);
    const std::string text = fmt::format("id{0}name{0}n\n1{0}x, y{0}5\n2{0}{0}6\n", separator);
    CHECK(read_csv(text) == "id|name|n / 1|x, y|5 / 2|~|6");
    CHECK(noted(text) == "FIELD_DELIMITER");
  }
  CHECK(read_csv("a||b\n1|x|2\n") == "a||b / 1|x|2");
  CHECK(read_csv("1||2\n3||4\n") == "|| / 1|~|2 / 3|~|4");
  CHECK(read_csv("bay|#no\nx|#3\n") == "bay|#no / x|#3");
  CHECK(read_csv("a::b,n\nc::d,1\n") == "a::b|n / c::d|1");
}

TEST_CASE("columns aligned with spaces") {
  CHECK(read_csv("  n    x\n  1  2.5 \n 10 12.5\n") == "n|x / 1|2.5 / 10|12.5");
  CHECK(read_csv("city       people\nNew York      8.3\nOslo          0.7\n") ==
        "city|people / New York|8.3 / Oslo|0.7");
  CHECK(read_csv("pod    state\nweb    up\nqueue  down\n") == "pod|state / web|up / queue|down");
  CHECK(read_csv("Tides\n\nn    x\n1  2,5\n2  3,5\n\nSource: gauge\n") == "n|x / 1|2,5 / 2|3,5");
  CHECK(read_csv("id  name\n--  ----\n1   x\n2   y\n") == "id|name / 1|x / 2|y");
  CHECK(read_csv("code\nAB  12\nCD  34\nEF  56\n") == "code / AB  12 / CD  34 / EF  56");
  CHECK(read_csv("a b c\n1  3\n4 5 6\n") == "a|b|c / 1|~|3 / 4|5|6");
}

TEST_CASE("spare words between spaces go to the one column that can take them") {
  const std::string text = "id city people\n1 New York 8.3\n2 Oslo 0.7\n3 Rio de Janeiro 6.7\n";
  CHECK(read_csv(text) == "id|city|people / 1|New York|8.3 / 2|Oslo|0.7 / 3|Rio de Janeiro|6.7");
  CHECK(read_csv(text, {.field_delimiter = " ", .parse_header = true}) == "id|city|people / ! / 2|Oslo|0.7 / !");
  CHECK(read_csv("id a b\n1 x y z\n2 x y\n", {.field_delimiter = " "}) == "id|a|b / ! / 2|x|y");
}

TEST_CASE("a title above a table with spaces between its values") {
  const std::string table = "id city country people\n1 Oslo NO 0.7\n2 Rome IT 2.8\n3 Bern CH 0.1\n";
  CHECK(read_csv("Cities\n\n" + table) == read_csv(table));
  CHECK(read_csv("Some large cities\n\n" + table) == read_csv(table));
  const std::string rows = "1 Oslo 0.7\n2 New York 8.3\n3 Rome 2.8\n4 Bern 0.1\n";
  CHECK(read_csv("Cities\n\nid city people\n" + rows, {.field_delimiter = " "}) == read_csv("id city people\n" + rows));
}

TEST_CASE("a SQL client's table") {
  const std::string rows = "id|name / 1|\"x, y / 2|~";
  CHECK(read_csv(" id | name\n----+------\n  1 | \"x, y\n  2 | \n(2 rows)\n\n") == rows);
  CHECK(read_csv("mysql> select 1;\n+----+-------+\n| id | name  |\n+----+-------+\n|  1 | \"x, y |\n|  2 |       |\n"
                 "+----+-------+\n2 rows in set (0.00 sec)\n") == rows);
  CHECK(read_csv("| id | name |\n|---:|:---|\n| 1 | \"x, y |\n| 2 | |\n") == rows);
  CHECK(read_csv("┌────┬───┐\n│ id │ name │\n├────┼───┤\n│ 1 │ \"x, y │\n│ 2 │ │\n└────┴───┘\n") == rows);
  CHECK(read_csv(" id \n----\n  1\n  2\n(2 rows)\n") == "id / 1 / 2");
  CHECK(read_csv("id,name\n--,----\n1,x\n\n(1 rows affected)\n") == "id|name / 1|x");
  CHECK(read_csv("Stock\n=====\n\na|b\n1|x\n") == "a|b / 1|x");
  CHECK(read_csv("a|b\n-|--\n1|x\n") == "a|b / -|-- / 1|x");
  CHECK(read_csv("note\n\"x\na | b\n---|---\n1 | 2\"\n") == "note / x\na | b\n---|---\n1 | 2");
}

TEST_CASE("R's row names") {
  CHECK(read_csv("\"a\" \"b\"\n\"1\" \"x y\" 5\n\"2\" \"z\" 6\n") == "|a|b / 1|x y|5 / 2|z|6");
  CHECK(read_csv("\"a\"\t\"b\"\n\"Fiat\"\t1\t5\n\"Volvo\"\t2\t6\n") == "|a|b / Fiat|1|5 / Volvo|2|6");
  CHECK(read_csv("\"x\"\n\"1\" 5\n\"2\" 6\n") == "|x / 1|5 / 2|6");
  CHECK(read_csv("   a  b\n0  7  x\n1  8  y\n") == "|a|b / 0|7|x / 1|8|y");
  CHECK(read_csv("id,a\n1,x,5\n2,y,6\n") == "id|a / ! / !");
  CHECK(read_csv("\"By\",\"me\"\n\"k\",\"a\",\"b\"\n\"x\",1,2\n\"y\",3,4\n") == "k|a|b / x|1|2 / y|3|4");
}

TEST_CASE("a backslash outside quotes is an escape if the rows are regular only so") {
  const std::string dump = "1\ta\\\tb\\\\\t5\n2\tc\\\nd\\n\t\\N\n3\te\t7\n";
  CHECK(read_csv(dump) == "|| / 1|a\tb\\|5 / 2|c\nd\\n|\\N / 3|e|7");
  CHECK(noted(dump) == "ESCAPE_UNENCLOSED_FIELD");
  CHECK(read_csv(dump, {.escape_unenclosed_field = "\\"}) == "|| / 1|a\tb\\|5 / 2|c\nd\n|\\N / 3|e|7");
  CHECK(read_csv("a,b\nx\\,y,1\nz,2\n", {.escape_unenclosed_field = ""}) == "a|b / ! / z|2");
  CHECK(read_csv("a,b\nC:\\,1\n\\\\host\\new,2\n") == "a|b / C:\\|1 / \\\\host\\new|2");
  CHECK(noted("a,b\nC:\\new,1\n").empty());
  CHECK(noted("a,b\nx\\ny,\\N\n") == "ESCAPE_UNENCLOSED_FIELD");
}

}  // namespace csv_dialects_test
