"""Infers the precondition and faults under which the mock tools answer as the recorded ones did.

The evidence is in the tools' rules: which parts of the state they return, and what they compare it with.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

from evaluator._util.json import as_text
from evaluator.generate.from_trace import (
    derive_faults,
    error_code,
    fault_kind,
    is_mocked,
    load_generated_case,
    matches_error_rule,
    pair_with_replay,
    same_outcome,
)
from evaluator.suite.config.tool import Tool
from evaluator.suite.expressions import EvaluationError, evaluate, render
from evaluator.suite.matchers import MISSING, as_key, equal, get_child
from evaluator.suite.merge import merge_state
from evaluator.suite.model import Case
from evaluator.trace import ToolCall, Trace

# The keys that lead to a value in the state.
StatePath = tuple[str, ...]

_MAX_GUESSES = 60
_PATH_STEP = r"\.(\w+)|\[([^][]+)\]"
_STATE_OPERAND = r"state(?:\.\w+|\[[^][]+\])+"
_OPERAND = rf"""{_STATE_OPERAND}|args(?:\.\w+|\[[^][]+\])+|'[^']*'|"[^"]*"|\[[^][]*\]|-?\d+(?:\.\d+)?"""
_COMPARISON = re.compile(rf"({_OPERAND})\s*(==|!=|<=|>=|not in\b|in\b)\s*({_OPERAND})")


@dataclass(frozen=True)
class MockSetup:
    """The state and faults that a case gives its mock tools.

    `known` is what the trace shows of the state, and `assumed` is what lets the recorded calls go through.
    """

    known: dict[StatePath, Any] = field(default_factory=dict)
    assumed: dict[StatePath, Any] = field(default_factory=dict)
    faults: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def values(self) -> dict[StatePath, Any]:
        return self.assumed | self.known

    def precondition(self, state: dict[str, Any]) -> dict[str, Any]:
        """Return the values that differ from the suite's `state`, nested as a case's `precondition`."""
        precondition: dict[str, Any] = {}
        for path, value in self.values.items():
            if not equal(_look_up(state, path), value, coerce=False):
                nested = value
                for key in reversed(path):
                    nested = {key: nested}
                precondition = merge_state(precondition, nested)
        return precondition


class _Comparison(NamedTuple):
    """A comparison in one of a tool's expressions, as text."""

    left: str
    operator: str
    right: str

    @property
    def is_membership(self) -> bool:
        return self.operator in ("in", "not in")

    def both_ways(self) -> tuple[tuple[str, str], tuple[str, str]]:
        return (self.left, self.right), (self.right, self.left)


class _Score(NamedTuple):
    """How close a replay comes to the recording. Outcomes count before values."""

    same_outcomes: int
    same_values: int


def infer_setup(base_case: Case, trace: Trace, required: dict[StatePath, Any]) -> MockSetup:
    """Return the setup that best reproduces the trace's calls.

    `base_case` has only the suite's defaults. `required` holds values that the state must have.
    """
    return _SetupSearch(base_case, trace).run(required)


