"""The parts `peers`, `everyday` and `variants`: the firn command beside DuckDB, Polars, Arrow and fread."""
import concurrent.futures
import functools
import os
import pathlib
import re
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from typing import Any

from inputs import EVERYDAY, INPUTS, VARIANTS
from timing import Failure, megabytes_in, run, time_firn

READERS = ["arrow", "fread", "polars", "duckdb"]
PEERS = {"infer": READERS, "load": READERS, "store": ["duckdb"]}
SETS = {"peers": INPUTS, "everyday": EVERYDAY}  # by the part that measures them
COSTS = {"load": ("memory", "arrow"), "store": ("disk", "duckdb")}  # what else a job is judged by, and against whom


def reads(peer: str, name: str) -> bool:
    return peer != "fread" or name.endswith(".csv")


def time_peer(peer, job, path, limit):
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        done = run([sys.executable, pathlib.Path(__file__).with_name("peer.py"), peer, job, path, scratch], limit)
        return done._replace(seconds=float(done.output), disk=megabytes_in(scratch))


def contest(bench, job, file, fastest_only):
    """The best run of each contender that is not far behind, and the peers that could not read the file."""
    best, peers, failed = {}, [peer for peer in PEERS[job] if reads(peer, file.path.name)], []
    for _ in range(bench.runs):
        for peer in list(peers):
            lead = min((best[name].seconds for name in peers if name in best), default=300)
            if fastest_only and peer in best and best[peer].seconds > 1.5 * lead:
                continue
            try:
                done = time_peer(peer, job, file.path, limit=2 + 2 * lead)
                best[peer] = min(done, best.get(peer, done))
            except TimeoutError:
                if peer not in best:
                    peers.remove(peer)
            except Failure as failure:
                if not fastest_only:
                    raise
                print(f"{peer} fails on {file.path.name}: {str(failure)[-300:]}", file=sys.stderr)
                peers.remove(peer)
                failed.append(peer)
        done = time_firn(bench.firn, job, file)
        best["firn"] = min(done, best.get("firn", done))
    return best, failed


def compare(bench, job, name, fastest_only):
    file = bench.input(name)
    best, failed = contest(bench, job, file, fastest_only)
    if len(best) == 1:
        raise Failure(f"no peer could {job} {name}")
    result = {"megabytes": file.megabytes, "speed": {who: file.megabytes / done.seconds for who, done in best.items()},
              "ratio": min(done.seconds for who, done in best.items() if who != "firn") / best["firn"].seconds,
              "failed": failed}
    if job in COSTS:
        cost, rival = COSTS[job]
        result[cost] = {who: getattr(best[who], cost) for who in (rival, "firn") if who in best}
    return result


def read_bytes(bench, name):
    """All cores copy the file from the page cache into small buffers, and do nothing with it."""
    file, cores, step = bench.input(name), len(os.sched_getaffinity(0)), 1 << 19

    def read_share(core):
        room = bytearray(step)
        with file.path.open("rb", buffering=0) as source:
            for offset in range(core * step, file.path.stat().st_size, cores * step):
                os.preadv(source.fileno(), [room], offset)

    def seconds():
        start = time.perf_counter()
        list(pool.map(read_share, range(cores)))
        return time.perf_counter() - start

    with concurrent.futures.ThreadPoolExecutor(cores) as pool:
        return {"speed": file.megabytes / min(seconds() for _ in range(bench.runs + 1))}


def all_jobs(names: Collection[str], bench: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
    for name in names:
        yield f"read/{name}", functools.partial(read_bytes, bench, name)
    for job in PEERS:
        for name in names:
            yield f"{job}/{name}", functools.partial(compare, bench, job, name, fastest_only=False)


peers = functools.partial(all_jobs, INPUTS)
everyday = functools.partial(all_jobs, EVERYDAY)


def variants(bench):
    for name in VARIANTS:
        for job in ("infer", "load"):
            yield f"{job}/{name}", functools.partial(compare, bench, job, name, fastest_only=True)


def printed(key, result):
    """A comparison as one line, which `parse_printed` reads back."""
    _, job, name = key.split("/")
    speeds = result["speed"]
    line = f"  {job:5} {name:14} {result['megabytes']:4.0f} MB | MB/s " + "  ".join(
        f"{who} {speeds[who]:4.0f}" if who in speeds else f"{who}    -" for who in [*PEERS[job], "firn"])
    if job in COSTS:
        cost = COSTS[job][0]
        line += f" | {cost} MB " + "  ".join(f"{who} {spent:.0f}" for who, spent in result[cost].items())
    return f"{line} | {result['ratio']:.2f}x"


def parse_printed(text):
    """The results of `peers` and `everyday` in a log."""
    def figures(part):
        return {who: float(figure) for who, figure in re.findall(r"(\w+) +(\d+)", part)}

    line = r"^ +(infer|load|store) +(\S+) +(\d+) MB \| MB/s ([^|]+)\|(?: (memory|disk) MB ([^|]+)\|)? ([\d.]+)x$"
    return {f"{part}/{job}/{name}": {"megabytes": float(size), "speed": figures(speeds), "ratio": float(ratio),
                                     "failed": []} | ({cost: figures(spent)} if cost else {})
            for job, name, size, speeds, cost, spent, ratio in re.findall(line, text, re.MULTILINE)
            for part, names in SETS.items() if name in names}
