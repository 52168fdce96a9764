#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include <firn/frame.hpp>
#include <firn/sql.hpp>

#include "store/support.hpp"
#include "support/frame_text.hpp"

namespace merge_test {

using namespace firn;
using frame_text::text_of;
using store_support::lines;
using store_support::mentions;
using store_support::refusal;

struct shop {
  shop() {
    sql.run_script(
        "CREATE TABLE t (n INT AUTOINCREMENT, id INT, state VARCHAR(6) DEFAULT 'new');"
        "INSERT INTO t (id) VALUES (1), (2), (3);"
        "CREATE TABLE news AS SELECT $1 id, $2 state, $3 seq "
        "FROM VALUES (2, 'packed', 1), (2, 'sent', 2), (3, 'void', 3), (4, 'new', 4)");
  }
  [[nodiscard]] frame news() const { return frame(db.table("NEWS")); }
  [[nodiscard]] table target() const { return db.table("T"); }
  [[nodiscard]] lines rows() const { return text_of(frame(target())); }

  database db = database::in_memory();
  sql_session sql{db};
  expr same_id = col("t", "id") == col("news", "id");
};

TEST_CASE_FIXTURE(shop, "a merge applies the first clause that holds, with the table's defaults and numbers") {
  const frame latest = news().filter(win::row_number().over({{col("id")}, {col("seq").desc()}}) == 1);
  const snapshot before = target().snapshot();
  const changed_rows done = merge_into(
      target(), latest, same_id,
      {when_matched_delete(col("news", "state") == "void"), when_matched_update({{"state", col("news", "state")}}),
       when_not_matched_insert({{"id", col("id")}})});
  CHECK(done == changed_rows{.inserted = 1, .updated = 1, .deleted = 1});
  CHECK(rows() == lines{"1|1|new", "2|2|sent", "4|4|new"});
  CHECK(text_of(frame(before)) == lines{"1|1|new", "2|2|new", "3|3|new"});
  latest.select({col("id")}).limit(1).save_as_table(db, "T", save_mode::append);
  CHECK(rows().back() == "5|2|new");
}

TEST_CASE_FIXTURE(shop, "a clause with no values matches columns by name") {
  const frame source = news().filter(col("seq") > 1).select({col("state"), col("id")}).alias("news");
  merge_into(target(), source, same_id, {when_matched_update(), when_not_matched_insert()});
  CHECK(rows() == lines{"1|1|new", "2|2|sent", "3|3|void", "4|4|new"});
}

TEST_CASE_FIXTURE(shop, "updates and deletes, alone and from a source") {
  CHECK(update_rows(target(), {{"id", col("n")}, {"n", col("id") * 10}}, col("id") == 1).updated == 1);
  CHECK(update_rows(target(), {{"state", lit("seen")}}, news(), same_id) ==
        changed_rows{.updated = 2, .multi_joined = 1});
  CHECK(rows() == lines{"10|1|new", "2|2|seen", "3|3|seen"});
  CHECK(delete_rows(target(), news(), same_id && col("seq") < 3).deleted == 1);
  CHECK(delete_rows(target(), col("n") > 5).deleted == 1);
  CHECK(rows() == lines{"3|3|seen"});
}

TEST_CASE_FIXTURE(shop, "a change that is refused leaves the table as it was") {
  const lines before = rows();
  const auto refuses = [&](const std::vector<merge_clause>& clauses, const frame& source, const char* cause) {
    return mentions(refusal([&] { merge_into(target(), source, same_id, clauses); }), cause);
  };
  CHECK(refuses({when_matched_update({{"state", lit("x")}})}, news(), "Duplicate row"));
  CHECK(refuses({when_matched_delete(), when_not_matched_insert({{"state", lit("too long")}})}, news(), "length of 6"));
  CHECK(refuses({when_matched_update({{"id", lit(1)}, {"ID", lit(2)}})}, news(), "two values"));
  CHECK(refuses({when_matched_delete(), when_matched_update({{"id", lit(1)}})}, news(), "no row can reach"));
  CHECK(refuses({}, news(), "needs a clause"));
  CHECK(refuses({when_matched_delete()}, news().with_context({}, 16), "memory limit"));
  CHECK(mentions(refusal([&] { update_rows(target(), {}); }), "no column is given a value"));
  CHECK(rows() == before);
}

TEST_CASE_FIXTURE(shop, "a window sees the rows before later filters, and keeps their order") {
  const frame sums =
      news().with_column("sum", agg::sum(col("seq")).over({.order_by = {col("seq").desc()}, .rows = {{-1, 0}}}));
  CHECK(text_of(sums.filter(col("seq") < 3).select({col("sum")})) == lines{"3", "5"});
  CHECK(mentions(sums.explain(), "OVER (ORDER BY SEQ DESC NULLS FIRST ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)"));
  CHECK(!mentions(sums.select({col("id")}).explain(), "window"));
  CHECK(text_of(sql.run(sums.to_sql())) == text_of(sums));
  CHECK(mentions(refusal([&] { return sums.with_context({}, 16).collect(); }), "the window would pass"));
  CHECK(mentions(refusal([&] { return sums.sort({win::rank().over({})}); }), "a sort cannot hold a window function"));
  CHECK(mentions(refusal([&] { return col("id").over({}); }), "OVER needs"));
}

TEST_CASE_FIXTURE(shop, "the usual conditions of a merge are found by hashing") {
  sql.run("CREATE TABLE staged AS SELECT $1 id FROM VALUES ('02'), (NULL), ('7')");
  sql.run("INSERT INTO t (id) VALUES (NULL)");
  const auto matches = [&](const std::string& condition) {
    const frame pairs = sql.run("SELECT n FROM t JOIN staged s ON " + condition);
    CHECK(mentions(pairs.explain(), "hash join"));
    return text_of(pairs);
  };
  CHECK(matches("t.id = s.id") == lines{"2"});
  CHECK(matches("EQUAL_NULL(t.id, s.id)") == lines{"2", "4"});
  CHECK(matches("s.id::INT IS NOT DISTINCT FROM t.id") == lines{"2", "4"});
  CHECK(sql.run("SELECT n FROM t JOIN staged s ON COALESCE(t.id = s.id, t.id IS NULL AND s.id IS NOT NULL)").count() ==
        3);
}

TEST_CASE("names that were swapped outlast a checkpoint") {
  const store_support::scratch_folder folder;
  sql_session(database::open(folder / "db"))
      .run_script("CREATE TABLE a AS SELECT 1 x; CREATE TABLE b AS SELECT 'b' y; ALTER TABLE a SWAP WITH b");
  database::open(folder / "db").table("A").compact();
  const database again = database::open(folder / "db");
  CHECK(text_of(frame(again.table("A"))) == lines{"b"});
  CHECK(text_of(frame(again.table("B"))) == lines{"1"});
  CHECK(again.check().empty());
}

TEST_CASE_FIXTURE(shop, "IDENTIFIER takes a bound parameter") {
  CHECK(sql.run("SELECT * FROM IDENTIFIER(?) WHERE id > ?", {std::string("t"), std::int64_t{1}}).count() == 2);
  CHECK(mentions(refusal([&] { sql.run("CREATE VIEW v AS SELECT * FROM IDENTIFIER(?)", {std::string("t")}); }),
                 "cannot be stored"));
}

}  // namespace merge_test
