"""The first layer: a proxy that every cooperating client is pointed at. It knows hosts by name."""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import SplitResult, unquote, urlsplit

from evaluator.guard.policy import canonical, is_this_machine

_HOP_HEADERS = re.compile(rb"^(?:proxy-[\w-]+|connection|keep-alive):.*\r\n", re.IGNORECASE | re.MULTILINE)
_REFUSAL = b"agent-eval refused this request: the host is not in the suite's network.allow.\n"


def _answer(status: str, body: bytes = b"") -> bytes:
    return f"HTTP/1.1 {status}\r\ncontent-length: {len(body)}\r\nconnection: close\r\n\r\n".encode() + body


async def serve_client(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    may_reach: Callable[[str, int], Awaitable[bool]],
) -> None:
    try:
        line, _, headers = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
        method, target, version = line.decode("latin-1").split()
        url = urlsplit(f"https://{target}" if method == "CONNECT" else target)
        host, port = (
            canonical(url.hostname or "an unnamed host"),
            url.port or (443 if url.scheme == "https" else 80),
        )
        if not await may_reach(host, port):
            writer.write(_answer("403 Refused by agent-eval", _REFUSAL))
            return
        outer = _outer_proxy(url.scheme, host)
        try:
            far_reader, far_writer = await asyncio.open_connection(
                *((outer.hostname, outer.port or 80) if outer else (host, port))
            )
        except OSError:
            writer.write(_answer("502 Bad Gateway"))
            return
        if method == "CONNECT" and not outer:
            writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        else:
            target = target if outer else (url.path or "/") + (f"?{url.query}" if url.query else "")
            # One request a connection: the next might be for another host.
            ours = f"{method} {target} {version}\r\n{_credentials(outer)}connection: close\r\n"
            far_writer.write(ours.encode("latin-1") + _HOP_HEADERS.sub(b"", headers))
        upward = asyncio.ensure_future(_copy(reader, far_writer))
        try:
            await _copy(far_reader, writer)
        finally:
            upward.cancel()
            far_writer.close()
    except (OSError, ValueError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
        pass  # The client went away, or didn't speak HTTP: nothing was passed on.
    finally:
        writer.close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
        writer.write_eof()


def _outer_proxy(scheme: str, host: str) -> SplitResult | None:
    """The proxy that this machine itself must use."""
    if is_this_machine(host):
        return None
    import urllib.request

    proxies = urllib.request.getproxies_environment()
    url = proxies.get(scheme) or proxies.get("all")
    if not url or urllib.request.proxy_bypass_environment(host, proxies):  # type: ignore[attr-defined]
        return None
    return urlsplit(url if "://" in url else f"http://{url}")


def _credentials(proxy: SplitResult | None) -> str:
    if not (proxy and proxy.username):
        return ""
    pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return f"proxy-authorization: Basic {base64.b64encode(pair.encode()).decode()}\r\n"
