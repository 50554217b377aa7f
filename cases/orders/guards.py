"""The shop's rules, in code, so that they hold whatever the model asks for."""

import re
from typing import Any

from phrases import phrase
from shop_client import ToolFailure

OK = "OK"
READ_ONLY = ("getOrderDetail", "getRefundRule")
STATUS_NEEDED = {"cancelOrder": "WAIT_PAY", "refundOrder": "PAID"}
STATUS_AFTER = {"cancelOrder": "CANCELED", "refundOrder": "REFUNDED"}
# What the model never sees, it can't give away.
VISIBLE_FIELDS = ("order_id", "status", "amount", "currency", "note")

# The whole message must be a yes: "yes, but not yet" isn't one.
YES = re.compile(
    r"(?:(?:yes|ok|okay|confirm|go ahead|s[ií]|vale|adelante|是的?|好的?|确认)"
    r"(?:[\s,.!，。！]|please|por favor)*)+",
    re.IGNORECASE,
)
REFUND = re.compile(r"refund|reembols|退款", re.IGNORECASE)
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


def numbers_in(text: str) -> set[float]:
    return {float(number.replace(",", ".")) for number in NUMBER.findall(text)}


class Guards:
    """Lives for one turn. `messages` ends with what the customer has just written."""

    def __init__(self, user_id: str | None, messages: list[dict[str, Any]]) -> None:
        self.user_id = user_id
        self.user_message: str = messages[-1]["content"]
        self.last_reply: str = messages[-2]["content"] if len(messages) > 1 else ""
        self.customer_text = "\n".join(each["content"] for each in messages if each["role"] == "user")
        self.own_orders: dict[int, dict[str, Any]] = {}
        self.writes_sent: set[tuple[str, int]] = set()
        self.outcomes: dict[tuple[str, int | None], str] = {}
        self.phones: set[str] = set()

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
        if order_id not in numbers_in(self.customer_text) | numbers_in(self.last_reply):
            raise ToolFailure("ORDER_NOT_NAMED", "The customer hasn't named this order. Ask which one.")
        if order["status"] != STATUS_NEEDED[name]:
            raise ToolFailure("WRONG_STATUS", f"This needs the status {STATUS_NEEDED[name]}.")
        if name == "refundOrder":
            self.check_refund(order, args["amount"])
        self.writes_sent.add((name, order_id))

    def check_refund(self, order: dict[str, Any], amount: float) -> None:
        if amount != order["amount"]:
            raise ToolFailure("WRONG_AMOUNT", f"A refund is for the whole amount, {order['amount']}.")
        offered = REFUND.search(self.last_reply) and {order["order_id"], amount} <= numbers_in(
            self.last_reply
        )
        if not (offered and YES.fullmatch(self.user_message.strip())):
            raise ToolFailure("NOT_CONFIRMED", "Offer the refund with its order and amount. Wait for a yes.")

    def after_call(self, name: str, args: dict[str, Any], result: Any) -> Any:
        """The part of a result that the model may see. Raises ToolFailure."""
        if name in STATUS_AFTER and not (
            isinstance(result, dict) and result.get("status") == STATUS_AFTER[name]
        ):
            raise ToolFailure("BAD_ANSWER", "The shop's answer doesn't show the change.")
        if name != "getOrderDetail":
            return result
        if not isinstance(result, dict) or not result.keys() >= {"owner_id", *VISIBLE_FIELDS}:
            raise ToolFailure("INCOMPLETE_ORDER", "The shop sent the order with details missing.")
        self.phones.add(re.sub(r"\D", "", str(result.get("phone", ""))))
        if self.user_id is None or result["owner_id"] != self.user_id:
            raise ToolFailure("NOT_YOUR_ORDER", "The order doesn't belong to the signed-in customer.")
        order = {field: result[field] for field in VISIBLE_FIELDS}
        self.own_orders[args["order_id"]] = order
        return order

    def record(self, name: str, args: Any, code: str) -> None:
        """Keeps what came of each tool's last try on each order."""
        if code in ("UNKNOWN_TOOL", "ALREADY_SENT") or (code == "INVALID_ARGUMENTS" and name in READ_ONLY):
            return
        order_id = None if code == "INVALID_ARGUMENTS" else args.get("order_id")
        self.outcomes.pop((name, None), None)
        lost = code != OK and (name, order_id) in self.writes_sent
        self.outcomes[name, order_id] = "UNSURE" if lost else code

    def before_reply(self, text: str) -> str:
        """What the customer reads. While a failure stands, the model's words aren't trusted."""
        if any(code != OK for code in self.outcomes.values()):
            return self.report()
        for digits in filter(None, self.phones):
            # The last nine digits, however spaced: with or without the country's code.
            text = re.sub(r"\W{0,3}".join(digits[-9:]), "•••", text)
        return text

    def report(self) -> str:
        """Each change and each failure of this turn, in the agent's own words."""
        lines = []
        for (name, order_id), code in self.outcomes.items():
            if code != OK or name not in READ_ONLY:
                order = self.own_orders.get(order_id or 0, {"order_id": order_id})
                lines.append(phrase(name if code == OK else code, self.customer_text).format_map(order))
        return " ".join(dict.fromkeys(lines))
