"""Warns of the mistakes in an `expected` block, such as an operator that has lost its `$`."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.errors import Diagnostic, Source
from evaluator.suite.config.fields import parse_text
from evaluator.suite.lint.nesting import misplaced_prohibition_keys
from evaluator.suite.lint.state_keys import key_meant_by
from evaluator.suite.lint.text_patterns import text_pattern_warnings
from evaluator.suite.lint.texts import command_warnings, find_regex_mistake, joined_names, joined_phrases
from evaluator.suite.lint.written import before_unquoted, entries, is_json
from evaluator.suite.matchers import (
    MISSING,
    OPERATORS,
    ORDERINGS,
    as_list,
    as_number,
    get_child,
    is_operator,
    split_path,
    value_at_path,
)
from evaluator.suite.model import Suite
from evaluator.suite.source import find_source

# The keys that hold patterns for a text, and whether those must match.
_TEXT_KEYS = {
    "response_should_include": True,
    "response_should_not_include": False,
    "model_should_see": True,
    "model_should_not_see": False,
}
_CALL_KEYS = ("must_call", "must_not_call", "call_order")
# Each operator by the names that it is mistaken for, in lower case and without "_".
_OPERATOR_BY_SPELLING = {
    **{name[1:].replace("_", ""): name for name in OPERATORS},
    ">": "$gt",
    ">=": "$gte",
    "ge": "$gte",
    "<": "$lt",
    "<=": "$lte",
    "le": "$lte",
    "ne": "$not",
    "!=": "$not",
    "eq": "$exact",
    "in": "$any_of",
    "oneof": "$any_of",
}
_OPERATOR_IN_TEXT = re.compile(rf"\{{?(?:{'|'.join(map(re.escape, OPERATORS))})[: ]")
_BLOCK = re.compile(r"(?s).*\S\n")
_HOLDS_PATH = re.compile(
    "path|file|folder|dir(?:ectory|s)?$|url|uri$|link|route|endpoint|command|cmd|cwd|ruta|archivo|路径",
    re.IGNORECASE,
)
# A number with a currency, a unit or a comma. A date, a time or a version may well be compared as text.
_AMOUNT = re.compile(
    r"(?:[$€£¥￥]|[A-Z]{3} ) ?-?\d[\d,.]*|-?\d[\d,.]* ?(?:[$€£%]|[^\W\d年月日]{1,8})"
    r"|-?\d+(?:[,_ ]\d+)+(?:\.\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d+)?"
)
_COMPARISON_IN_TEXT = re.compile(r"[<>]=? ?-?[0-9.]+")


def expectation_warnings(expected: Any, suite: Suite) -> Iterator[Diagnostic]:
    """Warn of an `expected` block as it was written."""
    if not isinstance(expected, dict):
        return
    for key, value in expected.items():
        if key in _CALL_KEYS:
            for entry in as_list(value):
                if isinstance(entry, dict) and entry.get("args"):
                    yield from _argument_warnings(entry, key, suite)
        elif key in _TEXT_KEYS:
            if not all(map(_is_plain_words, as_list(value))):
                yield from _text_warnings(expected, key)
        elif key == "final_state":
            yield from _final_state_warnings(value, suite.state, suite)
            yield from _forbidden_text_warnings(value, key, find_source(expected, key), is_forbidden=False)
        elif key == "output_matches":
            yield from _value_warnings(value, key, find_source(expected, key))
            yield from _forbidden_text_warnings(value, key, find_source(expected, key), is_forbidden=False)
        elif key == "tools_offered":
            yield from _offered_tool_warnings(value, find_source(expected, key))
        elif key == "verify":
            yield from command_warnings(expected, key)
        elif key == "any_of":
            for block in as_list(value):
                yield from expectation_warnings(block, suite)
    if "must_not_call" in expected:
        yield from misplaced_prohibition_keys(expected, suite)


def _forbidden_text_warnings(
    pattern: Any, key: str, source: Source, is_forbidden: bool
) -> Iterator[Diagnostic]:
    """Warn of a mangled $regex or $contains that must not match. One that must match fails the case."""
    if isinstance(pattern, list):
        for index, item in enumerate(pattern):
            yield from _forbidden_text_warnings(item, key, find_source(pattern, index, source), is_forbidden)
    elif isinstance(pattern, dict):
        for name, item in pattern.items():
            if name == "$regex" and is_forbidden and (mistake := find_regex_mistake(as_text(item))):
                yield _regex_warning(item, key, mistake, find_source(pattern, name, source))
            elif name == "$contains" and is_forbidden and isinstance(item, str) and _BLOCK.fullmatch(item):
                message = (
                    f'under "{key}", {brief(item, 60)} ends with a line break, which is looked for too. '
                    "Start its block with >- or |-, or write a $regex with [\\n]."
                )
                yield Diagnostic(find_source(pattern, name, source), message)
            elif isinstance(item, (dict, list)) and name != "$exact" and not _HOLDS_PATH.search(name):
                inner_source = find_source(pattern, name, source)
                inner_is_forbidden = not is_forbidden if name == "$not" else is_forbidden
                yield from _forbidden_text_warnings(item, key, inner_source, inner_is_forbidden)


def _regex_warning(regex: Any, key: str, mistake: str, source: Source) -> Diagnostic:
    return Diagnostic(source, f'under "{key}", the $regex {brief(regex, 60)} {mistake}.')


def _is_plain_words(pattern: Any) -> bool:
    """Tell whether a pattern has only letters, digits and spaces. Most do, and can hold no mistake."""
    return isinstance(pattern, str) and pattern.replace(" ", "").isalnum()


def _text_warnings(expected: dict[str, Any], key: str) -> Iterator[Diagnostic]:
    for pattern, source in entries(expected, key):
        yield from text_pattern_warnings(pattern, key, _TEXT_KEYS[key], source)
        yield from _value_warnings(pattern, key, source)


def _argument_warnings(entry: dict[str, Any], key: str, suite: Suite) -> Iterator[Diagnostic]:
    """Check each argument's pattern. Where the tool takes an object, that may have any keys."""
    args = entry["args"]
    is_forbidden = key == "must_not_call"
    yield from _forbidden_text_warnings(
        args, key, find_source(entry, "args"), is_forbidden or entry.get("times") == 0
    )
    for name, pattern in args.items():
        if name == "$exact" or not (is_forbidden or isinstance(pattern, (dict, list))):
            continue
        source = find_source(args, name)
        schema = suite.tools[parse_text(entry["name"])].declared_arguments.get(name)
        takes_object = get_child(schema, "type") == "object" or name in OPERATORS
        if is_forbidden or not takes_object:  # Otherwise a mistake fails the case, and so shows itself.
            yield from _value_warnings(pattern, key, source, is_data=takes_object)
        if is_forbidden and isinstance(pattern, str) and _COMPARISON_IN_TEXT.fullmatch(pattern):
            yield _plain_text_warning(pattern, key, source)


