import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.importers.formats import read_transcript
from evaluator.importers.to_trace import Patterns, UnreadableLog, build_trace
from evaluator.trace import HeldBack, ModelRequest, Reply, ToolCall, dump_trace, load_trace
from tests.importers.chat import asks, called, says, told, user


def trace(*messages, **patterns):
    return build_trace(read_transcript(list(messages)), Patterns(**patterns))


def outcomes(made):
    return [(call.name, call.result) for call in made.of(ToolCall)]


def test_turns_rounds_and_histories_are_a_runs():
    made = trace(
        says("Hello"),
        user("a"),
        asks(("1", "x", {}), ("2", "y", {}), text="Looking"),
        told("2", "Y"),
        told("1", "X"),
        says("Done"),
    )
    assert [(reply.turn, reply.text) for reply in made.of(Reply)] == [(0, "Hello"), (1, "Done")]
    assert outcomes(made) == [("y", "Y"), ("x", "X")]
    assert {made.events[call.round - 1].text for call in made.of(ToolCall)} == {"Looking"}
    assert [m.text for m in made.history(made.of(ModelRequest)[-1])] == ["Hello", "a", "Looking", "Y", "X"]
    assert load_trace(dump_trace(made)) == made


@pytest.mark.parametrize(("asked", "answered"), [("", ""), ("same", "same"), ("", "late")])
def test_empty_and_repeated_ids_pair_with_the_latest_calls_in_order(asked, answered):
    made = trace(
        asks((asked, "lost", {})),
        asks((asked, "x", {}), (asked, "y", {})),
        told(answered, "X"),
        told(answered, "Y"),
    )
    assert outcomes(made) == [("x", "X"), ("y", "Y")]
    assert [(held.name, held.told) for held in made.of(HeldBack)] == [("lost", None)]


def test_results_without_ids_pair_in_order():
    made = trace(asks(("1", "x", {}), ("2", "y", {})), told("", "X"), told("", "Y"))
    assert outcomes(made) == [("x", "X"), ("y", "Y")]


def test_words_mark_a_failure_only_by_the_suites_pattern():
    messages = [*called("x", {}, "Error: down"), *called("y", {}, {"error": "down"}), *called("z", {}, "No.")]
    assert [call.ok for call in trace(*messages).of(ToolCall)] == [True, False, True]
    made = trace(*messages, error="^Error", declined="^No")
    assert [call.ok for call in made.of(ToolCall)] == [False, False]
    assert [held.told for held in made.of(HeldBack)] == ["No."]


@pytest.mark.parametrize(
    ("messages", "words"),
    [([user("a")], "no message from the assistant"), ([says("a"), told("9", "X")], "answers no call")],
)
def test_a_conversation_with_a_hole_is_refused(messages, words):
    with pytest.raises(UnreadableLog, match=words):
        trace(*messages)


ids = st.sampled_from(["", "1", "2"])
calls = st.lists(st.tuples(ids, st.just("x"), st.just({})), min_size=1, max_size=3)


@given(st.lists(st.just(user("a")) | calls.map(lambda each: asks(*each)) | ids.map(lambda i: told(i, "X"))))
def test_every_request_is_one_call_or_one_held_back(messages):
    try:
        made = trace(says("Hello"), *messages)
    except UnreadableLog:
        return
    assert len(made.of(ToolCall)) == sum(message["role"] == "tool" for message in messages)
    requested = sum(len(message.get("tool_calls", ())) for message in messages)
    assert len(made.of(ToolCall)) + len(made.of(HeldBack)) == requested
    assert [event.n for event in made.events] == list(range(1, len(made.events) + 1))
