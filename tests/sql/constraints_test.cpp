// tests/cli/constraints_test.py has the loads.

#include <doctest/doctest.h>

#include <string>

#include <firn/sql.hpp>

namespace sql_constraints_test {

using doctest::Contains;

struct declared_table {
  firn::database db = firn::database::in_memory();
  firn::sql_session sql{db};
  std::string name;

  declared_table() {
    sql.run("CREATE TABLE t (id INT NOT NULL, code VARCHAR(3), state TEXT NOT NULL DEFAULT 'new')");
    name = firn::stored_table_name(db, "t");
  }

  std::string rows() {
    std::string text;
    for (const auto& row : sql.run("SELECT id || code || state FROM t").collect())
      text += firn::to_string(row[0]) + ' ';
    return text;
  }
};

TEST_CASE_FIXTURE(declared_table, "a frame that is appended keeps the table's constraints") {
  const auto append = [&](const char* query) { sql.run(query).save_as_table(db, name, firn::save_mode::append); };
  CHECK_THROWS_WITH(append("SELECT 1 AS id, 'abcd' AS code"), Contains("length of 3"));
  CHECK_THROWS_WITH(append("SELECT 'abc' AS code"), Contains("the value is NULL, but the column is NOT NULL"));
  append("SELECT 'abc' AS code, 1 AS id");
  CHECK(rows() == "1abcnew ");
}

TEST_CASE_FIXTURE(declared_table, "a channel keeps the table's constraints") {
  firn::channel events = firn::open_channel(db, name, "events", {.on_error = firn::on_error::skip_row});
  events.append(R"({"id": 1, "code": "a"})");
  events.append(R"({"id": 2, "code": "abcd"})");
  events.append(R"({"id": 3, "code": "c", "state": "old"})");
  CHECK(events.commit("3").errors.size() == 1);
  CHECK(rows() == "1anew 3cold ");
}

}  // namespace sql_constraints_test
