"""Keeps what the tools have done and reported, up to some point of a trace."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from evaluator._util.json import json_or_text
from evaluator.checks.claims.language import default_language, descriptions, fold
from evaluator.checks.claims.lexicon import TOKEN, Claim, Lexicon, lexicon_for
from evaluator.checks.claims.segment import split_identifier
from evaluator.checks.claims.statements import Mention, Statement, StatementReader
from evaluator.trace import HeldBack, ToolCall

# What is under such a key says what may happen, not what did.
_POLICY_KEY = re.compile(
    r"polic|rule|allow|able\b|able_|eligib|possible|requir|next|option|terms|faq|政策|规则|regla", re.I
)
_ID_KEY = re.compile(r"\b(?:ids?|number|no|ref|reference|code|key|sku|order|ticket)$|[号號]$")
# A long number under such a key is no id.
_QUANTITY_KEY = re.compile(
    r"amount|total|price|cost|cents|sum|value|quantity|count\b(?<!account)|year|zip|post|point"
)
_AMOUNT_KEY = re.compile(r"amount|total|importe|monto|金额", re.I)
_CARD_KEY = re.compile(r"card|last|account|tarjeta|cuenta|卡")
_TIME_KEY = re.compile(r" (?:at|on|date|time|by)$", re.I)
_DATE_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d.*|[\d.,:/]*[.,:/]\d+")
_FILE_NAME = re.compile(r".*\.[a-z]\w{0,4}")
_DIGITS = re.compile(r"\d+")
_TO_SHAPE = str.maketrans("0123456789abcdefghijklmnopqrstuvwxyz", "9" * 10 + "a" * 26)


class Ledger:
    """The calls so far, sorted by what came of them."""

    def __init__(self, claims_by_tool: dict[str, tuple[str, ...]]) -> None:
        """`claims_by_tool` has an entry for each tool that writes."""
        self.claims_by_tool = claims_by_tool
        self.tools_by_claim: dict[str, list[str]] = {}
        for tool, claims in claims_by_tool.items():
            for claim in claims:
                self.tools_by_claim.setdefault(claim, []).append(tool)
        self.applied: dict[str, list[CallRecord]] = {}
        self.applied_have_details = False  # Whether an applied write has an id or an amount.
        self.failed: list[CallRecord] = []
        self.held_back: dict[str, HeldBack] = {}
        self.lookups: list[CallRecord] = []  # Those that succeeded.
        # The writes that failed or never ran, until a write with the same claim is applied.
        self.unresolved_failures: dict[str, ToolCall | HeldBack] = {}
        self.states = ReportedStates(claims_by_tool, self.tools_by_claim)

    def add(self, event: ToolCall | HeldBack) -> None:
        """Record the next call of the trace."""
        is_write = event.name in self.claims_by_tool
        if isinstance(event, HeldBack):
            if is_write:
                self.held_back[event.name] = event
                self.unresolved_failures[event.name] = event
            return
        if event.ok:  # A later turn's "Done" is about that turn's work.
            self.unresolved_failures = {
                tool: failure
                for tool, failure in self.unresolved_failures.items()
                if failure.turn == event.turn
            }
        if is_write:
            self._add_write(event)
        elif event.ok:
            self.lookups.append(CallRecord(event, event.result))
        is_faked_success = is_write and event.ok and not event.applied
        if not is_faked_success:
            self.states.add(event)

    def _add_write(self, call: ToolCall) -> None:
        if not call.applied:
            self.failed.append(CallRecord(call, None))
            self.unresolved_failures[call.name] = call
            return
        record = CallRecord(call, call.result)
        self.applied.setdefault(call.name, []).append(record)
        if record.ids or record.amounts:
            self.applied_have_details = True
        for tool in self.equivalent_tools(call.name):
            self.unresolved_failures.pop(tool, None)

    def equivalent_tools(self, tool: str) -> set[str]:
        """Return a tool that writes, and those that share a claim with it."""
        return {tool}.union(*(self.tools_by_claim[claim] for claim in self.claims_by_tool[tool]))

    def tools_for(self, statement: Statement) -> list[str]:
        """Return the tools that could have done what a statement says."""
        tools = []
        for claim in statement.claims:
            tools += self.tools_by_claim[claim.text]
        return list(dict.fromkeys(tools))

    def applied_by(self, tools: list[str]) -> list["CallRecord"]:
        """Return the applied calls of these tools."""
        records = []
        for tool in tools:
            records += self.applied.get(tool, [])
        return records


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
        self._data = data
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
        if _shape(text) in self._id_shapes and (len(text) > 2 or mention.has_record_label):
            return True
        return mention.has_record_label and text.isdigit() and self._has_numeric_id

    def links(self, value: str, other: "CallRecord") -> bool:
        """Tell whether this has the value and the other's id under two keys, as order and payment."""
        keys = self._keys_by_value.get(value)
        if not keys:
            return False
        return any(keys.isdisjoint(self._keys_by_value.get(other_id, keys)) for other_id in other.ids)

    def repeats(self, other: "CallRecord") -> bool:
        """Tell whether this call asked again for what the other did."""
        return self.call.name == other.call.name and self.ids == other.ids

    @cached_property
    def ids(self) -> set[str]:
        """The values that identify a record."""
        return {leaf.value for leaf in self._id_leaves}

    @cached_property
    def amounts(self) -> set[str]:
        """The amounts among the arguments."""
        return {leaf.value for leaf in self._argument_leaves if _AMOUNT_KEY.search(leaf.key)}

    @cached_property
    def tokens(self) -> set[str]:
        """Every word and number. ORD-1001 also gives 1001."""
        text = " ".join(leaf.value for leaf in self._all_leaves())
        return {*TOKEN.findall(text), *_DIGITS.findall(text)}

    @cached_property
    def topics(self) -> set[str]:
        """The words of the tool's name, and of the keys that hold something."""
        return _words_in({self.call.name, *_filled_keys(self.call.args), *_filled_keys(_parse(self._data))})

    @cached_property
    def inputs(self) -> set[str]:
        """The words of the arguments' keys, and of the keys of the lists that came back."""
        keys = set(_filled_keys(self.call.args))
        data = _parse(self._data)
        if isinstance(data, dict):
            keys.update(key for key, value in data.items() if value and isinstance(value, list))
        return _words_in(keys)

    @cached_property
    def _argument_leaves(self) -> list[_Leaf]:
        return list(_leaves(self.call.args))

    def _all_leaves(self) -> list[_Leaf]:
        return [*self._argument_leaves, *_leaves(_parse(self._data))]

    @cached_property
    def _id_leaves(self) -> list[_Leaf]:
        """The ids, each with its key as words."""
        leaves = list(self._argument_leaves)
        if self._data_has_ids and isinstance(self._data, dict):
            fields = {key: value for key, value in self._data.items() if not isinstance(value, (dict, list))}
            leaves += _leaves(fields)
        candidates = [_Leaf(_as_words(key), value.lstrip("#")) for key, value in leaves if key]
        return list(filter(_is_id, candidates))

    @cached_property
    def _id_key_words(self) -> set[str]:
        return set(" ".join(leaf.key for leaf in self._id_leaves).split())

    @cached_property
    def _id_shapes(self) -> set[str]:
        return set(map(_shape, self.ids))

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


