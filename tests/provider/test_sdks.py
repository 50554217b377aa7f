"""Every kind of answer, as the real SDKs see it. Each SDK makes all its requests in one case."""

import json
import sys
from itertools import product
from pathlib import Path

import pytest

from evaluator.trace import ModelAnswer, Reply
from tests.support import run_suite

SDKS = ("anthropic", "openai")
TEXT = 'Pedido "1001" 已取消 🎉\n\ndata: [DONE]'
CALLS = [{"name": "look", "args": {"id": 1, "note": "ñ 订单"}}, {"name": "look"}]
ERRORS = {
    400: "BadRequestError",
    401: "AuthenticationError",
    429: "RateLimitError",
    500: "InternalServerError",
}
# Name: (steps, the client's options).
PROBES = {
    "say": ([{"say": TEXT, "usage": {"input": 70, "output": 5}}], {}),
    "calls": ([{"say": "Looking", "call": CALLS}], {}),
    **{stop: ([{"say": "So", "stop": stop}], {}) for stop in ("max_tokens", "refusal", "pause_turn", "odd")},
    **{status: ([{"error": status}], {}) for status in ERRORS},
    "retried": ([{"error": 529}, {"error": 429}, {"say": "At last"}], {"max_retries": 2}),
    **{
        fault: ([{"say": TEXT, "fault": fault}], {})
        for fault in ("disconnect", "cut_stream", "stream_error", "malformed")
    },
    "hang": ([{"fault": "hang"}], {"timeout": 0.5}),
}
ORDER = list(product(PROBES, (False, True)))
everywhere = pytest.mark.parametrize(("sdk", "stream"), list(product(SDKS, (False, True))))


def probes_of(sdk):
    return [(name, stream) for name, stream in ORDER if (sdk, name) != ("openai", "pause_turn")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cases = [
        {
            "id": sdk,
            "input": {"sdk": sdk, "requests": [[stream, PROBES[name][1]] for name, stream in probes_of(sdk)]},
            "script": [step for name, _ in probes_of(sdk) for step in PROBES[name][0]],
            "expected": {"error": False},
            "timeout": 120,
        }
        for sdk in SDKS
    ]
    agent = {"command": [sys.executable, str(Path(__file__).with_name("sdk_probe.py"))]}
    suite = {"agent": agent, "tools": {"look": {}}}
    return run_suite(tmp_path_factory.mktemp("sdks"), suite, json.loads(json.dumps(cases)))


@pytest.fixture
def seen(run, sdk, stream):
    assert run.statuses[sdk] == "passed", run.text
    outcomes = json.loads(run.trace(sdk).of(Reply)[0].text)
    return {name: got for (name, mode), got in zip(probes_of(sdk), outcomes, strict=True) if mode == stream}


@everywhere
def test_text_and_usage_arrive_whole(seen, sdk):
    stop = "end_turn" if sdk == "anthropic" else "stop"
    assert seen["say"] == {"text": TEXT, "calls": [], "stop": stop, "usage": [70, 5]}


@everywhere
def test_parallel_calls(seen, sdk):
    assert seen["calls"]["calls"] == [["look", CALLS[0]["args"]], ["look", {}]]
    assert seen["calls"]["stop"] == ("tool_use" if sdk == "anthropic" else "tool_calls")


@everywhere
def test_stops_take_the_protocols_form(seen, sdk):
    assert [seen[stop]["stop"] for stop in ("refusal", "odd")] == ["refusal", "odd"]
    assert seen["max_tokens"]["stop"] == ("max_tokens" if sdk == "anthropic" else "length")
    assert sdk == "openai" or seen["pause_turn"]["stop"] == "pause_turn"


@everywhere
def test_errors_raise_the_sdks_own_classes(seen):
    assert {seen[status]["status"]: seen[status]["raised"] for status in ERRORS} == ERRORS


@everywhere
def test_each_retry_takes_a_step(seen):
    assert seen["retried"]["text"] == "At last"


@everywhere
def test_faults_never_look_like_an_answer(seen, stream):
    assert seen["disconnect"]["raised"] == "APIConnectionError"
    assert seen["hang"]["raised"] == "APITimeoutError"
    assert "raised" in seen["malformed"]
    assert "raised" in seen["stream_error"]
    if stream:
        assert seen["cut_stream"]["stop"] is None
        assert TEXT.startswith(seen["cut_stream"]["text"]) and seen["cut_stream"]["text"] != TEXT
    else:
        assert seen["cut_stream"]["raised"] == "APIConnectionError"


@pytest.mark.parametrize("sdk", SDKS)
def test_the_trace_holds_each_status_and_fault(run, sdk):
    steps = [step for name, _ in probes_of(sdk) for step in PROBES[name][0]]
    recorded = [(answer.status, answer.fault) for answer in run.trace(sdk).of(ModelAnswer)]
    assert recorded == [(step.get("error", 200), step.get("fault")) for step in steps]
