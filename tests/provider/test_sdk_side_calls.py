"""The SDKs' own tool loops, side calls and route spellings, through the real command."""

import json
import sys
from pathlib import Path

import pytest

from evaluator.trace import ModelRequest, Reply, ToolCall
from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

LOOKS = [{"name": "look", "args": {"order": number}} for number in (1, 2)]
LOOP = [{"call": LOOKS}, {"call": LOOKS[0]}, {"say": "So ", "stop": "pause_turn"}, {"say": "done"}]
ONE_CALL = {"script": {"say": "Hi"}, "expected": {"model_calls": 1}}
VENDORS = ("anthropic", "openai", "gemini")
CONTENTS = {"contents": [{"parts": [{"text": "hi"}]}]}
ARRAY = ["GEMINI", "/v1beta/models/m:streamGenerateContent?key=k", CONTENTS]
VERSIONS = ("", "/v1", "/v1beta", "/v1alpha")
FAULTS = ("stream_error", "cut_stream", "malformed")
THREAD = {"type": "continue", "previous_message_id": "msg_1"}
UNKNOWN = [["OPENAI", "/audio/speech", {}], ["GEMINI", "/v1/files"], ["ANTHROPIC", "/v1/messages"]]
CASES = {
    **{loop: {"input": [loop], "script": LOOP * 2} for loop in ("tool_runner", "automatic_calling")},
    **{vendor: {"input": [f"{vendor}_side"], **ONE_CALL} for vendor in VENDORS},
    "versions": {
        "input": ["raw", *(["GEMINI", f"{each}/models/m:generateContent", CONTENTS] for each in VERSIONS)],
        "script": {"say": "Hi", "times": "always"},
    },
    "array": {
        "input": ["raw", *[ARRAY] * 4],
        "script": [{"say": "abcdef"}, *({"say": "abcdef", "fault": fault} for fault in FAULTS)],
    },
    "unknown": {"input": ["raw", *UNKNOWN, UNKNOWN[0]]},
    "bad side calls": {
        "input": [
            "raw",
            ["OPENAI", "/embeddings", {"input": []}],
            ["OPENAI", "/embeddings", {"input": "a", "dimensions": 10**9}],
            ["GEMINI", "/models/e:embedContent", []],
        ]
    },
    "not stored": {
        "input": [
            "raw",
            ["ANTHROPIC", "/messages", {"model": "m", "max_tokens": 1, "messages": [], "thread": THREAD}],
            ["OPENAI", "/responses", {"model": "m", "previous_response_id": "resp_1"}],
        ]
    },
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    agent = {"command": [sys.executable, str(Path(__file__).with_name("sdk_side_call_agent.py"))]}
    cases = [
        {"id": name, "expected": {"error": False}, "timeout": 120, **case} for name, case in CASES.items()
    ]
    suite = {"agent": agent, "tools": {"look": {"local": True}}}
    return run_suite(tmp_path_factory.mktemp("side_calls"), suite, json.loads(json.dumps(cases)))


def got(run, case, status="passed"):
    assert run.statuses[case] == status, run.text
    return json.loads(run.trace(case).of(Reply)[0].text)


@pytest.mark.parametrize(("loop", "text"), [("tool_runner", "done"), ("automatic_calling", "So done")])
def test_an_sdks_own_loop_leaves_the_whole_history_in_the_trace(run, loop, text):
    assert got(run, loop) == [text, text]
    trace = run.trace(loop)
    results = [(call.args["order"], call.result) for call in trace.of(ToolCall)]
    assert results == [(1, "order 1"), (2, "order 2"), (1, "order 1")] * 2
    requests = trace.of(ModelRequest)
    assert [sum(end - start for start, end in each.spans) for each in requests] == [2, 5, 7, 8] * 2
    assert {each.tools for each in requests} == {("look",)}


@pytest.mark.parametrize("vendor", VENDORS)
def test_side_calls_take_no_step_and_are_no_model_calls(run, vendor):
    seen = got(run, vendor)
    assert (seen["tokens"], seen["models"], seen["reply"]) == (4, ["scripted-model", "mine"], "Hi")


@pytest.mark.parametrize("vendor", ["openai", "gemini"])
def test_texts_that_share_words_are_embedded_closer(run, vendor):
    vectors = got(run, vendor)["vectors"]
    same, near, far = (sum(a * b for a, b in zip(vectors[0], each, strict=True)) for each in vectors)
    assert len(vectors[0]) == 64
    assert same == pytest.approx(1) and same > near > far


def test_openais_embedding_forms_and_stored_items(run):
    seen = got(run, "openai")
    assert seen["vectors"][2] == pytest.approx(seen["floats"][2])
    assert (seen["of tokens"], seen["items"], seen["gone"]) == (1, ["twelve chars", "Go on", "Hi"], [0, 404])


def test_gemini_is_served_under_every_version(run):
    assert [status for status, _ in got(run, "versions")] == [200] * len(VERSIONS)


def test_without_sse_a_stream_is_one_array(run):
    whole, failed, *broken = (body for _, body in got(run, "array"))
    texts = [chunk["candidates"][0]["content"]["parts"][0]["text"] for chunk in json.loads(whole)]
    assert texts == ["ab", "cd", "ef"]
    assert json.loads(failed)[-1]["error"]["status"] == "UNAVAILABLE"
    for body in broken:
        with pytest.raises(json.JSONDecodeError):
            json.loads(body)


def test_an_unknown_route_is_named_to_the_agent_and_once_to_the_user(run):
    routes = ["POST /v1/audio/speech", "GET /v1/files", "GET /v1/messages"]
    for route, (status, body) in zip(routes, got(run, "unknown", "error"), strict=False):
        assert status == 404 and route in json.loads(body)["error"]["message"]
        assert run.messages("unknown").count(route) == 1


def test_a_bad_side_call_is_refused(run):
    refusals = [(status, json.loads(body)["error"]["message"]) for status, body in got(run, "bad side calls")]
    assert [(status, message.split(":")[0]) for status, message in refusals] == [
        (400, "input"),
        (400, "dimensions"),
        (400, "content"),
    ]


def test_going_on_from_what_is_not_stored_gets_the_providers_code(run):
    thread, response = got(run, "not stored", "failed")
    assert (thread[0], json.loads(thread[1])["error"]["details"]["error_code"]) == (404, "thread_not_found")
    assert (response[0], json.loads(response[1])["error"]["code"]) == (400, "previous_response_not_found")
    assert run.checks("not stored") == ["invalid_request"]
