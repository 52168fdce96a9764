"""A folder of Iceberg tables as the database of firn sql."""

import unittest

from evolving import open_table, rows_in
from iceberg_test import LAKE, IcebergTest


class Lake(IcebergTest):
    def sql(self, text):
        return self.json("sql", LAKE, text)["rows"]

    def test_queries_join_the_tables_that_were_loaded(self):
        self.load("id,n\n1,5\n2,6\n")
        self.firn("load", LAKE, "names", self.write("names.csv", "id,name\n2,Bo\n"))
        self.write("lake/notes.txt", "no table")
        self.assertEqual(self.sql("SELECT n, name FROM t JOIN names ON t.id = names.id"), [[6, "Bo"]])
        self.assertEqual([table["name"] for table in self.json("describe", LAKE)], ["names", "t"])
        self.assertTrue(self.json("check", LAKE)["ok"])

    def test_statements_make_and_fill_iceberg_tables(self):
        self.write("in/a.csv", "2,b\n")
        self.firn(
            "sql",
            LAKE,
            "CREATE TABLE orders (id INT, note TEXT DEFAULT 'none'); INSERT INTO orders (id) VALUES (1);"
            " CREATE STAGE s URL = 'file://in/'; COPY INTO orders FROM @s; COPY INTO orders FROM @s;"
            " CREATE TABLE big AS SELECT * FROM orders WHERE id > 1",
        )
        rows = [{"ID": 1, "NOTE": "none"}, {"ID": 2, "NOTE": "b"}]
        self.assertCountEqual(rows_in(open_table(self.folder / "lake/ORDERS").scan()), rows)
        self.assertEqual(self.rows("export", LAKE, "big"), rows[1:])
        self.firn("sql", LAKE, "CREATE OR REPLACE TABLE big (a INT, b INT DEFAULT 7); INSERT INTO big (a) VALUES (1)")
        self.assertEqual(self.sql("SELECT * FROM big"), [[1, 7]])

    def test_statements_change_rows_by_copy_on_write(self):
        self.load("id,n\n1,1\n2,2\n3,3\n")
        self.firn(
            "sql",
            LAKE,
            "CREATE TABLE earlier CLONE t; UPDATE t SET n = 20 WHERE id = 2; DELETE FROM t WHERE id = 1;"
            " MERGE INTO t USING earlier e ON t.id = e.id + 1 WHEN MATCHED AND t.id = 3 THEN DELETE"
            " WHEN NOT MATCHED THEN INSERT (id, n) VALUES (e.id + 1, 0)",
        )
        self.assertEqual(self.read(), [{"id": 2, "n": 20}, {"id": 4, "n": 0}])
        self.assertEqual(self.sql("SELECT count(*) FROM earlier"), [[3]])

    def test_what_would_not_last_is_refused(self):
        self.load("id\n1\n")
        for text, saying in {
            "DROP TABLE t": "does not drop",
            "ALTER TABLE t RENAME TO u": "or rename",
            "CREATE TEMPORARY TABLE u (id INT)": "TEMPORARY",
            "CREATE ICEBERG TABLE u (id INT)": "write CREATE TABLE",
            'CREATE TABLE "../u" (id INT)': "name of a table's folder",
        }.items():
            self.refused("sql", LAKE, text, saying=saying, status=2)
        self.assertEqual([path.name for path in self.place.parent.iterdir()], ["t"])
        self.assertEqual(self.read(), [{"id": 1}])

    def test_a_table_that_cannot_be_read_stops_only_its_own_queries(self):
        self.load("id\n1\n")
        self.write("lake/bad/metadata/v1.metadata.json", '{"format-version": 3}')
        self.assertEqual(self.sql("SELECT * FROM t"), [[1]])
        self.refused("sql", LAKE, "SELECT * FROM bad", saying="format version 3")


if __name__ == "__main__":
    unittest.main()
