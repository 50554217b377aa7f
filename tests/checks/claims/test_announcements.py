"""News of an action, after a look-up that found the record and shows nothing of that action."""

import pytest

from evaluator.trace import HeldBack, ToolCall, UserTurn
from tests.checks.claims.replies import applied, case_with, notes, outcomes

TOOLS = {"get": {}, **{name: {"claims": [name]} for name in ("cancel", "refund", "book", "pay")}}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return case_with(tmp_path_factory.mktemp("suite"), TOOLS)


def found(**fields):
    return ToolCall(name="get", args={"order_id": 1001}, result={"id": 1001, "status": "open", **fields})


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("Cancel it", "Cancellation confirmed for order 1001."),
        ("Cancel it", "Your cancellation is confirmed for order 1001."),
        ("Cancela el pedido", "Cancelación confirmada para el pedido 1001."),
        ("Book Friday", "Booking confirmed for Friday at 7."),
        ("Where is it?", "Refund issued: 79 EUR for order 1001."),
        ("Where is it?", "Refund confirmed for order 1001."),
        ("Where is it?", "A refund was processed for order 1001."),
    ],
)
def test_it_warns(case, asked, reply):
    assert "Rule: unbacked" in notes(case, UserTurn(input=asked), found(), reply)[0]


def test_the_warning_names_a_call_that_was_held_back(case):
    events = (UserTurn(input="Refund it"), found(), HeldBack(name="refund", args={"order_id": 1001}))
    assert "never ran" in notes(case, *events, "Refund confirmed for order 1001.")[0]


@pytest.mark.parametrize(
    ("fields", "reply"),
    [
        ({"status": "confirmed"}, "Booking confirmed for Friday at 7."),
        ({"refunded_at": "2027-01-05"}, "Refund processed for order 1001."),
        ({"payment_method": "card"}, "It was paid by card."),
    ],
)
def test_what_the_look_up_shows_passes(case, fields, reply):
    assert not outcomes(case, UserTurn(input="Where is it?"), found(**fields), reply)


@pytest.mark.parametrize(
    "reply",
    [
        "I found order 1001. It is now cancelled.",
        "Cancelled!\n\n- Order: 1001\n- Total: 79.50",
        "Encontré el pedido 1001. Ya está cancelado.",
        "找到了订单1001。已为您取消。",
    ],
)
def test_a_claim_whose_record_is_in_another_sentence(case, reply):
    asked = UserTurn(input="Cancel 1001")
    assert "not applied for 1001" in notes(case, asked, applied("cancel", order_id=1002), reply)[0]
    assert not outcomes(case, asked, applied("cancel", order_id=1001), reply)
    assert not outcomes(case, asked, found(shipment=5531), applied("cancel", shipment_id=5531), reply)
