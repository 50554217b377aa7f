"""Warns of files and suites from which nothing is run."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from evaluator.errors import Diagnostic, Source, display_path
from evaluator.suite.builder import state_file
from evaluator.suite.config.base import field_names
from evaluator.suite.config.case import CaseConfig
from evaluator.suite.config.expected import Expected
from evaluator.suite.discovery import FoundFiles
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import detect_encoding

# How much of a file is read to see whether it holds a case.
START_BYTES = 65536
_BRACE_OR_STRING = re.compile(r'[{}]|"(?P<text>[^"\\]*+(?:\\.[^"\\]*+)*+)"(?P<colon>\s*+:)?')
_LIST_WRAPPER = re.compile(r'\s*\{\s*"(?:cases|tests)"\s*:\s*\[')
_STARTS_AS_JSON = re.compile(r'(?:\s|//.*\n|\[)*+\{\s*"')
_YAML_PREAMBLE = re.compile(r"(?:[ \t]*+(?:#.*|---|(?:cases|tests):)?\s*?\n)*+")
_YAML_KEY = re.compile(r"^(?P<indent>[ \t-]*+)(?P<key>\w++):(?!\S)", re.MULTILINE)
_FLOW_KEY = re.compile(r"[{,]\s*+(\w++):\s")
_FIRST_EXPECTATION = re.compile(r'\bexpected"?\s*+:(?:\s|#.*|\{)*+"?(\w++)"?\s*+:')
_NAME_KEYS = {"case", "id"}
_INPUT_KEYS = {"input", "turns", "trace"}
# The keys of conversations, traces, recordings and reports, which can be long.
_LOG_KEYS = {"messages", "events", "exchanges", "results"}


def file_warnings(found: FoundFiles, suites: Sequence[Suite], cases: Sequence[Case]) -> Iterator[Diagnostic]:
    """Warn of suites and case files that are empty, and of other files that look like cases."""
    state_files = filter(None, (state_file(suite.document) for suite in suites))
    data_files = {os.path.realpath(file) for file in state_files}
    files_with_cases = {case.source.file for case in cases}
    for files in found.case_files.values():
        for file in files:
            if display_path(file) not in files_with_cases and os.path.realpath(file) not in data_files:
                message = "this file holds no case, so nothing in it is run. Write one, or delete the file."
                yield Diagnostic(Source(display_path(file), 1), message)
    if cases:
        yield from _empty_suite_warnings(suites, cases)

    defaults_expect = any("expected" in suite.defaults for suite in suites)
    left_out = [
        file for file in (*found.misnamed, *found.ignored) if _looks_like_a_case(file, defaults_expect)
    ]
    if not left_out:
        return
    for case in cases:
        data_files.update(map(os.path.realpath, _possible_trace_files(case)))
    data_files.update(map(os.path.realpath, {case.row.source.file for case in cases if case.row}))
    for file in left_out:
        if os.path.realpath(file) not in data_files:
            message = f"this looks like a case, but is not run. {_how_to_run(file, found)}"
            yield Diagnostic(Source(display_path(file), 1), message)


def _empty_suite_warnings(suites: Sequence[Suite], cases: Sequence[Case]) -> Iterator[Diagnostic]:
    with_cases = {case.suite for case in cases}
    for suite in suites:
        if suite not in with_cases:
            yield Diagnostic(
                Source(suite.config.at().file, 1),
                "this suite has no cases, so none of its rules is tested. Add a case beside this file. "
                'If only "check" uses the suite, keep it outside the folder that is run.',
            )


def _how_to_run(file: Path, found: FoundFiles) -> str:
    if left_out_by := found.ignored.get(file):
        return (
            f'The name "{left_out_by}" keeps it out. Move or rename it, and give it "skip" if it must wait. '
            'If it is other data, end its name in ".data".'
        )
    stem = file.name.partition(".")[0]
    if _STARTS_AS_JSON.match(_read_start(file)):
        form = "" if file.suffix.lower() == ".json" else ", as one JSON list"
        advice = f'Save it in a suite as "{stem}.cases.json"{form}.'
    else:
        advice = f'Save it in a suite as "{stem}.yaml".'
    return f'{advice} If it is other data, move it into a folder named "fixtures".'


def _read_start(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            start = stream.read(START_BYTES)
    except OSError:
        return ""
    return start.decode(detect_encoding(start[:4]), "ignore")


def _looks_like_a_case(file: Path, defaults_expect: bool) -> bool:
    """Guess from the start of a file. It is not read strictly, since a broken case is a case too.

    Rows of data have an `id`, an `input` and an `expected` too, but not our keys under `expected`.
    """
    text = _read_start(file)
    keys = set(_first_object_keys(text) if _STARTS_AS_JSON.match(text) else _first_mapping_keys(text))
    if not keys.isdisjoint(_LOG_KEYS) or keys.isdisjoint(_NAME_KEYS | _INPUT_KEYS):
        return False
    if "expected" in keys:
        return _has_expectation(text)
    if not keys <= field_names(CaseConfig).keys() or keys.isdisjoint(_INPUT_KEYS):
        return False
    if keys & {"case", "script"}:
        return True
    return "id" in keys and (defaults_expect or _has_expectation(text))


def _has_expectation(text: str) -> bool:
    return any(key in field_names(Expected) for key in _FIRST_EXPECTATION.findall(text))


def _first_mapping_keys(text: str) -> list[str]:
    """Return the keys of a YAML text that are indented like its first, or none if it starts another way."""
    body = _YAML_PREAMBLE.sub("", text, count=1)
    if body.lstrip(" -[\n").startswith("{"):
        return _FLOW_KEY.findall(body)
    first = _YAML_KEY.match(body)
    if not first:
        return []
    return [
        found["key"] for found in _YAML_KEY.finditer(body) if len(found["indent"]) == len(first["indent"])
    ]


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
