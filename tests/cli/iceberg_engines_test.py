"""An Iceberg table that firn shares with another engine, and copies of a table: no commit is lost."""

import gzip
import json
import shutil
import unittest

from evolving import open_table, rows_in
from iceberg_test import LAKE, IcebergTest
from support import COMPONENTS, needs


class SharedTable(IcebergTest):
    def setUp(self):
        super().setUp()
        self.metadata = self.place / "metadata"
        self.load("id\n1\n")
        self.load("id\n2\n")

    def ids(self):
        return sorted(row["id"] for row in self.rows("export", LAKE, "t"))

    def statuses(self):
        return [file["status"] for file in self.json("load", LAKE, "t", "1.csv", "2.csv")["files"]]

    def in_catalog(self, version=2):
        catalog = needs("pyiceberg.catalog.memory").InMemoryCatalog("c", warehouse=f"file://{self.folder}")
        catalog.create_namespace("lake")
        return catalog.register_table("lake.t", f"file://{self.metadata}/v{version}.metadata.json")

    def append(self, table, number):
        table.append(needs("pyarrow").table({"id": [number]}))

    def hand_back(self, table, version=3):
        shutil.copy(table.metadata_location.removeprefix("file://"), self.metadata / f"v{version}.metadata.json")

    def expire_all_but_the_current(self, table):
        old = [each.snapshot_id for each in table.snapshots() if each != table.current_snapshot()]
        table.maintenance.expire_snapshots().by_ids(old).commit()
        self.assertEqual(len(table.snapshots()), 1)


class Catalogs(SharedTable):
    def test_a_catalogs_commits_are_read_and_not_forked(self):
        table = self.in_catalog()
        self.append(table, 3)
        self.append(table, 4)
        self.assertEqual(self.ids(), [1, 2, 3, 4])
        newest = table.metadata_location.rsplit("/", 1)[1]
        for words in ("load", LAKE, "t", self.write("5.csv", "id\n5\n")), ("plan", LAKE, "t", "5.csv", "-o", "plan"):
            self.refused(*words, saying=[newest, "a catalog has committed", "v3.metadata.json"])
        self.assertEqual(len(self.files_in("data")), 4)

        self.hand_back(table)
        self.assertEqual(self.statuses(), ["LOAD_SKIPPED"] * 2)
        self.firn("load", LAKE, "t", "5.csv")
        self.load("id\n6\n")
        self.assertEqual([row["id"] for row in self.read()], [1, 2, 3, 4, 5, 6])

    def test_a_catalog_that_commits_on_an_older_version_is_noticed(self):
        self.append(self.in_catalog(1), 3)
        self.assertEqual(self.ids(), [1, 2])
        self.assertIn("newest version lacks", self.load("id\n4\n", status=1).stderr)

    def test_a_catalog_that_takes_the_table_over_again_is_noticed(self):
        table = self.in_catalog()
        self.append(table, 3)
        self.append(table, 4)
        self.hand_back(table)
        self.load("id\n5\n")
        self.append(self.in_catalog(4), 6)  # Its numbers begin at 0 again.
        self.assertEqual(self.ids(), [1, 2, 3, 4, 5, 6])
        self.assertIn("a catalog has committed", self.load("id\n7\n", status=1).stderr)

    def test_of_two_commits_with_one_number_neither_is_guessed(self):
        self.append(self.in_catalog(), 3)
        self.append(self.in_catalog(), 4)
        self.refused("export", LAKE, "t", saying="only it knows")


class Strings(SharedTable):
    def test_any_string_of_another_engine_is_read(self):
        first = self.write("a.json", '{"id": 3, "v": {"a": 1}, "at": "2024-01-01T08:00:00"}')
        self.firn("load", LAKE, "t", first, "--set", "TIMESTAMP_EXPORT=TEXT")
        table = self.in_catalog(3)
        table.append(needs("pyarrow").table({"id": [4, 5], "v": ["plain", "[1]"], "at": ["noon", None]}))
        found = self.rows("export", LAKE, "t")[2:]
        self.assertEqual([row["v"] for row in found], [{"a": 1}, "plain", [1]])
        self.assertEqual(found[1]["at"], "noon")
        self.hand_back(table, 4)
        self.load("id\n5\n", "--key", "id")
        self.assertEqual(self.read()[3:], [{"id": 4, "v": "plain", "at": "noon"}, {"id": 5}])


