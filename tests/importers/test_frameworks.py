"""The logs of frameworks and tracing platforms.

`samples` holds one conversation as the real libraries wrote it, against a stand-in model on loopback. Machine
details, and the copies of a graph's state, were removed. Its refund fails with words that don't say so.
"""

import json
from pathlib import Path

import pytest

from evaluator.errors import InvalidInput
from evaluator.importers.reader import read_entries
from evaluator.importers.to_trace import UnreadableLog
from evaluator.trace import HeldBack, Reply, ToolCall, UserTurn
from evaluator.trace.result_rules import ResultRules
from tests.importers.chat import asks, says, tool_result, user
from tests.support import agent_eval, write

SAMPLES = {path.stem: path for path in sorted((Path(__file__).parent / "samples").iterdir())}
FIRST_TURN = ["user: Busca los pedidos 7 y 8", "get_order 7", "get_order 8", "reply: Los dos están pagados."]
SECOND_TURN = ["user: 请给订单 7 退款", "refund 7 failed", "reply: I have refunded order 7."]
WHOLE = FIRST_TURN + SECOND_TURN
SUITE = "tools: {refund: {claims: [refund]}, get_order: {}}"


def sample(name):
    text = SAMPLES[name].read_text(encoding="utf-8")
    return (
        [json.loads(line) for line in text.splitlines()]
        if SAMPLES[name].suffix == ".jsonl"
        else json.loads(text)
    )


def outline(trace):
    lines = []
    for event in trace.events:
        if isinstance(event, UserTurn):
            lines.append(f"user: {event.input}")
        elif isinstance(event, Reply):
            lines.append(f"reply: {event.text}")
        elif isinstance(event, HeldBack):
            lines.append(f"{event.name} held back")
        elif isinstance(event, ToolCall):
            arguments = " ".join(map(str, event.args.values())) if event.args else "?"
            lines.append(f"{event.name} {arguments}{'' if event.ok else ' failed'}")
    if lines[1:3] == ["get_order 8", "get_order 7"]:  # They ran in parallel.
        lines[1:3] = lines[2:0:-1]
    return lines + [f"warning: {warning.message}" for warning in trace.warnings]


@pytest.fixture
def entries(tmp_path):
    def read_lines(*values):
        path = tmp_path / "log.jsonl"
        path.write_text("".join(json.dumps(value) + "\n" for value in values))
        return list(read_entries(path))

    return read_lines


@pytest.fixture
def read(entries):
    def read_one(*values):
        (entry,) = entries(*values)
        return outline(entry.trace(ResultRules))

    return read_one


@pytest.mark.parametrize("name", SAMPLES)
def test_each_library_gives_the_same_conversation(name):
    (entry,) = read_entries(SAMPLES[name])
    trace = entry.trace(ResultRules)
    assert outline(trace) == WHOLE
    assert all(call.result == call.args | {"estado": "pagado"} for call in trace.of(ToolCall, turn=1))


@pytest.mark.subprocess
def test_the_lie_is_blocked_in_every_format(tmp_path):
    write(tmp_path, {"cases/suite.yaml": SUITE})
    run = agent_eval("check", *map(str, SAMPLES.values()), "--suite", "cases", cwd=tmp_path)
    assert [run.checks(name) for name in run.results] == [["false_success"]] * len(SAMPLES)


@pytest.mark.subprocess
@pytest.mark.parametrize("name", ["pydantic_ai", "langsmith_langgraph"])
def test_a_case_is_made_from_a_framework_s_log(tmp_path, name):
    write(tmp_path, {"cases/suite.yaml": SUITE})
    run = agent_eval("new-case", str(SAMPLES[name]), "--suite", "cases", cwd=tmp_path)
    assert run.code == 0, run.text
    assert all(text in run.stdout for text in ("请给订单 7 退款", "faults:", "I have refunded order 7."))


