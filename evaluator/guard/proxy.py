"""The guard's first layer: an HTTP proxy for the clients that follow the proxy variables.

Unlike the kernel layer, it sees the names of hosts.
"""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, unquote, urlsplit

from evaluator.guard.policy import canonical_host, is_this_machine

if TYPE_CHECKING:
    from evaluator.guard.served import ServedHosts

_HOP_HEADERS = re.compile(rb"^(?:proxy-[\w-]+|connection|keep-alive):.*\r\n", re.IGNORECASE | re.MULTILINE)
_TUNNEL_OPEN = b"HTTP/1.1 200 Connection established\r\n\r\n"
_REFUSAL = b"agent-eval refused this request: the host is not in the suite's network.allow.\n"


async def serve_client(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    may_reach: Callable[[str, int], Awaitable[bool]],
    served: "ServedHosts | None" = None,
) -> None:
    """Serve one connection: hand it to `served`, forward it if `may_reach` allows that, or refuse it."""
    try:
        request = _parse_request(await reader.readuntil(b"\r\n\r\n"))
        if served and served.covers(request.host, request.port):
            await _serve(request, reader, writer, served)
        elif await may_reach(request.host, request.port):
            await _forward(request, reader, writer)
        else:
            writer.write(_response("403 Refused by agent-eval", _REFUSAL))
    except (OSError, ValueError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
        pass  # The client went away, or didn't speak HTTP: nothing was passed on.
    finally:
        writer.close()


@dataclass(frozen=True)
class _Request:
    """The head of a request to the proxy. `url`, `host` and `port` are read from `target`."""

    method: str
    target: str
    version: str
    headers: bytes
    url: SplitResult
    host: str
    port: int


def _parse_request(head: bytes) -> _Request:
    """Parse a request's first line. Raises ValueError."""
    line, _, headers = head.partition(b"\r\n")
    method, target, version = line.decode("latin-1").split()
    url = urlsplit(f"https://{target}" if method == "CONNECT" else target)
    host = canonical_host(url.hostname or "an unnamed host")
    default_port = 443 if url.scheme == "https" else 80
    return _Request(method, target, version, headers, url, host, url.port or default_port)


async def _serve(
    request: _Request, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, served: "ServedHosts"
) -> None:
    head = b""
    if request.method == "CONNECT":
        writer.write(_TUNNEL_OPEN)
    else:
        head = _upstream_head(request, None)
    await served.serve((request.host, request.port), "proxy", reader, writer, head)


async def _forward(request: _Request, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Connect to the request's host, and copy bytes both ways until the host closes."""
    system_proxy = _system_proxy(request.url.scheme, request.host)
    try:
        if system_proxy:
            streams = await asyncio.open_connection(system_proxy.hostname, system_proxy.port or 80)
        else:
            streams = await asyncio.open_connection(request.host, request.port)
    except OSError:
        writer.write(_response("502 Bad Gateway"))
        return
    upstream_reader, upstream_writer = streams
    if request.method == "CONNECT" and not system_proxy:
        writer.write(_TUNNEL_OPEN)
    else:
        upstream_writer.write(_upstream_head(request, system_proxy))
    await relay(reader, writer, upstream_reader, upstream_writer)


async def relay(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    upstream_reader: asyncio.StreamReader,
    upstream_writer: asyncio.StreamWriter,
) -> None:
    """Copy bytes both ways until the upstream closes."""
    upload = asyncio.ensure_future(_copy(reader, upstream_writer))
    try:
        await _copy(upstream_reader, writer)
    finally:
        upload.cancel()
        upstream_writer.close()


def _upstream_head(request: _Request, system_proxy: SplitResult | None) -> bytes:
    """Return the head to send on. A proxy gets the whole URL, and a server only the path and query."""
    target = request.target
    if not system_proxy:
        target = request.url.path or "/"
        if request.url.query:
            target += f"?{request.url.query}"
    start = f"{request.method} {target} {request.version}\r\n{_authorization_header(system_proxy)}"
    # One request a connection: the next might be for another host.
    start += "connection: close\r\n"
    return start.encode("latin-1") + _HOP_HEADERS.sub(b"", request.headers)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Copy to the end, and pass that on, even if it is a reset."""
    with suppress(OSError, RuntimeError):  # uvloop raises the second on a write to a closed socket.
        try:
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
        finally:
            writer.write_eof()


def _system_proxy(scheme: str, host: str) -> SplitResult | None:
    """Return the proxy that this machine itself must use to reach a host, if any."""
    if is_this_machine(host):
        return None
    import urllib.request  # Slow to import, and few runs get here.

    proxies = urllib.request.getproxies_environment()
    url = proxies.get(scheme) or proxies.get("all")
    if not url or urllib.request.proxy_bypass_environment(host, proxies):  # type: ignore[attr-defined]
        return None
    if "://" not in url:
        url = f"http://{url}"
    return urlsplit(url)


def _authorization_header(proxy: SplitResult | None) -> str:
    if not (proxy and proxy.username):
        return ""
    credentials = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return f"proxy-authorization: Basic {base64.b64encode(credentials.encode()).decode()}\r\n"


def _response(status: str, body: bytes = b"") -> bytes:
    return f"HTTP/1.1 {status}\r\ncontent-length: {len(body)}\r\nconnection: close\r\n\r\n".encode() + body
