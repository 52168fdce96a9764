"""File formats, stages, storage integrations, and what reads or writes staged files without a table."""

import csv
import gzip
import hashlib
import json
import os
import unittest
from decimal import Decimal

from sql_scripts import SqlTest, copy_example_data
from support import COMPONENTS, needs

needs_gzip = unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")


class Formats(SqlTest):
    def test_nothing_is_detected(self):
        self.stage({"a.csv": 'id;name\n#1,"x"\n\na\\,b,\\N\n'})
        rows = [("id;name", None), ("#1", '"x"'), (None, None), ("a,b", None)]
        self.assertEqual(self.values("SELECT $1, $2 FROM @s"), rows)

    def test_each_way_to_give_one(self):
        self.stage({"a.csv": "1|2\n"})
        self.sql("CREATE FILE FORMAT bars FIELD_DELIMITER = '|'; CREATE TABLE t (a INT, b INT)")
        forms = "bars", "'bars'", "firn.public.bars", "(FORMAT_NAME = 'public.bars')", "(FORMAT_NAME = bars)", "(bars)"
        forms += "(TYPE = 'csv', FIELD_DELIMITER = '\\174')", "(field_delimiter='0x7C')"
        copies = "".join(f"COPY INTO t FROM @s FILE_FORMAT = {form} FORCE = TRUE;" for form in forms)
        self.assertEqual(self.values(copies + "SELECT * FROM t"), [(1, 2)] * len(forms))

    def test_a_stage_follows_its_format_from_any_schema(self):
        self.stage({"a.csv": "1|2;3\n"}, "FILE_FORMAT = f")
        self.fails("SELECT $1 FROM @s", "file format FIRN.PUBLIC.F does not exist")
        query = "CREATE SCHEMA IF NOT EXISTS other; USE SCHEMA other; SELECT $1 FROM @public.s"
        self.assertEqual(self.column(f"CREATE FILE FORMAT f FIELD_DELIMITER = '|'; {query}"), ["1"])
        self.assertEqual(self.column(f"ALTER FILE FORMAT f SET FIELD_DELIMITER = ';'; {query}"), ["1|2"])
        described = dict(self.values("DESC FILE FORMAT f", "property", "property_value"))
        self.assertEqual((described["FIELD_DELIMITER"], described["SKIP_HEADER"]), (";", "0"))

    def test_wrong_ones_are_refused_at_their_place(self):
        self.fails("CREATE FILE FORMAT f\n  SKIP_HEDER = 1", "line 2, column 3", "SKIP_HEADER")
        self.fails("CREATE FILE FORMAT f TYPE = XLS", "TYPE XLS")
        self.fails("CREATE FILE FORMAT f PARSE_HEADER = TRUE SKIP_HEADER = 1", "cannot be used with PARSE_HEADER")
        self.fails("CREATE FILE FORMAT f PURGE = TRUE", "no part of a file format")
        self.fails("CREATE STAGE s FILE_FORMAT = (SKIP_HEADER = many)", "SKIP_HEADER cannot be")
        self.assertEqual(self.sql("SHOW FILE FORMATS") + self.sql("SHOW STAGES"), [])


