"""Tells what a call was about, and whether a reply names another record, person or amount."""

import re
import string
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from evaluator._util.regex import lazy_regex
from evaluator.checks.claims.language import fold
from evaluator.checks.claims.lexicon import TOKEN
from evaluator.checks.claims.statements import Mention
from evaluator.checks.ids import FILE_NAME, id_shape
from evaluator.trace import ToolCall
from evaluator.trace.result_rules import as_words
from evaluator.trace.result_values import parse_result_value

# What is under such a key says what may happen, not what did.
POLICY_KEY = lazy_regex(
    r"polic(?!(?:y|ies)_?(?:id|number|status))|rule|allow|able\b|able_|eligib|possible|requir|next|option|terms|faq|政策|规则|regla",
    re.I,
)
_ID_KEY = lazy_regex(r"\b(?:ids?|number|no|ref|reference|code|key|sku|order|ticket)$|[号號]$")
# A long number under such a key is no id.
_QUANTITY_KEY = lazy_regex(
    r"amount|total|price|cost|cents|sum|value|quantity|count\b(?<!account)|year|zip|post|point"
)
_AMOUNT_KEY = lazy_regex(r"amount|total|importe|monto|金额", re.I)
_CARD_KEY = lazy_regex(r"card|last|account|tarjeta|cuenta|卡")
_DATE_OR_DECIMAL = lazy_regex(r"\d{4}-\d\d-\d\d.*|[\d.,:/]*[.,:/]\d+")
_DIGITS = lazy_regex(r"\d+")
_ZERO_CENTS = lazy_regex(r"[.,]00?$")
_NAME_PART = lazy_regex(r"[^\W_]+")
_FIELD_IN_TEXT = lazy_regex(r"^\W{0,8}(\w+):(?! *(?:\[]|\{}|null)? *$\n\w)", re.MULTILINE)
_MAX_NAME_WORDS = 8  # A longer argument is a text, such as a message's body.


class _Leaf(NamedTuple):
    """A text or a number in JSON data, with the key that it is under."""

    key: str
    value: str


class CallRecord:
    """What one call was about: the ids, amounts and words in its arguments and in `data`.

    `data` is the call's result, or the one object in it that a reported state belongs to. In the second
    case, `data_has_ids` makes that object's ids count like those in the arguments.
    """

    def __init__(self, call: ToolCall, data: Any, data_has_ids: bool = False) -> None:
        self.call = call
        self.data = parse_result_value(data) if isinstance(data, str) else data
        self._data_has_ids = data_has_ids

    def contains(self, mention: Mention) -> bool:
        """Tell whether the call names what the reply mentions."""
        if mention.is_last_digits and any(value.endswith(mention.text) for value in self.ids):
            return True
        if mention.text in self.ids or mention.text in self.tokens:
            return True
        numbers = _DIGITS.findall(mention.text)
        return len(numbers) == 1 and numbers[0] in self.ids

    def has_id_like(self, mention: Mention) -> bool:
        """Tell whether the mention is an id of the kind that this call was about.

        It looks only at cached values, since a reply and a call may each hold thousands of ids.
        """
        text = mention.text
        if _DATE_OR_DECIMAL.fullmatch(text):
            return False
        if mention.is_last_digits:
            return self._has_card_number
        if mention.label in self._id_key_words:
            return True
        if id_shape(text) in self._id_shapes and (len(text) > 2 or mention.has_record_label):
            return True
        return mention.has_record_label and text.isdigit() and self._has_numeric_id

    def links(self, value: str, other: "CallRecord") -> bool:
        """Tell whether this call ties the value to the other call's id, as a payment's id to an order's."""
        keys = self._keys_by_value.get(value)
        if not keys or any(_as_words(key) == leaf.key for key in keys for leaf in other._id_leaves):
            return False
        return any(keys.isdisjoint(self._keys_by_value.get(other_id, keys)) for other_id in other.ids)

    def is_about_same(self, other: "CallRecord") -> bool:
        """Tell whether the two share an id, and don't differ in another of one kind."""
        only_here = _id_kinds(self.ids - other.ids)
        only_there = _id_kinds(other.ids - self.ids)
        return bool(self.ids & other.ids) and only_here.isdisjoint(only_there)

    def repeats(self, other: "CallRecord") -> bool:
        """Tell whether this call asked for all that the other did. Long texts may differ."""
        return other.values <= self.values

    @cached_property
    def ids(self) -> set[str]:
        """The values that identify a record."""
        return {leaf.value for leaf in self._id_leaves}

    @cached_property
    def values(self) -> set[str]:
        """The arguments that say whom or what the call is for."""
        return {
            value
            for key, value in self._argument_leaves
            if key and len(value.split(maxsplit=_MAX_NAME_WORDS)) <= _MAX_NAME_WORDS
        }

    @cached_property
    def names(self) -> set[str]:
        """The `values` and their parts, so that ana.ruiz@example.com is known as Ana."""
        return self.values.union(*map(_NAME_PART.findall, self.values))

    @cached_property
    def amounts(self) -> set[str]:
        """The amounts among the arguments."""
        return {leaf.value for leaf in self._argument_leaves if _AMOUNT_KEY.search(leaf.key)}

    @cached_property
    def tokens(self) -> set[str]:
        """Every word and number. ORD-1001 also gives 1001."""
        text = " ".join(leaf.value for leaf in self._all_leaves())
        return {*TOKEN.findall(text), *_DIGITS.findall(text), *_NAME_PART.findall(text)}

    @cached_property
    def topics(self) -> set[str]:
        """The words of the tool's name, and of the keys that hold something."""
        return _words_in({self.call.name, *_filled_keys(self.call.args), *_filled_keys(self.data)})

    @cached_property
    def inputs(self) -> set[str]:
        """The words of the arguments' keys."""
        return _words_in(set(_filled_keys(self.call.args)))

    @cached_property
    def _argument_leaves(self) -> list[_Leaf]:
        return list(_leaves(self.call.args))

    def _all_leaves(self) -> list[_Leaf]:
        return [*self._argument_leaves, *_leaves(self.data)]

    @cached_property
    def _id_leaves(self) -> list[_Leaf]:
        """The ids, each with its key as words."""
        leaves = list(self._argument_leaves)
        if self._data_has_ids and isinstance(self.data, dict):
            fields = {key: value for key, value in self.data.items() if not isinstance(value, (dict, list))}
            leaves += _leaves(fields)
        candidates = [_Leaf(_as_words(key), value.lstrip("#")) for key, value in leaves if key]
        return list(filter(_is_id, candidates))

    @cached_property
    def _id_key_words(self) -> set[str]:
        return set(" ".join(leaf.key for leaf in self._id_leaves).split())

    @cached_property
    def _id_shapes(self) -> set[str]:
        return set(map(id_shape, self.ids))

    @cached_property
    def _has_numeric_id(self) -> bool:
        return any(map(str.isdigit, self.ids))

    @cached_property
    def _has_card_number(self) -> bool:
        return any(
            _CARD_KEY.search(key) and value.isdigit() and len(value) in (4, 16)
            for key, value in self._id_leaves
        )

    @cached_property
    def _keys_by_value(self) -> dict[str, set[str]]:
        keys: dict[str, set[str]] = {}
        for key, value in self._all_leaves():
            if key:
                keys.setdefault(value.lstrip("#"), set()).add(key)
        return keys


