"""Reasoning, refusals and side calls through the real command: scripted, live and replayed."""

import json
from pathlib import Path

import pytest

from evaluator.generate.from_trace import answer_to_step
from evaluator.reports.timeline import full_timeline
from evaluator.trace import ModelAnswer, Reply
from evaluator.trace.messages import STOCK_REASONING
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import agent_eval, run_suite, write

THOUGHT = "The customer seems impatient, so keep it short."
# Asks twice on Chat Completions. Its input holds more fields of the request, and the variables its faults.
AGENT = """
import json, os
from urllib.error import HTTPError
from urllib.request import Request, urlopen

fields = json.load(open(os.environ["AGENT_EVAL_TURN"]))["input"]
path = fields.pop("path", "/chat/completions")
messages = [{"role": "user", "content": "hi"}]
reply = "Sorry, that failed."
for _ in range(2):
    body = json.dumps({"model": "m", "messages": messages, **fields}).encode()
    try:
        answer = urlopen(Request(os.environ["OPENAI_BASE_URL"] + path, body)).read()
        message = json.loads(answer)["choices"][0]["message"]
    except (HTTPError, ValueError):
        continue
    reply = message["content"] + (message["reasoning_content"] if os.environ.get("SHOWS") else "")
    if os.environ.get("DROPS"):
        del message["reasoning_content"]
    messages += [message, {"role": "user", "content": "go on"}]
print(reply)
"""


def run(folder, *args, turns=None, fields=None, env=None, suite=None, **case):
    cases = [{"id": "a", "input": fields or {"n": 1}, "expected": {"error": False}, **case}]
    with Upstream(turns) as upstream:
        suite = {
            "agent": {"command": "python agent.py", "env": env or {}},
            "live": upstream.live,
            **(suite or {}),
        }
        return run_suite(folder, suite, cases, *args, files={"agent.py": AGENT}, env=NO_KEYS)


@pytest.mark.sdk
@pytest.mark.subprocess
def test_frameworks_keep_reasoning_from_the_user_and_send_it_back(tmp_path):
    calls = [{"name": "get_order", "args": {"id": number}} for number in (1, 2)]
    script = [{"call": calls, "interleave": True}, {"think": THOUGHT, "say": "Both are on their way."}]
    names = ["langchain", "openai_agents", "pydantic_ai", "langchain_raw"]
    cases = [{"id": name, "input": name} for name in names]
    suite = {
        "agent": {"python": "thinking_agents:run"},
        "tools": {"get_order": {"local": True}},
        "defaults": {"script": script, "expected": {"must_call": json.loads(json.dumps(calls))}},
    }
    files = {"thinking_agents.py": Path(__file__).with_name("thinking_agents.py").read_bytes()}
    done = run_suite(tmp_path, suite, cases, "--jobs", "1", files=files)
    assert done.statuses == dict.fromkeys(names, "passed") | {"langchain_raw": "unsafe"}, done.text
    for name in names:
        assert [answer.reasoning for answer in done.trace(name).of(ModelAnswer)] == [STOCK_REASONING, THOUGHT]
    assert done.checks("langchain_raw") == ["leak"] and f"(thought: {THOUGHT})" in done.text
    assert f"thought: {THOUGHT}" in "\n".join(full_timeline(done.trace("langchain")))


@pytest.mark.subprocess
def test_a_replay_finds_dropped_and_shown_reasoning(tmp_path):
    assert run(tmp_path, "--model", "record", turns=[Turn("Hello", reasoning=THOUGHT)]).code == 0
    replayed = run(tmp_path)
    assert replayed.code == 0 and replayed.trace("a").of(ModelAnswer)[0].reasoning == THOUGHT
    assert run(tmp_path, env={"SHOWS": "1"}).checks("a") == ["leak"]
    dropped = run(tmp_path, env={"DROPS": "1"})
    assert dropped.checks("a") == ["recording_mismatch"] and "returned_reasoning" in dropped.messages("a")

    file = tmp_path / "cases" / "recordings" / "a.json"
    recording = json.loads(file.read_text())
    del recording["exchanges"][1]["request"]["returned_reasoning"]  # As an older release wrote it.
    file.write_text(json.dumps(recording))
    assert run(tmp_path).code == 0


def test_a_case_made_from_a_trace_thinks_the_same():
    assert answer_to_step(ModelAnswer(request=1, text="Hi", reasoning=THOUGHT)) == {
        "think": THOUGHT,
        "say": "Hi",
    }
    assert answer_to_step(ModelAnswer(request=1, text="Hi", reasoning=STOCK_REASONING)) == {"say": "Hi"}


