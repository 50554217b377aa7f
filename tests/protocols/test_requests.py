import copy
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.protocols import InvalidRequest, all_protocols
from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

SCHEMA = {"type": "object"}
TOOL = {"name": "get", "description": "Gets", "input_schema": SCHEMA}
WAIT = {"type": "wait_20261101", "name": "wait"}
IMAGE = {"type": "image", "source": {}}


def says(role, content, **more):
    return {"role": role, "content": content, **more}


def user(*blocks):
    return says("user", list(blocks))


def assistant(*blocks):
    return says("assistant", list(blocks))


def text(words):
    return {"type": "text", "text": words}


def use(call_id="a", **more):
    return {"type": "tool_use", "id": call_id, "name": "get", "input": {}, **more}


def result(call_id="a", **more):
    return {"type": "tool_result", "tool_use_id": call_id, "content": "ok", **more}


def function(**details):
    return {"type": "function", "function": {"name": "get", **details}}


def calls(*ids, arguments="{}"):
    return says("assistant", None, tool_calls=[function(arguments=arguments) | {"id": each} for each in ids])


def tool(call_id="a", content="ok"):
    return says("tool", content, tool_call_id=call_id)


HI = says("user", "Hi")
ASKED = assistant(use())


def body(*history, **fields):
    return {"model": "m", "max_tokens": 9, "messages": [HI, *history], **fields}


REFUSED_BY_BOTH = [
    ([], "JSON object"),
    (body(model=None), "model: required"),
    (body(messages=None), "messages: required"),
    (body(messages=[]), "messages: required"),
    (body(stream="yes"), "stream:"),
    (body(tools={}), "tools:"),
    (body("Hi"), "messages.1: must be an object"),
    (body(says("robot", "Hi")), "messages.1.role"),
    (body(says("user", None)), "messages.1.content: must be text"),
    (body(user("Hi")), "messages.1.content.0: a part"),
    (body(user(text(1))), "messages.1.content.0.text"),
]
REFUSED_BY_ANTHROPIC = [
    (body(thread={"type": "continue"}), "previous_message_id"),
    (body(max_tokens=None), "max_tokens: required"),
    (body(max_tokens=-1), "max_tokens: required"),
    (body(system={}), "system:"),
    (body(tools=[function()]), "tools.0: must be"),
    (body(tools=[TOOL | {"name": "a.b"}]), "not a tool name"),
    (body(tools=[TOOL, TOOL]), "tools.1.name"),
    (body(tools=[{"name": "get"}]), "input_schema: required"),
    (body(tool()), "messages.1.role"),
    (body(says("user", "")), "is empty"),
    (body(assistant(), HI), "is empty"),
    (body(user(text(""))), "text block must not be empty"),
    (body(ASKED), '["a"] have no tool_result'),
    (body(ASKED, HI, assistant(text("So")), user(result())), '["a"] have no tool_result'),
    (body(assistant(use(), use("b")), user(result())), '["b"] have no tool_result'),
    (body(ASKED, user(result("b"))), '"b" matches no'),
    (body(user(result())), '"a" matches no'),
    (body(ASKED, user(result(), result())), '"a" matches no'),
    (body(ASKED, user(text("Here"), result())), "must come first"),
    (body(ASKED, HI, user(result())), "must come first"),
    (body(ASKED, user(result()), ASKED, user(result())), "used twice"),
    (body(user(use())), "belongs in an assistant"),
    (body(assistant(result())), "belongs in a user"),
    (body(assistant(use(None))), "id: required"),
    (body(assistant(use(name=None))), "name: required"),
    (body(assistant(use(input="{}")), user(result())), "input: must be an object"),
    (body(ASKED, user(result(None))), "tool_use_id: required"),
    (body(ASKED, user(result(content={"ok": True}))), "JSON text"),
    (body(ASKED, user(result(content="", is_error=True))), "Say what went wrong"),
    (body(ASKED, user(result(is_error="yes"))), "is_error: must be"),
    (body(ASKED, user(result(status="done"))), "status: must be"),
    (body(ASKED, user(result(status="failed", is_error=True))), "both status and is_error"),
    (body(ASKED, user(result(status="running"))), "wait_20261101"),
]
REFUSED_BY_CHAT = [
    (body(tools=[TOOL]), "tools.0: must have the form"),
    *((body(tools=[function(name=name)]), "not a tool name") for name in ("a.b", "查", "a\n", "a" * 65)),
    (body(calls()), "at least one call"),
    (body(calls("a")), '["a"] have no tool message'),
    (body(calls("a", "b"), tool()), '["b"] have no tool message'),
    (body(calls("a"), HI, tool()), '["a"] have no tool message'),
    (body(calls("a"), tool("b")), '"b" matches no'),
    (body(tool()), '"a" matches no'),
    (body(calls("a"), tool(), tool()), '"a" matches no'),
    (body(calls("a", "a"), tool()), "used twice"),
    (body(calls(None)), "id: required"),
    (body(calls("a", arguments={}), tool()), "arguments: required, as text"),
    (body(calls("a"), tool(None)), "tool_call_id: required"),
    *((body(calls("a"), tool(content=data)), "JSON text") for data in ({"ok": True}, None, 1, [{"id": 1}])),
    (body(says("assistant", None), HI), "needs content"),
    (body(user(result())), "Anthropic's tool blocks"),
]
SOUND_FOR_ANTHROPIC = [
    body(max_tokens=0, system="", tools=[], thread=None),
    body(assistant()),
    body(HI, says("system", "Be brief"), user(IMAGE)),
    body(tools=[{"type": "web_search_20250305", "name": "web_search"}, {"type": "browser_toolset_20260801"}]),
    body(assistant({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}})),
    body(assistant({"type": "thinking", "thinking": "", "signature": "s"}, use()), user(result(content=""))),
    body(ASKED, assistant(use("b")), user(result("b")), user(result(content=[IMAGE])), HI),
    body(ASKED, user(result(status="running")), assistant(text("So")), user(result()), tools=[TOOL, WAIT]),
]
SOUND_FOR_CHAT = [
    body(HI, says("developer", "Be brief"), user({"type": "image_url", "image_url": {}}), max_tokens=None),
    body(says("assistant", "So", tool_calls=None), says("user", "")),
    body(calls("a", "b"), tool("b", ""), tool("a", [text("ok")]), calls("a"), tool(), tools=[function()]),
    body(tools=[{"type": "custom", "custom": {"name": "shell"}}]),
    body(says("assistant", None, function_call={"name": "f"}), says("function", None, name="f")),
]
SOUND = [(Anthropic, each) for each in SOUND_FOR_ANTHROPIC] + [(OpenAIChat, each) for each in SOUND_FOR_CHAT]


