"""The tools over plain HTTP: `GET /tools`, `POST /tools/NAME` and the suite's REST routes."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator._util.http import BodyTooLarge, Hang, broken_json, json_response, read_body
from evaluator._util.json import shorten, utf8
from evaluator.suite.config.suite import FixedResponse
from evaluator.suite.config.tool import is_built_in
from evaluator.tools.backend import FAILURES, Backend
from evaluator.tools.rest import (
    MAX_TEXT_ARGUMENTS,
    RouteMatch,
    find_route,
    parse_body,
    path_parts,
    rest_arguments,
)
from evaluator.trace import ToolCall

_STATUSES_WITHOUT_BODY = (204, 304)
_STATUS_BY_ERROR_CODE = {
    "INVALID_ARGUMENTS": 400,
    "PERMISSION_DENIED": 403,
    "UNKNOWN_TOOL": 404,
    "EVALUATION_ERROR": 500,
    "INTERNAL_ERROR": 500,
    "SERVICE_UNAVAILABLE": 503,
    "TIMEOUT": 504,
}


async def serve_tools(backend: Backend, request: Request, path: str) -> Response:
    """Respond to a request for `path`, which is below the backend's URL."""
    method = request.method
    parts = path_parts(request)
    if not is_built_in(method, parts) and (match := find_route(backend.case.suite.config, method, parts)):
        return await _serve_route(backend, request, match)
    if method == "GET" and path.rstrip("/") == "/tools":
        return json_response(
            [
                {"name": offer.name, "description": offer.description, "parameters": offer.parameters}
                for offer in backend.list_for_agent()
            ]
        )
    args = await _read_arguments(request)
    if method == "POST" and path.startswith("/tools/"):
        call = backend.call(path.removeprefix("/tools/").rstrip("/"), args, "http")
        await backend.wait_for_answer(call)
    else:
        call = backend.refuse_route(method, path, args)
    return _call_response(call, {"status": "ok", "content": call.result})


def is_tool_request(backend: Backend, request: Request) -> bool:
    """Whether the request is for one of the suite's routes, or one of the two that every suite has."""
    parts = path_parts(request)
    if is_built_in(request.method, parts):
        return True
    return find_route(backend.case.suite.config, request.method, parts) is not None


async def _serve_route(backend: Backend, request: Request, match: RouteMatch) -> Response:
    target = match.target
    if isinstance(target, FixedResponse):
        return _raw_response(target.body if target.has("body") else "", target.status)
    try:
        schema = backend.case.suite.tools[target].parameters
        args = rest_arguments(request, await _read_text(request), match.path_args, schema)
    except BodyTooLarge as error:
        args = str(error)
    call, outcome = backend.call_with_outcome(target, args, "rest")
    await backend.wait_for_answer(call)
    if outcome.is_body:
        usual_status = 200 if call.ok else _error_status(call)
        return _raw_response(call.result, outcome.status or usual_status)
    return _call_response(call, call.result, outcome.status)


async def _read_text(request: Request) -> str:
    return (await read_body(request)).decode(errors="replace").removeprefix("\ufeff")


async def _read_arguments(request: Request) -> Any:
    """Read the body as JSON. Anything else comes back as text, which the backend then refuses."""
    try:
        text = await _read_text(request)
    except BodyTooLarge as error:
        return str(error)
    args = parse_body(text)
    return shorten(args, MAX_TEXT_ARGUMENTS) if isinstance(args, str) else args


def _call_response(call: ToolCall, success_body: Any, status: int | None = None) -> Response:
    """Build the response to a call: its fault, its success or its error."""
    if call.fault == "hang":
        return Hang()
    if call.fault == "malformed":
        return Response(broken_json({"status": "ok", "content": {}}), media_type="application/json")
    if call.ok:
        return _json_response(success_body, status or 200)
    return _json_response(error_object(call), status or _error_status(call))


def error_object(call: ToolCall) -> dict[str, Any]:
    """Return what the agent is sent for a call that failed."""
    return {"status": "error", "error_code": call.error_code, "content": call.result}


def _error_status(call: ToolCall) -> int:
    """Choose the HTTP status of a failed call, by its code or else by the kind of its fault."""
    code = call.error_code or ""
    if code in _STATUS_BY_ERROR_CODE:
        return _STATUS_BY_ERROR_CODE[code]
    if code.endswith("NOT_FOUND"):
        return 404
    if call.fault in FAILURES:
        return _STATUS_BY_ERROR_CODE.get(FAILURES[call.fault].code, 500)
    return 422


def _raw_response(body: Any, status: int) -> Response:
    """Send a body as the suite wrote it. Text stays text, so that it can be XML or an error page."""
    if isinstance(body, str) and status not in _STATUSES_WITHOUT_BODY:
        return Response(utf8(body), status, media_type="text/plain")
    return _json_response(body, status)


def _json_response(value: Any, status: int) -> Response:
    if status in _STATUSES_WITHOUT_BODY:
        return Response(status_code=status)
    return json_response(value, status)
