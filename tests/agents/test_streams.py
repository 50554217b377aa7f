"""Streams are split into events and joined into a reply. No process runs here."""

import json

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.agents.base import AgentError
from evaluator.agents.http.client import Response
from evaluator.agents.http.events import split_stream
from evaluator.agents.http.formats import create_chat
from evaluator.agents.http.formats.json_patch import apply_patch
from evaluator.agents.http.streams import find_stream, read_stream
from evaluator.protocols.stream_codecs import ServerSentEvents
from evaluator.suite.config.agent import Service
from evaluator.suite.config.base import ValidationContext
from evaluator.suite.expressions import EvaluationError
from evaluator.trace import PausedCall

DONE = "data: [DONE]\n\n"
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def sse(*events):
    return ServerSentEvents().encode(events).decode()


def ndjson(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def read(body, media_type="text/plain", chat=None, **keys):
    if chat:
        keys["protocol"] = chat.name
    config = Service.model_validate({"url": "http://127.0.0.1:1/", **keys}, context=ValidationContext())
    response = Response(200, httpx.Headers({"content-type": media_type}), body.encode(), body, False)
    stream = find_stream(response, config)
    return stream and read_stream(stream, config, chat)


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def typed(kind, **fields):
    return {"type": kind, **fields}


def adk(*parts, **fields):
    return {"author": "shop", "invocationId": "e-1", "content": {"role": "model", "parts": parts}, **fields}


# Each says "On its way." after a thought and a tool, which hold "hidden". The last event closes it.
WHOLE = {
    "chat": [
        chunk(role="assistant", reasoning_content="hidden"),
        chunk(tool_calls=[{"function": {"arguments": "hidden"}}]),
        chunk(content="On its"),
        chunk(content=" way."),
        chunk("stop"),
    ],
    "responses": [
        typed("response.created"),
        typed("response.reasoning_summary_text.delta", delta="hidden"),
        typed("response.function_call_arguments.delta", delta="hidden"),
        typed("response.output_text.delta", delta="On its"),
        typed("response.output_text.delta", delta=" way."),
        typed("response.output_text.done", text="On its way."),
        typed(
            "response.completed", response={"output": [typed("message", content=[{"text": "On its way."}])]}
        ),
    ],
    "vercel": [
        typed("start"),
        typed("reasoning-delta", id="0", delta="hidden"),
        typed("tool-input-available", toolCallId="c", toolName="look", input={}),
        typed("tool-output-error", toolCallId="c", errorText="hidden"),
        typed("text-start", id="0"),
        typed("text-delta", id="0", delta="On its"),
        typed("text-delta", id="0", delta=" way."),
        typed("finish"),
    ],
    "ag-ui": [
        typed("RUN_STARTED"),
        typed("REASONING_MESSAGE_CONTENT", messageId="r", delta="hidden"),
        typed("TOOL_CALL_ARGS", toolCallId="c", delta="hidden"),
        typed("TOOL_CALL_RESULT", toolCallId="c", content="hidden"),
        typed("TEXT_MESSAGE_CHUNK", messageId="m", delta="On its"),
        typed("TEXT_MESSAGE_CHUNK", delta=" way."),
        typed("MESSAGES_SNAPSHOT", messages=[{"id": "m", "role": "assistant", "content": "On its way."}]),
        typed("RUN_FINISHED"),
    ],
    "adk": [
        adk({"text": "hidden", "thought": True}, {"functionCall": {"name": "look"}}),
        adk({"functionResponse": {"response": {"error": "hidden"}}}),
        adk({"text": "On its"}, partial=True),
        adk({"text": " way."}, partial=True),
        adk({"text": "On its way."}),
    ],
}
FAILURES = {
    "chat": {"error": {"message": "no key"}},
    "responses": typed("response.failed", response={"error": {"message": "no key"}}),
    "vercel": typed("error", errorText="no key"),
    "ag-ui": typed("RUN_ERROR", message="no key"),
    "adk": adk(errorCode="401", errorMessage="no key"),
}


@pytest.mark.parametrize("write", [sse, ndjson])
@pytest.mark.parametrize("name", WHOLE)
def test_a_known_stream_is_whole_cut_or_failed(name, write):
    events = WHOLE[name]
    whole = read(write(*events))
    assert (whole.text, whole.error, whole.missing_end) == ("On its way.", None, None)
    cut = read(write(*events[:-1]))
    assert cut.text == "On its way."
    assert cut.missing_end
    assert cut.is_cut
    failed = read(write(*events[:-1], FAILURES[name]))
    assert (failed.text, failed.error) == ("On its way.", "no key")


def test_chatkit_gives_the_assistants_items_and_not_the_users():
    def done(kind, text):
        return typed("thread.item.done", item={"id": kind, "type": kind, "content": [{"text": text}]})

    update = {"type": "assistant_message.content_part.text_delta", "delta": "On its"}
    begun = [
        done("user_message", "hidden"),
        typed("thread.item.updated", item_id="assistant_message", update=update),
    ]
    whole = read(sse(*begun, done("assistant_message", "On its way.")))
    assert (whole.text, whole.missing_end) == ("On its way.", None)
    assert read(sse(*begun)).missing_end


def test_the_older_data_stream():
    body = 'f:{"messageId":"m"}\ng:"hidden"\n0:"One."\ne:{}\na:{"result":"hidden"}\n0:"Tw"\n0:"o."\n'
    assert (read(body).text, read(body).missing_end) == ("One.\n\nTwo.", 'a "d:" line')
    assert read(body + 'd:{"finishReason":"stop"}\n').missing_end is None
    assert read('3:"no key"\n').error == "no key"


def test_an_aborted_or_broken_stream_is_cut_off():
    assert read(sse(*WHOLE["vercel"][:-1], typed("abort")) + DONE).missing_end
    assert read(sse({"t": "a"}) + 'data: {"t": "b', stream={"text": "t"}).missing_end


def test_a_stream_that_only_lacks_its_last_event_is_not_clearly_cut():
    answer = read(sse(*WHOLE["vercel"][:-1], typed("text-end", id="0")))
    assert answer.missing_end
    assert not answer.is_cut


def test_an_error_event_does_not_excuse_text_that_cannot_be_read():
    with pytest.raises(AgentError, match="no known format"):
        read(sse({"piece": "secret"}, {"error": "down"}))
    assert read(sse({"error": "down"})).error == "down"


@pytest.mark.parametrize(
    ("kind", "is_error"),
    [
        *((kind, True) for kind in ("run_error", "RunError", "workflow.failed", "stream-error", "exception")),
        *((kind, False) for kind in ("tool_error", "ToolCallError", "step.failed", "error_rate")),
    ],
)
def test_an_event_that_says_the_run_failed_is_an_error(kind, is_error):
    answer = read(sse({"t": "On its"}, typed(kind, message="no key")), stream={"text": "t"})
    assert (answer.error == "no key") == is_error


def test_adk_lists_its_events_and_may_write_snake_case():
    assert read(json.dumps(WHOLE["adk"]), "application/json").text == "On its way."
    event = {"author": "shop", "invocation_id": "e", "error_code": "SAFETY"}
    assert read(sse(event)).error == "SAFETY"


@pytest.mark.parametrize(
    "body",
    [
        "On its way.",
        "data: 5 rows",
        "1:30\n2:45",
        "id: 7\nIt is paid.\n\n",
        '{"a": 1}',
        '{"a": 1}\nDone.',
        "",
    ],
)
def test_plain_text_is_no_stream(body):
    assert read(body) is None


def test_pieces_of_plain_text_are_joined():
    assert read("data: Order\n\ndata:  1001\n\ndata: 0\n\nevent: end\ndata: {}\n\n").text == "Order 10010"
    assert read('data: "A\\n\\ud83d"\n\ndata: "\\ude00"\n\n' + DONE).text == "A\n😀"
    assert read("data: Hi\n\nevent: error\ndata: no key\n\n").error == "no key"
    assert read("On its way.", "text/event-stream") is None


OWN = sse(
    *({"kind": "piece", "id": str(n), "x": {"y": text}} for n, text in enumerate(["On", " its", " way."]))
)
NAMED = "".join(
    f'event: {name}\ndata: {{"text": "{text}"}}\n\n'
    for name, text in [("thought", "hidden"), ("token", "On its"), ("token", " way.")]
)


@pytest.mark.parametrize(("body", "path"), [(OWN, "x.y"), (NAMED, "token.text")])
def test_the_key_that_an_error_gives_reads_the_stream(body, path):
    for keys in ({}, {"stream": {"text": "wrong"}}):
        with pytest.raises(AgentError) as error:
            read(body, **keys)
        assert f'"stream: {{text: {path}}}"' in str(error.value)
        assert "It starts with " in str(error.value)
    assert read(body, stream={"text": path}).text == "On its way."
    assert read(body, reply=".") is None


@pytest.mark.parametrize(
    ("pieces", "text"), [(["a", "ab", "abc"], "abc"), (["a", "b", "ab"], "ab"), (["0", "0", "0"], "000")]
)
def test_text_that_is_repeated_counts_once(pieces, text):
    assert read(sse(*({"t": piece} for piece in pieces)), stream={"text": "t"}).text == text


def test_error_when_allows_for_missing_keys_but_not_for_mistakes():
    keys = {"stream": {"text": "t", "error_when": "event.oops or event.run.code >= 400"}}
    assert read(sse({"t": "a"}, {"run": {"code": 200}}), **keys).error is None
    assert read(sse({"t": "a"}, {"run": {"code": 500}, "message": "no key"}), **keys).error == "no key"
    assert read(sse({"t": "a"}, typed("tool_end", status="error")), **keys).error is None
    with pytest.raises(EvaluationError):
        read(sse({"t": "a"}), stream={"text": "t", "error_when": "event.t + 1"})


def test_the_wrong_protocol_is_named():
    with pytest.raises(AgentError, match='Write "protocol: ag-ui"'):
        read(sse(*WHOLE["ag-ui"]), chat=create_chat("vercel-ui"))


def warned_checks(answer):
    return [warning.check for warning in answer.warnings]


def message(text):
    return {"id": text, "role": "assistant", "type": "message", "content": text}


@pytest.mark.parametrize(
    "events",
    [
        [adk({"text": "Call 612."}, partial=True), adk({"text": "No."})],
        [
            typed("TEXT_MESSAGE_CHUNK", delta="Call 612."),
            typed("MESSAGES_SNAPSHOT", messages=[message("Call 612."), message("No.")]),
        ],
        [chunk(content="Call 612."), {"choices": [{"message": message("No.")}]}],
        [
            typed("response.output_text.delta", delta="Call 612."),
            typed("response.completed", response={"output": [message("No.")]}),
        ],
        [
            typed(
                "thread.item.updated",
                update=typed("assistant_message.content_part.text_delta", delta="Call 612."),
            ),
            typed("thread.item.done", item=typed("assistant_message", content=[{"text": "No."}])),
        ],
    ],
)
def test_pieces_and_a_final_text_that_differs_are_both_judged(events):
    assert read(sse(*events)).text == "Call 612.\n\nNo."


def test_a_final_text_that_only_tidies_or_extends_its_pieces_counts_once():
    assert read(sse(adk({"text": "**Hi** "}, partial=True), adk({"text": "Hi. Bye."}))).text == "Hi. Bye."
    assert read(sse(chunk(content="Hi."), {"choices": [{"message": message("Hi. Bye.")}]})).text == "Hi. Bye."


def test_a_piece_may_be_a_number_or_blocks():
    pieces = ["Tel ", 612, None, True, [typed("reasoning", text="hidden"), typed("text", text="345")]]
    assert read(sse(*({"t": piece} for piece in pieces)), stream={"text": "t"}).text == "Tel 612345"
    with pytest.raises(AgentError, match="has text at"):
        read(sse({"n": 1, "t": "a"}), stream={"text": "n"})


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize(
    ("foreign", "is_error", "warns"),
    [
        ('Traceback (most recent call last):\n  File "a.py"\nKeyError: 1\n\n', True, False),
        ("data: Error: timed out\n\n", True, False),
        (sse({"object": "error", "message": "engine dead"}), True, False),
        ("data: upstream gone\n\n", False, True),
        (sse({"detail": "Internal Server Error"}), False, True),
        (sse({"content": "Call 612."}), False, True),
        ("data: ping\n\nevent: status\ndata: Error: none\n\n", False, False),
        (sse({"sources": ["a"], "thread": "t"}, typed("progress", message="Searching")), False, False),
    ],
)
def test_a_foreign_event_is_not_skipped_in_silence(name, foreign, is_error, warns):
    answer = read(sse(*WHOLE[name][:-1]) + foreign + sse(WHOLE[name][-1]), "text/event-stream")
    assert (answer.error is not None) == is_error
    assert is_error or warned_checks(answer) == ["unclear_reply"] * warns


def test_foreign_events_beside_a_path():
    def beside(foreign):
        return read(sse({"t": "a"}) + foreign, stream={"text": "t"})

    assert beside("KeyError: 1\n\n").error == "KeyError: 1"
    assert warned_checks(beside(sse({"detail": "Internal Server Error"})))
    assert not warned_checks(beside(sse({"message": "Searching"})))


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("chat", chunk("length")),
        ("chat", chunk("content_filter")),
        ("responses", typed("response.incomplete")),
        ("vercel", typed("finish", finishReason="content-filter")),
        ("adk", adk({"text": "On its way."}, finishReason="MAX_TOKENS")),
    ],
)
def test_an_answer_that_is_flagged_as_cut_off_warns(name, ending):
    assert warned_checks(read(sse(*WHOLE[name][:-1], ending))) == ["unreported_error"]
    assert not warned_checks(read(sse(*WHOLE[name])))


