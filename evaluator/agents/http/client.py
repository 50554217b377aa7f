"""Sends requests to a service, and tells a route that is missing from an agent that answers 404."""

import asyncio
import re
from dataclasses import dataclass

import httpx

_MADE_UP_PATH = "/agent-eval-no-such-path"
_SECONDS_TO_PROBE = 5
_BYTES_COMPARED = 64 * 1024


@dataclass(frozen=True)
class Response:
    """A service's response. It is `truncated` if its body passed the limit that it was read with."""

    status: int
    headers: httpx.Headers
    content: bytes
    body: str
    truncated: bool

    @property
    def allows_post(self) -> bool:
        return "POST" in self.headers.get("allow", "").upper()


def display_url(url: httpx.URL) -> httpx.URL:
    """Return the URL without the parts that may hold a secret."""
    return url.copy_with(userinfo=b"", query=None)


async def accepts_connections(url: httpx.URL) -> bool:
    default_port = 443 if url.scheme == "https" else 80
    try:
        _, writer = await asyncio.open_connection(url.host, url.port or default_port)
    except OSError:
        return False
    writer.close()
    return True


async def send_request(
    method: str, url: httpx.URL, headers: dict[str, str], content: bytes, max_bytes: int
) -> Response:
    """Send a request, and stop reading its response once it passes `max_bytes`."""
    received = bytearray()
    async with (
        # Certificates take 20 ms to load, and plain HTTP needs none.
        httpx.AsyncClient(timeout=None, trust_env=False, verify=url.scheme == "https") as client,
        client.stream(method, url, content=content, headers=headers) as response,
    ):
        async for chunk in response.aiter_bytes():
            received += chunk
            if len(received) > max_bytes:
                break
        body = received.decode(response.encoding or "utf-8", "replace")
        return Response(
            response.status_code, response.headers, bytes(received), body, len(received) > max_bytes
        )


async def is_missing_route(url: httpx.URL, headers: dict[str, str], response: Response) -> bool:
    """Whether the response is a 404 or 405 from the service's router, and not from the agent."""
    if response.status not in (404, 405):
        return False
    if response.status == 405 and "allow" in response.headers:
        return not response.allows_post
    made_up_url = url.copy_with(path=_MADE_UP_PATH)
    # Not the turn's body: a service that ignores the path would act on it twice.
    other = await try_request("POST", made_up_url, headers, b"{}")
    if other is None or other.status != response.status:
        return False
    if _without_ids(other.body.replace(_MADE_UP_PATH, url.path)) != _without_ids(response.body):
        return False
    # An agent may raise its framework's stock 404, but then the router knows the path.
    return not await _offers_post(url, headers) or await _offers_post(made_up_url, headers)


async def _offers_post(url: httpx.URL, headers: dict[str, str]) -> bool:
    response = await try_request("OPTIONS", url, headers)
    return response is not None and response.allows_post


async def try_request(
    method: str,
    url: httpx.URL,
    headers: dict[str, str],
    content: bytes = b"",
    max_bytes: int = _BYTES_COMPARED,
) -> Response | None:
    """Send a short request. Returns None if no response came."""
    try:
        async with asyncio.timeout(_SECONDS_TO_PROBE):
            return await send_request(method, url, headers, content, max_bytes)
    except (httpx.HTTPError, TimeoutError):
        return None


def _without_ids(page: str) -> str:
    """Return the start of an error page without times and request ids, which differ between copies."""
    return re.sub(r"[0-9a-f-]{8,}|\d+", "", page[: _BYTES_COMPARED // 8])[: _BYTES_COMPARED // 16]
