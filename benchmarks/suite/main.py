"""Takes the measurements of docs/performance.md, and rewrites its tables and charts.

parts (all of them, in this order, unless some are named):
  prepare   writes the inputs and compiles the programs, so that the other parts only measure
  peers     infer, load and store beside DuckDB, Polars, Arrow and data.table's fread
  everyday  the same on files as offices export them
  variants  infer and load on other kinds of data
  scaling   threads, schema evolution, many files, and memory on large files
  rows      read_rows beside fast-cpp-csv-parser, and its memory on a pipe
  keys      1% of ten million rows replaced by key, beside DuckDB
  build     compile time, code size and speed of the default pipeline and of a lean one
  micro     the Google Benchmark cases
  scripts   the comparisons in benchmarks/peers
  study     the sampling study
  spark     the Spark job's inference beside Spark's own; only if it is named, as it installs Spark
  report    writes the results so far into the page and its charts

A name may go on to pick measurements, with globs: peers/infer, 'peers/*/wide.csv', scaling/memory. See --list.
"""
import argparse
import fnmatch
import functools
import importlib.metadata
import json
import os
import pathlib
import platform
import re
import subprocess
import sys
import time

import comparison
import inputs
import keys
import peer
import programs
import rows
import scaling
import spark
from timing import Failure, run

ROOT = pathlib.Path(__file__).resolve().parents[2]


class Bench:
    """What measurements need, each made on first use."""

    def __init__(self, given):
        self.root, self.build, self.runs, self.scale = ROOT, given.build.absolute(), given.runs, given.scale
        self.folder = (given.data or self.build / "benchmarks/data").absolute() / f"{given.scale:g}"
        self.given_firn = given.firn

    def compile(self, target):
        subprocess.run(["flock", self.build / ".lock", "ninja", "-C", self.build, "-j",
                        os.environ.get("FIRN_JOBS", str(os.cpu_count())), target], check=True, stdout=sys.stderr)

    def program(self, target):
        self.compile(target)
        return self.build / "benchmarks" / target

    @functools.cached_property
    def firn(self):
        if self.given_firn:
            return self.given_firn.absolute()
        self.compile("examples/cli/all")
        return self.build / "bin/firn"

    def input(self, name):
        return inputs.make(name, self.folder, self.scale)


def prepare(bench):
    def write_inputs():
        for name in inputs.ALL:
            bench.input(name)

    yield "inputs", write_inputs
    yield "command", lambda: print(run([bench.firn, "--version"]).output, end="")
    yield "micro", functools.partial(bench.compile, "firn_benchmarks")
    yield "study", functools.partial(bench.compile, "benchmark_sampling_study")


# Each part yields (name, function) pairs. A function returns its result as JSON data, or None if it has none.
PARTS = {"prepare": prepare, "peers": comparison.peers, "everyday": comparison.everyday,
         "variants": comparison.variants, "scaling": scaling.scaling, "rows": rows.rows, "keys": keys.keys,
         "build": programs.build, "micro": programs.micro, "scripts": programs.scripts, "study": programs.study,
         "spark": spark.spark}


@functools.cache
def machine():
    model = re.search(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = (f"{title} {importlib.metadata.version(name)}"
                for title, name in (("DuckDB", "duckdb"), ("Polars", "polars"), ("Arrow", "pyarrow")))
    fread = run([peer.RSCRIPT, "-e", 'cat(format(packageVersion("data.table")))']).output
    return {"Processor": f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} logical cores",
            "Memory": f"{gigabytes:.0f} GiB", "System": f"{platform.system()} on {platform.machine()}",
            "Peers": ", ".join([*versions, f"data.table {fread}"])}


def chosen_measurements(bench, names):
    for part, measurements in PARTS.items():
        if own := [name for name in names if name.split("/")[0] == part]:
            found = {f"{part}/{key}": measure for key, measure in measurements(bench)}
            picks = {name: [key for key in found if fnmatch.fnmatch(f"{key}/", f"{name}/*")] for name in own}
            if unknown := [name for name, picked in picks.items() if not picked]:
                sys.exit(f"no measurement is named {', '.join(unknown)}; see --list")
            yield from {key: found[key] for picked in picks.values() for key in picked}.items()


class Results(dict):
    """Saved after each measurement, so that a run may be interrupted."""

    def __init__(self, path):
        super().__init__(json.loads(path.read_text()) if path.exists() else {})
        self.path = path

    def add(self, found):
        self.update(found, machine=machine())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        part = self.path.with_suffix(".part")
        part.write_text(json.dumps(self, indent=1))
        part.rename(self.path)


def take(key, measure, results):
    """Whether it went well. A failure removes the earlier result, which would pass for a current one."""
    start = time.perf_counter()
    try:
        result = measure()
    except (Failure, TimeoutError, subprocess.CalledProcessError) as failure:
        print(f"{key} FAILED: {failure}", file=sys.stderr)
        results.pop(key, None)
        results.add({})
        return False
    if result is not None:
        results.add({key: result})
    if isinstance(result, dict) and "ratio" in result:
        print(comparison.printed(key, result), flush=True)
    else:
        shown = "" if result is None else re.sub(r"(\.\d{3})\d+\b", r"\1", json.dumps(result))
        print(f"{key} ({time.perf_counter() - start:.0f} s) {shown[:200]}", flush=True)
    return True


def arguments():
    parser = argparse.ArgumentParser("benchmarks/run", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    path = pathlib.Path
    parser.add_argument("names", nargs="*", metavar="PART", default=[*(p for p in PARTS if p != "spark"), "report"])
    parser.add_argument("--list", action="store_true", help="only name the measurements")
    parser.add_argument("--resume", action="store_true", help="skip the measurements that have a result")
    parser.add_argument("--runs", type=int, default=3, help="the turns of each contender (3)")
    parser.add_argument("--scale", type=float, default=1, help="of the inputs; 1 is about 200 MB each")
    parser.add_argument("--firn", type=path, help="a command that is already built")
    parser.add_argument("--data", type=path, help="where the inputs are kept (build/benchmarks/data)")
    parser.add_argument("--results", type=path, help="their file (build/benchmarks/results-SCALE.json)")
    parser.add_argument("--printed", type=path, help="a log of `peers` or `everyday`, whose lines become results")
    parser.add_argument("--page", type=path, default=ROOT / "docs/performance.md", help="what `report` rewrites")
    parser.add_argument("--build", type=path, default=ROOT / "build", help=argparse.SUPPRESS)
    given = parser.parse_intermixed_args()
    if unknown := {name.split("/")[0] for name in given.names} - {*PARTS, "report"}:
        parser.error(f"there is no part {', '.join(unknown)}")
    if given.runs < 1 or given.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    for file in (given.firn, given.printed, given.page):
        if file and not file.is_file():
            parser.error(f"there is no file {file}")
    return given


def main():
    given = arguments()
    results = Results(given.results or given.build / f"benchmarks/results-{given.scale:g}.json")
    if given.printed:
        results.add(comparison.parse_printed(given.printed.read_text()) or sys.exit(f"{given.printed} has no results"))
    went_well = True
    for key, measure in chosen_measurements(Bench(given), given.names):
        if given.list:
            print(key)
        elif not (given.resume and key in results):
            went_well &= take(key, measure, results)
    if "report" in given.names and not given.list:
        # Late, as a child's peak memory is never less than this process's own.
        import report
        report.write(results, given.page)
    sys.exit(not went_well)


if __name__ == "__main__":
    main()
