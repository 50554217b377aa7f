"""Warns of texts that aren't read as they seem: several names in one, `skip: no`, and mangled regexes."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.errors import Diagnostic, Source
from evaluator.suite.config.suite import SuiteConfig
from evaluator.suite.lint.written import before_unquoted, entries
from evaluator.suite.source import find_source

_NAME_SEPARATOR = re.compile(r"[,;，；、]")
# Not the comma of 1,000, or of a regex's {2,}.
_PHRASE_SEPARATOR = re.compile(r"[，、]|,(?= |[^\W\d])")
_MAX_WORDS_IN_LISTED_PHRASE = 3
_REASON_EFFECTS = {
    "skip": "skips the case too. Remove the line to run it, or say why it is skipped.",
    "xfail": "excuses a failure too. Remove the line, or say why the case fails.",
}
# Quotes and templates, an escaped line break, or else the first word of a later line that is no option.
_NEXT_LINE = re.compile(r"""(?s)'[^']*'|"(?:\\.|[^"\\])*"|\{\{[^{}]*+\}\}|\\\n|\n[ \t]*+([\w./]\S*)""")
_MEANS_NO = re.compile(r"no?|off|false|falso|0|none|nil|null|never|nunca|否|不|不是|不跳过|假", re.IGNORECASE)

# Without these, a regular expression that matches no characters matches at the start of any text.
_ASSERTION_OR_COUNT = re.compile(r"[$^{]|\\[AbBZ]|\(\?[=!<(]")
_ANCHORED = re.compile(r"\A(?:\(\?[aisux]+\))?\^|(?<!\\)\$\Z")
_MULTILINE = re.compile(r"\(\?[a-z]*m[a-z]*\)")
_SLASHED = re.compile(r"/[^/]+/[gimsu]{0,3}")
_SLASHES_MISTAKE = "is between slashes, which are looked for too. Remove them, or write [/] for a real one"
_REGEX_MISTAKES = (
    (re.compile("\b"), 'holds a backspace, which is what "\\b" means in double quotes. Use single quotes'),
    (re.compile(r"\A/(?:.+/[gimsu]{1,2}|[\^\\(\[].*/|.+\$/)\Z"), _SLASHES_MISTAKE),
    (
        re.compile(r"(?<!\\)\\\\[dswDSW][+*{]"),
        "has a doubled backslash, which looks for a real one. Write it once, or [\\\\] for a real one",
    ),
    (
        re.compile(r"\{\{ *(?:state|args|context)[.\[]"),
        "holds {{ }}, which is not filled in here. Write the value itself",
    ),
    (
        re.compile(r"(?s)\A(?!\(\?[a-z]*x).*\n\Z"),
        "ends with a line break, which is looked for too. Start its block with >- or |-, or write [\\n]",
    ),
    (re.compile(r"\[:[a-z]{4,6}:\]"), "has a POSIX class, which Python lacks. Write \\d, \\w, \\s or [a-z]"),
    (
        re.compile(r"(?<!\\)\{(?: +\d+(?: *, *\d*)? *|\d+(?: +(?:, *\d*)? *|, +\d* *|,\d+ +|-\d+))\}"),
        "has a count that is read as plain text. Write it like {4,5}, with no spaces",
    ),
    (
        re.compile(r"(?:\\[dw]|\])\\\{\d+(?:,\d*)?\\\}"),
        "has a count with backslashes, which is read as plain text. Write it like {4,5}",
    ),
    (
        re.compile(r"""\A(?:(?:re\.compile\()?r(["']).*\1\)?|`.+`)\Z"""),
        "is wrapped as in code, and its quotes are looked for too. Leave only the pattern",
    ),
    (re.compile(r"\w｜\w"), "has a full-width ｜, which is looked for too. Write |, or [｜] for a real one"),
)


def tag_warnings(case: dict[str, Any]) -> Iterator[Diagnostic]:
    """Warn of several tags in one text, which `--tag` would never select."""
    for tag, source in entries(case, "tags"):
        yield from joined_names(tag, "tags", source)


def skip_warnings(case: dict[str, Any]) -> Iterator[Diagnostic]:
    """Warn of a `skip` or an `xfail` whose reason reads as "don't"."""
    for key, effect in _REASON_EFFECTS.items():
        reason = case.get(key, False)
        if reason is not False and _MEANS_NO.fullmatch(as_text(reason).strip()):
            yield Diagnostic(find_source(case, key), f'"{key}" takes a reason, so {brief(reason)} {effect}')


