"""Sends requests to an upstream over one client per worker, waits out rate limits, and retries."""

import asyncio
import random
import ssl
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import httpx

from evaluator._util.http import MAX_BODY_BYTES
from evaluator.protocols.stream_codecs import StreamCodec
from evaluator.provider.api_keys import mask_keys
from evaluator.provider.exchange import RawResponse
from evaluator.provider.live.upstreams import (
    MAX_WAIT_SECONDS,
    BackoffClock,
    ErrorKind,
    Upstream,
    UpstreamFailed,
    classify_error,
    effective_status,
    read_error_message,
    read_retry_after,
)
from evaluator.provider.pace import Pace

TRIES = 3
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
# Only connecting has a limit here. The case's own timeout bounds the response.
_TIMEOUT = {"timeout": httpx.Timeout(None, connect=10).as_dict()}
_HINTS = {
    ErrorKind.RATE_LIMITED: (
        f"Its rate limit outlasts the {MAX_WAIT_SECONDS} s that a case waits. Lower --jobs"
    ),
    ErrorKind.DOWN: "It stayed down, which is not the agent's fault. Run again when it is back",
    ErrorKind.OUT_OF_QUOTA: "The account's quota doesn't cover this run",
    ErrorKind.NOT_OFFERED: "It doesn't serve this account or region, which is not the agent's fault",
    ErrorKind.REDIRECT: 'Redirects aren\'t followed. Put the final address in "live.upstreams"',
}


@dataclass(frozen=True, slots=True)
class UpstreamResponse:
    """An upstream's response: a complete `body`, or an open `stream` that the caller reads and closes."""

    status: int
    media_type: str
    headers: Mapping[str, str]
    body: bytes = b""
    stream: httpx.Response | None = None

    def to_raw(self) -> RawResponse:
        """Convert a response that has a complete body."""
        return RawResponse(status=self.status, media_type=self.media_type, body=self.body)

    def describe_error(self) -> str:
        """Describe an error response, in words that follow the upstream's name."""
        return f"answered {self.status} ({read_error_message(self.body)})"


@dataclass
class _Health:
    """What a worker remembers of an upstream from one request to the next."""

    given_up: bool = False
    """Whether retries ran out. Each request then gets one attempt, until one succeeds."""
    not_before: float = 0


