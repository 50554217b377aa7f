"""YAML and JSON files to values with lines. Scalars are read as typed: `no` and `0123` are text."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from evaluator.jsontext import parse_json, too_deep
from evaluator.suite.files import read_text
from evaluator.suite.source import (
    InvalidInput,
    LinedDict,
    LinedList,
    Slip,
    Source,
    TypedNumber,
    invalid,
    shown,
)
from evaluator.suite.tree import TreeBuilder

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]{1,100})?|-?(\.[0-9]{1,100})")
_JSON_TOKEN = re.compile(r'\n|[][{}]|"[^"\\]*+(?:\\.[^"\\]*+)*+"|[^\s,:\][{}"]+')


def read_documents(path: Path, slips: list[Slip]) -> list[tuple[Any, Source]]:
    """The file's documents, less the empty ones. Whatever is wrong is added to `slips`."""
    try:
        return parse_documents(read_text(path), shown(path), slips)
    except InvalidInput as error:
        slips += error.slips
        return []


def parse_documents(text: str, file: str, slips: list[Slip]) -> list[tuple[Any, Source]]:
    """Raises InvalidInput where it can't go on."""
    tree = TreeBuilder(file, slips)
    if file.lower().endswith(".json"):
        _read_json(text, tree)
    else:
        _read_yaml(text, tree)
    return [(value, source) for value, source in tree.documents if value is not None]


def read_data(path: Path, slips: list[Slip]) -> list[Any]:
    """Like read_documents without the lines, which makes a large JSON file much quicker."""
    if path.suffix.lower() == ".json":
        try:
            value = json.loads(read_text(path), object_pairs_hook=_unique_keys, parse_constant=parse_json)
            if not too_deep(value):
                return [value]
        except (ValueError, RecursionError, InvalidInput):
            pass  # The slow reader says where.
    return [value for value, _ in read_documents(path, slips)]


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("repeated key")
    return mapping


def _plain_scalar(text: str) -> Any:
    if len(text) <= 5 and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    match = _NUMBER.fullmatch(text)
    if not match:
        return text
    if not match.lastindex:
        return int(text)
    if repr(float(text)) == text:
        return float(text)
    number = TypedNumber(text)
    number.text = text
    return number


def _read_yaml(text: str, tree: TreeBuilder) -> None:
    event: Any
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            kind, line = type(event), event.start_mark.line + 1
            tag = getattr(event, "tag", None)
            if tag not in (None, "tag:yaml.org,2002:str"):
                message = f'YAML tags such as "{tag}" are not read. Remove it, or put the text in quotes.'
                raise invalid(message, tree.at(line))
            if kind is yaml.ScalarEvent:
                plain = not event.style and not tag
                if tree.wants_key:
                    tree.key(event.value, line, merging=plain and event.value == "<<")
                else:
                    tree.scalar(_plain_scalar(event.value) if plain else event.value, line, event.anchor)
            elif kind is yaml.MappingStartEvent:
                tree.start(LinedDict, line, event.anchor)
            elif kind is yaml.SequenceStartEvent:
                tree.start(LinedList, line, event.anchor)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                tree.end()
            elif kind is yaml.AliasEvent:
                tree.alias(event.anchor, line)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, tree) from None
    except yaml.YAMLError:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start()) + 1 if found else 1
        message = 'a control character can\'t stand in YAML. Remove it, or write it in quotes as "\\u001b".'
        raise invalid(message, tree.at(line)) from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, tree: TreeBuilder) -> InvalidInput:
    lines = text.rstrip("\n").split("\n")
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    cure = "Check the indentation, and put text that holds : # { } [ ] or quotes in quotes."
    if re.match(r" *\t", lines[line - 1]):
        cure = "Indent with spaces, not tabs."
    elif error.context_mark and error.context_mark.line + 1 < line and "block" not in (error.context or ""):
        cure = f"Close the quote or bracket, or add the colon, on line {error.context_mark.line + 1}."
    return invalid(f"this is not valid YAML ({error.problem}). {cure}", tree.at(line))


def _read_json(text: str, tree: TreeBuilder) -> None:
    if not text.strip():
        return
    try:
        # Syntax only: nothing is kept, so a huge file can't fill the memory before the limits apply.
        json.loads(text, object_pairs_hook=lambda _: None, parse_int=len, parse_float=len)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). Check the commas, quotes and brackets."
        raise invalid(message, tree.at(error.lineno)) from None
    except RecursionError:
        pass  # The tree refuses it below, with the line.
    line = 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in "{[":
            tree.start(LinedDict if token == "{" else LinedList, line)
        elif token in "}]":
            tree.end()
        else:
            try:
                value = parse_json(token)
            except ValueError:
                raise invalid(f"{token[:20]} is not a JSON value. Put it in quotes.", tree.at(line)) from None
            if tree.wants_key:
                tree.key(value, line)
            else:
                tree.scalar(value, line)
