#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include <firn/firn.hpp>
#include <firn/write/csv.hpp>

#include "../../examples/own_ipv4.hpp"
#include "support/dripping_stream.hpp"
#include "support/random_values.hpp"
#include "support/refusals.hpp"

namespace read_rows_test {

using firn::testing::mentions;
using firn::testing::thrown_by;

template <class T>
struct just {
  BOOST_HANA_DEFINE_STRUCT(just, (T, x));
};

/// The values of `x`, and then the error, if there is one.
template <class T>
std::string shown(const std::string& text, firn::options opts = {}, const firn::context& ctx = {}) {
  std::string all;
  if (text.front() != '{') opts.parse_header = true;
  try {
    for (const auto& row : firn::read_rows<just<T>>(firn::bytes(text, "f"), opts, ctx)) {
      all += to_string(firn::detail::member_value(row.x)) + ' ';
    }
  } catch (const firn::error& failure) {
    all += failure.what();
  }
  return all;
}

enum class stage : std::uint8_t { placed, shipped };
constexpr auto firn_texts(stage /*any*/) { return std::array{"new", "shipped"}; }

TEST_CASE("the struct declares the types") {
  CHECK(shown<std::string>("x\n90210\n10001\n") == "90210 10001 ");
  CHECK(shown<std::string_view>("y,X\n1,\"a\"\"b\"\n2,NA\n") == "a\"b NA ");
  CHECK(shown<std::string>("y,x\r\n\"a\",b\r\n\"c\",\"d\"\r\n") == "b d ");
  CHECK(shown<std::string>("y,x\r\n\"a\",b\r\n") == "b ");
  CHECK(shown<std::optional<int>>("x,y\n007,1\nNA,2\n,3\n") == "7 NULL NULL ");
  CHECK(shown<firn::decimal>("x\n59.90\n3\n") == "59.90 3.00 ");
  CHECK(shown<firn::decimal>("x\n1.5\n", {.columns = {{.name = "x", .type = firn::type::number(9, 3)}}}) == "1.500 ");
  CHECK(shown<std::uint64_t>("x\n18446744073709551615\n") == "18446744073709551615 ");
  CHECK(shown<stage>("x\nshipped\nnew\n") == "shipped new ");
  CHECK(shown<std::vector<int>>("{\"x\": [1, 2]}\n{\"x\": []}") == "[1,2] [] ");
  CHECK(shown<std::optional<bool>>("{\"y\": 1}\n{\"X\": true}") == "NULL true ");
  CHECK(shown<firn::value>("x\n007\n") == "007 ");
}

TEST_CASE("a value that does not fit comes after the rows before it, with its place and member") {
  CHECK(
      shown<std::int8_t>("X\n1\n300\n").starts_with("1 f:3: column \"X\": member x: 300 is out of range; use a wider"));
  CHECK(shown<int>("X\n1\nask\n").starts_with("1 f:3: column \"X\": member x: 'ask' does not fit BIGINT; correct"));
  CHECK(mentions(shown<int>("x\n1.5\n"), "'1.5' does not fit"));
  CHECK(mentions(shown<float>("x\n16777217\n"), "f:2: column \"x\": member x: 16777217"));
  CHECK(mentions(shown<std::string>("x,y\n,1\n"), "the value is NULL; make the member a std::optional"));
  CHECK(mentions(shown<stage>("x\nlost\n"), "'lost' is not one of the enum's texts"));
  CHECK(mentions(shown<std::vector<int>>("{\"x\": [1, \"a\"]}"),
                 "f:1: column \"x\": member x: the C++ type cannot hold \"a\" at [1]"));
  CHECK(mentions(shown<int>("a,b\n1,2\n"), "f: there is no column for the member x (the columns are a, b)"));
}

TEST_CASE("members are matched loosely, by RENAME, by position or in the path") {
  CHECK(shown<int>("a,x_\n1,2\n") == "2 ");
  CHECK(shown<int>("a,b\n1,2\n", {.columns = {{.name = "b", .rename_to = "x"}}}) == "2 ");
  CHECK(shown<int>("a,x\n1,2\n", {.matching = "by_position"}) == "1 ");
  auto rows = firn::read_rows<just<int>>(firn::bytes("a\n1\n", "x=7/f.csv"), {.partitions = firn::partitions::hive});
  CHECK(rows.begin()->x == 7);
  auto absent = firn::read_rows<just<std::optional<int>>>(firn::bytes("{\"y\": 1}"));
  CHECK(std::ranges::distance(absent) == 1);
  CHECK(mentions(absent.notes().at(0).cause, "no record has a key for the member x"));
}

TEST_CASE("a value that reads in two ways is settled by the top, or is an error") {
  CHECK(shown<firn::date>("x\n01/02/2024\n13/02/2024\n") == "2024-02-01 2024-02-13 ");
  CHECK(shown<firn::date>("x,y\n01/02/2024,02/13/2024\n") == "2024-01-02 ");
  CHECK(mentions(shown<firn::date>("x\n01/02/2024\n"), "set DATE_FORMAT"));
  CHECK(shown<firn::date>("x\n01/02/2024\n", {.columns = {{.name = "X", .date_format = "MM/DD/YYYY"}}}) ==
        "2024-01-02 ");
  CHECK(mentions(shown<firn::date>("x\n13/02/2024\n02/13/2024\n"), "2024-02-13 f:3: "));
  CHECK(shown<firn::decimal>("x;y\n1.234;a\n2,5;b\n") == "1234.0 2.5 ");
  CHECK(mentions(shown<double>("x;y\n1.234;a\n"), "set DECIMAL_SEPARATOR"));

  std::string top = "x,y\n";
  for (int i = 0; i < 100; ++i) top += "1," + std::string(700, 'y') + '\n';
  for (const std::size_t bytes : {0U, 900U}) {
    const std::string late = shown<double>(top + "1.234,y\n\"2,5\",y\n", {}, {.block_size = bytes});
    CHECK(mentions(late, " 1.234 f:103: "));
    CHECK(mentions(late, "other decimal mark); if it is right, set DECIMAL_SEPARATOR"));
  }
}

TEST_CASE("ON_ERROR skips rows or files, and the range has them") {
  const firn::source files{firn::bytes("x\n1\nask\n300\n2\n", "a"), firn::bytes("y\n5\n", "b"),
                           firn::bytes("x\n3\n", "c")};
  const auto outcome = [&](firn::on_error rule) {
    auto rows = firn::read_rows<just<std::int8_t>>(files, {.on_error = rule, .parse_header = true});
    std::string all;
    for (const auto& row : rows) all += std::to_string(row.x) + ' ';
    for (const firn::diagnostic& bad : rows.errors())
      all += fmt::format("{}:{}:{}:{} ", bad.file, bad.line, bad.row, bad.record);
    return all + std::to_string(rows.errors_seen());
  };
  CHECK(outcome(firn::on_error::skip_row) == "1 2 3 a:3:2:ask a:4:3:300 b:0:0: 3");
  CHECK(outcome(firn::on_error::skip_file) == "3 a:3:2:ask a:4:3:300 b:0:0: 3");
}

TEST_CASE("it is a range for views, and reads no further than it is asked") {
  static_assert(std::ranges::input_range<firn::row_reader<just<int>>>);
  const auto is_odd = [](const just<int>& row) { return row.x % 2 == 1; };
  int sum = 0;
  for (const int x : firn::read_rows<just<int>>(firn::bytes("x\n1\n2\n3\n")) | std::views::filter(is_odd) |
                         std::views::transform(&just<int>::x)) {
    sum += x;
  }
  for (const auto& row :
       firn::read_rows<just<int>>(firn::bytes("x\n10\n20\nask\n"), {.parse_header = true}) | std::views::take(2))
    sum += row.x;
  CHECK(sum == 34);
}

struct visit {
  BOOST_HANA_DEFINE_STRUCT(visit, (own_type::ipv4, from));
};

TEST_CASE("a user's type is a member, and its table takes its own export") {
  auto rows = firn::read_rows<visit>(firn::bytes("from\n10.0.0.1\n-7\n"), {.parse_header = true});
  CHECK(rows.begin()->from.bits == 167772161);
  CHECK(thrown_by([&] { return std::ranges::distance(rows); }).line == 3);

  constexpr firn::pipeline own{firn::lattice::of<own_type::ipv4::rule>{}, firn::readers{firn::csv{}}};
  const auto db = firn::database::in_memory();
  own.load(db, "visits", std::vector<visit>{{{167772161}}});
  std::string text;
  own.write(db.table("visits").snapshot(), firn::csv_writer(std::make_unique<firn::string_sink>(text)));
  CHECK(text == "from\n10.0.0.1\n");
  own.load(db, "visits", firn::bytes(text), {.parse_header = true});
  CHECK(std::ranges::count(db.table("visits").snapshot().rows<visit>(), own_type::ipv4{167772161}, &visit::from) == 2);
}

struct sale {
  BOOST_HANA_DEFINE_STRUCT(sale, (std::optional<double>, total), (std::string, note), (std::int16_t, id));
};

TEST_CASE("any block size, thread count and stream gives the rows and errors of a load" *
          doctest::test_suite("threads")) {
  firn::testing::random_values random(17);
  const firn::options opts{.on_error = firn::on_error::skip_row};
  for (const bool json : {false, true}) {
    std::string text = json ? "" : "id,other,note,total\n";
    std::string expected;
    std::string bad_lines;
    for (unsigned id = 0, line = json ? 1 : 2; id < 400; ++id) {
      const bool bad = id > 20 && random.one_in(25);
      const bool tall = !json && random.one_in(9);
      const std::string written = bad ? random.one_of<2>({"70000", "1.5"}) : std::to_string(id);
      const std::string note = tall ? "a\n1,2,3,4\nb" : std::string(1 + random.below(id == 77 ? 3000 : 9), 'n');
      const std::string total = random.one_in(5) ? "" : fmt::format("{}.25", random.below(900));
      text += json ? fmt::format("{{\"id\": {}, \"note\": \"{}\"{}}}\n", written, note,
                                 total.empty() ? "" : ", \"total\": " + total)
                   : fmt::format("{},x,\"{}\",{}\n", written, note, total);
      bad ? bad_lines += fmt::format("{} ", line) : expected += fmt::format("{} {} {}|", id, note, total);
      line += tall ? 3 : 1;
    }
    for (const std::size_t bytes : {0U, 1U, 50U, 700U}) {
      for (const std::size_t threads : {1U, 3U}) {
        const firn::input from =
            bytes == 50 ? firn::stream(std::make_unique<firn::testing::dripping_stream>(text, 33)) : firn::bytes(text);
        auto rows = firn::read_rows<sale>(from, opts, {.threads = threads, .block_size = bytes});
        std::string got;
        for (const sale& row : rows)
          got += fmt::format("{} {} {}|", row.id, row.note, row.total ? fmt::to_string(*row.total) : "");
        for (const firn::diagnostic& problem : rows.errors()) got += fmt::format("{} ", problem.line);
        CHECK(got == expected + bad_lines);
      }
    }
  }
}

struct wide {
  BOOST_HANA_DEFINE_STRUCT(wide, (std::string, note), (std::int64_t, id));
};

TEST_CASE("typed rows are cast, skipped and left early in the same way" * doctest::test_suite("threads")) {
  const std::vector<wide> given{{"a", 1}, {"b", 70000}, {"c", 3}};
  CHECK(firn::read_rows<just<std::string>>(given, {.columns = {{.name = "id", .rename_to = "x"}}}).begin()->x == "1");
  auto rows = firn::read_rows<just<std::int16_t>>(
      given, {.columns = {{.name = "id", .rename_to = "x"}}, .on_error = firn::on_error::skip_row});
  CHECK(std::ranges::distance(rows) == 2);
  CHECK(to_string(rows.errors().at(0)).starts_with("<rows>, row 2: column \"id\": member x: 70000 is out of range"));
  auto endless = std::views::iota(0) | std::views::transform([](int id) { return wide{std::string(9000, 'n'), id}; });
  CHECK(firn::read_rows<wide>(endless).begin()->id == 0);
}

}  // namespace read_rows_test
