// firn against Arrow's own library, in one process. tests/cli/formats_test.py does the same with files and pyarrow.

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <doctest/doctest.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/read/from_arrow.hpp>
#include <firn/read/parquet.hpp>
#include <firn/write/parquet.hpp>

#include "support/typed_rows.hpp"
#include "support/written_text.hpp"

namespace arrow_test {

using doctest::Contains;
using firn::type;
using array = std::shared_ptr<arrow::Array>;

array from_json(const std::shared_ptr<arrow::DataType>& of, const std::string& json) {
  return arrow::json::ArrayFromJSONString(of, json).ValueOrDie();
}

/// The column's type, then its rows, each followed by a space.
std::string imported(const array& values, std::shared_ptr<const arrow::KeyValueMetadata> metadata = {}) {
  const auto columns = arrow::schema({arrow::field("c", values->type(), true, std::move(metadata))});
  const auto batches = arrow::RecordBatchReader::Make({arrow::RecordBatch::Make(columns, values->length(), {values})});
  ArrowArrayStream stream{};
  REQUIRE(arrow::ExportRecordBatchReader(*batches, &stream).ok());
  const auto reader = firn::from_arrow(&stream).open_batches({});
  std::string text = to_string(reader->schema()[0].type) + ' ' + support::printed_rows(*reader);
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text;
}

/// Also as a slice, which has an offset at every level.
void check_import(const std::shared_ptr<arrow::DataType>& of, const std::string& items, const std::string& expected) {
  CAPTURE(of->ToString());
  const array plain = from_json(of, '[' + items + ",null]");
  CHECK(imported(plain) == expected + " NULL ");
  const array longer = from_json(of, fmt::format("[null,{0},{0},null,{0}]", items));
  CHECK(imported(longer->Slice(plain->length(), plain->length())) == expected + " NULL ");
}

TEST_CASE("Arrow's numbers get the type that holds their whole range") {
  using namespace arrow;
  check_import(boolean(), "true,false", "BOOLEAN true false");
  check_import(int8(), "-128", "NUMBER(3,0) -128");
  check_import(uint8(), "255", "NUMBER(3,0) 255");
  check_import(int16(), "-32768", "NUMBER(5,0) -32768");
  check_import(uint32(), "4294967295", "NUMBER(10,0) 4294967295");
  check_import(int64(), "-9223372036854775808", "NUMBER(19,0) -9223372036854775808");
  check_import(uint64(), "18446744073709551615", "NUMBER(20,0) 18446744073709551615");
  check_import(float16(), "-1.5,65504", "REAL -1.5 65504");
  check_import(float32(), "0.1", "REAL 0.10000000149011612");
  check_import(decimal32(5, 2), R"("-123.45")", "NUMBER(5,2) -123.45");
  check_import(decimal64(18, 1), R"("0.5")", "NUMBER(18,1) 0.5");
  check_import(decimal128(5, 2), R"("-123.45")", "NUMBER(5,2) -123.45");
  check_import(decimal128(2, 4), R"("0.0012")", "NUMBER(4,4) 0.0012");
  CHECK(imported(*from_json(int32(), "[12]")->View(decimal32(2, -3))) == "NUMBER(5,0) 12000 ");
  check_import(decimal256(20, 2), R"("-1.25")", "NUMBER(20,2) -1.25");
  check_import(decimal256(45, 2), R"("-1234567890123456789012345678901234567890123.40")",
               "TEXT -1234567890123456789012345678901234567890123.40");
}

TEST_CASE("Arrow's times come in every unit") {
  using namespace arrow;
  check_import(date32(), "-1", "DATE 1969-12-31");
  check_import(date64(), "86400000", "DATE 1970-01-02");
  check_import(time32(TimeUnit::SECOND), "86399", "TIME 23:59:59");
  check_import(time64(TimeUnit::NANO), "1", "TIME 00:00:00.000000001");
  check_import(timestamp(TimeUnit::SECOND), "-1", "TIMESTAMP_NTZ 1969-12-31T23:59:59");
  check_import(timestamp(TimeUnit::MILLI, "Europe/Oslo"), "1", "TIMESTAMP_TZ 1970-01-01T00:00:00.001+00:00");
  check_import(timestamp(TimeUnit::NANO), "-1", "TIMESTAMP_NTZ 1969-12-31T23:59:59.999999999");
  check_import(duration(TimeUnit::MICRO), "-5", R"(OBJECT {"microseconds":-5})");
  check_import(month_day_nano_interval(), "[1,2,3]", R"(OBJECT {"months":1,"days":2,"nanoseconds":3})");
  check_import(day_time_interval(), "[1,2]", R"(OBJECT {"days":1,"milliseconds":2})");
}

TEST_CASE("Arrow's texts and nested values come in every layout") {
  using namespace arrow;
  for (const auto& text : {utf8(), large_utf8(), utf8_view(), dictionary(uint8(), utf8())}) {
    check_import(text, R"("é","longer-than-twelve-bytes")", "TEXT é longer-than-twelve-bytes");
  }
  for (const auto& bytes : {binary(), large_binary(), binary_view(), fixed_size_binary(2)}) {
    check_import(bytes, R"("ab")", "BINARY 6162");
  }
  for (const auto& items :
       {list(int8()), large_list(int8()), list_view(int8()), large_list_view(int8()), fixed_size_list(int8(), 2)}) {
    check_import(items, "[1,null],[3,4]", "ARRAY [1,null] [3,4]");
  }
  check_import(struct_({field("b", date32()), field("a", list(utf8()))}), R"([1,["x"]])",
               R"(OBJECT {"b":"1970-01-02","a":["x"]})");
  check_import(map(date32(), uint64()), "[[0,18446744073709551615]]", R"(OBJECT {"1970-01-01":18446744073709551615})");
  const FieldVector members{field("n", int8()), field("s", utf8())};
  for (const auto& choice : {dense_union(members, {4, 9}), sparse_union(members, {4, 9})}) {
    check_import(choice, R"([4,1],[9,"x"],[9,null])", R"(VARIANT 1 "x" NULL)");
  }
  check_import(null(), "null", "TEXT NULL");
  const array runs = *RunEndEncodedArray::Make(5, from_json(int16(), "[2,3,5]"), from_json(int8(), "[7,null,8]"));
  CHECK(imported(runs->Slice(1)) == "NUMBER(3,0) 7 NULL 8 8 ");
}

TEST_CASE("UUIDs and Variants are known by their extension") {
  using namespace arrow;
  const auto named = [](const char* name) { return key_value_metadata({"ARROW:extension:name"}, {name}); };
  CHECK(imported(from_json(fixed_size_binary(16), R"(["0123456789abcdef"])"), named("arrow.uuid")) ==
        "TEXT 30313233-3435-3637-3839-616263646566 ");
  const auto parts = struct_({field("metadata", binary()), field("value", binary())});
  CHECK(imported(from_json(parts, R"([["\u0001\u0000\u0000","\u000c*"]])"), named("arrow.parquet.variant")) ==
        "VARIANT 42 ");
  CHECK_THROWS_AS(imported(from_json(parts, R"([["\u0001\u0000\u0000","\u000c"]])"), named("arrow.parquet.variant")),
                  firn::error);

  const auto shredded = [](const std::shared_ptr<DataType>& typed) {
    return FieldVector{field("value", binary()), field("typed_value", typed)};
  };
  FieldVector top = shredded(struct_({field("a", struct_(shredded(list(struct_(shredded(int8()))))))}));
  top.push_back(field("metadata", binary()));
  const std::string rows = R"([[null, [[null, [[null, 1], ["\u0004", null]]]], "\u0001\u0000\u0000"],
      ["\u0002\u0001\u0000\u0000\u0001\u0000", [[null, null]], "\u0001\u0001\u0000\u0001b"]])";
  CHECK(imported(from_json(struct_(top), rows), named("arrow.parquet.variant")) ==
        R"(VARIANT {"a":[1,true]} {"b":null} )");
}

