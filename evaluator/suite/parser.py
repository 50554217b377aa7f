"""Parses YAML and JSON files into values that know their lines, within limits on size and depth.

Scalars are read as they were typed: `no` and `0123` are text.
"""

import codecs
import io
import json
import re
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from evaluator._util.json import MAX_DEPTH, finite_number, parse_json, too_deep
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.suite.source import LocatedDict, LocatedList, TypedNumber

MAX_FILE_BYTES = 20 * 1024 * 1024
MAX_NODES = 1_000_000
# Long text counts as several nodes, or aliases of it could fill the memory.
_CHARACTERS_A_NODE = 64
_MAX_ERRORS = 10_000

WIDE_COLON_HINT = 'Write ":" and a space after a key, not the full-width "：".'
_TOO_DEEP = f"values are nested over {MAX_DEPTH} levels deep. Flatten them."
_TOO_MANY = "the file holds over a million keys and values, with any aliases expanded. Split it or trim it."

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_KEYWORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,100})?|-?\.[0-9]{1,100}")
_ID_AFTER_HASH = re.compile(r"(?<=\S)[ \t]+(#[A-Za-z]?[0-9][\w-]*)")
_KEY_AND_ODD_SPACE = re.compile(r"[\w.$-]+:[\xa0\u202f\u3000]")
_JSON_TOKEN = re.compile(r'\n|[][{}]|"[^"\\]*+(?:\\.[^"\\]*+)*+"|[^\s,:\][{}"]+')
_UP_TO_NEXT_JSON_VALUE = re.compile(r'(?:[^",[{]++|"[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[{]\s*+[\]}])*+[,[{]')


def read_documents(path: Path, errors: list[Diagnostic]) -> list[tuple[Any, Source]]:
    """Return each document of a file with its first line. Whatever is wrong is added to `errors`."""
    try:
        return parse_documents(read_text(path), display_path(path), errors)
    except InvalidInput as error:
        errors += error.errors
        return []


def parse_documents(text: str, file: str, errors: list[Diagnostic]) -> list[tuple[Any, Source]]:
    """Return each document of a text with its first line, leaving out the empty ones.

    A mistake that parsing can go on after is added to `errors`. Any other raises InvalidInput.
    """
    tree = _TreeBuilder(file, errors)
    if file.lower().endswith(".json"):
        _check_json_size(text, file)
        _parse_json(text, tree)
    else:
        _parse_yaml(text, tree)
    return [(value, source) for value, source in tree.documents if value is not None]


def read_data(path: Path, errors: list[Diagnostic]) -> list[Any]:
    """Return the documents of a file without their lines, which is much quicker for large JSON."""
    if path.suffix.lower() == ".json":
        try:
            text = read_text(path)
            _check_json_size(text, display_path(path))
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


