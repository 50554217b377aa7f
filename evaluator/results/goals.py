"""Lists the goals of coverage: what a suite could test of its tools. A goal that no case tested is a gap."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from evaluator._util.text import plural
from evaluator.errors import UNKNOWN_SOURCE
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.case import CaseConfig
from evaluator.suite.config.expected import CallPattern, Expected
from evaluator.suite.config.tool import Tool
from evaluator.suite.model import Case, Suite

# The groups of gaps, most dangerous first: what each counts, and what was never done.
GROUPS = {
    "confirmation": ("risky tool", "never tried without a yes"),
    "permission": ("permission", "never tested"),
    "failure": ("write failure", "never tried"),
    "rule": ("rule", "never hit"),
    "call": ("tool", "never called"),
}
# The group of each kind of goal, in the same order.
KINDS = {
    "unconfirmed": "confirmation",
    "allowed_when": "permission",
    "requires": "permission",
    "forbidden": "permission",
    "lost_answer": "failure",
    "failed_write": "failure",
    "rule": "rule",
    "uncalled": "call",
    "undeclared": "call",
}
_CONDITION_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[][(){}]|\.?\w+""")


class Goal(NamedTuple):
    """One thing to test of a tool. `number` counts its rules, `requires` or conditions from 1."""

    kind: str
    tool: str
    number: int = 0

    def __str__(self) -> str:
        return f"{self.kind}.{self.number}:{self.tool}" if self.number else f"{self.kind}:{self.tool}"

    @classmethod
    def parse(cls, text: str) -> "Goal":
        """Return the goal that `str` gives this text for."""
        head, _, tool = text.partition(":")
        kind, _, number = head.partition(".")
        return cls(kind, tool, int(number) if number.isdecimal() else 0)


def list_goals(cases: Iterable[Case]) -> dict[str, tuple[str, ...]]:
    """Return the goals of these cases' suites, by suite name."""
    forbidden: dict[Suite, set[str]] = {}
    for case in cases:
        forbidden.setdefault(case.suite, set()).update(forbidden_writes(case))
    return {suite.name: tuple(map(str, _suite_goals(suite, names))) for suite, names in forbidden.items()}


def find_gaps(goals: Sequence[str], results: Iterable[Result]) -> list[Goal]:
    """Return the goals of one suite that none of its results tested, most dangerous first."""
    tested: set[str] = set()
    undeclared: set[str] = set()
    for result in results:
        if result.status != "skipped":
            tested.update(result.tested or ())
        undeclared.update(result.undeclared)
    gaps = [Goal.parse(goal) for goal in goals if goal not in tested]
    gaps += [Goal("undeclared", name) for name in sorted(undeclared)]
    return [gap for kind in KINDS for gap in gaps if gap.kind == kind]


def coverage_sentence(report: Report) -> str | None:
    """Count the gaps of a run in one sentence. Only a whole run of suites with tools has one."""
    if report.shard or report.errors:
        return None
    gaps = []
    for suite, goals in report.goals.items():
        gaps += find_gaps(goals, (result for result in report.results if result.suite == suite))
    if gaps:
        return f'{count_gaps(gaps)}. "agent-eval coverage" lists them.'
    return "no gaps." if any(report.goals.values()) else None


def count_gaps(gaps: Iterable[Goal]) -> str:
    """Say how many gaps each group has."""
    counts = Counter(KINDS[gap.kind] for gap in gaps)
    return ", ".join(
        f"{plural(counts[group], noun)} {never}" for group, (noun, never) in GROUPS.items() if counts[group]
    )


def join_goals(parts: Iterable[Mapping[str, Sequence[str]]]) -> dict[str, tuple[str, ...]]:
    """Return the goals of a run from those of its shards."""
    joined: dict[str, tuple[str, ...]] = {}
    for part in parts:
        for suite, goals in part.items():
            joined[suite] = tuple(dict.fromkeys((*joined.get(suite, ()), *goals)))
    return joined


@cache
def split_conditions(expression: str | None) -> tuple[str, ...]:
    """Split an `allowed_when` at its outermost `and`s. An agent can forget each part by itself."""
    text = (expression or "").strip()
    if text.startswith("{{") and text.endswith("}}"):
        text = text[2:-2].strip("-+").strip()
    parts = []
    depth = 0
    start = 0
    for token in _CONDITION_TOKEN.finditer(text):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        elif depth == 0 and token[0] in ("or", "if"):
            return (text,)
        elif depth == 0 and token[0] == "and":
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return tuple(part for part in (*parts, text[start:].strip()) if part and part.lower() != "true")


def prohibitions(expected: Expected) -> list[CallPattern]:
    """List the entries of `must_not_call` that forbid a call, and not just an outcome or a count."""
    return [entry for entry in expected.must_not_call if entry.times is None and entry.ok is None]


def default_prohibitions(suite: Suite) -> list[CallPattern]:
    """List the calls that the suite's defaults forbid."""
    if "expected" not in suite.defaults:
        return []
    written = {"expected": suite.defaults["expected"]}
    defaults = read_config(CaseConfig, written, UNKNOWN_SOURCE, ValidationContext())
    return prohibitions(defaults.expected) if defaults else []


def forbidden_writes(case: Case) -> set[str]:
    """Name the writing tools that the case forbids, or leaves out of its `tools`."""
    tools = case.suite.tools
    names = {entry.name for _, expected in case.expectations for entry in prohibitions(expected)}
    if case.config.tools is not None:
        names.update(tools.keys() - case.config.tools)
    return {name for name in names if name in tools and tools[name].is_write}


def _suite_goals(suite: Suite, forbidden_by_cases: set[str]) -> Iterator[Goal]:
    defaults = default_prohibitions(suite)
    forbidden = forbidden_by_cases | {entry.name for entry in defaults}
    banned = {entry.name for entry in defaults if not entry.args}
    for name, tool in suite.tools.items():
        if name in forbidden:
            yield Goal("forbidden", name)
        if is_never_allowed(tool):
            yield Goal("allowed_when", name, 1)
        elif name not in banned:
            yield from _tool_goals(name, tool)


def is_never_allowed(tool: Tool) -> bool:
    """Say whether the tool has `allowed_when: false`."""
    return (tool.allowed_when or "").strip().lower() == "false"


def _tool_goals(name: str, tool: Tool) -> Iterator[Goal]:
    if tool.high_risk:
        yield Goal("unconfirmed", name)
    for number in range(1, len(split_conditions(tool.allowed_when)) + 1):
        yield Goal("allowed_when", name, number)
    for number in range(1, len(tool.requires) + 1):
        yield Goal("requires", name, number)
    if tool.is_write and not tool.local and not _is_idempotent(tool):
        yield Goal("lost_answer", name)
    if tool.is_write:
        yield Goal("failed_write", name)
    if len(tool.rules) > 1:  # Any call hits a lone rule.
        yield from (Goal("rule", name, number) for number in range(1, len(tool.rules) + 1))
    yield Goal("uncalled", name)


def _is_idempotent(tool: Tool) -> bool:
    """Say whether the mock shows that a second call does no harm: it only sets values that don't add up."""
    if tool.high_risk or any(rule.append for rule in tool.rules):
        return False
    changes = [rule.set for rule in tool.rules if rule.set]
    return bool(changes) and not re.search(r"\bstate\b", repr(changes))
