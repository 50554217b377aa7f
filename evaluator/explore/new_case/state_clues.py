"""What a recorded call says of the state, going by its tool's rules."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from evaluator.suite.expressions import EvaluationError, evaluate, render
from evaluator.suite.keys.tool import Tool
from evaluator.suite.values import MISSING, as_key
from evaluator.trace import ToolCall

Path = tuple[str, ...]
_STEP = r"\.(\w+)|\[([^][]+)\]"
_STATE = r"state(?:\.\w+|\[[^][]+\])+"
_OPERAND = rf"""{_STATE}|args(?:\.\w+|\[[^][]+\])+|'[^']*'|"[^"]*"|\[[^][]*\]|-?\d+(?:\.\d+)?"""
_COMPARISON = re.compile(rf"({_OPERAND})\s*(==|!=|<=|>=|not in\b|in\b)\s*({_OPERAND})")


def value_of(operand: str, args: Any) -> Any:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(operand)
    with suppress(EvaluationError):
        return evaluate(operand, {"args": args})
    return MISSING


def path_of(operand: str, args: Any) -> Path | None:
    if not re.fullmatch(_STATE, operand):
        return None
    steps = [name or value_of(inner, args) for name, inner in re.findall(_STEP, operand)]
    return None if MISSING in steps else tuple(map(as_key, steps))


def paths_in(expression: str, args: Any) -> list[Path | None]:
    return [path_of(operand, args) for operand in re.findall(_STATE, expression)]


def comparisons(expression: str | None) -> list[tuple[str, str, str]]:
    return _COMPARISON.findall(expression or "")


def shown_by(template: Any, result: Any, args: Any) -> Iterator[tuple[Path, Any]]:
    """The parts of a result that a rule's `returns` takes straight from the state."""
    if isinstance(template, dict) and isinstance(result, dict):
        for key in template:
            if key in result:
                yield from shown_by(template[key], result[key], args)
    elif isinstance(template, str):
        whole = re.fullmatch(r"\{\{\s*(.*?)\s*\}\}", template)
        if whole and (path := path_of(whole[1], args)):
            yield from leaves(result, path)


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def written_by(tool: Tool, call: ToolCall) -> Iterator[Path]:
    for key in (key for rule in tool.rules for key in (*rule.set, *rule.append)):
        with suppress(EvaluationError):
            yield tuple(as_key(render(key, {"args": call.args})).split("."))
