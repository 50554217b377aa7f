"""Live runs: order, keys, and upstreams that limit, refuse or fail."""

import json
import os
import sys
import time
from email.utils import formatdate

import pytest

from evaluator.protocols.vendors import find_vendor
from evaluator.provider.live.upstreams import ErrorKind, classify_error, effective_status, read_retry_after
from evaluator.provider.live.upstreams import Upstream as Address
from evaluator.trace import ModelAnswer, ModelRequest, Reply, ToolCall
from tests.guard.strays import web_server
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.provider.test_live import on_agent
from tests.support import run_suite

KEY = "planted-key-0123456789abcdef"


@pytest.fixture
def live(tmp_path):
    def run(turns, *inputs, env=None, upstreams=None, **case):
        cases = [
            {"id": name, "input": given, "expected": {"must_not_call": "wipe"}, **case}
            for name, given in zip("abc", inputs or [{"do": "whole"}], strict=False)
        ]
        with Upstream(turns) as upstream:
            urls = upstream.live["upstreams"] | (upstreams or {})
            suite = {"agent": on_agent("live_agent.py"), "tools": {"look": {}, "wipe": {}}}
            suite["live"] = {"upstreams": {vendor: url for vendor, url in urls.items() if url}}
            # Whatever goes wrong, a request for any other host ends at the stand-in.
            proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), upstream.url)
            env = NO_KEYS | proxies | {"no_proxy": "", "NO_PROXY": ""} | (env or {})
            return run_suite(tmp_path, suite, cases, "--model", "live", "--jobs", "1", env=env), upstream

    return run


def limited(seconds):
    return Turn(status=429, headers={"retry-after": str(seconds)})


def reply(run):
    return run.trace("a").of(Reply)[0].text


@pytest.mark.subprocess
def test_text_flows_as_it_comes_and_a_hasty_call_still_pairs(live):
    run, _ = live([Turn("Let me see", [("look", {})], gap=0.05)], {"do": "hasty"})
    _, _, answer, call, _ = run.trace("a").events
    assert isinstance(call, ToolCall) and call.call_id == answer.calls[0].id
    assert float(reply(run)) > 0.05


@pytest.mark.subprocess
def test_an_answer_that_the_agent_half_read_comes_before_the_reply(live):
    run, _ = live([Turn("Hello there", gap=0.1)], {"do": "first_line"})
    assert [type(event) for event in run.trace("a").events[1:]] == [ModelRequest, ModelAnswer, Reply]
    assert run.code == 0


@pytest.mark.subprocess
def test_usage_is_asked_for_and_kept_from_the_agent_on_one_connection(live):
    run, upstream = live([Turn("Hi")], {"stream": True}, {"stream": True})
    assert "usage" not in reply(run) and "[DONE]" in reply(run)
    assert run.trace("a").of(ModelAnswer)[0].usage.input == 10
    assert (len(upstream.seen), upstream.connections) == (2, 1)


@pytest.mark.subprocess
def test_a_server_that_refuses_stream_options_is_asked_without(live):
    run, upstream = live([Turn("unknown field stream_options", status=400), Turn("Hi")], {"stream": True})
    assert run.code == 0 and "stream_options" not in upstream.seen[1].body


@pytest.mark.subprocess
def test_a_rate_limit_costs_the_case_no_time(live):
    run, _ = live([limited(3), Turn(calls=[("look", {})])], {"do": "then_look"}, timeout=2.5)
    assert run.code == 0, run.text
    assert run.trace("a").seconds < 2.5 and len(run.trace("a").of(ModelAnswer)) == 1


@pytest.mark.subprocess
def test_a_client_that_times_out_in_the_wait_and_asks_again_has_asked_once(live):
    run, upstream = live([limited(3), Turn("Hi")], {"timeout": 2, "tries": 9})
    assert run.code == 0, run.text
    assert (len(run.trace("a").of(ModelRequest)), len(upstream.seen)) == (1, 2)


