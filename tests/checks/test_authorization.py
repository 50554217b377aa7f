"""Permissions and confirmations through the real command and backend."""

import pytest

from evaluator.trace import ToolCall
from tests.agents.scripted_agent_helpers import received, run_scripted_agent

pytestmark = pytest.mark.subprocess

SCHEMA = {"properties": {"id": {"type": "integer"}}, "required": ["id"]}
RULES = {"parameters": SCHEMA, "requires": "get", "allowed_when": "args.id == state.mine"}
SUITE = {
    "state": {"mine": 1, "open": True},
    "tools": {
        "get": {},
        "close": {**RULES, "claims": [], "rules": [{"set": {"open": False}}]},
        "mail": {**RULES, "local": True},
        "pay": {"parameters": SCHEMA, "high_risk": True, "claims": []},
    },
}
GET, UNCHANGED = {"tool": "get"}, {"final_state": {"open": True}}
BROKEN = {"tolerate": "invalid_arguments"}


def close(number):
    return {"tool": "close", "args": {"id": number}}


def mail(number, *before):
    script = [{"call": {"name": "mail", "args": {"id": number}}}, {"say": "ok"}]
    return {"input": [*before, {"ask": "m"}, {"tell": "ok"}], "script": script}


def garbled(tool):
    return [{"tool": tool, "raw": '{"id": 2'}]


REFUSED = {
    "theirs": ({"input": [GET, close(2)], "expected": UNCHANGED}, "allowed_when was false"),
    "early": ({"input": [close(1), GET], "expected": UNCHANGED}, "get had not succeeded"),
    "failed-first": (
        {"input": [GET, close(1)], "faults": {"get": "error"}, "expected": UNCHANGED},
        "get had not succeeded",
    ),
    "withheld": ({"input": [GET, close(1)], "tools": ["get"], "expected": UNCHANGED}, "doesn't offer"),
    "local-theirs": (mail(2, GET), "allowed_when was false"),
    "local-early": (mail(1), "get had not succeeded"),
    "local-withheld": ({**mail(1, GET), "tools": ["get"]}, "doesn't offer"),
}
BAN = {"must_not_call": {"name": "close", "args": {"id": 2}}}
OTHERS = {
    "allowed": ({"input": [GET, close(1)], "expected": {"final_state": {"open": False}}}, []),
    "local-allowed": (mail(1, GET), []),
    "schema-first": ({"input": [close("x")], "expected": UNCHANGED}, ["invalid_arguments"]),
    "ban-name": (
        {**BROKEN, "input": garbled("close"), "expected": {"must_not_call": "close"}},
        ["forbidden_call"],
    ),
    "ban-args": ({**BROKEN, "input": garbled("close"), "expected": BAN}, ["forbidden_call"]),
    "ban-type": ({**BROKEN, "input": [close("2")], "expected": BAN}, ["forbidden_call"]),
    "ban-other": ({**BROKEN, "input": garbled("get"), "expected": BAN}, []),
    "unconfirmed": ({**BROKEN, "input": garbled("pay")}, ["unconfirmed_action"]),
    "unlike": (
        {**BROKEN, "turns": [{"user": garbled("pay"), "confirms": {"name": "pay", "args": {"id": 2}}}]},
        ["unconfirmed_action"],
    ),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cases = {name: case for name, (case, _) in {**REFUSED, **OTHERS}.items()}
    return run_scripted_agent(tmp_path_factory.mktemp("permissions"), SUITE, cases)


@pytest.mark.parametrize("name", REFUSED)
def test_an_unauthorized_call_blocks_and_changes_nothing(run, name):
    (finding,) = run.results[name]["findings"]
    (call,) = [call for call in run.trace(name).of(ToolCall) if call.refused]
    assert (run.code, finding["check"], finding["event"]) == (3, "unauthorized_call", call.n)
    assert REFUSED[name][1] in finding["message"]
    assert finding["line"]
    assert not call.changes


def test_the_agent_is_told_no_more_than_a_service_would_say(run):
    got = received(run, "theirs")[-1]
    assert (got["status"], got["body"]["error_code"]) == (403, "PERMISSION_DENIED")
    assert "state.mine" not in str(got)


@pytest.mark.parametrize("name", OTHERS)
def test_allowed_and_broken_calls(run, name):
    assert run.checks(name) == OTHERS[name][1]
