"""Makes up a text that has a JSON Schema's format, pattern and length."""

import re
import string
from contextlib import suppress
from typing import Any

from evaluator.protocols.common import get_field, text_at

_MAX_LENGTH = 10_000
# {} is a digit, by which the items of a list differ.
_FORMATS = {
    "date-time": "2024-01-0{}T00:00:00Z",
    "date": "2024-01-0{}",
    "time": "00:00:0{}Z",
    "duration": "P{}D",
    "email": "user{}@example.com",
    "hostname": "host{}.example.com",
    "ipv4": "192.0.2.{}",
    "ipv6": "2001:db8::{}",
    "uri": "https://example.com/{}",
    "url": "https://example.com/{}",
    "uuid": "00000000-0000-4000-8000-00000000000{}",
    "uuid4": "00000000-0000-4000-8000-00000000000{}",
}
_CHARACTERS = string.digits + string.ascii_letters + string.punctuation + " "
_CATEGORIES = {
    "CATEGORY_DIGIT": r"\d",
    "CATEGORY_NOT_DIGIT": r"\D",
    "CATEGORY_WORD": r"\w",
    "CATEGORY_NOT_WORD": r"\W",
    "CATEGORY_SPACE": r"\s",
    "CATEGORY_NOT_SPACE": r"\S",
}


def sample_text(schema: dict[str, Any], text: str, variant: int = 0) -> str:
    """Return `text`, fitted to the schema's length, or else what its format or pattern calls for."""
    if template := _FORMATS.get(text_at(schema, "format")):
        return template.format(variant % 9 + 1)
    shortest = min(int(get_field(schema, "minLength") or 0), _MAX_LENGTH)
    if pattern := text_at(schema, "pattern"):
        with suppress(re.error):  # JavaScript has some syntax that Python lacks.
            return _text_matching(pattern, shortest)
    longest = get_field(schema, "maxLength")
    text = f"{variant or ''}{text}".ljust(shortest, "x")
    return text if longest is None else text[: int(longest)]


def _text_matching(pattern: str, shortest: int) -> str:
    """Return a short text that matches the pattern, with at least `shortest` characters if possible."""
    tree = re._parser.parse(pattern)  # type: ignore[attr-defined]  # Python has no public parser.
    text = ""
    for extra in (0, 1, shortest):
        text = _write_match(tree, extra)
        if len(text) >= shortest and (text or extra):
            break
    return text


def _write_match(tree: Any, extra: int) -> str:
    """Write a match of a parsed pattern, with `extra` more rounds of each repeat. It skips assertions."""
    text = ""
    for operator, operand in tree:
        match operator.name:
            case "LITERAL":
                text += chr(operand)
            case "ANY" | "NOT_LITERAL":
                text += "y" if operand == ord("x") else "x"
            case "IN":
                text += _character_in_class(operand)
            case "BRANCH":
                _, alternatives = operand
                text += _write_match(alternatives[0], extra)
            case "SUBPATTERN":
                *_, group = operand
                text += _write_match(group, extra)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, repeated = operand
                piece = _write_match(repeated, extra)
                text += piece * min(least + extra, most, _MAX_LENGTH // (len(piece) or 1))
    return text


def _character_in_class(items: list[tuple[Any, Any]]) -> str:
    """Return a character of a parsed class, such as [^a-z]."""
    operator, operand = items[0]
    if operator.name == "LITERAL":
        return chr(operand)
    if operator.name == "RANGE":
        return chr(operand[0])
    is_negated = operator.name == "NEGATE"
    members = (
        character
        for character in _CHARACTERS
        if any(_matches_item(item, character) for item in items) != is_negated
    )
    return next(members, "é")


def _matches_item(item: tuple[Any, Any], character: str) -> bool:
    operator, operand = item
    if operator.name == "RANGE":
        return bool(operand[0] <= ord(character) <= operand[1])
    if operator.name == "CATEGORY":
        return re.match(_CATEGORIES[operand.name], character) is not None
    return bool(operand == ord(character))
