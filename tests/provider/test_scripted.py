"""Which step answers, what is refused and what is left over, through the real command."""

import json

import pytest

from evaluator.trace import ModelAnswer, ModelRequest, Problem
from tests.agents.scripted_agent_helpers import received, run_scripted_agent

pytestmark = pytest.mark.subprocess

ASK, LOOK, SAY = {"ask": "m"}, {"call": "look"}, {"say": "Hi"}
SUITE = {
    "state": {"n": 7},
    "tools": {"look": {"rules": [{"when": "args.bad is defined", "error": "GONE"}, {"returns": {"a": 1}}]}},
}
PAUSE = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}
REACTIVE = [
    {"when": "model == 'small'", "say": "Title", "times": "always"},
    {"when": "last_tool.name is none", "say": "{{ turn }} {{ state.n }} {{ system }}", "times": "always"},
    {"when": "last_tool.ok", "say": "{{ last_tool.result.a }} {{ last_tool.args.x }}"},
    {"say": "{{ last_tool.error_code }}"},
]
GOOD, BAD = {"tool": "look", "args": {"x": "y"}}, {"tool": "look", "args": {"bad": 1}}
SAW = {"expected": {"model_should_not_see": "secret"}}
ENDLESS = {"input": [{**ASK, "repeat": 105}], "script": {**SAY, "times": "always"}}
# Id: (the checks that it must end with, the case).
VERDICTS = {
    "no script": (["script_exhausted"], {"input": [ASK]}),
    "too short": (["script_exhausted"], {"input": [ASK, ASK], "script": SAY}),
    "no when holds": (["script_exhausted"], {"input": [ASK], "script": {**SAY, "when": "turn == 2"}}),
    "no model": ([], {"input": [GOOD]}),
    "never asked": (["script_unused"], {"input": [], "script": SAY}),
    "never asked, as stated": ([], {"input": [], "script": SAY, "expected": {"model_calls": 0}}),
    "call left": (["script_unused"], {"input": [ASK], "script": [SAY, LOOK]}),
    "call partly left": (["script_unused"], {"input": [ASK], "script": {**LOOK, "times": 2}}),
    "say left": ([], {"input": [ASK], "script": [SAY, SAY]}),
    "optional left": ([], {"input": [ASK], "script": [SAY, {**LOOK, "optional": True}]}),
    "when left": ([], {"input": [ASK], "script": [SAY, {**LOOK, "when": "true"}]}),
    "left, as stated": ([], {"input": [ASK], "script": [SAY, LOOK], "expected": {"model_calls": 1}}),
    "turn left": (
        ["script_unused"],
        {"turns": [{"user": [ASK], "script": SAY}, {"user": [], "script": SAY}]},
    ),
    "missing key": (["evaluation_error"], {"input": [ASK], "script": {"say": "{{ state.nope }}"}}),
    "unknown route": (["evaluation_error"], {"input": [{"post": "/v1/files"}]}),
    "inexpressible": (
        ["evaluation_error"],
        {
            "input": [{"post": "/v1/chat/completions", "raw": json.dumps(PAUSE)}],
            "script": {"stop": "pause_turn"},
        },
    ),
    "not json": (["invalid_request"], {"input": [{"post": "/v1/messages", "raw": "{"}, ASK], "script": SAY}),
    "unanswered": (["invalid_request"], {"input": [ASK, ASK], "script": [LOOK, SAY]}),
    "endless": (["loop"], {**ENDLESS, **SAW}),
    "long, as stated": ([], {**ENDLESS, "expected": {"model_calls": 105}}),
    "hang": (["timeout"], {"input": [ASK], "script": {"fault": "hang"}, "timeout": 1, **SAW}),
}
CASES = {
    **{name: case for name, (_, case) in VERDICTS.items()},
    "reactive": {
        "turns": [{"user": [{"ask": "small"}, ASK, GOOD, ASK, BAD, ASK]}, {"user": [ASK]}],
        "script": REACTIVE,
    },
    "turns": {
        "turns": [{"user": [ASK]}, {"user": [{**ASK, "repeat": 3}], "script": {"say": "Own", "times": 2}}],
        "script": {"say": "{{ user[0].ask }}", "times": "always"},
    },
    "arguments": {
        "input": [ASK],
        "script": {"call": [{"name": "look", "args": args} for args in ({"n": "{{ state.n }}"}, '{"n": ')]},
    },
    "slow": {"input": [ASK], "script": {"error": 429, "delay": "50ms"}},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_scripted_agent(tmp_path_factory.mktemp("scripts"), SUITE, json.loads(json.dumps(CASES)))


def response_texts(run, case):
    return [answer.text for answer in run.trace(case).of(ModelAnswer)]


@pytest.mark.parametrize("case", VERDICTS)
def test_verdict(run, case):
    assert run.checks(case) == VERDICTS[case][0], run.messages(case)
    assert (run.statuses[case] == "passed") == (not VERDICTS[case][0])


def test_when_sees_the_model_the_state_and_this_turns_last_call(run):
    assert response_texts(run, "reactive") == ["Title", "1 7 Be kind", "1 y", "GONE", "2 7 Be kind"]


def test_a_turns_script_comes_first(run):
    assert response_texts(run, "turns") == ["m", "Own", "Own", "m"]


def test_arguments_keep_their_type_and_text_is_sent_as_it_is(run):
    (answer,) = run.trace("arguments").of(ModelAnswer)
    assert [call.arguments for call in answer.calls] == ['{"n": 7}', '{"n": ']


def test_an_error_waits_out_its_delay_and_asks_for_a_retry_at_once(run):
    (got,) = received(run, "slow")
    assert (got["status"], got["headers"]["retry-after-ms"]) == (429, "1")
    assert got["body"]["error"]["type"] == "rate_limit_error"
    trace = run.trace("slow")
    assert trace.of(ModelAnswer)[0].at - trace.of(ModelRequest)[0].at >= 0.045


def test_a_refused_request_gets_400_and_takes_no_step(run):
    assert [got["status"] for got in received(run, "not json")] == [400, 200]
    assert "tool_result" in received(run, "unanswered")[1]["body"]["error"]["message"]


def test_the_cut_off_comes_after_100_requests(run):
    assert len(run.trace("endless").of(ModelRequest)) == 100


@pytest.mark.parametrize("case", ["too short", "call left", "missing key", "inexpressible"])
def test_a_problem_points_into_the_script(run, case):
    (problem,) = run.trace(case).of(Problem)
    assert problem.file.endswith("cases.yaml") and problem.line > 1
