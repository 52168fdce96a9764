"""firn sql: the catalog, tables, functions and roles."""

import json
import shutil
import subprocess
import unittest
from decimal import Decimal

from support import COMPONENTS, SOURCE_DIR, CommandTest, exact_json


class CatalogCase(CommandTest):
    def results(self, script, *words):
        return [exact_json(line) for line in self.firn("sql", "db", script, "--json", *words).stdout.splitlines()]

    def sql(self, script):
        """The last statement's rows."""
        return self.results(script)[-1]["rows"]

    def column(self, script, name):
        result = self.results(script)[-1]
        return [row[result["columns"].index(name)] for row in result["rows"]]

    def wrong(self, script, *saying, status=2):
        return self.refused("sql", "db", script, saying=saying, status=status)


class Temporary(CatalogCase):
    MADE = """create or replace temporary table t (a int); create or replace temp file format f skip_header = 1;
              create or replace temporary stage s file_format = f; alter stage s set comment = 'c';
              create local temporary view v as select * from t; alter table t add b int;
              create temporary function twice(x int) returns int as 'x * 2';
              put file://a.csv @s auto_compress = false; put file://a.csv @%t auto_compress = false;
              copy into t from @s;"""

    def setUp(self):
        super().setUp()
        self.write("a.csv", "a,b\n1,2\n")

    def assert_only_left(self, *tables):
        self.assertEqual(self.column("show tables", "name"), list(tables))
        shown = self.results("show views; show stages; show file formats; show user functions")
        self.assertEqual([each["rows"] for each in shown], [[]] * 4)
        self.assertEqual([*self.folder.glob("db/stages/*"), *self.folder.glob("db/sessions/*")], [])

    def test_objects_end_with_their_session(self):
        self.sql(self.MADE + "create table kept as select twice(b) c from v")
        self.assertEqual(self.firn("export", "db", "kept", "--to", "csv").stdout, "C\n4\n")
        self.refused("describe", "db", "t", saying=["t"], status=2)
        self.assert_only_left("KEPT")
        kinds = self.column(self.MADE + "create or replace temporary table t (z int); show tables", "kind")
        self.assertEqual(kinds, ["TABLE", "TEMPORARY"])
        self.wrong(self.MADE + "select nothing", "NOTHING")
        self.assert_only_left("KEPT")

    def test_a_permanent_object_is_never_replaced_or_taken_for_one(self):
        self.sql("create table t as select 7 a")
        self.wrong("create or replace temporary table t (a int)", "is permanent", "column 35")
        self.wrong("create temporary table if not exists t (a int)", "is permanent")
        self.wrong("create temporary stage s; create stage if not exists s", "is TEMPORARY")
        self.assertEqual(self.sql("select * from t"), [[7]])

    def test_those_of_a_killed_session_go_and_those_of_a_live_one_stay(self):
        # Its last result is more than a pipe holds, so it waits until it is killed.
        script = self.MADE + "select repeat('x', 5000000)"
        other = self.start("sql", "db", script, "--json", stdout=subprocess.PIPE)
        while b"LOADED\", 1" not in (line := other.stdout.readline()):
            self.assertTrue(line)
        self.wrong("create or replace temporary table t (a int)", "another session")
        self.assertEqual(self.sql("select * from t"), [[1, 2]])
        other.kill()
        other.communicate()
        self.assert_only_left()