TEST_CASE("a value that breaks its Arrow type is reported with its row") {
  using namespace arrow;
  const auto as = [](const array& values, const std::shared_ptr<DataType>& other) { return *values->View(other); };
  CHECK_THROWS_WITH(imported(as(from_json(int64(), "[0,1]"), date64())), Contains("row 2: column \"c\""));
  CHECK_THROWS_WITH(imported(as(from_json(int32(), "[86400]"), time32(TimeUnit::SECOND))), Contains("within a day"));
  CHECK_THROWS_WITH(imported(as(from_json(int32(), "[100]"), decimal32(2, 0))), Contains("2 digits"));
  CHECK_THROWS_WITH(imported(from_json(timestamp(TimeUnit::SECOND), "[9223372036854775807]")), Contains("years"));
  const std::vector<std::int32_t> halves{0, 1, 2};  // Together they are UTF-8, and neither is.
  const auto split = std::make_shared<StringArray>(2, Buffer::Wrap(halves), Buffer::FromString("é"));
  CHECK_THROWS_WITH(imported(split), Contains("not UTF-8"));
}

std::shared_ptr<arrow::Table> read_by_arrow(const std::string& file) {
  const auto bytes = std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(file));
  return parquet::arrow::OpenFile(bytes, arrow::default_memory_pool()).ValueOrDie()->ReadTable().ValueOrDie();
}

TEST_CASE("Parquet keeps field ids and NOT NULL") {
  const firn::schema columns{{{.name = "a", .type = type::real(), .nullable = false, .id = 7}, {"b", type::text()}}};
  const auto read = read_by_arrow(support::written_text<firn::parquet_writer>(columns, {{1.5, {}}}))->schema();
  CHECK(*read->field(0)->metadata()->Get("PARQUET:field_id") == "7");
  CHECK(!read->field(0)->nullable());
  CHECK(read->field(1)->nullable());
  CHECK(!read->field(1)->HasMetadata());
}

