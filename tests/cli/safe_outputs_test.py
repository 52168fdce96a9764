"""Output spares what firn reads and keeps, and rejects can be mended and loaded."""

import gzip
import os
import shutil
import signal
import subprocess
import unittest

from arriving import Watch, wait_until
from safety import CONTINUE, SafetyTest
from support import COMPONENTS, settings


class Outputs(SafetyTest):
    def test_no_output_replaces_an_input_under_any_name(self):
        self.delivery("in/a.csv", 1)
        (self.folder / "soft.csv").symlink_to("in/a.csv")
        (self.folder / "folder").symlink_to("in")
        os.link(self.folder / "in/a.csv", self.folder / "hard.csv")
        for target in ("in/../in/a.csv", "soft.csv", "hard.csv", "folder/a.csv", f"file://{self.folder}/in/a.csv"):
            for words in ("cat in -o", "infer in/*.csv --profile", "load db t in --rejects"):
                self.refused(*words.split(), target, saying="one of the inputs")
        with (self.folder / "in/a.csv").open() as given:
            self.assertEqual(self.start("cat", "-", "-o", "hard.csv", stdin=given, stderr=subprocess.DEVNULL).wait(), 1)
        self.assertEqual(self.text("in/a.csv"), "id\n1\n")

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_nor_does_a_step_of_a_load_or_a_new_table(self):
        self.refused("plan", "iceberg:lake", "t", self.delivery("a.csv", 1), "-o", "a.csv", saying="inputs")
        self.firn("plan", "iceberg:lake", "t", "a.csv", "-o", "plan")
        for target in ("a.csv", "plan"):
            self.refused("write", "plan", "a.csv", "-o", target, saying="inputs")
        self.load("a.csv")
        self.refused("export", "db", "t", "--to", "iceberg", "-o", "db/t", saying="firn store")

    def test_no_output_goes_into_a_store_or_a_table(self):
        self.load(self.delivery("a.csv", 1))
        self.sql("CREATE STAGE s; PUT file://a.csv @s AUTO_COMPRESS = FALSE")
        self.write("delta/_delta_log/0.json", "{}")
        (self.folder / "link").symlink_to("db/firn.log")
        for target in ("db/firn.log", "db/new.csv", "db/stages/x.csv", "link", "delta/x.csv"):
            self.refused("export", "db", "t", "--to", "csv", "-o", target, saying="inside")
            self.refused("load", "db", "t", "a.csv", "--rejects", target, saying="inside")
        for statement in ("GET @s file://db/", "COPY INTO 'file://db/stages/new/' FROM t",
                          "COPY INTO 'file://delta/new/' FROM t",
                          "CREATE STAGE d URL = 'file://delta/'; PUT file://a.csv @d"):
            self.refused("sql", "db", statement, saying="inside")
        self.assertEqual((self.ids(), self.names("delta")), ([1], ["_delta_log"]))

    def test_sql_replaces_no_file_that_it_reads(self):
        self.write("in/a.csv", "1\n2\n")
        self.sql("CREATE STAGE s URL = 'file://in/'")
        for statement in ("COPY INTO @s/a.csv FROM (SELECT $1 FROM @s LIMIT 1) SINGLE = TRUE OVERWRITE = TRUE",
                          "GET @s file://in/"):
            self.refused("sql", "db", statement, saying="inputs")
        self.assertEqual(self.text("in/a.csv"), "1\n2\n")

    def test_an_overwrite_that_fails_replaces_nothing(self):
        self.load(self.delivery("a.csv", *range(20_000)))
        unload = "COPY INTO 'file://out/' FROM ({}) OVERWRITE = TRUE MAX_FILE_SIZE = 9000"
        self.sql(unload.format("SELECT id FROM t"))
        before = {name: (self.folder / "out" / name).read_bytes() for name in self.names("out")}
        self.refused("sql", "db", unload.format("SELECT 1000 / (19999 - id) FROM t"), "--threads", 1, saying="zero")
        self.assertEqual({name: (self.folder / "out" / name).read_bytes() for name in self.names("out")}, before)
        self.sql(unload.format("SELECT id + 1 FROM t"))
        self.assertEqual(self.column("CREATE STAGE s URL = 'file://out/'; SELECT MIN($1::INT) FROM @s"), [1])

    def test_a_store_that_was_copied_by_hard_links_is_only_read(self):
        self.load(self.delivery("a.csv", 1))
        shutil.copytree(self.folder / "db", self.folder / "copy", copy_function=os.link)
        self.refused("load", "copy", "t", self.delivery("b.csv", 2), saying="hard links")
        self.assertEqual(self.ids("copy"), [1])
        shutil.rmtree(self.folder / "copy")
        self.load("b.csv")

    def test_a_drop_removes_only_folders_that_firn_made(self):
        self.sql(f"CREATE STAGE s; PUT file://{self.delivery('a.csv', 1)} @s")
        self.delivery("db/stages/mine/a.csv", 1)
        self.sql("DROP STAGE s")
        self.assertEqual(self.names("db/stages"), ["mine"])

    def test_a_read_only_file_stays(self):
        self.load(self.delivery("in/a.csv", 1))
        (self.folder / self.write("a.csv", "kept")).chmod(0o444)
        for words in (("export", "db", "t", "-o", "a.csv"), ("infer", "in", "--profile", "a.csv"),
                      ("sql", "db", "CREATE STAGE s URL = 'file://in/'; GET @s file://./"),
                      ("sql", "db", "COPY INTO 'file://a.csv' FROM t SINGLE = TRUE OVERWRITE = TRUE")):
            self.refused(*words, saying="read-only")
        self.assertEqual(self.text("a.csv"), "kept")

    def test_the_name_of_standard_output_does_not_replace_its_file(self):
        with (self.folder / self.write("log", "earlier\n")).open("a") as log:
            self.start("cat", self.delivery("a.csv", 1), "--to", "csv", "-o", "/dev/stdout", stdout=log).wait()
        self.assertEqual(self.text("log"), "earlier\nid\n1\n")

    def test_a_hangup_removes_the_draft(self):
        self.write("a.csv", "id\n" + "1\n" * 3_000_000)
        with self.start("cat", "a.csv", "--threads", 1, "-o", "out.jsonl") as cat:
            wait_until(lambda: len(self.names()) > 1)
            cat.send_signal(signal.SIGHUP)
        self.assertEqual(self.names(), ["a.csv"] if cat.returncode else ["a.csv", "out.jsonl"])

    def test_statements_that_only_read_make_no_store(self):
        self.assertEqual(self.column("SHOW TABLES; LIST @~; USE SCHEMA public; SELECT 1", db="typo"), [1])
        self.refused("sql", "typo", "SELECT * FROM t", status=2)
        self.assertEqual(self.names(), [])
        self.sql(f"SHOW TABLES; PUT file://{self.delivery('a.csv', 1)} @~")
        self.assertEqual(len(self.sql("LIST @~")), 1)

    def test_a_report_that_cannot_be_printed_says_that_the_load_is_stored(self):
        with open("/dev/full", "w") as full:
            for words in (("load", "db", "t", self.delivery("a.csv", 1)), ("sql", "db", "INSERT INTO t VALUES (2)")):
                self.assertIn(b"is stored", self.start(*words, stdout=full, stderr=subprocess.PIPE).communicate()[1])
        self.assertEqual(self.ids(), [1, 2])


