"""Which failures are sent again, and where the token may go. The Go tests run this against the installed wheel."""
import os
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import sluice

HANG_UP = None
UNDECIDED = (503, {}, b"undecided")
NOT_TAKEN = (503, {"Retry-After": "1"}, b"unavailable")
PROBLEM = {"Content-Type": "application/problem+json"}
TOO_FAST = (429, {"Retry-After": "1", **PROBLEM}, b'{"code": "rate-limited", "detail": "slow down"}')
QUEUE_FULL = (429, PROBLEM, b'{"code": "queue-full", "detail": "full"}')
DONE = (200, {}, b'{"id": 7}')


class LinkTest(unittest.TestCase):
    def serve(self, *replies):
        """Return the address of a server that gives these replies in turn, and the list of requests that it gets."""
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = replies[min(len(seen), len(replies) - 1)]
                seen.append(self)
                if reply is not HANG_UP:
                    status, headers, body = reply
                    self.send_response_only(status)
                    for name, value in {"Content-Length": len(body), **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_GET

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", seen

    def client(self, *replies, patience=30):
        url, seen = self.serve(*replies)
        return sluice.Client(sluice.Link([url], patience=patience)), seen

    def test_a_submission_is_sent_again_with_the_same_key(self):
        client, seen = self.client(HANG_UP, UNDECIDED, TOO_FAST, DONE)
        self.assertEqual(client.submit({})["id"], 7)
        self.assertEqual([request.headers["Idempotency-Key"] for request in seen], [seen[0].headers["Idempotency-Key"]] * 4)

    def test_a_change_is_sent_again_only_if_it_surely_had_no_effect(self):
        for first in HANG_UP, UNDECIDED:
            with self.assertRaises(sluice.Outage) as raised:
                self.client(first, DONE)[0].submit_job({})
            self.assertTrue(raised.exception.delivered)
        self.assertEqual(self.client(NOT_TAKEN, DONE)[0].submit_job({})["id"], 7)

    def test_a_refusal_is_final_unless_it_says_otherwise(self):
        for replies, patience, code in ([QUEUE_FULL, DONE], 30, "queue-full"), ([TOO_FAST], 0, "rate-limited"):
            with self.assertRaises(sluice.Refusal) as raised:
                self.client(*replies, patience=patience)[0].submit({})
            self.assertEqual(raised.exception.code, code)

    def test_the_token_follows_only_to_a_leader_that_was_named(self):
        leader, seen = self.serve(DONE)
        standby, _ = self.serve((307, {"Location": leader + "/sluice/v1/jobs"}, b""))
        with self.assertRaises(sluice.Outage):
            sluice.Client(sluice.Link([standby], "secret", patience=0)).submit({})
        self.assertEqual(seen, [])
        with mock.patch.dict(os.environ, SLUICE_URL=f"{standby}, {leader}", SLURM_JWT="secret", SLUICE_TIMEOUT="1m30s"):
            sluice.Client().get_job("1+2", fields=["id", "state"])
        self.assertEqual((seen[0].path, seen[0].headers["Authorization"]), ("/sluice/v1/jobs/1%2B2?fields=id%2Cstate", "Bearer secret"))

    def test_events_resume_after_the_last_whole_one(self):
        client, seen = self.client((200, {}, b'id: 1\ndata: {"id": "1"}\n\nid: 2\n\nid: 3\ndata: {"i'), (200, {}, b'id: 3\ndata: {"id": "3"}\n\n'))
        events = client.events()
        self.assertEqual([next(events)["id"], next(events)["id"], seen[1].headers["Last-Event-ID"]], ["1", "3", "2"])

    def test_output_resumes_at_the_next_byte(self):
        client, seen = self.client((200, {"Sluice-Offset": 10, "Content-Length": 5}, b"abc"), (200, {"Sluice-Offset": 13}, b"de"))
        self.assertEqual(b"".join(client.output(1, offset=-5)), b"abcde")
        self.assertIn("offset=13", seen[1].path)
