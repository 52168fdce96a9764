"""Rows of an Iceberg table that change: keys by copy on write, and undo as a rollback."""

import json
import random
import unittest
from decimal import Decimal
from subprocess import DEVNULL

from evolving import types_in
from iceberg_engines_test import SharedTable
from iceberg_test import LAKE, IcebergTest


class Keys(IcebergTest):
    def test_only_the_files_that_lose_a_row_are_written_again(self):
        self.load("id,state\n1,new\n2,new\n", "--key", "id")
        self.load("id,state\n3,new\n")
        before = {task.file.file_path for task in self.table().scan().plan_files()}
        self.load("id,state\n2,packed\n4,new\n2,sent\n")
        self.assertEqual([row["state"] for row in self.read()], ["new", "sent", "new", "new"])
        tasks = list(self.table().scan().plan_files())
        self.assertEqual(len(before & {task.file.file_path for task in tasks}), 1)
        self.assertFalse(any(task.delete_files for task in tasks))

    def test_a_key_outlasts_a_new_field_id(self):
        self.load("id,n\n7,1\n8,1\n", "--key", "id")
        self.load("id,n\n7.0,2\n7.5,2\n")
        self.load("id,n\n8,3\n")
        self.assertEqual(self.read(), [{"id": 7, "n": 2}, {"id": Decimal("7.5"), "n": 2}, {"id": 8, "n": 3}])

    def test_writers_at_once_leave_one_row_for_a_key(self):
        self.load("id,n\n0,0\n", "--key", "id")
        files = [self.write(f"w{n}.csv", f"id,n\n1,{n}\n") for n in range(4)]
        running = [self.start("load", LAKE, "t", name, stdout=DEVNULL, stderr=DEVNULL) for name in files]
        self.assertEqual([process.wait(120) for process in running], [0] * 4)
        self.assertEqual([row["id"] for row in self.read()], [0, 1])

    def test_a_load_in_steps_has_no_key(self):
        self.load("id\n1\n")
        self.firn("plan", LAKE, "t", self.write("b.csv", "id\n1\n"), "-o", "plan")
        self.refused("write", "plan", "b.csv", "-o", "part", "--set", "KEY=id", saying="by their key", status=2)
        self.load("id\n2\n", "--key", "id")
        self.refused("plan", LAKE, "t", "b.csv", "-o", "plan", saying="by their key", status=2)


class Corrections(IcebergTest):
    def ids(self):
        return [row["id"] for row in self.read()]

    def test_unload_takes_out_a_file_and_leaves_the_others_theirs(self):
        self.firn("load", LAKE, "t", *(self.write(f"{n}.csv", f"id\n{n}\n") for n in (1, 2, 3)))
        self.firn("load", LAKE, "t", self.write("4.csv", "id\n4\n"))
        self.firn("unload", LAKE, "t", "2.csv")
        self.assertEqual(self.ids(), [1, 3, 4])
        self.firn("load", LAKE, "t", self.write("2.csv", "id\n20\n"))
        for name, left in ("4.csv", [1, 3, 20]), ("1.csv", [3, 20]), ("2.csv", [3]):
            self.firn("unload", LAKE, "t", name)
            self.assertEqual(self.ids(), left)
        self.firn("undo", LAKE, "t")
        self.assertEqual(self.ids(), [3, 20])
        self.assertIn("LOAD_SKIPPED", self.firn("load", LAKE, "t", "2.csv").stdout)

    def test_unload_loses_no_row_that_a_key_had_replaced(self):
        self.load("id,n\n1,1\n", "--key", "id")
        self.load("id,n\n1,2\n")
        self.firn("unload", LAKE, "t", "2.csv")
        self.assertEqual(self.read(), [{"id": 1, "n": 1}])

    def test_reload_gives_a_column_its_text(self):
        self.load("id,code\n1,7\n2,1.5\n")
        self.firn("reload", LAKE, "t", self.write("2.csv", "id,code\n3,A1\n"))
        self.assertEqual([row["code"] for row in self.read()], ["7", "1.5", "A1"])

    def test_dates_settle_on_a_later_day(self):
        for day in 11, 12, 13:
            self.load(f"id,sold\n{day},03/{day}/2024\n")
        self.assertEqual([str(row["sold"]) for row in self.read()], ["2024-03-11", "2024-03-12", "2024-03-13"])
        self.assertEqual(types_in(self.table().schema())["sold"], "date")


class Undo(IcebergTest):
    def seen(self):
        history = self.json("describe", LAKE, "t", "--history")
        return self.read(), types_in(self.table().schema()), self.rows("export", LAKE, "t"), history

    def test_each_undo_gives_the_table_before_one_more_load(self):
        rng = random.Random(19)
        self.load("id,n\n0,1\n", "--key", "id")
        past = []
        for day in range(16):
            if past and rng.random() < 0.4:
                self.firn("undo", LAKE, "t")
                self.assertEqual(self.seen(), past.pop())
                continue
            past.append(self.seen())
            number = rng.choice(["2", "2.5", "0.125", ""])
            self.load(f"id,n,c{day % 3}\n{rng.randint(0, 3)},{number},{rng.choice(['', day])}\n")
        self.assertGreater(len(past), 1)
        while past:
            self.firn("undo", LAKE, "t")
            self.assertEqual(self.seen(), past.pop())

    def test_undoing_the_first_load_leaves_room_for_another(self):
        self.load("id\nwrong\n")
        self.firn("undo", LAKE, "t", "--dry-run")
        self.assertEqual(self.read(), [{"id": "wrong"}])
        self.firn("undo", LAKE, "t")
        self.assertEqual((self.table().current_snapshot(), types_in(self.table().schema())), (None, {}))
        self.refused("undo", LAKE, "t", saying="no commit left")
        self.firn("load", LAKE, "t", self.write("1.csv", "id\n1\n"))
        self.assertEqual(self.read(), [{"id": 1}])

    def test_a_version_that_is_gone_is_not_guessed(self):
        for number in range(3):
            self.load(f"id\n{number}\n")
        (self.place / "metadata/v2.metadata.json").rename(self.folder / "v2")
        self.refused("undo", LAKE, "t", saying="no longer keeps")
        (self.folder / "v2").rename(self.place / "metadata/v2.metadata.json")
        newest = self.place / "metadata/v3.metadata.json"
        metadata = json.loads(newest.read_text())
        newest.write_text(json.dumps({**metadata, "snapshots": metadata["snapshots"][2:]}))
        self.refused("undo", LAKE, "t", saying="has expired")


class UndoAmongEngines(SharedTable):
    def test_it_stops_at_another_engines_commit(self):
        table = self.in_catalog()
        self.append(table, 3)
        self.hand_back(table)
        self.load("id\n4\n")
        self.firn("undo", LAKE, "t")
        self.refused("undo", LAKE, "t", saying="another engine")
        self.assertEqual([row["id"] for row in self.read()], [1, 2, 3])
        self.assertEqual(self.statuses(), ["LOAD_SKIPPED"] * 2)


if __name__ == "__main__":
    unittest.main()
