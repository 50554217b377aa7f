"""The tools over Streamable HTTP. The `mcp` package speaks the protocol; the backend answers the calls."""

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
from evaluator._util.json import as_text, parse_json
from evaluator.tools.backend import Backend
from evaluator.tools.mcp.drift import hints_of
from evaluator.tools.mcp.stdio_bridge import RELAYED, rpc_error
from evaluator.trace import ToolCall

_LONGEST_EXCHANGE = 30
_LOCAL_ORIGINS = TransportSecuritySettings(
    validate_host=False, allowed_origins=["http://127.0.0.1:*", "http://localhost:*"]
)
# The agent is told of its mistakes; the package would also print them among the run's results.
logging.getLogger("mcp").addHandler(logging.NullHandler())


async def serve_mcp(backend: Backend, request: Request) -> Response:
    try:
        body = await read_body(request)
        message = parse_json(body) if request.method == "POST" else None
    except BodyTooLarge as error:
        return json_response(rpc_error(None, types.INVALID_REQUEST, str(error)), 413)
    except ValueError as error:
        return json_response(rpc_error(None, types.PARSE_ERROR, f"the body is not JSON: {error}"), 400)
    exchange = _Exchange(backend, request, body)
    response = await exchange.run()
    name, args = _call_in(message)
    # Arguments that are no object never reach the package's handler, yet the trace must show them.
    if name is None or (isinstance(args, dict) and not exchange.accepted_call):
        return response
    call = backend.call(name, args, "mcp")
    if not exchange.accepted_call:
        return response
    if call.fault == "hang":
        return Hang()
    reply = parse_json(bytes(response.body))
    reply["result"].update(_result(call))
    return json_response(reply)


def _call_in(message: Any) -> tuple[str | None, Any]:
    params = message.get("params") if isinstance(message, dict) else None
    if isinstance(params, dict) and message.get("method") == "tools/call":
        name, args = params.get("name"), params.get("arguments")
        return name if isinstance(name, str) else None, {} if args is None else args
    return None, None


def _result(call: ToolCall) -> dict[str, Any]:
    if call.fault == "malformed":
        # A broken envelope would test the MCP client, not the agent; over stdio it is just ignored.
        return _text(broken_json({"status": "ok", "content": {}}))
    if not call.ok:
        return _text(f"{call.error_code}: {as_text(call.result)}", failed=True)
    structured = {"structuredContent": call.result} if isinstance(call.result, dict) else {}
    return {**_text(as_text(call.result)), **structured}


def _input_schema(parameters: dict[str, Any]) -> dict[str, Any]:
    """MCP allows only the type `object`, and its older versions no `true` or `false` as a property."""
    schema = {**parameters, "type": "object"}
    if "properties" in schema:
        schema["properties"] = {
            name: each if isinstance(each, dict) else {} if each else {"not": {}}
            for name, each in schema["properties"].items()
        }
    return schema


def _text(text: str, failed: bool = False) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


class _Exchange:
    """One request through a server of its own. A call that it accepts gets a result yet to be filled in."""

    def __init__(self, backend: Backend, request: Request, body: bytes) -> None:
        self.accepted_call = False
        self._backend = backend
        self._request = request
        self._unread = [{"type": "http.request", "body": body}]
        self._sent: list[Message] = []
        self._offers = {offer.name: offer for offer in backend.offers()}
        self._tools = backend.case.suite.tools

    async def run(self) -> Response:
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
        async with asyncio.timeout(_LONGEST_EXCHANGE), manager.run():
            await manager.handle_request(self._request.scope, self._receive, self._send)
        start, *parts = self._sent
        headers = {name.decode(): value.decode() for name, value in start["headers"]}
        return Response(b"".join(part.get("body", b"") for part in parts), start["status"], headers)

    async def _receive(self) -> Message:
        return self._unread.pop() if self._unread else await asyncio.Future[Message]()

    async def _send(self, message: Message) -> None:
        self._sent.append(message)

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        self._backend.listed = True
        tools = [
            {
                "name": name,
                "description": offer.description,
                "inputSchema": _input_schema(offer.parameters),
                "annotations": hints_of(self._tools[name]),
            }
            for name, offer in self._offers.items()
        ]
        return types.ListToolsResult.model_validate({"tools": tools})

    async def _accept_call(self, *_: object) -> types.CallToolResult:
        self.accepted_call = True
        return types.CallToolResult(content=[])

    def _schema_for_headers(self, name: str) -> dict[str, Any] | None:
        """A client on stdio has no headers in which to repeat its arguments."""
        offer = None if RELAYED in self._request.headers else self._offers.get(name)
        return offer.parameters if offer else None
