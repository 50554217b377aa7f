"""JSON over HTTP."""

import json
from email.message import Message
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen


class Response(NamedTuple):
    """`status` is None if no whole answer came, and `body` is None if it wasn't JSON."""

    status: int | None
    headers: Message
    body: Any


def send(url: str, body: Any = None, *, timeout: float, headers: dict[str, str] | None = None) -> Response:
    """A POST of `body`, or without one a GET."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"content-type": "application/json", **(headers or {})})
    try:
        with _open(request, timeout) as answer:
            return Response(answer.status, answer.headers, _parse(answer.read()))
    except (OSError, HTTPException):
        return Response(None, Message(), None)


def _open(request: Request, timeout: float) -> Any:
    try:
        return urlopen(request, timeout=timeout)
    except HTTPError as answer:
        return answer


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        return None
