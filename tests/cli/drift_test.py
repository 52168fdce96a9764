"""Drift that needs nobody: rescued values, doubts that settle, renames and files that grow."""

import gzip
import unittest
from decimal import Decimal

from drifting import DriftTest
from support import COMPONENTS, settings

RESCUE = settings(RESCUE="true")


class Rescue(DriftTest):
    def test_each_policy_evolves_as_far_as_it_may(self):
        wanted = {
            "widening": {"id": 1000, "qty": None, "shelf": "B4", "_rescued": {"qty": "TBD"}},
            "additive": {"id": None, "qty": None, "shelf": "B4", "_rescued": {"id": "1000", "qty": "TBD"}},
            "frozen": {"id": None, "qty": None, "_rescued": {"id": "1000", "qty": "TBD", "shelf": "B4"}},
        }
        self.write("1.csv", "id,qty\n1,2\n")
        self.write("2.csv", "id,qty,shelf\n1000,TBD,B4\n")
        for policy, row in wanted.items():
            self.firn("load", policy, "t", "1.csv")
            self.firn("load", policy, "t", "2.csv", *RESCUE, *settings(EVOLUTION=policy))
            self.assertEqual(self.rows("export", policy, "t")[1], row)

    def test_columns_past_the_limit_are_rescued(self):
        self.load("1.csv", "id\n1\n")
        self.load("2.csv", "id,a,b,c\n2,x,y,z\n", *RESCUE, *settings(MAX_NEW_COLUMNS=2))
        self.assertEqual(self.table()[1], [2, "x", "y", {"c": "z"}])

    def test_a_declared_type_rescues_from_the_first_load(self):
        self.load("1.csv", "id,qty\n1,2\n2,TBD\n", "--type", "qty=INT", *RESCUE)
        self.assertEqual(self.table(), [[1, 2, None], [2, None, {"qty": "TBD"}]])

    def test_a_table_that_may_not_change_needs_the_column(self):
        self.firn("sql", "db", 'CREATE TABLE "t" (id INT)')
        self.refused("load", "db", "t", self.write("1.csv", "id\n1\nx\n"), *RESCUE, saying="_rescued", status=2)
        self.firn("sql", "db", 'ALTER TABLE "t" ADD COLUMN "_rescued" VARIANT')
        self.firn("load", "db", "t", "1.csv", *RESCUE, *settings(PARSE_HEADER="true"))
        self.assertEqual(self.table(), [[1, None], [None, {"id": "x"}]])


