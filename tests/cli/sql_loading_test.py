"""COPY INTO a table, its history, pipes, and Iceberg tables in SQL."""

import json
import signal
import subprocess
import unittest
from decimal import Decimal

from arriving import wait_until
from sql_scripts import SqlTest
from support import COMPONENTS

BY_NAME = "MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
JSON = "FILE_FORMAT = (TYPE = JSON)"
HEADED = "FILE_FORMAT = (PARSE_HEADER = TRUE ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE)"
HISTORY = "SELECT * FROM TABLE(INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => 't', START_TIME => '2020-01-01'))"


class Copy(SqlTest):
    def loaded(self, columns, copy):
        return self.values(f"CREATE OR REPLACE TABLE t ({columns}); COPY INTO t {copy}; SELECT * FROM t")

    def test_the_table_and_not_the_first_row_sets_the_width(self):
        self.stage({"a.csv": "1\n2,b\n3,c,x\n"})
        self.assertEqual(self.loaded("n INT, s TEXT", "FROM @s ON_ERROR = CONTINUE"), [(2, "b")])
        padded = [(1, None), (2, "b"), (3, "c")]
        self.assertEqual(
            self.loaded("n INT, s TEXT", "FROM @s FILE_FORMAT = (ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE)"), padded
        )
        self.assertEqual(self.loaded("s TEXT, n INT", "(n, s) FROM @s"), [row[::-1] for row in padded])
        self.fails("TRUNCATE t; COPY INTO t FROM @s", "a.csv:1", "Number of columns in file")

    def test_a_column_list_leaves_defaults_and_matching_does_not(self):
        self.stage({"a.csv": "n\n1\n"})
        columns = "s TEXT DEFAULT 'usual', n INT"
        self.assertEqual(self.loaded(columns, "(n) FROM @s FILE_FORMAT = (SKIP_HEADER = 1)"), [("usual", 1)])
        self.assertEqual(self.loaded(columns, f"FROM @s {HEADED} {BY_NAME}"), [(None, 1)])

    def test_a_load_by_position_drops_no_not_null(self):
        self.stage({"a.csv": "1,\n2,b\n"})
        self.sql("CREATE TABLE t (n INT, s TEXT NOT NULL) ENABLE_SCHEMA_EVOLUTION = TRUE")
        outcome = self.values("COPY INTO t FROM @s ON_ERROR = CONTINUE", "rows_loaded", "first_error")
        self.assertEqual(outcome, [(1, "NULL result in a non-nullable column")])

    def test_on_error(self):
        self.stage({"a.csv": "1\nx\n3\ny\n"})
        self.sql("CREATE TABLE t (n INT)")
        for rule, outcome in {
            "SKIP_FILE": ("LOAD_FAILED", 0, 1),
            "SKIP_FILE_2": ("LOAD_FAILED", 0, 2),
            "'SKIP_FILE_25%'": ("LOAD_FAILED", 0, 1),
            "'skip_file_3'": ("PARTIALLY_LOADED", 2, 3),
            "CONTINUE": ("PARTIALLY_LOADED", 2, 4),
        }.items():
            copy = f"TRUNCATE t; COPY INTO t FROM @s ON_ERROR = {rule}"
            self.assertEqual(self.values(copy, "status", "rows_loaded", "error_limit"), [outcome])
        self.assertEqual(self.column("SELECT line FROM TABLE(VALIDATE(t, JOB_ID => '_LAST'))"), [2, 4])
        job = self.column(HISTORY, "QUERY_ID")[0]
        self.assertEqual(self.column(f"SELECT line FROM TABLE(VALIDATE(t, JOB_ID => '{job}'))"), [2, 4])
        self.assertEqual(self.sql("COPY INTO t FROM @s VALIDATION_MODE = RETURN_ERRORS"), [])
        self.assertEqual(len(self.sql("COPY INTO t FROM @s VALIDATION_MODE = RETURN_ALL_ERRORS")), 2)
        self.fails("TRUNCATE t; COPY INTO t FROM @s", "a.csv:2", 'column "N"', "Numeric value 'x' is not recognized")
        self.assertEqual(self.sql("SELECT * FROM t") + self.sql(HISTORY), [])

    def test_files_history_and_limits(self):
        self.stage({"d/a.csv": "1\n", "d/b.csv": "2\n", "d/c.csv": "x\n"}, "COPY_OPTIONS = (ON_ERROR = SKIP_FILE)")
        self.sql("CREATE TABLE t (n INT); COPY INTO t FROM @s SIZE_LIMIT = 1")
        self.assertEqual(
            self.values(
                "COPY INTO t FROM @s/d FILES = ('a.csv', 'b.csv', 'z.csv') PATTERN = 'c'", "status", "first_error"
            ),
            [("LOAD_SKIPPED", "File was loaded before."), ("LOADED", None), ("LOAD_FAILED", "the file was not found")],
        )
        self.write("in/d/a.csv", "10\n")
        failed = self.column("COPY INTO t FROM @s RETURN_FAILED_ONLY = TRUE PURGE = TRUE", "file")
        self.assertEqual(failed, [f"file://{self.folder.resolve()}/in/d/c.csv"])
        self.assertEqual(self.column("SELECT * FROM t"), [1, 2, 10])
        self.assertEqual(self.column("SELECT METADATA$FILENAME FROM @s"), ["d/c.csv"])
        self.assertEqual(self.column(HISTORY, "STATUS"), ["Loaded", "Loaded", "Load failed", "Loaded", "Load failed"])
        self.assertEqual(self.sql(HISTORY.replace("'))", "', END_TIME => '2020-01-02'))")), [])

    def test_lengths(self):
        self.stage({"a.csv": "ééé,0102\nabcd,01\nab,010203\n", "b.json": '{"s": "abcd"}\n{"s": "ok"}'})
        columns = "s VARCHAR(3), b BINARY(2)"
        self.assertEqual(self.loaded(columns, "FROM @s/a ON_ERROR = CONTINUE"), [("ééé", "0102")])
        for copy in "@s/a TRUNCATECOLUMNS = TRUE", "(SELECT $1, $2 FROM @s/a) ENFORCE_LENGTH = FALSE":
            self.assertEqual(self.loaded(columns, f"FROM {copy}"), [("ééé", "0102"), ("abc", "01"), ("ab", "0102")])
        for copy in f"@s/b {BY_NAME}", "(SELECT $1:s, NULL FROM @s/b)":
            self.assertEqual(self.loaded(columns, f"FROM {copy} {JSON} ON_ERROR = CONTINUE"), [("ok", None)])

    def test_csv_fields_for_nested_columns_are_json(self):
        self.stage({"a.csv": '{"a": 1}|[1]\n2|\n"x"|[]\nword|[]\n3|{}\n'}, "FILE_FORMAT = (FIELD_DELIMITER = '|')")
        for source in "@s", "(SELECT $1, $2 FROM @s)":
            rows = self.loaded("v VARIANT, a ARRAY", f"FROM {source} ON_ERROR = CONTINUE")
            self.assertEqual(rows, [({"a": 1}, [1]), (2, None), ("x", [])])

    def test_utc_and_no_zone_stand_for_each_other(self):
        self.stage({"a.csv": "2024-03-31T08:00:00Z,2024-03-31 09:00:00\n2024-03-31T08:00:00+02:00,\n"})
        for source in "@s", "(SELECT $1, $2 FROM @s)":
            rows = self.loaded("a TIMESTAMP, b TIMESTAMP_LTZ", f"FROM {source} ON_ERROR = CONTINUE")
            self.assertEqual(rows, [("2024-03-31T08:00:00", "2024-03-31T09:00:00+00:00")])

    def test_transformations(self):
        self.stage({"a.csv": "7,x,01.02.2024\nbad,y,\n", "b.json": '{"o": {"p": 1.25}}'})
        copy = """FROM (SELECT UPPER(f.$2), f.$1::INT * 2, $3, $9, METADATA$FILE_ROW_NUMBER FROM @s/a f)
            FILE_FORMAT = (DATE_FORMAT = 'DD.MM.YYYY') ON_ERROR = CONTINUE"""
        self.assertEqual(self.loaded("s TEXT, n INT, d DATE, e TEXT, r INT", copy), [("X", 14, "2024-02-01", None, 1)])
        self.assertEqual(self.column("SELECT row_number FROM TABLE(VALIDATE(t, JOB_ID => '_last'))"), [2])
        self.assertEqual(self.loaded("o OBJECT", f"FROM @s/b {JSON}"), [({"o": {"p": Decimal("1.25")}},)])
        self.sql("CREATE TABLE inferred AS SELECT 9.99 AS p; CREATE FILE FORMAT j TYPE = JSON")
        copy = "COPY INTO inferred FROM (SELECT $1:o.p FROM @s/b (FILE_FORMAT => 'j')); SELECT * FROM inferred"
        self.assertEqual(self.column(copy), [Decimal("9.99"), Decimal("1.25")])

    def test_matching_metadata_and_evolution(self):
        self.stage({"a.json": '{"ID": 1, "id": 2, "more": true, "file": "own"}'}, JSON)
        metadata = "INCLUDE_METADATA = (file = METADATA$FILENAME, seen = METADATA$START_SCAN_TIME)"
        rows = self.loaded("id INT, file TEXT, seen TIMESTAMP", f"FROM @s {BY_NAME} {metadata}")
        self.assertEqual([(*row[:2], len(row), row[2][:2]) for row in rows], [(1, "a.json", 3, "20")])
        self.assertEqual(self.loaded('"id" INT', "FROM @s MATCH_BY_COLUMN_NAME = CASE_SENSITIVE"), [(2,)])
        self.assertIn("left out: ID, more, file", self.notes)
        self.fails(f"CREATE TABLE u (other INT); COPY INTO u FROM @s {BY_NAME}", "none of its fields")
        evolving = f"ALTER TABLE u SET ENABLE_SCHEMA_EVOLUTION = TRUE; COPY INTO u FROM @s {BY_NAME}"
        self.fails(f"{evolving} MAX_NEW_COLUMNS = 2", "MAX_NEW_COLUMNS")
        self.assertEqual(self.column(f"{evolving}; SELECT more FROM u"), [True])

    def test_what_is_refused(self):
        self.stage({"a.csv": "1,2\n"})
        self.sql("CREATE TABLE t (a INT, b INT); CREATE ROLE r")
        for copy, saying in {
            f"FROM (SELECT $1, $2 FROM @s) {BY_NAME}": "cannot be used with a SELECT",
            "FROM (SELECT $1, $2 FROM @s) VALIDATION_MODE = RETURN_ERRORS": "cannot be used with a SELECT",
            "FROM (SELECT $1, $2 FROM @s WHERE $1 = 1)": "WHERE",
            "FROM (SELECT $1, $2 FROM @s, t)": "a join",
            "FROM (SELECT a, b FROM t)": "anything but a stage",
            "FROM (SELECT $1 FROM @s)": "1 values for 2 columns",
            f"FROM @s {BY_NAME}": "PARSE_HEADER",
            f"FROM @s {JSON}": "one VARIANT",
            f"(a) FROM @s {HEADED} {BY_NAME}": "column list",
            "(a, A) FROM @s": "listed twice",
            "(c) FROM @s": 'no column "C"',
            "FROM @s INCLUDE_METADATA = (a = METADATA$FILE_ROW_NUMBER)": "needs MATCH_BY_COLUMN_NAME",
            f"FROM @s {HEADED} {BY_NAME} INCLUDE_METADATA = (c = METADATA$FILENAME)": 'no column "C"',
            "FROM @s LOAD_MODE = FULL_INGEST": "LOAD_MODE is not supported",
            "FROM @s ON_EROR = CONTINUE": "did you mean ON_ERROR",
            "FROM @s PATTERN = '('": "regular expression",
            "FROM @nowhere": "stage FIRN.PUBLIC.NOWHERE does not exist",
        }.items():
            self.fails(f"COPY INTO t {copy}", "line 1, column", saying)
        self.fails("USE ROLE r; COPY INTO t FROM @s", "lacks INSERT")
        self.assertEqual(self.sql("SELECT * FROM t"), [])


