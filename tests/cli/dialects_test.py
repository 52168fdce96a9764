"""Files as people save them, and each CSV option, through the whole command."""

import unittest
from decimal import Decimal

from support import COMPONENTS, CommandTest, settings

# Enough rows to leave the sample, the head of the file and the first block behind.
MANY = 60_000


def table(rows):
    return [list(row.values()) for row in rows]


class Spellings(CommandTest):
    def test_one_table_saved_in_many_ways(self):
        want = [
            {"item": "bolt, small", "price": Decimal("1234.50"), "day": "2024-03-31"},
            {"item": 'pipe 5"', "price": Decimal("0.25"), "day": "2024-04-01"},
        ]
        plain = 'item,price,day\n"bolt, small",1234.50,2024-03-31\n"pipe 5""",0.25,2024-04-01\n'
        ways = {
            "plain": plain,
            "windows": "\ufeff" + plain.replace("\n", "\r\n"),
            "old mac": plain.replace("\n", "\r"),
            "empty rows": plain.replace("\n", "\n,,\n\n"),
            "trailing": plain.replace("\n", ",\n"),
            "titles": "Stock,,\nPrinted on Monday,,\n,,\n" + plain,
            "comments": "# stock\n" + plain.replace("31\n", "31\n# checked\n"),
            "backslash": plain.replace('5""', '5\\"'),
            "german": 'sep=;\nitem;price;day\nbolt, small;1.234,50;31.03.2024\npipe 5";0,25;01.04.2024',
            "tabs": 'item\tprice\tday\nbolt, small\t1,234.50\tMar 31, 2024\npipe 5"\t.25\tApr 1, 2024\n',
            "padded": 'item, price, day\n"bolt, small", "1,234.50", 3/31/2024\n"pipe 5""", "0.25", 4/1/2024\n',
        }
        for name, text in ways.items():
            with self.subTest(name):
                path = self.write("stock.csv", text)
                self.assertEqual(self.rows("cat", path), want)
                found = {key: "NONE" if value is None else value for key, value in self.json("sniff", path).items()}
                self.assertEqual(self.rows("cat", path, *settings(**found)), want)

    def test_skipped_titles_get_a_note(self):
        done = self.firn("infer", self.write("a.csv", "Stock report\n\na;b\n1;2\n"))
        self.assertIn("Stock report", done.stderr)
        self.assertIn("SKIP_HEADER", done.stderr)


class BeyondTheSample(CommandTest):
    """What first appears far down a file is read as it would be at the top."""

    def check(self, top, row, late, want):
        text = top + row * MANY + late
        for source, stdin in ((self.write("late.csv", text), ""), ("-", text)):
            rows = self.rows("cat", source, stdin=stdin)
            self.assertEqual((len(rows), list(rows[-1].values())), (MANY + 1, want))

    def test_quote(self):
        self.check("id,note\n", "1,plain\n", '2,"a,\n""b"""\n', [2, 'a,\n"b"'])

    def test_escaped_quote(self):
        self.check("id,note\n", '1,"plain"\n', '2,"say \\"hi\\",\nthen go"\n', [2, 'say "hi",\nthen go'])

    def test_stray_quote(self):
        self.check("id,note\n", '1,"plain"\n', '2,"5" pipe"\n', [2, '5" pipe'])

    def test_comment(self):
        self.check("id,note\n", "1,plain\n", "# the last one\n2,x\n", [2, "x"])

    def test_value_in_a_column_that_seemed_a_trailing_delimiter(self):
        self.check("id,note,\n", "1,plain,\n", "2,x,y\n", [2, "x", "y"])

    def test_comma_in_a_lone_column(self):
        self.check("name\n", "plain\n", "Smith, Al\n", ["Smith, Al"])

    def test_escaped_delimiter(self):
        self.check("id\tnote\n", "1\tplain\n", "2\ta\\\tb\\n\n", [2, "a\tb\\n"])

    def test_escaped_line_break(self):
        self.check("id\tnote\n", "1\tplain\n", "2\ta\\\nb\n", [2, "a\nb"])

    def test_a_given_option_stands(self):
        path = self.write("late.csv", "id,note\n" + '1,"plain"\n' * MANY + '2,"say \\"hi\\""\n')
        strict = settings(ESCAPE="NONE", ALLOW_STRAY_QUOTES="false")
        self.refused("infer", path, *strict, saying=[f"late.csv:{MANY + 2}", "ESCAPE"])


