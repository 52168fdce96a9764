"""Each limit refuses by name, and what is below it is read, with a cap on memory and on CPU time."""

import json
import resource
import subprocess
import unittest

from support import SANITIZED, CommandTest, settings

MB = 1 << 20


class Limits(CommandTest):
    def capped(self, *words, status, megabytes=256, endless=None):
        """Runs the command and returns its output and messages. `endless` is a start and a piece for its input."""

        def cap():
            if SANITIZED:  # The sanitizers reserve terabytes of addresses, and slow everything down.
                return
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MB,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (15, 15))

        with open(self.folder / "out", "w+") as out, open(self.folder / "err", "w+") as err:
            streams = {"stdin": subprocess.PIPE, "stdout": out, "stderr": err, "bufsize": 0}
            with self.start(*words, "--threads", 2, preexec_fn=cap, **streams) as process:
                if endless:
                    feed(process.stdin, *endless)
            out.seek(0)
            err.seek(0)
            result = out.read(), err.read()
        self.assertEqual(process.returncode, status, result[1])
        self.assertLess(len(result[1]), 5000)
        return result

    def check_refusal(self, option, *words, **more):
        self.assertIn(option, self.capped(*words, status=1, **more)[1])

    def test_a_record_that_never_ends(self):
        small = settings(MAX_RECORD_SIZE="4MB")
        for start, piece in [("a,b\n1,", "x"), ('a,b\n1,"', "x\n"), ("", "x"), ("a,b\n1,2\n", ","), ('{"a":"', "x")]:
            with self.subTest(start):
                self.check_refusal("MAX_RECORD_SIZE", "infer", "-", *small, endless=(start, piece))

    def test_the_default_record_size(self):
        self.check_refusal("MAX_RECORD_SIZE", "infer", "-", endless=('a,b\n1,"', "x"), megabytes=1024)

    def test_the_record_size_is_exact(self):
        path = self.write("a.csv", "a,b\n1," + "x" * 998 + "\n")
        self.capped("infer", path, *settings(MAX_RECORD_SIZE=1000), status=0)
        self.check_refusal("MAX_RECORD_SIZE", "infer", path, *settings(MAX_RECORD_SIZE=999))

    def test_a_large_field(self):
        path = self.write("a.csv", 'a,b\n1,"' + 'say ""hi"",\n' * MB + '"\n')
        self.assertEqual(len(json.loads(self.capped("cat", path, "--to", "jsonl", status=0)[0])["b"]), 10 * MB)

    def test_columns(self):
        def wide(count):
            return self.write("a.csv", ",".join(["name"] * count) + "\n" + (",".join(["1"] * count) + "\n") * 3)

        schema, _ = self.capped("infer", wide(100_000), "--json", status=0, megabytes=512)
        self.assertEqual(len(json.loads(schema)), 100_000)
        self.check_refusal("MAX_COLUMNS", "infer", wide(100_001))
        self.check_refusal("MAX_COLUMNS", "infer", self.write("b.csv", "1," * (10 * MB) + "1\n"))

    def test_keys_used_as_data(self):
        path = self.write("a.json", "".join(f'{{"user{i}":1}}\n' for i in range(300_000)))
        self.check_refusal("MAX_COLUMNS", "infer", path)

    def test_nesting(self):
        def deep(levels):
            return self.write("a.json", '{"a":' + "[" * levels + "]" * levels + "}\n")

        self.assertEqual(self.capped("cat", deep(1000), "--to", "jsonl", status=0)[0].count("["), 1000)
        self.check_refusal("MAX_NESTING", "infer", deep(1_000_000))

    def test_errors_are_counted_beyond_those_kept(self):
        path = self.write("a.csv", "a,b\n1,2\n" + "3\n" * 1_000_000)
        words = ("load", ":memory:", "t", path, "--json", *settings(ON_ERROR="CONTINUE"))
        report = json.loads(self.capped(*words, status=0)[0])
        self.assertEqual((report["files"][0]["errors_seen"], len(report["errors"])), (1_000_000, 1000))

    def test_short_rows_under_a_wide_header(self):
        path = self.write("a.csv", ",".join(f"n{i}" for i in range(50_000)) + "\n" + "1,2\n" * 500_000)
        _, message = self.capped("infer", path, *settings(ON_ERROR="CONTINUE"), status=0, megabytes=512)
        self.assertIn("500000 errors; 1 file skipped whole", message)


def feed(pipe, start, piece):
    """Writes until the reader stops, or to 1 GB."""
    chunk = piece.encode() * (MB // len(piece))
    try:
        pipe.write(start.encode())
        for _ in range(1024):
            pipe.write(chunk)
    except BrokenPipeError:
        pass


if __name__ == "__main__":
    unittest.main()
