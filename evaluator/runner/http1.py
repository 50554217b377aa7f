"""One HTTP/1.1 connection of an agent to the listener."""

import asyncio
import select
import socket
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import httptools
import uvicorn
from starlette.types import ASGIApp, Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from uvicorn.server import ServerState

from evaluator._util.http import BODY, DROP_CONNECTION

if TYPE_CHECKING:
    from evaluator.runner.http2 import Http2Connection

IS_CLOSING = "agent-eval.is_closing"
"""The scope key of a function that says whether the connection is closing."""
GATHER_WRITES = "agent-eval.gather_writes"
"""The scope key of a function that gives a block whose writes are sent in one piece."""

_HTTP2_PREFACE = b"PRI * HTTP/2.0"


class Http1Connection(HttpToolsProtocol):
    """uvicorn's HTTP/1.1 connection, with what testing an agent needs besides.

    A response can drop the connection, an offer to upgrade keeps its body, and a request that was sent
    whole is served even if its sender has gone. A client that opens with HTTP/2 is handed on.
    """

    def __init__(
        self, config: uvicorn.Config, state: ServerState, connections: set["Http1Connection"]
    ) -> None:
        super().__init__(config, state, app_state={})
        self._open_connections = connections
        self._is_new = True
        self._http2: Http2Connection | None = None
        connections.add(self)

    def has_unread_request(self) -> bool:
        """Whether something was sent that the application may not have read yet."""
        if self.transport is None or self.transport.is_closing():
            return True
        if self.cycle is not None and BODY not in self.cycle.scope:
            return True
        if self._http2 and self._http2.has_partial_request():
            return True
        return is_readable(self.transport.get_extra_info("socket"))

    def is_answering(self) -> bool:
        """Whether a response is due. A GET for events, as MCP clients keep open, is never complete."""
        if self._http2:
            return self._http2.is_answering()
        if self.cycle is None or self.cycle.response_complete or self.cycle.disconnected:
            return False
        accepted = dict(self.cycle.scope["headers"]).get(b"accept", b"")
        return not (self.cycle.scope["method"] == "GET" and b"text/event-stream" in accepted)

    def data_received(self, data: bytes) -> None:
        is_new, self._is_new = self._is_new, False
        if is_new and data.startswith(_HTTP2_PREFACE):
            self._switch_to_http2(data)
            return
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade(unparsed=data[upgrade.args[0] :])
        except httptools.HttpParserError:
            if self.cycle and not (self.cycle.more_body or self.cycle.response_complete):
                self.cycle.keep_alive = False  # The complete request before the garbage gets its response.
            else:
                self.send_400_response("agent-eval: this is not an HTTP request.")

    def _switch_to_http2(self, data: bytes) -> None:
        from evaluator.runner.http2 import Http2Connection  # h2 is slow to import, and few agents need it.

        scope = {IS_CLOSING: self.transport.is_closing, GATHER_WRITES: nullcontext}
        self._http2 = Http2Connection(cast(ASGIApp, self.app), scope, partial(self.connection_lost, None))
        self.transport.set_protocol(self._http2)
        self._http2.connection_made(self.transport)
        self._http2.data_received(data)

    def _decline_upgrade(self, unparsed: bytes) -> None:
        """Parse the request again without its offer to upgrade.

        Java's client offers HTTP/2 with every request. The parser stops there, and uvicorn loses the body.
        """
        method = self.parser.get_method()
        if method == b"CONNECT":
            self.send_400_response("agent-eval: this is not a proxy.")
            return
        headers = b"".join(b"%s: %s\r\n" % header for header in self.headers if header[0] != b"upgrade")
        self.parser = httptools.HttpRequestParser(self)
        self.data_received(b"%s %s HTTP/1.1\r\n%s\r\n%s" % (method, self.url, headers, unparsed))

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_headers_complete()
            cast(Scope, self.scope)[DROP_CONNECTION] = partial(_drop_connection, self.cycle)
            cast(Scope, self.scope)[IS_CLOSING] = self.transport.is_closing
            cast(Scope, self.scope)[GATHER_WRITES] = partial(_GatheredWrites, self.cycle)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # uvicorn forgets the requests that were waiting behind another.
        for cycle, app in reversed(self.pipeline):
            if not cycle.more_body:
                cycle.disconnected = True
                cast(Scope, cycle.scope)[BODY] = bytes(cycle.body)
                self._start_asgi_task(cycle, app)
        self.loop.call_soon(self._open_connections.discard, self)  # After those tasks have begun.


class _GatheredWrites:
    """Stands in for a response's transport during a block, and sends all that was written in one piece.

    uvicorn writes the head and the body apart, and each write wakes the agent.
    """

    def __init__(self, cycle: RequestResponseCycle) -> None:
        self._cycle = cycle
        self._transport = cycle.transport
        self._pieces: list[bytes] = []

    def __enter__(self) -> None:
        self._cycle.transport = cast(asyncio.Transport, self)

    def __exit__(self, *_: object) -> None:
        self._cycle.transport = self._transport
        self._flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        self._pieces.append(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        data = b"".join(self._pieces)
        self._pieces.clear()
        if data:
            self._transport.write(data)


def _drop_connection(cycle: RequestResponseCycle) -> None:
    cycle.disconnected = True  # Or uvicorn would log the missing response as an error.
    cycle.transport.close()


def is_readable(sock: socket.socket) -> bool:
    """Say whether data or a connection waits on the socket."""
    poller = select.poll()
    poller.register(sock, select.POLLIN)
    return bool(poller.poll(0))