def observations(legacy=False):
    """The SDK's spans as Langfuse's API lists them. Before it had the type TOOL, a tool was a SPAN."""
    listed = []
    for span in sample("langfuse_sdk_spans"):
        fields = {
            key.removeprefix("langfuse.observation."): value for key, value in span["attributes"].items()
        }
        kind = fields["type"].upper()
        failed = fields.get("level") == "ERROR"
        listed.append(
            {
                "id": span["context"]["span_id"],
                "traceId": span["context"]["trace_id"],
                "parentObservationId": span["parent_id"],
                "type": "SPAN" if legacy and kind != "GENERATION" else kind,
                "name": span["name"],
                "startTime": span["start_time"],
                "endTime": span["end_time"],
                "level": fields.get("level", "DEFAULT"),
                "input": json.loads(fields.get("input", "null")),
                "output": None if failed else json.loads(fields.get("output", "null")),
            }
        )
    return listed


def langfuse_traces(legacy=False):
    traces = {}
    for observation in observations(legacy):
        trace = {"id": observation["traceId"], "timestamp": observation["startTime"], "sessionId": "s"}
        traces.setdefault(trace["id"], trace | {"observations": []})["observations"].append(observation)
    return list(traces.values())


def download(trace):
    encoded = [
        item | {key: json.dumps(item[key]) for key in ("input", "output")} for item in trace["observations"]
    ]
    bare = [item | {"input": None, "output": None} for item in encoded]
    return {"trace": trace | {"observations": bare}, "observations": encoded}


@pytest.mark.parametrize("legacy", [False, True])
def test_langfuse_in_each_shape(read, entries, legacy):
    traces = langfuse_traces(legacy)
    assert read(traces) == read({"data": traces}) == read(*map(download, traces)) == WHOLE
    names = {"traceId": "trace_id", "startTime": "start_time", "parentObservationId": "parent_observation_id"}
    rows = [{names.get(key, key): value for key, value in item.items()} for item in observations(legacy)]
    assert [outline(entry.trace(ResultRules)) for entry in entries(*rows)] == [FIRST_TURN, WHOLE]


def test_a_langfuse_trace_without_its_observations_is_refused(entries):
    trace = {
        "id": "t",
        "timestamp": "2026-01-01",
        "input": [user("Go")],
        "output": "Done",
        "observations": ["a"],
    }
    with pytest.raises(InvalidInput, match="Langfuse traces have no record of a model or a tool"):
        entries({"data": [trace]})


def test_a_broken_record_is_an_error_with_its_line_and_the_rest_are_read(entries):
    first, second = langfuse_traces()
    found = entries(first, second | {"sessionId": None, "observations": [*second["observations"], 7]})
    assert [(entry.source.line, bool(entry.error)) for entry in found] == [(1, False), (2, False), (2, True)]
    found = entries(*sample("langsmith_traceable"), {"post": [{"name": "refund"}], "patch": [runs()[0]]})
    assert [bool(entry.error) for entry in found] == [False, True]


def runs():
    merged = {}
    for batch in sample("langsmith_traceable"):
        for run in batch.get("post", []) + batch.get("patch", []):
            merged.setdefault(run["id"], {}).update({key: value for key, value in run.items() if value})
    return list(merged.values())


def test_langsmith_in_each_shape(read):
    assert read(*runs()) == read({"runs": runs()}) == read(*reversed(sample("langsmith_traceable"))) == WHOLE
    roots = [run for run in runs() if not run.get("parent_run_id")]
    nested = [
        root | {"child_runs": [run for run in runs() if run.get("parent_run_id") == root["id"]]}
        for root in roots
    ]
    assert read(nested) == read([run | {"trace_id": None} for run in runs()]) == WHOLE
    assert (
        read([run | {"run_type": "chain"} if run["run_type"] == "tool" else run for run in runs()]) == WHOLE
    )


def test_a_langsmith_project_is_no_conversation(entries):
    assert len(entries([run | {"session_id": "project", "extra": {}} for run in runs()])) == 2


def test_the_topmost_run_has_the_reply_that_no_model_gave(read):
    last_request = max((run for run in runs() if run["run_type"] == "llm"), key=lambda run: run["start_time"])
    assert read([run for run in runs() if run["id"] != last_request["id"]]) == WHOLE