class Pipes(SqlTest):
    def status(self):
        return json.loads(self.column("SELECT SYSTEM$PIPE_STATUS('p')")[0])

    def test_a_pipe_takes_each_path_once(self):
        self.stage({"a.csv": "1\n", "b.csv": "2\n", "bad.csv": "x\n", "c.txt": "3\n"})
        self.sql(
            "CREATE TABLE t (n INT); COPY INTO t FROM @s/a; CREATE PIPE p AS COPY INTO t FROM @s PATTERN = '.*csv'"
        )
        self.assertEqual(self.column("ALTER PIPE p REFRESH"), ["b.csv", "bad.csv"])
        history = [("Loaded", None), ("Loaded", "P"), ("Load failed", "P")]
        self.assertEqual(self.values(HISTORY, "STATUS", "PIPE_NAME"), history)
        self.write("in/b.csv", "20\n")
        self.write("in/bad.csv", "30\n")
        self.assertEqual(self.column("TRUNCATE t; ALTER PIPE p REFRESH; SELECT * FROM t"), [1])
        again = "CREATE OR REPLACE PIPE p AS (COPY INTO t FROM @s); ALTER PIPE p REFRESH PREFIX = 'b'; SELECT * FROM t"
        self.assertEqual(self.column(again), [1, 20, 30])

    def test_a_paused_pipe_queues(self):
        self.stage({"a.csv": "1\n"})
        self.sql("CREATE TABLE t (n INT); CREATE PIPE p AS COPY INTO t FROM @s")
        self.assertEqual(
            self.sql("ALTER PIPE p SET PIPE_EXECUTION_PAUSED = TRUE; ALTER PIPE p REFRESH; SELECT * FROM t"), []
        )
        self.assertEqual(self.status(), {"executionState": "PAUSED", "pendingFileCount": 1})
        self.write("in/b.csv", "2\n")
        self.assertEqual(self.column("ALTER PIPE p SET PIPE_EXECUTION_PAUSED = FALSE; SELECT * FROM t"), [1])
        status = self.status()
        self.assertEqual((status["executionState"], status["pendingFileCount"]), ("RUNNING", 0))
        self.assertEqual(status["lastIngestedFilePath"], "a.csv")
        self.fails("DROP STAGE s; ALTER PIPE p REFRESH", "in pipe FIRN.PUBLIC.P", "does not exist")
        self.assertEqual(self.status()["executionState"], "STALLED_COMPILATION_ERROR")

    def test_a_pipe_acts_as_its_owner(self):
        self.stage({"a.json": '{"n": 1, "more": 2}'}, JSON)
        self.sql(
            "CREATE TABLE t (n INT) ENABLE_SCHEMA_EVOLUTION = TRUE; CREATE ROLE r; GRANT INSERT ON TABLE t TO ROLE r"
        )
        self.sql(f"GRANT ROLE r TO ROLE accountadmin; USE ROLE r; CREATE PIPE p AS COPY INTO t FROM @s {BY_NAME}")
        self.fails("ALTER PIPE p REFRESH", "role R lacks EVOLVE SCHEMA")
        described = self.sql("GRANT EVOLVE SCHEMA ON TABLE t TO ROLE r; ALTER PIPE p REFRESH; DESC TABLE t")
        self.assertEqual(json.loads(described[1]["schema evolution record"])["evolutionMode"], "SNOWPIPE")

    def test_options_for_one_run_are_refused(self):
        self.stage({})
        self.sql("CREATE TABLE t (n INT)")
        for option in "FILES = ('a')", "FORCE = TRUE", "PURGE = TRUE", "DRY_RUN = TRUE", "ON_ERROR = ABORT_STATEMENT":
            self.fails(f"CREATE PIPE p AS COPY INTO t FROM @s {option}", option.split()[0], "a pipe")

    def test_watch_runs_the_automatic_pipes_and_follows_the_catalog(self):
        self.stage({"x/a.csv": "1\n", "x/bad.csv": "no\n", "y/other.csv": "7\n"})
        (self.folder / "in/x/link.csv").symlink_to(self.folder / self.write("outside.csv", "8\n"))
        self.sql("""CREATE TABLE t (n INT); CREATE STAGE own; CREATE PIPE by_hand AS COPY INTO t FROM @s/y;
            CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s/x""")

        def has(*numbers):
            wait_until(lambda: self.column("SELECT n FROM t ORDER BY n") == list(numbers))

        with self.start(
            "watch", "db", "--set", "SETTLE_SECONDS=0.05", stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as watch:
            try:
                has(1)
                self.write("b.csv", "2\n")
                self.sql("""ALTER PIPE p SET PIPE_EXECUTION_PAUSED = TRUE;
                    CREATE PIPE q AUTO_INGEST = TRUE AS COPY INTO t FROM (SELECT $1 * 10 FROM @own);
                    PUT file://b.csv @own AUTO_COMPRESS = FALSE""")
                has(1, 20)
                self.write("in/x/c.csv", "3\n")
                self.write("d.csv", "4\n")
                self.sql("PUT file://d.csv @own AUTO_COMPRESS = FALSE")
                has(1, 20, 40)
                self.sql("ALTER PIPE p SET PIPE_EXECUTION_PAUSED = FALSE")
                has(1, 3, 20, 40)
            finally:
                watch.send_signal(signal.SIGTERM)
            events = [json.loads(line) for line in watch.communicate()[0].splitlines()]
        self.assertEqual(watch.returncode, 0)
        loads = sorted((event["pipe"][-1], event["file"], event["rows_loaded"]) for event in events)
        self.assertEqual(
            loads,
            [("P", "x/a.csv", 1), ("P", "x/bad.csv", 0), ("P", "x/c.csv", 1), ("Q", "b.csv", 1), ("Q", "d.csv", 1)],
        )
        self.assertEqual(self.sql("ALTER PIPE q REFRESH"), [])


@unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
class Iceberg(SqlTest):
    CREATE = """CREATE OR REPLACE ICEBERG TABLE t (id INT NOT NULL, s STRING, big LONG, at TIMESTAMP_NTZ(6))
        CATALOG = 'SNOWFLAKE' EXTERNAL_VOLUME = 'unknown' BASE_LOCATION = 'sales/t/'"""

    def test_a_column_list_in_the_database_s_folder(self):
        self.stage({"a.csv": "1,a,5,2024-03-31 08:00:00\n"})
        self.sql(f"{self.CREATE}; COPY INTO t FROM @s; COPY INTO t FROM @s; INSERT INTO t (id) VALUES (2)")
        rows = [(1, "a", 5, "2024-03-31T08:00:00"), (2, None, None, None)]
        self.assertEqual(self.values("SELECT * FROM t"), rows)
        self.assertEqual(self.sql(f"{self.CREATE}; SELECT * FROM t"), [])
        pipe = "CREATE PIPE p AS COPY INTO t FROM @s; ALTER PIPE p REFRESH; ALTER PIPE p REFRESH; SELECT * FROM t"
        self.assertEqual(self.values(pipe), rows[:1])
        attach = "DROP TABLE t; CREATE ICEBERG TABLE old BASE_LOCATION = 'sales/t'; SELECT * FROM old"
        self.assertEqual(self.values(attach), rows)

    def test_what_is_refused(self):
        self.fails("CREATE ICEBERG TABLE t (n INT) BASE_LOCATION = '../out'", "lead out")
        self.fails("CREATE ICEBERG TABLE t (n INT) CATALOG = 'glue'", "CATALOG")
        self.fails("CREATE ICEBERG TABLE t BASE_LOCATION = 'none'", "a column list")
        self.assertEqual(self.sql("SHOW ICEBERG TABLES"), [])