def command_warnings(mapping: dict[str, Any], key: str) -> Iterator[Diagnostic]:
    """Warn of a command that is written as a script of several lines, of which only the first would run."""
    command = mapping.get(key)
    if isinstance(command, str) and (word := next(filter(None, _NEXT_LINE.findall(command.strip())), None)):
        yield Diagnostic(
            find_source(mapping, key),
            f'"{key}" is one command, so the line that starts with {brief(word, 60)} only adds arguments to '
            "it. Write sh -ec '...' or call a script. If they are arguments, write one line or a list.",
        )


def leak_warnings(leaks: Any) -> Iterator[Diagnostic]:
    """Warn of the lists and patterns in a `leaks` block as it was written."""
    if not isinstance(leaks, dict):
        return
    for field, source in entries(leaks, "private_fields"):
        yield from joined_names(field, "private_fields", source)
    for key in ("patterns", "allow"):
        for text, source in entries(leaks, key):
            yield from joined_phrases(text, key, source)
    for pattern, source in entries(leaks, "patterns"):
        if mistake := find_regex_mistake(as_text(pattern)):
            yield Diagnostic(source, f'under "patterns", {brief(pattern, 60)} {mistake}.')
        elif _ANCHORED.search(as_text(pattern)) and not _MULTILINE.match(as_text(pattern)):
            yield Diagnostic(
                source,
                f'under "patterns", {brief(pattern, 60)} misses a leak in the middle of a reply. Remove '
                "the ^ and $, or write \\A and \\Z if the reply's start and end are meant.",
            )


def result_pattern_warnings(config: SuiteConfig) -> Iterator[Diagnostic]:
    """Warn of a pattern for tools' results that would mark every result, or none."""
    patterns = [
        ("error_pattern", config.error_pattern, config.at("error_pattern")),
        ("declined_pattern", config.declined_pattern, config.at("declined_pattern")),
        ("success_pattern", config.success_pattern, config.at("success_pattern")),
    ]
    for tool in config.tools.values():
        patterns.append(("success_pattern", tool.success_pattern, tool.at("success_pattern")))
    for key, pattern, source in patterns:
        if pattern and (mistake := find_regex_mistake(pattern)):
            yield Diagnostic(source, f'under "{key}", {brief(pattern, 60)} {mistake}.')


def find_regex_mistake(regex: str, *, may_be_path: bool = False) -> str | None:
    """Return why a valid regular expression doesn't match what it seems to, without a full stop, or None.

    With `may_be_path`, plain words between slashes are taken for a folder.
    """
    if not may_be_path and _SLASHED.fullmatch(regex):
        return _SLASHES_MISTAKE
    if not _ASSERTION_OR_COUNT.search(regex) and re.match(regex, ""):
        return "matches every text. Remove the | * or ? that lets it match no characters"
    return next((mistake for sign, mistake in _REGEX_MISTAKES if sign.search(regex)), None)


def joined_names(text: Any, key: str, source: Source) -> Iterator[Diagnostic]:
    """Warn of a text that holds several names. No name has a comma in it."""
    if isinstance(text, str) and _NAME_SEPARATOR.search(text):
        names = ", ".join(name.strip() for name in _NAME_SEPARATOR.split(text) if name.strip())
        yield Diagnostic(source, f'under "{key}", {brief(text, 60)} is one name. Write a list: [{names}].')


def joined_phrases(text: Any, key: str, source: Source) -> Iterator[Diagnostic]:
    """Warn of a text that looks like several short phrases. One in quotes, or after a dash, is meant so."""
    if not isinstance(text, str) or not _PHRASE_SEPARATOR.search(text):
        return
    phrases = [phrase.strip() for phrase in _PHRASE_SEPARATOR.split(text) if phrase.strip()]
    if len(phrases) < 2 or any(len(phrase.split()) > _MAX_WORDS_IN_LISTED_PHRASE for phrase in phrases):
        return
    before = before_unquoted(text, source)
    if before is not None and before.strip() != "-":
        yield Diagnostic(
            source,
            f'under "{key}", {brief(text, 60)} is one text. Write a list, with plain commas: '
            f"[{', '.join(phrases)}]. If it is one phrase, put it in quotes.",
        )