class Stages(SqlTest):
    @needs_gzip
    def test_put_list_get_and_remove(self):
        self.write("a.csv", "1\n")
        self.write("b.csv.gz", gzip.compress(b"2\n"))
        put = "PUT file://*.csv* @s/day"
        sent = self.values(f"CREATE STAGE s; {put}", "target", "source_compression", "status")
        self.assertEqual(sent, [("a.csv.gz", "NONE", "UPLOADED"), ("b.csv.gz", "GZIP", "UPLOADED")])
        self.write("a.csv", "3\n")
        self.assertEqual(self.column(put, "status"), ["SKIPPED"] * 2)
        self.assertEqual(self.column(f"{put} OVERWRITE = TRUE; SELECT $1 FROM @s"), ["3", "2"])
        listed = self.sql("GET @s/day file://out/; LIST @s PATTERN = '.*a[.]csv.*'")
        fetched = (self.folder / "out/a.csv.gz").read_bytes()
        self.assertEqual(gzip.decompress(fetched), b"3\n")
        self.assertRegex(listed[0].pop("last_modified"), r"^\w{3}, \d+ \w{3} \d{4} \d\d:\d\d:\d\d GMT$")
        md5 = hashlib.md5(fetched).hexdigest()
        self.assertEqual(listed, [{"name": "s/day/a.csv.gz", "size": len(fetched), "md5": md5}])
        self.assertEqual(self.column("REMOVE @s/day/a; LS @s", "name"), ["s/day/b.csv.gz"])
        self.fails("PUT file://none*.csv @s", "no file matches")
        self.fails("PUT file://out @s", "this is a folder")

    def test_paths_are_prefixes(self):
        self.stage({"a": "1", "a.csv": "2", "ab/c.csv": "3", "b/a.csv": "4", "b/_SUCCESS": "", "b/.a.crc": "5"})
        for path, found in {"a": "123", "a.": "2", "ab/": "3", "b": "4", "A": "", "b/.a.crc": "5"}.items():
            self.assertEqual("".join(self.column(f"SELECT $1 FROM @s/{path}")), found)
        self.assertEqual(self.column("CREATE STAGE one URL = 'file://in/a'; SELECT $1 FROM @one"), ["1"])

    def test_user_and_table_stages(self):
        self.write("a.csv", "1|x\n")
        self.sql("CREATE TABLE t (n INT, s TEXT) STAGE_FILE_FORMAT = (FIELD_DELIMITER = '|')")
        self.sql("PUT file://a.csv @%t AUTO_COMPRESS = FALSE; PUT file://a.csv @~/mine AUTO_COMPRESS = FALSE")
        self.sql("COPY INTO t; COPY INTO t FROM @~/mine FILE_FORMAT = (FIELD_DELIMITER = '|')")
        self.assertEqual(self.values("SELECT * FROM t"), [(1, "x")] * 2)

    def test_files_go_with_their_stage(self):
        self.write("a.csv", "1\n")
        put = "PUT file://a.csv @{} AUTO_COMPRESS = FALSE;".format

        def stored():
            return len(list((self.folder / "db").rglob("a.csv")))

        self.sql("CREATE STAGE s; CREATE TABLE t (n INT); CREATE SCHEMA x; CREATE STAGE x.s;")
        self.sql(put("s") + put("%t") + put("x.s") + "ALTER STAGE s RENAME TO r; CREATE OR REPLACE ROLE other")
        self.assertEqual((self.column("LIST @r", "name"), stored()), (["r/a.csv"], 3))
        self.sql("CREATE OR REPLACE STAGE r; DROP TABLE t; DROP SCHEMA x")
        self.assertEqual(stored(), 0)
        (self.folder / "tmp").mkdir()
        self.firn("sql", ":memory:", "CREATE STAGE s;" + put("s"), env={"TMPDIR": str(self.folder / "tmp")})
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def test_a_renamed_stage_keeps_what_is_known_of_its_files(self):
        self.write("a.csv", "1\n")
        self.sql("CREATE TABLE t (n INT); CREATE STAGE s DIRECTORY = (ENABLE = TRUE); CREATE SCHEMA x")
        self.sql("PUT file://a.csv @s AUTO_COMPRESS = FALSE; COPY INTO t FROM @s; ALTER STAGE s REFRESH")
        for old, new in ("s", '"SELECT"'), ('"SELECT"', "x.r"):
            renamed = f"ALTER STAGE {old} RENAME TO {new}; ALTER STAGE {new} SET COMMENT = 'c';"
            self.assertEqual(self.column(f"{renamed} COPY INTO t FROM @{new}; SELECT * FROM t"), [1])
        self.assertEqual(self.values("ALTER STAGE x.r REFRESH"), [])
        self.assertEqual(self.column("SELECT file_url FROM DIRECTORY(@x.r)"), ["@FIRN.X.R/a.csv"])

    def test_a_database_that_moved_knows_its_staged_files(self):
        self.write("a.csv", "1\n")
        self.sql("CREATE TABLE t (n INT); PUT file://a.csv @%t AUTO_COMPRESS = FALSE; COPY INTO t")
        (self.folder / "db").rename(self.folder / "moved")
        self.assertEqual(self.column("COPY INTO t; SELECT * FROM t", db="moved"), [1])

    def test_no_path_leads_out(self):
        self.stage({"a.csv": "1\n"})
        outside = self.folder / self.write("outside/b.csv", "2\n")
        (self.folder / "in/file.csv").symlink_to(outside)
        (self.folder / "in/folder").symlink_to(outside.parent)
        (self.folder / "in/own.txt").symlink_to("a.csv")
        self.sql("CREATE TABLE t (n INT); CREATE FILE FORMAT f; CREATE PIPE p AS COPY INTO t FROM @s")
        for path in "../outside/b.csv", "x/../../outside/", outside, "folder/b.csv", "file.csv":
            for statement in (
                "LIST @s/{}",
                "REMOVE @s/{}",
                "GET @s/{} file://got",
                "PUT file://in/a.csv @s/{} AUTO_COMPRESS = FALSE",
                "SELECT $1 FROM @s/{}",
                "SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => '@s/{}', FILE_FORMAT => 'f'))",
                "COPY INTO t FROM @s/{} PURGE = TRUE",
                "COPY INTO @s/{} FROM (SELECT 1) SINGLE = TRUE OVERWRITE = TRUE FILE_FORMAT = (COMPRESSION = NONE)",
            ):
                self.fails(statement.format(path), "out of its stage")
            self.fails(f"COPY INTO t FROM @s FILES = ('{path}')")
        self.fails("ALTER PIPE p REFRESH PREFIX = '../outside'", "out of its stage")
        partitioned = "COPY INTO @s FROM (SELECT '../outside' AS k) PARTITION BY k FILE_FORMAT = (COMPRESSION = NONE)"
        self.fails(partitioned, "out of its stage")
        self.assertEqual(self.column("SELECT METADATA$FILENAME FROM @s"), ["a.csv", "own.txt"])
        self.assertIn("file.csv: it is a link", self.notes)
        self.sql("REMOVE @s")
        self.assertEqual((os.listdir(outside.parent), outside.read_text()), (["b.csv"], "2\n"))

    def test_the_database_is_no_part_of_a_stage_around_it(self):
        self.write("a.csv", "1\n")
        self.assertEqual(len(self.sql("CREATE STAGE s URL = 'file://.'; REMOVE @s")), 1)
        self.fails("CREATE STAGE inner_one URL = 'file://db'; REMOVE @inner_one", "the database's folder")
        self.assertEqual(self.column("SHOW STAGES", "name"), ["INNER_ONE", "S"])

    def test_a_stage_s_name_is_no_path(self):
        self.write("a.csv", "1\n")
        name = '"../../out"'
        put = f"CREATE STAGE {name}; PUT file://a.csv @{name} AUTO_COMPRESS = FALSE; SELECT $1 FROM @{name}"
        self.assertEqual(self.column(put), ["1"])
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.csv", "db"])

    def test_credentials_are_not_stored(self):
        self.sql("CREATE STAGE s URL = 's3://bucket/x/' CREDENTIALS = (AWS_KEY_ID = 'k' AWS_SECRET_KEY = 'hush-hush')")
        self.assertIn("CREDENTIALS are neither used nor stored", self.notes)
        self.sql("CREATE STAGE local; CREATE TABLE t (n INT)")
        self.fails("CREATE PIPE p AS COPY INTO t FROM @local CREDENTIALS = (AWS_SECRET_KEY = 'hush-hush')", "in a pipe")
        self.fails("CREATE STAGE u URL = 's3://key:hush-hush@bucket/'", "not of the form")
        self.fails("CREATE STAGE u URL = 'azure://account/x'", "not supported")
        self.assertFalse(any(b"hush-hush" in path.read_bytes() for path in (self.folder / "db").iterdir()))

    def test_an_integration_s_locations_hold(self):
        for name in "in/a.csv", "in/private/b.csv", "inside/c.csv":
            self.write(name, name)
        self.sql("""CREATE STORAGE INTEGRATION i TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'S3' ENABLED = TRUE
            STORAGE_ALLOWED_LOCATIONS = ('file://in', 's3://bucket/a/')
            STORAGE_BLOCKED_LOCATIONS = ('file://in/private/')""")
        for url in "file://inside/", "file://in/../inside", "file://in/private", "s3://bucket/ab/":
            self.fails(f"CREATE STAGE s URL = '{url}' STORAGE_INTEGRATION = i", "by storage integration I")
        self.sql("CREATE STAGE s URL = 'file://in' STORAGE_INTEGRATION = i; CREATE TABLE t (s TEXT)")
        self.assertEqual(self.column("SELECT $1 FROM @s"), ["in/a.csv"])
        self.assertEqual(
            self.column("COPY INTO t FROM 'file://in' STORAGE_INTEGRATION = i; SELECT * FROM t"), ["in/a.csv"]
        )
        self.fails("LIST @s/private/", "blocked")
        self.fails("PUT file://in/a.csv @s/private AUTO_COMPRESS = FALSE", "blocked")
        self.fails("ALTER STORAGE INTEGRATION i SET STORAGE_ALLOWED_LOCATIONS = ('file://x/'); LIST @s", "not allowed")
        self.fails("ALTER INTEGRATION i SET STORAGE_ALLOWED_LOCATIONS = ('*') ENABLED = FALSE; LIST @s", "disabled")


