"""The facts of Snowflake's reference pages: casts, functions, and how COPY reads values."""

import hashlib
import json
import unittest
import uuid
from datetime import datetime
from decimal import Decimal

from sql_cases import QueryTest
from sql_scripts import SqlTest
from support import COMPONENTS, needs

BY_NAME = "MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
TEMPLATE = """USING TEMPLATE (SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*)) WITHIN GROUP (ORDER BY order_id)
    FROM TABLE(INFER_SCHEMA(LOCATION => '@s', FILE_FORMAT => 'f')))"""


class Casts(QueryTest):
    def test_dates_with_no_format(self):
        self.check_values("""
            TRY_TO_DATE('03/01/2024') --> "2024-03-01"
            '3/13/2024'::DATE --> "2024-03-13"
            TO_VARIANT('02/03/2024')::DATE --> "2024-02-03"
            DATE '2024-02-03' = '02/03/2024' --> true
            DATEADD(day, 1, '02/03/2024') --> "2024-02-04"
            TO_DATE('07-September-2021') --> "2021-09-07"
            [TRY_TO_DATE('13/03/2024'), TRY_TO_DATE('01.03.2024'), TRY_TO_DATE('01-03-2024')] --> [null, null, null]
            [TRY_TO_DATE('2024/03/01'), TRY_TO_DATE('Mar 1, 2024')] --> [null, null]
            TO_TIMESTAMP('4/5/2021 06:07:08') --> "2021-04-05T06:07:08"
            TO_TIMESTAMP('2021-04-05T06') --> "2021-04-05T06:00:00"
            TO_TIMESTAMP_TZ('Mon, 05 Apr 2021 06:07:08 PM +0200') --> "2021-04-05T18:07:08+02:00"
            TO_TIMESTAMP_TZ('Mon Apr 05 06:07:08 -0300 2021') --> "2021-04-05T06:07:08-03:00"
            TO_TIME('06:07:08.5+07:00') --> "06:07:08.5"
        """)

    def test_the_size_of_a_count_tells_its_unit(self):
        self.check_values("""
            TRY_TO_TIMESTAMP('1709460000') --> "2024-03-03T10:00:00"
            TO_TIMESTAMP('31535999999') --> "2969-05-02T23:59:59"
            TO_TIMESTAMP('31536000000') --> "1971-01-01T00:00:00"
            TO_TIMESTAMP('31536000000000') --> "1971-01-01T00:00:00"
            TO_TIMESTAMP('31536000000000001') --> "1971-01-01T00:00:00.000000001"
            TO_TIMESTAMP('-86400') --> "1969-12-31T00:00:00"
            TO_DATE('86400') --> "1970-01-02"
            TO_TIME('31536007900') --> "00:00:07"
            PARSE_JSON('1709460000250')::TIMESTAMP --> "2024-03-03T10:00:00.25"
            TO_TIMESTAMP(31536000000) --> "2969-05-03T00:00:00"
            TRY_TO_TIMESTAMP('999999999999999999999') --> null
        """)

    def test_formats_of_dates(self):
        self.check_values("""
            TO_DATE('2021', 'YYYY') --> "2021-01-01"
            TO_TIMESTAMP('2021-4-5 6:7:8', 'YYYY-MM-DDHH24:MI:SS') --> "2021-04-05T06:07:08"
            TO_DATE('4/5/2021', 'MO/D/UUUU') --> "2021-04-05"
            TO_CHAR(TIMESTAMP '2001-04-05 16:07:00', 'D.MO.Y H12:ME:S') --> "5.4.1 4:7:0"
            TO_CHAR(TIME '06:07', 'hh24 hours') --> "06 hours"
        """)

    def test_numbers(self):
        self.check_values("""
            [TRY_TO_NUMBER('1,000'), TRY_TO_DOUBLE('1 000'), TRY_CAST('1''000' AS INT)] --> [null, null, null]
            TO_NUMBER('-$1,204.50', '$9,999.99', 6, 2) --> -1204.50
            TO_NUMBER('12.5-', '99.9MI', 3, 1) --> -12.5
            TO_NUMBER('- 0.5', 'TM9', 3, 2) --> -0.50
            TO_NUMBER('fF', 'XX') --> 255
            TO_NUMBER('1,000', '999|9,999') --> 1000
            TO_DOUBLE('1,000.5', '9,999.9') --> 1000.5
            [TRY_TO_NUMBER('fff', 'XX'), TRY_TO_NUMBER('1234', '999')] --> [null, null]
            TRY_TO_NUMBER('1,5', '9,999') --> null
        """)

    def test_sizes(self):
        self.check_values("""
            [TRY_CAST('abc' AS CHAR(2)), 'äöü'::VARCHAR(3), TRY_CAST(123 AS VARCHAR(2))] --> [null, "äöü", null]
            '2021-04-05 06:07:08.987'::TIMESTAMP(1) --> "2021-04-05T06:07:08.9"
            '06:07:08.987'::TIME(0) --> "06:07:08"
            DATE_PART(nanosecond, CURRENT_TIMESTAMP(0)) --> 0
            PARSE_JSON('7')::ARRAY --> [7]
        """)

    def test_refusals(self):
        for expression, saying in {
            "'1,000'::INT": "cannot be cast",
            "'31/03/2024'::DATE": "DD/MM/YYYY",
            "'abc'::VARCHAR(2)": "longer than",
            "TO_NUMBER('1234', '999')": "no number in the format",
            "TO_BOOLEAN('NaN'::FLOAT)": "cannot be cast",
            "ROUND(1.5, 0, 'UP')": "no rounding mode",
            "SHA2('a', 100)": "224, 256",
            "UUID_STRING('a', 'b')": "no UUID",
            "CONVERT_TIMEZONE('Mars/Olympus', CURRENT_TIMESTAMP)": "no time zone",
            "CONVERT_TIMEZONE('Etc/../UTC', CURRENT_TIMESTAMP)": "no time zone",
        }.items():
            with self.subTest(expression):
                self.assertIn(saying, self.error_of(f"SELECT {expression}")[2])


