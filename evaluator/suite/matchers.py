"""Matches values against the patterns of expectations, and says where they differ.

Values compare loosely: `1001` equals `"1001"` and `1001.0`, but `true` is not `1`.
Expressions use the same comparisons and look-ups.
"""

import enum
import operator
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator._util.regex import user_regex
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source, suggest
from evaluator.suite.assignment import match_one_to_one
from evaluator.suite.source import find_source

ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,100})?")


class Missing(enum.Enum):
    """The type of MISSING, which stands for a key that isn't there. None would be a value."""

    MISSING = "missing"


MISSING = Missing.MISSING


@dataclass(frozen=True, slots=True)
class Mismatch:
    """A place where a value differs from a pattern.

    `path` is dotted, and empty for the value itself. `observed` may be MISSING.
    """

    path: str
    expected: Any
    observed: Any

    def __str__(self) -> str:
        observed = "missing" if self.observed is MISSING else brief(self.observed)
        return f"{self.path or 'the value'} is {observed}, expected {brief(self.expected)}"


def matches(pattern: Any, value: Any) -> bool:
    """Return whether a value meets a pattern."""
    return next(mismatches(pattern, value), None) is None


def mismatches(pattern: Any, value: Any, path: str = "") -> Iterator[Mismatch]:
    """Yield each place where a value differs. A mapping matches a subset, and its keys may be dotted."""
    prefix = f"{path}." if path else ""
    if is_operator(pattern):
        if not all(OPERATORS[name](operand, value) for name, operand in pattern.items()):
            yield Mismatch(path, pattern, value)
    elif isinstance(pattern, dict) and isinstance(value, dict):
        for key, wanted in pattern.items():
            found = value[key] if key in value else value_at_path(value, key)
            yield from mismatches(wanted, found, prefix + key)
    elif isinstance(pattern, list) and isinstance(value, list) and len(pattern) == len(value):
        for index, wanted in enumerate(pattern):
            yield from mismatches(wanted, value[index], f"{prefix}{index}")
    elif not equal(pattern, value):
        yield Mismatch(path, pattern, value)


def is_operator(pattern: Any) -> bool:
    """Return whether a pattern is a mapping of operators, such as `{$gt: 1}`."""
    return isinstance(pattern, dict) and not OPERATORS.keys().isdisjoint(pattern)


def upper_bound(count: Any) -> int | None:
    """Return a number above which a pattern accepts no count, or None if it has no such bound."""
    if not is_operator(count):
        number = as_number(count)
        return None if number is None else int(number)
    bounds = [upper_bound(count[name]) for name in ("$lt", "$lte", "$exact") if name in count]
    if "$any_of" in count:
        alternatives = [upper_bound(alternative) for alternative in as_list(count["$any_of"])]
        if None not in alternatives:
            bounds.append(max(bound for bound in alternatives if bound is not None))
    return min((bound for bound in bounds if bound is not None), default=None)


# Operators. Each takes its operand and the value.


def _exact(operand: Any, value: Any) -> bool:
    return equal(operand, value, coerce=False)


def _regex(operand: Any, value: Any) -> bool:
    if value is MISSING or value is None:
        return False
    return bool(user_regex(_normalized_text(operand)).search(_normalized_text(value)))


def _contains(operand: Any, value: Any) -> bool:
    if isinstance(value, list):
        return any(matches(operand, item) for item in value)
    if isinstance(operand, (dict, list)):
        return isinstance(value, dict) and matches(operand, value)
    if isinstance(value, dict):
        return as_key(operand) in value
    if value is MISSING or value is None:
        return False
    return _normalized_text(operand) in _normalized_text(value)


def _any_of(operand: Any, value: Any) -> bool:
    return any(matches(alternative, value) for alternative in as_list(operand))


def _unordered(operand: Any, value: Any) -> bool:
    patterns = as_list(operand)
    if not isinstance(value, list) or len(value) != len(patterns):
        return False
    candidates = []
    for pattern in patterns:
        candidates.append([index for index, item in enumerate(value) if matches(pattern, item)])
    return len(match_one_to_one(candidates)) == len(patterns)


def _not(operand: Any, value: Any) -> bool:
    return not matches(operand, value)


def _absent(operand: Any, value: Any) -> bool:
    return bool((value is MISSING) == operand)


def _ordering(compare: Callable[[Any, Any], bool], operand: Any, value: Any) -> bool:
    limit = as_number(operand)
    if limit is None:  # Text, such as a date.
        return isinstance(value, str) and compare(value, operand)
    number = as_number(value)
    return number is not None and compare(number, limit)


OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$exact": _exact,
    "$regex": _regex,
    "$contains": _contains,
    "$any_of": _any_of,
    "$unordered": _unordered,
    "$not": _not,
    "$absent": _absent,
    **{name: partial(_ordering, compare) for name, compare in ORDERINGS.items()},
}


# Validating patterns.


