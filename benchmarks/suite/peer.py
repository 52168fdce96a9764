"""One peer doing one job in a fresh process. Prints the seconds that the job took, without start-up.

    peer.py PEER JOB FILE SCRATCH_FOLDER

'infer' reads every row. 'load' and 'store' are the peer's defaults, sampled or not. A peer that does not find a file's
separator, decimal comma or marker for itself is told them.
"""
import os
import pathlib
import sys
import tempfile
import time
from typing import Any

RSCRIPT = pathlib.Path(sys.executable).with_name("Rscript")
# Like Arrow, fread knows the types only after reading. Its first call, on one row, is not timed.
FREAD = ["library(data.table)", "setDTthreads(0)", "warm <- fread(text = c('a,b', '1,2'))",
         "took <- system.time(kept <- fread(commandArgs(TRUE), showProgress = FALSE))", "cat(took[['elapsed']])"]
TOLD = {
    "european.csv": {"duckdb": ", decimal_separator=','", "polars": {"separator": ";", "decimal_comma": True},
                     "arrow": ({"delimiter": ";"}, {"decimal_point": ","})},
    "survey.csv": {"duckdb": ", nullstr='NA'", "polars": {"null_values": "NA"}},
    "reviews.csv": {"arrow": ({"newlines_in_values": True}, {})},
}


def told(peer: str, path: str, otherwise: Any) -> Any:
    return TOLD.get(pathlib.Path(path).name, {}).get(peer, otherwise)


def duckdb_call(job, path, scratch):
    import duckdb
    db = duckdb.connect(f"{scratch}/t.duckdb" if job == "store" else ":memory:",
                        config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    # A literal path, as a bound parameter makes DuckDB import pandas inside the timed call.
    read = ("read_csv" if path.endswith(".csv") else "read_json") + "('" + path.replace("'", "''") + "'"
    read += told("duckdb", path, "")
    if job == "infer":
        return lambda: db.execute(f"DESCRIBE FROM {read}, sample_size=-1)").fetchall()
    return lambda: db.execute(f"CREATE TABLE t AS FROM {read}); CHECKPOINT" if job == "store"
                              else f"CREATE TABLE t AS FROM {read})")


def polars_call(job, path, _):
    import polars
    if not path.endswith(".csv"):
        if job == "infer":
            return lambda: polars.scan_ndjson(path, infer_schema_length=None).collect_schema()
        return lambda: polars.read_ndjson(path)
    how = {"try_parse_dates": True} | told("polars", path, {})
    if job == "infer":
        return lambda: polars.scan_csv(path, infer_schema_length=None, **how).collect_schema()
    return lambda: polars.read_csv(path, **how)


def arrow_call(_job, path, _):
    """Arrow is only sure of a type once it has read the file, so both jobs are the same call."""
    import pyarrow.csv
    import pyarrow.json
    if not path.endswith(".csv"):
        return lambda: pyarrow.json.read_json(path)
    parse, convert = told("arrow", path, ({}, {}))
    return lambda: pyarrow.csv.read_csv(path, parse_options=pyarrow.csv.ParseOptions(**parse),
                                        convert_options=pyarrow.csv.ConvertOptions(**convert))


if __name__ == "__main__":
    peer, job, path, scratch = sys.argv[1:]
    if peer == "fread":
        os.execv(RSCRIPT, [RSCRIPT, "-e", "; ".join(FREAD), path])
    prepare = {"duckdb": duckdb_call, "polars": polars_call, "arrow": arrow_call}[peer]
    with tempfile.TemporaryDirectory() as folder:  # one row first, so that lazy start-up is not timed
        tiny = pathlib.Path(folder, "tiny" + pathlib.Path(path).suffix)
        tiny.write_text("a,b\n1,2024-01-01\n" if tiny.suffix == ".csv" else '{"a": 1}\n')
        prepare(job, str(tiny), folder)()
    call = prepare(job, path, scratch)
    start = time.perf_counter()
    result = call()  # kept, so that freeing it is not timed
    print(time.perf_counter() - start)
