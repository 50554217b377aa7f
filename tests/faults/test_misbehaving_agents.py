import sys
from pathlib import Path

import pytest

from evaluator.trace import ToolCall
from tests.agents.programs import FILES, PYTHON, SHELL, case, replies
from tests.faults.background_run import survivors
from tests.support import run_suite

pytestmark = [
    pytest.mark.subprocess,
    pytest.mark.skipif(sys.platform != "linux", reason="daemons are followed on Linux"),
]

FORMS = {
    "command": {"command": "python -S misbehaving_agent.py text"},
    "jsonl": {"command": "python -S misbehaving_agent.py jsonl", "io": "jsonl"},
    "script": {"python": "misbehaving_agent.py text"},
    "function": {"python": "misbehaving_agent:run"},
    "reuse": {"python": "misbehaving_agent:run", "reuse": True},
    "http": {"http": {"start": "python -S misbehaving_agent.py http", "url": "/"}},
}
LARGE = "large " + "好" * 300_000


@pytest.mark.parametrize("form", FORMS)
def test_each_failure_costs_at_most_its_own_case(tmp_path, form):
    value = "x" * 100_000 if form in ("reuse", "http") else "{{ 'x' * 100000 }}"
    suite = {
        "agent": {**FORMS[form], "env": {f"BIG_{n}": value for n in range(5)}},
        "state": {"calls": 0},
        "tools": {
            "count": {"claims": [], "rules": [{"set": {"calls": "{{ state.calls + 1 }}"}, "returns": "done"}]}
        },
    }
    cases = [
        case("bytes", "bytes"),
        case("hang", "hang", timeout=1.5),
        case("flood", "flood"),
        case("crowd", "crowd", {"final_state": {"calls": 200}}, tolerate=["loop"]),
        case("heavy", "heavy"),
        case("daemon", "daemon"),
        case("large", LARGE, {"output": f"ok {len(LARGE)} 500000"}),
    ]
    files = {"misbehaving_agent.py": Path(__file__).with_name("misbehaving_agent.py").read_text()}
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files=files)
    passed = [name for name, status in run.statuses.items() if status == "passed"]
    assert passed == ["bytes", "crowd", "daemon", "large"], run.text
    assert run.checks("hang")[-1] == "timeout"
    assert "10 MB" in run.messages("flood")
    assert len(run.trace("crowd").of(ToolCall)) == 200
    assert replies(run, "heavy") == ["ok 400 413"]
    assert not survivors(tmp_path)


@pytest.mark.parametrize("io", [{}, {"io": "jsonl"}])
def test_a_large_input_that_is_never_read(tmp_path, io):
    agent = {
        "command": ["sh", "-c", """[ -f once ] && sleep 600; touch once; echo '{"reply": "ok"}'"""],
        **io,
    }
    cases = [case("answers", LARGE), case("hangs", LARGE, timeout=0.5)]
    run = run_suite(tmp_path, {"agent": agent}, cases, "--jobs", 1)
    assert run.statuses == {"answers": "passed", "hangs": "error"}


def test_a_result_larger_than_a_socket_holds_arrives_whole(tmp_path):
    cases = [case(name, "yes 😀 | head -n 45000", {"output": "😁\n" * 45_000}) for name in "ab"]
    run = run_suite(tmp_path, {"agent": SHELL}, cases, "--jobs", 1)
    assert run.statuses == {"a": "failed", "b": "failed"}
    assert run.results["b"]["observed"].count("😀") == 45_000


def test_endless_work_in_c_costs_one_case(tmp_path):
    handlers = """
        import re

        def regex(state, args):
            return bool(re.match("(a+)+$", "a" * 60 + "!"))

        def power(state, args):
            return 7 ** 10**9
    """
    tools = {name: {"handler": f"handlers.py:{name}"} for name in ("regex", "power")}
    tools["tower"] = {"rules": [{"returns": "{{ 9 ** (9 ** 9) }}"}]}
    cases = [case(name, f"import backend; backend.call('{name}'); print('ok')", timeout=1) for name in tools]
    files = {**FILES, "handlers.py": handlers}
    cases.append(case("next", "print('ok')"))
    run = run_suite(tmp_path, {"agent": PYTHON, "tools": tools}, cases, "--jobs", 1, files=files)
    assert run.statuses == {**dict.fromkeys(tools, "error"), "next": "passed"}
