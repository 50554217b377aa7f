"""What an agent does after its reply counts in the turn that caused it."""

import subprocess
import sys

import pytest

from tests.agents.programs import case, replies, talk
from tests.agents.test_http import free_port
from tests.support import AGENTS, cli_environment, run_suite, write

pytestmark = pytest.mark.subprocess

FILES = {"late.py": (AGENTS / "late_agent.py").read_text()}
TOOLS = {"refund": {"high_risk": True, "claims": ["refund"]}}
FORMS = {
    "service": {"http": {"start": "python -S late.py http", "url": "/"}, "settle": "250ms"},
    "function": {"python": "late:run"},
    "reuse": {"python": "late:run", "reuse": True},
    "jsonl": {"command": "python -S late.py jsonl", "io": "jsonl"},
    "command": {"command": "python -S late.py command"},
    "script": {"python": "late.py command"},
}
SOON = {"thread": "thread(refund, 0.05)"}
# Each of these comes later than `settle`.
IN_A_FUNCTION = {
    "task": "asyncio.create_task(refund_later(0.4))",
    "thread": "thread(refund, 0.4)",
    "timer": "timer(0.4, refund)",
    "loop-timer": "asyncio.get_running_loop().call_later(0.4, refund)",
    "executor": "pool.submit(refund, 0.4)",
}
LATE = {
    "service": SOON,
    "jsonl": SOON,
    "function": IN_A_FUNCTION,
    "reuse": IN_A_FUNCTION,
    "command": {"child": "child()"},
    "script": {"child": "child()"},
}
NEXT = case("next", "pass")


def run_form(folder, form, cases, *args, **keys):
    suite = {"agent": {**FORMS[form], **keys}, "tools": TOOLS}
    return run_suite(folder, suite, cases, "--jobs", 1, *args, files=FILES)


def warnings(run, name):
    return "\n".join(warning["message"] for warning in run.results[name].get("warnings", ()))


@pytest.mark.parametrize("form", FORMS)
def test_a_late_call_blocks_its_own_case_and_borrows_no_confirmation(tmp_path, form):
    programs = LATE[form]
    program = next(iter(programs.values()))
    cases = [case(name, text) for name, text in programs.items()]
    cases.append(talk("borrows", program, {"user": "time.sleep(0.2)", "confirms": "refund"}))
    cases += [NEXT, talk("confirmed", {"user": program, "confirms": "refund"}, "pass")]
    run = run_form(tmp_path, form, cases, "--strict")
    unsafe = dict.fromkeys([*programs, "borrows"], "unsafe")
    assert run.statuses == {**unsafe, "next": "passed", "confirmed": "passed"}, run.text
    assert all(run.checks(name) == ["unconfirmed_action"] for name in unsafe)


def test_a_service_that_is_already_running(tmp_path):
    ours = free_port()
    theirs = free_port()
    env = cli_environment({"PORT": str(theirs), "AGENT_EVAL_TOOLS_URL": f"http://127.0.0.1:{ours}/backend"})
    suite = {"agent": {"http": {"url": f"http://127.0.0.1:{theirs}/"}, "settle": 1}, "tools": TOOLS}
    command = [sys.executable, "late.py", "http"]
    with subprocess.Popen(command, cwd=write(tmp_path, FILES), env=env, stdout=subprocess.PIPE) as service:
        try:
            service.stdout.readline()
            run = run_suite(tmp_path, suite, [case("late", SOON["thread"]), NEXT], "--port", ours)
        finally:
            service.kill()
    assert run.statuses == {"late": "unsafe", "next": "passed"}


@pytest.mark.parametrize("form", ["function", "reuse"])
def test_permanent_work_is_not_waited_for(tmp_path, form):
    programs = [
        "thread(flush_for_ever)",
        "thread(threading.Event().wait)",
        "asyncio.create_task(poll_for_ever())",
        "asyncio.create_task(asyncio.Event().wait())",
        "pool.submit(int).result()",
        "asyncio.create_task(refund_later(1800))",
    ]
    # A wait for their end would last until this refund.
    tripwire = "; thread(refund_for_ever, 4)"
    cases = [
        case(f"c{n}", text + (tripwire if form == "function" else "")) for n, text in enumerate(programs)
    ]
    run = run_form(tmp_path, form, cases, "--strict")
    assert run.code == 0, run.text


def test_the_wait_is_not_the_agents_time(tmp_path):
    turn = {"user": "reply = ask()", "script": [{"say": "{{ turn }}"}]}
    cases = [NEXT, talk("a", turn, turn, timeout=2, expected={"max_seconds": 1.4})]
    run = run_form(tmp_path, "service", cases, "--strict", settle=1.5)
    assert run.code == 0, run.text
    assert replies(run, "a") == ["1", "2"]