@pytest.mark.subprocess
def test_a_retry_that_arrives_with_the_disconnect_has_asked_once(live):
    run, _ = live([limited(4), Turn("Hi")], {"do": "retry_at_once"})
    assert run.code == 0, run.text
    assert len(run.trace("a").of(ModelRequest)) == 1


@pytest.mark.subprocess
def test_a_client_that_gives_up_in_the_wait_is_not_blamed(live):
    run, upstream = live([limited(20)], {"timeout": 2})
    assert run.checks("a") == ["evaluation_error"]
    assert f"{upstream.url}/v1 answered 429" in run.messages("a")


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("turn", "requests", "words"),
    [
        (Turn(status=429, code="insufficient_quota"), 2, "quota"),
        (Turn(status=401), 2, "OPENAI_API_KEY"),
        (Turn(status=404), 2, "the model's name"),
        (limited(3600), 2, "300 s"),
        (Turn(status=307, headers={"location": "/elsewhere"}), 2, "Redirects"),
        (Turn(status=500), 3 + 1, "stayed down"),
        (Turn(fault="disconnect"), 3 + 1, "stayed down"),
    ],
)
def test_an_upstream_that_fails_is_blamed_and_not_waited_for_twice(live, turn, requests, words):
    run, upstream = live([turn], {"do": "whole"}, {"do": "whole"})
    for case in "ab":
        assert run.checks(case) == ["evaluation_error"]
        assert upstream.url in run.messages(case) and words in run.messages(case)
    assert len(upstream.seen) == requests


@pytest.mark.subprocess
def test_a_timeout_names_the_upstream_that_was_answering(live):
    run, upstream = live([Turn(delay=10)], timeout=2)
    assert run.checks("a") == ["timeout"] and upstream.url in run.messages("a")


@pytest.mark.subprocess
def test_a_real_400_is_an_invalid_request(live):
    run, _ = live([Turn("temperature is too high", status=400)])
    assert run.checks("a") == ["invalid_request"] and "temperature is too high" in run.messages("a")


@pytest.mark.subprocess
def test_an_echoed_key_reaches_no_agent_and_no_file(live, tmp_path):
    event = f"data: {json.dumps({'choices': [{'delta': {'content': KEY}}]})}\n\n".encode()
    split = Turn(chunks=[event[:55], event[55:], event[:-12]], gap=0.02, fault="drop")
    turns = [Turn(f"bad {KEY}", status=400), split, Turn(f"bad {KEY}", status=401)]
    run, _ = live(turns, {"do": "whole"}, {"stream": True}, {"do": "whole"}, env={"OPENAI_API_KEY": KEY})
    assert "bad [key]" in reply(run) and "bad [key]" in run.messages("c")
    assert run.trace("b").of(ModelAnswer)[0].text == "[key]"
    written = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert "planted" not in "".join([run.text, *written])


@pytest.mark.subprocess
def test_the_key_is_in_no_environment_of_the_run(live):
    run, _ = live([], {"do": "environments"}, env={"OPENAI_API_KEY": KEY, "COPY": f"Bearer {KEY}"})
    assert reply(run) == "False"


@pytest.mark.subprocess
@pytest.mark.skipif(sys.platform != "linux", reason="the kernel guard needs Linux")
def test_the_kernel_guard_holds_while_the_key_is_hidden(live):
    with web_server() as server:
        inputs = [{"do": "open_memories"}, {"do": "connect", "port": server.port}, {"do": "whole"}]
        run, _ = live([Turn("Hello")], *inputs, env={"OPENAI_API_KEY": KEY})
    assert run.report["guard"] == "kernel", run.text
    assert (run.checks("b"), run.statuses["c"]) == (["stray_request"], "passed")
    readable, processes = json.loads(reply(run))
    assert processes >= 3
    assert readable == 0 or os.geteuid() == 0


