"""YAML and JSON files to values with lines. Scalars are read as typed: `no` and `0123` are text."""

import codecs
import io
import json
import re
import sys
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from evaluator._util.json import MAX_DEPTH, finite_number, parse_json, too_deep
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.suite.source import LocatedDict, LocatedList, TypedNumber

# Text files as people save them.


MAX_FILE_BYTES = 20 * 1024 * 1024
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(start: bytes) -> str:
    """The encoding of a file that begins with these bytes."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if start[:1] == b"\0":
        return "utf-16-be"
    return "utf-16-le" if start[1:2] == b"\0" else "utf-8-sig"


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
            data = file.read(MAX_FILE_BYTES + 1 if path.stat().st_size > MAX_FILE_BYTES else -1)
    except OSError as error:
        raise error_at(0, f"can't read the file ({error.strerror})", "Check its path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise error_at(1, "the file is over the limit of 20 MB", "Split it into several.")
    encoding = encoding_of(data[:4])
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise error_at(line, "this is not UTF-8 text", "Save the file as UTF-8.") from None
    # Joining files leaves a byte order mark at the start of a line.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n").lstrip("\ufeff")


# Builds values that know their lines from a parser's events, within limits.


MAX_NODES = 1_000_000
TOO_DEEP = f"values are nested over {MAX_DEPTH} levels deep. Flatten them."
TOO_MANY = "the file holds over a million keys and values, with any aliases expanded. Split it or trim it."
# Long text weighs more, or aliases of it could fill the memory.
_CHARACTERS_A_NODE = 64


class _Open:
    """A mapping or list that hasn't ended yet."""

    height = 1
    key = ""
    key_source = UNKNOWN_SOURCE
    merging = False
    merged: tuple[LocatedDict, ...] = ()

    def __init__(self, value: LocatedDict | LocatedList, anchor: str | None, nodes_before: int) -> None:
        self.value = value
        self.anchor = anchor
        self.nodes_before = nodes_before


class TreeBuilder:
    def __init__(self, file: str, errors: list[Diagnostic]) -> None:
        self.documents: list[tuple[Any, Source]] = []
        self._errors = errors
        self._line, self._source = 0, Source(file)
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._nodes = 0
        self.wants_key = False

    def at(self, line: int) -> Source:
        if line != self._line:
            self._line, self._source = line, Source._make((self._source.file, line))
        return self._source

    def key(self, name: str, line: int, merging: bool = False) -> None:
        self._nodes += 1 + len(name) // _CHARACTERS_A_NODE  # Its value's count finds an excess.
        parent = self._open[-1]
        parent.key, parent.key_source, parent.merging = sys.intern(name), self.at(line), merging
        self.wants_key = False

    def scalar(self, value: Any, line: int, anchor: str | None = None) -> None:
        nodes = 1 + len(value) // _CHARACTERS_A_NODE if type(value) is str else 1
        self._count(nodes, line)
        if anchor:
            self._anchors[anchor] = (value, nodes, 0)
        self._place(value, self.at(line), 0)

    def alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            raise invalid(
                f'"*{anchor}" refers to no finished "&{anchor}" above it. If it is text, put it in quotes.',
                self.at(line),
            )
        value, nodes, height = self._anchors[anchor]
        self._refuse_as_key(line)
        self._count(nodes, line)
        self._check_depth(height, line)
        self._place(value, self.at(line), height)

    def start(
        self, kind: type[LocatedDict] | type[LocatedList], line: int, anchor: str | None = None
    ) -> None:
        if self.wants_key or len(self._open) >= MAX_DEPTH:
            self._refuse_as_key(line)
            self._check_depth(1, line)
        self._open.append(_Open(kind(source=self.at(line)), anchor, self._nodes))
        self.wants_key = kind is LocatedDict
        self._count(1, line)

    def end(self) -> None:
        done = self._open.pop()
        if done.merged and isinstance(done.value, LocatedDict):
            for other in done.merged:
                for key, value in other.items():
                    if key not in done.value:
                        done.value.put(key, value, other.sources[key])
        if done.anchor:
            self._anchors[done.anchor] = (done.value, self._nodes - done.nodes_before, done.height)
        self._place(done.value, done.value.source, done.height)

    def _place(self, value: Any, source: Source, height: int) -> None:
        if not self._open:
            self.wants_key = False
            self.documents.append((value, source))
            return
        parent = self._open[-1]
        if height >= parent.height:
            parent.height = height + 1
        if isinstance(parent.value, LocatedList):
            self.wants_key = False
            parent.value.put(value, source)
            return
        key, self.wants_key = parent.key, True
        if parent.merging:
            others = value if isinstance(value, list) else [value]
            if not all(isinstance(other, LocatedDict) for other in others):
                raise invalid('"<<" merges mappings only. Point it at one.', parent.key_source)
            parent.merged += tuple(others)
        elif key in parent.value:
            first = parent.value.sources[key].line
            message = f'the key "{key}" is repeated (first on line {first}). Join the two, or remove one.'
            if key in ("case", "id") and len(self._open) == 1:
                message += ' If a new case starts here, put a line of "---" before it.'
            self._errors.append(Diagnostic(parent.key_source, message))
            if len(self._errors) > 10_000:
                raise invalid("too many repeated keys to go on. Fix those above first.", parent.key_source)
        else:
            parent.value.put(key, value, parent.key_source)

    def _refuse_as_key(self, line: int) -> None:
        if self.wants_key:
            raise invalid(
                'a key must be plain text. A value that starts with {{ needs quotes: "{{ ... }}".',
                self.at(line),
            )

    def _check_depth(self, height: int, line: int) -> None:
        if len(self._open) + height > MAX_DEPTH:
            raise invalid(TOO_DEEP, self.at(line))

    def _count(self, nodes: int, line: int) -> None:
        self._nodes += nodes
        if self._nodes > MAX_NODES:
            raise invalid(TOO_MANY, self.at(line))


# YAML and JSON files to values with lines. Scalars are read as typed: `no` and `0123` are text.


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
        message = 'a control character is not allowed in YAML. Remove it, or write it in quotes as "\\u001b".'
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
