#include <doctest/doctest.h>

#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <firn/read/csv/parser.hpp>
#include <firn/simd/dispatch.hpp>

#include "support/csv_rows.hpp"

namespace csv_property_test {

using namespace firn::testing;
using row = std::vector<std::optional<std::string>>;

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t most) {
  std::string text(random() % (most + 1), '\0');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

std::vector<row> random_table(std::mt19937& random, std::size_t width) {
  std::vector<row> rows(1 + (random() % 30), row(width));
  for (row& fields : rows) {
    for (auto& field : fields) {
      const auto kind = random() % 8;
      if (kind != 0) field = random_text(random, kind < 3 ? "ab,\"\n\r " : "abc12\xC3", kind == 1 ? 90 : 9);
    }
    fields[random() % width] = "x";
  }
  return rows;
}

/// As RFC 4180 says.
std::string written(const std::vector<row>& rows, std::string_view line_end) {
  std::string text;
  for (const row& fields : rows) {
    for (const auto& field : fields) {
      if (&field != fields.data()) text += ',';
      if (!field) continue;
      const std::string_view quote = field->empty() || field->find_first_of(",\"\n\r") != std::string::npos ? "\"" : "";
      text += quote;
      for (const char c : *field) text.append(c == '"' ? 2 : 1, c);
      text += quote;
    }
    text += line_end;
  }
  return text;
}

TEST_CASE("a written table is read back by scalar and SIMD code, wherever the blocks are cut") {
  std::mt19937 random(1);
  std::size_t simd_blocks = 0;
  for (int round = 0; round < 150; ++round) {
    const std::size_t width = 1 + (random() % 6);
    const std::vector<row> rows = random_table(random, width);
    const std::string text = written(rows, round % 3 == 0 ? "\r\n" : "\n");
    CAPTURE(text);
    for (const bool simd : {false, true}) {
      for (const std::size_t step : {std::size_t{5 + (random() % 200)}, text.size()}) {
        std::vector<row> read;
        for (auto& record : parse_in_steps(parser_for({}, {.width = width}, simd), text, step, &simd_blocks)) {
          read.push_back(record.fields);
        }
        REQUIRE((read == rows));
      }
    }
  }
  CHECK((simd_blocks > 300) == firn::detail::has_simd());
}

TEST_CASE("one quoted field is found beside a column that is all quoted") {
  std::mt19937 random(4);
  constexpr std::size_t width = 9;
  for (int round = 0; round < 200; ++round) {
    std::vector<row> rows(1 + (random() % 20), row(width, "a"));
    const std::size_t column = random() % width;
    for (row& fields : rows) fields[column] = "1,5";
    rows[random() % rows.size()][random() % width] = round % 4 == 0 ? "\"" : ",";
    const std::string text = written(rows, round % 3 == 0 ? "\r\n" : "\n");
    CAPTURE(text);
    std::vector<row> read;
    for (auto& record : parse_in_steps(parser_for({}, {.width = width}, true), text, 50 + (random() % 400))) {
      read.push_back(record.fields);
    }
    REQUIRE((read == rows));
  }
}

TEST_CASE("damaged text gives the same records and errors in any dialect, with any code and blocks") {
  std::mt19937 random(2);
  std::size_t refused = 0;
  for (int round = 0; round < 1200; ++round) {
    const auto number = static_cast<unsigned>(random());
    const auto [dialect, shape] = numbered_dialect(number);
    constexpr std::string_view awkward = "a,,;\"\"\n\n\r\\# \t";
    std::string text = random_text(random, awkward, 40);
    if (round % 4 == 0) {
      text = written(random_table(random, shape.width), shape.trailing_delimiter ? ",\n" : "\n").substr(0, 400);
      text.insert(random() % text.size(), random_text(random, awkward, 2));
    }
    CAPTURE(number);
    CAPTURE(text);
    const auto whole = parse_in_steps(parser_for(dialect, shape, false), text, text.size());
    for (const auto& record : whole) refused += record.problem.empty() ? 0 : 1;
    REQUIRE((parse_in_steps(parser_for(dialect, shape, false), text, round % 4 == 0 ? 7 : 1) == whole));
    REQUIRE((parse_in_steps(parser_for(dialect, shape, true), text, 1 + (random() % 150)) == whole));
  }
  CHECK(refused > 1000);
}

TEST_CASE("irregular records among many regular ones read as the scalar parser reads them") {
  std::mt19937 random(3);
  const std::vector<std::string> fields{"a", "12", "", "some words", " b ", "\"q,\"\"\"", "\"x\ny\"", "\\N"};
  const std::vector<std::string> odd{"\n",
                                     ",,\n",
                                     "# it\"s\n",
                                     "3/4\" ",
                                     "\"5\" x\"",
                                     "\"\\\"\"",
                                     "\\,",
                                     "\\\n",
                                     "\\n",
                                     "a,a\n",
                                     "\r",
                                     "Total,1\n",
                                     "\"",
                                     "\nA note.\n",
                                     ",",
                                     "\x1A\n",
                                     std::string(5000, 'x')};
  std::size_t grids = 0;
  for (int round = 0; round < 400; ++round) {
    const auto number = static_cast<unsigned>(random());
    const auto [dialect, shape] = numbered_dialect(number);
    const std::size_t rarity = 2 + (random() % 200);
    const std::size_t kinds = 4 + (random() % 5);
    std::string text;
    for (std::size_t rows = random() % 300; rows != 0; --rows) {
      for (std::size_t column = 0; column < shape.width; ++column) {
        if (column != 0) text += dialect.delimiter;
        if (random() % rarity == 0) text += odd[random() % odd.size()];
        text += fields[random() % kinds];
      }
      text += (shape.trailing_delimiter ? dialect.delimiter : "") + (round % 3 == 0 ? "\r\n" : "\n");
    }
    CAPTURE(round);
    const auto whole = parse_in_steps(parser_for(dialect, shape, false), text, text.size());
    REQUIRE((parse_in_steps(parser_for(dialect, shape, true), text, text.size(), &grids) == whole));
    REQUIRE((parse_in_steps(parser_for(dialect, shape, true), text, 100 + (random() % 2000)) == whole));
  }
  CHECK((grids > 100) == firn::detail::has_simd());
}

}  // namespace csv_property_test
