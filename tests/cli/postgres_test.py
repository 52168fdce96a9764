"""The PostgreSQL DDL, run by a real PostgreSQL in its single-user mode, which opens no socket."""

import json
import os
import pathlib
import shutil
import stat
import subprocess
import unittest

from ddl_test import AWKWARD, ORDERS
from support import CommandTest, exact_json

SYSTEM_COLUMNS = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"]
USER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root.


def installed_programs():
    """Those of FIRN_TEST_POSTGRES, or else Debian's. What lies in root's home is out of the other user's reach."""
    named = [pathlib.Path(os.environ["FIRN_TEST_POSTGRES"])] if "FIRN_TEST_POSTGRES" in os.environ else []
    for server in [*named, *pathlib.Path("/usr/lib/postgresql").glob("*/bin/postgres")]:
        if not USER or all(folder.stat().st_mode & stat.S_IXOTH for folder in server.resolve().parents):
            return server.parent
    raise unittest.SkipTest("needs PostgreSQL")


class Postgres(CommandTest):
    def setUp(self):
        super().setUp()
        self.programs = installed_programs()
        if USER:
            shutil.chown(self.folder, USER)
        self.run_program("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--auth=reject", "-D", "cluster")

    def run_program(self, name, *words, script=""):
        how = {"cwd": self.folder, "user": USER, "timeout": 120, "capture_output": True, "text": True}
        done = subprocess.run([self.programs / name, *words], input=script, **how)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("ERROR", done.stderr)

    def through_postgres(self, path, name):
        """The rows of a file, after they were copied into the table that firn defines for it."""
        self.firn("cat", path, "-o", "rows.csv")
        (self.folder / "rows.csv").chmod(0o644)
        table = '"' + name.replace('"', '""') + '"'
        statements = [
            self.firn("infer", path, "--ddl", "postgres", "--name", name).stdout.strip(),
            f"COPY {table} FROM '{self.folder}/rows.csv' (FORMAT csv, HEADER);",
            f"COPY (SELECT encode(convert_to(json_agg(r)::text, 'UTF8'), 'hex') FROM {table} r)"
            f" TO '{self.folder}/out';",
        ]
        self.run_program("postgres", "--single", "-j", "-D", "cluster", "postgres", script="\n\n".join(statements))
        return exact_json(bytes.fromhex((self.folder / "out").read_text()))

    def test_it_takes_the_table_and_the_rows(self):
        found = self.through_postgres(ORDERS, "orders")
        self.assertEqual(str(sum(row["total"] for row in found)), "1799.64")
        self.assertEqual(min(row["zip"] for row in found if row["zip"]), "00501")

        names = [*AWKWARD, *SYSTEM_COLUMNS, "XMIN", "xmin_2", "oid", "é" * 40, "é" * 41]
        self.write("names.json", json.dumps({name: i for i, name in enumerate(names)}))
        (row,) = self.through_postgres("names.json", 'xmin"; --')
        self.assertEqual(list(row.values()), list(range(len(names))))
        self.assertEqual([name for name in names if name not in row], [*SYSTEM_COLUMNS, "é" * 40, "é" * 41])

        kinds = {"b": True, "n": 10**30, "x": 1e300, "d": "2024-03-01", "t": "08:05:00", "at": "2024-03-01T08:05:00"}
        kinds |= {"o": {"a": [1]}, "l": ["x"], "none": None}
        self.write("kinds.json", json.dumps(kinds))
        self.assertEqual(self.through_postgres("kinds.json", "xmin"), [exact_json(json.dumps(kinds))])


if __name__ == "__main__":
    unittest.main()
