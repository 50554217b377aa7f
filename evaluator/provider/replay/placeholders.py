"""Secrets and a run's own values leave a recording as placeholders, and a replay puts its own back."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from evaluator._util.secrets import find_secrets
from evaluator.provider.api_keys import real_keys

_PLACEHOLDER = re.compile(r"<agent-eval:([a-z0-9-]+)>")
_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)(?:_[0-9]+)?$", re.IGNORECASE)
_SHORTEST_SECRET = 12
# Random text, in which a key's shape turns up by chance.
_OPAQUE = re.compile("signature|encrypted|^data$", re.IGNORECASE)
_PLACE = ("type", "index", "output_index", "content_index", "summary_index")

_Edit = tuple[int, int, str]


class SecretInAnswer(Exception):
    """Masking it would change what the agent does, and could hide a leak."""


def with_texts(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """`change` gets each text, keys too, and the key that it stands under."""
    if isinstance(value, str):
        return change(value, key)
    if isinstance(value, list):
        return [with_texts(item, change, key) for item in value]
    if isinstance(value, dict):
        return {change(name, ""): with_texts(item, change, name) for name, item in value.items()}
    return value


class Placeholders:
    """For one exchange. An answer names a secret by its number among those of its request."""

    def __init__(self, own: Mapping[str, str]) -> None:
        self._own = own
        self._known = [
            value
            for name, value in {**os.environ, **real_keys()}.items()
            if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
        ]
        self._asked: list[str] = []

    def hide_in_request(self, value: Any) -> Any:
        def name(secret: str) -> str:
            if secret not in self._asked:
                self._asked.append(secret)
            return "secret"

        return with_texts(value, lambda text, _: _edited(text, self._edits(text, "", name)))

    def hide_in_answer(self, value: Any) -> Any:
        """Raises SecretInAnswer."""
        return with_texts(value, lambda text, key: _edited(text, self._edits(text, key, self._numbered)))

    def hide_in_stream(self, events: list[Any]) -> Any:
        """A value may be split over several deltas. Raises SecretInAnswer."""
        events = deepcopy(events)
        runs: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for event in events:
            for place, holder, key in deltas_in(event, "", streamed=False):
                runs.setdefault((place, key), []).append(holder)
        for (_, key), holders in runs.items():
            edits, offset = self._edits("".join(holder[key] for holder in holders), key, self._numbered), 0
            for holder in holders if edits else ():
                piece = holder[key]
                within = [
                    (max(start - offset, 0), end - offset, name if start >= offset else "")
                    for start, end, name in edits
                    if start < offset + len(piece) and end > offset
                ]
                holder[key], offset = _edited(piece, within), offset + len(piece)
        return self.hide_in_answer(events)

    def restore(self, value: Any) -> Any:
        values = {**self._own, **{f"secret-{n}": secret for n, secret in enumerate(self._asked, 1)}}
        return with_texts(value, lambda text, _: _PLACEHOLDER.sub(lambda m: values.get(m[1], m[0]), text))

    def _numbered(self, secret: str) -> str:
        if secret not in self._asked:
            raise SecretInAnswer
        return f"secret-{self._asked.index(secret) + 1}"

    def _edits(self, text: str, key: str, name_secret: Callable[[str], str]) -> list[_Edit]:
        """In order. Of two that overlap, the first and longest counts."""
        named = [*((value, name) for name, value in self._own.items()), *((each, "") for each in self._known)]
        found = [
            (*match.span(), name)
            for value, name in named
            if value in text
            for match in re.finditer(re.escape(value), text)
        ]
        if not _OPAQUE.search(key):
            # A line break inside JSON text is escaped. Its stand-in has the same length.
            found += [(start, end, "") for start, end in find_secrets(text.replace("\\n", " \n"))]
        edits: list[_Edit] = []
        for start, end, name in sorted(found, key=lambda each: (each[0], -each[1])):
            if not edits or start >= edits[-1][1]:
                edits.append((start, end, f"<agent-eval:{name or name_secret(text[start:end])}>"))
        return edits


def _edited(text: str, edits: list[_Edit]) -> str:
    for start, end, replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]
    return text


def deltas_in(value: Any, place: str, *, streamed: bool) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each piece of streamed text: which text it belongs to, its holder, and its key there."""
    if isinstance(value, list):
        for item in value:
            yield from deltas_in(item, place, streamed=streamed)
    elif isinstance(value, dict):
        place += str([value.get(key) for key in _PLACE if key != "type" or not streamed])
        for key, item in value.items():
            inside = streamed or key in ("delta", "parts")
            if inside and isinstance(item, str):
                yield place, value, key
            else:
                yield from deltas_in(item, f"{place}/{key}", streamed=inside)