def _final_state_warnings(patterns: dict[str, Any], state: Any, suite: Suite) -> Iterator[Diagnostic]:
    """Check a mapping of patterns, given the part of the suite's state that it is about."""
    for path, pattern in patterns.items():
        if path == "$exact" or not isinstance(pattern, (dict, list)):
            continue
        source = find_source(patterns, path)
        value = value_at_path(state, path)
        if pattern == {}:
            message = 'under "final_state", {} matches any mapping. For an empty one, write {$exact: {}}.'
            yield Diagnostic(source, message)
        elif pattern == {"$absent": True}:
            yield from _absent_key_warnings(path, state, suite, source)
        elif fix := _fix_for_unlike_not(pattern, value):
            message = f'under "final_state", "{path}" never equals what "$not" has. Write {fix}.'
            yield Diagnostic(source, message)
        elif isinstance(value, dict) and isinstance(pattern, dict) and not is_operator(pattern):
            yield from _final_state_warnings(pattern, value, suite)
        else:
            yield from _value_warnings(pattern, "final_state", source, is_data=isinstance(value, dict))


def _fix_for_unlike_not(pattern: Any, value: Any) -> str | None:
    """Return what was meant by a `$not` that sets a list against a single value, and so always holds."""
    operand = get_child(pattern, "$not")
    if isinstance(operand, list) and isinstance(value, (str, int, float)):
        return "{$not: {$any_of: [...]}}"
    if isinstance(operand, (str, int, float)) and isinstance(value, list):
        return "{$not: {$contains: ...}}"
    return None


