"""Reading real responses: what a protocol writes it also reads, and no stream makes it raise."""

import json
import random

import pytest

from evaluator.protocols import ModelResponse, ParsedRequest, all_protocols
from evaluator.trace.messages import RequestedCall, Usage

REQUEST = ParsedRequest(
    "m", (), stream=True, body={"messages": [], "stream_options": {"include_usage": True}}
)
CALLS = (RequestedCall("a", "look", '{"note": "订单"}'), RequestedCall("b", "look", "{}"))
RESPONSE = ModelResponse("Déjame ver", CALLS, "tool_use", Usage(70, 5, 20))
ODD = (None, True, -1, 1.5, "", "x", [], [None], [{}], {}, {"type": []})
every_protocol = pytest.mark.parametrize("protocol", list(all_protocols()))


def corrupt(value, rng):
    if rng.random() < 0.05:
        return rng.choice(ODD)
    if isinstance(value, dict):
        return {key: corrupt(item, rng) for key, item in value.items()}
    return [corrupt(item, rng) for item in value] if isinstance(value, list) else value


@every_protocol
def test_a_stream_reads_as_the_unstreamed_response_does(protocol):
    stream = REQUEST.codec.encode(protocol().build_stream(REQUEST, RESPONSE))
    joined = protocol.join_stream(REQUEST.codec.decode(stream))
    assert joined.is_complete
    for body in (joined.body, protocol().build_body(REQUEST, RESPONSE)):
        assert protocol().parse_response(REQUEST, body, lost=False) == RESPONSE


@every_protocol
def test_a_body_split_into_a_stream_reads_as_before(protocol):
    joined = protocol.join_stream(protocol.split_body(protocol().build_body(REQUEST, RESPONSE)))
    assert joined.is_complete
    assert protocol().parse_response(REQUEST, joined.body, lost=False) == RESPONSE


@every_protocol
def test_a_cut_stream_has_not_ended(protocol):
    assert not protocol().join_stream(protocol().build_cut_stream(REQUEST, RESPONSE)).is_complete


@every_protocol
@pytest.mark.parametrize("response", [RESPONSE, ModelResponse("Déjame ver")])
def test_what_comes_before_the_first_buffered_event_is_text_with_no_call_and_no_end(protocol, response):
    events = protocol().build_stream(REQUEST, response)
    before = events[: [protocol().must_buffer(event) for event in events].index(True)]
    assert "Déja" in json.dumps(before, ensure_ascii=False) and "look" not in json.dumps(before)
    assert not protocol().join_stream(before).is_complete


@every_protocol
def test_odd_values_are_read_without_raising(protocol):
    rng, events = random.Random(7), protocol().build_stream(REQUEST, RESPONSE)
    for _ in range(300):
        odd = [item for item in (corrupt(event, rng) for event in events) if isinstance(item, dict)]
        assert {protocol().must_buffer(event) for event in odd} <= {True, False}
        assert isinstance(
            protocol().parse_response(REQUEST, protocol().join_stream(odd).body, lost=False).text, str
        )
