"""firn infer --ddl, checked by the systems that the output is for."""

import json
import os
import subprocess
import unittest

from support import SOURCE_DIR, CommandTest, needs, settings

ORDERS = SOURCE_DIR / "examples/data/orders.csv"
AWKWARD = ["select", "class", 'a"b', "x`y", "two\nlines", "größe", "名前", "1st", "EOF", "errno", "a b", "a_b",
           "*/ ;--", "back\\", "??/", "std", "t"]  # fmt: skip


class Ddl(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("awkward.json", json.dumps({name: i for i, name in enumerate(AWKWARD)}))

    def ddl(self, kind, *words):
        return self.firn("infer", "--ddl", kind, *words).stdout

    def test_the_name_and_the_headroom(self):
        self.assertIn('CREATE TABLE "orders" (\n  "order_id" NUMBER(18,0),', self.ddl("snowflake", ORDERS))
        self.assertIn(
            '"x" (\n  "order_id" NUMERIC(4,0),', self.ddl("postgres", ORDERS, "--name", "x", *settings(HEADROOM=0))
        )
        self.assertIn('"zip" TEXT AS ($4::TEXT),\n', self.ddl("external_table", ORDERS))

    def test_duckdb_takes_the_table_and_the_rows(self):
        db = needs("duckdb").connect()
        db.execute(self.ddl("duckdb", ORDERS))
        self.firn("cat", ORDERS, "-o", "clean.csv")
        db.execute(f"COPY orders FROM '{self.folder}/clean.csv' (HEADER)")
        total, items, zip_code = db.execute("SELECT sum(total), count(items), min(zip) FROM orders").fetchone()
        self.assertEqual((str(total), items, zip_code), ("1799.64", 7, "00501"))

    def test_duckdb_keeps_awkward_names_and_nested_types(self):
        db = needs("duckdb").connect()
        db.execute(self.ddl("duckdb", "awkward.json", "--name", 'a"; DROP'))
        self.assertEqual([column[0] for column in db.execute('SELECT * FROM "a""; DROP"').description], AWKWARD)
        self.write("n.json", '{"v": {"a b": [1.5]}, "V": true}')
        db.execute(self.ddl("duckdb", "n.json", *settings(INFER_NESTED_TYPES="true")))
        self.assertEqual(
            [row[:2] for row in db.execute("DESCRIBE n").fetchall()],
            [("v", 'STRUCT("a b" DECIMAL(18,1)[])'), ("V_2", "BOOLEAN")],
        )

    def test_a_stored_table_has_the_definition_of_its_files(self):
        self.firn("load", "db", "orders", ORDERS)
        for kind in "postgres", "cpp", "json-schema":
            self.assertEqual(self.firn("describe", "db", "orders", "--ddl", kind).stdout, self.ddl(kind, ORDERS))
        self.assertIn('TABLE "x"', self.firn("describe", "db", "orders", "--ddl", "duckdb", "--name", "x").stdout)
        self.refused("describe", "db", "--ddl", "duckdb", saying="needs a TABLE", status=2)

    def test_the_json_schema_is_json(self):
        self.assertEqual(list(json.loads(self.ddl("json-schema", "awkward.json"))["properties"]), AWKWARD)
        self.assertEqual(
            json.loads(self.ddl("json-schema", ORDERS))["properties"]["items"]["type"], ["integer", "null"]
        )

    @unittest.skipUnless("FIRN_TEST_CXX" in os.environ, "needs FIRN_TEST_CXX")
    def test_the_structs_compile_and_name_their_columns(self):
        self.write("wide.json", json.dumps({f"c{i}": i for i in range(60)}))
        source = "#include <cerrno>\n#include <cstdio>\n#include <string_view>\n#include <firn/store/rows.hpp>\n"
        source += (
            self.ddl("cpp", ORDERS) + self.ddl("cpp", "awkward.json", "--name", "t") + self.ddl("cpp", "wide.json")
        )
        source += "auto read(const firn::snapshot& s) { return *s.rows<t>().begin(); }\n"
        for struct, names in [("orders", ["order_id", "placed_at"]), ("t", AWKWARD), ("wide", ["c0"])]:
            for i, name in enumerate(names):
                key = f"boost::hana::first(boost::hana::at_c<{i}>(boost::hana::accessors<{struct}>())).c_str()"
                octal = "".join(f"\\{byte:o}" for byte in name.encode())
                source += f'static_assert(std::string_view({key}) == "{octal}");\n'
        self.write("rows.cpp", source)
        command = os.environ["FIRN_TEST_CXX"] + " -fsyntax-only rows.cpp"
        done = subprocess.run(command, shell=True, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
