import json
import socket
import subprocess
import sys

import pytest

from tests.agents.programs import FILES, TOOLS, is_running, replies
from tests.support import cli_environment, run_suite, write

pytestmark = pytest.mark.subprocess

SERVICE = """
    import json, os, sys, time
    from http.server import BaseHTTPRequestHandler, HTTPServer
    import backend

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            text = body.get("input", body.get("q"))
            if text == "die":
                print("out of luck", file=sys.stderr)
                os._exit(5)
            if text == "hang":
                time.sleep(60)
            said = {"got": body, "pid": os.getpid(), "who": self.headers["x-user"]}
            said["status"] = backend.call("look")
            status, answer = {"fail": (503, {"detail": "busy"}), "odd": (200, {"other": 1})}.get(
                text, (200, {"reply": said, "data": [{"text": said}]})
            )
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    server = HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler)
    print("ready", flush=True)
    server.serve_forever()
"""
CALLS = {"must_call": {"name": "look", "times": 1}}
ALL = {"service.py": SERVICE, **FILES}


def case(name, expected=CALLS, **keys):
    return {"id": name, "input": name, "expected": dict(expected), **keys}


def said(run, name):
    return json.loads(replies(run, name)[0])


def test_a_started_service(tmp_path):
    http = {
        "start": "python service.py",
        "url": "http://127.0.0.1:{{ port }}/chat",
        "headers": {"x-user": "{{ context.user }}"},
        "body": {"q": "{{ input }}", "past": "{{ history }}"},
        "reply": "data.0.text",
    }
    error = {"error": True}
    cases = [case("a"), case("b"), case("fail", error), case("odd"), case("die", error), case("c")]
    cases += [case("hang", timeout=2), case("d")]
    suite = {"agent": {"http": http}, "tools": TOOLS, "defaults": {"context": {"user": "ana"}}}
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files=ALL)
    assert {name for name, status in run.statuses.items() if status != "passed"} == {"odd", "die", "hang"}
    assert (said(run, "a")["got"], said(run, "a")["who"]) == ({"q": "a", "past": []}, "ana")
    assert said(run, "a")["pid"] == said(run, "b")["pid"] != said(run, "c")["pid"]
    assert replies(run, "fail") == ['{"detail": "busy"}']
    assert 'nothing at "data.0.text"' in run.messages("odd")
    assert "exited with code 5" in run.messages("die")
    assert "out of luck" in run.messages("die")
    assert run.report["guard"] == "kernel"
    assert not any(is_running(said(run, name)["pid"]) for name in "acd")


@pytest.mark.parametrize(
    ("start", "words"),
    [("echo no key >&2; exit 1", "before it was ready"), ("echo no key >&2; sleep 60", "never listened")],
)
def test_a_service_that_never_gets_ready(tmp_path, start, words):
    suite = {"agent": {"http": {"start": ["sh", "-c", start], "url": "/chat"}}, "defaults": {"timeout": 3}}
    run = run_suite(tmp_path, suite, [case(name, {"error": True}) for name in "ab"], "--jobs", 1)
    assert run.statuses == {"a": "error", "b": "error"}
    assert "{{" not in run.messages("a")
    assert ("http://127.0.0.1:" in run.messages("a")) == (words == "never listened")
    assert all(words in run.messages(name) and "no key" in run.messages(name) for name in "ab")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_a_service_that_is_already_running(tmp_path):
    ours, theirs = free_port(), free_port()
    env = cli_environment({"PORT": str(theirs), "AGENT_EVAL_TOOLS_URL": f"http://127.0.0.1:{ours}/backend"})
    suite = {"agent": {"http": {"url": f"http://127.0.0.1:{theirs}/"}}, "tools": TOOLS}
    command = [sys.executable, "service.py"]
    with subprocess.Popen(command, cwd=write(tmp_path, ALL), env=env, stdout=subprocess.PIPE) as service:
        try:
            service.stdout.readline()
            run = run_suite(tmp_path, suite, [case("a"), case("b")], "--port", ours)
            assert (run.code, run.report["guard"]) == (0, "none"), run.text
            assert said(run, "a")["got"].keys() == {"input", "history", "context", "session"}
            assert said(run, "a")["got"]["session"] != said(run, "b")["got"]["session"]
            assert "Pass --port" in run_suite(tmp_path, suite, [case("a")]).stderr
            assert "can't listen" in run_suite(tmp_path, suite, [case("a")], "--port", theirs).stderr
            guarded = {**suite, "network": {"require_guard": True}}
            assert "can't be guarded" in run_suite(tmp_path, guarded, [case("a")], "--port", ours).stderr
        finally:
            service.kill()
    assert "gave no answer" in run_suite(tmp_path, suite, [case("a")], "--port", ours).messages("a")


def test_a_service_that_ends_after_its_reply_gets_a_warning(tmp_path):
    answer = "self.wfile.write(json.dumps(answer).encode())"
    files = {**ALL, "service.py": SERVICE.replace(answer, f"{answer}; os._exit(0)")}
    suite = {
        "agent": {"http": {"start": "python service.py", "url": "/chat"}, "settle": "2s"},
        "tools": TOOLS,
    }
    cases = [case("once"), case("meant", tolerate="unreported_error")]
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, "--strict", files=files)
    assert run.statuses == {"once": "failed", "meant": "passed"}
    assert "the service ended after its reply" in run.messages("once")
