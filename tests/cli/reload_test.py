"""firn reload and firn unload."""

import os
import unittest
import zipfile

from drifting import DriftTest
from support import COMPONENTS, settings


class Reload(DriftTest):
    def test_the_command_of_an_error_survives_any_name(self):
        self.load("1.csv", "id,code\n1,7\n2,1.5\n3,N/A\n")
        names = ["-x.csv", "it's $(touch ran) `touch ran`.csv", "two\nlines\\\x1b.csv"]
        for name in names:
            self.write(name, "id,code\n4,A1\n")
        self.reload_as_told(self.refused("load", "db", "t", "--", *names))
        self.assertEqual([row[1] for row in self.table()], ["7", "1.5", "N/A", "A1", "A1", "A1"])
        self.assertFalse((self.folder / "ran").exists())

    def test_a_file_that_was_skipped_has_a_command_of_its_own(self):
        self.load("in/1.csv", "id,code\n1,7\n")
        self.write("in/2.csv", "id,code\n2,A1\n")
        self.write("in/3.csv", "id,code\n3,8\n")
        flags = settings(ON_ERROR="SKIP_FILE", FILES="2.csv,3.csv")
        self.reload_as_told(self.firn("load", "db", "t", "in", *flags).stderr)
        self.assertEqual(self.table(), [[1, "7"], [3, "8"], [2, "A1"]])

    def test_a_declared_type_stays_unless_another_is_given(self):
        self.load("1.csv", "id,code\n1,7\n", "--type", "code=INT")
        self.firn("reload", "db", "t")
        self.assertEqual(self.columns()["code"], "NUMBER(38,0)")
        self.reload_as_told(self.load("2.csv", "id,code\n2,A1\n", status=1))
        self.reload_as_told(self.load("3.csv", "id,code\n3,B\n", "--type", "id=TEXT", status=2))
        self.assertEqual(self.table(), [["1", "7"], ["2", "A1"], ["3", "B"]])

    def test_a_dry_run_tells_the_changes(self):
        self.load("1.csv", "id,code\n1,7\n")
        changes = self.json("reload", "db", "t", self.write("2.csv", "id,code,new\n20,A1,x\n"), "--dry-run")["changes"]
        self.assertEqual([each["change"] for each in changes], ["WIDEN", "RETYPE", "ADD_COLUMN"])
        self.assertEqual(self.table(), [[1, 7]])

    def test_each_file_is_read_as_its_load_did(self):
        self.load("1.csv", "id|s\n1|é\n2|x\n".encode("latin-1"), *settings(ENCODING="ISO88591", NULL_IF="x"))
        self.load("2.csv", "3,x\n", *settings(PARSE_HEADER="false", MATCHING="by_position"))
        self.load("day=5/3.csv", "id,s\n4,y\n5,z,z\n", *settings(PARTITIONS="hive", ON_ERROR="CONTINUE"))
        before = self.table()
        for _ in range(2):
            self.firn("reload", "db", "t")
            self.assertEqual(self.table(), before)
        self.firn("reload", "db", "t", self.write("4.csv", "id,s\n6,y\n"), *settings(NULL_IF="y"))
        self.assertEqual(self.table(), [*before, [6, None, None]])

    def test_with_no_path_the_options_are_for_all_files(self):
        self.load("1.csv", "sold,n\n03/01/2024,1\n")
        self.firn("reload", "db", "t", *settings(DATE_FORMAT="DD/MM/YYYY"))
        self.firn("reload", "db", "t")
        self.assertEqual(self.table(), [["2024-01-03", 1]])

    def test_columns_stay_as_the_user_has_made_them(self):
        self.load("1.csv", "id,qty,secret\n1,2,s\n")
        for change in ('RENAME COLUMN "qty" TO "n"', 'DROP COLUMN "secret"', 'ADD COLUMN "note" TEXT'):
            self.firn("sql", "db", f'ALTER TABLE "t" {change}')
        for _ in range(2):
            self.firn("reload", "db", "t")
            self.assertEqual(self.rows("export", "db", "t"), [{"id": 1, "n": 2, "note": None}])

    def test_rescued_values_return_to_their_column(self):
        self.load("1.csv", "id,qty\n1,2\n")
        self.load("2.csv", "id,qty\n2,TBD\n", *settings(RESCUE="true"))
        self.firn("reload", "db", "t")
        self.assertEqual(self.table(), [[1, "2", None], [2, "TBD", None]])

    def test_rows_are_not_lost_unasked(self):
        self.load("1.csv", "id,code\n1,7\n2,A1\n3,8,8\n", *settings(ON_ERROR="CONTINUE"))
        self.refused("reload", "db", "t", "--type", "code=INT", saying="would lose rows")
        self.firn("reload", "db", "t", "--type", "code=INT", *settings(ON_ERROR="CONTINUE"))
        self.assertEqual(self.table(), [[1, 7]])

    def test_mended_rejects_are_not_stored_twice(self):
        self.load("1.csv", "id,qty\n1,2\n")
        self.load("2.csv", "id,qty\n2,five\n3,4\n", *settings(ON_ERROR="CONTINUE"), "--rejects", "bad.csv")
        self.load("bad.csv", "id,qty\n2,5\n")
        self.refused("reload", "db", "t", saying=["bad.csv", "twice"])
        self.firn("reload", "db", "t", "--type", "qty=INT")
        self.assertEqual(self.table(), [[1, 2], [3, 4], [2, 5]])

    def test_a_type_of_another_lattice_is_not_turned_into_text(self):
        self.load("1.csv", "id,at\n1,10.0.0.1\n", "--lattice", "rich")
        self.refused("reload", "db", "t", saying="lattice")
        self.assertEqual(self.json("reload", "db", "t", "--lattice", "rich")["changes"], [])

    def test_a_file_that_is_gone_or_changed_is_refused_with_a_way_out(self):
        self.load("1.csv", "id\n1\n")
        self.load("2.csv", "id\n2\n")
        self.write("2.csv", "id\n3\n")
        self.refused("reload", "db", "t", saying=["2.csv", "has changed"])
        self.firn("reload", "db", "t", "2.csv", *settings(ON_CHANGED_FILE="replace"))
        (self.folder / "1.csv").unlink()
        self.refused("reload", "db", "t", saying=["1.csv", "is gone"])
        self.firn("reload", "db", "t", self.write("backup/1.csv", "id\n1\n"))
        self.assertEqual(self.table(), [[1], [3]])

    def test_rows_from_elsewhere_are_refused_and_no_error_offers_a_reload(self):
        self.write("1.csv", "id\n1\n")
        self.write("2.csv", "id,s\nx,y\n")
        ways = {
            "insert": lambda: self.firn("sql", "insert", 'INSERT INTO "t" VALUES (5)'),
            "stream": lambda: self.firn("load", "stream", "t", "-", stdin="id\n5\n"),
            "purge": lambda: self.firn("load", "purge", "t", self.write("p.csv", "id\n5\n"), *settings(PURGE="true")),
        }
        for db, add_row in ways.items():
            self.firn("load", db, "t", "1.csv")
            add_row()
            self.refused("reload", db, "t", saying="cannot be reloaded")
            self.assertNotIn("reload", self.refused("load", db, "t", "2.csv", saying="RESCUE"))
            self.assertEqual(self.table(db), [[1], [5]])

    def test_history_stays_true(self):
        self.load("in/log.csv", "id\n1\n")
        self.load("in/old.csv", "id\n9\n")
        self.load("in/old.csv", "id\n2\n", *settings(ON_CHANGED_FILE="replace"))
        self.load("in/log.csv", "id\n1\n3\n")
        self.write("in/log.csv", "id\n1\n3\n4\n")
        self.firn("reload", "db", "t")
        self.assertEqual(self.table(), [[1], [3], [2]])
        self.firn("load", "db", "t", "in")
        os.rename(self.folder / "in", self.folder / "moved")
        self.firn("reload", "db", "t", "moved")
        self.firn("load", "db", "t", "moved")
        self.assertEqual(self.table(), [[1], [3], [4], [2]])

    @unittest.skipUnless("zip" in COMPONENTS, "needs libzip")
    def test_members_of_an_archive(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            archive.writestr("x/1.csv", "id\n1\n")
        self.firn("load", "db", "t", "a.zip")
        self.firn("reload", "db", "t", "--type", "id=TEXT")
        self.assertEqual(self.table(), [["1"]])
        self.firn("unload", "db", "t", "a.zip")
        self.assertEqual(self.table(), [])


class Keys(DriftTest):
    def setUp(self):
        super().setUp()
        self.load("a.csv", "id,state,n\n1,new,1\n2,new,1\n", "--key", "id")
        self.load("b.csv", "id,state,n\n2,sent,2\n3,new,2\n")

    def states(self):
        return sorted(row[:2] for row in self.table())

    def test_rows_replace_each_other_in_the_order_in_which_they_came(self):
        self.load("a.csv", "id,state,n\n1,new,1\n2,new,1\n3,paid,3\n")
        before = self.states()
        self.assertEqual(before, [[1, "new"], [2, "sent"], [3, "paid"]])
        for flags in (["--dry-run"], [], ["--type", "n=TEXT"]):
            self.firn("reload", "db", "t", *flags)
            self.assertEqual(self.states(), before)

    def test_a_corrected_file_keeps_its_place(self):
        self.write("a.csv", "id,state,n\n1,open,1\n2,open,1\n")
        self.firn("reload", "db", "t", "a.csv", *settings(ON_CHANGED_FILE="replace"))
        self.assertEqual(self.states(), [[1, "open"], [2, "sent"], [3, "new"]])

    def test_another_key_and_an_undo(self):
        self.firn("reload", "db", "t", "--key", "id,n")
        self.assertEqual(len(self.table()), 4)
        self.firn("undo", "db", "t")
        self.load("c.csv", "id,state,n\n1,sent,3\n")
        self.assertEqual(self.states(), [[1, "sent"], [2, "sent"], [3, "new"]])

    def test_an_unload_restores_what_was_replaced_or_refuses(self):
        os.rename(self.folder / "a.csv", self.folder / "away")
        self.refused("unload", "db", "t", "b.csv", saying=["cannot be restored", "a.csv"])
        os.rename(self.folder / "away", self.folder / "a.csv")
        self.firn("unload", "db", "t", "b.csv", "--dry-run")
        self.assertEqual(len(self.table()), 3)
        self.firn("unload", "db", "t", "b.csv")
        self.assertEqual(self.states(), [[1, "new"], [2, "new"]])

    def test_a_key_that_settles_is_compared_by_value(self):
        self.firn("load", "days", "t", self.write("1.csv", "day,n\n03/01/2024,1\n03/02/2024,1\n"), "--key", "day")
        self.firn("load", "days", "t", self.write("2.csv", "day,n\n3/2/2024,2\n03/13/2024,2\n"))
        self.assertEqual(sorted(self.table("days")), [["2024-03-01", 1], ["2024-03-02", 2], ["2024-03-13", 2]])

    def test_keys_that_settle_to_one_value_are_not_kept_twice(self):
        self.firn("load", "days", "t", self.write("1.csv", "day,n\n03/01/2024,1\n3/1/2024,2\n"), "--key", "day")
        self.reload_as_told(self.refused("load", "days", "t", self.write("2.csv", "day,n\n03/13/2024,3\n"), status=2))
        self.assertEqual(sorted(self.table("days")), [["2024-03-01", 2], ["2024-03-13", 3]])


class Unload(DriftTest):
    def setUp(self):
        super().setUp()
        for day, name in enumerate(["in/1.csv", "in/2.csv", "in/late/3.csv", "index.csv"], 1):
            self.load(name, f"id\n{day}\n")

    def ids(self):
        return [row[0] for row in self.table()]

    def test_files_folders_and_globs(self):
        (self.folder / "in/1.csv").unlink()
        for path, left in (("./in/1.csv", [2, 3, 4]), ("in/*.csv", [3, 4]), ("in", [4])):
            self.firn("unload", "db", "t", path)
            self.assertEqual(self.ids(), left)
        self.firn("load", "db", "t", "in")
        self.assertEqual(self.ids(), [4, 2, 3])

    def test_a_dry_run_counts_and_an_unknown_path_stops_all(self):
        self.load("in/2.csv", "id\n2\n5\n")
        counted = self.json("unload", "db", "t", "in/2.csv", "--dry-run")
        self.assertEqual(counted, {"files": [{"file": "in/2.csv", "rows_removed": 2}], "rows_removed": 2})
        self.refused("unload", "db", "t", "in/1.csv", "in/9.csv", saying="in/9.csv")
        self.refused("unload", "db", "t", "in", *settings(PATTERN=".*1.csv"), saying="PATTERN", status=2)
        self.assertEqual(self.ids(), [1, 2, 3, 4, 5])

    def test_a_file_that_has_moved_goes_by_its_new_path(self):
        os.rename(self.folder / "in/1.csv", self.folder / "done.csv")
        self.firn("load", "db", "t", "done.csv")
        self.load("in/1.csv", "id\n5\n")
        self.firn("unload", "db", "t", "done.csv")
        self.assertEqual(self.ids(), [2, 3, 4, 5])

    def test_a_stream_goes_by_its_name(self):
        self.firn("load", "db", "t", "-", stdin="id\n5\n")
        self.firn("unload", "db", "t", "<stdin>")
        self.assertEqual(self.ids(), [1, 2, 3, 4])

    def test_a_reload_then_drops_what_only_that_file_had(self):
        self.load("bad.csv", "id,junk\n5000,x\n")
        self.firn("unload", "db", "t", "bad.csv")
        self.firn("reload", "db", "t")
        self.assertEqual(self.columns(), {"id": "NUMBER(1,0)"})