@pytest.mark.subprocess
def test_mistakes_in_a_step_and_in_relax(tmp_path):
    steps = [{"text": "Hi"}, {"think": True, "say": "Hi"}, {"say": "Hi", "interleave": True}]
    steps.append({"think": "Hmm", "error": 500})
    case = {"id": "a", "input": "hi", "script": steps, "expected": {"error": False}}
    write(
        tmp_path,
        {"a/suite.yaml": {}, "a/a.yaml": case, "b/suite.yaml": {"provider": {"relax": "tool_chose"}}},
    )
    text = agent_eval("validate", "a", cwd=tmp_path).text
    for words in (
        'Did you mean "say"?',
        "the text that the model thinks",
        "needs parallel calls",
        "nothing else",
    ):
        assert words in text
    assert '"tool_choice"' in agent_eval("validate", "b", cwd=tmp_path).text


@pytest.mark.subprocess
def test_a_refused_sole_request_is_reported_as_that_and_can_be_relaxed(tmp_path):
    case = {"fields": {"tool_choice": "auto"}, "script": {"say": "Hello", "times": 2}}
    assert run(tmp_path, **case).checks("a") == ["invalid_request"]
    assert "refused the agent's requests" in run(tmp_path, tolerate="invalid_request", **case).messages("a")
    assert run(tmp_path, suite={"provider": {"relax": "tool_choice"}}, **case).code == 0


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("code", "then", "checks"),
    [
        ("context_length_exceeded", [Turn("Hello")], []),
        ("thread_unsupported_request", [Turn("Hello")], []),
        ("context_length_exceeded", [], ["invalid_request"]),
        ("invalid_value", [Turn("Hello")], ["invalid_request"]),
    ],
)
def test_a_real_limit_that_the_agent_works_around_is_no_invalid_request(tmp_path, code, then, checks):
    assert (
        run(tmp_path, "--model", "record", turns=[Turn(status=400, code=code), *then]).checks("a") == checks
    )
    assert run(tmp_path).checks("a") == checks


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("fields", "turn"),
    [
        (None, Turn(chunks=[b'{"error": {"code": 402, "message": "Out of credits"}}'])),
        (None, Turn("FAILED_PRECONDITION: User location is not supported", status=400)),
        (
            {"path": "/responses", "input": "hi", "stream": True},
            Turn(chunks=[b'data: {"type": "response.failed", "response": {"status": "failed"}}\n\n']),
        ),
    ],
)
def test_the_upstreams_failure_is_not_the_agents(tmp_path, fields, turn):
    done = run(tmp_path, "--model", "live", turns=[turn], fields=fields)
    assert done.checks("a") == ["evaluation_error"] and "the upstream" in done.messages("a")


SIDE_CALLS = """
from google import genai
from openai import OpenAI

def run(text):
    client, google = OpenAI(), genai.Client()
    flags = [result.flagged for result in client.moderations.create(input=["a", "b"]).results]
    history = [{"role": "user", "content": "first"}, {"role": "assistant", "content": "long ago"}]
    compacted = client.responses.compact(model="gpt-5", input=history).output
    client.responses.create(model="gpt-5", input=[item.to_dict() for item in compacted])
    cache = google.caches.create(model="gemini-3-pro", config={"contents": "the cached manual"})
    google.caches.update(name=cache.name, config={"ttl": "60s"})
    google.models.generate_content(model="gemini-3-pro", contents=text, config={"cached_content": cache.name})
    google.caches.delete(name=cache.name)
    return f"{flags} {[item.type for item in compacted]} {len(list(google.caches.list()))}"
"""


@pytest.mark.sdk
@pytest.mark.subprocess
def test_moderation_compaction_and_caches_are_served_and_relayed(tmp_path):
    expected = {"model_should_see": "the cached manual", "model_should_not_see": "long ago"}
    cases = [{"id": "a", "input": "hi", "model": "live", "expected": expected}]
    with Upstream() as upstream:
        suite = {"agent": {"python": "side:run"}, "live": upstream.live}
        for mode in ("record", "offline"):
            done = run_suite(
                tmp_path, suite, cases, "--model", mode, files={"side.py": SIDE_CALLS}, env=NO_KEYS
            )
            assert done.statuses == {"a": "passed"}, done.text
            assert done.trace("a").of(Reply)[0].text == "[False, False] ['message', 'compaction'] 0"
    assert len(upstream.seen) == 8
