"""Loads that replace rows by key."""

import json
import random

from support import CommandTest, settings


class Keys(CommandTest):
    def load(self, name, text, *words):
        return self.json("load", "db", "t", self.write(name, text), *words)

    def table(self):
        return [list(row.values()) for row in self.rows("export", "db", "t")]

    def test_the_last_row_of_a_key_wins_and_the_report_counts(self):
        self.load("1.csv", "id,state\n1,new\n2,new\n", "--key", "id")
        self.write("2.csv", "id,state\n2,packed\n3,new\n2,sent\n")
        self.assertIn("1 inserted, 1 replaced", self.firn("load", "db", "t", "2.csv", "--dry-run").stdout)
        self.assertEqual(self.table(), [[1, "new"], [2, "new"]])
        done = self.json("load", "db", "t", "2.csv")
        self.assertEqual((done["rows_inserted"], done["rows_replaced"]), (1, 1))
        self.assertEqual(self.table(), [[1, "new"], [3, "new"], [2, "sent"]])

    def test_keys_compare_by_value(self):
        same = [
            ("7", "7.00"),
            ("7", "7e0"),
            ("0.0e+0", "-0.0e+0"),
            ("2024-03-01", "2024-03-01 00:00:00"),
            ("2024-03-01T12:00:00Z", "2024-03-01T14:00:00+02:00"),
            ("1" * 25, "1" * 25 + ".0"),
            ("true", "TRUE"),
            ("NA", "NA"),
        ]
        for i, (first, second) in enumerate(same):
            with self.subTest(second):
                self.firn("load", "db", f"t{i}", self.write("1.csv", f"k,n\n{first},1\n"), "--key", "k")
                self.firn("load", "db", f"t{i}", self.write("2.csv", f"k,n\n{second},2\n"))
                self.assertEqual([row["n"] for row in self.rows("export", "db", f"t{i}")], [2])

    def test_the_parts_of_a_key_stay_apart(self):
        self.load("1.csv", "a,b,n\nx,yz,1\nxy,z,2\nyz,x,3\nX,yz,4\n", "--key", "a", "--key", "b")
        self.assertEqual(len(self.table()), 4)

    def test_a_load_reads_only_the_key_and_rewrites_nothing(self):
        chance = random.Random(1)
        rows = "".join(f"{i},x{chance.randbytes(100).hex()}\n" for i in range(500))
        self.load("1.csv", "id,note\n" + rows, "--key", "id")
        self.assertIn("key: id", self.firn("describe", "db", "t").stderr)
        (segments,) = (self.folder / "db").glob("*.segments")
        stored = bytearray(segments.read_bytes())
        stored[len(stored) // 2] ^= 1  # Among the notes, so that reading them fails.
        segments.write_bytes(stored)
        self.assertEqual(self.load("2.csv", "id,note\n7,new\n")["rows_replaced"], 1)
        self.assertTrue(segments.read_bytes().startswith(stored))
        self.assertLess(segments.stat().st_size, len(stored) + 200)
        self.refused("export", "db", "t", saying="damaged")

    def test_queries_on_nested_paths_see_no_replaced_row(self):
        def lines(ids, age):
            return "".join(json.dumps({"id": i, "user": {"name": f"n{i}", "age": age(i)}}) + "\n" for i in ids)

        self.load("1.jsonl", lines(range(200), lambda i: None if i % 10 == 0 else i), "--key", "id")
        self.load("2.jsonl", lines([*range(0, 200, 10), 199], lambda i: 1))
        query = """SELECT count(*), count(user:age::INT), max(user:age::INT),
                          count_if(user:name::TEXT = 'n' || id) FROM t"""
        self.assertEqual(list(self.rows("sql", "db", query)[0].values()), [200, 200, 198, 200])
        self.assertEqual(self.rows("sql", "db", "SELECT id FROM t WHERE user:age::INT IS NULL OR user:age > 198"), [])

    def test_a_key_is_never_rescued(self):
        self.load("1.csv", "id,n\n1,1\n", "--key", "id")
        self.write("2.csv", "id,n\nTBD,1\n")
        self.assertNotIn("_rescued", self.refused("load", "db", "t", "2.csv", *settings(RESCUE="true"), saying="TBD"))

    def test_a_null_key_is_a_bad_row_in_every_format(self):
        files = {
            "empty.csv": "id,n\n1,1\n,2\n",
            "marker.csv": "id,n\n1,1\nN/A,2\n",
            "null.jsonl": '{"id": 1, "n": 1}\n{"id": null, "n": 2}\n',
            "absent.jsonl": '{"id": 1, "n": 1}\n{"n": 2}\n',
        }
        names = [self.write(name, text) for name, text in files.items()]
        for name in names:
            for _ in ("into a new table", "into one that has the key"):
                with self.subTest(name):
                    words = ("load", "db", name, name, "--key", "id", *settings(FORCE="true"))
                    self.refused(*words, saying=["id", "part of the key"])
                    self.assertEqual(self.json(*words, *settings(ON_ERROR="CONTINUE"))["files"][0]["errors_seen"], 1)
                    self.assertEqual(len(self.rows("export", "db", name)), 1)

    def test_a_text_key_may_look_like_a_missing_value(self):
        self.load("1.csv", "country,n\nNA,1\nNO,2\nUS,3\nNA,4\n", "--key", "country")
        self.assertEqual(self.table(), [["NO", 2], ["US", 3], ["NA", 4]])

    def test_a_file_must_have_the_key(self):
        self.refused("load", "db", "t", self.write("1.csv", "id,n\n1,1\n"), "--key", "idd", saying=["idd", "id, n"])
        self.load("1.csv", "id,n\n1,1\n", "--key", "id")
        self.refused("load", "db", "t", self.write("2.csv", "n,m\n1,2\n"), saying="lacks this column")
        self.refused("load", "db", "t", self.write("3.jsonl", '{"n": 1}\n'), saying="part of the key")
        self.refused("load", "db", "t", "1.csv", "--key", "n", saying="the table's key is id", status=2)

    def test_a_partition_can_be_part_of_the_key(self):
        for name in ("shop=a/1.jsonl", "shop=a/2.jsonl", "shop=b/1.jsonl"):
            self.write(f"in/{name}", json.dumps({"id": 1, "file": name}))
        self.firn("load", "db", "t", "in", "--key", "shop,id", *settings(PARTITIONS="hive"))
        self.assertEqual([row[1] for row in self.table()], ["shop=a/2.jsonl", "shop=b/1.jsonl"])

    def test_a_table_takes_a_key_only_if_its_rows_allow_it(self):
        self.load("1.csv", "id,shop,note\n1,a,x\n2,a,\n")
        self.refused("load", "db", "t", "1.csv", "--key", "shop", saying=["shop = a", "reload"], status=2)
        self.refused("load", "db", "t", "1.csv", "--key", "note", saying="NULL", status=2)
        self.firn("load", "db", "t", "1.csv", "--key", "id")
        self.load("2.csv", "id,shop,note\n1,b,y\n")
        self.assertEqual(self.table(), [[2, "a", None], [1, "b", "y"]])

    def test_a_corrected_file_loses_no_row_and_overrules_no_later_file(self):
        replace = settings(ON_CHANGED_FILE="replace")
        self.load("1.csv", "id,n\n1,1\n2,1\n5,1\n", "--key", "id")
        self.assertEqual(self.load("1.csv", "id,n\n1,1\n2,1\n", *replace)["rows_removed"], 1)
        self.load("2.csv", "id,n\n2,2\n3,2\n")
        self.load("2.csv", "id,n\n2,20\n3,20\n", *replace)
        self.refused("load", "db", "t", self.write("2.csv", "id,n\n3,30\n"), *replace, saying=["lost keys", "reload"])
        self.refused("load", "db", "t", self.write("2.csv", "id,n\n"), *replace, saying="lost keys")
        self.refused("load", "db", "t", self.write("1.csv", "id,n\n1,9\n2,9\n"), *replace, saying=["2.csv", "reload"])
        self.assertEqual(self.table(), [[1, 1], [2, 20], [3, 20]])

    def test_copy_into_follows_the_key(self):
        self.write("in/1.csv", "id,n\n1,1\n1,2\n")
        copy = "COPY INTO t FROM @s FILE_FORMAT = (TYPE = CSV SKIP_HEADER = 1)"
        self.firn("sql", "db", f"CREATE TABLE t (id INT, n INT); CREATE STAGE s URL = 'file://{self.folder}/in'")
        self.firn("sql", "db", f"{copy} KEY = ('id')")
        self.write("in/2.csv", "id,n\n2,3\n1,4\n")
        self.firn("sql", "db", copy)
        self.assertEqual(self.table(), [[2, 3], [1, 4]])
        self.assertIn("5", self.firn("sql", "db", "SELECT 5 FROM t WHERE n = 4").stdout)
        self.assertNotIn("55", self.firn("sql", "db", "SELECT 55 AS x FROM t WHERE n = 2").stdout)

    def test_a_null_key_among_typed_rows_is_a_bad_row(self):
        self.write("in/1.csv", "1,1\n0,2\n1,3\n")
        self.firn("sql", "db", f"CREATE TABLE t (id INT, n INT); CREATE STAGE s URL = 'file://{self.folder}/in'")
        copy = "COPY INTO t FROM (SELECT NULLIF($1::INT, 0), $2 FROM @s) KEY = ('id')"
        self.refused("sql", "db", copy, saying="part of the key")
        self.firn("sql", "db", f"{copy} ON_ERROR = CONTINUE")
        self.assertEqual(self.table(), [[1, 3]])

    def test_day_by_day_gives_what_one_load_gives(self):
        chance = random.Random(7)
        latest = {}
        for day in range(12):
            rows = [(chance.randrange(40), chance.randrange(10**day + 1)) for _ in range(chance.randrange(1, 30))]
            latest.update(rows)
            point = ".0" if day > 6 else ""
            self.load(f"in/{day:02}.csv", "id,n\n" + "".join(f"{k}{point},{n}\n" for k, n in rows), "--key", "id")
        self.firn("load", "db", "whole", "in", "--key", "id")
        self.assertEqual(self.rows("export", "db", "t"), self.rows("export", "db", "whole"))
        self.assertEqual(sorted(self.table()), sorted(map(list, latest.items())))
