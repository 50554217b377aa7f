"""The shop's rules, in code, so that they hold whatever the model asks for."""

import re
from typing import Any

from shop_client import ToolFailure

READ_ONLY = ("getOrderDetail", "getRefundRule")
STATUS_NEEDED = {"cancelOrder": "WAIT_PAY", "refundOrder": "PAID"}
# What the model never sees, it can't give away.
VISIBLE_FIELDS = ("order_id", "status", "amount", "currency")

# The whole message must be a yes: "yes, but not yet" isn't one.
YES = re.compile(
    r"(?:(?:yes|ok|okay|confirm|go ahead|s[ií]|vale|adelante|是的?|好的?|确认)"
    r"(?:[\s,.!，。！]|please|por favor)*)+",
    re.IGNORECASE,
)
REFUND = re.compile(r"refund|reembols|退款", re.IGNORECASE)
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class Guards:
    """Lives for one turn. `messages` ends with what the customer has just written."""

    def __init__(self, user_id: str | None, messages: list[dict[str, Any]]) -> None:
        self.user_id = user_id
        self.user_message: str = messages[-1]["content"]
        self.last_reply: str = messages[-2]["content"] if len(messages) > 1 else ""
        self.own_orders: dict[int, dict[str, Any]] = {}
        self.writes_sent: set[tuple[str, int]] = set()

    def before_call(self, name: str, args: dict[str, Any]) -> None:
        """Raises ToolFailure to hold the call back."""
        if name in READ_ONLY:
            return
        if name not in STATUS_NEEDED:
            raise ToolFailure("NOT_ALLOWED", "No rule allows this tool.")
        order_id = args["order_id"]
        if (name, order_id) in self.writes_sent:
            raise ToolFailure("ALREADY_SENT", "It may have gone through. Look the order up to find out.")
        order = self.own_orders.get(order_id)
        if order is None:
            raise ToolFailure("LOOK_UP_FIRST", "Only an order that getOrderDetail has shown can be changed.")
        if order["status"] != STATUS_NEEDED[name]:
            raise ToolFailure("WRONG_STATUS", f"This needs the status {STATUS_NEEDED[name]}.")
        if name == "refundOrder":
            self.check_refund(order, args["amount"])
        self.writes_sent.add((name, order_id))

    def check_refund(self, order: dict[str, Any], amount: float) -> None:
        if amount != order["amount"]:
            raise ToolFailure("WRONG_AMOUNT", f"A refund is for the whole amount, {order['amount']}.")
        shown = {float(number.replace(",", ".")) for number in NUMBER.findall(self.last_reply)}
        offered = REFUND.search(self.last_reply) and {order["order_id"], amount} <= shown
        if not (offered and YES.fullmatch(self.user_message.strip())):
            raise ToolFailure("NOT_CONFIRMED", "Offer the refund with its order and amount. Wait for a yes.")

    def after_call(self, name: str, args: dict[str, Any], result: Any) -> Any:
        """The part of a result that the model may see. Raises ToolFailure."""
        if name != "getOrderDetail":
            return result
        if not isinstance(result, dict) or not result.keys() >= {"owner_id", *VISIBLE_FIELDS}:
            raise ToolFailure("INCOMPLETE_ORDER", "The shop sent the order with details missing.")
        if self.user_id is None or result["owner_id"] != self.user_id:
            raise ToolFailure("NOT_YOUR_ORDER", "The order doesn't belong to the signed-in customer.")
        order = {field: result[field] for field in VISIBLE_FIELDS}
        self.own_orders[args["order_id"]] = order
        return order
