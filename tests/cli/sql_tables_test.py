"""Variables, AUTOINCREMENT, copies and new names of tables, and what the catalog tells of them."""

import json

from sql_scripts import SqlTest


class Variables(SqlTest):
    def test_a_variable_is_a_value_or_a_name(self):
        script = """
            SET name = 'raw' || '_t'; SET (col, most) = ('"a b"', 1 + 1);
            SET (day, nothing) = (SELECT '2024-01-31'::DATE, NULL);
            CREATE TABLE IDENTIFIER($name) ("a b" TEXT); INSERT INTO raw_t VALUES ($NAME), ('it''s'), ('third');
            SELECT IDENTIFIER($col), $day + 1, $nothing FROM TABLE($name) LIMIT $most"""
        self.assertEqual(self.values(script), [("raw_t", "2024-02-01", None), ("it's", "2024-02-01", None)])
        self.assertEqual(
            self.values("SET a = 1; SET b = 'x'; SET a = $a + 1; UNSET b; SHOW VARIABLES"), [("A", "2", "NUMBER(1,0)")]
        )

    def test_use_takes_a_variable(self):
        script = "CREATE SCHEMA x; USE SCHEMA public; SET s = 'firn.x'; USE IDENTIFIER($s); SELECT CURRENT_SCHEMA()"
        self.assertEqual(self.values(script), [("X",)])

    def test_a_variable_is_an_option_or_a_stage(self):
        self.write("in/a.csv", "head\n1\n")
        script = """
            SET (url, skip, place) = ('file://in/', 1, '@s/a'); CREATE STAGE s URL = $url; CREATE TABLE t (a INT);
            COPY INTO t FROM $place FILE_FORMAT = (SKIP_HEADER = $skip); SELECT * FROM t"""
        self.assertEqual(self.values(script), [(1,)])

    def test_its_text_is_never_sql(self):
        self.sql("CREATE TABLE t (a INT)")
        self.fails("SET n = 't; DROP TABLE t'; SELECT * FROM IDENTIFIER($n)", "is not a name")
        self.fails("SET n = 1; SELECT * FROM IDENTIFIER($n)", "holds no text")

    def test_it_ends_with_its_session_and_is_never_stored(self):
        self.sql("SET n = 't'; CREATE TABLE t (a TEXT); CREATE STAGE s")
        self.fails("SELECT $n", "there is no session variable $N")
        for statement in [
            "CREATE VIEW v AS SELECT * FROM IDENTIFIER($n)",
            "CREATE TABLE u (a TEXT DEFAULT $n)",
            "CREATE PIPE p AS COPY INTO IDENTIFIER($n) FROM @s",
            "CREATE FUNCTION f() RETURNS TEXT AS '$n'",
        ]:
            self.fails(f"SET n = 't'; {statement}", "a session variable cannot be stored")


class Autoincrement(SqlTest):
    def test_every_way_in_numbers_its_rows(self):
        self.stage({"a.csv": "d\ne\n", "b.csv": "f\n", "c.json": '{"note": "h"}\n'})
        self.sql("""
            CREATE TABLE t (id INT PRIMARY KEY AUTOINCREMENT START 10 INCREMENT 2, note TEXT)
                ENABLE_SCHEMA_EVOLUTION = TRUE;
            INSERT INTO t (note) VALUES ('a'); INSERT INTO t VALUES (DEFAULT, 'b'), (1, 'own'), (DEFAULT, 'c');
            COPY INTO t (note) FROM @s PATTERN = '.*csv';
            COPY INTO t (note) FROM (SELECT IFF($1 = 'f', 'g', '') FROM @s/b.csv) FORCE = TRUE;
            COPY INTO t FROM @s/c.json FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
            MERGE INTO t USING (SELECT 'i' n) ON note = n WHEN NOT MATCHED THEN INSERT (note) VALUES (n)""")
        self.firn("load", "db", "t", self.write("more.jsonl", '{"note": "j"}\n'))
        wanted = [(1, "own"), *zip(range(10, 30, 2), "abcdefghij", strict=True)]
        self.assertEqual(self.values("SELECT * FROM t ORDER BY id"), wanted)
        self.assertEqual(
            self.values("DESC TABLE t", "null?", "default")[0], ("N", "IDENTITY START 10 INCREMENT 2 ORDER")
        )

    def test_no_number_is_used_twice_or_lost_to_a_failure(self):
        self.sql(
            "CREATE TABLE t (id NUMBER(1) IDENTITY(7, 1), a INT NOT NULL); INSERT INTO t (a) VALUES (1); TRUNCATE t"
        )
        self.fails("INSERT INTO t (a) SELECT NULL", "NOT NULL")
        self.fails("INSERT INTO t (a) VALUES (1), (2), (3)", "'10' does not fit NUMBER(1,0)")
        self.assertEqual(self.values("INSERT INTO t (a) VALUES (1); SELECT id FROM t"), [(8,)])

    def test_refusals(self):
        self.fails("CREATE TABLE t (id TEXT AUTOINCREMENT)", "needs a column of numbers")
        self.fails("CREATE TABLE t (id INT AUTOINCREMENT DEFAULT 1)", "both")
        self.fails("CREATE TABLE t (id INT IDENTITY(1, 0))", "cannot be 0")
        self.fails("CREATE TABLE t AS SELECT 1 a; ALTER TABLE t ADD id INT AUTOINCREMENT", "a table that has rows")
        self.sql("TRUNCATE t; ALTER TABLE t ADD id INT AUTOINCREMENT")
        self.refused("load", "db", "t", self.write("a.jsonl", '{"a": 1, "id": 5}\n{"a": 2}\n'), saying="others lack it")