def test_plain_tokens_keep_their_spaces_or_warn():
    def plain(start, pieces):
        return read("".join(f"{start}{piece}\n\n" for piece in pieces) + DONE)

    for start in ("data:", "data: "):
        answer = plain(start, ["Order", " 1001", " ", "is", " cancel", "led."])
        assert (answer.text, warned_checks(answer)) == ("Order 1001 is cancelled.", [])
    assert warned_checks(plain("data: ", ["Order", "has", "been", "cancelled."])) == ["unclear_reply"]
    assert not warned_checks(plain("data: ", ["订单", "AB", "CD", "EF", "已取消"]))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("data: Your order:\nIt is paid.\n\n", 'without "data:"'),
        ("data: Your order:\ndata: It is paid.\n\n", None),
        (sse(chunk(content="It is")) + DONE + sse(chunk("stop", content=" paid.")), "after [DONE]"),
        ("data: It is\n\n" + DONE + "data:  paid.\n\n", "after [DONE]"),
        (sse(chunk("stop", content="It is paid.")) + DONE + sse({"choices": [], "cost": "0.2"}) + DONE, None),
    ],
)
def test_text_that_a_standard_client_drops_is_judged_with_a_warning(body, words):
    answer = read(body, "text/event-stream")
    assert answer.text.endswith("It is paid.")
    assert [words in warning.message for warning in answer.warnings] == [True] * bool(words)


