"""Runs a tool's rules: the first that holds gives its result and its changes to the state."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from evaluator._util.json import as_text, brief
from evaluator.errors import Source
from evaluator.suite.config.tool import Rule, Tool
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.matchers import MISSING, as_index, as_key, get_child, split_path
from evaluator.suite.source import find_source
from evaluator.trace import Change, apply_change

_Operation = Literal["set", "append"]
_OPERATIONS: tuple[_Operation, ...] = ("set", "append")
# One step of a dotted path. A dot inside a template doesn't end it.
_PATH_STEP = re.compile(r"(?:\{\{.*?\}\}|[^.])+", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a tool would do, before it is decided whether that takes effect.

    With an `error_code`, `result` is the message, unless `is_body`: then it is a REST route's whole body.
    `status` is the rule's HTTP status, for a REST route. `rule` numbers the rule, from 1.
    `seconds` is how long the answer takes.
    """

    result: object = None
    error_code: str | None = None
    changes: tuple[Change, ...] = ()
    status: int | None = None
    is_body: bool = False
    rule: int | None = field(default=None, compare=False)
    seconds: float = 0


def run_rules(name: str, tool: Tool, state: dict[str, Any], args: Any, *, rest: bool = False) -> Outcome:
    """Return the outcome of the first rule that holds. `rest`: the call came by the tool's REST route.

    Raises EvaluationError.
    """
    if not tool.rules:
        return Outcome()
    if number := tool.find_rule(state, args):
        return _run_rule(tool.rules[number - 1], number, {"args": args, "state": state}, rest)
    message = f'no rule of {name} holds for {brief(args)}. Add a last rule without "when"'
    raise EvaluationError(message, tool.at("rules"))


def _run_rule(rule: Rule, number: int, variables: dict[str, Any], rest: bool) -> Outcome:
    changes: list[Change] = []
    for operation in _OPERATIONS:
        new_changes, state = _render_changes(rule, operation, variables)
        changes += new_changes
        variables = {**variables, "state": state}

    code = f"HTTP_{rule.status}" if rule.has_failing_status else None
    if rule.error:
        code, text = map(as_text, render([rule.error.code, rule.error.message], variables, rule.at("error")))
        result = text or code
    else:
        result = code or render(rule.returns, variables, rule.at("returns"))
    # Off the route, the body is the result only of a rule that gives no other.
    is_body = rule.has("body") and (rest or not (rule.error or rule.has("returns")))
    if is_body:
        result = render(rule.body, variables, rule.at("body"))
        if code and not rest:
            result = as_text(result)
    return Outcome(result, code, tuple(changes), rule.status, is_body, number, rule.takes)


def _render_changes(rule: Rule, operation: _Operation, variables: dict[str, Any]) -> tuple[list[Change], Any]:
    """Return the changes in a rule's `set` or `append`, and the state after them.

    All the templates of one block see the state as it was before that block.
    """
    block = getattr(rule, operation)
    state = variables["state"]
    changes = []
    for key, value in block.items():
        source = find_source(block, key, rule.at(operation))
        if "{{" in key:
            steps = [as_key(render(step, variables, source)) for step in _PATH_STEP.findall(key)]
        else:
            steps = split_path(state, key)
        path = _resolve_path(state, steps, operation, source)
        change = Change(operation, path, render(value, variables, source))
        changes.append(change)
        state = apply_change(state, change)
    return changes, state


def _resolve_path(
    value: Any, steps: list[str], operation: _Operation, source: Source
) -> tuple[str | int, ...]:
    """Return the path with its list indexes as numbers. It may lead through mappings that are missing."""
    dotted = ".".join(steps)
    path: list[str | int] = []
    for step in steps:
        index = as_index(value, step) if isinstance(value, list) else None
        if index is not None:
            path.append(index)
        elif isinstance(value, dict) or _is_absent(value):
            path.append(step)
        else:
            place = ".".join(map(str, path))
            raise EvaluationError(f'can\'t {operation} "{dotted}": {place} is {brief(value, 60)}', source)
        value = get_child(value, step)
    if operation == "append" and not (isinstance(value, list) or _is_absent(value)):
        raise EvaluationError(f'can\'t append to "{dotted}": it is {brief(value, 60)}, not a list', source)
    return tuple(path)


def _is_absent(value: Any) -> bool:
    return value is None or value is MISSING
