"""The command against a real S3 server, SeaweedFS, on 127.0.0.1."""

import gzip
import json
import os
import pathlib
import random
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from decimal import Decimal

from arriving import Watch
from evolving import check_three_loads, check_writers_at_once, open_table, rows_in
from sql_scripts import SqlTest, copy_example_data, expected_output, script, steady
from support import COMPONENTS, SOURCE_DIR, needs, settings
from unsteady_s3 import UnsteadyServer

HOST, KEY, SECRET = "127.0.0.1", "firn", "a-test-secret"
OBJECTS = 1500  # A listing has at most 1,000 on a page.


def free_ports(count):
    """Below the range that the system hands out, as is the port 10000 higher that the server binds beside each."""
    while True:
        ports = random.sample(range(11_000, 21_000), count)
        with suppress(OSError), ExitStack() as held:
            for port in ports + [port + 10_000 for port in ports]:
                held.enter_context(socket.socket()).bind((HOST, port))
            return ports


class Server:
    def __init__(self, folder):
        identity = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        master, volume, filer, self.port = free_ports(4)
        flags = f"""-dir=. -ip={HOST} -ip.bind={HOST} -master.telemetry=false -master.volumeSizeLimitMB=64
            -volume.max=32 -master.port={master} -volume.port={volume} -filer.port={filer}
            -s3 -s3.port={self.port} -s3.port.iceberg=0 -s3.config=s3.json"""
        command = [os.environ["FIRN_TEST_WEED"], "server", *flags.split()]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def connect(self):
        """pyarrow's client, once the server has stored a first object, which it puts off for 15 seconds."""
        client = needs("pyarrow.fs").S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            endpoint_override=f"http://{HOST}:{self.port}",
            region="us-east-1",
            allow_bucket_creation=True,
            allow_delayed_open=True,
        )
        deadline = time.monotonic() + 120
        while True:
            try:
                socket.create_connection((HOST, self.port)).close()
                client.create_dir("bucket")
                with client.open_output_stream("bucket/ready") as out:
                    out.write(b"yes")
                return client
            except OSError:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def stop(self):
        self.process.kill()  # It takes half a minute to end when asked.
        self.process.wait()


class Relay(socketserver.ThreadingTCPServer):
    """Passes requests to the server. `on_request(count)` runs before each watched one, and may drop it with True."""

    daemon_threads = True

    def __init__(self, port, watched, on_request):
        self.target, self.watched, self.on_request, self.requests = port, watched, on_request, 0
        super().__init__((HOST, 0), None)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, _address):
        with suppress(OSError), socket.create_connection((HOST, self.target)) as server:
            threading.Thread(target=self.pass_answers, args=(server, client), daemon=True).start()
            while request := client.recv(65536):
                if request.startswith(self.watched):
                    self.requests += 1
                    if self.on_request(self.requests):
                        return
                server.sendall(request)

    def pass_answers(self, server, client):
        with suppress(OSError):
            while answer := server.recv(65536):
                client.sendall(answer)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)


