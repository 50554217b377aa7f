"""The bytes that each stream codec writes, and how it reads them back."""

import pytest

from evaluator.protocols.stream_codecs import JsonArray, ServerSentEvents

EVENTS = [{"type": "a"}, {"n": 1}]
ERROR = {"error": 5}
FRAMES = b'data: {"type": "a"}\n\ndata: {"n": 1}\n\n'


def test_only_a_complete_stream_has_the_terminator():
    codec = ServerSentEvents(terminator=b"data: [DONE]\n\n")
    assert codec.encode(EVENTS) == FRAMES + b"data: [DONE]\n\n"
    assert codec.encode_cut(EVENTS) == FRAMES
    assert codec.encode_failed(EVENTS, ERROR) == FRAMES + b'data: {"error": 5}\n\n'
    assert codec.encode_malformed(EVENTS) == b'data: {"type": "a"}\n\ndata: {"n": \n\n'


def test_a_named_frame_repeats_its_type_if_it_has_one():
    assert ServerSentEvents(named=True).encode(EVENTS) == b"event: a\n" + FRAMES


def test_an_array_is_closed_unless_it_is_cut():
    assert JsonArray().encode(EVENTS) == b'[{"type": "a"},\r\n{"n": 1}]'
    assert JsonArray().encode_cut(EVENTS) == b'[{"type": "a"},\r\n{"n": 1}'


@pytest.mark.parametrize(
    "codec", [ServerSentEvents(named=True), ServerSentEvents(bare_errors=True), JsonArray()]
)
def test_what_is_encoded_decodes_again(codec):
    assert codec.decode(codec.encode(EVENTS)) == EVENTS
    assert codec.decode(codec.encode_failed(EVENTS, ERROR)) == [*EVENTS, ERROR]


def test_a_frames_end_is_found_across_chunks():
    data = bytearray(b"data: 1\r\n\r")
    assert ServerSentEvents().find_frame_end(data, 0) is None
    assert ServerSentEvents().find_frame_end(data + b"\ndata", len(data)) == len(data) + 1