class Versions(SharedTable):
    def compressed(self, name, **properties):
        metadata = json.loads((self.metadata / "v2.metadata.json").read_text())
        metadata["properties"].update(properties)
        (self.metadata / name).write_bytes(gzip.compress(json.dumps(metadata).encode()))

    @unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")
    def test_compressed_metadata_is_followed_and_written_under_javas_name(self):
        self.compressed("v2.metadata.json.gz")
        (self.metadata / "version-hint.text").write_text("1")
        self.assertIn("two writers have committed version 2", self.load("id\n9\n", status=1).stderr)
        (self.metadata / "v2.metadata.json.gz").unlink()

        self.compressed("v3.gz.metadata.json", **{"write.metadata.compression-codec": "gzip"})
        self.load("id\n3\n")
        self.assertEqual(self.ids(), [1, 2, 3])
        written = open_table(self.metadata / "v4.gz.metadata.json")
        self.assertEqual([row["id"] for row in rows_in(written.scan())], [1, 2, 3])

    def test_a_version_after_a_gap_is_found(self):
        self.load("id\n3\n")
        (self.metadata / "v2.metadata.json").unlink()
        (self.metadata / "version-hint.text").write_text("1\n")
        self.load("id\n4\n")
        self.assertEqual(self.ids(), [1, 2, 3, 4])

    def test_a_lost_newest_version_is_named(self):
        for version in 2, 1:
            (self.metadata / f"v{version}.metadata.json").unlink()
            for words in ("export", LAKE, "t"), ("load", LAKE, "t", "1.csv"):
                self.refused(*words, saying=["v2.metadata.json", "is missing", "version-hint.text"])

    def test_only_minus_one_is_no_snapshot(self):
        path = self.metadata / "v2.metadata.json"
        sound = path.read_text()
        current = json.loads(sound)["current-snapshot-id"]
        for number in -current, 0:
            with self.subTest(number):
                path.write_text(sound.replace(f'snapshot-id":{current}', f'snapshot-id":{number}'))
                self.assertEqual(self.ids(), [1, 2])
        path.write_text(sound.replace(f'current-snapshot-id":{current}', 'current-snapshot-id":-1'))
        self.assertEqual(self.ids(), [])
        path.write_text(sound.replace(f'snapshot-id":{current}', 'snapshot-id":-7'))
        self.load("id\n3\n")
        self.assertEqual([row["id"] for row in self.read()], [1, 2, 3])
        self.assertEqual(self.table().current_snapshot().parent_snapshot_id, -7)


class Rollbacks(SharedTable):
    def roll_back_append_and_expire(self):
        table = self.in_catalog()
        table.manage_snapshots().rollback_to_snapshot(table.snapshots()[0].snapshot_id).commit()
        self.append(table, 3)
        self.expire_all_but_the_current(table)
        self.hand_back(table)

    def test_a_rolled_back_file_loads_again_after_its_snapshot_has_expired(self):
        self.roll_back_append_and_expire()
        self.assertEqual(self.statuses(), ["LOAD_SKIPPED", "LOADED"])
        self.assertEqual(self.ids(), [1, 2, 3])

    def test_the_same_without_the_other_engines_metadata_files(self):
        self.roll_back_append_and_expire()
        for path in self.metadata.glob("0*.metadata.json"):
            path.unlink()
        self.assertEqual(self.statuses(), ["LOAD_SKIPPED", "LOADED"])
        self.assertEqual(self.ids(), [1, 2, 3])

    def test_rows_that_were_rewritten_do_not_load_again(self):
        table = self.in_catalog()
        table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "kept").commit()
        table.overwrite(table.scan().to_arrow())
        self.append(table, 3)
        between = [each.snapshot_id for each in table.snapshots()[2:-1]]
        table.maintenance.expire_snapshots().by_ids(between).commit()
        self.hand_back(table)
        self.assertEqual(self.statuses(), ["LOAD_SKIPPED"] * 2)
        for path in self.metadata.glob("0*.metadata.json"):
            path.unlink()
        self.assertEqual(self.statuses(), ["LOAD_SKIPPED"] * 2)
        self.assertEqual(self.ids(), [1, 2, 3])


