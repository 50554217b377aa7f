"""Files that hold cases by their looks, but not by their names."""

import re
from collections.abc import Iterator
from pathlib import Path

from evaluator.suite.files import encoding_of
from evaluator.suite.keys.case import CaseConfig
from evaluator.suite.source import Diagnostic, Source, display_path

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
