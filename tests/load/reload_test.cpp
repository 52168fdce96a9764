#include <doctest/doctest.h>

#include <set>
#include <string>
#include <string_view>

#include <firn/core/option_table.hpp>
#include <firn/load/read_options.hpp>

#include <firn/firn.hpp>

#include "store/files.hpp"
#include "support/loaded.hpp"
#include "support/refusals.hpp"

namespace reload_test {

using namespace firn;
using namespace firn::testing;
using store_support::scratch_folder;
using store_support::write_file;

TEST_CASE("an error names the call that reads all files again, and an unload takes one out") {
  const scratch_folder folder;
  const database db = database::in_memory();
  write_file(folder / "1.csv", "id,code\n1,7\n2,1.5\n");
  write_file(folder / "2.csv", "id,code\n3,A1\n");
  load(db, "t", folder / "1.csv");
  const table t = db.table("t");
  const snapshot before = t.snapshot();
  CHECK(mentions(refusal([&] { copy_into(t, folder / "2.csv"); }), "call firn::reload"));

  std::string heard;
  const context ctx{.on_change = [&](const schema_change& change) { heard += change.after.name; }};
  CHECK(reload(t, folder / "2.csv", {}, ctx).rows_loaded() == 3);
  CHECK(heard == "code");
  CHECK(table_text(t.snapshot()) == "id NUMBER(1,0), code TEXT: 1|7;2|1.5;3|A1;");
  CHECK(rows_text(before) == "1|7.0;2|1.5;");

  CHECK(pipeline{}.unload(t, folder / "1.csv").rows_removed == 2);
  CHECK(pipeline{}.reload(t).files.size() == 1);
  CHECK(rows_text(t.snapshot()) == "3|A1;");
}

TEST_CASE("a channel settles a column, and its errors offer no reload") {
  const database db = database::in_memory();
  channel sales = open_channel(db, "t", "sales", {.type = "CSV"});
  sales.set_header("sold");
  for (const char* day : {"03/01/2024", "03/13/2024"}) {
    sales.append(day);
    sales.commit(day);
  }
  CHECK(table_text(db.table("t").snapshot()) == "sold DATE: 2024-03-01;2024-03-13;");
  sales.append("soon");
  const std::string message = refusal([&] { sales.commit("3"); });
  CHECK((mentions(message, "RESCUE") && !mentions(message, "reload")));
}

TEST_CASE("history keeps every option that says how a file is read") {
  // These choose the files, or say nothing of a value.
  const std::set<std::string_view> others{"FILES",           "PATTERN",      "MAX_FILE_COUNT",      "SAMPLING",
                                          "MAX_ERRORS_KEPT", "MEMORY_LIMIT", "MAX_RECORDS_PER_FILE"};
  std::set<std::string_view> kept;
  detail::for_each_read_option([&](std::string_view name, auto /*member*/) { kept.insert(name); });
  for (const option_info& option : list_options()) {
    if (option.group == "loading" || option.group == "output" || option.group == "snowflake") continue;
    CHECK_MESSAGE(kept.contains(option.name) != others.contains(option.name), std::string(option.name));
  }
  const options given = with({"FIELD_DELIMITER=|", "NULL_IF=a,b", "PARTITIONS=hive", "SKIP_HEADER=2", "RENAME.a=b",
                              "INCLUDE_METADATA=n=METADATA$FILE_ROW_NUMBER", "MATCH_BY_COLUMN_NAME=NONE"});
  options read_back;
  detail::apply_read_options(read_back, detail::stored_read_options(given));
  CHECK(read_back == given);
  CHECK(detail::stored_read_options(with({"TYPE.a=INT", "PURGE=true"})).empty());
}

}  // namespace reload_test
