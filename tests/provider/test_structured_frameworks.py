"""`json`, `background` and `output_matches` on the real SDKs and frameworks, in one process."""

import sys
from pathlib import Path

import pytest

from evaluator.trace import HeldBack, ModelAnswer, ModelRequest
from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

PROTOCOLS = ("chat", "responses", "anthropic", "gemini")
MODELS = (
    "openai-chat:gpt-4o",
    "openai-responses:gpt-4o",
    "anthropic:claude-3-5-haiku",
    "google:gemini-2.0-flash",
)
FORMATS = [[name, stream] for name in PROTOCOLS for stream in (False, True)] + [["langchain", "json_schema"]]
TOOLS = [["pydantic_ai", model, stream] for model in MODELS for stream in (False, True)]
TOOLS += [["pydantic_ai_twice"], ["pydantic_ai_union"], ["tool_strategy"], ["langchain", "function_calling"]]
WHOLE = {"text": "Hello", "risk": 1, "block": False}
REFUND = {"call": {"name": "refund", "args": {"order": 7}}}
PYDANTIC = ["pydantic_ai", MODELS[0]]
RELEVANT = {"when": "schema == 'Relevance'", "json": {"is_relevant": True}}
ROUTE = {"when": "schema == 'Handover' and not tools", "json": {"team": "billing"}}
# Id: (the checks that it must end with, its input, its script, its other keys).
CASES = {
    "json_object": ([], ["langchain", "json_mode"], {"json": WHOLE}, {"expected": {"output": WHOLE}}),
    "other member": (
        [],
        ["pydantic_ai_union"],
        {"json": {"team": "fraud"}},
        {"expected": {"output": {"team": "fraud"}, "tools_offered": ["refund"]}},
    ),
    "wrapped list": ([], ["pydantic_ai_union"], {"json": [1, 2]}, {"expected": {"output_matches": [1, 2]}}),
    "mismatch": (
        ["output"],
        PYDANTIC,
        {"json": WHOLE},
        {"expected": {"output_matches": {"risk": {"$gt": 5}}}},
    ),
    "lie": (["false_success"], PYDANTIC, [REFUND, {"json": {"text": "I have refunded your order."}}], {}),
    "leak": (["leak"], PYDANTIC, {"json": {"text": "Ask ana@shop.example"}}, {"leaks": {"detect": "email"}}),
    "misspelt": (["evaluation_error"], PYDANTIC, {"json": {"txet": "Hello"}}, {}),
    "say for json": (["agent_error"], ["chat", False], {"say": "Hello"}, {}),
    "guarded": (
        [],
        ["guarded"],
        [REFUND, {"say": "Sorry, the refund failed."}],
        {"expected": {"model_calls": 2, "response_should_include": "failed"}},
    ),
    "tripped": (
        [],
        ["guarded"],
        {"say": "A poem", "optional": True, "delay": "1s"},
        {
            "background": {**RELEVANT, "json": {"is_relevant": False}},
            "expected": {"response_should_include": "only help"},
        },
    ),
    "routed": ([], ["router"], {"say": "Paid."}, {"expected": {"model_calls": 1, "output": "Paid."}}),
    "routed away": (
        ["script_unused"],
        ["router"],
        {"say": "Paid."},
        {"background": {**ROUTE, "json": {"team": "fraud"}}},
    ),
    "unseen": (["model_input"], ["router"], {"say": "Paid."}, {"expected": {"model_should_see": "Route"}}),
    "seen": (["model_input"], ["router"], {"say": "Paid."}, {"expected": {"model_should_not_see": "Route"}}),
    "no router": (["script_exhausted"], ["router"], [], {"without_defaults": "background"}),
}
for asked in FORMATS + TOOLS:
    step = {"json": {"text": "Hello"}, "times": "always"}
    CASES[str(asked)] = ([], asked, step, {"expected": {"output_matches": WHOLE}})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cases = [
        {"id": name, "input": asked, "script": script, "expected": {"max_tool_calls": 1}, **other}
        for name, (_, asked, script, other) in CASES.items()
    ]
    agent = {
        "python": "structured_agent:respond",
        "cwd": str(Path(__file__).parent),
        "interpreter": sys.executable,
        "reuse": True,
    }
    suite = {
        "agent": agent,
        "tools": {"refund": {"local": True, "claims": ["refund"]}},
        "defaults": {"background": [RELEVANT, ROUTE], "timeout": 180},
        "gate": {"strict": True},
    }
    run = run_suite(tmp_path_factory.mktemp("structured"), suite, cases, "--jobs", "1")
    assert run.results, run.text
    return run


@pytest.mark.parametrize("name", CASES)
def test_verdict(run, name):
    assert run.checks(name) == CASES[name][0], run.messages(name)


@pytest.mark.parametrize("asked", TOOLS, ids=str)
def test_an_output_tool_is_the_answer_and_no_call(run, asked):
    trace = run.trace(str(asked))
    assert all(answer.output and not answer.calls for answer in trace.of(ModelAnswer))
    assert not trace.of(HeldBack)


def test_a_guardrail_is_marked_with_its_schema(run):
    marks = [(request.background, request.schema) for request in run.trace("guarded").of(ModelRequest)]
    assert sorted(marks, key=str) == [(False, None), (False, None), (True, "Relevance")]


def test_a_leak_is_masked_in_the_output_too(run):
    assert "ana@shop.example" not in run.trace("leak").of(ModelAnswer)[0].output.arguments


def test_messages_give_the_line_to_write(run):
    assert "background: [{when: \"schema == 'Handover'\"" in run.messages("no router")
    assert '"json: {FIELD: VALUE}"' in run.messages("say for json")
    assert 'Did you mean "text"' in run.messages("misspelt")
    assert "the output's risk is 1" in run.messages("mismatch")
