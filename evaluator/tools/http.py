"""The tools over plain HTTP: `GET /tools` and `POST /tools/NAME`."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator.jsontext import json_or_text, shorten
from evaluator.tools.backend import Backend
from evaluator.tools.faults import FAILURES
from evaluator.trace import ToolCall
from evaluator.wire import BodyTooLarge, Hang, broken_json, json_response, read_body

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


async def read_arguments(request: Request) -> Any:
    """What isn't JSON comes back as text, which the backend then refuses."""
    try:
        text = (await read_body(request)).decode("utf-8-sig", "replace")
    except BodyTooLarge as error:
        return str(error)
    args = json_or_text(text) if text.strip() else {}
    return shorten(args, 2000) if isinstance(args, str) else args


def respond(call: ToolCall, value: Any) -> Response:
    """`value` is the body of a success."""
    if call.fault == "hang":
        return Hang()
    if call.fault == "malformed":
        return Response(broken_json({"status": "ok", "content": {}}), media_type="application/json")
    if call.ok:
        return json_response(value)
    return json_response(error_envelope(call.error_code, call.result), status_of(call))


async def serve_tools(backend: Backend, request: Request, path: str) -> Response:
    if request.method == "GET" and path.rstrip("/") == "/tools":
        offers = backend.offers()
        return json_response(
            [{"name": o.name, "description": o.description, "parameters": o.parameters} for o in offers]
        )
    if request.method == "POST" and path.startswith("/tools/"):
        name = path.removeprefix("/tools/").rstrip("/")
    else:
        name = f"{request.method} {path}"
    call = backend.call(name, await read_arguments(request), "http")
    return respond(call, {"status": "ok", "content": call.result})
