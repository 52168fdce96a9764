"""What firn writes, firn reads back the same, in every format and with texts that tempt each detector."""

import csv
import io
import json
import os
import random
import unittest

from support import COMPONENTS, CommandTest, needs, settings

ROUNDS = int(os.environ.get("FIRN_TEST_ROUNDS", "40"))
ENDINGS = ["csv", "tsv", "jsonl"] + (["parquet"] if "arrow" in COMPONENTS else [])
NAMES = ["a", "b", "n", "Total", "450", "7", "2024-01-31", "true", "$5", "x~", "~y", "a b", "a  b", "a::b::c", "a|b",
         "#id", "[1]", "{k}", "<t>", "it's", "NA", "m"]  # fmt: skip
TEXTS = ["x", "Total", "Grand total:", "\\N", "m", "km/h", "[kg]", "---", "-+-", "(2 rows)", "Source: me.", "\x1a",
         " a", "b ", "", "'Tis", "so'", "'q'", "a\\", "x\\,y", "a\\nb", "#c", "1 x", "1  x", "2::x::y", "~z", "z~",
         "a | b\n---|---\n1 | 2", "=1+1", "sep=;"]  # fmt: skip
PIECES = ["a", "é", ",", ";", "|", "\t", '"', "'", "\n", "\r\n", " ", "#", "\\", "N"]


def random_text(rng):
    return rng.choice(TEXTS) if rng.random() < 0.8 else "".join(rng.choices(PIECES, k=rng.randrange(1, 5)))


def random_column(rng, name, count):
    """Its values. Digits stand in a text column only beside a word, as CSV has no other way to say that it is one."""
    kind = rng.choice(["number", "text", "text", "digits"])
    if kind == "text":
        words = [random_text(rng) for _ in range(rng.choice([1, 5]))]
        values = [rng.choice([*words, *words, None]) for _ in range(count)]
        values[rng.randrange(count)] = rng.choice(["x", "Total", "m"])
    elif kind == "digits":
        values = [str(rng.randrange(99)) for _ in range(count)]
        word = name if name in ("a", "b", "n", "m") else "kg"
        values[rng.choice([0, 0, rng.randrange(count)])] = rng.choice([word, "hPa", "---"])
    else:
        values = [rng.choice([None, *range(1, 9)]) for _ in range(count - 1)]
        values.append(sum(filter(None, values)))
    return values


def random_table(rng):
    names = rng.sample(NAMES, rng.choice([1, 2, 2, 3]))
    count = rng.randrange(1, 7)
    columns = {name: random_column(rng, name, count) for name in names}
    return [{name: values[row] for name, values in columns.items()} for row in range(count)]


class ReadsBack(CommandTest):
    def check(self, rows, endings):
        self.write("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        for ending in endings:
            self.firn("cat", "in.jsonl", "-o", f"out.{ending}", *settings(ESCAPE_FORMULAS="false"))
            written = (self.folder / f"out.{ending}").read_bytes()
            self.assertEqual(self.rows("cat", f"out.{ending}"), rows, written[:500])

    def test_random_tables(self):
        for seed in range(ROUNDS):
            with self.subTest(seed):
                self.check(random_table(random.Random(seed)), {"csv", ENDINGS[seed % len(ENDINGS)]})

    def test_tables_that_look_like_more_than_a_table(self):
        for names, *rows in [
            (["k", "n"], ["x", 1], ["y", 2], ["Total", 3]),
            (["k", "n"], ["x,1", 1], ["y,2", 2], ["Total", 3]),
            (["t", "v"], ["s", "m"], ["1", "2"], ["3", "4"]),
            (["t", "v"], ["1", "2"], ["t", "v"], ["3", "4"]),
            (["t", "v"], ["---", "---"], ["x", "y"]),
            (["1", "7"], [5, 6], [8, 2]),
            (["x~", "~y"], ["a~", "~b"], ["c~", "~d"]),
            (["a b"], ["1 x"], ["2 y"]),
            (["k"], ["a  b"], ["1  2"], ["3  4"]),
            (["k"], ["x"], ["\x1a"]),
        ]:
            with self.subTest(names):
                self.check([dict(zip(names, row, strict=True)) for row in rows], ["csv", "tsv"])

    def test_reals_keep_their_sign_and_their_point(self):
        for values in ("-0e0", "-0e0 1.5 1e300", "3.456e0 870e0"):
            self.write("in.jsonl", "".join(f'{{"k": "x", "r": {value}}}\n' for value in values.split()))
            for ending in ENDINGS:
                with self.subTest(values=values, ending=ending):
                    self.firn("cat", "in.jsonl", "-o", f"out.{ending}")
                    lines = self.firn("cat", f"out.{ending}", "--to", "jsonl").stdout.splitlines()
                    read = [repr(json.loads(line, parse_int=float)["r"]) for line in lines]
                    self.assertEqual(read, [repr(float(value)) for value in values.split()])

    @unittest.skipUnless("arrow" in COMPONENTS, "needs the Arrow module")
    def test_arrow_output_in_pyarrow_as_the_command_has_no_reader_for_it(self):
        ipc = needs("pyarrow.ipc")
        for seed in range(ROUNDS // 6):
            rows = random_table(random.Random(seed))
            self.write("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
            self.firn("cat", "in.jsonl", "-o", "out.arrow")
            self.assertEqual(ipc.open_file(self.folder / "out.arrow").read_all().to_pylist(), rows, seed)

    def test_python_reads_the_same_texts(self):
        rng = random.Random(1)
        texts = [random_text(rng) for _ in range(400)]
        self.check([{"n": i, "t": text} for i, text in enumerate(texts)], ["csv"])
        records = csv.reader(io.StringIO((self.folder / "out.csv").read_bytes().decode(), newline=""))
        self.assertEqual([text for _, text in records], ["t", *texts])


if __name__ == "__main__":
    unittest.main()