class _SetupSearch:
    """Builds a setup step by step, and judges each guess by replaying the trace's calls."""

    def __init__(self, base_case: Case, trace: Trace) -> None:
        self._suite = base_case.suite
        self._state = base_case.initial_state()
        self._trace = trace
        self._calls = [call for call in trace.of(ToolCall) if is_mocked(self._suite, call.name)]

    def run(self, required: dict[StatePath, Any]) -> MockSetup:
        failed_by_rule = {
            call.n for call in self._calls if not call.ok and matches_error_rule(self._suite, call)
        }
        setup = MockSetup(
            known=required | self._state_shown_in_results(),
            faults=derive_faults(self._suite, self._trace, failed_by_rule),
        )
        for call in self._calls:
            if not call.refused:
                self._add_missing_records(setup, call)
                self._satisfy_allowed_when(setup, call)
        setup = self._try_guesses(setup)
        # A failure that the rules can't be brought to give becomes a fault after all.
        failed_by_rule -= {recorded.n for recorded, replayed in self._replay(setup) if replayed.ok}
        setup = replace(setup, faults=derive_faults(self._suite, self._trace, failed_by_rule))
        for name in setup.faults:
            setup = self._decide_if_timeout_applied(setup, name)
        return setup

    def _state_shown_in_results(self) -> dict[StatePath, Any]:
        """Return the parts of the initial state that results show, before any call may have changed them."""
        shown: dict[StatePath, Any] = {}
        written: list[StatePath] = []
        for call in self._calls:
            tool = self._suite.tools[call.name]
            if call.ok or fault_kind(call) in ("timeout", "hang", "malformed"):
                written += _written_paths(tool, call)
            if not call.ok:
                continue
            for rule in tool.rules:
                for path, value in _state_in_result(rule.returns, call.result, call.args):
                    if not any(path[: len(prefix)] == prefix for prefix in written):
                        shown.setdefault(path, value)
        return shown

    def _add_missing_records(self, setup: MockSetup, call: ToolCall) -> None:
        """For a condition such as `args.id in state.orders`, add an order modelled on the suite's first."""
        if (error_code(call) or "").endswith("NOT_FOUND"):
            return
        for comparison in _tool_comparisons(self._suite.tools[call.name]):
            key = _operand_value(comparison.left, call.args)
            path = _operand_path(comparison.right, call.args)
            if not comparison.is_membership or not path or key is MISSING:
                continue
            records = _look_up(self._state, path)
            if isinstance(records, dict) and as_key(key) not in records:
                first_key, first_record = next(iter(records.items()), ("", {}))
                for field_path, value in leaves(first_record, (*path, as_key(key))):
                    # A record often repeats its own key, as its id.
                    setup.assumed.setdefault(field_path, key if equal(value, first_key) else value)

    def _satisfy_allowed_when(self, setup: MockSetup, call: ToolCall) -> None:
        """Make the equations of `allowed_when` hold, as far as the trace leaves them open."""
        for comparison in _comparisons(self._suite.tools[call.name].allowed_when):
            if comparison.operator == "==":
                for target, source in comparison.both_ways():
                    self._make_equal(setup, call, target, source)

    def _make_equal(self, setup: MockSetup, call: ToolCall, target: str, source: str) -> None:
        """Give the operand `target` the value of `source`, if it is a state path that is still open."""
        path = _operand_path(target, call.args)
        source_path = _operand_path(source, call.args)
        value = setup.values.get(source_path, MISSING) if source_path else _operand_value(source, call.args)
        if not path or path in setup.values or value is MISSING:
            return
        suite_value = _look_up(self._state, path)
        if source_path and (
            error_code(call) == "PERMISSION_DENIED" or self._is_in_system_prompt(suite_value)
        ):
            setup.known[path] = suite_value
        else:
            setup.assumed[path] = value

    def _is_in_system_prompt(self, value: Any) -> bool:
        """True for a value that the recorded prompt shares with the suite, such as the user's id."""
        prompts = (message.text for message in self._trace.messages if message.role == "system")
        return isinstance(value, str) and len(value) > 2 and any(value in prompt for prompt in prompts)

    def _try_guesses(self, setup: MockSetup) -> MockSetup:
        """Try the values that the rules compare the state with, and keep each one that helps."""
        distinct = {}
        for call in self._calls:
            if not call.refused:
                distinct.update({as_text(guess): guess for guess in self._guesses(call)})
        guesses = [(path, value) for path, value in distinct.values() if path not in setup.known]
        if not guesses:
            return setup
        best_score = self._score(setup)
        # Two passes, since one guess may only help once another has been kept.
        for path, value in (guesses * 2)[:_MAX_GUESSES]:
            candidate = replace(setup, assumed=setup.assumed | {path: value})
            score = self._score(candidate)
            if score > best_score:
                setup = candidate
                best_score = score
        return setup

    def _guesses(self, call: ToolCall) -> Iterator[tuple[StatePath, Any]]:
        for comparison in _tool_comparisons(self._suite.tools[call.name]):
            for target, source in comparison.both_ways():
                path = _operand_path(target, call.args)
                value = _operand_value(source, call.args)
                if not path or value is MISSING:
                    continue
                if not comparison.is_membership:
                    yield path, value
                elif isinstance(value, list):
                    yield from ((path, item) for item in value)
                elif isinstance(items := _look_up(self._state, path), list):
                    yield path, [*items, value]

    def _decide_if_timeout_applied(self, setup: MockSetup, name: str) -> MockSetup:
        """Mark a write's time-out as applied if later results say so.

        If they don't tell, it counts as applied when the agent retried a risky call, which is the worse case.
        """
        tool = self._suite.tools[name]
        fault = setup.faults[name]
        calls = [call for call in self._calls if call.name == name]
        timed_out = next((call for call in calls if not call.ok and fault_kind(call) == "timeout"), None)
        if not timed_out or timed_out.fault or fault["kind"] != "timeout" or not tool.is_write:
            return setup
        applied = replace(setup, faults=setup.faults | {name: fault | {"applied": True}})
        retried = any(call.n > timed_out.n and call.args == timed_out.args for call in calls)
        applied_score = self._score(applied)
        score = self._score(setup)
        if applied_score > score or (applied_score == score and retried and tool.high_risk):
            return applied
        return setup

    def _replay(self, setup: MockSetup) -> list[tuple[ToolCall, ToolCall]]:
        document = {
            "id": "a",
            "input": "",
            "expected": {"error": False},
            "precondition": setup.precondition(self._state),
            "faults": setup.faults,
        }
        return pair_with_replay(load_generated_case(self._suite, document), self._trace)

    def _score(self, setup: MockSetup) -> _Score:
        same_outcomes = 0
        same_values = 0
        for recorded, replayed in self._replay(setup):
            if same_outcome(recorded, replayed):
                same_outcomes += 1
                for path, value in leaves(recorded.result):
                    if equal(_look_up(replayed.result, path), value):
                        same_values += 1
        return _Score(same_outcomes, same_values)