@unittest.skipUnless("arrow" in COMPONENTS and "FIRN_TEST_WEED" in os.environ, "needs firn::arrow and SeaweedFS")
class S3(UnsteadyServer, SqlTest):
    @classmethod
    def setUpClass(cls):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        cls.server = Server(pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="firn-s3-"))))
        cls.addClassCleanup(cls.server.stop)
        cls.client = cls.server.connect()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda i: cls.put(f"many/{i % 2}/{i:04}.csv", f"n,x\n{i},a\n".encode()), range(OBJECTS)))

    @classmethod
    def put(cls, key, content):
        with cls.client.open_output_stream(f"bucket/{key}", compression=None) as out:
            out.write(content)

    def environment(self, port=None, secret=SECRET):
        return {
            "AWS_ENDPOINT_URL_S3": f"http://{HOST}:{port or self.server.port}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_SESSION_TOKEN": "",
            "AWS_REGION": "us-east-1",
        }

    def firn(self, *words, port=None, secret=SECRET, **more):
        return super().firn(*words, env=self.environment(port, secret), **more)

    def start(self, *words, **more):
        return super().start(*words, env={**os.environ, **self.environment()}, **more)

    def iceberg_properties(self):
        keys = {"s3.access-key-id": KEY, "s3.secret-access-key": SECRET}
        return {"s3.endpoint": f"http://{HOST}:{self.server.port}", "s3.region": "us-east-1", **keys}

    def relay(self, on_request, watched=b"GET /bucket/many/"):
        relay = self.enterContext(Relay(self.server.port, watched, on_request))
        self.addCleanup(relay.shutdown)
        return relay

    def exists(self, key):
        return self.client.get_file_info(f"bucket/{key}").is_file

    def test_a_prefix_of_several_pages_loads_whole_and_once(self):
        self.assertEqual(len(self.json("load", "db", "t", "s3://bucket/many/")["files"]), OBJECTS)
        self.firn("load", "db", "t", "s3://bucket/many/0/000")
        self.assertEqual(sorted(row["n"] for row in self.rows("export", "db", "t")), list(range(OBJECTS)))
        for path in (self.folder / "db").rglob("*"):
            self.assertFalse(path.is_file() and SECRET.encode() in path.read_bytes())

    def test_an_object_a_part_of_a_name_and_a_glob(self):
        for url, found in {"0/0002.csv": [2], "1/000": [1, 3, 5, 7, 9], "*/149[89].csv": [1498, 1499]}.items():
            self.assertEqual([row["n"] for row in self.rows("cat", f"s3://bucket/many/{url}")], found)

    def test_large_objects_go_up_and_come_down_in_ranges(self):
        numbers = random.Random(1)
        text = "n,x\n" + "".join(f"{i},k{numbers.getrandbits(256):x}\n" for i in range(40_000))
        self.write("a.csv", text)
        for name, target in ("a.csv", "csv"), ("a b+é.csv.gz", "csv"), ("a.parquet", "parquet"):
            self.firn("cat", "a.csv", "--to", target, "-o", f"s3://bucket/out/{name}")
            self.assertTrue(self.firn("cat", f"s3://bucket/out/{name}", "--to", "csv").stdout == text)
        stored = self.client.open_input_file("bucket/out/a b+é.csv.gz").read()
        self.assertTrue(gzip.decompress(stored).decode() == text)

    def test_a_failed_export_leaves_no_object(self):
        self.write("far.csv", "t\n2024-03-31T08:05:00.123456789\n9999-12-31T00:00:00\n")
        self.refused("cat", "far.csv", "--to", "parquet", "-o", "s3://bucket/failed", saying="TIMESTAMP_EXPORT")
        self.assertFalse(self.exists("failed"))

    def test_purge(self):
        self.put("purge/a.csv", b"n\n1\n")
        self.firn("load", "db", "t", "s3://bucket/purge", *settings(PURGE=True))
        self.assertFalse(self.exists("purge/a.csv"))

    def test_an_object_that_is_overwritten_between_two_ranges_is_not_mixed(self):
        old, new = (b"n\n" + digit * 200 + b"\n" for digit in (b"a", b"b"))
        self.put("swapped.csv", old * 20_000)
        relay = self.relay(lambda count: count == 2 and self.put("swapped.csv", new * 20_000), b"GET /bucket/swapped")
        words = "load", "db", "t", "s3://bucket/swapped.csv", "--threads", 1
        self.refused(*words, port=relay.server_address[1], saying="changed while")

    def test_an_object_that_is_overwritten_after_its_load_is_not_purged(self):
        for method in "HEAD", "DELETE":
            with self.subTest(method):
                key = f"late-{method}/a.csv"
                self.put(key, b"n\n1\n")
                relay = self.relay(lambda _, key=key: self.put(key, b"n\n2\n"), f"{method} /bucket/{key}".encode())
                words = "load", "db", method, f"s3://bucket/late-{method}/", *settings(PURGE=True)
                self.assertIn("not purged", self.firn(*words, port=relay.server_address[1]).stderr)
                self.assertEqual(self.rows("export", "db", method), [{"n": 1}])
                self.assertEqual(self.rows("cat", f"s3://bucket/{key}"), [{"n": 2}])

    def test_a_purge_is_finished_and_spares_tables_and_drafts(self):
        top, lake = "s3://bucket/all", "iceberg:s3://bucket/all/lake"
        for key in "a.csv", "b.csv.part", "delta/_delta_log/0.json", "delta/p=1/rows.csv":
            self.put(f"all/{key}", b"n\n1\n")
        self.firn("load", lake, "t", top)
        self.firn("load", lake, "t", top, *settings(PURGE=True))
        self.assertEqual((self.rows("export", lake, "t"), self.exists("all/a.csv")), ([{"n": 1}], False))
        self.refused("cat", f"{top}/lake/t", saying="Iceberg table")
        self.assertIn("Delta", self.firn("load", "db", "t", f"{top}/delta/p=1/rows.csv", *settings(PURGE=True)).stderr)
        self.sql(f"CREATE STAGE s URL = '{top}/'; REMOVE @s")
        self.assertEqual((self.rows("export", lake, "t"), self.exists("all/delta/p=1/rows.csv")), ([{"n": 1}], True))

    def test_output_spares_inputs_and_tables_and_rejects_grow(self):
        self.put("spared/a.csv", b"n\n1\nx\n")
        self.put("spared/b.csv", b"n\n2\ny\n")
        self.put("hudi/.hoodie/hoodie.properties", b"x")
        self.refused("cat", "s3://bucket/spared/", "-o", "s3://bucket/spared/a.csv", saying="inputs")
        self.refused("cat", "s3://bucket/spared/", "-o", "s3://bucket/hudi/p/a.csv", saying="Hudi")
        for name in "ab":
            words = "--type", "n=INT", *settings(ON_ERROR="CONTINUE", REJECTS="s3://bucket/bad.csv")
            self.firn("load", "db", "t", f"s3://bucket/spared/{name}.csv", *words)
        self.assertEqual(self.client.open_input_file("bucket/bad.csv").read(), b"n\nx\ny\n")

    def test_a_prefix_is_watched(self):
        self.refused("watch", "db", "t", "s3://other/in", saying="no such bucket")
        watch = Watch(self, place="s3://bucket/in")
        for key in "in/a.csv.tmp", "inner.csv", "in/day/a.csv":
            self.put(key, b"n\n1\n")
        watch.expect("s3://bucket/in/day/a.csv")
        self.put("in/day/a.csv", b"n\n20\n")
        self.put("in/b.csv", b"n\n3\n")
        watch.expect("s3://bucket/in/b.csv", failed=["s3://bucket/in/day/a.csv"])
        watch.stop()
        self.assertEqual(self.rows("export", "db", "t"), [{"n": 1}, {"n": 3}])

    def test_what_is_missing_or_forbidden_is_named(self):
        for url in "s3://bucket/nothing", "s3://bucket/nothing/", "s3://other/a.csv":
            self.refused("infer", url, saying=[url, "no such"])
        message = self.refused("infer", "s3://bucket/many/", secret="a-wrong-one", saying="credentials")
        self.assertNotIn("a-wrong-one", message)

    def test_a_dropped_connection_is_tried_again(self):
        relay = self.relay(lambda count: count == 1)
        self.assertEqual(self.rows("cat", "s3://bucket/many/0/0002.csv", port=relay.server_address[1])[0]["n"], 2)
        self.assertGreater(relay.requests, 1)

    def test_pyiceberg_reads_three_loads(self):
        check_three_loads(self, "s3://bucket/lake", self.iceberg_properties())

    def test_the_kept_iceberg_table_plan_and_part_open(self):
        kept, lake, drop = SOURCE_DIR / "tests/cli/kept_iceberg_v1", "iceberg:s3://bucket/kept", "s3://bucket/kept/in/"
        for path in filter(pathlib.Path.is_file, kept.glob("*/**/*")):
            self.put(f"kept/{path.relative_to(kept)}", path.read_bytes())
        history = self.json("describe", lake, "t", "--history")
        self.assertEqual(
            [(load["file"], load["rows_loaded"], load["first_error"]) for load in history["loads"]],
            [(drop + "1.csv", 1, None), (drop + "2.jsonl", 1, "'100' does not fit NUMBER(2,0)")],
        )
        self.assertEqual([(c["change"], c["column_name"]) for c in history["changes"]], [("ADD_COLUMN", "tags")])
        self.assertEqual(self.types("describe", lake, "t")["code"], "NUMBER(2,0)")

        self.firn("write", kept / "plan", drop + "4.csv", "-o", "4.part")
        self.firn("commit", kept / "3.part", "4.part")
        # Only firn's state knows that days come first in `day`, and that `mark` has held nothing but a marker.
        self.put("kept/in/5.csv", b"id,day,mark\n6,01/02/2024,8\n")
        loaded = self.json("load", lake, "t", drop)["files"]
        self.assertEqual([file["status"] for file in loaded], ["LOAD_SKIPPED"] * 4 + ["LOADED"])
        self.assertEqual(
            [{name: v for name, v in row.items() if v is not None} for row in self.rows("export", lake, "t")],
            [
                {"id": 1, "price": Decimal("1.5"), "day": "2024-01-13", "code": 7},
                {"id": 2, "tags": {"a": [Decimal("1.10"), None]}},
                {"id": 4, "city": "Zürich"},
                {"id": 5, "city": "Bern"},
                {"id": 6, "day": "2024-02-01", "mark": 8},
            ],
        )

    def test_the_kept_table_plan_and_part_of_version_2_open(self):
        kept, lake = SOURCE_DIR / "tests/cli/kept_iceberg_v2", "iceberg:s3://bucket/kept2"
        for path in filter(pathlib.Path.is_file, kept.glob("t/**/*")):
            self.put(f"kept2/{path.relative_to(kept)}", path.read_bytes())
        self.firn("write", kept / "plan", self.write("c.csv", "id\n3\n"), "-o", "part")
        self.firn("commit", kept / "part", "part")
        # The table has loaded the id 1, and the part the id 2, each from a file of this time that is gone.
        for number in 1, 2:
            os.utime(self.folder / self.write(f"moved/{number}", f"id\n{number}\n"), (1000, 1000))
        self.firn("load", lake, "t", "moved")
        self.assertEqual(self.rows("export", lake, "t"), [{"id": 1}, {"id": 2}, {"id": 3}])

    def test_sql_and_undo_on_a_folder_of_iceberg_tables(self):
        lake = "iceberg:s3://bucket/tables"
        for number in 1, 2:
            self.firn("load", lake, "t", self.write(f"{number}.csv", f"id\n{number}\n"))
        self.firn("undo", lake, "t")
        self.assertEqual(self.json("sql", lake, "SELECT * FROM t")["rows"], [[1]])
        self.refused("load", lake, "a#b", "1.csv", saying="# or ?")

    def test_iceberg_writers_at_once_lose_nothing(self):
        check_writers_at_once(self, "s3://bucket/lake", self.iceberg_properties())

    def test_an_iceberg_commit_does_not_overwrite_one_that_came_first(self):
        load = "load", "iceberg:s3://bucket/lake", "late"
        self.write("a.csv", "id\n1\n")
        self.write("b.csv", "id\n2\n")
        relay = self.relay(lambda _: not self.firn(*load, "a.csv"), b"PUT /bucket/lake/late/metadata/v1.")
        self.firn(*load, "b.csv", port=relay.server_address[1])
        self.assertEqual(relay.requests, 1)
        table = open_table("s3://bucket/lake/late", self.iceberg_properties())
        self.assertEqual(rows_in(table.scan()), [{"id": 1}, {"id": 2}])

    def test_the_detect_script_from_an_s3_stage(self):
        copy_example_data(self.folder)
        text = script("detect").replace("STAGE landing;", "STAGE landing URL = 's3://bucket/';")
        output = self.firn("sql", "db", stdin=text).stdout
        self.assertEqual(steady(output), expected_output("detect").replace("\nlanding/", "\ns3://bucket/"))
        self.assertTrue(self.exists("trips/january.parquet"))

    def test_a_stage_is_a_prefix_on_its_endpoint(self):
        for number, key in enumerate(["st/d/a.csv", "st/d2.csv", "st/e.csv", "stray.csv"]):
            self.put(key, f"{number}\n".encode())
        relay = self.relay(lambda _: False, b"GET /bucket/st/")
        self.sql(f"CREATE STAGE s URL = 's3compat://bucket/st' ENDPOINT = 'http://{HOST}:{relay.server_address[1]}'")
        self.assertEqual(
            self.values("SELECT $1, METADATA$FILENAME FROM @s/d"), [("0", "st/d/a.csv"), ("1", "st/d2.csv")]
        )
        self.assertGreater(relay.requests, 0)
        self.assertEqual(self.sql("LIST @s/nothing"), [])
        self.sql("CREATE TABLE t (n INT); COPY INTO t FROM @s PURGE = TRUE; COPY INTO t FROM 's3://bucket/stray'")
        self.assertEqual(self.column("COPY INTO @s/out/ FROM t; SELECT $1 FROM @s"), ["0", "1", "2", "3"])
        again = "COPY INTO @s/out/ FROM (SELECT n + 5 FROM t) OVERWRITE = TRUE; SELECT $1 FROM @s"
        self.assertEqual(self.column(again), ["5", "6", "7", "8"])
        self.assertEqual(self.column("LIST @s", "name"), ["s3://bucket/st/out/data_0_0_0.csv.gz"])
        self.fails("CREATE STAGE other URL = 's3://other/'; LIST @other", "no such bucket")

    def test_a_pipe_from_s3_into_an_iceberg_table_on_s3(self):
        self.sql("""CREATE EXTERNAL VOLUME v
              STORAGE_LOCATIONS = ((NAME = 'a' STORAGE_BASE_URL = 's3://bucket/volume/'));
            CREATE ICEBERG TABLE t (n LONG) EXTERNAL_VOLUME = v BASE_LOCATION = 't';
            CREATE STAGE s URL = 's3://bucket/piped/'; CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s""")
        with self.start(
            "watch", "db", *settings(SETTLE_SECONDS=0.05), stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as watch:
            self.put("piped/a.csv", b"5\n")
            event = json.loads(watch.stdout.readline())
            watch.terminate()
        self.assertEqual((event["file"], event["status"]), ("piped/a.csv", "LOADED"))
        self.assertEqual(rows_in(open_table("s3://bucket/volume/t", self.iceberg_properties()).scan()), [{"N": 5}])

    # Tests run in the order of their names, and this one must be the last.
    def test_zz_a_server_that_stops_in_the_middle_changes_nothing(self):
        self.firn("load", "db", "t", self.write("a.csv", "n\n1\n"))
        before = self.json("describe", "db", "t"), self.rows("export", "db", "t")
        relay = self.relay(lambda count: count == 200 and self.server.stop())
        saying = ["s3://bucket/many/", "download failed"]
        self.refused("load", "db", "t", "s3://bucket/many/", port=relay.server_address[1], saying=saying)
        self.assertEqual((self.json("describe", "db", "t"), self.rows("export", "db", "t")), before)
