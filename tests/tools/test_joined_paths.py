"""An agent that joins an absolute path to the base URL, and so drops the base's own path."""

import json
import socket
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from evaluator.trace import ModelRequest, ToolCall
from tests.support import run_suite

pytestmark = pytest.mark.subprocess

CLIENT = """
import json, os, sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

base, asked = urlsplit(os.environ["AGENT_EVAL_TOOLS_URL"]), json.load(sys.stdin)
connection = HTTPConnection(base.netloc, timeout=30)
connection.request("GET", asked["path"] if asked["joined"] else base.path + asked["path"])
print(connection.getresponse().status)
"""
SUITE = {
    "agent": {"command": [sys.executable, "-S", "client.py"]},
    "tools": {"look": {"http": "GET /{first}/{second}"}},
}
OURS = ["backend", "mcp", "tools", "openai", "anthropic", "gemini", "reply", "stop", "0123456789ab"]
PATHS = [
    *((word, "7") for word in OURS),
    *(("teams", word) for word in OURS),
    ("backend", "backend"),
    ("123456789012", "backend"),
]


@pytest.mark.parametrize("joined", [True, False])
def test_a_path_may_hold_any_segment_that_we_use(tmp_path, joined):
    cases = [
        {"id": f"{a}-{b}", "input": {"path": f"/{a}/{b}", "joined": joined}, "expected": {"output": 200}}
        for a, b in PATHS
    ]
    run = run_suite(tmp_path, SUITE, cases, files={"client.py": CLIENT})
    assert run.statuses == {case["id"]: "passed" for case in cases}
    for a, b in PATHS:
        (call,) = run.trace(f"{a}-{b}").of(ToolCall)
        assert (call.name, call.args) == ("look", {"first": a, "second": b})


def test_a_service_that_is_already_running_may_join_paths_too(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    chat = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]})
    requests = [
        ("GET", "/orders/7", None),
        ("POST", "/tools/ping", "{}"),
        ("GET", "/backend/orders/8", None),
        ("GET", "/openai/models", None),  # It would fit the route.
        ("POST", "/v1/chat/completions", chat),
    ]
    statuses = []

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            for method, path, body in requests:
                with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
                    connection.request(method, path, body)
                    statuses.append(connection.getresponse().status)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"ok")

    with HTTPServer(("127.0.0.1", 0), Service) as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        suite = {
            "agent": {"http": {"url": f"http://127.0.0.1:{service.server_port}/"}},
            "tools": {**SUITE["tools"], "ping": {}},
        }
        case = {"id": "a", "input": "hi", "script": {"say": "ok"}, "expected": {"output": "ok"}}
        run = run_suite(tmp_path, suite, [case], "--port", port)
        service.shutdown()
    assert (run.code, statuses) == (0, [200] * len(requests)), run.text
    assert [(call.name, call.args) for call in run.trace("a").of(ToolCall)] == [
        ("look", {"first": "orders", "second": "7"}),
        ("ping", {}),
        ("look", {"first": "orders", "second": "8"}),
    ]
    assert len(run.trace("a").of(ModelRequest)) == 1
