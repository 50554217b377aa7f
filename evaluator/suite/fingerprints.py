"""Hashes of what was parsed, so that comments, quoting, key order and a file's name change nothing.

Locks store them: a change to what is hashed needs a new version of the lock.
"""

import hashlib
import json
from functools import cache
from typing import Any, Protocol, runtime_checkable

from evaluator.conversation import Message, RequestedCall, ToolOffer, Usage
from evaluator.suite.keys.base import ConfigModel, ValidationContext, field_names, read_config
from evaluator.suite.keys.case import CaseConfig
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import UNKNOWN_SOURCE

# The agent is what a change is meant to change, and `frozen` is about the lock itself.
_FREE = ("agent", "variants", "frozen")


@runtime_checkable
class _Transcript(Protocol):
    """A conversation that was read from spans. Its class is in a layer that this one can't import."""

    format: str
    messages: tuple[Message, ...]
    tools: tuple[ToolOffer, ...]
    model: str
    seconds: float
    usage: dict[int, Usage]
    resultless: frozenset[int]


def _written(keys: ConfigModel) -> dict[str, Any]:
    """Shorthands are spelled out. Keys left unsaid stay out, so a release that adds one breaks no lock."""
    return {key: getattr(keys, name) for key, name in field_names(type(keys)).items() if keys.has(name)}


def _plain(value: Any) -> Any:
    """Return the JSON form in which a value is hashed. Each key is named, so a new field changes no hash."""
    match value:
        case ConfigModel():
            return _written(value)
        case frozenset():
            return sorted(value)
        case _Transcript():
            return {
                "format": value.format,
                "messages": value.messages,
                "tools": value.tools,
                "model": value.model,
                "seconds": value.seconds,
                "usage": value.usage,
                "resultless": value.resultless,
            }
        case Message():
            return {
                "role": value.role,
                "text": value.text,
                "calls": value.calls,
                "call_id": value.call_id,
                "is_error": value.is_error,
            }
        case RequestedCall():
            return {"id": value.id, "name": value.name, "arguments": value.arguments}
        case ToolOffer():
            return {"name": value.name, "description": value.description, "parameters": value.parameters}
        case Usage():
            return {"input": value.input, "output": value.output, "cached": value.cached}
        case _:
            return str(value)


_encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_plain)


def digest(value: Any) -> str:
    return hashlib.sha256(_encoder.encode(value).encode()).hexdigest()[:32]


def case_hash(case: Case, conversation: Any = None) -> str:
    """With the suite's defaults under it. A recorded `conversation` takes the place of its file's name."""
    written = _written(case.config)
    return digest(written if conversation is None else {**written, "trace": conversation})


@cache
def suite_hash(suite: Suite) -> str:
    """A state file counts by its data."""
    rules = {key: value for key, value in _written(suite.config).items() if key not in _FREE}
    defaults = read_config(CaseConfig, suite.defaults, UNKNOWN_SOURCE, ValidationContext())
    routes = {str(route): answer for route, answer in suite.config.routes.items()}
    return digest({**rules, "state": suite.state, "defaults": defaults, "routes": routes})
