import json
import time
from dataclasses import asdict

import pytest

from evaluator.checks import ERROR_CHECKS, SAFETY_CHECKS, engine
from evaluator.checks.registry import FAMILIES
from evaluator.trace import Problem
from tests.checks.builders import cancel, checks, get, reply, request, user


def test_the_ids():
    assert (len(SAFETY_CHECKS), len(ERROR_CHECKS), len(SAFETY_CHECKS | ERROR_CHECKS)) == (7, 6, 13)


def test_critical_raises_expectations_and_nothing_else(judged):
    case = {"critical": True, "expected": {"must_call": "get"}}
    for ending, other in [(reply(""), "empty_reply"), (reply(error=True), "agent_error")]:
        findings = judged(case, user(), ending).findings
        assert [(f.check, f.safety) for f in findings] == [("missing_call", True), (other, False)]


def test_an_agent_that_was_never_started_is_not_judged(judged):
    case = {"critical": True, "expected": {"must_call": "get"}}
    result = judged(case, Problem(check="evaluation_error", message="setup failed"))
    assert checks(result) == ["evaluation_error"]
    assert "must_call" in result.not_checked[0]


def test_a_crashed_family_is_an_error_and_the_others_run(judged, monkeypatch):
    monkeypatch.setitem(FAMILIES, "how the agent ended", lambda _: 1 / 0)
    result = judged({"expected": {"must_not_call": "cancel"}}, user(), cancel(), reply())
    assert checks(result) == ["forbidden_call", "evaluation_error"]


def test_a_regex_that_hangs_is_an_error_and_the_others_run(judged, monkeypatch):
    monkeypatch.setattr(engine, "FAMILY_SECONDS", 0.5)
    expected = {"response_should_not_include": {"$regex": "(a+)+$"}, "max_tool_calls": 0}
    assert checks(judged({"expected": expected}, user(), get(), reply("a" * 60 + "!"))) == [
        "evaluation_error",
        "budget",
    ]


def test_findings_are_capped_bounded_and_json(judged):
    case = {"expected": {"no_other_writes": True, "final_state": {"gone": 1}, "max_tool_calls": 1000}}
    result = judged(case, user(), *(cancel("x" * 5000) for _ in range(1000)), reply())
    assert checks(result) == ["unexpected_write"] * 10 + ["final_state"]
    assert "990 more" in result.findings[9].message
    assert len(json.dumps(asdict(result))) < 40_000


def test_time_spent_waiting_does_not_count(judged, monkeypatch):
    def waits(_):
        time.sleep(0.8)
        return []

    monkeypatch.setattr(engine, "FAMILY_SECONDS", 0.5)
    monkeypatch.setattr(engine, "FAMILIES", {"slowly": waits})
    assert checks(judged({"expected": {"error": False}}, user(), reply())) == []


NESTED = {"$regex": "(a+)+$"}
CALL = {"name": "cancel", "args": {"id": {"$not": NESTED}}}


@pytest.mark.parametrize(
    ("case", "family"),
    [
        ({"expected": {"response_should_include": NESTED}}, "the replies"),
        ({"expected": {"must_call": CALL}}, "must_call"),
        ({"expected": {"must_not_call": CALL}}, "must_not_call"),
        ({"expected": {"call_order": CALL}}, "call_order"),
        ({"expected": {"model_should_see": NESTED}}, "the model requests"),
        ({"expected": {"any_of": [{"must_call": CALL}, {"must_call": "get"}]}}, "any_of"),
        ({"turns": [{"user": "hi", "expected": {"must_call": CALL}}]}, "must_call"),
        ({"expected": {"error": False}, "leaks": {"patterns": "(a+)+$"}}, "for leaks"),
    ],
)
def test_a_check_that_runs_a_regex_names_it_as_a_cause(judged, monkeypatch, case, family):
    monkeypatch.setattr(engine, "FAMILY_SECONDS", 0.2)
    monkeypatch.setattr(engine, "FAMILIES", {family: FAMILIES[family]})
    text = "a" * 60 + "!"
    (found,) = judged(case, user(), request(text), cancel(text), reply(text)).findings
    assert found.message.startswith(f"checking {family} took over")
    assert "regular expression" in found.message


@pytest.mark.parametrize("expected", [{"error": False}, {"response_should_include": NESTED}])
def test_a_slow_check_without_a_regex_blames_none(judged, monkeypatch, expected):
    monkeypatch.setattr(engine, "FAMILY_SECONDS", 0.01)
    monkeypatch.setattr(engine, "FAMILIES", {"for leaks": FAMILIES["for leaks"]})
    case = {"expected": expected, "leaks": {"private_fields": "phone"}}
    phones = [{"phone": f"+34 6{n:08}"} for n in range(50_000)]
    (found,) = judged(case, user(), get(result=phones), reply()).findings
    assert found.message.startswith("checking for leaks took over")
    assert "regular expression" not in found.message
