"""JSON and XML as programs and people write them."""

import gzip
import json
import unittest
from decimal import Decimal

from support import COMPONENTS, CommandTest, settings


class JsonTest(CommandTest):
    def read(self, text, **options):
        return self.rows("cat", self.write("a.json", text), *settings(**options))

    def notes(self, text, **options):
        return self.firn("infer", self.write("a.json", text), *settings(**options)).stderr


class Numbers(JsonTest):
    def test_nan_and_infinity_as_python_writes_them(self):
        numbers = [1.5, float("nan"), float("inf"), float("-inf"), None]
        rows = self.read("".join(json.dumps({"x": x, "in": [x], "word": "NaN"}) + "\n" for x in numbers))
        shown = [Decimal("1.5"), "NaN", "inf", "-inf", None]
        self.assertEqual(rows, [{"x": x, "in": [x], "word": "NaN"} for x in shown])
        self.assertEqual(self.types("infer", "a.json"), {"x": "REAL", "in": "ARRAY", "word": "TEXT"})
        for word in ["nan", "NaNs", "-NaN", "Inf", "+Infinity", "Infinity1"]:
            self.refused("infer", self.write("a.json", f'{{"x": {word}}}'), saying="a.json:1")


class ArraysAsRows(JsonTest):
    def test_every_form_of_file(self):
        table = [["id", "tags", "id", ""], [1, ["a"], None, "x"], [2, [], 2.5, "y"]]
        rows = [{"id": 1, "tags": ["a"], "id_2": None, "c4": "x"}, {"id": 2, "tags": [], "id_2": 2.5, "c4": "y"}]
        for text in [json.dumps(table), json.dumps(table, indent=2), "\n".join(map(json.dumps, table))]:
            self.assertEqual(self.read(text), rows)
            self.assertEqual(self.notes(text), "")

    def test_a_header_or_a_row(self):
        for table, options, names, count, noted in [
            ([["name", "pop"], ["Ayr", "46490"]], {}, ["name", "pop"], 1, False),
            ([["land", "2019", "2020"], ["x", "5", "7"]], {}, ["land", "2019", "2020"], 1, False),
            ([["a", "b"], ["x", "y"]], {}, ["a", "b"], 1, True),
            ([["a", "b"], ["x", "y"]], {"PARSE_HEADER": False}, ["c1", "c2"], 2, False),
            ([["a", "on"], ["x", "on"]], {}, ["c1", "c2"], 2, False),
            ([["a", "2024-01-01"], ["b", "2024-01-02"]], {}, ["c1", "c2"], 2, False),
            ([["a", "N/A"], ["b", 2]], {}, ["c1", "c2"], 2, False),
            ([["a", None], ["b", 2]], {}, ["c1", "c2"], 2, False),
            ([[1, 2], [3, 4]], {"PARSE_HEADER": True}, ["1", "2"], 1, False),
            ([[1, 2], [3, 4]], {"RECORD_COLUMN": "v"}, ["v"], 2, False),
        ]:
            with self.subTest(table):
                rows = self.read(json.dumps(table), **options)
                self.assertEqual((list(rows[0]), len(rows)), (names, count))
                self.assertEqual("PARSE_HEADER" in self.notes(json.dumps(table), **options), noted)

    def test_rows_of_another_length_or_kind_are_bad(self):
        self.refused("cat", self.write("a.json", "[[1,2],\n[3,4,5]]"), saying=["a.json:2", "3 elements"])
        self.refused("cat", self.write("a.json", '[[1,2],\n{"c1":3}]'), saying=["a.json:2", "not an array"])
        self.refused("cat", self.write("a.json", "[1,2,3]"), saying="RECORD_COLUMN")
        self.refused("cat", "a.json", *settings(STRIP_OUTER_ARRAY=False), saying="not a JSON object")
        self.assertEqual(self.read("[1]", STRIP_OUTER_ARRAY=False, PARSE_HEADER=False), [{"c1": 1}])
        self.refused("cat", self.write("a.json", "[[1,2],[3,4]"), saying="cut off")
        rows = self.read("[[1,2],[3]]", ERROR_ON_COLUMN_COUNT_MISMATCH=False)
        self.assertEqual(rows, [{"c1": 1, "c2": 2}, {"c1": 3, "c2": None}])

    def test_a_header_longer_than_the_head_and_many_blocks(self):
        names = ["n" * 70_000, "text"]
        rows = self.read(json.dumps([names] + [[i, "],[" * 9] for i in range(40_000)])[:-1] + "]", COLUMNS="text")
        self.assertEqual(rows, [{"text": "],[" * 9}] * 40_000)


