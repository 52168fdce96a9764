"""Only whole data files are loaded, and PURGE removes only what is stored."""

import os
import unittest

from arriving import Watch, wait_until
from safety import PURGE, SafetyTest
from support import COMPONENTS, settings

UUID = "5c1d3b9e-7a44-4f0e-9d1c-0b6f6f1f2a3b"
TABLE_SIGNS = {
    "_delta_log/00000000000000000000.json": "Delta",
    ".hoodie/hoodie.properties": "Hudi",
    "metadata/v12.gz.metadata.json": "Iceberg",
    f"metadata/00003-{UUID}.metadata.json": "Iceberg",
}


class WholeFiles(SafetyTest):
    def test_a_torn_row_of_an_open_file_is_refused_on_every_way_in(self):
        self.sql("CREATE TABLE t (id INT); CREATE STAGE s URL = 'file://in/'")
        self.sql("CREATE PIPE p AS COPY INTO t FROM @s FILE_FORMAT = (SKIP_HEADER = 1)")
        with (self.folder / self.write("in/a.csv", "")).open("wb", buffering=0) as writer:
            writer.write(b"id\n1\n2")
            self.refused("load", "db", "t", "in", saying=["in/a.csv", "open for writing"])
            self.refused("sql", "db", "COPY INTO t FROM @s FILE_FORMAT = (SKIP_HEADER = 1)", saying="open for writing")
            self.sql("ALTER PIPE p REFRESH")
            writer.write(b"3")
        self.assertEqual(self.column("ALTER PIPE p REFRESH; SELECT id FROM t"), [1, 23])

    def test_an_open_file_of_whole_rows_loads_but_is_not_purged(self):
        with (self.folder / "a.csv").open("wb", buffering=0) as writer:
            writer.write(b"id\n1\n")
            self.assertIn("open for writing", self.load("a.csv", *PURGE))
        self.assertEqual((self.ids(), self.text("a.csv")), ([1], "id\n1\n"))

    def test_a_watcher_waits_for_the_writer_to_close(self):
        (self.folder / "in").mkdir()
        with (self.folder / "in/early.csv").open("wb", buffering=0) as early:
            early.write(b"id\n1\n")
            watch = Watch(self, PURGE=True)
            with (self.folder / "in/late.csv").open("wb", buffering=0) as late:
                late.write(b"id\n2")
                for i in (3, 4):
                    watch.expect(self.delivery(f"in/{i}.csv", i))
                late.write(b"0\n")
            watch.expect("in/late.csv")
            early.write(b"5\n")
        watch.expect("in/early.csv")
        watch.stop()
        self.assertEqual((self.ids(), self.names("in")), ([1, 3, 4, 5, 20], []))

    def test_drafts_are_passed_over_with_one_note_unless_they_are_named(self):
        self.delivery("in/a.csv", 1)
        for name in ("b.csv.TMP", "c.csv.part", "d.crdownload", "a.csv~", "~$a.csv", "copy.tmp/e.csv"):
            self.delivery(f"in/{name}", 2)
        for source in ("in", "in/*", "in/**/*", "./**/*.csv"):
            done = self.firn("cat", source, "--to", "csv")
            self.assertEqual((done.stdout, done.stderr.count("note: ")), ("id\n1\n", 1))
        for words in (["in/c.csv.part"], ["in/*.part"], ["in/copy.tmp"], ["in", *settings(FILES="a.csv~")]):
            self.assertEqual(self.rows("cat", *words), [{"id": 2}])
        self.assertIn("5 more", self.load("in", *PURGE))
        self.assertEqual((self.ids(), len(self.names("in"))), ([1], 6))
        self.assertEqual(self.sql("CREATE STAGE s URL = 'file://in/'; SELECT $1 FROM @s"), [])
        self.assertIn("drafts", self.notes)
        self.assertEqual(self.column("SELECT $1 FROM @s/c.csv.part"), ["id", "2"])


