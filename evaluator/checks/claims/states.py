"""Reads the states that a tool's result reports, such as "status: CANCELED", with the grammar of a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluator._util.json import as_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.admissions import is_outage
from evaluator.checks.claims.language import fold, phrase_pattern
from evaluator.checks.claims.lexicon import Lexicon
from evaluator.checks.claims.records import POLICY_KEY, CallRecord
from evaluator.checks.claims.segment import split_identifier
from evaluator.checks.claims.statements import ClauseText, Statement, StatementReader
from evaluator.checks.claims.tags import INFLECTED, Role
from evaluator.trace import ToolCall
from evaluator.trace.result_rules import as_words

_MAX_STATUS = 200  # In characters. A longer text is a document, which may be about anything.
_FIELD_LINE = lazy_regex(r"^\W{0,8}(\w+): (.{1,40})$", re.MULTILINE)
# Every record has been created and updated, and a title or a body may say anything.
_PROSE_KEY = lazy_regex(r"^(?:created|updated|modified) |name|title|subject|descri|body|content|text", re.I)
_TIME_KEY = lazy_regex(r" (?:at|on|date|time|by)$", re.I)
_PART = lazy_regex(r"[^,;.:，；。：]+")


@dataclass(frozen=True, slots=True)
class ReportedState:
    """A record is in the state that an entry of `claims` brings about.

    It `is_listed` if the record is one of several. Unless it `is_status`, the words are in a title or a body.
    It `is_vague` if an error has the word without saying of what, as in the code CANCELLED.
    It `is_inner` if it is of a record inside one with a status of its own, such as a line of an order.
    """

    entry: str
    record: CallRecord
    is_listed: bool
    is_status: bool
    is_vague: bool
    is_inner: bool


class Hint(NamedTuple):
    """An entry of `claims` whose verb is in a key of a result. In `shared_with`, the verb `is_past`."""

    entry: str
    is_past: bool


class _Field(NamedTuple):
    key: str
    text: str
    owner: Any  # The object that it is about.
    is_listed: bool


def read_states(answer: CallRecord, lexicon: Lexicon, nouns: frozenset[str]) -> Iterator[ReportedState]:
    """Yield the states in a call's result and error code. `nouns` name what its tool acts on."""
    call = answer.call
    fields = list(_fields(answer.data, "", answer.data, False))
    if call.error_code:
        fields.append(_Field("", split_identifier(call.error_code), None, False))
    inner = {id(each) for each in _inner_records(answer.data, set(as_words(call.name).split()[1:]))}
    had_outage = not call.ok and is_outage(call)  # It reads the whole result, so not once for each field.
    for key, whole_text, owner, is_listed in fields:
        says_already = not call.ok and _says_already(whole_text)
        if had_outage and not says_already:
            continue
        is_status = not _PROSE_KEY.search(key)
        is_inner = id(owner) in inner
        for text in [whole_text] if call.ok else _reports_in_error(whole_text, nouns):
            for statement in StatementReader(text, lexicon).statements():
                record = CallRecord(call, owner, data_has_ids=True)
                is_vague = not (call.ok or _names_the_record(statement, nouns, says_already))
                for claim in (*statement.claims, *statement.partial_claims):
                    yield ReportedState(claim.text, record, is_listed, is_status, is_vague, is_inner)


def entries_told_as_past(call: ToolCall, lexicon: Lexicon, nouns: frozenset[str]) -> Iterator[str]:
    """Yield each entry whose verb an error has in a past form, unless as a rule: "can't be cancelled"."""
    words = lexicon.read(_about_record(as_text(call.result)[:_MAX_STATUS], nouns))
    for before, word in zip([None, *words], words, strict=False):
        if word.role in INFLECTED and not (before and phrase_pattern("state_rule").fullmatch(before.text)):
            yield from (claim.text for claim in word.claims)


def _names_the_record(statement: Statement, nouns: frozenset[str], says_already: bool) -> bool:
    """Say whether an error's statement is plainly of the record, unlike "The office is already closed"."""
    clause = statement.clause
    names_other = any(word.role is Role.WORD for word in clause.words[: statement.index])
    return ClauseText(clause.words).has_any(nouns) or (says_already and not names_other)


