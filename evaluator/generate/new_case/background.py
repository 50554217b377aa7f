"""Derives a case's `background` from the answers that guardrails, routers and titles got in a trace."""

import re
from typing import Any

from evaluator._util.json import json_or_text
from evaluator.generate.from_trace import answer_to_step
from evaluator.suite.matchers import as_list, matches
from evaluator.suite.model import Suite
from evaluator.trace import ModelAnswer, ModelRequest, Trace

# No digits: they may be a date, or a private value.
_PROMPT_PHRASE = re.compile(r"[^\W\d_](?:[^\W\d_]|[ ,，]){5,59}")


def background_steps(suite: Suite, trace: Trace) -> list[dict[str, Any]]:
    """Return the steps that repeat the background answers, less those that the suite's defaults give."""
    requests = {request.n: request for request in trace.of(ModelRequest)}
    by_condition: dict[str, dict[int, dict[str, Any]]] = {}
    for answer in trace.of(ModelAnswer):
        request = requests.get(answer.request)
        if request and request.background and (condition := _condition(request, trace)):
            by_condition.setdefault(condition, {}).setdefault(request.turn, _to_step(answer, request))
    steps = []
    for condition, by_turn in by_condition.items():
        usual = next(iter(by_turn.values()))
        for turn, step in by_turn.items():
            if step != usual:
                steps.append({"when": f"{condition} and turn == {turn}", **step})
        if not _is_default(suite, condition, usual):
            steps.append({"when": condition, **usual})
    return steps


def _to_step(answer: ModelAnswer, request: ModelRequest) -> dict[str, Any]:
    step = answer_to_step(answer)
    if request.schema and isinstance(value := json_or_text(step.get("say", "")), dict):
        del step["say"]
        step["json"] = value
    return step


def _condition(request: ModelRequest, trace: Trace) -> str | None:
    """Return a `when` that holds for this request, and for none of the main conversation."""
    main = [other for other in trace.of(ModelRequest) if not other.background]
    if request.schema and all(other.schema != request.schema for other in main):
        return f"schema == {request.schema!r}"
    main_prompts = {_system_prompt(other, trace) for other in main}
    for phrase in _PROMPT_PHRASE.findall(_system_prompt(request, trace)):
        if not any(phrase.strip() in prompt for prompt in main_prompts):
            return f"{phrase.strip()!r} in system"
    if not request.tools and all(other.tools for other in main):
        return "not tools"
    if all(other.model != request.model for other in main):
        return f"model == {request.model!r}"
    return None


def _system_prompt(request: ModelRequest, trace: Trace) -> str:
    return "\n".join(message.text for message in trace.history(request) if message.role == "system")


def _is_default(suite: Suite, condition: str, step: dict[str, Any]) -> bool:
    for default in as_list(suite.defaults.get("background") or []):
        if default.get("when") == condition:
            return matches({key: value for key, value in default.items() if key != "when"}, step)
    return False
