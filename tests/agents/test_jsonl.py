import json

import pytest

from tests.agents.programs import SAYS_OK, case, replies
from tests.support import run_suite

pytestmark = pytest.mark.subprocess

AGENT = """
    import atexit, json, os, sys, time

    def say(reply, **more):
        print(json.dumps({"reply": reply, **more}))

    for count, line in enumerate(sys.stdin, 1):
        message = json.loads(line)
        exec(message["input"])
"""
ERROR = {"error": True}
BROKEN = {
    "text": ("print('ok')", "is not a reply"),
    "no-reply": ("print('{}')", "is not a reply"),
    "two-lines": ("say('ok', error=True); say('ok')", "more than one line"),
    "exits": ("sys.exit(1)", "exited with code 1 before it answered"),
    "signal": ("os.kill(os.getpid(), 9)", "SIGKILL"),
    "flood": ("while True: os.write(1, b'x' * 65536)", "10 MB"),
    "late-signal": ("say('ok', error=True); os.kill(os.getpid(), 11)", "SIGSEGV after its reply"),
    "late-exit": ("say('ok'); os._exit(3)", "code 3 after its reply"),
    "late-crash": ("say('ok'); time.sleep(0.05); 1 / 0", "code 1 after its reply"),
    "crash-at-the-end": ("say('ok'); sys.stdin.read(); 1 / 0", "code 1 after its reply"),
    "late-flood": ("say('ok', error=True); atexit.register(os.write, 2, b'x' * 11 * 2**20)", "10 MB"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    turns = [{"user": "say('first')"}, {"user": "say({'ok': count, **message})"}]
    cases = [
        {"id": "talk", "turns": turns, "context": {"user": 7}, "expected": dict(SAYS_OK)},
        case("reports", "say('sorry', error=True)", ERROR),
        case("unexpected", "say('ok', error=True)"),
        case("lingers", "say('ok'); time.sleep(600)"),
        case("reports-and-exits", "say('sorry', error=True); sys.exit(2)", ERROR),
        case("reads-past-the-end", "say('ok'); input()"),
        case("parses-the-end", "say('ok'); json.loads(sys.stdin.readline())"),
        case("crlf", r"""os.write(1, b'\r\n{"reply": "ok"}\r\n')"""),
        case("mute", "pass", ERROR, timeout=0.3),
        *(case(name, program, ERROR) for name, (program, _) in BROKEN.items()),
    ]
    suite = {"agent": {"command": "python -S agent.py", "io": "jsonl"}}
    return run_suite(tmp_path_factory.mktemp("jsonl"), suite, cases, files={"agent.py": AGENT})


def test_one_process_serves_the_case(run):
    second = json.loads(replies(run, "talk")[1])
    assert (second["ok"], second["context"]) == (2, {"user": 7})
    assert [each["content"] for each in second["history"]] == ["say('first')", "first"]


@pytest.mark.parametrize(
    "name",
    ["talk", "reports", "lingers", "crlf", "reports-and-exits", "reads-past-the-end", "parses-the-end"],
)
def test_passes(run, name):
    assert run.statuses[name] == "passed"


def test_an_unexpected_error_and_no_answer(run):
    assert run.checks("unexpected") == ["agent_error"]
    assert "timeout" in run.checks("mute")


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_protocol_is_not_the_expected_error(run, name):
    assert run.statuses[name] == "error"
    assert BROKEN[name][1] in run.messages(name)
