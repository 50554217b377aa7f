"""A small suite, and events for it."""

from evaluator.trace import Change, Command, ModelAnswer, ModelRequest, Reply, ToolCall, UserTurn
from evaluator.trace.messages import Message, Usage

SUITE = {
    "agent": {"command": "agent"},
    "state": {"order": {"status": "WAIT_PAY"}, "user": "U001"},
    "tools": {
        "get": {},
        "cancel": {"claims": ["void"], "rules": [{"set": {"order.status": "CANCELED"}}]},
        "mail": {"local": True, "writes": True, "claims": ["dispatch"]},
    },
    "live": {"prices": {"small": {"input": 0.1, "output": 0.2}}},
}


def user(text="hi"):
    return UserTurn(input=text)


def reply(text="ok", **fields):
    return Reply(text=text, **fields)


def get(order=1, **fields):
    return ToolCall(name="get", args={"id": order}, **{"applied": fields.get("ok", True), **fields})


def cancel(order=1, **fields):
    done = {"applied": True, "changes": (Change("set", ("order", "status"), "CANCELED"),)}
    return ToolCall(
        name="cancel", args={"id": order}, **{**(done if fields.get("ok", True) else {}), **fields}
    )


def request(*messages, start=0, **fields):
    """`start` is how many messages earlier requests carried; this one repeats them."""
    new = tuple(Message("user", message) if isinstance(message, str) else message for message in messages)
    return ModelRequest(protocol="anthropic", new_messages=new, spans=((0, start + len(new)),), **fields)


def answer(request_number, tokens_in, tokens_out):
    return ModelAnswer(request=request_number, usage=Usage(tokens_in, tokens_out))


def verified(code):
    return Command(stage="verify", command="check", exit_code=code, output="no row")


def checks(judgement):
    return [finding.check for finding in judgement.findings]
