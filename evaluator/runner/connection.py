"""One HTTP/1.1 connection, parsed by httptools and served to an ASGI application.

A general server would take a quarter of a scripted case's time. This one hands over each request whole,
and sends most answers in one write. It has no timers: a connection may stay for as long as its agent.
"""

import asyncio
from collections import deque
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import unquote

import httptools
from starlette.types import ASGIApp, Message, Scope

from evaluator._util.http import DROP_CONNECTION, MAX_BODY_BYTES

MAX_HEAD_BYTES = 1024 * 1024
_ASGI = {"version": "3.0", "spec_version": "2.3"}
_PHRASES = {status.value: status.phrase.encode() for status in HTTPStatus}
_REFUSAL = b"HTTP/1.1 400 Bad Request\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
_tasks: set[asyncio.Task[None]] = set()


class Connection(asyncio.Protocol):
    reads = 0
    """By all connections, so that a caller can tell when they have gone quiet."""

    def __init__(self, app: ASGIApp, address: tuple[str, int]) -> None:
        self._app = app
        self._address = address
        self._parser: Any = httptools.HttpRequestParser(self)
        self._exchanges: deque[_Exchange] = deque()
        self._head_size: int | None = 0
        self.drained: asyncio.Event | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._parser = None  # It refers back to us.
        self.resume_writing()
        for exchange in self._exchanges:
            exchange.end()

    def pause_writing(self) -> None:
        self.drained = asyncio.Event()

    def resume_writing(self) -> None:
        if self.drained:
            self.drained.set()
            self.drained = None

    def data_received(self, data: bytes) -> None:
        Connection.reads += 1
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError:
            self._refuse()
        else:
            if self._head_size is not None:
                self._head_size += len(data)
                if self._head_size > MAX_HEAD_BYTES:
                    self._refuse()

    def _decline_upgrade(self, rest: bytes) -> None:
        """Java's client offers HTTP/2 with every request. The parser stops at that, before the body."""
        method = self._parser.get_method()
        if method == b"CONNECT":
            self._refuse()
            return
        lines = b"".join(b"%s: %s\r\n" % header for header in self._headers if header[0] != b"upgrade")
        self._parser = httptools.HttpRequestParser(self)
        self.data_received(b"%s %s HTTP/1.1\r\n%s\r\n%s" % (method, self._target, lines, rest))

    def _refuse(self) -> None:
        if self._exchanges:  # Those before it are still answered.
            self._exchanges[-1].keep_alive = False
            self.transport.pause_reading()
        else:
            self.transport.write(_REFUSAL)
            self.transport.close()

    def on_message_begin(self) -> None:
        self._target = b""
        self._headers: list[tuple[bytes, bytes]] = []
        self._body = bytearray()
        self._head_size = 0

    def on_url(self, part: bytes) -> None:
        self._target += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name.lower(), value.rstrip(b" \t")))

    def on_headers_complete(self) -> None:
        self._head_size = None
        if dict(self._headers).get(b"expect", b"").lower() == b"100-continue" and not self._exchanges:
            self.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def on_body(self, part: bytes) -> None:
        if len(self._body) <= MAX_BODY_BYTES:  # Enough to be refused. The rest is read and dropped.
            self._body += part

    def on_message_complete(self) -> None:
        parser = self._parser
        if parser.should_upgrade():
            return
        url, version = httptools.parse_url(self._target), parser.get_http_version()
        path = url.path or b"/"
        scope = {
            "type": "http",
            "asgi": _ASGI,
            "http_version": version,
            "scheme": "http",
            "server": self._address,
            "method": parser.get_method().decode(),
            "path": unquote(path.decode(errors="replace")),
            "raw_path": path,
            "query_string": url.query or b"",
            "headers": self._headers,
            DROP_CONNECTION: self.transport.close,
        }
        keep_alive = version == "1.1" and parser.should_keep_alive()
        self._exchanges.append(_Exchange(self, scope, bytes(self._body), keep_alive))
        self._body.clear()
        if len(self._exchanges) > 1:
            self.transport.pause_reading()
        else:
            task = asyncio.get_running_loop().create_task(self._serve())
            _tasks.add(task)

    async def _serve(self) -> None:
        """In order. Requests that were sent whole are served even if their sender has gone."""
        try:
            while self._exchanges:
                exchange = self._exchanges[0]
                await self._app(exchange.scope, exchange.receive, exchange.send)
                if not (exchange.is_over and exchange.keep_alive):
                    break
                self._exchanges.popleft()
                if len(self._exchanges) == 1 and not self.transport.is_closing():
                    self.transport.resume_reading()
        finally:
            if self._exchanges:
                self.transport.close()
            _tasks.discard(asyncio.current_task())


class _Exchange:
    """A request and its answer, as ASGI's `receive` and `send`."""

    def __init__(self, connection: Connection, scope: Scope, body: bytes, keep_alive: bool) -> None:
        self.scope = scope
        self.keep_alive = keep_alive
        self.is_over = False
        self._connection = connection
        self._body: bytes | None = body
        self._ended: asyncio.Event | None = None
        self._head = b""
        self._chunked = False

    def end(self) -> None:
        self.is_over = True
        if self._ended:
            self._ended.set()

    async def receive(self) -> Message:
        if self._body is not None:
            body, self._body = self._body, None
            return {"type": "http.request", "body": body}
        if not self.is_over:
            self._ended = self._ended or asyncio.Event()
            await self._ended.wait()
        return {"type": "http.disconnect"}

    async def send(self, message: Message) -> None:
        if self._connection.drained:
            await self._connection.drained.wait()
        if message["type"] == "http.response.start":
            self._head = self._head_of(message["status"], message.get("headers", ()))
            if self._chunked:  # A stream's first piece may be long in coming.
                self._write(b"")
            return
        body = b"" if self.scope["method"] == "HEAD" else message.get("body", b"")
        more = message.get("more_body")
        if self._chunked:
            body = (b"%x\r\n%s\r\n" % (len(body), body) if body else b"") + (b"" if more else b"0\r\n\r\n")
        self._write(body)
        if not more:
            self.end()

    def _head_of(self, status: int, headers: Any) -> bytes:
        head, has_length = b"HTTP/1.1 %d %s\r\n" % (status, _PHRASES.get(status, b"")), False
        for name, value in headers:
            head += b"%s: %s\r\n" % (name, value.translate(None, b"\r\n\0"))
            has_length |= name == b"content-length"
        has_end = has_length or status in (204, 304) or self.scope["method"] == "HEAD"
        if not has_end and self.scope["http_version"] == "1.1":  # An older client reads until we close.
            self._chunked = True
            head += b"transfer-encoding: chunked\r\n"
        return head + (b"\r\n" if self.keep_alive else b"connection: close\r\n\r\n")

    def _write(self, data: bytes) -> None:
        transport, head, self._head = self._connection.transport, self._head, b""
        if not transport.is_closing():
            transport.write(head + data)
