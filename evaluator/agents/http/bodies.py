"""Reads the reply from an answer that is one body of JSON or text."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text
from evaluator.agents.base import AgentError
from evaluator.agents.error_bodies import holds_only_error
from evaluator.suite.config.agent import WHOLE_BODY
from evaluator.suite.matchers import MISSING, value_at_path
from evaluator.trace.crashes import PHP_FATAL_ERROR

_PATHS_SUGGESTED = 5


def hides_error(body: str, path: str | None, expects_text: Callable[[str], bool]) -> bool:
    """Whether a body is only an error, whatever its status. One that the case spells out is a reply."""
    data = json_or_text(body)
    if isinstance(data, str):
        return PHP_FATAL_ERROR.search(data) is not None
    if path != WHOLE_BODY and value_at_path(data, path or "reply") not in (MISSING, None, ""):
        return False
    return holds_only_error(data) and not expects_text(body)


def reply_text(body: str, path: str | None, user_input: Any, is_error: bool) -> str:
    """Return the value at the `reply` path, or else the complete body. Raises AgentError."""
    data = json_or_text(body)
    if path != WHOLE_BODY:
        reply = value_at_path(data, path or "reply")
        if reply is None:
            return ""
        if reply is not MISSING:
            return as_text(reply)
        if not is_error:
            _refuse_body_as_reply(data, path, user_input)
    return data if isinstance(data, str) else body


def _refuse_body_as_reply(data: Any, path: str | None, user_input: Any) -> None:
    """Raise AgentError unless the complete body may stand in for a reply that wasn't found in it."""
    echo = user_input.strip() if isinstance(user_input, str) else None
    paths_with_text = (place for place, text in texts_by_path(data) if text != echo)
    other_paths = list(islice(paths_with_text, _PATHS_SUGGESTED))
    suggested = ", ".join(map(brief, other_paths))
    hint = f". There is text at {suggested}" if suggested else ""
    if path:
        cure = f'Fix "reply" in http{hint}'
        if len(other_paths) == 1:
            cure = f"Write {brief(f'reply: {other_paths[0]}')} in http"
        raise AgentError(f'the service\'s answer has nothing at "{path}". {cure}')
    for place, text in texts_by_path(data):
        if text == echo:
            raise AgentError(
                f"the service's answer repeats the input at {brief(place)}, which would count as the "
                f'agent\'s words. Set "reply" in http to the reply\'s path, or to "{WHOLE_BODY}" for the '
                f"whole body{hint}"
            )


def texts_by_path(data: Any) -> Iterator[tuple[str, str]]:
    """Yield (dotted path, text) for each text inside an object or list, shallowest first. Skips blanks."""
    queue = [("", data)]
    for path, value in queue:
        if isinstance(value, (dict, list)):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            queue.extend((f"{path}.{key}", item) for key, item in items)
        elif path and isinstance(value, str) and value.strip():
            yield path[1:], value.strip()
