"""Keeps values from a service's answers, such as a thread's id, for the later turns of one case."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from evaluator._util.json import brief, dump_json
from evaluator.agents.base import AgentError
from evaluator.agents.http.bodies import texts_by_path
from evaluator.errors import nearest
from evaluator.suite.config.agent import Service
from evaluator.suite.matchers import MISSING, value_at_path

_WITH_DEFAULT = re.compile(r"\bcaptured\.(\w+)\s*\|\s*default\b")
_PATHS_SHOWN = 8
_PATHS_SEARCHED = 200


class Captures:
    """Holds the values of `capture`. Each is null at first, or undefined if a template gives it a default."""

    def __init__(self, config: Service) -> None:
        self._paths = config.capture
        optional = set(_WITH_DEFAULT.findall(dump_json([config.url, config.headers, config.body])))
        self._awaited = self._paths.keys() - optional
        self.values: dict[str, Any] = dict.fromkeys(self._awaited)

    def take(self, events: Sequence[Any]) -> None:
        """Keep the last value at each path. Raises AgentError for a path that no answer has had."""
        for name, path in self._paths.items():
            for event in events:
                value = value_at_path(event, path)
                if value is MISSING:
                    continue
                self._awaited.discard(name)
                if value is not None:
                    self.values[name] = value
            if name in self._awaited:
                raise AgentError(_explain_missing(name, path, events))


def _explain_missing(name: str, path: str, events: Sequence[Any]) -> str:
    found = dict.fromkeys(place for event in events for place, _ in texts_by_path(event))
    places = list(islice(found, _PATHS_SEARCHED))
    last_key = path.rpartition(".")[2]
    with_same_key = (place for place in places if place.rpartition(".")[2] == last_key)
    guess = next(with_same_key, None) or nearest(path, places)
    message = f'the service\'s answer has nothing at "{path}" to capture. '
    message += f'Write "capture: {{{name}: {guess or "PATH"}}}" in http'
    if places and not guess:
        message += f", with a path such as {', '.join(map(brief, places[:_PATHS_SHOWN]))}"
    return f'{message}. If only some answers have it, use it as "{{{{ captured.{name} | default(null) }}}}"'
