"""What the tests share that firn never deletes, overwrites, tears or doubles data."""

import os

from sql_scripts import SqlTest
from support import settings

PURGE = settings(PURGE=True)
CONTINUE = settings(ON_ERROR="CONTINUE")


class SafetyTest(SqlTest):
    def load(self, *words, db="db", **options):
        """Loads into the table t, and returns the notes."""
        return self.firn("load", db, "t", *words, *settings(**options)).stderr

    def ids(self, db="db"):
        return sorted(row["id"] for row in self.rows("export", db, "t"))

    def delivery(self, name, *ids, time=None):
        self.write(name, "id\n" + "".join(f"{i}\n" for i in ids))
        if time is not None:
            os.utime(self.folder / name, (time, time))
        return name

    def move(self, old, new):
        (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / old).rename(self.folder / new)

    def text(self, name):
        return (self.folder / name).read_bytes().decode()

    def names(self, folder="."):
        return sorted(os.listdir(self.folder / folder))
