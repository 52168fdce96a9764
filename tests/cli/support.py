"""What the tests of the command share: a fresh folder for each case, and ways to run firn in it."""

import importlib
import json
import os
import pathlib
import subprocess
import tempfile
import unittest
from decimal import Decimal

SOURCE_DIR = pathlib.Path(__file__).resolve().parents[2]
COMMAND = os.path.abspath(os.environ.get("FIRN_COMMAND", SOURCE_DIR / "build/bin/firn"))
COMPONENTS = os.environ.get("FIRN_COMPONENTS", "arrow,codecs,js,xlsx,xml,zip").split(",")
SANITIZED = "FIRN_TEST_SANITIZED" in os.environ


def exact_json(text):
    """JSON whose decimals keep their digits."""
    return json.loads(text, parse_float=Decimal)


def settings(**options):
    """The words for `settings(ON_ERROR="CONTINUE")`."""
    return [word for key, value in options.items() for word in ("--set", f"{key}={value}")]


def needs(module):
    """Imports a module, or skips the test if this Python lacks it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise unittest.SkipTest(f"needs {module}") from None


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory(prefix="firn-")))

    def write(self, name, content):
        """Writes text or bytes to a file in the folder, and returns its name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def start(self, *words, **more):
        """A running command; `more` goes to subprocess.Popen."""
        return subprocess.Popen([COMMAND, *map(str, words)], cwd=self.folder, **more)

    def firn(self, *words, status=0, stdin=b"", env=None, binary=False):
        """Runs the command, checks its exit status, and returns the finished process with its output as text."""
        done = subprocess.run(
            [COMMAND, *map(str, words)],
            cwd=self.folder,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            timeout=120,
        )
        done.stderr = done.stderr.decode()
        self.assertEqual(done.returncode, status, done.stderr)
        if not binary:
            done.stdout = done.stdout.decode()
        return done

    def json(self, *words, **more):
        return exact_json(self.firn(*words, "--json", **more).stdout)

    def types(self, *words, **more):
        """{name: type}, from `infer` or `describe`."""
        return {column["COLUMN_NAME"]: column["TYPE"] for column in self.json(*words, **more)}

    def rows(self, *words, **more):
        """A dictionary for each row, from `cat` or `export`."""
        lines = self.firn(*words, "--to", "jsonl", **more).stdout.split("\n")
        return [exact_json(line) for line in lines if line]

    def refused(self, *words, saying=(), status=1, **more):
        """Checks that the command fails with a message that has each of the texts, and returns the message."""
        message = self.firn(*words, status=status, **more).stderr
        for text in [saying] if isinstance(saying, str) else saying:
            self.assertIn(text, message)
        return message
