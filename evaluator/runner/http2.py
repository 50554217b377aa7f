"""Serves cleartext HTTP/2, with which the AWS SDK for JavaScript opens every connection to Bedrock."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast
from urllib.parse import unquote

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import ProtocolError
from starlette.types import ASGIApp, Message

from evaluator._util.http import BODY, DROP_CONNECTION, MAX_BODY_BYTES


@dataclass
class _Stream:
    """One request, and what is left to send of its response."""

    headers: list[tuple[bytes, bytes]]
    body: bytearray = field(default_factory=bytearray)
    is_dispatched: bool = False
    unsent: bytearray = field(default_factory=bytearray)
    has_last_piece: bool = False
    closed: asyncio.Event = field(default_factory=asyncio.Event)


class _GracefulConnection(H2Connection):
    """Lets responses finish after the client's GOAWAY, which Node sends as soon as one has begun.

    h2 would refuse to send any more. The client closes the socket once it has the rest.
    """

    def _receive_goaway_frame(self, frame: Any) -> tuple[list[Any], list[events.Event]]:
        return [], []


class Http2Connection(asyncio.Protocol):
    """Hands each complete request to an ASGI application, with the keys of `extra_scope` in its scope."""

    def __init__(self, app: ASGIApp, extra_scope: dict[str, Any], on_close: Callable[[], None]) -> None:
        self._app = app
        self._extra_scope = extra_scope
        self._on_close = on_close
        self._h2 = _GracefulConnection(H2Configuration(client_side=False))
        self._streams: dict[int, _Stream] = {}
        self._tasks: set[asyncio.Future[None]] = set()

    def has_partial_request(self) -> bool:
        """Whether a request has begun that the application doesn't have yet."""
        return any(not stream.is_dispatched for stream in self._streams.values())

    def is_answering(self) -> bool:
        """Whether a response is due. A GET for events, as MCP clients keep open, is never complete."""
        requests = (dict(stream.headers) for stream in self._streams.values())
        return any(
            headers[b":method"] != b"GET" or b"text/event-stream" not in headers.get(b"accept", b"")
            for headers in requests
        )

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._h2.initiate_connection()

    def connection_lost(self, exc: Exception | None) -> None:
        for stream_id in list(self._streams):
            self._close_stream(stream_id)
        self._on_close()

    def data_received(self, data: bytes) -> None:
        try:
            for event in self._h2.receive_data(data):
                self._handle(event)
        except ProtocolError:
            self._flush()
            self._transport.close()
        else:
            self._flush()

    def _handle(self, event: events.Event) -> None:
        if isinstance(event, events.RequestReceived):
            self._streams[event.stream_id] = _Stream(list(event.headers))
        elif isinstance(event, events.DataReceived):
            body = self._streams[event.stream_id].body
            if len(body) <= MAX_BODY_BYTES:
                body += event.data
            self._h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
        elif isinstance(event, events.StreamEnded):
            task = asyncio.ensure_future(self._serve(event.stream_id, self._streams[event.stream_id]))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        elif isinstance(event, events.StreamReset):
            self._close_stream(event.stream_id)

    async def _serve(self, stream_id: int, stream: _Stream) -> None:
        stream.is_dispatched = True

        async def receive() -> Message:
            # The body is in the scope already, so only the end is left to report.
            await stream.closed.wait()
            return {"type": "http.disconnect"}

        try:
            await self._app(self._build_scope(stream), receive, partial(self._send, stream_id))
        except Exception:
            self._transport.close()  # Or the client would wait for ever.
            raise

    def _build_scope(self, stream: _Stream) -> dict[str, Any]:
        fields = dict(stream.headers)
        path, _, query = fields.get(b":path", b"").partition(b"?")
        headers = [header for header in stream.headers if not header[0].startswith(b":")]
        return {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.3"},
            "http_version": "2",
            "method": fields[b":method"].decode("latin-1"),
            "scheme": "http",
            "root_path": "",
            "path": unquote(path),
            "raw_path": path,
            "query_string": query,
            "headers": [(b"host", fields.get(b":authority", b"")), *headers],
            "server": self._transport.get_extra_info("sockname"),
            "client": self._transport.get_extra_info("peername"),
            BODY: bytes(stream.body),
            DROP_CONNECTION: self._transport.close,
            **self._extra_scope,
        }

    async def _send(self, stream_id: int, message: Message) -> None:
        stream = self._streams.get(stream_id)
        if stream is None:  # The client has gone.
            return
        if message["type"] == "http.response.start":
            with suppress(ProtocolError):
                status = (b":status", b"%d" % message["status"])
                self._h2.send_headers(stream_id, [status, *message.get("headers", ())])
        else:
            stream.unsent += message.get("body", b"")
            stream.has_last_piece = not message.get("more_body")
        self._flush()

    def _flush(self) -> None:
        """Send as much of each response as the client's window allows. More follows when that grows."""
        for stream_id, stream in list(self._streams.items()):
            try:
                self._send_body(stream_id, stream)
            except ProtocolError:  # The client has closed the stream or the connection.
                self._close_stream(stream_id)
        if (data := self._h2.data_to_send()) and not self._transport.is_closing():
            self._transport.write(data)

    def _send_body(self, stream_id: int, stream: _Stream) -> None:
        while stream.unsent:
            size = min(self._h2.local_flow_control_window(stream_id), self._h2.max_outbound_frame_size)
            if size <= 0:
                return
            self._h2.send_data(stream_id, bytes(stream.unsent[:size]))
            del stream.unsent[:size]
        if stream.has_last_piece:
            self._h2.end_stream(stream_id)
            self._close_stream(stream_id)

    def _close_stream(self, stream_id: int) -> None:
        if stream := self._streams.pop(stream_id, None):
            stream.closed.set()
