"""Finds the events that don't belong in a stream of JSON objects, and that its reader would skip."""

from evaluator.agents.http.events import Event
from evaluator.protocols.common import text_at
from evaluator.trace.stock_results import is_printed_error, is_stock_exception

_KEEP_ALIVES = ("", "ping", "pong", "heartbeat", "keepalive", "keep-alive", "connected")
_MARKS = (*_KEEP_ALIVES, "start", "end", "done", "close", "complete")
# An event with one of these says what it is, so a client can tell it from the reply.
_KIND_KEYS = frozenset(("type", "event", "kind", "object", "choices", "author"))


def is_bare_text(event: Event) -> bool:
    """Whether it is a line of words with no name, other than a mark such as "ping"."""
    is_text = isinstance(event.data, str) and _is_unnamed(event) and not event.is_broken
    return is_text and event.data.strip("[] \n").lower() not in _MARKS


def is_bare_error(event: Event) -> bool:
    """Whether it is a bare text that starts as an error or a traceback does."""
    return is_bare_text(event) and (is_printed_error(event.data) or is_stock_exception(event.data))


def has_unlabelled_text(event: Event, keys: tuple[str, ...]) -> bool:
    """Whether it is an object of no stated kind, with words under one of these keys."""
    if not (isinstance(event.data, dict) and _is_unnamed(event) and _KIND_KEYS.isdisjoint(event.data)):
        return False
    return any(text_at(event.data, key).strip().lower() not in _MARKS for key in keys)


def _is_unnamed(event: Event) -> bool:
    return event.name in ("", "message")
