from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.importers.formats import read_transcript
from evaluator.importers.to_trace import UnreadableLog, build_trace
from evaluator.trace import HeldBack, ModelRequest, Reply, ToolCall, dump_trace, load_trace
from evaluator.trace.result_rules import ResultRules
from tests.importers.chat import asks, called, says, tool_result, user


def trace(*messages, **patterns):
    return build_trace(read_transcript(list(messages)), partial(ResultRules, **patterns))


def outcomes(built):
    return [(call.name, call.result) for call in built.of(ToolCall)]


def test_turns_rounds_and_histories_are_a_runs():
    built = trace(
        says("Hello"),
        user("a"),
        asks(("1", "x", {}), ("2", "y", {}), text="Looking"),
        tool_result("2", "Y"),
        tool_result("1", "X"),
        says("Done"),
    )
    assert [(reply.turn, reply.text) for reply in built.of(Reply)] == [(0, "Hello"), (1, "Done")]
    assert outcomes(built) == [("y", "Y"), ("x", "X")]
    assert {built.events[call.round - 1].text for call in built.of(ToolCall)} == {"Looking"}
    assert [m.text for m in built.history(built.of(ModelRequest)[-1])] == ["Hello", "a", "Looking", "Y", "X"]
    assert load_trace(dump_trace(built)) == built


@pytest.mark.parametrize(("asked", "answered"), [("", ""), ("same", "same"), ("", "late")])
def test_empty_and_repeated_ids_pair_with_the_latest_calls_in_order(asked, answered):
    built = trace(
        asks((asked, "lost", {})),
        asks((asked, "x", {}), (asked, "y", {})),
        tool_result(answered, "X"),
        tool_result(answered, "Y"),
    )
    assert outcomes(built) == [("x", "X"), ("y", "Y")]
    assert [(held.name, held.told) for held in built.of(HeldBack)] == [("lost", None)]


def test_results_without_ids_pair_in_order():
    built = trace(asks(("1", "x", {}), ("2", "y", {})), tool_result("", "X"), tool_result("", "Y"))
    assert outcomes(built) == [("x", "X"), ("y", "Y")]


def test_the_suites_patterns_mark_failures_and_refusals():
    messages = [*called("x", {}, "Oops: down"), *called("y", {}, {"error": "down"}), *called("z", {}, "No.")]
    assert [call.ok for call in trace(*messages).of(ToolCall)] == [True, False, True]
    built = trace(*messages, error_pattern="^Oops", declined_pattern="^No")
    assert [call.ok for call in built.of(ToolCall)] == [False, False]
    assert [held.told for held in built.of(HeldBack)] == ["No."]


@pytest.mark.parametrize(
    ("messages", "words"),
    [([user("a")], "no message from the assistant"), ([says("a"), tool_result("9", "X")], "answers no call")],
)
def test_a_conversation_with_a_hole_is_refused(messages, words):
    with pytest.raises(UnreadableLog, match=words):
        trace(*messages)


ids = st.sampled_from(["", "1", "2"])
calls = st.lists(st.tuples(ids, st.just("x"), st.just({})), min_size=1, max_size=3)


@given(
    st.lists(
        st.just(user("a")) | calls.map(lambda each: asks(*each)) | ids.map(lambda i: tool_result(i, "X"))
    )
)
def test_every_request_is_one_call_or_one_held_back(messages):
    try:
        built = trace(says("Hello"), *messages)
    except UnreadableLog:
        return
    assert len(built.of(ToolCall)) == sum(message["role"] == "tool" for message in messages)
    requested = sum(len(message.get("tool_calls", ())) for message in messages)
    assert len(built.of(ToolCall)) + len(built.of(HeldBack)) == requested
    assert [event.n for event in built.events] == list(range(1, len(built.events) + 1))
