"""Parquet and Avro as pandas, Spark and older writers leave them, and files whose declared types differ."""

import io
import json
from datetime import UTC, datetime
from decimal import Decimal

from formats_test import avro, needs_arrow, parquet
from support import CommandTest, needs, settings


@needs_arrow
class TypesThatDiffer(CommandTest):
    def parts(self, *columns):
        """Writes a file for each (type, values)."""
        pa = needs("pyarrow")
        types = {"int": pa.int64(), "real": pa.float64(), "text": pa.string(), "bytes": pa.binary()}
        return [
            self.write(f"{i}.parquet", parquet({"v": pa.array(values, types.get(of) or pa.decimal128(*of))}))
            for i, (of, values) in enumerate(columns)
        ]

    def column(self, *words):
        return [row["v"] for row in self.rows(*words)]

    def test_files_unite_by_their_values(self):
        cents, big = Decimal("1.25"), 10**36 + 1
        for number, (columns, united, values) in enumerate(
            [
                ([((38, 0), [10**36 - 1]), ((38, 2), [cents])], "NUMBER(38,2)", [10**36 - 1, cents]),
                ([((38, 0), [big]), ((38, 2), [cents])], "TEXT", [str(big), "1.25"]),
                ([("int", [7]), ((38, 30), [cents]), ((38, 1), [3])], "NUMBER(38,30)", [7, cents, 3]),
                ([("int", [2**53]), ("real", [0.5])], "REAL", [2**53, 0.5]),
                ([("int", [2**62 + 1]), ("real", [0.5])], "TEXT", [str(2**62 + 1), "0.5"]),
                ([("text", [None]), ("int", [1])], "NUMBER(19,0)", [None, 1]),
                ([((5, 2), [cents]), ("real", [None])], "NUMBER(5,2)", [cents, None]),
                ([("text", [None, "x"]), ("int", [1])], "TEXT", [None, "x", "1"]),
                ([("bytes", ["é".encode()]), ("text", ["x"])], "TEXT", ["é", "x"]),
                ([("bytes", [b"\xff"]), ("text", ["x"])], "VARIANT", ["FF", "x"]),
            ]
        ):
            with self.subTest(columns):
                names = self.parts(*columns)
                self.assertEqual(self.types("infer", *names), {"v": united})
                self.assertEqual(self.column("cat", *names), values)
                self.firn("load", "db", f"t{number}", *names)
                self.assertEqual(self.column("export", "db", f"t{number}"), values)

    def test_with_text_files_and_with_a_note(self):
        names = [*self.parts(((38, 0), [12])), self.write("a.csv", "v\n0.25\n")]
        self.assertEqual(self.types("infer", *names), {"v": "NUMBER(38,2)"})
        self.write("a.parquet", parquet({"at": [datetime(2025, 1, 2)]}))
        self.write("b.parquet", parquet({"at": [datetime(2025, 1, 2, tzinfo=UTC)]}))
        note = self.firn("infer", "a.parquet", "b.parquet").stderr
        self.assertIn('b.parquet: column "at": it is TEXT because it is TIMESTAMP_TZ here and TIMESTAMP_NTZ in a', note)

    def test_a_full_number_gains_a_scale_if_its_values_leave_room(self):
        cents = Decimal("19.99")
        names = self.parts(((38, 0), [40]), ((10, 2), [cents]), ((38, 0), [5]), ((38, 0), [10**37 + 1]))
        for name in [*names[:3], self.write("a.csv", "v\n0.125\n")]:
            self.firn("load", "db", "t", name)
        self.assertEqual(self.types("describe", "db", "t"), {"v": "NUMBER(38,3)"})
        self.refused("load", "db", "t", names[3], saying="does not fit")
        self.assertEqual(self.column("export", "db", "t"), [40, cents, 5, Decimal("0.125")])
        self.firn("load", "db", "full", names[3])
        self.refused("load", "db", "full", names[1], saying="does not fit")
        self.firn("load", "db", "both", names[0])
        self.refused("load", "db", "both", self.write("0.csv", f"v\n{10**37 + 1}\n"), names[1], saying="does not fit")

    def test_bytes_into_text_and_into_binary(self):
        text, legible, raw = self.parts(("text", ["a"]), ("bytes", [b"61"]), ("bytes", [b"\xff"]))
        self.firn("load", "db", "t", text)
        self.firn("load", "db", "t", legible)
        self.refused("load", "db", "t", raw, saying="does not fit TEXT")
        self.assertEqual(self.column("export", "db", "t"), ["a", "61"])
        self.firn("load", "db", "b", legible)
        self.firn("load", "db", "b", legible, raw, *settings(BINARY_AS_TEXT=True, FORCE=True))
        self.assertEqual(self.column("export", "db", "b"), ["3631", "3631", "FF"])