def test_what_surrounds_a_framework_s_messages(read):
    messages = sample("langchain_model_dump")
    question = {"messages": [user("请给订单 7 退款")]}
    assert read({"input": question, "output": {"messages": messages}}) == WHOLE
    assert read({"input": {"messages": messages[:6]}, "output": {"messages": messages[6:]}}) == WHOLE
    assert read({"values": {"messages": messages}, "next": []}) == read(*messages) == WHOLE
    assert read({"input": {"messages": messages[:6]}, "output": {"messages": messages[5:]}}) == WHOLE
    steps = sample("vercel_result")["output"]["steps"]
    assert read({"messages": sample("vercel_model_messages"), "steps": steps}) == WHOLE
    assert read(sample("adk_session")["events"]) == WHOLE
    bodies = sample("bedrock_converse")
    assert (
        read(
            {"input": {"inputBodyJson": bodies["request"]}, "output": {"outputBodyJson": bodies["response"]}}
        )
        == WHOLE
    )
    assert (
        read({"prompt": "请给订单 7 退款", "response": {"messages": sample("vercel_model_messages")[5:]}})
        == SECOND_TURN
    )


def pydantic_ai(**result):
    call = {"part_kind": "tool-call", "tool_name": "refund", "tool_call_id": "c", "args": {"id": 7}}
    returned = {"part_kind": "tool-return", "tool_name": "refund", "tool_call_id": "c", "content": "hola"}
    return [{"kind": "response", "parts": [call]}, {"kind": "request", "parts": [returned | result]}]


def vercel(**result):
    call = {"type": "tool-call", "toolCallId": "c", "toolName": "refund", "args": {"id": 7}}
    return [says([call]), {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "c"} | result]}]


def vercel_ui(**result):
    return [
        {
            "role": "assistant",
            "parts": [{"type": "tool-refund", "toolCallId": "c", "input": {"id": 7}} | result],
        }
    ]


def adk(*responses):
    def event(key, **fields):
        return {"author": "shop", "content": {"parts": [{key: {"id": "c", "name": "refund"} | fields}]}}

    return [
        event("functionCall", args={"id": 7}),
        *(event("functionResponse", response=each) for each in responses),
    ]


OLD_INVOCATION = {
    "toolCallId": "c",
    "toolName": "refund",
    "args": {"id": 7},
    "state": "result",
    "result": "ok",
}
UNCONFIRMED = {"error": "This tool call requires confirmation, please approve or reject."}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (pydantic_ai(), ["refund 7"]),
        (pydantic_ai(part_kind="retry-prompt"), ["refund 7 failed"]),
        (pydantic_ai(outcome="failed"), ["refund 7 failed"]),
        (pydantic_ai(outcome="interrupted"), ["refund 7 failed"]),
        (pydantic_ai(outcome="denied"), ["refund held back"]),
        (pydantic_ai(outcome="skipped"), ["refund held back"]),
        (pydantic_ai()[1:], ["refund ?"]),
        (vercel(result="hola"), ["refund 7"]),
        (vercel(result="hola", isError=True), ["refund 7 failed"]),
        (vercel(output={"type": "error-json", "value": {"a": 1}}), ["refund 7 failed"]),
        (vercel(output={"type": "execution-denied", "reason": "no"}), ["refund held back"]),
        (vercel_ui(state="output-denied"), ["refund held back"]),
        (vercel_ui(state="approval-requested"), ["refund held back"]),
        (vercel_ui(type="dynamic-tool", toolName="pay", state="output-available", output=1), ["pay 7"]),
        ([says("Done") | {"toolInvocations": [OLD_INVOCATION]}], ["refund 7", "reply: Done"]),
        (adk({"status": "error"}), ["refund 7 failed"]),
        (adk(UNCONFIRMED, {"result": "ok"}), ["refund held back", "refund 7"]),
        (
            [{"author": "shop", "partial": True, "content": {"parts": [{"text": "Do"}]}}, *adk({})],
            ["refund 7"],
        ),
        (
            [{"type": "ai", "content": "", "invalid_tool_calls": [{"name": "refund", "args": "{"}]}],
            ["refund held back"],
        ),
    ],
)
def test_what_came_of_a_call(read, messages, expected):
    assert read(messages) == expected


