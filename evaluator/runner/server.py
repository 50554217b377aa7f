"""The HTTP server on loopback. Each case has its own path, which is refused once the case has ended."""

import asyncio
import secrets
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from uvicorn.server import ServerState

from evaluator._util.http import BODY, DROP_CONNECTION, buffer_body, json_response
from evaluator.runner.google_sign_in import TOKEN_PATH, issue_google_token
from evaluator.runner.http1 import GATHER_WRITES, IS_CLOSING, Http1Connection, is_readable

Service = Callable[[Request, str], Awaitable[Response]]
"""Responds to a request, given its path below the case's base URL."""

BARE_PORT = ""
"""The case path that takes every request, for an agent whose URLs were set before the run."""
A_YEAR = 365 * 86_400

# Tells a case's path, running or ended, from a path of the agent's own that starts with an id.
_CASE_PREFIX = "agent-eval-case-"
_BACKLOG = 2048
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
        self._connections: set[Http1Connection] = set()
        self.missed_tool_call = False
        """Whether a tool was called while no case was running. Whoever reports that resets it."""

    async def start(self) -> None:
        """Start accepting connections. uvicorn's own `Server` is not used, since it takes over signals."""
        config = uvicorn.Config(
            self._dispatch,
            interface="asgi3",
            http=Http1Connection,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=A_YEAR,  # A connection may stay for as long as its agent.
        )
        self._connect = partial(Http1Connection, config, ServerState(), self._connections)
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
        return is_readable(self._socket) or any(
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
            if not scope[IS_CLOSING]():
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
            with request.scope[GATHER_WRITES]() if is_whole else nullcontext():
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
