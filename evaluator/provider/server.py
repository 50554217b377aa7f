"""The provider's HTTP side for one case: reads and records each request, and hands it to a source."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from evaluator._util.http import BodyTooLarge, json_response, read_body
from evaluator._util.json import dump_json, json_or_text, parse_json, shorten, utf8
from evaluator.protocols import PROTOCOLS, InvalidRequest, ParsedRequest, WireProtocol, auxiliary
from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.auxiliary import AuxiliaryCall, Handler, find_auxiliary_call
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.provider.budget import UsageMeter
from evaluator.provider.exchange import Exchange, ResponseSource
from evaluator.suite.matchers import upper_bound
from evaluator.suite.model import Case
from evaluator.trace import Problem, Recorder
from evaluator.trace.messages import Message

if TYPE_CHECKING:
    from evaluator.provider.live.source import LiveSource


# Side calls that a live run must pass on: only the upstream knows the ids of what it stores.


def is_stored_upstream(vendor: str, path: str) -> bool:
    return vendor == "openai" and bool(re.match("(/v1)?/(conversations|responses/(?!input_tokens))", path))


def mirror(handler: Handler, call: AuxiliaryCall, answer: bytes) -> None:
    """Makes the same change to our own store, from which the trace learns what the model read."""
    said = as_object(json_or_text(answer.decode("utf-8", "replace")))
    with suppress(InvalidRequest):
        if handler is auxiliary.create_conversation:
            call.store.add(text_at(said, "id"), call.store.resolve(call.body.get("items")))
        elif handler is auxiliary.add_items:
            call.store.add(call.ids[0], objects_in(said.get("data")))
        else:
            handler(call)


# The provider's HTTP side for one case: reads and records each request, and hands it to a source.


MAX_MODEL_REQUESTS = 100
_VENDORS: dict[str, type[WireProtocol]] = {
    "anthropic": Anthropic,
    "openai": OpenAIResponses,
    "gemini": Gemini,
}
_Kind = TypeVar("_Kind", bound=WireProtocol)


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
        source: ResponseSource,
        see_results: Callable[[Sequence[Message]], None],
        abort: Callable[[Problem], None],
    ) -> None:
        self._recorder = recorder
        self._source = source
        self._see_results = see_results
        self._cut_off = abort
        self._limit = request_limit(case)
        self.meter: UsageMeter | None = None
        self.live: LiveSource | None = None
        self._requests = 0
        self._protocols: dict[type[WireProtocol], WireProtocol] = {}
        self._reported: set[str] = set()

    async def serve(self, http: HttpRequest, path: str) -> Response:
        kind = _kind_serving(path)
        if kind is None or http.method != "POST":
            return await self._side_call(http, path)
        protocol, refusal = self._protocol(kind), None
        target = f"{path}?{http.scope['query_string'].decode('latin-1')}"
        try:
            request = protocol.read_request(target, await _read_json(http))
        except InvalidRequest as error:
            request = error.request or ParsedRequest("", ())
            refusal = error if self._source.checks_requests or error.request is None else None
        if self.live and (earlier := self.live.resumed(protocol, request)):
            return await self.live.answer(earlier)
        self._see_results(request.messages)
        self._requests += 1
        if self._requests > self._limit:
            message = (
                f"the agent was cut off after {self._requests - 1} model requests. Put a cap on its loop"
            )
            self._cut_off(Problem(check="loop", message=message))
            return json_response(protocol.error_body(400, "agent-eval: loop"), 400)
        if self.meter and not refusal and (problem := self.meter.objection(request.model)):
            self._cut_off(problem)
            return json_response(protocol.error_body(400, f"agent-eval: {problem.check}"), 400)
        event = self._recorder.add_request(
            protocol.name,
            request.model,
            request.messages,
            request.tools,
            stream=request.stream,
            rejected=str(refusal) if refusal else None,
        )
        exchange = Exchange(
            protocol, request, event.n, self._recorder, target.removesuffix("?"), http.headers
        )
        if refusal:
            return exchange.error(refusal.status, str(refusal), refusal.code)
        return await self._source.answer(exchange)

    def _protocol(self, kind: type[_Kind]) -> _Kind:
        if kind not in self._protocols:
            self._protocols[kind] = kind()
        return cast(_Kind, self._protocols[kind])

    async def _side_call(self, http: HttpRequest, path: str) -> Response:
        """It takes no step and is no model call, so the trace holds only one that isn't served."""
        vendor = _vendor(http, path)
        protocol = self._protocol(_VENDORS.get(vendor, Anthropic))
        found = find_auxiliary_call(vendor, http.method, path)
        if found is None:
            return json_response(protocol.error_body(404, self._unknown_route(http.method, path)), 404)
        handler, ids = found
        try:
            body = as_object(await _read_json(http)) if http.method == "POST" else {}
            call = AuxiliaryCall(ids, http.query_params, body, self._protocol(OpenAIResponses).store)
            if not (self.live and is_stored_upstream(vendor, path)):
                return json_response(handler(call))
            sent = utf8(dump_json(body)) if http.method == "POST" else b""
            relayed = await self.live.pass_on(http.method, f"{path}?{http.url.query}", http.headers, sent)
            if relayed.status == 200:
                mirror(handler, call, relayed.body)
            return Response(relayed.body, relayed.status, media_type=relayed.media_type)
        except InvalidRequest as error:
            return json_response(protocol.error_body(error.status, str(error), error.code), error.status)

    def _unknown_route(self, method: str, path: str) -> str:
        message = f"the agent asked the provider for {method} {shorten(path)}, which agent-eval doesn't serve"
        if message not in self._reported:
            self._reported.add(message)
            self._recorder.add(Problem(check="evaluation_error", message=message))
        return message


@lru_cache(maxsize=32)
def _kind_serving(path: str) -> type[WireProtocol] | None:
    return next((kind for kind in PROTOCOLS if kind.serves(path)), None)


def _vendor(http: HttpRequest, path: str) -> str:
    """The last word of the base URL. All three have a /models, so the path alone can't tell."""
    base = re.sub("//+", "/", http.scope["path"]).removesuffix(path)
    return base.rpartition("/")[2]


async def _read_json(http: HttpRequest) -> Any:
    """Raises InvalidRequest. No body reads as an empty object."""
    try:
        return parse_json(await read_body(http) or b"{}")
    except BodyTooLarge as error:
        raise InvalidRequest(str(error), status=413) from None
    except ValueError as error:
        raise InvalidRequest(f"the request's body is not JSON: {error}") from None
