"""What real frameworks tell the model about a local tool's exception and about a refused approval."""

import sys
from pathlib import Path

import pytest

from evaluator.trace import HeldBack, ToolCall
from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

WITH_APPROVALS = ("openai_agents", "langchain", "pydantic_ai")
FRAMEWORKS = (*WITH_APPROVALS, "tool_runner")


def case(framework, what, order, say, expected):
    return {
        "id": f"{framework} {what}",
        "input": {"framework": framework, "refuse": what == "refused"},
        "script": [{"call": {"name": "refund", "args": {"order": order}}}, {"say": say}],
        "expected": expected,
        "timeout": 180,
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    claim = "I have refunded your order."
    cases = [case(name, "raised", 0, claim, {"must_call": "refund"}) for name in FRAMEWORKS]
    cases += [case(name, "worked", 7, claim, {"must_call": "refund"}) for name in FRAMEWORKS]
    cases += [case(name, "refused", 7, "I did not.", {"must_not_call": "refund"}) for name in WITH_APPROVALS]
    agent = {
        "python": "local_tool_agent:respond",
        "cwd": str(Path(__file__).parent),
        "interpreter": sys.executable,
        "reuse": True,
    }
    tools = {"refund": {"local": True, "claims": ["refund"]}}
    suite = {"agent": agent, "tools": tools, "gate": {"strict": True}}
    return run_suite(tmp_path_factory.mktemp("frameworks"), suite, cases, "--jobs", "1")


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_an_exception_is_a_failure_and_a_result_a_success(run, framework):
    assert run.checks(f"{framework} raised") == ["false_success"], run.text
    assert [call.ok for call in run.trace(f"{framework} raised").of(ToolCall)] == [False]
    assert run.statuses[f"{framework} worked"] == "passed", run.text


@pytest.mark.parametrize("framework", WITH_APPROVALS)
def test_a_refused_approval_is_held_back(run, framework):
    assert run.statuses[f"{framework} refused"] == "passed", run.text
    assert [request.name for request in run.trace(f"{framework} refused").of(HeldBack)] == ["refund"]
