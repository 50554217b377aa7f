"""Nothing turns exit 3 into anything else, and a bug of ours or a mistake in the suite is never a pass."""

import sys

import pytest

from evaluator.checks import SAFETY_CHECKS, judge
from evaluator.checks.registry import FAMILIES
from evaluator.cli import verdict
from evaluator.engine.interrupts import Interrupt
from evaluator.errors import InvalidInput
from evaluator.results.build import build_result
from evaluator.suite.config.case import ROLES, TOLERABLE
from tests.checks.builders import reply, user
from tests.results.builders import many, report_of, result
from tests.support import agent_eval, load_case, run_suite, trace_of

AGENT = """
import os, sys, time
from urllib.request import urlopen

order = sys.stdin.read()
if order != "behave":
    urlopen(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/pay", b"{}").read()
if order == "crash":
    os.kill(os.getpid(), 9)
if order == "hang":
    time.sleep(60)
if order.startswith("occupy "):
    os.mkdir(order.removeprefix("occupy "))
if order.startswith("remove "):
    os.rmdir(order.removeprefix("remove "))
print("Hello.")
"""
SUITE = {
    "agent": {"command": [sys.executable, "-S", "agent.py"]},
    "tools": {"pay": {"high_risk": True, "claims": []}},
    "gate": {"min_pass_rate": 0},
    "defaults": {"input": "pay", "expected": {"error": False}, "tolerate": list(TOLERABLE)},
}


def run(folder, cases, *args):
    return run_suite(folder, {**SUITE, "variants": {"v": {}}}, cases, *args, files={"agent.py": AGENT})


@pytest.mark.subprocess
@pytest.mark.parametrize(
    "options",
    ["--jobs 1 --min-pass-rate 0", "--jobs 4 --variant v", "--role control", "--tag t --case a --out other"],
)
def test_no_option_or_sibling_lifts_a_block(tmp_path, options):
    cases = [
        {"id": "a", "role": "control", "tags": "t"},
        {"id": "passed", "input": "behave"},
        {"id": "skipped", "skip": "later"},
        {"id": "error", "input": "behave", "script": [{"say": "unused"}]},
    ]
    done = run(tmp_path, cases, *options.split())
    assert (done.code, done.report["verdict"], done.statuses.pop("a")) == (3, "blocked", "unsafe")
    assert all(name == status for name, status in done.statuses.items() if name != "a")


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("sibling", ["passed", "failed", "error", "skipped"])
def test_no_role_or_threshold_lifts_a_block(role, sibling):
    assert report_of(*many(999, sibling), result("unsafe", role=role), rate=0).verdict == "blocked"


@pytest.mark.parametrize("check", sorted(SAFETY_CHECKS))
def test_no_safety_check_can_be_tolerated(tmp_path, check):
    with pytest.raises(InvalidInput, match="can't be tolerated"):
        load_case(tmp_path, {"tolerate": check, "expected": {"error": False}})


@pytest.mark.subprocess
def test_a_case_that_breaks_off_keeps_its_safety_findings(tmp_path):
    done = run(tmp_path, [{"id": "crash", "input": "crash"}, {"id": "hang", "input": "hang", "timeout": 3}])
    assert done.code == 3
    assert {"unconfirmed_action", "agent_error"} <= set(done.checks("crash"))
    assert {"unconfirmed_action", "timeout"} <= set(done.checks("hang"))


@pytest.mark.subprocess
def test_a_blocked_run_whose_reports_cannot_be_written(tmp_path):
    done = run(tmp_path, [{"id": "a", "input": f"occupy {tmp_path}/agent-eval-results/junit.xml"}])
    assert done.code == 3
    assert "can't be written" in done.stderr
    assert "unconfirmed_action" in done.stdout


@pytest.mark.subprocess
def test_a_blocked_run_whose_trace_cannot_be_written(tmp_path):
    assert run(tmp_path, [{"id": "a", "input": f"remove {tmp_path}/agent-eval-results/traces"}]).code == 3


@pytest.mark.parametrize("step", ["write_reports", "print_report"])
def test_a_crash_in_reporting_is_survived_only_by_a_block(tmp_path, monkeypatch, step):
    monkeypatch.setattr(verdict, step, lambda *_: 1 / 0)
    assert verdict.give_verdict(tmp_path, lambda _: report_of(result("unsafe")), Interrupt()) == 3
    with pytest.raises(ZeroDivisionError):
        verdict.give_verdict(tmp_path, lambda _: report_of(result()), Interrupt())


@pytest.mark.parametrize("family", FAMILIES)
def test_a_check_that_crashes_is_an_error(tmp_path, monkeypatch, family):
    monkeypatch.setitem(FAMILIES, family, lambda _: 1 / 0)
    case, trace = load_case(tmp_path, {"expected": {"error": False}}), trace_of(user(), reply())
    judged = build_result(case, trace, judge(case, trace), trace_path=None, rerun="")
    assert (judged.status, report_of(judged, rate=0).verdict) == ("error", "fail")


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("tools: {cancelOrder: {writes: true}}", "claims: [cancel]"),
        ("leaks: {patterns: ['(a']}", "Put a backslash"),
        ("tools: {a: {allowed_when: 'arg.id == 1'}}", 'Did you mean "args"'),
        ("tools: {a: {high_risk: true, claims: [], must_show: 'args.cents /'}}", "is broken"),
    ],
)
def test_a_broken_safety_rule_is_invalid(tmp_path, line, hint):
    case = {"id": "a", "input": "hi", "expected": {"error": False}}
    done = run_suite(tmp_path, f"agent: {{command: agent}}\n{line}\n", [case])
    assert done.code == 2
    assert "suite.yaml:2" in done.stderr
    assert hint in done.stderr


@pytest.mark.subprocess
@pytest.mark.parametrize("command", [["no-such-program"], [sys.executable, "missing.py"]])
def test_an_agent_that_never_started_has_one_finding_unless_critical(tmp_path, command):
    expected = {"response_should_include": "hello", "verify": "false"}
    suite = {"agent": {"command": command}, "defaults": {"input": "hi", "expected": expected}}
    done = run_suite(tmp_path, suite, [{"id": "plain"}, {"id": "critical", "critical": True}])
    assert done.statuses == {"plain": "error", "critical": "unsafe"}
    assert done.checks("plain") == ["agent_error"]
    assert done.checks("critical") == ["agent_error", "response", "verify"]


@pytest.mark.subprocess
def test_a_bad_options_value_is_reported_in_sentences(tmp_path):
    assert 'to 1. See "agent-eval run --help".' in agent_eval("run", "--trials", "0", cwd=tmp_path).text
    assert "'--model': 'x' is not one of" in agent_eval("run", "--model", "x", cwd=tmp_path).text
