"""Tells a service's real answer from the result of a mistake in `url` or `reply`."""

import asyncio
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import httpx

from evaluator.jsontext import brief

WHOLE_BODY = "."
_MADE_UP_PATH = "/agent-eval-no-such-path"
_SECONDS_TO_PROBE = 5
_BYTES_COMPARED = 64 * 1024
_PATHS_SUGGESTED = 5


def _texts(body: Any) -> Iterator[tuple[str, str]]:
    """Each text that isn't blank inside an object or list, after its dotted path, shallowest first."""
    queue = [("", body)]
    for path, value in queue:
        if isinstance(value, (dict, list)):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            queue.extend((f"{path}.{key}", item) for key, item in items)
        elif path and isinstance(value, str) and value.strip():
            yield path[1:], value.strip()


def echo_path(body: Any, said: Any) -> str | None:
    """Where the body repeats the turn's input."""
    if not isinstance(said, str):
        return None
    return next((path for path, text in _texts(body) if text == said.strip()), None)


def where_text_is(body: Any, said: Any) -> str:
    """A sentence to append, or nothing."""
    echo = said.strip() if isinstance(said, str) else None
    paths = islice((brief(path) for path, text in _texts(body) if text != echo), _PATHS_SUGGESTED)
    return f". There is text at {listed}" if (listed := ", ".join(paths)) else ""


def client_for(url: httpx.URL) -> httpx.AsyncClient:
    # Certificates take 20 ms to load, and plain HTTP needs none.
    return httpx.AsyncClient(timeout=None, trust_env=False, verify=url.scheme == "https")


async def is_no_route(url: httpx.URL, headers: dict[str, str], answer: httpx.Response, body: str) -> bool:
    """Whether a 404 or 405 came from the service's router, and not from the agent."""
    if answer.status_code == 405 and "allow" in answer.headers:
        return not _allows_post(answer)
    elsewhere = url.copy_with(path=_MADE_UP_PATH)
    # Not the turn's body: a service that ignores the path would act on it twice.
    other, text = await _probe("POST", elsewhere, headers, b"{}")
    if other is None or other.status_code != answer.status_code:
        return False
    if _gist(text.replace(_MADE_UP_PATH, url.path)) != _gist(body):
        return False
    # An agent may raise its framework's stock 404, but then the router knows the path.
    here, _ = await _probe("OPTIONS", url, headers)
    return not _allows_post(here) or _allows_post((await _probe("OPTIONS", elsewhere, headers))[0])


def _allows_post(answer: httpx.Response | None) -> bool:
    return answer is not None and "POST" in answer.headers.get("allow", "").upper()


def _gist(text: str) -> str:
    """Without times and request ids, which differ between two copies of one error page."""
    return re.sub(r"[0-9a-f-]{8,}|\d+", "", text[: _BYTES_COMPARED // 8])[: _BYTES_COMPARED // 16]


async def _probe(
    method: str, url: httpx.URL, headers: dict[str, str], content: bytes = b""
) -> tuple[httpx.Response | None, str]:
    received = bytearray()
    try:
        async with (
            asyncio.timeout(_SECONDS_TO_PROBE),
            client_for(url) as client,
            client.stream(method, url, content=content, headers=headers) as answer,
        ):
            async for chunk in answer.aiter_bytes():
                received += chunk
                if len(received) > _BYTES_COMPARED:
                    break
            return answer, received.decode(answer.encoding or "utf-8", "replace")
    except (httpx.HTTPError, TimeoutError):
        return None, ""