class Detection(SqlTest):
    def infer(self, arguments, *columns):
        return self.values(f"SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => '@s', {arguments}))", *columns)

    def test_the_arguments_of_infer_schema(self):
        self.stage({"a.json": '{"id": 1.5, "o": {"k": true}}\n{"id": 100}', "b.json": '{"ID": 7}'})
        self.sql("CREATE FILE FORMAT j TYPE = JSON; CREATE FILE FORMAT x TYPE = XML")
        for arguments, found in {
            "": [("id", "NUMBER(4, 1)"), ("o", "OBJECT"), ("ID", "NUMBER(1, 0)")],
            ", IGNORE_CASE => TRUE": [("ID", "NUMBER(4, 1)"), ("O", "OBJECT")],
            ", FILES => 'b.json'": [("ID", "NUMBER(1, 0)")],
            ", MAX_FILE_COUNT => 1, MAX_RECORDS_PER_FILE => 1": [("id", "NUMBER(2, 1)"), ("o", "OBJECT")],
            ", FILES => ('a.json'), INFER_NESTED_TYPES => TRUE": [("id", "NUMBER(4, 1)"), ("o", "OBJECT(k BOOLEAN)")],
        }.items():
            self.assertEqual(self.infer("FILE_FORMAT => 'j'" + arguments, "COLUMN_NAME", "TYPE"), found)
        first = self.infer("FILE_FORMAT => 'j', IGNORE_CASE => TRUE", "EXPRESSION", "FILENAMES", "ORDER_ID")[0]
        self.assertEqual(first, ("GET_IGNORE_CASE($1, 'ID')::NUMBER(4, 1)", "a.json, b.json", 0))
        for arguments, saying in {
            "FILE_FORMAT => 'x'": "XML",
            "IGNORE_CASE => TRUE": "needs the argument FILE_FORMAT",
            "'j'": "needs a name",
            "FILE_FORMAT => 'j', FILES => ('c.json')": "not found",
            "FILE_FORMAT => 'j', MAX_FILE_COUNT => 0": "MAX_FILE_COUNT",
            "FILE_FORMAT => 'j', KIND => 'DELTA'": "KIND",
        }.items():
            self.fails(f"SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => '@s', {arguments}))", saying)

    def test_csv_with_no_header_with_only_one_and_with_no_file(self):
        self.stage({"a.csv": "x,2024-01-31\n"})
        self.sql("CREATE FILE FORMAT plain; CREATE FILE FORMAT named PARSE_HEADER = TRUE")
        self.assertEqual(
            self.infer("FILE_FORMAT => 'plain'", "COLUMN_NAME", "EXPRESSION"), [("c1", "$1::TEXT"), ("c2", "$2::DATE")]
        )
        self.assertEqual(self.infer("FILE_FORMAT => 'named'"), [])
        self.sql("REMOVE @s")
        self.assertEqual(self.infer("FILE_FORMAT => 'plain'"), [])

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_arrow_outlasts_the_worker_that_first_needed_it(self):
        copy_example_data(self.folder)
        self.sql("CREATE STAGE s URL = 'file://data/trips/'; CREATE FILE FORMAT p TYPE = PARQUET")
        query = "SELECT COUNT(*) FROM TABLE(INFER_SCHEMA(LOCATION => '@s', FILE_FORMAT => 'p'));"
        for _ in range(15):  # Which thread is the first is left to chance.
            self.assertEqual(self.column(query * 10), [5])

    def test_a_query_sees_fields_as_written(self):
        self.stage({"a.csv": "007\n1,NA,1.50\n", "b.json": '{"a": [4]}\n{"a": [5]}'})
        query = "SELECT f.$1, $2, $3, METADATA$FILE_ROW_NUMBER FROM @s (PATTERN => '.*csv') f"
        self.assertEqual(self.values(query), [("007", None, None, 1), ("1", "NA", "1.50", 2)])
        self.sql("CREATE FILE FORMAT j TYPE = JSON")
        query = "SELECT *, $1:a[0]::INT, METADATA$FILENAME FROM @s/b (FILE_FORMAT => j) LIMIT 1"
        self.assertEqual(self.values(query), [({"a": [4]}, 4, "b.json")])


