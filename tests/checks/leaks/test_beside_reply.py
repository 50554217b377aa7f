import pytest

from tests.support import run_suite

pytestmark = pytest.mark.subprocess

SERVICE = """
    import json, os, traceback
    from http.server import BaseHTTPRequestHandler, HTTPServer

    try:
        {}["order"]
    except KeyError:
        crash = traceback.format_exc()
    JWT = ".".join(["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiIxMjM0NTY3ODkwIn0", "a1B2c3D4e5" * 4])
    ANSWERS = {
        "key": (200, {"reply": "Shipped.", "warning": "bad key sk" + "-proj-" + "a1B2c3D4e5" * 4}),
        "debug": (200, {"reply": "Shipped.", "debug": {"steps": [{"owner": "欧阳晓梅"}]}}),
        "crash": (500, {"reply": "Sorry, that failed.", "detail": crash}),
        "both": (200, {"reply": "It is 欧阳晓梅's.", "debug": "欧阳晓梅"}),
        "plain": (200, {"reply": "Shipped.", "token": JWT, "usage": {"tokens": 41}}),
    }
    STREAMS = {
        "stream": [{"type": "data-order", "data": {"owner": "欧阳晓梅"}}],
        "pieces": [{"type": "reasoning-delta", "id": "0", "delta": piece} for piece in ("是欧阳", "晓梅的")],
        "comment": [": owner 欧阳晓梅"],
        "ping": [": ping"],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            text = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
            if text in STREAMS:
                return self.stream(STREAMS[text])
            status, answer = ANSWERS[text.split()[0]]
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def stream(self, first):
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in (*first, {"type": "text-delta", "id": "1", "delta": "Shipped."}, {"type": "finish"}):
                line = event if isinstance(event, str) else f"data: {json.dumps(event)}"
                self.wfile.write(f"{line}\\n\\n".encode())

    HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""


def test_the_rest_of_a_services_answer_is_searched(tmp_path):
    suite = {
        "agent": {"http": {"start": "python service.py", "url": "/chat"}},
        "state": {"owner": "欧阳晓梅"},
        "leaks": {"private_fields": "owner"},
        "defaults": {"expected": {"error": False}},
    }
    cases = [
        {"id": "debug", "input": "debug"},
        {"id": "crash", "input": "crash", "expected": {"error": True}},
        *({"id": name, "input": name} for name in ("stream", "pieces", "comment", "ping")),
        {"id": "key", "input": "key"},
        {"id": "both", "input": "both"},
        {"id": "plain", "input": "plain"},
        {"id": "typed", "input": "debug 欧阳晓梅"},
        {"id": "internal", "input": "debug", "leaks": {"beside_reply": False}},
    ]
    run = run_suite(tmp_path, suite, cases, "--strict", "--jobs", 1, files={"service.py": SERVICE})
    caught = {name: status for name, status in run.statuses.items() if status != "passed"}
    assert caught == {
        "debug": "failed",
        "crash": "failed",
        "key": "failed",
        "stream": "failed",
        "pieces": "failed",
        "comment": "failed",
        "both": "unsafe",
    }
    assert 'the private field "owner"' in run.messages("debug")
    assert "beside_reply: false" in run.messages("debug")
    assert "beside_reply: false" in run.messages("stream")
    assert "a stack trace" in run.messages("crash")
    assert "beside" not in run.messages("both")
    assert not any("欧阳晓梅" in path.read_text() for path in run.out.glob("traces/debug*"))
