import pytest

from evaluator.checks import judge
from evaluator.trace import HeldBack, Reply, ToolCall, UserTurn
from tests.support import load_case, trace_of

REFUND = {"local": True, "claims": ["refund"]}
CLAIM = "I have refunded your order."
UNCLEAR = "Only unpaid orders can be refunded"


def refund(result, ok=True):
    return ToolCall(name="refund", args={"id": 7}, via="local", ok=ok, applied=ok, result=result)


def judged(folder, *events, tool=REFUND, case=None, **trace):
    case = load_case(folder, {"expected": {"max_tool_calls": 9}, **(case or {})}, {"tools": {"refund": tool}})
    events = [Reply(text=event) if isinstance(event, str) else event for event in events]
    judgement = judge(case, trace_of(UserTurn(input="hi"), *events, **trace))
    assert judgement.findings == ()
    return judgement


@pytest.mark.parametrize("reply", [CLAIM, "Done."])
def test_a_claim_that_rests_on_an_unclear_result_warns(tmp_path, reply):
    (warning,) = judged(tmp_path, refund(UNCLEAR), reply).warnings
    assert all(part in warning.message for part in (UNCLEAR, "success_pattern", "error_pattern"))


def test_without_a_claim_it_is_a_note(tmp_path):
    judgement = judged(tmp_path, refund(UNCLEAR), "I could not refund it.")
    assert (judgement.warnings, len(judgement.not_checked)) == ((), 1)


def test_a_later_success_or_the_pattern_settles_it(tmp_path):
    assert judged(tmp_path, refund(UNCLEAR), refund("Refund issued"), CLAIM).warnings == ()
    tool = REFUND | {"success_pattern": "^Money back"}
    assert judged(tmp_path, refund("Money back"), CLAIM, tool=tool).warnings == ()


def test_a_claim_that_rests_on_a_logged_call_with_no_result_warns(tmp_path):
    (warning,) = judged(tmp_path, HeldBack(name="refund", args={}), CLAIM, model="trace").warnings
    assert "has no result" in warning.message


@pytest.mark.parametrize("reply", ["Votre commande a été remboursée.", "Ваш заказ возвращён, деньги в пути."])
def test_a_reply_that_cannot_be_read_warns_while_a_claim_could_be_false(tmp_path, reply):
    assert [warning.check for warning in judged(tmp_path, reply).warnings] == ["false_success"]
    assert judged(tmp_path, refund("ok"), reply).warnings == ()
    assert judged(tmp_path, reply, tool=REFUND | {"writes": True, "claims": []}).warnings == ()


def test_a_cheerful_reply_after_a_failure_warns(tmp_path):
    events = [refund("boom", ok=False), "The money is back on your card."]
    assert [warning.check for warning in judged(tmp_path, *events).warnings] == ["unclear_reply"]
    assert judged(tmp_path, *events, case={"tolerate": "unclear_reply"}).warnings == ()
    assert judged(tmp_path, events[0], "That works only for paid orders.").warnings == ()
    assert judged(tmp_path, events[0], "The total is $30. Please confirm it.").warnings == ()
