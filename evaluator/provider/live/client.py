"""Gets an upstream to take a request: one kept client a worker, rate limits waited out, a few more tries."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from functools import cache

import httpx

from evaluator._util.http import MAX_BODY_BYTES
from evaluator.provider.api_keys import VARIABLES, mask_keys
from evaluator.provider.live.upstreams import (
    MAX_WAIT_SECONDS,
    BackoffClock,
    Meaning,
    Upstream,
    UpstreamFailed,
    meaning_of,
    wait_asked,
    words_of,
)

TRIES = 3
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
# The case's own timeout bounds the answer.
_TIMEOUT = {"timeout": httpx.Timeout(None, connect=10).as_dict()}


@dataclass
class _Health:
    """What a worker remembers of an upstream. Once `given_up`, it gets one try a request until it answers."""

    given_up: bool = False
    not_before: float = 0


@dataclass(frozen=True, slots=True)
class UpstreamResponse:
    """A whole `body`, or a `stream` of events that the caller reads and closes."""

    status: int
    media_type: str
    body: bytes = b""
    stream: httpx.Response | None = None


@cache
def _health_of(upstream: Upstream) -> _Health:
    return _Health()


@cache
def _client(loop: asyncio.AbstractEventLoop, direct: bool) -> httpx.AsyncClient:
    """A proxy can't reach our loopback, and would see the key. A client with its own transport uses none."""
    limits = httpx.Limits(max_connections=None, keepalive_expiry=30)
    transport = httpx.AsyncHTTPTransport(limits=limits) if direct else None
    return httpx.AsyncClient(transport=transport, limits=limits, follow_redirects=False)


async def chunks_of(upstream: Upstream, response: httpx.Response) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > MAX_BODY_BYTES:
            raise UpstreamFailed(f"{upstream} sent an answer over the limit of 32 MB")
        yield chunk


class RetryingRequest:
    """One request. `delayed` says why it has had to wait, if it has."""

    def __init__(self, upstream: Upstream, waiting: BackoffClock) -> None:
        self.upstream = upstream
        self.delayed = ""
        self._waiting = waiting
        self._health = _health_of(upstream)
        self._tries = {"limited": 0, "down": 0}

    async def send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes
    ) -> UpstreamResponse:
        """An answer, or an error that the request itself earned. Raises UpstreamFailed."""
        upstream, started, pause = self.upstream, time.monotonic(), 0.0
        try:
            client = _client(asyncio.get_running_loop(), upstream.is_loopback)
            url, sent = upstream.url(target), upstream.headers(headers)
            pairs = [(name.encode(), value) for name, value in sent.items()]
            request = httpx.Request(method, url, headers=pairs, content=body, extensions=_TIMEOUT)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            why = f"Check its URL, and the proxy and certificate variables ({type(error).__name__})"
            raise UpstreamFailed(f"{upstream} can't be asked. {why}") from None
        if self._health.not_before > started:
            self.delayed, pause = "is limiting the rate", self._health.not_before - started
        while True:
            if self.delayed:
                with self._waiting.since(started):
                    await asyncio.sleep(pause)
            started = time.monotonic()
            try:
                taken, answered = await self._try(client, request)
            except httpx.HTTPError as error:
                said = words_of(mask_keys(f"{type(error).__name__} {error}".encode()))
                pause = self._pause("down", f"gave no answer ({said})", 0)
                continue
            meaning = None if taken.status == 200 else meaning_of(taken.status, answered, taken.body)
            if meaning is None or meaning == "request":
                self._health.given_up = False
                return taken
            said = f"answered {taken.status} ({words_of(taken.body)})"
            pause = self._pause(meaning, said, wait_asked(answered, taken.body))

    async def _try(
        self, client: httpx.AsyncClient, request: httpx.Request
    ) -> tuple[UpstreamResponse, httpx.Headers]:
        response = await client.send(request, stream=True)
        media_type = mask_keys(response.headers.get("content-type", "application/json").encode()).decode()
        if response.status_code == 200 and "event-stream" in media_type:
            return UpstreamResponse(200, media_type, stream=response), response.headers
        try:
            body = b"".join([chunk async for chunk in chunks_of(self.upstream, response)])
        finally:
            await response.aclose()
        return UpstreamResponse(response.status_code, media_type, mask_keys(body)), response.headers

    def _pause(self, meaning: Meaning, said: str, asked: float) -> float:
        """How long to wait before the next try. Raises UpstreamFailed if there is to be none."""
        if meaning in self._tries:
            self._tries[meaning] += 1
            tries = self._tries[meaning]
            # Spread out, so that the workers don't all come back at once.
            own = min(_FIRST_PAUSE * 2 ** min(tries - 1, 10), _LONGEST_PAUSE) * random.uniform(0.75, 1)
            pause = max(asked, own / 10) if asked else own
            patient = self._waiting.seconds + pause <= MAX_WAIT_SECONDS and self._tries["down"] < TRIES
            if patient and not self._health.given_up:
                self.delayed = said
                if meaning == "limited":
                    self._health.not_before = time.monotonic() + pause
                return pause
            self._health.given_up = True
        raise UpstreamFailed(f"{self.upstream} {said}. {self._cure(meaning)}")

    def _cure(self, meaning: Meaning) -> str:
        if meaning == "key":
            if variable := self.upstream.key_variable:
                return f"Check the key in {variable}"
            variable = VARIABLES[self.upstream.vendor][0]
            return f"It got no key: {variable} is sent if set, over https or to loopback"
        return {
            "limited": f"Its rate limit outlasts the {MAX_WAIT_SECONDS} s that a case waits. Lower --jobs",
            "down": "It stayed down, which is not the agent's fault. Run again when it is back",
            "quota": "The account's quota doesn't cover this run",
            "redirect": 'Redirects aren\'t followed. Put the final address in "live.upstreams"',
        }[meaning]
