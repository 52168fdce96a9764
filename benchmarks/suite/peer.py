"""One peer doing one job in a fresh process. Prints the seconds that the job took, without start-up.

    peer.py PEER JOB FILE SCRATCH_FOLDER

'infer' reads every row. 'load' and 'store' are the peer's defaults, sampled or not.
"""
import pathlib
import sys
import tempfile
import time


def duckdb_call(job, path, scratch):
    import duckdb
    db = duckdb.connect(f"{scratch}/t.duckdb" if job == "store" else ":memory:",
                        config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    # A literal path, as a bound parameter makes DuckDB import pandas inside the timed call.
    read = ("read_csv" if path.endswith(".csv") else "read_json") + "('" + path.replace("'", "''") + "'"
    if job == "infer":
        return lambda: db.execute(f"DESCRIBE FROM {read}, sample_size=-1)").fetchall()
    return lambda: db.execute(f"CREATE TABLE t AS FROM {read}); CHECKPOINT" if job == "store"
                              else f"CREATE TABLE t AS FROM {read})")


def polars_call(job, path, _):
    import polars
    if job == "infer" and path.endswith(".csv"):
        return lambda: polars.scan_csv(path, infer_schema_length=None, try_parse_dates=True).collect_schema()
    if job == "infer":
        return lambda: polars.scan_ndjson(path, infer_schema_length=None).collect_schema()
    return lambda: polars.read_csv(path, try_parse_dates=True) if path.endswith(".csv") else polars.read_ndjson(path)


def arrow_call(_job, path, _):
    """Arrow is only sure of a type once it has read the file, so both jobs are the same call."""
    import pyarrow.csv
    import pyarrow.json
    if not path.endswith(".csv"):
        return lambda: pyarrow.json.read_json(path)
    options = pyarrow.csv.ParseOptions(newlines_in_values="reviews" in path)
    return lambda: pyarrow.csv.read_csv(path, parse_options=options)


if __name__ == "__main__":
    peer, job, path, scratch = sys.argv[1:]
    prepare = {"duckdb": duckdb_call, "polars": polars_call, "arrow": arrow_call}[peer]
    with tempfile.TemporaryDirectory() as folder:  # one row first, so that lazy start-up is not timed
        tiny = pathlib.Path(folder, "tiny" + pathlib.Path(path).suffix)
        tiny.write_text("a,b\n1,2024-01-01\n" if tiny.suffix == ".csv" else '{"a": 1}\n')
        prepare(job, str(tiny), folder)()
    call = prepare(job, path, scratch)
    start = time.perf_counter()
    result = call()  # kept, so that freeing it is not timed
    print(time.perf_counter() - start)
