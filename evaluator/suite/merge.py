"""Laying one mapping over another: defaults, preconditions and variants."""

from typing import Any

from evaluator.errors import UNKNOWN_SOURCE
from evaluator.suite.config.case import FOR_AN_AGENT
from evaluator.suite.matchers import as_index, is_operator, listed, split_path
from evaluator.suite.source import LocatedDict, LocatedList, source_of

_ADD_UP = {("expected", "must_not_call"), ("expected", "response_should_not_include")}
# Mappings that are one value, or stand for a list of one.
_WHOLE = {("input",), ("turns",), ("script",)} | {
    ("expected", key)
    for key in ("must_call", "call_order", "output", "response_should_include", "model_should_see", "any_of")
}
_CONVERSATION = ("input", "turns", "trace")


def deep_merge(base: dict[str, Any], top: dict[str, Any], path: tuple[str, ...] = ()) -> LocatedDict:
    """Mappings merge and `top` wins. Each key keeps its own line."""
    merged = LocatedDict(source=getattr(top, "source", UNKNOWN_SOURCE))
    for key, value in base.items():
        merged.put(key, value, source_of(base, key))
    for key, value in top.items():
        under, place = base.get(key), (*path, key)
        if place in _ADD_UP and under is not None and value is not None:
            value = _joined(base, top, key)
        elif place not in _WHOLE and all(isinstance(v, dict) and not is_operator(v) for v in (under, value)):
            value = deep_merge(base[key], value, place)
        elif value is None and place == ("expected",):
            continue
        merged.put(key, value, source_of(top, key))
    return merged


def _joined(base: dict[str, Any], top: dict[str, Any], key: str) -> LocatedList:
    items = LocatedList(source=source_of(top, key))
    for mapping in (base, top):
        for index, item in enumerate(listed(mapping[key])):
            items.put(item, source_of(mapping[key], index, source_of(mapping, key)))
    return items


def with_defaults(defaults: dict[str, Any], case: dict[str, Any]) -> LocatedDict:
    if unwanted := listed(case.get("without_defaults")):
        defaults = deep_merge(defaults, {})
        for key in [key for key in defaults if key in unwanted]:
            del defaults[key]
    merged = deep_merge(defaults, case)
    if any(key in case for key in _CONVERSATION):
        for key in FOR_AN_AGENT if "trace" in case else _CONVERSATION:
            if key not in case:
                merged.pop(key, None)
    return merged


def merge_state(state: Any, changes: Any) -> Any:
    """Copies only what changes. A dotted key whose first step exists is a path."""
    if isinstance(state, list) and isinstance(changes, _Path):
        ((key, value),) = changes.items()
        if (index := as_index(state, key)) is not None:
            return [*state[:index], merge_state(state[index], value), *state[index + 1 :]]
    if not (isinstance(state, dict) and isinstance(changes, dict)):
        return changes
    merged = dict(state) if changes else state
    for key, value in changes.items():
        first, *rest = split_path(merged, key)
        if first not in merged:
            first, rest = key, []
        for step in reversed(rest):
            value = _Path({step: value})
        merged[first] = merge_state(merged.get(first), value)
    return merged


class _Path(dict[str, Any]):
    """One step of a dotted key, which unlike a nested mapping may index a list."""