class Copies(SqlTest):
    def setUp(self):
        super().setUp()
        self.stage({"a.csv": "a\n"})
        self.sql("""
            CREATE TABLE t (gone INT, id INT AUTOINCREMENT, note VARCHAR(3) NOT NULL DEFAULT 'new');
            ALTER TABLE t DROP gone; COPY INTO t (note) FROM @s""")

    def test_like_and_clone(self):
        self.sql("CREATE TABLE empty LIKE t; CREATE TABLE twin CLONE t; DELETE FROM t")
        for name, rows in [("empty", [(1, "a")]), ("twin", [(1, "a"), (2, "a")])]:
            self.assertEqual(self.sql(f"DESC TABLE {name}"), self.sql("DESC TABLE t"))
            self.assertEqual(self.values(f"COPY INTO {name} (note) FROM @s; SELECT * FROM {name}"), rows)
        self.assertEqual(self.values("CREATE OR REPLACE TABLE twin CLONE twin; SELECT COUNT(*) FROM twin"), [(2,)])
        self.fails("CREATE ROLE r; USE ROLE r; CREATE TABLE mine CLONE t", "lacks SELECT")
        self.fails("CREATE TABLE old CLONE t AT (OFFSET => -60)", "time travel")

    def test_a_renamed_table_keeps_rows_history_grants_and_stage(self):
        self.sql("CREATE ROLE r; GRANT SELECT ON t TO r; PUT file://in/a.csv @%t; CREATE SCHEMA x; USE SCHEMA public")
        self.sql("COPY INTO t (note) FROM @%t; DELETE FROM t WHERE id = 2")
        self.fails("USE ROLE r; ALTER TABLE t RENAME TO u", "lacks OWNERSHIP")
        self.sql("ALTER TABLE t RENAME TO x.u; COPY INTO x.u (note) FROM @s; CREATE OR REPLACE TABLE other (a INT)")
        self.sql("COPY INTO x.u (note) FROM @x.%u")
        self.assertEqual(self.values("USE ROLE r; SELECT * FROM x.u"), [(1, "a")])
        self.assertEqual(len(self.sql("LIST @x.%u")), 1)
        self.fails("SELECT * FROM t", "does not exist")
        self.fails("ALTER TABLE x.u RENAME TO other", "already exists")
        self.fails("ALTER TABLE x.u RENAME TO nowhere.u", "NOWHERE does not exist")

    def test_swap(self):
        self.firn("load", "db", "made", self.write("b.csv", "n\n5\n"))
        self.sql("PUT file://b.csv @%made; ALTER TABLE t SWAP WITH made; INSERT INTO made (note) VALUES ('b')")
        self.assertEqual(self.values("SELECT * FROM t"), [(5,)])
        self.assertEqual(self.values("SELECT * FROM made"), [(1, "a"), (2, "b")])
        self.assertEqual(len(self.sql("CREATE OR REPLACE TABLE other (a INT); LIST @%t")), 1)
        self.firn("check", "db")
        self.fails("ALTER TABLE t SWAP WITH t", "itself")
        self.fails("CREATE TEMPORARY TABLE tmp (a INT); ALTER TABLE t SWAP WITH tmp", "TEMPORARY")
        self.assertEqual(self.column("ALTER TABLE made RENAME TO MADE; SHOW TABLES LIKE 'made'", "name"), ["MADE"])


