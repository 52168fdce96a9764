"""The part `keys`: 1% of a table's rows arrive changed, and replace the stored ones by key.

Run as a program, it is DuckDB's side, so that each turn has a fresh process."""
import functools
import json
import pathlib
import shutil
import sys
import tempfile
import time

from timing import Failure, best_of, run

KEYS = {"number": "i * 7919 % {rows}", "text": "md5(i::TEXT)"}
ROWS = """SELECT {key} AS id, DATE '2024-01-01' + (i % 365)::INT AS day, 'shop ' || i % 500 AS shop,
                 (hash(i) % 100000 / 100)::DECIMAL(7, 2) AS price, {version} AS version FROM range({rows}) t(i)"""
# DuckDB gets the quickest of its ways. Only the last needs an index.
WAYS = {"merge": "MERGE INTO t USING (FROM read_csv('{file}')) s USING (id) WHEN MATCHED THEN UPDATE "
                 "WHEN NOT MATCHED THEN INSERT",
        "delete and insert": "BEGIN; CREATE TEMP TABLE s AS FROM read_csv('{file}'); "
                             "DELETE FROM t WHERE id IN (SELECT id FROM s); INSERT INTO t FROM s; COMMIT",
        "primary key": "INSERT OR REPLACE INTO t FROM read_csv('{file}')"}
TOTALS = "SELECT count(*) AS n, sum(version) AS changed FROM t"


def duckdb_main(database, statements):
    """Prints the seconds, without start-up and without the checkpoint at the end, and the table's totals."""
    import duckdb
    start = time.perf_counter()
    with duckdb.connect(database) as connection:
        connection.execute(statements)
        seconds = time.perf_counter() - start
        print(json.dumps([seconds, *connection.execute(TOTALS).fetchone()]))


def in_duckdb(database, statements):
    done = run([sys.executable, "-B", __file__, database, statements], 1800)
    seconds, *totals = json.loads(done.output)
    return done._replace(seconds=seconds), totals


def prepare(firn, folder, key, rows):
    first, changed = (ROWS.format(key=KEYS[key].format(rows=rows), rows=rows, version=version) for version in (0, 1))
    in_duckdb(folder / "plain.db", f"CREATE TABLE t AS {first}; COPY t TO '{folder}/all.csv'; "
                                   f"COPY ({changed} WHERE i % 100 = 0) TO '{folder}/changed.csv'")
    shutil.copy(folder / "plain.db", folder / "indexed.db")
    in_duckdb(folder / "indexed.db", "ALTER TABLE t ADD PRIMARY KEY (id)")
    return run([firn, "load", folder / "store", "t", folder / "all.csv", "--key", "id"])


def replace_rows(bench, key):
    rows = max(1, int(100_000 * bench.scale)) * 100
    bench.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=bench.folder) as scratch:
        folder = pathlib.Path(scratch)
        first_load = prepare(bench.firn, folder, key, rows)

        def checked(who, done, totals):
            if totals != [rows, rows // 100]:
                raise Failure(f"{who} left {totals[0]} rows, of which {totals[1]} are changed")
            return done

        def firn_turn():
            shutil.rmtree(folder / "copy", ignore_errors=True)
            shutil.copytree(folder / "store", folder / "copy")
            run(["sync"])
            done = run([bench.firn, "load", folder / "copy", "t", folder / "changed.csv"])
            totals = run([bench.firn, "sql", folder / "copy", TOTALS, "--to", "jsonl"]).output
            return checked("firn", done, list(json.loads(totals).values()))

        def duckdb_turn(way):
            shutil.copy(folder / ("indexed.db" if way == "primary key" else "plain.db"), folder / "copy.db")
            run(["sync"])
            return checked(way, *in_duckdb(folder / "copy.db", WAYS[way].format(file=folder / "changed.csv")))

        best = best_of(bench.runs, firn_turn, *(functools.partial(duckdb_turn, way) for way in WAYS))
    runs = dict(zip(["firn", *WAYS, "first load"], [*best, first_load], strict=True))
    return {"rows": rows, **{name: {"seconds": done.seconds, "memory": done.memory} for name, done in runs.items()}}


def keys(bench):
    for key in KEYS:
        yield key, functools.partial(replace_rows, bench, key)


if __name__ == "__main__":
    duckdb_main(*sys.argv[1:])