class Functions(QueryTest):
    def test_an_array_tells_the_two_nulls_apart(self):
        self.check_values("""
            ARRAY_CONTAINS(NULL, ['a', NULL]) --> true
            ARRAY_CONTAINS(NULL, ['a']) --> null
            ARRAY_CONTAINS(NULL, ['a', PARSE_JSON('null')]) --> null
            ARRAY_CONTAINS(PARSE_JSON('null'), ['a', NULL]) --> false
            ARRAY_CONTAINS(PARSE_JSON('null'), PARSE_JSON('[null]')) --> true
            ARRAY_SIZE(ARRAY_CONSTRUCT_COMPACT(PARSE_JSON('null'), NULL)) --> 1
            ARRAY_COMPACT([1, NULL, PARSE_JSON('null')]) --> [1]
            [[NULL][0] IS NULL, GET(ARRAY_APPEND([], NULL), 0) IS NULL] --> [true, true]
            PARSE_JSON('[null]')[0] IS NULL --> false
            (SELECT ARRAY_AGG(index) FROM TABLE(FLATTEN(PARSE_JSON('[5, , null]')))) --> [0, 2]
        """)

    def test_parse_json_takes_more_than_json(self):
        self.check_values(r"""
            TRY_PARSE_JSON('[1, TRUE, NULL,]') --> [1, true, null, null]
            PARSE_JSON($${a: {'b': 'it\'s "c"\n'}, "d": [,1.50]}$$) --> {"a": {"b": "it's \"c\"\n"}, "d": [null, 1.50]}
            PARSE_JSON('{"a": 1, "a": 2}', 'd') --> {"a": 2}
            [TRY_PARSE_JSON('{a: 1, a: 2}'), TRY_PARSE_JSON('[1'), TRY_PARSE_JSON('{a: b}')] --> [null, null, null]
            [TRY_PARSE_JSON('1 2'), TRY_PARSE_JSON('''a'), TRY_PARSE_JSON('{:1}')] --> [null, null, null]
            JSON_EXTRACT_PATH_TEXT('{"a": {"b c": 1}}', '.a["b c"]') --> "1"
        """)

    def test_others(self):
        self.check_values("""
            [ROUND(4.5, 0, 'HALF_TO_EVEN'), ROUND(-5.5, 0, 'HALF_TO_EVEN')] --> [4, -6]
            ROUND(4.51, 0, 'HALF_TO_EVEN') --> 5
            (SELECT ARRAY_AGG(ROUND(14.56, $1)) FROM VALUES (1), (-1), (NULL)) --> [14.60, 10.00]
            UPPER('Maß ﬁx') --> "MASS FIX"
            [HEX_ENCODE('Z', 0), TO_CHAR(X'5A5B', 'BASE64'), TO_CHAR(X'5A', 'UTF-8')] --> ["5a", "Wls=", "Z"]
            [STRTOK('a b', ' ', 0), POSITION('', 'ab', 9)] --> [null, 0]
            OBJECT_PICK({'a': 1, 'b': 2, 'c': 3}, ['a', 'c']) --> {"a": 1, "c": 3}
            [YEAROFWEEK(DATE '2021-01-02'), DATE_PART(dow_iso, DATE '2021-01-03')] --> [2020, 7]
            DATE_PART(epoch_nanosecond, TIMESTAMP '2300-01-01 00:00:00') --> 10413792000000000000
            DATE_PART(tzm, '2021-01-01 00:00 +05:30'::TIMESTAMP_TZ) --> 30
            (SELECT [COUNT_IF($1 > 5), COUNT_IF($1 > 1)] FROM VALUES (1), (2)) --> [null, 1]
            (SELECT COUNT(PARSE_JSON($1)) FROM VALUES ('null'), ('1'), (NULL)) --> 1
            (SELECT SUM($1) FROM VALUES ('0.0000005'), ('1')) --> 1.0000005
        """)

    def test_digests_and_named_uuids_are_pythons(self):
        text = "Gletscherß".encode()
        sizes = "\n".join(
            f"""SHA2('Gletscherß', {bits}) --> "{hashlib.new(f"sha{bits}", text).hexdigest()}" """
            for bits in (224, 256, 384, 512)
        )
        self.check_values(f"""{sizes}
            SHA2(12) --> "{hashlib.sha256(b"12").hexdigest()}"
            MD5(X'00FF') --> "{hashlib.md5(bytes([0, 255])).hexdigest()}"
            [MD5(NULL), SHA2(NULL), UUID_STRING(NULL, 'a')] --> [null, null, null]
            (SELECT COUNT(*) FROM (SELECT MD5($1) FROM VALUES ('a'), ('a') GROUP BY MD5($1))) --> 1
            UUID_STRING('{uuid.NAMESPACE_DNS}', 'a.b') --> "{uuid.uuid5(uuid.NAMESPACE_DNS, "a.b")}"
        """)

    def test_each_row_gets_a_random_uuid(self):
        rows = self.results(
            "CREATE TABLE t (n INT, id TEXT DEFAULT UUID_STRING())",
            "INSERT INTO t (n) VALUES (1), (2), (3)",
            "SELECT id, UUID_STRING(), UUID_STRING() FROM t",
        )[-1]["rows"]
        found = {uuid.UUID(text) for row in rows for text in row}
        self.assertEqual([each.version for each in found], [4] * 9)

    def test_time_zones(self):
        self.check_values("""
            CONVERT_TIMEZONE('Europe/Oslo', 'UTC', '2024-07-01 12:00:00.123456789') --> "2024-07-01T10:00:00.123456789"
            CONVERT_TIMEZONE('UTC', 'America/New_York', DATE '2024-01-01') --> "2023-12-31T19:00:00"
            CONVERT_TIMEZONE('Asia/Kathmandu', '2024-01-01 12:00 +01:00') --> "2024-01-01T16:45:00+05:45"
            CONVERT_TIMEZONE('Europe/Oslo', TIMESTAMP '2090-07-01 12:00') --> "2090-07-01T14:00:00+02:00"
            CONVERT_TIMEZONE('Europe/Oslo', 'UTC', '2024-03-31 02:30') --> "2024-03-31T01:30:00"
            CONVERT_TIMEZONE('Europe/Oslo', 'UTC', '2024-10-27 02:30') --> "2024-10-27T00:30:00"
            CONVERT_TIMEZONE(NULL, CURRENT_TIMESTAMP) --> null
        """)

    @unittest.skipUnless("js" in COMPONENTS, "needs firn::js")
    def test_javascript_nests_deeply_and_still_ends(self):
        self.setup = """CREATE FUNCTION depth(n FLOAT) RETURNS FLOAT LANGUAGE JAVASCRIPT
            AS 'function down(k) { return k == 0 ? 0 : 1 + down(k - 1); } return down(N);'"""
        self.check_values("depth(15000)::INT --> 15000")
        self.assertIn("stack overflow", self.error_of("SELECT depth(-1)")[2])


