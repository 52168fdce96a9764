"""Runs the docs' code, compares what it prints with what they show, and follows their links."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from pages import ROOT, blocks, pages

COMMAND = Path(os.environ["FIRN_COMMAND"]).absolute()
END_OF_BLOCK = "\0"


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


def trimmed(text):
    """The lines, without the time that a load took."""
    return [re.sub(r"; \d+\.\d\d s\b", "; … s", line.rstrip()) for line in text.strip("\n").splitlines()]


class DocsTest(unittest.TestCase):
    def run_pages(self, language, command_for):
        """Runs each page's blocks as one process, in a copy of examples/."""
        found = {page: parts for page in pages() if (parts := blocks(page, language))}
        self.assertTrue(found)
        for page, parts in found.items():
            with self.subTest(page=page.name), tempfile.TemporaryDirectory(prefix="firn-") as scratch:
                folder = shutil.copytree(ROOT / "examples", Path(scratch) / "examples")
                (Path(scratch) / "firn").symlink_to(COMMAND)
                path = os.pathsep.join([scratch, str(Path(os.environ["FIRN_TEST_PYTHON"]).parent), os.environ["PATH"]])
                done = subprocess.run(command_for(page, parts), cwd=folder, env={**os.environ, "PATH": path},
                                      stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                      text=True, timeout=60)
                self.assertEqual(done.returncode, 0, done.stdout)
                for block, printed in zip(parts, done.stdout.split(END_OF_BLOCK)[:-1], strict=True):
                    if block.output is not None:
                        self.assertEqual(trimmed(printed), trimmed(block.output), f"{page.name}:{block.line}")

    def run_scripts(self, language, as_shell):
        def command(_page, parts):
            return ["bash", "-eo", "pipefail", "-c", "".join(as_shell(b.code) + "printf '\\0'\n" for b in parts)]

        self.run_pages(language, command)

    def test_cpp(self):
        self.run_pages("cpp", lambda page, _parts: [os.environ["FIRN_DOCS_PROGRAM"], page.stem])

    def test_shell(self):
        self.run_scripts("sh", lambda code: code)

    def test_sql(self):
        self.run_scripts("sql", lambda code: f"firn sql warehouse <<'END OF SQL'\n{code}END OF SQL\n")

    def test_links(self):
        for page in pages():
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, headings(target))

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text(encoding="utf-8")
        self.assertEqual([page.name for page in pages()[1:] if f"(docs/{page.name}" not in readme], [])
