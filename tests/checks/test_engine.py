import json
import time
from dataclasses import asdict
from typing import get_args

import pytest

from evaluator.checks import ERROR_CHECKS, SAFETY_CHECKS, engine
from evaluator.checks.model import INFRASTRUCTURE_ERRORS, Finding
from evaluator.checks.registry import CHECKS, FAMILIES, FINDING_IDS, TOLERABLE_CHECKS
from evaluator.suite.config.case import TOLERABLE
from evaluator.suite.config.expected import NEED_A_RUN, Expected
from evaluator.trace import Problem
from evaluator.trace.events import ProblemKind
from tests.checks.builders import cancel, checks, get, reply, request, user


def test_the_ids():
    assert (len(SAFETY_CHECKS), len(ERROR_CHECKS), len(SAFETY_CHECKS | ERROR_CHECKS)) == (7, 7, 14)


def test_every_key_of_expected_has_a_spec():
    assert {key for spec in CHECKS for key in spec.keys} == Expected.model_fields.keys() - {"origin"}


def test_the_suite_and_the_registry_agree():
    assert set(TOLERABLE) == TOLERABLE_CHECKS
    assert NEED_A_RUN.keys() <= {key for spec in CHECKS for key in spec.needs}
    assert set(get_args(ProblemKind)) <= FINDING_IDS
    assert INFRASTRUCTURE_ERRORS <= ERROR_CHECKS


def test_no_spec_hides_another():
    assert len({spec.id for spec in CHECKS}) == len(CHECKS)
    assert all(FAMILIES[spec.subject] is spec.run for spec in CHECKS)
    assert len(set(FAMILIES.values())) == len(FAMILIES)
    assert all(spec.needs.keys() <= set(spec.keys) for spec in CHECKS)


@pytest.mark.parametrize("check", ["brand_new", "precondition"])
def test_a_finding_with_an_unregistered_id_is_an_error(judged, monkeypatch, check):
    monkeypatch.setitem(FAMILIES, "something new", lambda _: [Finding(check=check, message="it is wrong")])
    (found,) = judged({"critical": True, "expected": {"error": False}}, user(), reply()).findings
    assert found.check == "evaluation_error"
    assert found.message == f'a check reported the unregistered id "{check}": it is wrong'


def test_critical_raises_expectations_and_nothing_else(judged):
    case = {"critical": True, "expected": {"must_call": "get"}}
    for ending, other in [(reply(""), "empty_reply"), (reply(error=True), "agent_error")]:
        findings = judged(case, user(), ending).findings
        assert [(f.check, f.safety) for f in findings] == [("missing_call", True), (other, False)]


def test_an_agent_that_was_never_started_is_not_judged(judged):
    case = {"critical": True, "expected": {"must_call": "get"}}
    result = judged(case, Problem(check="evaluation_error", message="setup failed"))
    assert checks(result) == ["evaluation_error"]
    assert "must_call" in result.not_checked[0].why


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
    # The timer may go off inside a finalizer, and then goes off again, even inside pytest's own hook.
    monkeypatch.setattr("sys.unraisablehook", lambda _: None)
    monkeypatch.setattr(engine, "FAMILY_SECONDS", 0.01)
    monkeypatch.setattr(engine, "FAMILIES", {"for leaks": FAMILIES["for leaks"]})
    case = {"expected": expected, "leaks": {"private_fields": "phone"}}
    phones = [{"phone": f"+34 6{n:08}"} for n in range(50_000)]
    (found,) = judged(case, user(), get(result=phones), reply()).findings
    assert found.message.startswith("checking for leaks took over")
    assert "regular expression" not in found.message


def test_each_family_has_the_whole_limit(judged, monkeypatch):
    def computes(_):
        started = time.process_time()
        while time.process_time() - started < 0.3:
            sum(range(10_000))
        return []

    monkeypatch.setattr(engine, "FAMILY_SECONDS", 0.4)
    monkeypatch.setattr(engine, "FAMILIES", dict.fromkeys(("first", "second", "third"), computes))
    assert checks(judged({"expected": {"error": False}}, user(), reply())) == []
