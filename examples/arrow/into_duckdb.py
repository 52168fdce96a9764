"""Queries what firn has typed, with no file in between.

firn cat orders.csv --to arrow | python into_duckdb.py "select sum(price) from piped"
"""

import sys

import duckdb
import pyarrow

connection = duckdb.connect()
connection.register("piped", pyarrow.ipc.open_stream(sys.stdin.buffer))
for row in connection.execute(sys.argv[1]).fetchall():
    print(*row, sep="\t")