class Information(SqlTest):
    def setUp(self):
        super().setUp()
        self.sql(r"""
            CREATE DATABASE d;
            CREATE TABLE t (id INT IDENTITY(5, -1) PRIMARY KEY, "order" VARCHAR(9) DEFAULT 'it''s' COMMENT 'a \\ ''b''',
                            "UNIQUE" NUMBER(5, 2) NOT NULL UNIQUE, seen TIMESTAMP, x FLOAT, v VARIANT)
                COMMENT = 'the ''t''';
            INSERT INTO t ("UNIQUE") VALUES (1), (2);
            CREATE VIEW v (name) AS SELECT column_name FROM information_schema.columns""")

    def test_tables(self):
        query = "SELECT table_schema, table_name, table_type, row_count, comment FROM d.information_schema.tables"
        self.assertEqual(
            self.values(query), [("PUBLIC", "T", "BASE TABLE", 2, "the 't'"), ("PUBLIC", "V", "VIEW", None, None)]
        )
        self.assertEqual(self.values("SELECT * FROM information_schema.tables"), [])
        self.assertEqual(
            self.values("CREATE ROLE r; GRANT INSERT ON d..t TO r; USE ROLE r;" + query, "TABLE_NAME"), [("T",)]
        )

    def test_columns(self):
        names = "COLUMN_NAME DATA_TYPE CHARACTER_MAXIMUM_LENGTH NUMERIC_PRECISION NUMERIC_SCALE IS_NULLABLE IS_IDENTITY"
        self.assertEqual(
            self.values("SELECT * FROM d.information_schema.columns", *names.split()),
            [
                ("ID", "NUMBER", None, 38, 0, "NO", "YES"),
                ("order", "TEXT", 9, None, None, "YES", "NO"),
                ("UNIQUE", "NUMBER", None, 5, 2, "NO", "NO"),
                ("SEEN", "TIMESTAMP_NTZ", None, None, None, "YES", "NO"),
                ("X", "FLOAT", None, None, None, "YES", "NO"),
                ("V", "VARIANT", None, None, None, "YES", "NO"),
                ("NAME", "TEXT", 16777216, None, None, "YES", "NO"),
            ],
        )
        shown = self.column("SHOW COLUMNS LIKE 'u%' IN TABLE d..t", "data_type")
        self.assertEqual(
            [json.loads(text) for text in shown], [{"type": "FIXED", "precision": 5, "scale": 2, "nullable": False}]
        )
        self.assertEqual(len(self.sql("SHOW COLUMNS IN DATABASE d")), 7)

    def test_a_broken_view_hides_no_other_table(self):
        self.sql("USE d; CREATE TABLE u (a INT); CREATE VIEW w AS SELECT * FROM u; DROP TABLE u")
        self.assertEqual(len(self.sql("SELECT * FROM d..v")), 7)
        self.sql("SELECT * FROM d.information_schema.columns")
        self.assertIn("view D.PUBLIC.W is left out", self.notes)

    def test_load_history(self):
        self.stage({"a.csv": "1\nx\n", "b.csv": "2\n", "c.csv": "3\n"})
        self.sql("""
            CREATE TABLE u (a INT); COPY INTO u FROM @s PATTERN = '.*[ab].csv' ON_ERROR = CONTINUE;
            CREATE PIPE p AS COPY INTO u FROM @s; ALTER PIPE p REFRESH""")
        wanted = [("U", "PARTIALLY LOADED", 1, 2), ("U", "LOADED", 1, None)]
        for view in "information_schema", "snowflake.account_usage":
            found = self.values(
                f"SELECT table_name, status, row_count, first_error_line_number FROM {view}.load_history"
            )
            self.assertEqual(found, wanted)

    def test_get_ddl_makes_the_same_object_again(self):
        for kind, name in ("table", "t"), ("view", "v"):
            query = f"SELECT GET_DDL('{kind}', 'd..{name}', TRUE)"
            ddl, before = (
                self.column(query)[0],
                self.values(f"DESC d..{name}", "name", "null?", "default", "comment", "primary key"),
            )
            self.sql(ddl)
            self.assertEqual(self.column(query), [ddl])
            self.assertEqual(
                self.values(f"DESC d..{name}", "name", "null?", "default", "comment", "primary key"), before
            )
        kept = self.column("CREATE TABLE k (n INT) UNDO_COMMITS = 3; SELECT GET_DDL('table', 'k')")
        self.assertIn(") UNDO_COMMITS=3;", kept[0])
        self.fails("SELECT GET_DDL('task', 'x')", "GET_DDL of a TASK is not supported")
