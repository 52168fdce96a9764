"""firn cat, and the outputs that it shares with export."""

import gzip
import os
import unittest
from decimal import Decimal

from support import COMPONENTS, SOURCE_DIR, CommandTest, settings

ORDERS = SOURCE_DIR / "examples/data/orders.csv"


class Cat(CommandTest):
    def test_the_default_is_a_table(self):
        self.write("a.csv", "n,name\n1.5,x\n,y\n")
        self.assertEqual(
            self.firn("cat", "a.csv").stdout,
            "          n  name\nNUMBER(2,1)  TEXT\n-----------  ----\n        1.5  x\n       NULL  y\n",
        )

    def test_values_keep_their_meaning(self):
        rows = self.rows("cat", ORDERS)
        self.assertEqual(
            rows[1],
            {"order_id": 1002, "placed_at": "2024-03-01T11:02:41-05:00", "customer": "Okafor, Chidi", "zip": "10001",
             "items": 1, "total": Decimal("1249.00"), "ship_by": "2024-03-06", "gift": False,
             "note": 'Leave at the "blue" door'},
        )  # fmt: skip
        self.assertEqual((rows[3]["zip"], rows[3]["items"], rows[5]["note"]), ("00501", None, "NA"))

    def test_the_options_of_the_input_do_not_shape_the_output(self):
        self.write("a.csv", "a;b\n-1;=2+3\n")
        words = ["cat", "a.csv", "--to", "csv", *settings(FIELD_DELIMITER=";")]
        self.refused(*words, saying=["ESCAPE_FORMULAS=true", "ESCAPE_FORMULAS=false", "=2+3"])
        self.assertEqual(self.firn(*words, *settings(ESCAPE_FORMULAS="false")).stdout, "a,b\n-1,=2+3\n")
        self.assertEqual(self.firn(*words, *settings(ESCAPE_FORMULAS="true")).stdout, "a,b\n-1,\"'=2+3\"\n")

    def test_limit_cuts_the_rows_but_not_the_inference(self):
        self.write("a.csv", "n\n" + "1\n" * 900_000 + "2.5\n")
        self.assertEqual(self.firn("cat", "a.csv", "--limit", 2, "--to", "csv").stdout, "n\n1.0\n1.0\n")
        self.assertEqual(self.firn("cat", "a.csv", "--limit", 0, "--to", "csv").stdout, "n\n")

    def test_skipped_rows_are_reported_even_when_quiet(self):
        self.write("a.csv", "a,b\n1,2\n3,4,5\n6,7\n8,9\n")
        done = self.firn("cat", "a.csv", "--to", "csv", "--quiet", *settings(ON_ERROR="CONTINUE"))
        self.assertEqual(done.stdout, "a,b\n1,2\n6,7\n8,9\n")
        self.assertIn("a.csv:3", done.stderr)
        self.assertIn("1 row rejected", done.stderr)
        self.assertIn("1 file skipped whole", self.firn("cat", "a.csv", "-q", *settings(ON_ERROR="SKIP_FILE")).stderr)


class OutputFile(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", "a,b\n1,x\n")

    def test_the_ending_chooses_the_format(self):
        for name, text in [("o.tsv", "a\tb\n1\tx\n"), ("o.jsonl", '{"a":1,"b":"x"}\n'), ("o.csv", "a,b\n1,x\n")]:
            self.assertEqual(self.firn("cat", "a.csv", "-o", name).stdout, "")
            self.assertEqual((self.folder / name).read_text(), text)

    @unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")
    def test_the_ending_chooses_the_compression(self):
        self.firn("cat", "a.csv", "-o", "o.csv.gz")
        self.assertEqual(gzip.decompress((self.folder / "o.csv.gz").read_bytes()), b"a,b\n1,x\n")

    def test_a_failure_leaves_the_old_file(self):
        self.write("o.csv", "old")
        self.write("late.csv", "n,t\n" + "1,a\n" * 900_000 + '2,"b,c"\n')
        self.refused("cat", "late.csv", "-o", "o.csv", "--type", "t=DATE")
        self.firn("load", "db", "t", "late.csv")
        unquoted = settings(FIELD_OPTIONALLY_ENCLOSED_BY="NONE")
        self.refused("export", "db", "t", "-o", "o.csv", *unquoted, saying="b,c")
        self.assertEqual((self.folder / "o.csv").read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.csv", "db", "late.csv", "o.csv"])
        self.refused("cat", "a.csv", "-o", "no/such/folder.csv", saying="no/such/folder.csv")