@needs_arrow
class ParquetAsItIsWritten(CommandTest):
    def test_an_empty_part_is_passed_over(self):
        self.write("out/0.parquet", parquet({"n": [1]}))
        for name in ["1.parquet", "2.orc", "3.avro"]:
            self.write(f"out/{name}", "")
        self.assertIn("1.parquet: the file has no bytes", self.firn("load", "db", "t", "out").stderr)
        self.assertEqual(self.rows("export", "db", "t"), [{"n": 1}])
        self.refused("infer", self.write("out/1.parquet", "P"), saying="Parquet")

    def test_a_named_range_index_is_a_column(self):
        for index, numbers in [
            ({"name": "lot", "start": 10, "stop": 3, "step": -3}, [10, 7, 4]),
            ({"name": None, "start": 0, "stop": 3, "step": 1}, None),
            ({"name": "lot", "start": 0, "stop": 9, "step": 1}, None),
            ({"name": "v", "start": 0, "stop": 3, "step": 1}, None),
        ]:
            about = {"pandas": json.dumps({"index_columns": [{"kind": "range", **index}]})}
            table = needs("pyarrow").table({"v": list("abc"), "w": list("def")}, metadata=about)
            self.write("a.parquet", parquet(table, row_group_size=2))
            self.assertEqual(list(self.types("infer", "a.parquet")), ["v", "w", "lot"] if numbers else ["v", "w"])
            for columns in ["lot", "w,lot"] if numbers else []:
                self.assertEqual(
                    [row["lot"] for row in self.rows("cat", "a.parquet", *settings(COLUMNS=columns))], numbers
                )

    def test_a_wide_table_is_written_one_column_after_another(self):
        rows = [{f"c{i}": row * i for i in range(60)} for row in range(3000)]
        self.write("a.json", "\n".join(map(json.dumps, rows)))
        self.firn("cat", "a.json", "--to", "parquet", "-o", "a.parquet", *settings(MEMORY_LIMIT="2MB"))
        written = needs("pyarrow.parquet").ParquetFile(self.folder / "a.parquet")
        self.assertGreater(written.num_row_groups, 1)
        self.assertEqual(written.read().to_pylist(), rows)

    def test_periods(self):
        pa = needs("pyarrow")
        cases = [  # Each frequency with a period's ordinal, and that period as pandas shows it.
            ("Y-DEC", -1, "1969"),
            ("Q-MAR", 221, "2025Q2"),
            ("M", -1, "1969-12"),
            ("W-SUN", 2879, "2025-02-24/2025-03-02"),
            ("W-WED", -30, "1969-05-29/1969-06-04"),
            ("B", 14392, "2025-03-03"),
            ("B", -4, "1969-12-26"),
            ("2D", 20146, "2025-02-27"),
            ("h", 483509, "2025-02-27T05:00:00"),
            ("15min", 29010555, "2025-02-27T05:15:00"),
            ("ns", 1740633300000000001, "2025-02-27T05:15:00.000000001"),
        ]
        about = [
            {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": json.dumps({"freq": c[0]})}
            for c in cases
        ]
        schema = pa.schema(pa.field(f"p{i}", pa.int64(), metadata=one) for i, one in enumerate(about))
        self.write("a.parquet", parquet(pa.table([[case[1], None] for case in cases], schema=schema)))
        rows = [list(row.values()) for row in self.rows("cat", "a.parquet")]
        self.assertEqual(rows, [[case[2] for case in cases], [None] * len(cases)])
        self.assertEqual(list(self.types("infer", "a.parquet").values())[4:9], ["TEXT", *["DATE"] * 3, "TIMESTAMP_NTZ"])

    def test_a_long_text_that_a_dictionary_repeats(self):
        pa = needs("pyarrow")
        count, long = 70_000, "x" * 3000
        texts = pa.DictionaryArray.from_arrays([0] * 66_000 + [1] * (count - 66_000), ["a", long])
        for keeps_dictionary in [False, True]:
            self.write(
                "a.parquet",
                parquet({"n": pa.array(range(count), pa.int32()), "v": texts}, store_schema=keeps_dictionary),
            )
            self.firn(
                "load",
                "db",
                "t",
                "a.parquet",
                *settings(MEMORY_LIMIT="8MB", MAX_RECORD_SIZE="1MB", ON_CHANGED_FILE="replace"),
            )
            found = self.firn("sql", "db", 'select count(distinct "n"), sum(length("v")) from "t"').stdout
            self.assertRegex(found, rf"\b{count}\b.*\b{66_000 + 4000 * 3000}\b")


class AvroAsItIsWritten(CommandTest):
    def test_a_default_of_nan(self):
        out = io.BytesIO()
        fields = [{"name": "x", "type": "double", "default": float("nan")}]
        needs("fastavro").writer(out, {"type": "record", "name": "r", "fields": fields}, [{"x": 1.5}])
        self.assertIn(b'"default": NaN', out.getvalue())
        self.assertEqual(self.rows("cat", self.write("a.avro", out.getvalue())), [{"x": 1.5}])

    def test_big_decimals(self):
        def encoded(unscaled, scale):
            out = io.BytesIO()
            needs("fastavro").schemaless_writer(out, "bytes", unscaled.to_bytes(20, signed=True))
            needs("fastavro").schemaless_writer(out, "int", scale)
            return {"d": out.getvalue()}

        fields = {"d": {"type": "bytes", "logicalType": "big-decimal"}}
        self.write("a.avro", avro(fields, [encoded(-1250, 3), encoded(7, -2), encoded(10**40, 1)]))
        self.assertEqual([row["d"] for row in self.rows("cat", "a.avro")], ["-1.250", "700", f"{10**39}.0"])
        self.refused("cat", self.write("a.avro", avro(fields, [{"d": b"\x08"}])), saying="damaged")
