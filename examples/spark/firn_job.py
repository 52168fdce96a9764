"""Runs firn inside Spark: executors profile their shares of the files, and write them into one Iceberg table.

  spark-submit firn_job.py load iceberg:FOLDER TABLE PATH...   loads the files, in one commit
  spark-submit firn_job.py schema PATH...                      prints their CREATE TABLE
  spark-submit firn_job.py read PATH...                        reads them with Spark's own reader, under that schema

Every machine needs the firn command, and must reach the files and the table under the same names.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import ArrayType, StructField, StructType

MAX_FILES_PER_SHARE = 500  # They go on one command line.
MAX_BYTES_PER_SHARE = 4 << 30  # A share's rows wait under TMPDIR, and a failed task does all of it again.
LISTING_OPTIONS = ("FILES=", "PATTERN=", "MAX_FILE_COUNT=")


class FirnError(Exception):
    """What the command said when it failed."""


@dataclass(frozen=True)
class Firn:
    """The command, with the flags that every step must share."""

    command: str = "firn"
    settings: Sequence[str] = ()  # KEY=VALUE
    flags: Sequence[str] = ()

    def run(self, step: str, *words: str | Path, operands: Sequence[str | Path]) -> str:
        chosen = [s for s in self.settings if step == "list" or not s.upper().startswith(LISTING_OPTIONS)]
        line = [self.command, step, *(f"--set={s}" for s in chosen), *self.flags, *words, "--", *operands]
        done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode != 0:
            raise FirnError(done.stderr.strip() or f"firn {step} ended with status {done.returncode}")
        sys.stderr.write(done.stderr)
        return done.stdout

    def run_on(self, step: str, *words: str | Path, before: Sequence[str] = (), inputs: Sequence[bytes]) -> str:
        """The same, with profiles or parts as the last operands."""
        with tempfile.TemporaryDirectory(prefix="firn-") as folder:
            for number, content in enumerate(inputs):
                Path(folder, f"{number:09}.profile").write_bytes(content)
            return self.run(step, *words, operands=[*before, folder])


def written(make: Callable[[Path], object]) -> bytes:
    """The file that `make` writes at the path that it is given."""
    with tempfile.TemporaryDirectory(prefix="firn-") as folder:
        make(result := Path(folder, "result"))
        return result.read_bytes()


def list_shares(spark: SparkSession, firn: Firn, paths: Sequence[str]) -> list[list[str]]:
    """Runs of files in path order and of about equal size, at least one for each core."""
    places = [path if "://" in path else os.path.abspath(path) for path in paths]
    files = json.loads(firn.run("list", "--json", operands=places))
    if not files:
        raise FirnError("there are no files to read")
    wanted = min(sum(file["size"] for file in files) / spark.sparkContext.defaultParallelism, MAX_BYTES_PER_SHARE)
    shares: list[list[str]] = []
    size = 0
    for file in files:
        if not shares or size >= wanted or len(shares[-1]) == MAX_FILES_PER_SHARE:
            shares.append([])
            size = 0
        shares[-1].append(file["file"])
        size += file["size"]
    return shares


def on_executors(spark: SparkSession, shares: list[list[str]], task: Callable[[list[str], str], bytes]) -> list[bytes]:
    """One task for each share, which also gets the flag for its threads. Spark keeps the result of one attempt only."""
    threads = f"--threads={spark.conf.get('spark.task.cpus', '1')}"
    return spark.sparkContext.parallelize(shares, len(shares)).map(lambda files: task(files, threads)).collect()


def profile(spark: SparkSession, firn: Firn, shares: list[list[str]]) -> list[bytes]:
    def task(files: list[str], threads: str) -> bytes:
        return written(lambda result: firn.run("infer", threads, "--quiet", "--profile", result, operands=files))

    return on_executors(spark, shares, task)


def create_table_statement(spark: SparkSession, firn: Firn, paths: Sequence[str], name: str = "data") -> str:
    profiles = profile(spark, firn, list_shares(spark, firn, paths))
    return firn.run_on("infer", "--ddl=spark", f"--name={name}", inputs=profiles)


def load(spark: SparkSession, firn: Firn, database: str, table: str, paths: Sequence[str]) -> str:
    """Returns firn's report. The table changes only in the last step, so a job that fails can be run again."""
    shares = list_shares(spark, firn, paths)
    profiles = profile(spark, firn, shares)
    plan = written(lambda result: firn.run_on("plan", "-o", result, before=[database, table], inputs=profiles))

    def task(files: list[str], threads: str) -> bytes:
        with tempfile.NamedTemporaryFile(prefix="firn-") as own_plan:
            Path(own_plan.name).write_bytes(plan)
            return written(lambda result: firn.run("write", threads, "-o", result, operands=[own_plan.name, *files]))

    return firn.run_on("commit", inputs=on_executors(spark, shares, task))


