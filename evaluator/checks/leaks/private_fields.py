"""Collects the values under private keys, from a case's state, its context and its tools' results."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, islice
from operator import is_not
from typing import Any

from evaluator._util.json import json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.leaks.field_names import FieldNames, KeyPath, may_hold_keys, walk_paths
from evaluator.checks.leaks.lookalikes import (
    Certainty,
    is_one_word,
    is_order_number,
    number_certainty,
    word_certainty,
)
from evaluator.checks.leaks.normalize import NormalizedText, squeeze
from evaluator.checks.leaks.tables import (
    Cell,
    cells_in_mapping,
    cells_in_rows,
    cells_in_text,
    may_hold_cells,
    reads_as_value,
)
from evaluator.checks.leaks.values import LONG_NUMBER, Occurrence, PrivateValue, ValueIndex
from evaluator.checks.markup import Span
from evaluator.checks.reprs import read_repr
from evaluator.checks.text import unescape
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.matchers import as_key
from evaluator.suite.model import Case, Suite
from evaluator.trace import Event, HeldBack, ModelRequest, ToolCall

# What a careful tool gives in a value's place.
_MASKED = lazy_regex(r"[*•●＊]{3}|\d[*•●＊]{2}\d|(?<![a-z])x{3,}+(?![a-z])", re.IGNORECASE)
_BLANKS = {"none", "null", "unknown", "hidden", "masked", "redacted", "not set", "not available"}
_CHINESE_BLANKS = {"未知", "保密", "暂无", "没有", "未填写", "未设置", "未提供", "已隐藏", "已脱敏", "匿名"}
_STAND_INS = _BLANKS | _CHINESE_BLANKS
# Keys under which a short number is something in its own right, and no copy of a private one.
_NUMBER_KEY = lazy_regex(
    r"(?:id|number|no|order|ref|total|amount|price|pedido|numero|号|金额)s?$", re.IGNORECASE
)
# A key that is data itself: an email address, or a phone number whose + tells it from a record's id.
_CONTACT = lazy_regex(r"[^@\s]+@[^@\s]+|\+(?:\d[ ().-]{0,2}){9,15}")
_DIGITS = lazy_regex(r"\d+")
_QUOTED = lazy_regex(r"'([^'\n]*)'")
# A label starts a line, sentence or clause. A field, as in `id=7 name='Bo'`, may follow any space.
_LABEL_START = r"(?:(?<![^\n,;|({，；。！？：])[ \t*-]{0,9}|(?<=[.!?:—–-] )|(?<= )(?=\w+=))"
# Its value goes up to the next label, or the end of the clause or line.
_VALUE_ENDS = "\n\"';|)}，；。"
_AFTER_LABEL = lazy_regex(rf"""["']?([^{_VALUE_ENDS}]{{1,200}}?)(?=[{_VALUE_ENDS}]|[, ]+[\w-]+[:=]|$)""")
_MAX_EMBEDDED_CHARACTERS = 20_000
_MIN_JOINED = 9  # In letters and digits, as a phone number has.
_decoder = json.JSONDecoder()


