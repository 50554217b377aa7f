"""Warns of a case's list that replaces a list of prohibitions in the suite's `defaults`."""

from collections.abc import Iterator
from typing import Any

from evaluator._util.json import brief
from evaluator.errors import Diagnostic
from evaluator.suite.matchers import as_list
from evaluator.suite.model import Case
from evaluator.suite.source import find_source

_REPLACED_PROHIBITIONS = {
    "expected": ("model_should_not_see",),
    "leaks": ("private_fields", "patterns", "detect"),
}


def dropped_default_warnings(case: Case) -> Iterator[Diagnostic]:
    """Warn of each list that drops entries of the defaults. An empty list drops them on purpose."""
    for block, keys in _REPLACED_PROHIBITIONS.items():
        defaults = case.suite.defaults.get(block)
        own = case.document.get(block)
        if not (defaults and own) or block in as_list(case.document.get("without_defaults")):
            continue
        for key in keys:
            if not _entries(own, key):
                continue
            kept = _entries(own, key) + _entries(case.suite.document.get(block), key)
            if dropped := [entry for entry in _entries(defaults, key) if entry not in kept]:
                yield Diagnostic(
                    find_source(own, key),
                    f'"{key}" replaces the list in "defaults", so {brief(dropped, 60)} isn\'t looked for. '
                    f'Repeat it here, or add "without_defaults: [{block}]" if that is meant.',
                )


def _entries(block: Any, key: str) -> list[Any]:
    value = block.get(key) if isinstance(block, dict) else None
    return [] if value is None else as_list(value)
