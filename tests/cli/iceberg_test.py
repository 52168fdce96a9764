"""Iceberg tables in a folder, with PyIceberg as the reader."""

import json
import shutil
import signal
import time
import unittest
from datetime import datetime
from decimal import Decimal
from subprocess import DEVNULL, PIPE

from evolving import check_three_loads, check_writers_at_once, open_table, rows_in, types_in
from support import COMPONENTS, CommandTest, needs, settings

LAKE = "iceberg:lake"


@unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
class IcebergTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.place = self.folder / "lake/t"
        self.loads = 0

    def load(self, text, *words, **more):
        self.loads += 1
        return self.firn("load", LAKE, "t", self.write(f"{self.loads}.csv", text), *words, **more)

    def table(self):
        return open_table(self.place)

    def read(self):
        return rows_in(self.table().scan())

    def files_in(self, name):
        return sorted(path.name for path in (self.place / name).glob("[!.]*"))


class Types(IcebergTest):
    def test_pyiceberg_reads_three_loads(self):
        check_three_loads(self, self.folder / "lake")

    def test_what_iceberg_cannot_widen_in_place_is_written_again(self):
        for name, first, later, stored, values in [
            ("scale", "5", "5.5", "decimal(18, 1)", [5, Decimal("5.5")]),
            ("more", "1.25", "1.255", "decimal(18, 3)", [Decimal("1.25"), Decimal("1.255")]),
            ("full", "9" * 18, "0.5", "decimal(38, 1)", [10**18 - 1, Decimal("0.5")]),
            ("real", "1.25", "1e3", "double", [1.25, 1000]),
            ("wide", "1", "1" * 20, "decimal(38, 0)", [1, int("1" * 20)]),
            ("day", "2024-01-01", "2024-01-01 10:00", "timestamp", [datetime(2024, 1, 1, hour) for hour in (0, 10)]),
        ]:
            with self.subTest(name):
                self.place = self.folder / "lake" / name
                days = [self.write(f"{n}.csv", f"id,v\n{n},{v}\n") for n, v in enumerate(["", first, "", later])]
                said = [self.firn("load", LAKE, name, day).stderr for day in days]
                self.assertIn("2 data files were written again", said[3])
                table = self.table()
                self.assertEqual(types_in(table.schema())["v"], stored)
                self.assertEqual([row.get("v") for row in self.read()], [None, values[0], None, values[1]])
                self.assertEqual(table.scan(snapshot_id=table.snapshots()[2].snapshot_id).to_arrow()["v"].null_count, 2)
                self.firn("load", "db", name, *days)
                self.assertEqual(self.rows("export", LAKE, name), self.rows("export", "db", name))
                self.firn("load", LAKE, name, self.write("1.csv", "id,v\n9,\n"), *settings(ON_CHANGED_FILE="replace"))
                self.assertEqual([row["id"] for row in self.read()], [0, 2, 3, 9])

    def test_a_load_in_steps_writes_no_file_again(self):
        self.load("n\n1\n")
        self.firn("plan", LAKE, "t", self.write("b.csv", "n\n1.5\n"), "-o", "plan")
        self.refused("write", "plan", "b.csv", "-o", "part", saying=["'1.5' does not fit", "in steps"])

    def test_a_long_takes_19_digits_when_it_is_declared(self):
        self.load("id\n1\n")
        self.assertIn("--type id=BIGINT", self.load(f"id\n{2**63 - 1}\n", status=1).stderr)
        self.load(f"id\n{2**63}\n", "--type", "id=BIGINT", status=1)
        self.load(f"id\n{2**63 - 1}\n", "--type", "id=BIGINT")
        self.assertEqual(self.read(), [{"id": 1}, {"id": 2**63 - 1}])

    def test_nanoseconds_are_refused_rounded_or_kept_as_text(self):
        text = "at\n2024-01-01T00:00:00.123456789\n"
        self.assertIn("TIMESTAMP_EXPORT=ROUND", self.load(text, status=1).stderr)
        self.assertEqual(self.files_in("data") + self.files_in("metadata"), [])
        self.assertIn("rounded down", self.load(text, *settings(TIMESTAMP_EXPORT="ROUND")).stderr)
        self.assertEqual(self.read(), [{"at": datetime(2024, 1, 1, 0, 0, 0, 123456)}])

        exact = "2024-01-01T00:00:00.123456789+05:30"
        self.load(f"zoned\n{exact}\n", *settings(TIMESTAMP_EXPORT="TEXT", REQUIRE_MATCHING_COLUMN=False))
        self.load(f"zoned\n{exact}\n")
        self.assertEqual([row["zoned"] for row in self.read() if "zoned" in row], [exact] * 2)
        self.assertEqual(self.types("describe", LAKE, "t")["zoned"], "TIMESTAMP_TZ")
        self.assertEqual([row["zoned"] for row in self.rows("export", LAKE, "t")], [None, exact, exact])

    def test_declared_types_and_spellings_outlast_a_load(self):
        self.load("n,price,day\n1,1.5,13/01/2024\n", "--type", "n=NUMBER(2,0)", "--type", "price=NUMBER(6,3)")
        self.assertEqual(types_in(self.table().schema()), {"n": "long", "price": "decimal(6, 3)", "day": "date"})
        self.assertIn("does not fit NUMBER(2,0)", self.load("n\n100\n", status=1).stderr)
        self.load("n,day\n007,01/02/2024\n")
        self.assertEqual(self.rows("export", LAKE, "t")[1], {"n": 7, "price": None, "day": "2024-02-01"})

    def test_markers_become_null_when_the_column_gets_a_type(self):
        self.load("id,n\n1,NA\n")
        self.assertEqual(self.read(), [{"id": 1, "n": "NA"}])
        self.load("id,n\n2,5\n")
        self.assertEqual(self.read(), [{"id": 1}, {"id": 2, "n": 5}])

    def test_export_makes_a_table_and_overwrites_none(self):
        self.firn("load", "db", "t", self.write("a.csv", 'id,"a ""b"" é"\n1,0.5\n'))
        self.firn("export", "db", "t", "--to", "iceberg", "-o", "lake/t")
        self.refused("cat", "a.csv", "--to", "iceberg", "-o", "lake/t", saying="already", status=2)
        self.assertEqual(self.read(), [{"id": 1, 'a "b" é': Decimal("0.5")}])
        self.assertEqual(len(self.table().snapshots()), 1)