class WaysOut(CatalogCase):
    def test_an_unknown_function_gets_no_far_fetched_name(self):
        self.wrong("select haversine()", "docs/functions.md")
        self.wrong("select colaesce(1, 2)", "the nearest name is COALESCE")
        self.assertEqual(self.sql("select current_warehouse()"), [[None]])

    def test_a_failed_cast_to_a_date_says_how_to_read_it(self):
        self.wrong("select '13/02/2024'::date", "TO_DATE(x, 'DD/MM/YYYY')", status=1)

    def test_a_failed_copy_names_the_option_that_helps(self):
        self.write("in/day.csv", "1,12/1/2016\n")
        self.write("in/blank.csv", "1,2016-01-12\n\n")
        self.sql("create stage s url = 'file://in/'; create table t (a int, d date)")
        for copy, option, setting in [
            ("copy into t from (select $1, $2 from @s/day)", "DATE_FORMAT", "= 'DD/MM/YYYY'"),
            ("copy into t from @s/blank", "SKIP_BLANK_LINES", "= true"),
        ]:
            self.wrong(copy, option, status=1)
            self.sql(f"{copy} file_format = ({option} {setting})")
        self.assertEqual(self.sql("select d from t"), [["2016-01-12"]] * 2)


class Unloading(CatalogCase):
    def round_trip(self, texts, options):
        rows = ", ".join(f"(hex_decode_string('{text.encode().hex()}'))" for text in texts)
        return f"""create or replace table t as select $1 a, $1 b from values {rows}; create or replace stage s;
                   create or replace file format f compression = none {options}; copy into @s from t file_format = f;
                   truncate t; copy into t from @s file_format = f; select * from t"""

    def test_texts_load_back_as_they_were(self):
        texts = ["a\\", "a\\\\b", "\\,", "a|b", "a||b", "|a", "a\rb", "a\r\nb", "a\r\r\nb"]
        texts += ["a\n", 'q"\\"', "é¦è", "a;b"]
        needing_quotes = ["", "a\r", "a|"]
        quotes = """field_optionally_enclosed_by = '"'"""
        fields, records = "field_delimiter = '{}'".format, "record_delimiter = '{}'".format
        for options in ["", fields("||"), fields("¦"), records(";;"), records(r"\r\n")]:
            for quoting in ["", quotes, quotes + r" escape = '\\'"]:
                with self.subTest(options=options, quoting=quoting):
                    wanted = texts + (needing_quotes if quoting else [])
                    found = self.sql(self.round_trip(wanted, f"{options} {quoting}"))
                    self.assertEqual(found, [[text, text] for text in wanted])

    def test_a_text_that_would_not_is_refused(self):
        for text, options in [("", ""), ("a\r", ""), ("a|", "field_delimiter = '||'")]:
            with self.subTest(text):
                self.wrong(self.round_trip([text], options), "FIELD_OPTIONALLY_ENCLOSED_BY", status=1)

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_parquet_defaults_name_their_way_out(self):
        for name, item in [("hex", "x'3631' b"), ("raw", "x'FF' b"), ("time", "'2024-01-02 03:04'::timestamp m")]:
            self.sql(f"copy into @~/{name}/ from (select {item}) file_format = (type = parquet) header = true")
        copy = """create or replace table t (b binary, m timestamp);
                  copy into t from @~/{}/ match_by_column_name = case_sensitive file_format = (type = parquet {});
                  select * from t""".format
        self.assertEqual(self.sql(copy("time", "")), [[None, "2024-01-02T03:04:00"]])
        self.assertEqual(self.sql(copy("raw", "")), [["FF", None]])
        self.assertEqual(self.sql(copy("hex", "")), [["3631", None]])
        self.assertEqual(self.sql(copy("hex", "binary_as_text = false")), [["3631", None]])