def keys_in(spark: SparkSession, firn: Firn, shares: list[list[str]]) -> list[str]:
    """Every spelling of every key of JSON files."""
    exact = replace(firn, settings=[*firn.settings, "MATCHING=exact"])
    columns = json.loads(exact.run_on("infer", "--json", inputs=profile(spark, exact, shares)))
    return [column["COLUMN_NAME"] for column in columns]


def columns_of_keys(keys: list[str], names: list[str]) -> dict[str, str]:
    """firn joins keys that differ in case, unless one file has both: then `ID` beside `id` becomes `ID_2`."""
    alike = {name.casefold(): name for name in names}
    renamed = {name.rpartition("_")[0]: name for name in names if name not in keys and re.search(r"_\d+$", name)}
    return {key: name for key in keys if (name := renamed.get(key) or alike.get(key.casefold()))}


def read_keys(spark: SparkSession, files: list[str], schema: StructType, column_of: dict[str, str]) -> DataFrame:
    """Spark matches JSON keys exactly, but a schema cannot have two spellings of a name. So each gets a turn."""
    turns: dict[str, list[StructField]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for key, name in column_of.items():
        seen[key.casefold()] += 1
        turns[f"turn{seen[key.casefold()]}"].append(StructField(key, schema[name].dataType))
    lines = spark.read.text(files).select(
        [
            functions.from_json("value", ArrayType(StructType(fields)), {"mode": "FAILFAST"}).alias(turn)
            for turn, fields in turns.items()
        ]
    )
    rows = lines.select(functions.inline(functions.arrays_zip(*turns)))
    values = {field.name: [functions.lit(None).cast(field.dataType)] for field in schema}
    for turn, fields in turns.items():
        for field in fields:
            values[column_of[field.name]].append(rows[turn][field.name])
    return rows.select([functions.coalesce(*found).alias(name) for name, found in values.items()])


def read(spark: SparkSession, firn: Firn, paths: Sequence[str]) -> DataFrame:
    """Spark reads the values by its own rules. A value or a CSV header that does not fit the schema fails the query."""
    shares = list_shares(spark, firn, paths)
    statement = firn.run_on("infer", "--ddl=spark", "--name=data", inputs=profile(spark, firn, shares))
    columns = statement[statement.index("(") + 1 : statement.rindex(")")]
    found = json.loads(firn.run("sniff", "--json", operands=shares[0][:1]))
    files = [file.replace("s3://", "s3a://", 1) for share in shares for file in share]
    if found["TYPE"] == "JSON":
        schema = spark.createDataFrame([], columns).schema
        column_of = columns_of_keys(keys_in(spark, firn, shares), schema.names)
        if any(key != name for key, name in column_of.items()):
            return read_keys(spark, files, schema, column_of)
    reader = spark.read.format(found["TYPE"].lower()).schema(columns).option("mode", "FAILFAST")
    if found["TYPE"] == "CSV":
        quote = found["FIELD_OPTIONALLY_ENCLOSED_BY"] or '"'
        reader = reader.options(sep=found["FIELD_DELIMITER"], quote=quote, escape=found["ESCAPE"] or quote)
        reader = reader.options(header=found["PARSE_HEADER"], enforceSchema=False, multiLine=True)
    return reader.load(files)


def arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--firn", default="firn", metavar="COMMAND", help="where every machine has it")
    for flag, value in ("--set", "KEY=VALUE"), ("--type", "COLUMN=TYPE"), ("--lattice", "NAME"):
        common.add_argument(flag, action="append", default=[], metavar=value, help="as for firn")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    actions = parser.add_subparsers(dest="action", required=True)
    for name, operands in {"load": ["database", "table"], "schema": [], "read": []}.items():
        action = actions.add_parser(name, parents=[common])
        for operand in operands:
            action.add_argument(operand)
        action.add_argument("paths", nargs="+", metavar="path")
    return parser.parse_args()


def main() -> None:
    given = arguments()
    flags = [f"--type={each}" for each in given.type] + [f"--lattice={each}" for each in given.lattice]
    firn = Firn(os.path.abspath(given.firn) if "/" in given.firn else given.firn, given.set, flags)
    with SparkSession.builder.appName("firn").getOrCreate() as spark:
        try:
            if given.action == "load":
                print(load(spark, firn, given.database, given.table, given.paths), end="")
            elif given.action == "schema":
                print(create_table_statement(spark, firn, given.paths), end="")
            else:
                rows = read(spark, firn, given.paths)
                rows.printSchema()
                rows.show()
        except FirnError as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
