"""Files loaded day by day give the table that one load of them all gives, or a refusal with the command for that."""

import collections
import json
import os
import random
import shutil
import subprocess

from drifting import DriftTest
from support import COMMAND

SEEDS = range(int(os.environ.get("FIRN_FIRST_SEED", "0")), int(os.environ.get("FIRN_SEEDS", "56")))


def one_of(*texts):
    return lambda rand: rand.choice(texts)


def date_like(form, days):
    return lambda rand: form.format(d=rand.randint(*days), m=rand.randint(1, 12))


WRITTEN = {
    "digit": lambda rand: str(rand.randint(0, 9)),
    "whole": lambda rand: str(rand.randint(-5000, 500000)),
    "huge": lambda rand: str(rand.randint(10**17, 10**30)),
    "price": lambda rand: f"{rand.randint(0, 99)}.{rand.randint(0, 99):02}",
    "comma price": lambda rand: f"{rand.randint(0, 99)},{rand.randint(0, 99):02}",
    "point or group": lambda rand: f"{rand.randint(1, 9)}.{rand.randint(100, 999)}",
    "comma or group": lambda rand: f"{rand.randint(1, 9)},{rand.randint(100, 999)}",
    "real": one_of("1.5e30", "2.5e-7", "-4.25e12"),
    "signed": one_of("+47", "+1", "+358"),
    "padded": one_of("007", "012"),
    "iso": date_like("2024-{m:02}-{d:02}", (1, 28)),
    "moment": date_like("2024-{m:02}-{d:02} 10:30:00", (1, 28)),
    "either": date_like("{d:02}/{m:02}/2024", (1, 12)),
    "either moment": date_like("{d:02}/{m:02}/2024 10:30:00", (1, 12)),
    "either with dashes": date_like("{d:02}-{m:02}-2024", (1, 12)),
    "day first": date_like("{d:02}/{m:02}/2024", (13, 28)),
    "month first": date_like("{m:02}/{d:02}/2024", (13, 28)),
    "truth": one_of("true", "false"),
    "yes": one_of("Y"),
    "yes or no": one_of("Y", "N"),
    "word": one_of("rope", "TBD", "it's", "a b"),
    "marker": one_of("N/A", "-", "NULL"),
    "empty": one_of(""),
}

# What one column's files may hold, the usual first.
FEEDS = [
    ["digit", "whole", "price", "huge", "real"],
    ["digit", "price", "padded", "signed"],
    ["signed", "whole", "word"],
    ["point or group", "price", "digit"],
    ["point or group", "comma price", "digit"],
    ["comma or group", "price", "comma price"],
    ["either", "month first", "iso", "either with dashes"],
    ["either", "day first", "month first"],
    ["either", "either moment", "day first", "moment"],
    ["iso", "moment", "either"],
    ["yes", "yes or no", "truth"],
    ["word", "digit"],
]
# A part of a file is spelled on its own, so logs have only values that read in one way.
LOG_FEEDS = [["digit", "whole", "price", "huge", "real"], ["iso", "moment"], ["truth"], ["digit", "padded"]]
JSON_VALUES = {
    "digit": lambda rand: rand.randint(0, 9),
    "whole": lambda rand: rand.randint(-5000, 500000),
    "price": lambda rand: rand.randint(0, 999) + 0.25,
    "truth": lambda rand: rand.random() < 0.5,
    "object": lambda rand: {"a": rand.randint(0, 9)},
    "list": lambda rand: [rand.randint(0, 9)],
    "empty": lambda rand: None,
}
JSON_FEEDS = [
    ["digit", "whole", "price"],
    ["digit", "truth", "object", "word"],
    ["word", "digit", "list"],
    ["object", "list"],
    ["iso", "moment", "word"],
    ["either", "month first", "day first"],
]


class Feed:
    """A sender whose columns come, go and change what they hold. Some add to their files, or send an id again."""

    def __init__(self, seed):
        self.rand = random.Random(seed)
        self.is_json = seed % 4 == 3
        self.grows = seed % 5 == 1
        self.has_key = seed % 5 == 2
        self.delimiter = self.rand.choice(",;\t")
        choices = JSON_FEEDS if self.is_json else LOG_FEEDS if self.grows else FEEDS
        self.feeds = {name: self.rand.choice(choices) for name in "abcd"}
        self.rows = 0
        self.files = {}

    def deliver(self, name):
        """Adds a file or extends the last one, and returns its path."""
        rand = self.rand
        extends = self.grows and self.files and rand.random() < 0.6
        if not extends:
            self.path = f"in/{name}.{'jsonl' if self.is_json else 'csv'}"
            self.names = [each for each in self.feeds if rand.random() < 0.85]
            self.files[self.path] = "" if self.is_json else self.line(["id", *self.names])
        kinds = {each: self.kind_for(self.feeds[each]) for each in self.names}
        for _ in range(rand.randint(2, 4)):
            self.rows += 1
            row = {"id": rand.randint(1, 12) if self.has_key else self.rows}
            row |= {each: self.value(kind) for each, kind in kinds.items()}
            self.files[self.path] += json.dumps(row) + "\n" if self.is_json else self.line(row.values())
        return self.path

    def kind_for(self, feed):
        luck = self.rand.random()
        if luck < 0.12:
            return self.rand.choice(["empty"] if self.is_json else ["empty", "marker", "marker", "word"])
        return feed[0] if luck < 0.55 else self.rand.choice(feed)

    def value(self, kind):
        if self.rand.random() < 0.1:
            kind = "empty" if self.is_json else self.rand.choice(["empty", "marker"])
        return (JSON_VALUES if self.is_json and kind in JSON_VALUES else WRITTEN)[kind](self.rand)

    def line(self, values):
        return self.delimiter.join(f'"{each}"' if self.delimiter in str(each) else str(each) for each in values) + "\n"


class DayByDay(DriftTest):
    def load_or_reload(self, *words):
        """Returns what it took."""
        command = [COMMAND, "load", "db", "t", *words]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        # The one exception: a TEXT column takes JSON of any kind, and the command comes in a note.
        if done.returncode == 0 and "stored as their text" not in done.stderr:
            return "settled" if "retype" in done.stdout else "loaded"
        self.reload_as_told(done.stderr)
        return "reloaded"

    def run_feed(self, seed):
        feed = Feed(seed)
        flags = ["--set", "PARSE_HEADER=true", *(["--key", "id"] if feed.has_key else [])]
        outcomes = []
        for day in range(1, 6):
            paths = [feed.deliver(f"day {day}'{part}") for part in range(1 if feed.rand.random() < 0.8 else 2)]
            for path in paths:
                self.write(path, feed.files[path])
            outcomes.append(self.load_or_reload(*(paths if seed % 2 else ["in"]), *flags))
        self.firn("load", "once", "t", "in", *flags)
        story = f"{outcomes}\n" + "\n".join(feed.files.values())
        self.assertEqual(list(self.columns().items()), list(self.columns("once").items()), story)
        self.assertEqual(self.table(), self.table("once"), story)
        return outcomes

    def test_drifting_files(self):
        seen = collections.Counter()
        for seed in SEEDS:
            with self.subTest(seed=seed):
                for name in ("in", "db", "once"):
                    shutil.rmtree(self.folder / name, ignore_errors=True)
                seen.update(self.run_feed(seed))
        self.assertEqual(set(seen), {"loaded", "settled", "reloaded"})
