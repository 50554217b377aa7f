"""Every kind of answer, as the real SDKs see it. Each SDK makes all its requests in one case."""

import json
import sys
from itertools import product
from pathlib import Path

import pytest

from evaluator.trace import ModelAnswer, ModelRequest, Reply
from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

STOPS = ("end_turn", "tool_use", "max_tokens", "refusal", "odd", "pause_turn")
# Each protocol's word for each stop. Those that can't pause end early.
SDKS = {
    "anthropic": STOPS,
    "openai-chat": ("stop", "tool_calls", "length", "refusal", "odd"),
    "openai-responses": ("completed", "completed", "max_output_tokens", "refusal", "odd"),
    "gemini": ("STOP", "STOP", "MAX_TOKENS", "SAFETY", "odd", "CONTINUATION"),
}
TEXT = 'Pedido "1001" 已取消 🎉\n\ndata: [DONE]'
CALLS = [{"name": "look", "args": {"id": 1, "note": "ñ 订单"}}, {"name": "look"}]
ERRORS = {
    400: "BadRequestError",
    401: "AuthenticationError",
    403: "PermissionDeniedError",
    404: "NotFoundError",
    429: "RateLimitError",
    500: "InternalServerError",
}
# Name: (steps, the client's options).
PROBES = {
    "say": ([{"say": TEXT, "usage": {"input": 70, "output": 5}}], {}),
    "call": ([{"call": CALLS[0]}], {}),
    "calls": ([{"say": "Looking", "call": CALLS}], {}),
    **{stop: ([{"say": "So", "stop": stop}], {}) for stop in STOPS},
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


def list_probes(sdk):
    return [(name, stream) for name, stream in ORDER if name not in STOPS[len(SDKS[sdk]) :]]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cases = [
        {
            "id": sdk,
            "input": {
                "sdk": sdk,
                "requests": [[stream, PROBES[name][1]] for name, stream in list_probes(sdk)],
            },
            "script": [step for name, _ in list_probes(sdk) for step in PROBES[name][0]],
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
    return {name: got for (name, mode), got in zip(list_probes(sdk), outcomes, strict=True) if mode == stream}


@everywhere
def test_text_and_usage_arrive_whole(seen, sdk):
    assert seen["say"] == {"text": TEXT, "calls": [], "stop": SDKS[sdk][0], "usage": [70, 5]}


@everywhere
def test_one_call_and_parallel_calls(seen, sdk):
    first = ["look", CALLS[0]["args"]]
    assert (seen["call"]["text"], seen["call"]["calls"]) == ("", [first])
    assert (seen["calls"]["text"], seen["calls"]["calls"]) == ("Looking", [first, ["look", {}]])
    assert seen["call"]["stop"] == seen["calls"]["stop"] == SDKS[sdk][1]


@everywhere
def test_stops_take_the_protocols_form(seen, sdk):
    got = [(seen[stop]["text"], seen[stop]["stop"]) for stop in STOPS if stop in seen]
    assert got == [("So", word) for word in SDKS[sdk]]


@everywhere
def test_errors_raise_the_sdks_own_classes(seen, sdk):
    googles = {status: "ClientError" if status < 500 else "ServerError" for status in ERRORS}
    raised = {seen[status]["status"]: seen[status]["raised"] for status in ERRORS}
    assert raised == (googles if sdk == "gemini" else ERRORS)


@everywhere
def test_each_retry_takes_a_step(seen):
    assert seen["retried"]["text"] == "At last"


@everywhere
def test_faults_never_look_like_an_answer(seen, sdk, stream):
    lost = "RemoteProtocolError" if sdk == "gemini" else "APIConnectionError"
    assert seen["disconnect"]["raised"] == lost
    assert seen["hang"]["raised"] == ("ReadTimeout" if sdk == "gemini" else "APITimeoutError")
    assert seen["malformed"]["raised"] in ("JSONDecodeError", "UnknownApiResponseError")
    assert seen["stream_error"]["raised"].endswith(
        ("ServerError", "APIStatusError", "APIError", "RuntimeError")
    )
    if stream:
        assert seen["cut_stream"]["stop"] is None
        assert TEXT.startswith(seen["cut_stream"]["text"]) and seen["cut_stream"]["text"] != TEXT
    else:
        assert seen["cut_stream"]["raised"] == lost


@pytest.mark.parametrize("sdk", SDKS)
def test_the_trace_holds_each_status_and_fault(run, sdk):
    steps = [step for name, _ in list_probes(sdk) for step in PROBES[name][0]]
    recorded = [(answer.status, answer.fault) for answer in run.trace(sdk).of(ModelAnswer)]
    assert recorded == [(step.get("error", 200), step.get("fault")) for step in steps]
    assert {request.protocol for request in run.trace(sdk).of(ModelRequest)} == {sdk}
