"""Parquet, ORC, Avro, Arrow and compression, against files that pyarrow, fastavro and Python write and read."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import subprocess
import sys
import unittest
import uuid
import zlib
from datetime import UTC, date, datetime, time
from decimal import Decimal

from support import COMMAND, COMPONENTS, SOURCE_DIR, CommandTest, needs, settings

needs_arrow = unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
needs_codecs = unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")

CSV = ("id,name\n" + "".join(f"{i},name {i * i}\n" for i in range(20_000))).encode()


def parquet(columns, **how):
    out = io.BytesIO()
    needs("pyarrow.parquet").write_table(needs("pyarrow").table(columns), out, **how)
    return out.getvalue()


def orc(columns, **how):
    out = io.BytesIO()
    needs("pyarrow.orc").write_table(needs("pyarrow").table(columns), out, **how)
    return out.getvalue()


def avro(fields, records, **how):
    out = io.BytesIO()
    schema = {"type": "record", "name": "row", "fields": [{"name": name, "type": of} for name, of in fields.items()]}
    needs("fastavro").writer(out, schema, records, **how)
    return out.getvalue()


class TypedFileTest(CommandTest):
    def check_columns(self, name, cases):
        """Each case is (what was written, firn's type, the first value as JSON); a second row is NULL."""
        self.assertEqual(self.types("infer", name), {column: case[-2] for column, case in cases.items()})
        first = {column: case[-1] for column, case in cases.items()}
        self.assertEqual(self.rows("cat", name), [first, dict.fromkeys(cases)])


@needs_arrow
class ParquetAndOrc(TypedFileTest):
    def common_cases(self):
        pa = needs("pyarrow")
        return {
            "flag": (pa.bool_(), True, "BOOLEAN", True),
            "small": (pa.int8(), -128, "NUMBER(3,0)", -128),
            "int": (pa.int32(), 2**31 - 1, "NUMBER(10,0)", 2**31 - 1),
            "long": (pa.int64(), -(2**63), "NUMBER(19,0)", -(2**63)),
            "real": (pa.float32(), 1.5, "REAL", 1.5),
            "price": (pa.decimal128(5, 2), Decimal("-1.10"), "NUMBER(5,2)", Decimal("-1.10")),
            "day": (pa.date32(), date(1, 1, 1), "DATE", "0001-01-01"),
            "fine": (pa.timestamp("ns"), 1, "TIMESTAMP_NTZ", "1970-01-01T00:00:00.000000001"),
            "instant": (pa.timestamp("ms", "UTC"), 1250, "TIMESTAMP_TZ", "1970-01-01T00:00:01.25+00:00"),
            "text": (pa.string(), "007", "TEXT", "007"),
            "bytes": (pa.binary(), b"\0\xff", "BINARY", "00FF"),
            "list": (pa.list_(pa.int16()), [1, None], "ARRAY", [1, None]),
            "struct": (pa.struct({"a": pa.date32()}), {"a": date(2024, 3, 31)}, "OBJECT", {"a": "2024-03-31"}),
            "map": (pa.map_(pa.int32(), pa.string()), [(1, "x")], "OBJECT", {"1": "x"}),
        }

    def arrays(self, cases):
        return {column: needs("pyarrow").array([case[1], None], case[0]) for column, case in cases.items()}

    def test_parquet_types(self):
        pa = needs("pyarrow")
        wide, key = "1" * 45 + ".5", uuid.UUID(int=255)
        cases = self.common_cases() | {
            "unsigned": (pa.uint64(), 2**64 - 1, "NUMBER(20,0)", 2**64 - 1),
            "wide": (pa.decimal256(50, 1), Decimal(wide), "TEXT", wide),
            "time": (pa.time32("ms"), 1500, "TIME", "00:00:01.5"),
            "uuid": (pa.uuid(), key.bytes, "TEXT", str(key)),
            "kind": (pa.dictionary(pa.int8(), pa.string()), "a", "TEXT", "a"),
            "took": (pa.duration("s"), 90, "OBJECT", {"seconds": 90}),
            "nothing": (pa.null(), None, "TEXT", None),
        }
        self.check_columns(self.write("a.parquet", parquet(self.arrays(cases))), cases)
        self.assertIn("50 digits", self.firn("infer", "a.parquet").stderr)

    def test_orc_types(self):
        cases = self.common_cases()
        self.check_columns(self.write("a.orc", orc(self.arrays(cases))), cases)

    def test_int96_keeps_far_years_and_nanoseconds(self):
        pa = needs("pyarrow")
        columns = {"far": [datetime(9999, 12, 31)], "n": [1], "fine": pa.array([[1]], pa.list_(pa.timestamp("ns")))}
        self.write("a.parquet", parquet(columns, use_deprecated_int96_timestamps=True))
        expected = {"far": "9999-12-31T00:00:00", "n": 1, "fine": ["1970-01-01T00:00:00.000000001"]}
        self.assertEqual(self.rows("cat", "a.parquet"), [expected])

    def test_int96_that_spark_wrapped(self):
        def int96(nanos, julian_day):
            return nanos.to_bytes(8, "little", signed=True) + julian_day.to_bytes(4, "little", signed=True)

        plain = {"use_deprecated_int96_timestamps": True, "compression": "none", "use_dictionary": False}
        file = parquet({"t": [datetime(1970, 1, 1)]}, **plain)
        day = 86_400_000_000
        days, micros = divmod(2**64 - 9_089_380_393_200_000_000 - 2_440_588 * day, day)
        self.write("a.parquet", file.replace(int96(0, 2_440_588), int96(-1000 * micros, -days)))
        self.assertEqual(self.rows("cat", "a.parquet"), [{"t": "290000-12-30T23:00:00"}])

    def test_variants_that_duckdb_wrote(self):
        values = [{"a": 1, "b": ["x", None]}, {"a": "mixed", "c": {"d": True}}, {"a": 3}, [1, 2], "text"]
        rows = ", ".join(f"('{json.dumps(item)}')" for item in values)
        needs("duckdb").execute(
            f"copy (select j::json::variant v from (values {rows}) t(j)) to '{self.folder}/a.parquet'"
        )
        self.assertEqual(self.types("infer", "a.parquet"), {"v": "VARIANT"})
        self.assertEqual([row["v"] for row in self.rows("cat", "a.parquet")], values)

    def test_parquet_options(self):
        pa = needs("pyarrow")
        nanos = pa.array([datetime(1970, 1, 1, 0, 0, 1)], pa.timestamp("ns"))
        self.write("a.parquet", parquet({"b": [b"text"], "t": nanos, "s": [{"a": [1.5]}]}))
        rows = self.rows("cat", "a.parquet", *settings(BINARY_AS_TEXT=True, USE_LOGICAL_TYPE=False))
        self.assertEqual(rows, [{"b": "text", "t": 1_000_000_000, "s": {"a": [1.5]}}])
        self.assertEqual(
            self.types("infer", "a.parquet", *settings(INFER_NESTED_TYPES=True))["s"], "OBJECT(a ARRAY(REAL))"
        )

    def test_parts_keep_their_order_whatever_the_name_or_the_source(self):
        columns = {"n": list(range(5000))}
        for content in parquet(columns, row_group_size=300), orc(columns, stripe_size=100, batch_size=300):
            for words in [self.write("data", content)], [self.write("wrong.csv", content), "--threads", 5], ["-"]:
                self.assertEqual([row["n"] for row in self.rows("cat", *words, stdin=content)], columns["n"])

    def test_bad_files_are_their_own_error(self):
        columns = {"n": [i * 7919 % 10007 for i in range(3000)]}
        whole = parquet(columns, write_page_checksum=True)
        bad = {
            "cut.parquet": whole[:-20],
            "changed.parquet": whole[:500] + b"\xaa\x55" + whole[502:],
            "length.parquet": whole[:-8] + b"\xff\xff\xff\x7fPAR1",
            "text.parquet": CSV,
            "cut.orc": orc(columns)[:-20],
            "cut.avro": avro({"n": "long"}, [{"n": 1}] * 100)[:-20],
        }
        self.write("in/good.parquet", whole)
        for name, content in bad.items():
            self.refused("load", ":memory:", "t", self.write(f"in/{name}", content), saying=name)
        report = self.json("load", "db", "t", "in", *settings(ON_ERROR="SKIP_FILE"))
        self.assertEqual({error["file"] for error in report["errors"]}, {f"in/{name}" for name in bad})
        self.assertEqual([row["n"] for row in self.rows("export", "db", "t")], columns["n"])

    def test_values_that_firn_cannot_hold_are_named(self):
        pa = needs("pyarrow")
        repeated = pa.array([[("k", 1), ("k", 2)]], pa.map_(pa.string(), pa.int8()))
        for values, saying, options in [
            (pa.array([b"caf\xe9"]).view(pa.string()), ["is not UTF-8", "REPLACE_INVALID_CHARACTERS"], {}),
            (repeated, ["repeats a key", "ALLOW_DUPLICATE"], {}),
            (pa.array([2**62], pa.timestamp("ms")), ["over 292,000 years", "written again"], {}),
            (pa.array([86_400_000], pa.int32()).view(pa.time32("ms")), ["not within a day", "written again"], {}),
            ([[[[1]]]], ["nested over 2 deep", "raise MAX_NESTING"], {"MAX_NESTING": 2}),
        ]:
            with self.subTest(saying):
                self.write("a.parquet", parquet({"v": values}))
                self.refused("cat", "a.parquet", *settings(**options), saying=["a.parquet", 'column "v"', *saying])

    def test_typed_values_that_do_not_fit_are_refused_skipped_or_rescued(self):
        self.write("a.parquet", parquet({"id": ["a", "7", None]}))
        self.firn("sql", "db", "CREATE TABLE t (id INT NOT NULL)")
        errors = self.json("load", "db", "t", "a.parquet", *settings(ON_ERROR="CONTINUE"))["errors"]
        self.assertEqual(
            [(error["row"], error["error"]) for error in errors],
            [(1, "'a' does not fit NUMBER(38,0)"), (3, "the value is NULL, but the column is NOT NULL")],
        )
        self.assertEqual(self.rows("export", "db", "t"), [{"ID": 7}])
        self.firn("load", "db", "r", self.write("a.csv", "id\n1\n"))
        self.firn("load", "db", "r", "a.parquet", *settings(EVOLUTION="rescue"))
        self.assertEqual([row["_rescued"] for row in self.rows("export", "db", "r")][:2], [None, {"id": "a"}])

    def test_every_parquet_codec_is_written(self):
        self.firn("load", "db", "t", self.write("a.csv", "n\n1\n"))
        for codec in "GZIP", "BROTLI", "LZ4", "NONE":
            self.firn("export", "db", "t", "-o", "t.parquet", *settings(COMPRESSION=codec))
            written = needs("pyarrow.parquet").ParquetFile(self.folder / "t.parquet")
            self.assertEqual(written.metadata.row_group(0).column(0).compression, codec.replace("NONE", "UNCOMPRESSED"))
            self.assertEqual(written.read().to_pylist(), [{"n": 1}])

    def test_a_row_with_a_repeated_name_is_no_object(self):
        self.write("a.parquet", parquet(needs("pyarrow").table([[1], [2]], names=["a", "a"])))
        self.refused("cat", "a.parquet", *settings(RECORD_COLUMN="v"), saying=["a.parquet", "have one name"])

    def test_a_table_evolves_through_every_format(self):
        pa = needs("pyarrow")
        files = {
            "1.csv": "id,price,day\n1,9.5,2024-03-31\n",
            "2.parquet": parquet({"ID": pa.array([2], pa.int32()), "note": ["b"]}),
            "3.parquet": parquet({"price": [Decimal("100.25")], "day": [datetime(2024, 4, 1, 8, 5)]}),
            "4.json": '{"id": 4, "tags": ["x"]}',
            "5.avro": avro(
                {"id": "long", "tags": {"type": "array", "items": "int"}, "ok": "boolean"},
                [{"id": 5, "tags": [5], "ok": True}],
            ),
        }
        for name, content in files.items():
            self.assertTrue(self.json("load", "db", "t", self.write(name, content))["changes"] or name == "1.csv")
        types = {"id": "NUMBER(19,0)", "price": "NUMBER(5,2)", "day": "TIMESTAMP_NTZ"}
        self.assertEqual(self.types("describe", "db", "t"), types | {"note": "TEXT", "tags": "ARRAY", "ok": "BOOLEAN"})
        rows = [
            {name: item for name, item in row.items() if item is not None} for row in self.rows("export", "db", "t")
        ]
        self.assertEqual(
            rows,
            [
                {"id": 1, "price": 9.5, "day": "2024-03-31T00:00:00"},
                {"id": 2, "note": "b"},
                {"price": 100.25, "day": "2024-04-01T08:05:00"},
                {"id": 4, "tags": ["x"]},
                {"id": 5, "tags": [5], "ok": True},
            ],
        )


class Avro(TypedFileTest):
    def test_types(self):
        def logical(base, name, **more):
            return {"type": base, "logicalType": name, **more}

        moment, key = datetime(1969, 12, 31, 23, 59, 59, 250_000), uuid.UUID(int=255)
        point = {"type": "record", "name": "point", "fields": [{"name": "x", "type": ["int", "string"]}]}
        cases = {
            "flag": ("boolean", True, "BOOLEAN", True),
            "int": ("int", -(2**31), "NUMBER(10,0)", -(2**31)),
            "long": ("long", 2**63 - 1, "NUMBER(19,0)", 2**63 - 1),
            "real": ("float", 1.5, "REAL", 1.5),
            "bytes": ({"type": "fixed", "name": "two", "size": 2}, b"\0\xff", "BINARY", "00FF"),
            "enum": ({"type": "enum", "name": "suit", "symbols": ["A", "B"]}, "B", "TEXT", "B"),
            "uuid": (logical("string", "uuid"), key, "TEXT", str(key)),
            "price": (logical("bytes", "decimal", precision=30, scale=2), Decimal("-1.25"), "NUMBER(30,2)", -1.25),
            "day": (logical("int", "date"), date(2024, 3, 31), "DATE", "2024-03-31"),
            "time": (logical("long", "time-micros"), time(1, 2, 3, 4), "TIME", "01:02:03.000004"),
            "local": (logical("long", "local-timestamp-micros"), -750_000, "TIMESTAMP_NTZ", "1969-12-31T23:59:59.25"),
            "instant": (
                logical("long", "timestamp-millis"),
                moment.replace(tzinfo=UTC),
                "TIMESTAMP_TZ",
                "1969-12-31T23:59:59.25+00:00",
            ),
            "point": (point, {"x": "a"}, "OBJECT", {"x": "a"}),
            "points": ({"type": "array", "items": "point"}, [{"x": 1}], "ARRAY", [{"x": 1}]),
            "map": ({"type": "map", "values": "double"}, {"k": 0.5}, "OBJECT", {"k": 0.5}),
        }
        fields = {column: ["null", case[0]] for column, case in cases.items()} | {"either": ["int", "null", "string"]}
        cases["either"] = (None, "12", "VARIANT", "12")
        records = [{column: case[1] for column, case in cases.items()}, dict.fromkeys(cases)]
        self.check_columns(self.write("a.avro", avro(fields, records)), cases)

    def test_not_null(self):
        self.write("a.avro", avro({"a": "int", "b": ["int", "null"]}, []))
        self.assertEqual([column["NULLABLE"] for column in self.json("infer", "a.avro")], [False, True])

    def test_schemas_that_are_refused(self):
        def sized(text):
            size, digits = 2 * len(text), []
            while size > 127:
                size, digits = size >> 7, [*digits, size & 127 | 128]
            return bytes([*digits, size]) + text

        for of, saying in [
            (["null", ["int"]], "a union holds a union"),
            ({"type": "enum", "name": "e", "symbols": [1]}, "a symbol is not a string"),
            ({"type": "fixed", "name": "n" * 5000, "size": 1}, "a name has over 4096 bytes"),
            ({"type": "bytes", "logicalType": "decimal", "precision": 10**6}, "have it written as a string"),
        ]:
            with self.subTest(saying):
                schema = json.dumps({"type": "record", "name": "row", "fields": [{"name": "a", "type": of}]})
                self.write("a.avro", b"Obj\x01\x02" + sized(b"avro.schema") + sized(schema.encode()) + bytes(17))
                self.refused("cat", "a.avro", saying=["a.avro", saying])

    @needs_codecs
    def test_block_codecs(self):
        records = [{"n": i} for i in range(5000)]
        for codec in "deflate", "bzip2", "xz":
            self.write("a.avro", avro({"n": "int"}, records, codec=codec, sync_interval=500))
            self.assertEqual(self.rows("cat", "a.avro"), records)

    @needs_codecs
    def test_block_codecs_that_fastavro_lacks(self):
        pa, marker, data = needs("pyarrow"), b"m" * 16, b"\x02\x04"
        header = avro({"n": "int"}, [], sync_marker=marker)
        blocks = {
            b"snappy": pa.compress(data, "snappy", asbytes=True) + zlib.crc32(data).to_bytes(4, "big"),
            b"zstandard": pa.compress(data, "zstd", asbytes=True),
        }
        for codec, block in blocks.items():
            top = header.replace(b"\x08null", bytes([2 * len(codec)]) + codec)
            self.write("a.avro", top + bytes([4, 2 * len(block)]) + block + marker)
            self.assertEqual(self.rows("cat", "a.avro"), [{"n": 1}, {"n": 2}])


@needs_arrow
class Export(CommandTest):
    def exported(self, target, *words):
        """The table that pyarrow reads back, and the notes."""
        done = self.firn(*words, "--to", target, binary=True)
        source = needs("pyarrow").BufferReader(done.stdout)
        if target == "arrow":
            return needs("pyarrow").ipc.open_stream(source).read_all(), done.stderr
        return needs("pyarrow.parquet").ParquetFile(source).read(), done.stderr

    def test_every_type(self):
        cases = {
            "flag": ("true", "bool", True),
            "whole": ("9" * 18, "int64", 10**18 - 1),
            "big": ("9" * 19, "decimal128(19, 0)", 10**19 - 1),
            "price": ("-12.50", "decimal128(4, 2)", Decimal("-12.50")),
            "real": ("1e-3", "double", 0.001),
            "day": ('"0001-01-01"', "date32[day]", date(1, 1, 1)),
            "time": ('"23:59:59.5"', "time64[us]", time(23, 59, 59, 500_000)),
            "local": ('"9999-12-31T00:00:00"', "timestamp[us]", datetime(9999, 12, 31)),
            "zoned": ('"2024-03-31T08:05:00+02:00"', "timestamp[us, tz=UTC]", datetime(2024, 3, 31, 6, 5, tzinfo=UTC)),
            "text": ('"é"', "string", "é"),
            "object": ('{"b":1.10,"a":{}}', "string", '{"b":1.10,"a":{}}'),
            "array": ("[1,null]", "list<element: int64>", [1, None]),
            "variant": ("1e999", "string", "1e999"),
            "nothing": ("null", "string", None),
        }
        self.write("in/a.json", "{" + ",".join(f'"{name}":{case[0]}' for name, case in cases.items()) + "}\n{}\n")
        self.write("in/b.avro", avro({"bytes": "bytes"}, [{"bytes": b"\xff"}]))
        self.firn("load", "db", "t", "in")
        expected = {name: (case[1], [case[2], None, None]) for name, case in cases.items()}
        for target in "arrow", "parquet":
            for words in ("cat", "in"), ("export", "db", "t"):
                table, notes = self.exported(target, *words)
                table.validate(full=True)
                found = {field.name: (str(field.type), table[field.name].to_pylist()) for field in table.schema}
                self.assertEqual(found, expected | {"bytes": ("binary", [None, None, b"\xff"])})
                self.assertRegex(notes, "(?s)zoned.*offsets.*TIMESTAMP_EXPORT")

    def test_nanoseconds_are_kept_or_refused(self):
        fine, far = "2024-03-31T08:05:00.123456789", "9999-12-31T00:00:00"
        self.write("near.csv", f"t\n2024-01-01 00:00\n{fine}\n")
        self.write("far.csv", f"t\n{fine}\n{far}\n")
        for target in "arrow", "parquet":
            self.assertEqual(self.exported(target, "cat", "near.csv")[0]["t"][1].value, 1_711_872_300_123_456_789)
            self.refused("cat", "far.csv", "--to", target, "-o", "out", saying=[far, "TIMESTAMP_EXPORT"])
            self.assertFalse((self.folder / "out").exists())
            table, _ = self.exported(target, "cat", "far.csv", *settings(TIMESTAMP_EXPORT="TEXT"))
            self.assertEqual(table["t"].to_pylist(), [fine, far])
            table, notes = self.exported(target, "cat", "far.csv", *settings(TIMESTAMP_EXPORT="ROUND"))
            self.assertEqual(table["t"][0].as_py(), datetime(2024, 3, 31, 8, 5, 0, 123_456))
            self.assertIn("rounded", notes)

    def test_files(self):
        self.write("a.csv", CSV)
        self.firn("cat", "a.csv", "--to", "arrow", "-o", "a.arrow")
        self.assertEqual(needs("pyarrow").ipc.open_file(self.folder / "a.arrow").read_all().num_rows, 20_000)
        self.firn("load", "db", "t", "a.csv")
        self.firn("export", "db", "t", "--to", "parquet", "-o", "a.parquet", *settings(COMPRESSION="ZSTD"))
        written = needs("pyarrow.parquet").read_metadata(self.folder / "a.parquet")
        self.assertEqual(written.row_group(0).column(0).compression, "ZSTD")
        self.assertEqual(self.firn("cat", "a.parquet", "--to", "csv").stdout, CSV.decode())
        self.assertEqual(self.exported("parquet", "cat", self.write("none.csv", "a,b\n"))[0].column_names, ["a", "b"])

    def test_the_pipe_into_duckdb(self):
        needs("duckdb")
        piped = self.firn("cat", "-", "--to", "arrow", stdin='price\n"1.234,10"\n"0,20"\n', binary=True).stdout
        command = [sys.executable, SOURCE_DIR / "examples/arrow/into_duckdb.py", "select sum(price) from piped"]
        self.assertEqual(subprocess.check_output(command, input=piped), b"1234.30\n")


@needs_codecs
class Compression(CommandTest):
    def codecs(self):
        pa = needs("pyarrow")

        def through_arrow(name):
            return (
                lambda data: pa.compress(data, name, asbytes=True),
                lambda data: pa.CompressedInputStream(pa.BufferReader(data), name).read(),
            )

        return {
            "gz": (gzip.compress, gzip.decompress),
            "bz2": (bz2.compress, bz2.decompress),
            "xz": (lzma.compress, lzma.decompress),
            "deflate": (zlib.compress, zlib.decompress),
            "raw_deflate": (lambda data: zlib.compress(data, wbits=-15), lambda data: zlib.decompress(data, -15)),
            "zst": through_arrow("zstd"),
            "br": through_arrow("brotli"),
        }

    def test_in_and_out(self):
        for ending, (pack, unpack) in self.codecs().items():
            with self.subTest(ending):
                self.write(f"a.csv.{ending}", pack(CSV[:1001]) + pack(CSV[1001:]))
                self.firn("cat", f"a.csv.{ending}", "--to", "csv", "-o", f"b.csv.{ending}")
                self.assertEqual(unpack((self.folder / f"b.csv.{ending}").read_bytes()), CSV)

    def test_a_cut_off_file_is_never_a_short_one(self):
        for ending, (pack, _) in self.codecs().items():
            whole = pack(CSV)
            for size in len(whole) // 2, len(whole) - 1:
                name = self.write(f"cut.csv.{ending}", whole[:size])
                self.refused("load", ":memory:", "t", name, saying=[name, "cut off"])
        self.write("good.csv", "id,name\n1,a\n")
        self.firn("load", "db", "t", "cut.csv.gz", "good.csv", *settings(ON_ERROR="CONTINUE"))
        self.assertEqual(self.rows("export", "db", "t"), [{"id": 1, "name": "a"}])

    def test_the_first_bytes_count_for_more_than_the_name(self):
        records = [{"a": 1}]
        self.assertEqual(self.rows("cat", "-", stdin=gzip.compress(json.dumps(records).encode())), records)
        self.assertEqual(self.rows("cat", self.write("a.avro.gz", bz2.compress(avro({"a": "int"}, records)))), records)
        self.refused("infer", self.write("plain.csv.gz", CSV), saying=["plain.csv.gz", "GZIP", "COMPRESSION"])
        self.assertEqual(len(self.rows("cat", "plain.csv.gz", *settings(COMPRESSION="NONE"))), 20_000)


class WithoutArrow(CommandTest):
    def test_only_what_needs_the_module_misses_it(self):
        (self.folder / "bin").mkdir()
        alone = shutil.copy(COMMAND, self.folder / "bin")

        def run(*words):
            return subprocess.run([alone, *words], cwd=self.folder, capture_output=True, text=True, timeout=60)

        self.assertEqual(run("infer", self.write("a.csv", CSV)).returncode, 0)
        for words in ("infer", self.write("a.parquet", b"PAR1\0")), ("cat", "a.csv", "--to", "arrow"):
            done = run(*words)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("libarrow", done.stderr)
