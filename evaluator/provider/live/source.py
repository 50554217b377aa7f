"""Answers that come from a real upstream."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial

import httpx
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from evaluator._util.http import DROP_CONNECTION, Hang
from evaluator._util.json import dump_json, json_or_text, utf8
from evaluator.protocols import ParsedRequest, WireProtocol
from evaluator.protocols.sse import events_in
from evaluator.provider.exchange import Exchange, RawResponse, for_agent, record_response
from evaluator.provider.live.client import RetryingRequest, UpstreamResponse, chunks_of
from evaluator.provider.live.stream_buffer import KeyWatch, StreamBuffer
from evaluator.provider.live.upstreams import (
    INVALID,
    BackoffClock,
    Upstream,
    UpstreamFailed,
    missing_key,
    upstream_of,
    words_of,
)
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, Problem

_FAULTS = {
    "cut_stream": "cut its response short",
    "stream_error": "sent an error in the middle of its answer",
    "malformed": "sent an answer that is not a JSON object",
}


class _Later(Response):
    """A response that is worked out while it has the agent's connection."""

    def __init__(self, run: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self._run = run

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._run(scope, receive, send)


class LiveSource:
    """`heard` holds each request with the upstream's answer to it, in the order of the answers.

    `fail` ends the case with an error that was raised.
    """

    checks_requests = False

    def __init__(self, case: Case, waiting: BackoffClock, fail: Callable[[Exception], None]) -> None:
        self._case = case
        self._waiting = waiting
        self._fail = fail
        self.heard: list[tuple[Exchange, RawResponse]] = []
        self._sending: list[RetryingRequest] = []
        self._streams: set[asyncio.Future[None]] = set()
        self._given_up: list[Exchange] = []
        self._let_down: list[tuple[ParsedRequest, str]] = []

    async def answer(self, exchange: Exchange) -> Response:
        upstream = self._upstream(exchange.protocol.name.partition("-")[0])
        return _Later(partial(self._serve, exchange, RetryingRequest(upstream, self._waiting)))

    async def pass_on(self, method: str, target: str, headers: Mapping[str, str], body: bytes) -> RawResponse:
        """A side call about what OpenAI stores. Raises UpstreamFailed."""
        taken = await RetryingRequest(self._upstream("openai"), self._waiting).send(
            method, target, headers, body
        )
        if taken.stream:
            await taken.stream.aclose()
            raise UpstreamFailed("the agent asked to resume a stored stream, which agent-eval doesn't serve")
        return RawResponse(status=taken.status, media_type=taken.media_type, body=taken.body)

    def resumed(self, protocol: WireProtocol, request: ParsedRequest) -> Exchange | None:
        """The same request, if the agent's client gave up on it while we waited. It counts once."""
        for index, earlier in enumerate(self._given_up):
            if earlier.protocol is protocol and earlier.request == request:
                return self._given_up.pop(index)
        return None

    async def settle(self) -> None:
        """An agent may reply without reading a stream to its end. The answer still comes first."""
        if self._streams:
            await asyncio.wait(self._streams)

    def pop_upstream_error(self) -> Problem | None:
        """How the upstream let the agent down, unless the agent asked again and was answered."""
        messages = [message for _, message in self._let_down]
        self._let_down = []
        return Problem(check="evaluation_error", message=messages[0]) if messages else None

    def awaited(self) -> Upstream | None:
        return next((sending.upstream for sending in self._sending), None)

    def finish(self) -> None:
        """A real model leaves nothing unused."""

    def _upstream(self, vendor: str) -> Upstream:
        upstream = upstream_of(self._case.suite, vendor)
        if upstream.lacks_key:
            raise missing_key(vendor)
        return upstream

    async def _serve(
        self, exchange: Exchange, sending: RetryingRequest, scope: Scope, receive: Receive, send: Send
    ) -> None:
        self._sending.append(sending)
        asking = asyncio.ensure_future(_ask(exchange, sending))
        gone = asyncio.ensure_future(Hang()(scope, receive, send))
        try:
            await asyncio.wait([asking, gone], return_when="FIRST_COMPLETED")
            if gone.done() and sending.delayed:
                self._given_up.append(exchange)
                self._let_down.append((exchange.request, _outwaited(sending)))
            elif gone.done():
                exchange.recorder.add(ModelAnswer(request=exchange.number, fault="client_gave_up"))
            elif (taken := asking.result()).stream:
                await self._stream(exchange, sending.upstream, taken, scope, send)
            else:
                if taken.status not in (200, *INVALID):
                    said = f"{sending.upstream} answered {taken.status} ({words_of(taken.body)})"
                    raise UpstreamFailed(f'{said}. Check the model\'s name and "live.upstreams"')
                if exchange.request.stream:  # Its events came in one piece.
                    text = taken.body.decode("utf-8-sig", "replace")
                    KeyWatch(sending.upstream).read([json_or_text(text), *events_in(text)[:-1]])
                relayed = RawResponse(status=taken.status, media_type=taken.media_type, body=taken.body)
                self._hear(exchange, relayed, sending.upstream)
                await Response(taken.body, taken.status, media_type=taken.media_type)(scope, receive, send)
        except Exception as error:
            self._fail(error)
            await gone  # The case is over. An answer would only set the agent going again.
        finally:
            self._sending.remove(sending)
            asking.cancel()
            gone.cancel()
            answered = asking.done() and not (asking.cancelled() or asking.exception())
            if answered and (stream := asking.result().stream):
                await stream.aclose()

    async def _stream(
        self, exchange: Exchange, upstream: Upstream, taken: UpstreamResponse, scope: Scope, send: Send
    ) -> None:
        assert taken.stream
        sluice, cut = StreamBuffer(exchange, KeyWatch(upstream)), False
        self._streams.add(ended := asyncio.get_running_loop().create_future())
        try:
            headers = [(b"content-type", taken.media_type.encode())]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            try:
                async for chunk in chunks_of(upstream, taken.stream):
                    if ready := for_agent(exchange, sluice.take(chunk)):
                        await send({"type": "http.response.body", "body": ready, "more_body": True})
            except httpx.HTTPError:
                cut = True
            held = sluice.held()
            relayed = RawResponse(status=200, media_type=taken.media_type, body=bytes(sluice.passed) + held)
            self._hear(exchange, replace(relayed, cut=cut), upstream)
        finally:
            self._streams.remove(ended)
            ended.set_result(None)
        await send({"type": "http.response.body", "body": for_agent(exchange, held), "more_body": cut})
        if cut:
            scope[DROP_CONNECTION]()

    def _hear(self, exchange: Exchange, relayed: RawResponse, upstream: Upstream) -> None:
        fault = record_response(exchange, relayed).fault
        self.heard.append((exchange, relayed))
        if not fault:
            self._let_down = [each for each in self._let_down if each[0] != exchange.request]
        else:
            message = f"{upstream} {_FAULTS[fault]}, which is not the agent's fault. Run the case again"
            self._let_down.append((exchange.request, message))


def _outwaited(sending: RetryingRequest) -> str:
    return (
        f"{sending.upstream} {sending.delayed}, and the agent's client gave up during the wait. "
        "Lower --jobs, or give the client a longer timeout"
    )


async def _ask(exchange: Exchange, sending: RetryingRequest) -> UpstreamResponse:
    send = partial(sending.send, "POST", exchange.target, exchange.headers)
    body = exchange.protocol.asking_for_usage(exchange.request)
    taken = await send(utf8(dump_json(body)))
    if taken.status in INVALID and body != exchange.request.body and b"stream_options" in taken.body:
        # Some compatible servers refuse what we added, which is not the agent's doing.
        return await send(utf8(dump_json(exchange.request.body)))
    return taken
