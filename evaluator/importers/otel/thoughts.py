"""Removes the thoughts and written actions of a code agent or a ReAct agent, since no user sees them."""

import re
from dataclasses import replace

from evaluator.importers.otel.parts import SpanMessage
from evaluator.importers.otel.steps import SpanStep

# The tool with which smolagents' agents end their work.
FINAL_TOOL = "final_answer"

_ACTION = re.compile(r"^Action ?\d*:.*\n+Action ?\d* Input", re.MULTILINE)
_CODE_MARKS = ("<code>", "```py")
_FINAL_MARK = "Final Answer:"


def drop_thoughts(steps: list[SpanStep]) -> None:
    """Remove thoughts and written actions from one trace's steps. The tools' spans show what was done."""
    tools = [step for step in steps if step.kind == "tool"]
    models = sorted((step for step in steps if step.kind == "model"), key=lambda step: step.start)
    code_agents = {tool.owner for tool in tools if tool.name == FINAL_TOOL}
    code_agents -= {model.owner for model in models if model.calls()}
    agents_at_work: set[SpanStep | None] = set()
    for model in models:
        # After an action, the history holds the agent's thoughts, and tool results in the user's role.
        model.inputs = [] if model.owner in agents_at_work else _without_thoughts(model.inputs)
        is_action = bool(tools) and not model.calls() and _is_action(model.text())
        if is_action or model.owner in code_agents:
            model.outputs = []
            agents_at_work.add(model.owner)
        else:
            model.outputs = list(map(_final_answer, model.outputs))
            agents_at_work.discard(model.owner)


def _is_action(text: str) -> bool:
    if text.lstrip().startswith("Thought") and any(mark in text for mark in _CODE_MARKS):
        return _FINAL_MARK not in text
    return "Action" in text and bool(_ACTION.search(text))


def _without_thoughts(messages: list[SpanMessage]) -> list[SpanMessage]:
    return [
        _final_answer(message)
        for message in messages
        if message.role != "assistant" or message.calls or not _is_action(message.text or "")
    ]


def _final_answer(message: SpanMessage) -> SpanMessage:
    """Return a message without the thought before its "Final Answer:"."""
    text = message.text or ""
    if message.role == "assistant" and text.lstrip().startswith("Thought") and _FINAL_MARK in text:
        return replace(message, text=text.partition(_FINAL_MARK)[2].strip())
    return message
