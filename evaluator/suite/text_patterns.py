"""Operators that, on a text, don't test what they seem to."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evaluator.jsontext import as_text, brief
from evaluator.suite.keys.expected import Expected
from evaluator.suite.matching import ORDERINGS, listed
from evaluator.suite.source import Diagnostic, Source, source_of
from evaluator.suite.values import as_number

# Whether each key wants its patterns to hold.
_KEYS = {
    "response_should_include": True,
    "response_should_not_include": False,
    "model_should_see": True,
    "model_should_not_see": False,
}
# Without these, a regular expression that matches no characters matches at the start of any text.
_ASSERTION_OR_COUNT = re.compile(r"[$^{]|\\[AbBZ]|\(\?[=!<(]")


def text_warnings(expected: Expected) -> Iterator[Diagnostic]:
    """Patterns whose outcome no text changes, and those that any prose would satisfy unseen."""
    for key, wanted in _KEYS.items():
        for pattern in getattr(expected, key):
            for part in _parts(pattern, wanted, expected.at(key)) if isinstance(pattern, dict) else ():
                if why := _always_alike(part) or (not part.wanted and _never_in_prose(part)):
                    yield Diagnostic(part.source, f'under "{key}", {why}')
    for block in expected.any_of:
        yield from text_warnings(block)


def prose_hint(pattern: Any, wanted: bool) -> str:
    """The end of a finding about a pattern that no prose could satisfy."""
    whys = (_never_in_prose(part) for part in _parts(pattern, wanted, Source()) if part.wanted)
    why = next(filter(None, whys), None)
    return f". Note that {why.removesuffix('.')}" if why else ""


class _Part(NamedTuple):
    """One operator. `wanted` says whether it must hold, once each `$not` around it is counted."""

    name: str
    operand: Any
    siblings: dict[str, Any]
    wanted: bool
    source: Source


def _parts(pattern: Any, wanted: bool, source: Source) -> Iterator[_Part]:
    for name, operand in pattern.items() if isinstance(pattern, dict) else ():
        here, inner = source_of(pattern, name, source), wanted != (name == "$not")
        yield _Part(name, operand, pattern, inner, here)
        if name in ("$not", "$any_of"):
            for each in listed(operand) if name == "$any_of" else [operand]:
                yield from _parts(each, inner, here)


def _always_alike(part: _Part) -> str | None:
    name, operand = part.name, part.operand
    if name == "$absent":
        return (
            f'"$absent: {as_text(operand)}" holds for {"no" if operand else "every"} text, since it tests '
            "for a key. To forbid a phrase, write the phrase itself under response_should_not_include "
            "or model_should_not_see."
        )
    if name == "$regex" and not _ASSERTION_OR_COUNT.search(text := as_text(operand)) and re.match(text, ""):
        return (
            f"the $regex {brief(operand, 60)} matches every text. "
            "Remove the | * or ? that lets it match no characters."
        )
    if name in ("$contains", "$not", "$any_of") and "" in (
        listed(operand) if name == "$any_of" else [operand]
    ):
        return f"{name} has an empty phrase, which is in every text. Fill it in, or remove it."
    if name in ORDERINGS and as_number(operand) is None and "$regex" not in part.siblings:
        return (
            f"{name} compares the whole text with {brief(operand, 60)} in alphabetical order, and looks for "
            "no date in it. Use $regex instead, or beside it to say what the whole text looks like."
        )
    return None


def _never_in_prose(part: _Part) -> str | None:
    name, operand = part.name, part.operand
    if name in ORDERINGS and as_number(operand) is not None:
        return (
            f"{name} holds only if the whole text is one number, and never for a number in a sentence. "
            "Use $regex, or test the number in a call's args or in final_state."
        )
    if name == "$unordered" or (name in ("$contains", "$not") and isinstance(operand, list)):
        return (
            f"a list after {name} is compared with a text that is a JSON list, and never matches a sentence. "
            "Give each phrase an entry of its own, or use $any_of."
        )
    return None
