"""The part `rows`: `read_rows` beside fast-cpp-csv-parser, and its memory on a pipe."""
import functools
import shlex
import subprocess
from typing import Any

from timing import Failure, best_of, run


def speed(bench: Any) -> dict[str, float]:
    file, own = bench.input("orders.csv"), bench.program("benchmark_read_rows")
    try:
        peer = bench.program("benchmark_fccp_rows")
    except subprocess.CalledProcessError as failure:
        raise Failure("install fast-cpp-csv-parser (Debian's libfccp-dev), and run again") from failure
    commands = {"peer": [peer, file.path], "one": [own, file.path, "1"], "all": [own, file.path, "0"]}
    runs = best_of(2 * bench.runs, *(functools.partial(run, command) for command in commands.values()))
    if len({done.output.split()[0] for done in runs}) != 1:
        raise Failure(f"the sums differ: {[done.output for done in runs]}")
    return {who: file.megabytes / done.seconds for who, done in zip(commands, runs, strict=True)}


def pipe_memory(bench: Any, copies: int) -> dict[str, float]:
    """TMPDIR names no folder, so the run fails if anything is spooled."""
    file = bench.input("orders.csv")
    path, program = shlex.quote(str(file.path)), shlex.quote(str(bench.program("benchmark_read_rows")))
    feed = f"head -1 {path}; for i in $(seq {copies}); do tail -n +2 {path}; done"
    done = run(f"({feed}) | TMPDIR={path} {program} - 0", shell=True)
    return {"megabytes": copies * file.megabytes, "memory": int(done.output.split()[1]) * 1024 / 1e6}


def rows(bench: Any) -> Any:
    yield "speed", functools.partial(speed, bench)
    for copies in (1, 12):
        yield f"pipe/{copies}", functools.partial(pipe_memory, bench, copies)
