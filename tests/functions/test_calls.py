"""What a swapped function sends, and what it gets back."""

import os
import sys
from pathlib import Path

import pytest

from evaluator.trace import HeldBack, Reply, ToolCall
from tests.support import run_suite

pytestmark = pytest.mark.subprocess

ORDER = {"status": "open", "day": "2030-01-02", "lines": [{"price": 1.5}]}
SCHEMA = {"properties": {"order": {}, "note": {"type": "string"}}, "additionalProperties": False}
OBSERVED = {"function": True, "observe": True}
TOOLS = {
    "save": {"function": True, "parameters": SCHEMA, "rules": {"returns": ["{{ args.order }}"]}},
    "fetch": {"function": True, "rules": {"returns": {"n": "{{ args.n }}"}}},
    "polite": {"function": True, "on_error": "return", "rules": {"error": {"code": "NO", "message": "no"}}},
    "lines": {"function": True, "rules": {"returns": [{"price": 1}, {"price": 2}]}},
    "stream": {"function": True, "rules": {"returns": {"price": 3}}},
    "charge": {**OBSERVED, "function": "shop_agent:Shop.charge"},
    "count": OBSERVED,
    "ticks": OBSERVED,
    "double": OBSERVED,
}
FAILED = "ToolError INTERNAL_ERROR: The service could not complete the request."
# What the agent evaluates, the case's faults, and the reply.
CASES = {
    "typed": ("Shop().save(ORDER, object(), 'a', extra=1) == [ORDER]", {}, "True"),
    "unfit": ("Shop().save({'status': 'lost'}, None)", {}, None),
    "docstring": ("Shop.save.__doc__", {}, "'Save an order.'"),
    "nested": ("asyncio.run(build()(4))", {}, "build.<locals>.Local(n=4)"),
    "raised": ("asyncio.run(build()(4))", {"fetch": "error"}, f"{FAILED} []"),
    "hang": ("asyncio.run(impatient())", {"fetch": "hang"}, "'gave up'"),
    "returned": ("polite()", {}, """'{"status": "error", "error_code": "NO", "content": "no"}'"""),
    "generator": ("[int(line.price) for line in lines()]", {}, "[1, 2]"),
    "async_generator": ("asyncio.run(collect(stream()))", {}, "[Line(price=Decimal('3'))]"),
    "observed": ("Shop().charge(2)", {}, "{'charged': 4, 'id': 1}"),
    "observed_raise": ("Shop().charge(-1)", {}, "ValueError negative [-1]"),
    "observed_error": ("Shop().charge(0)['status']", {}, "'error'"),
    "observed_fault": ("Shop().charge(2)", {"charge": "error"}, f"{FAILED} []"),
    "observed_lost": ("Shop().charge(2)", {"charge": {"kind": "error", "applied": True}}, f"{FAILED} [2]"),
    "observed_thin": ("Shop().charge(2)", {"charge": "missing_field"}, "{'id': 1}"),
    "observed_async": ("asyncio.run(double(2)), asyncio.run(collect(ticks(2)))", {}, "(4, [0, 1])"),
    "observed_pause": ("asyncio.run(double(101))", {}, "ApprovalRequired  []"),
    "observed_items": ("list(count(2))", {}, "[0, 1]"),
    "observed_empty": ("list(count(2))", {"count": "empty"}, "[]"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    python = os.environ.get("AGENT_EVAL_TEST_PYTHON", sys.executable)
    agent = {"python": "shop_agent:run", "interpreter": [python], "cwd": "app"}
    cases = [
        {"id": name, "input": text, "faults": faults, "expected": {"error": False, "max_tool_calls": 2}}
        for name, (text, faults, _) in CASES.items()
    ]
    files = {"app/shop_agent.py": Path(__file__).with_name("shop_agent.py").read_text()}
    return run_suite(tmp_path_factory.mktemp("calls"), {"agent": agent, "tools": TOOLS}, cases, files=files)


@pytest.mark.parametrize("name", [name for name in CASES if name != "unfit"])
def test_the_agent_gets_what_the_function_would_give(run, name):
    assert run.trace(name).of(Reply)[-1].text == CASES[name][2]


def test_arguments_are_json_by_name_with_defaults_and_without_objects(run):
    (call,) = run.trace("typed").of(ToolCall)
    assert call.args == {"order": ORDER, "tags": ["a"], "note": None, "force": True, "extra": 1}
    assert call.via == "function"


def test_an_observed_body_that_pauses_for_approval_is_held_back(run):
    trace = run.trace("observed_pause")
    assert not trace.of(ToolCall)
    assert [held.args for held in trace.of(HeldBack)] == [{"n": 101}]


def test_an_answer_that_does_not_fit_the_return_type_is_an_error(run):
    assert run.statuses["unfit"] == "error"
    assert "doesn't fit its return type, list[Order] | None" in run.messages("unfit")


@pytest.mark.parametrize(
    ("name", "recorded"),
    [
        ("observed", (True, True, None, {"charged": 4, "id": 1})),
        ("observed_raise", (False, False, "ValueError", "negative")),
        ("observed_error", (False, False, "ZERO", {"status": "error", "error_code": "ZERO"})),
        ("observed_lost", (False, True, "INTERNAL_ERROR", "The service could not complete the request.")),
        ("observed_items", (True, True, None, [0, 1])),
    ],
)
def test_an_observed_call_is_recorded_with_its_outcome(run, name, recorded):
    (call,) = run.trace(name).of(ToolCall)
    assert (call.ok, call.applied, call.error_code, call.result) == recorded


def test_an_annotation_that_the_body_contradicts_is_ignored(tmp_path):
    agent = """
        def rate() -> str:
            answer = {"status": "real"}
            return answer

        def quote() -> str:
            answer = []
            answer = ", ".join(answer)
            return answer

        print(rate()["status"], type(quote()).__name__)
    """
    tool = {"function": True, "rules": {"returns": {"status": "mocked"}}}
    suite = {"agent": {"python": "agent.py"}, "tools": {"rate": tool, "quote": tool}}
    case = {"id": "both", "input": "go", "expected": {"output": "mocked str"}}
    run = run_suite(tmp_path, suite, [case], files={"agent.py": agent})
    assert run.statuses == {"both": "passed"}, run.text
