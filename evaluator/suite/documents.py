"""YAML and JSON files to values with lines. Scalars are read as typed: `no` and `0123` are text."""

import io
import json
import re
import sys
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from evaluator.jsontext import finite_number, parse_json, too_deep
from evaluator.suite.files import read_text
from evaluator.suite.source import (
    Diagnostic,
    InvalidInput,
    LocatedDict,
    LocatedList,
    Source,
    TypedNumber,
    display_path,
    invalid,
)
from evaluator.suite.tree import MAX_NODES, TOO_DEEP, TOO_MANY, TreeBuilder

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]{1,100})?|-?(\.[0-9]{1,100})")
_JSON_TOKEN = re.compile(r'\n|[][{}]|"[^"\\]*+(?:\\.[^"\\]*+)*+"|[^\s,:\][{}"]+')
_UP_TO_NEXT_JSON_VALUE = re.compile(r'(?:[^",[{]++|"[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[{]\s*+[\]}])*+[,[{]')
_ID_AFTER_HASH = re.compile(r"(?<=\S)[ \t]+(#[A-Za-z]?[0-9][\w-]*)")
_KEY_AND_ODD_SPACE = re.compile(r"[\w.$-]+:[\xa0\u202f\u3000]")
WIDE_COLON = 'Write ":" and a space after a key, not the full-width "：".'
_ODD_SPACE = (
    "a no-break or full-width space follows the colon, so YAML reads the key as text. "
    "Use a plain space, or put the text in quotes."
)


def read_documents(path: Path, errors: list[Diagnostic]) -> list[tuple[Any, Source]]:
    """The file's documents, less the empty ones. Whatever is wrong is added to `errors`."""
    try:
        return parse_documents(read_text(path), display_path(path), errors)
    except InvalidInput as error:
        errors += error.errors
        return []


def parse_documents(text: str, file: str, errors: list[Diagnostic]) -> list[tuple[Any, Source]]:
    """Raises InvalidInput where it can't go on."""
    tree = TreeBuilder(file, errors)
    if file.lower().endswith(".json"):
        _refuse_huge_json(text, file)
        _read_json(text, tree)
    else:
        _read_yaml(text, tree, errors)
    return [(value, source) for value, source in tree.documents if value is not None]


def read_data(path: Path, errors: list[Diagnostic]) -> list[Any]:
    """Like read_documents without the lines, which makes a large JSON file much quicker."""
    if path.suffix.lower() == ".json":
        try:
            text = read_text(path)
            _refuse_huge_json(text, display_path(path))
            value = json.loads(
                text, object_pairs_hook=_unique_keys, parse_constant=parse_json, parse_float=finite_number
            )
            if not too_deep(value):
                return [value]
        except InvalidInput as error:
            errors += error.errors
            return []
        except (ValueError, RecursionError):
            pass  # The slow reader says where.
    return [value for value, _ in read_documents(path, errors)]


def _refuse_huge_json(text: str, file: str) -> None:
    """Counts the values without making them."""
    if sum(map(text.count, ",[{")) < MAX_NODES:
        return
    end = 0
    for _ in range(MAX_NODES):
        if not (match := _UP_TO_NEXT_JSON_VALUE.match(text, end)):
            return
        end = match.end()
    raise invalid(TOO_MANY, Source(file, text.count("\n", 0, end) + 1))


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
        return sys.intern(text) if len(text) < 32 else text  # Names recur in case after case.
    if not match.lastindex:
        return int(text)
    if repr(float(text)) == text:
        return float(text)
    number = TypedNumber(text)
    number.text = text
    return number


def _ids_after_hashes(text: str) -> dict[tuple[int, int], str]:
    """Comments such as the end of `Cancel order #1001`, by the line and column at which the text stops."""
    found, line, start, done = {}, 1, 0, 0
    for match in islice(_ID_AFTER_HASH.finditer(text) if "#" in text else (), 10_000):
        line += text.count("\n", done, match.start())
        start, done = max(start, text.rfind("\n", done, match.start()) + 1), match.start()
        found[line, done - start] = match[1]
    return found


def _read_yaml(text: str, tree: TreeBuilder, errors: list[Diagnostic]) -> None:
    event: Any
    hashes = _ids_after_hashes(text)
    try:
        for event in iter(_LOADER(text).get_event, None):
            kind, line = type(event), event.start_mark.line + 1
            tag = getattr(event, "tag", None)
            if tag and tag != "tag:yaml.org,2002:str":
                message = f'YAML tags such as "{tag}" are not read. Remove it, or put the text in quotes.'
                raise invalid(message, tree.at(line))
            if kind is yaml.ScalarEvent:
                plain = not event.style and not tag
                if tree.wants_key:
                    if plain and event.value.startswith(("\xa0", "\u3000")):
                        message = "this line is indented with no-break or full-width spaces. Use plain ones."
                        raise invalid(message, tree.at(line))
                    tree.key(event.value, line, plain and event.value == "<<")
                    continue
                value = _plain_scalar(event.value) if plain else event.value
                if plain and not event.value.isascii() and _KEY_AND_ODD_SPACE.match(event.value):
                    raise invalid(_ODD_SPACE, tree.at(line))
                if hashes and plain and (isinstance(value, str) or not event.value):
                    end = event.end_mark
                    if cut := hashes.get((end.line + 1, end.column)):
                        hint = 'Put the text in quotes or, for a comment, a space after the "#".'
                        errors.append(
                            Diagnostic(tree.at(end.line + 1), f'YAML drops "{cut}" as a comment. {hint}')
                        )
                tree.scalar(value, line, event.anchor)
            elif kind is yaml.MappingStartEvent:
                tree.start(LocatedDict, line, event.anchor)
            elif kind is yaml.SequenceStartEvent:
                tree.start(LocatedList, line, event.anchor)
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
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, text.rstrip("\n").count("\n") + 1)
    if "nesting depth" in (error.problem or ""):
        return invalid(TOO_DEEP, tree.at(line))
    if "expected ':'" in (error.problem or "") and error.context_mark:
        line = min(line, error.context_mark.line + 1)
    written = next(islice(io.StringIO(text), line - 1, None), "")
    hint = "Check the indentation, and put text that holds : # { } [ ] or quotes in quotes."
    if re.match(r" *\t", written):
        hint = "Indent with spaces, not tabs."
    elif re.match(r"[ -]*\w+：", written):
        hint = WIDE_COLON
    elif written.startswith("```"):
        hint = "Remove the lines of backticks."
    elif ":\xa0" in text:
        hint = "A no-break space follows a colon in this file. Use a plain one."
    elif "expected ':'" in (error.problem or ""):
        hint = 'Write ":" and a space after the key, or indent the line if it continues a text.'
    elif "escape" in (error.problem or "") or "hexdecimal" in (error.problem or ""):
        hint = "Put text that holds a backslash in single quotes."
    elif error.context_mark and error.context_mark.line + 1 < line and "block" not in (error.context or ""):
        hint = f"Close the quote or bracket, or add the colon, on line {error.context_mark.line + 1}."
    return invalid(f"this is not valid YAML ({error.problem}). {hint}", tree.at(line))


def _read_json(text: str, tree: TreeBuilder) -> None:
    if not text.strip():
        return
    try:
        # Syntax only: the tree below makes the values.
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
            tree.start(LocatedDict if token == "{" else LocatedList, line)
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
