"""Times the firn command on Parquet and gzip beside Arrow and DuckDB. Needs pyarrow and duckdb.

    python benchmarks/peers/formats.py [--firn build/bin/firn] [--rows 5000000]

Every run is a fresh process on all cores with the file in the page cache. The contenders take turns and each one's
best run counts. Start-up is left out: a peer times itself, and firn's time on a file of one row is subtracted.
"""

import argparse
import pathlib
import subprocess
import sys
import tempfile
import time

import duckdb

ORDERS = """
select i as id, (hash(i) % 100000)::int as customer, ((hash(i, 1) % 1000000) / 100)::decimal(9, 2) as price,
    (hash(i, 2) % 100000) / 7 as weight, timestamp '2024-01-01' + to_seconds((hash(i, 3) % 31536000)::int) as placed,
    ['new', 'paid', 'sent', 'returned'][1 + (hash(i, 4) % 4)::int] as status, hash(i, 5) % 3 = 0 as gift,
    case when i % 5 > 0 then 'note ' || left(md5(i::text), 8 + (i % 16)::int) end as note
from range({rows}) rows(i)
"""
SELF_TIMED = "import sys, time; {}; start = time.perf_counter(); kept = {}; print(time.perf_counter() - start)"
ARROW = SELF_TIMED.format("import pyarrow.parquet as pq", "pq.ParquetFile(sys.argv[1]).read()")
DUCKDB = SELF_TIMED.format(
    "import duckdb; db = duckdb.connect(); db.execute('set enable_progress_bar = false')",
    "db.execute('create table t as from read_csv(?)', [sys.argv[1]])",
)


def write(path, rows, how=""):
    duckdb.execute(f"set enable_progress_bar = false; copy ({ORDERS.format(rows=rows)}) to '{path}' {how}")
    return path


def wall_time(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def peer_time(program, path):
    return float(subprocess.check_output([sys.executable, "-c", program, path]))


def best_of(runs, *contenders):
    return [min(times) for times in zip(*([run() for run in contenders] for _ in range(runs)), strict=True)]


def compare_load(given, title, path, one_row, peer, program):
    whole, start_up, theirs = best_of(
        given.runs,
        lambda: wall_time(given.firn, "load", ":memory:", "t", path, "--quiet"),
        lambda: wall_time(given.firn, "load", ":memory:", "t", one_row, "--quiet"),
        lambda: peer_time(program, path),
    )
    ours = whole - start_up
    print(
        f"{title}: firn {ours:.3f} s (and {start_up:.3f} s to start), {peer} {theirs:.3f} s, ratio {ours / theirs:.2f}"
    )


def main(given, folder):
    (version,) = best_of(20, lambda: wall_time(given.firn, "--version"))
    print(f"firn --version: {version * 1000:.1f} ms")

    sizes = [1, given.rows // 100, given.rows]
    files = [write(folder / f"{rows}.parquet", rows) for rows in sizes]
    times = best_of(given.runs, *(lambda path=path: wall_time(given.firn, "infer", path) for path in files))
    for rows, seconds in zip(sizes, times, strict=True):
        print(f"Parquet inference, {rows} rows: {seconds * 1000:.1f} ms, start-up included")

    compare_load(given, "Parquet load", files[-1], files[0], "Arrow", ARROW)
    one_group = write(folder / "group.parquet", given.rows, f"(row_group_size {given.rows})")
    compare_load(given, "Parquet load, one row group", one_group, files[0], "Arrow", ARROW)
    packed = [write(folder / f"{rows}.csv.gz", rows) for rows in (given.rows // 2, 1)]
    compare_load(given, "gzip CSV load", *packed, "DuckDB", DUCKDB)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--firn", default=pathlib.Path(__file__).resolve().parents[2] / "build/bin/firn")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=5)
    with tempfile.TemporaryDirectory(prefix="firn-") as scratch:
        main(parser.parse_args(), pathlib.Path(scratch))