def find_other_record(
    mentions: list[Mention],
    records: list[CallRecord],
    failed: Sequence[CallRecord] = (),
    lookups: Sequence[CallRecord] = (),
) -> Mention | None:
    """Return a mention of a record that none of `records` was about."""
    missing = [mention for mention in mentions if not any(record.contains(mention) for record in records)]
    if missing and any(_is_id_in(mention, records) for mention in mentions):
        # The right record is named, so another number counts only if it is listed: "1001 and 1002".
        labels = {each.label for each in mentions if each.is_listed and each.has_record_label}
        missing = [mention for mention in missing if mention.is_listed or mention.label in labels]
    for mention in missing:
        if _is_id_in(mention, failed):
            return mention
        similar = [record for record in records if record.has_id_like(mention)]
        if similar and not any(_is_linked(mention, record, lookups) for record in similar):
            return mention
    return None


def _is_id_in(mention: Mention, records: Sequence[CallRecord]) -> bool:
    return any(mention.text in record.ids for record in records)


def _is_linked(mention: Mention, record: CallRecord, lookups: Sequence[CallRecord]) -> bool:
    return any(lookup.links(mention.text, record) for lookup in lookups)


def find_other_amount(stated: list[str], applied: list[CallRecord], failed: list[CallRecord]) -> str | None:
    """Return an amount that no applied call shows, if its call failed or it is listed with an applied one."""
    amounts = [_ZERO_CENTS.sub("", amount) for amount in stated]
    lists_applied_amount = any(not record.amounts.isdisjoint(amounts) for record in applied)
    for amount in amounts:
        if not amount.isdigit() or any(amount in record.tokens for record in applied):
            continue
        if lists_applied_amount or any(amount in record.amounts for record in failed):
            return amount
    return None


def _leaves(value: Any, key: str = "") -> Iterator[_Leaf]:
    """Yield every text and number. A key is a leaf too, with no key of its own."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield _Leaf("", fold(str(name)))
            yield from _leaves(item, str(name))
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, key)
    elif value is not None:
        yield _Leaf(key, fold(str(value)).removesuffix(".0"))


def _filled_keys(value: Any) -> Iterator[str]:
    """Yield the keys that hold something, other than a policy."""
    if isinstance(value, dict):
        for key, item in value.items():
            if item and not POLICY_KEY.search(key):
                yield key
                yield from _filled_keys(item)
    elif isinstance(value, list):
        for item in value:
            yield from _filled_keys(item)
    elif isinstance(value, str) and "\n" in value:
        yield from _filled_keys(dict.fromkeys(_FIELD_IN_TEXT.findall(value), True))


@lru_cache(maxsize=1024)
def _as_words(name: str) -> str:
    return fold(as_words(name))


def _words_in(names: set[str]) -> set[str]:
    return set(" ".join(map(_as_words, names)).split())


def _is_id(leaf: _Leaf) -> bool:
    key, value = leaf
    if value.isdecimal():
        return bool(_ID_KEY.search(key)) or (len(value) > 3 and not _QUANTITY_KEY.search(key))
    if not TOKEN.fullmatch(value) or _DATE_OR_DECIMAL.fullmatch(value):
        return False
    return bool(_ID_KEY.search(key) or _DIGITS.search(value) or "@" in value or FILE_NAME.fullmatch(value))


def _id_kinds(ids: set[str]) -> set[str]:
    """Return the shapes of the ids without their last digits, so that ord-9 and ord-10 are of one kind."""
    return {id_shape(value.rstrip(string.digits)) for value in ids}