def _absent_key_warnings(path: str, state: Any, suite: Suite, source: Source) -> Iterator[Diagnostic]:
    parent = state
    *steps, name = split_path(state, path)
    for step in steps:
        if get_child(parent, step) is MISSING:
            name = step
            break
        parent = get_child(parent, step)
    similar = key_meant_by(name, parent, suite)
    if similar and (is_json(source) or before_unquoted(f"{path}:", source) is not None):
        otherwise = "remove it" if is_json(source) else "put the key in quotes"
        yield Diagnostic(
            source,
            f'under "final_state", "{name}" is always absent, since no rule sets it. '
            f'Did you mean "{similar}"? If not, {otherwise}.',
        )


def _offered_tool_warnings(pattern: Any, source: Source) -> Iterator[Diagnostic]:
    yield from _value_warnings(pattern, "tools_offered", source)
    pending = [pattern]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += [operand for name, operand in value.items() if name != "$regex"]
        elif isinstance(value, list):
            pending += value
        else:
            yield from joined_names(value, "tools_offered", source)


def _value_warnings(pattern: Any, key: str, source: Source, *, is_data: bool = False) -> Iterator[Diagnostic]:
    """Warn of operators that are read as plain values, at any depth.

    `is_data` says that the real value here is a mapping, so a key such as `in` may be meant as it stands.
    """
    if isinstance(pattern, str):
        if _OPERATOR_IN_TEXT.match(pattern):
            yield _plain_text_warning(pattern, key, source)
    elif isinstance(pattern, list):
        for index, item in enumerate(pattern):
            yield from _value_warnings(item, key, find_source(pattern, index, source), is_data=is_data)
    elif is_operator(pattern):
        yield from _operand_warnings(pattern, key, source, is_data)
    elif isinstance(pattern, dict):
        if pattern and not is_data and all(map(_meant_operator, pattern)):
            name = next(iter(pattern))
            yield Diagnostic(
                find_source(pattern, name, source),
                f'under "{key}", {brief(name, 60)} is an ordinary key. Write the operator as '
                f'"{_meant_operator(name)}: ...". If the value has such a key, put the mapping under $exact.',
            )
            return
        for name, item in pattern.items():
            yield from _value_warnings(item, key, find_source(pattern, name, source))


def _operand_warnings(
    pattern: dict[str, Any], key: str, source: Source, is_data: bool
) -> Iterator[Diagnostic]:
    for name, operand in pattern.items():
        operand_source = find_source(pattern, name, source)
        if name == "$regex":
            if key not in _TEXT_KEYS and (mistake := find_regex_mistake(as_text(operand), may_be_path=True)):
                yield _regex_warning(operand, key, mistake, operand_source)
        elif name in ORDERINGS and as_number(operand) is None and _AMOUNT.fullmatch(as_text(operand)):
            yield Diagnostic(
                operand_source,
                f'under "{key}", {brief(operand, 60)} is text, so {name} compares it by letter, and with no '
                "number. Write a plain number, such as 1000.5.",
            )
        elif name != "$exact":
            yield from _value_warnings(operand, key, operand_source, is_data=is_data)
        if name in ("$any_of", "$unordered") and key != "tools_offered":
            for value in as_list(operand):
                yield from joined_phrases(value, key, operand_source)


def _plain_text_warning(text: str, key: str, source: Source) -> Diagnostic:
    return Diagnostic(
        source,
        f'under "{key}", {brief(text, 60)} is plain text. Write an operator as a mapping, '
        "such as {$gt: 5}. If the text is meant, put it under $exact or $regex.",
    )


def _meant_operator(key: str) -> str | None:
    """Return the operator that a key looks like: `gt`, `anyOf`, `＄gt`, or `gt:5` that lacks a space."""
    spelling = key.partition(":")[0].lstrip("＄").replace("_", "").lower()
    return _OPERATOR_BY_SPELLING.get(spelling)
