"""What loads, and yet is likely to test less than was meant. No warning changes a verdict."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from evaluator._util.json import as_text, brief
from evaluator._util.text import plural
from evaluator.errors import Diagnostic, Source, display_path
from evaluator.suite.builder import state_file
from evaluator.suite.config.case import CaseConfig
from evaluator.suite.config.expected import Expected
from evaluator.suite.discovery import Found
from evaluator.suite.matchers import MISSING, ORDERINGS, as_number, at_path, listed, split_path
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import encoding_of
from evaluator.suite.source import source_of

# Operators that, on a text, don't test what they seem to.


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


# Files that hold cases by their looks, but not by their names.


START_BYTES = 65536
_TOKEN = re.compile(r'[{}]|"([^"\\]*+(?:\\.[^"\\]*+)*+)"(\s*+:)?')
_WRAPPER = re.compile(r'\s*\{\s*"(?:cases|tests)"\s*:\s*\[')
_NAME, _TALK = {"case", "id"}, {"input", "turns", "trace"}
# Those of conversations, traces, recordings and reports, which can be long.
_OTHER_KEYS = ("messages", "events", "exchanges", "results")


def unread_warning(file: Path) -> Diagnostic | None:
    """Only the start is read, and not as strict JSON: a broken case is a case too."""
    try:
        with file.open("rb") as stream:
            start = stream.read(START_BYTES)
    except OSError:
        return None
    keys = set(_first_keys(start.decode(encoding_of(start[:4]), "ignore")))
    if keys <= CaseConfig.model_fields.keys():
        is_case = sum(map(bool, (keys & _NAME, keys & _TALK, keys & {"expected", "script"}))) >= 2
    else:
        is_case = "expected" in keys and bool(keys & _TALK) and keys.isdisjoint(_OTHER_KEYS)
    if not is_case:
        return None
    name = file.stem.removesuffix(".cases") + ".cases.json"
    form = "" if file.suffix.lower() == ".json" else ", as one JSON list"
    return Diagnostic(
        Source(display_path(file), 1),
        f'this looks like a case, but is not run. Save it in a suite as "{name}"{form}. '
        'If it is other data, move it into a folder named "fixtures".',
    )


def _first_keys(text: str) -> Iterator[str]:
    """The keys of the first object, as far as the text goes."""
    wrapper, depth = _WRAPPER.match(text), 0
    for token in _TOKEN.finditer(text, wrapper.end() if wrapper else 0):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 1 and token[2]:
            yield token[1]
            if token[1] in _OTHER_KEYS:
                return
        elif depth <= 0 and token[0] == "}":
            return


# What loads, and yet is likely to test less than was meant. No warning changes a verdict.


_EMPTY = "this file holds no case, so nothing in it is run. Write one, or delete the file."


def load_warnings(found: Found, suites: Sequence[Suite], cases: Sequence[Case]) -> tuple[Diagnostic, ...]:
    return tuple(sorted({*_of_files(found, suites, cases), *pattern_warnings(cases)}))


def pattern_warnings(cases: Iterable[Case]) -> Iterator[Diagnostic]:
    for case in cases:
        for _, expected in case.expectations:
            yield from text_warnings(expected)


def _of_files(found: Found, suites: Sequence[Suite], cases: Sequence[Case]) -> Iterator[Diagnostic]:
    used = {os.path.realpath(file) for suite in suites if (file := state_file(suite.document))}
    holding = {case.source.file for case in cases}
    for files in found.case_files.values():
        for file in files:
            if display_path(file) not in holding and os.path.realpath(file) not in used:
                yield Diagnostic(Source(display_path(file), 1), _EMPTY)
    if unread := [diagnostic for file in found.other_json if (diagnostic := unread_warning(file))]:
        used |= {os.path.realpath(file) for case in cases for file in _logs_of(case)}
        yield from (
            diagnostic for diagnostic in unread if os.path.realpath(diagnostic.source.file) not in used
        )


def _logs_of(case: Case) -> list[Path]:
    """A "#" may be part of the file's name, or of the id after it."""
    parts = case.config.trace.split("#") if case.config.trace and "\0" not in case.config.trace else []
    return [case.config.at("trace").folder / "#".join(parts[: end + 1]) for end in range(len(parts))]


# The guesses of `new-case` that nobody has seen to yet.


_COMMENT = re.compile(rb"(?:^|\r)[ \t]*# REVIEW:", re.MULTILINE)


def open_reviews(cases: Iterable[Case]) -> Iterator[str]:
    """A line for each file that has some."""
    for file in dict.fromkeys(case.source.file for case in cases):
        count = 0
        with suppress(OSError):
            # Without its zero bytes, ASCII in UTF-16 reads as it does in UTF-8.
            count = len(_COMMENT.findall(Path(file).read_bytes().replace(b"\0", b"")))
        if count:
            yield f"""{file} still has {plural(count, '"# REVIEW:" comment')}."""


# Precondition keys that nothing reads.


# Such as `{{ state }}` or `state[args.name]`, which may read any key.
_READS_ANY_KEY = re.compile(r"\bstate\b(?!\.|\[\\?['\"])")
_MAX_SIBLINGS = 200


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
            below = at_path(parent, step)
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
