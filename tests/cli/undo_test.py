"""Taking commits back."""

import shutil

from support import SOURCE_DIR, CommandTest, settings


class Undo(CommandTest):
    def load(self, name, text, *words):
        self.firn("load", "db", "t", self.write(name, text), *words)

    def state(self):
        history = self.json("describe", "db", "t", "--history")
        return self.rows("export", "db", "t"), self.types("describe", "db", "t"), history

    def test_rows_schema_and_history_return_and_it_says_what_went(self):
        self.load("1.csv", "id,state\n1,new\n", "--key", "id")
        before = self.state()
        self.load("2.csv", "id,state,junk\n1,wrong,x\n200,new,y\n")
        after = self.state()
        self.assertIn("would undo", self.firn("undo", "db", "t", "--dry-run").stdout)
        self.assertEqual(self.state(), after)
        said = self.firn("undo", "db", "t").stdout
        for part in ("2.csv", "junk", "from 2 rows back to 1"):
            self.assertIn(part, said)
        self.assertEqual(self.state(), before)
        self.firn("load", "db", "t", "2.csv")
        self.assertEqual(self.state()[:2], after[:2])

    def test_it_goes_back_ten_commits_or_as_many_as_are_set(self):
        for day in range(12):
            self.load(f"{day}.csv", f"id\n{day}\n")
        self.firn("load", "db", "t", "11.csv")  # A load that skips everything is no commit.
        for day in range(11, 1, -1):
            self.assertEqual([file["file"] for file in self.json("undo", "db", "t")["files"]], [f"{day}.csv"])
        self.refused("undo", "db", "t", saying="no commit left")
        self.firn("load", "db", "t", "2.csv")
        self.firn("load", "db", "t", "3.csv")
        self.firn("undo", "db", "t", "--keep", 1)
        self.assertEqual(self.json("undo", "db", "t")["rows_after"], 3)
        self.refused("undo", "db", "t", saying="its last 1")
        self.firn("sql", "db", 'ALTER TABLE "t" SET UNDO_COMMITS = 0')
        self.firn("load", "db", "t", "3.csv")
        self.refused("undo", "db", "t", saying="its last 0")

    def test_the_kept_store_has_its_key_its_removed_rows_and_its_earlier_versions(self):
        shutil.copytree(SOURCE_DIR / "tests/cli/kept_keys_v2", self.folder / "db")

        def notes():
            rows = self.rows("export", "db", "t")
            self.assertEqual(sorted(row["id"] for row in rows), [*range(1, 41), 50])
            return [row["note"] for row in rows if row["id"] in (1, 12, 13, 14, 15, 50)]

        self.firn("check", "db")
        self.load("1.csv", "id,note\n1,new\n")
        self.assertEqual(notes(), ["first", "second", "fourth", "fifth", "sixth", "new"])
        for _ in range(3):
            self.firn("undo", "db", "t")
        self.assertEqual(notes(), ["first", "first", "first", "second", "third", "fourth"])
        self.refused("undo", "db", "t", saying="its last 3")

    def test_it_tells_a_reload_from_an_unload_and_a_statement(self):
        self.load("1.csv", "id\n1\n")
        self.load("2.csv", "id\n2\n")
        before = self.state()
        self.firn("reload", "db", "t", "--type", "id=TEXT")
        self.firn("unload", "db", "t", "1.csv")
        self.firn("sql", "db", "UPDATE t SET id = 'x'")
        for said in ("statement", "removal of 1.csv", "reload of 1.csv"):
            self.assertIn(said, self.firn("undo", "db", "t").stdout)
        self.assertEqual(self.state(), before)
        self.firn("reload", "db", "t")  # The UPDATE no longer stands in its way.

    def test_merging_small_segments_is_no_commit_to_undo(self):
        for day in range(70):
            self.write(f"in/{day}.csv", f"id\n{day}\n")
        self.load("first.csv", "id\n100\n")
        self.firn("load", "db", "t", "in")
        self.assertEqual(len(self.json("undo", "db", "t")["files"]), 70)
        self.assertEqual(self.rows("export", "db", "t"), [{"id": 100}])

    def test_the_first_load_takes_its_table_along(self):
        self.load("1.csv", "id\nx\n")
        self.assertTrue(self.json("undo", "db", "t")["drops_table"])
        self.assertEqual(self.json("describe", "db"), [])

    def test_the_only_copy_is_not_lost_unannounced(self):
        self.load("1.csv", "id\n1\n")
        self.load("2.csv", "id\n2\n", *settings(PURGE="true"))
        self.refused("undo", "db", "t", saying=["2.csv", "purged", "--force"])
        self.assertEqual(len(self.rows("export", "db", "t")), 2)
        self.assertIn("no file", self.firn("undo", "db", "t", "--force").stderr)
        self.load("3.csv", "id\n3\n")
        (self.folder / "3.csv").unlink()
        self.assertIn("no file", self.firn("undo", "db", "t", "--dry-run").stderr)

    def test_statements_are_undone_and_later_comments_stay(self):
        self.firn("sql", "db", "CREATE TABLE t (a INT, b TEXT); INSERT INTO t VALUES (1, 'x')")
        self.firn("sql", "db", "ALTER TABLE t DROP COLUMN b; TRUNCATE TABLE t; ALTER TABLE t SET COMMENT = 'mine'")
        self.firn("undo", "db", "t")
        self.firn("undo", "db", "t")
        self.assertEqual(self.rows("export", "db", "t"), [{"A": 1, "B": "x"}])
        self.assertIn("mine", self.firn("sql", "db", "SHOW TABLES", "--json").stdout)
        self.firn("undo", "db", "t")
        self.refused("undo", "db", "t", saying="no commit left")
