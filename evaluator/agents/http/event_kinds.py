"""Recognises the events that any format of stream may hold: errors, and text that its reader would skip."""

import re
from contextlib import suppress
from typing import Any

from evaluator._util.json import as_text
from evaluator.agents.error_bodies import holds_only_error
from evaluator.agents.http.events import Event
from evaluator.protocols.common import as_object, text_at
from evaluator.suite.config.agent import StreamConfig
from evaluator.suite.expressions import EvaluationError, evaluate
from evaluator.trace.result_rules import as_words
from evaluator.trace.stock_results import is_printed_error, is_stock_exception

# The name of an event that has none, and the one that server-sent events give it then.
_NO_NAME = ("", "message")
_KIND_KEYS = ("type", "event", "kind")
# An event with one of these says what it is, so a client can tell it from the reply.
_LABEL_KEYS = frozenset((*_KIND_KEYS, "object", "choices", "author"))
# Texts that only keep a connection alive, or mark a stream's start or end.
_KEEP_ALIVES = ("", "ping", "pong", "heartbeat", "keepalive", "keep-alive", "connected")
_MARKS = (*_KEEP_ALIVES, "start", "end", "done", "close", "complete")
# Such as error, run_error, RunError and workflow.failed. The failure of a tool or a step isn't the agent's.
_ERROR_KIND = re.compile(
    r"(?:(?:on|run|agent|team|workflow|thread|turn|conversation|chat|stream|server|internal|fatal)[ .])*"
    r"(?:error|exception|failed|failure|fatal)"
)
_MESSAGE_KEYS = ("errorText", "errorMessage", "error_message", "message", "detail", "content", "text")


def is_error_event(event: Event, config: StreamConfig | None) -> bool:
    """Whether an event is called an error, holds only one, or meets `error_when`. Raises EvaluationError."""
    kinds = [event.name, *(text_at(event.data, key) for key in _KIND_KEYS)]
    if any(_ERROR_KIND.fullmatch(as_words(kind)) for kind in (*kinds, text_at(event.data, "object"))):
        return True
    # An event of another kind may report a failure that isn't the agent's, such as a tool's.
    has_kind = any(kind not in _NO_NAME for kind in kinds)
    if not has_kind and holds_only_error(event.data):
        return True
    return config is not None and _meets_error_when(event.data, config)


def describe_error(data: Any) -> str:
    """Return the message in an error, or else the whole of it."""
    inner = data.get("error") if isinstance(data, dict) else None
    if isinstance(inner, str) and inner:
        return inner
    messages = (text_at(holder, key) for holder in (inner, data) for key in _MESSAGE_KEYS)
    return next(filter(None, messages), as_text(data))


def is_bare_text(event: Event) -> bool:
    """Whether it is a line of words with no name, other than a mark such as "ping"."""
    is_text = isinstance(event.data, str) and event.name in _NO_NAME and not event.is_broken
    return is_text and event.data.strip("[] \n").lower() not in _MARKS


def is_bare_error(event: Event) -> bool:
    """Whether it is a bare text that starts as an error or a traceback does."""
    return is_bare_text(event) and (is_printed_error(event.data) or is_stock_exception(event.data))


def has_unlabelled_text(event: Event, keys: tuple[str, ...]) -> bool:
    """Whether it is an object of no stated kind, with words under one of these keys."""
    if not (isinstance(event.data, dict) and event.name in _NO_NAME and _LABEL_KEYS.isdisjoint(event.data)):
        return False
    return any(text_at(event.data, key).strip().lower() not in _MARKS for key in keys)


def _meets_error_when(data: Any, config: StreamConfig) -> bool:
    """Evaluate `error_when`. Events differ in their keys, so one that is missing counts as empty."""
    if not config.error_when:
        return False
    source = config.at("error_when")
    with suppress(EvaluationError):
        return bool(evaluate(config.error_when, {"event": data}, source))
    missing_keys: list[str] = []
    lenient = _LenientMapping(as_object(data), missing_keys)
    try:
        return bool(evaluate(config.error_when, {"event": lenient}, source))
    except EvaluationError:
        if missing_keys:
            return False
        raise


class _LenientMapping(dict[str, Any]):
    """A mapping that gives an empty one for each key that it lacks, and notes that key."""

    def __init__(self, data: dict[str, Any], missing_keys: list[str]) -> None:
        super().__init__(data)
        self._missing_keys = missing_keys

    def get(self, key: str, default: Any = None) -> Any:
        value = super().get(key)
        if value is None:
            self._missing_keys.append(key)
            value = {}
        return _LenientMapping(value, self._missing_keys) if isinstance(value, dict) else value