class Options(CommandTest):
    def read(self, content, **options):
        return table(self.rows("cat", self.write("a.csv", content), *settings(**options)))

    def test_splitting(self):
        self.assertEqual(self.read("a||b<>1||x|y<>", FIELD_DELIMITER="||", RECORD_DELIMITER="<>"), [[1, "x|y"]])
        self.assertEqual(self.read("a¦b\n1¦x\n", FIELD_DELIMITER="¦"), [[1, "x"]])
        self.assertEqual(self.read("a,b\n1,x\n", FIELD_DELIMITER="NONE"), [["1,x"]])
        self.assertEqual(self.read("a,b\r\n1,x\ny\r\n", RECORD_DELIMITER="\\r\\n"), [[1, "x\ny"]])
        self.assertEqual(self.read('a,b\n1,"x"\n', FIELD_OPTIONALLY_ENCLOSED_BY="NONE"), [[1, '"x"']])
        self.assertEqual(self.read('a,b\n1,"x^"y"\n', ESCAPE="^"), [[1, 'x"y']])
        self.assertEqual(self.read("a,b\n\\N,x\\,y\n", ESCAPE_UNENCLOSED_FIELD="\\"), [[None, "x,y"]])
        self.assertEqual(self.read('a,b\n x , " y " \n', TRIM_SPACE="true"), [["x", " y "]])

    def test_rows(self):
        self.assertEqual(self.read("x,y\na,b\n1,2\nsum\n", SKIP_HEADER=1, SKIP_FOOTER=1), [[1, 2]])
        self.assertEqual(self.read("a,b\nx,y\n", PARSE_HEADER="false"), [["a", "b"], ["x", "y"]])
        self.assertEqual(self.read("a,b\n%1,2\n3,4\n", COMMENT="%"), [[3, 4]])
        self.assertEqual(self.read("a,b\n,\n1,2\n", SKIP_BLANK_LINES="false"), [[None, None], [1, 2]])
        self.assertEqual(self.read("a,b,\n1,2,\n", TRAILING_DELIMITER="false"), [[1, 2, None]])
        self.assertEqual(self.read("a,b\n1\n2,3,4\n", ERROR_ON_COLUMN_COUNT_MISMATCH="false"), [[1, None], [2, 3]])
        self.assertEqual(self.read('a,b\n1,"x\n2,y\n3\n', ON_ERROR="CONTINUE"), [[2, "y"]])
        path = self.write("b.csv", 'a,b\n1,"x\ny"\n')
        self.refused("infer", path, *settings(MULTI_LINE="false"), saying=["b.csv:2", "MULTI_LINE"])

    def test_values(self):
        self.assertEqual(self.read("a,b\nx,nil\ny,\\N\n", NULL_IF="nil"), [["x", None], ["y", "\\N"]])
        self.assertEqual(self.read("a,b\nx,\ny,z\n", EMPTY_FIELD_AS_NULL="false"), [["x", ""], ["y", "z"]])
        self.assertEqual(self.read("a\n1\nmissing\n", NULL_MARKERS="missing"), [[1], [None]])
        self.assertEqual(self.read("a\nja\nnein\n", TRUE_VALUES="ja", FALSE_VALUES="nein"), [[True], [False]])
        self.assertEqual(self.read("a|b\n1.234|x\n", DECIMAL_SEPARATOR=","), [[1234, "x"]])
        path = self.write("b.csv", "a\naGk=\n")
        rows = self.rows("cat", path, "--type", "a=BINARY", *settings(BINARY_FORMAT="BASE64"))
        self.assertEqual(rows, [{"a": "6869"}])

    @unittest.skipUnless("xml" in COMPONENTS, "needs the XML reader")
    def test_an_xml_declaration_stands_when_characters_are_replaced(self):
        path = self.write("a.xml", b"<?xml version='1.0' encoding='windows-1252'?><a>\x80 \x81</a>")
        self.assertIn("€ \ufffd", str(self.rows("cat", path, *settings(REPLACE_INVALID_CHARACTERS="true"))))

    def test_sql_reads_letters_only_after_an_escape_that_is_named(self):
        self.write("in/a.csv", "C:\\new\n")
        self.firn("sql", "db", f"create stage s url = 'file://{self.folder}/in/'")
        for clause, want in (("", "C:\\new"), (r"escape_unenclosed_field = '\\'", "C:\new")):
            found = self.json("sql", "db", f"select $1 from @s (file_format => (type = csv {clause}))")
            self.assertEqual(found["rows"], [[want]])

    def test_date_format_tokens(self):
        for option, form, text, want in [
            ("DATE_FORMAT", "DD/MM/YYYY", "01/02/2024", "2024-02-01"),
            ("DATE_FORMAT", "MM/DD/YY", "01/02/24", "2024-01-02"),
            ("DATE_FORMAT", "DY, DD MON YYYY", "Sun, 31 Mar 2024", "2024-03-31"),
            ("DATE_FORMAT", 'DD "of" MMMM YYYY', "31 of March 2024", "2024-03-31"),
            ("DATE_FORMAT", "YYYYMMDD", "20240331", "2024-03-31"),
            ("TIME_FORMAT", "HH24MISS", "235901", "23:59:01"),
            ("TIME_FORMAT", "HH12.MI AM", "01.05 PM", "13:05:00"),
            ("TIMESTAMP_FORMAT", "YYYYMMDD HH24:MI:SS.FF3", "20240331 08:05:00.250", "2024-03-31T08:05:00.25"),
            ("TIMESTAMP_FORMAT", "DD.MM.YY HH24:MI TZH:TZM", "31.03.24 08:05 -02:30", "2024-03-31T08:05:00-02:30"),
        ]:
            with self.subTest(form):
                self.assertEqual(self.read(f"id;at\n1;{text}\n", **{option: form}), [[1, want]])

    def test_a_date_format_counts_in_finding_the_header(self):
        rows = self.read("x,31/03/24\ny,01/04/24\n", DATE_FORMAT="DD/MM/YY")
        self.assertEqual(rows, [["x", "2024-03-31"], ["y", "2024-04-01"]])

    def test_encodings(self):
        text = "name\tprice\r\nZoë\t2 €\r\n"
        for codec, name in (("cp1252", "WINDOWS1252"), ("utf-16", "UTF16"), ("utf-32-be", "UTF32BE")):
            with self.subTest(name):
                self.assertEqual(self.read(text.encode(codec), ENCODING=name), [["Zoë", "2 €"]])
                if codec != "utf-16":
                    self.refused("infer", "a.csv", saying="ENCODING")
        for codec in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            with self.subTest(f"{codec} with its mark"):
                self.assertEqual(self.read(("\ufeff" + text).encode(codec)), [["Zoë", "2 €"]])
                path = self.write("a.json", '\ufeff{"a": "Zoë"}'.encode(codec))
                self.assertEqual(self.rows("cat", path), [{"a": "Zoë"}])
        self.assertEqual(self.read(b"a\nZo\xeb\n", REPLACE_INVALID_CHARACTERS="true"), [["Zo\ufffd"]])
        self.refused("infer", self.write("b.csv", b"Zo\xeb,b\n1,2\n"), saying="ENCODING")
        self.refused("infer", "a.csv", *settings(ENCODING="nonsense"), saying="ENCODING", status=2)


