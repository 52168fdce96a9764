"""Workbooks: those that other writers made, in `workbooks`, and sheets whose XML is written out here."""

import gzip
import io
import unittest
import zipfile
from decimal import Decimal
from xml.sax.saxutils import escape, quoteattr

from support import COMPONENTS, SOURCE_DIR, CommandTest, settings

KEPT = SOURCE_DIR / "tests/cli/workbooks"


def links(*pairs):
    each = (f'<Relationship Id="r{i}" Type="x/{kind}" Target="{to}"/>' for i, (kind, to) in enumerate(pairs))
    return f"<Relationships>{''.join(each)}</Relationships>"


def workbook(rows, formats=(), strings=(), before=""):
    """`rows` is XML. A cell's style `s` is the number, from 1, of its format, which is a code or a built-in number."""
    codes = (f'<numFmt numFmtId="{200 + i}" formatCode={quoteattr(f)}/>' for i, f in enumerate(formats) if f == str(f))
    styles = (f'<xf numFmtId="{200 + i if f == str(f) else f}"/>' for i, f in enumerate(formats))
    parts = {
        "_rels/.rels": links(("officeDocument", "/xl/book.xml")),
        "xl/_rels/book.xml.rels": links(("worksheet", "../S.xml"), ("styles", "f.xml"), ("sharedStrings", "t.xml")),
        "xl/book.xml": '<x:workbook><x:sheets><x:sheet name="One" r:id="r0"/></x:sheets></x:workbook>',
        "xl/f.xml": f'<s><numFmts>{"".join(codes)}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
        f'<cellXfs><xf/>{"".join(styles)}</cellXfs><dxfs><numFmt numFmtId="200" formatCode="0"/></dxfs></s>',
        "xl/t.xml": f"<sst>{''.join(f'<si>{text}</si>' for text in strings)}</sst>",
        "s.xml": f"{before}<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return out.getvalue()


def grid(*rows):
    def cell(item):
        if isinstance(item, str):
            return f'<c t="inlineStr"><is><t>{escape(item)}</t></is></c>'
        return "<c/>" if item is None else f"<c><v>{item}</v></c>"

    return "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)


@unittest.skipUnless("xlsx" in COMPONENTS, "needs firn::xlsx")
class Workbooks(CommandTest):
    def read(self, content, **options):
        return self.rows("cat", self.write("a.xlsx", content), *settings(**options))

    def test_every_writer_and_date_system_gives_the_same_table(self):
        types = ["TEXT", "TEXT", "NUMBER(3,1)", "DATE", "TIMESTAMP_NTZ", "TIME", "BOOLEAN"]
        rows = [
            ["Tern", "007", Decimal("1.1"), "2024-02-29", "2024-03-01T23:59:59.999", "06:30:00", True],
            ["Skúa <&>", None, -20, "1999-12-31", "2024-03-02T00:00:00", "00:00:01", False],
        ]
        for name in ["openpyxl", "openpyxl-1904", "shared", "inline-1904"]:
            with self.subTest(name):
                self.assertEqual(list(self.types("infer", KEPT / f"{name}.xlsx").values()), types)
                self.assertEqual([list(row.values()) for row in self.rows("cat", KEPT / f"{name}.xlsx")], rows)

    def test_a_report_with_titles_formulas_and_errors(self):
        self.firn("load", "db", "t", KEPT / "report.xlsx")
        first = {"quay": "east", "zip": "02134", "twice": 42, "share": Decimal("0.25"), "stay": "36:05:00"}
        second = {"quay": "west", "zip": "90210", "twice": None, "share": "#DIV/0!", "stay": None}
        self.assertEqual(self.rows("export", "db", "t"), [first, second])
        notes = self.firn("infer", KEPT / "report.xlsx").stderr
        for text in ["Harbour dues | Printed | Monday", "SKIP_HEADER", '"Lookup" (hidden), "Staff"', "report.xlsx:8"]:
            self.assertIn(text, notes)

    def test_sheet_by_name_or_number(self):
        for sheet in ["staff", 3]:
            rows = self.rows("cat", KEPT / "report.xlsx", *settings(SHEET=sheet))
            self.assertEqual(rows, [{"name": "Ann\r_x0041_"}])
        self.refused("cat", KEPT / "report.xlsx", *settings(SHEET=4), saying=["no sheet", '"Q1 & Q2"'])
        found = self.json("sniff", KEPT / "report.xlsx")
        self.assertEqual(found, {"TYPE": "XLSX", "SHEET": "Q1 & Q2", "SKIP_HEADER": 4, "PARSE_HEADER": True})
        self.assertEqual(*(self.rows("cat", KEPT / "report.xlsx", *settings(**how)) for how in [found, {}]))

    def test_a_format_decides_what_a_number_is_and_hides_none_of_it(self):
        cases = [
            (14, "59", "1900-02-28"),
            (14, "60", 60),
            (14, "61", "1900-03-01"),
            (14, "0", 0),
            (14, "-1", -1),
            (14, "2958465", "9999-12-31"),
            (14, "2958466", 2958466),
            (14, "45351.5", "2024-02-29T12:00:00"),
            (20, "1.25", "1900-01-01T06:00:00"),
            (22, "45351.999999999993", "2024-03-01T00:00:00"),
            (46, "0.5", "12:00:00"),
            ("[$-409]mmm\\-yy;@", "45351", "2024-02-29"),
            ("mm:ss.0", "1.1574074074074073E-5", "00:00:01"),
            ('0.0 "days"', "3", 3),
            ("0.0 m", "3", 3),
            ("[Red]General", "3", 3),
            ("[Magenta]#,##0_d", "3", 3),
            ("0.00E+00", "3", 3),
            ("000", "1.5", Decimal("1.5")),
            (2, "1.2345", Decimal("1.2345")),
            (0, "1.1000000000000001", Decimal("1.1")),
            (0, "0.30000000000000004", Decimal("0.30000000000000004")),
            (0, "1E-5", Decimal("0.00001")),
            (0, "9007199254740993", 9007199254740993),
        ]
        cells = "".join(f'<c s="{i + 1}"><v>{case[1]}</v></c>' for i, case in enumerate(cases))
        [row] = self.read(workbook(f"<row>{cells}</row>", [case[0] for case in cases]))
        self.assertEqual(list(row.values()), [case[2] for case in cases])

    def test_texts_stay_texts(self):
        strings = ["<r><t>a</t></r> <r><t> b</t></r><rPh><t>no</t></rPh>", "<t>_xD83D__xDE00_ _xD83D_ _x41_</t>"]
        shared = '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="str"><f>""</f><v></v></c></row>'
        rows = self.read(workbook(grid(["a", "b", "c"], ["1,200", "12", 5]) + shared, strings=strings))
        self.assertEqual(rows, [{"a": "1,200", "b": "12", "c": 5}, {"a": "a b", "b": "😀 _xD83D_ _x41_", "c": None}])

    def test_cells_beyond_the_header_get_columns(self):
        late = '<row r="900"><c r="B900"><v>2</v></c><c r="AA900"><v>3</v></c></row>'
        rows = self.read(workbook(grid([None, "n", "n", "c27"], *[[0, 1]] * 50) + late))
        self.assertEqual(rows[-1], {"c1": None, "n": 2, "n_2": None, "c27": None, "c27_2": 3})

    def test_what_is_a_title_a_header_or_a_row(self):
        for rows, options, names, count in [
            ([["Dues"], ["a", "b"], ["x", "y"]], {}, ["a", "b"], 1),
            ([["Dues"], [], ["a"], [1]], {}, ["a"], 1),
            ([["land", 2023, 2024], ["x", 5, 9]], {}, ["land", "2023", "2024"], 1),
            ([["x", 2023, 2024], ["y", 2021, 2022]], {}, ["c1", "c2", "c3"], 2),
            ([["A12", 5], [13, 6]], {}, ["c1", "c2"], 2),
            ([["a", "b"], ["x", "y", "z"], ["u", "v", "w"]], {}, ["a", "b", "c3"], 2),
            ([["x"], ["y", 1], ["z", 2]], {}, ["x", "c2"], 2),
            ([["Dues"], ["a", "b"], ["x", 1]], {"SKIP_HEADER": 0, "PARSE_HEADER": False}, ["c1", "c2"], 3),
            ([["a", "b"], ["x", 1], ["Total", 1]], {"SKIP_FOOTER": 1}, ["a", "b"], 1),
        ]:
            with self.subTest(rows):
                found = self.read(workbook(grid(*rows)), **options)
                self.assertEqual((list(found[0]), len(found)), (names, count))

    def test_many_strings_in_little_memory(self):
        count = 30_000
        rows = "".join(f'<row><c t="s"><v>{count - 1 - i}</v></c></row>' for i in range(count))
        content = workbook(rows, strings=[f"<t>text number {i}</t>" for i in range(count)])
        found = self.read(content, MEMORY_LIMIT="1MB", PARSE_HEADER=False)
        self.assertEqual([row["c1"] for row in found], [f"text number {i}" for i in reversed(range(count))])

    def test_from_a_pipe_compressed_and_in_sql(self):
        content = workbook(grid(["n"], [1]))
        self.assertEqual(self.rows("cat", "-", *settings(ENCODING="WINDOWS1252"), stdin=content), [{"n": 1}])
        if "codecs" in COMPONENTS:
            self.assertEqual(self.rows("cat", self.write("a.xlsx.gz", gzip.compress(content))), [{"n": 1}])
        path = self.folder / self.write("b.xlsx", content)
        script = f"""create table t (n int); put file://{path} @~ auto_compress = false;
                     copy into t from @~ file_format = (type = xlsx sheet = 'One')
                     match_by_column_name = case_insensitive"""
        self.firn("sql", "db", script)
        self.assertEqual(self.rows("export", "db", "T"), [{"N": 1}])

    def test_refusals(self):
        whole = workbook(grid(["n"], [1]))
        repeated = '<row><c t="s"><v>0</v></c></row>' * 40
        for content, options, saying in [
            (workbook('<row r="7"><c r="AB7"><f>1+1</f><v/></c></row>'), {}, "AB7 has never been calculated"),
            (workbook('<row r="2"/><row r="1"/>'), {}, "out of order"),
            (workbook('<row><c r="B1"/><c r="A1"/></row>'), {}, "out of order"),
            (workbook(repeated), {}, "text is missing"),
            (workbook("<row><c><v>1x</v></c></row>"), {}, "A1 holds '1x'"),
            (workbook("<row>"), {}, "not valid"),
            (workbook("", before='<!DOCTYPE a [<!ENTITY b "c">]>'), {}, "DOCTYPE"),
            (workbook(grid(["x" * 600_000])), {"MAX_EXPANSION": 1}, "MAX_EXPANSION"),
            (workbook(repeated, strings=[f"<t>{'x' * 30_000}</t>"]), {"MAX_EXPANSION": 1}, "MAX_EXPANSION"),
            (workbook(grid(["x" * 6000])), {"MAX_RECORD_SIZE": 5000}, "MAX_RECORD_SIZE"),
            (whole[:-30], {}, "cut off"),
            (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "password"),
            (b"a,b\n1,2\n", {}, "TYPE"),
        ]:
            with self.subTest(saying):
                self.refused("infer", self.write("a.xlsx", content), *settings(**options), saying=["a.xlsx", saying])
