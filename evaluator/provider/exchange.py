"""One model request on its way to a response, and the interface of the sources that respond."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from starlette.responses import Response

from evaluator._util.http import json_response
from evaluator.errors import UNKNOWN_SOURCE, Source
from evaluator.protocols import ModelResponse, ParsedRequest, WireProtocol
from evaluator.protocols.azure import is_filtered_prompt
from evaluator.protocols.requested_output import RequestedOutput
from evaluator.protocols.stream_codecs import decode_json, decode_text
from evaluator.protocols.vendors import Vendor
from evaluator.provider.live.upstreams import INVALID_REQUEST_STATUSES, read_error_message
from evaluator.trace import ModelAnswer, ModelRequest, Problem, ProblemKind, Recorder
from evaluator.trace.refusals import recoverable_cause

# One millisecond, because some SDKs take zero to mean "use your own back-off".
RETRY_AT_ONCE = {"retry-after-ms": "1"}

_Fault = Literal["cut_stream", "stream_error", "malformed"]


@dataclass(frozen=True, kw_only=True)
class RawResponse:
    """A real provider's response as bytes, from the upstream or from a recording."""

    status: int
    media_type: str
    body: bytes
    cut: bool = False
    """Whether the connection broke after this much of the body."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Exchange:
    """A model request that is in the trace, and waits for its response."""

    vendor: Vendor
    protocol: WireProtocol
    request: ParsedRequest
    number: int
    """The number of the request's event in the trace."""
    recorder: Recorder
    target: str
    """The request's path below the base URL, with its query."""
    headers: Mapping[str, str]
    outputs: tuple[RequestedOutput, ...] = ()
    """The forms of structured answer that the request asks for."""
    real_tools: Collection[str] = ()
    """The tools that the suite declares, none of which is an output tool."""

    def mark_background(self) -> None:
        """Record that the request is made beside the agent's main conversation."""
        self._amend_request(background=True)

    def record_answer(self, response: ModelResponse, fault: str | None = None) -> ModelAnswer:
        """Add an answer to the trace, with the call of an output tool set apart from those of real tools."""
        output_tools = {output.tool.name for output in self.outputs if output.tool}
        output = next((call for call in response.calls if call.name in output_tools), None)
        return self.recorder.add(
            ModelAnswer(
                request=self.number,
                text=response.text,
                calls=tuple(call for call in response.calls if call is not output),
                output=output,
                reasoning=response.reasoning,
                stop=None if fault else response.stop,
                fault=fault,
                usage=response.usage,
            )
        )

    def respond_with_error(
        self, status: int, message: str | None = None, code: str | None = None
    ) -> Response:
        """Record an error response, and return it in the protocol's form."""
        self.recorder.add(ModelAnswer(request=self.number, status=status))
        return json_response(self.protocol.build_error(status, message, code), status, RETRY_AT_ONCE)

    def fail_case(self, check: ProblemKind, message: str, source: Source = UNKNOWN_SOURCE) -> Response:
        """Record a problem that makes the case an error. The agent gets a 400, which no client retries."""
        self.recorder.add(Problem(check=check, message=message, file=source.file, line=source.line))
        return self.respond_with_error(400, f"agent-eval: {check}")

    def record_response(self, raw: RawResponse) -> ModelAnswer:
        """Add a real provider's response to the trace. Call it before the agent can act on the response."""
        if raw.status in INVALID_REQUEST_STATUSES and not is_filtered_prompt(decode_json(raw.body)):
            self._amend_request(rejected=_describe_refusal(raw.body))
        if raw.status != 200:
            return self.recorder.add(ModelAnswer(request=self.number, status=raw.status))
        body, fault = self._read_body(raw)
        response = self.protocol.parse_response(self.request, body, lost=fault is not None)
        return self.record_answer(response, fault)

    def for_agent(self, body: bytes) -> bytes:
        """Return a real response's bytes without the token counts that only we asked for."""
        return self.protocol.strip_added_usage(self.request, body)

    def _amend_request(self, **changes: Any) -> None:
        event = self.recorder.events[self.number - 1]
        if isinstance(event, ModelRequest):
            self.recorder.events[self.number - 1] = replace(event, **changes)

    def _read_body(self, raw: RawResponse) -> tuple[dict[str, Any], _Fault | None]:
        """Return the body as if it had not been streamed, and what went wrong with it, if anything."""
        body = decode_json(raw.body)
        if isinstance(body, dict) and not raw.cut:
            return body, None
        if not self.request.stream:
            return {}, "cut_stream" if raw.cut else "malformed"
        events = self.request.codec.decode(raw.body)
        joined = self.protocol.join_stream(events)
        if any(self.protocol.is_error_event(event) for event in events):
            return joined.body, "stream_error"
        if not joined.is_complete:
            return joined.body, "cut_stream"
        return joined.body, None


def _describe_refusal(body: bytes) -> str:
    """Return a refusal's message, with its code if that says that an agent may recover from it."""
    message = read_error_message(body)
    cause = recoverable_cause(decode_text(body))
    return f"{message} ({cause})" if cause and not recoverable_cause(message) else message


class ResponseSource(Protocol):
    """Where a case's model responses come from: its script, a recording or a real provider."""

    validates_requests: bool
    """Whether our own rules may reject a request. A real provider decides that for itself."""

    async def respond(self, exchange: Exchange) -> Response:
        """Return the response to one model request, and see that it is recorded."""

    def finish(self) -> None:
        """Record what was left unused, after a conversation that ran to its end."""
