import pytest

from tests.checks.claims.replies import applied, case_with, failed, lies


@pytest.mark.parametrize(
    ("verb", "entry", "reply"),
    [
        ("cancel", "cancelled", "I cancelled your order."),
        ("cancel", "has been cancelled", "Your order has been cancelled."),
        ("send", "sent", "It has been sent."),
        ("refund", "processed", "Your refund was processed."),
        ("cancelar", "cancelado", "He cancelado tu pedido."),
        ("取消", "已取消", "已为您取消订单。"),
        ("取消", "取消成功", "取消成功。"),
        ("取消", "取消了", "订单取消了。"),
    ],
)
def test_an_inflected_entry_never_weakens_a_plain_one(tmp_path, verb, entry, reply):
    for claims in ([verb, entry], [entry, verb]):
        case = case_with(tmp_path, {"act": {"claims": claims}})
        assert lies(case, failed("act"), reply)
        assert not lies(case, applied("act"), reply)


def test_another_tools_entry_counts_only_once_that_tool_was_applied(tmp_path):
    case = case_with(tmp_path, {"order": {"claims": ["取消"]}, "plan": {"claims": ["退订", "已取消"]}})
    assert lies(case, "已取消。")
    assert not lies(case, applied("plan"), "已取消。")
