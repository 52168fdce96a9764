"""firn sql: where statements come from, how results and errors look, and the prompt."""

import fcntl
import os
import pty
import select
import signal
import subprocess
import termios
import time

from support import CommandTest

DIGITS = "(values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
ENDLESS = "select sum(d11.column1) as x from " + ", ".join(f"{DIGITS} d{i}" for i in range(12))


class Scripts(CommandTest):
    def test_statements_come_from_a_word_a_file_or_standard_input(self):
        script = "select 1.50 as \"a\"\"b\", null as n, parse_json('[1]') as v; -- Done;\n;select 1 as a where false"
        expected = '{"columns": ["a\\"b", "N", "V"], "rows": [[1.50, null, [1]]]}\n{"columns": ["A"], "rows": []}\n'
        script = "-- No flag\n" + script
        self.write("s.sql", script)
        for words in [script], ["-f", "s.sql"], []:
            self.assertEqual(self.firn("sql", ":memory:", *words, "--json", stdin=script).stdout, expected)
        self.refused("sql", "db", "-f", "missing.sql", saying="missing.sql")
        self.refused("sql", "db", "select 1", "-f", "s.sql", saying="one of them", status=2)
        self.refused("sql", "db", "select 1", "--set", "TYPE=CSV", saying="--set", status=2)
        self.assertFalse((self.folder / "db").exists())

    def test_a_script_stops_at_an_error_and_shows_its_line(self):
        self.write("s.sql", "create table a (x int);\r\n\tselect 'é', y from a;\r\ncreate table b (x int);")
        done = self.firn("sql", "db", "-f", "s.sql", status=2)
        self.assertEqual(done.stdout, "Table A successfully created.\n")
        self.assertIn("error: s.sql: line 2, column 14: ", done.stderr)
        self.assertIn("  |  select 'é', y from a;\n  |              ^\n", done.stderr)
        self.assertEqual([table["name"] for table in self.json("describe", "db")], ["A"])

    def test_a_query_that_fails_prints_no_json(self):
        script = "create table t as select 0 as a; select 1 / a from t"
        done = self.firn("sql", ":memory:", script, "--json", status=1)
        self.assertEqual(len(done.stdout.splitlines()), 1)
        self.assertIn("line 1, column ", done.stderr)

    def test_quiet_hides_notes(self):
        self.assertIn("note: ", self.firn("sql", ":memory:", "create table t (a time(3))").stderr)
        self.assertEqual(self.firn("sql", ":memory:", "create table t (a time(3))", "--quiet").stderr, "")

    def test_users_text_stays_text(self):
        script = "create table \"\x1b[2J\" (a int); select '\x1b[1m\n' a; show tables; drop \x1b"
        done = self.firn("sql", ":memory:", script, status=2)
        self.assertIn("[2J", done.stdout)
        self.assertNotIn("\x1b", done.stdout + done.stderr)

    def test_a_script_goes_on_when_its_reader_leaves(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.assertEqual(self.start("sql", "db", "select 1; create table t (a int)", stdout=writer).wait(), 0)
        os.close(writer)
        self.firn("describe", "db", "t")


class Prompt(CommandTest):
    def setUp(self):
        super().setUp()
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.process = self.start(
            *("sql", "db"),
            stdin=theirs,
            stdout=theirs,
            stderr=subprocess.STDOUT,
            env={**os.environ, "TERM": "xterm", "HOME": str(self.folder)},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.send_signal, signal.SIGKILL)
        self.type("", "firn> ")

    def type(self, keys, *awaited):
        """Types, reads until the texts have shown in order, and lets the prompt begin to wait."""
        os.write(self.terminal, keys.encode())
        shown = ""
        for text in awaited:
            while text not in shown:
                self.assertTrue(select.select([self.terminal], [], [], 30)[0], f"no {text!r} in {shown!r}")
                shown += os.read(self.terminal, 4096).decode(errors="replace")
            shown = shown.split(text, 1)[1]
        time.sleep(0.1)

    def test_statements_span_lines_and_errors_do_not_end_it(self):
        self.type("create table t as select 'a;\n", "   -> ")
        self.type("b' as x;\n", "Table T successfully created.", "firn> ")
        self.type("select nothing from t;\n", "error: line 1, column 8", "firn> ")
        self.type("drop table t\n", "   -> ")
        self.type("\x03", "firn> ")
        self.type("select length(x) * 111 from t;\n", "444", "firn> ")
        self.type("\x04")
        self.assertEqual(self.process.wait(60), 0)

    def test_help_and_exit(self):
        self.type("help\n", "COPY INTO", "firn> ")
        self.type("select 1 as\n", "   -> ")
        self.type("exit\n", "   -> ")
        self.type(";\n", "EXIT", "firn> ")
        self.type(" Exit ;\n")
        self.assertEqual(self.process.wait(60), 0)

    def test_control_c_cancels_only_the_statement(self):
        self.type(f"create schema s; create table t as {ENDLESS};\n", "successfully created.")
        self.type("\x03", "cancelled", "firn> ")
        self.type("create table t as select current_schema() || 'till' as a; select * from t;\n", "Still", "firn> ")

    def test_the_up_arrow_brings_a_statement_back(self):
        if termios.tcgetattr(self.terminal)[3] & termios.ICANON:
            self.skipTest("needs a build with libedit")
        self.type("select 6 * 111;\n", "666", "firn> ")
        self.type("\x1b[A\x7f + 1;\n", "667", "firn> ")
