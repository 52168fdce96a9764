"""Times fresh processes."""
import json
import os
import pathlib
import subprocess
import tempfile
import threading
import time
from typing import NamedTuple


class Failure(Exception):
    """A program failed, or gave a wrong answer."""


class Run(NamedTuple):
    seconds: float
    memory: float  # peak resident MB
    cpu_seconds: float
    output: str
    disk: float = 0  # MB


def run(command, limit=600, **how):
    """Raises TimeoutError if the command runs past the limit."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, **how)
        timer = threading.Timer(limit, child.kill)
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        finally:
            timer.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        if seconds >= limit:
            raise TimeoutError(f"{command} took over {limit:.0f} s")
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            raise Failure(f"exit status {child.returncode} from {command}\n{errors.read()}")
        return Run(seconds, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime, output.read())


def best_of(runs, *contenders):
    """The contenders take turns. Gives the best run of each."""
    return [min(own) for own in zip(*([turn() for turn in contenders] for _ in range(runs)), strict=True)]


def megabytes_in(folder):
    return sum(path.stat().st_size for path in pathlib.Path(folder).rglob("*") if path.is_file()) / 1e6


def time_firn(firn, job, file, *flags, before=None):
    """One job, without start-up, with its answer checked. `before` is a file that the store gets first, untimed."""
    with tempfile.TemporaryDirectory(dir=file.path.parent) as scratch:
        words = {"infer": ["infer"], "load": ["load", ":memory:", "t"], "store": ["load", f"{scratch}/db", "t"]}[job]
        if before:
            run([firn, *words, before])
        start_up = min(run([firn, "--version"]).seconds for _ in range(3))
        done = run([firn, *words, file.path, "--json", *flags])
        disk = megabytes_in(scratch)
    answer = json.loads(done.output)
    if job == "infer":
        what, got, want = "TEXT columns", sum(column["TYPE"] == "TEXT" for column in answer), file.text_columns
    else:
        what, got, want = "rows", sum(loaded["rows_loaded"] for loaded in answer["files"]), file.rows
    if got != want:
        raise Failure(f"{job} of {file.path.name} gave {got} {what}, expected {want}")
    return done._replace(seconds=max(done.seconds - start_up, done.seconds / 2), disk=disk)
