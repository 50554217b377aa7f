"""Splits a reply into sentences, whether it is prose, Markdown or JSON."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from evaluator._util.json import as_text, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.claims.language import fold, phrase_pattern
from evaluator.checks.claims.lexicon import is_chinese
from evaluator.checks.text import plain
from evaluator.checks.visible import REPLY_KEYS, strip_thinking, visible

MAX_SENTENCE = 1_000  # A longer one is read in pieces, and a negation doesn't reach the next piece.
_MIN_PIECE = 100  # Of a sentence that is cut for its length.
_MAX_HEADING = 60
_MAX_LEAD_IN = 80
_MAX_COLUMN_NAME = 40
_MAX_FIELD = 24  # A longer text in JSON is read as prose.
_MAX_CHINESE_FIELD = 6
_AROUND_SIGNATURE = " -—–_*()[].。🤖"

_SENTENCE = lazy_regex(
    r"(?:[^.!?;。]+|(?<=\w)\.(?=[a-z0-9])|(?<=\b[Nn]o)\.(?= ?\d)"
    r"|(?<=\b[A-Z])\.(?=[A-Z]\.)|(?<=\.[A-Z])\.(?= [a-z])"  # "850 M.N. que"
    r"|(?:(?<=\b(?:Dr|Mr|Ms|Sr))|(?<=\b(?:Dra|Mrs|Sra)))\.(?= [A-ZÁÉÍÓÚ]))+[.!?;。]?"
)
_ORDINAL_SIGN = lazy_regex(r"(?<=\b[Nn])º")  # Normalising would make a "no" of it.
_QUERY = lazy_regex(r"(?<=[\w/])\?(?=[\w%.-]+=)")  # The "?" of a link asks nothing.
# A line that was wrapped in the middle of a sentence, which could part a "not" from its verb.
_WRAP = lazy_regex(r"(?<=[\w,]) ?\r?\n *(?=[a-záéíóú])(?!\w{1,24}(?: id| number| status)?:)")
_CHINESE_WRAP = lazy_regex(r"(?<=[不未没有能法否])\r?\n(?=[\u3400-\u9fff])")
_QUOTED = lazy_regex(r'"[^"]{1,400}"|「[^「」]{1,400}」')
_EMPHASIS = lazy_regex(r"(?<!\w)_++|(?<!_)_++(?!\w)")
_STRUCK_OUT = lazy_regex(r"~~(?=\w)[^~\n]{1,200}(?<=[\w.])~~(?!~)")
_BULLET = lazy_regex(r"(?:[-+•]|#+|\d{1,2}[.)]) |(?:[-•]|\d{1,2}[.)、])(?=[\u3400-\u9fff])|\d{1,2}、")
_TABLE_RULER = lazy_regex(r"\|? ?:?--[-:| ]*")
_RECORD_ITEM = lazy_regex(r"(?:(?:\w+ )?#?[\w-]*\d{3}[\w-]*|[A-Z][a-z]+(?: [A-Z][a-z]+)?)(?: \([^()]*\))?\.?")
_LABELLED_ITEM = lazy_regex(r"(\w+)(?: ID| number)?:? (#?(?=[A-Z-]*\d)[A-Z\d-]{4,})(?: \([^()]*\))?\.?")
_IDENTIFIER = lazy_regex(r"[A-Za-z_]+")
_WORD_BREAK = lazy_regex(r"_|(?<=[a-z])(?=[A-Z])")
_TICKS = ("✅", "✔", "✔️", "✓")
_TICKED_ITEM = lazy_regex(r"(?:[-*•] |\d+[.)] )?(?:[✅✔✓]|\[x\])")
_UNTICKED_ITEM = lazy_regex(
    r"^(?:[-*•] |\d+[.)] )?(?:[❌✗✘]|\[ \]) ?([^.:,;!?(。]{1,60}?)(?: ?\([^()]*\))?[.。]?$"
)
_EMPTY_CELLS = ("", "-", "—", "❌", "✗")


class Passage(NamedTuple):
    """A line or a sentence. If it is in a list, `lead_in` is the line that introduces the list."""

    text: str
    lead_in: str = ""


def split_identifier(name: str) -> str:
    """Turn order_id or orderId into two words, and leave other text as it is."""
    if _IDENTIFIER.fullmatch(name):
        return _WORD_BREAK.sub(" ", name)
    return name


def split_sentences(reply: str) -> Iterator[Passage]:
    """Yield each distinct sentence of a reply once, without quotations and the model's thinking."""
    seen_by_lead_in: dict[str, set[str]] = {}
    for line, lead_in in dict.fromkeys(_read_lines(strip_thinking(visible(reply).text))):
        seen = seen_by_lead_in.setdefault(lead_in, set())
        for sentence in _SENTENCE.findall(_QUOTED.sub(_hide_quotation, line)):
            if sentence not in seen:
                seen.add(sentence)
                for piece in _cut_to_length(sentence.strip(), seen):
                    yield Passage(piece, lead_in)


