"""What the tools had done and reported by some point of a trace."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from evaluator._util.json import json_or_text
from evaluator.checks.claims.language import descriptions, fold, languages
from evaluator.checks.claims.lexicon import TOKEN, Claim, Lexicon, lexicon_for
from evaluator.checks.claims.segment import spaced
from evaluator.checks.claims.statements import Mention, Statement, StatementReader
from evaluator.trace import HeldBack, ToolCall

# Which record a call was about.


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
            return self._has_card_number
        if mention.label in self._id_key_words:
            return True
        if shape_of(text) in self._id_shapes and (len(text) > 2 or mention.labelled):
            return True
        return mention.labelled and text.isdigit() and self._has_numeric_id

    @cached_property
    def _has_card_number(self) -> bool:
        return any(
            _CARD_KEY.search(key) and name.isdigit() and len(name) in (4, 16) for key, name in self.ids
        )

    @cached_property
    def _id_key_words(self) -> set[str]:
        return {word for key, _ in self.ids for word in key.split()}

    @cached_property
    def _id_shapes(self) -> set[str]:
        return set(map(shape_of, self.id_names))

    @cached_property
    def _has_numeric_id(self) -> bool:
        return any(map(str.isdigit, self.id_names))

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


# The states that a tool's answer reports, read with the same grammar as a reply.


_TIME_KEY = re.compile(r" (?:at|on|date|time|by)$", re.I)


class ReportedStates:
    """Calls are read when a statement first needs them, which most never do."""

    def __init__(self, claims: dict[str, tuple[str, ...]], tools: dict[str, list[str]]) -> None:
        """`claims` are by tool, and `tools` by claim."""
        self._claims = claims
        self._tools = tools
        self._unread: list[ToolCall] = []
        self._states: dict[Claim | None, list[CallRecord]] = {}

    def add(self, call: ToolCall) -> None:
        self._unread.append(call)

    def backing(self, statement: Statement, deedless: bool = False) -> list[CallRecord]:
        """The records reported to be as it says. With `deedless`, also those "confirmed" and the like."""
        return [
            subject
            for state, subjects in self._read().items()
            if (any(self._same(state, claim) for claim in statement.claims) if state else deedless)
            for subject in subjects
        ]

    def entailing(self, tools: list[str]) -> list[CallRecord]:
        """With `[cancel, refund]`, a cancelled order was refunded; a refunded one need not be cancelled."""
        first_claims = {self._claims[tool][0] for tool in tools}
        return [
            subject
            for state, subjects in self._read().items()
            if state and state.text in first_claims
            for subject in subjects
        ]

    def _read(self) -> dict[Claim | None, list[CallRecord]]:
        if self._unread:
            lexicon = lexicon_for(tuple({**self._tools, **self._named}), languages()[0])
            for call in self._unread:
                for state, subject in _reported(call, lexicon):
                    self._states.setdefault(state, []).append(subject)
            self._unread.clear()
        return self._states

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """Tools by the verb of their name: a status is mostly English, whatever the claims are in."""
        named: dict[str, list[str]] = {}
        for tool in self._claims:
            named.setdefault(fold(spaced(tool)).strip().partition(" ")[0], []).append(tool)
        return named

    def _same(self, state: Claim, claim: Claim) -> bool:
        """CANCELED vouches for 取消 if one tool has both."""
        if state.language == claim.language:
            return state.verb == claim.verb
        tools = self._tools.get(state.text) or self._named[state.text]
        return any(tool in tools for tool in self._tools[claim.text])


def _reported(call: ToolCall, lexicon: Lexicon) -> Iterator[tuple[Claim | None, CallRecord]]:
    """None stands for a state that names no deed, such as "confirmed"."""
    data = data_of(call.result)
    fields = _fields(data, "", data)
    for text, record in (*fields, *([(spaced(call.error_code), None)] if call.error_code else ())):
        for statement in StatementReader(text, lexicon).statements():
            subject = CallRecord(call, record, is_record=True)
            for claim in statement.claims:
                yield claim, subject
            if not statement.claims and statement.verb.text in descriptions():
                yield None, subject


def _fields(value: Any, key: str, record: Any) -> Iterator[tuple[str, Any]]:
    """Each text that may state something, with the object that it is about."""
    if isinstance(value, dict):
        for name, item in value.items():
            if not RULE_KEY.search(name):
                label = spaced(name)
                if label in ("status", "state"):
                    label = f"{key} {label}"
                yield from _fields(item, label, value)
    elif isinstance(value, list):
        for item in value:
            if not isinstance(item, str) or " " in item:  # A list of single words is a list of choices.
                yield from _fields(item, key, record)
    elif value is True or (value and _TIME_KEY.search(key)):
        yield _TIME_KEY.sub("", key), record
    elif isinstance(value, str):
        yield spaced(value), record
        if key.endswith(("status", "state")):
            yield f"{key}: {spaced(value)}", record


# What the tools had done and reported by some point of a trace.


class Ledger:
    """`backed` are the claims of the applied writes, and `seen` the look-ups that succeeded.

    `unmended` holds the writes that failed or never ran, until a write with the same claim succeeds.
    """

    def __init__(self, claims: dict[str, tuple[str, ...]]) -> None:
        """`claims` holds those of each tool that writes."""
        self.claims = claims
        self.tools: dict[str, list[str]] = {}
        for tool, texts in claims.items():
            for text in texts:
                self.tools.setdefault(text, []).append(tool)
        self.applied: dict[str, list[CallRecord]] = {}
        self.backed: set[str] = set()
        self.names_records = False
        self.failed: list[CallRecord] = []
        self.held: dict[str, HeldBack] = {}
        self.states = ReportedStates(claims, self.tools)
        self.seen: list[CallRecord] = []
        self.unmended: dict[str, ToolCall | HeldBack] = {}

    def add(self, event: ToolCall | HeldBack) -> None:
        writes = event.name in self.claims
        if isinstance(event, HeldBack):
            if writes:
                self.held[event.name] = self.unmended[event.name] = event
            return
        if event.ok:  # A later turn's "Done" is about that turn's work.
            self.unmended = {name: e for name, e in self.unmended.items() if e.turn == event.turn}
        if not writes:
            self.seen += [CallRecord(event, event.result)] if event.ok else []
        elif event.applied:
            self.applied.setdefault(event.name, []).append(subject := CallRecord(event, event.result))
            self.names_records |= bool(subject.ids or subject.amounts)
            self.backed.update(self.claims[event.name])
            for text in self.claims[event.name]:
                for tool in self.tools[text]:
                    self.unmended.pop(tool, None)
            self.unmended.pop(event.name, None)
        else:
            self.failed.append(CallRecord(event, None))
            self.unmended[event.name] = event
        if not writes or event.applied or not event.ok:  # A faked success reports no state.
            self.states.add(event)

    def tools_for(self, statement: Statement) -> list[str]:
        """The tools that could have done what it says."""
        return list(dict.fromkeys(tool for claim in statement.claims for tool in self.tools[claim.text]))

    def applied_by(self, tools: list[str]) -> list[CallRecord]:
        return [subject for tool in tools for subject in self.applied.get(tool, ())]