def pattern_errors(pattern: Any, source: Source = UNKNOWN_SOURCE) -> Iterator[Diagnostic]:
    """Yield what is wrong with the operators of a pattern, at any depth."""
    if isinstance(pattern, list):
        for index, item in enumerate(pattern):
            yield from pattern_errors(item, find_source(pattern, index, source))
    elif isinstance(pattern, dict):
        among_operators = is_operator(pattern)
        for key, operand in pattern.items():
            key_source = find_source(pattern, key, source)
            if problem := _validate_key(key, among_operators) or _validate_operand(key, operand):
                yield Diagnostic(key_source, problem)
            elif key != "$exact":
                yield from pattern_errors(operand, key_source)


def validate_regex(pattern: Any) -> str | None:
    """Return why a value is not a regular expression, or None."""
    if isinstance(pattern, (dict, list, bool)) or pattern is None:
        return "a regular expression is text. Put it in single quotes."
    try:
        re.compile(as_text(pattern))
    except (re.error, RecursionError, OverflowError) as error:
        return (
            f"the regular expression {brief(pattern)} is broken ({error}). "
            "Put a backslash before any ( ) [ ] * + ? that is meant literally."
        )
    return None


def _validate_key(key: str, among_operators: bool) -> str | None:
    if key in OPERATORS:
        return None
    if key.startswith("$"):
        return f'unknown operator "{key}". {suggest(key, OPERATORS)} Under $exact it is an ordinary key.'
    if among_operators:
        return f'the key "{key}" is beside an operator. Move the operator under the key that it tests.'
    return None


def _validate_operand(key: str, operand: Any) -> str | None:
    if key == "$regex":
        return validate_regex(operand)
    if key == "$absent" and not isinstance(operand, bool):
        return "$absent takes true or false."
    if key == "$any_of" and operand == []:
        return "$any_of is empty, so nothing could match. List the values."
    if key in ORDERINGS and as_number(operand) is None and not isinstance(operand, str):
        return f"{key} takes a number, or text such as a date."
    return None


# Comparing and converting values.


def equal(left: Any, right: Any, *, coerce: bool = True) -> bool:
    """Compare two whole values. Without `coerce`, a text equals only the very same characters."""
    if isinstance(left, str) and isinstance(right, str):
        return left == right or (coerce and _normalized_text(left) == _normalized_text(right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(left[k], right[k], coerce=coerce) for k in left)
    if isinstance(left, (list, tuple)) and isinstance(right, (list, tuple)):
        pairs = zip(left, right, strict=False)
        return len(left) == len(right) and all(equal(a, b, coerce=coerce) for a, b in pairs)
    if not coerce and (isinstance(left, str) or isinstance(right, str)):
        return False
    number = as_number(left)
    if number is None:
        return left is right
    return number == as_number(right)


def as_number(value: Any) -> Decimal | None:
    """Return a number, or text that spells one, as a Decimal. Anything else gives None, a bool too."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return Decimal(value)
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        return Decimal(value)
    return None


def as_key(value: Any) -> str:
    """Return a value as a mapping's key. Keys are text, so `1001` and `1001.0` both name `"1001"`."""
    if isinstance(value, bool) or value is None:
        return as_text(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def as_index(items: Any, key: Any) -> int | None:
    """Return a key as an index from 0 into the items, or None if it is not one. -1 is the last."""
    number = as_number(key)
    if number is None or number != int(number) or not -len(items) <= number < len(items):
        return None
    return int(number) % len(items)


def as_list(value: Any) -> list[Any]:
    """Return a list as it is, and anything else as a list of one."""
    return value if isinstance(value, list) else [value]


def _normalized_text(value: Any) -> str:
    """Return a value as text in which each accent is part of its letter. macOS may save it separately."""
    return unicodedata.normalize("NFC", as_text(value))


# Looking values up.


def value_at_path(container: Any, path: str) -> Any:
    """Return the value at a dotted path, or MISSING."""
    for step in split_path(container, path):
        if isinstance(container, str):
            return MISSING
        container = get_child(container, step)
    return container


def get_child(container: Any, key: Any) -> Any:
    """Return the value under a key or at an index, or MISSING."""
    if isinstance(container, dict):
        return container.get(as_key(key), MISSING)
    if isinstance(container, (list, tuple, str)) and (index := as_index(container, key)) is not None:
        return container[index]
    return MISSING


def split_path(container: Any, path: str) -> list[str]:
    """Split a dotted path into steps. A key that holds dots, such as an address, is one step if it exists."""
    parts = path.split(".")
    steps = []
    while parts:
        length = _parts_in_next_step(container, parts)
        step = ".".join(parts[:length])
        steps.append(step)
        container = get_child(container, step)
        parts = parts[length:]
    return steps


def _parts_in_next_step(container: Any, parts: list[str]) -> int:
    """Return how many of the parts make up the longest key that the container has, or else 1."""
    if isinstance(container, dict):
        for length in range(len(parts), 1, -1):
            if ".".join(parts[:length]) in container:
                return length
    return 1
