"""The HTTP server on loopback. Each case has its own path, which dies with it."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from evaluator._util.http import DROP_CONNECTION, json_response
from evaluator.runner.connection import Connection

Service = Callable[[Request, str], Awaitable[Response]]

# From a waiting connection to its recorded call takes about five passes of the event loop.
_QUIET_PASSES = 10
_MOST_PASSES = 2000
_BACKLOG = 2048
# Tells a case's address, live or dead, from a path of the agent's own that starts with an id.
_CASE_PREFIX = "agent-eval-case-"


async def drain_requests() -> None:
    """Serves what is already in the sockets: an agent may send a call and exit without its answer."""
    quiet = 0
    for _ in range(_MOST_PASSES):
        before = Connection.reads
        await asyncio.sleep(0)
        quiet = quiet + 1 if Connection.reads == before else 0
        if quiet == _QUIET_PASSES:
            return


class Listener:
    def __init__(self, port: int = 0) -> None:
        self._socket = socket.create_server(("127.0.0.1", port), backlog=_BACKLOG)
        # Accepted sockets inherit this; without it each answer on a kept connection waits 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]
        self._open: dict[str, tuple[Service, set[asyncio.Task[Any]]]] = {}

    async def start(self) -> None:
        connect = partial(Connection, self._dispatch, self._socket.getsockname())
        loop = asyncio.get_running_loop()
        self._server = await loop.create_server(connect, sock=self._socket, backlog=_BACKLOG)

    def close(self) -> None:
        self._server.close()

    @contextmanager
    def serving(self, service: Service, token: str | None = None) -> Iterator[str]:
        """Gives a base URL. Afterwards requests in flight are dropped, and late ones refused.

        An agent that outlives a case needs the same `token` each time. An empty one serves the bare port.
        """
        token = secrets.token_hex(6) if token is None else token
        if token:
            token = _CASE_PREFIX + token
        self._open[token] = (service, set())
        try:
            yield f"http://127.0.0.1:{self.port}/{token}".rstrip("/")
        finally:
            for task in self._open.pop(token)[1]:
                task.cancel()

    async def _dispatch(self, scope: Scope, receive: Receive, send: Send) -> None:
        token, slash, path = scope["path"].lstrip("/").partition("/")
        if "" in self._open:
            token, slash, path = "", "", scope["path"]
        elif len(self._open) == 1 and not token.startswith(_CASE_PREFIX):
            # Joining "/orders" to a base URL drops the base's path. The call must still be seen.
            token, slash, path = next(iter(self._open)), "/", "backend" + scope["path"]
            scope["raw_path"] = b"/backend" + scope["raw_path"]  # REST routes are matched on this.
        task = asyncio.current_task()
        if token not in self._open or task is None:
            message = (
                "no case is running at this address. Use the base URL's whole path, from the environment."
            )
            await json_response({"error": {"message": f"agent-eval: {message}"}}, 410)(scope, receive, send)
            return
        service, in_flight = self._open[token]
        in_flight.add(task)
        try:
            response = await service(Request(scope, receive), slash + path)
            await response(scope, receive, send)
        except (asyncio.CancelledError, ClientDisconnect):
            scope[DROP_CONNECTION]()
        finally:
            in_flight.discard(task)
