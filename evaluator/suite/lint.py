"""Finds what loads without an error, and yet is likely to test less than was meant.

No warning changes a verdict.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator._util.text import plural
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source, display_path
from evaluator.suite.builder import state_file
from evaluator.suite.config.case import CaseConfig
from evaluator.suite.config.expected import Expected
from evaluator.suite.discovery import FoundFiles
from evaluator.suite.matchers import MISSING, ORDERINGS, as_list, as_number, split_path, value_at_path
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import detect_encoding
from evaluator.suite.source import find_source

# How much of a JSON file is read to see whether it holds a case.
START_BYTES = 65536
_BRACE_OR_STRING = re.compile(r'[{}]|"(?P<text>[^"\\]*+(?:\\.[^"\\]*+)*+)"(?P<colon>\s*+:)?')
_LIST_WRAPPER = re.compile(r'\s*\{\s*"(?:cases|tests)"\s*:\s*\[')
_NAME_KEYS = {"case", "id"}
_INPUT_KEYS = {"input", "turns", "trace"}
_TEST_KEYS = {"expected", "script"}
# The keys of conversations, traces, recordings and reports, which can be long.
_LOG_KEYS = {"messages", "events", "exchanges", "results"}

# The keys of `expected` that hold patterns for a text, and whether those must match.
_TEXT_PATTERN_KEYS = {
    "response_should_include": True,
    "response_should_not_include": False,
    "model_should_see": True,
    "model_should_not_see": False,
}
# Without these, a regular expression that matches no characters matches at the start of any text.
_ASSERTION_OR_COUNT = re.compile(r"[$^{]|\\[AbBZ]|\(\?[=!<(]")

# Such as `{{ state }}` or `state[args.name]`, which may read any key.
_READS_ANY_KEY = re.compile(r"\bstate\b(?!\.|\[\\?['\"])")
_MAX_SIBLINGS = 200

_REVIEW_COMMENT = re.compile(rb"(?:^|\r)[ \t]*# REVIEW:", re.MULTILINE)


def load_warnings(
    found: FoundFiles, suites: Sequence[Suite], cases: Sequence[Case]
) -> tuple[Diagnostic, ...]:
    """Return the warnings about what was loaded, sorted and without repeats."""
    warnings = {*_file_warnings(found, suites, cases), *pattern_warnings(cases)}
    return tuple(sorted(warnings))


def review_reminders(cases: Iterable[Case]) -> Iterator[str]:
    """Yield a line for each case file that still has `# REVIEW:` comments, the guesses of `new-case`."""
    for file in dict.fromkeys(case.source.file for case in cases):
        try:
            data = Path(file).read_bytes()
        except OSError:
            continue
        # Without its zero bytes, ASCII in UTF-16 reads as it does in UTF-8.
        if count := len(_REVIEW_COMMENT.findall(data.replace(b"\0", b""))):
            comments = plural(count, '"# REVIEW:" comment')
            yield f"{file} still has {comments}."


# Files from which nothing is run.


def _file_warnings(found: FoundFiles, suites: Sequence[Suite], cases: Sequence[Case]) -> Iterator[Diagnostic]:
    """Warn of case files that are empty, and of other files that look like cases."""
    state_files = filter(None, (state_file(suite.document) for suite in suites))
    data_files = {os.path.realpath(file) for file in state_files}
    files_with_cases = {case.source.file for case in cases}
    for files in found.case_files.values():
        for file in files:
            if display_path(file) not in files_with_cases and os.path.realpath(file) not in data_files:
                message = "this file holds no case, so nothing in it is run. Write one, or delete the file."
                yield Diagnostic(Source(display_path(file), 1), message)

    misnamed = [file for file in found.other_json if _looks_like_a_case(file)]
    if not misnamed:
        return
    for case in cases:
        data_files.update(map(os.path.realpath, _possible_trace_files(case)))
    for file in misnamed:
        if os.path.realpath(file) not in data_files:
            yield _misnamed_file_warning(file)


def _looks_like_a_case(file: Path) -> bool:
    """Guess from the start of a JSON file. It is not read strictly, since a broken case is a case too."""
    try:
        with file.open("rb") as stream:
            start = stream.read(START_BYTES)
    except OSError:
        return False
    keys = set(_first_object_keys(start.decode(detect_encoding(start[:4]), "ignore")))
    if keys <= CaseConfig.model_fields.keys():
        groups_present = [group for group in (_NAME_KEYS, _INPUT_KEYS, _TEST_KEYS) if keys & group]
        return len(groups_present) >= 2
    return "expected" in keys and bool(keys & _INPUT_KEYS) and keys.isdisjoint(_LOG_KEYS)


def _first_object_keys(text: str) -> Iterator[str]:
    """Yield the keys of the first JSON object, as far as the text goes."""
    wrapper = _LIST_WRAPPER.match(text)
    start = wrapper.end() if wrapper else 0
    depth = 0
    for token in _BRACE_OR_STRING.finditer(text, start):
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
            if depth <= 0:
                return
        elif depth == 1 and token["colon"]:
            yield token["text"]
            if token["text"] in _LOG_KEYS:
                return


def _possible_trace_files(case: Case) -> list[Path]:
    """Return each file that a case's `trace` could name: a "#" may be in the name, or in the id after it."""
    trace = case.config.trace
    if not trace or "\0" in trace:
        return []
    folder = case.config.at("trace").folder
    parts = trace.split("#")
    return [folder / "#".join(parts[: end + 1]) for end in range(len(parts))]


