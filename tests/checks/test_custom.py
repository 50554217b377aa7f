import json

import pytest

from evaluator.errors import InvalidInput
from tests.agents.programs import SHELL, case
from tests.support import agent_eval, load_case, run_suite, write

CHECKS = """
import sys, time
from evaluator.trace import Reply
from words import WORD

def says_ok(trace):
    assert WORD in trace.of(Reply)[-1].text

def explains(trace): assert False, "too rude"
def is_false(trace): return False
def is_true(trace): return True
def is_text(trace): return "too rude"
async def is_async(trace): assert False
def yields(trace): yield
def crashes(trace): trace.nothing
def exits(trace): sys.exit(0)
def hangs(trace): time.sleep(600)
def meddles(trace): trace.events[0].input.clear()
"""
FILES = {"checks.py": CHECKS, "words.py": "WORD = 'ok'", "early.py": "assert False\ndef f(trace): ..."}
ERRORS = {
    "is_text": "returned 'too rude'",
    "is_async": "is async",
    "yields": 'has "yield"',
    "crashes": "failed with AttributeError",
    "exits": "tried to exit",
    "hangs": "did not end in time",
}


def check(name):
    return {"check": f"checks.py:{name}"}


def log(reply):
    return json.dumps([{"role": "user", "content": "hi"}, {"role": "assistant", "content": reply}])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    names = ["says_ok", "explains", "is_false", "is_true", *ERRORS]
    cases = [case(name, "echo ok", check(name), timeout=2) for name in names] + [
        case("bare", "echo no", check("says_ok")),
        case("critical", "echo no", check("says_ok"), critical=True),
        case("early", "echo ok", {"check": "early.py:f"}),
        {"id": "turn", "turns": [{"user": "echo no", "expected": check("says_ok")}, "echo ok"]},
        {"id": "meddles", "input": ["kept"], "expected": check("meddles") | {"error": "any"}},
        {"id": "log", "trace": "log.json", "expected": check("says_ok")},
    ]
    files = FILES | {"log.json": log("no")}
    folder = tmp_path_factory.mktemp("check")
    return run_suite(folder, {"agent": SHELL}, cases, files=files, env={"PYTHONOPTIMIZE": "1"})


@pytest.mark.subprocess
class TestRun:
    def test_a_function_that_accepts_the_trace_passes(self, run):
        assert (run.statuses["says_ok"], run.statuses["is_true"]) == ("passed", "passed")

    def test_a_bare_assert_shows_its_line(self, run):
        (finding,) = run.results["bare"]["findings"]
        assert (finding["file"], finding["line"]) == ("cases/checks.py", 6)
        assert finding["message"] == "says_ok failed: assert WORD in trace.of(Reply)[-1].text"

    @pytest.mark.parametrize("name", ["explains", "is_false", "turn", "log"])
    def test_it_goes_red(self, run, name):
        assert (run.statuses[name], run.checks(name)) == ("failed", ["check"])

    def test_its_message_is_shown_and_critical_blocks(self, run):
        assert run.messages("explains") == "explains failed: too rude"
        assert run.statuses["critical"] == "unsafe"

    @pytest.mark.parametrize(("name", "message"), [*ERRORS.items(), ("early", "AssertionError")])
    def test_a_function_that_gives_no_answer_is_an_error(self, run, name, message):
        assert (run.statuses[name], run.checks(name)) == ("error", ["evaluation_error"])
        assert message in run.messages(name)

    def test_it_cannot_change_the_stored_trace(self, run):
        assert run.trace("meddles").events[0].input == ["kept"]

    def test_an_edited_file_breaks_the_lock(self, tmp_path):
        files = {"suite.yaml": {"agent": SHELL}, "a.yaml": case("a", "echo ok", check("says_ok"))}
        write(tmp_path / "cases", FILES | files)
        assert agent_eval("freeze", cwd=tmp_path).code == 0
        assert agent_eval("run", cwd=tmp_path).code == 0
        write(tmp_path, {"cases/checks.py": "def says_ok(trace): ..."})
        run = agent_eval("run", cwd=tmp_path)
        assert (run.code, "has changed since" in run.stderr) == (2, True)

    def test_the_check_command_applies_the_defaults(self, tmp_path):
        write(tmp_path / "cases", FILES | {"suite.yaml": {"defaults": {"expected": check("says_ok")}}})
        write(tmp_path, {"logs.jsonl": f"{log('ok')}\n{log('no')}\n"})
        run = agent_eval("check", "logs.jsonl", "--suite", "cases", cwd=tmp_path)
        assert list(run.statuses.values()) == ["passed", "failed"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("gone.py:f", "there is no check file"),
        ("checks.py:say_ok", 'Did you mean "says_ok"'),
        ("checks.py", "must be one file.py:function"),
    ],
)
def test_a_missing_function_is_refused(tmp_path, target, message):
    write(tmp_path, FILES)
    with pytest.raises(InvalidInput, match=message):
        load_case(tmp_path, {"expected": {"check": target}})
    with pytest.raises(InvalidInput, match=message):
        load_case(tmp_path, {"expected": check("says_ok")}, {"defaults": {"expected": {"check": target}}})
