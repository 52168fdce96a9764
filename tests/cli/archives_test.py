"""ZIP archives, as Python writes them."""

import gzip
import io
import unittest
import warnings
import zipfile

from support import COMPONENTS, CommandTest, settings


def archive(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as packed, warnings.catch_warnings(action="ignore"):
        for name, content in members.items() if isinstance(members, dict) else members:
            packed.writestr(name, content)
    return out.getvalue()


TWO = {"b/two.jsonl": '{"n": 2}\n', "b/": "", "one.csv": "n\n1\n", "__MACOSX/._one.csv": "\0\5", "_SUCCESS": ""}


@unittest.skipUnless("zip" in COMPONENTS, "needs firn::zip")
class Archives(CommandTest):
    def numbers(self, *words, **more):
        return sorted(row["n"] for row in self.rows(*words, **more))

    def test_members_are_files(self):
        for method in [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]:
            self.assertEqual(self.numbers("cat", self.write("a.ZIP", archive(TWO, method))), [1, 2])
        self.assertEqual(self.numbers("cat", "-", stdin=archive(TWO)), [1, 2])
        self.write("p.zip", archive({"day=3/x.csv": "n\n1\n"}))
        self.assertEqual(self.rows("cat", "p.zip", *settings(PARTITIONS="hive")), [{"n": 1, "day": 3}])
        if "codecs" in COMPONENTS:
            self.write("g.zip", archive({"x.csv.gz": gzip.compress(b"n\n5\n")}))
            self.assertEqual(self.numbers("cat", "g.zip"), [5])

    def test_a_large_member_and_many_small_ones(self):
        members = {f"{i}.csv": f"n\n{-i}\n" for i in range(1, 200)}
        members["big.csv"] = "n,pad\n" + "".join(f"{i},{'x' * 40}\n" for i in range(60_000))
        self.firn("load", "db", "t", self.write("a.zip", archive(members)))
        self.assertEqual(self.numbers("export", "db", "t"), list(range(-199, 60_000)))

    def test_files_and_pattern_choose_within_an_archive_that_is_named(self):
        self.write("in/a.zip", archive(TWO))
        self.write("in/c.csv", "n\n3\n")
        for location, options, numbers in [
            ("in", {}, [1, 2, 3]),
            ("in", {"PATTERN": r".*\.csv"}, [3]),
            ("in", {"FILES": "a.zip"}, [1, 2]),
            ("in/a.zip", {"FILES": "b/two.jsonl"}, [2]),
            ("in/*.zip", {"PATTERN": r".*\.csv"}, [1]),
        ]:
            self.assertEqual(self.numbers("cat", location, *settings(**options)), numbers)

    def test_history_knows_each_member(self):
        self.firn("load", "db", "t", self.write("a.zip", archive(TWO)))
        self.firn("load", "db", "t", self.write("a.zip", archive({**TWO, "new.csv": "n\n3\n"}, zipfile.ZIP_STORED)))
        self.assertEqual(self.numbers("export", "db", "t"), [1, 2, 3])
        self.write("a.zip", archive({"one.csv": "n\n9\n"}))
        self.refused("load", "db", "t", "a.zip", saying=["a.zip/one.csv", "ON_CHANGED_FILE"])
        self.firn("load", "db", "t", "a.zip", *settings(ON_CHANGED_FILE="replace"))
        self.assertEqual(self.numbers("export", "db", "t"), [2, 3, 9])

    def test_purge_takes_an_archive_only_with_all_that_is_in_it(self):
        for name, members, options, stays in [
            ("all", TWO, {}, False),
            ("some", TWO, {"FILES": "one.csv"}, True),
            ("hidden", {**TWO, ".notes": "mine"}, {}, True),
            ("bad", {**TWO, "z.json": "{"}, {"ON_ERROR": "SKIP_FILE"}, True),
        ]:
            self.write(f"{name}.zip", archive(members))
            self.start("load", "db", name, f"{name}.zip", *settings(PURGE=True, **options), stdout=-3, stderr=-3).wait()
            self.assertIn(1, self.numbers("export", "db", name))
            self.assertEqual((self.folder / f"{name}.zip").exists(), stays, name)

    def test_a_stage_keeps_the_archive_and_copy_opens_it(self):
        path = self.folder / self.write("a.zip", archive({"x.csv": "1\n", "y.csv": "2\n"}))
        self.firn("sql", "db", f'create table "t" ("n" int); put file://{path} @~ auto_compress = false')
        self.assertIn("a.zip", self.firn("sql", "db", "list @~").stdout)
        self.firn("sql", "db", 'copy into "t" from @~; copy into "t" from @~')
        self.assertEqual(self.numbers("export", "db", "t"), [1, 2])

    def test_refusals(self):
        stored = archive({"x.csv": "n\n12345\n"}, zipfile.ZIP_STORED)
        flags = stored.index(b"PK\1\2") + 8
        packed = archive({"x.csv": "n\n" + "1\n" * 300_000})
        size = packed.index(b"PK\1\2") + 24
        for content, options, saying in [
            (stored[:-10], {}, "cut off"),
            (stored.replace(b"12345", b"12346"), {}, "CRC"),
            (stored[:flags] + b"\1" + stored[flags + 1 :], {}, "encrypted"),
            (packed, {"MAX_EXPANSION": 1}, "MAX_EXPANSION"),
            (packed[:size] + b"\4\0\0\0" + packed[size + 4 :], {}, "ZIP archive"),
            (archive([("x.csv", "n\n1\n"), ("x.csv", "n\n2\n")]), {}, "two files"),
            (archive({"inner.zip": stored}), {}, "a.zip/inner.zip"),
        ]:
            with self.subTest(saying):
                self.refused("cat", self.write("a.zip", content), *settings(**options), saying=["a.zip", saying])
        self.write("a.zip", stored[:-10])
        self.write("b.zip", stored)
        done = self.start(
            "cat", ".", "--to", "csv", *settings(ON_ERROR="SKIP_FILE"), stdout=-1, stderr=-1
        ).communicate()
        self.assertEqual(done[0], b"n\n12345\n")