class SparseKeys(JsonTest):
    """With so little memory, each block of these files is cut into several batches."""

    SMALL = settings(MEMORY_LIMIT="8MB")
    RECORDS = tuple({"id": i, f"k{i * 7 % 600}": [i, f"t{i}", [i]][i * 7 % 600 % 3]} for i in range(2000))

    def present(self, *words):
        return [{key: item for key, item in row.items() if item is not None} for row in self.rows(*words)]

    def test_every_value_stays_in_its_row(self):
        self.write("a.json", json.dumps(self.RECORDS))
        self.assertEqual(self.present("cat", "a.json", *self.SMALL), list(self.RECORDS))
        self.firn("load", "db", "t", "a.json", *self.SMALL)
        self.assertEqual(self.present("export", "db", "t"), list(self.RECORDS))

    def test_with_bad_rows_row_numbers_and_rescued_values(self):
        self.write("0.json", '{"id": -1, "at": 0}')
        self.firn("load", "db", "t", "0.json", "--type", "id=INT", "--type", "at=INT")
        lines, expected = [], [{"id": -1, "at": 0}]
        for i, record in enumerate(self.RECORDS):
            lines.append("{oops" if i % 300 == 1 else json.dumps({**record, "id": "x"} if i % 7 == 0 else record))
            rest = {key: item for key, item in record.items() if key != "id"}
            row = {"_rescued": {"id": "x", **rest}} if i % 7 == 0 else {"id": i, "_rescued": rest}
            expected += [] if i % 300 == 1 else [{**row, "at": i + 1}]
        how = settings(ON_ERROR="CONTINUE", EVOLUTION="rescue", INCLUDE_METADATA="at=METADATA$FILE_ROW_NUMBER")
        self.start(
            "load", "db", "t", self.write("a.json", "\n".join(lines)), *how, *self.SMALL, stdout=-3, stderr=-3
        ).wait()
        self.assertEqual(self.present("export", "db", "t"), expected)