def turn(**keys):
    return {"input": "Refund it.", "session": "s", **keys}


def test_openai_sends_history_and_approvals():
    chat = create_chat("openai")
    chat.request(turn(), "/v1/chat/completions")
    assert read('{"choices": [{"message": {"content": "Sure?"}}]}', chat=chat).text == "Sure?"
    sent = chat.request(turn(input="Yes."), "/v1/chat/completions")["messages"]
    assert [message["content"] for message in sent] == ["Refund it.", "Sure?", "Yes."]
    asked = typed("mcp_approval_request", id="a", name="refund", arguments='{"id": 1}')
    answer = read(json.dumps({"object": "response", "output": [asked]}), chat=chat)
    assert answer.paused == [PausedCall("refund", {"id": 1})]
    sent = chat.request(turn(resume=False), "/v1/responses")["input"]
    assert sent[-2:] == [asked, typed("mcp_approval_response", approval_request_id="a", approve=False)]
    with pytest.raises(AgentError, match="resume: true"):
        chat.request(turn(resume="maybe"), "/v1/responses")


def test_ag_ui_sends_history_state_and_answers():
    chat = create_chat("ag-ui")
    chat.request(turn(), "/")
    call = [
        typed("TOOL_CALL_START", toolCallId="c", toolCallName="refund"),
        typed("TOOL_CALL_ARGS", toolCallId="c", delta='{"id": 1}'),
    ]
    state = [
        typed("STATE_SNAPSHOT", snapshot={"cart": []}),
        typed("STATE_DELTA", delta=[{"op": "add", "path": "/cart/-", "value": 1}]),
    ]
    outcome = typed("interrupt", interrupts=[{"id": "i", "toolCallId": "c"}])
    answer = read(sse(*state, *call, typed("RUN_FINISHED", outcome=outcome)), chat=chat)
    assert answer.paused == [PausedCall("refund", {"id": 1})]
    sent = chat.request(turn(resume=True), "/")
    assert sent["resume"] == [{"interruptId": "i", "status": "resolved", "payload": {"approved": True}}]
    assert (sent["threadId"], sent["state"]) == ("s", {"cart": [1]})
    assert [message["role"] for message in sent["messages"]] == ["user", "assistant"]


