"""One model request, the sources that answer it, and a real provider's raw response."""

import re
import typing
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from starlette.responses import Response

from evaluator._util.http import json_response
from evaluator._util.json import json_or_text
from evaluator.errors import UNKNOWN_SOURCE, Source
from evaluator.protocols import ParsedRequest, WireProtocol
from evaluator.protocols.sse import events_in
from evaluator.provider.live.upstreams import INVALID, words_of
from evaluator.trace import ModelAnswer, ModelRequest, Problem, ProblemKind, Recorder

# One model request on its way to an answer.


# One millisecond, because some SDKs take zero to mean "use your own back-off".
RETRY_AT_ONCE = {"retry-after-ms": "1"}


@dataclass(frozen=True, slots=True)
class Exchange:
    """`number` is the request's event. `target` is its path below the base URL, with its query."""

    protocol: WireProtocol
    request: ParsedRequest
    number: int
    recorder: Recorder
    target: str
    headers: Mapping[str, str]

    def error(self, status: int, message: str | None = None, code: str | None = None) -> Response:
        self.recorder.add(ModelAnswer(request=self.number, status=status))
        return json_response(self.protocol.error_body(status, message, code), status, RETRY_AT_ONCE)

    def give_up(self, check: ProblemKind, message: str, source: Source = UNKNOWN_SOURCE) -> Response:
        """The case is an error. The agent gets a 400, which no client retries."""
        self.recorder.add(Problem(check=check, message=message, file=source.file, line=source.line))
        return self.error(400, f"agent-eval: {check}")


class ResponseSource(typing.Protocol):
    checks_requests: bool
    """Whether our own rules refuse a request. A real provider has the last word on its own."""

    async def answer(self, exchange: Exchange) -> Response: ...

    def finish(self) -> None:
        """After a conversation that ran to its end: records what was left unused."""


# A real provider's answer, whether it comes from the upstream or from a recording.


@dataclass(frozen=True, kw_only=True)
class RawResponse:
    """What the upstream sent, to go through `for_agent`. `cut` says that the connection then broke."""

    status: int
    media_type: str
    body: bytes
    cut: bool = False


def record_response(exchange: Exchange, relayed: RawResponse) -> ModelAnswer:
    """Adds the answer to the trace. Call it before the agent can act on the answer."""
    events, place = exchange.recorder.events, exchange.number - 1
    if relayed.status in INVALID and isinstance(asked := events[place], ModelRequest):
        events[place] = replace(asked, rejected=words_of(relayed.body))
    if relayed.status != 200:
        return exchange.recorder.add(ModelAnswer(request=exchange.number, status=relayed.status))
    body, fault = _whole_body(exchange, relayed)
    answer = exchange.protocol.hear(exchange.request, body, lost=fault is not None)
    return exchange.recorder.add(
        ModelAnswer(
            request=exchange.number,
            text=answer.text,
            calls=answer.calls,
            stop=None if fault else answer.stop,
            fault=fault,
            usage=answer.usage,
        )
    )


def for_agent(exchange: Exchange, body: bytes) -> bytes:
    """Without the event that only counts tokens, if we asked for it and the agent didn't."""
    if exchange.protocol.asking_for_usage(exchange.request) is exchange.request.body:
        return body
    return b"".join(each for each in re.split(rb"(?<=\n\n)|(?<=\n\r\n)", body) if not _only_counts(each))


def _only_counts(event: bytes) -> bool:
    if not event.lstrip().startswith(b"data:") or b'"usage"' not in event:
        return False
    data = events_in(event.decode("utf-8", "replace"))[0]
    return (
        isinstance(data, dict) and bool(data.get("usage")) and not (data.get("choices") or data.get("error"))
    )


def _whole_body(exchange: Exchange, relayed: RawResponse) -> tuple[dict[str, Any], str | None]:
    """The answer as if it had not been streamed, and the fault that spoilt it."""
    text = relayed.body.decode("utf-8-sig", "replace")
    value = json_or_text(text)
    if isinstance(value, dict) and not relayed.cut:
        return value, None
    if not exchange.request.stream:
        return {}, "cut_stream" if relayed.cut else "malformed"
    events = [
        each for each in (value if isinstance(value, list) else events_in(text)) if isinstance(each, dict)
    ]
    body, ended = exchange.protocol.join_stream(events)
    if any(event.get("error") or event.get("type") == "error" for event in events):
        return body, "stream_error"
    return body, None if ended else "cut_stream"
