"""Runs each line's SQL in DuckDB, and fails if its rows are not those on the rest of the line, in any order."""

import json
import sys
from collections import Counter

import duckdb

connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
faults = compared = 0
with open(sys.argv[1], encoding="utf-8") as cases:
    for line in cases:
        sql, *rows = json.loads(line)
        if sql.startswith(("CREATE", "INSERT")):
            connection.execute(sql)
            continue
        ours = Counter(map(tuple, rows))
        theirs = Counter(connection.execute(f"SELECT COLUMNS(*)::VARCHAR FROM ({sql})").fetchall())
        compared += len(rows)
        if ours != theirs:
            faults += 1
            print(f"only firn: {list(ours - theirs)[:2]}\nonly DuckDB: {list(theirs - ours)[:2]}\n{sql}\n")
print(f"{compared} rows compared, {faults} plans differ")
sys.exit(faults != 0 or compared == 0)