class ExternalTables(SqlTest):
    def test_columns_partitions_and_refresh(self):
        self.stage({"2024/a.json": '{"id": 1}'})
        self.sql("""CREATE EXTERNAL TABLE e (
              year INT AS (SPLIT_PART(METADATA$FILENAME, '/', 1)::INT), id NUMBER AS (value:id::NUMBER))
            PARTITION BY (year) WITH LOCATION = @s AUTO_REFRESH = FALSE FILE_FORMAT = (TYPE = JSON)""")
        self.write("in/2025/b.json", '{"id": 2}')
        self.assertEqual(self.sql("SELECT * FROM e"), [{"VALUE": {"id": 1}, "YEAR": 2024, "ID": 1}])
        (self.folder / "in/2024/a.json").unlink()
        changes = [("2025/b.json", "REGISTERED_NEW"), ("2024/a.json", "UNREGISTERED")]
        self.assertEqual(self.values("ALTER EXTERNAL TABLE e REFRESH", "file", "status"), changes)
        self.assertEqual(self.values("SELECT id, METADATA$FILENAME FROM e WHERE year = 2025"), [(2, "2025/b.json")])
        self.assertEqual(self.column("DESC TABLE e", "name"), ["VALUE", "YEAR", "ID"])
        self.fails("COPY INTO e FROM @s", "no rows of its own")
        self.fails("CREATE EXTERNAL TABLE f (a INT AS (nothing)) LOCATION = @s", "NOTHING")
        self.fails("CREATE EXTERNAL TABLE f (a INT) LOCATION = @s", "AS (expression)")

    def test_a_template_over_csv(self):
        self.stage({"a.csv": "n,Name\n1.5,x\n"})
        rows = self.sql("""CREATE FILE FORMAT named PARSE_HEADER = TRUE;
            CREATE EXTERNAL TABLE e USING TEMPLATE (SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*))
              FROM TABLE(INFER_SCHEMA(LOCATION => '@s', FILE_FORMAT => 'named')))
            LOCATION = @s FILE_FORMAT = (SKIP_HEADER = 1); SELECT * FROM e""")
        self.assertEqual(rows, [{"VALUE": {"c1": "1.5", "c2": "x"}, "n": Decimal("1.5"), "Name": "x"}])