class Copy(SqlTest):
    def loaded(self, columns, rest="", source="@s"):
        return self.column(f"CREATE OR REPLACE TABLE t ({columns}); COPY INTO t FROM {source} {rest}; SELECT * FROM t")

    def check_both_ways(self, lines, column, wanted, options=""):
        """With and without a SELECT. The lines are repeated, so that the kernels meet them."""
        self.stage({"a.csv": "".join(f"{line}\n" for line in lines) * 300})
        rest = f"FILE_FORMAT = (FIELD_DELIMITER = '|' {options}) ON_ERROR = CONTINUE"
        for source in "@s", "(SELECT $1 FROM @s)":
            with self.subTest(source):
                self.assertEqual(self.loaded(f"x {column}", rest, source), wanted * 300)

    def test_the_point_is_the_mark_and_digits_have_no_groups(self):
        lines = ["1.234", "2.500", "1,5", "1,000", "1 000", "N/A", "-", "?", "7"]
        self.check_both_ways(lines, "NUMBER(10,3)", [Decimal("1.234"), Decimal("2.5"), 7])

    def test_a_reload_reads_as_the_copy_did(self):
        self.stage({"a.csv": "1.234\n1,5\n"})
        self.loaded("n NUMBER(10,3)", "FILE_FORMAT = (FIELD_DELIMITER = '|') ON_ERROR = CONTINUE")
        self.firn("reload", "db", "t", "--set", "ON_ERROR=CONTINUE")
        self.assertEqual(self.column("SELECT n FROM t"), [Decimal("1.234")])
        lenient = "FILE_FORMAT = (FIELD_DELIMITER = '|' SNOWFLAKE_SPELLINGS = FALSE)"
        self.assertEqual(self.loaded("n NUMBER(10,3)", lenient), [1234, Decimal("1.5")])

    def test_firns_own_options_still_apply(self):
        wanted = [Decimal("1234.5"), Decimal("2.5")]
        self.check_both_ways(["1.234,5", "2,5"], "NUMBER(6,1)", wanted, "DECIMAL_SEPARATOR = ','")
        self.write("in/a.csv", "1\nnil\n")
        self.assertEqual(self.loaded("n INT", "FILE_FORMAT = (NULL_MARKERS = ('nil'))"), [1, None])

    def test_the_day_never_comes_first(self):
        lines = ["02/03/2024", "14/03/2024", "03/15/2024", "04.03.2024", "2024/03/05", "2024-03-06", "0000-00-00"]
        self.check_both_ways(lines, "DATE", ["2024-02-03", "2024-03-15", "2024-03-06"])

    def test_dates_that_all_read_both_ways_are_not_guessed(self):
        self.stage({"a.csv": "02/03/2024\n"})
        self.fails("CREATE TABLE t (d DATE); COPY INTO t FROM @s", "DATE_FORMAT")
        self.fails("COPY INTO t FROM (SELECT $1 FROM @s)", "DATE_FORMAT")
        self.assertEqual(self.loaded("d DATE", source="(SELECT $1::DATE FROM @s)"), ["2024-02-03"])
        day_first = "FILE_FORMAT = (DATE_FORMAT = 'DD/MM/YYYY')"
        self.assertEqual(self.loaded("d DATE", day_first, "(SELECT $1::DATE FROM @s)"), ["2024-03-02"])

    def test_timestamps(self):
        lines = ["86400", "999999999000", "20240331", "Mon, 05 Apr 2021 06:07:08"]
        self.check_both_ways(lines, "TIMESTAMP", ["1970-01-02T00:00:00", "2001-09-09T01:46:39", "2021-04-05T06:07:08"])

    def test_insert_reads_text_as_a_cast_does(self):
        rows = self.values("CREATE TABLE t (d DATE, n INT); INSERT INTO t VALUES ('02/03/2024', '1'); SELECT * FROM t")
        self.assertEqual(rows, [("2024-02-03", 1)])
        self.fails("INSERT INTO t (n) VALUES ('1,000')", "does not fit")
        self.fails("INSERT INTO t (d) VALUES ('13/03/2024')", "does not fit")

    def test_a_template_reads_as_inference_did(self):
        self.stage({"a.csv": "31/03/2024|1.234,5\n", "b.csv": "01/04/2024|N/A\n02/04/2024|2.000\n"})
        self.sql("CREATE FILE FORMAT f FIELD_DELIMITER = '|'; ALTER STAGE s SET FILE_FORMAT = f")
        second = [("2024-04-01", None), ("2024-04-02", 2000)]
        for source in "@s/b", "(SELECT $1, $2 FROM @s/b)":
            self.sql(f"CREATE OR REPLACE TABLE t {TEMPLATE}")
            self.assertEqual(self.values(f"COPY INTO t FROM {source}; SELECT * FROM t"), second)
        self.sql(f"CREATE EXTERNAL TABLE e {TEMPLATE} LOCATION = @s")
        self.assertEqual(self.values("SELECT c1, c2 FROM e"), [("2024-03-31", Decimal("1234.5")), *second])

    def test_json_strings_are_trimmed_and_read_in_the_format(self):
        self.stage({"a.json": '{"s": " a ", "d": "01.02.2024"}\n{"s": "\\tb\\t"}\n{"s": " NULL "}\n{"s": "  "}\n'})
        options = "FILE_FORMAT = (TYPE = JSON TRIM_SPACE = TRUE NULL_IF = ('NULL') DATE_FORMAT = 'DD.MM.YYYY')"
        self.assertEqual(self.loaded("s TEXT", f"{options} {BY_NAME}"), ["a", "b", None, ""])
        self.assertEqual(self.loaded("s TEXT", options, "(SELECT $1:s FROM @s)"), [" a ", "\tb\t", " NULL ", "  "])
        self.assertEqual(self.loaded("d DATE", options, "(SELECT $1:d FROM @s)"), ["2024-02-01", None, None, None])

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_typed_formats(self):
        pa, orc, parquet = needs("pyarrow"), needs("pyarrow.orc"), needs("pyarrow.parquet")
        moment = datetime.fromisoformat("1970-01-02 03:04:05")
        columns = {"s": [" a ", " NULL"], "n": [-1, 2]}
        self.stage({})
        orc.write_table(pa.table(columns), self.folder / "in/a.orc")
        columns |= {unit: pa.array([moment] * 2, pa.timestamp(unit)) for unit in ("ms", "us", "ns")}
        parquet.write_table(pa.table(columns), self.folder / "in/a.parquet")
        for kind in "orc", "parquet":
            rest = f"FILE_FORMAT = (TYPE = {kind} TRIM_SPACE = TRUE NULL_IF = ('NULL', '-1')) {BY_NAME}"
            self.assertEqual(self.loaded("s TEXT", rest, f"@s/a.{kind}"), ["a", None])
            self.assertEqual(self.loaded("n INT", rest, f"@s/a.{kind}"), [None, 2])
        for unit in "ms", "us", "ns":
            rest = f"FILE_FORMAT = (TYPE = PARQUET) {BY_NAME}"
            self.assertEqual(self.loaded(f"{unit} TIMESTAMP", rest, "@s/a.parquet"), [moment.isoformat()] * 2)

    def test_strip_null_values_works_on_arrays(self):
        self.stage({"a.json": '{"a": [null, null, 3, null , null], "b": [[null]], "c": null}\n'})
        options = "FILE_FORMAT = (TYPE = JSON STRIP_NULL_VALUES = TRUE)"
        self.assertEqual(self.loaded("v VARIANT", options), [{"a": [None, None, 3], "b": [[]]}])
        self.assertEqual(self.column("SELECT index FROM t, LATERAL FLATTEN(v:a)"), [2])
        self.assertEqual(self.loaded("b VARIANT", f"{options} {BY_NAME}"), [[[]]])

    def test_skip_header_counts_lines_only_in_sql(self):
        self.stage({"a.csv": "x;y\r\nz\na;b;"})
        self.assertEqual(self.loaded("s TEXT", "FILE_FORMAT = (RECORD_DELIMITER = ';' SKIP_HEADER = 2)"), ["a", "b"])
        options = ["RECORD_DELIMITER=;", "SKIP_HEADER=1", "PARSE_HEADER=false"]
        printed = self.firn("cat", self.write("b.csv", "x;a;b;"), *(w for o in options for w in ("--set", o))).stdout
        self.assertEqual(printed.split()[-2:], ["a", "b"])

    def test_ibm_encodings(self):
        self.stage({"arabic": bytes([0x56, 0xB1, 0xC1, 0x25]), "korean": "빙하\n".encode("euc_kr")})
        self.assertEqual(self.loaded("s TEXT", "FILE_FORMAT = (ENCODING = 'IBM420')", "@s/arabic"), ["الA"])
        self.assertEqual(self.loaded("s TEXT", "FILE_FORMAT = (ENCODING = 'IBM949')", "@s/korean"), ["빙하"])

    def test_an_option_of_another_type_is_refused(self):
        self.fails("CREATE FILE FORMAT f TYPE = JSON SKIP_HEADER = 1", "SKIP_HEADER is no option of TYPE = JSON")

    def test_an_unload_writes_in_the_formats(self):
        self.stage({})
        self.sql("""COPY INTO @s/a FROM (SELECT DATE '2024-03-01', TIME '10:20', TIMESTAMP '2024-03-01 10:20', X'5A')
            SINGLE = TRUE FILE_FORMAT = (COMPRESSION = NONE DATE_FORMAT = 'DD/MM/YYYY' TIME_FORMAT = 'HH24.MI'
            TIMESTAMP_FORMAT = 'YYYYMMDD HH24' BINARY_FORMAT = BASE64)""")
        self.assertEqual((self.folder / "in/a").read_text(), "01/03/2024,10.20,20240301 10,Wg==\n")

    def test_one_copy_adds_a_hundred_columns_and_a_load_ten(self):
        self.stage({f"{n}.json": json.dumps({f"c{i}": i for i in range(n + 1)}) for n in (11, 100, 101)})
        copy = f"FILE_FORMAT = (TYPE = JSON) {BY_NAME}"
        self.sql("CREATE TABLE t (c0 INT) ENABLE_SCHEMA_EVOLUTION = TRUE")
        self.refused("load", "db", "t", "in/11.json", saying=["MAX_NEW_COLUMNS is 10"])
        self.fails(f"COPY INTO t FROM @s/101 {copy}", "MAX_NEW_COLUMNS is 100")
        self.assertEqual(self.column(f"COPY INTO t FROM @s/100 {copy}; SELECT c100 FROM t"), [100])

    def test_a_query_gives_inferred_numbers_room(self):
        self.firn("load", "db", "t", self.write("a.csv", "id,price\n1,2.5\n"))
        self.sql("""CREATE TABLE d (n NUMBER(3)); CREATE TABLE u AS SELECT id, COALESCE(MAX(price), 10) AS most, n,
            id::NUMBER(1) AS own FROM d JOIN (SELECT * FROM t) ON id = n GROUP BY id, n""")
        wanted = ["NUMBER(18,0)", "NUMBER(18,1)", "NUMBER(3,0)", "NUMBER(1,0)"]
        self.assertEqual(self.column("DESC TABLE u", "type"), wanted)

    def test_a_stored_array_keeps_its_nulls_apart(self):
        self.sql("CREATE TABLE t AS SELECT [NULL] AS a, {'k': [NULL]} AS o UNION ALL SELECT [PARSE_JSON('null')], {}")
        rows = self.values("SELECT a, ARRAY_CONTAINS(NULL, a), ARRAY_CONTAINS(NULL, o:k) FROM t")
        self.assertEqual(rows, [([None], True, True), ([None], None, None)])


