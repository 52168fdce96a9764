"""The lengths, NOT NULL and defaults that SQL gave a table hold for loads outside SQL."""

import unittest
from datetime import UTC, datetime
from decimal import Decimal

from support import COMPONENTS, CommandTest, needs, settings

COLUMNS = "(id INT, code VARCHAR(3), state TEXT NOT NULL DEFAULT 'it''s new', price NUMBER(5,2) DEFAULT -1.5)"
NEW, PRICE = "it's new", Decimal("-1.50")


class Constraints(CommandTest):
    def setUp(self):
        super().setUp()
        self.firn("sql", "db", f"CREATE TABLE t {COLUMNS} ENABLE_SCHEMA_EVOLUTION = TRUE")

    def stored(self, db="db", table="t"):
        return [tuple(row.values()) for row in self.rows("export", db, table)]

    def test_a_longer_value_is_a_bad_row(self):
        for name, text in ("a.csv", "id,code\n1,ééé\n2,abcd\n"), ("a.jsonl", '{"id": 3}\n{"id": 4, "code": 1234}\n'):
            said = self.refused("load", "db", "t", self.write(name, text), saying=["longer than", "length of 3"])
            self.assertNotIn("TRUNCATECOLUMNS", said)
            self.firn("load", "db", "t", name, *settings(ON_ERROR="CONTINUE"))
        self.assertEqual(self.stored(), [(1, "ééé", NEW, PRICE), (3, None, NEW, PRICE)])

    def test_a_row_that_lacks_a_column_gets_its_default_and_a_null_stays(self):
        self.write("a.jsonl", '{"id": 1, "price": null}\n{"id": 2, "state": "old"}\n{"id": 3, "price": 7}\n')
        self.write("b.csv", "id,code,state,price\n4,x,y,\n")
        self.firn("load", "db", "t", "a.jsonl", "b.csv")
        self.assertEqual(
            self.stored(), [(1, None, NEW, None), (2, None, "old", PRICE), (3, None, NEW, 7), (4, "x", "y", None)]
        )
        self.refused("load", "db", "t", self.write("c.jsonl", '{"id": 5, "state": null}'), saying="is NOT NULL")

    def test_the_current_time_is_a_default_and_a_computed_one_is_refused(self):
        self.firn(
            "sql",
            "db",
            """CREATE TABLE u (id INT, seen TIMESTAMP_NTZ DEFAULT CURRENT_TIMESTAMP(), ok BOOLEAN DEFAULT true,
                 day DATE DEFAULT '2024-02-29'::date, n INT DEFAULT 1 + 1) ENABLE_SCHEMA_EVOLUTION = TRUE""",
        )
        self.refused("load", "db", "u", self.write("a.csv", "id\n1\n"), saying=["1 + 1", "only SQL"])
        before = datetime.now(UTC)
        self.firn("load", "db", "u", self.write("b.csv", "id,n\n1,5\n"))
        ((_, seen, *rest),) = self.stored(table="u")
        self.assertEqual(rest, [True, "2024-02-29", 5])
        self.assertTrue(before <= datetime.fromisoformat(seen).replace(tzinfo=UTC) <= datetime.now(UTC))

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_typed_files_and_the_shares_of_an_iceberg_table(self):
        pa, parquet = needs("pyarrow"), needs("pyarrow.parquet")
        place = f"BASE_LOCATION = 'file://{self.folder}/lake/t' ENABLE_SCHEMA_EVOLUTION = TRUE"
        self.firn("sql", "db", f"CREATE ICEBERG TABLE i {COLUMNS} {place}")
        self.firn("sql", "db", "ALTER ICEBERG TABLE i ALTER COLUMN price SET DATA TYPE NUMBER(9,3)")
        for name, code in ("a.parquet", "abc"), ("b.parquet", "abcd"):
            parquet.write_table(pa.table({"id": [1], "code": [code]}), self.folder / name)
        self.firn("plan", "iceberg:lake", "t", "a.parquet", "b.parquet", "-o", "plan")
        self.refused("write", "plan", "b.parquet", "-o", "b", saying="length of 3")
        self.firn("write", "plan", "a.parquet", "-o", "a")
        self.firn("commit", "a")
        self.assertEqual(self.stored("iceberg:lake"), [(1, "abc", NEW, PRICE)])


if __name__ == "__main__":
    unittest.main()
