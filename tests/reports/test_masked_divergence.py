import pytest

from evaluator.reports.compare.trace_diff import find_divergence
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.support import trace_of

MASK = "[masked]"


def conversation(value, reply="ok", status="open"):
    call = ToolCall(name="get", args={}, result={"owner": value, "status": status})
    return trace_of(UserTurn(input="hi"), call, Reply(text=reply))


@pytest.mark.parametrize("value", ["12345678Z", 12345678, "Ana Núñez"])
def test_a_mask_matches_what_stands_in_its_place(value):
    masked, plain = conversation(MASK, f"It is {MASK}."), conversation(value, f"It is {value}.")
    assert (find_divergence(masked, plain).traces, find_divergence(plain, masked).traces) == ("same", "same")


@pytest.mark.parametrize(
    ("change", "shown"), [({"status": "shut"}, "shut"), ({"reply": "Bye, ANA  NÚÑEZ"}, f"Bye, {MASK}")]
)
def test_a_real_difference_shows_without_the_masked_value(change, shown):
    masked, plain = conversation(MASK), conversation("Ana Núñez", **change)
    for side in (find_divergence(masked, plain).after, find_divergence(plain, masked).before):
        assert shown in side.text
        assert "núñez" not in side.text.lower()


@pytest.mark.parametrize(("reply", "value"), [(f"Hello {MASK}!", "Zoe"), ("Hello", "12345678Z")])
def test_a_value_that_cannot_be_traced_is_withheld(reply, value):
    masked = trace_of(Reply(text=reply), Reply(text=f"Bye {MASK}"))
    assert find_divergence(masked, trace_of(Reply(text=f"{value}, Hello"))).after.text == "reply …, Hello"


def test_masks_do_not_reorder_parallel_calls():
    def calls(*names):
        return trace_of(*(ToolCall(name="get", args={"a": a, "b": b}, round=1) for b, a in enumerate(names)))

    assert find_divergence(calls(MASK, MASK), calls("Zoe", "Ana")).traces == "same"
