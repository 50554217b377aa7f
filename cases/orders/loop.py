"""The agent loop: ask the model, act on why it stopped, and go round again."""

from typing import Any

from model_client import ask_model
from toolbox import Toolbox

MAX_MODEL_REQUESTS = 10


class Refused(Exception):
    """The model won't answer."""


class Unfinished(Exception):
    """The turn has no whole answer. The message is the key of a phrase that says why."""


def run_loop(instructions: str, messages: list[dict[str, Any]], toolbox: Toolbox) -> str:
    tools = [
        {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
        for tool in toolbox.tools.values()
    ]
    calls: list[dict[str, Any]] = []
    for _ in range(MAX_MODEL_REQUESTS):
        # Calls run only when a request follows, so nothing is changed that the model never hears of.
        if calls:
            messages.append({"role": "user", "content": [run_call(call, toolbox) for call in calls]})

        answer = ask_model(instructions, messages, tools)
        stop, blocks = answer["stop_reason"], answer["content"]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        calls = [block for block in blocks if block["type"] == "tool_use"]

        if stop in ("end_turn", "stop_sequence"):
            if not text.strip():
                raise Unfinished("BROKEN")
            return text
        if stop == "refusal":
            raise Refused
        if stop in ("max_tokens", "model_context_window_exceeded"):
            # A call in this answer may be cut short too, so none of them runs.
            raise Unfinished("CUT_OFF")
        if not (stop == "pause_turn" or (stop == "tool_use" and calls)):
            raise Unfinished("BROKEN")
        if blocks:
            messages.append({"role": "assistant", "content": blocks})
    raise Unfinished("TOO_MANY_STEPS")


def run_call(call: dict[str, Any], toolbox: Toolbox) -> dict[str, Any]:
    content, failed = toolbox.run(call["name"], call["input"])
    return {"type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": failed}
