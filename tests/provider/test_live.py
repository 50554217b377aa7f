"""Live runs with the real SDKs, against a stand-in upstream."""

import json
import sys
from itertools import product
from pathlib import Path

import pytest

from evaluator.trace import ModelAnswer, Reply
from evaluator.trace.messages import Usage
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

SDKS = ("anthropic", "openai-chat", "openai-responses", "gemini")
KEYS = {f"{vendor}_API_KEY": f"planted-{vendor}-0123456789" for vendor in ("OPENAI", "ANTHROPIC", "GEMINI")}
TEXT = 'Pedido "1001" 已取消 🎉\n\ndata: [DONE]'
CALLS = [("look", {"note": "ñ 订单"}), ("look", {})]
LIMITED = Turn(status=429, headers={"retry-after-ms": "5"})
COMPLETE = [
    Turn(TEXT, usage=(70, 5, 20)),
    LIMITED,
    Turn(status=529, headers=LIMITED.headers),
    Turn("So", CALLS),
]
BROKEN = [Turn(TEXT, fault=fault) for fault in ("drop", "cut_stream", "stream_error")]
everywhere = pytest.mark.parametrize(("sdk", "stream"), list(product(SDKS, (False, True))))


def on_agent(script, *arguments):
    return {"command": [sys.executable, str(Path(__file__).with_name(script)), *arguments]}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """Each SDK asks twice unstreamed, twice streamed, and then for three streams that break."""
    turns = {sdk: iter([*COMPLETE, *COMPLETE, *BROKEN]) for sdk in SDKS}
    requests = [[False, {}]] * 2 + [[True, {}]] * 5
    cases = [
        {"id": sdk, "input": {"sdk": sdk, "requests": requests}, "expected": {"error": False}, "timeout": 120}
        for sdk in SDKS
    ]
    with Upstream(lambda seen: next(turns[seen.protocol])) as upstream:
        suite = {"agent": on_agent("sdk_probe.py"), "tools": {"look": {}}, "live": upstream.live}
        folder, cases = tmp_path_factory.mktemp("live"), json.loads(json.dumps(cases))
        return run_suite(folder, suite, cases, "--model", "live", env=NO_KEYS | KEYS), upstream


def outcomes(run, case):
    return json.loads(run.trace(case).of(Reply)[0].text)


@everywhere
def test_the_agent_and_the_trace_get_the_upstreams_answers(ran, sdk, stream):
    replied, called = outcomes(ran[0], sdk)[2 * stream :][:2]
    assert (replied["text"], called["calls"]) == (TEXT, [list(call) for call in CALLS])
    first, second = ran[0].trace(sdk).of(ModelAnswer)[2 * stream :][:2]
    assert (first.text, first.stop, first.usage) == (TEXT, "end_turn", Usage(70, 5, 20))
    assert [(call.name, json.loads(call.arguments)) for call in second.calls] == CALLS


@pytest.mark.parametrize("sdk", SDKS)
def test_a_stream_breaks_for_the_agent_as_it_did_upstream(ran, sdk):
    run, upstream = ran
    dropped, cut, failed = outcomes(run, sdk)[4:]
    assert dropped["raised"] in ("RemoteProtocolError", "APIConnectionError")
    assert cut["stop"] is None and TEXT.startswith(cut["text"])
    assert failed["raised"].endswith(("ServerError", "APIStatusError", "APIError", "RuntimeError"))
    faults = [answer.fault for answer in run.trace(sdk).of(ModelAnswer)[4:]]
    assert faults == ["cut_stream", "cut_stream", "stream_error"]
    assert run.checks(sdk) == ["evaluation_error"] and f"the upstream {upstream.url}" in run.messages(sdk)


@pytest.mark.parametrize("sdk", SDKS)
def test_the_upstream_gets_its_own_key_and_not_the_agents(ran, sdk):
    sent = next(seen.headers for seen in ran[1].seen if seen.protocol == sdk)
    variable = f"{sdk.partition('-')[0].upper()}_API_KEY"
    assert [name for name, key in KEYS.items() if key in str(sent)] == [variable]
    assert "madeup" not in str(sent).lower().replace("-", "")
    assert ("anthropic-version" in sent) == (sdk == "anthropic")


def test_conversations_are_the_upstreams_and_embeddings_stay_here(tmp_path):
    case = {"id": "a", "input": ["openai_side"], "timeout": 60}
    case["expected"] = {"model_should_see": "twelve chars"}
    with Upstream() as upstream:
        suite = {"agent": on_agent("sdk_side_call_agent.py"), "live": upstream.live}
        run = run_suite(tmp_path, suite, [case], "--model", "live", env=NO_KEYS)
    assert run.code == 0, run.text
    assert sorted(outcomes(run, "a")["items"]) == ["Go on", "Hello", "twelve chars"]
    assert {seen.path.split("/")[2] for seen in upstream.seen} == {"conversations", "responses"}
    assert not any("input_tokens" in seen.path or "authorization" in seen.headers for seen in upstream.seen)