class Tables(SafetyTest):
    def foreign_table(self, folder, sign):
        self.write(f"{folder}/{sign}", "{}")
        return self.delivery(f"{folder}/day=1/rows.csv", 9)

    def test_any_table_below_the_source_is_passed_over(self):
        for number, (sign, kind) in enumerate(TABLE_SIGNS.items()):
            with self.subTest(sign):
                top = f"in{number}"
                rows = self.foreign_table(f"{top}/deep/t", sign)
                (self.folder / top / "link.csv").symlink_to("deep/t/day=1/rows.csv")
                self.delivery(f"{top}/x/y/z/a.csv", number)
                for source in (top, f"{top}/**/*.csv", f"{top}/*/*/*/*.csv", f"{top}/*"):
                    self.assertEqual(self.rows("cat", source), [{"id": number}])
                self.assertIn(kind, self.load(top, *PURGE))
                self.assertEqual(self.text(rows), "id\n9\n")
        self.assertEqual(self.ids(), [0, 1, 2, 3])

    def test_a_table_is_no_source_but_its_files_can_be_named(self):
        rows = self.foreign_table("t", "_delta_log/0.json")
        for source in ("t", "t/", "t/day=1"):
            self.refused("infer", source, saying=["Delta", "replaced"])
        self.refused("watch", "db", "t", "t", saying="Delta")
        for source in (rows, "t/*/*.csv"):
            self.assertIn("not purged", self.load(source, *PURGE))
        self.assertEqual((self.ids(), self.text(rows)), ([9], "id\n9\n"))
        self.refused("cat", "db", saying=["firn store", "firn export"])

    def test_data_that_only_resembles_a_table_loads(self):
        self.delivery("in/firn.log", 1)
        self.write("in/metadata/2024.metadata.json", '{"id": 2}')
        self.write("in/metadata/vendor.metadata.json", '{"id": 3}')
        self.load("in")
        self.assertEqual(self.ids(), [1, 2, 3])

    def test_a_stage_holds_no_table(self):
        rows = self.foreign_table("in/t", "_delta_log/0.json")
        self.write("in/a.csv", "1\n")
        self.sql("CREATE STAGE s; PUT file://in/a.csv @s", db="in/other")
        self.sql("CREATE TABLE t (n INT); CREATE STAGE s URL = 'file://in/'; COPY INTO t FROM @s PURGE = TRUE")
        self.assertEqual(self.column("REMOVE @s; SELECT n FROM t"), [1])
        self.assertEqual(len(self.sql("LIST @s", db="in/other")), 1)
        for statement in ("COPY INTO t FROM @s/t/", "REMOVE @s/t/day=1/rows.csv", "LIST @s/t/day"):
            self.refused("sql", "db", statement, saying="Delta")
        self.assertEqual(self.column("SELECT $1 FROM @s/t/day=1/rows.csv"), ["id", "9"])
        self.assertEqual(self.text(rows), "id\n9\n")

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_a_watcher_does_not_feed_on_its_own_table(self):
        (self.folder / "in/lake/t/data").mkdir(parents=True)
        watch = Watch(self, db="iceberg:in/lake", PURGE=True)
        for i in range(3):
            watch.expect(self.delivery(f"in/{i}.csv", i))
        watch.stop()
        self.assertEqual(self.ids("iceberg:in/lake"), [0, 1, 2])

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_a_table_that_awaits_its_first_commit_is_passed_over(self):
        self.firn("plan", "iceberg:in/lake", "t", self.delivery("in/a.csv", 1), "-o", "plan")
        (self.folder / "parts").mkdir()
        self.firn("write", "plan", "in", "-o", "parts/1.part")
        self.load("in", *PURGE)
        self.firn("commit", "parts")
        self.assertEqual((self.ids(), self.ids("iceberg:in/lake")), ([1], [1]))


class Purge(SafetyTest):
    def test_nothing_outside_the_source_is_removed(self):
        self.delivery("keep/a.csv", 1)
        self.delivery("keep2/b.csv", 2)
        self.delivery("in/real/c.csv", 3)
        (self.folder / "in/folder").symlink_to("../keep")
        (self.folder / "in/file.csv").symlink_to("../keep2/b.csv")
        (self.folder / "source").symlink_to("in")
        for source in ("source", "in/*/*.csv", "in/**/*.csv"):
            self.assertIn("outside the source", self.load(source, *PURGE))
        self.assertEqual(self.ids(), [1, 2, 3])
        self.assertEqual([self.names(each) for each in ("keep", "keep2", "in/real")], [["a.csv"], ["b.csv"], []])
        watch = Watch(self, PURGE=True)
        watch.expect(self.delivery("in/folder/d.csv", 4))
        watch.stop()
        self.assertEqual(self.names("keep"), ["a.csv", "d.csv"])

    def test_hard_links_are_all_removed(self):
        os.link(self.folder / self.delivery("in/a.csv", 1), self.folder / "in/b.csv")
        self.load("in", *PURGE)
        self.assertEqual(self.names("in"), [])

    def test_a_stored_file_goes_only_if_its_time_is_the_same(self):
        self.load(self.delivery("in/same.csv", 1), self.delivery("in/again.csv", 2, time=1000))
        self.delivery("in/again.csv", 2, time=2000)
        self.load("in", "--dry-run", *PURGE)
        self.assertEqual(self.names("in"), ["again.csv", "same.csv"])
        self.assertRegex(self.load("in", *PURGE), "(?s)again.csv.*second delivery")
        self.assertEqual((self.ids(), self.names("in")), ([1, 2], ["again.csv"]))

    def test_a_watcher_and_copy_finish_a_purge_too(self):
        self.sql("CREATE TABLE u (n INT); CREATE STAGE s URL = 'file://staged/'")
        self.write("staged/a.csv", "1\n")
        self.assertEqual(self.column("COPY INTO u FROM @s; COPY INTO u FROM @s PURGE = TRUE; SELECT n FROM u"), [1])
        self.load(self.delivery("in/a.csv", 1))
        watch = Watch(self, PURGE=True)
        wait_until(lambda: not self.names("in"))
        watch.stop()
        self.assertEqual((self.ids(), self.names("staged")), ([1], []))