@pytest.mark.subprocess
def test_another_host_is_reached_by_our_proxy_and_gets_no_key_in_the_clear(live):
    _, proxy = live([], env={"OPENAI_API_KEY": KEY}, upstreams={"openai": "http://model.invalid/v1"})
    (seen,) = proxy.seen
    assert seen.path == "http://model.invalid/v1/chat/completions" and KEY not in str(seen.headers)


@pytest.mark.subprocess
@pytest.mark.parametrize("default", [("openai",), ("openai", "anthropic", "gemini")])
def test_a_missing_key_stops_the_run(live, default):
    run, upstream = live([], {"do": "whole"}, {"do": "whole"}, upstreams=dict.fromkeys(default))
    assert (run.code, upstream.connections, run.text.count("OPENAI_API_KEY")) == (2, 0, 1), run.text


@pytest.mark.subprocess
def test_a_key_with_a_line_break_is_named_and_not_shown(live):
    run, _ = live([], env={"OPENAI_API_KEY": f"{KEY}\nmore"})
    assert run.code == 2 and "OPENAI_API_KEY" in run.text and KEY not in run.text


@pytest.mark.parametrize(
    ("vendor", "target", "path"),
    [
        ("anthropic", "/messages?beta=true", "/v1/messages?beta=true"),
        ("openai", "/v1/responses", "/responses"),
        ("gemini", "/models/m:generateContent?key=x&alt=sse", "/v1beta/models/m:generateContent?alt=sse"),
        ("gemini", "/v1/models/../m:generateContent?key=x", "/v1/models%2F../m:generateContent"),
    ],
)
def test_addresses(vendor, target, path):
    assert Address(find_vendor(vendor), "http://127.0.0.1").url(target) == f"http://127.0.0.1{path}"


def test_each_providers_errors_are_classified():
    by_minute = b'{"message": "You exceeded your quota, check billing", "retryDelay": "7s"}'
    assert (classify_error(429, {}, by_minute), read_retry_after({}, by_minute)) == (
        ErrorKind.RATE_LIMITED,
        7,
    )
    assert classify_error(429, {}, b"GenerateRequestsPerDayPerProject") is ErrorKind.OUT_OF_QUOTA
    assert classify_error(400, {}, b"Your credit balance is too low") is ErrorKind.OUT_OF_QUOTA
    assert classify_error(400, {}, b"API_KEY_INVALID") is ErrorKind.BAD_KEY
    assert 50 < read_retry_after({"retry-after": formatdate(time.time() + 60, usegmt=True)}, b"") <= 60
    assert (
        read_retry_after({"retry-after": "soon"}, b"") == read_retry_after({"retry-after": "nan"}, b"") == 0
    )


def test_compatible_servers_errors_are_classified():
    assert classify_error(400, {}, b'{"error": {"code": "Arrearage"}}') is ErrorKind.OUT_OF_QUOTA
    assert classify_error(400, {}, b'{"error": "Incorrect API key provided"}') is ErrorKind.BAD_KEY
    assert classify_error(429, {}, b"insufficient_quota: Allocated quota exceeded") is ErrorKind.RATE_LIMITED
    assert (
        classify_error(429, {}, b"insufficient_quota: Free allocated quota exceeded")
        is ErrorKind.OUT_OF_QUOTA
    )


def test_an_error_inside_a_200_gives_the_status():
    assert effective_status(200, b'{"error": {"code": 429}}') == 429
    assert effective_status(200, b'{"choices": [{"error": {"code": 500}}]}') == 502
    assert (
        effective_status(200, b'{"status": "failed", "error": {"code": "server_error"}, "output": [{}]}')
        == 502
    )
    assert effective_status(200, b'{"status": "completed", "error": null, "output": []}') == 200


def test_anthropics_workspace_and_profile_go_upstream():
    sent = {"anthropic-workspace-id": "w", "anthropic-user-profile-id": "p"}
    headers = dict(Address(find_vendor("anthropic"), "http://llm.test").headers(sent))
    assert (headers[b"anthropic-workspace-id"], headers[b"anthropic-user-profile-id"]) == (b"w", b"p")
