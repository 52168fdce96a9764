"""FLATTEN_OBJECTS, and RECORD_PATH on an envelope that is larger than the memory that firn may use."""

import json
import os
import random
import unittest
from decimal import Decimal
from subprocess import DEVNULL

from support import SANITIZED, CommandTest, settings

FLAT = settings(FLATTEN_OBJECTS="true")


def flattened(record, prefix=""):
    for key, item in record.items():
        name = prefix + key.replace("\\", "\\\\").replace(".", "\\.")
        if isinstance(item, dict):
            yield from flattened(item, name + ".")
        elif item is not None:
            yield name, item


class Flatten(CommandTest):
    def flat(self, text, *words):
        found = self.rows("cat", self.write("a.jsonl", text), *FLAT, *words)
        return [{name: item for name, item in row.items() if item is not None} for row in found]

    def test_members_are_typed_and_evolve_like_any_column(self):
        self.firn(
            "load", "db", "t", self.write("1.json", '{"u": {"born": "1990-02-01", "n": 5}, "l": [{"a": 1}]}'), *FLAT
        )
        self.firn("load", "db", "t", self.write("2.json", '{"u": {"n": 5.5, "geo": {"lat": 1}}}\n{"u": null}'), *FLAT)
        self.assertEqual(
            self.types("describe", "db", "t"),
            {"u.born": "DATE", "u.n": "NUMBER(2,1)", "l": "ARRAY", "u.geo.lat": "NUMBER(1,0)"},
        )
        self.assertEqual([row["u.n"] for row in self.rows("export", "db", "t")], [5, Decimal("5.5"), None])

    def test_no_two_paths_share_a_column(self):
        rng = random.Random(19)

        def record(depth):
            keys = rng.sample(["a", "b", "a.b", "a.", ".", "\\", "a\\", "\\.", 'q"é'], rng.randint(0, 3))
            return {
                key: record(depth + 1) if depth < 2 and rng.random() < 0.5 else rng.choice([None, 1, 2]) for key in keys
            }

        records = [record(0) for _ in range(300)]
        text = "".join(json.dumps(each, indent=rng.choice([None, 1])) + "\n" for each in records)
        self.assertEqual(self.flat(text), [dict(flattened(each)) for each in records])
        self.assertEqual(self.flat('{"a.b": 1, "a": {"b": 2}}'), [{"a\\.b": 1, "a.b": 2}])

    def test_an_expression_follows_the_path(self):
        self.firn("infer", self.write("a.json", '{"u": {"a.b": {"c": "x"}}}'), *FLAT, "--profile", "saved")
        self.assertIn('AS ($1:u."a.b".c::TEXT)', self.firn("infer", "saved", "--ddl", "external_table").stdout)

    def test_a_reload_flattens_as_the_load_did(self):
        self.firn("load", "db", "t", self.write("a.json", '{"u": {"n": 1}}'), *FLAT)
        self.firn("reload", "db", "t")
        self.assertEqual(self.rows("export", "db", "t"), [{"u.n": 1}])

    def test_a_repeated_key_is_refused_or_wins_whole(self):
        text = '{"a": {"x": 1}, "b": {"c": 1, "c": null}, "a": {"y": 2}}\n'
        self.refused("cat", self.write("a.jsonl", text), *FLAT, saying="ALLOW_DUPLICATE")
        self.assertEqual(self.flat(text, *settings(ALLOW_DUPLICATE="true")), [{"a.y": 2}])

    def test_a_broken_record_adds_no_column(self):
        text = '{"a": {"x": 1}}\n{"a": {"y": 2}, oops}\n{"a": {"z": 3}}}\n{"a": {"w": 4}}\n'
        self.assertEqual(self.flat(text, *settings(ON_ERROR="CONTINUE")), [{"a.x": 1}, {"a.w": 4}])
        self.assertEqual(list(self.types("infer", "a.jsonl", *FLAT, *settings(ON_ERROR="CONTINUE"))), ["a.x", "a.w"])

    def test_an_object_with_a_long_name_stays_whole(self):
        key = "k" * 200
        self.assertEqual(self.flat(json.dumps({key: {key: {"a": 1}}})), [{f"{key}.{key}": {"a": 1}}])

    def test_it_does_not_go_with_a_record_column(self):
        words = ("cat", self.write("a.json", '{"a": 1}'), *FLAT, *settings(RECORD_COLUMN="v"))
        self.refused(*words, saying="set one of the two", status=2)

    @unittest.skipIf(SANITIZED, "the sanitizers hold freed memory back")
    def test_an_envelope_takes_no_more_memory_when_it_is_larger(self):
        def peak_megabytes(megabytes):
            with open(self.folder / "big.json", "w") as file:
                file.write('{"skipped": "' + "s" * 1_000_000 + '", "result": {"items": [')
                for _ in range(megabytes):
                    file.write(('{"u": {"text": "' + "x" * 9_980 + '"}},') * 100)
                file.write("{}]}}")
            words = (*FLAT, *settings(RECORD_PATH="result.items", MEMORY_LIMIT="16MB"), "--threads", 1)
            process = self.start("cat", "big.json", "--to", "csv", *words, stdout=DEVNULL)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            self.assertEqual(process.returncode, 0)
            return usage.ru_maxrss / 1024

        self.assertLess(peak_megabytes(160) - peak_megabytes(40), 30)


if __name__ == "__main__":
    unittest.main()
