"""Slips in setting an agent up: none is a clean pass, and each message names the hint."""

import pytest

from evaluator.checks import judge
from evaluator.trace import HeldBack, Reply, UserTurn
from tests.support import load_case, run_suite, trace_of

APP = """
    from starlette.applications import Starlette
    from starlette.exceptions import HTTPException
    from starlette.responses import JSONResponse
    from starlette.routing import Route

    async def chat(request):
        text = (await request.json())["input"]
        if text == "stock":
            raise HTTPException(404)
        if text == "own":
            return JSONResponse({"error": "no such room", "input": text}, 404)
        return JSONResponse({"data": {"answer": "No idea."}, "seen": [text] if text != "plain" else []})

    api = Starlette(routes=[Route("/chat", chat, methods=["POST"]), Route("/page", chat)])
"""
PATHS_IN_ERRORS = """
    import os, time
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_error(404, explain=f"Cannot POST {self.path} at {time.time()}")

    HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
ERROR = {"error": True}
BREAKFAST = {"response_should_include": "breakfast"}


def serve(folder, cases, **keys):
    http = {"start": "python -m uvicorn app:api --port {{ port }}", "url": "/chat", **keys}
    cases = [{"id": name, "input": name, "expected": dict(expected)} for name, expected in cases.items()]
    files = {"app.py": APP, "paths.py": PATHS_IN_ERRORS}
    return run_suite(folder, {"agent": {"http": http}}, cases, "--jobs", 1, files=files)


@pytest.mark.subprocess
def test_an_echo_is_no_reply_but_structured_output_and_the_agents_404_are(tmp_path):
    cases = {"plain": {"output": {"data": {"answer": "No idea."}, "seen": []}}, "stock": ERROR, "own": ERROR}
    run = serve(tmp_path, {**cases, "breakfast": BREAKFAST})
    assert run.statuses == {**dict.fromkeys(cases, "passed"), "breakfast": "error"}
    assert 'repeats the input at "seen.0"' in run.messages("breakfast")
    assert run.messages("breakfast").endswith('There is text at "data.answer"')


@pytest.mark.subprocess
def test_the_whole_body_can_be_asked_for(tmp_path):
    whole = {"data": {"answer": "No idea."}, "seen": ["breakfast"]}
    run = serve(tmp_path, {"breakfast": {"output": whole}}, reply=".")
    assert run.code == 0, run.text


@pytest.mark.subprocess
def test_a_wrong_reply_path_is_told_the_right_ones(tmp_path):
    run = serve(tmp_path, {"breakfast": BREAKFAST}, reply="data.text")
    assert run.statuses == {"breakfast": "error"}
    assert run.messages("breakfast").endswith('Write "reply: data.answer" in http')
    assert "No idea." in run.text
    assert "cut off" not in run.text
    assert "stderr" not in run.text


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"url": "/chatt"}, "/chatt (HTTP 404)"),
        ({"url": "/page"}, "/page (HTTP 405)"),
        ({"url": "/chatt", "start": "python paths.py"}, "/chatt (HTTP 404)"),
    ],
)
def test_a_wrong_url_is_never_an_expected_error(tmp_path, keys, words):
    run = serve(tmp_path, {"a": ERROR}, **keys)
    assert run.statuses == {"a": "error"}
    assert "failed to start" in run.messages("a")
    assert words in run.messages("a")


FUNCTIONS = """
    import ast

    def late(text):
        if text == "missing":
            import nowhere
        if text == "name":
            from os import nothing
        if text == "syntax":
            import garbled
        if text == "wrapped":
            raise ExceptionGroup("tasks", [ImportError("nowhere")])
        ast.literal_eval("1 +")

    def unfit(text, user):
        return text

    def stream(text):
        yield text
"""


def call(folder, target, inputs, **keys):
    files = {"mine.py": FUNCTIONS, "broken.py": "import nowhere\n", "garbled.py": "def (\n"}
    cases = [{"id": name, "input": name, "expected": dict(ERROR)} for name in inputs]
    return run_suite(folder, {"agent": {"python": target, **keys}}, cases, "--jobs", 1, files=files)


@pytest.mark.subprocess
@pytest.mark.parametrize("reuse", [False, True])
def test_an_import_that_fails_in_a_function_is_never_an_expected_error(tmp_path, reuse):
    broken = ["missing", "name", "syntax", "wrapped"]
    run = call(tmp_path, "mine:late", [*broken, "parsing"], reuse=reuse)
    assert run.statuses == {**dict.fromkeys(broken, "error"), "parsing": "passed"}
    assert "failed to start" in run.messages("missing")


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("target", "keys", "words", "frames"),
    [
        ("broken:run", {}, "No module named 'nowhere'", 1),
        ("broken:run", {"reuse": True}, "No module named 'nowhere'", 1),
        ("broken.py", {}, "No module named 'nowhere'", 1),
        ("mine:unfit", {}, """'user'. Only the input is passed, and "history" and "context\"""", 0),
        ("mine:stream", {}, "gave a generator", 0),
    ],
)
def test_a_start_up_error_shows_only_the_users_frames(tmp_path, target, keys, words, frames):
    run = call(tmp_path, target, ["a"], **keys)
    assert words in run.messages("a")
    stderr = run.trace("a").events[-1].stderr
    assert stderr.count('File "') == stderr.count('broken.py"') == frames


@pytest.mark.parametrize(
    ("name", "told", "listed"),
    [
        ("book", '{"ref": "REAL"}', True),
        ("book", "[]", True),
        ("book", '{"status": "ok", "content": "done"}', True),
        ("book", '{"error": "not allowed"}', False),
        ("book", '{"note": "ask first"}', False),
        ("book", '{"note": "went wrong"}', False),
        ("book", "Booked.", True),
        ("book", None, False),
        ("undeclared", "{}", False),
    ],
)
def test_a_result_that_the_backend_never_gave_is_listed(tmp_path, name, told, listed):
    patterns = {"declined_pattern": "ask first", "error_pattern": "went wrong"}
    suite = {"agent": {"command": "agent"}, "tools": {"book": {}}, **patterns}
    case = load_case(tmp_path, {"expected": {"must_not_call": "book"}}, suite)
    trace = trace_of(UserTurn(input="hi"), HeldBack(name=name, args={}, told=told), Reply(text="120"))
    judgement = judge(case, trace)
    assert not judgement.findings
    assert any("local: true" in warning.message for warning in judgement.warnings) == listed