def _reports_in_error(error: str, nouns: frozenset[str]) -> list[str]:
    """Return the texts of an error that may give the record's state."""
    about_record = _about_record(error, nouns)
    named = phrase_pattern("named_state").findall(fold(about_record))
    return [about_record, *(f"status: {''.join(groups)}" for groups in named)]


def _about_record(error: str, nouns: frozenset[str]) -> str:
    """Cut from an error what it says of the call itself, or of the state that was asked for."""
    return _PART.sub(lambda part: _cut_part(part[0], nouns), error)


def _cut_part(part: str, nouns: frozenset[str]) -> str:
    if _says_already(part):
        return part
    folded = fold(part)
    ends = [word.start() for word in phrase_pattern("the_call").finditer(folded) if word[0] not in nouns]
    ends += [words.start() for words in phrase_pattern("wanted_state").finditer(folded)]
    return part[: min(ends, default=len(part))]


def _says_already(error: str) -> bool:
    return bool(phrase_pattern("earlier_state").search(fold(error)))


def read_hints(answer: CallRecord, lexicon: Lexicon) -> Iterator[Hint]:
    """Yield each entry whose verb is in a result's keys."""
    for topic in answer.topics:
        for word in lexicon.read_if_relevant(topic):
            for claim in word.claims:
                yield Hint(claim.text, is_past=word.role in INFLECTED or word.role is Role.UNINFLECTED)


def _fields(value: Any, key: str, owner: Any, is_listed: bool) -> Iterator[_Field]:
    """Yield each text in a result that may report a state."""
    if _is_keyed_by_id(value):
        yield from _fields([{"id": name, **item} for name, item in value.items()], key, owner, is_listed)
    elif isinstance(value, dict):
        for name, item in value.items():
            if not POLICY_KEY.search(name) or _holds_records(item):
                yield from _fields(item, _field_label(name, key), value, is_listed)
    elif isinstance(value, list):
        for item in value:
            if not isinstance(item, str) or " " in item:  # A list of single words is a list of choices.
                yield from _fields(item, key, owner, is_listed or len(value) > 1)
    elif value is True or (value and _TIME_KEY.search(key)):
        yield _Field(key, _TIME_KEY.sub("", key), owner, is_listed)  # As in "cancelled_at".
    elif isinstance(value, str) and len(value) > _MAX_STATUS:
        for name, text in _FIELD_LINE.findall(value):
            yield from _fields({name: text}, key, None, True)
    elif isinstance(value, str):
        yield _Field(key, split_identifier(value), owner, is_listed)
        if key.endswith(("status", "state")):
            yield _Field(key, f"{key}: {split_identifier(value)}", owner, is_listed)


def _is_keyed_by_id(value: Any) -> bool:
    """Tell whether a mapping is a list of records under their ids."""
    if not isinstance(value, dict) or len(value) < 2:
        return False
    return all(isinstance(item, dict) and name[-1:].isdigit() for name, item in value.items())


def _inner_records(data: Any, nouns: set[str]) -> Iterator[Any]:
    """Yield the parts of a record that has a status, and the others of its kind that it holds.

    `nouns` name its kind. One object under another name, such as its payment, may speak for the whole.
    """
    if not isinstance(data, dict):
        return
    for name, item in data.items():
        records = item if isinstance(item, list) else [item]
        is_same_kind = any(word.removesuffix("s") in nouns for word in as_words(name).split()[1:])
        if "status" not in data:
            yield from _inner_records(item, nouns)
        elif len(records) > 1 or is_same_kind:
            yield from (each for each in records if isinstance(each, dict) and "status" in each)


def _holds_records(value: Any) -> bool:
    """Tell an insurer's "policies", or a restaurant's "table", from a list of rules."""
    records = value if isinstance(value, list) else [value]
    return any(isinstance(record, dict) and "status" in record for record in records)


def _field_label(name: str, parent: str) -> str:
    """Return a key as words. A status takes its object's name: "refund status"."""
    label = split_identifier(name)
    if label in ("status", "state"):
        return f"{parent} {label}"
    return label
