#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <vector>

#include <firn/core/describe.hpp>

namespace describe_test {

using firn::describe;
using firn::diagnostic;

TEST_CASE("a message marks the field, and says why and what to do") {
  const diagnostic problem{.cause = "\"abc\" is not a number",
                           .file = "a.csv",
                           .line = 7,
                           .column = "price",
                           .value = "abc",
                           .record = "日本\t\"abc\"\tx",
                           .record_offset = 7,
                           .reason = "line 2 has 9.50",
                           .remedy = "set ON_ERROR"};
  CHECK(describe(problem) ==
        "a.csv:7: column \"price\": \"abc\" is not a number\n"
        "  | 日本\\t\"abc\"\\tx\n"
        "  |       ^^^^^\n"
        "  why: line 2 has 9.50\n"
        "  fix: set ON_ERROR");
  CHECK(describe(diagnostic{.cause = "no place"}) == "no place");
}

TEST_CASE("a long record is cut to a window, between characters") {
  std::string side;
  for (int i = 0; i < 1000; ++i) side += "€";
  const std::string text = describe(diagnostic{.value = "X", .record = side + "X" + side, .record_offset = 3000});
  CHECK(text.size() < 150);
  CHECK(text.find("€X€") != std::string::npos);
  CHECK(text.find('\\') == std::string::npos);
  CHECK(describe(diagnostic{.record = "ab", .record_offset = 99}).ends_with("|   ^"));
}

TEST_CASE("control characters never reach the terminal") {
  const std::string evil = "\x1B[2J\r\xC2\x9B";
  const diagnostic problem{
      .cause = evil, .file = evil, .column = evil, .value = evil, .record = evil, .reason = evil, .remedy = evil};
  const std::vector twice{problem, problem};
  CHECK(describe(twice).find_first_of("\x1B\r\x9B") == std::string::npos);
}

TEST_CASE("repeats are grouped") {
  std::vector<diagnostic> all;
  for (unsigned line = 2; line < 10; ++line) {
    all.push_back({.cause = fmt::format("the row has {} fields", line), .file = line == 4 ? "b" : "a", .line = line});
  }
  all.insert(all.begin() + 1, {.cause = "something else"});
  CHECK(describe(all) ==
        "a:2: the row has 2 fields\n"
        "  7 more like it: line 3, b:4, line 5, line 6, line 7, ...\n"
        "something else");
}

}  // namespace describe_test
