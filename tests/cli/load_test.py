"""firn load, describe, export and check."""

import os

from support import SOURCE_DIR, CommandTest, settings

CUSTOMERS = SOURCE_DIR / "examples/data/customers"


class Loading(CommandTest):
    def load(self, *words, **options):
        return self.json("load", "db", "t", *words, *settings(**options))

    def statuses(self, *words, **options):
        return [(each["status"], each["rows_loaded"]) for each in self.load(*words, **options)["files"]]

    def column(self, name):
        return [row[name] for row in self.rows("export", "db", "t")]

    def columns(self):
        return self.types("describe", "db", "t")


class Stories(Loading):
    def test_seven_columns_then_nine(self):
        self.load(CUSTOMERS / "day1.csv", EVOLUTION="frozen")
        frozen = ["load", "db", "t", CUSTOMERS / "day2.csv", *settings(EVOLUTION="frozen")]
        self.refused(*frozen, saying="ERROR_ON_COLUMN_COUNT_MISMATCH")
        self.assertEqual(self.column("id"), [1, 2])

        note = self.firn(*frozen, *settings(ERROR_ON_COLUMN_COUNT_MISMATCH="false")).stderr
        self.assertRegex(note, "(?s)note: .*phone.*newsletter")
        self.assertEqual((len(self.columns()), self.column("id")), (7, [1, 2, 3]))

        changes = self.load(CUSTOMERS / "day3.csv", MATCHING="normalized")["changes"]
        self.assertEqual([c["column_name"] for c in changes if c["change"] == "ADD_COLUMN"], ["Phone", "Newsletter"])
        self.assertEqual(self.column("Newsletter"), [None, None, None, False])

        self.load(CUSTOMERS / "day4.csv")
        self.assertEqual((len(self.columns()), self.column("email")[3:]), (9, ["di@example.com", None]))

    def test_ten_columns_grow_to_162(self):
        def drop(width):
            row = ",".join(map(str, range(width))) + "\n"
            return self.write(f"{width}.csv", ",".join(f"f{i}" for i in range(width)) + "\n" + row * 2500)

        self.load(drop(10))
        self.load(drop(20))
        self.refused("load", "db", "t", drop(90), saying=["MAX_NEW_COLUMNS", "f20"])
        self.assertEqual(self.json("describe", "db"), [{"name": "t", "columns": 20, "rows": 5000}])
        self.load("90.csv", MAX_NEW_COLUMNS=100)
        self.load(drop(162), MAX_NEW_COLUMNS=100)
        self.assertEqual(self.json("describe", "db"), [{"name": "t", "columns": 162, "rows": 10_000}])
        self.assertEqual(self.column("f161"), [None] * 7500 + [161] * 2500)


