"""Hashes of what was parsed, so that comments, quoting, key order and a file's name change nothing.

Locks store them: a change to what is hashed needs a new version of the lock.
"""

import hashlib
import json
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from evaluator.suite.keys.base import Keys, Reading, field_names, read_keys
from evaluator.suite.keys.case import CaseKeys
from evaluator.suite.keys.route import Route
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import NOWHERE

# The agent is what a change is meant to change, and `frozen` is about the lock itself.
_FREE = ("agent", "variants", "frozen")


def _written(keys: Keys) -> dict[str, Any]:
    """Shorthands are spelled out. Keys left unsaid stay out, so a release that adds one breaks no lock."""
    return {key: getattr(keys, name) for key, name in field_names(type(keys)).items() if keys.has(name)}


def _plain(value: Any) -> Any:
    if isinstance(value, Keys):
        return _written(value)
    if isinstance(value, frozenset):
        return sorted(value)
    if is_dataclass(value) and not isinstance(value, Route):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    return str(value)


_encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_plain)


def digest(value: Any) -> str:
    return hashlib.sha256(_encoder.encode(value).encode()).hexdigest()[:32]


def case_hash(case: Case, conversation: Any = None) -> str:
    """With the suite's defaults under it. A recorded `conversation` takes the place of its file's name."""
    written = _written(case.keys)
    return digest(written if conversation is None else {**written, "trace": conversation})


@cache
def suite_hash(suite: Suite) -> str:
    """A state file counts by its data."""
    rules = {key: value for key, value in _written(suite.keys).items() if key not in _FREE}
    defaults = read_keys(CaseKeys, suite.defaults, NOWHERE, Reading())
    routes = {str(route): answer for route, answer in suite.keys.routes.items()}
    return digest({**rules, "state": suite.state, "defaults": defaults, "routes": routes})
