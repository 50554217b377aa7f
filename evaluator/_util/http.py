"""What the provider and the tool backend both need of HTTP, misbehaviour included."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from evaluator._util.json import dump_json, utf8

MAX_BODY_BYTES = 32 * 1024 * 1024
_BODY = "agent-eval.body"
DROP_CONNECTION = "agent-eval.drop"
"""The scope key under which the listener puts a function that cuts the connection."""


class BodyTooLarge(Exception):
    def __str__(self) -> str:
        return "the request's body is over the limit of 32 MB"


async def read_body(request: Request) -> bytes:
    """Raises BodyTooLarge. The listener hands a body over in one piece, cut off just past the limit."""
    if _BODY not in request.scope:
        request.scope[_BODY] = (await request.receive())["body"]
    body: bytes = request.scope[_BODY]
    if len(body) > MAX_BODY_BYTES:
        raise BodyTooLarge
    return body


def json_response(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(utf8(dump_json(value)), status, headers, "application/json")


def broken_json(value: Any) -> str:
    """The start of a value's JSON, which no parser accepts."""
    text = dump_json(value)
    return text[: len(text) // 2 or 1] if text[0] in '{["' else "{" + text


class Disconnect(Response):
    """Closes the connection, at once or after the first half of a body."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.body:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            half = self.body[: len(self.body) // 2]
            await send({"type": "http.response.body", "body": half, "more_body": True})
        scope[DROP_CONNECTION]()


class Hang(Response):
    """Never answers. It ends when the client gives up, or the case does."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
