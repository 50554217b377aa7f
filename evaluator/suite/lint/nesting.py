"""Warns of a key that slipped into free-form data, such as `state` or `returns`, where it does nothing.

Real data may have a key of the same name, so the value must look like ours too.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from evaluator.errors import Diagnostic, Source
from evaluator.suite.config.base import ConfigModel, field_names
from evaluator.suite.config.case import TOLERABLE, CaseConfig, Leaks, ScriptStep
from evaluator.suite.config.expected import Expected
from evaluator.suite.config.fields import parse_text
from evaluator.suite.config.network import Network
from evaluator.suite.config.suite import Gate
from evaluator.suite.config.tool import Tool
from evaluator.suite.lint.written import before_unquoted, entries
from evaluator.suite.matchers import as_list
from evaluator.suite.model import Suite
from evaluator.suite.source import find_source

# Tells whether a value is one that the key would have in its proper place.
_Test = Callable[[Any, Suite], bool]
_READS_VARIABLE = re.compile(r"\s*(?:not |\()*(?:args|state)[.\[]")
# A key with a value that prose wouldn't give it. After `>`, the lines of a block are joined by spaces.
_KEY_IN_TEXT = re.compile(
    r"(?<!\S)(high_risk|must_show|allowed_when|requires|claims|writes|critical|confirms|faults|leaks|expected):"
    r"\s+(true\b|[\[{]|(?:not )?(?:args|state)\.|\w+:?)"
)


def _always(value: Any, suite: Suite) -> bool:
    return True


def _names_tools(value: Any, suite: Suite) -> bool:
    names = [item.get("name") if isinstance(item, dict) else item for item in as_list(value)]
    return bool(names) and all(isinstance(name, str) and name in suite.tools for name in names)


def _is_by_tool(value: Any, suite: Suite) -> bool:
    return isinstance(value, dict) and _names_tools(list(value), suite)


def _is_condition(value: Any, suite: Suite) -> bool:
    return isinstance(value, str) and bool(_READS_VARIABLE.match(value))


def _names_checks(value: Any, suite: Suite) -> bool:
    return bool(value) and all(check in TOLERABLE for check in as_list(value))


def _has_keys_of(model: type[ConfigModel], but_not_only: Collection[str] = ()) -> _Test:
    """Return a test for mappings of this model. Data often has the keys in `but_not_only` too."""

    def fits(item: Any) -> bool:
        if not isinstance(item, dict):
            return False
        return item.keys() <= field_names(model).keys() and any(key not in but_not_only for key in item)

    return lambda value, _: bool(value) and all(map(fits, as_list(value)))


def _holds_tools(value: Any, suite: Suite) -> bool:
    is_tool = _has_keys_of(Tool, but_not_only=("description", "parameters"))
    return isinstance(value, dict) and any(is_tool(tool, suite) for tool in value.values())


_EXPECTATION_KEYS: dict[str, _Test] = {
    "expected": _has_keys_of(Expected, but_not_only=("output", "error")),
    **dict.fromkeys(("must_call", "must_not_call", "no_other_writes", "facts_from_tools"), _always),
    **dict.fromkeys(("response_should_include", "response_should_not_include"), _always),
    **dict.fromkeys(("model_should_see", "model_should_not_see", "output_matches"), _always),
}
_LEAK_KEYS: dict[str, _Test] = {"leaks": _has_keys_of(Leaks), "private_fields": _always}
_CASE_KEYS: dict[str, _Test] = {
    **_EXPECTATION_KEYS,
    **_LEAK_KEYS,
    "faults": _is_by_tool,
    "confirms": _names_tools,
    "tolerate": _names_checks,
    "precondition": lambda value, _: isinstance(value, dict),
    "background": _has_keys_of(ScriptStep, but_not_only=("error", "when", "delay")),
    "script": _has_keys_of(ScriptStep, but_not_only=("error", "when", "delay")),
}
_SUITE_KEYS: dict[str, _Test] = {
    **_EXPECTATION_KEYS,
    **_LEAK_KEYS,
    "network": _has_keys_of(Network),
    "gate": _has_keys_of(Gate),
    "defaults": _has_keys_of(CaseConfig, but_not_only=("id", "role", "tags", "model", "timeout", "context")),
    "tools": _holds_tools,
    **dict.fromkeys(("error_pattern", "declined_pattern", "require_guard"), _always),
}
_TOOL_KEYS: dict[str, _Test] = {
    "allowed_when": _is_condition,
    "when": _is_condition,
    "must_show": _always,
    "requires": _names_tools,
}


def misplaced_suite_keys(suite: Suite) -> Iterator[Diagnostic]:
    """Warn of a suite's or a tool's keys inside the data of suite.yaml."""
    yield from _keys_in_data(suite.document.get("state"), "state", _SUITE_KEYS, suite)
    for response in suite.config.routes.values():
        yield from _keys_in_data(response.body, "body", _SUITE_KEYS, suite)
    for name, tool in suite.tools.items():
        yield from _keys_in_text(
            tool.description, "description", tool.at("description"), tool.model_fields_set, suite
        )
        tests = _SUITE_KEYS | _missing_tool_keys(name, tool)
        for rule in tool.rules:
            for key in ("returns", "body", "set", "append"):
                data = getattr(rule, key)
                yield from _keys_in_data(data, key, tests, suite)
                if not tool.has("writes") and not tool.is_write:
                    yield from _flag_in_data(data, key, "writes", suite)


def misplaced_case_keys(case: dict[str, Any], suite: Suite) -> Iterator[Diagnostic]:
    """Warn of a case's keys inside its data, or inside its input."""
    for key in ("input", "context", "precondition"):
        data = case.get(key)
        if isinstance(data, (dict, list)):
            yield from _keys_in_data(data, key, _CASE_KEYS, suite)
            if "critical" not in case:
                yield from _flag_in_data(data, key, "critical", suite)
        elif isinstance(data, str) and "\n" in data:
            yield from _keys_in_text(data, key, find_source(case, key), case, suite)


