"""Words, flags, help, and how the command behaves as a process."""

import os
import pty
import re
import shutil
import signal
import subprocess
import time
import unittest

from support import SOURCE_DIR, CommandTest, settings


def read_terminal(descriptor):
    """What is left to read, once the other side is closed."""
    shown = b""
    try:
        while piece := os.read(descriptor, 1 << 16):
            shown += piece
    except OSError:
        pass
    os.close(descriptor)
    return shown.decode()


class Words(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", "id,name\n1,x\n")

    def test_version_and_help(self):
        self.assertRegex(self.firn("--version").stdout, r"^firn \d+\.\d+\.\d+\n$")
        self.assertIn("load DB TABLE PATH...", self.firn("--help").stdout)
        self.assertIn("--dry-run", self.firn("load", "-h").stdout)
        self.assertEqual(self.firn("help", "load").stdout, self.firn("load", "--help").stdout)

    def test_wrong_usage_exits_with_2_and_names_the_fault(self):
        for words, saying in [
            ([], "a command is missing"),
            (["frobnicate"], "infer, sniff"),
            (["infer"], "PATH is missing"),
            (["load", "db"], "TABLE is missing"),
            (["sniff", "a.csv", "b.csv"], "too many"),
            (["infer", "a.csv", "--nope"], "--nope"),
            (["cat", "a.csv", "--lim", "1"], "--lim"),
            (["infer", "a.csv", "--limit", "1"], "--limit does not apply"),
            (["cat", "a.csv", "--limit"], "needs a value"),
            (["cat", "a.csv", "--limit", "-1"], "whole number"),
            (["cat", "a.csv", "--to", "xlsx"], "jsonl"),
            (["infer", "a.csv", "--lattice", "loose"], "lossless"),
            (["infer", "a.csv", "--set", "FORCE"], "KEY=VALUE"),
            (["infer", "a.csv", "--set", "DELIMITER=;"], "FIELD_DELIMITER"),
            (["infer", "a.csv", "--set", "ON_ERROR=maybe"], "SKIP_FILE_n%"),
            (["infer", "a.csv", "--type", "id=INTEGR"], "INTEGER"),
            (["describe", ":memory:", "--history"], "TABLE"),
        ]:
            with self.subTest(words):
                self.refused(*words, saying=saying, status=2)

    def test_flags_go_anywhere_and_two_dashes_end_them(self):
        self.write("--odd.csv", "n\n5\n")
        self.assertEqual(self.types("--lattice=text", "infer", "a.csv"), {"id": "TEXT", "name": "TEXT"})
        self.assertEqual(self.firn("cat", "--to", "csv", "--", "--odd.csv").stdout, "n\n5\n")


class Manual(CommandTest):
    def command_names(self):
        section = self.firn("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return re.findall(r"^  ([a-z]+)", section, re.MULTILINE)

    def test_the_docs_have_each_option_as_the_table_has_it(self):
        page = (SOURCE_DIR / "docs/options.md").read_text(encoding="utf-8")
        wanted = []
        for option in self.json("options"):
            default = f"`{option['default']}`" if option["default"] else ""
            wanted.append(f"| `{option['name']}` | {option['takes'] or 'refused'} | {default} | {option['help']} |")
        self.assertEqual([line for line in page.splitlines() if re.match(r"\| `[A-Z_0-9]+` \|", line)], wanted)

    def test_the_docs_and_the_man_page_have_each_command_and_flag(self):
        page = (SOURCE_DIR / "docs/command.md").read_text(encoding="utf-8")
        manual = self.firn("help", "--man").stdout.replace("\\-", "-")
        for name in self.command_names():
            for text in [f"firn {name}", *re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.firn("help", name).stdout, re.M)]:
                self.assertTrue(text in page and text in manual, text)

    @unittest.skipUnless(shutil.which("bash"), "needs bash")
    def test_bash_completes_commands_flags_and_values(self):
        script = self.firn("completion", "bash").stdout

        def offers(line):
            call = f'COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}; _firn_words; echo "${{COMPREPLY[*]}}"'
            return subprocess.check_output(["bash", "-c", script + call], text=True).split()

        self.assertEqual(offers("firn inf"), ["infer"])
        self.assertEqual(offers("firn load --re"), ["--rejects", "--rename"])
        self.assertEqual(offers("firn cat --to j"), ["jsonl"])
        self.assertEqual(offers("firn cat --set ON_E"), ["ON_ERROR="])


class Process(CommandTest):
    def test_a_reader_that_leaves_is_no_error(self):
        self.write("long.csv", "n,t\n" + "1,some text\n" * 300_000)
        with self.start("cat", "long.csv", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
            running.stdout.readline()
            running.stdout.close()
            self.assertEqual((running.stderr.read(), running.wait()), (b"", 0))

    def test_a_full_device_is_an_error(self):
        self.write("a.csv", "n\n1\n")
        for command in ["cat", "infer"]:
            with (
                open("/dev/full", "w") as full,
                self.start(command, "a.csv", stdout=full, stderr=subprocess.PIPE) as run,
            ):
                self.assertIn(b"No space left", run.stderr.read())
                self.assertEqual(run.wait(), 1)

    def test_an_interrupted_run_leaves_no_file(self):
        with self.start("cat", "-", "-o", "out.csv", stdin=subprocess.PIPE) as waiting:
            waiting.stdin.write(b"n\n" + b"1\n" * 100_000)  # More than a pipe holds, so it has begun to read.
            waiting.send_signal(signal.SIGTERM)
            self.assertIn(waiting.wait(), [-signal.SIGTERM, 128 + signal.SIGTERM])
        self.assertEqual(os.listdir(self.folder), [])

        with self.start("cat", self.write("a.csv", "n\n" + "1\n" * 20_000_000), "-o", "out.txt") as writing:
            while len(os.listdir(self.folder)) == 1 and writing.poll() is None:
                time.sleep(0.001)
            writing.send_signal(signal.SIGTERM)
            self.assertEqual(writing.wait(), 128 + signal.SIGTERM)
        self.assertEqual(os.listdir(self.folder), ["a.csv"])

    def on_terminal(self, *words):
        ours, theirs = pty.openpty()
        with self.start(*words, stdout=theirs, stderr=theirs):
            os.close(theirs)
            return read_terminal(ours)

    def test_control_characters_never_reach_a_terminal(self):
        self.write("a.csv", "na\x1b[2Jme,n\nx\x1b[2J\u009b,1\ny,2,\x1b[2J\n")
        skip = settings(ON_ERROR="CONTINUE")
        for words in [
            ["cat"],
            ["cat", "--to", "csv"],
            ["cat", "--json"],
            ["infer", "--explain"],
            ["infer", "--ddl", "view"],
        ]:
            with self.subTest(words):
                shown = self.on_terminal(*words, "a.csv", *skip)
                self.assertIn("[2Jme", shown)
                self.assertNotRegex(shown, "[\x1b\u009b]")
        self.assertIn("not for a terminal", self.on_terminal("cat", "a.csv", "--to", "parquet"))

    def test_a_slow_run_shows_progress_on_a_terminal_only(self):
        def run(*words, stderr):
            with self.start(
                "infer", "-", *words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=stderr
            ) as slow:
                slow.stdin.write(b"n\n" + b"1\n" * 100_000)
                time.sleep(0.4)
                return slow.communicate(b"2\n" * 100_000)[1]

        for words, shows in [([], True), (["--quiet"], False)]:
            ours, theirs = pty.openpty()
            run(*words, stderr=theirs)
            os.close(theirs)
            self.assertRegex(read_terminal(ours), r" MB.*\r\x1b\[K$" if shows else "^$")
        self.assertEqual(run(stderr=subprocess.PIPE), b"")