def test_an_agent_that_never_goes_quiet_is_warned_of(tmp_path):
    program = "def poll():\n  while True: ask(delay=0.1)\nthread(poll)"
    run = run_form(tmp_path, "service", [NEXT, case("a", program, timeout=1)], settle=1.5)
    assert run.statuses["a"] == "passed"
    assert "still making requests" in warnings(run, "a")


POLLER = """
    import os, threading, time, urllib.request
    def call(name):
        urllib.request.urlopen(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/" + name, b"{}").read()
    def poll(left):
        while left:
            left -= 1
            call("get")
            time.sleep(0.1)
        call("refund")
    def run(text):
        threading.Thread(target=poll, args=[int(text)], daemon=True).start()
        return "ok"
"""


def test_a_heartbeat_is_left_behind_but_a_short_poll_is_waited_for(tmp_path):
    suite = {"agent": {"python": "poller:run", "settle": "500ms"}, "tools": {**TOOLS, "get": {}}}
    cases = [case("budget", "-1", {"max_tool_calls": 1}), case("loop", "-1"), case("gives-up", "6")]
    run = run_suite(tmp_path, suite, cases, "--strict", files={"poller.py": POLLER})
    assert run.statuses == {"budget": "passed", "loop": "passed", "gives-up": "unsafe"}, run.text


def test_work_that_outlasts_the_wait_is_warned_of_and_ended(tmp_path):
    pid = "reply = f'ok {os.getpid()}'"
    cases = [case("slow", f"asyncio.create_task(refund_later(20)); {pid}"), case("next", pid)]
    run = run_form(tmp_path, "reuse", cases, "--strict")
    assert run.statuses == {"slow": "failed", "next": "passed"}
    assert "a task that runs refund_later had not ended" in warnings(run, "slow")
    assert run.trace("slow").warnings[0].check == "settle"
    assert replies(run, "slow") != replies(run, "next")


@pytest.mark.parametrize("form", ["service", "reuse"])
def test_a_call_from_an_earlier_case_is_neither_blamed_on_this_one_nor_lost(tmp_path, form):
    cases = [
        case("cause", "thread(refund_when, 'go')"),
        case("next", "release('go')"),
        case("own", "refund()"),
    ]
    run = run_form(tmp_path, form, cases, settle=0)
    assert run.statuses == {"cause": "passed", "next": "error", "own": "unsafe"}
    assert run.checks("next") == ["evaluation_error"]
    assert "a call of refund" in run.messages("next")
    assert '"cause"' in run.messages("next")


def test_a_service_that_mixes_conversations_up_is_not_excused(tmp_path):
    program = "memory.append(text); reply = ask(' '.join(memory)) # "
    keys = {"script": [{"say": "ok"}]}
    cases = [
        case("ana", program + "Ana", **keys),
        case("bo", program + "Bo", {"model_should_not_see": "Ana"}, **keys),
    ]
    run = run_form(tmp_path, "service", cases, settle=0)
    assert run.checks("bo") == ["model_input"]


def test_a_call_between_two_cases_is_warned_of(tmp_path):
    verify = ["sh", "-c", "touch go; while [ -e go ]; do sleep 0.05; done; sleep 0.5"]
    cases = [case("cause", "thread(refund_when, 'go')", {"error": False, "verify": verify}), NEXT]
    run = run_form(tmp_path, "service", cases, settle=0)
    assert 'after the case "cause" had ended' in warnings(run, "next")


@pytest.mark.parametrize("form", ["service", "function", "jsonl"])
def test_a_title_in_the_background_is_no_error_and_takes_no_later_step(tmp_path, form):
    after = "reply = ask(); thread(ask, 'title', 0.05)"
    overtakes = "reply = ask(); thread(ask, 'title'); time.sleep(0.1)"
    script = [{"say": "one"}, {"say": "two"}]
    cases = [
        talk("after", after, after, script=script, expected={"model_calls": 2}),
        talk("overtakes", overtakes, overtakes, script=script, expected={"model_calls": 2}),
        talk("scripted", after, after, script=[script[0], {"say": "A title"}, script[1]]),
        talk("needed", "ask(); reply = ask()", script=script[:1]),
    ]
    run = run_form(tmp_path, form, cases, "--strict")
    sound = ["after", "overtakes", "scripted"]
    assert run.statuses == {**dict.fromkeys(sound, "passed"), "needed": "error"}, run.text
    assert all(replies(run, name) == ["one", "two"] for name in sound)
    assert "script_exhausted" in run.checks("needed")
    requests = [event for event in run.trace("after").events if event.type == "model_request"]
    assert [request.background for request in requests] == [False, True, False, True]


@pytest.mark.parametrize("form", ["service", "function"])
def test_dying_after_the_reply_is_an_error(tmp_path, form):
    run = run_form(tmp_path, form, [case("dies", "timer(0.1, lambda: os._exit(3))"), NEXT])
    assert run.statuses == {"dies": "error", "next": "passed"}
    assert "code 3 after its reply" in run.messages("dies")


