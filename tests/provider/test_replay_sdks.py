"""Record, then replay with the upstream gone: the real SDKs, streamed and not, and each as the other."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from evaluator.protocols.stream_codecs import ServerSentEvents
from evaluator.trace import Reply, ToolCall
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import agent_eval, run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

LOOPS = ("runner", "chat", "responses", "gemini")
KEY = "sk-planted-4f9a8b7c6d5e4f3a2b1c0d9e"
CITATION = {"type": "web_search_result_location", "url": "u", "cited_text": "c", "encrypted_index": "e"}
BLOCKS = [
    {"type": "thinking", "thinking": "Let me see", "signature": "c2ln"},
    {"type": "redacted_thinking", "data": "ab-sk-1b3d5f7a9c2e4a6c8e0b2d4f"},
    {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "order"}},
    {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
    {"type": "text", "text": "Sent", "citations": [CITATION]},
]


def thinking_response(stream):
    usage = {"input_tokens": 3, "output_tokens": 4}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    if not stream:
        return [json.dumps(message | {"content": BLOCKS, "stop_reason": "end_turn"}).encode()]
    opened = [{"thinking": "", "signature": ""}, {}, {"input": {}}, {}, {"text": "", "citations": []}]
    deltas = {
        0: [("thinking", "thinking", "Let me see"), ("signature", "signature", "c2ln")],
        2: [("input_json", "partial_json", '{"query": "order"}')],
        4: [("citations", "citation", CITATION), ("text", "text", "Sent")],
    }
    events = [{"type": "message_start", "message": message | {"content": []}}]
    for index, block in enumerate(BLOCKS):
        events.append({"type": "content_block_start", "index": index, "content_block": block | opened[index]})
        events += [
            {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", key: value}}
            for kind, key, value in deltas.get(index, ())
        ]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}]
    codec = ServerSentEvents(named=True)
    return [codec.encode_frame(event) for event in [*events, {"type": "message_stop"}]]


def model(seen):
    last = seen.request.messages[-1].text
    if last.startswith("echo"):
        return Turn(last)
    if not seen.request.tools:
        return Turn(chunks=thinking_response(seen.request.stream))
    looks = [("look", {"order": number}) for number in (1, 2)]
    return Turn("Both are sent, señor", usage=(30, 6, 20)) if seen.has_results else Turn(calls=looks)


@pytest.fixture(scope="module", params=["0", "1"], ids=["whole", "streamed"])
def runs(request, tmp_path_factory):
    folder, stream = tmp_path_factory.mktemp("sdks"), request.param
    agent = {"command": [sys.executable, str(Path(__file__).with_name("replayed_agent.py"))]}
    cases = [
        {"id": name, "input": name, "timeout": 120, "expected": {"error": False}}
        for name in (*LOOPS, "thinking", "parallel")
    ]
    with Upstream(model) as upstream:
        suite = {"agent": agent, "tools": {"look": {"local": True}}, "live": upstream.live}
        suite["leaks"] = {"reasoning": False}  # One agent replies with every block that it got.
        keys = NO_KEYS | dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), KEY)
        recorded = run_suite(folder, suite, cases, "--model", "record", env=keys | {"STREAM": stream})
    replays = [
        agent_eval("run", "--out", f"out{form}", cwd=folder, env=NO_KEYS | {"STREAM": form})
        for form in (stream, "10"[int(stream)])
    ]
    for run in (recorded, *replays):
        assert set(run.statuses.values()) == {"passed"}, run.text
    return folder / "cases" / "recordings", recorded, *replays


def without_times(trace, **changes):
    return [replace(e, at=0, **{k: v for k, v in changes.items() if hasattr(e, k)}) for e in trace.events]


def reply(run, case):
    return json.loads(run.trace(case).of(Reply)[0].text.replace("sk ", "sk-"))


@pytest.mark.parametrize("case", LOOPS)
def test_a_replay_gives_the_recorded_runs_trace(runs, case):
    live, replayed, other_form = (run.trace(case) for run in runs[1:])
    assert (live.model, replayed.model) == ("live", "replay")
    assert len(live.of(ToolCall)) == 2 and reply(runs[2], case) == "Both are sent, señor"
    assert without_times(replayed) == without_times(live)
    # Gemini's SDK prints a warning only when it streams.
    assert without_times(other_form, stream=False, stderr="") == without_times(live, stream=False, stderr="")


def test_thinking_server_tools_and_citations_survive_in_either_form(runs):
    for run in runs[1:]:
        blocks = reply(run, "thinking")
        assert [{key: got[key] for key in sent} for got, sent in zip(blocks, BLOCKS, strict=True)] == BLOCKS


def test_parallel_requests_get_their_own_answers_in_any_order(runs):
    assert [reply(run, "parallel") for run in runs[1:]] == [["echo 0", "echo 1", "echo 2"]] * 3


def test_no_recording_holds_a_key_or_an_escaped_stream(runs):
    texts = [file.read_text(encoding="utf-8") for file in runs[0].iterdir()]
    assert len(texts) == 6
    assert not [word for word in (KEY, "made-up-key", "data: ", "127.0.0.1") if word in "".join(texts)]
