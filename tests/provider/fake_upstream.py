"""A stand-in for the real providers, on loopback: every protocol, streamed and not.

    with Upstream([Turn(calls=[("look", {"id": 1})]), Turn("Done")]) as upstream:
        run_suite(folder, {"agent": ..., "live": upstream.live}, cases, "--model", "live", env=NO_KEYS)
        upstream.seen[0].body

`turns` is a list, whose last one repeats, or a function from a `Seen` to a `Turn`.
"""

import json
import secrets
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from evaluator.protocols import InvalidRequest, ModelResponse, ParsedRequest, all_protocols
from evaluator.protocols.auxiliary import OPENAI_ROUTES, AuxiliaryCall, match_route
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.protocols.storage_routes import GEMINI_STORAGE_ROUTES, OPENAI_STORAGE_ROUTES
from evaluator.protocols.stream_codecs import ServerSentEvents
from evaluator.protocols.vendors import KEY_VARIABLES
from evaluator.trace.messages import RequestedCall, Usage

NO_KEYS = dict.fromkeys(KEY_VARIABLES, "")
"""An environment that hides the keys of whoever runs the tests."""


@dataclass
class Turn:
    """`calls` are (name, arguments). `usage` is (input, output) or (input, output, cached).

    A `status` other than 200 is an error, with `text` as its message and `code` as its code.
    `fault` is disconnect (no answer), drop (half of one, then a broken connection),
    cut_stream (half a stream, closed cleanly) or stream_error.
    `chunks` are sent in place of the body. `delay` comes before the answer, `gap` after each chunk.
    """

    text: str = ""
    calls: list = field(default_factory=list)
    usage: tuple = (10, 5)
    stop: str | None = None
    status: int = 200
    code: str | None = None
    headers: dict = field(default_factory=dict)
    fault: str | None = None
    chunks: list | None = None
    delay: float = 0
    gap: float = 0
    reasoning: str = ""


@dataclass
class Seen:
    """`headers` have lower-case names. An auxiliary call has no `protocol` and no `request`."""

    method: str
    path: str
    headers: dict
    body: dict
    protocol: str | None = None
    request: ParsedRequest | None = None

    @property
    def has_results(self):
        """Whether the history ends in a tool's result."""
        return self.request.messages[-1].role == "tool"


class Upstream:
    """Ids differ from one instance to the next, as a real provider's do."""

    def __init__(self, turns=None):
        self.turns = turns or [Turn("Hello")]
        self.seen = []
        self.connections = 0
        self._answered = 0
        self._lock = threading.Lock()
        self._protocols = {kind: kind() for kind in all_protocols()}
        self._protocols[OpenAIResponses].store.new_id = lambda prefix: f"{prefix}_{secrets.token_hex(12)}"
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.upstream = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        urls = {"openai": f"{self.url}/v1", "anthropic": self.url, "gemini": self.url}
        self.live = {"upstreams": urls}
        """The suite's `live` key. It names all three, so that nothing reaches a real provider."""

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, seen):
        """The turn, the media type and the body's chunks."""
        target = unquote(seen.path).removeprefix("/openai")  # Azure's prefix.
        path = target.partition("?")[0]
        with self._lock:
            self.seen.append(seen)
            kind = next((kind for kind in all_protocols() if kind.serves(path)), None)
            if kind is None:
                return self._auxiliary_call(seen, path)
            protocol, seen.protocol = self._protocols[kind], kind.name
            try:
                seen.request = protocol.parse_request(target, seen.body)
            except InvalidRequest as error:
                turn = Turn(str(error), status=error.status, code=error.code)
            else:
                listed = not callable(self.turns)
                turn = self.turns[min(self._answered, len(self.turns) - 1)] if listed else self.turns(seen)
                self._answered += 1
            media_type, chunks = _body(protocol, seen.request, turn)
            return turn, media_type, turn.chunks or chunks

    def _auxiliary_call(self, seen, path):
        status, body = 404, {"error": {"message": "no such route"}}
        routes, kind = OPENAI_ROUTES | OPENAI_STORAGE_ROUTES, OpenAIResponses
        if "/cachedContents" in path:
            routes, kind = GEMINI_STORAGE_ROUTES, Gemini
        path = path.replace("/real-", "/")  # A real cache has another name than the mock's.
        if route := match_route(routes, seen.method, path):
            call = AuxiliaryCall(route.ids, {}, seen.body, self._protocols[kind])
            with suppress(InvalidRequest):
                status, body = 200, route.handler(call)
        if kind is Gemini and "name" in body:
            body["name"] = body["name"].replace("/", "/real-")
        return Turn(status=status), *_json(body)


def _json(value):
    return "application/json", [json.dumps(value).encode()]


def _body(protocol, request, turn):
    if turn.status != 200:
        return _json(protocol.build_error(turn.status, turn.text or None, turn.code))
    calls = tuple(
        RequestedCall(f"call_{secrets.token_hex(12)}", name, json.dumps(args)) for name, args in turn.calls
    )
    stop = turn.stop or ("tool_use" if calls else "end_turn")
    response = ModelResponse(
        turn.text, calls, stop, Usage(*turn.usage), lost=bool(turn.fault), reasoning=turn.reasoning
    )
    if not request.stream:
        media_type, (body,) = _json(protocol.build_body(request, response))
        return media_type, [body[: len(body) // 2] if turn.fault else body]
    codec = request.codec
    if not turn.fault:
        stream = codec.encode(protocol.build_stream(request, response))
    elif turn.fault == "stream_error":
        stream = codec.encode_failed(
            protocol.build_cut_stream(request, response), protocol.build_error_event()
        )
    else:
        stream = codec.encode_cut(protocol.build_cut_stream(request, response))
    if isinstance(codec, ServerSentEvents):
        return codec.media_type, codec.split_frames(stream)
    return codec.media_type, [stream[start : start + 50] for start in range(0, len(stream), 50)]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.upstream.connections += 1
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or b"{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        turn, media_type, chunks = self.server.upstream.respond(Seen(self.command, self.path, headers, body))
        time.sleep(turn.delay)
        if turn.fault != "disconnect":
            self.send_response(turn.status)
            for name, value in {"content-type": media_type, **turn.headers}.items():
                self.send_header(name, value)
            self.send_header("transfer-encoding", "chunked")
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
                if turn.gap:
                    time.sleep(turn.gap)
        if turn.fault in ("disconnect", "drop"):
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
        else:
            self.wfile.write(b"0\r\n\r\n")

    do_GET = do_PATCH = do_DELETE = do_POST
