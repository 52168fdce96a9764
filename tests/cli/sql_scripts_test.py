"""The scripts in examples/sql, against the output in examples/expected."""

import unittest

from evolving import open_table, rows_in
from sql_scripts import SqlTest, copy_example_data, expected_output, script, steady
from support import COMPONENTS


def needing(*components):
    return unittest.skipUnless(set(components) <= set(COMPONENTS), f"needs {', '.join(components)}")


class Scripts(SqlTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        copy_example_data(self.folder)

    def check(self, name):
        for db in ":memory:", "db":
            self.assertEqual(steady(self.firn("sql", db, stdin=script(name)).stdout), expected_output(name))

    @needing("arrow")
    def test_detect(self):
        self.check("detect")

    def test_evolve(self):
        self.check("evolve")

    def test_evolve_stops_without_the_grant(self):
        lines = [line for line in script("evolve").splitlines() if not line.startswith("GRANT EVOLVE SCHEMA")]
        self.refused("sql", "db", stdin="\n".join(lines), saying=["LOADER lacks EVOLVE SCHEMA", "CLUB.RAW.MEMBERS"])
        rows = self.sql("SELECT * FROM club.raw.members")
        self.assertEqual((len(rows), len(rows[0])), (3, 7))

    def test_merge(self):
        self.check("merge")

    @needing("codecs")
    def test_errors(self):
        self.check("errors")

    @needing("xml", "js")
    def test_semi_structured(self):
        self.check("semi_structured")

    @needing("arrow")
    def test_iceberg(self):
        self.assertEqual(steady(self.firn("sql", "db", stdin=script("iceberg")).stdout), expected_output("iceberg"))
        rows = rows_in(open_table(str(self.folder / "lake/members"), {}).scan())
        self.assertEqual([row.get("email") for row in rows], [None, None, None, "lena@example.com", "omar@example.com"])