class Messages(CommandTest):
    def test_a_row_of_the_wrong_width(self):
        message = self.refused("infer", self.write("a.csv", "a,b\n1,2\n3,4,five\n"), saying="a.csv:3")
        self.assertIn("  | 3,4,five\n  |     ^^^^\n", message)
        for option in ("SKIP_FOOTER", "ON_ERROR", "ERROR_ON_COLUMN_COUNT_MISMATCH"):
            self.assertIn(option, message)

    def test_line_numbers_count_every_kind_of_line(self):
        for end in ("\n", "\r\n", "\r"):
            text = 'Title\n\na,b\n1,"x\ny"\n\n2,z\n3,z\n4,z\n5,z\n6\n'.replace("\n", end)
            self.refused("infer", self.write("a.csv", text), saying="a.csv:11")

    def test_a_workbook(self):
        self.write("a.csv", b"PK\x03\x04\x14\0")
        self.refused("infer", "a.csv", *settings(TYPE="CSV"), saying=["a.csv", "workbook", "ENCODING"])

    def test_control_characters_are_escaped(self):
        message = self.refused("infer", self.write("a.csv", "a,b\n1,2\n3,4,\x1b[2J\n"), saying="\\x1B[2J")
        self.assertNotIn("\x1b", message)

    def test_repeats_are_grouped(self):
        path = self.write("a.csv", "a,b\n" + "1,2\n3\n" * 50)
        message = self.firn("load", ":memory:", "t", path, *settings(ON_ERROR="CONTINUE")).stderr
        self.assertIn("49 more like it", message)


if __name__ == "__main__":
    unittest.main()