def read_text(path: Path, hint: str | None = None) -> str:
    """Return the file's text with plain line ends. Raises InvalidInput.

    `hint` takes the place of the usual advice at the end of an error message.
    """

    def error_at(line: int, problem: str, usual_hint: str) -> InvalidInput:
        return invalid(f"{problem}. {hint or usual_hint}", Source(display_path(path), line))

    try:
        if path.exists() and not path.is_file():
            raise error_at(0, "this is not a regular file", "Name a file.")
        with path.open("rb") as file:
            # Asking for the limit costs that much memory, so it is done only for a file that is over it.
            is_too_large = path.stat().st_size > MAX_FILE_BYTES
            data = file.read(MAX_FILE_BYTES + 1 if is_too_large else -1)
    except OSError as error:
        raise error_at(0, f"can't read the file ({error.strerror})", "Check its path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise error_at(1, "the file is over the limit of 20 MB", "Split it into several.")
    encoding = detect_encoding(data[:4])
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise error_at(line, "this is not UTF-8 text", "Save the file as UTF-8.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Joining files leaves a byte order mark at the start of a line.
    return text.replace("\n\ufeff", "\n").lstrip("\ufeff")


def detect_encoding(start: bytes) -> str:
    """Return the encoding of a file that begins with these bytes."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    if start[:1] == b"\0":
        return "utf-16-be"
    if start[1:2] == b"\0":
        return "utf-16-le"
    return "utf-8-sig"


@dataclass(slots=True)
class _OpenCollection:
    """A mapping or list that hasn't ended yet. `height` counts its levels of nesting so far."""

    value: LocatedDict | LocatedList
    anchor: str | None
    nodes_before: int
    height: int = 1
    # The key that waits for its value.
    key: str = ""
    key_source: Source = UNKNOWN_SOURCE
    is_merge_key: bool = False
    to_merge: tuple[LocatedDict, ...] = ()


class _TreeBuilder:
    """Builds documents from a parser's events. An alias counts toward the limits as a copy would."""

    def __init__(self, file: str, errors: list[Diagnostic]) -> None:
        self.documents: list[tuple[Any, Source]] = []
        self.errors = errors
        self.expects_key = False
        self._last_source = Source(file)
        self._stack: list[_OpenCollection] = []
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # (value, nodes, height)
        self._nodes = 0

    def at(self, line: int) -> Source:
        """Return the Source of a line. The values on one line share it, which saves memory."""
        if line != self._last_source.line:
            self._last_source = Source(self._last_source.file, line)
        return self._last_source

    def add_key(self, name: str, line: int, *, is_merge_key: bool = False) -> None:
        self._nodes += 1 + len(name) // _CHARACTERS_A_NODE  # The limit is checked with its value.
        parent = self._stack[-1]
        parent.key = sys.intern(name)
        parent.key_source = self.at(line)
        parent.is_merge_key = is_merge_key
        self.expects_key = False

    def add_scalar(self, value: Any, line: int, anchor: str | None = None) -> None:
        nodes = 1
        if isinstance(value, str):
            nodes += len(value) // _CHARACTERS_A_NODE
        self._count_nodes(nodes, line)
        if anchor:
            self._anchors[anchor] = (value, nodes, 0)
        self._attach(value, self.at(line), height=0)

    def add_alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            raise invalid(
                f'"*{anchor}" refers to no finished "&{anchor}" above it. If it is text, put it in quotes.',
                self.at(line),
            )
        value, nodes, height = self._anchors[anchor]
        self._check_not_a_key(line)
        self._count_nodes(nodes, line)
        self._check_depth(height, line)
        self._attach(value, self.at(line), height)

    def start_collection(
        self, kind: type[LocatedDict] | type[LocatedList], line: int, anchor: str | None = None
    ) -> None:
        self._check_not_a_key(line)
        self._check_depth(1, line)
        self._stack.append(_OpenCollection(kind(source=self.at(line)), anchor, self._nodes))
        self.expects_key = kind is LocatedDict
        self._count_nodes(1, line)

    def end_collection(self) -> None:
        ended = self._stack.pop()
        if isinstance(ended.value, LocatedDict):
            for other in ended.to_merge:
                for key, value in other.items():
                    if key not in ended.value:
                        ended.value.put(key, value, other.sources[key])
        if ended.anchor:
            self._anchors[ended.anchor] = (ended.value, self._nodes - ended.nodes_before, ended.height)
        self._attach(ended.value, ended.value.source, ended.height)

    def _attach(self, value: Any, source: Source, height: int) -> None:
        """Put a finished value into the open collection, or make it a document."""
        self.expects_key = False
        if not self._stack:
            self.documents.append((value, source))
            return
        parent = self._stack[-1]
        parent.height = max(parent.height, height + 1)
        if isinstance(parent.value, LocatedList):
            parent.value.put(value, source)
            return
        self.expects_key = True
        if parent.is_merge_key:
            others = value if isinstance(value, list) else [value]
            if not all(isinstance(other, LocatedDict) for other in others):
                raise invalid('"<<" merges mappings only. Point it at one.', parent.key_source)
            parent.to_merge += tuple(others)
        elif parent.key in parent.value:
            self._report_repeated_key(parent.key, parent.key_source, parent.value.sources[parent.key])
        else:
            parent.value.put(parent.key, value, parent.key_source)

    def _report_repeated_key(self, key: str, source: Source, first: Source) -> None:
        message = f'the key "{key}" is repeated (first on line {first.line}). Join the two, or remove one.'
        if key in ("case", "id") and len(self._stack) == 1:
            message += ' If a new case starts here, put a line of "---" before it.'
        self.errors.append(Diagnostic(source, message))
        if len(self.errors) > _MAX_ERRORS:
            raise invalid("too many repeated keys to go on. Fix those above first.", source)

    def _check_not_a_key(self, line: int) -> None:
        if self.expects_key:
            message = 'a key must be plain text. A value that starts with {{ needs quotes: "{{ ... }}".'
            raise invalid(message, self.at(line))

    def _check_depth(self, height: int, line: int) -> None:
        if len(self._stack) + height > MAX_DEPTH:
            raise invalid(_TOO_DEEP, self.at(line))

    def _count_nodes(self, nodes: int, line: int) -> None:
        self._nodes += nodes
        if self._nodes > MAX_NODES:
            raise invalid(_TOO_MANY, self.at(line))


# YAML.


def _parse_yaml(text: str, tree: _TreeBuilder) -> None:
    id_comments = _find_id_comments(text)
    try:
        for event in iter(_YAML_LOADER(text).get_event, None):
            _add_yaml_event(event, tree, id_comments)
    except yaml.MarkedYAMLError as error:
        raise _yaml_syntax_error(error, text, tree) from None
    except yaml.YAMLError:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start()) + 1 if found else 1
        message = 'a control character is not allowed in YAML. Remove it, or write it in quotes as "\\u001b".'
        raise invalid(message, tree.at(line)) from None


def _add_yaml_event(event: Any, tree: _TreeBuilder, id_comments: dict[tuple[int, int], str]) -> None:
    line = event.start_mark.line + 1
    tag = getattr(event, "tag", None)
    if tag and tag != "tag:yaml.org,2002:str":
        message = f'YAML tags such as "{tag}" are not read. Remove it, or put the text in quotes.'
        raise invalid(message, tree.at(line))
    if isinstance(event, yaml.ScalarEvent):
        is_plain = not event.style and not tag
        if tree.expects_key:
            _add_yaml_key(event.value, is_plain, line, tree)
        elif is_plain:
            _add_plain_scalar(event, line, tree, id_comments)
        else:
            tree.add_scalar(event.value, line, event.anchor)
    elif isinstance(event, yaml.MappingStartEvent):
        tree.start_collection(LocatedDict, line, event.anchor)
    elif isinstance(event, yaml.SequenceStartEvent):
        tree.start_collection(LocatedList, line, event.anchor)
    elif isinstance(event, yaml.CollectionEndEvent):
        tree.end_collection()
    elif isinstance(event, yaml.AliasEvent):
        tree.add_alias(str(event.anchor), line)


def _add_yaml_key(key: str, is_plain: bool, line: int, tree: _TreeBuilder) -> None:
    if is_plain and key.startswith(("\xa0", "\u3000")):
        message = "this line is indented with no-break or full-width spaces. Use plain ones."
        raise invalid(message, tree.at(line))
    tree.add_key(key, line, is_merge_key=is_plain and key == "<<")


def _add_plain_scalar(
    event: Any, line: int, tree: _TreeBuilder, id_comments: dict[tuple[int, int], str]
) -> None:
    """Add a value that has no quotes, and report where YAML reads it otherwise than it looks."""
    if _KEY_AND_ODD_SPACE.match(event.value):
        raise invalid(
            "a no-break or full-width space follows the colon, so YAML reads the key as text. "
            "Use a plain space, or put the text in quotes.",
            tree.at(line),
        )
    value = resolve_plain_scalar(event.value)
    end_line = event.end_mark.line + 1
    dropped = id_comments.get((end_line, event.end_mark.column))
    if dropped and (isinstance(value, str) or not event.value):
        hint = 'Put the text in quotes or, for a comment, a space after the "#".'
        tree.errors.append(Diagnostic(tree.at(end_line), f'YAML drops "{dropped}" as a comment. {hint}'))
    tree.add_scalar(value, line, event.anchor)


def resolve_plain_scalar(text: str) -> Any:
    """Return the bool, null, number or text that a value without quotes stands for."""
    if text.lower() in _KEYWORDS:
        return _KEYWORDS[text.lower()]
    if not _NUMBER.fullmatch(text):
        return sys.intern(text) if len(text) < 32 else text  # Names recur in case after case.
    if "." not in text:
        return int(text)
    if repr(float(text)) == text:
        return float(text)
    number = TypedNumber(text)
    number.text = text
    return number


def _find_id_comments(text: str) -> dict[tuple[int, int], str]:
    """Find comments that look like ids, as in `Cancel order #1001`.

    Each is keyed by the line and column at which the text before it ends.
    """
    if "#" not in text:
        return {}  # Much quicker than the search, which tries at every character.
    comments = {}
    line = 1
    line_start = 0
    scanned = 0
    for match in islice(_ID_AFTER_HASH.finditer(text), _MAX_ERRORS):
        line += text.count("\n", scanned, match.start())
        line_start = max(line_start, text.rfind("\n", scanned, match.start()) + 1)
        scanned = match.start()
        comments[line, scanned - line_start] = match[1]
    return comments


def _yaml_syntax_error(error: yaml.MarkedYAMLError, text: str, tree: _TreeBuilder) -> InvalidInput:
    problem = error.problem or ""
    last_line = text.rstrip("\n").count("\n") + 1
    line = min(error.problem_mark.line + 1, last_line) if error.problem_mark else 1
    if "nesting depth" in problem:
        return invalid(_TOO_DEEP, tree.at(line))
    if "expected ':'" in problem and error.context_mark:
        line = min(line, error.context_mark.line + 1)
    hint = _yaml_syntax_hint(error, text, line)
    return invalid(f"this is not valid YAML ({error.problem}). {hint}", tree.at(line))


def _yaml_syntax_hint(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    """Guess what the mistake is, from the line and from what PyYAML says."""
    problem = error.problem or ""
    line_text = next(islice(io.StringIO(text), line - 1, None), "")
    if re.match(r" *\t", line_text):
        return "Indent with spaces, not tabs."
    if re.match(r"[ -]*\w+：", line_text):
        return WIDE_COLON_HINT
    if line_text.startswith("```"):
        return "Remove the lines of backticks."
    if ":\xa0" in text:
        return "A no-break space follows a colon in this file. Use a plain one."
    if "expected ':'" in problem:
        return 'Write ":" and a space after the key, or indent the line if it continues a text.'
    if "escape" in problem or "hexdecimal" in problem:  # libyaml spells it so.
        return "Put text that holds a backslash in single quotes."
    if error.context_mark and error.context_mark.line + 1 < line and "block" not in (error.context or ""):
        return f"Close the quote or bracket, or add the colon, on line {error.context_mark.line + 1}."
    return "Check the indentation, and put text that holds : # { } [ ] or quotes in quotes."


# JSON.


def _parse_json(text: str, tree: _TreeBuilder) -> None:
    if not text.strip():
        return
    _check_json_syntax(text, tree)
    line = 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token == "{":
            tree.start_collection(LocatedDict, line)
        elif token == "[":
            tree.start_collection(LocatedList, line)
        elif token in ("}", "]"):
            tree.end_collection()
        else:
            try:
                value = parse_json(token)
            except ValueError:
                raise invalid(f"{token[:20]} is not a JSON value. Put it in quotes.", tree.at(line)) from None
            if tree.expects_key:
                tree.add_key(value, line)
            else:
                tree.add_scalar(value, line)


def _check_json_syntax(text: str, tree: _TreeBuilder) -> None:
    try:
        # The hooks keep it from making mappings and numbers, which the tree does.
        json.loads(text, object_pairs_hook=lambda _: None, parse_int=len, parse_float=len)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). Check the commas, quotes and brackets."
        raise invalid(message, tree.at(error.lineno)) from None
    except RecursionError:
        pass  # The tree rejects it, with the line.


def _check_json_size(text: str, file: str) -> None:
    """Raise InvalidInput if the text holds too many values. They are counted without being made."""
    if sum(map(text.count, ",[{")) < MAX_NODES:
        return
    end = 0
    for _ in range(MAX_NODES):
        match = _UP_TO_NEXT_JSON_VALUE.match(text, end)
        if not match:
            return
        end = match.end()
    raise invalid(_TOO_MANY, Source(file, text.count("\n", 0, end) + 1))


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("repeated key")
    return mapping