@pytest.mark.parametrize(
    ("protocol", "sent", "error"),
    [(Anthropic, *each) for each in REFUSED_BY_BOTH + REFUSED_BY_ANTHROPIC]
    + [(OpenAIChat, *each) for each in REFUSED_BY_BOTH + REFUSED_BY_CHAT],
)
def test_an_invalid_request_is_rejected_and_still_read(protocol, sent, error):
    with pytest.raises(InvalidRequest, match=re.escape(error)) as caught:
        protocol().parse_request("", sent)
    assert caught.value.request.messages[:1] == (
        (Message("user", "Hi"),) if sent and sent["messages"] else ()
    )


@pytest.mark.parametrize(("protocol", "sent"), SOUND)
def test_a_sound_request_is_accepted(protocol, sent):
    assert protocol().parse_request("", sent).body == sent


def test_both_protocols_read_to_the_same_request():
    parts = [text("One"), IMAGE, text("Two")]
    first = body(ASKED, user(result(content=parts), text("Go")), system=[text("Rules")], tools=[TOOL])
    second = body(
        messages=[says("developer", "Rules"), HI, calls("a"), tool(content=parts), user(text("Go"))],
        tools=[function(description="Gets", parameters=SCHEMA)],
    )
    for request in (Anthropic().parse_request("", first), OpenAIChat().parse_request("", second)):
        assert request.tools == (ToolOffer("get", "Gets", SCHEMA),)
        assert request.messages == (
            Message("system", "Rules"),
            Message("user", "Hi"),
            Message("assistant", calls=(RequestedCall("a", "get", "{}"),)),
            Message("tool", "One\nTwo", call_id="a"),
            Message("user", "Go"),
        )


@pytest.mark.parametrize("flag", [{"is_error": True}, {"status": "failed"}])
def test_a_failed_result_reads_as_an_error(flag):
    assert Anthropic().parse_request("", body(ASKED, user(result(**flag)))).messages[-1].is_error


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("/messages", ["anthropic"]),
        ("/v1/messages", ["anthropic"]),
        ("/chat/completions", ["openai-chat"]),
        ("/v1/chat/completions", ["openai-chat"]),
        ("/v1/messages/count_tokens", []),
        ("/responses", ["openai-responses"]),
        ("/v1/responses", ["openai-responses"]),
        ("/models/gemini-2.5-pro:generateContent", ["gemini"]),
        ("/v1/models/m:streamGenerateContent", ["gemini"]),
        ("/v1beta/tunedModels/m:generateContent", ["gemini"]),
        ("/v1beta/models/m:countTokens", []),
    ],
)
def test_paths(path, names):
    assert {protocol.name for protocol in all_protocols() if protocol.serves(path)} == set(names)


@pytest.mark.parametrize("protocol", list(all_protocols()))
def test_call_ids_are_unique_and_the_same_on_every_run(protocol):
    first, second = ([case.new_call_id() for _ in range(3)] for case in (protocol(), protocol()))
    assert first == second
    assert len(set(first)) == 3


WORDS = st.sampled_from(
    ["", "a", "type", "text", "role", "content", "user", "assistant", "tool", "tool_use", "tool_result"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.sampled_from(SOUND), JSON)
def test_any_json_in_any_place_raises_only_invalid_request(sound, junk):
    protocol, sent = sound
    root = [copy.deepcopy(sent)]
    for holder, key in list(slots(root)):
        original, holder[key] = holder[key], junk
        try:
            request = protocol().parse_request("", root[0])
        except InvalidRequest as error:
            request = error.request
        assert all(isinstance(message.text, str) for message in request.messages)
        holder[key] = original
