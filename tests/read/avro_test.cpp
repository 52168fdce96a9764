// Files that no writer makes. tests/cli/formats_test.py compares well-formed ones with fastavro.

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <string_view>

#include <firn/io/source.hpp>
#include <firn/read/avro.hpp>

#include "support/typed_rows.hpp"

namespace avro_test {

using doctest::Contains;
using namespace std::string_literals;

const std::string marker = "0123456789abcdef";
constexpr std::int64_t huge = std::int64_t{1} << 60U;

std::string number(std::int64_t value) {
  auto bits = (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63U);
  std::string bytes;
  for (; bits > 127; bits >>= 7U) bytes += static_cast<char>(bits | 128U);
  return bytes + static_cast<char>(bits);
}
std::string counted(const std::string& bytes) { return number(static_cast<std::int64_t>(bytes.size())) + bytes; }
std::string block(std::int64_t rows, const std::string& records) { return number(rows) + counted(records) + marker; }

std::string header(const std::string& schema, const std::string& codec = "null") {
  return "Obj\x01" + number(2) + counted("avro.schema") + counted(schema) + counted("avro.codec") + counted(codec) +
         number(0) + marker;
}

std::string rows_in(const std::string& bytes, const firn::options& opts = {}, const firn::context& ctx = {}) {
  const firn::opened_file file{.bytes = firn::bytes(bytes).open()};
  return support::printed_rows(*firn::avro::open(file, opts, ctx));
}

std::string value_of(const std::string& schema, const std::string& record, const firn::options& opts = {}) {
  return rows_in(header(schema) + block(1, record), opts);
}

const std::string linked_list = R"({"type":"record","name":"a.n","fields":[{"name":"next","type":["null","n"]}]})";

TEST_CASE("the schema needs only the header") {
  const std::string bytes = header(linked_list, "snappy") + "not a block";
  const firn::opened_file file{.bytes = firn::bytes(bytes).open()};
  const firn::options opts{.infer_nested_types = true};
  const firn::context ctx;
  CHECK(to_string(firn::avro::open(file, opts, ctx)->schema()) == "next  OBJECT\n");
}

TEST_CASE("parts of any size give the same rows, and errors count rows from the file's start") {
  std::string file = header(R"("int")");
  std::string expected;
  for (int i = 0; i < 50; i += 2) {
    file += block(2, number(i) + number(-i)) + block(0, "");
    expected += fmt::format("{}\n{}\n", i, -i);
  }
  for (const std::size_t size : {1U, 70U, 0U}) {
    CHECK(rows_in(file, {}, {.block_size = size}) == expected);
    CHECK_THROWS_WITH(rows_in(file + block(1, number(huge)), {}, {.block_size = size}),
                      Contains("row 51: column \"c1\""));
  }
}

TEST_CASE("an Avro file that is cut within its header or a block is refused") {
  const std::string top = header(R"("string")");
  const std::string file = top + block(2, counted("one") + counted("two"));
  CHECK(rows_in(file) == "one\ntwo\n");
  CHECK(rows_in(top).empty());
  for (std::size_t size = 0; size < file.size(); ++size) {
    if (size != top.size()) CHECK_THROWS_AS(rows_in(file.substr(0, size)), firn::error);
  }
}

TEST_CASE("no length or count is trusted") {
  CHECK_THROWS_WITH(rows_in("Obj\x01" + number(1) + number(huge)), Contains("cut off"));
  CHECK_THROWS_WITH(rows_in(header(R"("int")") + number(1) + number(huge)), Contains("cut off"));
  CHECK_THROWS_WITH(value_of(R"("bytes")", number(huge)), Contains("longer than its block"));
  CHECK_THROWS_WITH(value_of(R"("bytes")", number(-1)), Contains("negative"));
  CHECK_THROWS_WITH(value_of(R"(["null","int"])", number(2)), Contains("no such member"));
  CHECK_THROWS_WITH(value_of(R"("long")", std::string(9, '\xFF') + '\2'), Contains("no end"));
  CHECK_THROWS_WITH(value_of(R"("int")", number(1) + number(2)), Contains("after its last record"));
  CHECK_THROWS_WITH(rows_in(header(R"("int")") + number(1) + counted("\2") + "another marker.."), Contains("marker"));
  CHECK_THROWS_WITH(rows_in(header(R"("null")") + block(huge, "")), Contains("times its size"));
  const firn::options tight{.max_record_size = 1000, .memory_limit = 1000};
  CHECK_THROWS_WITH(value_of(R"({"type":"array","items":"null"})", number(huge), tight), Contains("MEMORY_LIMIT"));
  CHECK_THROWS_WITH(value_of(R"("string")", counted(std::string(2000, 'a')), tight), Contains("MEMORY_LIMIT"));
}

TEST_CASE("a record may contain itself, down to MAX_NESTING") {
  CHECK(value_of(linked_list, "\2\2\0"s) == "{\"next\":{\"next\":null}}\n");
  CHECK_THROWS_WITH(value_of(linked_list, std::string(2000, '\2') + '\0'), Contains("MAX_NESTING"));
}

TEST_CASE("arrays and maps come in blocks, with or without their size") {
  const std::string items = number(-2) + number(2) + number(1) + number(2) + number(1) + number(3) + number(0);
  CHECK(value_of(R"({"type":"array","items":"int"})", items) == "[1,2,3]\n");
  const std::string map = R"({"type":"map","values":"int"})";
  const std::string repeated = number(2) + counted("k") + number(1) + counted("k") + number(2) + number(0);
  CHECK_THROWS_WITH(value_of(map, repeated), Contains("ALLOW_DUPLICATE"));
  CHECK(value_of(map, repeated, {.allow_duplicate = true}) == "{\"k\":2}\n");
}

TEST_CASE("decimals are exact at every width") {
  const auto decimal = [](int precision, int scale, const std::string& bytes) {
    return value_of(
        fmt::format(R"({{"type":"bytes","logicalType":"decimal","precision":{},"scale":{}}})", precision, scale),
        counted(bytes));
  };
  CHECK(decimal(3, 2, "\xFF") == "-0.01\n");
  CHECK(decimal(3, 2, "\0\x80"s) == "1.28\n");
  CHECK(decimal(3, 0, std::string(30, '\xFF') + '\0') == "-256\n");
  CHECK(decimal(50, 3, "\xFF") == "-0.001\n");
  CHECK(decimal(50, 0, "") == "0\n");
  CHECK(decimal(50, 1, "\xFF" + std::string(16, '\0')) == "-34028236692093846346337460743176821145.6\n");
  CHECK_THROWS_WITH(decimal(2, 0, "\x64"), Contains("more than the 2 digits"));
  CHECK_THROWS_WITH(decimal(38, 0, '\0' + std::string(16, '\xFF')), Contains("more than the 38 digits"));
  CHECK(decimal(2, 3, "\x01") == "01\n");  // Not a valid logical type, so plain bytes.
}

TEST_CASE("a value that its type cannot hold is reported") {
  CHECK_THROWS_WITH(value_of(R"({"type":"long","logicalType":"timestamp-millis"})", number(huge)), Contains("years"));
  CHECK_THROWS_WITH(value_of(R"({"type":"int","logicalType":"time-millis"})", number(86'400'000)), Contains("a day"));
  CHECK_THROWS_WITH(value_of(R"("string")", counted("a\xFFz")), Contains("REPLACE_INVALID_CHARACTERS"));
  CHECK(value_of(R"("string")", counted("a\xFFz"), {.replace_invalid_characters = true}) == "a\uFFFDz\n");
}

TEST_CASE("a schema or a codec that cannot be used is named") {
  CHECK_THROWS_WITH(rows_in(header("{")), Contains("schema is not valid"));
  CHECK_THROWS_WITH(rows_in(header(R"({"type":"array"})")), Contains("\"items\" is missing"));
  CHECK_THROWS_WITH(rows_in(header(R"("other")")), Contains("no type \"other\""));
  CHECK_THROWS_WITH(rows_in(header(R"("int")", "lzo") + block(1, "x")), Contains("unknown codec \"lzo\""));
  CHECK_THROWS_WITH(rows_in(header(R"("int")", "snappy") + block(1, "x")), Contains("firn/io/codecs.hpp"));
}

TEST_CASE("a text that begins like a binary format is not claimed") {
  CHECK(firn::avro::claims({.name = "a.csv", .head = header(R"("int")")}) == firn::claim::by_signature);
  CHECK(firn::avro::claims({.name = "a.AVRO", .head = "a,b"}) == firn::claim::by_name);
  CHECK(firn::orc_signature::claims({.name = "a", .head = "ORCID,name\n1,Zo\xEB and others\n"}) == firn::claim::none);
  CHECK(firn::parquet_signature::claims({.name = "a", .head = "PAR1,PAR2\n1,2\n"}) == firn::claim::none);
}

}  // namespace avro_test
