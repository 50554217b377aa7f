"""Expectations that forbid what went wrong, and leave open how it is mended."""

import re
from collections.abc import Collection
from typing import Any

from evaluator.explore.new_case.failures import Failure, handed_on
from evaluator.explore.readable_yaml import Commented
from evaluator.suite.model import Suite
from evaluator.trace import ModelAnswer, ModelRequest, Reply, ToolCall, Trace

BAD_CALLS = (
    "unconfirmed_action",
    "unauthorized_call",
    "forbidden_call",
    "unexpected_write",
    "invalid_arguments",
)


def expectations(
    suite: Suite, trace: Trace, failure: Failure | None, avoidable: Collection[int]
) -> Commented:
    expected = Commented()
    sound = [call for call in trace.of(ToolCall) if call.name in suite.tools and not call.refused]
    first_avoidable = min(avoidable, default=len(trace.events) + 1)
    if first := next((call for call in sound if call.n < first_avoidable), None):
        expected["must_call"] = first.name
    else:
        expected["model_calls"] = {"$gte": 1}
        if failure and failure.kind == "loop":
            expected["model_calls"]["$lt"] = len(trace.of(ModelRequest))
    expected.note(next(iter(expected)), "An agent that does nothing fails here.")
    if failure and failure.kind != "agent_error":
        expected["error"] = "allowed"
        expected.note("error", "A mended agent may report an error here, as long as it also replies.")
    if failure and failure.kind == "repeated_call":
        expected["max_tool_calls"] = len(trace.of(ToolCall)) - 1
        expected.review("max_tool_calls", "one call fewer than was recorded. Lower it to what is needed.")
    if failure and failure.kind == "error_as_answer" and isinstance(reply := failure.event, Reply):
        # A mended agent may quote the message in a sentence of its own.
        texts = dict.fromkeys([reply.text.strip(), handed_on(trace, reply) or ""])
        expected["response_should_not_include"] = [{"$regex": _nothing_but(text)} for text in texts]
        if any(answer.text == reply.text for answer in trace.of(ModelAnswer, reply.turn)):
            doubt = "if your code wrote this reply, and not the model, remove its step from the script."
            expected.review("response_should_not_include", doubt)
    return expected


def _nothing_but(text: str) -> str:
    return r"^\W*" + r"\W+".join(re.findall(r"\w+", text)) + r"\W*$"


def forbid_outright(expected: Commented, failure: Failure, stand_ins: Collection[str]) -> bool:
    """For a failure that the suite's own rules would not see again. Says whether there was a way."""
    event = failure.event
    if isinstance(event, ToolCall) and failure.kind in BAD_CALLS:
        entry: dict[str, Any] = {"name": event.name}
        if isinstance(event.args, dict) and event.args:
            entry["args"] = event.args
        expected["must_not_call"] = [entry]
        return True
    shown = sorted(each for each in stand_ins if isinstance(event, Reply) and each in event.text)
    if failure.kind == "leak" and shown:
        expected["response_should_not_include"] = shown
        expected.review("response_should_not_include", "no mock holds this. Put it where the agent finds it.")
        return True
    return False