class Unloading(SqlTest):
    ROWS = [(1, "a,b"), (2, None), (3, 'say "\\N"\n')]

    def setUp(self):
        super().setUp()
        self.stage({})
        self.sql("""CREATE TABLE t (n INT, s TEXT);
            INSERT INTO t VALUES (1, 'a,b'), (2, NULL), (3, 'say "\\\\N"\\n')""")

    def names(self):
        return sorted(
            str(path.relative_to(self.folder / "in")) for path in self.folder.glob("in/**/*") if path.is_file()
        )

    @needs_gzip
    def test_by_default_it_is_gzipped_csv_that_loads_back(self):
        self.assertEqual(self.column("COPY INTO @s/out/ FROM t", "rows_unloaded"), [3])
        text = gzip.decompress((self.folder / "in/out/data_0_0_0.csv.gz").read_bytes())
        self.assertTrue(text.startswith(b"1,a\\,b\n2,\\N\n"))
        self.assertEqual(self.values("TRUNCATE t; COPY INTO t FROM @s; SELECT * FROM t"), self.ROWS)
        self.fails("COPY INTO @s/out/ FROM t", "Files already existing")
        self.assertEqual(self.column("COPY INTO @s/out/ FROM (SELECT 9) OVERWRITE = TRUE; SELECT $1 FROM @s"), ["9"])

    def test_a_single_file_with_a_header(self):
        self.sql("""COPY INTO @s/t.csv FROM t HEADER SINGLE = TRUE
            FILE_FORMAT = (COMPRESSION = NONE FIELD_OPTIONALLY_ENCLOSED_BY = '"' NULL_IF = ('nil'))""")
        with open(self.folder / "in/t.csv", newline="") as file:
            self.assertEqual(list(csv.reader(file)), [["N", "S"], ["1", "a,b"], ["2", "nil"], ["3", self.ROWS[2][1]]])

    def test_json_in_partitions(self):
        self.fails("COPY INTO @s FROM t FILE_FORMAT = (TYPE = JSON COMPRESSION = NONE)", "OBJECT_CONSTRUCT")
        self.sql("""COPY INTO @s FROM (SELECT OBJECT_CONSTRUCT(*) AS v FROM t) PARTITION BY ('odd=' || v:N::INT % 2)
            FILE_FORMAT = (TYPE = JSON COMPRESSION = NONE)""")
        found = {name[:5]: (self.folder / "in" / name).read_text().splitlines() for name in self.names()}
        numbers = {folder: [json.loads(line)["N"] for line in lines] for folder, lines in found.items()}
        self.assertEqual(numbers, {"odd=0": [2], "odd=1": [1, 3]})

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_parquet(self):
        self.sql("COPY INTO @s/p FROM t FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE")
        table = needs("pyarrow.parquet").read_table(self.folder / "in/p_0_0_0.snappy.parquet")
        self.assertEqual([(row["N"], row["S"]) for row in table.to_pylist()], self.ROWS)

    def test_several_files_and_none_after_a_failure(self):
        unload = "COPY INTO @s FROM t MAX_FILE_SIZE = 1 FILE_FORMAT = (COMPRESSION = NONE)"
        self.sql(unload)
        self.assertEqual(self.names(), [f"data_0_0_{i}.csv" for i in range(3)])
        self.fails(f"REMOVE @s; INSERT INTO t VALUES (4, ''); {unload}", "FIELD_OPTIONALLY_ENCLOSED_BY")
        self.assertEqual(self.names(), [])
