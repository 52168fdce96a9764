"""The option COLUMNS, in each format and command."""

import unittest

from formats_test import avro, needs_arrow, orc, parquet
from support import CommandTest, needs, settings


class ColumnsTest(CommandTest):
    def test_text_has_only_the_named_columns_in_their_order(self):
        self.write("a.csv", 'id,Zip,note\n1,02134,"a,b"\n2\n3,10001,c\n')
        chosen = settings(COLUMNS="note,zip", ON_ERROR="CONTINUE")
        self.assertEqual([list(row.items()) for row in self.rows("cat", "a.csv", *chosen)],
                         [[("note", "a,b"), ("Zip", "02134")], [("note", "c"), ("Zip", "10001")]])
        self.write("a.jsonl", '{"id": 1, "big": [1]}\n{"big": 2}\n')
        self.assertEqual(self.rows("cat", "a.jsonl", *settings(COLUMNS="id")), [{"id": 1}, {"id": None}])

    def test_a_load_takes_files_that_lack_some(self):
        self.write("in/1.csv", "id,secret\n1,x\n")
        self.write("in/2.csv", "id,secret,city\n2,y,Oslo\n")
        self.firn("load", "db", "t", "in", *settings(COLUMNS="id,city"))
        self.assertEqual(self.rows("export", "db", "t"), [{"id": 1, "city": None}, {"id": 2, "city": "Oslo"}])

    def test_a_misspelt_name_is_refused(self):
        self.write("a.csv", "id,zip\n1,2\n")
        self.write("a.jsonl", '{"id": 1}\n')
        self.refused("cat", "a.csv", *settings(COLUMNS="zap"), saying=["its columns are id, zip"])
        for name, chosen in (("a.csv", "id,zap"), ("a.jsonl", "zap")):
            self.refused("cat", name, *settings(COLUMNS=chosen), saying=['"zap"', "COLUMNS"], status=2)

    def test_avro(self):
        self.write("a.avro", avro({"a": "long", "b": "string"}, [{"a": 1, "b": "x"}]))
        self.assertEqual(self.rows("cat", "a.avro", *settings(COLUMNS="b")), [{"b": "x"}])

    @needs_arrow
    def test_columnar_files_with_nested_columns(self):
        arrow = needs("pyarrow")
        columns = {"s": [{"p": 1, "q": [2]}], "m": arrow.array([[("k", 1)]], arrow.map_(arrow.string(), arrow.int64())),
                   "id": [7], "l": [["x"]], "last": ["z"]}
        for name, content in (("a.parquet", parquet(columns)), ("a.orc", orc(columns))):
            self.write(name, content)
            whole = self.rows("cat", name)[0]
            for chosen in (["last", "id"], ["l", "s"], ["m"]):
                rows = self.rows("cat", name, *settings(COLUMNS=",".join(chosen)))
                self.assertEqual(list(rows[0].items()), [(key, whole[key]) for key in chosen])

    @needs_arrow
    def test_the_other_columns_are_not_read(self):
        columns = {"id": list(range(500)), "junk": [f"junk{i}junk" for i in range(500)]}
        content = parquet(columns, compression="none", write_page_checksum=True).replace(b"junk250junk", b"JUNK250junk")
        self.write("a.parquet", content)
        self.refused("cat", "a.parquet")
        self.assertEqual(len(self.rows("cat", "a.parquet", *settings(COLUMNS="id"))), 500)


class PrintingTest(CommandTest):
    def test_a_rich_table_takes_its_own_export(self):
        self.write("a.csv", 'price,cut\n"$1,200.50",12.5%\n($3),-4%\n')
        self.firn("load", "db", "t", "a.csv", "--lattice", "rich")
        self.firn("export", "db", "t", "--output", "b.csv")
        self.firn("load", "db", "t", "b.csv", "--lattice", "rich")
        expected = [{"price": "$1200.50", "cut": "12.5%"}, {"price": "-$3.00", "cut": "-4.0%"}]
        self.assertEqual(self.rows("export", "db", "t"), 2 * expected)
        self.assertEqual(self.rows("cat", "a.csv", "--lattice", "rich"), expected)


if __name__ == "__main__":
    unittest.main()
