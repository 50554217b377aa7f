"""Merges one mapping over another: a case over its defaults, a variant, and a precondition."""

from typing import Any

from evaluator.errors import UNKNOWN_SOURCE
from evaluator.suite.config.case import AGENT_ONLY_KEYS
from evaluator.suite.matchers import as_index, as_list, is_operator, split_path
from evaluator.suite.source import LocatedDict, LocatedList, find_source

# Prohibitions: a case adds to those of the defaults, and can't replace them.
_CONCATENATED = {("expected", "must_not_call"), ("expected", "response_should_not_include")}
# A mapping here is one value, or stands for a list of one, so it is replaced and not merged.
_REPLACED = {
    ("input",),
    ("turns",),
    ("script",),
    ("expected", "must_call"),
    ("expected", "call_order"),
    ("expected", "output"),
    ("expected", "response_should_include"),
    ("expected", "model_should_see"),
    ("expected", "any_of"),
}
_CONVERSATION_KEYS = ("input", "turns", "trace")


def with_defaults(defaults: dict[str, Any], case: dict[str, Any]) -> LocatedDict:
    """Merge a case over the suite's defaults, less those that it opts out of or that don't fit it."""
    if unwanted := as_list(case.get("without_defaults")):
        defaults = deep_merge(defaults, {})
        for key in list(defaults):
            if key in unwanted:
                del defaults[key]
    merged = deep_merge(defaults, case)
    if any(key in case for key in _CONVERSATION_KEYS):
        not_inherited = AGENT_ONLY_KEYS if "trace" in case else _CONVERSATION_KEYS
        for key in not_inherited:
            if key not in case:
                merged.pop(key, None)
    return merged


def deep_merge(base: dict[str, Any], override: dict[str, Any], path: tuple[str, ...] = ()) -> LocatedDict:
    """Return a new mapping in which nested mappings are merged and `override` wins. Keys keep their lines."""
    merged = LocatedDict(source=getattr(override, "source", UNKNOWN_SOURCE))
    for key, value in base.items():
        merged.put(key, value, find_source(base, key))
    for key, value in override.items():
        inherited = base.get(key)
        key_path = (*path, key)
        if key_path in _CONCATENATED and inherited is not None and value is not None:
            value = _concatenate(base, override, key)
        elif key_path == ("background",) and inherited is not None and value is not None:
            value = _concatenate(override, base, key)  # The case's own steps are tried first.
        elif key_path not in _REPLACED and _is_mergeable(inherited) and _is_mergeable(value):
            value = deep_merge(base[key], value, key_path)
        elif value is None and key_path == ("expected",):
            continue
        merged.put(key, value, find_source(override, key))
    return merged


def merge_state(state: Any, changes: Any) -> Any:
    """Return the state with the changes merged over it, copying only what changes.

    A dotted key is a path if its first step exists, and otherwise a key like any other.
    """
    if isinstance(state, list) and isinstance(changes, _PathStep):
        ((key, value),) = changes.items()
        if (index := as_index(state, key)) is not None:
            return [*state[:index], merge_state(state[index], value), *state[index + 1 :]]
    if not (isinstance(state, dict) and isinstance(changes, dict)):
        return changes
    if not changes:
        return state
    merged = dict(state)
    for key, value in changes.items():
        first, *rest = split_path(merged, key)
        if first not in merged:
            merged[key] = merge_state(merged.get(key), value)
            continue
        for step in reversed(rest):
            value = _PathStep({step: value})
        merged[first] = merge_state(merged[first], value)
    return merged


class _PathStep(dict[str, Any]):
    """One step of a dotted key, which unlike a nested mapping may index a list."""


def _is_mergeable(value: Any) -> bool:
    return isinstance(value, dict) and not is_operator(value)


def _concatenate(base: dict[str, Any], override: dict[str, Any], key: str) -> LocatedList:
    """Join the lists that two mappings have under a key."""
    items = LocatedList(source=find_source(override, key))
    for mapping in (base, override):
        for index, item in enumerate(as_list(mapping[key])):
            items.put(item, find_source(mapping[key], index, find_source(mapping, key)))
    return items
