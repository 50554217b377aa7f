"""The model's answers in a trace, as the steps of a script."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from evaluator.conversation import RequestedCall
from evaluator.jsontext import as_text, json_or_text
from evaluator.phrases import NEUTRAL_REPLIES
from evaluator.suite.expressions import EvaluationError, render
from evaluator.trace import ModelAnswer, ToolCall, Trace, UserTurn

_OPENS_JINJA = re.compile(r"\{(?:\{+[%#]?|[%#])")
_NEUTRAL = (
    (re.compile(r"[\u4e00-\u9fff]"), NEUTRAL_REPLIES["zh"]),
    (re.compile(r"(?i)[¿¡ñ]|\b(?:el|mi|por favor|pedido|quiero|hola)\b"), NEUTRAL_REPLIES["es"]),
)


def neutral_reply(trace: Trace) -> str:
    """Claims nothing, in the user's language."""
    said = " ".join(as_text(turn.input) for turn in trace.of(UserTurn))
    return next((text for words, text in _NEUTRAL if words.search(said)), NEUTRAL_REPLIES["en"])


def literal(value: Any) -> Any:
    """Data that a script sends as it is, even if it holds `{{`."""
    if isinstance(value, dict):
        return {literal(key): literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    if not isinstance(value, str) or "{{" not in value:
        return value
    escaped = _OPENS_JINJA.sub(lambda found: f"{{{{ '{found[0]}' }}}}", value)
    with suppress(EvaluationError):
        if render(escaped, {}) == value:
            return escaped
    return f"{{{{ {json.dumps(value, ensure_ascii=False)} }}}}"


def step_of(answer: ModelAnswer) -> dict[str, Any]:
    if answer.status >= 400:
        return {"error": answer.status}
    step: dict[str, Any] = {}
    if answer.text or not (answer.calls or answer.fault):
        step["say"] = literal(answer.text)
    # A stream can break off before a call has its name.
    if calls := [_call(call) for call in answer.calls if call.name or not answer.fault]:
        step["call"] = calls if len(calls) > 1 else calls[0]
    if answer.fault:
        # Only a live run records client_gave_up. A scripted model makes a client give up by hanging.
        step["fault"] = "hang" if answer.fault == "client_gave_up" else answer.fault
    elif answer.stop not in (None, "tool_use" if calls else "end_turn"):
        step["stop"] = answer.stop
    return step


def _call(call: RequestedCall) -> Any:
    args = json_or_text(call.arguments.strip() or "{}")
    if args == {}:
        return literal(call.name)
    return literal({"name": call.name, "args": args if isinstance(args, dict) else call.arguments})


def steps_of(trace: Trace, turn: int, avoidable: Collection[int] = ()) -> list[dict[str, Any]]:
    """One turn's steps, all optional. `avoidable` numbers the calls that an agent may hold back.

    What the model said after such a call it says only if the call is made, so that it tells no new lie.
    """
    steps: list[dict[str, Any]] = []
    counts: list[int] = []
    after: ToolCall | None = None
    for event in trace.events:
        if event.turn != turn:
            continue
        if isinstance(event, ToolCall):
            beside = after and after.n in avoidable and after.round == event.round
            if event.n in avoidable or (after and not beside):
                after = event
        elif isinstance(event, ModelAnswer):
            step = step_of(event)
            if after and not event.calls:
                step = {"when": f"last_tool.name == {after.name!r}" + " and last_tool.ok" * after.ok, **step}
            if steps and steps[-1] == step:
                counts[-1] += 1
            else:
                steps.append(step)
                counts.append(1)
    return [
        {**step, **({"times": count} if count > 1 else {}), "optional": True}
        for step, count in zip(steps, counts, strict=True)
    ]