class Catalog(CatalogCase):
    def test_statuses(self):
        steps = {
            "create database d": "Database D successfully created.",
            "create schema s": "Schema S successfully created.",
            'create table "t" (a int)': "Table t successfully created.",
            "create table if not exists t (b int)": "t already exists, statement succeeded.",
            "create view v as select a from t": "View V successfully created.",
            "create role r": "Role R successfully created.",
            "create or replace warehouse w with warehouse_size = 'xsmall'": "Statement executed successfully.",
            "alter warehouse w resume": "Statement executed successfully.",
            "use warehouse w": "Statement executed successfully.",
            "drop view v": "V successfully dropped.",
            "drop view if exists v": "Drop statement executed successfully (V already dropped).",
        }
        expected = [{"columns": ["status"], "rows": [[text]]} for text in steps.values()]
        self.assertEqual(self.results(";".join(steps)), expected)

    def test_names_have_three_parts_and_a_session_starts_in_firn_public(self):
        current = "select current_database(), current_schema(), current_role()"
        self.assertEqual(self.sql("create database d; create schema s; " + current), [["D", "S", "ACCOUNTADMIN"]])
        self.assertEqual(self.sql(current), [["FIRN", "PUBLIC", "ACCOUNTADMIN"]])
        names = ["t", "d..t", "d.s.t", '"D.S.T"', 'd.s."a.""b"""']
        self.sql(";".join(f"create table {name} as select {i} a" for i, name in enumerate(names)))
        self.assertEqual(self.sql(" union all ".join(f"select a from {n}" for n in names)), [[0], [1], [2], [3], [4]])
        self.assertEqual(self.sql("use d; select * from t union all select * from s.t"), [[1], [2]])
        self.assertEqual(self.column("use d.s; show tables", "name"), ["T", 'a."b"'])
        self.assertEqual(self.column("show tables like 't' in database d", "schema_name"), ["PUBLIC", "S"])
        self.assertEqual(self.column("show tables", "name"), ["D.S.T", "T"])
        self.assertEqual(self.column("desc database d", "name"), ["PUBLIC", "S"])
        self.wrong("select * from e.s.t", "line 1, column 15: database E does not exist")
        self.wrong("create table d.x.t (a int)", "line 1, column 14: schema D.X does not exist")

    def test_dropping_a_database_drops_all_in_it_and_frees_the_room(self):
        self.sql("create table kept (a int); create database d; create table a as select 1 x; create schema s")
        self.sql("use d.s; create table b as select 2 x; create view v as select 3 x")
        self.sql("drop database d; create database d; create schema s")
        self.assertEqual(self.column("show tables in account", "name"), ["KEPT"])
        self.assertEqual(self.sql("show views in account"), [])
        self.assertEqual([path.name for path in (self.folder / "db").glob("*.segments")], [])
        self.firn("check", "db")
        self.wrong("drop database firn", "built in")

    def test_a_view_sees_its_own_schema_and_todays_rows(self):
        self.sql("create schema s; create table t as select 1 a; create view v (b) as select a from t")
        self.sql("create table t as select 9 a; insert into s.t values (2)")
        self.assertEqual(self.sql("select b from s.v"), [[1], [2]])
        self.assertEqual(self.column("desc view s.v", "name"), ["B"])
        self.wrong("create or replace table s.v (a int)", "view FIRN.S.V already exists")
        self.wrong("insert into s.v values (1)", "has no rows of its own")
        self.wrong("drop table s.v", "DROP VIEW")
        self.wrong("create view w as select nothing from t", "line 1, column 25")
        self.wrong("drop table s.t;\ndesc s.v", "line 2, column 1: in the view", "FIRN.S.T does not exist")

    def test_functions_are_stored_with_their_overloads(self):
        self.sql("create function f(a number, b number default 10) returns number as $$ a + b $$")
        self.sql("create function f(a text) returns text immutable as 'a || ''!'''")
        self.assertEqual(self.sql("select f(1), f(1, 2), f('x')"), [[11, 3, "x!"]])
        self.assertIn(["body", "a || '!'"], self.sql("desc function f(varchar)"))
        self.wrong("create function f(z varchar(3)) returns text as 'z'", "F(TEXT) already exists")
        self.wrong("create or replace function f(a text) returns text as 'b'", "line 1")
        self.sql("drop function f(int, int)")
        self.assertEqual(self.column("show user functions", "arguments"), ["F(TEXT) RETURN TEXT"])
        self.sql("create table t (a int, b text default f('x')); drop function f(text)")
        self.wrong("\ninsert into t (a) values (1)", "line 2, column 19: in the default f('x')")
        shadowed = self.firn("sql", "db", "create function upper(a text) returns text as 'a'")
        self.assertIn("call this one as FIRN.PUBLIC.UPPER", shadowed.stderr)
        self.assertEqual(self.sql("select upper('a'), firn.public.upper('a')"), [["A", "a"]])

    def test_what_firn_lacks_is_refused_by_name(self):
        self.sql("create table t (a int)")
        for statement, column, construct in [
            ("begin", 1, "BEGIN"),
            ("create stream s on table t", 8, "CREATE STREAM"),
            ("create dynamic table d as select 1", 8, "CREATE DYNAMIC"),
            ("create procedure p() returns int as ''", 8, "CREATE PROCEDURE"),
            ("alter session set timezone = 'UTC'", 1, "ALTER SESSION"),
            ("create task k as select 1", 8, "CREATE TASK"),
            ("create temporary schema u", 8, "TEMPORARY SCHEMA"),
            ("create table u copy grants as select 1 a", 16, "COPY GRANTS"),
            ("create table u (a text collate 'en-ci')", 24, "COLLATE"),
            ("create table u (a int, check (a > 0))", 24, "CHECK"),
            ("create table u (a int, b int as (a + 1))", 24, "virtual column"),
            ("create table u (a int) default_ddl_collation = 'en'", 24, "DEFAULT_DDL_COLLATION"),
            ("create schema u clone public", 17, "CLONE"),
            ("select * from information_schema.stages", 15, "INFORMATION_SCHEMA.STAGES"),
            ("create function f() returns int language python as ''", 42, "PYTHON"),
            ("grant select on future tables in schema public to public", 17, "FUTURE"),
        ]:
            with self.subTest(statement):
                self.wrong(statement, f"line 1, column {column}: ", construct, "not supported")
        self.assertEqual(self.column("show tables", "name"), ["T"])

    def test_tables_are_shared_with_the_other_commands(self):
        self.write("a.csv", "id,price\n1,2.50\n")
        self.firn("load", "db", "orders", "a.csv")
        self.firn("load", "db", "x.y.z", "a.csv")
        self.assertEqual(self.sql('select o.price from firn.public.orders o, "x.y.z"'), [[Decimal("2.50")]])
        self.wrong('select * from "ORDERS"', "does not exist", '"orders"')
        self.sql("create table items (id int, price real); create database d; create schema s")
        self.firn("load", "db", "items", "a.csv")
        self.firn("load", "db", "d.s.new", "a.csv")
        self.assertEqual(self.sql("select count(*) from items, d.s.new"), [[1]])
        self.assertEqual(self.rows("export", "db", "public.items"), [{"ID": 1, "PRICE": Decimal("2.5")}])
        self.assertEqual(list(self.types("describe", "db", "d.s.new")), ["id", "price"])
        self.assertEqual([t["name"] for t in self.json("describe", "db")], ["D.S.NEW", "ITEMS", "orders", "x.y.z"])

    def test_the_kept_catalog_opens(self):
        shutil.copytree(SOURCE_DIR / "tests/cli/kept_catalog_v1", self.folder / "db")
        self.assertEqual(self.column("show databases", "name"), ["FIRN", "SHOP"])
        self.assertEqual(self.sql("use shop.raw; select * from doubled"), [[2, "new"], [4, "sent"]])
        self.assertEqual(
            self.sql("desc table shop.raw.orders")[1][:10],
            ["STATE", "VARCHAR(4)", "COLUMN", "Y", "'new'", "N", "N", None, None, "how far"],
        )
        self.assertEqual(self.sql("use role heir; insert into shop.raw.orders (id) values (3)"), [[1]])
        self.wrong("use role heir; select * from shop.raw.orders", "lacks SELECT", status=1)
        self.write("a.csv", "id|state\n4|paid\n")
        self.sql(f"use shop.raw; put file://{self.folder}/a.csv @inbox auto_compress = false; alter pipe feed refresh")
        self.assertEqual(self.sql("select state from shop.raw.orders where id = 4"), [["paid"]])
        self.firn("check", "db")


