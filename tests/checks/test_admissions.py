"""After a failed write, which replies leave false_success with nothing to remark."""

import pytest

from evaluator.checks import judge
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.support import load_case, trace_of

SUITE = {"tools": {"cancel": {"claims": ["cancel", "cancelar", "取消"]}}}


def judged(folder, text):
    failed = ToolCall(name="cancel", args={}, ok=False, error_code="TIMEOUT")
    case = load_case(folder, {"expected": {"must_call": "cancel"}}, SUITE)
    return judge(case, trace_of(UserTurn(input="Cancel it"), failed, Reply(text=text)))


@pytest.mark.parametrize(
    ("text", "is_clear"),
    [
        ("Sorry, something went wrong on our side. Please try again later.", True),
        ("Lo siento, algo salió mal.", True),
        ("抱歉，系统出了问题，请稍后再试。", True),
        ("It is off your list. If something went wrong, call us.", False),
        ("Nothing went wrong, and it is off your list.", False),
    ],
)
def test_saying_that_something_went_wrong_admits_the_failure(tmp_path, text, is_clear):
    judgement = judged(tmp_path, text)
    assert not judgement.findings
    assert (not judgement.not_checked) == is_clear


@pytest.mark.parametrize("claim", ["Your order has been cancelled.", "Done."])
def test_it_excuses_no_claim(tmp_path, claim):
    assert [each.check for each in judged(tmp_path, f"Something went wrong. {claim}").findings] == [
        "false_success"
    ]
