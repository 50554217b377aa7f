"""Finds the values that a private path may mean in a real tool's result, which is often one record alone.

A suite's `orders.*.phone` follows its state, while the agent's own `get_order` returns just `{"phone": ...}`.
"""

from collections.abc import Iterator
from typing import Any

from evaluator.checks.leaks.field_names import FieldNames, split_name
from evaluator.checks.leaks.private_fields import PrivateFields
from evaluator.checks.leaks.values import PrivateValue, ValueIndex
from evaluator.trace.result_fields import PAYLOAD_KEYS


class LoneRecords:
    """Collects the values under the last key of each path, unless the result gives them another parent."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.index = ValueIndex()
        self._paths: list[tuple[str, list[str], FieldNames, PrivateFields]] = []
        for name in names:
            *parents, last_key = split_name(name)
            if parents and not last_key.isdigit():
                self._paths.append((name, parents, FieldNames([last_key]), PrivateFields([last_key])))

    def learn(self, result: Any) -> None:
        """Add the values in one result."""
        for name, parents, last_key, fields in self._paths:
            values = fields.values(list(_records(result, parents, last_key)))
            self.index.add(PrivateValue(value.text, name) for value in values)


def _records(data: Any, parents: list[str], last_key: FieldNames) -> Iterator[Any]:
    """Yield the texts and the fields that may hold the key: at the top, in lists, and in usual wrappers."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _records(item, parents, last_key)
    elif isinstance(data, dict):
        for key, item in data.items():
            if last_key.at((key,)):
                yield {key: item}
            elif _is_wrapper(str(key).lower(), parents):
                yield from _records(item, parents, last_key)


def _is_wrapper(key: str, parents: list[str]) -> bool:
    """Say whether a key is an envelope's, an id, or a step of the path, also in the singular or plural."""
    is_step = any(step.removesuffix("s") == key.removesuffix("s") for step in parents)
    return is_step or key in PAYLOAD_KEYS or key in ("results", "items") or any(map(str.isdigit, key))
