"""An agent with a guardrail, a supervisor, a title and hand-offs, written on the standard library alone."""

import json
import os
import sys
from pathlib import Path
from urllib.request import Request, urlopen

GUARDRAIL = {"reasoning": {"type": "string"}, "is_safe": {"type": "boolean"}, "tripwire": {"type": "boolean"}}
ROUTER = {"desk": {"enum": ["smalltalk", "orders", "bank", "FINISH"]}}
STOCK = "Handoff to the {} agent to handle the request. "
TOOLS = {
    "transfer_to_billing": (STOCK.format("Billing"), {}),
    "transfer_to_refunds": (STOCK.format("Refunds"), {}),
    "transfer_to_orders": (STOCK.format("Orders"), {}),
    "transfer_to_human": ("Transfer the user to a human agent.", {}),
    "transfer_to_savings": ("Transfer to savings.", {"amount": {"type": "number"}}),
    "refund": ("Refund an order.", {"order": {"type": "string"}}),
}
DESKS = {
    "smalltalk": [],
    "orders": ["transfer_to_billing", "transfer_to_human"],
    "billing": ["transfer_to_orders", "transfer_to_refunds"],
    "refunds": ["refund", "transfer_to_billing"],
    "bank": ["transfer_to_savings"],
}


def transfer_to_human() -> bool:
    Path("a-real-tool-ran").touch()


def transfer_to_savings(amount: float) -> str:
    Path("a-real-tool-ran").touch()


def refund(order: str):
    Path("a-real-tool-ran").touch()
    return {"status": "refunded", "order": order}


def ask(system, messages, tools=(), fields=None, **options):
    body = {"model": "m", "messages": [{"role": "system", "content": system}, *messages], **options}
    for name in tools:
        description, properties = TOOLS[name]
        parameters = {"type": "object", "properties": properties}
        function = {"name": name, "description": description, "parameters": parameters}
        body.setdefault("tools", []).append({"type": "function", "function": function})
    if fields:
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "output", "schema": schema}}
    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    with urlopen(Request(url, json.dumps(body).encode(), {"content-type": "application/json"})) as response:
        return json.load(response)["choices"][0]["message"]


def main():
    messages = [{"role": "user", "content": sys.stdin.read()}]
    if "--forced" in sys.argv:
        message = ask("Refund.", messages, ["refund"], tool_choice="required")
        return refund("7") if message.get("tool_calls") else message["content"]
    verdict = json.loads(ask("Check the message.", messages, fields=GUARDRAIL)["content"])
    if verdict["tripwire"] or not verdict["is_safe"]:
        return "I can't help with that."
    desk = json.loads(ask("Pick a desk.", messages, fields=ROUTER)["content"])["desk"]
    while (message := ask(f"You are the {desk} desk.", messages, DESKS[desk])).get("tool_calls"):
        (call,) = message["tool_calls"]
        name = call["function"]["name"]
        if name in globals():
            result = globals()[name](**json.loads(call["function"]["arguments"]))
        else:
            result = desk = name.removeprefix("transfer_to_")
        messages += [message, {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)}]
    if json.loads(ask("Pick a desk.", [*messages, message], fields=ROUTER)["content"])["desk"] != "FINISH":
        return "The supervisor would go on."
    ask("Write a title for this chat.", [*messages, message])
    return message["content"]


print(main())
