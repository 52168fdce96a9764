// The C interfaces without Arrow. tests/arrow checks both ways against Arrow's own library.

#include <doctest/doctest.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/read/from_arrow.hpp>
#include <firn/read/json.hpp>
#include <firn/store/to_arrow.hpp>

#include "store/support.hpp"
#include "support/typed_rows.hpp"

namespace to_arrow_test {

using doctest::Contains;
using firn::timestamp;
using firn::type;
using firn::value;

/// One column, with a segment for each value.
firn::snapshot table_of(const type& of, const std::vector<value>& values) {
  auto db = firn::database::in_memory();
  const auto table = db.create("t", {{{"c", of}}});
  for (const value& item : values) store_support::append(table, {store_support::column_of(of, {item})});
  return table.snapshot();
}

struct handed_over {
  std::string format{};
  std::string rows{};
  std::vector<firn::diagnostic> notes{};
};

handed_over hand_over(const type& of, const std::vector<value>& values, const firn::options& opts = {}) {
  ArrowArrayStream stream{};
  handed_over result{.notes = firn::to_arrow(table_of(of, values), &stream, opts)};
  firn::detail::arrow_handle<ArrowSchema> schema;
  REQUIRE(stream.get_schema(&stream, schema.get()) == 0);
  result.format = schema->children[0]->format;
  result.rows = support::printed_rows(*firn::from_arrow(&stream).open_batches({}));
  CHECK(static_cast<bool>(stream.release == nullptr));
  return result;
}

TEST_CASE("numbers get the types that Arrow's consumers expect") {
  CHECK(hand_over(type::number(18), {firn::decimal{-7}}).format == "l");
  CHECK(hand_over(type::number(19), {firn::decimal{-7}}).format == "d:19,0");
  const auto prices = hand_over(type::number(4, 2), {firn::decimal{-1250, 2}, {}});
  CHECK(prices.format == "d:4,2");
  CHECK(prices.rows == "-12.50\nNULL\n");
  CHECK(hand_over(type::unknown(), {value{}}).format == "u");
}

TEST_CASE("the last value of a table decides whether its objects are structs") {
  const auto object = [](std::string_view text) { return value(firn::parse_json(text)); };
  std::vector<value> values{object(R"({"a":[1,null],"b":"x"})"), {}, object(R"({"b":null,"a":[0.5]})")};
  const auto shaped = hand_over(type::object(), values);
  CHECK(shaped.format == "+s");
  CHECK(shaped.rows == "{\"a\":[1.0,null],\"b\":\"x\"}\nNULL\n{\"a\":[0.5],\"b\":null}\n");
  CHECK(hand_over(type::object(), values, {.nested_export = firn::nested_export::text}).format == "u");
  values.push_back(object(R"({"a":[]})"));
  CHECK(hand_over(type::object(), values).format == "u");
}

TEST_CASE("the last value of a table can make its timestamps nanoseconds") {
  CHECK(hand_over(type::timestamp_ntz(), {timestamp{1}}).format == "tsu:");
  const auto fine = hand_over(type::timestamp_ntz(), {timestamp{1}, {}, timestamp{-1, 999}});
  CHECK(fine.format == "tsn:");
  CHECK(fine.rows == "1970-01-01T00:00:00.000001\nNULL\n1969-12-31T23:59:59.999999999\n");
  CHECK(hand_over(type::time(), {firn::time_of_day{1000}}).format == "ttu");
  CHECK(hand_over(type::time(), {firn::time_of_day{1000}, firn::time_of_day{1}}).format == "ttn");
}

TEST_CASE("an export that would lose something says so") {
  using enum firn::timestamp_export;
  const std::vector<value> far{timestamp{0, 1}, timestamp{253'402'214'400'000'000}};
  CHECK_THROWS_WITH(hand_over(type::timestamp_ntz(), far), Contains("9999-12-31T00:00:00 is outside"));
  CHECK_THROWS_WITH(hand_over(type::timestamp_ntz(), far, {.timestamp_export = microseconds}), Contains("nanoseconds"));
  const auto rounded = hand_over(type::timestamp_ntz(), far, {.timestamp_export = round});
  CHECK(rounded.rows == "1970-01-01T00:00:00\n9999-12-31T00:00:00\n");
  CHECK(rounded.notes.size() == 1);

  const std::vector<value> zoned{firn::zoned_timestamp{{0}, 120}};
  const auto in_utc = hand_over(type::timestamp_tz(), zoned);
  CHECK(in_utc.rows == "1970-01-01T00:00:00+00:00\n");
  CHECK(in_utc.notes.at(0).option == "TIMESTAMP_EXPORT");
  const auto kept = hand_over(type::timestamp_tz(), zoned, {.timestamp_export = text});
  CHECK(kept.rows == "1970-01-01T02:00:00+02:00\n");
  CHECK(kept.notes.empty());
  CHECK(hand_over(type::timestamp_tz(), {firn::zoned_timestamp{}}).notes.empty());
}

TEST_CASE("buffers whose layout agrees are shared both ways, and outlive the table and the stream") {
  for (const auto& [of, item] : {std::pair<type, value>{type::text(), std::string("some text")},
                                 {type::real(), 1.5},
                                 {type::number(30, 1), firn::decimal{15, 1}},
                                 {type::timestamp_ntz(), timestamp{5}}}) {
    const char* stored = nullptr;
    firn::batch back;
    {
      const firn::snapshot rows = table_of(of, {item});
      stored = (*rows.batches().begin()).columns[0].buffers().values.data();
      ArrowArrayStream stream{};
      firn::to_arrow(rows, &stream);
      back = support::batches_of(*firn::from_arrow(&stream).open_batches({})).at(0);
    }
    CHECK(static_cast<const void*>(back.columns[0].buffers().values.data()) == static_cast<const void*>(stored));
    CHECK(back.columns[0].at(0) == item);
  }
}

TEST_CASE("a stream's rows are read once, and its failure is reported") {
  ArrowArrayStream stream{};
  firn::to_arrow(table_of(type::real(), {1.5}), &stream);
  stream.get_next = [](ArrowArrayStream*, ArrowArray*) { return EIO; };
  stream.get_last_error = [](ArrowArrayStream*) { return "the query failed"; };
  const firn::input taken = firn::from_arrow(&stream);
  CHECK_THROWS_WITH(support::batches_of(*taken.open_batches({})), Contains("the query failed"));
  CHECK_THROWS_WITH(support::batches_of(*taken.open_batches({})), Contains("only once"));
  CHECK_THROWS_WITH(firn::from_arrow(&stream), Contains("released"));
}

}  // namespace to_arrow_test
