import multiprocessing
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3

import trodden


@contextmanager
def gateway(server, troubles):
    """A proxy to the server. It meets the next requests with these troubles, from the front."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            seen.append(self.headers)
            trouble = troubles.pop(0) if troubles else None
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, data = trouble, b""
            if not isinstance(trouble, int):
                headers = {key: self.headers[key] for key in ("Accept", "Content-Type")}
                answer = urllib3.request(
                    self.command, server.url + self.path, body=body, headers=headers
                )
                status, data = answer.status, answer.data
            if trouble != "lose the reply":
                self.send_response_only(status)
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_PUT = do_POST = do_DELETE = relay  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", seen
        finally:
            proxy.shutdown()


def test_a_call_is_sent_again_only_when_that_is_safe(server, name):
    troubles = []
    with gateway(server, troubles) as (url, _), trodden.connect(url, websocket=False) as world:
        depot = world.create_map(name, dim=2, radius=1)
        for stream in (None, "robot"):
            troubles += ["lose the reply", 503, 429, 502, "lose the reply"]
            depot.observe([[0, 0], [1, 1]], stream=stream)
        assert depot.stats()["observations"] == 4
        troubles += [429, "lose the reply"]
        with pytest.raises(trodden.Unavailable, match="no answer"):
            depot.stuck([0, 0], [1, 1])
        assert len(depot.zones()) == 1
        depot.delete()


def test_the_token_goes_in_a_header_and_its_refusal_is_not_retried(server, monkeypatch):
    monkeypatch.setenv("TRODDEN_TOKEN", "sesame")
    with gateway(server, [401, 403]) as (url, seen), trodden.connect(url) as world:
        for error in (trodden.Unauthorized, trodden.Forbidden):
            with pytest.raises(error):
                world.maps()
    assert [headers["Authorization"] for headers in seen] == ["Bearer sesame"] * 2


def test_forked_processes_do_not_take_each_others_batches_for_repeats(server, name):
    with trodden.connect(server.url) as world:
        depot = world.create_map(name, dim=2, radius=1)
        depot.observe([0, 0])
        for _ in range(2):
            child = multiprocessing.get_context("fork").Process(target=depot.observe, args=[[0, 0]])
            child.start()
            child.join()
        assert depot.stats()["observations"] == 3
        depot.delete()


def test_patience_runs_out(server):
    with gateway(server, [429] * 1000) as (url, _), pytest.raises(trodden.Overloaded):
        trodden.connect(url, patience=0.05).maps()


def test_an_address_that_never_answered_is_reported_without_waiting():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(trodden.Unavailable, match=url):
            trodden.connect(url, patience=1e6).maps()
