"""The HTTP server on loopback. Each case has its own path, which is refused once the case has ended."""

import asyncio
import secrets
import select
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import httptools
import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from uvicorn.server import ServerState

from evaluator._util.http import BODY, DROP_CONNECTION, buffer_body, json_response
from evaluator.runner.google_sign_in import TOKEN_PATH, issue_google_token

if TYPE_CHECKING:
    from evaluator.runner.http2 import Http2Connection

Service = Callable[[Request, str], Awaitable[Response]]
"""Responds to a request, given its path below the case's base URL."""

BARE_PORT = ""
"""The case path that takes every request, for an agent whose URLs were set before the run."""
A_YEAR = 365 * 86_400

# Tells a case's path, running or ended, from a path of the agent's own that starts with an id.
_CASE_PREFIX = "agent-eval-case-"
# The scope key of a function that says whether the connection is closing.
_IS_CLOSING = "agent-eval.is_closing"
# The scope key of a function that makes the request's `_GatheredWrites`.
_GATHER_WRITES = "agent-eval.gather_writes"
_BACKLOG = 2048
_HTTP2_PREFACE = b"PRI * HTTP/2.0"
# The guard's proxy shares the event loop, and needs a few of its passes to record a request too.
_MIN_DRAIN_PASSES = 10
# An agent may never stop sending, or never finish a request.
_MAX_DRAIN_PASSES = 2000


@dataclass
class _OpenCase:
    """A case that is being served, and the tasks that are responding to its requests."""

    service: Service
    tasks: set[asyncio.Task[Any]] = field(default_factory=set)


