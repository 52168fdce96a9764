"""What the tests of tables that are fed every day share."""

import os
import re
import subprocess

from support import COMMAND, CommandTest


class DriftTest(CommandTest):
    def load(self, name, content, *flags, **more):
        """Writes a file, loads it into the table db/t, and returns the notes and errors."""
        return self.firn("load", "db", "t", self.write(name, content), *flags, **more).stderr

    def table(self, db="db"):
        return [list(row.values()) for row in self.rows("export", db, "t")]

    def columns(self, db="db"):
        return self.types("describe", db, "t")

    def follow(self, message):
        """Runs the reload that a message gives in a shell, and returns the finished process."""
        command = re.search(r": (firn reload .*)$", message, re.MULTILINE)
        self.assertIsNotNone(command, message)
        script = 'firn() { "$FIRN" "$@"; }\n' + command[1]
        env = {**os.environ, "FIRN": COMMAND}
        return subprocess.run(["bash", "-c", script], cwd=self.folder, env=env, capture_output=True, text=True)

    def reload_as_told(self, message):
        done = self.follow(message)
        self.assertEqual(done.returncode, 0, done.stderr)