def _cut_to_length(sentence: str, seen: set[str]) -> Iterator[str]:
    """Cut a very long sentence, at a comma or else at a space if there is one."""
    start = 0
    while len(sentence) - start > MAX_SENTENCE:
        limit = start + MAX_SENTENCE
        after_comma = sentence.rfind(",", start + _MIN_PIECE, limit) + 1
        after_space = sentence.rfind(" ", start + _MIN_PIECE, limit) + 1
        end = after_comma or after_space or limit
        piece = sentence[start:end]
        start = end
        if piece not in seen:
            seen.add(piece)
            yield piece
    yield sentence[start:]


def _hide_quotation(match: re.Match[str]) -> str:
    """Hide a quoted sentence, which is someone else's. A quoted word is a status, and stays."""
    quoted = match[0]
    before = match.string[max(0, match.start() - 3) : match.start()]
    is_sentence = quoted.count(" ") >= 3 or (len(quoted) > 9 and any(map(is_chinese, quoted[1:-1])))
    opens_line_or_value = not before or '":' in before
    if is_sentence and not opens_line_or_value:
        return '"…"'
    return quoted


def _read_lines(text: str) -> Iterator[Passage]:
    for block in text.split("```"):
        body = block.removeprefix("json").strip()
        if body.startswith(("{", "[")) and isinstance(data := json_or_text(body), (dict, list)):
            yield from _read_json(data, "")
        else:
            yield from _read_markdown(block)


def _read_json(data: Any, label: str) -> Iterator[Passage]:
    if isinstance(data, dict):
        yield from _read_json_object(data, label)
    elif isinstance(data, list):
        for item in data:
            yield from _read_json(item, label)
    elif _is_prose(data):
        yield from _read_markdown(data)
    elif data is not None:
        yield Passage(plain(f"{label}: {data}"))


def _read_json_object(data: dict[str, Any], label: str) -> Iterator[Passage]:
    """Make one line of an object's short fields: "order id: 1001, status: cancelled"."""
    fields = []
    for key, value in data.items():
        if key in REPLY_KEYS and isinstance(value, str) and (len(data) == 1 or " " in value):
            yield from _read_markdown(value)
        elif isinstance(value, (dict, list)) or _is_prose(value):
            yield from _read_json(value, split_identifier(key))
        elif value is not None:
            fields.append(f"{split_identifier(key)}: {split_identifier(as_text(value)) or 'null'}")
    if fields:
        fields.sort(key=_has_digit, reverse=True)  # The record before its status.
        line = ", ".join(fields)
        yield Passage(plain(f"{label} {line}" if label else line))


