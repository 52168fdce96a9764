"""Nested columns as structs and lists, as other systems and firn itself read them."""

import json
import random
import unittest
from datetime import date, datetime
from decimal import Decimal

from evolving import open_table
from support import COMPONENTS, CommandTest, exact_json, needs, settings

LINES = """\
{"user": {"name": "Al", "geo": {"lat": 1.5}}, "tags": ["a", null], "lines": [{"n": 1, "of": [[2], []]}]}
{"user": {"geo": null, "name": null}, "tags": [], "lines": [null, {"n": -9223372036854775808, "of": null}]}
{"user": null, "tags": null, "lines": []}
{"user": {"name": "2024-01-01", "geo": {"lat": -20}}, "tags": ["é"], "lines": null}
"""
ROWS = [exact_json(line) for line in LINES.splitlines()]


def random_values(rng, depth=0):
    """A function that gives values of one shape, and now and then a stray."""
    form = rng.choice(["object", "array"] + ["whole", "decimal", "text", "flag"] * depth)
    parts = (
        {key: random_values(rng, depth + 1) for key in rng.sample("abc", rng.randint(1, 2))}
        if depth < 3 and form in ("object", "array")
        else {}
    )
    make = {
        "object": lambda: {key: part() for key, part in parts.items() if rng.random() > 0.01},
        "array": lambda: [part() for part in list(parts.values())[:1] for _ in range(rng.randint(0, 3))],
        "whole": lambda: rng.randint(-9, 9) ** rng.choice([1, 5, 25]),
        "decimal": lambda: rng.choice([rng.random(), 2, 0.25, 1e-30]),
        "text": lambda: rng.choice(["", "7", "null", "é"]),
        "flag": lambda: rng.random() < 0.5,
    }[form]
    return lambda: None if rng.random() < 0.1 else ("stray" if rng.random() < 0.01 and depth else make())


@unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
class NestedExport(CommandTest):
    def exported(self, lines, *words):
        self.firn("cat", self.write("in.jsonl", lines), "-o", "out.parquet", *words)
        return needs("pyarrow.parquet").read_table(self.folder / "out.parquet")

    def test_duckdb_reads_structs_and_lists(self):
        self.exported(LINES)
        found = needs("duckdb").sql(f"FROM '{self.folder}/out.parquet'")
        self.assertEqual(
            [str(each) for each in found.types],
            [
                'STRUCT("name" VARCHAR, geo STRUCT(lat DECIMAL(18,1)))',
                "VARCHAR[]",
                'STRUCT(n BIGINT, "of" BIGINT[][])[]',
            ],
        )
        self.assertEqual([dict(zip(found.columns, row, strict=True)) for row in found.fetchall()], ROWS)
        self.assertEqual(self.rows("cat", "out.parquet"), ROWS)

    def test_a_query_gives_structs_unless_text_is_asked_for(self):
        query = "SELECT OBJECT_CONSTRUCT('a', 1) AS o"
        for words, value in ([], {"a": 1}), (settings(NESTED_EXPORT="TEXT"), '{"a":1}'):
            self.firn("sql", "db", query, "-o", "out.parquet", *words)
            table = needs("pyarrow.parquet").read_table(self.folder / "out.parquet")
            self.assertEqual(table.to_pylist(), [{"O": value}])

    def test_polars_reads_parquet_and_arrow(self):
        polars = needs("polars")
        self.firn("load", "db", "t", self.write("in.jsonl", LINES))
        for name, read in ("t.parquet", polars.read_parquet), ("t.arrow", polars.read_ipc):
            self.firn("export", "db", "t", "-o", name)
            found = read(self.folder / name)
            self.assertEqual(found.schema["tags"], polars.List(polars.String))
            self.assertEqual(found.to_dicts(), ROWS)

    def test_pyiceberg_reads_structs_and_lists(self):
        self.firn("cat", self.write("in.jsonl", LINES), "--to", "iceberg", "-o", "lake/t")
        table = open_table(self.folder / "lake/t")
        self.assertEqual(str(table.schema().find_type("user.geo.lat")), "decimal(18, 1)")
        # PyIceberg shows a NULL list of structs as an empty one, so the last row is checked in the data file.
        self.assertEqual(table.scan().to_arrow().to_pylist()[:3], ROWS[:3])
        self.assertEqual(needs("pyarrow.parquet").read_table(self.folder / "lake/t/data").to_pylist(), ROWS)
        self.assertEqual(self.rows("export", "iceberg:lake", "t"), ROWS)

    def test_a_load_keeps_an_iceberg_struct_for_as_long_as_it_fits(self):
        self.firn("cat", self.write("0.jsonl", '{"v": {"a": 1, "b": "x"}}'), "--to", "iceberg", "-o", "lake/t")
        self.firn("load", "iceberg:lake", "t", self.write("1.jsonl", '{"v": {"b": null, "a": 2}}'))
        expected = [{"v": {"a": 1, "b": "x"}}, {"v": {"a": 2, "b": None}}]
        self.assertCountEqual(open_table(self.folder / "lake/t").scan().to_arrow().to_pylist(), expected)
        said = self.firn("load", "iceberg:lake", "t", self.write("2.jsonl", '{"v": {"a": 3}}')).stderr
        self.assertIn("no longer have one shape", said)
        expected.append({"v": {"a": 3}})
        self.assertEqual(self.rows("export", "iceberg:lake", "t"), expected)
        texts = open_table(self.folder / "lake/t").scan().to_arrow()["v"].to_pylist()
        self.assertEqual([{"v": json.loads(text)} for text in texts], expected)

    def test_what_would_not_read_back_equal_stays_json(self):
        for values in [
            ['{"a":1,"b":null}', '{"a":1}'],
            ['{"a":1}', '{"b":1}'],
            ['[1,"1"]'],
            ['{"a":1}', "[1]"],
            ["{}"],
            ['{"a":1,"A":2}'],
            ['{"":1}'],
            ["[1e999]"],
            ["[1e+300,0.12345678901234567891]"],
            ["[" * 40 + "]" * 40],
        ]:
            with self.subTest(values):
                found = self.exported("".join(f'{{"v":{each}}}\n' for each in values))["v"].to_pylist()
                self.assertEqual([exact_json(text) for text in found], [exact_json(text) for text in values])

    def test_the_option_gives_json(self):
        found = self.exported('{"v": [1]}', *settings(NESTED_EXPORT="TEXT"))
        self.assertEqual(found.to_pylist(), [{"v": "[1]"}])

    def test_typed_members_keep_their_types(self):
        pa, parquet = needs("pyarrow"), needs("pyarrow.parquet")
        member = {
            "day": date(2024, 3, 1),
            "at": datetime(2024, 3, 1, 8),
            "raw": b"\xff",
            "x": 0.1,
            "n": Decimal("1.50"),
        }
        parquet.write_table(pa.table({"v": [[member]]}), self.folder / "in.parquet")
        self.firn("cat", "in.parquet", "-o", "out.parquet")
        self.assertEqual(parquet.read_table(self.folder / "out.parquet").to_pylist(), [{"v": [member]}])

    def test_the_last_row_decides_though_the_rows_outgrow_memory(self):
        rows = [{"id": n, "s": "" if n % 2 else None, "v": {"a": [n, n]}} for n in range(60_000)]
        for last, is_text in ({"a": [0.5]}, False), ({"b": 1}, True):
            whole = [*rows, {"id": -1, "s": "x", "v": last}]
            found = self.exported("".join(json.dumps(row) + "\n" for row in whole), *settings(MEMORY_LIMIT="1MB"))
            read = [{**row, "v": json.loads(row["v"])} if is_text else row for row in found.to_pylist()]
            self.assertTrue(read == whole)

    def test_random_values_read_back_equal(self):
        rng = random.Random(19)
        columns = {f"c{i}": random_values(rng) for i in range(120)}
        lines = "".join(json.dumps({name: make() for name, make in columns.items()}) + "\n" for _ in range(12))
        texts = {field.name for field in self.exported(lines).schema if str(field.type) == "string"}
        self.assertTrue(10 < len(texts) < 90, len(texts))
        read = [
            {name: exact_json(item) if name in texts and item else item for name, item in row.items()}
            for row in self.rows("cat", "out.parquet")
        ]
        self.assertEqual(read, [exact_json(line) for line in lines.splitlines()])


if __name__ == "__main__":
    unittest.main()
