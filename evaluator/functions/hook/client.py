"""Posts to the evaluator, on a plain socket: no proxy applies, and nothing slow is imported."""

from __future__ import annotations

import _socket
import atexit
import json
import os
import re
import sys
from typing import Any, NoReturn

URL_VARIABLE = "AGENT_EVAL_FUNCTIONS_URL"
_CHUNK = 65536
# A response's complete head. Group 1 is the length of its body.
_HEAD = re.compile(rb".*?\r\ncontent-length: (\d+)(?:\r\n[^\r]+)*\r\n\r\n", re.DOTALL)
_idle_connections: list[_socket.socket] = []
# Kept here, since the agent may clear its environment.
url = ""


class HookError(RuntimeError):
    """The function can't be swapped, or its mock can't be reached. Its real body has not run."""


def announce() -> None:
    """Note the case's address, and report that the hook is in place. A fork server has no case yet."""
    global url
    url = os.environ.get(URL_VARIABLE, "")
    if url:
        post("loaded", {"name": "python"})
        _close_idle_connections()  # Most processes never call, and some close every file as they start.


def stop_case(message: str) -> NoReturn:
    """End the case as an error, which the agent can't catch."""
    post("problem", {"message": message})
    raise HookError(message)


def post(route: str, body: dict[str, Any]) -> Any:
    """Send a request and return its answer. Raises HookError."""
    with _Exchange(route, body) as exchange:
        while not exchange.is_complete():
            exchange.add(exchange.connection.recv(_CHUNK))
    return exchange.answer()


async def post_async(route: str, body: dict[str, Any]) -> Any:
    """Do as `post` does, while other tasks go on. It is sent at once, so that calls keep their order."""
    try:
        loop = sys.modules["asyncio"].get_running_loop()
    except (KeyError, RuntimeError):
        loop = None
    if loop is None and "trio" not in sys.modules:
        return post(route, body)
    with _Exchange(route, body) as exchange:
        connection = exchange.connection
        connection.setblocking(False)
        while not exchange.is_complete():
            if loop:
                exchange.add(await loop.sock_recv(connection, _CHUNK))
            else:
                await sys.modules["trio"].lowlevel.wait_readable(connection)
                exchange.add(connection.recv(_CHUNK))
    return exchange.answer()


class _Exchange:
    """A request, sent as the block begins, and its response. A connection that did its job is kept."""

    def __init__(self, route: str, body: dict[str, Any]) -> None:
        if not url:
            raise HookError("agent-eval: a swapped function was called while no case was running")
        self._address, _, path = url.removeprefix("http://").partition("/")
        content = json.dumps(body).encode()
        head = f"POST /{path}/{route} HTTP/1.1\r\nHost: {self._address}\r\nContent-Length: {len(content)}"
        self._request = f"{head}\r\n\r\n".encode() + content
        self._response = bytearray()

    def __enter__(self) -> _Exchange:
        try:
            self.connection = _connect(self._address)
            self.connection.sendall(self._request)
        except OSError as error:
            raise HookError(f"agent-eval: the mock can't be reached: {error}") from None
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_complete():
            _idle_connections.append(self.connection)
        else:
            self.connection.close()

    def add(self, chunk: bytes) -> None:
        if not chunk:
            raise HookError("agent-eval: the case ended before the mock answered")
        self._response += chunk

    def is_complete(self) -> bool:
        head = _HEAD.match(self._response)
        return head is not None and len(self._response) >= head.end() + int(head[1])

    def answer(self) -> Any:
        head, _, content = self._response.partition(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise HookError(f"agent-eval: the mock gave no answer. {content.decode(errors='replace')}")
        return json.loads(content)


def _connect(address: str) -> _socket.socket:
    """Return a blocking connection that no other thread or task is using."""
    try:
        connection = _idle_connections.pop()
    except IndexError:
        host, _, port = address.partition(":")
        connection = _socket.socket()
        connection.settimeout(None)
        connection.connect((host.encode(), int(port)))  # As text, the host would load the IDNA codec.
    connection.settimeout(None)
    return connection


def _close_idle_connections() -> None:
    while _idle_connections:
        _idle_connections.pop().close()


os.register_at_fork(after_in_child=_close_idle_connections)
atexit.register(_close_idle_connections)