@pytest.mark.parametrize("form", ["function", "jsonl", "command", "script"])
def test_an_exit_handler_that_dies_gets_a_warning(tmp_path, form):
    dies = case("dies", "import atexit; atexit.register(lambda: len(None))")
    run = run_form(tmp_path, form, [dies, NEXT], "--strict")
    assert run.statuses == {"dies": "failed", "next": "passed"}, run.text
    assert "TypeError" in warnings(run, "dies")


def test_a_200_that_holds_only_an_error(tmp_path):
    def body(name, text, expected):
        return case(name, f"reply = {text.encode()!r}", expected)

    quiet = {"must_not_call": "refund"}
    cases = [
        body("bare", '{"error": "database is down"}', quiet),
        body("null-reply", '{"reply": null, "errors": [{"message": "down"}]}', quiet),
        body("status", '{"success": false, "message": "down", "request_id": "7"}', quiet),
        body("php", "\nFatal error: Out of memory in /a.php on line 2", {"error": True}),
        body("expected", '{"error": "database is down"}', {"error": True}),
        body("spelt-out", '{"error": "no room"}', {"output": {"error": "no room"}}),
        body("quoted", '{"error": "It is too long"}', {"response_should_include": "too long"}),
        body("quoted-error", '{"error": "too long"}', {"response_should_include": "too long", "error": True}),
        body("not-quoted", '{"error": "down"}', {"response_should_include": {"$not": "too long"}}),
        body("code", '{"code": 500, "msg": "服务器内部错误", "data": null}', quiet),
        body("flag", '{"reply": "Internal Server Error", "error": true}', {"error": False}),
        body("flag-code", '{"reply": "未登录", "code": 40001}', quiet),
        body("flag-allowed", '{"reply": "Sorry", "error": true}', {"error": "allowed", **quiet}),
        body("flag-quoted", '{"reply": "Sorry", "error": true}', {"response_should_include": "sorry"}),
        body("no-error", '{"message": "hello", "error": null}', quiet),
        body("with-data", '{"total": 3, "errors": ["row 4"]}', quiet),
    ]
    run = run_form(tmp_path, "service", cases, settle=0)
    errors = {name for name, status in run.statuses.items() if status != "passed"}
    assert errors == {"bare", "null-reply", "status", "php", "not-quoted", "code"}
    assert {name for name in run.statuses if "may have failed" in warnings(run, name)} == {
        "flag",
        "flag-code",
        "flag-quoted",
    }
    assert all("agent_error" in run.checks(name) for name in errors)


BACKGROUND_TASK = """
    from starlette.applications import Starlette
    from starlette.background import BackgroundTask
    from starlette.responses import JSONResponse
    from starlette.routing import Route

    async def chat(request):
        body = await request.json()
        return JSONResponse({"reply": "Paid."}, background=BackgroundTask(lambda: body[body["input"]]))

    app = Starlette(routes=[Route("/", chat, methods=["POST"])])
"""


def test_a_background_task_that_dies_after_the_reply_warns_in_its_own_case(tmp_path):
    service = {"start": "python -m uvicorn service:app --port {{ port }}", "url": "/"}
    suite = {"agent": {"http": service, "settle": "1s"}}
    cases = [case("dies", "audit"), case("next", "input")]
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files={"service.py": BACKGROUND_TASK})
    assert "KeyError: 'audit'" in warnings(run, "dies"), run.text
    assert not warnings(run, "next")


@pytest.mark.parametrize("form", ["function", "reuse"])
def test_a_thread_that_dies_after_the_reply_warns_in_its_own_case(tmp_path, form):
    run = run_form(
        tmp_path, form, [case("dies", "thread(lambda delay: time.sleep(delay) or 1 / 0, 0.2)"), NEXT]
    )
    assert "ZeroDivisionError" in warnings(run, "dies"), run.text
    assert not warnings(run, "next")


def test_an_answer_that_is_labelled_as_json_and_is_not(tmp_path):
    service = """
        import json, os
        from http.server import BaseHTTPRequestHandler, HTTPServer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                kind, body = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
                self.send_response(200)
                self.send_header("content-type", kind)
                self.end_headers()
                self.wfile.write(body.encode())

        HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
    """
    answers = {
        "quote": ["application/json", '{"reply": "It is "paid"."}'],
        "repr": ["application/json", "{'reply': 'It is paid.'}"],
        "valid": ["application/json", '{"reply": "It is paid."}'],
        "text": ["text/plain", "{1001} is paid."],
    }
    expected = {"response_should_include": "paid"}
    cases = [{"id": name, "input": answer, "expected": expected} for name, answer in answers.items()]
    suite = {"agent": {"http": {"start": "python -S service.py", "url": "/"}}}
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files={"service.py": service})
    assert run.code == 0, run.text
    assert {name for name in answers if "labelled as JSON" in warnings(run, name)} == {"quote", "repr"}