class Rejects(SafetyTest):
    def setUp(self):
        super().setUp()
        self.load(self.write("first.csv", "id,qty\n1,1\n"))

    def reject(self, *words, to="bad.csv", **options):
        return self.load(*words, *CONTINUE, "--rejects", to, **options)

    def test_mended_rejects_load_with_the_options_of_their_source(self):
        sources = [
            ("a.csv", 'qty;id\r\n2;2\r\n"oops";3\r\n', {}),
            ("b.csv", "Stock list\nof May\nqty|id\n2|2\noops|3\nTotal\n", {"SKIP_HEADER": 2, "SKIP_FOOTER": 1}),
            ("c.csv", "2,2\n3,oops\n", {"MATCHING": "by_position", "PARSE_HEADER": False}),
            ("d.json", '[{"id": 2, "qty": 2},\n {"id": 3,\n "qty": "oops"}]', {}),
            ("e.csv", "qty,id;2,2;oops,3;", {"RECORD_DELIMITER": ";"}),
        ]
        for name, text, options in sources:
            with self.subTest(name):
                self.reject(self.write(name, text), to=f"bad-{name}", **options)
                self.write(f"bad-{name}", self.text(f"bad-{name}").replace('"oops"', "7").replace("oops", "7"))
                self.load(f"bad-{name}", **options)
                self.assertEqual(self.rows("export", "db", "t")[-2:], [{"id": 2, "qty": 2}, {"id": 3, "qty": 7}])

    def test_rejects_of_another_encoding_load_with_or_without_the_option(self):
        self.reject(self.write("a.csv", "id,größe\n2,ä\nx,ö\n".encode("latin-1")), ENCODING="ISO88591")
        for number, options in ((3, {"ENCODING": "ISO88591"}), (4, {})):
            self.load(self.write(f"{number}.csv", self.text("bad.csv").replace("x", str(number))), **options)
        self.assertEqual([row["größe"] for row in self.rows("export", "db", "t")], [None, "ä", "ö", "ö"])

    def test_each_layout_has_its_file_from_run_to_run(self):
        for day in "xy":
            self.write(f"{day}/1.csv", f"id,qty\n2,2\n3,{day}\n")
            self.write(f"{day}/2.csv", f"qty,id\n2,2\n{day},3\n")
            self.write(f"{day}/3.jsonl", f'{{"id": 2}}\n{{"id": "{day}"}}\n')
            self.write(f"{day}/4.csv", f"id,qty\n4,4\n5,{day}")
            self.assertIn("bad.2.csv", self.reject(day))
        self.assertEqual([self.text(name) for name in self.names() if name.startswith("bad")],
                         ["qty,id\nx,3\ny,3\n", '{"id": "x"}\n{"id": "y"}\n', "id,qty\n3,x\n5,x\n3,y\n5,y\n"])

    def test_a_run_with_nothing_new_leaves_the_file_alone(self):
        self.reject(self.write("good.csv", "id,qty\n2,2\n"))
        self.assertNotIn("bad.csv", self.names())
        self.reject(self.write("a.csv", "id,qty\n2,2\n3,x\n"), "--dry-run")
        inode = (self.folder / "bad.csv").stat().st_ino
        self.load("a.csv", "--rejects", "bad.csv", ON_ERROR="SKIP_FILE")
        self.reject("a.csv")
        self.reject("a.csv", FORCE=True)
        self.assertEqual((self.text("bad.csv"), (self.folder / "bad.csv").stat().st_ino), ("id,qty\n3,x\n", inode))

    def test_the_same_bad_row_in_another_delivery_is_saved_too(self):
        for number in (2, 4):
            self.reject(self.write(f"{number}.csv", f"id,qty\n{number},2\n3,x\n"))
        self.assertEqual(self.text("bad.csv"), "id,qty\n3,x\n3,x\n")

    def test_a_file_of_other_content_is_not_touched(self):
        self.write("bad.csv", "my notes")
        self.reject(self.write("a.csv", "id,qty\n2,2\n3,x\n"))
        self.assertEqual((self.text("bad.csv"), self.text("bad.2.csv")), ("my notes", "id,qty\n3,x\n"))

    @unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")
    def test_compressed_sources_and_rejects(self):
        for day in "xy":
            self.reject(self.write(f"{day}.csv.gz", gzip.compress(f"id,qty\n2,2\n3,{day}\n".encode())), to="bad.csv.gz")
        self.assertEqual(gzip.decompress((self.folder / "bad.csv.gz").read_bytes()), b"id,qty\n3,x\n3,y\n")

    def test_a_pipe_or_a_device_is_only_written_to(self):
        self.write("a.csv", "id,qty\n2,2\n3,x\n")
        self.refused("load", "db", "t", "a.csv", *CONTINUE, "--rejects", "/dev/full", saying="/dev/full")
        self.assertEqual(self.ids(), [1])
        os.mkfifo(self.folder / "pipe")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with self.start("load", "db", "t", "a.csv", *CONTINUE, "--rejects", "pipe", **quiet):
            self.assertEqual(self.text("pipe"), "id,qty\n3,x\n")
        self.assertEqual(self.ids(), [1, 2])

    def test_a_watcher_and_copy_save_rejects(self):
        self.write("in/a.csv", "id,qty\n2,2\n3,x\n")
        self.refused("watch", "db", "t", "in", *settings(REJECTS="in/bad.csv"), saying="watched", status=2)
        watch = Watch(self, ON_ERROR="CONTINUE", REJECTS="bad.csv")
        watch.loads()
        watch.stop()
        self.write("b.csv", "id,qty\n4,4\n5,y\n")
        self.sql("""COPY INTO t FROM 'file://b.csv' FILE_FORMAT = (SKIP_HEADER = 1)
            ON_ERROR = CONTINUE REJECTS = 'bad.csv'""")
        self.assertEqual(self.text("bad.csv"), "id,qty\n3,x\n5,y\n")
