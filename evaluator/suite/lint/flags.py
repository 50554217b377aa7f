"""Warns where a tool's condition misreads the state: a `no` that is text, or a misspelt optional key."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from evaluator._util.json import brief
from evaluator.errors import Diagnostic, Source
from evaluator.suite.lint.state_keys import key_read_instead_of
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import find_source

_NO = frozenset(("no", "n", "off", "false", "falso", "否"))
_YES = frozenset(("yes", "y", "on", "true", "sí", "si", "verdadero", "是"))
_TEMPLATE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_MAX_RECORDS = 50


def flag_warnings(suite: Suite, cases: Sequence[Case]) -> Iterator[Diagnostic]:
    """Check the suite's state, what its rules set, and the preconditions of its cases."""
    rules = [rule for tool in suite.tools.values() for rule in tool.rules]
    conditions = [(tool.allowed_when, tool.at("allowed_when")) for tool in suite.tools.values()]
    conditions += [(rule.when, rule.at("when")) for rule in rules]
    conditions = [(condition, source) for condition, source in conditions if "state" in (condition or "")]
    if not conditions:
        return
    from evaluator.suite.lint.truth import find_flags, find_optional_paths  # Jinja is slow to import.

    states = [suite.state, *(rule.set for rule in rules)]
    for document in (suite.document.get("defaults") or {}, *(case.document for case in cases)):
        if "precondition" in document:
            states.append(document["precondition"])
    flags = {flag: source for condition, source in conditions for flag in find_flags(condition or "")}
    for flag, condition_source in flags.items():
        for state in states:
            for value, source in _values_at(state, flag.path, condition_source):
                word = value.lower() if isinstance(value, str) else None
                if word in _NO or (word in _YES and flag.is_compared):
                    yield _warning(value, flag.path, flag.is_compared, source)
                    break  # A large state may have thousands.
    states += [rule.append for rule in rules]
    for condition, source in conditions:
        for path in find_optional_paths(condition or ""):
            yield from _misspelt_key_warnings(path, states, suite, source)


def _misspelt_key_warnings(
    path: Sequence[str], states: Sequence[Any], suite: Suite, source: Source
) -> Iterator[Diagnostic]:
    """Warn of a last key that no state has, if it is like one that some state has in its place."""
    if path[-1] == "*" or any(any(_values_at(state, path, source)) for state in states):
        return
    siblings: dict[str, Any] = {}
    for state in states:
        for parent, _ in islice(_values_at(state, path[:-1], source), _MAX_RECORDS):
            siblings |= parent if isinstance(parent, dict) else {}
    if meant := key_read_instead_of(path[-1], siblings, suite):
        yield Diagnostic(
            source,
            f"the condition reads state.{'.'.join(path)}, which no case has, so its default always holds. "
            f"Write {brief(meant)}, or add that key to the state.",
        )


def _warning(value: str, path: Sequence[str], is_compared: bool, source: Source) -> Diagnostic:
    effect = "equals neither true nor false" if is_compared else "counts as true"
    meant = "false" if value.lower() in _NO else "true"
    return Diagnostic(
        source,
        f"{brief(value)} is text, so in a condition state.{'.'.join(path)} {effect}. Write {meant}, with no "
        "quotes. If the text is meant, have the condition compare it with a text.",
    )


def _starts_path(steps: Sequence[str], path: Sequence[str]) -> bool:
    """Say whether the path may start with these steps. On either side, `*` is any key."""
    pairs = zip(steps, path, strict=False)
    return len(steps) <= len(path) and all(step == wanted or "*" in (step, wanted) for step, wanted in pairs)


def _values_at(data: Any, path: Sequence[str], source: Source) -> Iterator[tuple[Any, Source]]:
    """Yield the values that may be at a path, in which `*` is any key. Keys may be dotted, or templates."""
    if not path:
        yield data, source
    elif isinstance(data, (dict, list)):
        for key in data if isinstance(data, dict) else range(len(data)):
            steps = _TEMPLATE.sub("*", str(key)).split(".")
            if _starts_path(steps, path):
                yield from _values_at(data[key], path[len(steps) :], find_source(data, key, source))
            elif path[0] == "*":  # A key with dots of its own, such as an address.
                yield from _values_at(data[key], path[1:], find_source(data, key, source))
