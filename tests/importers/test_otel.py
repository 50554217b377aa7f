import json
from copy import deepcopy
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.importers.otel import SpanCollector, is_spans
from evaluator.trace.messages import Usage
from evaluator.trace.result_rules import ResultRules

EPOCH = 1_800_000_000


def span(name, start, end, attributes, parent=None, trace="t", **more):
    times = {"start_time": (EPOCH + start) * 10**9, "end_time": (EPOCH + end) * 10**9}
    ids = {"trace_id": trace, "span_id": f"{name}{start}", "parent_span_id": parent}
    return {**ids, "name": name, **times, "attributes": attributes, **more}


def says(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def asks(call_id="c", name="refund", arguments=None):
    call = {"type": "tool_call", "id": call_id, "name": name, "arguments": arguments or {"id": 7}}
    return {"role": "assistant", "parts": [call]}


def tool_result(call_id="c", text="ok"):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": call_id, "response": text}]}


def chat(start, inputs, output, extra=None, **more):
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": json.dumps(inputs)}
    attributes |= {"gen_ai.output.messages": json.dumps([output])} if output else {}
    return span("chat", start, start + 1, attributes | (extra or {}), **more)


def tool(start, call_id="c", name="refund", arguments='{"id": 7}', result="ok", end=None, **more):
    fields = {"name": name, "call.id": call_id, "call.arguments": arguments, "call.result": result}
    attributes = {f"gen_ai.tool.{key}": value for key, value in fields.items() if value is not None}
    return span(
        "tool", start, end or start + 1, {"gen_ai.operation.name": "execute_tool", **attributes}, **more
    )


def agent(start, end, **more):
    return span("agent", start, end, {"gen_ai.operation.name": "invoke_agent"}, **more)


def collect(*values):
    collector = SpanCollector()
    for line, value in enumerate(values, 1):
        collector.add(value, line)
    return list(collector.entries("spans.json"))


def outline(*values):
    (entry,) = collect(*values)
    assert entry.error is None
    lines = []
    for index, message in enumerate(entry.data.messages):
        text = "?" if index in entry.data.resultless else message.text
        line = f"{'failed' if message.is_error else message.role}: {text}"
        lines += [f"{call.name}({call.arguments})" for call in message.calls] or [line]
    return lines


USER, DONE, CALL = says("user", "Refund 7"), says("assistant", "Done"), 'refund({"id": 7})'
PLAIN = [chat(0, [USER], asks()), tool(2), chat(4, [USER, asks(), tool_result()], DONE)]
OUTLINE = ["user: Refund 7", CALL, "tool: ok", "assistant: Done"]


def otlp(spans, outer="resourceSpans", inner="scopeSpans"):
    def convert(item):
        pairs = [{"key": key, "value": {"stringValue": value}} for key, value in item["attributes"].items()]
        times = {"startTimeUnixNano": str(item["start_time"]), "endTimeUnixNano": str(item["end_time"])}
        status = {"code": 2 if "status" in item else 0}
        return {"traceId": "t", "spanId": item["span_id"], "attributes": pairs, "status": status, **times}

    return {outer: [{"resource": {}, inner: [{"spans": [convert(item) for item in spans]}]}]}


def tempo(spans):
    return otlp(spans, "batches", "instrumentationLibrarySpans")


def jaeger(spans):
    def convert(item):
        tags = item["attributes"] | {"error": "status" in item}
        times = {"startTime": item["start_time"] // 1000, "duration": 10**6}
        pairs = [{"key": key, "value": value} for key, value in tags.items()]
        return {"traceID": "t", "spanID": item["span_id"], "operationName": "x", "tags": pairs, **times}

    return {"data": [{"traceID": "t", "spans": [convert(item) for item in spans]}]}


def console(spans):
    def convert(item):
        times = {
            key: f"2027-01-01T00:00:0{item[key] // 10**9 - EPOCH}Z" for key in ("start_time", "end_time")
        }
        ids = {"trace_id": "t", "span_id": item["span_id"]}
        return {"context": ids, "attributes": item["attributes"], "status": item.get("status"), **times}

    return [convert(item) for item in spans]


@pytest.mark.parametrize("export", [list, otlp, tempo, jaeger, console])
def test_every_export_in_any_order(export):
    for spans in permutations(PLAIN):
        assert is_spans(export(spans))
        assert outline(export(spans)) == outline(*(export([each]) for each in spans)) == OUTLINE
    assert collect(export(PLAIN))[0].data.seconds == 5
    assert outline(export([tool(2, status={"status_code": "ERROR"})])) == [CALL, "failed: ok"]


@pytest.mark.parametrize("value", [[], {}, "spans", [USER], {"messages": [], "span_id": "a"}, {"data": [1]}])
def test_other_values_are_not_spans(value):
    assert not is_spans(value)


def flat(prefix, *items):
    return {f"{prefix}{at}.{key}": value for at, item in enumerate(items) for key, value in item.items()}


def indexed():
    user = {"role": "user", "content": "Refund 7"}
    call = {
        "role": "assistant",
        **flat("tool_calls.", {"id": "c", "name": "refund", "arguments": '{"id": 7}'}),
    }
    history = flat("gen_ai.prompt.", user, call, {"role": "tool", "tool_call_id": "c", "content": "ok"})
    return history | {"gen_ai.completion.0.content": "Done"}, []


def openinference():
    call = {"id": "c", "function.name": "refund", "function.arguments": '{"id": 7}'}
    history = flat(
        "llm.input_messages.",
        {"message.role": "user", "message.content": "Refund 7"},
        {f"message.tool_calls.0.tool_call.{key}": value for key, value in call.items()},
        {"message.role": "tool", "message.tool_call_id": "c", "message.content": "ok"},
    )
    return history | {"llm.output_messages.0.message.contents.0.message_content.text": "Done"}, []


def events():
    calls = [{"id": "c", "function": {"name": "refund", "arguments": {"id": 7}}}]
    fields = {
        "user.message": {"content": '[{"text": "Refund 7"}]'},
        "assistant.message": {"tool_calls": json.dumps(calls)},
        "tool.message": {"id": "c", "content": "ok"},
        "choice": {"message": '[{"text": "Done"}]'},
    }
    return {}, [{"name": f"gen_ai.{name}", "attributes": each} for name, each in fields.items()]


def adk():
    contents = [
        {"role": "user", "parts": [{"text": "Refund 7"}]},
        {"role": "user", "parts": [{"text": "For context:"}, {"text": "[desk] said: over to you"}]},
        {"role": "model", "parts": [{"function_call": {"name": "refund", "args": {"id": 7}}}]},
        {"role": "user", "parts": [{"function_response": {"name": "refund", "response": "ok"}}]},
    ]
    response = {"content": {"role": "model", "parts": [{"text": "Hm", "thought": True}, {"text": "Done"}]}}
    sides = {"request": {"contents": contents}, "response": response}
    return {f"gcp.vertex.agent.llm_{side}": json.dumps(value) for side, value in sides.items()}, []


def vercel():
    call = {"type": "tool-call", "toolCallId": "c", "toolName": "refund", "input": {"id": 7}}
    result = {"type": "tool-result", "toolCallId": "c", "output": "ok"}
    history = [USER, {"role": "assistant", "content": [call]}, {"role": "tool", "content": [result]}]
    return {"ai.prompt.messages": json.dumps(history), "ai.response.text": "Done"}, []


GENERATIONS = [indexed, openinference, events, adk, vercel]


def span_from(generation):
    attributes, happenings = generation()
    return span("llm", 4, 5, attributes, events=happenings)


@pytest.mark.parametrize("generation", GENERATIONS)
def test_every_generation_alone_and_after_the_spans_it_repeats(generation):
    assert outline(span_from(generation)) == outline(*PLAIN[:2], span_from(generation)) == OUTLINE


def test_model_tools_and_usage_count_once_under_a_wrapper():
    extra = {"gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 5, "gen_ai.usage.output_tokens": "2"}
    extra["gen_ai.tool.definitions"] = '[{"type": "function", "function": {"name": "refund"}}]'
    spans = [chat(0, [USER], DONE, extra), chat(0, [USER], DONE, extra, parent="chat0", span_id="child")]
    read = collect(spans)[0].data
    assert (read.model, read.tools[0].name, read.usage) == ("m", "refund", {1: Usage(5, 2)})


@pytest.mark.parametrize(
    "again",
    [
        tool(2),
        tool(2, span_id="server", parent="lost"),
        tool(2, None, span_id="child", parent="tool2"),
        span("tools/call refund", 2, 3, {"mcp.method.name": "tools/call"}, parent="tool2"),
    ],
)
def test_a_call_in_two_spans_is_one(again):
    assert outline(PLAIN, again) == OUTLINE


@pytest.mark.parametrize("ids", [("a", "b"), ("a", "a"), (None, None)])
@pytest.mark.parametrize("traced", [True, False])
def test_a_call_made_twice_is_two(ids, traced):
    one, two = ([asks(each), tool_result(each, text)] for each, text in zip(ids, "xy", strict=True))
    spans = [chat(0, [USER], one[0]), chat(4, [USER, *one], two[0]), chat(8, [USER, *one, *two], DONE)]
    spans += [tool(2, ids[0], result="x"), tool(6, ids[1], result="y")] if traced else []
    assert outline(spans) == ["user: Refund 7", CALL, "tool: x", CALL, "tool: y", "assistant: Done"]


def test_retries_under_a_wrapper_are_each_a_call():
    failed = tool(3, result=None, parent="tool2", status={"code": "ERROR", "message": "late"})
    assert outline(tool(2, end=9), failed, tool(5, parent="tool2")) == [
        CALL,
        "failed: late",
        CALL,
        "tool: ok",
    ]


def test_the_arguments_that_ran_count():
    assert outline(PLAIN[0], tool(2, None, arguments='{"id": 8}'))[1:] == ['refund({"id": 8})', "tool: ok"]


def test_a_history_may_give_a_call_another_id():
    assert outline(*PLAIN[:2], chat(4, [USER, asks("item"), tool_result()], DONE)) == OUTLINE


@pytest.mark.parametrize("kept", [0, 1, 2])
def test_a_session_is_one_conversation_however_much_history_is_sent(kept):
    yes, sure, session = says("user", "yes"), says("assistant", "Sure?"), {"session.id": "s"}
    later = chat(50, [yes, sure, yes][kept:], DONE, session, trace="u")
    spans = [later, chat(0, [yes], sure, session)]
    assert outline(spans) == ["user: yes", "assistant: Sure?", "user: yes", "assistant: Done"]
    assert [(each.id, each.data.seconds) for each in collect(spans)] == [("s", 2)]


def test_traces_stay_apart_and_other_traffic_is_skipped():
    health = span("GET", 0, 1, {"http.method": "GET"}, trace="h")
    assert [(e.id, e.source.line) for e in collect(health, PLAIN, tool(0, trace="u"))] == [("t", 2), ("u", 3)]
    assert "no span is about a model" in collect(health)[0].error


@pytest.mark.parametrize("parent", ["tool2", "lost"])
def test_a_sub_agent_adds_only_its_calls(parent):
    task, outer = says("user", "Task"), asks("o", "delegate")
    spans = [chat(0, [USER], outer), tool(2, "o", "delegate", end=10), agent(3, 9, parent=parent)]
    spans += [chat(3, [task], asks(), parent="agent3"), tool(5, parent="agent3")]
    spans += [chat(7, [task, asks(), tool_result()], says("assistant", "Psst"), parent="agent3")]
    spans += [chat(11, [USER, outer, tool_result("o")], DONE)]
    assert outline(spans) == [OUTLINE[0], 'delegate({"id": 7})', CALL, "tool: ok", "tool: ok", OUTLINE[-1]]


def test_after_a_hand_off_the_new_agent_replies():
    over = asks("o", "transfer_to_billing")
    spans = [agent(0, 9), chat(0, [USER], over, parent="agent0"), agent(3, 8, parent="agent0")]
    spans += [span("handoff to billing", 1, 2, {"openinference.span.kind": "TOOL"}, parent="agent0")]
    spans += [chat(4, [USER, over, tool_result("o")], DONE, parent="agent3")]
    assert outline(spans) == [OUTLINE[0], 'transfer_to_billing({"id": 7})', *OUTLINE[2:]]


def test_an_agent_span_speaks_only_where_its_model_is_silent():
    root = span(
        "run", 0, 9, {"openinference.span.kind": "AGENT", "input.value": "Refund 7", "output.value": "Done"}
    )
    assert outline(root, tool(2, parent="run0")) == outline(root, PLAIN) == OUTLINE


def test_what_was_not_captured_is_not_guessed():
    hidden = chat(4, [], {"role": "assistant", "parts": [{"type": "text"}]})
    assert outline(tool(2, arguments=None, result="__REDACTED__"), hidden) == ["refund()", "tool: ?"]
    assert outline(PLAIN[0], chat(4, [], DONE)) == [OUTLINE[0], CALL, "tool: ?", OUTLINE[-1]]
    assert outline(chat(0, [USER], says("assistant", ""))) == [OUTLINE[0], "assistant: "]


@pytest.mark.parametrize(
    ("broken", "error"),
    [
        (chat(6, [], None, {"gen_ai.output.messages": '[{"role": "assi'}), "cut short"),
        (chat(6, [], None, {"gen_ai.response.finish_reasons": ["tool_calls"]}), "no span says which"),
        (chat(6, [tool_result("unknown")], DONE), "answers no call"),
        (chat(6, [], asks(name=None)), "has no name"),
        (span("x", 6, 7, "garbage"), "attributes"),
        ([5], "is not a span"),
    ],
)
def test_what_could_hide_a_call_is_an_error(broken, error):
    assert error in collect(PLAIN, broken)[-1].error


def test_a_deep_chain_and_a_loop_of_parents():
    chain = [span("hop", at, at, {}, parent=f"hop{(at + 1) % 5000}") for at in range(5000)]
    assert outline(chain, tool(2, parent="hop0")) == [CALL, "tool: ok"]


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "[", "{}", "tool2", "tool"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["role", "parts", "type", "content", "key", "intValue"]), inner, max_size=2
        )
    ),
    max_leaves=5,
)


def locations(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from locations(value[key])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.data())
def test_malformed_spans_give_a_trace_or_an_error(data):
    structured = chat(6, [], None, {"gen_ai.input.messages": [USER, asks(), tool_result()]})
    sound = [
        PLAIN,
        otlp(PLAIN),
        jaeger(PLAIN),
        [*PLAIN, structured],
        *([span_from(each)] for each in GENERATIONS),
    ]
    value = deepcopy(data.draw(st.sampled_from(sound)))
    spots = list(locations(value))
    for at in data.draw(st.lists(st.integers(0, len(spots) - 1), max_size=4)):
        holder, key = spots[at]
        holder[key] = data.draw(JUNK)
    is_spans(value)
    entries = collect(value)
    assert entries
    assert all(entry.error or entry.trace(ResultRules).events for entry in entries)


def test_another_call_does_not_stand_in_for_one_that_is_unseen():
    untraced = [chat(6, [], asks("d", "wire")), chat(8, [], DONE)]
    assert outline(PLAIN, untraced)[-3:-1] == ['wire({"id": 7})', "tool: ?"]
    unnamed = chat(-2, [], None, {"gen_ai.response.finish_reasons": ["tool_calls"]})
    assert "no span says which" in collect(unnamed, PLAIN)[0].error