class Commits(IcebergTest):
    def waiting_load(self):
        """A load that has its base and waits for its rows."""
        process = self.start("load", LAKE, "t", "-", stdin=PIPE, stdout=DEVNULL)
        self.addCleanup(process.kill)
        process.stdin.write(b"id,x\n" + b"7,7\n" * 50_000)  # More than a pipe holds.
        return process

    def test_writers_at_once_lose_nothing(self):
        check_writers_at_once(self, self.folder / "lake")

    def test_a_writer_that_comes_second_follows_or_plans_again(self):
        self.load("id\n1\n")
        for rival in ("id\n2\n", "id,y\n3,a\n"):
            process = self.waiting_load()
            self.load(rival)
            process.communicate(timeout=60)
            self.assertEqual(process.returncode, 0)
        found = self.table().scan().to_arrow()
        self.assertEqual(found.column_names, ["id", "x", "y"])
        self.assertEqual(sorted(found["id"].to_pylist()), [1, 2, 3] + [7] * 100_000)
        self.assertEqual(found["x"].null_count, 3)
        self.assertEqual(len(self.files_in("data")), 5)

    def test_a_killed_writer_leaves_the_last_snapshot(self):
        self.load("id\n-1\n")
        rows = 400_000
        big = self.write("big.csv", "id\n" + "".join(f"{n}\n" for n in range(rows)))
        process = self.start("load", LAKE, "t", big, *settings(MEMORY_LIMIT="1MB"), "--threads", 1)
        while len(self.files_in("data")) < 2 and process.poll() is None:
            time.sleep(0.0002)
        process.kill()
        self.assertEqual(process.wait(), -signal.SIGKILL)
        self.assertEqual(self.read(), [{"id": -1}])
        self.firn("load", LAKE, "t", big)
        self.assertEqual(self.table().scan().count(), rows + 1)

    def test_rows_that_wait_outside_memory_come_back(self):
        texts = [f"k{n:06}" * 150 for n in range(40_000)]
        self.load("id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts)) + "0.5,last\n")
        found = self.table().scan().to_arrow().to_pydict()
        self.assertTrue(found == {"id": [*range(len(texts)), Decimal("0.5")], "text": [*texts, "last"]})

    def test_a_hint_that_is_behind_or_lost_is_put_right(self):
        self.load("id\n1\n")
        self.load("id\n2\n")
        hint = self.place / "metadata/version-hint.text"
        for spoil in (lambda: hint.write_text("1"), hint.unlink):
            spoil()
            self.assertEqual(len(self.rows("export", LAKE, "t")), 2)
            self.assertIn("LOAD_SKIPPED", self.firn("load", LAKE, "t", "2.csv").stdout)
            self.assertEqual(hint.read_text(), "2")

    def test_a_changed_file_replaces_its_rows_only(self):
        self.firn("load", LAKE, "t", self.write("a.csv", "id\n1\n"), self.write("b.csv", "id\n2\n"))
        self.refused("load", LAKE, "t", self.write("a.csv", "id\n3\n"), saying="ON_CHANGED_FILE")
        self.firn("load", LAKE, "t", "a.csv", *settings(ON_CHANGED_FILE="replace"))
        self.assertEqual(self.read(), [{"id": 2}, {"id": 3}])
        self.assertEqual(self.table().current_snapshot().summary.operation.value, "overwrite")

    def test_manifests_and_history_are_merged(self):
        for n in range(17):
            self.load(f"id\n{n}\n")
        table = self.table()
        self.assertEqual(len(table.current_snapshot().manifests(table.io)), 2)
        self.assertEqual(len(table.current_snapshot().summary["firn.history"].split()), 2)
        self.assertEqual(self.read(), [{"id": n} for n in range(17)])
        self.assertEqual(len(self.json("describe", LAKE, "t", "--history")["loads"]), 17)


class OtherEngines(IcebergTest):
    def change_metadata(self, change):
        newest = self.place / f"metadata/v{self.loads}.metadata.json"
        metadata = json.loads(newest.read_text())
        change(metadata)
        newest.write_text(json.dumps(metadata))

    def adopt(self, table):
        """Gives a catalog's table the names that a table without one has."""
        with table.io.new_input(table.metadata_location).open() as newest:
            self.write("lake/t/metadata/v1.metadata.json", newest.read())
        self.write("lake/t/metadata/version-hint.text", "1")

    def test_a_table_of_pyiceberg_is_read_and_widened(self):
        pa = needs("pyarrow")
        catalog = needs("pyiceberg.catalog.memory").InMemoryCatalog("c", warehouse=f"file://{self.folder}")
        catalog.create_namespace("lake")
        rows = pa.table({"old": pa.array([1], pa.int32()), "x": pa.array([0.5], pa.float32())})
        table = catalog.create_table("lake.t", rows.schema, f"file://{self.place}", properties={"owner": "them"})
        table.append(rows)
        table.update_schema().rename_column("old", "id").commit()
        self.assertIn("a catalog", self.load("id\n2\n", status=1).stderr)
        self.adopt(table)
        self.load("id,x\n5000000000,0.1\n")
        self.assertEqual(types_in(self.table().schema()), {"id": "long", "x": "double"})
        self.assertEqual(self.read(), [{"id": 1, "x": 0.5}, {"id": 5_000_000_000, "x": 0.1}])
        self.assertEqual([row["id"] for row in self.rows("export", LAKE, "t")], [1, 5_000_000_000])
        self.assertEqual(self.table().properties["owner"], "them")
        changed = self.write("2.csv", "id\n3\n")
        self.refused("load", LAKE, "t", changed, *settings(ON_CHANGED_FILE="replace"), saying="another engine")

    def table_of_pyiceberg(self, rows):
        catalog = needs("pyiceberg.catalog.memory").InMemoryCatalog("c", warehouse=f"file://{self.folder}")
        catalog.create_namespace("lake")
        table = catalog.create_table("lake.t", rows.schema, f"file://{self.place}")
        table.append(rows)
        return table

    def ids_where(self, condition):
        return [row["id"] for row in rows_in(self.table().scan(condition))]

    def test_narrow_columns_are_promoted_only_by_a_value(self):
        pa = needs("pyarrow")
        columns = pa.schema({"id": pa.int32(), "x": pa.float32(), "d": pa.decimal128(9, 0)})
        self.adopt(self.table_of_pyiceberg(pa.table({"id": [1], "x": [0.5], "d": [1]}, columns)))
        self.load(f"id,x,d\n{2**31 - 1},-2.25,999999999\n-3,,\n")
        self.firn("plan", LAKE, "t", self.write("a.csv", "id,x\n4,4\n"), "-o", "plan")
        self.firn("write", "plan", "a.csv", "-o", "a")
        self.firn("commit", "a")
        self.assertEqual(types_in(self.table().schema()), {"id": "int", "x": "float", "d": "decimal(9, 0)"})
        for condition in "id > 4", "x < -2", "d > 1":
            self.assertEqual(self.ids_where(condition), [2**31 - 1])
        self.assertIn("now long", self.load(f"id\n{2**31}\n").stderr)
        self.assertEqual(types_in(self.table().schema())["x"], "float")

        self.firn(
            "plan", LAKE, "t", self.write("b.csv", "id,x\n5,8\n"), self.write("c.csv", "id,x\n6,0.1\n"), "-o", "plan"
        )
        for name in "bc":
            self.firn("write", "plan", f"{name}.csv", "-o", name)
        self.firn("commit", "b", "c")
        self.assertEqual(types_in(self.table().schema()), {"id": "long", "x": "double", "d": "decimal(9, 0)"})
        self.assertEqual(self.ids_where("id < 2"), [-3, 1])
        self.assertEqual(self.ids_where("x > 0 and x < 1"), [1, 6])
        self.assertIn("another engine", self.load("id\n1.5\n", status=1).stderr)

    def test_another_engines_structs_are_read_until_their_members_change(self):
        rows = [{"id": 1, "v": {"a": [1], "b": "x"}}]
        table = self.table_of_pyiceberg(needs("pyarrow").Table.from_pylist(rows))
        self.adopt(table)
        self.firn("load", LAKE, "t", self.write("a.json", '{"id": 2, "v": {"a": [], "b": null}}'))
        rows.append({"id": 2, "v": {"a": [], "b": None}})
        self.assertEqual((self.read(), self.rows("export", LAKE, "t")), (rows, rows))
        self.refused("load", LAKE, "t", self.write("b.json", '{"v": {"c": 1}}'), saying="members and types")
        (self.place / "metadata/v2.metadata.json").unlink()
        table.update_schema().rename_column("v.b", "c").commit()
        self.adopt(table)
        self.refused("export", LAKE, "t", saying="members have changed")

    def test_the_sort_order_names_only_columns_that_are_there(self):
        def sorted_by():
            table = self.table()
            return [table.schema().find_column_name(field.source_id) for field in table.sort_order().fields]

        self.load("id,later,n\n1,,1\n")
        how = {"transform": "identity", "direction": "asc", "null-order": "nulls-last"}
        order = {"order-id": 1, "fields": [{"source-id": column, **how} for column in (1, 2, 3)]}
        self.change_metadata(lambda m: m.update({"sort-orders": [order], "default-sort-order-id": 1}))
        self.load("id,later,n\n2,5,1.5\n")
        self.assertEqual(sorted_by(), ["id", "later", "n"])
        self.firn("sql", LAKE, 'ALTER TABLE t DROP COLUMN "later"')
        self.assertEqual(sorted_by(), ["id"])
        self.firn("sql", LAKE, 'ALTER TABLE t DROP COLUMN "id"')
        self.assertEqual(sorted_by(), [])

    def test_a_rollback_takes_the_history_along(self):
        self.load("id\n1\n")
        self.load("id\n2\n")
        self.change_metadata(lambda m: m.update({"current-snapshot-id": m["snapshots"][0]["snapshot-id"]}))
        done = self.json("load", LAKE, "t", "1.csv", "2.csv")
        self.assertEqual([file["status"] for file in done["files"]], ["LOAD_SKIPPED", "LOADED"])
        self.assertEqual(self.read(), [{"id": 1}, {"id": 2}])

    def test_features_that_firn_lacks_are_refused_by_name(self):
        self.load("id\n1\n")
        path = self.place / "metadata/v1.metadata.json"
        sound = path.read_text()
        partition = {"source-id": 1, "field-id": 1000, "name": "id", "transform": "identity"}
        for name, change in {
            "format version 1": lambda m: m.update({"format-version": 1}),
            "format version 3": lambda m: m.update({"format-version": 3}),
            "partitions": lambda m: m["partition-specs"][0].update(fields=[partition]),
            "the type struct": lambda m: m["schemas"][0]["fields"][0].update(type={"type": "struct", "fields": []}),
            '"schemas" has no': lambda m: m.pop("schemas"),
        }.items():
            with self.subTest(name):
                self.change_metadata(change)
                self.refused("export", LAKE, "t", saying=name)
                self.refused("load", LAKE, "t", "1.csv", saying=name)
            path.write_text(sound)

        avro = needs("fastavro")
        (listing,) = self.place.glob("metadata/snap-*.avro")
        with listing.open("rb") as source:
            schema, manifests = (reader := avro.reader(source)).writer_schema, list(reader)
        with listing.open("wb") as target:
            avro.writer(target, schema, [*manifests, {**manifests[0], "content": 1}])
        self.refused("export", LAKE, "t", saying="delete files")

    def test_identifier_fields_allow_rows_but_no_new_column(self):
        self.load("id\n1\n")
        self.change_metadata(lambda m: m["schemas"][0].update({"identifier-field-ids": [1]}))
        self.assertIn("uses identifier fields", self.load("id,more\n2,x\n", status=1).stderr)
        self.load("id\n3\n")
        self.assertEqual(self.rows("export", LAKE, "t"), [{"id": 1}, {"id": 3}])

    def test_metadata_that_is_damaged_or_compressed_is_named(self):
        self.load("id\n1\n")
        path = self.place / "metadata/v1.metadata.json"
        sound = path.read_text()
        for saying, change in {
            '"table-uuid" is missing': lambda m: m.pop("table-uuid"),
            "7 is not a string": lambda m: m.update({"table-uuid": 7}),
            "is not a whole number": lambda m: m.update({"last-column-id": "one"}),
            "-1 is not in range": lambda m: m.update({"last-column-id": -1}),
            "firn.state is not hexadecimal": lambda m: m["properties"].update({"firn.state": "xyz"}),
        }.items():
            with self.subTest(saying):
                self.change_metadata(change)
                self.refused("export", LAKE, "t", saying=[path.name, saying])
            path.write_text(sound)
        path.write_text(sound[:100])
        self.refused("export", LAKE, "t", saying=[path.name, "damaged"])
        path.rename(path.with_name("v1.gz.metadata.json"))
        self.refused("export", LAKE, "t", saying=["v1.gz.", "damaged" if "codecs" in COMPONENTS else "GZIP"])

    def test_a_data_file_that_is_replaced_or_lost_is_named(self):
        self.load("id\n1\n")
        (path,) = self.place.glob("data/*.parquet")
        pa, parquet = needs("pyarrow"), needs("pyarrow.parquet")
        parquet.write_table(pa.table({"id": [1]}), path)
        self.refused("export", LAKE, "t", saying=["uses data files without field ids"])
        path.unlink()
        self.refused("export", LAKE, "t", saying=[path.name, "is missing", "restore it"])


class Shares(IcebergTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", "id,day,n\n1,01/02/2024,5\n")
        self.write("b.csv", "id,day,n,more\n2,13/02/2024,0.25,x\n")
        for name in "ab":
            self.firn("infer", f"{name}.csv", "--profile", f"{name}.profile")
        self.firn("plan", LAKE, "t", "b.profile", "a.profile", "-o", "plan")

    def test_shares_give_what_one_load_gives_however_often_they_run(self):
        (self.folder / "parts").mkdir()
        for part, name in enumerate(["a.csv", "b.csv", "a.csv"]):
            self.firn("write", "plan", name, "-o", f"parts/{part}")
        self.refused("describe", LAKE, "t", saying="no Iceberg table", status=2)
        self.firn("commit", "parts", "parts/1")
        self.assertEqual({file["status"] for file in self.json("commit", "parts")["files"]}, {"LOAD_SKIPPED"})
        self.firn("load", LAKE, "one", "a.csv", "b.csv")
        one = open_table(self.folder / "lake/one")
        self.assertEqual(self.table().schema(), one.schema())
        self.assertEqual(self.read(), rows_in(one.scan()))
        self.assertEqual(len(self.table().snapshots()), 1)
        self.assertNotIn("LOADED", self.firn("load", LAKE, "t", "a.csv", "b.csv").stdout)

    def test_shares_evolve_a_table_and_skip_what_it_has(self):
        self.firn("load", LAKE, "t", "b.csv")
        self.firn("plan", LAKE, "t", "b.profile", self.write("c.csv", f"id,n,new\n3,{10**20},5\n"), "-o", "plan")
        for name in "bc":
            self.firn("write", "plan", f"{name}.csv", "-o", name)
        self.load("id\n4\n")
        self.assertIn("add column new BIGINT", self.firn("commit", "b", "c").stdout)
        self.firn("load", LAKE, "t", self.write("1.csv", "id\n5\n"), *settings(ON_CHANGED_FILE="replace"))
        self.assertEqual(self.read()[1:], [{"id": 3, "n": 10**20, "new": 5}, {"id": 5}])

    def test_list_names_the_files_to_share_out(self):
        self.write("_SUCCESS", "")
        listed = self.json("list", ".", *settings(PATTERN=".*(csv|SUCCESS)"))
        self.assertEqual(listed, [{"file": "./a.csv", "size": 24}, {"file": "./b.csv", "size": 34}])

    def test_what_the_plan_does_not_cover_is_refused(self):
        self.refused("write", "plan", self.write("c.csv", "id,new\n3,3\n"), "-o", "c", saying="not in the plan")
        self.refused("write", "plan", "a.csv", "-o", "a", *settings(PURGE="true"), saying="PURGE", status=2)
        replace = settings(ON_CHANGED_FILE="replace")
        self.refused("write", "plan", "a.csv", "-o", "a", *replace, saying="cannot replace rows", status=2)
        self.firn("write", "plan", "a.csv", "-o", "a")
        self.firn("plan", LAKE, "t", "a.profile", "-o", "narrow")
        self.firn("write", "narrow", "a.csv", "-o", "other")
        self.refused("commit", "a", "other", saying=["other: the part is from another plan", "each plan's parts alone"])
        self.firn("write", "plan", "a.csv", "b.csv", "-o", "both")
        self.refused("commit", "a", "both", saying="another part")
        self.refused("commit", "a.csv", saying="no firn Iceberg plan or part")
        self.load("other\n1\n")
        self.refused("commit", "both", saying="another writer")
        self.assertEqual(self.read(), [{"other": 1}])

    def test_a_newer_plan_is_refused_by_its_number(self):
        name, rest = (self.folder / "plan").read_bytes().split(b"\n", 1)
        self.write("plan", name + b"\n\x07" + rest[1:])
        self.refused("write", "plan", "a.csv", "-o", "a", saying=["plan: ", "format version 7", "use a newer firn"])

    def test_a_plan_is_refused_for_a_table_that_was_made_again(self):
        self.firn("load", LAKE, "t", "a.csv")
        self.firn("plan", LAKE, "t", "a.csv", "-o", "plan")
        shutil.rmtree(self.place)
        self.firn("load", LAKE, "t", "b.csv")
        self.refused("write", "plan", "a.csv", "-o", "a", saying=["is for another table", "plan the load again"])


if __name__ == "__main__":
    unittest.main()
