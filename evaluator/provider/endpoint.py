"""The provider's HTTP side for one case: reads and records each request, and hands it to a source."""

from collections.abc import Callable, Sequence

from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from evaluator.conversation import Message
from evaluator.jsontext import parse_json, shorten
from evaluator.protocols import PROTOCOLS, InvalidRequest, Protocol, Request
from evaluator.provider.exchange import AnswerSource, Exchange
from evaluator.suite.matching import upper_bound
from evaluator.suite.model import Case
from evaluator.trace import Problem, Recorder
from evaluator.wire import BodyTooLarge, json_response, read_body

MAX_MODEL_REQUESTS = 100


def request_limit(case: Case) -> float:
    """Where an endless loop is cut off. A stated count moves that beyond it, so its own check decides."""
    stated = [
        upper_bound(count)
        for _, expected in case.expectations
        for count in (expected.model_calls, expected.max_tool_calls)
        if count is not None
    ]
    return MAX_MODEL_REQUESTS + sum(float("inf") if bound is None else bound for bound in stated)


class Provider:
    def __init__(
        self,
        case: Case,
        recorder: Recorder,
        source: AnswerSource,
        see_results: Callable[[Sequence[Message]], None],
        cut_off: Callable[[Problem], None],
    ) -> None:
        self._recorder = recorder
        self._source = source
        self._see_results = see_results
        self._cut_off = cut_off
        self._limit = request_limit(case)
        self._requests = 0
        self._protocols: dict[type[Protocol], Protocol] = {}

    async def serve(self, http: HttpRequest, path: str) -> Response:
        kind = next((kind for kind in PROTOCOLS if kind.serves(path)), None)
        if kind is None or http.method != "POST":
            return self._unknown_route(f"{http.method} {shorten(path)}")
        if kind not in self._protocols:
            self._protocols[kind] = kind()
        protocol = self._protocols[kind]
        request, status, rejected = await self._read(protocol, http, path)
        self._see_results(request.messages)
        self._requests += 1
        if self._requests > self._limit:
            message = (
                f"the agent was cut off after {self._requests - 1} model requests. Put a cap on its loop"
            )
            self._cut_off(Problem(check="loop", message=message))
            return json_response(protocol.error_body(400, "agent-eval: loop"), 400)
        event = self._recorder.add_request(
            protocol.name,
            request.model,
            request.messages,
            request.tools,
            stream=request.stream,
            rejected=rejected,
        )
        exchange = Exchange(protocol, request, event.n, self._recorder)
        return exchange.error(status, rejected) if rejected else await self._source.answer(exchange)

    async def _read(
        self, protocol: Protocol, http: HttpRequest, path: str
    ) -> tuple[Request, int, str | None]:
        try:
            body = parse_json(await read_body(http))
        except BodyTooLarge as error:
            return Request("", ()), 413, str(error)
        except ValueError as error:
            return Request("", ()), 400, f"the request's body is not JSON: {error}"
        try:
            return protocol.read_request(path, body), 200, None
        except InvalidRequest as error:
            return error.request or Request("", ()), 400, str(error)

    def _unknown_route(self, route: str) -> Response:
        message = f"the agent asked the provider for {route}, which agent-eval doesn't serve"
        self._recorder.add(Problem(check="evaluation_error", message=message))
        return json_response({"type": "error", "error": {"type": "not_found_error", "message": message}}, 404)
