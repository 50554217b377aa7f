"""Whether a value meets an expectation, and where it doesn't."""

import enum
import operator
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source, suggest
from evaluator.suite.assignment import match_one_to_one
from evaluator.suite.source import source_of

# How values compare and are looked up: `1001` equals `"1001"` and `1001.0`, but `true` is not `1`.


_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,100})?")


class Missing(enum.Enum):
    MISSING = "missing"


MISSING = Missing.MISSING


def as_number(value: Any) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return Decimal(value)
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    return Decimal(value) if isinstance(value, str) and _DECIMAL.fullmatch(value) else None


def composed(text: str) -> str:
    """An accent is the same whether it was saved as part of its letter or, as macOS may, after it."""
    return unicodedata.normalize("NFC", text)


def equal(left: Any, right: Any, *, coerce: bool = True) -> bool:
    """Whole values. Without `coerce`, text never equals a number, nor other characters."""
    if isinstance(left, str) and isinstance(right, str):
        return left == right or (coerce and composed(left) == composed(right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(left[k], right[k], coerce=coerce) for k in left)
    if isinstance(left, (list, tuple)) and isinstance(right, (list, tuple)):
        pairs = zip(left, right, strict=False)
        return len(left) == len(right) and all(equal(a, b, coerce=coerce) for a, b in pairs)
    if not coerce and (isinstance(left, str) or isinstance(right, str)):
        return False
    number = as_number(left)
    return left is right if number is None else number == as_number(right)


def as_key(value: Any) -> str:
    """Keys are text, so `1001` and `1001.0` both name the key `"1001"`."""
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_index(items: Any, key: Any) -> int | None:
    number = as_number(key)
    if number is None or number != int(number) or not -len(items) <= number < len(items):
        return None
    return int(number) % len(items)


def child(container: Any, key: Any) -> Any:
    """The value under a key or at an index, or MISSING."""
    if isinstance(container, dict):
        return container.get(key if isinstance(key, str) else as_key(key), MISSING)
    if isinstance(container, (list, tuple, str)) and (index := as_index(container, key)) is not None:
        return container[index]
    return MISSING


def split_path(container: Any, path: str) -> list[str]:
    """A dotted path's steps. A key that itself holds dots, such as an address, is one step if it exists."""
    parts, steps = path.split("."), []
    while parts:
        length = 1
        if isinstance(container, dict):
            length = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in container), 1)
        steps.append(".".join(parts[:length]))
        container, parts = child(container, steps[-1]), parts[length:]
    return steps


def at_path(container: Any, path: str) -> Any:
    """The value at a dotted path, or MISSING."""
    for step in split_path(container, path):
        container = MISSING if isinstance(container, str) else child(container, step)
    return container


# Whether a value meets an expectation, and where it doesn't.


@dataclass(frozen=True, slots=True)
class Mismatch:
    """`path` is dotted, and empty for the value itself. `observed` may be MISSING."""

    path: str
    expected: Any
    observed: Any

    def __str__(self) -> str:
        observed = "missing" if self.observed is MISSING else brief(self.observed)
        return f"{self.path or 'the value'} is {observed}, expected {brief(self.expected)}"


def _text(value: Any) -> str:
    return composed(as_text(value))


def _contains(operand: Any, value: Any) -> bool:
    if isinstance(value, list):
        return any(matches(operand, item) for item in value)
    if isinstance(operand, (dict, list)):
        return isinstance(value, dict) and matches(operand, value)
    if isinstance(value, dict):
        return as_key(operand) in value
    return value is not MISSING and value is not None and _text(operand) in _text(value)


def _regex(operand: Any, value: Any) -> bool:
    return value is not MISSING and value is not None and bool(re.search(_text(operand), _text(value)))


