"""Each file is stored exactly once, also when it moves."""

import os
import shutil
import unittest
import zipfile

from arriving import Watch
from safety import PURGE, SafetyTest
from support import COMPONENTS, SOURCE_DIR, settings


class Moves(SafetyTest):
    def test_the_whole_project_moves_twice_and_back(self):
        for i in range(12):
            self.delivery(f"a/in/{i}.csv", i)
        self.load("a/in", db="a/db")
        for old, new in ("ab", "bc", "ca"):
            self.move(old, new)
            self.assertRegex(self.load(f"{new}/in", db=f"{new}/db"), f"(?s)/{old}/in/0.csv.*2 more files have moved")
            self.assertNotIn("note", self.load(f"{new}/in", db=f"{new}/db"))
        self.assertEqual(self.ids("a/db"), list(range(12)))

    def test_a_moved_file_keeps_its_rows_for_a_replace_and_frees_its_path(self):
        self.load(self.delivery("in/a.csv", 1), self.delivery("in/b.csv", 2))
        self.move("in/a.csv", "done/monday.csv")
        self.load("done")
        self.load(self.delivery("in/a.csv", 3))
        self.refused("load", "db", "t", self.delivery("done/monday.csv", 4), saying="ON_CHANGED_FILE")
        self.load("done", ON_CHANGED_FILE="replace")
        self.assertEqual(self.ids(), [2, 3, 4])
        self.load(self.delivery("in/a.csv", 5), ON_CHANGED_FILE="replace")
        self.assertEqual(self.ids(), [2, 4, 5])

    def test_rotated_logs_load_once(self):
        for day in range(1, 5):
            for old, new in (("2", "3"), ("1", "2"), ("0", "1")):
                if (self.folder / f"in/{old}.csv").exists():
                    self.move(f"in/{old}.csv", f"in/{new}.csv")
            self.delivery("in/0.csv", day, time=day)
            self.load("in", ON_CHANGED_FILE="replace")
        self.assertEqual(self.ids(), [1, 2, 3, 4])

    def test_a_copy_or_a_later_delivery_loads_with_a_note(self):
        self.load(self.delivery("monday.csv", 1, time=1000))
        shutil.copy2(self.folder / "monday.csv", self.folder / "copy.csv")
        self.assertRegex(self.load("copy.csv"), "(?s)monday.csv.*SKIP_EQUAL_FILES")
        for name in ("monday.csv", "copy.csv"):
            (self.folder / name).unlink()
        self.load(self.delivery("later/monday.csv", 1, time=2000))
        self.assertEqual(self.ids(), [1, 1, 1])

    def test_each_loaded_file_accounts_for_one_that_moved(self):
        self.load(self.delivery("in/b.csv", 1, time=1000), self.delivery("in/c.csv", 1, time=1000))
        self.move("in", "out")
        self.delivery("out/a.csv", 1, time=1000)
        statuses = [each["status"] for each in self.json("load", "db", "t", "out")["files"]]
        self.assertEqual(statuses, ["LOADED", "LOAD_SKIPPED", "LOAD_SKIPPED"])

    def test_a_purged_file_has_not_moved(self):
        self.load(self.delivery("a.csv", 1, time=1000), *PURGE)
        self.load(self.delivery("b.csv", 1, time=1000))
        self.load("b.csv", *PURGE)
        self.load(self.delivery("c.csv", 1, time=1000))
        self.assertEqual(self.ids(), [1, 1, 1])
        self.move("c.csv", "d.csv")
        self.load("d.csv", *PURGE)
        self.assertEqual((self.ids(), self.names()), ([1, 1, 1], ["db"]))

    def test_equal_files_can_be_skipped_and_are_never_purged(self):
        for name, number in (("a", 1), ("b", 1), ("c", 2)):
            self.delivery(f"in/{name}.csv", number)
        self.assertIn("in/a.csv", self.load("in", *PURGE, SKIP_EQUAL_FILES=True))
        self.load(self.delivery("in/d.csv", 2), *PURGE, SKIP_EQUAL_FILES=True)
        self.assertEqual((self.ids(), self.names("in")), ([1, 2], ["b.csv", "d.csv"]))

    @unittest.skipUnless("zip" in COMPONENTS, "needs firn::zip")
    def test_the_members_of_an_archive_move_with_it(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            for name in ("1.csv", "2.csv"):
                archive.writestr(name, "id\n1\n")
        for name in ("1.csv", "2.csv"):
            self.load("a.zip", FILES=name)
        self.move("a.zip", "b.zip")
        self.refused("cat", "b.zip", "--to", "csv", "-o", "b.zip", saying="inputs")
        self.load("b.zip", *PURGE)
        self.assertEqual((self.ids(), self.names()), ([1, 1], ["db"]))

    def test_force_and_a_dry_run(self):
        self.load(self.delivery("a.csv", 1))
        self.move("a.csv", "b.csv")
        self.assertIn("has moved", self.load("b.csv", "--dry-run"))
        self.load("b.csv", FORCE=True)
        self.assertEqual(self.ids(), [1, 1])

    def test_a_watcher_follows_a_rename(self):
        self.delivery("in/a.csv", 1)
        watch = Watch(self)
        watch.expect("in/a.csv")
        self.move("in/a.csv", "in/b.csv")
        watch.expect(self.delivery("in/c.csv", 2))
        watch.stop()
        self.assertEqual(self.ids(), [1, 2])

    def test_copy_and_a_pipe_follow_a_moved_stage(self):
        self.write("a/1.csv", "1\n")
        self.sql("CREATE TABLE t (n INT); COPY INTO t FROM 'file://a/'")
        self.move("a", "b")
        self.sql("COPY INTO t FROM 'file://b/'")
        self.move("b", "c")
        self.write("c/2.csv", "2\n")
        self.sql("CREATE STAGE s URL = 'file://c/'; CREATE PIPE p AS COPY INTO t FROM @s; ALTER PIPE p REFRESH")
        self.assertEqual(self.column("ALTER PIPE p REFRESH; SELECT n FROM t"), [1, 2])

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_an_iceberg_table_and_a_load_in_steps(self):
        self.load(self.delivery("a/1.csv", 1), db="iceberg:lake")
        self.move("a", "b")
        self.delivery("b/2.csv", 2)
        self.firn("plan", "iceberg:lake", "t", "b", "-o", "plan")
        self.firn("write", "plan", "b", "-o", "part")
        for _ in range(2):
            self.firn("commit", "part")
        self.move("b", "c")
        self.load("c", db="iceberg:lake")
        self.load(self.delivery("c/1.csv", 3), db="iceberg:lake", ON_CHANGED_FILE="replace")
        self.assertEqual(self.ids("iceberg:lake"), [2, 3])


class KeptHistory(SafetyTest):
    """In both samples, a.csv held the id 1 and had the time 1000, and b.csv with 2 was purged. Neither is there."""

    def kept(self, version):
        shutil.copytree(SOURCE_DIR / f"tests/cli/kept_history_v{version}", self.folder / "db")

    def test_in_version_1_the_name_stands_in_for_the_time(self):
        self.kept(1)
        self.assertIn("not purged", self.load(self.delivery("a.csv", 1), *PURGE))
        self.assertIn("not purged", self.load("a.csv", *PURGE))
        self.load(self.delivery("other.csv", 2, time=1000))
        self.assertEqual(self.ids(), [1, 2, 2])
        self.assertTrue(self.json("check", "db")["ok"])

    def test_version_2_has_times_moves_and_purges(self):
        self.kept(2)
        self.load(self.delivery("renamed.csv", 1, time=1000), self.delivery("b.csv", 2, time=1000))
        self.assertEqual(self.ids(), [1, 2, 2])
        os.utime(self.folder / "renamed.csv", (0, 0))
        self.firn("load", "db", "t", self.delivery("renamed.csv", 3), *settings(ON_CHANGED_FILE="replace"))
        self.assertEqual(self.ids(), [2, 2, 3])