def _is_prose(value: Any) -> bool:
    if not isinstance(value, str):
        return False
    return len(value) > _MAX_FIELD or sum(map(is_chinese, value)) > _MAX_CHINESE_FIELD


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _read_markdown(text: str) -> Iterator[Passage]:
    text = _EMPHASIS.sub("", _STRUCK_OUT.sub("", _QUERY.sub("/", text)))
    text = _ORDINAL_SIGN.sub("°", text)
    lines = [plain(line) for line in _CHINESE_WRAP.sub("", _WRAP.sub(" ", text)).splitlines() if line]
    if all(line.startswith(">") for line in lines):  # It is a chat loop's prefix, and quotes nobody.
        lines = [line.lstrip("> ") for line in lines]
    if len(lines) > 1 and phrase_pattern("signature").fullmatch(fold(lines[-1]).strip(_AROUND_SIGNATURE)):
        del lines[-1]
    if any(map(_TICKED_ITEM.match, lines)):  # Without a tick beside it, a cross may stand for "cancelled".
        lines = [_UNTICKED_ITEM.sub(r"\1: null", line) for line in lines]
    columns: list[str] = []
    lead_in = ""
    for line, next_line in zip_longest(lines, lines[1:], fillvalue=""):
        if "|" in line:
            cells = _split_row(line, columns)
            if _TABLE_RULER.fullmatch(next_line):
                columns = [cell[:_MAX_COLUMN_NAME] for cell in cells]
            else:
                yield Passage(_join_row(cells, columns))
        elif _is_heading(line, next_line):
            lead_in = line.lstrip("# ")
            yield Passage(lead_in)
        elif bullet := _BULLET.match(line):
            yield from _read_list_item(line[bullet.end() :], lead_in)
        elif not line.startswith(">"):
            lead_in = _find_lead_in(line)
            yield Passage(line)


def _split_row(line: str, columns: list[str]) -> list[str]:
    """Return a table row's cells. A tick in a last column of statuses means "done"."""
    cells = [cell.strip() for cell in line.strip("|").split("|")]
    if cells[-1] in _TICKS and columns and columns[-1].lower() in ("status", "result"):
        cells[-1] = "done"
    return cells


def _join_row(cells: list[str], columns: list[str]) -> str:
    """Make a line of a row: "Order: 1001, Refunded: Yes" for a record, or else "Refund: Completed"."""
    values = ["null" if cell in _EMPTY_CELLS else cell for cell in cells]
    if len(cells) == len(columns) and (len(cells) > 2 or _has_digit(cells[0])):
        return ", ".join(f"{column}: {value}" for column, value in zip(columns, values, strict=True))
    return ": ".join(values)


def _is_heading(line: str, next_line: str) -> bool:
    """Tell whether this is a short line over a list, with no punctuation at its end."""
    if len(line) > _MAX_HEADING or not line[-1:].isalpha() or line.startswith(">"):
        return False
    return bool(_BULLET.match(next_line)) and (line.startswith("#") or not _BULLET.match(line))


def _find_lead_in(line: str) -> str:
    """Return the line's last sentence if it ends with a colon, or else nothing."""
    if not line.endswith(":"):
        return ""
    return line[-_MAX_LEAD_IN:].rpartition(". ")[2].rpartition("。")[2]


def _read_list_item(item: str, lead_in: str) -> Iterator[Passage]:
    if item.startswith("[ ]"):
        return
    if item.startswith("[x] "):
        item = f"{item[4:].rstrip('.')}: done"
    if lead_in and _is_record_item(item, lead_in):
        yield Passage(f"{lead_in} {item}")  # "I cancelled these: 1001".
    else:
        yield Passage(item, lead_in)


def _is_record_item(item: str, lead_in: str) -> bool:
    """Tell whether an item is a bare id or name, or like "Booking ID: 8QX2" under a line about bookings."""
    if _RECORD_ITEM.fullmatch(item):
        return True
    labelled = _LABELLED_ITEM.fullmatch(item)
    return labelled is not None and f"{labelled[1].lower()}s" in lead_in.lower()