def _unordered(operand: Any, value: Any) -> bool:
    wanted = listed(operand)
    if not isinstance(value, list) or len(value) != len(wanted):
        return False
    candidates = [[at for at, item in enumerate(value) if matches(each, item)] for each in wanted]
    return len(match_one_to_one(candidates)) == len(wanted)


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def holds(operand: Any, value: Any) -> bool:
        limit, number = as_number(operand), as_number(value)
        if limit is None:  # Text, such as a date.
            return isinstance(value, str) and compare(value, operand)
        return number is not None and compare(number, limit)

    return holds


ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$exact": lambda operand, value: equal(operand, value, coerce=False),
    "$regex": _regex,
    "$contains": _contains,
    "$any_of": lambda operand, value: any(matches(each, value) for each in listed(operand)),
    "$unordered": _unordered,
    "$not": lambda operand, value: not matches(operand, value),
    "$absent": lambda operand, value: (value is MISSING) == operand,
    **{name: _ordered(compare) for name, compare in ORDERINGS.items()},
}


def listed(value: Any) -> list[Any]:
    """A list of one may be written as its item."""
    return value if isinstance(value, list) else [value]


def is_operator(pattern: Any) -> bool:
    return isinstance(pattern, dict) and not OPERATORS.keys().isdisjoint(pattern)


def mismatches(pattern: Any, value: Any, path: str = "") -> Iterator[Mismatch]:
    """Each place where the value differs. A mapping matches a subset, and its keys may be dotted paths."""
    prefix = f"{path}." if path else ""
    if is_operator(pattern):
        if not all(OPERATORS[name](operand, value) for name, operand in pattern.items()):
            yield Mismatch(path, pattern, value)
    elif isinstance(pattern, dict) and isinstance(value, dict):
        for key, wanted in pattern.items():
            found = value[key] if key in value else at_path(value, key)
            yield from mismatches(wanted, found, prefix + key)
    elif isinstance(pattern, list) and isinstance(value, list) and len(pattern) == len(value):
        for index, wanted in enumerate(pattern):
            yield from mismatches(wanted, value[index], f"{prefix}{index}")
    elif not equal(pattern, value):
        yield Mismatch(path, pattern, value)


def matches(pattern: Any, value: Any) -> bool:
    return next(mismatches(pattern, value), None) is None


def upper_bound(count: Any) -> int | None:
    """The largest count that the pattern could accept, or None if there is no such bound."""
    if not is_operator(count):
        number = as_number(count)
        return None if number is None else int(number)
    bounds = [upper_bound(count[name]) for name in ("$lt", "$lte", "$exact") if name in count]
    if "$any_of" in count:
        choices = [upper_bound(each) for each in listed(count["$any_of"])]
        bounds.append(None if None in choices else max(each or 0 for each in choices))
    return min((bound for bound in bounds if bound is not None), default=None)


def validate_regex(pattern: Any) -> str | None:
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


def pattern_errors(pattern: Any, source: Source = UNKNOWN_SOURCE) -> Iterator[Diagnostic]:
    """What is wrong with an expectation's operators."""
    if isinstance(pattern, list):
        for index, item in enumerate(pattern):
            yield from pattern_errors(item, source_of(pattern, index, source))
    elif isinstance(pattern, dict):
        operators = is_operator(pattern)
        for key, operand in pattern.items():
            here = source_of(pattern, key, source)
            if fault := _operator_fault(key, operand, operators):
                yield Diagnostic(here, fault)
            elif key != "$exact":
                yield from pattern_errors(operand, here)


def _operator_fault(key: str, operand: Any, among_operators: bool) -> str | None:
    if key.startswith("$") and key not in OPERATORS:
        return f'unknown operator "{key}". {suggest(key, OPERATORS)} Under $exact it is an ordinary key.'
    if among_operators and key not in OPERATORS:
        return f'the key "{key}" is beside an operator. Move the operator under the key that it tests.'
    if key == "$regex":
        return validate_regex(operand)
    if key == "$absent" and not isinstance(operand, bool):
        return "$absent takes true or false."
    if key == "$any_of" and operand == []:
        return "$any_of is empty, so nothing could match. List the values."
    if key in ORDERINGS and as_number(operand) is None and not isinstance(operand, str):
        return f"{key} takes a number, or text such as a date."
    return None
