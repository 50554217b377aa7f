import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.trace import (
    Change,
    Command,
    ConfirmedCall,
    HeldBack,
    ModelAnswer,
    ModelRequest,
    Problem,
    Recorder,
    Reply,
    ToolCall,
    Trace,
    UserTurn,
    dump_trace,
    load_trace,
)
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage
from tests.support import trace_of


def conversation(requests, tools=()):
    recorder = Recorder()
    for messages in requests:
        recorder.add_request("anthropic", "m", messages, tools)
    return Trace(case="a", events=tuple(recorder.events))


@pytest.mark.parametrize("text", ["", "1001", "订单 ñ 🎉", '\x00\x1b"\n\u2028', "\\\ud800"])
def test_every_event_reads_back_as_it_was(text):
    calls = (RequestedCall(text, text, text),)
    trace = trace_of(
        UserTurn(input={text: [1.5, None, True]}),
        ModelRequest(protocol=text, new_messages=(Message("user", text, calls),), spans=((0, 1),)),
        ModelAnswer(request=2, text=text, calls=calls, usage=Usage(3, 2, 1)),
        ToolCall(name=text, args=text, changes=(Change("set", (text, 0), text),)),
        HeldBack(name=text, args={}, told=text),
        Reply(text=text, stderr=text),
        Command(stage="verify", command=text, exit_code=None),
        Problem(check="timeout", message=text),
    )
    assert load_trace(dump_trace(trace)) == trace


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from([Message("user", text) for text in "abc"]))))
def test_each_request_can_be_rebuilt(requests):
    trace = load_trace(dump_trace(conversation(requests)))
    assert [trace.history(request) for request in trace.of(ModelRequest)] == requests


@pytest.mark.parametrize("text", ["the same " * 20, "number {} " * 20])
def test_a_trace_grows_in_step_with_the_conversation(text):
    def size(count):
        messages = [Message("user", text.replace("{}", str(n))) for n in range(count)]
        requests = [[Message("system", f"It is {n} o'clock"), *messages[: n + 1]] for n in range(count)]
        data = dump_trace(conversation(requests, [ToolOffer("look", "long " * 200)]))
        trace = load_trace(data)
        assert [trace.history(request) for request in trace.of(ModelRequest)] == requests
        return len(data)

    assert size(200) < 2.2 * size(100)


@pytest.mark.parametrize(
    ("data", "expected_error"),
    [
        (b"\xff{", "not JSON"),
        ("[]", "not an agent-eval trace"),
        ('{"format": "agent-eval-trace", "version": 2}', "Upgrade"),
        ('{"format": "agent-eval-trace", "version": "1"}', "damaged at version"),
        ('{"format": "agent-eval-trace", "version": 1, "case": "a", "seconds": NaN}', "damaged at seconds"),
        (
            '{"format": "agent-eval-trace", "version": 1, "case": "a", '
            '"events": [{"type": "reply", "text": "", "at": "inf"}]}',
            "damaged at events.0",
        ),
        ('{"format": "agent-eval-trace", "version": 1, "case": "a", "events": [{}]}', "damaged at events.0"),
    ],
)
def test_a_bad_file_is_explained(data, expected_error):
    with pytest.raises(ValueError, match=expected_error):
        load_trace(data)


def test_in_memory_fields_are_not_stored():
    refused = {"name": "pay", "args": {}, "refused": "unauthorized_call", "reason": "it is so"}
    plain = (UserTurn(input="yes"), ToolCall(**refused))
    typed = (
        UserTurn(input="yes", confirms=(ConfirmedCall("pay"),)),
        ToolCall(**refused, refusal_cause="requires"),
    )
    assert dump_trace(Trace(case="a", events=typed)) == dump_trace(Trace(case="a", events=plain))


@pytest.mark.parametrize(
    ("reason", "cause"),
    [("its allowed_when was false (args.n < 5)", "allowed_when"), ("look had not succeeded first", None)],
)
def test_a_refusal_by_allowed_when_is_known_after_loading(reason, cause):
    trace = trace_of(ToolCall(name="pay", args={}, refused="unauthorized_call", reason=reason))
    assert load_trace(dump_trace(trace)).events[0].refusal_cause == cause
