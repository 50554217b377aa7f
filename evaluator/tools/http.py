"""The tools over plain HTTP: `GET /tools`, `POST /tools/NAME` and the suite's REST routes."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator._util.http import BodyTooLarge, Hang, broken_json, json_response, read_body
from evaluator._util.json import json_or_text, shorten, utf8
from evaluator.suite.config.suite import FixedAnswer
from evaluator.suite.config.tool import is_built_in
from evaluator.tools.backend import FAILURES, Backend
from evaluator.tools.rest import find_route, path_parts, rest_arguments
from evaluator.trace import ToolCall

_BODILESS = (204, 304)
_STATUSES = {
    "INVALID_ARGUMENTS": 400,
    "PERMISSION_DENIED": 403,
    "UNKNOWN_TOOL": 404,
    "EVALUATION_ERROR": 500,
    "INTERNAL_ERROR": 500,
    "SERVICE_UNAVAILABLE": 503,
    "TIMEOUT": 504,
}


def status_of(call: ToolCall) -> int:
    code = call.error_code or ""
    usual = _STATUSES.get(FAILURES[call.fault][0], 500) if call.fault in FAILURES else 422
    return _STATUSES.get(code) or (404 if code.endswith("NOT_FOUND") else usual)


def error_envelope(code: str | None, message: Any) -> dict[str, Any]:
    return {"status": "error", "error_code": code, "content": message}


async def _read_text(request: Request) -> str:
    return (await read_body(request)).decode(errors="replace").removeprefix("\ufeff")


async def read_arguments(request: Request) -> Any:
    """What isn't JSON comes back as text, which the backend then refuses."""
    try:
        text = await _read_text(request)
    except BodyTooLarge as error:
        return str(error)
    args = json_or_text(text) if text.strip() else {}
    return shorten(args, 2000) if isinstance(args, str) else args


def _json(value: Any, status: int) -> Response:
    return Response(status_code=status) if status in _BODILESS else json_response(value, status)


def _as_written(body: Any, status: int) -> Response:
    """Text goes out as it is, so that a suite can answer with XML or an error page."""
    if isinstance(body, str) and status not in _BODILESS:
        return Response(utf8(body), status, media_type="text/plain")
    return _json(body, status)


def respond(call: ToolCall, value: Any, status: int | None = None) -> Response:
    """`value` is the body of a success."""
    if call.fault == "hang":
        return Hang()
    if call.fault == "malformed":
        return Response(broken_json({"status": "ok", "content": {}}), media_type="application/json")
    if call.ok:
        return _json(value, status or 200)
    return _json(error_envelope(call.error_code, call.result), status or status_of(call))


async def _serve_route(
    backend: Backend, request: Request, target: str | FixedAnswer, in_path: dict[str, str]
) -> Response:
    if isinstance(target, FixedAnswer):
        return _as_written(target.body if target.has("body") else "", target.status)
    try:
        schema = backend.case.suite.tools[target].parameters
        args = rest_arguments(request, await _read_text(request), in_path, schema)
    except BodyTooLarge as error:
        args = str(error)
    call, told = backend.answer(target, args, "rest")
    if told.is_body:
        return _as_written(call.result, told.status or (200 if call.ok else status_of(call)))
    return respond(call, call.result, told.status)


def is_tool_request(backend: Backend, request: Request) -> bool:
    """Whether the request is for one of the suite's routes, or one of the two that every suite has."""
    parts = path_parts(request)
    if is_built_in(request.method, parts):
        return True
    return find_route(backend.case.suite.config, request.method, parts) is not None


async def serve_tools(backend: Backend, request: Request, path: str) -> Response:
    method, parts = request.method, path_parts(request)
    if not is_built_in(method, parts) and (found := find_route(backend.case.suite.config, method, parts)):
        return await _serve_route(backend, request, *found)
    if request.method == "GET" and path.rstrip("/") == "/tools":
        offers, backend.listed = backend.offers(), True
        return json_response(
            [{"name": o.name, "description": o.description, "parameters": o.parameters} for o in offers]
        )
    args = await read_arguments(request)
    if method == "POST" and path.startswith("/tools/"):
        call = backend.call(path.removeprefix("/tools/").rstrip("/"), args, "http")
    else:
        call = backend.refuse_route(method, path, args)
    return respond(call, {"status": "ok", "content": call.result})