class RetryingRequest:
    """Sends one request to an upstream until it is accepted. `codec` tells which responses are streams."""

    def __init__(
        self, upstream: Upstream, codec: StreamCodec, clock: BackoffClock, pace: Pace | None
    ) -> None:
        self.upstream = upstream
        self.delay_reason = ""
        """Why it has had to wait, if it has, in words that follow the upstream's name."""
        self._codec = codec
        self._clock = clock
        self._pace = pace
        self._health = _get_health(upstream)
        self._failures: Counter[ErrorKind] = Counter()

    async def send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes
    ) -> UpstreamResponse:
        """Return a successful response, or an error that is the request's fault. Raises UpstreamFailed."""
        started = time.monotonic()
        try:
            client = _get_client(asyncio.get_running_loop(), self.upstream.is_loopback)
            url = self.upstream.url(target)
            request = httpx.Request(
                method, url, headers=self.upstream.headers(headers), content=body, extensions=_TIMEOUT
            )
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            hint = f"Check its URL, and the proxy and certificate variables ({type(error).__name__})"
            raise UpstreamFailed(f"{self.upstream} can't be asked. {hint}") from None
        if self._pace:
            self._pace.report_request()
        pause = 0.0
        if self._health.not_before > started:
            self.delay_reason = "is limiting the rate"
            pause = self._health.not_before - started
        while True:
            if self.delay_reason:
                with self._clock.count_from(started):
                    await asyncio.sleep(pause)
            started = time.monotonic()
            try:
                response = await self._attempt(client, request)
            except httpx.HTTPError as error:
                message = read_error_message(mask_keys(f"{type(error).__name__} {error}".encode()))
                pause = self._plan_retry(ErrorKind.DOWN, f"gave no answer ({message})", retry_after=0)
                continue
            if response.status == 200:
                break
            kind = classify_error(response.status, response.headers, response.body)
            if kind is ErrorKind.BAD_REQUEST:
                break
            retry_after = read_retry_after(response.headers, response.body)
            pause = self._plan_retry(kind, response.describe_error(), retry_after)
        self._health.given_up = False
        return response

    async def _attempt(self, client: httpx.AsyncClient, request: httpx.Request) -> UpstreamResponse:
        response = await client.send(request, stream=True)
        media_type = mask_keys(response.headers.get("content-type", "application/json").encode()).decode()
        if response.status_code == 200 and self._codec.is_streamed(media_type):
            return UpstreamResponse(200, media_type, response.headers, stream=response)
        try:
            body = b"".join([chunk async for chunk in read_chunks(self.upstream, response)])
        finally:
            await response.aclose()
        status = response.status_code
        # A GET of a stored response returns that response's error, although the GET itself succeeded.
        if request.method == "POST":
            status = effective_status(status, body)
        return UpstreamResponse(status, media_type, response.headers, mask_keys(body))

    def _plan_retry(self, kind: ErrorKind, reason: str, retry_after: float) -> float:
        """Return how long to wait before the next attempt. Raises UpstreamFailed if there is to be none."""
        if kind is ErrorKind.RATE_LIMITED and self._pace:
            self._pace.report_rate_limit()
        if kind in (ErrorKind.RATE_LIMITED, ErrorKind.DOWN):
            self._failures[kind] += 1
            pause = _backoff_seconds(self._failures[kind], retry_after)
            has_time = self._clock.seconds + pause <= MAX_WAIT_SECONDS
            if has_time and self._failures[ErrorKind.DOWN] < TRIES and not self._health.given_up:
                self.delay_reason = reason
                if kind is ErrorKind.RATE_LIMITED:
                    self._health.not_before = time.monotonic() + pause
                return pause
            self._health.given_up = True
        raise UpstreamFailed(f"{self.upstream} {reason}. {self._hint(kind)}")

    def _hint(self, kind: ErrorKind) -> str:
        if kind is not ErrorKind.BAD_KEY:
            return _HINTS[kind]
        if key := self.upstream.key:
            return f"Check the key in {key.variable}"
        variable = self.upstream.vendor.key_variables[0]
        return f"It got no key: {variable} is sent if set, over https or to loopback"


async def read_chunks(upstream: Upstream, response: httpx.Response) -> AsyncIterator[bytes]:
    """Yield a response's body as it arrives. Raises UpstreamFailed if it is too large."""
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > MAX_BODY_BYTES:
            raise UpstreamFailed(f"{upstream} sent an answer over the limit of 32 MB")
        yield chunk


def _backoff_seconds(failures: int, retry_after: float) -> float:
    """Return a pause that doubles with each failure, unless the upstream named one."""
    doubled: float = min(_FIRST_PAUSE * 2 ** min(failures - 1, 10), _LONGEST_PAUSE)
    jittered = doubled * random.uniform(0.75, 1)  # So that the workers don't all come back at once.
    if retry_after:
        return max(retry_after, jittered / 10)
    return jittered


@cache
def _get_health(upstream: Upstream) -> _Health:
    return _Health()


@cache
def _get_client(loop: asyncio.AbstractEventLoop, direct: bool) -> httpx.AsyncClient:
    """Return the client for this event loop.

    A `direct` one has its own transport, and so uses no proxy: a proxy can't reach our loopback,
    and would see the key.
    """
    limits = httpx.Limits(max_connections=None, keepalive_expiry=30)
    transport = httpx.AsyncHTTPTransport(limits=limits, verify=_ssl_context()) if direct else None
    return httpx.AsyncClient(
        transport=transport, limits=limits, verify=_ssl_context(), follow_redirects=False
    )


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def warm_up() -> None:
    """Load what every client needs, so that workers which are forked afterwards share it."""
    with suppress(ImportError, OSError, ValueError):  # The first request reports it.
        httpx.AsyncHTTPTransport(verify=_ssl_context())
