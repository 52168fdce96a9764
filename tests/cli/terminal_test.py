"""What a person at a terminal sees: tables that fit, totals, help, and remedies that they can follow."""

import contextlib
import os
import pty
import re
import shlex
import termios

from support import CommandTest, settings


class OnScreen(CommandTest):
    def shown(self, *words, width=80):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, width))
        text = b""
        with self.start(*words, stdout=theirs, stderr=theirs), contextlib.suppress(OSError):
            os.close(theirs)
            while piece := os.read(ours, 1 << 16):
                text += piece
        os.close(ours)
        return re.sub(r"\r[^\n]*\x1b\[K", "", text.decode()).splitlines()

    def test_a_large_table_shows_its_corners_and_counts(self):
        header = ",".join(f"column_{i}" for i in range(30))
        rows = "".join(",".join(f"r{row}c{i}" for i in range(30)) + "\n" for row in range(500))
        self.firn("load", "db", "t", self.write("a.csv", f"{header}\n{rows}"), *settings(PARSE_HEADER="true"))
        for words in (["export", "db", "t"], ["sql", "db", "select * from t"]):
            for width in (30, 80, 200):
                with self.subTest(words=words[0], width=width):
                    lines = self.shown(*words, width=width)
                    self.assertLess(len(lines), 50)
                    self.assertLessEqual(max(map(len, lines[:-2])), width)
                    for corner in ("r0c0", "r0c29", "r499c0", "r499c29"):
                        self.assertIn(corner, " ".join(lines).split())
                    self.assertRegex(lines[-2], r"^500 rows \(40 shown\), 30 columns \(\d+ shown\)$")
            self.assertGreater(len(self.shown(*words, "--to", "table")), 500)
            self.assertIn("r250c15", self.firn(*words).stdout)
        self.assertIn("r50c0", " ".join(self.shown("export", "db", "t", "--limit", 100)))

    def test_a_table_that_fits_is_as_in_a_pipe(self):
        self.write("a.csv", "id,name\n1,日本語\n22,\n")
        self.assertEqual(self.shown("cat", "a.csv"), self.firn("cat", "a.csv").stdout.splitlines())

    def test_texts_are_cut_and_numbers_are_not(self):
        number = "1234567890" * 3
        lines = self.shown("cat", self.write("a.csv", f"n,text\n{number},{'word ' * 50}end\n"))
        self.assertRegex(lines[3], f"^{number}  word .*…$")
        self.assertEqual(len(lines[3]), 80)

    def test_a_load_ends_with_its_totals(self):
        for day in range(50):
            self.write(f"in/{day}.csv", "id\n1\n" + f"{day}\n")
        first = self.shown("load", "db", "t", "in")
        self.assertLess(len(first), 30)
        self.assertRegex(first[-1], r"^50 files loaded; 100 rows; \d changes?; \d+\.\d\d s$")
        self.write("in/new.csv", "id,more\n7,x\n")
        again = self.shown("load", "db", "t", "in")
        self.assertEqual([line.split()[0] for line in again if ".csv " in line and "LOAD" in line], ["in/new.csv"])
        self.assertRegex(again[-1], r"^1 file loaded, 50 skipped; 1 row; \d changes?; ")
        self.assertEqual(len(self.json("load", "db", "t", "in")["files"]), 51)


class Help(CommandTest):
    def test_each_command_has_examples_that_parse(self):
        listing = self.firn("--help").stdout.split("Commands:")[1].split("Common flags")[0]
        commands = re.findall(r"^  ([a-z]+) ", listing, re.MULTILINE)
        self.assertIn("load", commands)
        for command in commands:
            text = self.firn(command, "--help").stdout
            examples = re.findall(rf"^  firn ({command}\b.*)", text, re.MULTILINE)
            self.assertTrue(examples, command)
            self.assertLessEqual(max(map(len, text.splitlines())), 80, command)
            for example in examples:
                self.firn(*shlex.split(example), "--help")
        self.assertIn("ON_ERROR=ABORT_STATEMENT", self.firn("load", "--help").stdout)


class Remedies(CommandTest):
    def test_only_a_row_that_ends_the_load_is_told_of_on_error(self):
        files = [self.write("a.csv", "n,m\n1,2\nx,3\n"), self.write("b.csv", "n,m\n1,2\n1,2\n1,2,3\n"),
                 self.write("c.jsonl", '{"n": 1}\n{"n": }\n')]
        for file in files:
            words = ["load", ":memory:", "t", file, "--type", "n=INT"]
            self.assertEqual(self.refused(*words, saying="error: ").count("ON_ERROR=CONTINUE"), 1)
            message = self.firn(*words, *settings(ON_ERROR="CONTINUE")).stderr
            self.assertIn(f"skipped: {file}:", message)
            self.assertNotRegex(message, "error:|CONTINUE")

    def test_a_code_is_not_taken_for_a_missing_value(self):
        for odd in ("02134", "12b"):
            message = self.firn("infer", self.write("a.csv", f"zip\n90210\n{odd}\n")).stderr
            self.assertIn("as TEXT", message)
            self.assertNotIn("NULL_IF", message)

    def test_the_memory_of_a_query_can_be_set(self):
        self.firn("load", "db", "t", self.write("a.csv", "n\n" + "".join(f"{n}\n" for n in range(20000))))
        query = ["sql", "db", "select n from t order by n desc"]
        self.refused(*query, *settings(MEMORY_LIMIT="10KB"), saying="--set MEMORY_LIMIT")
        self.firn(*query, *settings(MEMORY_LIMIT="100MB"))


class QueryOutput(CommandTest):
    SCRIPT = "create table t (a int, b text); insert into t values (1, 'x'), (2, null); select * from t; -- end"

    def test_the_last_result_goes_to_the_output(self):
        done = self.firn("sql", ":memory:", self.SCRIPT, "--to", "csv", *settings(FIELD_DELIMITER=";"))
        self.assertEqual(done.stdout, "A;B\n1;x\n2;\n")
        self.assertIn("successfully created", done.stderr)
        self.assertIn("successfully created", self.firn("sql", ":memory:", self.SCRIPT, "-o", "t.jsonl").stdout)
        self.assertEqual(self.rows("cat", "t.jsonl"), [{"A": 1, "B": "x"}, {"A": 2, "B": None}])

    def test_a_failed_script_leaves_no_file(self):
        self.refused("sql", ":memory:", "select 1; select nothing", "-o", "out.csv", status=2)
        self.refused("sql", ":memory:", " -- nothing", "-o", "out.csv", status=2, saying="no statement")
        self.assertEqual(os.listdir(self.folder), [])

    def test_the_output_replaces_no_input(self):
        self.refused("sql", "db", "-f", self.write("a.sql", "select 1"), "-o", "a.sql", saying="one of the inputs")
        self.write("in/a.csv", "1\n")
        stage = f"create stage s url = 'file://{self.folder}/in/';"
        for rest in ("select $1 from @s", "create table t (a int); copy into t from @s; select 5"):
            self.refused("sql", ":memory:", stage + rest, "-o", "in/a.csv", saying="one of the inputs")
        self.assertEqual((self.folder / "in/a.csv").read_text(), "1\n")
