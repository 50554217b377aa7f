"""Posts to the evaluator, on a plain socket: no proxy applies, and nothing slow is imported."""

from __future__ import annotations

import _socket
import json
import os
import sys
from typing import Any, NoReturn

URL_VARIABLE = "AGENT_EVAL_FUNCTIONS_URL"
_CHUNK = 65536
# Kept here, since the agent may clear its environment.
url = ""


class HookError(RuntimeError):
    """The function can't be swapped, or its mock can't be reached. Its real body has not run."""


def announce() -> None:
    """Note the case's address, and report that the hook is in place. A fork server has no case yet."""
    global url
    url = os.environ.get(URL_VARIABLE, "")
    if url:
        post("loaded", {"language": "python"})


def stop_case(message: str) -> NoReturn:
    """End the case as an error, which the agent can't catch."""
    post("problem", {"message": message})
    raise HookError(message)


def post(route: str, body: dict[str, Any]) -> Any:
    """Send a request and return its answer. Raises HookError."""
    connection = _send(route, body)
    try:
        return _parse(b"".join(iter(lambda: connection.recv(_CHUNK), b"")))
    finally:
        connection.close()


async def post_async(route: str, body: dict[str, Any]) -> Any:
    """Do as `post` does, while other tasks go on. It is sent at once, so that calls keep their order."""
    try:
        loop = sys.modules["asyncio"].get_running_loop()
    except (KeyError, RuntimeError):
        loop = None
    if loop is None and "trio" not in sys.modules:
        return post(route, body)
    import socket

    with socket.socket(fileno=_send(route, body).detach()) as connection:
        connection.setblocking(False)
        chunks: list[bytes] = []
        while not chunks or chunks[-1]:
            if loop:
                chunks.append(await loop.sock_recv(connection, _CHUNK))
            else:
                await sys.modules["trio"].lowlevel.wait_readable(connection)
                chunks.append(connection.recv(_CHUNK))
    return _parse(b"".join(chunks))


def _send(route: str, body: dict[str, Any]) -> _socket.socket:
    """Send a request on a connection of its own, so that threads and forks share none."""
    if not url:
        raise HookError("agent-eval: a swapped function was called while no case was running")
    address, _, path = url.removeprefix("http://").partition("/")
    host, _, port = address.partition(":")
    content = json.dumps(body).encode()
    head = f"POST /{path}/{route} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n"
    connection = _socket.socket()
    try:
        connection.settimeout(None)
        connection.connect((host.encode(), int(port)))  # As text, the host would load the IDNA codec.
        connection.sendall(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
    except OSError as error:
        connection.close()
        raise HookError(f"agent-eval: the mock can't be reached: {error}") from None
    return connection


def _parse(response: bytes) -> Any:
    head, _, content = response.partition(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 200"):
        raise HookError(f"agent-eval: the mock gave no answer. {content.decode(errors='replace')}")
    return json.loads(content)