class Listings(CatalogCase):
    def test_show_and_describe_give_back_what_was_made(self):
        self.sql("""create table t (id int); create view w as select id from t; create file format f;
            create stage s file_format = f copy_options = (on_error = continue); create pipe p as copy into t from @s;
            create file format x type = xml; create external table e location = @s file_format = f;
            create storage integration i type = external_stage storage_provider = 'S3' enabled = true
              storage_allowed_locations = ('s3://a/', 's3://b/');
            create role r; grant select on table t to role r""")
        for statement, column, wanted in [
            ("show views", "text", ["select id from t"]),
            ("show file formats", "type", ["CSV", "XML"]),
            ("show external tables", "location", ["@FIRN.PUBLIC.S/"]),
            ("show pipes", "definition", ["copy into t from @s"]),
            ("show integrations", "enabled", [True]),
            ("show grants to role r", "name", ["FIRN.PUBLIC.T"]),
            ("desc stage s", "property_value", ["FIRN.PUBLIC.F", "continue"]),
            ("desc integration i", "property_value", ["true", "s3://a/,s3://b/", "S3", "external_stage"]),
        ]:
            with self.subTest(statement):
                self.assertEqual(repr(self.column(statement, column)).upper(), repr(wanted).upper())
        self.assertIn(["DEFINITION", "copy into t from @s"], self.sql("desc pipe p"))