def misplaced_turn_keys(turn: dict[str, Any], suite: Suite) -> Iterator[Diagnostic]:
    """Warn of a turn's keys inside the user's message."""
    message = turn.get("user")
    if not isinstance(message, str):
        yield from _keys_in_data(message, "user", _CASE_KEYS, suite)
    elif "\n" in message:
        yield from _keys_in_text(message, "user", find_source(turn, "user"), turn, suite)


def misplaced_prohibition_keys(expected: dict[str, Any], suite: Suite) -> Iterator[Diagnostic]:
    """Warn of keys inside the `args` of a forbidden call, which then matches no call."""
    for entry, _ in entries(expected, "must_not_call"):
        if isinstance(entry, dict) and isinstance(args := entry.get("args"), dict):
            yield from _keys_in_data(args, "args", _CASE_KEYS, suite)
            declared = suite.tools[parse_text(entry["name"])].declared_arguments
            for key in ("ok", "times"):
                if key in args and key not in declared and key not in entry:
                    yield from _warn_unless_quoted(args, key, "args")


def _missing_tool_keys(name: str, tool: Tool) -> dict[str, _Test]:
    """Return the tests for the keys that a tool could have lost. One that only reads may report a risk."""
    tests = dict(_TOOL_KEYS)
    if tool.is_write:
        tests["high_risk"] = lambda value, suite: value is True and "high_risk" not in suite.state

    def has_own_verb(value: Any, suite: Suite) -> bool:
        return any(
            isinstance(verb, str) and verb and name.lower().startswith(verb) for verb in as_list(value)
        )

    tests["claims"] = has_own_verb
    return {key: test for key, test in tests.items() if not tool.has(key)}


def _keys_in_data(data: Any, holder: str, tests: Mapping[str, _Test], suite: Suite) -> Iterator[Diagnostic]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            for key, item in value.items():
                if key in tests and tests[key](item, suite):
                    yield from _warn_unless_quoted(value, key, holder)
                elif isinstance(item, (dict, list)):
                    pending.append(item)


def _flag_in_data(data: Any, holder: str, key: str, suite: Suite) -> Iterator[Diagnostic]:
    """Find a flag that data often has too. It counts only if one level less of indentation would fix it."""
    if isinstance(data, dict) and data.get(key) is True and key not in suite.state:
        before = before_unquoted(f"{key}:", find_source(data, key))
        if before is not None and not before.strip():
            yield from _warn_unless_quoted(data, key, holder)


def _warn_unless_quoted(data: dict[str, Any], key: str, holder: str) -> Iterator[Diagnostic]:
    source = find_source(data, key)
    if before_unquoted(f"{key}:", source) is not None:
        yield Diagnostic(
            source,
            f'"{key}" is inside "{holder}", where it is only data and switches nothing on. '
            "Move it out: check the indentation. If it is data, put the key in quotes.",
        )


def _keys_in_text(
    text: str, holder: str, source: Source, beside: Collection[str], suite: Suite
) -> Iterator[Diagnostic]:
    """Find a key that was indented into a block of text, after `|` or `>`, and isn't also `beside` it."""
    for key, start in _KEY_IN_TEXT.findall(text):
        word = start.removesuffix(":")
        is_syntax = not word.replace("_", "").isalnum()  # Such as "[" or "args.".
        is_ours = is_syntax or word == "true" or word in suite.tools or word in _CASE_KEYS
        if is_ours and key not in beside and _starts_block(holder, source):
            yield Diagnostic(
                source,
                f'"{key}" is part of the text of "{holder}", and switches nothing on. '
                "Move it out: check the indentation. If it is text, write the text in quotes.",
            )


def _starts_block(key: str, source: Source) -> bool:
    return any(before_unquoted(f"{key}: {sign}", source) is not None for sign in "|>")
