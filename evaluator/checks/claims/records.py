"""Which record a call was about."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from evaluator.checks.claims.language import fold
from evaluator.checks.claims.lexicon import TOKEN
from evaluator.checks.claims.sentences import spaced
from evaluator.checks.claims.statement import Mention
from evaluator.jsontext import json_or_text
from evaluator.trace import ToolCall

# What is under such a key says what may happen, not what did.
RULE_KEY = re.compile(
    r"polic|rule|allow|able\b|able_|eligib|possible|requir|next|option|terms|faq|政策|规则|regla", re.I
)
_ID_KEY = re.compile(r"\b(?:ids?|number|no|ref|reference|code|key|sku|order|ticket)$|[号號]$")
_DATE_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d.*|[\d.,:/]*[.,:/]\d+")
_AMOUNT_KEY = re.compile(
    r"amount|total|price|cost|cents|sum|value|quantity|count\b(?<!account)|year|zip|post|point"
)
_SUM_KEY = re.compile(r"amount|total|importe|monto|金额", re.I)
_CARD_KEY = re.compile(r"card|last|account|tarjeta|cuenta|卡")
_FILE = re.compile(r".*\.[a-z]\w{0,4}")
DIGITS = re.compile(r"\d+")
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


def _filled_keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            if item and not RULE_KEY.search(key):
                yield key
                yield from _filled_keys(item)
    elif isinstance(value, list):
        for item in value:
            yield from _filled_keys(item)


def shape_of(name: str) -> str:
    if "@" in name:
        return "@"
    if _FILE.fullmatch(name):
        return "."
    shape = name.translate(_SHAPE)
    return f"a{len(name)}" if shape.isalnum() and "a" in shape else shape


@lru_cache(maxsize=1024)
def _read_key(key: str) -> tuple[str, bool, bool]:
    """Its words, whether it names an id, and whether it names an amount."""
    words = fold(spaced(key))
    return words, bool(_ID_KEY.search(words)), bool(_AMOUNT_KEY.search(words))


class CallRecord:
    """What a call's arguments identify, and everything else that `data` names."""

    def __init__(self, call: ToolCall, data: Any, is_record: bool = False) -> None:
        self.call = call
        self._data = data
        self._is_record = is_record

    @cached_property
    def names(self) -> set[str]:
        """ORD-1001 also answers to 1001."""
        text = " ".join([leaf for _, leaf in (*self._args, *leaves(data_of(self._data)))])
        return {*TOKEN.findall(text), *DIGITS.findall(text)}

    @cached_property
    def _args(self) -> list[tuple[str, str]]:
        return list(leaves(self.call.args))

    @cached_property
    def ids(self) -> list[tuple[str, str]]:
        """Each with its key, as words."""
        found = []
        own = self._data.items() if isinstance(self._data, dict) and self._is_record else ()
        fields = {key: value for key, value in own if not isinstance(value, (dict, list))}
        for key, leaf in (*self._args, *leaves(fields)):
            name, (words, is_id_key, is_amount_key) = leaf.lstrip("#"), _read_key(key)
            if key and name.isdecimal():
                is_id = is_id_key or (len(name) > 3 and not is_amount_key)
            elif key and TOKEN.fullmatch(name) and not _DATE_OR_DECIMAL.fullmatch(name):
                is_id = is_id_key or bool(DIGITS.search(name)) or shape_of(name) in "@."
            else:
                continue
            if is_id:
                found.append((words, name))
        return found

    @cached_property
    def id_names(self) -> set[str]:
        return {name for _, name in self.ids}

    @cached_property
    def amounts(self) -> set[str]:
        """The sums among the arguments."""
        sums = set(filter(_SUM_KEY.search, {key for key, _ in self._args}))
        return {leaf for key, leaf in self._args if key in sums}

    @cached_property
    def keys(self) -> dict[str, set[str]]:
        """For each value, the keys that it is under."""
        keys: dict[str, set[str]] = {}
        for key, leaf in (*self._args, *leaves(data_of(self._data))):
            if key:
                keys.setdefault(leaf.lstrip("#"), set()).add(key)
        return keys

    def links(self, name: str, other: "CallRecord") -> bool:
        """Whether this shows both as different things, as an order and its payment."""
        own = self.keys.get(name)
        return bool(own and any(own.isdisjoint(self.keys.get(each, own)) for _, each in other.ids))

    @cached_property
    def topics(self) -> set[str]:
        """The words of the tool's name and of the keys that hold something."""
        names = {self.call.name, *_filled_keys(self.call.args), *_filled_keys(data_of(self._data))}
        return {word for name in names for word in fold(spaced(name)).split()}

    @cached_property
    def inputs(self) -> set[str]:
        """The words of the arguments' keys, and of the lists that came back."""
        data = data_of(self._data)
        lists = [k for k, v in data.items() if v and isinstance(v, list)] if isinstance(data, dict) else []
        keys = [*_filled_keys(self.call.args), *lists]
        return {word for key in keys for word in fold(spaced(key)).split()}

    def rivals(self, mention: Mention) -> bool:
        """Whether the mention names a record of the kind that this call was about."""
        text = mention.text
        if _DATE_OR_DECIMAL.fullmatch(text):
            return False
        if mention.last_digits:
            return any(
                _CARD_KEY.search(key) and name.isdigit() and len(name) in (4, 16) for key, name in self.ids
            )
        for key, name in self.ids:
            if mention.label and mention.label in key.split():
                return True
            if shape_of(text) == shape_of(name) and (len(text) > 2 or mention.labelled):
                return True
            if mention.labelled and text.isdigit() and name.isdigit():
                return True
        return False

    def repeats(self, other: "CallRecord") -> bool:
        """Whether this call asked again for what the other did."""
        return self.call.name == other.call.name and self.id_names == other.id_names

    def covers(self, mention: Mention) -> bool:
        if mention.last_digits and any(name.endswith(mention.text) for _, name in self.ids):
            return True
        if mention.text in self.id_names or mention.text in self.names:
            return True
        digits = DIGITS.findall(mention.text)
        return len(digits) == 1 and digits[0] in self.id_names