class Listener:
    """Listens on a loopback port, and hands each request to the case that its path names."""

    def __init__(self, port: int = 0) -> None:
        self._socket = socket.create_server(("127.0.0.1", port), backlog=_BACKLOG)
        # Accepted sockets inherit this; without it each response on a kept connection waits 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]
        self._cases: dict[str, _OpenCase] = {}
        self._connections: set[_Connection] = set()
        self.missed_tool_call = False
        """Whether a tool was called while no case was running. Whoever reports that resets it."""

    async def start(self) -> None:
        """Start accepting connections. uvicorn's own `Server` is not used, since it takes over signals."""
        config = uvicorn.Config(
            self._dispatch,
            interface="asgi3",
            http=_Connection,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=A_YEAR,  # A connection may stay for as long as its agent.
        )
        self._connect = partial(_Connection, config, ServerState(), self._connections)
        loop = asyncio.get_running_loop()
        self._server = await loop.create_server(self._connect, sock=self._socket, backlog=_BACKLOG)

    def adopt(
        self, sock: socket.socket, tls: ssl.SSLContext | None, route: Callable[[Scope], None]
    ) -> Awaitable[object]:
        """Serve a connection that was made elsewhere. `route` changes each request before it is dispatched.

        Await the result, which raises OSError if the TLS handshake fails.
        """

        async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
            route(scope)
            await self._dispatch(scope, receive, send)

        async def connect() -> None:
            try:
                await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, sock, ssl=tls)
            except BaseException:
                self._connections.discard(connection)
                raise

        connection = self._connect()  # Made at once, so that `drain` waits for it.
        connection.app = dispatch
        return connect()

    def close(self) -> None:
        """Stop accepting connections."""
        self._server.close()

    def base_url(self, case_path: str) -> str:
        """Return the URL under which the case with this path is served."""
        return f"http://127.0.0.1:{self.port}/{case_path}".rstrip("/")

    @contextmanager
    def serving(self, service: Service, case_path: str) -> Iterator[None]:
        """Serve a case under its path. Afterwards requests in flight are dropped, and late ones refused."""
        self._cases[case_path] = _OpenCase(service)
        try:
            yield
        finally:
            for task in self._cases.pop(case_path).tasks:
                task.cancel()

    async def drain(self) -> None:
        """Wait until every request that was already sent has reached its case.

        An agent may send a call and exit without reading the response. The call must still be recorded.
        """
        for passes in range(1, _MAX_DRAIN_PASSES):
            await asyncio.sleep(0)
            if passes >= _MIN_DRAIN_PASSES and not self._has_unread_request():
                return

    def is_answering(self) -> bool:
        """Say whether an agent is waiting for a response, or for the rest of one."""
        return any(connection.is_answering() for connection in self._connections)

    def _has_unread_request(self) -> bool:
        return _is_readable(self._socket) or any(
            connection.has_unread_request() for connection in self._connections
        )

    async def _dispatch(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The ASGI application. A request goes to a case only once all of it has arrived."""
        request = Request(scope, receive)
        try:
            await buffer_body(request)
            await self._respond(request, send)
        except (asyncio.CancelledError, ClientDisconnect):
            scope[DROP_CONNECTION]()
        except RuntimeError:  # uvloop raises this on a write to a client that has just gone.
            if not scope[_IS_CLOSING]():
                raise
            scope[DROP_CONNECTION]()

    async def _respond(self, request: Request, send: Send) -> None:
        full_path = request.scope["path"]
        if full_path == TOKEN_PATH:
            await issue_google_token()(request.scope, request.receive, send)
            return
        first, slash, rest = full_path.lstrip("/").partition("/")
        if BARE_PORT in self._cases:
            case = self._cases[BARE_PORT]
            path = full_path
        elif first in self._cases:
            case = self._cases[first]
            path = slash + rest
        elif len(self._cases) == 1 and not first.startswith(_CASE_PREFIX):
            # Joining "/orders" to a base URL drops the base's path. The call must still be seen.
            (case,) = self._cases.values()
            request = under_backend(request)
            path = request.scope["path"]
        else:
            self.missed_tool_call |= not self._cases and _is_tool_call(request)
            message = (
                "no case is running at this address. Use the base URL's whole path, from the environment."
            )
            await error_response(410, message)(request.scope, request.receive, send)
            return

        task = asyncio.current_task()
        assert task
        case.tasks.add(task)
        try:
            response = await case.service(request, path)
            is_whole = type(response) is Response  # A subclass may stream or stall.
            with request.scope[_GATHER_WRITES]() if is_whole else nullcontext():
                await response(request.scope, request.receive, send)
        finally:
            case.tasks.discard(task)


def _is_tool_call(request: Request) -> bool:
    if "/backend/" in request.scope["path"]:
        return request.method != "GET"
    return b'"tools/call"' in request.scope.get(BODY, b"")


def new_case_path() -> str:
    """Make a random path for a case. An agent that outlives a case needs the same one each time."""
    return _CASE_PREFIX + secrets.token_hex(6)


def under_backend(request: Request) -> Request:
    """Return the request as if its path had been sent below `/backend`."""
    scope = request.scope
    paths = {"path": "/backend" + scope["path"], "raw_path": b"/backend" + scope["raw_path"]}
    return Request({**scope, **paths}, request.receive)


def error_response(status: int, message: str) -> Response:
    """Build an error of our own, in the shape that providers' clients show to the user."""
    return json_response({"error": {"message": f"agent-eval: {message}"}}, status)


class _Connection(HttpToolsProtocol):
    """uvicorn's HTTP/1.1 connection, with what testing an agent needs besides.

    A response can drop the connection, an offer to upgrade keeps its body, and a request that was sent
    whole is served even if its sender has gone. A client that opens with HTTP/2 is handed on.
    """

    def __init__(self, config: uvicorn.Config, state: ServerState, connections: set["_Connection"]) -> None:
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
        return _is_readable(self.transport.get_extra_info("socket"))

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

        scope = {_IS_CLOSING: self.transport.is_closing, _GATHER_WRITES: nullcontext}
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
            cast(Scope, self.scope)[_IS_CLOSING] = self.transport.is_closing
            cast(Scope, self.scope)[_GATHER_WRITES] = partial(_GatheredWrites, self.cycle)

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


def _is_readable(sock: socket.socket) -> bool:
    poller = select.poll()
    poller.register(sock, select.POLLIN)
    return bool(poller.poll(0))
