"""The precondition and faults under which the mock tools answer as the recorded ones did."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from evaluator._util.json import as_text
from evaluator.generate.from_trace import (
    answers_alike,
    call_pairs,
    code_of,
    faults_of,
    is_by_rule,
    is_mocked,
    kind_of,
    load_draft,
    replay_calls,
)
from evaluator.suite.config.tool import Tool
from evaluator.suite.expressions import EvaluationError, evaluate, render
from evaluator.suite.matchers import MISSING, as_key, child, equal
from evaluator.suite.merge import merge_state
from evaluator.suite.model import Case
from evaluator.trace import ToolCall, Trace

# What a recorded call says of the state, going by its tool's rules.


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


# The precondition and faults under which the mock tools answer as the recorded ones did.


MAX_GUESSES = 60


@dataclass(frozen=True)
class Stage:
    """`known` is what the trace shows of the state, and `assumed` what lets its calls through."""

    known: dict[Path, Any] = field(default_factory=dict)
    assumed: dict[Path, Any] = field(default_factory=dict)
    faults: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def values(self) -> dict[Path, Any]:
        return self.assumed | self.known

    def precondition(self, state: dict[str, Any]) -> dict[str, Any]:
        tree: dict[str, Any] = {}
        for path, value in self.values.items():
            if not equal(reduce(child, path, state), value, coerce=False):
                nested = reduce(lambda inner, step: {step: inner}, reversed(path), value)
                tree = merge_state(tree, nested)
        return tree


class Staging:
    """`base` is a case with only the suite's defaults. `given` are values that the state must have."""

    def __init__(self, base: Case, trace: Trace, given: dict[Path, Any]) -> None:
        self._suite, self._state, self._trace = base.suite, base.initial_state(), trace
        self._calls = [call for call in trace.of(ToolCall) if is_mocked(self._suite, call.name)]
        self._given = given

    def stage(self) -> Stage:
        natural = {call.n for call in self._calls if not call.ok and is_by_rule(self._suite, call)}
        stage = Stage(self._shown(), {}, faults_of(self._suite, self._trace, natural))
        for call in self._calls:
            self._add_records(stage, call)
            self._permit(stage, call)
        stage = self._improved(stage)
        # A failure that the rules can't be brought to give becomes a fault after all.
        natural -= {recorded.n for recorded, made in self._pairs(stage) if made.ok}
        stage = replace(stage, faults=faults_of(self._suite, self._trace, natural))
        for name in stage.faults:
            stage = self._with_lost_answer(stage, name)
        return stage

    def _shown(self) -> dict[Path, Any]:
        known: dict[Path, Any] = {}
        written: list[Path] = []
        for call in self._calls:
            tool = self._suite.tools[call.name]
            if call.ok or kind_of(call) in ("timeout", "hang", "malformed"):
                written += written_by(tool, call)
            for rule in tool.rules if call.ok else ():
                for path, value in shown_by(rule.returns, call.result, call.args):
                    if not any(path[: len(each)] == each for each in written):
                        known.setdefault(path, value)
        return self._given | known

    def _add_records(self, stage: Stage, call: ToolCall) -> None:
        """For `args.id in state.orders`, a new order modelled on the suite's first."""
        tool = self._suite.tools[call.name]
        if call.refused or (code_of(call) or "").endswith("NOT_FOUND"):
            return
        for text in (tool.allowed_when, *(rule.when for rule in tool.rules)):
            for left, operator, right in comparisons(text):
                key, path = value_of(left, call.args), path_of(right, call.args)
                records = reduce(child, path, self._state) if path and operator.endswith("in") else None
                if path and isinstance(records, dict) and key is not MISSING and as_key(key) not in records:
                    first, model = next(iter(records.items()), ("", {}))
                    for place, value in leaves(model, (*path, as_key(key))):
                        stage.assumed.setdefault(place, key if equal(value, first) else value)

    def _permit(self, stage: Stage, call: ToolCall) -> None:
        """Makes the equations of `allowed_when` hold, as far as the trace leaves them open."""
        if call.refused:
            return
        for left, operator, right in comparisons(self._suite.tools[call.name].allowed_when):
            for one, other in ((left, right), (right, left)) if operator == "==" else ():
                path, source = path_of(one, call.args), path_of(other, call.args)
                value = stage.values.get(source, MISSING) if source else value_of(other, call.args)
                if not path or path in stage.values or value is MISSING:
                    continue
                present = reduce(child, path, self._state)
                if source and (code_of(call) == "PERMISSION_DENIED" or self._was_told(present)):
                    stage.known[path] = present
                else:
                    stage.assumed[path] = value

    def _was_told(self, value: Any) -> bool:
        """A signed-in user's id, say, which the system prompt shares with the suite."""
        prompts = (message.text for message in self._trace.messages if message.role == "system")
        return isinstance(value, str) and len(value) > 2 and any(value in text for text in prompts)

    def _guesses(self, call: ToolCall) -> Iterator[tuple[Path, Any]]:
        tool = self._suite.tools[call.name]
        for text in (tool.allowed_when, *(rule.when for rule in tool.rules)):
            for left, operator, right in comparisons(text):
                for one, other in ((left, right), (right, left)):
                    path, value = path_of(one, call.args), value_of(other, call.args)
                    if not path or value is MISSING:
                        continue
                    if not operator.endswith("in"):
                        yield path, value
                    elif isinstance(value, list):
                        yield from ((path, each) for each in value)
                    elif isinstance(items := reduce(child, path, self._state), list):
                        yield path, [*items, value]

    def _improved(self, stage: Stage) -> Stage:
        """Tries the values that the rules compare the state with, and keeps each that helps."""
        guesses = {
            as_text(each): each for call in self._calls if not call.refused for each in self._guesses(call)
        }
        open_guesses = [(path, value) for path, value in guesses.values() if path not in stage.known]
        best = self._score(stage) if open_guesses else (0, 0)
        for path, value in (open_guesses * 2)[:MAX_GUESSES]:
            tried = replace(stage, assumed=stage.assumed | {path: value})
            if (score := self._score(tried)) > best:
                stage, best = tried, score
        return stage

    def _with_lost_answer(self, stage: Stage, name: str) -> Stage:
        """A time-out had been applied if later answers say so. Where none says, a risky retry is suspect."""
        own, tool = [call for call in self._calls if call.name == name], self._suite.tools[name]
        lost = next((call for call in own if not call.ok and kind_of(call) == "timeout"), None)
        if not lost or lost.fault or stage.faults[name]["kind"] != "timeout" or not tool.is_write:
            return stage
        tried = replace(stage, faults=stage.faults | {name: stage.faults[name] | {"applied": True}})
        retried = tool.high_risk and any(call.n > lost.n and call.args == lost.args for call in own)
        with_it, without = self._score(tried), self._score(stage)
        return tried if with_it > without or (with_it == without and retried) else stage

    def _pairs(self, stage: Stage) -> list[tuple[ToolCall, ToolCall]]:
        keys = {"precondition": stage.precondition(self._state), "faults": stage.faults}
        case = load_draft(self._suite, {"id": "a", "input": "", "expected": {"error": False}, **keys})
        return call_pairs(self._suite, self._trace, replay_calls(case, self._trace))

    def _score(self, stage: Stage) -> tuple[int, int]:
        """The calls that end alike, and then the values that their results share."""
        alike = [pair for pair in self._pairs(stage) if answers_alike(*pair)]
        shared = (
            equal(reduce(child, path, made.result), value)
            for recorded, made in alike
            for path, value in leaves(recorded.result)
        )
        return len(alike), sum(shared)