class Objects(SqlTest):
    def test_a_directory_shows_the_last_refresh(self):
        self.stage({"a.csv": "1\n", "day/b.csv": "22\n"})
        self.fails("SELECT * FROM DIRECTORY(@s)", "ENABLE = TRUE")
        self.sql("ALTER STAGE s SET DIRECTORY = (ENABLE = TRUE)")
        listing = "SELECT relative_path, size FROM DIRECTORY(@s)"
        self.assertEqual(self.values(listing), [("a.csv", 2), ("day/b.csv", 3)])
        self.assertEqual(self.column("ALTER STAGE s REFRESH", "status"), ["REGISTERED_NEW"] * 2)
        (self.folder / "in/a.csv").unlink()
        self.write("in/day/b.csv", "333\n")
        self.assertEqual(self.values(listing), [("a.csv", 2), ("day/b.csv", 3)])
        changed = self.values("ALTER STAGE s REFRESH SUBPATH = 'day'", "file", "status")
        self.assertEqual(changed, [("day/b.csv", "REGISTERED_UPDATE")])
        self.assertEqual(self.values("ALTER STAGE s REFRESH", "file", "status"), [("a.csv", "UNREGISTERED")])
        self.assertEqual(self.column("SELECT md5 FROM DIRECTORY(@s)"), [hashlib.md5(b"333\n").hexdigest()])
        self.write("in/c.csv", "")
        self.sql("ALTER STAGE s SET DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE)")
        self.assertEqual(self.values(listing), [("c.csv", 0), ("day/b.csv", 4)])

    def test_a_pipes_errors(self):
        self.stage({"own/a.csv": "1\nx\n", "other.csv": "y\n"})
        self.sql("""CREATE TABLE t (n INT); CREATE PIPE p AS COPY INTO t FROM @s/own; ALTER PIPE p REFRESH;
            COPY INTO t FROM @s/other ON_ERROR = CONTINUE""")
        errors = "SELECT file, line FROM TABLE(VALIDATE_PIPE_LOAD(PIPE_NAME => 'p', START_TIME => {}))"
        self.assertEqual(self.values(errors.format("DATEADD(hour, -1, CURRENT_TIMESTAMP)")), [("own/a.csv", 2)])
        self.assertEqual(self.values(errors.format("'2999-01-01'")), [])

    def test_cloud_settings_get_a_note(self):
        self.sql("""CREATE STORAGE INTEGRATION az TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'AZURE' ENABLED = TRUE
            AZURE_TENANT_ID = 'a' STORAGE_ALLOWED_LOCATIONS = ('azure://a/b/', 'file://in/')""")
        self.assertIn("AZURE_TENANT_ID has no effect", self.notes)
        self.stage({}, "STORAGE_INTEGRATION = az")
        self.sql("CREATE NOTIFICATION INTEGRATION n TYPE = QUEUE ENABLED = TRUE AZURE_STORAGE_QUEUE_PRIMARY_URI = 'q'")
        self.assertIn("notification integration has no effect", self.notes)
        self.sql("CREATE TABLE t (n INT); CREATE PIPE p INTEGRATION = 'N' AS COPY INTO t FROM @s")
        self.assertIn("INTEGRATION has no effect", self.notes)
        self.sql("ALTER NOTIFICATION INTEGRATION n SET ENABLED = FALSE; DESC NOTIFICATION INTEGRATION n")
        self.assertEqual(self.values("SHOW NOTIFICATION INTEGRATIONS", "name", "enabled"), [("N", False)])
        self.assertEqual(self.column("DROP INTEGRATION n; SHOW INTEGRATIONS", "name"), ["AZ"])
        self.fails("CREATE STAGE x STORAGE_INTEGRATION = az URL = 'azure://a/b/'", "not supported")
