// What stands above and below a table, and the rows that only look like it.

#include <doctest/doctest.h>

#include <string>

#include "support/csv_text.hpp"

namespace csv_around_test {

using firn::testing::noted;
using firn::testing::read_csv;

TEST_CASE("a row of units is left out") {
  CHECK(read_csv("t,v\ns,km/h\n1,2\n3,4\n") == "t|v / 1|2 / 3|4");
  CHECK(read_csv("a,b\nmm,mm\n1,2\n") == "a|b / 1|2");
  CHECK(read_csv("site,depth\n,[m]\nx,2\n") == "site|depth / x|2");
  CHECK(read_csv("a,b\nfathoms,knots\n1,2\n3,4\n") == "a|b / 1|2 / 3|4");
  CHECK(read_csv("\"at\",\"t\"\n\"UTC\",\"Deg C\"\n\"2024-01-01\",2\n\"2024-01-02\",3\n") ==
        "at|t / 2024-01-01|2 / 2024-01-02|3");
  CHECK(read_csv("Probe 7,,\nt,v,w\ns,m,kg\n1,2,3\n") == "t|v|w / 1|2|3");
  CHECK(read_csv("k,n,w\n,-,-\nx,1,2\n") == "k|n|w / x|1|2");
  CHECK(noted("t,v\ns,m\n1,2\n") == "PARSE_HEADER");
}

TEST_CASE("a second row that could be data is data") {
  CHECK(read_csv("t,v\ns,m\n1,2\n", {.parse_header = true}) == "t|v / s|m / 1|2");
  CHECK(read_csv("t,v\n\"s\",\"m\"\n1,2\n") == "t|v / s|m / 1|2");
  CHECK(read_csv("who,a,b\nAl,away,ill\nBo,1,2\nCy,3,4\n") == "who|a|b / Al|away|ill / Bo|1|2 / Cy|3|4");
  CHECK(read_csv("a,b\nlost,lost\n1,2\n3,4\n") == "a|b / lost|lost / 1|2 / 3|4");
  CHECK(read_csv("a,b\n<5,<0.1\n1,2\n3,4\n") == "a|b / <5|<0.1 / 1|2 / 3|4");
  CHECK(read_csv("a,b\nn/a,-\n1,2\n3,4\n") == "a|b / n/a|- / 1|2 / 3|4");
  CHECK(read_csv("a,b\nm,7\n1,2\n3,4\n") == "a|b / m|7 / 1|2 / 3|4");
  CHECK(read_csv("id,a,b\n,Answer,Answer\n1,y,n\n2,n,n\n") == "id|a|b / ~|Answer|Answer / 1|y|n / 2|n|n");
  CHECK(read_csv("who,a,\nAl,away,ill\nBo,1,2\nCy,3,4\n") == "who|a| / Al|away|ill / Bo|1|2 / Cy|3|4");
}

TEST_CASE("two rows are one header where the first spans or repeats its names") {
  CHECK(read_csv(",In,,Out,\nid,a,b,a,b\nx,1,2,3,4\n") == "id|In a|In b|Out a|Out b / x|1|2|3|4");
  CHECK(read_csv("id,In,In\nid,a,b\nx,1,2\n") == "id|In a|In b / x|1|2");
  CHECK(read_csv("id,size,,note\n,w,h,\nx,1,2,y\n") == "id|size w|size h|note / x|1|2|y");
  CHECK(read_csv("Stock\n\n2023,,2024,\na,b,a,b\n1,2,3,4\n") == "2023 a|2023 b|2024 a|2024 b / 1|2|3|4");
  CHECK(read_csv("Stock,,,\na,b,c,d\n1,2,3,4\n") == "a|b|c|d / 1|2|3|4");
  CHECK(read_csv("Stock,,Printed: Monday,\na,b,c,d\n1,2,3,4\n") == "a|b|c|d / 1|2|3|4");
}

TEST_CASE("a header that is repeated above typed columns is skipped") {
  CHECK(read_csv("a,b\n1,x\na,b\n2,y\n\xEF\xBB\xBF"
                 "a,b\r\n3,z\na,b\n") == "a|b / 1|x / 2|y / 3|z");
  CHECK(read_csv("n\n1\nn\n2\n") == "n / 1 / 2");
  CHECK(read_csv("t,v\ns,m\n1,2\nt,v\ns,m\n3,4\n") == "t|v / 1|2 / 3|4");
  CHECK(read_csv("a,b\nx,y\na,b\n") == "a|b / x|y / a|b");
  CHECK(read_csv("a,b\n1,x\n\"a\",\"b\"\n2,y\n") == "a|b / 1|x / a|b / 2|y");
  CHECK(read_csv("a,b\n1,x\na,b\n", {.parse_header = true}) == "a|b / 1|x / a|b");
}

TEST_CASE("quotes above bare numbers make a header") {
  CHECK(read_csv("\"4\",\"9\"\n1,2\n") == "4|9 / 1|2");
  CHECK(read_csv("\"4\",\"9\"\n\"1\",\"2\"\n") == "| / 4|9 / 1|2");
  CHECK(read_csv("\"x\",\"1,200\"\n\"y\",870\n") == "| / x|1,200 / y|870");
}

TEST_CASE("a labelled last row is left out if it sums its columns") {
  const std::string table = "k,n,w\nx,1,0.1\ny,2,0.2\n";
  const std::string rows = "k|n|w / x|1|0.1 / y|2|0.2";
  for (const char* total : {"Total,3,0.3", "GRAND TOTAL:,3,\n", "\n,,\nSumme,3,0.30\r\n\nSource: me\n\x1A"}) {
    CHECK(read_csv(table + total) == rows);
  }
  CHECK(read_csv("k;n\nx;1.000,5\ny;-0,25\nTotal;1.000,25\n") == "k|n / x|1.000,5 / y|-0,25");
  CHECK(read_csv("\"k\",\"n\"\n\"x\",$1\n\"y\",$2\n\"Total\",$3\n") == "k|n / x|$1 / y|$2");
  CHECK(read_csv(table + "Total,3,0.3\n", {.skip_footer = 0}) == rows + " / Total|3|0.3");
  CHECK(read_csv(table + "Total,3,0.4\n") == rows + " / Total|3|0.4");
  CHECK(read_csv(table + "\"Total\",3,0.3\n") == rows + " / Total|3|0.3");
  CHECK(read_csv(table + "Totally,3,0.3\n") == rows + " / Totally|3|0.3");
  CHECK(read_csv(table + "Total,3,0.3\nz,0,0\n") == rows + " / Total|3|0.3 / z|0|0");
  CHECK(read_csv("id,n\n7,3\nTotal,3\n") == "id|n / 7|3");
  CHECK(read_csv("k,n\nx,3\nTotal,3\n") == "k|n / x|3 / Total|3");
  CHECK(read_csv("k,n\nx,0\ny,0\nTotal,0\n") == "k|n / x|0 / y|0 / Total|0");
}

TEST_CASE("notes below a blank line are left out, and a row that was cut off is not") {
  const std::string table = "k,n,w\nx,1,2\ny,3,4\n";
  const std::string rows = "k|n|w / x|1|2 / y|3|4";
  for (const char* notes : {"\nSource: survey, 2024\nDraft\n\n", ",,\n* provisional,,\n",
                            "\n\"Rounded, so sums differ.\"", "\nEnd of report\n", "(2 rows)\n", "```\n"}) {
    CHECK(read_csv(table + notes) == rows);
  }
  CHECK(read_csv("task,who\nBuy milk.,Al\n\nFix the door.,\n") == "task|who / Buy milk.|Al / Fix the door.|~");
  CHECK(read_csv("n,k\n1,x\n2,y\n\nDraft\n") == "n|k / 1|x / 2|y");
  for (const char* cut : {"\nMill Lane", "\nMill Lane,5", "Source: survey\n", "\n2024"}) {
    CHECK(read_csv(table + cut) == rows + " / !");
  }
  CHECK(read_csv(table + "\nMill Lane,,\n") == rows + " / Mill Lane|~|~");
  CHECK(read_csv(table + "\nSource: survey\nz,5,6\n") == rows + " / ! / z|5|6");
  CHECK(read_csv(table + "\nSource: survey\n", {.skip_footer = 0}) == rows + " / !");
}

TEST_CASE("Ctrl-Z ends a file only as its last line") {
  CHECK(read_csv("a,b\r\n1,x\r\n\x1A\x1A") == "a|b / 1|x");
  CHECK(read_csv("1\n2\n\x1A\n") == " / 1 / 2");
  CHECK(read_csv("a,b\n1,x\x1A\n\x1A\n2,y\n") == "a|b / 1|x\x1A / ! / 2|y");
  CHECK(read_csv("a\nx\n\"\x1A\"\n") == "a / x / \x1A");
}

}  // namespace csv_around_test