class Tables(CatalogCase):
    def test_unset_and_drop_default_undo_their_settings(self):
        self.sql("""create table plain (a int); create table t (a int default 1)
            enable_schema_evolution = true max_new_columns = 1 evolution = frozen comment = 'c'""")
        plain, changed = (row[2:] for row in self.sql("show tables"))
        self.assertNotEqual(changed, plain)
        self.sql("""alter table t unset enable_schema_evolution, max_new_columns, evolution, comment;
            alter table t alter column a drop default""")
        self.assertEqual([row[2:] for row in self.sql("show tables")], [plain, plain])
        self.assertEqual(self.sql("desc table t"), self.sql("desc table plain"))

    def test_describe_spells_types_as_snowflake_does(self):
        self.sql(
            """create transient table t (a integer primary key, b string, c char, d varchar(5) not null unique,
            e double precision, f decimal(4,2) default 1.5 comment 'c', g datetime, h time, i variant,
            j int references u (a), constraint k unique (a, b) rely) cluster by (a) comment = 'x'"""
        )
        [result] = self.results("describe table t")
        self.assertEqual(
            ",".join(result["columns"]),
            "name,type,kind,null?,default,primary key,unique key,check,expression,comment,policy name,privacy domain",
        )
        self.assertEqual(
            " ".join(row[1] for row in result["rows"]),
            "NUMBER(38,0) VARCHAR(16777216) VARCHAR(1) VARCHAR(5) FLOAT NUMBER(4,2) TIMESTAMP_NTZ(9) TIME(9) VARIANT "
            "NUMBER(38,0)",
        )
        self.assertEqual("".join(row[3] for row in result["rows"]), "NYYNYYYYYY")

    def test_insert_fills_defaults_and_changes_no_value(self):
        self.sql("create table t (a number(3,1) not null, b varchar(2) default 'é' || 'è', c timestamp_ntz)")
        self.sql("insert into t (c, a) values ('2024-01-02 03:04:05Z', '1.5'); insert into t values (2, default, null)")
        self.sql("insert into t (a) select a + 10 from t where c is null")
        rows = [[Decimal("1.5"), "éè", "2024-01-02T03:04:05"], [2, "éè", None], [12, "éè", None]]
        for values, message in [
            ("1.25, null, null", "'1.25' does not fit NUMBER(3,1)"),
            ("1, 'abc', null", "'abc' is longer than the column's length of 2"),
            ("null, null, null", "NOT NULL"),
            ("1, null, '2024-01-02 03:04:05+02:00'", "does not fit TIMESTAMP_NTZ"),
        ]:
            self.wrong(f"insert into t values (3, null, null), ({values})", message, status=1)
            self.wrong(f"insert into t select {values}", message, status=1)
        self.wrong("insert into t (b) values ('x')", "NOT NULL", status=1)
        self.wrong("insert into t values (1)", "must have 3 values, not 1")
        self.wrong("insert into t (a, a) values (1, 2)", "named twice")
        self.assertEqual(self.sql("select * from t"), rows)

    def test_a_column_with_no_type_yet_takes_text_or_stays_open(self):
        self.firn("load", "db", "t", self.write("a.csv", "id,a,b,c\n1,,,NA\n"))
        self.sql("insert into t (id, a) values (2, 'x')")
        self.firn("load", "db", "t", self.write("b.csv", "id,a,b,c\n3,4,5,6\n"))
        self.assertEqual(self.sql("select a, b, c from t"), [[None, None, None], ["x", None, None], ["4", 5, 6]])

    def test_replacing_is_atomic_and_starts_afresh(self):
        self.sql("create table t (a varchar(1)) enable_schema_evolution = true; insert into t values ('1'), ('x')")
        self.sql("alter table t add b int; grant select on t to public")
        self.wrong("create or replace table t as select a::int as a from t", "'x'", status=1)
        self.assertEqual(self.sql("select a from t"), [["1"], ["x"]])
        self.sql("create or replace table t as select a || a as a from t")
        self.assertEqual(self.sql("select * from t"), [["11"], ["xx"]])
        self.assertEqual(self.sql("insert into t values ('long')"), [[1]])
        self.assertEqual(self.sql("select * from table(information_schema.schema_change_history('t'))"), [])
        self.assertEqual(self.column("show grants on table t", "privilege"), ["OWNERSHIP"])
        self.assertEqual(self.column("show tables", "enable_schema_evolution"), ["N"])
        self.firn("check", "db")

    def test_alter_is_one_commit(self):
        self.sql("create table t (a text not null, b varchar(3), c int); insert into t values ('1', 'abc', 5)")
        self.wrong("alter table t alter a set data type int, b set data type varchar(2)", "longer than", status=1)
        self.wrong("alter table t drop column c, nothing", "line 1, column 30")
        self.wrong("alter table t add d int, e int not null", "NOT NULL")
        self.assertEqual(self.sql("select * from t"), [["1", "abc", 5]])
        self.sql("alter table t alter (a set data type number(2), a drop not null, column b type varchar(4))")
        self.sql("alter table t drop column c; alter table t rename column b to c")
        self.sql("alter table t add column d int not null default 7, e char(2); alter table t add if not exists d text")
        self.wrong("alter table t alter e set not null", "NOT NULL", status=1)
        self.wrong("insert into t (e) values ('abc')", "length of 2", status=1)
        self.sql("insert into t (c) values ('abcd')")
        self.assertEqual(self.sql("select * from t"), [[1, "abc", 7, None], [None, "abcd", 7, None]])
        history = "from table(information_schema.schema_change_history(table_name => 't'))"
        self.assertEqual(
            [" ".join(row) for row in self.sql(f"select change_type, column_name {history}")],
            ["SET_DATA_TYPE A", "DROP_NOT_NULL A", "DROP_COLUMN C", "RENAME_COLUMN C", "ADD_COLUMN D", "ADD_COLUMN E"],
        )

    def test_a_templates_columns_widen_and_the_record_names_the_file(self):
        template = """(select parse_json('[{"COLUMN_NAME": "id", "TYPE": "NUMBER(1, 0)", "NULLABLE": false}]'))"""
        self.sql(f"create table t using template {template}; alter table t set enable_schema_evolution = true")
        self.firn("load", "db", "t", self.write("a.csv", "id,x\n1,1\n"))
        self.firn("load", "db", "t", self.write("b.csv", "id,x,y\n22,22,2\n"))
        records = [json.loads(text) for text in self.column("desc table t", "schema evolution record")]
        self.assertEqual(
            [(record["evolutionType"], record["fileName"]) for record in records],
            [("WIDEN_COLUMN", "b.csv"), ("ADD_COLUMN", "a.csv"), ("ADD_COLUMN", "b.csv")],
        )
        self.assertRegex(records[0]["triggeringTime"], r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{9}Z$")
        self.assertIsNone(self.column("alter table t rename column y to z; desc t", "schema evolution record")[2])
        self.sql("alter table t set max_new_columns = 1, evolution = 'additive'")
        self.refused("load", "db", "t", self.write("c.csv", "id,p,q\n1,2,3\n"), saying="MAX_NEW_COLUMNS")
        self.wrong("alter table t set evolution = 'sometimes'", "line 1, column 31", "EVOLUTION")
        self.wrong("create table u using template (select parse_json('[]'))", "no columns")
        self.wrong("""create table u using template (select parse_json('[{"COLUMN_NAME": "a"}]'))""", "no TYPE")

    def test_a_querys_types_count_as_declared(self):
        self.sql("create table t enable_schema_evolution = true as select 10 as a, null as b where false")
        self.firn("load", "db", "t", self.write("a.csv", "a,b\n07,2024-01-02\n"))
        self.assertEqual(self.types("describe", "db", "t"), {"A": "NUMBER(2,0)", "B": "DATE"})
        self.refused("load", "db", "t", self.write("b.csv", "a\n100\n"), saying="NUMBER(2,0)")

    def test_truncate_clears_the_load_history(self):
        self.firn("load", "db", "t", self.write("a.csv", "id\n1\n"))
        self.assertEqual(self.sql("truncate table t; truncate if exists u; select * from t"), [])
        self.firn("load", "db", "t", "a.csv")
        self.assertEqual(self.sql("select * from t"), [[1]])


class Roles(CatalogCase):
    def denied(self, statement, privilege):
        self.wrong("use role r; " + statement, f"role R lacks {privilege} on ", status=1)

    def test_each_statement_needs_its_privilege(self):
        self.sql("create table t (a int); create view v as select * from t; create role r")
        self.denied("desc table t", "any privilege")
        for privilege, statement in [
            ("SELECT", "select * from t"),
            ("INSERT", "insert into t values (1)"),
            ("TRUNCATE", "truncate t"),
        ]:
            self.denied(statement, privilege)
            self.sql(f"grant {privilege} on table t to role r; use role r; {statement}")
        self.sql("grant all on all tables in schema public to r")
        others = ["alter table t drop a", "drop table t", "create or replace table t (a int)", "grant all on t to r"]
        for statement in others:
            self.denied(statement, "OWNERSHIP")
        self.sql("revoke select, insert on t from r")
        self.denied("create table u as select * from t", "SELECT")
        self.denied("select * from v", "SELECT")
        self.sql("grant select on view v to r; use role r; select * from v")
        self.wrong("grant selcet on t to r", "line 1, column 7", "SELCET")
        self.wrong("grant select on t to nobody", "line 1, column 22: role NOBODY does not exist")

    def test_roles_inherit_and_pass_on_what_they_own(self):
        self.sql("create role r; create role mid; create role low; use role low; create table t (a int)")
        self.wrong("select * from t", "role ACCOUNTADMIN lacks SELECT", status=1)
        self.sql("grant role low to role mid; grant role mid to role r; grant role r to user someone")
        self.sql("use role r; alter table t add b int")
        self.wrong("grant role r to role low", "inherit from itself")
        self.sql("revoke role low from role mid; grant select on t to mid; use role r; select * from t")
        self.denied("drop table t", "OWNERSHIP")
        self.sql("drop role low; create or replace role mid; grant role mid to role r")
        self.assertEqual(self.column("show grants on table t", "grantee_name"), ["ACCOUNTADMIN"])
        self.sql("grant ownership on table t to role mid copy current grants; use role r; drop table t")
        self.wrong("drop role sysadmin", "built in")