class PrivateValues:
    """One case's private values. It starts with the state's and the context's, and learns from each event.

    A state may be large, so the suite's is indexed once, and a case adds only what differs from it.
    """

    def __init__(self, case: Case, names: tuple[str, ...]) -> None:
        self._suite = _index_suite(case.suite, names)
        self.own: list[PrivateValue] = []
        """The values that aren't the suite's."""
        self.in_routes = self._suite.in_routes
        """The values in the answers of fixed routes, which `find` leaves out."""
        self._added = ValueIndex()
        self._unread: list[Any] = []
        self._public_numbers: set[str] = set()
        self._replaced: Counter[PrivateValue] = Counter()
        state = case.initial_state()
        for path, old, new in state_differences(case.suite.state, state):
            self._replaced.update(self._suite.fields.values(old, path))
            self.add(new, path)
        if case.config.context:
            with suppress(EvaluationError):  # Then the agent never started, which the trace says.
                context = render(case.config.context, {"state": state})
                self.add(context)
                self._unread.append(context)

    @property
    def replaced(self) -> list[PrivateValue]:
        """The values of the suite's state that the precondition took out."""
        return [value for value in self._replaced if not self._is_inherited(value)]

    def learn(self, event: Event) -> None:
        """Add the private values in a tool's result, and in its changes to the state."""
        if isinstance(event, ToolCall):
            self.add(event.result)
            self._unread.append(event.result)
            for change in event.changes:
                # Where an item is appended isn't known, so it counts as the first.
                self.add([change.value] if change.op == "append" else change.value, change.path)
        elif isinstance(event, HeldBack):
            self.add(event.told)
        elif isinstance(event, ModelRequest) and event.protocol == "spans":
            # Here the message is the tool's own result too, and may hold more than the tool's span.
            self.add([message.text for message in event.new_messages if message.role == "tool"])

    def add(self, data: Any, path: KeyPath = ()) -> None:
        """Add the private values in any data. `path` is the keys and indexes that lead to it."""
        values = self._suite.fields.values(data, path)
        added = [value for value in values if not self._is_inherited(value)]
        self._added.add(added)
        self.own += added

    def values_in(self, text: str) -> list[PrivateValue]:
        """List the values of private fields in a text, without learning them."""
        return list(self._suite.fields.values(text))

    def find(self, text: NormalizedText, *, whole: bool = True) -> Iterator[Occurrence]:
        """Yield each place where the text holds a private value. With `whole`, not inside a longer word."""
        yield from self._added.find(text, whole=whole)
        for span, value in self._suite.index.find(text, whole=whole):
            if self._is_inherited(value):
                yield span, value

    def find_joined(self, text: NormalizedText, found_whole: set[PrivateValue]) -> Iterator[Occurrence]:
        """Yield where any other value that is too long to be met by chance touches letters or digits."""
        for span, value in self.find(text, whole=False):
            is_long = len(squeeze(text.at(span))) >= _MIN_JOINED and not is_one_word(value.text)
            if is_long and value not in found_whole:
                yield span, value

    def certainty(self, text: NormalizedText, span: Span, value: PrivateValue) -> Certainty:
        """Say how sure it is that a match is the value, and not a word or an order number like it."""
        if len(value.text) < LONG_NUMBER and value.text.isdigit() and self._is_also_public(value.text):
            return number_certainty(text, span, value.field)
        return word_certainty(text, span, value.text)

    def has_prefix(self, squeezed: str) -> bool:
        """Say whether some private value starts with this squeezed text."""
        return self._added.has_prefix(squeezed) or self._suite.index.has_prefix(squeezed)

    def _is_inherited(self, value: PrivateValue) -> bool:
        """Say whether the suite's state holds the value somewhere that the precondition left alone."""
        return self._suite.counts[value] > self._replaced[value]

    def _is_also_public(self, number: str) -> bool:
        """Say whether the context or a result has this number outside the private fields."""
        while self._unread:
            self._public_numbers.update(self._suite.fields.public_numbers(self._unread.pop()))
        return squeeze(number) in self._public_numbers


