"""Replaces secrets and a run's own values with placeholders in a recording, and restores them in a replay."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from evaluator._util.secrets import find_secrets
from evaluator.provider.api_keys import real_keys

_PLACEHOLDER = re.compile(r"<agent-eval:([a-z0-9-]+)>")
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)(?:_[0-9]+)?$", re.IGNORECASE)
_SHORTEST_SECRET = 12
# These keys hold random text, in which a secret's shape turns up by chance.
_OPAQUE_KEY = re.compile("signature|encrypted|^data$", re.IGNORECASE)
# What a stream's events use to tell its texts apart, and to hold their pieces.
_INDEX_KEYS = ("index", "output_index", "content_index", "summary_index", "contentBlockIndex")
_DELTA_KEYS = ("delta", "parts")


class SecretInResponse(Exception):
    """A response holds a secret that its request didn't.

    Masking it would change what the agent does, and could hide a leak.
    """


@dataclass(frozen=True, slots=True)
class Delta:
    """One piece of a streamed text, at `holder[key]` in its event. Pieces of one text share `text_id`."""

    text_id: str
    holder: dict[str, Any]
    key: str

    @property
    def text(self) -> str:
        """The piece itself."""
        text: str = self.holder[self.key]
        return text


@dataclass(frozen=True, slots=True)
class _Edit:
    start: int
    end: int
    replacement: str


class Placeholders:
    """Hides and restores the values of one exchange. Hide the request first.

    `volatile_values` differ from run to run, and are given by name. A response refers to a secret
    by its number among the secrets of its request, so that a leak is still a leak in a replay.
    """

    def __init__(self, volatile_values: Mapping[str, str]) -> None:
        self._volatile_values = volatile_values
        self._environment_secrets = [
            value
            for variable, value in {**os.environ, **real_keys()}.items()
            if _SECRET_VARIABLE.search(variable) and len(value) >= _SHORTEST_SECRET
        ]
        self._request_secrets: list[str] = []

    def hide_in_request(self, value: Any) -> Any:
        """Return a request's data with placeholders, and remember its secrets."""
        return map_texts(value, lambda text, _: self._hide(text, "", self._name_in_request))

    def hide_in_response(self, value: Any) -> Any:
        """Return a response's data with placeholders. Raises SecretInResponse."""
        return map_texts(value, lambda text, key: self._hide(text, key, self._name_in_response))

    def hide_in_stream(self, events: list[Any]) -> Any:
        """Return a stream's events with placeholders, also for split values. Raises SecretInResponse."""
        events = deepcopy(events)
        texts: dict[str, list[Delta]] = {}
        for event in events:
            for delta in find_deltas(event):
                texts.setdefault(delta.text_id, []).append(delta)
        for deltas in texts.values():
            text = "".join(delta.text for delta in deltas)
            if edits := self._find_edits(text, deltas[0].key, self._name_in_response):
                _edit_deltas(deltas, edits)
        return self.hide_in_response(events)

    def restore(self, value: Any) -> Any:
        """Return a recorded response's data with this run's values in place of the placeholders."""
        values = dict(self._volatile_values)
        for number, secret in enumerate(self._request_secrets, 1):
            values[f"secret-{number}"] = secret

        def fill(placeholder: re.Match[str]) -> str:
            return values.get(placeholder[1], placeholder[0])

        return map_texts(value, lambda text, _: _PLACEHOLDER.sub(fill, text))

    def _name_in_request(self, secret: str) -> str:
        if secret not in self._request_secrets:
            self._request_secrets.append(secret)
        return "secret"

    def _name_in_response(self, secret: str) -> str:
        if secret not in self._request_secrets:
            raise SecretInResponse
        return f"secret-{self._request_secrets.index(secret) + 1}"

    def _hide(self, text: str, key: str, name_secret: Callable[[str], str]) -> str:
        return _apply_edits(text, self._find_edits(text, key, name_secret))

    def _find_edits(self, text: str, key: str, name_secret: Callable[[str], str]) -> list[_Edit]:
        """Return the edits for a text, in order. Of two that overlap, the first and longest counts."""
        names: dict[tuple[int, int], str] = {}  # By start and end. A secret has no name yet.
        for name, value in self._volatile_values.items():
            for span in _find_spans(value, text):
                names.setdefault(span, name)
        for span in self._find_secret_spans(text, key):
            names.setdefault(span, "")
        edits: list[_Edit] = []
        for start, end in sorted(names, key=lambda span: (span[0], -span[1])):
            if not edits or start >= edits[-1].end:
                name = names[start, end] or name_secret(text[start:end])
                edits.append(_Edit(start, end, f"<agent-eval:{name}>"))
        return edits

    def _find_secret_spans(self, text: str, key: str) -> Iterator[tuple[int, int]]:
        for secret in self._environment_secrets:
            yield from _find_spans(secret, text)
        if not _OPAQUE_KEY.search(key):
            # A line break inside JSON text is escaped. What replaces it here has the same length.
            yield from find_secrets(text.replace("\\n", " \n"))


def map_texts(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """Copy JSON data with each text changed, keys too. `change` gets a text and the key that it is under."""
    if isinstance(value, str):
        return change(value, key)
    if isinstance(value, list):
        return [map_texts(item, change, key) for item in value]
    if isinstance(value, dict):
        return {change(name, ""): map_texts(item, change, name) for name, item in value.items()}
    return value


def find_deltas(value: Any, path: str = "", *, in_delta: bool = False) -> Iterator[Delta]:
    """Yield each piece of streamed text in an event of any protocol."""
    if isinstance(value, list):
        for item in value:
            yield from find_deltas(item, path, in_delta=in_delta)
    elif isinstance(value, dict):
        position = [value.get(key) for key in _INDEX_KEYS]
        if not in_delta:
            position.append(value.get("type"))
        for key, item in value.items():
            item_path = f"{path}{position}/{key}"
            item_in_delta = in_delta or key in _DELTA_KEYS
            if item_in_delta and isinstance(item, str):
                yield Delta(item_path, value, key)
            else:
                yield from find_deltas(item, item_path, in_delta=item_in_delta)


def _find_spans(value: str, text: str) -> list[tuple[int, int]]:
    if value not in text:
        return []
    return [match.span() for match in re.finditer(re.escape(value), text)]


def _apply_edits(text: str, edits: list[_Edit]) -> str:
    for edit in reversed(edits):
        text = text[: edit.start] + edit.replacement + text[edit.end :]
    return text


def _edit_deltas(deltas: list[Delta], edits: list[_Edit]) -> None:
    """Apply the edits of a joined text to its pieces. A placeholder goes where its value begins."""
    offset = 0
    for delta in deltas:
        next_offset = offset + len(delta.text)
        local_edits = []
        for edit in edits:
            if edit.start >= next_offset or edit.end <= offset:
                continue
            if edit.start >= offset:
                local_edits.append(_Edit(edit.start - offset, edit.end - offset, edit.replacement))
            else:
                local_edits.append(_Edit(0, edit.end - offset, ""))
        delta.holder[delta.key] = _apply_edits(delta.text, local_edits)
        offset = next_offset
