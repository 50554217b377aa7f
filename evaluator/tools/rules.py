"""A tool that answers by its rules."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from evaluator._util.json import as_text, brief
from evaluator.errors import Source
from evaluator.suite.config.tool import Rule, Tool
from evaluator.suite.expressions import EvaluationError, evaluate, render
from evaluator.suite.matchers import MISSING, as_index, as_key, child, split_path
from evaluator.suite.source import source_of
from evaluator.trace import Change, apply_change

# What a tool would do, before it is decided whether that takes effect.


@dataclass(frozen=True, slots=True)
class Outcome:
    """With an `error_code`, `result` is the message, unless `is_body`: then it is a REST route's whole body.

    `status` is a rule's own, for a REST route.
    """

    result: object = None
    error_code: str | None = None
    changes: tuple[Change, ...] = ()
    status: int | None = None
    is_body: bool = False


# A tool that answers by its rules.


_STEP = re.compile(r"(?:\{\{.*?\}\}|[^.])+", re.DOTALL)


def run_rules(name: str, tool: Tool, state: dict[str, Any], args: Any, *, rest: bool = False) -> Outcome:
    if not tool.rules:
        return Outcome()
    variables = {"args": args, "state": state}
    for rule in tool.rules:
        if rule.when is None or evaluate(rule.when, variables, rule.at("when")):
            return _follow(rule, variables, rest)
    message = f'no rule of {name} holds for {brief(args)}. Add a last rule without "when"'
    raise EvaluationError(message, tool.at("rules"))


def _follow(rule: Rule, variables: dict[str, Any], rest: bool) -> Outcome:
    changes: list[Change] = []
    op: Literal["set", "append"]
    for op in ("set", "append"):
        written, state = getattr(rule, op), variables["state"]
        for key, value in written.items():
            source = source_of(written, key, rule.at(op))
            steps = split_path(state, key)
            if "{{" in key:
                steps = [as_key(render(step, variables, source)) for step in _STEP.findall(key)]
            changes.append(Change(op, _resolve(state, steps, op, source), render(value, variables, source)))
            state = apply_change(state, changes[-1])
        variables = {**variables, "state": state}
    code = f"HTTP_{rule.status}" if rule.has_failing_status else None
    if rule.error:
        code, text = map(as_text, render([rule.error.code, rule.error.message], variables, rule.at("error")))
        result = text or code
    else:
        result = code or render(rule.returns, variables, rule.at("returns"))
    # Off the route, the body is the answer only of a rule that gives no other.
    if is_body := rule.has("body") and (rest or not (rule.error or rule.has("returns"))):
        body = render(rule.body, variables, rule.at("body"))
        result = as_text(body) if code and not rest else body
    return Outcome(result, code, tuple(changes), rule.status, is_body)


def _resolve(value: Any, steps: list[str], op: str, source: Source) -> tuple[str | int, ...]:
    """The path with list indexes as numbers. Missing mappings on the way are made."""
    path: list[str | int] = []
    for step in steps:
        index = as_index(value, step) if isinstance(value, list) else None
        if index is None and not (isinstance(value, dict) or value is None or value is MISSING):
            place = ".".join(map(str, path))
            raise EvaluationError(f'can\'t {op} "{".".join(steps)}": {place} is {brief(value, 60)}', source)
        path.append(step if index is None else index)
        value = child(value, step)
    if op == "append" and not (isinstance(value, list) or value is None or value is MISSING):
        raise EvaluationError(
            f'can\'t append to "{".".join(steps)}": it is {brief(value, 60)}, not a list', source
        )
    return tuple(path)