def _misnamed_file_warning(file: Path) -> Diagnostic:
    name = file.stem.removesuffix(".cases") + ".cases.json"
    form = "" if file.suffix.lower() == ".json" else ", as one JSON list"
    return Diagnostic(
        Source(display_path(file), 1),
        f'this looks like a case, but is not run. Save it in a suite as "{name}"{form}. '
        'If it is other data, move it into a folder named "fixtures".',
    )


# Operators that, on a text, don't test what they seem to.


@dataclass(frozen=True)
class _Operator:
    """One operator in `pattern`. `must_match` takes each `$not` around it into account."""

    name: str
    operand: Any
    pattern: dict[str, Any]
    must_match: bool
    source: Source


def pattern_warnings(cases: Iterable[Case]) -> Iterator[Diagnostic]:
    """Warn of text patterns whose outcome no text changes, and of those that any prose would satisfy."""
    for case in cases:
        for _, expected in case.expectations:
            yield from _text_pattern_warnings(expected)


def prose_hint(pattern: Any, wanted: bool) -> str:
    """Return the end of a finding about a pattern that no prose could satisfy, or else nothing.

    `wanted` says whether the pattern had to match.
    """
    for operator in _operators(pattern, wanted, UNKNOWN_SOURCE):
        if operator.must_match and (reason := _why_never_in_prose(operator)):
            return f". Note that {reason}"
    return ""


def _text_pattern_warnings(expected: Expected) -> Iterator[Diagnostic]:
    for key, must_match in _TEXT_PATTERN_KEYS.items():
        for pattern in getattr(expected, key):
            for operator in _operators(pattern, must_match, expected.at(key)):
                reason = _why_constant(operator)
                if not reason and not operator.must_match:
                    reason = _why_never_in_prose(operator)
                if reason:
                    yield Diagnostic(operator.source, f'under "{key}", {reason}.')
    for block in expected.any_of:
        yield from _text_pattern_warnings(block)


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
    if name == "$regex" and _matches_every_text(as_text(operand)):
        return (
            f"the $regex {brief(operand, 60)} matches every text. "
            "Remove the | * or ? that lets it match no characters"
        )
    if (name in ("$contains", "$not") and operand == "") or (name == "$any_of" and "" in as_list(operand)):
        return f"{name} has an empty phrase, which is in every text. Fill it in, or remove it"
    if name in ORDERINGS and as_number(operand) is None and "$regex" not in operator.pattern:
        return (
            f"{name} compares the whole text with {brief(operand, 60)} in alphabetical order, and looks for "
            "no date in it. Use $regex instead, or beside it to say what the whole text looks like"
        )
    return None


