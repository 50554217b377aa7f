import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from evaluator._util.json import dump_json, parse_json, utf8
from evaluator.protocols import PROTOCOLS, InvalidRequest, ModelResponse


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        wire = self.server
        protocol = next(each for each in wire.protocols if each.serves(self.path.partition("?")[0]))
        body = parse_json(self.rfile.read(int(self.headers["content-length"])))
        try:
            request = protocol.parse_request(self.path, body)
        except InvalidRequest as error:
            return self.send(error.status, protocol.build_error(error.status, str(error), error.code))
        wire.requests.append(request)
        if wire.status != 200:
            return self.send(wire.status, protocol.build_error(wire.status))
        if not request.stream:
            return self.send(200, protocol.build_body(request, wire.response))
        if not wire.fault:
            return self.send(200, request.codec.encode(protocol.build_stream(request, wire.response)))
        events = protocol.build_cut_stream(request, wire.response)
        if wire.fault == "error":
            return self.send(200, request.codec.encode_failed(events, protocol.build_error_event()))
        return self.send(200, request.codec.encode_cut(events))

    def send(self, status, payload):
        streamed = isinstance(payload, bytes)
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write(payload if streamed else utf8(dump_json(payload)))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def wire_server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def wire(wire_server):
    """Serves fresh protocol objects. A test sets `response`, `status` or `fault`, and reads `requests`."""
    wire_server.protocols = [protocol() for protocol in PROTOCOLS]
    wire_server.response, wire_server.status, wire_server.fault = ModelResponse("Done."), 200, None
    wire_server.requests = []
    return wire_server