TEST_CASE("a sink looks ahead for nanoseconds, streams after that, and leaves no footer when it fails") {
  const firn::schema columns{{{"t", type::timestamp_ntz()}}};
  const auto write = [&](std::string& file, int coarse_batches) {
    firn::parquet_writer writer(std::make_unique<support::string_sink>(file), {.memory_limit = 4000});
    writer.begin(columns);
    for (int i = 0; i < coarse_batches; ++i) writer.write(support::batch_of(columns, {{firn::timestamp{i}}}));
    writer.write(support::batch_of(columns, {{firn::timestamp{0, 1}}}));
    writer.commit();
  };
  std::string whole;
  write(whole, 2);
  CHECK(read_by_arrow(whole)->field(0)->type()->ToString() == "timestamp[ns]");
  std::string part;
  CHECK_THROWS_WITH(write(part, 50), Contains("TIMESTAMP_EXPORT"));
  CHECK(part.size() > 100);
  CHECK(!part.ends_with("PAR1"));
}

TEST_CASE("Parquet's Variants, enums and intervals, which pyarrow cannot write, are read as declared") {
  using namespace parquet;
  using namespace std::string_view_literals;
  const auto leaf = [](const char* name, const std::shared_ptr<const LogicalType>& logical, int size = -1) {
    const auto stored = size < 0 ? Type::BYTE_ARRAY : Type::FIXED_LEN_BYTE_ARRAY;
    return schema::PrimitiveNode::Make(name, Repetition::REQUIRED, logical, stored, size);
  };
  const schema::NodeVector parts{leaf("metadata", LogicalType::None()), leaf("value", LogicalType::None())};
  const schema::NodeVector fields{schema::GroupNode::Make("v", Repetition::REQUIRED, parts, LogicalType::Variant()),
                                  leaf("e", LogicalType::Enum()), leaf("i", LogicalType::Interval(), 12)};
  const auto root = schema::GroupNode::Make("root", Repetition::REQUIRED, fields);
  const auto out = *::arrow::io::BufferOutputStream::Create();
  const auto writer = ParquetFileWriter::Open(out, std::static_pointer_cast<schema::GroupNode>(root));
  RowGroupWriter* group = writer->AppendRowGroup();
  for (const ByteArray bytes : {"\1\0\0"sv, "\x0C*"sv, "RED"sv}) {
    static_cast<ByteArrayWriter*>(group->NextColumn())->WriteBatch(1, nullptr, nullptr, &bytes);
  }
  const FixedLenByteArray interval(reinterpret_cast<const std::uint8_t*>("\1\0\0\0\2\0\0\0\3\0\0\0"));
  static_cast<FixedLenByteArrayWriter*>(group->NextColumn())->WriteBatch(1, nullptr, nullptr, &interval);
  writer->Close();

  const firn::opened_file file{.bytes = firn::bytes((*out->Finish())->ToString()).open()};
  const firn::options plain;
  const firn::context ctx;
  const auto reader = firn::parquet::open(file, plain, ctx);
  CHECK(to_string(reader->schema()) == "v  VARIANT\ne  TEXT NOT NULL\ni  OBJECT NOT NULL\n");
  CHECK(support::printed_rows(*reader) == "42|RED|{\"months\":1,\"days\":2,\"milliseconds\":3}\n");
}

/// Counts what is read, and fails on demand.
struct watched_source final : firn::byte_source {
  explicit watched_source(std::string content) : bytes(std::move(content)) {}
  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    if (broken) firn::detail::throw_system("cannot read", "", EIO);
    bytes_read += out.size();
    return bytes.copy(out.data(), out.size(), offset);
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes.size(); }

  std::string bytes;
  std::size_t bytes_read = 0;
  bool broken = false;
};

TEST_CASE("a Parquet schema needs only the footer, and what a read or a page's size does wrong is named") {
  support::value_rows rows;
  for (int i = 0; i < 50'000; ++i) rows.push_back({1.0 / (i + 1)});
  const auto source =
      std::make_shared<watched_source>(support::written_text<firn::parquet_writer>({{{"x", type::real()}}}, rows));
  const firn::opened_file file{.bytes = source};
  const firn::context ctx{.threads = 1};
  const firn::options plain;
  const auto reader = firn::parquet::open(file, plain, ctx);
  CHECK(to_string(reader->schema()) == "x  REAL\n");
  CHECK(source->bytes.size() > 400'000);
  CHECK(source->bytes_read <= 65'536);

  const firn::options tight{.max_record_size = 1000, .memory_limit = 1000};
  CHECK_THROWS_WITH(support::batches_of(*firn::parquet::open(file, tight, ctx)), Contains("MEMORY_LIMIT"));
  source->broken = true;
  CHECK_THROWS_WITH(support::batches_of(*reader), "cannot read: Input/output error");
}

}  // namespace arrow_test