class Doubts(DriftTest):
    def test_dates_settle_with_their_earlier_rows(self):
        self.load("1.csv", "sold,n\n03/01/2024,1\nN/A,2\n")
        self.load("2.csv", "sold,n\n2024-03-02,3\n")
        self.assertEqual(self.columns()["sold"], "TEXT")
        self.write("3.csv", "sold,n,more\n03/13/2024,400,x\n")
        tried = self.json("load", "db", "t", "3.csv", "--dry-run")["changes"][0]
        self.assertEqual(self.table()[0], ["03/01/2024", 1])
        change = self.json("load", "db", "t", "3.csv")["changes"][0]
        for each in (tried, change):
            self.assertEqual([each[name] for name in ("change", "type", "file")], ["RETYPE", "DATE", "3.csv"])
        self.load("4.csv", "sold,n\n04/01/2024,5\n")
        dates = [row[0] for row in self.table()]
        self.assertEqual(dates, ["2024-03-01", None, "2024-03-02", "2024-03-13", "2024-04-01"])

    def test_numbers_settle(self):
        self.load("1.csv", "id;price\n1;1.234\n")
        self.load("2.csv", "id;price\n2;12,5\n")
        self.assertEqual(self.table(), [[1, 1234], [2, Decimal("12.5")]])

    def test_a_text_column_speaks_for_the_other_columns_of_its_file(self):
        self.load("1.csv", "due,sold\nsoon,03/01/2024\n")
        self.load("2.csv", "due,sold\n03/13/2024,03/02/2024\n")
        self.assertEqual(self.table(), [["soon", "2024-03-01"], ["03/13/2024", "2024-03-02"]])

    def test_options_settle_the_earlier_rows_too(self):
        self.load("1.csv", "sold;price\n03/01/2024;1.234\n")
        self.load("2.csv", "sold;price\n03/02/2024;2.345\n", *settings(DATE_FORMAT="DD/MM/YYYY", DECIMAL_SEPARATOR=","))
        self.assertEqual(self.table(), [["2024-01-03", 1234], ["2024-02-03", 2345]])

    def test_a_later_null_if_erases_no_stored_value(self):
        self.load("1.csv", "id;price\n1;1.234\n")
        self.load("2.csv", "id;price\n2;12,5\n", *settings(NULL_IF="1.234"))
        self.assertEqual(self.table(), [[1, "1.234"], [2, "12,5"]])

    def test_plain_text_ends_the_doubt(self):
        for day, text in enumerate(["03/01/2024", "soon", "03/13/2024"]):
            self.load(f"{day}.csv", f"sold,n\n{text},1\n")
        self.assertEqual([row[0] for row in self.table()], ["03/01/2024", "soon", "03/13/2024"])

    def test_a_row_from_sql_keeps_the_column_as_it_is(self):
        self.load("1.csv", "id;price\n1;1.234\n")
        self.firn("sql", "db", """INSERT INTO "t" VALUES (2, '007')""")
        self.load("2.csv", "id;price\n3;12,5\n")
        self.assertEqual(self.table(), [[1, "1.234"], [2, "007"], [3, "12,5"]])

    def test_a_policy_that_does_not_widen_leaves_text(self):
        self.load("1.csv", "sold,n\n03/01/2024,1\n")
        self.load("2.csv", "sold,n\n03/13/2024,2\n", *settings(EVOLUTION="additive"))
        self.assertEqual(self.table(), [["03/01/2024", 1], ["03/13/2024", 2]])

    def test_a_corrected_file_settles_the_column_and_replaces_its_rows(self):
        self.load("1.csv", "sold,n\n03/01/2024,1\n")
        self.load("2.csv", "sold,n\n03/02/2024,2\n")
        self.load("2.csv", "sold,n\n03/22/2024,2\n", *settings(ON_CHANGED_FILE="replace"))
        self.assertEqual(self.table(), [["2024-03-01", 1], ["2024-03-22", 2]])

    def test_the_other_order_is_refused_once_dates_have_borrowed_one(self):
        self.load("1.csv", "sold,n\n13/01/2024,1\n")
        self.load("2.csv", "sold,n\n02/03/2024,2\n")
        self.write("3.csv", "sold,n\n03/14/2024,3\n")
        self.refused("load", "db", "t", "3.csv", saying=["may be swapped", "DATE_FORMAT=MM/DD/YYYY", "firn reload"])
        self.firn("load", "db", "t", "3.csv", *settings(DATE_FORMAT="MM/DD/YYYY"))
        self.assertEqual([row[0] for row in self.table()], ["2024-01-13", "2024-03-02", "2024-03-14"])


class Renames(DriftTest):
    def setUp(self):
        super().setUp()
        self.load("1.csv", "id,qty,city\n1,2,Oslo\n")

    def test_a_rename_is_remembered_and_follows_its_column(self):
        self.load("2.csv", "id,quantity\n2,3\n", "--rename", "quantity=qty")
        self.load("3.csv", "id,qty\n3,4\n", "--rename", "quantity=qty")
        self.firn("sql", "db", 'ALTER TABLE "t" RENAME COLUMN "qty" TO "n"')
        self.load("4.jsonl", '{"id": 4, "Quantity": 5}\n')
        self.assertEqual([row["n"] for row in self.rows("export", "db", "t")], [2, 3, 4, 5])

    def test_a_file_with_both_names_keeps_them_apart(self):
        self.load("2.csv", "id,quantity\n2,3\n", "--rename", "quantity=qty")
        self.load("3.csv", "id,quantity,qty\n3,9,4\n")
        self.assertEqual(self.rows("export", "db", "t")[2], {"id": 3, "qty": 4, "city": None, "quantity": 9})

    def test_a_rename_to_itself_ends_it(self):
        self.load("2.csv", "id,quantity\n2,3\n", "--rename", "quantity=qty")
        self.load("3.csv", "id,quantity\n3,4\n", "--rename", "quantity=quantity")
        self.load("4.csv", "id,quantity\n4,5\n")
        self.assertEqual([row["quantity"] for row in self.rows("export", "db", "t")], [None, None, 4, 5])

    def test_a_rename_of_no_field_is_refused_unless_nothing_was_read(self):
        self.write("2.csv", "id,quantity\n2,3\n")
        self.refused("load", "db", "t", "2.csv", "--rename", "quantiy=qty", saying=["quantiy", '"quantity"?'], status=2)
        self.firn("load", "db", "t", "1.csv", "--rename", "quantiy=qty")
        self.assertEqual(len(self.table()), 1)

    def test_the_hint_is_a_command_that_joins_the_columns(self):
        self.reload_as_told(self.load("2.csv", "id,quantity,city\n2,3,Bern\n"))
        self.load("3.csv", "id,quantity,city\n3,4,Rome\n")
        self.assertEqual(self.table(), [[1, 2, "Oslo"], [2, 3, "Bern"], [3, 4, "Rome"]])

    def test_the_hint_gives_the_flag_where_the_files_are_gone(self):
        note = self.load("2.csv", "id,quantity,city\n2,3,Bern\n", *settings(PURGE="true"))
        self.assertIn("next load --rename quantity=qty", note)

    def test_no_hint_for_another_type_or_place(self):
        files = ["id,note,city\n2,x,Bern\n", "id,city,n\n3,Rome,1\n", "id,qty,m,city\n4,1,1,Riga\n"]
        for day, text in enumerate(files):
            self.assertNotIn("--rename", self.load(f"more{day}.csv", text))