class Envelopes(JsonTest):
    ITEMS = [{"id": 1, "s": 'a"]}\\'}, {"id": 2, "s": "b"}]

    def test_a_note_names_the_path(self):
        self.assertIn("RECORD_PATH=result.items ", self.notes(json.dumps({"n": 2, "result": {"items": self.ITEMS}})))
        long = json.dumps({"rows": self.ITEMS * 5000, "next": None})
        self.assertIn("RECORD_PATH=rows ", self.notes(long))
        self.refused("infer", "a.json", *settings(MAX_RECORD_SIZE="100KB"), saying="RECORD_PATH=rows ")
        self.assertEqual(len(self.read(long, RECORD_PATH="rows", MAX_RECORD_SIZE="1KB")), 10_000)

    def test_records_that_merely_hold_arrays_get_none(self):
        order = json.dumps({"items": self.ITEMS})
        for text in [f"{order}\n{order}", f"[{order}]", '{"a": [1, 2, 3, 4]}', '{"title": "a longer text", "a": [{}]}']:
            self.assertEqual(self.notes(text), "")

    def test_record_path(self):
        first, second = self.ITEMS
        decoy = {"items": [{"id": 9}], "text": '"items": ['}
        for whole in [
            json.dumps({"x": decoy, "r": {"item": [3], "items": self.ITEMS, "items2": [decoy]}}, indent=1),
            json.dumps({"r.items": self.ITEMS}),
            json.dumps([{"r": {"items": [first]}}, {"r": None}, {"r": [{"items": []}, {"items": [second]}]}]),
            "\n".join(json.dumps({"r": {"items": one}}) for one in self.ITEMS),
            '\ufeff{"\\u0072": {"items": ' + json.dumps(self.ITEMS) + "}}",
            json.dumps(
                {"pad": ["x"] * 70_000, "r": {"items": [["id", "s"], *(list(i.values()) for i in self.ITEMS)]}},
                indent=0,
            ),
        ]:
            self.assertEqual(self.read(whole, RECORD_PATH="r.items"), self.ITEMS)

    def test_record_path_loses_nothing_silently(self):
        for text, saying in [
            ('{"data": [], "meta": 1}', ["no records", "data, meta"]),
            ('{"r": [{"a": 1}]}\n{"error": "busy"}', ["a.json:2", "error"]),
            ('{"r": "none"}', ["neither"]),
            ('{"r": [{"a": 1}]', ["cut off"]),
            ('{"r": [{"a": 1}, {"a"', ["cut off"]),
            ('{"r": [{"a": 1}], {"a": 2}]}', ["a key"]),
            ('{"r": [{"a": 1}}, {"a": 2}]}', ["`]`"]),
            ('{"x": 1,\n"r": [\n{"a": 1},\n{"a": oops}]}', ["a.json:4", "oops"]),
        ]:
            self.refused("infer", self.write("a.json", text), *settings(RECORD_PATH="r"), saying=saying)


@unittest.skipUnless("xml" in COMPONENTS, "needs firn::xml")
class Xml(CommandTest):
    def texts(self, content, name="a.xml", **options):
        return [row["value"]["$"] for row in self.rows("cat", self.write(name, content), *settings(**options))]

    def test_infer_refuses_what_cat_refuses(self):
        self.refused("infer", self.write("a.xml", "<a><b>1</b>\n<b>"), saying=["a.xml:2", "cut off"])

    def test_the_declaration_names_the_encoding(self):
        for encoding, text in [("ISO-8859-1", "é"), ("windows-1252", "€"), ("Shift_JIS", "港"), ("UTF-8", "é")]:
            content = f"\n<?xml version='1.0' encoding='{encoding}'?><a>{text}</a>".encode(encoding)
            for replace in [False, True]:
                self.assertEqual(self.texts(content * 2, REPLACE_INVALID_CHARACTERS=replace), [text, text])
        self.assertEqual(self.texts('<?xml version="1.0" encoding="utf-16"?><a>é</a>'), ["é"])
        self.assertEqual(self.texts('<?xml version="1.0" encoding="utf-16"?><a>é</a>'.encode("utf-16")), ["é"])
        self.assertEqual(self.texts(b"<a>\xe9 x</a>", REPLACE_INVALID_CHARACTERS=True), ["\ufffd x"])
        latin = b"<?xml version='1.0' encoding='ISO-8859-1'?><a>\x80</a>"
        self.assertEqual(self.texts(latin, ENCODING="WINDOWS1252"), ["€"])
        self.write("a.xml", b"<a/>" + latin)
        self.refused("cat", "a.xml", *settings(REPLACE_INVALID_CHARACTERS=True), saying="another encoding")
        self.refused("cat", self.write("a.xml", latin + "<a>é</a>".encode()), saying="another encoding")

    @unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")
    def test_many_documents_in_a_stream(self):
        content = gzip.compress("".join(f"<a>{i}{' ' * 900}</a>" for i in range(500)).encode())
        self.assertEqual(self.texts(content, "a.xml.gz"), list(range(500)))