class NotData(SafetyTest):
    STRANGERS = {
        "gateway.csv": "Bad Gateway\nnginx\n",
        "line.csv": "Forbidden",
        "limited.json": '{"error": "rate limited"}',
        "headless.csv": "Bo,Paris\nCy,Oslo\n",
        "wide.csv": ",".join("abcdefghijkl") + "\n" + ",".join("mnopqrstuvwx") + "\n",
    }

    def setUp(self):
        super().setUp()
        self.load(self.write("day=1/a.csv", "name,city\nAl,Rome\n"), PARTITIONS="hive")

    def test_a_file_that_matches_no_column_is_refused_under_every_policy(self):
        before = self.rows("export", "db", "t")
        for name, text in self.STRANGERS.items():
            for policy in ("widening", "additive", "rescue", "frozen"):
                words = settings(EVOLUTION=policy, PARTITIONS="hive")
                self.refused("load", "db", "t", self.write(f"day=2/{name}", text), *words, saying=name)
        self.write("day=2/good.csv", "city,size\nBern,5\n")
        self.load("day=2", ON_ERROR="SKIP_FILE", PARTITIONS="hive")
        self.assertEqual([*self.types("describe", "db", "t")], [*before[0], "size"])

    def test_the_ways_out_work(self):
        saying = ["PARSE_HEADER=false", "by_position", "REQUIRE_MATCHING_COLUMN=false"]
        self.refused("load", "db", "t", self.write("b.csv", "Bo,Paris\nCy,Oslo\n"), saying=saying)
        self.load("b.csv", PARSE_HEADER=False, MATCHING="by_position")
        self.load(self.write("c.json", '{"error": 1}'), REQUIRE_MATCHING_COLUMN=False)
        self.assertEqual([row["name"] for row in self.rows("export", "db", "t")], ["Al", "Bo", "Cy", None])

    def test_sql_takes_a_file_of_new_fields(self):
        self.write("in/a.json", '{"b": 2}')
        self.assertEqual(self.values("""CREATE TABLE u (a INT) ENABLE_SCHEMA_EVOLUTION = TRUE; COPY INTO u FROM
            'file://in/' FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE; SELECT * FROM u"""),
                         [(None, 2)])

    def test_a_part_with_no_header_is_refused_in_a_first_load(self):
        parts = self.write("p/0.csv", "bolt,count\nM4,120\n"), self.write("p/1.csv", "M6,45\nM8,12\n")
        self.refused("load", "db", "u", *parts, saying=["p/1.csv", "header"])
        self.firn("load", "db", "u", *parts, *settings(MATCHING="by_position"))
        self.assertEqual([row["count"] for row in self.rows("export", "db", "u")], [120, 45, 12])

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_a_plan_gives_such_a_file_no_columns(self):
        self.load("day=1/a.csv", db="iceberg:lake")
        self.write("in/bad.csv", self.STRANGERS["gateway.csv"])
        self.write("in/good.csv", "name\nBo\n")
        self.refused("plan", "iceberg:lake", "t", "in", "-o", "plan", saying="bad.csv")
        self.firn("plan", "iceberg:lake", "t", "in", "-o", "plan", *settings(ON_ERROR="SKIP_FILE"))
        self.firn("write", "plan", "in", "-o", "part", *settings(ON_ERROR="SKIP_FILE"))
        self.firn("commit", "part")
        self.assertEqual(self.rows("export", "iceberg:lake", "t")[1:], [{"name": "Bo", "city": None}])

    def test_an_empty_file_replaces_nothing_and_a_replace_counts_its_rows(self):
        replace = ["load", "db", "u", "b.csv", *settings(ON_CHANGED_FILE="replace")]
        self.firn("load", "db", "u", self.delivery("b.csv", 1, 2, 3))
        for nothing in ("", "\n\n", "\ufeff"):
            self.write("b.csv", nothing)
            self.assertIn("earlier rows stay", self.firn(*replace, *PURGE).stderr)
        self.delivery("b.csv", 4)
        self.assertEqual(self.json(*replace)["rows_removed"], 3)
        self.delivery("b.csv")
        self.assertIn("removed 1 earlier row", self.firn(*replace).stderr)