class Growth(DriftTest):
    def test_only_new_records_load(self):
        logs = {
            "a.csv": ["id,s\n1,x\n", '2,"y\nz"\n', "3,z\n"],
            "crlf.csv": ["id,s\r\n1,x", "\r\n2,y", "\r\n3,z\r\n"],
            "header.csv": ["id,s\n", "1,x\n2,y\n", "3,z\n"],
            "a.jsonl": ['{"id": 1}\n', '{"id": 2}', '\n{"id": 3, "s": "z"}\n'],
        }
        for name, parts in logs.items():
            for count in (1, 2, 3, 3):
                self.write(name, "".join(parts[:count]))
                self.firn("load", name + ".db", "t", name)
            self.assertEqual([row[0] for row in self.table(name + ".db")], [1, 2, 3], name)

    def test_packed_and_encoded_files_grow(self):
        self.load("wide.csv", "id,s\n1,é\n".encode("utf-16"))
        self.load("wide.csv", "id,s\n1,é\n2,è\n".encode("utf-16"))
        self.assertEqual(self.table(), [[1, "é"], [2, "è"]])
        if "codecs" not in COMPONENTS:
            raise unittest.SkipTest("needs the codecs")
        first = gzip.compress(b"id,s\n" + b"3,x\n" * 100000)
        self.load("log.csv.gz", first)
        self.load("log.csv.gz", first + gzip.compress(b"4,y\n"))
        self.assertEqual(self.table()[100001:], [[3, "x"], [4, "y"]])

    def test_places_count_from_the_top_of_the_file(self):
        flags = settings(INCLUDE_METADATA="n=METADATA$FILE_ROW_NUMBER")
        self.load("log.csv", "id\n1\n2\n", *flags)
        self.assertIn("log.csv:5", self.load("log.csv", "id\n1\n2\n3\nx\n", *flags, status=1))
        self.load("log.csv", "id\n1\n2\n3\n", *flags)
        self.assertEqual(self.table(), [[1, 1], [2, 2], [3, 3]])

    def test_a_last_record_that_went_on_is_a_change(self):
        cases = [("id,s\n1,x", "y\n2,z\n"), ("id,s\n1,x", ",y\n"), ('id,s\n1,x\n2,"y\n', 'z"\n3,z\n')]
        for i, (old, more) in enumerate(cases):
            self.load(f"{i}.csv", old, *settings(ON_ERROR="CONTINUE", ALLOW_STRAY_QUOTES="false"))
            self.assertIn("ON_CHANGED_FILE", self.load(f"{i}.csv", old + more, status=1))

    def test_a_replace_takes_out_every_part(self):
        for content in ("id\n1\n", "id\n1\n2\n", "id\n3\n"):
            self.load("log.csv", content, *settings(ON_CHANGED_FILE="replace"))
        self.assertEqual(self.table(), [[3]])

    def test_a_purged_file_has_not_grown(self):
        self.load("a.csv", "id\n1\n", *settings(PURGE="true"))
        self.assertIn("ON_CHANGED_FILE", self.load("a.csv", "id\n1\n2\n", status=1))