def _matches_every_text(regex: str) -> bool:
    return not _ASSERTION_OR_COUNT.search(regex) and bool(re.match(regex, ""))


def _why_never_in_prose(operator: _Operator) -> str | None:
    """Return why an operator can't match a sentence, without a full stop, or None."""
    name = operator.name
    if name in ORDERINGS and as_number(operator.operand) is not None:
        return (
            f"{name} holds only if the whole text is one number, and never for a number in a sentence. "
            "Use $regex, or test the number in a call's args or in final_state"
        )
    if name == "$unordered" or (name in ("$contains", "$not") and isinstance(operator.operand, list)):
        return (
            f"a list after {name} is compared with a text that is a JSON list, and never matches a sentence. "
            "Give each phrase an entry of its own, or use $any_of"
        )
    return None


# Precondition keys that nothing reads.


@dataclass(frozen=True)
class UnusedKey:
    """A key that a precondition adds to the state and nothing reads.

    `path` is dotted and ends with the key. `nearest` is a similar key beside it in the suite's state.
    """

    path: str
    nearest: str | None


def unused_precondition_keys(case: Case) -> Iterator[UnusedKey]:
    """Yield the new keys of a case's precondition that no rule, template or handler names.

    Such a key is probably misspelt, and the case then tests the default state.
    Handlers' files are read only when there is a new key, and once for each suite.
    """
    for prefix, name, siblings in _new_keys(case.suite.state, case.config.precondition):
        similar = _similar_key(name, siblings)
        # Further down a new key is usually a new record, such as an order under its number.
        if prefix and (similar is None or any(map(str.isdigit, name))):
            continue
        templates = _suite_templates(case.suite) + _case_templates(case)
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", templates + _handler_sources(case.suite)):
            continue
        if similar is not None or not _READS_ANY_KEY.search(templates):
            yield UnusedKey(prefix + name, similar)


def _new_keys(state: Any, changes: Any, prefix: str = "") -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield each key that the changes add, as (the dotted path before it, the key, its mapping)."""
    if not isinstance(changes, dict):
        return
    for key, value in changes.items():
        parent = state
        path = prefix
        for step in split_path(state, key):
            below = value_at_path(parent, step)
            if below is MISSING:
                if isinstance(parent, dict):
                    yield path, step, parent
                break
            parent = below
            path += f"{step}."
        else:
            yield from _new_keys(parent, value, path)


def _similar_key(name: str, siblings: dict[str, Any]) -> str | None:
    if len(siblings) > _MAX_SIBLINGS:
        return None
    return next(iter(get_close_matches(name, siblings, n=1, cutoff=0.8)), None)


@lru_cache(maxsize=64)
def _suite_templates(suite: Suite) -> str:
    """Return, as one text, the parts of a suite that can read the state."""
    parts = [suite.document.get(key) for key in ("tools", "routes", "leaks")]
    return repr([*parts, suite.defaults.get("script"), suite.defaults.get("context")])


def _case_templates(case: Case) -> str:
    """Return, as one text, the parts of a case that can read the state."""
    return repr([case.document.get(key) for key in ("script", "turns", "context", "leaks")])


@lru_cache(maxsize=64)
def _handler_sources(suite: Suite) -> str:
    """Return the source of a suite's handlers, and of the modules beside them."""
    folders = set()
    for tool in suite.tools.values():
        if tool.handler:
            file_name = tool.handler.rsplit(":", 1)[0]
            folders.add((tool.at("handler").folder / file_name).parent)
    sources = []
    for folder in folders:
        for file in folder.glob("*.py"):
            with suppress(OSError):
                sources.append(file.read_text(encoding="utf-8", errors="replace"))
    return "\n".join(sources)
