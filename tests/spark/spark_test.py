"""examples/spark on a local cluster with two executor processes. tests/spark/run sets it up."""

import json
import random
import shlex
import subprocess
from datetime import date, datetime
from decimal import Decimal

import firn_job
from evolving import open_table, rows_in
from pyspark.sql import SparkSession
from support import COMMAND, SOURCE_DIR, CommandTest

FILES, ROWS = 200, 50


def drifting_row(file, number, numbers):
    """Columns come, go and widen. Only the last CSV file shows that dates are day first."""
    row = {"id": file * ROWS + number, "price": numbers.randrange(100), "code": f"{numbers.randrange(1, 500)}"}
    if file >= 40:
        row["price"] = Decimal(numbers.randrange(10**6)).scaleb(-2 if file < 170 else -3)
    if file == 150:
        row["code"] = "007"
    if file % 7 == 3:
        row[f"extra{file % 5}"] = numbers.randrange(10 ** (file // 9))
    if file >= 60:
        row["seen"] = f"2024-03-{numbers.randrange(1, 29):02}" + (" 08:05:00" if file >= 180 else "")
    if file % 10 == 9:
        row["details"] = {"tags": ["a"] * (number % 3)} if number else 5
    else:
        row["day"] = f"{13 if file == FILES - 2 else numbers.randrange(1, 13):02}/02/2024"
        row["score"] = "NA" if file < 120 else numbers.randrange(10)
    return row


def as_json(row):
    members = (f'"{k}": {v if isinstance(v, Decimal) else json.dumps(v)}' for k, v in row.items())
    return "{" + ", ".join(members) + "}\n"


class OnSpark(CommandTest):
    def setUp(self):
        super().setUp()
        numbers = random.Random(9)
        for file in range(FILES):
            rows = [drifting_row(file, number, numbers) for number in range(ROWS)]
            if "details" in rows[0]:
                self.write(f"in/{file:03}.jsonl", "".join(map(as_json, rows)))
                continue
            names = numbers.sample(list(rows[0]), len(rows[0]))
            lines = [[name.upper() if file % 4 == 1 else name for name in names]]
            lines += [[str(row[name]) for name in names] for row in rows]
            self.write(f"in/{file:03}.csv", "".join(",".join(line) + "\n" for line in lines))
        self.firn("load", "iceberg:lake", "one", "in")

    def check_as_one_load(self, name):
        table, one = (open_table(self.folder / "lake" / each) for each in (name, "one"))
        self.assertEqual(table.schema(), one.schema())
        self.assertEqual(len(table.snapshots()), 1)
        rows = rows_in(table.scan())
        self.assertEqual([row["id"] for row in rows], list(range(FILES * ROWS)))
        self.assertTrue(rows == rows_in(one.scan()))
        self.firn("load", "db", "t", "in")
        self.assertTrue(self.rows("export", "iceberg:lake", name) == self.rows("export", "db", "t"))
        self.assertEqual(len(self.json("describe", "iceberg:lake", name, "--history")["loads"]), FILES)

    def test_tasks_that_fail_once_add_no_row_twice(self):
        here = shlex.quote(str(self.folder))
        failing = f"""#!/bin/sh
            {shlex.quote(COMMAND)} "$@" || exit
            case $1 in infer | write)
              echo "$1 $PWD" >>{here}/tasks
              ! mkdir {here}/failed-"$1" 2>/dev/null
            esac"""
        (self.folder / self.write("failing-firn", failing)).chmod(0o755)
        job = ["spark-submit", SOURCE_DIR / "examples/spark/firn_job.py", "load", "--firn", "./failing-firn"]
        done = subprocess.run([*job, "iceberg:lake", "t", "in"], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.check_as_one_load("t")

        tasks = (self.folder / "tasks").read_text().splitlines()
        steps, places = zip(*(line.split(" ", 1) for line in tasks), strict=True)
        self.assertEqual((steps.count("infer"), steps.count("write")), (3, 3))
        self.assertEqual(len(set(places)), 2, "each executor has a folder of its own")
        self.assertEqual(len(list(self.folder.glob("lake/t/data/*.parquet"))), 3)

    def test_a_load_its_rerun_and_the_schema_for_spark(self):
        spark = self.enterContext(SparkSession.builder.getOrCreate())
        spark.sparkContext.addPyFile(firn_job.__file__)
        firn = firn_job.Firn(COMMAND)
        for status in "LOADED", "":
            report = firn_job.load(spark, firn, f"iceberg:{self.folder}/lake", "t", [f"{self.folder}/in"])
            self.assertEqual(report.count("LOADED"), FILES if status else 0)
        self.check_as_one_load("t")

        statement = firn_job.create_table_statement(spark, firn, [f"{self.folder}/in"], "drifting")
        self.assertEqual(statement, self.firn("infer", "in", "--ddl", "spark", "--name", "drifting").stdout)
        spark.sql(statement)
        types = dict(spark.table("drifting").dtypes)
        self.assertEqual(
            [types[name] for name in ("price", "code", "day", "seen", "details")],
            ["decimal(18,3)", "string", "date", "timestamp_ntz", "variant"],
        )

        self.write("own/a.csv", 'zip;a `b;day;at\n00501;1.5;2024-03-31;2024-03-31 08:05:00\n"x;""y";;;\n')
        self.write("own/b.csv", "zip;a `b;day;at\n7;12345678901234567890.25;;\n")
        self.assertCountEqual(
            map(tuple, firn_job.read(spark, firn, [f"{self.folder}/own"]).collect()),
            [
                ("00501", Decimal("1.5"), date(2024, 3, 31), datetime(2024, 3, 31, 8, 5)),
                ('x;"y', None, None, None),
                ("7", Decimal("12345678901234567890.25"), None, None),
            ],
        )
        lines = firn_job.read(spark, firn, [f"{self.folder}/in/*.jsonl"]).select("id", "price").collect()
        own = self.rows("cat", "in/*.jsonl")
        self.assertCountEqual(map(tuple, lines), [(row["id"], row["price"]) for row in own])

        self.write("cases/a.jsonl", '{"id": 1, "Name": "a", "n": 5}\n\n{"id": 2, "ID": 7}\n')
        self.write("cases/b.jsonl", '{"Id": 3, "NAME": "c"}\n')
        cases = firn_job.read(spark, firn, [f"{self.folder}/cases"])
        self.assertEqual(cases.columns, ["id", "Name", "n", "ID_2"])
        self.assertCountEqual(map(tuple, cases.collect()), [tuple(row.values()) for row in self.rows("cat", "cases")])
