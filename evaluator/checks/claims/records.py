"""Which record a call was about, and whether a clause names another."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evaluator.checks.claims.language import fold
from evaluator.checks.claims.lexicon import TOKEN
from evaluator.checks.claims.reading import Mention
from evaluator.checks.claims.sentences import spaced
from evaluator.jsontext import json_or_text
from evaluator.trace import ToolCall

_ID_KEY = re.compile(r"\b(?:ids?|number|no|ref|reference|code|key|sku|order|ticket)$|[号號]$")
_DATE_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d.*|[\d.,:/]*[.,:/]\d+")
_DIGITS = re.compile(r"\d+")
_SHAPE = str.maketrans("0123456789abcdefghijklmnopqrstuvwxyz", "9" * 10 + "a" * 26)


def data_of(value: Any) -> Any:
    return json_or_text(value) if isinstance(value, str) and value[:1] in ("{", "[") else value


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Every text and number, with the key that it is under."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield "", fold(str(name))
            yield from leaves(item, str(name))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key)
    elif value is not None:
        yield key, fold(str(value)).removesuffix(".0")


def names_in(*values: Any) -> set[str]:
    """ORD-1001 also answers to 1001."""
    text = " ".join(leaf for value in values for _, leaf in leaves(value))
    return {*TOKEN.findall(text), *_DIGITS.findall(text)}


def _shape(name: str) -> str:
    if "@" in name:
        return "@"
    shape = name.translate(_SHAPE)
    return f"a{len(name)}" if shape.isalnum() and "a" in shape else shape


class Subject:
    """What a call's arguments identify, and everything else that `data` names."""

    def __init__(self, call: ToolCall, data: Any) -> None:
        self.call = call
        self._data = data

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.call.args, data_of(self._data))

    @cached_property
    def ids(self) -> list[tuple[str, str]]:
        """Each with its key, as words."""
        found = []
        own = self._data.items() if isinstance(self._data, dict) and not self.call.applied else ()
        fields = {key: value for key, value in own if not isinstance(value, (dict, list))}
        for key, leaf in (*leaves(self.call.args), *leaves(fields)):
            name, words = leaf.lstrip("#"), fold(spaced(key))
            if key and TOKEN.fullmatch(name) and not _DATE_OR_DECIMAL.fullmatch(name):
                coded = not name.isdigit() and ("@" in name or _DIGITS.search(name))
                if coded or _ID_KEY.search(words):
                    found.append((words, name))
        return found

    def rivals(self, mention: Mention) -> bool:
        """Whether the mention names a record of the kind that this call was about."""
        text = mention.text
        if _DATE_OR_DECIMAL.fullmatch(text):
            return False
        for key, name in self.ids:
            if mention.label and mention.label in key.split():
                return True
            if _shape(text) == _shape(name) and (len(text) > 2 or mention.labelled):
                return True
            if mention.labelled and text.isdigit() and name.isdigit():
                return True
        return False

    def covers(self, mention: Mention) -> bool:
        digits = _DIGITS.findall(mention.text)
        prefixed = len(digits) == 1 and any(name == digits[0] for _, name in self.ids)
        return prefixed or mention.text in self.names


def other_record(mentions: list[Mention], subjects: list[Subject]) -> Mention | None:
    """A record that the clause names and none of the subjects is."""
    missing = [m for m in mentions if not any(subject.covers(m) for subject in subjects)]
    if not missing:
        return None
    names_ours = any(m.text == name for m in mentions for subject in subjects for _, name in subject.ids)
    for mention in missing:
        if (mention.listed or not names_ours) and any(subject.rivals(mention) for subject in subjects):
            return mention
    return None
