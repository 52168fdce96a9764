#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <string_view>

#include <firn/read/csv.hpp>

#include "support/csv_file.hpp"
#include "support/csv_text.hpp"

namespace csv_test {

using namespace std::string_literals;
using firn::options;
using firn::testing::csv_file;
using firn::testing::noted;
using firn::testing::read_csv;

std::string refusal(const std::string& text, const options& opts = {}) {
  try {
    return "accepted: " + read_csv(text, opts);
  } catch (const firn::error& e) {
    return e.details().option;
  }
}

TEST_CASE("quotes") {
  CHECK(read_csv("a,b\n\"x,\"\"y\"\"\n\",\"\"\n") == "a|b / x,\"y\"\n|");
  CHECK(read_csv("a,b\n1,3/4\" pipe\n2,18\"\n") == "a|b / 1|3/4\" pipe / 2|18\"");
  CHECK(read_csv("a,b\n\"x\" ,1\n") == "a|b / x|1");
  CHECK(read_csv("a,b\n\"x\",1\n", {.field_optionally_enclosed_by = ""}) == "a|b / \"x\"|1");
  CHECK(read_csv("a,b\n'x,y',1\n'z',2\n") == "a|b / x,y|1 / z|2");
  CHECK(read_csv("a,b\n'tis',1\nplain,2\n") == "a|b / 'tis'|1 / plain|2");
  CHECK(read_csv("a, b\n1, \"x, y\"\n2, \"z\"\n") == "a|b / 1|x, y / 2|z");
  CHECK(read_csv("a,b,c\n1,'Tis so,7\n2,Fishin',9\n3,'Puffin',6\n") ==
        "a|b|c / 1|'Tis so|7 / 2|Fishin'|9 / 3|'Puffin'|6");
  CHECK(read_csv("1 ; 'a, b'\n2 ; 'c, d'\n") == "| / 1|a, b / 2|c, d");
}

TEST_CASE("an unclosed quote costs its own line and no other") {
  CHECK(read_csv("a,b\n1,\"x\n2,y\n") == "a|b / ! / 2|y");
  CHECK(read_csv("a,b\n1,\"x\n2,\"y\"\n3,z\n") == "a|b / ! / 2|y / 3|z");
  CHECK(read_csv("a,b\n1,\"x\ny\"\n2,z\n", {.multi_line = false}) == "a|b / ! / ! / 2|z");
  CHECK(refusal("a,\"b\n1,2\n") == "FIELD_OPTIONALLY_ENCLOSED_BY");
}

TEST_CASE("stray quotes are kept, with a note") {
  const std::string text = "a,b,c\n1,\"5\" pipe, long\",\"x\"\n2,\"Al\" Smith,\"y\"\n3,\"18\"\",\"z\"\n";
  CHECK(read_csv(text) == "a|b|c / 1|5\" pipe, long|x / 2|\"Al\" Smith|y / 3|18\"|z");
  CHECK(noted(text) == "ALLOW_STRAY_QUOTES");
  CHECK(read_csv(text, {.allow_stray_quotes = false}) == "a|b|c / ! / ! / !");
  CHECK(read_csv("a\tb\n1\t\"open\n2\t\"x\" and \"y\"\n") == "a|b / 1|\"open / 2|\"x\" and \"y\"");
}

TEST_CASE("a backslash is data unless the quotes need it") {
  CHECK(read_csv("a,b\n\"C:\\\",1\n\"\\\\host\",2\n") == "a|b / C:\\|1 / \\\\host|2");
  CHECK(read_csv("a,b\n\"say \\\"hi\\\"\",1\n\"\\\\ \\d\",2\n") == "a|b / say \"hi\"|1 / \\ \\d|2");
  CHECK(read_csv("a,b\nx\\,y,\\N\np\\\nq,\\\\\n", {.escape_unenclosed_field = "\\"}) == "a|b / x,y|\\N / p\nq|\\");
}

TEST_CASE("delimiters") {
  for (const char delimiter : std::string_view(",;\t| :^\x01")) {
    CHECK(read_csv(fmt::format("id{0}name\n1{0}x\n2{0}y\n", delimiter)) == "id|name / 1|x / 2|y");
  }
  CHECK(read_csv("1,5;2,5\n3,5;4,5\n") == "| / 1,5|2,5 / 3,5|4,5");
  CHECK(read_csv("name;tags\nx;a,b\ny;c,d\n") == "name|tags / x|a,b / y|c,d");
  CHECK(read_csv("sep=|\na,b|c\n1,2|x\n") == "a,b|c / 1,2|x");
  CHECK(read_csv("a<>b$$1<>x<y$$", {.field_delimiter = "<>", .record_delimiter = "$$"}) == "a|b / 1|x<y");
  CHECK(read_csv("a;b\n1;2\n", {.field_delimiter = ","}) == "a;b / 1;2");
  CHECK(read_csv("a,b\nc", {.field_delimiter = "", .parse_header = false, .record_delimiter = ""}) == " / a,b\nc");
  CHECK(refusal("a", {.field_delimiter = "ab", .record_delimiter = "b"}) == "FIELD_DELIMITER");
  CHECK(refusal("a", {.escape = "ab"}) == "ESCAPE");
}

TEST_CASE("one column is not split at what its values hold") {
  CHECK(read_csv("price\n1,5\n2,25\n") == "price / 1,5 / 2,25");
  CHECK(read_csv("name\nSmith, Al\nDoe, Jo\n") == "name / Smith, Al / Doe, Jo");
  CHECK(read_csv("full name\nAl Smith\nJo Doe\n") == "full name / Al Smith / Jo Doe");
  CHECK(read_csv("2024-01-01 10:00\n2024-01-02 11:00\n") == " / 2024-01-01 10:00 / 2024-01-02 11:00");
  CHECK(read_csv("url\nx?a;b\ny?c;d\n") == "url / x?a;b / y?c;d");
  CHECK(read_csv("Room 1\nRoom 2\n", {.parse_header = false}) == " / Room 1 / Room 2");
  CHECK(noted("+44 20 7946\n+44 20 7947\n") == "FIELD_DELIMITER");
  CHECK(read_csv("a,b\n1\n2\n") == "a|b / ! / !");
}

TEST_CASE("line ends") {
  for (const std::string_view end : {"\n", "\r\n", "\r", "\r\r\n"}) {
    CHECK(read_csv(fmt::format("a,b{0}1,x{0}2,y", end)) == "a|b / 1|x / 2|y");
    CHECK(read_csv(fmt::format("a{0}1{0}2{0}", end)) == "a / 1 / 2");
  }
  CHECK(read_csv("a,b\r\n1,x\r2,y\n") == "a|b / 1|x / 2|y");
  CHECK(read_csv("a,b\n1,x\ry\n2,z\n") == "a|b / 1|x\ry / 2|z");
  CHECK(read_csv("a,b\r1,x\ny\r2,z\r") == "a|b / 1|x\ny / 2|z");
  CHECK(csv_file("a,b\r1,x\r").layout().first_line == 2);
}

TEST_CASE("blank rows and trailing delimiters") {
  CHECK(read_csv("\n\na,b\n\n1,x\n,\n  \n,,,\n2,\n") == "a|b / 1|x / 2|~");
  CHECK(read_csv("a\n1\n\n2\n\n\n") == "a / 1 / ~ / 2");
  CHECK(read_csv("a,b\n1,x\n\n,\n", {.skip_blank_lines = false}) == "a|b / 1|x / ! / ~|~");
  CHECK(read_csv("a,b,\n1,x,\n2,,\n") == "a|b / 1|x / 2|~");
  CHECK(read_csv("a,b\n1,x,\n2,y,\n") == "a|b / 1|x / 2|y");
  CHECK(read_csv("a,b\n1,x\n2,y,\n") == "a|b / 1|x / !");
  CHECK(read_csv("a,b,\n1,x,\n2,y,z\n") == "a|b| / 1|x|~ / 2|y|z");
}

TEST_CASE("rows of another width") {
  const options lax{.error_on_column_count_mismatch = false};
  CHECK(read_csv("a,b\n1\n2,x,y\n3,z\n") == "a|b / ! / ! / 3|z");
  CHECK(read_csv("a,b\n1\n2,x,y\n3,z\n", lax) == "a|b / 1|~ / 2|x / 3|z");
  CHECK(read_csv("a,b\nr,1,2\ns,3,4\n") == "a|b / ! / !");
  CHECK(read_csv("a,b\nr,1,2\ns,3,4\n", lax) == "a|b| / r|1|2 / s|3|4");
  CHECK(read_csv("a,b\nr,1,2\n", {.error_on_column_count_mismatch = false, .parse_header = true}) == "a|b / r|1");
  CHECK(read_csv("a,b\nx,1\ny,2,p\nz,3,q\nw,4,r\n") == "a|b / x|1 / ! / ! / !");
}

TEST_CASE("the first row is the header unless it reads as data") {
  CHECK(read_csv("\xEF\xBB\xBF a ,\"b\"\nx,y\n") == "a|b / x|y");
  CHECK(read_csv("x,1\ny,NA\nz,2\n") == "| / x|1 / y|NA / z|2");
  CHECK(read_csv("NA,1\n2,3\n") == "| / NA|1 / 2|3");
  CHECK(read_csv(",name\n0,x\n1,y\n") == "|name / 0|x / 1|y");
  CHECK(read_csv("country,2019,2020\nx,5,9\n") == "country|2019|2020 / x|5|9");
  CHECK(read_csv("x,1,2\ny,3,4\n") == "|| / x|1|2 / y|3|4");
  CHECK(read_csv("site,2024-01-01\nx,5\n") == "site|2024-01-01 / x|5");
  CHECK(read_csv("1,2\n3,4\n", {.parse_header = true}) == "1|2 / 3|4");
  CHECK(read_csv("a,b\nx,y\nz,w\n", {.skip_header = 1}) == "| / x|y / z|w");
  CHECK(read_csv("a,b\n") == "a|b");
}

TEST_CASE("title rows are skipped with a note") {
  for (const std::string top : {"Report\n", "Report\n\n", "Report,,\n,,\n", "Made by,me\n", "# one, two, three\n"}) {
    CHECK(read_csv(top + "a,b,c\n1,2,x\n3,4,y\n") == "a|b|c / 1|2|x / 3|4|y");
    CHECK(noted(top + "a,b,c\n1,2,x\n3,4,y\n") == "SKIP_HEADER");
  }
  CHECK(read_csv("Sales, March\nitem;price\nx;1,5\ny;2,5\nz;3,5\n") == "item|price / x|1,5 / y|2,5 / z|3,5");
  CHECK(read_csv("x,,\ny,1,2\nz,3,5\n", {.parse_header = false}) == "|| / x|~|~ / y|1|2 / z|3|5");
  CHECK(read_csv("Report\na,b\n1,2\n3,4\n", {.field_delimiter = ",", .skip_header = 0}) == "Report / ! / ! / !");
}

TEST_CASE("comments") {
  CHECK(read_csv("a,b\n# note\n1,x\n#2,y\n") == "a|b / 1|x / #2|y");
  CHECK(noted("a,b\n# note\n1,x\n") == "COMMENT");
  CHECK(read_csv("a,b\n#1,x\n#2\n3,z\n") == "a|b / #1|x / ! / 3|z");
  CHECK(read_csv("# a,b\n1,2\n") == "# a|b / 1|2");
  CHECK(read_csv("#fff\n#000\n", {.parse_header = false}) == " / #fff / #000");
  CHECK(read_csv("//\"\na,b\n//1,x\n2,y\n", {.comment = "//"}) == "a|b / 2|y");
}

TEST_CASE("lines to skip may reach beyond the head of the file") {
  const std::string filler(100'000, '\n');
  CHECK(read_csv("\"" + filler + "a,b\n1,2\n", {.skip_header = 100'000}) == "a|b / 1|2");
  CHECK(read_csv(filler + "a,b\n1,2\n") == "a|b / 1|2");
  CHECK(read_csv("a,b\n1,2\nTotal\n" + std::string(100'000, 'x') + "\n\n", {.skip_footer = 2}) == "a|b / 1|2");
  CHECK(read_csv("a,b\n1,2\n", {.skip_footer = 5}).empty());
  CHECK(read_csv("a,b\n", {.skip_header = 5}).empty());
  CHECK(csv_file("").layout().notes.size() == 1);
}

TEST_CASE("a header may be longer than the head of the file, up to the limit") {
  std::string header = "first";
  for (int i = 0; i < 20'000; ++i) header += fmt::format(";column {}", i);
  CHECK(csv_file(header + "\n").layout().names.size() == 20'001);
  CHECK(refusal(std::string(300'000, 'x'), {.max_record_size = 100'000}) == "MAX_RECORD_SIZE");
}

TEST_CASE("files that are not UTF-8 text are refused with the option that helps") {
  CHECK(refusal("\xFF\xFE"
                "a\0,\0"s) == "ENCODING");
  CHECK(refusal("a\0,\0b\0\n\0"s) == "ENCODING");
  CHECK(refusal("PK\x03\x04"
                "rest") == "TYPE");
  CHECK(refusal("\x1F\x8B\x08") == "COMPRESSION");
  CHECK(refusal("\x02\x03\x04\x05\x06 bytes") == "ENCODING");
  CHECK(read_csv("a,b\n1,x\0y\n"s) == "a|b / 1|x\0y"s);
}

}  // namespace csv_test
