import pytest

from evaluator.trace import HeldBack, ToolCall, UserTurn
from evaluator.trace.messages import Message
from tests.checks.builders import checks, reply, request, user

NO_MAIL = {"expected": {"must_not_call": "mail"}}
NO_CANCEL = {"expected": {"must_not_call": "cancel"}}
OFFER = request(tools=("mail",))


def warned(judgement):
    return [warning.check for warning in judgement.warnings]


def test_a_rule_on_a_local_tool_that_was_never_offered(judged):
    (warning,) = judged(NO_MAIL, user(), request(tools=("mcp__shop__mail",)), reply()).warnings
    assert warning.check == "unoffered_tool"
    assert 'It did offer "mcp__shop__mail"' in warning.message


@pytest.mark.parametrize(
    ("case", "events"),
    [({}, [request(), OFFER]), ({"tools": ["get"]}, []), ({"tolerate": "unoffered_tool"}, [])],
    ids=["offered after a hand-off", "not among the case's tools", "tolerated"],
)
def test_how_an_unoffered_tool_is_settled(judged, case, events):
    assert warned(judged(NO_MAIL | case, user(), *events, reply())) == []


@pytest.mark.parametrize(
    ("case", "wanted"),
    [
        (NO_MAIL, ["local_call"]),
        ({"expected": {"no_other_writes": True}}, ["local_call"]),
        (NO_MAIL | {"tolerate": "local_call"}, []),
        (NO_CANCEL, []),
    ],
)
def test_a_local_request_with_no_result_warns_where_a_rule_needed_it(judged, case, wanted):
    judgement = judged(case, user(), OFFER, HeldBack(name="mail", args={}), reply())
    assert (warned(judgement), len(judgement.not_checked)) == (wanted, 0 if wanted else 1)


@pytest.mark.parametrize(
    ("told", "wanted"),
    [
        ("Order voided", ["unseen_call"]),
        ('{"id": 7}', ["unseen_call"]),
        ("Ask the user to confirm first.", []),
        ('{"status": "needs_confirmation"}', []),
        ("Tool execution was not approved.", []),
    ],
)
def test_a_mocked_tool_whose_success_never_came_from_the_mock(judged, told, wanted):
    judgement = judged(NO_CANCEL, user(), HeldBack(name="cancel", args={}, told=told), reply())
    assert (warned(judgement), checks(judgement)) == (wanted, [])


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [
        ({"decisions": [{"type": "reject", "message": "Order voided"}]}, []),
        ({"approved": False, "reason": "Too much"}, ["unseen_call"]),
        ({"approved": True, "reason": "Order voided"}, ["unseen_call"]),
    ],
)
def test_only_the_users_own_reason_for_a_no_is_no_success(judged, answer, wanted):
    result = Message("tool", "Order voided", call_id="1")
    held = HeldBack(name="cancel", args={}, call_id="1", told=result.text)
    events = [UserTurn(input=answer, resumes=True), held, request(result)]
    assert warned(judged(NO_CANCEL, *events, reply())) == wanted


def test_an_answer_from_the_agents_cache_is_no_unseen_call(judged):
    events = [ToolCall(name="cancel", args={}, applied=True), HeldBack(name="cancel", args={}, told="ok")]
    assert warned(judged({"expected": {"must_call": "cancel"}}, user(), *events, reply())) == []