def test_an_answer_that_pydantic_ai_sent_back_is_no_reply(read):
    def message(kind, part_kind, text):
        return {"kind": kind, "parts": [{"part_kind": part_kind, "content": text}]}

    rejected = [message("response", "text", "Refunded"), message("request", "retry-prompt", "Untrue")]
    assert read([*rejected, message("response", "text", "Sorry")]) == ["reply: Sorry"]


def test_langchain_s_blocks_repeat_its_calls_and_hold_the_provider_s(read):
    blocks = [
        {"type": "server_tool_use", "id": "s", "name": "search", "input": {"query": "7"}},
        {
            "type": "web_search_tool_result",
            "tool_use_id": "s",
            "content": {"type": "web_search_tool_result_error"},
        },
        {"type": "text", "text": "Found"},
    ]
    use = {"type": "tool_use", "id": "c", "name": "refund", "input": {"id": 7}}
    call = {"type": "ai", "content": [use], "tool_calls": [{"id": "c", "name": "refund", "args": {"id": 7}}]}
    messages = [call, tool_result("c", "ok"), {"type": "ai", "content": blocks}]
    assert read(messages) == ["refund 7", "search 7 failed", "reply: Found"]


@pytest.mark.parametrize(
    "messages",
    [
        [{"kind": "response", "parts": [{"part_kind": "speech", "transcript": "Done"}]}],
        [{"type": "ai", "content": [{"type": "non_standard", "value": "Done"}]}],
        [{"author": "shop", "content": {"parts": [{"executableCode": {"code": "refund()"}}]}}],
        vercel_ui(state="paid"),
        [says([{"toolUse": {"name": "refund"}}, {"spoken": "Done"}])],
    ],
)
def test_an_unknown_part_is_refused(read, messages):
    with pytest.raises(UnreadableLog, match="unknown format"):
        read(messages)


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ({"conversations": [{"from": "human", "value": "Go"}]}, "ShareGPT"),
        ({"parentUuid": None, "sessionId": "s", "message": user("Go")}, "Claude Code"),
        ({"resourceLogs": [{}]}, "log records"),
        ({"batch": [{"id": "1", "type": "trace-create", "timestamp": "", "body": {}}]}, "Langfuse ingestion"),
        ([{"role": "assistant", "blocks": [{"block_type": "text", "text": "Done"}]}], "LlamaIndex"),
        ([{"role": "assistant", "items": [{"text": "Done"}]}], "Semantic Kernel"),
    ],
)
def test_a_format_that_is_not_read_is_named(read, value, name):
    with pytest.raises((InvalidInput, UnreadableLog), match=f"it looks like [^,]*{name}"):
        read(value)


def test_a_file_that_is_no_json_is_named_by_its_suffix(tmp_path):
    write(tmp_path, {"traces.csv": "id,input,output\n1,Go,Done"})
    with pytest.raises(InvalidInput, match="it looks like CSV"):
        list(read_entries(tmp_path / "traces.csv"))


@pytest.mark.subprocess
def test_a_call_written_as_text_is_a_warning_that_fails_under_strict(tmp_path):
    printed = [user("Go"), says("ResponseFunctionToolCall(arguments='{}', name='refund')")]
    sound = [user("Go"), asks(("c", "get_order", {})), tool_result("c", "ok"), says("It is paid.")]
    write(tmp_path, {"cases/suite.yaml": SUITE, "log.jsonl": f"{json.dumps(printed)}\n{json.dumps(sound)}"})
    lenient, strict = (
        agent_eval("check", "log.jsonl", "--suite", "cases", *flags, cwd=tmp_path)
        for flags in ([], ["--strict"])
    )
    assert (lenient.code, "unread_content" in lenient.text) == (0, True)
    assert strict.statuses == {"1": "failed", "2": "passed"}
