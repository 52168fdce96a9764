"""Commits to an Iceberg table through a proxy on 127.0.0.1 that makes the real S3 server misbehave."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from evolving import open_table, rows_in

HOST, LAKE = "127.0.0.1", "iceberg:s3://bucket/unsteady"


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def forward(self):
        server = http.client.HTTPConnection(HOST, self.server.target, timeout=30)
        try:
            server.request(self.command, self.path, self.body, dict(self.headers))
            answer = server.getresponse()
            return answer.status, answer.getheaders(), answer.read()
        finally:
            server.close()

    def read_body(self):
        """As it was sent, since it may be signed."""
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body, size = b"", None
        while size != 0:
            line = self.rfile.readline()
            size = int(line, 16)
            body += line + self.rfile.read(size + 2)
        return body

    def serve(self):
        self.body = self.read_body()
        is_conditional = self.command == "PUT" and "If-None-Match" in self.headers
        status, headers, body = self.server.on_conditional_put(self) if is_conditional else self.forward()
        self.send_response_only(status)
        sizes = () if self.command == "HEAD" else ("content-length", "transfer-encoding")
        for name, value in headers:
            if name.lower() not in sizes:
                self.send_header(name, value)
        if sizes:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve


def failure(status, code):
    return status, [], f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()


class UnsteadyServer:
    """Tests for a class that has the real server."""

    def through_proxy(self, on_conditional_put):
        proxy = self.enterContext(ThreadingHTTPServer((HOST, 0), Request))
        proxy.target, proxy.on_conditional_put = self.server.port, on_conditional_put
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(proxy.shutdown)
        return proxy.server_address[1]

    def load_with_commits(self, table, on_commit, status=0):
        port = self.through_proxy(lambda put: on_commit(put) if ".metadata.json" in put.path else put.forward())
        return self.firn("load", LAKE, table, self.write("a.csv", "id\n1\n"), port=port, status=status)

    def check_stored_once(self, table):
        self.assertIn("LOAD_SKIPPED", self.firn("load", LAKE, table, "a.csv").stdout)
        found = open_table(f"s3://bucket/unsteady/{table}", self.iceberg_properties())
        self.assertEqual(rows_in(found.scan()), [{"id": 1}])

    def test_a_server_that_ignores_the_condition_gets_no_commit(self):
        def overwrite(put):
            self.put(put.path.removeprefix("/bucket/"), put.body)
            return 200, [], b""

        words = "load", LAKE, "ignored", self.write("a.csv", "id\n1\n")
        self.refused(*words, port=self.through_proxy(overwrite), saying="ignores If-None-Match")
        for folder in "data", "metadata":
            self.assertEqual(self.client.get_file_info(f"bucket/unsteady/ignored/{folder}").type.name, "NotFound")

    def test_a_commit_that_is_asked_for_again_is_sent_again_unchanged(self):
        bodies = []

        def conflict_twice(put):
            bodies.append(put.body)
            return failure(409, "ConditionalRequestConflict") if len(bodies) <= 2 else put.forward()

        self.load_with_commits("again", conflict_twice)
        self.assertEqual((len(bodies), len(set(bodies))), (3, 1))
        self.check_stored_once("again")

    def test_a_commit_whose_answer_is_wrong_counts_once(self):
        for status, code in (412, "PreconditionFailed"), (400, "Lost"):
            with self.subTest(code):
                answer = failure(status, code)
                self.load_with_commits(code, lambda put, answer=answer: put.forward() and answer)
                self.check_stored_once(code)

    def test_a_commit_under_a_name_that_others_have_used_and_removed_is_not_called_done(self):
        def stall(put):
            self.put("unsteady/overtaken/metadata/version-hint.text", b"500")
            return put.forward()

        self.assertIn("cannot tell whether", self.load_with_commits("overtaken", stall, status=1).stderr)

    def test_a_commit_that_lands_late_has_all_its_files(self):
        for status, code in (409, "OperationAborted"), (400, "GaveUp"):
            with self.subTest(code):
                held, answer = [], failure(status, code)

                def hold(put, held=held, answer=answer):
                    held.append((put.path.removeprefix("/bucket/"), put.body))
                    return answer

                self.assertIn("may still take effect", self.load_with_commits(code, hold, status=1).stderr)
                self.put(*held[0])
                self.check_stored_once(code)
