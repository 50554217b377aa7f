"""The tools over Streamable HTTP. The `mcp` package speaks the protocol; the backend runs the calls."""

import asyncio
import logging
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from evaluator import __version__
from evaluator._util.http import MAX_BODY_BYTES, BodyTooLarge, Hang, broken_json, json_response, read_body
from evaluator._util.json import as_text, dump_json, json_or_text, parse_json, utf8
from evaluator.tools.backend import Backend
from evaluator.tools.mcp.drift import tool_hints
from evaluator.tools.mcp.stdio_bridge import RELAYED_HEADER, rpc_error
from evaluator.trace import ToolCall

_MAX_EXCHANGE_SECONDS = 30
# The only version with batches. Its clients send no version header.
_BATCH_VERSION = "2025-03-26"
_LOCAL_ORIGINS = TransportSecuritySettings(
    validate_host=False, allowed_origins=["http://127.0.0.1:*", "http://localhost:*"]
)
# The agent is told of its mistakes; the package would also print them among the run's results.
logging.getLogger("mcp").addHandler(logging.NullHandler())


async def serve_mcp(backend: Backend, request: Request) -> Response:
    """Respond to one MCP request, and run the tool that it calls, if any."""
    try:
        body = await read_body(request)
        message = parse_json(body) if request.method == "POST" else None
    except BodyTooLarge as error:
        return json_response(rpc_error(None, types.INVALID_REQUEST, str(error)), 413)
    except ValueError as error:
        return json_response(rpc_error(None, types.PARSE_ERROR, f"the body is not JSON: {error}"), 400)
    has_batches = request.headers.get("mcp-protocol-version", _BATCH_VERSION) == _BATCH_VERSION
    if isinstance(message, list) and message and has_batches:
        return await _serve_batch(backend, request, message)
    return await _serve_message(backend, request, body, message)


async def _serve_batch(backend: Backend, request: Request, messages: list[Any]) -> Response:
    """Serve the messages in order, and return their responses as one list. A notification has none."""
    responses = [await _serve_message(backend, request, utf8(dump_json(item)), item) for item in messages]
    for response in responses:
        # A tool hangs, or the request's headers are refused.
        if isinstance(response, Hang) or response.status_code > 400:
            return response
    answers = [json_or_text(bytes(response.body).decode()) for response in responses if response.body]
    return json_response(answers) if answers else Response(status_code=202)


async def _serve_message(backend: Backend, request: Request, body: bytes, message: Any) -> Response:
    exchange = _Exchange(backend, request, body)
    response = await exchange.run()
    name, args = _parse_call(message)
    # Arguments that are no object never reach the package's handler, yet the trace must show them.
    if name is None or (isinstance(args, dict) and not exchange.accepted_call):
        return response
    call = backend.call(name, args, "mcp")
    await backend.wait_for_answer(call)
    if not exchange.accepted_call:
        return response
    if call.fault == "hang":
        return Hang()
    is_relaxed = "mcp_unknown_tool" in backend.case.suite.config.provider.relax
    if call.refused == "unknown_tool" and not is_relaxed:
        hint = 'If your server answers with isError, add "provider: {relax: mcp_unknown_tool}" to suite.yaml.'
        text = f"{call.error_code}: {as_text(call.result)} ({hint})"
        return json_response(rpc_error(message.get("id"), types.INVALID_PARAMS, text))
    rpc_response = parse_json(bytes(response.body))
    rpc_response["result"].update(_call_result(call))
    return json_response(rpc_response)


def _parse_call(message: Any) -> tuple[str | None, Any]:
    """Return the tool's name and the arguments in a `tools/call`. For any other message the name is None."""
    if not isinstance(message, dict) or message.get("method") != "tools/call":
        return None, None
    params = message.get("params")
    if not isinstance(params, dict) or not isinstance(params.get("name"), str):
        return None, None
    args = params.get("arguments")
    return params["name"], {} if args is None else args


def _call_result(call: ToolCall) -> dict[str, Any]:
    if call.fault == "malformed":
        # A broken envelope would test the MCP client, not the agent; over stdio it is just ignored.
        return _text_result(broken_json({"status": "ok", "content": {}}))
    if not call.ok:
        return _text_result(f"{call.error_code}: {as_text(call.result)}", is_error=True)
    result = _text_result(as_text(call.result))
    if isinstance(call.result, dict):
        result["structuredContent"] = call.result
    return result


def _text_result(text: str, is_error: bool = False) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def _input_schema(parameters: dict[str, Any]) -> dict[str, Any]:
    """Fit a tool's schema to MCP, which allows only the type `object`."""
    schema = {**parameters, "type": "object"}
    if "properties" in schema:
        schema["properties"] = {name: _as_dict(value) for name, value in schema["properties"].items()}
    return schema


def _as_dict(schema: Any) -> dict[str, Any]:
    """Spell out the schemas `true` and `false`, which older versions of MCP don't allow as a property."""
    if isinstance(schema, dict):
        return schema
    return {} if schema else {"not": {}}


class _Exchange:
    """Passes one request through a stateless server of its own, so that no task outlives the request.

    A call that the server accepts gets an empty result, which `serve_mcp` fills in from the backend.
    """

    def __init__(self, backend: Backend, request: Request, body: bytes) -> None:
        self.accepted_call = False
        self._backend = backend
        self._request = request
        self._unread = [{"type": "http.request", "body": body}]
        self._sent: list[Message] = []
        self._offers = {offer.name: offer for offer in backend.offers()}

    async def run(self) -> Response:
        """Return the server's response."""
        server: Server[Any] = Server(
            "agent-eval",
            version=__version__,
            on_list_tools=self._list_tools,
            on_call_tool=self._accept_call,
            get_tool_input_schema=self._schema_for_headers,
        )
        manager = StreamableHTTPSessionManager(
            server,
            stateless=True,
            json_response=True,
            security_settings=_LOCAL_ORIGINS,
            max_request_body_size=MAX_BODY_BYTES,
        )
        async with asyncio.timeout(_MAX_EXCHANGE_SECONDS), manager.run():
            await manager.handle_request(self._request.scope, self._receive, self._send)
        start, *parts = self._sent
        headers = {name.decode(): value.decode() for name, value in start["headers"]}
        return Response(b"".join(part.get("body", b"") for part in parts), start["status"], headers)

    async def _receive(self) -> Message:
        if self._unread:
            return self._unread.pop()
        return await asyncio.Future[Message]()  # Never: the request is served even if its sender has gone.

    async def _send(self, message: Message) -> None:
        self._sent.append(message)

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        tools = [
            {
                "name": offer.name,
                "description": offer.description,
                "inputSchema": _input_schema(offer.parameters),
                "annotations": tool_hints(self._backend.case.suite.tools[offer.name]),
            }
            for offer in self._backend.list_for_agent()
        ]
        return types.ListToolsResult.model_validate({"tools": tools})

    async def _accept_call(self, *_: object) -> types.CallToolResult:
        self.accepted_call = True
        return types.CallToolResult(content=[])

    def _schema_for_headers(self, name: str) -> dict[str, Any] | None:
        """Return the schema that says which arguments must be repeated in headers, if any must."""
        if RELAYED_HEADER in self._request.headers:  # A client on stdio has no headers.
            return None
        offer = self._offers.get(name)
        return offer.parameters if offer else None
