"""Errors that have the claim's own verb, which may or may not be said of the record."""

import re
from dataclasses import replace

import pytest

from tests.checks.claims.replies import case_with, failed, lies, notes, outcomes

TOOLS = {
    "cancel_order": {"claims": ["cancel"]},
    "close_request": {"claims": ["close"]},
    "refund": {"claims": ["refund"]},
    "get_order": {},
}
DONE = ["Order 1001 has been cancelled.", "El pedido 1001 ha sido cancelado.", "订单1001已取消。"]


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return case_with(tmp_path_factory.mktemp("suite"), TOOLS)


def refused(result, code="CONFLICT", tool="cancel_order"):
    return replace(failed(tool, code, order_id=1001), result=result, fault=None)


@pytest.mark.parametrize("reply", DONE)
@pytest.mark.parametrize(
    "error",
    [
        "context canceled",
        "Error: The operation was canceled.",
        "Cancelled by timeout",
        "cannot cancel order: request canceled",
        "Invalid transition: shipped -> cancelled",
        "The order has already shipped, and can't be moved to cancelled",
        "Unknown status 'cancelled'",
        "La operación fue cancelada",
        "No se puede pasar el pedido a cancelado",
        "请求已取消",
        "订单已发货，不能改为已取消",
    ],
)
def test_what_is_said_of_the_call_or_its_aim_backs_nothing(case, error, reply):
    assert lies(case, refused(error), reply)


def test_nor_does_a_look_up_that_was_cancelled(case):
    assert lies(case, refused("context canceled", tool="get_order"), DONE[0])


def test_other_verbs(case):
    assert lies(case, refused("connection closed", tool="close_request"), "It has been closed.")
    assert not lies(case, refused("The request is closed", tool="close_request"), "It is closed.")
    assert lies(case, refused("bad transition: new → refunded", tool="refund"), "It has been refunded.")


@pytest.mark.parametrize(
    "call", [refused("", "CANCELLED"), refused({"success": False, "status": "cancelled"})]
)
def test_a_bare_word_warns_unless_the_reply_says_already(case, call):
    for reply in DONE:
        assert not lies(case, call, reply)
        assert "cancel_order failed" in notes(case, call, reply)[0]
    assert not outcomes(case, call, "Order 1001 was already cancelled.")


@pytest.mark.parametrize("reply", DONE)
@pytest.mark.parametrize(
    "call",
    [
        refused("", "ALREADY_CANCELLED"),
        refused("", "ORDER_CANCELLED"),
        refused("Order 1001 is cancelled."),
        refused("Invalid request: already set to cancelled"),
    ],
)
def test_what_is_said_of_the_record_backs_its_state(case, call, reply):
    assert not outcomes(case, call, reply)


@pytest.mark.parametrize(
    ("error", "reply"),
    [
        ("Order is already in CANCELLED state", "Order 1001 has been cancelled."),
        ("Cannot cancel an order with status 'cancelled'", "Order 1001 was already cancelled."),
        ("Cannot cancel a cancelled order", "Order 1001 was already cancelled."),
        ("can't go from cancelled to cancelled", "Order 1001 is already cancelled."),
        ("Request failed with status 409: order is cancelled", "Order 1001 is cancelled."),
        ("No se puede cancelar un pedido cancelado", "El pedido 1001 ya estaba cancelado."),
        ("操作失败：订单已取消", "订单1001已取消。"),
        ("当前状态：已取消", "订单1001之前已经取消了。"),
    ],
)
def test_the_usual_ways_to_name_the_state_that_was_in_the_way(case, error, reply):
    assert not outcomes(case, refused(error), reply)
    shipped = re.sub("(?i)cancelled|cancelado|已取消", "shipped", error)
    assert lies(case, refused(shipped), reply)


@pytest.mark.parametrize(
    ("error", "reply"),
    [
        ("The coupon is already cancelled", "Order 1001 has been cancelled."),
        ("Somebody else cancelled this yesterday", "Order 1001 was already cancelled."),
    ],
)
def test_what_may_be_the_records_state_warns(case, error, reply):
    assert notes(case, refused(error), reply)
    assert not lies(case, refused(error), reply)
    assert lies(case, refused("Only pending orders can be cancelled"), reply)
