"""One model request on its way to an answer."""

import typing
from collections.abc import Mapping
from dataclasses import dataclass

from starlette.responses import Response

from evaluator.protocols import ParsedRequest, WireProtocol
from evaluator.suite.source import UNKNOWN_SOURCE, Source
from evaluator.trace import ModelAnswer, Problem, ProblemKind, Recorder
from evaluator.wire import json_response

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