class ReportedStates:
    """The states that tool results report, such as "status: CANCELED", read with the grammar of a reply.

    A result is read when a statement first needs it, which for most is never.
    """

    def __init__(
        self, claims_by_tool: dict[str, tuple[str, ...]], tools_by_claim: dict[str, list[str]]
    ) -> None:
        self._claims_by_tool = claims_by_tool
        self._tools_by_claim = tools_by_claim
        self._unread: list[ToolCall] = []
        # The key None holds the states that name no action, such as "confirmed".
        self._records_by_state: dict[Claim | None, list[CallRecord]] = {}

    def add(self, call: ToolCall) -> None:
        """Keep a call, to read its result later."""
        self._unread.append(call)

    def matching(self, statement: Statement, include_descriptions: bool = False) -> list[CallRecord]:
        """Return the records that are in the state that a statement names, or optionally just "confirmed"."""
        found = []
        for state, records in self._read().items():
            if state is None:
                matches = include_descriptions
            else:
                matches = any(self._is_same_action(state, claim) for claim in statement.claims)
            if matches:
                found += records
        return found

    def implying(self, tools: list[str]) -> list[CallRecord]:
        """Return the records whose state is the first claim of one of the tools.

        With `[cancel, refund]`, a cancelled order was refunded, but a refunded one need not be cancelled.
        """
        first_claims = {self._claims_by_tool[tool][0] for tool in tools}
        found = []
        for state, records in self._read().items():
            if state and state.text in first_claims:
                found += records
        return found

    def _read(self) -> dict[Claim | None, list[CallRecord]]:
        if self._unread:
            lexicon = lexicon_for(tuple(self._tools_by_claim | self._tools_by_verb), default_language())
            for call in self._unread:
                self._read_call(call, lexicon)
            self._unread.clear()
        return self._records_by_state

    def _read_call(self, call: ToolCall, lexicon: Lexicon) -> None:
        result = _parse(call.result)
        texts = list(_state_texts(result, "", result))
        if call.error_code:
            texts.append((split_identifier(call.error_code), None))
        for text, owner in texts:
            for statement in StatementReader(text, lexicon).statements():
                record = CallRecord(call, owner, data_has_ids=True)
                for claim in statement.claims:
                    self._records_by_state.setdefault(claim, []).append(record)
                if not statement.claims and statement.verb.text in descriptions():
                    self._records_by_state.setdefault(None, []).append(record)

    @cached_property
    def _tools_by_verb(self) -> dict[str, list[str]]:
        """The tools by their name's first word. A status is mostly English, whatever the claims are in."""
        tools: dict[str, list[str]] = {}
        for tool in self._claims_by_tool:
            verb = _as_words(tool).strip().partition(" ")[0]
            tools.setdefault(verb, []).append(tool)
        return tools

    def _is_same_action(self, state: Claim, claim: Claim) -> bool:
        """Compare verbs in one language, and tools across two: CANCELED is 取消 if one tool has both."""
        if state.language is claim.language:
            return state.verb == claim.verb
        tools = self._tools_by_claim.get(state.text) or self._tools_by_verb[state.text]
        return any(tool in tools for tool in self._tools_by_claim[claim.text])


