"""HTTP helpers that the provider and the tool backend share, and the responses that inject faults."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from evaluator._util.json import dump_json, utf8

MAX_BODY_BYTES = 32 * 1024 * 1024
BODY = "agent-eval.body"
"""The scope key under which a request's body is kept once it has been read."""
DROP_CONNECTION = "agent-eval.drop"
"""The scope key under which the listener puts a function that closes the connection."""


class BodyTooLarge(Exception):
    """A request's body is longer than MAX_BODY_BYTES."""

    def __str__(self) -> str:
        return "the request's body is over the limit of 32 MB"


async def buffer_body(request: Request) -> None:
    """Read the body into the request's scope, unless it is there. Raises ClientDisconnect.

    A body that is too long is read to its end, so that the connection lives, but not all of it is kept.
    """
    if BODY in request.scope:
        return
    body = bytearray()
    has_more = True
    while has_more:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        if len(body) <= MAX_BODY_BYTES:
            body += message.get("body", b"")
        has_more = message.get("more_body", False)
    request.scope[BODY] = bytes(body)


async def read_body(request: Request) -> bytes:
    """Return the request's body, as often as it is asked for. Raises BodyTooLarge."""
    await buffer_body(request)
    body: bytes = request.scope[BODY]
    if len(body) > MAX_BODY_BYTES:
        raise BodyTooLarge
    return body


def json_response(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Build a response with the value as its JSON body."""
    return Response(utf8(dump_json(value)), status, headers, "application/json")


def broken_json(value: Any) -> str:
    """Return a damaged form of the value's JSON, which no parser accepts."""
    text = dump_json(value)
    if text[0] not in '{["':
        return "{" + text  # Half of a number would still be valid.
    return text[: len(text) // 2]


class Disconnect(Response):
    """Closes the connection, at once or after the first half of a body."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.body:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            half = self.body[: len(self.body) // 2]
            await send({"type": "http.response.body", "body": half, "more_body": True})
        scope[DROP_CONNECTION]()


class Hang(Response):
    """Never responds. It ends when the client gives up, or the case does."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
