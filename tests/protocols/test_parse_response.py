"""Reading real answers: what a protocol writes it also reads, and no stream makes it raise."""

import json
import random

import pytest

from evaluator.protocols import PROTOCOLS, ModelResponse, ParsedRequest
from evaluator.protocols.sse import events_in
from evaluator.trace.messages import RequestedCall, Usage

REQUEST = ParsedRequest(
    "m", (), stream=True, body={"messages": [], "stream_options": {"include_usage": True}}
)
CALLS = (RequestedCall("a", "look", '{"note": "订单"}'), RequestedCall("b", "look", "{}"))
ANSWER = ModelResponse("Déjame ver", CALLS, "tool_use", Usage(70, 5, 20))
ODD = (None, True, -1, 1.5, "", "x", [], [None], [{}], {}, {"type": []})
every_protocol = pytest.mark.parametrize("kind", PROTOCOLS)


def events_of(frames):
    return [each for each in events_in(b"".join(frames).decode()) if isinstance(each, dict)]


def spoilt(value, dice):
    if dice.random() < 0.05:
        return dice.choice(ODD)
    if isinstance(value, dict):
        return {key: spoilt(each, dice) for key, each in value.items()}
    return [spoilt(each, dice) for each in value] if isinstance(value, list) else value


@every_protocol
def test_a_stream_reads_as_the_whole_answer_does(kind):
    joined, ended = kind().join_stream(events_of(kind().answer_frames(REQUEST, ANSWER)))
    assert ended
    for body in (joined, kind().answer_body(REQUEST, ANSWER)):
        assert kind().hear(REQUEST, body, lost=False) == ANSWER


@every_protocol
def test_a_cut_stream_has_not_ended(kind):
    assert not kind().join_stream(events_of(kind().cut_frames(REQUEST, ANSWER)))[1]


@every_protocol
@pytest.mark.parametrize("answer", [ANSWER, ModelResponse("Déjame ver")])
def test_what_comes_before_a_decisive_event_is_text_with_no_call_and_no_end(kind, answer):
    events = events_of(kind().answer_frames(REQUEST, answer))
    before = events[: [kind().must_buffer(event) for event in events].index(True)]
    assert "Déja" in json.dumps(before, ensure_ascii=False) and "look" not in json.dumps(before)
    assert not kind().join_stream(before)[1]


@every_protocol
def test_odd_values_are_read_without_raising(kind):
    dice, events = random.Random(7), events_of(kind().answer_frames(REQUEST, ANSWER))
    for _ in range(300):
        odd = [each for each in (spoilt(event, dice) for event in events) if isinstance(each, dict)]
        assert {kind().must_buffer(event) for event in odd} <= {True, False}
        assert isinstance(kind().hear(REQUEST, kind().join_stream(odd)[0], lost=False).text, str)