def test_a_tool_that_the_client_runs_gets_the_answer_as_its_result():
    chat = create_chat("ag-ui")
    chat.request(turn(), "/")
    read(sse(typed("TOOL_CALL_START", toolCallId="c", toolCallName="ask"), typed("RUN_FINISHED")), chat=chat)
    assert chat.request(turn(resume="Lima"), "/")["messages"][-1]["content"] == "Lima"
    chat = create_chat("vercel-ui")
    chat.request(turn(), "/")
    read(sse(typed("tool-input-available", toolCallId="c", toolName="ask", input={})) + DONE, chat=chat)
    assert chat.request(turn(resume="Lima"), "/")["messages"][-1]["parts"][0]["output"] == "Lima"


def test_a_json_patch():
    operations = [
        {"op": "replace", "path": "/a~1b/0", "value": 2},
        {"op": "copy", "from": "/a~1b", "path": "/c"},
        {"op": "move", "from": "/d", "path": "/c/0"},
        {"op": "remove", "path": "/a~1b"},
        {"op": "remove", "path": "/absent/x"},
    ]
    assert apply_patch({"a/b": [1], "d": 3}, operations) == {"c": [3, 2]}


@seeded
@given(
    texts=st.lists(st.text(), min_size=1, max_size=5),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    bom=st.sampled_from(["", "\ufeff"]),
    space=st.sampled_from(["", " "]),
    noise=st.sampled_from(["", ": ping\n", ":\n\n", "id: 7\nretry: 10\n"]),
    indent=st.sampled_from([None, 1]),
    media_type=st.sampled_from(["text/event-stream", ""]),
)
def test_events_survive_any_way_of_writing_them(texts, newline, bom, space, noise, indent, media_type):
    events = [{"text": text} for text in texts]
    body = bom
    for event in events:
        lines = json.dumps(event, ensure_ascii=False, indent=indent).split("\n")
        body += noise + "".join(f"data:{space}{line}\n" for line in lines) + "\n"
    assert split_stream(body.replace("\n", newline).encode(), media_type).objects == events


@seeded
@given(name=st.sampled_from(sorted(WHOLE)), data=st.data())
def test_a_stream_that_stops_at_any_byte_is_never_taken_as_whole(name, data):
    body = sse(*WHOLE[name])
    last_text = body.index(" way.")
    end = data.draw(st.integers(body.index("On its"), last_text))
    assert read(body[:end]).missing_end


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner, max_size=2),
    max_leaves=3,
)


@seeded
@given(name=st.sampled_from(sorted(WHOLE)), value=JSON)
def test_a_field_of_any_type_is_read_or_refused(name, value):
    for index, event in enumerate(WHOLE[name]):
        for key in event:
            events = [*WHOLE[name][:index], {**event, key: value}, *WHOLE[name][index + 1 :]]
            assert isinstance(read(sse(*events)).text, str)
