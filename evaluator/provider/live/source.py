"""Serves model responses from a real upstream, and decides how much of a stream the agent may have yet."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from evaluator._util.http import DROP_CONNECTION, Hang
from evaluator._util.json import dump_json, utf8
from evaluator.protocols import ParsedRequest, WireProtocol
from evaluator.protocols.stream_codecs import ServerSentEvents, decode_json
from evaluator.protocols.vendors import Vendor
from evaluator.provider.api_keys import mask_keys, secret_keys
from evaluator.provider.exchange import Exchange, RawResponse
from evaluator.provider.live.client import RetryingRequest, UpstreamResponse, read_chunks
from evaluator.provider.live.upstreams import (
    INVALID_REQUEST_STATUSES,
    BackoffClock,
    Upstream,
    UpstreamFailed,
    get_upstream,
    missing_key_error,
    missing_upstream_error,
)
from evaluator.provider.pace import Pace
from evaluator.provider.replay.placeholders import find_deltas
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, Problem

# Ordinary words end in a key's first letters, which give nothing away.
_SHORTEST_PARTIAL_KEY = 4

# Passes of the event loop. About five lie between a closed socket and `_record_disconnect`.
_PASSES_TO_NOTICE_DISCONNECT = 10
_FAULT_DESCRIPTIONS = {
    "cut_stream": "cut its response short",
    "stream_error": "sent an error in the middle of its answer",
    "malformed": "sent an answer that is not a JSON object",
}


@dataclass(frozen=True, slots=True)
class _UpstreamError:
    """A request that got no usable response because of the upstream."""

    request: ParsedRequest
    message: str


class _DeferredResponse(Response):
    """A response that is worked out while it has the agent's connection."""

    def __init__(self, run: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self._run = run

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._run(scope, receive, send)


class LiveSource:
    """Relays one case's model requests to real upstreams, and records their responses.

    `clock` counts the time spent waiting for an upstream. `fail` ends the case with an exception.
    """

    validates_requests = False

    def __init__(
        self, case: Case, clock: BackoffClock, fail: Callable[[Exception], None], pace: Pace | None
    ) -> None:
        self._case = case
        self._pace = pace
        self._clock = clock
        self._fail = fail
        self.responses: list[tuple[Exchange, RawResponse]] = []
        """Each request with the upstream's response, in the order of the responses."""
        self._in_flight: list[RetryingRequest] = []
        self._open_streams: set[asyncio.Future[None]] = set()
        self._abandoned: list[Exchange] = []
        self._upstream_errors: list[_UpstreamError] = []

    async def respond(self, exchange: Exchange) -> Response:
        """Return a response that relays the upstream's. Raises InvalidInput if there is no key."""
        upstream = self._upstream(exchange.vendor, exchange.headers)
        outgoing = RetryingRequest(upstream, exchange.request.codec, self._clock, self._pace)
        return _DeferredResponse(partial(self._serve, exchange, outgoing))

    async def forward(
        self, vendor: Vendor, method: str, target: str, headers: Mapping[str, str], body: bytes
    ) -> RawResponse:
        """Pass on an auxiliary call about what the vendor stores. Raises UpstreamFailed."""
        upstream = self._upstream(vendor, headers)
        outgoing = RetryingRequest(upstream, ServerSentEvents(), self._clock, self._pace)
        response = await outgoing.send(method, target, headers, body)
        if response.stream:
            await response.stream.aclose()
            raise UpstreamFailed("the agent asked to resume a stored stream, which agent-eval doesn't serve")
        return response.to_raw()

    async def pop_abandoned(self, protocol: WireProtocol, request: ParsedRequest) -> Exchange | None:
        """Return the same request, if the agent's client gave up on it while we waited. It counts once."""
        if any(outgoing.delay_reason for outgoing in self._in_flight):
            # A retry may be read together with the disconnect before it, which takes longer to be noticed.
            for _ in range(_PASSES_TO_NOTICE_DISCONNECT):
                await asyncio.sleep(0)
        for index, exchange in enumerate(self._abandoned):
            if exchange.protocol is protocol and exchange.request == request:
                return self._abandoned.pop(index)
        return None

    async def wait_for_streams(self) -> None:
        """Wait until every stream is in the trace. An agent may reply without reading one to its end."""
        if self._open_streams:
            await asyncio.wait(self._open_streams)

    def pop_upstream_error(self) -> Problem | None:
        """Return the first upstream error that no retry by the agent made good, and forget them all."""
        if not self._upstream_errors:
            return None
        problem = Problem(check="evaluation_error", message=self._upstream_errors[0].message)
        self._upstream_errors = []
        return problem

    def pending_upstream(self) -> Upstream | None:
        """Return the upstream that a request is waiting for, if any."""
        return next((outgoing.upstream for outgoing in self._in_flight), None)

    def finish(self) -> None:
        """Do nothing: a real model leaves nothing unused."""

    def _upstream(self, vendor: Vendor, headers: Mapping[str, str]) -> Upstream:
        upstream = get_upstream(self._case.suite, vendor, headers.get("host", ""))
        if upstream is None:
            raise missing_upstream_error(vendor)
        if upstream.lacks_key:
            raise missing_key_error(vendor)
        return upstream

    async def _serve(
        self, exchange: Exchange, outgoing: RetryingRequest, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Ask the upstream and relay its response, unless the agent disconnects first."""
        self._in_flight.append(outgoing)
        sending = asyncio.ensure_future(_send_request(exchange, outgoing))
        disconnected = asyncio.ensure_future(Hang()(scope, receive, send))
        try:
            await asyncio.wait([sending, disconnected], return_when="FIRST_COMPLETED")
            if disconnected.done():
                self._record_disconnect(exchange, outgoing)
            elif (response := sending.result()).stream:
                await self._relay_stream(exchange, outgoing.upstream, response, scope, send)
            else:
                await self._relay_body(exchange, outgoing.upstream, response)(scope, receive, send)
        except Exception as error:
            self._fail(error)
            await disconnected  # The case is over. A response would only set the agent going again.
        finally:
            self._in_flight.remove(outgoing)
            sending.cancel()
            disconnected.cancel()
            has_response = sending.done() and not (sending.cancelled() or sending.exception())
            if has_response and (stream := sending.result().stream):
                await stream.aclose()

    def _record_disconnect(self, exchange: Exchange, outgoing: RetryingRequest) -> None:
        if not outgoing.delay_reason:
            exchange.recorder.add(ModelAnswer(request=exchange.number, fault="client_gave_up"))
            return
        message = (
            f"{outgoing.upstream} {outgoing.delay_reason}, and the agent's client gave up during the wait. "
            "Lower --jobs, or give the client a longer timeout"
        )
        self._abandoned.append(exchange)
        self._upstream_errors.append(_UpstreamError(exchange.request, message))

    def _relay_body(self, exchange: Exchange, upstream: Upstream, response: UpstreamResponse) -> Response:
        """Record a response that came in one piece, and return it for the agent. Raises UpstreamFailed."""
        if response.status not in (200, *INVALID_REQUEST_STATUSES):
            hint = 'Check the model\'s name and "live.upstreams"'
            raise UpstreamFailed(f"{upstream} {response.describe_error()}. {hint}")
        if exchange.request.stream:  # The body may be a JSON array of events, or frames.
            *payloads, _unfinished = exchange.request.codec.decode_frames(response.body)
            KeyWatch(upstream).scan([decode_json(response.body), *payloads])
        self._record(exchange, upstream, response.to_raw())
        headers = exchange.protocol.error_headers(response.status) if response.status != 200 else {}
        return Response(response.body, response.status, headers, response.media_type)

    async def _relay_stream(
        self, exchange: Exchange, upstream: Upstream, response: UpstreamResponse, scope: Scope, send: Send
    ) -> None:
        """Relay a stream as it arrives. Its tool calls and its ending go out only once it is recorded."""
        assert response.stream
        buffer = StreamBuffer(exchange, upstream)
        recorded = asyncio.get_running_loop().create_future()
        self._open_streams.add(recorded)
        cut = False
        try:
            headers = [(b"content-type", response.media_type.encode())]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            try:
                async for chunk in read_chunks(upstream, response.stream):
                    if ready := exchange.for_agent(buffer.feed(chunk)):
                        await send({"type": "http.response.body", "body": ready, "more_body": True})
            except httpx.HTTPError:
                cut = True
            rest = buffer.finish()
            body = bytes(buffer.released) + rest
            raw = RawResponse(status=200, media_type=response.media_type, body=body, cut=cut)
            self._record(exchange, upstream, raw)
        finally:
            self._open_streams.remove(recorded)
            recorded.set_result(None)
        await send({"type": "http.response.body", "body": exchange.for_agent(rest), "more_body": cut})
        if cut:
            scope[DROP_CONNECTION]()

    def _record(self, exchange: Exchange, upstream: Upstream, raw: RawResponse) -> None:
        """Add a response to the trace. A sound one cancels the earlier errors of the same request."""
        fault = exchange.record_response(raw).fault
        self.responses.append((exchange, raw))
        if fault:
            description = _FAULT_DESCRIPTIONS[fault]
            message = f"{upstream} {description}, which is not the agent's fault. Run the case again"
            self._upstream_errors.append(_UpstreamError(exchange.request, message))
        else:
            self._upstream_errors = [
                error for error in self._upstream_errors if error.request != exchange.request
            ]


async def _send_request(exchange: Exchange, outgoing: RetryingRequest) -> UpstreamResponse:
    send = partial(outgoing.send, "POST", exchange.target, exchange.headers)
    agent_body = exchange.request.body
    body = exchange.protocol.upstream_body(exchange.request)
    response = await send(utf8(dump_json(body)))
    if response.status in INVALID_REQUEST_STATUSES:
        changed_keys = [key for key, value in body.items() if value != agent_body.get(key)]
        if any(utf8(key) in response.body for key in changed_keys):
            # Some compatible servers reject what we added, which is not the agent's fault.
            return await send(utf8(dump_json(agent_body)))
    return response


class StreamBuffer:
    """Releases text as it comes, and holds everything from the first tool call or the ending on.

    The caller sends that rest once the trace has the response. Only complete frames are released, so
    a key that is split across chunks is masked too. Frames that may hold the start of a key wait for
    the next ones, and UpstreamFailed is raised if the key is then completed.
    """

    def __init__(self, exchange: Exchange, upstream: Upstream) -> None:
        self._protocol = exchange.protocol
        self._codec = exchange.request.codec
        self._key_watch = KeyWatch(upstream)
        self._unread = bytearray()
        self._maybe_key = bytearray()
        self._holding = False
        self.released = bytearray()

    def feed(self, chunk: bytes) -> bytes:
        """Add a chunk from the upstream, and return what may be sent to the agent now."""
        already_released = len(self.released)
        searched = len(self._unread)
        self._unread += chunk
        while not self._holding and (end := self._codec.find_frame_end(self._unread, searched)):
            frame = bytes(self._unread[:end])
            masked = mask_keys(frame)
            payload = self._codec.decode_frames(masked)[0]
            self._holding = self._must_hold(frame, payload)
            if not self._holding:
                self._release(masked, payload)
                del self._unread[:end]
                searched = 0
        return bytes(self.released[already_released:])

    def finish(self) -> bytes:
        """Return all that was held back, once the stream has ended."""
        rest = mask_keys(bytes(self._unread))
        self._key_watch.scan(self._codec.decode_frames(rest))
        return bytes(self._maybe_key) + rest

    def _must_hold(self, frame: bytes, payload: Any) -> bool:
        if not isinstance(payload, dict):
            return not self._codec.is_keep_alive(frame)
        return self._protocol.is_error_event(payload) or self._protocol.must_buffer(payload)

    def _release(self, frame: bytes, payload: Any) -> None:
        self._key_watch.scan([payload])
        self._maybe_key += frame
        if not self._key_watch.has_partial_key:
            self.released += self._maybe_key
            self._maybe_key.clear()


class KeyWatch:
    """Finds a real key that an upstream spreads over the events of a stream."""

    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._keys = secret_keys()
        self._partial_keys: dict[str, str] = {}

    @property
    def has_partial_key(self) -> bool:
        """Whether one of the streamed texts now ends in the start of a key."""
        return any(len(partial) >= _SHORTEST_PARTIAL_KEY for partial in self._partial_keys.values())

    def scan(self, events: Iterable[Any]) -> None:
        """Read the next events. Raises UpstreamFailed once a key is complete."""
        if not self._keys:
            return
        for event in events:
            for delta in find_deltas(event):
                text = self._partial_keys.get(delta.text_id, "") + delta.text
                if any(key in text for key in self._keys):
                    raise UpstreamFailed(
                        f"{self._upstream} repeated a real key in its stream, which was stopped there. "
                        "That is not the agent's fault. Check that server, and replace the key"
                    )
                partials = [_partial_key(key, text) for key in self._keys]
                self._partial_keys[delta.text_id] = max(partials, key=len)


def _partial_key(key: str, text: str) -> str:
    """Return the longest end of the text with which the key begins."""
    start = text.find(key[0], -len(key))
    while start >= 0:
        if key.startswith(text[start:]):
            return text[start:]
        start = text.find(key[0], start + 1)
    return ""