def leaves(value: Any, path: StatePath = ()) -> Iterator[tuple[StatePath, Any]]:
    """Yield each innermost value of nested mappings, with its path. A list counts as one value."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def state_paths_in(expression: str, args: Any) -> list[StatePath | None]:
    """Return the path of each `state...` in the expression, or None where `args` don't settle it."""
    return [_operand_path(operand, args) for operand in re.findall(_STATE_OPERAND, expression)]


def _look_up(data: Any, path: StatePath) -> Any:
    return reduce(get_child, path, data)


def _comparisons(expression: str | None) -> list[_Comparison]:
    return [_Comparison(*parts) for parts in _COMPARISON.findall(expression or "")]


def _tool_comparisons(tool: Tool) -> Iterator[_Comparison]:
    yield from _comparisons(tool.allowed_when)
    for rule in tool.rules:
        yield from _comparisons(rule.when)


def _operand_value(operand: str, args: Any) -> Any:
    """Return the value of a constant or an argument. Anything else is MISSING."""
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(operand)
    with suppress(EvaluationError):
        return evaluate(operand, {"args": args})
    return MISSING


def _operand_path(operand: str, args: Any) -> StatePath | None:
    """Return the path of an operand such as `state.orders[args.id].status`, or None for any other."""
    if not re.fullmatch(_STATE_OPERAND, operand):
        return None
    keys = [name or _operand_value(subscript, args) for name, subscript in re.findall(_PATH_STEP, operand)]
    if MISSING in keys:
        return None
    return tuple(map(as_key, keys))


def _state_in_result(template: Any, result: Any, args: Any) -> Iterator[tuple[StatePath, Any]]:
    """Yield the parts of a result that a rule's `returns` takes straight from the state."""
    if isinstance(template, dict) and isinstance(result, dict):
        for key in template:
            if key in result:
                yield from _state_in_result(template[key], result[key], args)
    elif isinstance(template, str):
        expression = re.fullmatch(r"\{\{\s*(.*?)\s*\}\}", template)
        if expression and (path := _operand_path(expression[1], args)):
            yield from leaves(result, path)


def _written_paths(tool: Tool, call: ToolCall) -> Iterator[StatePath]:
    """Yield the paths that any of the tool's rules would change for this call."""
    for rule in tool.rules:
        for key in (*rule.set, *rule.append):
            with suppress(EvaluationError):
                yield tuple(as_key(render(key, {"args": call.args})).split("."))