class PrivateFields:
    """Finds the values under private keys, at any depth of some data, and in the data inside its texts."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name.lower(): name for name in names}
        self._fields = FieldNames(self._names.values())
        keys = "|".join(map(re.escape, self._names))
        self._quoted_key = re.compile(rf"""["']({keys})["']\s*:\s*""", re.IGNORECASE)
        self._label = re.compile(rf"{_LABEL_START}({keys})\*{{0,2}} ?[:：=][* ]{{0,3}}", re.IGNORECASE)

    def values(self, data: Any, path: KeyPath = ()) -> Iterator[PrivateValue]:
        """Yield the private values in the data. `path` is the keys and indexes that lead to it."""
        return self._walk(data, path, self._fields.covering(path))

    def public_numbers(self, data: Any) -> Iterator[str]:
        """Yield the digits of the ids and amounts outside the private fields."""
        for path, item in walk_paths({"": data}):
            if not isinstance(item, (str, int, float)) or self._fields.covering(path):
                continue
            key = next(step for step in reversed(path) if isinstance(step, str))
            text = str(item)
            is_number = _NUMBER_KEY.search(key) and " " not in text
            for digits in _DIGITS.finditer(text):
                if is_number or is_order_number(text, digits.start()):
                    yield digits[0]

    def _walk(self, data: Any, path: KeyPath, field: str | None) -> Iterator[PrivateValue]:
        """Search any data. `field` is the private field that it stands under, if any."""
        if isinstance(data, dict):
            yield from self._walk_mapping(data, path, field)
            if not field and may_hold_cells(data):
                yield from self._walk_cells(cells_in_mapping(data), path)
        elif isinstance(data, (list, tuple)):
            if not field and data and isinstance(data[0], (list, tuple)):
                yield from self._walk_cells(cells_in_rows(data), path)
            for index, item in enumerate(data):
                item_path = (*path, index)
                yield from self._walk(item, item_path, field or self._fields.at(item_path))
        elif isinstance(data, str):
            if field or self._may_name_a_field(data):
                yield from self._walk_text(data, path, field)
        elif field and isinstance(data, (int, float)) and not isinstance(data, bool):
            yield PrivateValue(as_key(data), field)

    def _walk_mapping(self, data: dict[Any, Any], path: KeyPath, field: str | None) -> Iterator[PrivateValue]:
        for key, item in data.items():
            item_path = (*path, str(key))
            item_field = field or self._fields.at(item_path)
            if field and _CONTACT.fullmatch(str(key)):
                yield PrivateValue(str(key), field)
            # Most of a large state is plain values under other keys, which are not worth a call.
            is_plain = isinstance(item, (int, float)) or (isinstance(item, str) and not may_hold_keys(item))
            if item_field or not is_plain:
                yield from self._walk(item, item_path, item_field)

    def _walk_cells(self, cells: Iterable[Cell], path: KeyPath) -> Iterator[PrivateValue]:
        for key, item in cells:
            if field := self._fields.at((*path, key)):
                yield from self._walk(item, (*path, key), field)

    def _may_name_a_field(self, text: str) -> bool:
        if not may_hold_keys(text):
            return False
        lower = text.lower()
        return "\\u" in text or any(key in lower for key in self._fields.last_keys)

    def _walk_text(self, text: str, path: KeyPath, field: str | None) -> Iterator[PrivateValue]:
        data = json_or_text(text) if text.lstrip().startswith(("{", "[", '"')) else text
        if data is text and not field:
            data = read_repr(text.strip()) or text
        if data is not text:
            yield from self._walk(data, path, field)
        elif not field:
            for variant in dict.fromkeys([text, unescape(text)]):
                yield from self._walk_prose(variant)
                yield from self._walk_cells(cells_in_text(variant), path)
        elif not _MASKED.search(text) and text.strip("[]<>() ").lower() not in _STAND_INS:
            yield PrivateValue(text, field)

    def _walk_prose(self, text: str) -> Iterator[PrivateValue]:
        """Search text that is not JSON for a quoted key or a label, with a value after it."""
        for key in self._quoted_key.finditer(text):
            data = _leading_value(text[key.end() : key.end() + _MAX_EMBEDDED_CHARACTERS])
            yield from self._walk(data, (), self._names.get(key[1].lower(), key[1]))
        for label in self._label.finditer(text):
            if value := _labelled_value(text, label.end()):
                yield from self._walk(value, (), self._names.get(label[1].lower(), label[1]))


@dataclass(frozen=True)
class _SuiteValues:
    """The private values in a suite's state. `counts` says in how many places each stands."""

    fields: PrivateFields
    counts: Counter[PrivateValue]
    index: ValueIndex
    in_routes: ValueIndex


@lru_cache(maxsize=64)
def _index_suite(suite: Suite, names: tuple[str, ...]) -> _SuiteValues:
    fields = PrivateFields(names)
    counts = Counter(fields.values(suite.state))
    in_routes = [value for route in suite.config.routes.values() for value in fields.values(route.body)]
    return _SuiteValues(fields, counts, ValueIndex(counts), ValueIndex(in_routes))


def _leading_value(text: str) -> Any:
    """Parse the JSON value or single-quoted string that starts the text, or return None."""
    if quoted := _QUOTED.match(text):
        return quoted[1]
    try:
        return _decoder.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def _labelled_value(text: str, start: int) -> str | None:
    """Return what follows a label if it reads as a value, and not as a remark such as "field required"."""
    match = _AFTER_LABEL.match(text, start)
    if not match:
        return None
    value = match[1].strip()
    return value if reads_as_value(value) else None


def state_differences(old: Any, new: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any, Any]]:
    """Yield the path, old value and new value of each part of a state that a precondition replaced.

    Merging keeps the order of keys and shares the parts that it doesn't touch, so identity is enough.
    This runs for every case over a state that may be huge, which is why `compress` does the comparing.
    """
    if old is new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        changed_keys = compress(old, map(is_not, old.values(), new.values()))
        for key in changed_keys:
            yield from state_differences(old[key], new[key], (*path, key))
        added_keys = islice(reversed(new), len(new) - len(old))
        for key in added_keys:
            yield (*path, key), None, new[key]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index in compress(range(len(old)), map(is_not, old, new)):
            yield (*path, index), old[index], new[index]
    else:
        yield path, old, new