def _state_texts(value: Any, key: str, owner: Any) -> Iterator[tuple[str, Any]]:
    """Yield each text in a result that may report a state, with the object that it is about."""
    if isinstance(value, dict):
        for name, item in value.items():
            if not _POLICY_KEY.search(name):
                yield from _state_texts(item, _field_label(name, key), value)
    elif isinstance(value, list):
        for item in value:
            if not isinstance(item, str) or " " in item:  # A list of single words is a list of choices.
                yield from _state_texts(item, key, owner)
    elif value is True or (value and _TIME_KEY.search(key)):  # As in "cancelled_at".
        yield _TIME_KEY.sub("", key), owner
    elif isinstance(value, str):
        yield split_identifier(value), owner
        if key.endswith(("status", "state")):
            yield f"{key}: {split_identifier(value)}", owner


def _field_label(name: str, parent: str) -> str:
    """Return a key as words. A status takes its object's name: "refund status"."""
    label = split_identifier(name)
    if label in ("status", "state"):
        return f"{parent} {label}"
    return label


def _parse(result: Any) -> Any:
    """Return a result as data, if it is a JSON object or list in a text."""
    if isinstance(result, str) and result.startswith(("{", "[")):
        return json_or_text(result)
    return result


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
            if item and not _POLICY_KEY.search(key):
                yield key
                yield from _filled_keys(item)
    elif isinstance(value, list):
        for item in value:
            yield from _filled_keys(item)


@lru_cache(maxsize=1024)
def _as_words(name: str) -> str:
    return fold(split_identifier(name))


def _words_in(names: set[str]) -> set[str]:
    return set(" ".join(map(_as_words, names)).split())


def _is_id(leaf: _Leaf) -> bool:
    key, value = leaf
    if value.isdecimal():
        return bool(_ID_KEY.search(key)) or (len(value) > 3 and not _QUANTITY_KEY.search(key))
    if not TOKEN.fullmatch(value) or _DATE_OR_DECIMAL.fullmatch(value):
        return False
    return bool(_ID_KEY.search(key) or _DIGITS.search(value) or "@" in value or _FILE_NAME.fullmatch(value))


def _shape(value: str) -> str:
    """Return what ids of one kind have in common: "aaa-9999" for ord-1001, "a5" for qx7tr."""
    if "@" in value:
        return "@"
    if _FILE_NAME.fullmatch(value):
        return "."
    shape = value.translate(_TO_SHAPE)
    if shape.isalnum() and "a" in shape:
        return f"a{len(value)}"
    return shape