class Retention(SharedTable):
    def test_a_table_keeps_what_its_properties_say_and_all_its_history(self):
        table = self.in_catalog()
        self.assertEqual(table.properties["history.expire.min-snapshots-to-keep"], "100")
        limits = {"history.expire.min-snapshots-to-keep": "3", "write.metadata.previous-versions-max": "2"}
        table.transaction().set_properties(limits).commit_transaction()
        table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "first").commit()
        self.append(table, 0)
        self.hand_back(table)
        self.load("id\n3\n")
        self.firn("plan", LAKE, "t", "1.csv", "-o", "plan")
        for number in range(4, 9):
            self.load(f"id\n{number}\n")

        now = self.table()
        counts = [now.scan(snapshot_id=each.snapshot_id).count() for each in now.snapshots()]
        self.assertEqual(counts, [1, 3, 7, 8, 9])  # The tagged one, the other engine's, and the last three.
        self.assertEqual([entry.snapshot_id for entry in now.history()], [s.snapshot_id for s in now.snapshots()[2:]])
        self.assertEqual(len(list(self.metadata.glob("snap-*.avro"))), 5)
        self.assertEqual(sorted(path.name[:2] for path in self.metadata.glob("v*.json"))[-4:], ["v3", "v7", "v8", "v9"])
        self.assertEqual(self.statuses(), ["LOAD_SKIPPED"] * 2)
        self.assertEqual(self.ids(), list(range(9)))
        self.refused("write", "plan", "1.csv", "-o", "part", saying="plan the load again")

    def test_a_table_with_no_limits_keeps_everything(self):
        path = self.metadata / "v2.metadata.json"
        metadata = json.loads(path.read_text())
        own = {key: text for key, text in metadata["properties"].items() if key.startswith("firn.")}
        metadata["properties"] = {**own, "write.metadata.previous-versions-max": "1"}
        path.write_text(json.dumps(metadata))
        for number in range(3, 6):
            self.load(f"id\n{number}\n")
        self.assertEqual((len(self.table().snapshots()), len(list(self.metadata.glob("v*.json")))), (5, 5))


class Places(IcebergTest):
    def test_a_name_stays_in_its_lake(self):
        self.write("a.csv", "id\n1\n")
        for name in "../out", "a/../../out", "..", ".", str(self.folder / "out"):
            for words in ("load", LAKE, name, "a.csv"), ("plan", LAKE, name, "a.csv", "-o", "plan"):
                self.refused(*words, saying="within its lake", status=2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.csv"])
        self.firn("load", LAKE, "sales/..t", "a.csv")

    def test_pyiceberg_opens_a_folder_whose_name_is_no_url(self):
        for name in "a#b", "a?b", "a%20b c":
            self.place = self.folder / name / "t"
            for number in 1, 2:
                self.firn("load", f"iceberg:{name}", "t", self.write(f"{number}.csv", f"id\n{number}\n"))
            self.assertEqual(self.read(), [{"id": 1}, {"id": 2}])

    def test_a_copy_of_a_table_is_only_read(self):
        self.load("id\n1\n")
        shutil.copytree(self.place, self.folder / "lake/copy")
        (self.folder / "link").symlink_to("lake")
        self.refused("load", LAKE, "copy", self.write("b.csv", "id\n2\n"), saying="a copy of the Iceberg table")
        self.assertEqual(self.rows("export", LAKE, "copy"), [{"id": 1}])
        self.firn("load", "iceberg:link", "t", "b.csv")

    def test_a_copy_of_a_database_does_not_write_to_its_tables(self):
        outside = f"BASE_LOCATION = 'file://{self.place}'"
        self.firn("sql", "db", f"CREATE ICEBERG TABLE a (id INT); CREATE ICEBERG TABLE t (id INT) {outside}")
        self.firn("sql", "db", "INSERT INTO a VALUES (1); INSERT INTO t VALUES (1)")
        shutil.copytree(self.folder / "db", self.folder / "copy")
        self.write("b.csv", "2\n")
        for name in "a", "t":
            for change in (
                f"TRUNCATE {name}",
                f"INSERT INTO {name} VALUES (2)",
                f"ALTER ICEBERG TABLE {name} ADD COLUMN x INT",
                f"COPY INTO {name} FROM 'file://{self.folder}/b.csv'",
            ):
                self.refused("sql", "copy", change, saying="this database is a copy")
            for db in "db", "copy":
                self.assertEqual(self.json("sql", db, f"SELECT * FROM {name}")["rows"], [[1]])

        (self.folder / "db").rename(self.folder / "moved")
        self.firn("sql", "moved", "INSERT INTO t VALUES (2)")
        self.refused("sql", "copy", "TRUNCATE t", saying="this database is a copy")
        self.firn("sql", "copy", f"CREATE OR REPLACE ICEBERG TABLE t {outside}; INSERT INTO t VALUES (3)")
        self.assertEqual(sorted(row["ID"] for row in self.read()), [1, 2, 3])


if __name__ == "__main__":
    unittest.main()