class Copy(Loading):
    def setUp(self):
        super().setUp()
        self.load(self.write("first.csv", "id,name\n1,a\n"))
        self.write("good.csv", "id,name\n20,b\n")
        self.write("bad.csv", 'id,name\n3,c\nx,d\n5,e\ny,"f\ng"\n')

    def test_a_bad_row_stops_everything_by_default(self):
        self.refused("load", "db", "t", "good.csv", "bad.csv", saying=["bad.csv:3", "x,d", "id", "ON_ERROR"])
        self.assertEqual((self.column("id"), self.columns()["id"]), ([1], "NUMBER(1,0)"))

    def test_each_form_of_on_error(self):
        failed, partial = ("LOAD_FAILED", 0), ("PARTIALLY_LOADED", 2)
        for action, outcome in [("CONTINUE", partial), ("SKIP_FILE", failed), ("SKIP_FILE_2", failed),
                                ("SKIP_FILE_3", partial), ("SKIP_FILE_49%", failed), ("SKIP_FILE_50%", partial)]:
            with self.subTest(action):
                self.assertEqual(
                    self.statuses("bad.csv", "good.csv", ON_ERROR=action, FORCE=1), [outcome, ("LOADED", 1)]
                )

    def test_errors_are_reported_and_rejects_saved(self):
        errors = self.load("bad.csv", ON_ERROR="CONTINUE")["errors"]
        self.assertLessEqual(
            {"file": "bad.csv", "line": 3, "byte_offset": 12, "column_name": "id", "rejected_record": "x,d"}.items(),
            errors[0].items(),
        )
        self.write("many.csv", "id,name\n" + "1,a\nx,b\n" * 1500 + 'y,"f\ng"\n')
        done = self.firn("load", "db", "t", "many.csv", "--rejects", "rejects.csv", *settings(ON_ERROR="CONTINUE"))
        self.assertIn("1501 rows", done.stderr)
        self.assertEqual((self.folder / "rejects.csv").read_text(), "id,name\n" + "x,b\n" * 1500 + 'y,"f\ng"\n')

    def test_rejects_that_cannot_be_saved_stop_the_load(self):
        self.refused("load", "db", "t", "bad.csv", "--rejects", "no/such.csv", *settings(ON_ERROR="CONTINUE"))
        self.assertEqual(self.column("id"), [1])

    def test_a_dry_run_and_validation_store_nothing(self):
        self.assertEqual([c["type"] for c in self.load("good.csv", "--dry-run")["changes"]], ["NUMBER(2,0)"])
        self.assertEqual([e["line"] for e in self.load("bad.csv", VALIDATION_MODE="RETURN_ERRORS")["errors"]], [3, 5])
        self.assertEqual(self.load("good.csv", VALIDATION_MODE="RETURN_1_ROWS")["rows"], [{"id": 20, "name": "b"}])
        self.assertEqual((self.column("id"), self.columns()["id"]), ([1], "NUMBER(1,0)"))
        self.firn("load", "new", "t", "good.csv", "--dry-run")
        self.assertFalse((self.folder / "new").exists())

    def test_a_rerun_loads_nothing_twice(self):
        self.load("first.csv")
        self.assertEqual(self.column("id"), [1])
        self.load("first.csv", FORCE="true")
        self.assertEqual(self.column("id"), [1, 1])

    def test_a_changed_file(self):
        self.write("first.csv", "id,name\n7,z\n")
        self.refused("load", "db", "t", "first.csv", saying="ON_CHANGED_FILE")
        self.load("first.csv", ON_CHANGED_FILE="replace")
        self.write("first.csv", "id,name\n8,z\n")
        self.load("first.csv", ON_CHANGED_FILE="append")
        self.assertEqual(self.column("id"), [7, 8])

    def test_choosing_and_purging_files(self):
        for i in range(2, 6):
            self.write(f"in/{i}.csv", f"id,name\n{i},x\n")
        self.load("in", PATTERN=".*[23][.]csv", SIZE_LIMIT=1)
        self.load("in", FILES="5.csv", PURGE="true")
        self.assertEqual(self.column("id"), [1, 2, 5])
        self.assertEqual(sorted(os.listdir(self.folder / "in")), ["2.csv", "3.csv", "4.csv"])

    def test_matching_by_rename_position_and_list(self):
        self.load(self.write("a.csv", "key,name\n2,b\n"), "--rename", "key=id")
        self.load(self.write("b.csv", "x,y\n3,c\n"), MATCH_BY_COLUMN_NAME="NONE")
        self.load(self.write("c.csv", "x,y\nd,4\n"), COLUMN_LIST="name,id")
        self.assertEqual(self.rows("export", "db", "t"), [{"id": i + 1, "name": n} for i, n in enumerate("abcd")])

    def test_metadata_columns(self):
        self.json("load", "db", "m", "good.csv", *settings(INCLUDE_METADATA="source=METADATA$FILENAME"))
        self.assertEqual(self.rows("export", "db", "m"), [{"id": 20, "name": "b", "source": "good.csv"}])


class Store(Loading):
    def setUp(self):
        super().setUp()
        self.load(self.write("a.csv", "id\n1\n"))
        self.load(self.write("b.json", '{"id": 2, "tags": ["x"]}'))

    def test_history_has_the_loads_and_the_changes(self):
        history = self.json("describe", "db", "t", "--history")
        self.assertEqual([load["file"] for load in history["loads"]], ["a.csv", "b.json"])
        self.assertEqual([history["changes"][-1][key] for key in ("column_name", "file")], ["tags", "b.json"])
        self.assertRegex(self.firn("describe", "db", "t", "--history").stdout, r"ADD_COLUMN +tags +ARRAY +b\.json")

    def test_export_takes_the_options_of_its_output(self):
        words = ["export", "db", "t", "--to", "csv", *settings(FIELD_DELIMITER=";", PARSE_HEADER="false")]
        self.assertEqual(self.firn(*words).stdout, '1;\n2;"[""x""]"\n')
        self.assertEqual(self.firn(*words, "--limit", 1).stdout, "1;\n")

    def test_what_is_not_there(self):
        self.refused("export", "db", "other", saying=["other", "t"], status=2)
        for command in ["describe", "check"]:
            self.refused(command, "nowhere", saying="nowhere")
        self.assertFalse((self.folder / "nowhere").exists())

    def test_check_names_a_damaged_file(self):
        self.assertTrue(self.json("check", "db")["ok"])
        self.load(self.write("c.csv", "id\n" + "".join(f"{i * 7919 % 100_003}\n" for i in range(200_000))))
        largest = max((path for path in (self.folder / "db").rglob("*") if path.is_file()), key=os.path.getsize)
        content = bytearray(largest.read_bytes())
        content[len(content) // 2] ^= 1
        largest.write_bytes(content)
        self.refused("check", "db", saying=largest.name)
        self.refused("export", "db", "t", saying=largest.name)
