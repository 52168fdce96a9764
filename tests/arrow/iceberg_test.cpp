// What only C++ reaches of an Iceberg table. tests/cli/iceberg_test.py reads such tables with PyIceberg.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <string>

#include <firn/firn.hpp>
#include <firn/frame.hpp>
#include <firn/iceberg.hpp>
#include <firn/os/temporary_folder.hpp>
#include <firn/write/jsonl.hpp>
#include <firn/write/parquet_format.hpp>

namespace iceberg_test {

using doctest::Contains;
using firn::col;
using firn::type;

struct lake {
  firn::detail::temporary_folder scratch;
  std::string place = scratch.path(true) + "/t";
  firn::context ctx{.formats = {firn::parquet_format()}};
  firn::table table = firn::iceberg::open(place, ctx);

  void load(const std::string& text) const { firn::copy_into(table, firn::bytes(text, "a.csv")); }
  /// Through a handle of its own, so that all comes from the files.
  [[nodiscard]] firn::frame rows() const { return firn::frame(firn::iceberg::open_existing(place, ctx)); }
};

std::string lines(const firn::frame& rows) {
  std::string text;
  rows.write_to(firn::jsonl_writer(std::make_unique<firn::string_sink>(text)));
  return text;
}

TEST_CASE_FIXTURE(lake, "an Iceberg table's columns are found by id after explicit changes") {
  load("id,price,note\n1,1.25,a\n");
  const firn::snapshot first = table.snapshot();
  table.rename_column("id", "key");
  table.drop_column("note");
  table.add_column({.name = "note", .type = type::date()});
  CHECK_THROWS_WITH(table.retype("price", type::number(9, 1)), Contains("is no NUMBER(9,1)"));
  table.retype("price", type::number(9, 3));
  load("key,price\n2,1.255\n");
  CHECK(lines(rows()) == "{\"key\":1,\"price\":1.250,\"note\":null}\n{\"key\":2,\"price\":1.255,\"note\":null}\n");
  CHECK(table.snapshot().schema()[1].id != first.schema()[1].id);
  table.truncate();
  CHECK(lines(rows()).empty());
  CHECK(table.snapshot().loads().size() == 0);
  CHECK(lines(firn::frame(first, "t")) == "{\"id\":1,\"price\":1.25,\"note\":\"a\"}\n");
}

TEST_CASE_FIXTURE(lake, "a frame skips an Iceberg table's data files by their statistics") {
  load("id,price,name\n1,-1.28,a\n");
  const std::filesystem::path first = std::filesystem::directory_iterator(place + "/data")->path();
  load("id,price,name\n2,1.28,b\n");
  std::filesystem::remove(first);
  for (const firn::expr& later : {col("id") > 1, col("price") > -1, col("name") == "b"}) {
    CHECK(lines(rows().filter(later).select({col("id")})) == "{\"id\":2}\n");
  }
  CHECK_THROWS_WITH(lines(rows().filter(col("price") < -1)), Contains("is missing"));
}

TEST_CASE_FIXTURE(lake, "an Iceberg table that was removed and made again is not taken for the old one") {
  load("old\n1\n");
  std::filesystem::remove_all(place);
  firn::iceberg::create(place, {{{.name = "id", .type = type::number(3)}}}, {}, ctx);
  load("id\n2\n");
  CHECK(lines(rows()) == "{\"id\":2}\n");
  CHECK_THROWS_WITH(firn::copy_into(firn::iceberg::open(place, {}), firn::bytes("id\n3\n")),
                    Contains("parquet_format"));
}

}  // namespace iceberg_test
