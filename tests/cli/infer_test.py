"""firn infer, sniff and diff."""

import shlex

from support import SOURCE_DIR, CommandTest, settings

ORDERS = SOURCE_DIR / "examples/data/orders.csv"


class Infer(CommandTest):
    def test_the_sample_file(self):
        self.assertEqual(
            self.firn("infer", ORDERS).stdout.split(),
            "order_id NUMBER(4,0) placed_at TIMESTAMP_TZ customer TEXT zip TEXT items NUMBER(2,0) total NUMBER(6,2) "
            "ship_by DATE gift BOOLEAN note TEXT".split(),
        )

    def test_json_has_the_columns_of_infer_schema(self):
        files = [self.write("a.csv", "id\n100\n"), self.write("b.csv", "id,x\n7,y\n")]
        self.assertEqual(
            self.json("infer", *files),
            [
                {"COLUMN_NAME": "id", "TYPE": "NUMBER(3,0)", "NULLABLE": True, "EXPRESSION": "$1::NUMBER(3,0)",
                 "FILENAMES": "a.csv, b.csv", "ORDER_ID": 0},
                {"COLUMN_NAME": "x", "TYPE": "TEXT", "NULLABLE": True, "EXPRESSION": "$2::TEXT",
                 "FILENAMES": "b.csv", "ORDER_ID": 1},
            ],
        )  # fmt: skip

    def test_each_lattice(self):
        self.write("a.csv", "zip,price\n007,1.50\n")
        for lattice, types in [
            ("lossless", ["TEXT", "NUMBER(3,2)"]),
            ("snowflake", ["NUMBER(1,0)", "NUMBER(3,2)"]),
            ("machine", ["TEXT", "REAL"]),
            ("text", ["TEXT", "TEXT"]),
        ]:
            self.assertEqual(list(self.types("infer", "a.csv", "--lattice", lattice).values()), types)

    def test_standard_input_and_declared_types(self):
        self.assertEqual(self.types("infer", "-", "--type", "a=b=int", stdin="a=b,c\n007,1\n")["a=b"], "NUMBER(38,0)")

    def test_explain_names_the_value_that_forced_a_type(self):
        self.write("a.csv", "n,m\n" + "1,2\n" * 500 + "oops,NA\n3,4\n")
        text = self.firn("infer", "a.csv", "--explain").stdout
        self.assertRegex(text, r'n +TEXT .*.oops. at a\.csv:502')
        first, second = self.json("infer", "a.csv", "--explain")
        self.assertEqual((first["FORCED_BY"], first["FORCED_IN"], first["FORCED_AT_LINE"]), ("oops", "a.csv", 502))
        self.assertEqual((second["TYPE"], second["MARKERS"]), ("NUMBER(1,0)", 1))

    def test_a_sample_says_so_and_quiet_hides_notes(self):
        self.write("a.csv", "n\n" + "1\n" * 500 + "oops\n")
        sample = settings(SAMPLING="head", MAX_RECORDS_PER_FILE=10)
        done = self.firn("infer", "a.csv", *sample)
        self.assertIn("NUMBER(1,0)", done.stdout)
        self.assertRegex(done.stderr, r"note: .*\b10\b")
        self.assertEqual(self.firn("infer", "a.csv", *sample, "--quiet").stderr, "")

    def test_bad_input_is_refused_with_its_place_and_no_result(self):
        rows = "a,b\n" + "1,x\n" * 30
        for content, saying in [
            (rows + "2,y,z\n3,w\n", ["bad.csv:32", "ERROR_ON_COLUMN_COUNT_MISMATCH"]),
            (rows + '2,"y"\n3,"open\n4,z\n', ["bad.csv:33", "quote"]),
            (rows.encode() + b"2,caf\xe9\n", ["bad.csv:32", "ENCODING"]),
        ]:
            self.write("bad.csv", content)
            for words in [["infer"], ["cat"], ["load", ":memory:", "t"]]:
                with self.subTest(words, saying=saying):
                    self.refused(*words, "bad.csv", saying=saying)
                    self.assertEqual(self.firn(*words, "bad.csv", status=1).stdout, "")
        self.refused("infer", "missing.csv", saying=["missing.csv", "No such file"])


class Sniff(CommandTest):
    def test_what_it_prints_can_be_passed_back(self):
        self.write("a.txt", 'Report\n\nid\tname\r\n1\t"it\'s\ta"\r\n2\t"b"\r\n3\t"c"\r\n')
        found = self.json("sniff", "a.txt")
        self.assertEqual((found["TYPE"], found["FIELD_DELIMITER"], found["PARSE_HEADER"]), ("CSV", "\t", True))
        words = shlex.split(self.firn("sniff", "a.txt").stdout)
        self.assertEqual(self.rows("cat", "a.txt", *words), self.rows("cat", "a.txt"))
        self.assertEqual(self.rows("cat", "a.txt", *words)[0], {"id": 1, "name": "it's\ta"})


class Profiles(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", "id,price,day\n1,9.5,2024-01-31\n")
        self.write("b.csv", "ID,price,extra\n1000,0.25,x\n")
        for name in "ab":
            self.firn("infer", f"{name}.csv", "--profile", f"{name}.profile")

    def test_saved_profiles_merge_like_their_files(self):
        whole = self.json("infer", "a.csv", "b.csv", "--explain")
        for paths in [["a.profile", "b.profile"], ["b.profile", "a.profile"], ["a.csv", "b.profile"], ["*.profile"]]:
            self.assertEqual(self.json("infer", *paths, "--explain"), whole)

    def test_a_damaged_or_newer_profile_is_refused(self):
        saved = (self.folder / "a.profile").read_bytes()
        self.refused("infer", self.write("cut", saved[:-3]), saying=["cut", "damaged"])
        self.refused("infer", self.write("new", saved[:16] + b"\x63" + saved[17:]), saying="version 99")


class Diff(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("old.csv", "id,price,day\n1,9.5,2024-01-31\n")

    def test_the_same_schema_has_no_drift(self):
        self.firn("infer", "old.csv", "--profile", "old.profile")
        self.assertEqual(self.json("diff", "old.profile", "old.csv"), {"fits": True, "differences": []})

    def test_drift_that_a_load_would_take(self):
        self.write("new.csv", "ID,price,extra\n1000,0.5,x\n")
        found = self.json("diff", "old.csv", "new.csv")
        self.assertEqual(
            {each["column_name"]: each["drift"] for each in found["differences"]},
            {"id": "WIDEN", "extra": "ADD_COLUMN", "day": "MISSING"},
        )
        self.firn("diff", "old.csv", "new.csv", *settings(EVOLUTION="frozen"), status=1)
        self.firn("diff", "old.csv", "new.csv", *settings(MAX_NEW_COLUMNS=0), status=1)

    def test_drift_that_a_load_would_refuse(self):
        self.write("new.csv", "id,price,day\n1,free,2024-01-31\n")
        self.assertRegex(self.firn("diff", "old.csv", "new.csv", status=1).stdout, r"price +NUMBER\(2,1\) +TEXT")
