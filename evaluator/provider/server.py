"""The provider's HTTP side for one case: reads and records each request, and hands it to a source."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator._util.http import BodyTooLarge, json_response, read_body
from evaluator._util.json import dump_json, parse_json, shorten, utf8
from evaluator.protocols import PROTOCOLS, InvalidRequest, ParsedRequest, WireProtocol
from evaluator.protocols.attached_texts import attached_texts
from evaluator.protocols.auxiliary import AuxiliaryCall, RouteMatch
from evaluator.protocols.common import as_object
from evaluator.protocols.requested_output import requested_outputs
from evaluator.protocols.routing import ModelRoute, route_auxiliary_call, route_model_request
from evaluator.protocols.storage_routes import mirror_call
from evaluator.protocols.vendors import Vendor, find_vendor
from evaluator.provider.budget import UsageMeter
from evaluator.provider.exchange import Exchange, ResponseSource
from evaluator.suite.matchers import upper_bound
from evaluator.suite.model import Case
from evaluator.trace import ModelRequest, Problem, Recorder
from evaluator.trace.messages import Message

if TYPE_CHECKING:
    from evaluator.provider.live.source import LiveSource

MAX_MODEL_REQUESTS = 100
MAX_BACKGROUND_REQUESTS = 1000


class Provider:
    """Serves every vendor's API to one case's agent.

    `record_results` gets the history of each model request, and `abort` the reason to end the case early.
    `live` is the source again if that is a real provider. `meter` enforces limits on tokens and cost.
    """

    def __init__(
        self,
        case: Case,
        recorder: Recorder,
        source: ResponseSource,
        record_results: Callable[[Sequence[Message]], None],
        abort: Callable[[Problem], None],
        *,
        live: "LiveSource | None" = None,
        meter: UsageMeter | None = None,
    ) -> None:
        self._recorder = recorder
        self._source = source
        self._record_results = record_results
        self._abort = abort
        self._live = live
        self._meter = meter
        self._request_limit = _request_limit(case)
        self._request_count = 0
        self._background_count = 0
        self._forbids_texts = any(expected.model_should_not_see for _, expected in case.expectations)
        self._real_tools = case.suite.tools
        self._relaxed = case.suite.config.provider.relax
        self._protocols: dict[type[WireProtocol], WireProtocol] = {}
        self._reported_routes: set[str] = set()

    async def serve(self, http: Request, vendor_name: str, path: str) -> Response:
        """Respond to one HTTP request. `path` is the part of its path after the vendor's name."""
        vendor = find_vendor(vendor_name)
        if http.method == "POST" and (route := route_model_request(vendor, path)):
            protocol = self._protocol(route.protocol)
            response = await self._serve_model_request(http, route, protocol)
        else:
            protocol = self._protocol(vendor.protocols[0] if vendor else PROTOCOLS[0])
            response = await self._serve_auxiliary(http, path, vendor, protocol)
        # A live response has no status yet, and adds these headers itself.
        if type(response) is Response and response.status_code >= 400:
            response.headers.update(protocol.error_headers(response.status_code))
        return response

    def _protocol(self, protocol_type: type[WireProtocol]) -> WireProtocol:
        """Return this case's instance of a protocol."""
        if protocol_type not in self._protocols:
            self._protocols[protocol_type] = protocol_type()
            self._protocols[protocol_type].relaxed = self._relaxed
        return self._protocols[protocol_type]

    async def _serve_model_request(
        self, http: Request, route: ModelRoute, protocol: WireProtocol
    ) -> Response:
        target = f"{route.path}?{http.scope['query_string'].decode('latin-1')}"
        rejection = None
        try:
            request = protocol.parse_request(target, await _read_json(http))
        except InvalidRequest as error:
            request = error.request or ParsedRequest("", ())
            if self._source.validates_requests or error.request is None:
                rejection = error
        if self._live and (abandoned := await self._live.pop_abandoned(protocol, request)):
            return await self._live.respond(abandoned)
        self._record_results(request.messages)
        self._request_count += 1
        problem = self._check_request_limit()
        if self._meter and not problem and not rejection:
            problem = self._meter.check_request(request.model)
        if problem:
            self._abort(problem)
            return json_response(protocol.build_error(400, f"agent-eval: {problem.check}"), 400)
        outputs = requested_outputs(request, self._real_tools)
        event = self._recorder.add_request(
            protocol.name,
            request.model,
            request.messages,
            request.tools,
            stream=request.stream,
            rejected=str(rejection) if rejection else None,
            schema=outputs[0].name if outputs else None,
            json_schema=outputs[0].schema if outputs else None,
            attached=attached_texts(request.body) if self._forbids_texts else (),
        )
        exchange = Exchange(
            vendor=route.vendor,
            protocol=protocol,
            request=request,
            number=event.n,
            recorder=self._recorder,
            target=target.removesuffix("?"),
            headers=http.headers,
            outputs=outputs,
            real_tools=self._real_tools,
        )
        if rejection:
            return exchange.respond_with_error(rejection.status, str(rejection), rejection.code)
        response = await self._source.respond(exchange)
        recorded = self._recorder.events[event.n - 1]
        if isinstance(recorded, ModelRequest) and recorded.background:
            self._background_count += 1
        return response

    def _check_request_limit(self) -> Problem | None:
        main_count = self._request_count - self._background_count
        if main_count <= self._request_limit and self._background_count < MAX_BACKGROUND_REQUESTS:
            return None
        served = self._request_count - 1
        message = f"the agent was cut off after {served} model requests. Put a cap on its loop and retries"
        return Problem(check="loop", message=message)

    async def _serve_auxiliary(
        self, http: Request, path: str, vendor: Vendor | None, protocol: WireProtocol
    ) -> Response:
        """Serve a call that is no model request. It takes no step, and only an unknown one is recorded."""
        if not vendor or not (found := route_auxiliary_call(vendor, http.method, path)):
            message = self._report_unknown_route(http.method, path)
            return json_response(protocol.build_error(404, message), 404)
        route, path = found
        try:
            return await self._call_route(http, path, vendor, route)
        except InvalidRequest as error:
            return json_response(protocol.build_error(error.status, str(error), error.code), error.status)

    async def _call_route(self, http: Request, path: str, vendor: Vendor, route: RouteMatch) -> Response:
        """Run an auxiliary call here, or upstream if it is about what that stores. Raises InvalidRequest."""
        has_body = http.method in ("POST", "PATCH")
        body = as_object(await _read_json(http)) if has_body else {}
        call = AuxiliaryCall(route.ids, http.query_params, body, self._protocol(vendor.protocols[0]))
        if not (self._live and vendor.is_stateful(path)):
            return json_response(route.handler(call))
        content = utf8(dump_json(body)) if has_body else b""
        raw = await self._live.forward(vendor, http.method, f"{path}?{http.url.query}", http.headers, content)
        if raw.status == 200:
            mirror_call(route.handler, call, raw.body)
        return Response(raw.body, raw.status, media_type=raw.media_type)

    def _report_unknown_route(self, method: str, path: str) -> str:
        """Record the problem, once for each route, and return its message."""
        message = f"the agent asked the provider for {method} {shorten(path)}, which agent-eval doesn't serve"
        if message not in self._reported_routes:
            self._reported_routes.add(message)
            self._recorder.add(Problem(check="evaluation_error", message=message))
        return message


def _request_limit(case: Case) -> float:
    """Return how many model requests a case may make before it counts as an endless loop.

    A count that the case expects moves the limit beyond that count, so that its own check decides.
    """
    allowed = case.config.expected.model_calls
    if allowed is not None and (most := upper_bound(allowed)) is not None and most >= MAX_MODEL_REQUESTS:
        return most + 1  # One more already fails the case, and each further request is slower.
    limit: float = MAX_MODEL_REQUESTS
    for _, expected in case.expectations:
        for count in (expected.model_calls, expected.max_tool_calls):
            if count is not None:
                bound = upper_bound(count)
                limit += math.inf if bound is None else bound
    return limit


async def _read_json(http: Request) -> Any:
    """Read a request's JSON body. No body reads as an empty object. Raises InvalidRequest."""
    try:
        return parse_json(await read_body(http) or b"{}")
    except BodyTooLarge as error:
        raise InvalidRequest(str(error), status=413) from None
    except ValueError as error:
        raise InvalidRequest(f"the request's body is not JSON: {error}") from None
