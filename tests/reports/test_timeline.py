from evaluator.reports.timeline import timeline
from evaluator.trace import Command, HeldBack, ModelAnswer, ModelRequest, Reply, ToolCall
from tests.support import trace_of


def test_model_traffic_shows_only_when_it_is_unusual_or_marked():
    trace = trace_of(
        ModelRequest(protocol="p"),
        ModelAnswer(request=1, text="routine", stop="end_turn"),
        ModelAnswer(request=1, text="marked", stop="end_turn"),
        ModelAnswer(request=1, text="cut", stop="max_tokens"),
        ModelAnswer(request=1, status=529),
        ModelRequest(protocol="p", model="m", spans=((0, 2),), rejected="no result"),
    )
    assert timeline(trace, {3}) == [
        "> 3 model  [end_turn] marked",
        "  4 model  [max_tokens] cut",
        "  5 model  [HTTP 529]",
        "  6 ask    request to m (p, 2 messages) -> 400 no result",
    ]


def test_the_outcomes_of_calls_replies_and_commands():
    trace = trace_of(
        ToolCall(name="pay", args={}, ok=False, error_code="TIMEOUT", applied=True, fault="timeout"),
        HeldBack(name="pay", args={"to": "B"}, told="ask first"),
        Reply(text="", error=True, exit_code=1),
        Command(stage="verify", command="make check", exit_code=None),
    )
    assert timeline(trace) == [
        "  1 tool   pay() -> [fault: timeout, applied] TIMEOUT",
        '  2 held   pay(to="B") was not called; the model was told: ask first',
        "  3 reply  [error, exit 1] (blank)",
        "  4 verify make check -> did not finish",
    ]


def test_a_long_trace_is_cut_around_the_marked_event():
    calls = [ToolCall(name="t", args={"x": "y" * 9000}, result="fine") for _ in range(100)]
    lines = timeline(trace_of(*calls), {50})
    kept = [1, 2, "...", *range(47, 54), "...", *range(97, 101)]
    assert [line[1:].split()[0] for line in lines] == list(map(str, kept))
    assert lines[2] == "  ... 44 more events"
    assert lines[6].startswith(">  50 tool")
    assert lines[6].endswith('…) -> "fine"')
