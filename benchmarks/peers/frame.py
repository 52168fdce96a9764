"""The queries of benchmarks/frame.cpp on the same rows in DuckDB, in memory."""

import time

import duckdb

ROUNDS = 20
connection = duckdb.connect()
connection.execute("""
    CREATE TABLE sales AS
    SELECT (mixed % 1000)::DECIMAL(4,0) AS shop,
           ['books', 'garden', 'electronics', 'toys', 'groceries'][mixed // 1000 % 5 + 1] AS kind,
           (mixed // 5000 % 50)::DECIMAL(2,0) AS quantity, (mixed % 99991 * 0.01)::DECIMAL(7,2) AS price
    FROM (SELECT range * range % 1000000007 * 48271 % 2147483647 AS mixed FROM range(10000000))""")
QUERIES = {
    "scan": "SELECT count(*), sum(price) FROM sales",
    "filter": "SELECT count(*), sum(price) FROM sales WHERE quantity < 25",
    "group_by_number": "SELECT shop, count(*), sum(price) FROM sales WHERE quantity < 25 GROUP BY 1",
    "group_by_text": "SELECT kind, count(*), sum(price) FROM sales WHERE quantity < 25 GROUP BY 1",
}
for name, sql in QUERIES.items():
    connection.execute(sql).fetchall()
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(ROUNDS):
        connection.execute(sql).fetchall()
    wall, cpu = (time.perf_counter() - wall) / ROUNDS, (time.process_time() - cpu) / ROUNDS
    print(f"{name:16} {wall * 1000:7.1f} ms {cpu * 1000:7.1f} ms of CPU")
