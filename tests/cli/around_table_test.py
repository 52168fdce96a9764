"""What stands around a CSV table is left out with a note, however the file arrives and however large it is."""

import gzip
import unittest

from support import COMPONENTS, CommandTest, settings

# Enough rows for several blocks.
MANY = 120_000
HEADER = "depot,crates\n"
PART = "".join(f"depot number {i},{i % 7}\n" for i in range(MANY // 2))
SUM = 2 * sum(i % 7 for i in range(MANY // 2))
JOINED = HEADER + PART + ",\n" + HEADER + PART
FOOTER = f"Total,{SUM}\n\nSource: the ledger\nDraft\n\x1a"


class LargeFiles(CommandTest):
    def test_every_way_in_agrees(self):
        text = JOINED + FOOTER
        sources = [(self.write("a.csv", text), ""), ("-", text), (self.write("b.csv", text.encode("utf-16")), "")]
        if "codecs" in COMPONENTS:
            sources.append((self.write("a.csv.gz", gzip.compress(text.encode(), 1)), ""))
        for number, (source, stdin) in enumerate(sources):
            with self.subTest(source):
                threads = ["--threads", 1 + number]
                done = self.firn("cat", source, "--to", "csv", *threads, stdin=stdin)
                self.assertEqual(done.stdout, HEADER + PART + PART)
                for quoted in (f"Total,{SUM}", "2 lines below the table", "the ledger", "Ctrl-Z", "depot,crates"):
                    self.assertEqual(done.stderr.count(quoted), 1, done.stderr)
                self.assertIn("1 row of nothing but delimiters", done.stderr)
        self.assertEqual(self.types("infer", "a.csv"), {"depot": "TEXT", "crates": "NUMBER(1,0)"})
        self.assertIn("SKIP_FOOTER", self.firn("load", "db", "t", "a.csv").stderr)
        self.assertEqual(self.json("sql", "db", "select count(*), sum(crates) from t")["rows"], [[MANY, SUM]])

    def test_a_total_that_is_one_off_is_data(self):
        done = self.firn("cat", self.write("a.csv", JOINED + f"Total,{SUM + 1}\n"), "--to", "csv")
        self.assertTrue(done.stdout.endswith(f'"Total",{SUM + 1}\n'))
        self.assertNotIn("SKIP_FOOTER", done.stderr)

    def test_a_bad_row_does_not_hide_the_footer(self):
        path = self.write("a.csv", HEADER + "lost\n" + PART + PART + FOOTER)
        done = self.firn("cat", path, "--to", "csv", *settings(ON_ERROR="CONTINUE"))
        self.assertEqual(done.stdout, HEADER + PART + PART)
        self.assertIn("1 row rejected", done.stderr)


class Notes(CommandTest):
    def test_the_option_that_a_note_names_keeps_the_line(self):
        for text, option, value, count in [
            ("t,v\nmin,hPa\n1,2\n3,4\n", "PARSE_HEADER", "true", 2),
            ("t,v\n1,2\nt,v\n3,4\n", "PARSE_HEADER", "true", 2),
            ("k,n\nx,1\ny,2\nTotal,3\n", "SKIP_FOOTER", "0", 2),
            ("k,n\nx,1\n,\ny,2\n", "SKIP_BLANK_LINES", "false", 2),
        ]:
            with self.subTest(text):
                path = self.write("a.csv", text)
                self.assertIn(f"{option}={value}", self.firn("infer", path).stderr)
                self.assertEqual(len(self.rows("cat", path)), count)
                self.assertEqual(len(self.rows("cat", path, *settings(**{option: value}))), count + 1)

    def test_sql_keeps_every_row(self):
        self.write("in/a.csv", "x,1\ny,2\nTotal,3\n")
        self.firn("sql", "db", f"create stage s url = 'file://{self.folder}/in/'")
        self.assertEqual(self.json("sql", "db", "select count($1) from @s")["rows"], [[3]])


if __name__ == "__main__":
    unittest.main()
