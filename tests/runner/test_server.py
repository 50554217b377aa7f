"""The listener's HTTP, spoken by hand over a real socket."""

import asyncio
import http.client
import json
import random
import signal
import socket
import threading
from contextlib import suppress

import pytest
import uvloop
from starlette.responses import Response, StreamingResponse

from evaluator._util.http import MAX_BODY_BYTES, BodyTooLarge, Disconnect, json_response, read_body
from evaluator.runner.server import BARE_PORT, Listener

LONG = 8 * 1024 * 1024


async def pieces(*parts):
    for part in parts:
        yield part


async def echo(request, path):
    try:
        body = await read_body(request)
    except BodyTooLarge:
        return json_response("too large", 413)
    if path == "/slow":
        await asyncio.sleep(0.05)
    if path == "/stream":
        return StreamingResponse(pieces(b"one", b"", b"two"))
    if path == "/long":
        return StreamingResponse(pieces(*[b"x" * (LONG // 8)] * 8))
    if path == "/empty":
        return Response(status_code=204)
    if path == "/drop":
        return Disconnect()
    return json_response([request.method, path, request.url.query, body.decode()])


@pytest.fixture(scope="module")
def port():
    loop, listener = uvloop.new_event_loop(), Listener()
    loop.run_until_complete(listener.start())
    thread = threading.Thread(target=loop.run_forever)
    with listener.serving(echo, BARE_PORT):
        thread.start()
        yield listener.port
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
    listener.close()
    loop.run_until_complete(asyncio.sleep(0.01))
    loop.close()


class Client:
    """Keeps one buffer across responses, which http.client alone would not."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=20)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send = self.socket.sendall
        self._file = self.socket.makefile("rb")
        self.read, self.readline = self._file.read, self._file.readline

    def makefile(self, mode):
        return self

    def close(self):
        pass

    flush = close

    def response(self, method="GET"):
        response = http.client.HTTPResponse(self, method=method)
        response.begin()
        return response.status, response.read(), response.headers

    def echoed(self):
        status, body, _ = self.response()
        assert status == 200
        return json.loads(body)

    def hang_up(self):
        self._file.close()
        self.socket.close()


@pytest.fixture
def client(port):
    client = Client(port)
    yield client
    client.hang_up()


def request(path, body=b"", *headers, method="POST", version="1.1"):
    lines = [f"{method} {path} HTTP/{version}", "Host: a", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join([*lines, "", ""]).encode() + body


CHUNKED = b"POST /c HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
H2C = ("Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABk")


def test_a_connection_serves_one_request_after_another(client):
    for number in range(3):
        client.send(request(f"/%E8%AE%A2?n={number}", b"hi"))
        assert client.echoed() == ["POST", "/订", f"n={number}", "hi"]


def test_requests_sent_together_are_answered_in_order(client):
    client.send(request("/slow") + request("/b") + request("/c"))
    assert [client.echoed()[1] for _ in range(3)] == ["/slow", "/b", "/c"]
    client.send(request("/d"))
    assert client.echoed()[1] == "/d"


@pytest.mark.parametrize("seed", range(20))
def test_where_the_bytes_are_cut_makes_no_difference(client, seed):
    sent = request("/a", b"one") + CHUNKED + request("/u", b"two", *H2C) + request("/z")
    cuts = sorted(random.Random(seed).sample(range(1, len(sent)), 6))
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        client.send(sent[start:end])
        threading.Event().wait(0.002)
    assert [client.echoed()[1::2] for _ in range(4)] == [
        ["/a", "one"],
        ["/c", "abc"],
        ["/u", "two"],
        ["/z", ""],
    ]


@pytest.mark.parametrize("sent", [request("/a", version="1.0"), request("/a", b"", "Connection: close")])
def test_it_is_closed_when_the_client_asks(client, sent):
    client.send(sent)
    assert client.echoed()[1] == "/a"
    assert client.read() == b""


@pytest.mark.parametrize(
    ("method", "path", "status", "body"),
    [
        ("HEAD", "/a", 200, b""),
        ("HEAD", "/stream", 200, b""),
        ("GET", "/empty", 204, b""),
        ("GET", "/stream", 200, b"onetwo"),
        pytest.param("GET", "/long", 200, b"x" * LONG, id="long"),
    ],
)
def test_a_response_ends_where_the_next_begins(client, method, path, status, body):
    client.send(request(path, method=method) + request("/next"))
    assert client.response(method)[:2] == (status, body)
    assert client.echoed()[1] == "/next"


def test_a_client_that_expects_100_continue_gets_it(client):
    client.send(request("/a", b"hi", "Expect: 100-continue")[:-2])
    assert client.readline() + client.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.send(b"hi")
    assert client.echoed()[3] == "hi"


def test_a_dropped_connection_gets_no_response_and_logs_nothing(client, caplog):
    client.send(request("/drop"))
    assert client.read() == b""
    assert caplog.records == []


@pytest.mark.parametrize(
    "sent",
    [
        b"\x16\x03\x01 a TLS greeting",
        b"CONNECT example.test:443 HTTP/1.1\r\n\r\n",
        b"POST /a HTTP/1.1\r\nContent-Length: many\r\n\r\n",
        b"GET http://[ HTTP/1.1\r\n\r\n",
    ],
)
def test_what_is_not_a_request_is_refused(client, sent):
    client.send(sent)
    assert client.response()[0] == 400
    with suppress(ConnectionResetError):
        assert client.read() == b""


def test_a_body_past_the_limit_is_refused_and_the_connection_lives(client):
    client.send(request("/a", b"x" * (MAX_BODY_BYTES + 1)))
    assert client.response()[0] == 413
    client.send(request("/b"))
    assert client.echoed()[1] == "/b"


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
@pytest.mark.parametrize(
    ("connections", "sent", "bodies"),
    [
        pytest.param(1, request("/a", b"one"), [b"one"], id="one"),
        pytest.param(60, request("/a", b"one"), [b"one"] * 60, id="many connections"),
        pytest.param(1, request("/a", b"one") * 60, [b"one"] * 60, id="pipelined"),
        pytest.param(1, request("/a", b"x" * 200_000), [b"x" * 200_000], id="long"),
        pytest.param(1, request("/a", b"one", *H2C), [b"one"], id="upgrade"),
        pytest.param(1, request("/a", b"one") + b"\0\0\0", [b"one"], id="before garbage"),
        pytest.param(1, request("/a", b"one")[:-1], [], id="unfinished"),
    ],
)
def test_draining_serves_the_requests_of_a_client_that_has_gone(run, connections, sent, bodies, caplog):
    received = []

    async def record(request, path):
        received.append(await read_body(request))
        return Response()

    async def send_then_drain():
        listener = Listener()
        await listener.start()
        with listener.serving(record, BARE_PORT):
            for _ in range(connections):  # This blocks the loop, so nothing is served yet.
                with socket.create_connection(("127.0.0.1", listener.port), timeout=20) as sender:
                    sender.sendall(sent)
            await listener.drain()
            assert received == bodies
        listener.close()

    run(send_then_drain())
    assert [record for record in caplog.records if record.name.startswith("uvicorn")] == []


def test_the_signal_handlers_are_left_alone():
    async def start():
        before = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        listener = Listener()
        await listener.start()
        assert [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)] == before
        listener.close()

    asyncio.run(start())
