"""Warns of patterns for a text whose outcome no text changes, or that no prose could meet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source
from evaluator.suite.lint.texts import find_regex_mistake, joined_phrases
from evaluator.suite.matchers import ORDERINGS, as_list, as_number
from evaluator.suite.source import find_source

_LOOKS_LIKE_REGEX = re.compile(
    r"\\[dws][+*{]|\\b\w+\\b|\w\.[*+]\w|\[(?:0-9|a-z|A-Z)|\(\?[i:]|^\w+(?:\|\w+)+$|^/[^/]+/[gimsu]{1,2}$"
)


@dataclass(frozen=True)
class _Operator:
    """One operator in `pattern`. `must_match` takes each `$not` around it into account."""

    name: str
    operand: Any
    pattern: dict[str, Any]
    must_match: bool
    source: Source


def text_pattern_warnings(pattern: Any, key: str, must_match: bool, source: Source) -> Iterator[Diagnostic]:
    """Warn of one entry under a key of `expected`, which says whether the entry `must_match` the text."""
    if not isinstance(pattern, dict):
        if not must_match:
            yield from _forbidden_phrase_warnings(pattern, key, source)
        return
    for operator in _operators(pattern, must_match, source):
        reason = _why_constant(operator)
        if not reason and not operator.must_match:
            reason = _why_never_in_prose(operator)
        if reason:
            yield Diagnostic(operator.source, f'under "{key}", {reason}.')
        elif operator.name in ("$any_of", "$not") and not operator.must_match:
            for phrase in as_list(operator.operand):
                yield from _forbidden_phrase_warnings(phrase, key, operator.source)


def prose_hint(pattern: Any, wanted: bool) -> str:
    """Return the end of a finding about a pattern that no prose could satisfy, or else nothing.

    `wanted` says whether the pattern had to match.
    """
    for operator in _operators(pattern, wanted, UNKNOWN_SOURCE):
        if operator.must_match and (reason := _why_never_in_prose(operator)):
            return f". Note that {reason}"
    return ""


def _forbidden_phrase_warnings(phrase: Any, key: str, source: Source) -> Iterator[Diagnostic]:
    """Warn of a forbidden phrase that looks like a list or a regex. A required one fails the case instead."""
    yield from joined_phrases(phrase, key, source)
    if isinstance(phrase, str) and _LOOKS_LIKE_REGEX.search(phrase):
        yield Diagnostic(
            source,
            f'under "{key}", {brief(phrase, 60)} is looked for letter by letter. Write it under $regex, '
            "or under $contains if that is meant.",
        )


def _operators(pattern: Any, must_match: bool, source: Source) -> Iterator[_Operator]:
    """Yield the operators that apply to the text itself, also those inside `$not` and `$any_of`."""
    if not isinstance(pattern, dict):
        return
    for name, operand in pattern.items():
        operand_source = find_source(pattern, name, source)
        if name == "$not":
            yield _Operator(name, operand, pattern, not must_match, operand_source)
            yield from _operators(operand, not must_match, operand_source)
            continue
        yield _Operator(name, operand, pattern, must_match, operand_source)
        if name == "$any_of":
            for alternative in as_list(operand):
                yield from _operators(alternative, must_match, operand_source)


def _why_constant(operator: _Operator) -> str | None:
    """Return why an operator says nothing about what is in a text, without a full stop, or None."""
    name = operator.name
    operand = operator.operand
    if name == "$absent":
        which = "no" if operand else "every"
        return (
            f'"$absent: {as_text(operand)}" holds for {which} text, since it tests for a key. '
            "To forbid a phrase, write the phrase itself under response_should_not_include "
            "or model_should_not_see"
        )
    if name == "$regex" and (
        mistake := find_regex_mistake(as_text(operand), may_be_path=operator.must_match)
    ):
        return f"the $regex {brief(operand, 60)} {mistake}"
    if (name in ("$contains", "$not") and operand == "") or (name == "$any_of" and "" in as_list(operand)):
        return f"{name} has an empty phrase, which is in every text. Fill it in, or remove it"
    if name in ORDERINGS and as_number(operand) is None and "$regex" not in operator.pattern:
        return (
            f"{name} compares the whole text with {brief(operand, 60)} in alphabetical order, and looks for "
            "no date in it. Use $regex instead, or beside it to say what the whole text looks like"
        )
    return None


def _why_never_in_prose(operator: _Operator) -> str | None:
    """Return why an operator can't match a sentence, without a full stop, or None."""
    name = operator.name
    if "$regex" in operator.pattern:  # It says what the text is, if not a sentence.
        return None
    if name in ORDERINGS and as_number(operator.operand) is not None:
        return (
            f"{name} holds only if the whole text is one number, and never for a number in a sentence. "
            "Test the number in a call's args or in final_state. If the text is only a number, "
            "say so with a $regex beside it"
        )
    if name == "$unordered" or (name in ("$contains", "$not") and isinstance(operator.operand, list)):
        return (
            f"a list after {name} is compared with a text that is a JSON list, and never matches a sentence. "
            "Give each phrase an entry of its own, or use $any_of. If the text is such a list, "
            "say so with a $regex beside it"
        )
    return None
